#include "bandwidth/adaptive.h"

#include "bandwidth/ladder.h"
#include "bandwidth/related.h"
#include "kernel/constants.h"
#include "variance/model.h"

#include <math.h>

/* The interval's window as a share of the pilot's cautious one. */
static const double UNDERSMOOTHING = 0.7;
/* At a corner a higher degree removes little bias, so the window also stays within this share of
 * the estimate's. */
static const double CORNER_SHARE = 0.9;
/* Where the estimate's bandwidth dips below its typical value, it has seen a feature, but may have
 * rounded off the tip. The share falls as the root of that dip, by up to this factor. */
static const double DEEPEST_DIP = 0.6;
/* No selector sees a feature that is faint beside the noise, so however plain the curve looks, the
 * interval's window reaches no more than this × rows^(-1/9) of the range of x. */
static const double WIDEST_INTERVAL = 0.22;
/* The same for counts and quantiles, where a window must also hold enough events. */
static const double WIDEST_WITH_MODEL = 0.26;
/* That limit gives way where the rows are too sparse to resolve a feature so narrow. */
static const double FEATURE_ROWS = 20;
static const double SPARSE_REACH = 1.5;

/* What each degree must gain in log evidence over the one below. Cp, which counts rows, makes light
 * of the variance that a higher degree has at a sparse boundary. */
static const double DEGREE_PRICE = 2;

/* The rows, pooled and binned, with pilots fitted to them. */
typedef struct survey {
    nf_rows rows;
    nf_sites sites;
    double *noise;
    nf_mesh mesh;
    nf_pilot pilots[NF_MAX_DEGREE + 1]; /* by degree; all zero until selected */
} survey;

/* Σ w² / (Σ w)² over its value for equal weights, among nearby rows (Kish 1965). */
static double weighting_effect(const nf_rows *rows) {
    enum { BLOCK = 32 };
    double effect = 0;
    for (size_t begin = 0; begin < rows->n; begin += BLOCK) {
        size_t end = NF_MIN(rows->n, begin + BLOCK);
        double sum = 0, squares = 0, size = (double)(end - begin);
        for (size_t i = begin; i < end; i++) {
            double weight = rows->w[i] / rows->w[begin];
            sum += weight;
            squares += weight * weight;
        }
        effect += size * size * squares / (sum * sum);
    }
    return effect / (double)rows->n;
}

/* Weights that are not precisions only add variance, which `effect` gets. */
static nf_code pool_rows(nf_run *run, const nf_rows *rows, survey *all, double *effect) {
    bool precisions = true;
    if (rows->w && !rows->model)
        NF_TRY(nf_weights_are_precisions(run, rows, &precisions));
    *effect = rows->model ? rows->model->effect : precisions ? 1 : weighting_effect(rows);
    all->rows = *rows;
    all->rows.w = precisions ? rows->w : NULL;
    NF_TRY(nf_sites_pool(run, &all->rows, &all->sites));
    NF_NEW(run, all->noise, all->sites.means.n);
    nf_site_noise(&all->rows, &all->sites, all->noise);
    return NF_OK;
}

/* Scales `bandwidth`, one per node, from the mesh's units in place. */
static nf_code to_profile(nf_run *run, const nf_mesh *mesh, double factor, double *bandwidth,
                          nf_profile *profile) {
    double *offset;
    NF_NEW(run, offset, mesh->nodes.n);
    for (size_t node = 0; node < mesh->nodes.n; node++) {
        offset[node] = mesh->nodes.x[node] * mesh->range;
        bandwidth[node] *= factor * mesh->range;
    }
    *profile = (nf_profile){mesh->nodes.n, mesh->origin, offset, bandwidth};
    return NF_OK;
}

