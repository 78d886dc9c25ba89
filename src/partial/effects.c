#include "partial/effects.h"

#include <string.h>

#include "base/sort.h"
#include "partial/loops.h"

enum { MOST_STEPS = 20000 };

/* Of the squared size of what the effects explain. */
static const double CONVERGED = 1e-16;

nf_code nf_effects_prepare(nf_run *run, const double *const *labels, size_t sets, size_t rows,
                           nf_effects *effects) {
    *effects = (nf_effects){.rows = rows, .sets = sets};
    nf_groups *set = effects->set;
    for (size_t s = 0; s < sets; s++) {
        NF_TRY(nf_groups_find(run, labels[s], rows, &set[s]));
        nf_groups found = set[s];
        if (found.count > set[0].count)
            set[s] = set[0], set[0] = found;
    }
    for (size_t s = 0; s < sets; s++)
        effects->start[s] = effects->levels, effects->levels += set[s].count;
    uint32_t *others;
    NF_NEW(run, others, rows * (sets - 1));
    effects->others = others;
    for (size_t i = 0; i < rows; i++)
        for (size_t s = 1; s < sets; s++)
            *others++ = (uint32_t)(nf_level_of(effects, s, set[0].members[i]) - set[0].count);
    return NF_OK;
}

nf_code nf_effects_weigh(nf_run *run, const double *weights, nf_effects *effects) {
    double *ordered = NULL, *totals;
    NF_NEW(run, totals, effects->levels);
    memset(totals, 0, effects->levels * sizeof *totals);
    for (size_t s = 0; s < effects->sets; s++)
        for (size_t i = 0; i < effects->rows; i++)
            totals[nf_level_of(effects, s, i)] += weights ? weights[i] : 1;
    if (weights) {
        NF_NEW(run, ordered, effects->rows);
        NF_TRY(nf_gather(run, weights, effects->set[0].members, effects->rows, ordered));
    }
    effects->weights = ordered, effects->totals = totals;
    return NF_OK;
}

/* A column that has converged takes no more steps. */
static bool find_steps(const nf_lanes *above, const nf_lanes *below, const nf_lanes *size,
                       const nf_lanes *enough, nf_lanes *steps) {
    bool moving = false;
    for (size_t k = 0; k < NF_BLOCK; k++) {
        bool moves = (*size)[k] > (*enough)[k] && (*below)[k] > 0;
        (*steps)[k] = moves ? (*above)[k] / (*below)[k] : 0;
        moving |= moves;
    }
    return moving;
}

/* With each level's total weight as the preconditioner. `residual` starts as the right side. */
static nf_code conjugate_gradients(nf_run *run, const nf_effects *effects, const nf_lanes *enough,
                                   nf_lanes *residual, nf_lanes *solution) {
    size_t count = effects->levels - effects->set[0].count;
    const double *totals = effects->totals + effects->set[0].count;
    nf_lanes *direction, *image, size = {0}, step = {0};
    NF_NEW(run, direction, count);
    NF_NEW(run, image, count);
    memset(direction, 0, count * sizeof *direction);
    memset(solution, 0, count * sizeof *solution);
    for (size_t turn = 0; turn < MOST_STEPS; turn++) {
        nf_lanes before = size, curvature = {0};
        size = (nf_lanes){0};
        for (size_t j = 0; j < count; j++)
            size += residual[j] * residual[j] * (1 / totals[j]);
        if (!find_steps(&size, turn ? &before : &size, &size, enough, &step))
            return NF_OK;
        for (size_t j = 0; j < count; j++)
            direction[j] = residual[j] * (1 / totals[j]) + step * direction[j];
        memset(image, 0, count * sizeof *image);
        NF_CHOOSE(run, &nf_effect_loops)->sweep(effects, NULL, direction, NULL, image);
        for (size_t j = 0; j < count; j++)
            curvature += direction[j] * image[j];
        if (!find_steps(&size, &curvature, &size, enough, &step))
            return NF_OK;
        for (size_t j = 0; j < count; j++)
            solution[j] += step * direction[j], residual[j] -= step * image[j];
        NF_TRY(nf_report(run, 0));
    }
    return nf_fail(
        run, NF_BAD_DATA,
        "the sets of absorb are linked by too few rows for their effects to be told apart");
}

nf_code nf_effects_solve(nf_run *run, const nf_effects *effects, nf_lanes *levels) {
    size_t first = effects->set[0].count, count = effects->levels - first;
    nf_lanes *rest = levels + first, *residual, enough = {0};
    nf_block *mark = nf_mark(run);
    if (count) {
        for (size_t j = 0; j < effects->levels; j++)
            enough += levels[j] * levels[j] * (CONVERGED / effects->totals[j]);
        NF_NEW(run, residual, count);
        memset(residual, 0, count * sizeof *residual);
        NF_CHOOSE(run, &nf_effect_loops)->sweep(effects, levels, NULL, NULL, residual);
        for (size_t j = 0; j < count; j++)
            residual[j] = rest[j] - residual[j];
        NF_TRY(conjugate_gradients(run, effects, &enough, residual, rest));
    }
    NF_CHOOSE(run, &nf_effect_loops)->sweep(effects, levels, count ? rest : NULL, levels, NULL);
    nf_release(run, mark);
    return NF_OK;
}
