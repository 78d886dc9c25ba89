#include "select/window.h"

#include <math.h>

#include "base/sort.h"
#include "kernel/kernel.h"
#include "select/risk.h"
#include "smoother/widen.h"

enum { MOST_SHIFTS = 40, KNOTS_PER_SAMPLE = 3 };

/* Real curves are smoother than a typical draw from the model, so its squared bias counts half in
 * the choice of a window. */
static const double BIAS_SHARE = 0.5;
/* In an interval it counts this much, plus 1 / df: the fewer degrees of freedom show the roughness,
 * the more of it can hide in the noise. */
static const double LEAST_BIAS_SHARE = 0.2, LEAST_DF = 0.5;
/* The fitted curve shows a feature that is near the noise at about half its size. */
static const double SHIFT_FACTOR = 2;
/* The window is found at so many knots for each degree of freedom, and so many more in all. */
static const double KNOTS_PER_DF = 3;
static const double PLAIN_KNOTS = 11.5;
/* Of the logarithms of the bandwidths that are tried. */
static const double STEP = 0.3;
/* They are averaged, with a weight that falls by e as the risk rises by this share. */
static const double INDIFFERENCE = 0.08;
/* The bandwidth and the bias are smoothed over this share of the window. */
static const double SMOOTHING = 0.2;
/* The farthest of the nodes that a window needs lies this far inside it. */
static const double SUPPORT_MARGIN = 1.05;
static const double ROUNDING = 1e-6;

typedef struct knot_grid {
    const nf_roughness *model;
    nf_trial_windows trial;
    size_t count, *node;
    double range, widest;
    double *spent_df; /* before each node */
} knot_grid;

/* One degree's window at each knot. */
typedef struct search {
    int degree;
    double *log_bandwidth, *least;
    double *precision; /* the inverse variance of the log bandwidths that were averaged */
    double log_risk;
} search;

double nf_widest_window(nf_kernel kernel) {
    static const double OF_EPANECHNIKOV = 2;
    return OF_EPANECHNIKOV * NF_KERNEL_SHAPES[NF_EPANECHNIKOV].deviation /
           NF_KERNEL_SHAPES[kernel].deviation;
}

/* From one node to the next, as a share of the data: half by rank and half by x. */
static double share_between(const knot_grid *knots, size_t node) {
    const nf_roughness *model = knots->model;
    const nf_node *nodes = model->mesh.nodes;
    return (model->x[node + 1] - model->x[node]) / knots->range / 2 +
           (nodes[node].distinct + nodes[node + 1].distinct) / model->mesh.distinct / 4;
}

static nf_code place_knots(nf_run *run, knot_grid *knots) {
    const nf_roughness *model = knots->model;
    size_t last = model->mesh.count - 1;
    NF_NEW(run, knots->node, last + 1);
    NF_NEW(run, knots->spent_df, last + 1);
    knots->spent_df[0] = 0;
    for (size_t i = 0; i < last; i++)
        knots->spent_df[i + 1] = knots->spent_df[i] + model->smoothed[i].spent_df;
    double since = INFINITY, passed = 0, total = KNOTS_PER_DF * knots->spent_df[last] + PLAIN_KNOTS;
    for (size_t i = 0; i < last; i++) {
        double ahead =
            KNOTS_PER_DF * model->smoothed[i].spent_df + PLAIN_KNOTS * share_between(knots, i);
        double from_end = fmin(passed + ahead / 2, total - passed - ahead / 2);
        passed += ahead;
        /* The variance changes fastest at the ends. */
        ahead *= from_end < 1 ? 3 : 1;
        if (since + ahead / 2 > 1 || ahead > 1)
            knots->node[knots->count++] = i, since = 0;
        since += ahead;
    }
    knots->node[knots->count++] = last;
    return NF_OK;
}

/* The least bandwidth that holds degree + 1 nodes, and at degree 0 nearly reaches a second. */
static double least_bandwidth(const knot_grid *knots, size_t node, int degree) {
    const double *x = knots->model->x;
    size_t begin = node, end = node + 1, count = knots->model->mesh.count;
    double reach = 0;
    while (end - begin <= (size_t)NF_MAX(degree, 1) && end - begin < count) {
        double left = begin > 0 ? x[node] - x[begin - 1] : INFINITY;
        double right = end < count ? x[end] - x[node] : INFINITY;
        reach = NF_MIN(left, right);
        *(left < right ? &begin : &end) += left < right ? (size_t)-1 : 1;
    }
    reach *= degree ? SUPPORT_MARGIN : 1 / SUPPORT_MARGIN;
    return reach > 0 ? reach / nf_practical_reach(knots->trial.kernel) : knots->widest;
}

