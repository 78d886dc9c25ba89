/* nf_simulate. */
#include <math.h>

#include "api/call.h"
#include "kernel/kernel.h"
#include "theory/study.h"

enum { DEFAULT_REPLICATIONS = 400, MOST_TABLE_ROWS = 10000, MOST_SAMPLE_ROWS = 100000000 };

/* x runs from 0 to 1, and the means are of order 1. */
static const double DEFAULT_SIGMA = 1, GREATEST_SIGMA = 1e50;
static const double LEAST_BANDWIDTH = 1e-9, GREATEST_BANDWIDTH = 1e6;
static const double DEFAULT_AT[] = {0, 0.5}, DEFAULT_ROWS[] = {500, 2000};
static const double DEFAULT_BANDWIDTHS[] = {0.05, 0.1, 0.2};

static nf_list or_default(nf_list given, const double *values, size_t count) {
    return given.count ? given : (nf_list){values, count};
}

static nf_code check_list(nf_run *run, const char *name, nf_list list, double least,
                          double greatest, bool whole) {
    if (list.count > MOST_TABLE_ROWS)
        return nf_fail(run, NF_BAD_OPTION, "%s can list at most %d values", name, MOST_TABLE_ROWS);
    for (size_t i = 0; i < list.count; i++) {
        double value = list.values[i];
        if (!(value >= least && value <= greatest) || (whole && value != floor(value)))
            return nf_fail(run, NF_BAD_OPTION,
                           "in a simulation, %s must be %sfrom %.10g to %.10g, not %.10g", name,
                           whole ? "whole and " : "", least, greatest, value);
        for (size_t j = 0; j < i; j++)
            if (list.values[j] == value)
                return nf_fail(run, NF_BAD_OPTION, "%s lists %.10g twice", name, value);
    }
    return NF_OK;
}

static nf_code plan_model(nf_run *run, const nf_options *options, nf_true_model *model) {
    nf_list sigma = or_default(options->sigma, &DEFAULT_SIGMA, 1);
    if (sigma.count > 1)
        return nf_fail(run, NF_BAD_OPTION, "in a simulation, sigma must be one number");
    NF_TRY(check_list(run, "sigma", sigma, 0, GREATEST_SIGMA, false));
    *model =
        (nf_true_model){.mean = options->mean == NF_UNSET ? NF_MEAN_EXPONENTIAL : options->mean,
                        .design = options->design == NF_UNSET ? NF_DESIGN_UNIFORM : options->design,
                        .noise = options->noise == NF_UNSET ? NF_NOISE_NORMAL : options->noise,
                        .sigma = sigma.values[0]};
    return NF_OK;
}

/* What each call of nf_fit shares. */
static nf_code plan_fits(nf_run *run, nf_data *data, const nf_options *options, nf_options *fits) {
    *fits = nf_default_options();
    fits->at = or_default(options->at, DEFAULT_AT, NF_COUNT(DEFAULT_AT));
    fits->deriv = options->deriv;
    fits->kernel = options->kernel;
    fits->intervals = options->intervals;
    fits->level = options->level;
    fits->variance = options->variance;
    fits->bias = options->bias;
    fits->instructions = options->instructions;
    nf_options settled = *fits;
    settled.bandwidth = 1;
    NF_TRY(nf_settle_options(run, data, &settled));
    fits->deriv = settled.deriv;
    fits->kernel = settled.kernel;
    fits->intervals = settled.intervals;
    fits->level = settled.intervals ? settled.level : NAN;
    return check_list(run, "at", fits->at, 0, 1, false);
}

static nf_code plan_settings(nf_run *run, const nf_options *options, nf_study *study) {
    static const double DEGREES[] = {0, 1, 2, 3, 4, 5, 6, 7};
    int deriv = study->fit_options.deriv;
    study->degrees = options->degree != NF_UNSET ? (nf_list){DEGREES + options->degree, 1}
                                                 : or_default(options->degrees, DEGREES + deriv,
                                                              1 + (deriv < NF_MAX_DEGREE));
    study->bandwidths =
        !isnan(options->bandwidth)
            ? (nf_list){&options->bandwidth, 1}
            : or_default(options->bandwidths, DEFAULT_BANDWIDTHS, NF_COUNT(DEFAULT_BANDWIDTHS));
    study->rows = or_default(options->rows, DEFAULT_ROWS, NF_COUNT(DEFAULT_ROWS));
    NF_TRY(check_list(run, "degree", study->degrees, deriv, NF_MAX_DEGREE, true));
    NF_TRY(check_list(run, "bandwidth", study->bandwidths, LEAST_BANDWIDTH, GREATEST_BANDWIDTH,
                      false));
    NF_TRY(check_list(run, "rows", study->rows, 2, MOST_SAMPLE_ROWS, true));
    if (nf_setting_count(study) * study->fit_options.at.count > MOST_TABLE_ROWS)
        return nf_fail(run, NF_BAD_OPTION,
                       "at, degree, rows and bandwidth make more than %d combinations",
                       MOST_TABLE_ROWS);
    return NF_OK;
}

static nf_code add_facts(nf_run *run, const nf_study *study, nf_result *result) {
    NF_TRY(nf_add_text(run, result, "mean", NF_MEAN_NAMES[study->model.mean]));
    NF_TRY(nf_add_text(run, result, "design", NF_DESIGN_NAMES[study->model.design]));
    NF_TRY(nf_add_text(run, result, "noise", NF_NOISE_NAMES[study->model.noise]));
    NF_TRY(nf_add_number(run, result, "sigma", study->model.sigma));
    NF_TRY(nf_add_text(run, result, "kernel", NF_KERNEL_NAMES[study->fit_options.kernel]));
    NF_TRY(nf_add_number(run, result, "deriv", study->fit_options.deriv));
    if (study->fit_options.intervals)
        NF_TRY(nf_add_number(run, result, "level", study->fit_options.level));
    NF_TRY(nf_add_number(run, result, "replications", (double)study->replications));
    return nf_add_number(run, result, "seed", (double)study->seed);
}

static nf_code simulate(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_study study = {
        .replications = options->replications == NF_UNSET ? DEFAULT_REPLICATIONS
                                                          : (size_t)options->replications,
        .seed = options->seed == NF_UNSET ? 1 : (uint64_t)options->seed,
        .fit = nf_fit,
    };
    if (data->rows)
        return nf_fail(run, NF_BAD_DATA, "a simulation takes no data");
    NF_TRY(plan_model(run, options, &study.model));
    NF_TRY(plan_fits(run, data, options, &study.fit_options));
    NF_TRY(plan_settings(run, options, &study));
    NF_TRY(add_facts(run, &study, result));
    return nf_run_study(run, &study, result);
}

nf_code nf_simulate(const nf_data *data, const nf_options *options, nf_result **result,
                    nf_error *error) {
    return nf_call(NF_FOR_SIMULATE, simulate, data, options, result, error);
}
