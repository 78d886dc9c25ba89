/* Sizes one target's window. */
#include "kernel/kernel.h"
#include "surface/fitter.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Squared distances that differ by this share are the same but for rounding. */
static const double EDGE_ROUNDING = 64 * DBL_EPSILON;
/* In radii: what the uniform kernel's edge takes in besides rounding, and at most in all. */
static const double ON_THE_EDGE = 1e-11, MOST_ON_THE_EDGE = 1e-3;
/* Keeps a bound on a distance true in spite of rounding. */
static const double BOUND_SLACK = 1e-9;

static double squared_length(const nf_centre *centre, const double offset[NF_AXES]) {
    double sum = 0;
    for (int axis = 0; axis < centre->tree->axes; axis++) {
        double scaled = offset[axis] * centre->per_unit[axis];
        sum += scaled * scaled;
    }
    return sum;
}

static double squared_to_corner(const nf_centre *centre, const nf_box *box) {
    double offset[NF_AXES];
    for (int axis = 0; axis < centre->tree->axes; axis++)
        offset[axis] = fmax(box->high[axis] - centre->at[axis], centre->at[axis] - box->low[axis]);
    return squared_length(centre, offset);
}

/* A distance within which there are surely k rows: to the far corner of a node that has them. */
static double enclosing_distance(const nf_centre *centre, size_t k) {
    double least = INFINITY;
    for (const nf_kd_node *node = centre->tree->root; node && nf_kd_size(node) >= k;) {
        least = fmin(least, squared_to_corner(centre, &node->box));
        const nf_kd_node *pair = node->children;
        node = pair ? pair + (squared_to_corner(centre, &pair[1].box) <
                              squared_to_corner(centre, &pair[0].box))
                    : NULL;
    }
    return sqrt(least) * (1 + BOUND_SLACK);
}

/* Covers the rows up to `high`, lists those from `low` on, and counts the rest. */
static size_t scan_shell(nf_fitter *self, double low, double high, size_t *nearer) {
    nf_ball *ball = &self->ball;
    ball->cover.inner = low * low;
    ball->cover.outer = fmin(high * high, DBL_MAX);
    self->loops->cover(&ball->centre, &ball->cover);
    return self->loops->distances(&ball->centre, &ball->cover, self->listed, nearer);
}

static double least_of(const double *values, size_t count) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = NF_MIN(least, values[i]);
    return least;
}

/* The squared distance to the k-th row, for a centre that has moved by `step`. That moves the
 * distance by no more, and as a rule by far less, so a thin shell is tried first. */
static double kth_squared_distance(nf_fitter *self, double step, bool *none_nearer) {
    size_t k = self->job->window.neighbors;
    double power = 1.0 / self->terms.axes, guess = self->last_distance;
    double low = 0, high = 0, slack = power * (0.05 + 2.5 / sqrt((double)k));
    if (isnan(guess) || step > 4 * guess) {
        high = enclosing_distance(&self->ball.centre, k);
        guess = high / 2;
    } else {
        low = fmax(0, (guess - step) - BOUND_SLACK * (guess + step));
        high = (guess + step) * (1 + BOUND_SLACK);
    }
    for (int tries = 0;; tries++) {
        bool guessing = tries < 3;
        double from = guessing ? fmax(low, guess * (1 - slack)) : low;
        double to = guessing ? fmin(high, guess * (1 + slack)) : high;
        size_t nearer = 0, count = scan_shell(self, from, to, &nearer);
        if (nearer < k && k <= nearer + count) {
            double nearest = nearer ? 0 : least_of(self->listed, count);
            double squared = self->loops->select(self->listed, self->spare, count, k - 1 - nearer,
                                                 from * from, self->ball.cover.outer);
            *none_nearer = nearest >= squared * (1 - EDGE_ROUNDING);
            return squared;
        }
        if (!guessing)
            return INFINITY; /* the distances overflow */
        bool short_of_rows = nearer < k;
        double end = short_of_rows ? to : from, rows = (double)(nearer + short_of_rows * count);
        *(short_of_rows ? &low : &high) = end * (short_of_rows ? 1 - BOUND_SLACK : 1 + BOUND_SLACK);
        guess = fmin(high, fmax(low, end * pow(((double)k + 1) / (rows + 1), power)));
        slack *= 1.5;
    }
}

