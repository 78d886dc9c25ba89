/* One target's fit from the moments of its window, where they are enough. */
#include "surface/fitter.h"

#include "kernel/kernel.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What the normal equations may lose, as a share of the range of y: a third of the promise. */
static const double ROUNDING_ALLOWED = 3e-10;
/* Pivots that fall faster than this are near the limit where rows count as one. */
static const double LEAST_PIVOT_RATIO = 1e-10;

nf_code nf_fitter_new(nf_run *run, const nf_surface_job *job, nf_fitter **made) {
    const nf_kd_tree *tree = &job->rows.tree;
    nf_fitter *self;
    NF_NEW(run, self, 1);
    *self = (nf_fitter){
        .run = run, .loops = nf_choose_surface_loops(run), .job = job, .last_distance = NAN};
    nf_list_terms(tree->axes, job->degree, job->dropped_squares, &self->terms);
    self->ball.centre.tree = tree;
    for (int axis = 0; axis < tree->axes; axis++)
        self->ball.centre.per_unit[axis] =
            job->window.parametric >> axis & 1 ? 0 : 1 / job->window.unit[axis];
    NF_NEW(run, self->ball.cover.all, tree->leaves);
    NF_NEW(run, self->ball.cover.rim, tree->leaves);
    NF_NEW(run, self->ball.batch, 1);
    NF_NEW(run, self->inverse, NF_SURFACE_TERMS);
    NF_NEW(run, self->listed, tree->n + NF_OVERREAD);
    NF_NEW(run, self->spare, tree->n + NF_OVERREAD);
    if (job->clusters)
        NF_TRY(nf_new_group_sums(run, &job->clusters->groups, &self->cluster_sums));
    *made = self;
    return NF_OK;
}

nf_code nf_fitter_of(nf_run *worker, const nf_surface_job *job, bool wants_spread,
                     nf_fitter **fitter) {
    *fitter = worker->scratch;
    if (!*fitter)
        NF_TRY(nf_fitter_new(worker, job, fitter));
    worker->scratch = *fitter;
    (*fitter)->wants_spread = wants_spread;
    (*fitter)->last_distance = NAN;
    return NF_OK;
}

/* A slope's A is that of its rise over one standard deviation of the kernel. */
static double amplification(const nf_fitter *self, double squares) {
    double deviation = self->job->deriv ? NF_KERNEL_SHAPES[self->ball.kernel].deviation : 1;
    return squares * deviation * deviation;
}

double nf_record_spread(const nf_fitter *self, int component, nf_spread spread, nf_point_fit *fit) {
    double factor = self->job->deriv ? self->ball.per_radius[component] : 1;
    fit->field[NF_SQUARES + component] = spread.squares * factor * factor;
    fit->field[NF_VARIANCE + component] = spread.variance * factor * factor;
    fit->field[NF_FREEDOM + component] = spread.squares * spread.squares / spread.fourth;
    return amplification(self, spread.squares);
}

/* False if rounding might break the promise. The loss is about the sums' own rounding, which
 * grows as the root of their length, times the condition number of the equilibrated matrix. */
static bool invert_gram(const nf_fitter *self, const nf_moments *moments,
                        double inverse[][NF_MATRIX_WIDTH]) {
    const nf_terms *terms = &self->terms;
    for (int j = 0; j < terms->count; j++) {
        memset(&inverse[j][(terms->count - 1) & ~(NF_OVERREAD - 1)], 0,
               NF_OVERREAD * sizeof(double));
        for (int k = 0; k < terms->count; k++)
            inverse[j][k] = moments->gram[terms->moment[j][k]];
    }
    double pivots[NF_SURFACE_TERMS], condition = 0;
    self->loops->invert(inverse, terms->count, pivots);
    for (int j = 0; j < terms->count; j++) {
        if (!(pivots[j] > LEAST_PIVOT_RATIO * pivots[terms->parent[j]]))
            return false;
        condition += moments->gram[terms->moment[j][j]] * inverse[j][j];
    }
    return condition * DBL_EPSILON * (4 + sqrt((double)moments->rows) / 4) <= ROUNDING_ALLOWED;
}

static nf_spread spread_of(const nf_fitter *self, const double *inverse_row) {
    double nested[NF_SURFACE_TERMS] = {0};
    for (int j = 0; j < self->terms.count; j++)
        nested[self->terms.nested[j]] = inverse_row[j];
    return self->loops->spread(&self->ball, self->job->rows.w, self->job->row_variance,
                               self->terms.degree, nested);
}

static bool fit_by_moments(const nf_fitter *self, nf_point_fit *fit) {
    const nf_surface_job *job = self->job;
    const nf_terms *terms = &self->terms;
    nf_moments moments;
    double(*inverse)[NF_MATRIX_WIDTH] = self->inverse;
    self->loops->sum(&self->ball, job->rows.w, job->rows.y, job->degree, &moments);
    if (moments.rows < (size_t)terms->count || !invert_gram(self, &moments, inverse))
        return false;

    double most = 0;
    for (int component = 0; component < nf_surface_width(job); component++) {
        int term = job->deriv + component;
        double sum = 0;
        for (int j = 0; j < terms->count; j++)
            sum += inverse[term][j] * moments.response[terms->nested[j]];
        fit->field[NF_ESTIMATE + component] =
            job->deriv ? sum * self->ball.per_radius[component] : moments.origin + sum;
        /* No weight exceeds 1, so the diagonal of the inverse bounds Σ ℓ². */
        double bound = amplification(self, inverse[term][term]);
        if (self->wants_spread || bound > NF_SURFACE_UNSTABLE)
            bound = nf_record_spread(self, component, spread_of(self, inverse[term]), fit);
        if (!(bound <= NF_SURFACE_UNSUPPORTED))
            return false;
        most = NF_MAX(most, bound);
    }
    fit->field[NF_ROWS] = (double)moments.rows;
    fit->field[NF_LEVERAGE] = inverse[0][0];
    fit->status |= most > NF_SURFACE_UNSTABLE ? NF_UNSTABLE : 0;
    return true;
}

nf_code nf_fit_point(nf_fitter *self, const double at[NF_AXES], bool outside, nf_point_fit *fit) {
    nf_find_window(self, at, fit);
    fit->status |= outside ? NF_EXTRAPOLATED : 0;
    bool needs_rows = self->job->family != NF_NORMAL || (self->job->clusters && self->wants_spread);
    return !needs_rows && fit_by_moments(self, fit) ? NF_OK : nf_fit_orthogonal(self, outside, fit);
}

static bool repeats(const nf_kd_tree *tree, size_t point) {
    bool same = point > 0 && point < tree->n;
    for (int axis = 0; same && axis < tree->axes; axis++)
        same = tree->x[axis][point] == tree->x[axis][point - 1];
    return same;
}

nf_code nf_fit_targets(nf_fitter *self, const nf_surface_targets *targets, size_t begin, size_t end,
                       const nf_surface_fits *fits) {
    nf_point_fit fit = {0};
    while (begin < end && repeats(&targets->tree, begin))
        begin++;
    for (size_t i = begin; i < end || (begin < end && repeats(&targets->tree, i)); i++) {
        if (!repeats(&targets->tree, i)) {
            double at[NF_AXES];
            nf_kd_point(&targets->tree, i, at);
            NF_TRY(nf_fit_point(self, at, targets->outside && targets->outside[i], &fit));
        }
        for (int field = 0; field < NF_FIELDS; field++)
            if (fits->field[field])
                fits->field[field][i] = fit.field[field];
        if (fits->status)
            fits->status[i] = fit.status;
    }
    return NF_OK;
}
