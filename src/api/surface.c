/* nf_fit with two to four predictors. */
#include "api/fit.h"
#include "api/units.h"
#include "smooth/order.h"
#include "surface/intervals.h"
#include "surface/passes.h"
#include "surface/select.h"
#include "surface/table.h"

#include <math.h>
#include <string.h>

enum { MOST_DEGREE = 2, PILOT_WIDENING = 4 };

static const char SEVERAL[] = "with several predictors";

typedef struct surface_call {
    nf_run *run;
    const nf_data *data;
    const nf_options *options;
    nf_kept kept;
    double unit[NF_AXES]; /* of distance, unless there are bandwidths */
    nf_surface_job job;
} surface_call;

static nf_selector selector_of(const nf_options *options) {
    int named = NF_MAX(options->bandwidth_selector, options->span_selector);
    return named == NF_UNSET ? NF_AUTO : (nf_selector)named;
}

static bool has_bandwidths(const nf_options *options) {
    return !isnan(options->bandwidth) || options->bandwidths.count;
}

static nf_code check_options(nf_run *run, const nf_data *data, const nf_options *options) {
    const struct {
        bool asked;
        const char *what;
    } unsupported[] = {
        {options->quantile.count, "quantile"},
        {data->cluster, "cluster"},
        {data->time, "time"},
        {options->bias != NF_UNSET, "bias"},
        {options->family != NF_NORMAL, "a family other than gaussian"},
        {options->degree == NF_DEGREE_AUTO, "degree=auto"},
        {options->deriv > 1, "a deriv above 1"},
        {options->degree > MOST_DEGREE, "a degree above 2"},
        {options->intervals & NF_BAND, "intervals=band"},
        {options->variance == NF_NN, "variance=nn"},
        {options->variance == NF_HAC, "variance=hac"},
        {options->variance == NF_MODEL, "variance=model"},
        {selector_of(options) == NF_ROT, "the selector rot"},
        {selector_of(options) == NF_PLUGIN, "the selector plugin"},
    };
    for (size_t i = 0; i < NF_COUNT(unsupported); i++)
        if (unsupported[i].asked)
            return nf_fail(run, NF_BAD_OPTION, "%s cannot be used %s", unsupported[i].what,
                           SEVERAL);
    if (has_bandwidths(options) && options->scale == 1)
        return nf_fail(run, NF_BAD_OPTION,
                       "scale cannot be used with a given bandwidth, which is in the units of x");
    if (options->bandwidths.count > 1 && options->bandwidths.count != data->predictors)
        return nf_fail(run, NF_BAD_OPTION, "there are %zu bandwidths for %zu predictors",
                       options->bandwidths.count, data->predictors);
    return NF_OK;
}

/* Leaves the window with just its units if a selector is to choose it. */
static nf_code set_given_window(surface_call *call) {
    const nf_options *options = call->options;
    nf_ball_rule *window = &call->job.window;
    *window = (nf_ball_rule){.kernel = (nf_kernel)options->kernel, .stretch = 1};
    memcpy(window->unit, call->unit, sizeof window->unit);
    if (has_bandwidths(options)) {
        nf_list given =
            options->bandwidths.count ? options->bandwidths : (nf_list){&options->bandwidth, 1};
        for (size_t axis = 0; axis < call->data->predictors; axis++)
            window->unit[axis] = given.values[given.count > 1 ? axis : 0];
        window->radius = 1;
    } else if (nf_window_is_given(options)) {
        nf_window_rule counted;
        NF_TRY(nf_given_window(call->run, options, call->kept.n, NULL, &counted));
        window->neighbors = counted.neighbors;
    }
    return NF_OK;
}

