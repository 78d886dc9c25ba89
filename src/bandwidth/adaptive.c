#include "bandwidth/adaptive.h"

#include "bandwidth/ladder.h"
#include "bandwidth/related.h"
#include "kernel/constants.h"

#include <math.h>

/* The interval's window as a share of the pilot's cautious one. */
static const double UNDERSMOOTHING = 0.7;
/* No selector sees a feature that is faint beside the noise, so however plain the curve looks, the
 * interval's window reaches no more than this × rows^(-1/9) of the range of x. */
static const double WIDEST_INTERVAL = 0.4;
/* What the lowest degree must gain in log evidence: it is the least safe from unseen curvature. */
static const double LOWEST_DEGREE_HANDICAP = 1;

/* The rows, pooled and binned, with a pilot fitted to them. */
typedef struct survey {
    nf_rows rows;
    nf_sites sites;
    double *noise;
    nf_mesh mesh;
    nf_pilot pilot;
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
    if (rows->w)
        NF_TRY(nf_weights_are_precisions(run, rows, &precisions));
    *effect = precisions ? 1 : weighting_effect(rows);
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

static nf_code interval_profile(nf_run *run, const survey *all, double factor,
                                nf_profile *profile) {
    double *bandwidth;
    NF_NEW(run, bandwidth, all->mesh.nodes.n);
    /* A higher degree needs a wider window to average over as many rows. */
    double widest =
        WIDEST_INTERVAL * pow((double)all->rows.n, -1.0 / 9) * (all->pilot.degree + 1) / 3;
    for (size_t node = 0; node < all->mesh.nodes.n; node++)
        bandwidth[node] = fmin(widest, UNDERSMOOTHING * all->pilot.cautious[node]);
    return to_profile(run, &all->mesh, factor, bandwidth, profile);
}

static nf_code fit_pilot(nf_run *run, survey *all, double multiplier, int degree) {
    NF_TRY(nf_mesh_build(run, &all->sites, all->noise, multiplier, &all->mesh));
    return nf_pilot_select(run, &all->mesh, degree, &all->pilot);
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
        NF_TRY(interval_profile(run, all, 1, &window));
        NF_TRY(nf_related_measure(run, &all->rows, all->noise, &window, degree, &related));
        if (related.multiplier < used * SETTLED && used < related.multiplier * SETTLED)
            break;
        nf_release(run, mark);
    }
    *serial = related.serial;
    return NF_OK;
}

/* Leaves the pilot of the chosen degree's corrected fit. */
static nf_code choose_degree(nf_run *run, survey *all, nf_degrees degrees, int deriv, int *degree) {
    nf_pilot known = all->pilot;
    double best = -INFINITY;
    int lowest = degrees.lowest;
    for (int tried = lowest; tried <= degrees.highest; tried++) {
        nf_pilot pilot = known;
        if (tried != known.degree)
            NF_TRY(nf_pilot_select(run, &all->mesh, tried, &pilot));
        double evidence = pilot.evidence - (tried == lowest ? LOWEST_DEGREE_HANDICAP : 0);
        if (tried == lowest || (evidence > best && (size_t)tried + 2 < all->mesh.nodes.n)) {
            best = evidence;
            *degree = tried;
        }
    }
    int corrected = nf_corrected_degree(*degree, deriv);
    return corrected == known.degree ? NF_OK
                                     : nf_pilot_select(run, &all->mesh, corrected, &all->pilot);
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
    survey all;
    double effect, *bandwidth;
    NF_TRY(pool_rows(run, rows, &all, &effect));
    NF_TRY(fit_related_pilot(run, &all, request, effect,
                             nf_corrected_degree(estimate->degree, deriv), &choice->serial));
    if (degrees.lowest < degrees.highest)
        NF_TRY(choose_degree(run, &all, degrees, deriv, &estimate->degree));

    NF_NEW(run, bandwidth, all.mesh.nodes.n);
    NF_TRY(nf_pilot_refine(run, &all.mesh, &all.pilot, estimate->degree, deriv, bandwidth));
    double factor = nf_kernel_factor(NF_EPANECHNIKOV, request->kernel, estimate->degree, deriv);
    NF_TRY(to_profile(run, &all.mesh, factor, bandwidth, &estimate->bandwidth));
    factor = nf_kernel_factor(NF_EPANECHNIKOV, request->kernel, all.pilot.degree, deriv);
    *interval = (nf_smoother){request->kernel, all.pilot.degree, .widen = true};
    return interval_profile(run, &all, factor, &interval->bandwidth);
}
