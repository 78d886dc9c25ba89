#include "linalg/orthogonal.h"

#include "linalg/products.h"

/* A polynomial that is 1e-13 of the one before it is mostly rounding error. */
static const double LEAST_NORM_RATIO = 1e-26;
/* Even nodes from 0 to 1 give 1/16. Far less, as after an outlying one, spoils the recurrence. */
static const double SAFE_NORM_RATIO = 0.01;

static void remove_terms(const nf_orthogonal *basis, size_t terms, double *values, double *powers) {
    if (powers)
        memset(powers, 0, terms * sizeof *powers);
    for (size_t j = 0; j < terms; j++) {
        double share =
            nf_sum_products(basis->weight, values, basis->value[j], basis->count) / basis->norm[j];
        nf_add_multiple(values, -share, basis->value[j], basis->count);
        if (powers)
            nf_add_multiple(powers, share, basis->power[j], j + 1);
    }
}

void nf_orthogonal_remove(const nf_orthogonal *basis, double *values, double *powers) {
    remove_terms(basis, basis->terms, values, powers);
}

/* Forms π_(j+1). */
static void extend(nf_orthogonal *basis, size_t j) {
    size_t count = basis->count;
    double *next = basis->value[j + 1], *power = basis->power[j + 1];
    nf_multiply(next, basis->node, basis->value[j], count);
    double shift = nf_sum_products(basis->weight, next, basis->value[j], count) / basis->norm[j];
    double ratio = j ? basis->norm[j] / basis->norm[j - 1] : 0;
    nf_add_multiple(next, -shift, basis->value[j], count);
    if (j)
        nf_add_multiple(next, -ratio, basis->value[j - 1], count);
    power[j + 1] = 1;
    for (size_t k = 0; k <= j; k++)
        power[k] = (k ? basis->power[j][k - 1] : 0) - shift * basis->power[j][k] -
                   (k < j ? ratio * basis->power[j - 1][k] : 0);
    basis->recurrence.shift[j] = shift;
    basis->recurrence.ratio[j] = ratio;
    basis->norm[j + 1] = nf_sum_products(basis->weight, next, next, count);
}

/* Takes out of π_j what rounding has left in it of the lower polynomials. */
static void reorthogonalize(nf_orthogonal *basis, size_t j) {
    double lower[NF_ORTHOGONAL_TERMS];
    remove_terms(basis, j, basis->value[j], lower);
    nf_add_multiple(basis->power[j], -1, lower, j);
    basis->norm[j] = nf_sum_products(basis->weight, basis->value[j], basis->value[j], basis->count);
}

bool nf_orthogonalize(const double *node, const double *weight, size_t count, int degree,
                      double *storage, nf_orthogonal *basis) {
    *basis = (nf_orthogonal){count,  (size_t)degree + 1, node,
                             weight, .value = {storage}, .power = {{1}}};
    size_t i = 0;
    for (; i + NF_LANES <= count; i += NF_LANES)
        vec_store(storage + i, vec_all(1));
    for (; i < count; i++)
        storage[i] = 1;
    basis->norm[0] = nf_dot(weight, storage, count);
    bool cancelled = false, sound = true;
    for (size_t j = 1; j < basis->terms; j++) {
        basis->value[j] = storage + j * count;
        extend(basis, j - 1);
        cancelled |= basis->norm[j] < SAFE_NORM_RATIO * basis->norm[j - 1];
        if (cancelled)
            reorthogonalize(basis, j);
        sound &= basis->norm[j] > LEAST_NORM_RATIO * basis->norm[j - 1];
    }
    return sound;
}

void nf_orthogonal_weights(const nf_orthogonal *basis, int order, double factor, double *weights) {
    memset(weights, 0, basis->count * sizeof *weights);
    for (size_t j = (size_t)order; j < basis->terms; j++)
        nf_add_multiple(weights, factor * basis->power[j][order] / basis->norm[j], basis->value[j],
                        basis->count);
    nf_multiply(weights, weights, basis->weight, basis->count);
}

nf_dual nf_orthogonal_dual(const nf_orthogonal *basis, int order, double factor) {
    nf_dual dual = {.degree = (int)basis->terms - 1, .recurrence = basis->recurrence};
    for (size_t j = (size_t)order; j < basis->terms; j++) {
        dual.coefficient[j] = factor * basis->power[j][order] / basis->norm[j];
        nf_add_multiple(dual.power, dual.coefficient[j], basis->power[j], j + 1);
    }
    return dual;
}

double nf_dual_value(const nf_dual *dual, double u) {
    double now = 1, before = 0, sum = 0;
    for (int j = 0; j <= dual->degree; j++) {
        double next = (u - dual->recurrence.shift[j]) * now - dual->recurrence.ratio[j] * before;
        sum += dual->coefficient[j] * now;
        before = now;
        now = next;
    }
    return sum;
}
