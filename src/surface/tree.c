#include "surface/tree.h"

#include "base/random.h"
#include "base/sort.h"

#include <string.h>

enum {
    LEAF_POINTS = 48,
    MOST_SAMPLED = 63,
    POINTS_PER_SAMPLED = 8,
    NODES_PER_BLOCK = 512,
    REPORTED_POINTS = 1 << 16
};

typedef struct builder {
    nf_run *run;
    nf_kd_tree *tree;
    const double *unit;
    nf_random random;
    nf_kd_node *spare;
    size_t spare_count;
} builder;

nf_code nf_padded_column(nf_run *run, size_t n, double **column) {
    NF_NEW(run, *column, n + NF_OVERREAD);
    memset(*column + n, 0, NF_OVERREAD * sizeof **column);
    return NF_OK;
}

nf_code nf_kd_allocate(nf_run *run, int axes, size_t n, nf_kd_tree *tree) {
    *tree = (nf_kd_tree){.axes = axes, .n = n, .leaf_size = LEAF_POINTS};
    for (int axis = 0; axis < axes; axis++)
        NF_NEW(run, tree->x[axis], n + NF_OVERREAD);
    NF_NEW(run, tree->source, n);
    return NF_OK;
}

static void find_ends(const double *values, size_t count, double *low, double *high) {
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = NF_MIN(least, values[i]);
        greatest = NF_MAX(greatest, values[i]);
    }
    *low = least, *high = greatest;
}

static void measure_box(const nf_kd_tree *tree, nf_kd_node *node) {
    for (int axis = 0; axis < tree->axes; axis++)
        find_ends(tree->x[axis] + node->begin, nf_kd_size(node), &node->box.low[axis],
                  &node->box.high[axis]);
}

/* -1 if the box is a single point. */
static int widest_axis(const builder *self, const nf_box *box) {
    int widest = -1;
    double most = -1;
    for (int axis = 0; axis < self->tree->axes; axis++) {
        double width = (box->high[axis] - box->low[axis]) / self->unit[axis];
        if (box->high[axis] > box->low[axis] && width > most)
            most = width, widest = axis;
    }
    return widest;
}

/* Finds a cut near the median from a sample: points below *pivot go left, and neither side is
 * empty. Gives its axis, or -1 if all points are equal. */
static int choose_cut(builder *self, nf_kd_node *node, double *pivot) {
    const nf_kd_tree *tree = self->tree;
    size_t size = nf_kd_size(node);
    size_t count = NF_MIN(size, NF_MIN(MOST_SAMPLED, size / POINTS_PER_SAMPLED + 4) | 1);
    size_t step = size / count, first = node->begin + nf_random_bits(&self->random) % step;
    double sample[NF_AXES][MOST_SAMPLED];
    for (int axis = 0; axis < tree->axes; axis++) {
        for (size_t i = 0; i < count; i++)
            sample[axis][i] = tree->x[axis][first + i * step];
        find_ends(sample[axis], count, &node->box.low[axis], &node->box.high[axis]);
    }
    int axis = widest_axis(self, &node->box);
    if (axis < 0) {
        measure_box(tree, node);
        axis = widest_axis(self, &node->box);
    }
    if (axis >= 0) {
        double median = nf_select(sample[axis], count, count / 2);
        *pivot = median > node->box.low[axis] ? median : nextafter(median, INFINITY);
    }
    return axis;
}

/* Swaps every point, wanted or not: on unordered data that beats a branch. */
static inline __attribute__((always_inline)) size_t
partition_axes(nf_kd_tree *tree, const nf_kd_node *node, int cut, double pivot, int axes) {
    double *x[NF_AXES];
    memcpy(x, tree->x, sizeof x);
    const double *keys = x[cut];
    uint32_t *source = tree->source;
    size_t middle = node->begin;
    for (size_t i = middle, end = node->end; i < end; i++) {
        bool below = keys[i] < pivot;
#pragma GCC unroll 4
        for (int axis = 0; axis < axes; axis++) {
            double moved = x[axis][i];
            x[axis][i] = x[axis][middle], x[axis][middle] = moved;
        }
        uint32_t moved = source[i];
        source[i] = source[middle], source[middle] = moved;
        middle += below;
    }
    return middle;
}

