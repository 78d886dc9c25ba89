#include "errors/grouped.h"

#include <math.h>

#include "base/sort.h"
#include "errors/anchors.h"

enum { OF_EXPECTED, OF_SEEN, GROUPS };

struct nf_group_sums {
    double score; /* Σ ℓ e */
    double plain; /* Σ ℓ σ */
    double size;  /* Σ |ℓ|; 0 until the group is met */
};

typedef struct design {
    const nf_grouped_errors *errors;
    const double *variance;
} design;

nf_code nf_new_group_sums(nf_run *run, const nf_groups *groups, nf_group_sums **sums) {
    NF_NEW(run, *sums, groups->count);
    for (size_t group = 0; group < groups->count; group++)
        (*sums)[group] = (nf_group_sums){0};
    return NF_OK;
}

static nf_code clear_sums(nf_run *worker, const void *context) {
    nf_group_sums *sums;
    NF_TRY(nf_new_group_sums(worker, &((const design *)context)->errors->groups, &sums));
    worker->scratch = sums;
    return NF_OK;
}

/* Sums each group of the window, and lists those that were met. `alone` gets the variances that
 * independent rows would give. */
static size_t sum_groups(const nf_grouped_errors *errors, const double *variance,
                         nf_row_weights weights, nf_group_sums *sums, double *met,
                         double alone[2]) {
    size_t count = 0;
    for (size_t i = 0; i < weights.count; i++) {
        size_t row = nf_weighted_row(weights, i);
        double weight = weights.values[i];
        if (weight == 0)
            continue;
        nf_group_sums *group = &sums[errors->groups.of[row]];
        if (group->size == 0)
            met[count++] = errors->groups.of[row];
        double score = errors->error ? weight * errors->error[row] : 0;
        double plain = weight * sqrt(variance[row]);
        group->score += score, group->plain += plain, group->size += fabs(weight);
        alone[OF_EXPECTED] += plain * plain, alone[OF_SEEN] += score * score;
    }
    return count;
}

/* Σ a a' φ^lag over the pairs of distinct periods, a being their Σ ℓ σ. */
static nf_code sum_across_periods(nf_run *run, double persistence, const nf_group_sums *sums,
                                  const double *met, size_t count, double *across) {
    double *period, carried = 0;
    uint32_t *order;
    NF_NEW(run, period, count);
    NF_NEW(run, order, count);
    NF_TRY(nf_sort(run, met, count, period, order));
    for (size_t i = 0; i < count; i++) {
        double gap = i ? period[i] - period[i - 1] : 1, plain = sums[(size_t)period[i]].plain;
        carried *= __builtin_powi(persistence, (int)gap);
        *across += 2 * plain * carried;
        carried += plain;
    }
    return NF_OK;
}

nf_code nf_group_effects_of(nf_run *run, const nf_grouped_errors *errors, const double *variance,
                            nf_row_weights weights, nf_group_sums *sums,
                            nf_group_effects *effects) {
    nf_block *mark = nf_mark(run);
    double *met, alone[2] = {0}, seen = 0, shared = 0, squares = 0, fourths = 0;
    NF_NEW(run, met, weights.count);
    size_t count = sum_groups(errors, variance, weights, sums, met, alone);
    if (errors->persistence > 0 && count > 1)
        NF_TRY(sum_across_periods(run, errors->persistence, sums, met, count, &shared));
    double unit = count ? sums[(size_t)met[0]].size : 1;
    for (size_t i = 0; i < count; i++) {
        nf_group_sums *group = &sums[(size_t)met[i]];
        double square = group->size / unit * (group->size / unit);
        seen += group->score * group->score, shared += group->plain * group->plain;
        squares += square, fourths += square * square;
        *group = (nf_group_sums){0};
    }
    nf_release(run, mark);
    effects->expected =
        errors->own + errors->shared * (shared > 0 ? shared / alone[OF_EXPECTED] : 0);
    /* A window within one group cannot show how groups vary, so the whole sample speaks for it. */
    effects->seen = count > 1 && alone[OF_SEEN] > 0 ? seen / alone[OF_SEEN] : effects->expected;
    effects->groups = count ? squares * squares / fourths : 1;
    effects->seen_alone = alone[OF_SEEN];
    return NF_OK;
}

static nf_code measure_effects(nf_run *worker, const void *context, size_t target,
                               const nf_local_weights *window, double found[NF_MEASURES]) {
    (void)target;
    const design *self = context;
    nf_row_weights weights = {window->values, window->end - window->begin, .first = window->begin};
    nf_group_effects effects;
    NF_TRY(nf_group_effects_of(worker, self->errors, self->variance, weights, worker->scratch,
                               &effects));
    found[OF_EXPECTED] = effects.expected, found[OF_SEEN] = effects.seen;
    found[GROUPS] = effects.groups;
    return NF_OK;
}

nf_code nf_find_grouped_variances(nf_run *run, const nf_local_job *job, const double *variance,
                                  const nf_grouped_errors *errors, nf_grouped_variances *found) {
    double *alone[NF_MOST_VARIANCES] = {0}, *effect[NF_MEASURES], *squares = NULL;
    NF_NEW(run, alone[OF_EXPECTED], job->targets);
    if (errors->error) {
        NF_NEW(run, alone[OF_SEEN], job->targets);
        NF_NEW(run, squares, job->rows.n);
        for (size_t i = 0; i < job->rows.n; i++)
            squares[i] = errors->error[i] * errors->error[i];
    }
    nf_local_job weighted = *job;
    weighted.row_variance[OF_EXPECTED] = variance, weighted.row_variance[OF_SEEN] = squares;
    nf_window_measure how = {clear_sums, measure_effects, .context = &(design){errors, variance}};
    NF_TRY(nf_measure_windows(run, &weighted, &how, alone, effect));
    for (size_t k = 0; k < NF_MOST_VARIANCES; k++)
        for (size_t i = 0; alone[k] && i < job->targets; i++)
            alone[k][i] *= effect[k][i];
    *found = (nf_grouped_variances){alone[OF_EXPECTED], alone[OF_SEEN], effect[GROUPS]};
    return NF_OK;
}
