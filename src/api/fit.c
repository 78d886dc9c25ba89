#include "api/fit.h"

static nf_code fit(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(nf_settle_smoothing(run, data, options));
    if (!data->y)
        return nf_fail(run, NF_BAD_DATA, "y is missing");
    if (data->predictors > 1)
        return nf_fit_surface(run, data, options, result);
    NF_TRY(nf_refuse(run, data, options, "tolerance scale", "with one predictor"));
    return nf_fit_curve(run, data, options, result);
}

nf_code nf_fit(const nf_data *data, const nf_options *options, nf_result **result,
               nf_error *error) {
    return nf_call(NF_FOR_FIT, fit, data, options, result, error);
}
