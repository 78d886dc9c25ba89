/* Covers the targets' tree with patches, each tested against exact fits before it is trusted. */
#include "surface/interpolate.h"

#include "base/parallel.h"
#include "base/random.h"
#include "kernel/kernel.h"
#include "surface/fitter.h"
#include "surface/patch.h"

#include <math.h>

enum {
    SUBTREES = 16,       /* at least; the units of work for threads */
    TARGETS_PER_FIT = 3, /* a patch has to save this many fits for each that it costs */
    LEAST_ROWS = 40,     /* a surface from smaller windows is too rough to interpolate */
    RANDOM_CHECKS = 8,   /* in each patch, besides the target nearest to each corner */
    TARGETS_PER_REPORT = 256
};

/* The widest patch, in standard deviations of the kernel, which set the surface's finest scale. */
static const double WIDEST = 2.5;
/* The shares of the tolerance that the cubic terms and a check may reach. The margin stands for
 * the targets that are not checked. */
static const double CUBIC_SHARE = 0.6, CHECK_SHARE = 0.15;
/* The uniform kernel makes the surface jump wherever a row enters the window. */
static const double CHECK_SHARE_WITH_JUMPS = 0.05;
/* The share of a variance or a leverage that its cubic terms may reach. */
static const double CUBIC_SHARE_OF_VARIANCE = 0.1;
/* After a failure, the next patch is at most this much as wide. */
static const double NARROWING = 0.8;

typedef struct tally {
    size_t interpolated, checked;
    double worst_error;
} tally;

typedef struct plan {
    const nf_surface_job *job;
    const nf_surface_targets *targets;
    const nf_surface_fits *fits;
    const nf_kd_node **subtrees;
    tally *tallies;
} plan;

typedef struct tiler {
    const plan *plan;
    nf_fitter *fitter;
    nf_patch *patch;
    tally *tally;
    nf_random random;
    int32_t shared_status; /* the flags that all of the patch's nodes have */
} tiler;

static bool is_estimate(int field) {
    return field >= NF_ESTIMATE && field < NF_ESTIMATE + NF_AXES;
}

static bool is_variance(int field) {
    return field == NF_LEVERAGE || (field >= NF_SQUARES && field < NF_FREEDOM);
}

static bool is_needed(const tiler *self, int field) {
    return field == NF_RADIUS || self->plan->fits->field[field];
}

static bool is_sound(const nf_point_fit *fit) {
    return !(fit->status & ~NF_WIDENED) && fit->field[NF_ROWS] >= LEAST_ROWS;
}

/* The box's longest side, in units. */
static double box_width(const tiler *self, const nf_box *box) {
    double width = 0;
    for (int axis = 0; axis < self->fitter->terms.axes; axis++)
        width =
            fmax(width, (box->high[axis] - box->low[axis]) / self->plan->job->window.unit[axis]);
    return width;
}

static double widest_patch(const tiler *self, double radius) {
    return WIDEST * NF_KERNEL_SHAPES[self->plan->job->window.kernel].deviation * radius;
}

/* Fits the nodes. *excess is how many times too large the cubic terms are; infinite if a node
 * rules the patch out. */
static nf_code fit_patch(tiler *self, const nf_box *box, double *excess) {
    nf_patch *patch = self->patch;
    nf_patch_place(patch, self->fitter->terms.axes, box);
    double least[NF_FIELDS] = {0}, width = box_width(self, box);
    self->shared_status = NF_WIDENED;
    *excess = INFINITY;
    for (int node = 0; node < patch->nodes; node++) {
        double at[NF_AXES] = {0};
        nf_point_fit fit = {0};
        nf_patch_node(patch, node, at);
        NF_TRY(nf_fit_point(self->fitter, at, false, &fit));
        if (!is_sound(&fit) || width > widest_patch(self, fit.field[NF_RADIUS]))
            return NF_OK;
        self->shared_status &= fit.status;
        for (int field = 0; field < NF_FIELDS; field++) {
            patch->field[field][node] = fit.field[field];
            least[field] = node ? fmin(least[field], fit.field[field]) : fit.field[field];
        }
    }
    *excess = 0;
    for (int field = 0; field < NF_FIELDS; field++) {
        double cubic = is_needed(self, field) ? nf_patch_expand(patch, field) : 0;
        if (cubic != 0 && (is_estimate(field) || is_variance(field))) {
            double allowed = is_estimate(field) ? CUBIC_SHARE * self->plan->job->tolerance
                                                : CUBIC_SHARE_OF_VARIANCE * least[field];
            *excess = isnan(cubic / allowed) ? INFINITY : fmax(*excess, cubic / allowed);
        }
    }
    return NF_OK;
}

/* Interpolation errs most toward the corners. Bit a of `corner` picks the high end of axis a. */
static size_t nearest_to_corner(const tiler *self, const nf_kd_node *node, unsigned corner) {
    const nf_kd_tree *points = &self->plan->targets->tree;
    double toward[NF_AXES], most = -INFINITY;
    for (int axis = 0; axis < points->axes; axis++)
        toward[axis] = (corner >> axis & 1 ? 1 : -1) * self->patch->per_half_width[axis];
    size_t nearest = node->begin;
    for (size_t i = node->begin; i < node->end; i++) {
        double reach = 0;
        for (int axis = 0; axis < points->axes; axis++)
            reach += (points->x[axis][i] - node->box.low[axis]) * toward[axis];
        if (reach > most)
            most = reach, nearest = i;
    }
    return nearest;
}

