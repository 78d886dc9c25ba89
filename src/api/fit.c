#include "api/fit.h"

#include "api/adjusted.h"
#include "api/curve_summary.h"
#include "api/gaps.h"
#include "api/period.h"
#include "api/units.h"
#include "infer/worst_case.h"
#include "smooth/robust.h"
#include "smooth/targets.h"
#include "smooth/unsorted.h"

nf_computation nf_fit_of_link(const nf_data *data) {
    return data->predictors > 1    ? nf_fit_surface
           : nf_has_controls(data) ? nf_fit_with_controls
                                   : nf_fit_curve;
}

static nf_computation kind_of_fit(const nf_data *data, const nf_options *options) {
    if (options->family != NF_NORMAL)
        return nf_fit_likelihood;
    return options->quantile.count ? nf_fit_quantiles : nf_fit_of_link(data);
}

static nf_code dispatch(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_computation kind = kind_of_fit(data, options);
    if (data->responses > 1)
        return nf_fit_responses(run, data, options, result, kind, kind == nf_fit_curve);
    bool done = false;
    if (kind == nf_fit_curve && !nf_studies_rows(options) && !options->robust && !run->memo)
        NF_TRY(nf_fit_unsorted(run, data, options, result, &done));
    return done ? NF_OK : kind(run, data, options, result);
}

nf_code nf_fit_any(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (!run->memo || run->learning)
        NF_TRY(nf_check_robust(run, data, options->robust));
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    if (!isnan(options->period)) {
        NF_TRY(nf_fit_periodic(run, data, options, result));
        return nf_account_for_gaps(run, result);
    }
    const nf_options given = *options;
    NF_TRY(nf_in_moderate_units(run, data, options, result, dispatch,
                                nf_has_controls(data)      ? NF_UNITS_OF_Y
                                : nf_studies_rows(options) ? NF_UNITS_OF_X | NF_UNITS_OF_Y
                                                           : 0));
    if (options->intervals && options->bias == NF_BIAS_BOUNDED)
        nf_allow_for_worst_bias(result->tables, options->level);
    NF_TRY(nf_warn_of_aliasing(run, result, &given));
    return nf_account_for_gaps(run, result);
}

nf_code nf_fit(const nf_data *data, const nf_options *options, nf_result **result,
               nf_error *error) {
    return nf_call(NF_FOR_FIT, nf_fit_any, data, options, result, error);
}
