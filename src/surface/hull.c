/* Tells whether a point is in the rows' convex hull without building the hull, by Wolfe's (1976)
 * search for the hull's nearest point. Each search starts where the last one ended. */
#include "surface/hull.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 200, TARGETS_PER_CHUNK = 2048, TARGETS_PER_CORNER = 4 };

/* A target this near the hull, as a share of each predictor's range, lies on it. */
static const double ON_THE_HULL = 1e-10;

/* Coordinates run from 0 to 1 over the rows. Unused axes hold 0. */
typedef struct point {
    double x[NF_AXES];
} point;

typedef struct search {
    const nf_kd_tree *rows;
    double per_range[NF_AXES];
    /* A point of the hull, as a mixture of rows. */
    int count;
    point corner[NF_AXES + 1];
    double share[NF_AXES + 1];
    /* A plane that has all rows on one side: normal · row ≥ floor. */
    point normal;
    double floor;
} search;

static double dot(point a, point b) {
    return a.x[0] * b.x[0] + a.x[1] * b.x[1] + a.x[2] * b.x[2] + a.x[3] * b.x[3];
}

static point plus(point a, double factor, point b) {
    for (int axis = 0; axis < NF_AXES; axis++)
        a.x[axis] += factor * b.x[axis];
    return a;
}

static point rescale(const search *self, const double at[NF_AXES]) {
    point scaled = {{0}};
    for (int axis = 0; axis < self->rows->axes; axis++)
        scaled.x[axis] = (at[axis] - self->rows->root->box.low[axis]) * self->per_range[axis];
    return scaled;
}

static point row_at(const search *self, size_t row) {
    double at[NF_AXES];
    nf_kd_point(self->rows, row, at);
    return rescale(self, at);
}

static double box_floor(const search *self, const nf_kd_node *node, point normal) {
    double corner[NF_AXES];
    for (int axis = 0; axis < NF_AXES; axis++)
        corner[axis] = normal.x[axis] > 0 ? node->box.low[axis] : node->box.high[axis];
    return dot(normal, rescale(self, corner));
}

/* Looks under a node for a row lower along the normal than *lowest. */
static void find_lowest(const search *self, const nf_kd_node *node, point normal, point *lowest) {
    if (!node->children) {
        const nf_kd_tree *rows = self->rows;
        bool tied = !memcmp(node->box.low, node->box.high, sizeof node->box.low); // NOLINT
        double least = dot(normal, *lowest);
        for (size_t row = node->begin; row < (tied ? node->begin + 1 : node->end); row++) {
            double height = 0;
            for (int axis = 0; axis < rows->axes; axis++)
                height += normal.x[axis] * ((rows->x[axis][row] - rows->root->box.low[axis]) *
                                            self->per_range[axis]);
            if (height < least)
                least = height, *lowest = row_at(self, row);
        }
        return;
    }
    double floors[2] = {box_floor(self, &node->children[0], normal),
                        box_floor(self, &node->children[1], normal)};
    for (int turn = 0, side = floors[1] < floors[0]; turn < 2; turn++, side = !side)
        if (floors[side] < dot(normal, *lowest))
            find_lowest(self, &node->children[side], normal, lowest);
}

/* Takes from `vector` its parts along orthogonal edges, twice for the sake of a tiny remainder. */
static point project_out(point vector, const point *edges, int count, double *parts) {
    memset(parts, 0, (size_t)count * sizeof *parts);
    for (int pass = 0; pass < 2; pass++) {
        for (int k = 0; k < count; k++) {
            double part = dot(edges[k], vector) / dot(edges[k], edges[k]);
            vector = plus(vector, -part, edges[k]);
            parts[k] += part;
        }
    }
    return vector;
}

/* From the target to the nearest point of the corners' plane, with that point's shares. */
static point gap_to_plane(const search *self, point target, double *share) {
    int count = self->count - 1;
    point edges[NF_AXES];
    double parts[NF_AXES][NF_AXES], along[NF_AXES];
    for (int k = 0; k < count; k++)
        edges[k] = project_out(plus(self->corner[k + 1], -1, self->corner[0]), edges, k, parts[k]);
    point gap = project_out(plus(self->corner[0], -1, target), edges, count, along);
    share[0] = 1;
    for (int k = count - 1; k >= 0; k--) {
        share[k + 1] = -along[k];
        for (int later = k + 1; later < count; later++)
            share[k + 1] -= parts[later][k] * share[later + 1];
        share[0] -= share[k + 1];
    }
    return gap;
}

