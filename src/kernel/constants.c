#include "kernel/constants.h"

#include <math.h>

#include "base/distributions.h"
#include "kernel/kernel.h"
#include "kernel/quadrature.h"

enum { MOST_NODES = NF_KERNEL_PANELS * NF_PANEL_NODES };

/* ∫ nf_kernel_weight. */
static const double AREAS[] = {
    [NF_EPANECHNIKOV] = 4.0 / 3,        [NF_BIWEIGHT] = 16.0 / 15,
    [NF_TRIWEIGHT] = 32.0 / 35,         [NF_TRIANGULAR] = 1,
    [NF_TRICUBE] = 81.0 / 70,           [NF_UNIFORM] = 2,
    [NF_GAUSSIAN] = 2.5066282746310005, /* √(2π) */
};

/* Σ mass g(u) is ∫ K g. */
typedef struct kernel_rule {
    size_t count;
    double u[MOST_NODES], mass[MOST_NODES], density[MOST_NODES];
} kernel_rule;

double nf_kernel_density(nf_kernel kernel, double u) {
    return nf_kernel_weight(kernel, u) / AREAS[kernel];
}

static void make_rule(nf_kernel kernel, double lower, double upper, kernel_rule *rule) {
    double edge[NF_KERNEL_PANELS + 1];
    size_t panels = nf_kernel_panels(kernel, lower, upper, edge);
    rule->count = 0;
    for (size_t panel = 0; panel < panels; panel++) {
        nf_gauss_panel(edge[panel], edge[panel + 1], rule->u + rule->count,
                       rule->mass + rule->count);
        for (size_t end = rule->count + NF_PANEL_NODES; rule->count < end; rule->count++) {
            rule->density[rule->count] = nf_kernel_density(kernel, rule->u[rule->count]);
            rule->mass[rule->count] *= rule->density[rule->count];
        }
    }
}

static bool is_symmetric(nf_kernel kernel, double lower, double upper) {
    double reach = NF_KERNEL_SHAPES[kernel].reach;
    return fmin(-lower, reach) == fmin(upper, reach);
}

void nf_kernel_moments(nf_kernel kernel, int power, double lower, double upper, int order,
                       double *moments) {
    kernel_rule rule;
    make_rule(kernel, lower, upper, &rule);
    bool symmetric = is_symmetric(kernel, lower, upper);
    for (size_t i = 0; power == 2 && i < rule.count; i++)
        rule.mass[i] *= rule.density[i];
    for (int j = 0; j <= order; j++) {
        double sum = 0;
        for (size_t i = 0; i < rule.count; i++) {
            sum += rule.mass[i];
            rule.mass[i] *= rule.u[i];
        }
        moments[j] = symmetric && j % 2 ? 0 : sum;
    }
}

nf_equivalent_kernel nf_equivalent(nf_kernel kernel, int degree, int deriv, double lower,
                                   double upper) {
    kernel_rule rule;
    nf_orthogonal basis;
    double weights[MOST_NODES], storage[NF_ORTHOGONAL_TERMS * MOST_NODES];
    double reach = NF_KERNEL_SHAPES[kernel].reach;
    make_rule(kernel, lower, upper, &rule);
    double factorial = nf_factorial(deriv);
    nf_orthogonalize(rule.u, rule.mass, rule.count, degree, storage, &basis);
    nf_orthogonal_weights(&basis, deriv, factorial, weights);
    bool cancels = is_symmetric(kernel, lower, upper) && (degree - deriv) % 2 == 0;
    int r = degree + 1 + cancels;
    nf_equivalent_kernel result = {
        .kernel = kernel,
        .lower = fmax(lower, -reach),
        .upper = fmin(upper, reach),
        .polynomial = nf_orthogonal_dual(&basis, deriv, factorial),
        .deriv = deriv,
        .bias_order = r,
    };
    for (size_t i = 0; i < rule.count; i++) {
        double term = weights[i];
        if (term != 0)
            result.variance += term * rule.density[i] * (term / rule.mass[i]);
        for (int j = 0; j < r; j++)
            term *= rule.u[i];
        result.bias += term;
    }
    result.bias /= nf_factorial(r);
    double balance =
        (2 * deriv + 1) * result.variance / (2 * (r - deriv) * result.bias * result.bias);
    result.bandwidth_constant = pow(balance, 1.0 / (2 * r + 1));
    return result;
}

/* ∫ u π K* / (p + 1)!, where π is u^(p+1) less its own fit. Of that fit, only the term in
 * u^(ν-1) counts, and it is the bias of derivative ν - 1. */
double nf_design_bias(const nf_equivalent_kernel *equivalent) {
    int degree = equivalent->polynomial.degree, deriv = equivalent->deriv;
    if (equivalent->bias_order == degree + 1)
        return 0;
    double constant = equivalent->bias_order * equivalent->bias;
    if (deriv > 0)
        constant -= deriv * nf_equivalent(equivalent->kernel, degree, deriv - 1, equivalent->lower,
                                          equivalent->upper)
                                .bias;
    return constant;
}

double nf_equivalent_at(const nf_equivalent_kernel *equivalent, double u) {
    if (u < equivalent->lower || u > equivalent->upper)
        return 0;
    return nf_dual_value(&equivalent->polynomial, u) * nf_kernel_density(equivalent->kernel, u);
}

double nf_kernel_factor(nf_kernel from, nf_kernel to, int degree, int deriv) {
    if (from == to)
        return 1;
    return nf_equivalent(to, degree, deriv, -INFINITY, INFINITY).bandwidth_constant /
           nf_equivalent(from, degree, deriv, -INFINITY, INFINITY).bandwidth_constant;
}
