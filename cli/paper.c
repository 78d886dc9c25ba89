#include "paper.h"

#include <math.h>

static const struct section {
    const char *table, *meaning;
    const char *test; /* the fact that holds its p-value, if any */
} SECTIONS[] = {
    {"density", "the density of x on each side", "density_p_value"},
    {"balance", "the jump in each covariate", "balance_p_value"},
    {"placebo", "the jump at false cutoffs", NULL},
    {"donut", "the effect without the nearest rows", NULL},
    {"sensitivity", "the effect at other bandwidths", NULL},
    {"difference", "whether the groups' effects differ", NULL},
};

static const char *const DETAILS[] = {"corrected",
                                      "robust_se",
                                      "z",
                                      "conventional_lower",
                                      "conventional_upper",
                                      "bias_bandwidth",
                                      "bias_bandwidth_left",
                                      "bias_bandwidth_right",
                                      NULL};

static const struct section *section_for(const job *work, const sheet *table) {
    for (size_t i = 0; work->asked->command->bit == NF_FOR_RD && i < G_N_ELEMENTS(SECTIONS); i++)
        if (same(SECTIONS[i].table, table->name))
            return &SECTIONS[i];
    return NULL;
}

const char *title_of(const job *work, const sheet *table) {
    const struct section *section = section_for(work, table);
    if (!section)
        return table->name;
    double p_value = section->test ? nf_number(work->result, section->test) : NAN;
    return formatted("%s, %s%s", table->name, section->meaning,
                     isnan(p_value) ? "" : formatted(" (p = %.3g for no jump)", p_value));
}

sheet abridged(const job *work, sheet table) {
    size_t count = table.column_count;
    if (!section_for(work, &table))
        return table;
    const sheet_column *all = table.columns;
    NEW(table.columns, count);
    table.column_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i < count_of(work, OPTION_BY) || !g_strv_contains(DETAILS, all[i].name))
            table.columns[table.column_count++] = all[i];
    return table;
}