/* Outliers would choose the window, so robust passes in a small one reject them first. */
static nf_code select_window(const surface_call *call, int degree, nf_selector selector,
                             bool by_span, nf_surface_choice *choice) {
    nf_block *mark = nf_mark(call->run);
    nf_surface_job job = {.rows = call->job.rows, .degree = degree};
    job.window = (nf_ball_rule){.kernel = call->job.window.kernel, .stretch = 1};
    memcpy(job.window.unit, call->unit, sizeof job.window.unit);
    job.window.neighbors = NF_MIN(job.rows.tree.n, PILOT_WIDENING * nf_least_neighbors(&job));
    NF_TRY(nf_reject_outliers(call->run, &job, call->options->robust));
    nf_window_form form = by_span                     ? NF_BY_SPAN
                          : call->options->scale == 0 ? NF_BY_ONE_BANDWIDTH
                                                      : NF_BY_AXIS_BANDWIDTHS;
    call->run->stage = "selecting";
    NF_TRY(
        nf_select_surface(call->run, &job, selector == NF_AUTO ? NF_AICC : selector, form, choice));
    nf_release(call->run, mark);
    return NF_OK;
}

static nf_code add_choice(const surface_call *call, const nf_surface_choice *choice,
                          nf_result *result) {
    static const char *const METHODS[] = {"auto", "rot", "plugin", "cv", "gcv", "aicc"};
    static const char *const BANDWIDTHS[] = {"bandwidth_1", "bandwidth_2", "bandwidth_3",
                                             "bandwidth_4"};
    NF_TRY(nf_add_text(call->run, result, "method", METHODS[selector_of(call->options)]));
    if (!isnan(choice->span))
        NF_TRY(nf_add_number(call->run, result, "span", choice->span));
    for (size_t axis = 0; isnan(choice->span) && axis < call->data->predictors; axis++)
        NF_TRY(nf_add_number(call->run, result, BANDWIDTHS[axis], choice->window.unit[axis]));
    return nf_add_number(call->run, result, "at_bound", choice->at_bound);
}

/* Sets the job's rows and window, and gives the window that intervals start from. */
static nf_code settle_job(surface_call *call, nf_surface_choice *choice, nf_ball_rule *automatic) {
    const nf_options *options = call->options;
    nf_surface_job *job = &call->job;
    NF_TRY(set_given_window(call));
    nf_block *mark = nf_mark(call->run);
    NF_TRY(nf_cloud_prepare(call->run, call->data, call->kept, job->window.unit, &job->rows));
    if (nf_studies_rows(options)) {
        NF_TRY(nf_check_size(call->run, "y", job->rows.y, call->kept.n, NF_LARGEST_TO_SQUARE));
        for (int axis = 0; axis < job->rows.tree.axes; axis++)
            NF_TRY(nf_check_size(call->run, "x", job->rows.tree.x[axis], call->kept.n,
                                 NF_LARGEST_TO_SUM));
    }
    bool selected = !nf_window_is_given(options), by_span = options->span_selector != NF_UNSET;
    nf_selector selector = selector_of(options);
    if (selected)
        NF_TRY(select_window(call, job->degree, selector, by_span, choice));
    if (automatic) {
        nf_surface_choice own = *choice;
        if (!selected || by_span || selector != NF_AUTO || job->degree != job->deriv + 1)
            NF_TRY(select_window(call, job->deriv + 1, NF_AUTO, false, &own));
        *automatic = own.window;
    }
    if (selected)
        job->window = choice->window;
    if (!selected || by_span)
        return NF_OK;
    /* The tree is quickest when its cells have the windows' shape. */
    nf_release(call->run, mark);
    return nf_cloud_prepare(call->run, call->data, call->kept, job->window.unit, &job->rows);
}

/* For the fits at every row that a result with a tolerance depends on. */
static nf_code row_tolerance(const surface_call *call, double *tolerance) {
    const nf_surface_job *job = &call->job;
    *tolerance = 0;
    if (job->tolerance == 0 || !(call->options->robust || call->options->extras & NF_RESIDUALS))
        return NF_OK;
    NF_TRY(nf_residual_tolerance(call->run, job, 0, tolerance));
    if (job->deriv == 0)
        *tolerance = fmin(*tolerance, job->tolerance / 2);
    return NF_OK;
}