/* Moves toward the target within the corners' simplex, and drops corners that fall out of use. */
static point approach(search *self, point target) {
    for (;;) {
        double wanted[NF_AXES + 1], step = 1;
        point gap = gap_to_plane(self, target, wanted);
        int dropped = -1;
        for (int k = 0; k < self->count; k++) {
            double reach = self->share[k] / (self->share[k] - wanted[k]);
            if (wanted[k] < 0 && reach <= step)
                step = reach, dropped = k;
        }
        for (int k = 0; k < self->count; k++)
            self->share[k] = fmax(0, self->share[k] + step * (wanted[k] - self->share[k]));
        if (dropped < 0)
            return gap;
        self->corner[dropped] = self->corner[--self->count];
        self->share[dropped] = self->share[self->count];
    }
}

static bool is_outside(search *self, const double at[NF_AXES]) {
    const nf_box *box = &self->rows->root->box;
    for (int axis = 0; axis < self->rows->axes; axis++)
        if (at[axis] < box->low[axis] || at[axis] > box->high[axis])
            return true;
    point target = rescale(self, at);
    for (int step = 0; step < MOST_STEPS; step++) {
        if (dot(self->normal, target) < self->floor - ON_THE_HULL / 2)
            return true;
        point gap = approach(self, target);
        double distance = sqrt(dot(gap, gap));
        if (distance <= ON_THE_HULL || self->count > self->rows->axes)
            return false;
        point lowest = self->corner[0];
        self->normal = plus((point){{0}}, 1 / distance, gap);
        find_lowest(self, self->rows->root, self->normal, &lowest);
        self->floor = dot(self->normal, lowest);
        /* Unless the plane parts the target from the rows, this row is off the corners' plane. */
        if (dot(self->normal, target) >= self->floor - ON_THE_HULL / 2) {
            self->corner[self->count] = lowest;
            self->share[self->count++] = 0;
        }
    }
    return false;
}

static bool holds_box(search *self, const nf_box *box) {
    for (unsigned corner = 0; corner < 1U << self->rows->axes; corner++) {
        double at[NF_AXES];
        for (int axis = 0; axis < NF_AXES; axis++)
            at[axis] = corner >> axis & 1 ? box->high[axis] : box->low[axis];
        if (is_outside(self, at))
            return false;
    }
    return true;
}

typedef struct marking {
    const nf_kd_tree *rows, *targets;
    const nf_kd_node **subtrees;
    bool *outside;
} marking;

static void mark_node(const marking *shared, search *self, const nf_kd_node *node) {
    if (nf_kd_size(node) > (size_t)TARGETS_PER_CORNER << shared->rows->axes &&
        holds_box(self, &node->box)) {
        memset(shared->outside + node->begin, 0, nf_kd_size(node) * sizeof *shared->outside);
    } else if (node->children) {
        mark_node(shared, self, &node->children[0]);
        mark_node(shared, self, &node->children[1]);
    } else {
        for (size_t i = node->begin; i < node->end; i++) {
            double at[NF_AXES];
            nf_kd_point(shared->targets, i, at);
            shared->outside[i] = is_outside(self, at);
        }
    }
}

static nf_code mark_subtree(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    const marking *shared = context;
    const nf_box *box = &shared->rows->root->box;
    search self = {.rows = shared->rows, .count = 1, .share = {1}};
    for (int axis = 0; axis < shared->rows->axes; axis++)
        self.per_range[axis] =
            box->high[axis] > box->low[axis] ? 1 / (box->high[axis] - box->low[axis]) : 0;
    self.corner[0] = row_at(&self, 0);
    mark_node(shared, &self, shared->subtrees[chunk]);
    return NF_OK;
}

nf_code nf_mark_outside(nf_run *run, const nf_kd_tree *rows, const nf_kd_tree *targets,
                        bool *outside) {
    marking shared = {.rows = rows, .targets = targets, .outside = outside};
    size_t count = 0;
    nf_block *mark = nf_mark(run);
    NF_TRY(nf_kd_cut(run, targets, TARGETS_PER_CHUNK, &shared.subtrees, &count));
    NF_TRY(nf_parallel(run, count, 50.0 * rows->axes * (double)targets->n, mark_subtree, &shared));
    nf_release(run, mark);
    return NF_OK;
}