/* How far from each node the nearest FEATURE_ROWS rows reach. */
static nf_code reach_of_features(nf_run *run, const survey *all, double *reach) {
    const nf_mesh *mesh = &all->mesh;
    double *at;
    NF_NEW(run, at, mesh->nodes.n);
    for (size_t node = 0; node < mesh->nodes.n; node++)
        at[node] = mesh->origin + mesh->range * mesh->nodes.x[node];
    nf_local_job job = {.rows = {.n = all->rows.n, .x = all->rows.x},
                        .window.neighbors = (size_t)FEATURE_ROWS,
                        .at = at,
                        .targets = mesh->nodes.n};
    return nf_local_fit(run, &job, &(nf_local_fits){.bandwidth = reach});
}

static double geometric_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += log(values[i]);
    return exp(sum / (double)count);
}

static double corner_limit(double estimate, double typical) {
    return CORNER_SHARE * estimate * fmax(DEEPEST_DIP, fmin(1, sqrt(estimate / typical)));
}

/* `estimate` holds the estimate's bandwidth at each node, or is NULL. */
static nf_code interval_profile(nf_run *run, const survey *all, int degree, const double *estimate,
                                double factor, nf_profile *profile) {
    double *bandwidth;
    NF_NEW(run, bandwidth, all->mesh.nodes.n);
    NF_TRY(reach_of_features(run, all, bandwidth));
    double rows = fmin((double)all->rows.n, all->rows.model ? all->rows.model->worth : INFINITY);
    /* Derivatives past the first need a wider window to show anything but noise. */
    double widest = (all->rows.model ? WIDEST_WITH_MODEL : WIDEST_INTERVAL) * pow(rows, -1.0 / 9) *
                    fmax(1, (degree + 1) / 4.0);
    const nf_mesh *mesh = &all->mesh;
    double typical = estimate ? geometric_mean(estimate, mesh->nodes.n) : NAN;
    for (size_t node = 0; node < mesh->nodes.n; node++) {
        double resolution = bandwidth[node] / mesh->range;
        bandwidth[node] = fmin(fmax(widest, SPARSE_REACH * resolution),
                               UNDERSMOOTHING * all->pilots[degree].cautious[node]);
        if (estimate)
            bandwidth[node] = fmin(bandwidth[node], corner_limit(estimate[node], typical));
    }
    return to_profile(run, &all->mesh, factor, bandwidth, profile);
}

static nf_code fit_pilot(nf_run *run, survey *all, double multiplier, int degree) {
    /* The multiplier holds the model's effect, which its own noise needs no raising by. */
    double least_noise = all->rows.model ? all->rows.model->noise / all->rows.model->effect : 0;
    NF_TRY(nf_mesh_build(run, &all->sites, all->noise, least_noise, multiplier, &all->mesh));
    return nf_pilot_select(run, &all->mesh, degree, &all->pilots[degree]);
}

/* Related errors raise the noise that a window sees, and only residuals show by how much. From a
 * first guess, alternates between the pilot and that measurement. */
static nf_code fit_related_pilot(nf_run *run, survey *all, const nf_request *request, double effect,
                                 int degree, bool *serial) {
    enum { MOST_ROUNDS = 3 };
    /* A change of the noise by less than this factor moves a bandwidth by a few percent. */
    static const double SETTLED = 1.3;
    nf_related related;
    NF_TRY(nf_related_guess(run, &all->rows, &all->sites, request->cluster, request->serial,
                            &related));
    for (int round = 1;; round++) {
        nf_block *mark = nf_mark(run);
        double used = related.multiplier;
        NF_TRY(fit_pilot(run, all, effect * used, degree));
        if (round == MOST_ROUNDS || !(related.serial || related.clustered))
            break;
        nf_profile window;
        NF_TRY(interval_profile(run, all, degree, NULL, 1, &window));
        NF_TRY(nf_related_measure(run, &all->rows, all->noise, &window, degree, &related));
        if (related.multiplier < used * SETTLED && used < related.multiplier * SETTLED)
            break;
        nf_release(run, mark);
    }
    *serial = related.serial;
    return NF_OK;
}