/* Tries the bandwidths from `first_step` steps below the widest down. Gives the widest of the best.
 */
static int try_bandwidths(const nf_run *run, knot_grid *knots, int first_step, double least,
                          double *risk) {
    double bandwidth = knots->widest * exp(-STEP * first_step), lowest = INFINITY;
    for (int k = 0; k < NF_CANDIDATES; k++, bandwidth *= exp(-STEP))
        knots->trial.bandwidth[k] = NF_MAX(bandwidth, least);
    nf_risks risks;
    nf_find_risks(run, knots->model, &knots->trial, &risks);
    int best = 0;
    for (int k = 0; k < NF_CANDIDATES; k++) {
        risk[k] = risks.variance[k] +
                  BIAS_SHARE * NF_MAX(risks.squared_bias[k], risks.shift[k] * risks.shift[k]);
        risk[k] = risk[k] >= 0 ? risk[k] : INFINITY;
        if (risk[k] < lowest * (1 - ROUNDING))
            lowest = risk[k], best = k;
    }
    return best;
}

/* The risk can have several minima. The search starts from the window in which the model's fit
 * spends, on its rougher side, about half the degrees of freedom that the polynomial has. */
static int starting_step(const knot_grid *knots, size_t node, int degree, double least) {
    const double *x = knots->model->x, *spent_df = knots->spent_df;
    size_t count = knots->model->mesh.count;
    double df = (degree + 1) / 2.0, reach = INFINITY;
    size_t right = nf_count_below(spent_df, count, spent_df[node] + df),
           left = nf_count_below(spent_df, count, spent_df[node] - df);
    if (right < count)
        reach = x[right] - x[node];
    if (left > 0)
        reach = fmin(reach, x[node] - x[left - 1]);
    reach *= NF_KERNEL_SHAPES[NF_AUTO_KERNEL].deviation /
             NF_KERNEL_SHAPES[knots->trial.kernel].deviation;
    return (int)fmax(0, log(knots->widest / fmax(reach, least)) / STEP - (NF_CANDIDATES / 2.0 - 1));
}

/* Gives the log of the least risk. */
static double search_knot(const nf_run *run, knot_grid *knots, size_t knot, search *found) {
    double least = found->least[knot] = least_bandwidth(knots, knots->node[knot], found->degree);
    double risk[NF_CANDIDATES];
    for (int k = 0; k < NF_CANDIDATES; k++)
        knots->trial.node[k] = knots->node[knot];
    int first = starting_step(knots, knots->node[knot], found->degree, least), best = 0,
        heading = 0;
    for (int shift = 0; shift < MOST_SHIFTS; shift++) {
        best = try_bandwidths(run, knots, first, least, risk);
        if (best == 0 && first > 0 && heading <= 0)
            first = NF_MAX(0, first - (NF_CANDIDATES - 3)), heading = -1;
        else if (best == NF_CANDIDATES - 1 && knots->trial.bandwidth[best] > least && heading >= 0)
            first += NF_CANDIDATES - 3, heading = 1;
        else
            break;
    }
    double mass = 0, mean = 0, square = 0, top = log(knots->widest) - STEP * first,
           floor = log(least);
    for (int k = 0; k < NF_CANDIDATES; k++) {
        double excess = k == best ? 0 : (risk[k] / risk[best] - 1) / INDIFFERENCE;
        double weight = excess < 20 ? exp(-excess) : 0, value = NF_MAX(top - STEP * k, floor);
        mass += weight, mean += weight * value, square += weight * value * value;
        if (value == floor && k >= best)
            break;
    }
    found->log_bandwidth[knot] = mean /= mass;
    found->precision[knot] = 1 / (square / mass - mean * mean + STEP * STEP / 9);
    return log(risk[best]);
}