static nf_code check_target(tiler *self, size_t target, double *worst) {
    const nf_kd_tree *points = &self->plan->targets->tree;
    double at[NF_AXES];
    nf_point_fit fit;
    nf_kd_point(points, target, at);
    NF_TRY(nf_fit_point(self->fitter, at, false, &fit));
    if (!is_sound(&fit))
        *worst = INFINITY;
    for (int field = NF_ESTIMATE; field < NF_ESTIMATE + nf_surface_width(self->plan->job);
         field++) {
        double value = 0;
        nf_patch_evaluate(self->patch, field, points, target, target + 1, &value);
        *worst = fmax(*worst, fabs(value - fit.field[field]));
    }
    return NF_OK;
}

static unsigned check_count(int axes) {
    return (1U << axes) + RANDOM_CHECKS;
}

static nf_code check_patch(tiler *self, const nf_kd_node *node, bool *passed) {
    unsigned checks = check_count(self->patch->axes);
    const nf_surface_job *job = self->plan->job;
    double share = job->window.kernel == NF_UNIFORM ? CHECK_SHARE_WITH_JUMPS : CHECK_SHARE;
    double worst = 0, allowed = share * job->tolerance;
    for (unsigned check = 0; check < checks && worst <= allowed; check++) {
        size_t target = check < checks - RANDOM_CHECKS
                            ? nearest_to_corner(self, node, check)
                            : node->begin + nf_random_bits(&self->random) % nf_kd_size(node);
        NF_TRY(check_target(self, target, &worst));
    }
    *passed = worst <= allowed;
    if (*passed) {
        self->tally->interpolated += nf_kd_size(node);
        self->tally->checked += checks;
        self->tally->worst_error = fmax(self->tally->worst_error, worst);
    }
    return NF_OK;
}

static void apply_patch(const tiler *self, const nf_kd_node *node) {
    const nf_surface_targets *targets = self->plan->targets;
    const nf_surface_fits *fits = self->plan->fits;
    for (int field = 0; field < NF_FIELDS; field++)
        if (fits->field[field])
            nf_patch_evaluate(self->patch, field, &targets->tree, node->begin, node->end,
                              fits->field[field] + node->begin);
    double given = self->plan->job->window.radius, *radius = fits->field[NF_RADIUS];
    for (size_t i = node->begin; i < node->end; i++) {
        if (radius)
            radius[i] = fmax(radius[i], given);
        bool widened = radius ? given > 0 && radius[i] > given : self->shared_status;
        if (fits->status)
            fits->status[i] = (widened ? NF_WIDENED : 0) |
                              (targets->outside && targets->outside[i] ? NF_EXTRAPOLATED : 0);
    }
}

static nf_code fit_exactly(const tiler *self, const nf_kd_node *node) {
    for (size_t i = node->begin; i < node->end; i += TARGETS_PER_REPORT)
        NF_TRY(nf_fit_targets(self->fitter, self->plan->targets, i,
                              NF_MIN(node->end, i + TARGETS_PER_REPORT), self->plan->fits));
    return NF_OK;
}

/* No patch is tried that is wider than `widest`. */
static nf_code tile(tiler *self, const nf_kd_node *node, double widest) {
    int axes = self->fitter->terms.axes;
    NF_TRY(nf_report(self->fitter->run, 0));
    if (!node->children ||
        nf_kd_size(node) < TARGETS_PER_FIT * ((size_t)nf_patch_nodes(axes) + check_count(axes)))
        return fit_exactly(self, node);
    double width = box_width(self, &node->box);
    if (width <= widest) {
        double excess = 0;
        bool passed = false;
        NF_TRY(fit_patch(self, &node->box, &excess));
        if (excess <= 1)
            NF_TRY(check_patch(self, node, &passed));
        if (passed) {
            apply_patch(self, node);
            return NF_OK;
        }
        /* Cubic terms shrink as the cube of the width. A part may fare better than the whole. */
        if (isfinite(excess))
            widest = width * fmin(NARROWING, 1.5 / cbrt(fmax(excess, 1)));
    }
    NF_TRY(tile(self, &node->children[0], widest));
    return tile(self, &node->children[1], widest);
}

static nf_code tile_subtree(nf_run *worker, void *context, size_t chunk) {
    const plan *shared = context;
    tiler self = {.plan = shared, .tally = &shared->tallies[chunk], .random = {chunk}};
    *self.tally = (tally){0};
    NF_TRY(nf_fitter_of(worker, shared->job, nf_wants_spread(shared->fits), &self.fitter));
    if (!self.fitter->patch)
        NF_NEW(worker, self.fitter->patch, 1);
    self.patch = self.fitter->patch;
    return tile(&self, shared->subtrees[chunk], INFINITY);
}

nf_code nf_surface_interpolate(nf_run *run, const nf_surface_job *job,
                               const nf_surface_targets *targets, double nanoseconds,
                               nf_surface_fits *fits) {
    plan shared = {.job = job, .targets = targets, .fits = fits};
    const nf_kd_tree *points = &targets->tree;
    size_t count = 0, least = 16 * (size_t)nf_patch_nodes(points->axes);
    nf_block *mark = nf_mark(run);
    NF_TRY(nf_kd_cut(run, points, NF_MAX(least, points->n / SUBTREES), &shared.subtrees, &count));
    NF_NEW(run, shared.tallies, count);
    NF_TRY(nf_parallel(run, count, nanoseconds * (double)NF_MIN(points->n, least * count),
                       tile_subtree, &shared));
    for (size_t i = 0; i < count; i++) {
        fits->interpolated += shared.tallies[i].interpolated;
        fits->checked += shared.tallies[i].checked;
        fits->worst_error = fmax(fits->worst_error, shared.tallies[i].worst_error);
    }
    nf_release(run, mark);
    return NF_OK;
}