static size_t partition(nf_kd_tree *tree, const nf_kd_node *node, int cut, double pivot) {
    switch (tree->axes) {
    case 1:
        return partition_axes(tree, node, cut, pivot, 1);
    case 2:
        return partition_axes(tree, node, cut, pivot, 2);
    case 3:
        return partition_axes(tree, node, cut, pivot, 3);
    default:
        return partition_axes(tree, node, cut, pivot, 4);
    }
}

static nf_code grow(builder *self, nf_kd_node *node) {
    nf_kd_tree *tree = self->tree;
    double pivot = 0;
    int cut = nf_kd_size(node) > tree->leaf_size ? choose_cut(self, node, &pivot) : -1;
    if (cut < 0) {
        measure_box(tree, node);
        tree->leaves++;
        return NF_OK;
    }
    if (nf_kd_size(node) > REPORTED_POINTS)
        NF_TRY(nf_report(self->run, (double)node->begin / (double)tree->n));
    if (self->spare_count == 0) {
        NF_NEW(self->run, self->spare, NODES_PER_BLOCK);
        self->spare_count = NODES_PER_BLOCK;
    }
    nf_kd_node *left = node->children = self->spare, *right = left + 1;
    self->spare += 2, self->spare_count -= 2;

    uint32_t middle = (uint32_t)partition(tree, node, cut, pivot);
    *left = (nf_kd_node){.begin = node->begin, .end = middle, .after = right};
    *right = (nf_kd_node){.begin = middle, .end = node->end, .after = node->after};
    NF_TRY(grow(self, left));
    NF_TRY(grow(self, right));
    for (int axis = 0; axis < tree->axes; axis++) {
        node->box.low[axis] = NF_MIN(left->box.low[axis], right->box.low[axis]);
        node->box.high[axis] = NF_MAX(left->box.high[axis], right->box.high[axis]);
    }
    return NF_OK;
}

nf_code nf_kd_build(nf_run *run, const double unit[NF_AXES], nf_kd_tree *tree) {
    for (int axis = 0; axis < tree->axes; axis++)
        memset(tree->x[axis] + tree->n, 0, NF_OVERREAD * sizeof(double));
    nf_kd_node *root;
    NF_NEW(run, root, 1);
    *root = (nf_kd_node){.end = (uint32_t)tree->n};
    tree->root = root;
    tree->leaves = 0;
    builder self = {.run = run, .tree = tree, .unit = unit};
    return grow(&self, root);
}

bool nf_shapes_differ(const double one[NF_AXES], const double other[NF_AXES], int axes) {
    static const double MOST_DISTORTION = 2;
    double least = INFINITY, greatest = 0;
    for (int axis = 0; axis < axes; axis++) {
        least = fmin(least, other[axis] / one[axis]);
        greatest = fmax(greatest, other[axis] / one[axis]);
    }
    return greatest > MOST_DISTORTION * least;
}

nf_code nf_kd_rebuild(nf_run *run, const double unit[NF_AXES], nf_kd_tree *tree,
                      const double **const *columns, size_t count) {
    const uint32_t *source = tree->source;
    NF_NEW(run, tree->source, tree->n);
    for (size_t i = 0; i < tree->n; i++)
        tree->source[i] = (uint32_t)i;
    NF_TRY(nf_kd_build(run, unit, tree));
    const double **old;
    NF_NEW(run, old, count);
    for (size_t k = 0; k < count; k++) {
        old[k] = *columns[k];
        size_t same = 0;
        while (old[same] != old[k])
            same++;
        double *column = NULL;
        if (same == k)
            NF_TRY(nf_kd_column(run, tree, old[k], &column));
        *columns[k] = same == k ? column : *columns[same];
    }
    for (size_t i = 0; i < tree->n; i++)
        tree->source[i] = source[tree->source[i]];
    return NF_OK;
}

nf_code nf_kd_column(nf_run *run, const nf_kd_tree *tree, const double *from, double **column) {
    *column = NULL;
    if (!from)
        return NF_OK;
    NF_TRY(nf_padded_column(run, tree->n, column));
    return nf_gather(run, from, tree->source, tree->n, *column);
}

nf_code nf_kd_cut(nf_run *run, const nf_kd_tree *tree, size_t size, const nf_kd_node ***nodes,
                  size_t *count) {
    NF_NEW(run, *nodes, tree->leaves);
    *count = 0;
    for (const nf_kd_node *node = tree->root; node;) {
        if (node->children && nf_kd_size(node) > size) {
            node = node->children;
        } else {
            (*nodes)[(*count)++] = node;
            node = node->after;
        }
    }
    return NF_OK;
}
