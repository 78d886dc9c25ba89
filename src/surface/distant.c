#include "surface/distant.h"

#include "infer/limits.h"
#include "response/bounds.h"
#include "surface/loops.h"

/* In the rows' ranges, and in the spacing that they would have on an even lattice. */
static const double NEAR_SHARE = 0.035, NEAR_SPACINGS = 1.5;
/* Among the rows, a target is also near one that lies within this share of its window. */
static const double WINDOW_SHARE = 1.0 / 3;

static bool is_point(const nf_box *box, int axes) {
    bool same = true;
    for (int axis = 0; axis < axes; axis++)
        same &= box->low[axis] == box->high[axis];
    return same;
}

void nf_find_nearness(const nf_kd_tree *rows, bool scaled, double near[NF_AXES]) {
    double sites = 0, widest = 0;
    for (const nf_kd_node *node = rows->root; node;) {
        if (!node->children)
            sites += is_point(&node->box, rows->axes) ? 1 : (double)nf_kd_size(node);
        node = node->children ? node->children : node->after;
    }
    double share = fmax(NEAR_SHARE, NEAR_SPACINGS * pow(sites, -1.0 / rows->axes));
    for (int axis = 0; axis < rows->axes; axis++) {
        near[axis] = share * (rows->root->box.high[axis] - rows->root->box.low[axis]);
        widest = fmax(widest, near[axis]);
    }
    for (int axis = 0; !scaled && axis < rows->axes; axis++)
        near[axis] = widest;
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
        double at[NF_AXES], inner[NF_AXES];
        nf_kd_point(&complete->tree, i, at);
        for (int axis = 0; axis < rows->axes; axis++)
            inner[axis] = WINDOW_SHARE * columns->bandwidth[(size_t)axis * targets->listed + slot];
        if (!has_row_within(rows, at, near) &&
            (complete->outside[i] || !has_row_within(rows, at, inner)))
            columns->status[slot] |= NF_DISTANT;
    }
}

void nf_restrain_extrapolation(const nf_run *run, const nf_surface_window *window,
                               const nf_surface_targets *targets, const nf_surface_fits *fits,
                               const nf_fit_columns *columns) {
    const nf_surface_loops *loops = nf_choose_surface_loops(run);
    double *estimate = fits->field[NF_ESTIMATE];
    for (size_t i = 0; targets->outside && i < targets->tree.n; i++) {
        double within = nf_clamp(estimate[i], window->least_y, window->greatest_y), at[NF_AXES];
        if (!targets->outside[i] || !(fabs(within - estimate[i]) > 0))
            continue;
        nf_kd_point(&targets->tree, i, at);
        double variance = fits->field[NF_LEVERAGE][i] * loops->blend(&window->noise, at).mean;
        double doubt = 2 * sqrt(variance * exp(loops->blend(window->allowance, at).mean));
        /* A doubt that is small beside the range leaves a trend to go on. */
        doubt = nf_strayed(doubt, (window->greatest_y - window->least_y) / 4);
        estimate[i] = nf_clamp(within, estimate[i] - doubt, estimate[i] + doubt);
        columns->estimate[targets->tree.source[i]] = estimate[i];
    }
}
