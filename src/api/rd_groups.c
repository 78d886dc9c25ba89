#include "api/rd_groups.h"

#include <math.h>

#include "base/frame.h"
#include "base/sort.h"
#include "errors/groups.h"
#include "rd/absorb.h"
#include "rd/joint.h"
#include "rd/tables.h"
#include "smooth/sample.h"

/* All the rows as one design, whose clusters the groups then have in common. */
typedef struct pooled {
    nf_rd_design design;
    nf_groups groups;
    double *labels; /* of the groups, ascending */
} pooled;

static nf_code pool(nf_run *run, const nf_data *data, const nf_options *options, pooled *all) {
    double *by;
    NF_TRY(nf_rd_prepare(run, data, options, &all->design));
    NF_NEW(run, by, all->design.n);
    NF_TRY(nf_gather(run, data->by, all->design.source, all->design.n, by));
    NF_TRY(nf_groups_find(run, by, all->design.n, &all->groups));
    NF_NEW(run, all->labels, all->groups.count);
    for (size_t group = 0; group < all->groups.count; group++)
        all->labels[group] = by[all->groups.members[all->groups.first[group]]];
    return NF_OK;
}

static nf_code find_shared_cluster(nf_run *run, const nf_data *data, bool *shared) {
    const nf_block *mark = nf_mark(run);
    const uint32_t *kept;
    nf_groups clusters;
    nf_data labels = {.rows = data->rows, .cluster = data->cluster, .by = data->by};
    size_t count;
    NF_TRY(nf_kept_rows(run, &labels, &kept, &count));
    if (kept)
        NF_TRY(nf_take_rows(run, &labels, kept, count));
    NF_TRY(nf_groups_find(run, labels.cluster, count, &clusters));
    for (size_t i = 0; i < count && !*shared; i++)
        *shared = labels.by[i] != labels.by[clusters.members[clusters.first[clusters.of[i]]]];
    nf_release(run, mark);
    return NF_OK;
}

/* Estimates a group's effect again at its bandwidths, for what each cluster adds to it. */
static nf_code trace_group(nf_run *run, const pooled *all, const nf_result *result, size_t index,
                           bool corrected, nf_rd_influence *influence) {
    const nf_table *sides = nf_find_table(result, "sides");
    const double *label = nf_column_values(sides, "group");
    const double *main = nf_column_values(sides, "bandwidth");
    const double *bias = nf_column_values(sides, "bias_bandwidth");
    size_t left = NF_SIDES * index;
    const uint32_t *first =
        all->groups.first + nf_count_below(all->labels, all->groups.count, label[left]);
    NF_NEW(run, influence->scores, all->design.clusters);
    const nf_block *mark = nf_mark(run);
    nf_rd_design design = all->design;
    nf_rd_estimate estimate;
    nf_rd_bandwidths bandwidths = {{main[left], main[left + 1]}, {bias[left], bias[left + 1]}};
    NF_TRY(nf_rd_take_rows(run, &design, all->groups.members + first[0], first[1] - first[0]));
    if (design.absorbed)
        NF_TRY(nf_rd_remove_effects(run, &design));
    NF_TRY(nf_rd_estimate_at(run, &design, bandwidths, &estimate));
    NF_TRY(nf_rd_trace_influence(run, &design, &estimate, corrected, NULL, influence));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code add_test(nf_run *run, nf_result *result, nf_rd_test test) {
    static const char *const NAMES[] = {"chi_square", "df", "p_value"};
    double cells[] = {test.statistic, test.df, test.p_value}, *column;
    nf_table *table;
    NF_TRY(nf_add_table(run, result, "difference", 1, &table));
    for (size_t j = 0; j < NF_COUNT(NAMES); j++) {
        NF_TRY(nf_add_reals(run, result, table, NAMES[j], 1, &column));
        *column = cells[j];
    }
    /* The table of groups stays the last. */
    nf_table groups = table[-1];
    table[-1] = *table, *table = groups;
    return nf_add_number(run, result, "difference_p_value", test.p_value);
}

nf_code nf_rd_compare_groups(nf_run *run, const nf_data *data, const nf_options *options,
                             nf_result *result) {
    const nf_table *effects = nf_find_table(result, "effect");
    bool corrected = nf_rd_corrects(options), shared = false;
    const double *value = nf_column_values(effects, corrected ? "corrected" : "estimate");
    const double *se = nf_column_values(effects, corrected ? "robust_se" : "se");
    size_t count = effects->rows;
    nf_rd_influence *estimates;
    NF_NEW(run, estimates, count);
    for (size_t i = 0; i < count; i++)
        estimates[i] = (nf_rd_influence){.value = value[i], .se = se[i]};
    if (data->cluster)
        NF_TRY(find_shared_cluster(run, data, &shared));
    if (shared && count > NF_MAX_CONTRASTED) {
        NF_TRY(add_test(run, result, (nf_rd_test){NAN, NAN, NAN}));
        return nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                             "the effects of more than %d groups that share clusters are not "
                             "tested for a difference",
                             NF_MAX_CONTRASTED);
    }
    pooled all;
    if (shared)
        NF_TRY(pool(run, data, options, &all));
    for (size_t i = 0; shared && i < count; i++)
        NF_TRY(trace_group(run, &all, result, i, corrected, &estimates[i]));
    nf_rd_test test;
    NF_TRY(nf_rd_test_equal(run, estimates, count, &test));
    return add_test(run, result, test);
}
