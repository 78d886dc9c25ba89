/* What the tables behind the pictures of a discontinuity share. */
#ifndef NF_RD_COLUMNS_H
#define NF_RD_COLUMNS_H

#include "base/result.h"
#include "rd/design.h"

/* A table with the column "side", whose first `left` rows are of the left side. */
static inline nf_code nf_rd_add_sided_table(nf_run *run, nf_result *result, const char *name,
                                            size_t left, size_t right, nf_table **table) {
    const char **sides;
    NF_TRY(nf_add_table(run, result, name, left + right, table));
    NF_TRY(nf_add_texts(run, result, *table, "side", &sides));
    for (size_t i = 0; i < left + right; i++)
        sides[i] = NF_SIDE_NAMES[i < left ? NF_LEFT : NF_RIGHT];
    return NF_OK;
}

/* Columns that are not in the units of the effect, whatever their names. */
static inline nf_code nf_rd_add_columns(nf_run *run, nf_result *result, nf_table *table,
                                        const char *const *names, size_t count, nf_unit unit,
                                        double **columns) {
    for (size_t j = 0; j < count; j++) {
        NF_TRY(nf_add_reals(run, result, table, names[j], 1, &columns[j]));
        table->columns[table->column_count - 1].unit = unit;
    }
    return NF_OK;
}

#endif
