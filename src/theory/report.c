#include "theory/report.h"

#include <math.h>

#include "base/distributions.h"
#include "kernel/kernel.h"
#include "kernel/quadrature.h"

/* Ten roots cannot crowd into one of this many steps. */
enum { ROOT_SEARCH_STEPS = 2048, BISECTIONS = 50 };

/* ∫ u^order K* over part of its support. */
static double integrate(const nf_equivalent_kernel *equivalent, int order, double lower,
                        double upper) {
    double edge[NF_KERNEL_PANELS + 1], node[NF_PANEL_NODES], weight[NF_PANEL_NODES], sum = 0;
    size_t panels = nf_kernel_panels(equivalent->kernel, lower, upper, edge);
    for (size_t panel = 0; panel < panels; panel++) {
        nf_gauss_panel(edge[panel], edge[panel + 1], node, weight);
        for (size_t i = 0; i < NF_PANEL_NODES; i++)
            sum += weight[i] * pow(node[i], order) * nf_equivalent_at(equivalent, node[i]);
    }
    return sum;
}

/* Exact where the fit's reproduction of polynomials, or symmetry, settles it. */
static double equivalent_moment(const nf_equivalent_kernel *equivalent, int order) {
    int deriv = equivalent->deriv;
    if (order <= equivalent->polynomial.degree)
        return order == deriv ? nf_factorial(deriv) : 0;
    if (equivalent->lower == -equivalent->upper && (order + deriv) % 2)
        return 0;
    return integrate(equivalent, order, equivalent->lower, equivalent->upper);
}

static double find_root(const nf_dual *polynomial, double left, double right) {
    bool left_is_negative = nf_dual_value(polynomial, left) < 0;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (left + right) / 2;
        *((nf_dual_value(polynomial, middle) < 0) == left_is_negative ? &left : &right) = middle;
    }
    return left;
}

/* ∫ max(0, -K*), from root to root. */
static double negative_mass(const nf_equivalent_kernel *equivalent) {
    const nf_dual *polynomial = &equivalent->polynomial;
    double start = equivalent->lower, step = (equivalent->upper - start) / ROOT_SEARCH_STEPS;
    double mass = 0;
    for (int i = 0; i < ROOT_SEARCH_STEPS; i++) {
        double left = equivalent->lower + i * step, right = equivalent->lower + (i + 1) * step;
        if ((nf_dual_value(polynomial, left) < 0) == (nf_dual_value(polynomial, right) < 0))
            continue;
        double root = find_root(polynomial, left, right);
        mass += fmax(0, -integrate(equivalent, 0, start, root));
        start = root;
    }
    return mass + fmax(0, -integrate(equivalent, 0, start, equivalent->upper));
}

static nf_code add_orders(nf_run *run, nf_result *result, const char *name, int last,
                          nf_table **table) {
    int32_t *orders;
    NF_TRY(nf_add_table(run, result, name, (size_t)last + 1, table));
    NF_TRY(nf_add_integers(run, result, *table, "order", 1, &orders));
    for (int j = 0; j <= last; j++)
        orders[j] = j;
    return NF_OK;
}

static nf_code add_moments(nf_run *run, const nf_equivalent_kernel *equivalent, int order,
                           nf_result *result) {
    nf_table *table;
    double *plain, *squared, *of_equivalent;
    NF_TRY(add_orders(run, result, "moments", order, &table));
    NF_TRY(nf_add_reals(run, result, table, "moment", 1, &plain));
    NF_TRY(nf_add_reals(run, result, table, "squared_moment", 1, &squared));
    NF_TRY(nf_add_reals(run, result, table, "equivalent_moment", 1, &of_equivalent));
    nf_kernel_moments(equivalent->kernel, 1, equivalent->lower, equivalent->upper, order, plain);
    nf_kernel_moments(equivalent->kernel, 2, equivalent->lower, equivalent->upper, order, squared);
    for (int j = 0; j <= order; j++)
        of_equivalent[j] = equivalent_moment(equivalent, j);
    return NF_OK;
}

/* Row ν of the inverse holds the coefficients of K* / (ν! K) for derivative ν, which spares
 * inverting a matrix that is as ill-conditioned as Hilbert's. */
static nf_code add_matrix(nf_run *run, const nf_equivalent_kernel *equivalent, nf_result *result) {
    int degree = equivalent->polynomial.degree, size = degree + 1;
    double lower = equivalent->lower, upper = equivalent->upper;
    nf_table *table;
    double *matrix, *inverse, moments[2 * NF_MAX_DEGREE + 1];
    NF_TRY(add_orders(run, result, "matrix", degree, &table));
    NF_TRY(nf_add_reals(run, result, table, "moment", (size_t)size, &matrix));
    NF_TRY(nf_add_reals(run, result, table, "inverse", (size_t)size, &inverse));
    nf_kernel_moments(equivalent->kernel, 1, lower, upper, 2 * degree, moments);
    for (int i = 0; i < size; i++) {
        nf_equivalent_kernel row = nf_equivalent(equivalent->kernel, degree, i, lower, upper);
        for (int j = 0; j < size; j++) {
            bool cancels = lower == -upper && (i + j) % 2;
            matrix[j * size + i] = moments[i + j];
            inverse[j * size + i] = cancels ? 0 : row.polynomial.power[j] / nf_factorial(i);
        }
    }
    return NF_OK;
}

