/* bandwidth = auto with bias = bounded: at each x, the window whose interval is shortest. */
#include "api/shortest.h"

#include <math.h>

#include "api/uncertainty.h"
#include "select/shortest.h"

static bool has_related_errors(const nf_choice *choice) {
    return choice->cluster || choice->periods.count ||
           choice->model.correlation.dependence != NF_INDEPENDENT;
}

/* By how much related errors enlarge the standard errors of the window so far, over its knots. */
static nf_code find_inflation(nf_run *run, nf_options options, const nf_choice *choice,
                              double *inflation) {
    const nf_block *mark = nf_mark(run);
    const nf_smoother *smoother = &choice->selection.smoother;
    nf_uncertainty *found;
    NF_NEW(run, found, 1);
    options.intervals = NF_CONFIDENCE, options.extras = 0;
    NF_TRY(nf_study_errors(run, &options, choice, found, &(nf_curve_summary){0}));
    nf_local_job job = {.rows = choice->rows,
                        .degree = smoother->degree,
                        .deriv = options.deriv,
                        .at = smoother->bandwidth.offset,
                        .targets = smoother->bandwidth.count,
                        .row_variance = {found->errors.working.variance}};
    NF_TRY(nf_smoother_window(run, &job.rows, smoother, job.at, job.targets, &job.window, NULL));
    nf_variances related;
    double *alone;
    NF_NEW(run, alone, job.targets);
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.variance = {alone}}));
    NF_TRY(nf_find_variances(run, &found->errors, job, NF_MODEL, &related));
    double sum = 0, count = 0;
    for (size_t i = 0; i < job.targets; i++)
        if (isfinite(related.safe[i] / alone[i]))
            sum += related.safe[i] / alone[i], count++;
    *inflation = count ? sqrt(sum / count) : 1;
    nf_release(run, mark);
    return NF_OK;
}

/* For the usual level, so that the curve stays put when another is asked of it. */
static nf_code select_for_noise(nf_run *run, const nf_options *options, double inflation,
                                nf_choice *choice) {
    nf_smoother *smoother = &choice->selection.smoother;
    double *knots;
    NF_NEW(run, knots, (size_t)2 * NF_MOST_SHORTEST_KNOTS);
    const nf_block *mark = nf_mark(run);
    nf_working working;
    nf_summed_rows summed;
    NF_TRY(nf_working_rows(run, &choice->observed, &choice->model, &working));
    NF_TRY(nf_sum_rows(run, &choice->rows, working.variance, &summed));
    nf_shortest_job job = {.parts = &summed,
                           .part_count = 1,
                           .kernel = smoother->kernel,
                           .degree = smoother->degree,
                           .deriv = options->deriv,
                           .curvature = choice->curvature,
                           .noise = inflation,
                           .level = nf_folded_at(NF_DEFAULT_LEVEL)};
    smoother->bandwidth = nf_shortest_profile(job, smoother->spare_rows, knots);
    nf_release(run, mark);
    choice->selection.value = nf_typical_window(&choice->rows, smoother);
    return NF_OK;
}

nf_code nf_choose_shortest(nf_run *run, const nf_options *options, nf_choice *choice) {
    NF_TRY(select_for_noise(run, options, 1, choice));
    if (!has_related_errors(choice))
        return NF_OK;
    double inflation;
    NF_TRY(find_inflation(run, *options, choice, &inflation));
    return select_for_noise(run, options, inflation, choice);
}