/* Selects the pilot of a degree the first time that it is needed. */
static nf_code pilot_of(nf_run *run, survey *all, int degree, const nf_pilot **pilot) {
    *pilot = &all->pilots[degree];
    return (*pilot)->bandwidth ? NF_OK
                               : nf_pilot_select(run, &all->mesh, degree, &all->pilots[degree]);
}

static nf_code choose_degree(nf_run *run, survey *all, nf_degrees degrees, int *degree) {
    double best = -INFINITY;
    for (int tried = degrees.lowest;
         tried <= degrees.highest && (size_t)tried + 2 < all->mesh.nodes.n; tried++) {
        const nf_pilot *pilot;
        NF_TRY(pilot_of(run, all, tried, &pilot));
        if (pilot->evidence - DEGREE_PRICE * tried > best) {
            best = pilot->evidence - DEGREE_PRICE * tried;
            *degree = tried;
        }
    }
    return NF_OK;
}

static nf_code refine(nf_run *run, survey *all, int degree, int deriv, double **bandwidth) {
    /* A fit that already follows curvature gains nothing from a noisier pilot. */
    const nf_pilot *pilot;
    NF_TRY(pilot_of(run, all, degree - deriv >= 2 ? degree : nf_corrected_degree(degree, deriv),
                    &pilot));
    NF_NEW(run, *bandwidth, all->mesh.nodes.n);
    return nf_pilot_refine(run, &all->mesh, pilot, degree, deriv, *bandwidth);
}

/* How much wider a window must be to resolve as much as at degree deriv + 2. */
static double order_factor(int degree, int deriv) {
    int order = NF_MAX(1, (degree - deriv) / 2);
    return (order + 1) / 2.0;
}

nf_code nf_select_adaptive(nf_run *run, const nf_rows *rows, const nf_request *request,
                           nf_adaptive *choice) {
    int deriv = request->deriv;
    nf_degrees degrees = nf_degrees_to_try(request->degree, deriv);
    nf_smoother *estimate = &choice->estimate, *interval = &choice->interval;
    *choice = (nf_adaptive){.estimate = {request->kernel, degrees.lowest, .widen = true}};
    if (rows->x[0] == rows->x[rows->n - 1]) {
        NF_TRY(nf_profile_constant(run, 1, &estimate->bandwidth));
        *interval = *estimate;
        return NF_OK;
    }
    survey all = {0};
    double effect, *usual, *bandwidth;
    int usual_degree = NF_MIN(deriv + 1, NF_MAX_DEGREE),
        pilot = nf_corrected_degree(usual_degree, deriv);
    NF_TRY(pool_rows(run, rows, &all, &effect));
    NF_TRY(fit_related_pilot(run, &all, request, effect, pilot, &choice->serial));
    if (degrees.lowest < degrees.highest)
        NF_TRY(choose_degree(run, &all, degrees, &estimate->degree));
    int degree = estimate->degree, corrected = nf_corrected_degree(degree, deriv);

    /* Every degree's intervals are as fine as the usual degree's: a higher one would hide corners.
     */
    NF_TRY(refine(run, &all, usual_degree, deriv, &usual));
    double factor = nf_kernel_factor(NF_EPANECHNIKOV, request->kernel, corrected, deriv);
    *interval = (nf_smoother){request->kernel, corrected, .widen = true};
    NF_TRY(interval_profile(run, &all, pilot, usual, factor * order_factor(corrected, deriv),
                            &interval->bandwidth));

    bandwidth = usual;
    if (degree != usual_degree)
        NF_TRY(refine(run, &all, degree, deriv, &bandwidth));
    factor = nf_kernel_factor(NF_EPANECHNIKOV, request->kernel, degree, deriv);
    return to_profile(run, &all.mesh, factor, bandwidth, &estimate->bandwidth);
}
