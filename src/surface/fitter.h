/* Fits one target after another; it is quickest when each is near the last. */
#ifndef NF_SURFACE_FITTER_H
#define NF_SURFACE_FITTER_H

#include "surface/loops.h"

typedef struct nf_point_fit {
    double field[NF_FIELDS];
    int32_t status;
} nf_point_fit;

typedef struct nf_fitter {
    nf_run *run;
    const nf_surface_loops *loops;
    const nf_surface_job *job;
    nf_terms terms;
    bool wants_spread; /* NF_SQUARES and the fields after it */
    nf_ball ball;
    double last_distance; /* from the last target to its k-th neighbour; NaN if unknown */
    double *listed, *spare;
    double (*inverse)[NF_MATRIX_WIDTH];
    struct nf_patch *patch; /* NULL until its worker interpolates */
    /* For fits by orthogonal polynomials. */
    nf_gathered rows;
    double *weights; /* ℓ of the gathered rows, for the first component */
    double *columns;
    size_t capacity;
    nf_group_sums *cluster_sums;
} nf_fitter;

nf_code nf_fitter_new(nf_run *run, const nf_surface_job *job, nf_fitter **made);

/* The worker's own fitter, with no memory of earlier targets, so that a chunk's results do not
 * depend on which worker does it. */
nf_code nf_fitter_of(nf_run *worker, const nf_surface_job *job, bool wants_spread,
                     nf_fitter **fitter);

/* What the rule gives at a target before any neighbours are counted. */
double nf_least_radius(const nf_fitter *self, const double at[NF_AXES]);

/* Centres the ball on `at` and sizes it. Starts the fit with its radius and its flag. */
void nf_find_window(nf_fitter *self, const double at[NF_AXES], nf_point_fit *fit);

/* How many rows are nearer than `distance` to the ball's centre. Spoils the ball. */
size_t nf_rows_within(nf_fitter *self, double distance);

/* The fit in the current ball by orthogonal polynomials, which is sound in any window. */
nf_code nf_fit_orthogonal(nf_fitter *self, bool outside, nf_point_fit *fit);

/* The last such fit's ℓ, padded. That of a slope is per radius. */
static inline double *nf_prediction_weights_of(const nf_fitter *self, int component) {
    return self->weights + (size_t)component * self->capacity;
}

nf_code nf_fit_point(nf_fitter *self, const double at[NF_AXES], bool outside, nf_point_fit *fit);

/* Records one component's spread, given in units of u, and gives its A. */
double nf_record_spread(const nf_fitter *self, int component, nf_spread spread, nf_point_fit *fit);

/* Fits targets begin to end - 1 exactly. A run of equal targets is fitted once, and belongs
 * whole to the range that it starts in. */
nf_code nf_fit_targets(nf_fitter *self, const nf_surface_targets *targets, size_t begin, size_t end,
                       const nf_surface_fits *fits);

static inline bool nf_wants_spread(const nf_surface_fits *fits) {
    return fits->field[NF_SQUARES] || fits->field[NF_VARIANCE] || fits->field[NF_FREEDOM];
}

/* The limits on A in the definitions of the flags. */
#define NF_SURFACE_UNSTABLE 10.0
#define NF_SURFACE_UNSUPPORTED 1e8

#endif
