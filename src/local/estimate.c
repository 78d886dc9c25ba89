#include "local/estimate.h"

#include <math.h>

/* a + b as a rounded sum and its error (Knuth). */
static void exact_sum(double a, double b, double parts[2]) {
    double sum = a + b, b_part = sum - a;
    parts[0] = sum;
    parts[1] = (a - (sum - b_part)) + (b - b_part);
}

nf_window nf_window_of(const nf_plan *plan, const nf_batch *batch, size_t target) {
    const nf_window_rule *rule = &plan->job.window;
    double at = batch->at[target], bandwidth[2] = {batch->bandwidth[target], 0};
    if (rule->neighbors) {
        /* Rounding the distance to the k-th row would upset the weights of rows close to it. */
        const double *nearest = rule->ruler + batch->nearest[target];
        double other[2];
        exact_sum(at, -nearest[0], bandwidth);
        exact_sum(nearest[rule->neighbors - 1], -at, other);
        if (other[0] > bandwidth[0] || (other[0] == bandwidth[0] && other[1] > bandwidth[1])) {
            bandwidth[0] = other[0];
            bandwidth[1] = other[1];
        }
    }
    nf_window window = {.kernel = batch->flat[target] ? NF_UNIFORM : rule->kernel,
                        .at = at,
                        .scale = bandwidth[0] >= DBL_MIN ? bandwidth[0] : 1};
    exact_sum(at, -bandwidth[0], window.left);
    exact_sum(at, bandwidth[0], window.right);
    window.left[1] -= bandwidth[1];
    window.right[1] += bandwidth[1];
    return window;
}

int nf_distinct_x(const double *x, size_t count, double bandwidth, int most) {
    if (!count || most == 1)
        return count > 0;
    double same = NF_SAME_X * bandwidth;
    /* Rows at even ranks nearly always settle it. */
    size_t step = (count - 1) / (size_t)(most - 1);
    int distinct = 1;
    for (const double *probe = x; distinct < most && probe[step] - probe[0] > same; probe += step)
        distinct++;
    if (distinct == most)
        return distinct;
    size_t row = 0;
    for (distinct = 1; distinct < most && x[count - 1] - x[row] > same; distinct++) {
        double first = x[row];
        for (size_t beyond = count - 1; row < beyond;) {
            size_t half = row + (beyond - row) / 2;
            if (x[half] - first > same)
                beyond = half;
            else
                row = half + 1;
        }
    }
    return distinct;
}

void nf_factor_window(const nf_plan *plan, nf_points *points, const nf_window *window, int terms,
                      nf_basis *basis) {
    basis->terms = terms;
    plan->routines->form_gram(plan, points, window, basis);
    nf_ldl_factor(nf_gram_of(basis, terms), NULL);
}

double nf_solve_weights(const nf_basis *basis, int terms, int deriv, double *c) {
    double taylor[NF_MOST_TERMS] = {1};
    for (int j = 0; j < terms; j++) {
        c[j] = taylor[deriv];
        for (int order = deriv; j + 1 < terms && order >= 0; order--)
            taylor[order] = taylor[order] * basis->from_pivot[j] + (order ? taylor[order - 1] : 0);
    }
    return nf_ldl_solve(nf_gram_of(basis, terms), c);
}

static int32_t range_flag(const nf_plan *plan, double at) {
    return at < plan->least || at > plan->greatest ? NF_EXTRAPOLATED : 0;
}

void nf_blank_target(const nf_plan *plan, nf_batch *batch, size_t target, nf_flag reason) {
    for (size_t r = 0; r < plan->job.rows.responses; r++)
        batch->estimate[r * batch->stride + target] = NAN;
    for (size_t v = 0; v < NF_MOST_VARIANCES; v++)
        batch->variance[v][target] = NAN;
    batch->leverage[target] = NAN;
    batch->status[target] = (int32_t)reason | range_flag(plan, batch->at[target]);
}

static void write_sums(const nf_plan *plan, const nf_points *points, const nf_direct_sums *sums,
                       double unit, nf_batch *batch, size_t target) {
    for (size_t r = 0; r < plan->job.rows.responses; r++) {
        double centre = plan->job.deriv ? 0 : plan->channels[r + 1].values[points->centre];
        batch->estimate[r * batch->stride + target] = centre + unit * sums->response[r];
    }
    for (size_t v = 0; v < NF_MOST_VARIANCES; v++)
        if (plan->variance_channel[v])
            batch->variance[v][target] = NF_MAX(0, sums->variance[v]) * unit * unit;
}

void nf_estimate_target(const nf_plan *plan, nf_points *points, const nf_window *window,
                        const nf_basis *basis, nf_batch *batch, size_t target) {
    int deriv = plan->job.deriv;
    int32_t status = range_flag(plan, window->at);
    for (int terms = basis->terms; terms > deriv; terms--) {
        double coefficients[NF_MOST_TERMS];
        nf_direct_sums sums;
        batch->leverage[target] = nf_solve_weights(basis, terms, deriv, coefficients);
        plan->routines->sum_weights(plan, points, terms, coefficients, &sums);
        double instability = sums.squares * (deriv ? nf_instability_scale(plan, terms - 1) : 1);
        if (!isfinite(instability) || (instability > NF_REDUCE_ABOVE && !status))
            continue;
        write_sums(plan, points, &sums, nf_derivative_unit(deriv, window->scale), batch, target);
        batch->status[target] = status | (terms <= plan->job.degree ? NF_REDUCED : 0) |
                                (instability > NF_UNSTABLE_ABOVE ? NF_UNSTABLE : 0);
        return;
    }
    nf_blank_target(plan, batch, target, NF_REDUCED);
}
