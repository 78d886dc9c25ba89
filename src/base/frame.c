#include "base/frame.h"

#include <string.h>

#include "base/sort.h"

#define COLUMN(name) #name, offsetof(nf_data, name)

static const struct column {
    const char *name;
    size_t values;
    size_t width; /* where it is kept; 0 if it is always 1 */
} COLUMNS[NF_DATA_COLUMNS] = {
    {COLUMN(x), offsetof(nf_data, predictors)},
    {COLUMN(y), offsetof(nf_data, responses)},
    {COLUMN(weights), 0},
    {COLUMN(trials), 0},
    {COLUMN(exposure), 0},
    {COLUMN(cluster), offsetof(nf_data, cluster_count)},
    {COLUMN(time), 0},
    {COLUMN(treatment), 0},
    {COLUMN(covariates), offsetof(nf_data, covariate_count)},
    {COLUMN(absorb), offsetof(nf_data, absorb_count)},
    {COLUMN(by), 0},
    {COLUMN(balance), offsetof(nf_data, balance_count)},
};

#define FIELD(type, data, offset) (*(type *)((char *)(data) + (offset)))

nf_data_column nf_data_column_at(const nf_data *data, size_t index) {
    if (index >= NF_DATA_COLUMNS)
        return (nf_data_column){0};
    const struct column *column = &COLUMNS[index];
    const double *values = FIELD(const double *, data, column->values);
    size_t width = column->width ? FIELD(size_t, data, column->width) : 1;
    return (nf_data_column){column->name, values, values ? NF_MAX(width, 1) : 0};
}

nf_code nf_set_column(nf_data *data, const char *name, const double *values, size_t width,
                      nf_error *error) {
    for (const struct column *column = COLUMNS; column < COLUMNS + NF_DATA_COLUMNS; column++) {
        if (strcmp(column->name, name) != 0)
            continue;
        if (width == 0 || (width > 1 && !column->width)) {
            nf_explain(error, NF_CAUSE_OTHER,
                       width ? "%s must be one column, not %zu" : "%s has no columns", name, width);
            return NF_BAD_DATA;
        }
        FIELD(const double *, data, column->values) = values;
        if (column->width)
            FIELD(size_t, data, column->width) = width;
        return NF_OK;
    }
    nf_explain(error, NF_CAUSE_UNKNOWN, "there is no column called \"%.60s\"", name);
    return NF_BAD_OPTION;
}

nf_code nf_take_rows(nf_run *run, nf_data *data, const uint32_t *rows, size_t count) {
    for (size_t index = 0; index < NF_DATA_COLUMNS; index++) {
        nf_data_column column = nf_data_column_at(data, index);
        if (!column.values)
            continue;
        double *copy;
        NF_NEW(run, copy, column.width * count);
        for (size_t i = 0; i < column.width; i++)
            NF_TRY(nf_gather(run, column.values + i * data->rows, rows, count, copy + i * count));
        FIELD(const double *, data, COLUMNS[index].values) = copy;
    }
    data->rows = count;
    return NF_OK;
}
