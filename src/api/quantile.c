/* What is particular to quantile curves: their options, their windows and their notices. */
#include "inference/quantile.h"
#include "api/choice.h"
#include "api/fit.h"

#include <math.h>

/* With fewer rows than this beyond a quantile, its estimate is far from normal. */
enum { FEW_TAIL_ROWS = 10 };

static nf_code check_options(nf_run *run, const nf_options *options) {
    if (options->robust)
        return nf_fail(run, NF_BAD_OPTION, "robust cannot be used with quantile, which is robust");
    if (options->family != NF_NORMAL)
        return nf_fail(run, NF_BAD_OPTION,
                       "quantile cannot be used with family=binomial or poisson");
    if (options->intervals & NF_PREDICTION)
        return nf_fail(run, NF_BAD_OPTION,
                       "prediction intervals cannot be used with quantile; fit a low and a high "
                       "quantile instead");
    if (options->extras & NF_RESIDUALS)
        return nf_fail(
            run, NF_BAD_OPTION,
            "extras=residuals cannot be used with quantile; at=data gives fitted values");
    if (options->variance != NF_UNSET && options->variance != NF_HAC)
        return nf_fail(run, NF_BAD_OPTION, "with quantile, the only variance to choose is hac");
    return NF_OK;
}

nf_code nf_choose_for_quantile(nf_run *run, const nf_options *options, const nf_targets *targets,
                               nf_choice *choice) {
    NF_TRY(check_options(run, options));
    bool uncertain = targets && (options->intervals || options->extras);
    if (!uncertain && !choice->selected && options->degree != NF_DEGREE_AUTO)
        return nf_choose_window(run, options, targets, choice);

    nf_linearized linear;
    nf_selection *selection = &choice->selection;
    nf_smoother *smoother = &selection->smoother;
    NF_TRY(nf_quantile_linearize(run, &choice->rows, choice->tau, choice->cluster, &linear));
    choice->clean = linear.guide;
    NF_TRY(nf_choose_window(run, options, targets, choice));
    choice->clean = linear.rows;
    if (choice->selected) {
        NF_TRY(nf_quantile_widen(run, &linear, smoother->degree + 1, smoother));
        selection->value = nf_typical_window(&choice->rows, smoother);
    }
    if (!uncertain)
        return NF_OK;

    nf_adaptive *adaptive = &selection->adaptive;
    if (!choice->selected || selection->method != NF_AUTO) {
        nf_request request = nf_request_of(options, choice->cluster);
        request.degree = smoother->degree;
        NF_TRY(nf_select_adaptive(run, &linear.guide, &request, adaptive));
    }
    NF_TRY(nf_quantile_widen(run, &linear, adaptive->estimate.degree + 1, &adaptive->estimate));
    return nf_quantile_widen(run, &linear, adaptive->interval.degree + 2, &adaptive->interval);
}

/* The targets at which a higher quantile's curve lies below a lower one's, beyond rounding. */
static size_t count_crossings(const double *estimate, size_t targets, nf_list taus) {
    static const double ROUNDING = 1e-12;
    size_t count = 0;
    for (size_t i = 0; i < targets; i++) {
        bool crossed = false;
        for (size_t k = 1; k < taus.count; k++) {
            double before = estimate[(k - 1) * targets + i],
                   rise = estimate[k * targets + i] - before;
            crossed |=
                (taus.values[k] > taus.values[k - 1] ? -rise : rise) > ROUNDING * fabs(before);
        }
        count += crossed;
    }
    return count;
}

nf_code nf_fit_quantiles(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_list taus = options->quantile;
    NF_TRY(nf_fit_curve(run, data, options, result));
    if (taus.count == 1)
        NF_TRY(nf_add_number(run, result, "quantile", taus.values[0]));

    double tail = 0.5;
    for (size_t k = 0; k < taus.count; k++)
        tail = fmin(tail, fmin(taus.values[k], 1 - taus.values[k]));
    double beyond = tail * nf_number(result, "rows");
    if (options->intervals && beyond < FEW_TAIL_ROWS)
        NF_TRY(nf_add_notice(run, result,
                             "only about %.2g rows lie beyond the most extreme quantile, too few "
                             "for its intervals to be trusted",
                             beyond));
    size_t crossings =
        options->deriv ? 0
                       : count_crossings(nf_reals(result, "estimate"), result->tables->rows, taus);
    if (crossings)
        NF_TRY(nf_add_notice(run, result,
                             "the curves cross at %zu of the targets, since each is fitted alone",
                             crossings));
    return NF_OK;
}