/* The rows needed to reach a given squared error, at the best bandwidth, up to a constant. */
static double rows_needed(const nf_equivalent_kernel *interior) {
    double exponent = (2.0 * interior->deriv + 1) / (interior->bias_order - interior->deriv);
    return interior->variance * pow(fabs(interior->bias), exponent);
}

static nf_code add_kernels(nf_run *run, const nf_equivalent_kernel *interior, double bandwidth,
                           nf_result *result) {
    int degree = interior->polynomial.degree, deriv = interior->deriv;
    nf_table *table;
    const char **name;
    double *factor, *converted = NULL, *efficiency;
    NF_TRY(nf_add_table(run, result, "kernels", NF_GAUSSIAN + 1, &table));
    NF_TRY(nf_add_texts(run, result, table, "kernel", &name));
    NF_TRY(nf_add_reals(run, result, table, "factor", 1, &factor));
    if (!isnan(bandwidth))
        NF_TRY(nf_add_reals(run, result, table, "bandwidth", 1, &converted));
    NF_TRY(nf_add_reals(run, result, table, "efficiency", 1, &efficiency));
    nf_equivalent_kernel best = nf_equivalent(NF_EPANECHNIKOV, degree, deriv, -INFINITY, INFINITY);
    for (nf_kernel kernel = 0; kernel <= NF_GAUSSIAN; kernel++) {
        nf_equivalent_kernel other = nf_equivalent(kernel, degree, deriv, -INFINITY, INFINITY);
        name[kernel] = NF_KERNEL_NAMES[kernel];
        factor[kernel] = nf_kernel_factor(interior->kernel, kernel, degree, deriv);
        efficiency[kernel] = rows_needed(&best) / rows_needed(&other);
        if (converted)
            converted[kernel] = factor[kernel] * bandwidth;
    }
    return NF_OK;
}

static nf_code add_curve(nf_run *run, const nf_equivalent_kernel *equivalent, nf_list at,
                         nf_result *result) {
    nf_table *table;
    double *u, *plain, *values;
    NF_TRY(nf_add_table(run, result, "equivalent", at.count, &table));
    NF_TRY(nf_add_reals(run, result, table, "u", 1, &u));
    NF_TRY(nf_add_reals(run, result, table, "kernel", 1, &plain));
    NF_TRY(nf_add_reals(run, result, table, "equivalent", 1, &values));
    for (size_t i = 0; i < at.count; i++) {
        u[i] = at.values[i];
        plain[i] = isnan(u[i]) ? NAN : nf_kernel_density(equivalent->kernel, u[i]);
        values[i] = nf_equivalent_at(equivalent, u[i]) + 0.0; /* no -0 */
    }
    return NF_OK;
}

nf_code nf_report_kernel(nf_run *run, const nf_equivalent_kernel *equivalent, int order, nf_list u,
                         double bandwidth, nf_result *result) {
    int degree = equivalent->polynomial.degree;
    nf_equivalent_kernel interior =
        nf_equivalent(equivalent->kernel, degree, equivalent->deriv, -INFINITY, INFINITY);
    NF_TRY(add_moments(run, equivalent, order, result));
    NF_TRY(add_matrix(run, equivalent, result));
    NF_TRY(add_kernels(run, &interior, bandwidth, result));
    NF_TRY(add_curve(run, equivalent, u, result));
    NF_TRY(nf_add_text(run, result, "kernel", NF_KERNEL_NAMES[equivalent->kernel]));
    const nf_fact facts[] = {
        {.name = "degree", .number = degree},
        {.name = "deriv", .number = equivalent->deriv},
        {.name = "lower", .number = equivalent->lower + 0.0},
        {.name = "upper", .number = equivalent->upper},
        {.name = "bias_order", .number = equivalent->bias_order},
        {.name = "bias_constant", .number = equivalent->bias},
        {.name = "design_constant", .number = nf_design_bias(equivalent)},
        {.name = "variance_constant", .number = equivalent->variance},
        {.name = "bandwidth_constant", .number = equivalent->bandwidth_constant},
        {.name = "relative_variance", .number = equivalent->variance / interior.variance},
        {.name = "negative_mass", .number = negative_mass(equivalent)},
    };
    for (size_t i = 0; i < NF_COUNT(facts); i++)
        NF_TRY(nf_add_number(run, result, facts[i].name, facts[i].number));
    return NF_OK;
}
