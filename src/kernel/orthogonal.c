#include "kernel/orthogonal.h"

#include <string.h>

/* Two successive π, each by its coefficients of 1, u, u², ... */
typedef struct expansion {
    double now[NF_MOST_TERMS + 1], before[NF_MOST_TERMS + 1];
} expansion;

static void advance(expansion *pi, const nf_dual_polynomial *dual, int k) {
    for (int j = k + 1; j >= 0; j--) {
        double next =
            (j ? pi->now[j - 1] : 0) - dual->shift[k] * pi->now[j] - dual->ratio[k] * pi->before[j];
        pi->before[j] = pi->now[j];
        pi->now[j] = next;
    }
}

nf_dual_polynomial nf_dual_fit(const double *node, const double *weight, size_t count, int degree,
                               int deriv, double *values, double *scratch) {
    nf_dual_polynomial dual = {.degree = degree};
    expansion pi = {.now = {1}};
    double *now = scratch, *before = scratch + count, last_norm = 1, factorial = 1;
    for (int j = 2; j <= deriv; j++)
        factorial *= j;
    for (size_t i = 0; i < count; i++) {
        now[i] = 1;
        before[i] = values[i] = 0;
    }
    for (int k = 0; k <= degree; k++) {
        double norm = 0, first_moment = 0;
        for (size_t i = 0; i < count; i++) {
            double square = weight[i] * now[i] * now[i];
            norm += square;
            first_moment += square * node[i];
        }
        double shift = dual.shift[k] = first_moment / norm;
        double ratio = dual.ratio[k] = norm / last_norm;
        double coefficient = dual.coefficient[k] = factorial * pi.now[deriv] / norm;
        for (size_t i = 0; i < count; i++) {
            double next = (node[i] - shift) * now[i] - ratio * before[i];
            values[i] += coefficient * now[i];
            before[i] = now[i];
            now[i] = next;
        }
        advance(&pi, &dual, k);
        last_norm = norm;
    }
    return dual;
}

double nf_dual_at(const nf_dual_polynomial *dual, double u) {
    double now = 1, before = 0, sum = 0;
    for (int k = 0; k <= dual->degree; k++) {
        double next = (u - dual->shift[k]) * now - dual->ratio[k] * before;
        sum += dual->coefficient[k] * now;
        before = now;
        now = next;
    }
    return sum;
}

void nf_dual_powers(const nf_dual_polynomial *dual, double powers[NF_MOST_TERMS]) {
    expansion pi = {.now = {1}};
    memset(powers, 0, NF_MOST_TERMS * sizeof *powers);
    for (int k = 0; k <= dual->degree; k++) {
        for (int j = 0; j <= k; j++)
            powers[j] += dual->coefficient[k] * pi.now[j];
        advance(&pi, dual, k);
    }
}

void nf_remove_polynomial(const nf_dual_polynomial *dual, const double *node, const double *weight,
                          size_t count, double *y, double *scratch) {
    nf_dual_polynomial pi = *dual;
    for (pi.degree = 0; pi.degree <= dual->degree; pi.degree++) {
        memset(pi.coefficient, 0, sizeof pi.coefficient);
        pi.coefficient[pi.degree] = 1;
        double norm = 0, projection = 0;
        for (size_t i = 0; i < count; i++) {
            scratch[i] = nf_dual_at(&pi, node[i]);
            norm += weight[i] * scratch[i] * scratch[i];
            projection += weight[i] * scratch[i] * y[i];
        }
        for (size_t i = 0; i < count; i++)
            y[i] -= projection / norm * scratch[i];
    }
}
