/* The half of a surface that depends on no target. */
#include "api/surface.h"

#include "api/units.h"
#include "base/sort.h"
#include "select/select.h"
#include "select/window.h"
#include "smooth/order.h"
#include "spline/window.h"
#include "surface/cloud.h"
#include "surface/distant.h"
#include "surface/passes.h"

#include <string.h>

enum { MOST_DEGREE = 2, PILOT_WIDENING = 4, SAMPLED_ROWS = 8192, MOST_COLUMNS = 8 };

/* The variance of a bisquare fit over that of least squares, under normal errors. */
static const double ROBUST_INFLATION = 1.1;

typedef struct study_call {
    nf_run *run;
    const nf_data *data;
    const nf_options *options;
    nf_surface_study *study;
    double unit[NF_AXES]; /* of distance, unless there are bandwidths */
    const double *total;  /* a family's trials or exposure */
} study_call;

static bool has_bandwidths(const nf_options *options) {
    return !isnan(options->bandwidth) || options->bandwidths.count;
}

static bool is_automatic(const nf_options *options) {
    return !nf_window_is_given(options) && nf_selector_of(options) == NF_AUTO;
}

static nf_code check_bandwidths(nf_run *run, const nf_data *data, const nf_options *options) {
    if (options->bandwidths.count > 1 && options->bandwidths.count != data->predictors)
        return nf_fail(run, NF_BAD_OPTION, "there are %zu bandwidths for %zu predictors",
                       options->bandwidths.count, data->predictors);
    return NF_OK;
}

/* Leaves the window with just its units if a selector is to choose it. */
static nf_code set_given_window(const study_call *call, size_t rows) {
    const nf_options *options = call->options;
    nf_ball_rule *window = &call->study->job.window;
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
        NF_TRY(nf_given_window(call->run, options, rows, NULL, &counted));
        window->neighbors = counted.neighbors;
    }
    return NF_OK;
}

static nf_code pad(nf_run *run, size_t n, const double **column) {
    double *padded;
    NF_TRY(nf_padded_column(run, n, &padded));
    *column = memcpy(padded, *column, n * sizeof *padded);
    return NF_OK;
}

static nf_code divide_by_totals(study_call *call) {
    nf_cloud *rows = &call->study->job.rows;
    size_t n = rows->tree.n;
    nf_sample sample = {
        {.n = n, .w = rows->w, .y = rows->y, .responses = 1}, rows->tree.source, call->data->rows};
    nf_counts counts;
    NF_TRY(nf_counts_prepare(call->run, call->data, call->study->job.family, &sample, &sample.rows,
                             &counts));
    call->total = counts.total;
    if (!counts.total)
        return NF_OK;
    rows->y = counts.rows.y, rows->w = counts.rows.w;
    NF_TRY(pad(call->run, n, &rows->y));
    NF_TRY(pad(call->run, n, &rows->w));
    rows->prior = rows->w;
    return NF_OK;
}

static nf_code prepare_rows(study_call *call) {
    nf_run *run = call->run;
    const nf_options *options = call->options;
    nf_surface_job *job = &call->study->job;
    nf_kept kept;
    NF_TRY(nf_kept_rows(run, call->data, &kept.rows, &kept.n));
    /* The tree follows the order of the rows, and selectors pool and sample them by the tree. */
    if (nf_studies_rows(options))
        NF_TRY(nf_order_rows(run, call->data, &kept.rows, kept.n));
    NF_TRY(nf_cloud_units(run, call->data, kept, options->scale != 0, call->unit));
    NF_TRY(set_given_window(call, kept.n));
    NF_TRY(nf_cloud_prepare(run, call->data, kept, job->window.unit, &job->rows));
    if (job->family != NF_NORMAL)
        NF_TRY(divide_by_totals(call));
    if (!nf_studies_rows(options))
        return NF_OK;
    NF_TRY(nf_check_size(run, "y", job->rows.y, kept.n, NF_LARGEST_TO_SQUARE));
    for (int axis = 0; axis < job->rows.tree.axes; axis++)
        NF_TRY(nf_check_size(run, "x", job->rows.tree.x[axis], kept.n, NF_LARGEST_TO_SUM));
    return NF_OK;
}

/* A job on the working rows that leaves the window to be chosen. */
static nf_surface_job selection_job(const study_call *call, int degree) {
    nf_surface_job job = {.rows = call->study->errors.working, .degree = degree};
    job.window = (nf_ball_rule){.kernel = (nf_kernel)call->options->kernel, .stretch = 1};
    memcpy(job.window.unit, call->unit, sizeof job.window.unit);
    return job;
}

