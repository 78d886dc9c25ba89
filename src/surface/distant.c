#include "surface/distant.h"

#include <math.h>

/* In the rows' ranges, and in the spacing that they would have on an even lattice. */
static const double NEAR_SHARE = 0.035, NEAR_SPACINGS = 1.5;
/* Inside the hull a gap may be this much wider, or reach this share of the target's window. */
static const double INNER_FACTOR = 1.4, WINDOW_SHARE = 1.0 / 3;

static bool is_point(const nf_box *box, int axes) {
    bool same = true;
    for (int axis = 0; axis < axes; axis++)
        same &= box->low[axis] == box->high[axis];
    return same;
}

void nf_find_nearness(const nf_kd_tree *rows, bool scaled, double near[NF_AXES]) {
    const nf_box *box = &rows->root->box;
    double distinct = 0, widest = 0;
    for (int axis = 0; axis < rows->axes; axis++) {
        near[axis] = box->high[axis] - box->low[axis];
        widest = fmax(widest, near[axis]);
    }
    for (const nf_kd_node *node = rows->root; node;) {
        if (!node->children)
            distinct += is_point(&node->box, rows->axes) ? 1 : (double)nf_kd_size(node);
        node = node->children ? node->children : node->after;
    }
    double share = fmax(NEAR_SHARE, NEAR_SPACINGS * pow(distinct, -1.0 / rows->axes));
    for (int axis = 0; axis < rows->axes; axis++)
        near[axis] = share * (scaled ? near[axis] : widest);
}

static bool has_row_within(const nf_kd_tree *rows, const double at[NF_AXES],
                           const double half_width[NF_AXES]) {
    double per_width[NF_AXES];
    for (int axis = 0; axis < rows->axes; axis++)
        per_width[axis] = 1 / NF_MAX(half_width[axis], 1e-300);
    for (const nf_kd_node *node = rows->root; node;) {
        double nearest = 0;
        for (int axis = 0; axis < rows->axes; axis++) {
            double gap = NF_MAX(node->box.low[axis] - at[axis], at[axis] - node->box.high[axis]);
            gap = NF_MAX(gap, 0) * per_width[axis];
            nearest += gap * gap;
        }
        for (size_t i = node->begin; nearest <= 1 && !node->children && i < node->end; i++) {
            double squared = 0;
            for (int axis = 0; axis < rows->axes; axis++)
                squared += pow((rows->x[axis][i] - at[axis]) * per_width[axis], 2);
            if (squared <= 1)
                return true;
        }
        node = nearest <= 1 && node->children ? node->children : node->after;
    }
    return false;
}

void nf_flag_distant(const nf_kd_tree *rows, const double near[NF_AXES],
                     const nf_cloud_targets *targets, const nf_fit_columns *columns) {
    const nf_surface_targets *complete = &targets->complete;
    for (size_t i = 0; complete->outside && i < complete->tree.n; i++) {
        size_t slot = complete->tree.source[i];
        double at[NF_AXES], reach[NF_AXES];
        nf_kd_point(&complete->tree, i, at);
        for (int axis = 0; axis < rows->axes; axis++) {
            double window = columns->bandwidth[(size_t)axis * targets->listed + slot];
            reach[axis] = complete->outside[i]
                              ? near[axis]
                              : fmax(INNER_FACTOR * near[axis], WINDOW_SHARE * window);
        }
        if (!has_row_within(rows, at, reach))
            columns->status[slot] |= NF_DISTANT;
    }
}