static void set_degree(knot_grid *knots, int degree) {
    knots->trial.degree = NF_MIN(degree, (int)NF_MIN(knots->model->mesh.count - 1, NF_MAX_DEGREE));
}

/* At one knot in every few, and the last, which is enough to compare degrees by. */
static bool is_sampled(const knot_grid *knots, size_t knot) {
    return knot % KNOTS_PER_SAMPLE == 0 || knot + 1 == knots->count;
}

static nf_code sample_degree(nf_run *run, knot_grid *knots, int degree, search *found) {
    *found = (search){.degree = degree};
    NF_NEW(run, found->log_bandwidth, 3 * knots->count);
    found->least = found->log_bandwidth + knots->count,
    found->precision = found->least + knots->count;
    set_degree(knots, degree);
    double before = 0;
    for (size_t knot = 0, node = 0; knot < knots->count; knot++) {
        if (!is_sampled(knots, knot))
            continue;
        double log_risk = search_knot(run, knots, knot, found), share = 0;
        for (; node < knots->node[knot]; node++)
            share += share_between(knots, node);
        found->log_risk += share * (log_risk + before) / 2;
        before = log_risk;
    }
    return NF_OK;
}

/* Replaces values by their weighted means, with weights that fall off exponentially at a rate that
 * follows the narrower window of each two knots. */
static void smooth_along(const knot_grid *knots, const double *bandwidth, const double *weight,
                         double *value, double *scratch) {
    static const double WIDEST_SHARE = 0.6;
    const double *x = knots->model->x;
    double *kept = scratch, *sum = kept + knots->count, *mass = sum + knots->count;
    double reach =
        NF_KERNEL_SHAPES[knots->trial.kernel].deviation / NF_KERNEL_SHAPES[NF_BIWEIGHT].deviation;
    for (size_t i = 0; i < knots->count; i++) {
        size_t last = i ? i - 1 : 0;
        double width =
            fmin(reach * fmin(bandwidth[last], bandwidth[i]), WIDEST_SHARE * knots->range);
        double own = weight ? weight[i] : 1;
        kept[i] = i ? exp((x[knots->node[last]] - x[knots->node[i]]) / (SMOOTHING * width)) : 0;
        sum[i] = own * value[i] + (i ? kept[i] * sum[last] : 0);
        mass[i] = own + (i ? kept[i] * mass[last] : 0);
    }
    double sum_after = 0, mass_after = 0;
    for (size_t i = knots->count; i-- > 0;) {
        double own = weight ? weight[i] : 1,
               smoothed = (sum[i] + sum_after) / (mass[i] + mass_after);
        sum_after = kept[i] * (sum_after + own * value[i]);
        mass_after = kept[i] * (mass_after + own);
        value[i] = smoothed;
    }
}

/* The columns of the result, with a value for each knot. */
typedef struct columns {
    double *offset, *bandwidth, *variance, *squared_bias, *squared_shift, *leverage, *scratch;
} columns;

/* A window that rounding leaves without support is widened until it has some. */
static void measure(const nf_run *run, knot_grid *knots, const columns *to) {
    static const double WIDER = 1.25;
    for (size_t first = 0; first < knots->count; first += NF_CANDIDATES) {
        bool supported = false;
        for (int attempt = 0; !supported && attempt < MOST_SHIFTS; attempt++) {
            for (size_t k = 0; k < NF_CANDIDATES; k++) {
                size_t knot = NF_MIN(first + k, knots->count - 1);
                knots->trial.node[k] = knots->node[knot],
                knots->trial.bandwidth[k] = to->bandwidth[knot];
            }
            nf_risks risks;
            nf_find_risks(run, knots->model, &knots->trial, &risks);
            supported = true;
            for (size_t k = 0, knot = first; k < NF_CANDIDATES && knot < knots->count;
                 k++, knot++) {
                to->variance[knot] = risks.variance[k], to->leverage[knot] = risks.leverage[k];
                to->squared_bias[knot] = risks.squared_bias[k];
                to->squared_shift[knot] = risks.shift[k] * risks.shift[k];
                if (!isfinite(risks.variance[k]))
                    to->bandwidth[knot] *= WIDER, supported = false;
            }
        }
    }
}

