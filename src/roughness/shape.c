#include "roughness/shape.h"

#include <math.h>

#include "base/distributions.h"
#include "likelihood/counts.h"

enum { SHAPES = 3 }; /* even in x, halfway, and even in the ranks */

/* The log odds against each step from the ranks toward x. */
static const double ODDS_AGAINST_X = 1.5;
/* Disturbances are pooled over this many degrees of freedom on each side. */
static const double POOLED_DF = 1.2;
/* So many degrees of freedom pull a place's roughness toward the typical one. */
static const double SHRINKAGE = 0.2;
/* The spacing of x values is averaged over this share of the nodes on each side. */
static const double SPACING_REACH = 0.1;
/* With a smaller standard deviation of the log spacing, ranks and x are the same scale. */
static const double UNEVEN = 0.35;
/* A curve may be rougher than the noise by this factor in variance, which a double can resolve. */
static const double MOST_ROUGHNESS = 1e10;

/* The log spacing of the x values after each node, less its mean. Gives its standard deviation. */
static double log_spacing(const nf_roughness *model, double *sums, double *spacing) {
    const nf_node *nodes = model->mesh.nodes;
    size_t intervals = model->mesh.count - 1, reach = (size_t)(SPACING_REACH * (double)intervals);
    sums[0] = 0;
    for (size_t i = 0; i < intervals; i++)
        sums[i + 1] = sums[i] + log((model->x[i + 1] - model->x[i]) /
                                    (nodes[i].distinct + nodes[i + 1].distinct));
    double squares = 0;
    for (size_t i = 0; i < intervals; i++) {
        size_t begin = i - NF_MIN(i, reach), end = NF_MIN(intervals, i + reach + 1);
        spacing[i] =
            (sums[end] - sums[begin]) / (double)(end - begin) - sums[intervals] / (double)intervals;
        squares += spacing[i] * spacing[i];
    }
    spacing[intervals] = spacing[intervals - 1];
    return sqrt(squares / (double)intervals);
}

nf_code nf_choose_even_roughness(nf_run *run, nf_fitting *fit, const nf_scale_evidence *evidence) {
    nf_roughness *model = fit->model;
    size_t count = model->mesh.count;
    nf_block *mark = nf_mark(run);
    double *spacing, best = -INFINITY;
    NF_NEW(run, spacing, count);
    int shapes = log_spacing(model, model->roughness, spacing) > UNEVEN ? SHAPES : 1;
    for (int shape = 0; shape < shapes; shape++) {
        for (size_t i = 0; i < count; i++)
            model->roughness[i] = shape ? exp(shape * (0.5 - model->order) * spacing[i]) : 1;
        nf_level level = nf_search_level(run, &fit->space, evidence);
        if (shapes > 1)
            level = nf_mean_level(run, &fit->space, evidence, level.multiplier);
        level.log_likelihood -= ODDS_AGAINST_X * (SHAPES - 1 - shape);
        if (shape > 0 && !(level.log_likelihood > best))
            continue;
        best = level.log_likelihood;
        for (size_t i = 0; i < count; i++)
            fit->even[i] = level.multiplier * model->roughness[i];
    }
    for (size_t i = 0; i < count; i++)
        model->roughness[i] = fit->even[i];
    nf_release(run, mark);
    return NF_OK;
}

void nf_seed_features(const nf_fitting *fit, double *seed) {
    const nf_roughness *model = fit->model;
    for (size_t i = 0; i < model->mesh.count; i++) {
        const nf_node *node = &model->mesh.nodes[i];
        seed[i] = fit->least[i];
        if (i + 1 < model->mesh.count && node->in_feature) {
            /* Rows can lie far closer together than they do on average. */
            size_t begin = i - NF_MIN(i, 2), end = NF_MIN(model->mesh.count - 1, i + 3);
            double step = (model->x[end] - model->x[begin]) / (double)(end - begin);
            seed[i] = fmax(seed[i], model->variance[i] / pow(step, 2 * model->order - 1));
        }
    }
}

void nf_vary_roughness(nf_fitting *fit, double *scratch) {
    nf_roughness *model = fit->model;
    const nf_smoothed *smoothed = model->smoothed;
    size_t intervals = model->mesh.count - 1;
    double *kept = scratch, *bending = kept + intervals, *spent_df = bending + intervals, logs = 0;
    for (size_t i = 0; i < intervals; i++) {
        double apart = i ? (smoothed[i - 1].spent_df + smoothed[i].spent_df) / (2 * POOLED_DF) : 0;
        kept[i] = 1 / (1 + apart * (1 + apart / 2));
        if (model->mesh.nodes[i].before_jump)
            model->smoothed[i].bending = model->smoothed[i].spent_df = 0, kept[i] = 0;
        bending[i] = smoothed[i].bending + (i ? kept[i] * bending[i - 1] : 0);
        spent_df[i] = smoothed[i].spent_df + (i ? kept[i] * spent_df[i - 1] : 0);
        logs += log(model->roughness[i] / fit->even[i]);
    }
    double typical = exp(logs / (double)intervals), bending_after = 0, df_after = 0;
    for (size_t i = intervals; i-- > 0;) {
        fit->even[i] *= typical;
        double shown = model->roughness[i] * (bending[i] + bending_after);
        double step = model->x[i + 1] - model->x[i], reach = step;
        for (int k = 1; k < model->order; k++)
            reach *= step * step;
        model->roughness[i] =
            fmin((shown + SHRINKAGE * fit->even[i]) / (spent_df[i] + df_after + SHRINKAGE),
                 fmax(fit->even[i], MOST_ROUGHNESS * model->variance[i] / reach));
        bending_after = kept[i] * (bending_after + smoothed[i].bending);
        df_after = kept[i] * (df_after + smoothed[i].spent_df);
    }
    model->roughness[intervals] = model->roughness[intervals - 1];
    fit->even[intervals] = fit->even[intervals - 1];
}

/* The roughness whose spectrum at the cycle's frequency is what the cycle needs. */
static double roughness_for_cycle(const nf_fitting *fit) {
    const nf_roughness *model = fit->model;
    nf_cycle cycle = model->mesh.cycle;
    if (cycle.period == 0)
        return 0;
    double unit = model->y_unit * nf_factorial(model->order - 1);
    if (fit->observed->family != NF_NORMAL) {
        double slope = 0;
        for (size_t i = 0; i < model->mesh.count; i++)
            slope +=
                nf_link_variance(fit->observed->family, model->state[i * (size_t)model->order]);
        unit *= slope / (double)model->mesh.count;
    }
    return cycle.spectrum / model->x_unit / unit / unit *
           pow(2 * M_PI * model->x_unit / cycle.period, 2 * model->order);
}

/* Across a jump, the curve may go wherever the data do. */
void nf_set_least_roughness(nf_fitting *fit) {
    static const double JUMP_OF_LINK = 10;
    const nf_roughness *model = fit->model;
    double of_cycle = roughness_for_cycle(fit);
    for (size_t i = 0; i < model->mesh.count; i++) {
        const nf_node *node = &model->mesh.nodes[i];
        fit->least[i] = of_cycle;
        if (!node->before_jump)
            continue;
        double jump = fit->observed->family == NF_NORMAL ? (node[1].y - node->y) / model->y_unit
                                                         : JUMP_OF_LINK;
        fit->least[i] += (2 * model->order - 1) * jump * jump /
                         pow(model->x[i + 1] - model->x[i], 2 * model->order - 1);
    }
}
