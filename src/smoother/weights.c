#include "smoother/weights.h"

#include <string.h>

#include "base/parallel.h"

/* 16 GB of weights. */
static const double MOST_WEIGHTS = 2e9;

typedef struct weight_tables {
    const nf_sample *sample;
    const nf_targets *targets;
    const nf_local_job *job;
    const nf_blend *blends;
    const bool *widened;
    double *sum, *first_moment, *negative_mass, *sum_of_squares, *effective_rows, *bandwidth;
    int32_t *count, *status;
    double *weights;
} weight_tables;

static void describe(const weight_tables *tables, const nf_local_weights *found, double at,
                     size_t slot) {
    size_t rows = tables->sample->input_rows;
    double *column = tables->weights + slot * rows;
    bool blank = found->begin == found->end || isnan(found->values[0]);
    double sum = blank ? NAN : 0, moment = sum, negative = sum, squares = sum;
    for (size_t row = 0; row < rows; row++)
        column[row] = sum;
    for (size_t row = found->begin; !blank && row < found->end; row++) {
        double weight = found->values[row - found->begin];
        column[nf_sample_source(tables->sample, row)] = weight;
        sum += weight;
        moment += weight * (tables->job->rows.x[row] - at);
        negative += weight < 0 ? -weight : 0;
        squares += weight * weight;
    }
    tables->sum[slot] = sum;
    tables->first_moment[slot] = moment;
    tables->negative_mass[slot] = negative;
    tables->sum_of_squares[slot] = squares;
    /* The rows whose plain mean would be as precise; a derivative has no such number. */
    tables->effective_rows[slot] = tables->job->deriv ? NAN : 1 / squares;
    tables->bandwidth[slot] = found->bandwidth;
    tables->count[slot] = (int32_t)(found->end - found->begin);
    tables->status[slot] = found->status;
}

static nf_code weigh_fitted(nf_run *run, const nf_local_job *job, const bool *widened,
                            size_t fitted, nf_local_weights *found) {
    NF_TRY(nf_local_weigh(run, job, fitted, found));
    found->status |= widened && widened[fitted] ? NF_WIDENED : 0;
    return NF_OK;
}

/* Mixes a share of the second weights into the first. */
static nf_code blend_in(nf_run *run, const nf_local_weights *second, double share,
                        nf_local_weights *first) {
    nf_local_weights both = {NF_MIN(first->begin, second->begin), NF_MAX(first->end, second->end),
                             .bandwidth =
                                 first->bandwidth + share * (second->bandwidth - first->bandwidth),
                             .status = first->status | second->status | NF_WIDENED};
    NF_NEW(run, both.values, both.end - both.begin);
    memset(both.values, 0, (both.end - both.begin) * sizeof *both.values);
    for (size_t row = first->begin; row < first->end; row++)
        both.values[row - both.begin] += (1 - share) * first->values[row - first->begin];
    for (size_t row = second->begin; row < second->end; row++)
        both.values[row - both.begin] += share * second->values[row - second->begin];
    *first = both;
    return NF_OK;
}

nf_code nf_weigh_target(nf_run *run, const nf_local_job *job, const nf_blend *blends,
                        const bool *widened, size_t target, nf_local_weights *found) {
    nf_blend blend = blends ? blends[target] : (nf_blend){.first = target};
    NF_TRY(weigh_fitted(run, job, widened, blend.first, found));
    if (!(blend.along > 0))
        return NF_OK;
    nf_local_weights second;
    NF_TRY(weigh_fitted(run, job, widened, blend.first + 1, &second));
    return blend_in(run, &second, blend.second, found);
}

static nf_code weigh_target(nf_run *worker, void *context, size_t target) {
    const weight_tables *tables = context;
    nf_local_weights found;
    NF_TRY(nf_weigh_target(worker, tables->job, tables->blends, tables->widened, target, &found));
    describe(tables, &found, tables->targets->at[target], nf_target_slot(tables->targets, target));
    nf_release(worker, NULL);
    return NF_OK;
}

static nf_code add_tables(nf_run *run, nf_result *result, const nf_data *data,
                          weight_tables *tables) {
    size_t listed = tables->targets->listed;
    nf_table *table = NULL;
    double *x = NULL;
    NF_TRY(nf_add_table(run, result, "targets", listed, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    memcpy(x, tables->targets->given, listed * sizeof *x);
    NF_TRY(nf_add_reals(run, result, table, "sum", 1, &tables->sum));
    NF_TRY(nf_add_reals(run, result, table, "first_moment", 1, &tables->first_moment));
    NF_TRY(nf_add_reals(run, result, table, "negative_mass", 1, &tables->negative_mass));
    NF_TRY(nf_add_reals(run, result, table, "sum_of_squares", 1, &tables->sum_of_squares));
    NF_TRY(nf_add_reals(run, result, table, "effective_rows", 1, &tables->effective_rows));
    NF_TRY(nf_add_reals(run, result, table, "bandwidth", 1, &tables->bandwidth));
    NF_TRY(nf_add_integers(run, result, table, "count", 1, &tables->count));
    NF_TRY(nf_add_status(run, result, table, 1, &tables->status));

    NF_TRY(nf_add_table(run, result, "weights", data->rows, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    memcpy(x, data->x, data->rows * sizeof *x);
    return nf_add_reals(run, result, table, "weight", listed, &tables->weights);
}

nf_code nf_add_weight_tables(nf_run *run, nf_result *result, const nf_data *data,
                             const nf_sample *sample, const nf_targets *targets,
                             const nf_bridges *bridges, const nf_local_job *job,
                             const bool *widened) {
    double weights = (double)data->rows * (double)targets->listed;
    if (weights > MOST_WEIGHTS)
        return nf_fail(
            run, NF_BAD_OPTION,
            "%zu targets and %zu rows make more than 2 billion weights: give fewer targets",
            targets->listed, data->rows);
    weight_tables tables = {.sample = sample,
                            .targets = targets,
                            .job = job,
                            .blends = bridges->blends,
                            .widened = widened};
    NF_TRY(add_tables(run, result, data, &tables));
    for (size_t slot = 0; slot < targets->listed; slot++)
        if (isnan(targets->given[slot]))
            describe(&tables, &(nf_local_weights){.bandwidth = NAN, .status = NF_EMPTY}, NAN, slot);
    NF_TRY(nf_parallel(run, targets->count, 3 * weights, weigh_target, &tables));
    return nf_add_flag_summary(run, result, tables.status, targets->listed);
}
