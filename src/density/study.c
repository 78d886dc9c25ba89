#include "density/study.h"

#include <math.h>

#include "density/bins.h"
#include "density/histogram.h"
#include "density/window.h"
#include "kernel/kernel.h"

double nf_density_profile_at(const nf_density_study *study, const nf_profile *profile, double x) {
    double period = study->period, value[2];
    if (!period) {
        nf_profile_at(profile, &x, 1, value);
        return value[0];
    }
    double from_middle = x / period - 0.5, share = fabs(from_middle);
    nf_profile_at(profile, &x, 1, value);
    nf_profile_at(profile, &(double){x - copysign(period, from_middle)}, 1, value + 1);
    return value[0] + share * share * (3 - 2 * share) * (value[1] - value[0]);
}

nf_density_window nf_density_window_at(const nf_density_study *study, double x) {
    nf_density_window window = study->window;
    window.at = x, window.bandwidth = nf_density_profile_at(study, &study->bandwidth, x);
    return window;
}

static nf_code gather(nf_run *run, const nf_histogram *histogram, nf_density_study *study) {
    NF_TRY(histogram->count ? nf_clumps_of_histogram(run, histogram, &study->clumps)
                            : nf_clumps_by_sorting(run, histogram->data, &study->clumps));
    study->rounding = nf_find_rounding(&study->clumps);
    return NF_OK;
}

static nf_code check_rows(nf_run *run, const nf_data *data, const double *bounds,
                          const nf_clumps *clumps) {
    double least = clumps->items[0].least, greatest = clumps->items[clumps->count - 1].greatest;
    for (size_t row = 0; (least < bounds[0] || greatest > bounds[1]) && row < data->rows; row++) {
        double x = data->x[row];
        if ((x < bounds[0] || x > bounds[1]) && !(data->weights && !(data->weights[row] > 0)))
            return nf_fail_row(run, row, "x is %s bound in row %zu",
                               x < bounds[0] ? "below the lower" : "above the upper", row + 1);
    }
    if (least == greatest)
        return nf_fail(run, NF_BAD_DATA, "x has only one value, and so no density");
    /* Leaves room for the margins, the density and its second derivative. */
    if (greatest - least > 1e100 || greatest - least < 1e-100)
        return nf_fail(run, NF_BAD_DATA,
                       "the range of x is %g; change its units to bring it within 1e-100 to 1e100",
                       greatest - least);
    return NF_OK;
}

/* Where the two turns around a circle are cut off. */
static nf_density_end end_of_turns(const nf_density_study *study, int side) {
    const nf_clumps *clumps = &study->clumps;
    double cut = (2 * side - 0.5) * study->period;
    return (nf_density_end){side ? INFINITY : -INFINITY, cut,
                            .modelled = side ? fmax(cut, clumps->items[clumps->count - 1].right)
                                             : fmin(cut, clumps->items[0].left)};
}

static nf_code fit_model(nf_run *run, const nf_options *options, nf_density_study *study) {
    for (int side = 0; side < 2; side++)
        study->ends[side] = study->period
                                ? end_of_turns(study, side)
                                : nf_find_end(&study->clumps, side, options->bounds.values[side]);
    bool tied = study->rounding.common;
    nf_binned_rows binned;
    NF_TRY(nf_bin_clumps(run, &study->clumps, study->ends[0].modelled, study->ends[1].modelled,
                         !tied, &binned));
    /* Heaps and repeated rows scatter the counts more than chance does. */
    nf_observations counts = {.family = NF_POISSON,
                              .dispersion = tied ? NF_AT_LEAST_1 : NF_KNOWN,
                              .start = binned.rough_log};
    /* The next order would take two modes in a few hundred rows for one normal. */
    nf_roughness_request request = {
        .order = options->deriv ? 3 : 2, .correlated = NF_NEVER_CORRELATED, .keeps_order = true};
    NF_TRY(nf_fit_roughness_on_mesh(run, &binned.mesh, &counts, &request, &study->model));
    NF_TRY(nf_fitted_curve(run, &study->model, 0, &study->log_density[0]));
    return nf_fitted_curve(run, &study->model, 1, &study->log_density[1]);
}

/* Two points a cell sum only a kernel that has no corner. */
static bool is_smooth(nf_kernel kernel) {
    return kernel == NF_GAUSSIAN || NF_KERNEL_SHAPES[kernel].outer > 1;
}

nf_code nf_study_density(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_density_study *study) {
    *study = (nf_density_study){.period = isnan(options->period) ? 0 : options->period,
                                .given = !isnan(options->bandwidth)};
    nf_histogram histogram = {.data = data};
    run->stage = "tallying";
    if (is_smooth((nf_kernel)options->kernel))
        NF_TRY(nf_histogram_build(run, data, &histogram));
    NF_TRY(gather(run, &histogram, study));
    NF_TRY(check_rows(run, data, options->bounds.values, &study->clumps));
    run->stage = "selecting the window";
    NF_TRY(fit_model(run, options, study));
    NF_TRY(nf_choose_density_window(run, options, study));
    bool finer;
    NF_TRY(nf_histogram_resolve(run, &histogram, &study->bandwidth, &finer));
    if (finer)
        NF_TRY(gather(run, &histogram, study));
    if (options->intervals)
        NF_TRY(nf_measure_density_errors(run, study));
    study->points = study->clumps.points;
    return study->given ? NF_OK
                        : nf_spread_ties(run, &study->clumps, study->window.lower,
                                         study->window.upper, &study->points);
}