static nf_code add_grid(nf_run *run, const nf_cloud_targets *targets, nf_result *result) {
    static const char *const GRIDS[] = {"grid_1", "grid_2", "grid_3", "grid_4"};
    int axes = targets->complete.tree.axes;
    bool equal = true;
    for (int axis = 0; axis < axes; axis++)
        equal &= targets->steps[axis] == targets->steps[0];
    for (int axis = 0; targets->steps[0] && axis < (equal ? 1 : axes); axis++)
        NF_TRY(
            nf_add_number(run, result, equal ? "grid" : GRIDS[axis], (double)targets->steps[axis]));
    return NF_OK;
}

static nf_code add_facts(const surface_call *call, const nf_cloud_targets *targets,
                         const nf_surface_fits *fits, nf_result *result) {
    nf_run *run = call->run;
    NF_TRY(nf_add_fit_facts(run, result, call->options, call->data->rows, call->kept.n,
                            call->job.degree));
    NF_TRY(nf_add_number(run, result, "predictors", (double)call->data->predictors));
    NF_TRY(add_grid(run, targets, result));
    if (call->options->intervals)
        NF_TRY(nf_add_number(run, result, "level", call->options->level));
    if (nf_is_uncertain(call->options))
        NF_TRY(nf_add_text(run, result, "variance", NF_VARIANCE_NAMES[call->options->variance]));
    if (call->job.tolerance == 0)
        return NF_OK;
    NF_TRY(nf_add_number(run, result, "tolerance", call->job.tolerance));
    NF_TRY(nf_add_number(run, result, "interpolated", (double)fits->interpolated));
    NF_TRY(nf_add_number(run, result, "checked", (double)fits->checked));
    return nf_add_number(run, result, "interpolation_error", fits->worst_error);
}

nf_code nf_fit_surface(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(check_options(run, data, options));
    if (options->variance == NF_UNSET)
        options->variance = NF_HC3;
    surface_call call = {run, data, options,
                         .job = {.degree = options->degree, .deriv = options->deriv}};
    nf_surface_job *job = &call.job;
    job->tolerance = isnan(options->tolerance) ? 0 : options->tolerance;
    NF_TRY(nf_kept_rows(run, data, &call.kept.rows, &call.kept.n));
    /* The tree follows the order of the rows, and selectors pool and sample them by the tree. */
    if (nf_studies_rows(options))
        NF_TRY(nf_order_rows(run, data, &call.kept.rows, call.kept.n));
    NF_TRY(nf_cloud_units(run, data, call.kept, options->scale != 0, call.unit));
    bool uncertain = nf_is_uncertain(options);
    nf_surface_choice choice = {0};
    nf_ball_rule automatic = {0};
    NF_TRY(settle_job(&call, &choice, uncertain ? &automatic : NULL));

    run->stage = "fitting";
    nf_cloud_targets targets;
    nf_fit_columns columns;
    NF_TRY(nf_cloud_targets_prepare(run, data, options, &job->rows, job->window.unit, &targets));
    NF_TRY(nf_add_surface_table(run, result, options, &targets, nf_surface_width(job), &columns));
    double tolerance = 0;
    NF_TRY(row_tolerance(&call, &tolerance));
    NF_TRY(nf_robust_surface(run, job, options->robust, tolerance));
    if (options->extras & NF_RESIDUALS)
        NF_TRY(nf_add_surface_rows(run, result, job, data->rows, tolerance));
    nf_surface_noise noise = {0};
    if (uncertain)
        NF_TRY(nf_measure_noise(run, job, &automatic, options, &noise));
    job->row_variance = noise.variance;
    nf_surface_fits fits;
    NF_TRY(nf_fill_surface_table(run, job, &targets, &columns, &fits));
    if (uncertain)
        NF_TRY(nf_surface_intervals(run, &noise, &targets, options->level, &columns));

    NF_TRY(add_facts(&call, &targets, &fits, result));
    if (!nf_window_is_given(options))
        NF_TRY(add_choice(&call, &choice, result));
    return nf_add_flag_summary(run, result, columns.status, targets.listed);
}
