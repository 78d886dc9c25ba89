#include "linalg/symmetric.h"

#include "linalg/products.h"

/* Convergence is quadratic, so ten sweeps are seldom needed. */
enum { MOST_SWEEPS = 30 };

/* value - Σ a b. Most systems are too small to repay vectors. */
NF_INLINE double less_products(double value, const double *a, const double *b, size_t count) {
    if (count >= NF_SUM_STEP)
        return value - nf_dot(a, b, count);
    for (size_t i = 0; i < count; i++)
        value -= a[i] * b[i];
    return value;
}

NF_INLINE size_t factor(nf_matrix matrix, const double *least_pivot) {
    size_t kept = 0;
    NF_UNROLL_FEW
    for (size_t j = 0; j < matrix.size; j++) {
        double *row = nf_matrix_row(matrix, j), pivot = row[j];
        for (size_t k = 1; k < j; k++)
            row[k] = less_products(row[k], row, nf_matrix_row(matrix, k), k);
        for (size_t k = 0; k < j; k++) {
            double scaled = row[k];
            row[k] *= nf_matrix_row(matrix, k)[k];
            pivot -= scaled * row[k];
        }
        bool keep = !least_pivot || pivot > least_pivot[j];
        /* A pivot that cancels to exactly 0 is as good as its rounding error. */
        row[j] = keep ? 1 / (pivot != 0 ? pivot : DBL_EPSILON * row[j]) : 0;
        kept += keep;
    }
    return kept;
}

NF_INLINE double solve(nf_matrix factors, double *b) {
    double quadratic_form = 0;
    for (size_t j = 1; j < factors.size; j++)
        b[j] = less_products(b[j], nf_matrix_row(factors, j), b, j);
    for (size_t j = 0; j < factors.size; j++) {
        double scaled = b[j] * nf_matrix_row(factors, j)[j];
        quadratic_form += b[j] * scaled;
        b[j] = scaled;
    }
    for (size_t j = factors.size; j-- > 1;)
        nf_add_multiple(b, -b[j], nf_matrix_row(factors, j), j);
    return quadratic_form;
}

/* Lines and parabolas are solved once for each target, so their sizes are made constants. */
#define WITH_SIZE(function, matrix, argument)                                                      \
    ((matrix).size == 2   ? function((nf_matrix){(matrix).values, 2, (matrix).stride}, argument)   \
     : (matrix).size == 3 ? function((nf_matrix){(matrix).values, 3, (matrix).stride}, argument)   \
                          : function(matrix, argument))

size_t nf_ldl_factor(nf_matrix matrix, const double *least_pivot) {
    return WITH_SIZE(factor, matrix, least_pivot);
}

double nf_ldl_solve(nf_matrix factors, double *b) {
    return WITH_SIZE(solve, factors, b);
}

/* Of two runs of `count` numbers that are `step` apart. */
NF_INLINE void rotate(double *a, double *b, size_t count, size_t step, double cosine, double sine) {
    for (size_t i = 0; i < count * step; i += step) {
        double first = a[i], second = b[i];
        a[i] = cosine * first - sine * second;
        b[i] = sine * first + cosine * second;
    }
}

void nf_diagonalize(nf_matrix matrix, double negligible, double *carried, size_t width) {
    bool rotated = true;
    for (int sweep = 0; rotated && sweep < MOST_SWEEPS; sweep++) {
        rotated = false;
        for (size_t j = 1; j < matrix.size; j++)
            for (size_t k = 0; k < j; k++) {
                double *row = nf_matrix_row(matrix, j), *other = nf_matrix_row(matrix, k);
                if (fabs(row[k]) <= negligible)
                    continue;
                double ratio = (other[k] - row[j]) / (2 * row[k]);
                double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
                double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
                rotate(row, other, matrix.size, 1, cosine, sine);
                rotate(matrix.values + j, matrix.values + k, matrix.size, matrix.stride, cosine,
                       sine);
                rotate(carried + j * width, carried + k * width, width, 1, cosine, sine);
                rotated = true;
            }
    }
}