size_t nf_rows_within(nf_fitter *self, double distance) {
    size_t nearer = 0;
    scan_shell(self, distance, distance, &nearer);
    return nearer;
}

/* How far rounding the coordinates may have moved a row that lies on the edge. */
static double coordinate_rounding(const nf_centre *centre) {
    double offset[NF_AXES];
    for (int axis = 0; axis < centre->tree->axes; axis++)
        offset[axis] = 4 * DBL_EPSILON * centre->at[axis];
    return sqrt(squared_length(centre, offset));
}

static void shape_ball(nf_fitter *self, nf_kernel kernel, double radius) {
    const nf_ball_rule *rule = &self->job->window;
    nf_ball *ball = &self->ball;
    double reach = radius * NF_KERNEL_SHAPES[kernel].reach;
    double per_radius = radius > 0 ? 1 / radius : 1;
    if (rule->kernel == NF_UNIFORM)
        reach += fmin(coordinate_rounding(&ball->centre) + ON_THE_EDGE * radius,
                      MOST_ON_THE_EDGE * radius);
    ball->kernel = kernel;
    ball->edge = reach * reach * (kernel == NF_UNIFORM ? 1 + EDGE_ROUNDING : 1 - EDGE_ROUNDING);
    ball->edge = fmin(ball->edge, DBL_MAX);
    ball->per_squared_radius = per_radius * per_radius;
    for (int axis = 0; axis < self->terms.axes; axis++)
        ball->per_radius[axis] = (rule->parametric >> axis & 1 ? 1 : per_radius) / rule->unit[axis];
    if (!(ball->cover.outer >= ball->edge)) {
        ball->cover.inner = ball->cover.outer = ball->edge;
        self->loops->cover(&ball->centre, &ball->cover);
    }
}

double nf_least_radius(const nf_fitter *self, const double at[NF_AXES]) {
    const nf_ball_rule *rule = &self->job->window;
    return rule->log_radius ? exp(self->loops->blend(rule->log_radius, at).mean) : rule->radius;
}

/* Where the last window was wide, a walk down the tree is likely to settle it without a count. */
static bool holds_neighbors(nf_fitter *self, double distance) {
    enum { WIDE_ROWS = 512 };
    size_t k = self->job->window.neighbors;
    if (self->ball.cover.rows > WIDE_ROWS && enclosing_distance(&self->ball.centre, k) < distance)
        return true;
    return distance > 0 && nf_rows_within(self, distance) >= k;
}

void nf_find_window(nf_fitter *self, const double at[NF_AXES], nf_point_fit *fit) {
    const nf_ball_rule *rule = &self->job->window;
    nf_centre *centre = &self->ball.centre;
    double moved[NF_AXES];
    for (int axis = 0; axis < NF_AXES; axis++)
        moved[axis] = at[axis] - centre->at[axis];
    memcpy(centre->at, at, sizeof centre->at);
    self->ball.cover.outer = NAN;

    double radius = nf_least_radius(self, at), distance = NAN;
    nf_kernel kernel = rule->kernel;
    if (rule->neighbors && !holds_neighbors(self, radius / rule->stretch)) {
        bool none_nearer = false;
        double step = sqrt(squared_length(centre, moved));
        distance = sqrt(kth_squared_distance(self, step, &none_nearer));
        radius = fmax(radius, rule->stretch * distance);
        if (none_nearer && radius == distance)
            kernel = NF_UNIFORM;
    }
    self->last_distance = distance;
    shape_ball(self, kernel, radius);
    fit->field[NF_RADIUS] = radius;
    fit->status = rule->radius > 0 && radius > rule->radius ? NF_WIDENED : 0;
}