/* Outliers would choose the window, so robust passes in a small one reject them first. */
static nf_code reject_outliers(const study_call *call) {
    int degree = call->options->degree;
    nf_surface_job job = selection_job(call, degree == NF_DEGREE_AUTO ? MOST_DEGREE : degree);
    job.window.neighbors = NF_MIN(job.rows.tree.n, PILOT_WIDENING * nf_least_neighbors(&job));
    NF_TRY(nf_reject_outliers(call->run, &job, call->options->robust));
    call->study->errors.working.w = job.rows.w;
    return NF_OK;
}

static nf_code find_clusters(const study_call *call, nf_groups *clusters) {
    const nf_kd_tree *rows = &call->study->job.rows.tree;
    double *labels;
    NF_TRY(nf_kd_column(call->run, rows, call->data->cluster, &labels));
    NF_TRY(nf_groups_find(call->run, labels, rows->n, clusters));
    return nf_refuse_one_group(call->run, clusters, "cluster");
}

static nf_code sample_residuals(nf_run *run, const nf_spline *spline, const nf_working *working,
                                nf_surface_errors *errors) {
    size_t n = working->rows.n, count = NF_MIN(n, SAMPLED_ROWS);
    double *y, *fitted, *variance, precision = 0;
    NF_NEW(run, y, count);
    NF_NEW(run, fitted, count);
    NF_NEW(run, variance, count);
    for (size_t i = 0; i < count; i++) {
        size_t row = i * n / count;
        y[i] = working->rows.y[row], fitted[i] = working->fitted[row];
        variance[i] = fmax(working->variance[row], DBL_MIN);
        precision += spline->variance ? 1 / spline->variance[row] : 1;
    }
    errors->sample = (nf_working){{.n = count, .y = y, .responses = 1}, fitted, variance};
    errors->spent = spline->df * (double)count / (double)n;
    errors->new_row = (double)count / precision;
    return NF_OK;
}

/* Sets the working rows and their variances, about the spline. */
static nf_code linearise(const study_call *call, const nf_spline *spline) {
    nf_run *run = call->run;
    nf_surface_errors *errors = &call->study->errors;
    nf_cloud *rows = &errors->working;
    size_t n = rows->tree.n;
    double *fitted, *variance;
    NF_NEW(run, fitted, n);
    NF_TRY(nf_padded_column(run, n, &variance));
    nf_spline_at_rows(spline, fitted, variance);
    nf_working working = {{.n = n, .w = rows->w, .y = rows->y, .responses = 1}, fitted, variance};
    NF_TRY(sample_residuals(run, spline, &working, errors));
    errors->modelled = variance;
    errors->residual_df = spline->residual_df;
    if (spline->data->family == NF_NORMAL)
        return NF_OK;
    call->study->dispersion = spline->dispersion;
    NF_TRY(nf_step_from_link(run, spline->data->family, variance, &working));
    rows->y = working.rows.y, rows->w = working.rows.w;
    NF_TRY(pad(run, n, &rows->y));
    NF_TRY(pad(run, n, &rows->w));
    rows->prior = rows->w;
    return NF_OK;
}

static nf_code fit_model(const study_call *call) {
    const nf_options *options = call->options;
    nf_surface_errors *errors = &call->study->errors;
    nf_groups clusters;
    nf_spline_data data = {.rows = errors->working,
                           .tree_unit = call->study->job.window.unit,
                           .isotropic = options->scale == 0,
                           .family = call->study->job.family,
                           .total = call->total,
                           .clusters = call->data->cluster ? &clusters : NULL};
    memcpy(data.unit, call->unit, sizeof data.unit);
    if (data.clusters)
        NF_TRY(find_clusters(call, &clusters));
    nf_spline spline;
    NF_TRY(nf_fit_spline(call->run, &data, &spline));
    nf_window_request request = {NF_AUTO_KERNEL, options->deriv + 1, MOST_DEGREE, options->deriv};
    if (errors->is_automatic)
        request.kernel = (nf_kernel)options->kernel;
    if (errors->is_automatic && options->degree != NF_DEGREE_AUTO)
        request.lowest = request.highest = options->degree;
    NF_TRY(nf_choose_spline_window(call->run, &spline, request, &errors->automatic));
    return call->study->has_errors || !errors->is_automatic ? linearise(call, &spline) : NF_OK;
}

