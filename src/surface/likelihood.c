#include "surface/likelihood.h"

#include "likelihood/counts.h"
#include "linalg/products.h"
#include "linalg/symmetric.h"

enum { MOST_STEPS = 50, MOST_HALVINGS = 30 };

/* The link's root mean square change in the last step. Newton's method leaves its square. */
static const double SETTLED = 1e-6;
/* A direction with less than this share of the information has none. */
static const double LEAST_INFORMATION = 1e-14;
/* Of one row's outcome: little enough to leave an estimate close to its limit, and enough to keep
 * the link finite. */
static const double SEPARATED_SHARE = 1e-3;

/* Leaves each row's variance in the second scratch column. */
static void find_gradient(const nf_link_window *window, const double *coefficients,
                          double *gradient) {
    double *link = window->scratch[0];
    memset(link, 0, (window->count + NF_OVERREAD) * sizeof *link);
    for (int j = 0; j < window->terms; j++)
        window->loops->add(link, coefficients[j], window->basis[j], window->count);
    window->loops->link(window->family, window->y, link, window->scratch[1], window->count);
    for (int j = 0; j < window->terms; j++)
        gradient[j] = window->loops->dot(window->w, link, window->basis[j], window->count);
}

static bool factor_information(const nf_link_window *window, nf_matrix information) {
    double *weights = window->scratch[2], least[NF_SURFACE_TERMS];
    window->loops->multiply(weights, 1, window->w, window->scratch[1], window->count);
    for (size_t j = 0; j < information.size; j++) {
        for (size_t k = 0; k <= j; k++)
            nf_matrix_row(information, j)[k] =
                window->loops->dot(weights, window->basis[j], window->basis[k], window->count);
        least[j] = LEAST_INFORMATION * nf_matrix_row(information, j)[j];
    }
    return nf_ldl_factor(information, least) == information.size;
}

/* Newton's method. The likelihood is concave, so a step has gone too far only if the slope along it
 * has turned steeply down. Without a maximum the steps never shrink. */
static nf_link_fit climb(const nf_link_window *window, double mean) {
    size_t terms = (size_t)window->terms;
    nf_link_fit fit = {.coefficients = {nf_link(window->family, mean)}};
    double values[NF_SURFACE_TERMS * NF_SURFACE_TERMS], gradient[NF_SURFACE_TERMS],
        step[NF_SURFACE_TERMS];
    nf_matrix information = {values, terms, terms};
    find_gradient(window, fit.coefficients, gradient);
    for (int count = 0; count < MOST_STEPS && !fit.converged; count++) {
        if (!factor_information(window, information))
            break;
        memcpy(step, gradient, terms * sizeof *step);
        double ascent = nf_ldl_solve(information, step), length = 1;
        if (!isfinite(ascent))
            break;
        fit.converged = nf_dot(step, step, terms) < SETTLED * SETTLED;
        nf_add_multiple(fit.coefficients, 1, step, terms);
        for (int halving = 0; !fit.converged && halving < MOST_HALVINGS; halving++) {
            find_gradient(window, fit.coefficients, gradient);
            if (nf_dot(gradient, step, terms) > -ascent / 2)
                break;
            nf_add_multiple(fit.coefficients, -(length /= 2), step, terms);
        }
    }
    memcpy(step, window->at, terms * sizeof *step);
    fit.value = nf_dot(fit.coefficients, window->at, terms);
    fit.leverage = nf_link_variance(window->family, fit.value) * nf_ldl_solve(information, step);
    return fit;
}

nf_link_fit nf_maximise_window(const nf_link_window *window) {
    const double *ones = window->basis[0];
    double *y = window->y, least = INFINITY, greatest = 0;
    for (size_t i = 0; i < window->count; i++)
        least = NF_MIN(least, y[i]), greatest = NF_MAX(greatest, y[i]);
    double mean = window->loops->dot(window->w, y, ones, window->count) /
                  window->loops->dot(window->w, ones, ones, window->count);
    if (!(mean > 0) || (window->family == NF_BINOMIAL && (least == 1 || mean >= 1)))
        return (nf_link_fit){.value = mean > 0 ? NF_ENDLESS_LINK : -NF_ENDLESS_LINK};
    nf_link_fit fit = climb(window, mean);
    if (fit.converged)
        return fit;
    for (size_t i = 0; i < window->count; i++)
        y[i] += SEPARATED_SHARE / (double)window->count * (mean - y[i]);
    fit = climb(window, mean);
    fit.value = fmin(fit.value, nf_link(window->family, greatest));
    fit.converged = false;
    return fit;
}