static double effective_df(const knot_grid *knots, const double *leverage) {
    const nf_roughness *model = knots->model;
    double df = leverage[0] * model->weight[0];
    for (size_t knot = 1; knot < knots->count; knot++) {
        size_t begin = knots->node[knot - 1], end = knots->node[knot];
        for (size_t i = begin + 1; i <= end; i++) {
            double share = (model->x[i] - model->x[begin]) / (model->x[end] - model->x[begin]);
            df += model->weight[i] / ((1 - share) / leverage[knot - 1] + share / leverage[knot]);
        }
    }
    return df;
}

static nf_code describe(nf_run *run, knot_grid *knots, const search *found,
                        nf_auto_window *window) {
    const nf_roughness *model = knots->model;
    size_t count = knots->count;
    double *block;
    NF_NEW(run, block, 9 * count);
    columns to = {block,
                  block + count,
                  block + 2 * count,
                  block + 3 * count,
                  block + 4 * count,
                  block + 5 * count,
                  block + 6 * count};
    for (size_t i = 0; i < count; i++)
        to.bandwidth[i] = exp(found->log_bandwidth[i]);
    smooth_along(knots, to.bandwidth, found->precision, found->log_bandwidth, to.scratch);
    for (size_t i = 0; i < count; i++)
        to.bandwidth[i] = fmax(found->least[i], exp(found->log_bandwidth[i]));
    knots->trial.correlation = &model->correlation;
    measure(run, knots, &to);
    double share = LEAST_BIAS_SHARE + 1 / fmax(LEAST_DF, knots->spent_df[model->mesh.count - 1]);
    /* The data say ever less of the roughness of higher derivatives. */
    share *= NF_MAX(1, knots->trial.deriv * knots->trial.deriv);
    double factor = knots->trial.deriv ? 1 : SHIFT_FACTOR;
    for (size_t i = 0; i < count; i++)
        to.squared_bias[i] = share * to.squared_bias[i] + factor * factor * to.squared_shift[i];
    smooth_along(knots, to.bandwidth, NULL, to.squared_bias, to.scratch);

    double unit = nf_derivative_factor(model, knots->trial.deriv);
    for (size_t i = 0; i < count; i++) {
        to.offset[i] = model->mesh.nodes[knots->node[i]].offset;
        to.bandwidth[i] *= model->x_unit;
        to.variance[i] = unit * sqrt(to.variance[i]);
        to.squared_bias[i] = unit * sqrt(to.squared_bias[i]);
    }
    /* Beyond the data, the window grows so as to keep its rows. */
    double origin = model->mesh.origin, growth = 1 / nf_practical_reach(knots->trial.kernel);
    nf_profile bandwidth = {count, origin, to.offset, to.bandwidth, NULL, -growth, growth};
    *window = (nf_auto_window){{knots->trial.kernel, found->degree, 0, bandwidth, .widen = true},
                               {count, origin, to.offset, .value = to.variance},
                               {count, origin, to.offset, .value = to.squared_bias},
                               effective_df(knots, to.leverage)};
    NF_TRY(nf_profile_smoothen(run, &window->smoother.bandwidth));
    NF_TRY(nf_profile_smoothen(run, &window->se));
    return nf_profile_smoothen(run, &window->allowance);
}

nf_code nf_select_auto_window(nf_run *run, const nf_roughness *model, nf_kernel kernel,
                              nf_degrees degrees, int deriv, nf_auto_window *window) {
    size_t last = model->mesh.count - 1;
    knot_grid knots = {model,
                       {kernel, .deriv = deriv, .correlation = &model->assumed},
                       .range = last ? model->x[last] - model->x[0] : 1};
    knots.widest = nf_widest_window(kernel) * knots.range;
    NF_TRY(place_knots(run, &knots));
    search best, tried;
    NF_TRY(sample_degree(run, &knots, degrees.lowest, &best));
    for (int degree = degrees.lowest + 1; degree <= degrees.highest && (size_t)degree <= last;
         degree++) {
        NF_TRY(sample_degree(run, &knots, degree, &tried));
        if (tried.log_risk < best.log_risk - ROUNDING)
            best = tried;
    }
    set_degree(&knots, best.degree);
    for (size_t knot = 0; knot < knots.count; knot++)
        if (!is_sampled(&knots, knot))
            search_knot(run, &knots, knot, &best);
    return describe(run, &knots, &best, window);
}