static nf_code choose_window(const study_call *call) {
    const nf_options *options = call->options;
    nf_surface_study *study = call->study;
    if (study->errors.is_automatic) {
        const nf_surface_window *window = &study->errors.automatic;
        study->job.window = window->rule, study->job.degree = window->degree;
        study->choice = (nf_surface_choice){window->rule, NAN, window->at_bound};
        for (int axis = 0; axis < NF_AXES; axis++)
            study->choice.window.unit[axis] *= window->typical_radius;
    } else {
        nf_surface_job job = selection_job(call, options->degree);
        nf_window_form form = options->span_selector != NF_UNSET ? NF_BY_SPAN
                              : options->scale == 0              ? NF_BY_ONE_BANDWIDTH
                                                                 : NF_BY_AXIS_BANDWIDTHS;
        NF_TRY(nf_select_surface(call->run, &job, nf_selector_of(options), form, &study->choice));
        study->job.window = study->choice.window;
    }
    /* The tree is quickest when its cells have the windows' shape. */
    if (!nf_shapes_differ(call->unit, study->job.window.unit, study->job.rows.tree.axes))
        return NF_OK;
    nf_cloud *rows = &study->job.rows, *working = &study->errors.working;
    const double **columns[] = {&rows->y,    &rows->w,        &rows->prior,           &working->y,
                                &working->w, &working->prior, &study->errors.modelled};
    NF_TRY(
        nf_kd_rebuild(call->run, study->job.window.unit, &rows->tree, columns, NF_COUNT(columns)));
    working->tree = rows->tree;
    return NF_OK;
}

/* For the fits at every row that a result with a tolerance depends on. */
static nf_code set_row_tolerance(const study_call *call) {
    const nf_surface_job *job = &call->study->job;
    double *tolerance = &call->study->row_tolerance;
    if (job->tolerance == 0 || !(call->options->robust || call->options->extras & NF_RESIDUALS))
        return NF_OK;
    NF_TRY(nf_residual_tolerance(call->run, job, 0, tolerance));
    if (job->deriv == 0)
        *tolerance = fmin(*tolerance, job->tolerance / 2);
    return NF_OK;
}

/* Auto's windows are wide, so on many rows its passes take residuals as the variances do. */
static nf_code weigh_robustly(const study_call *call) {
    nf_surface_study *study = call->study;
    double tolerance = study->row_tolerance;
    if (study->errors.is_automatic && tolerance == 0)
        NF_TRY(nf_residual_tolerance(call->run, &study->job, NF_EXACT_NANOSECONDS, &tolerance));
    return nf_robust_surface(call->run, &study->job, call->options->robust, tolerance);
}

static nf_code study_errors(const study_call *call) {
    const nf_options *options = call->options;
    nf_surface_errors *errors = &call->study->errors;
    errors->is_linear = options->family == NF_NORMAL && !options->robust;
    errors->inflation = options->robust ? ROBUST_INFLATION : 1;
    errors->bias = options->bias == NF_UNSET ? NF_BIAS_AUTO : (nf_bias)options->bias;
    bool by_model = options->family != NF_NORMAL || call->data->cluster ||
                    (errors->is_automatic && errors->bias == NF_BIAS_AUTO);
    errors->kind = options->variance != NF_UNSET ? (nf_variance)options->variance
                   : by_model                    ? NF_MODEL
                                                 : NF_HC3;
    if (call->data->cluster)
        NF_TRY(find_clusters(call, &errors->clusters.groups));
    return nf_estimate_variances(call->run, &call->study->job, errors);
}

nf_code nf_study_surface(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_surface_study *study) {
    NF_TRY(check_bandwidths(run, data, options));
    *study =
        (nf_surface_study){.job = {.degree = options->degree,
                                   .deriv = options->deriv,
                                   .tolerance = isnan(options->tolerance) ? 0 : options->tolerance,
                                   .family = (nf_family)options->family},
                           .errors.is_automatic = is_automatic(options),
                           .has_errors = nf_is_uncertain(options),
                           .bounds = {-INFINITY, INFINITY},
                           .dispersion = NAN,
                           .input_rows = data->rows};
    study_call call = {run, data, options, .study = study};
    nf_surface_job *job = &study->job;
    NF_TRY(prepare_rows(&call));
    study->errors.working = job->rows;
    bool selected = !nf_window_is_given(options), plain = job->family == NF_NORMAL;
    run->stage = "selecting the window";
    if (selected || study->has_errors)
        NF_TRY(reject_outliers(&call));
    if (study->has_errors || study->errors.is_automatic || (selected && !plain))
        NF_TRY(fit_model(&call));
    if (selected)
        NF_TRY(choose_window(&call));

    run->stage = "fitting";
    NF_TRY(set_row_tolerance(&call));
    if (options->robust)
        NF_TRY(weigh_robustly(&call));
    if (study->has_errors)
        NF_TRY(study_errors(&call));
    const nf_kd_tree *tree = &job->rows.tree;
    nf_find_nearness(tree, options->scale != 0, study->near);
    if (!plain || !(study->has_errors || study->errors.is_automatic))
        return NF_OK;
    nf_rows rows = {.n = tree->n, .x = tree->x[0], .y = job->rows.y, .responses = 1};
    return nf_find_bounds(run, &rows, &study->bounds);
}
