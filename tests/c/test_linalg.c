#include "support/check.h"

#include <string.h>

#include "base/random.h"
#include "linalg/symmetric.h"

enum { MOST = 70, STRIDE = MOST + 3 };

static double gram[MOST][STRIDE], work[MOST][STRIDE], vectors[MOST][STRIDE];

/* XᵀX for a random X in which column `copy`, if there is one, repeats column 0. */
static nf_matrix draw_gram(size_t size, size_t copy) {
    nf_random random = {size};
    memset(gram, 0, sizeof gram);
    for (size_t i = 0; i < 2 * size + 3; i++) {
        double x[MOST];
        for (size_t j = 0; j < size; j++)
            x[j] = j && j == copy ? x[0] : nf_random_normal(&random);
        for (size_t j = 0; j < size; j++)
            for (size_t k = 0; k < size; k++)
                gram[j][k] += x[j] * x[k];
    }
    memcpy(work, gram, sizeof work);
    return (nf_matrix){(double *)work, size, STRIDE};
}

static double dot(const double *a, const double *b, size_t size) {
    double sum = 0;
    for (size_t k = 0; k < size; k++)
        sum += a[k] * b[k];
    return sum;
}

TEST(solutions_satisfy_their_equations) {
    for (size_t size = 1; size <= MOST; size += 3) {
        nf_matrix matrix = draw_gram(size, 0);
        assert_int_equal(nf_ldl_factor(matrix, NULL), size);
        double b[MOST], solution[MOST];
        for (size_t j = 0; j < size; j++)
            b[j] = solution[j] = cos((double)j);
        double form = nf_ldl_solve(matrix, solution);
        assert_near(form, dot(b, solution, size), 1e-13);
        for (size_t j = 0; j < size; j++)
            assert_near(dot(gram[j], solution, size), b[j], 1e-12);
    }
}

TEST(a_dependent_unknown_is_left_out) {
    enum { SIZE = 12, COPY = 4 };
    nf_matrix matrix = draw_gram(SIZE, COPY);
    double least[SIZE], solution[SIZE];
    for (size_t j = 0; j < SIZE; j++)
        least[j] = 1e-10 * gram[j][j], solution[j] = gram[j][COPY] + gram[j][7];
    assert_int_equal(nf_ldl_factor(matrix, least), SIZE - 1);
    nf_ldl_solve(matrix, solution);
    for (size_t j = 0; j < SIZE; j++)
        assert_near(solution[j], j == 0 || j == 7, j == COPY ? 0 : 1e-12);
}

TEST(eigenvalues_belong_to_their_vectors) {
    for (size_t size = 1; size <= MOST; size += 23) {
        nf_matrix matrix = draw_gram(size, 0);
        memset(vectors, 0, sizeof vectors);
        for (size_t j = 0; j < size; j++)
            vectors[j][j] = 1;
        nf_diagonalize(matrix, 1e-13, (double *)vectors, STRIDE);
        for (size_t j = 0; j < size; j++) {
            for (size_t k = 0; k < size; k++)
                assert_near(dot(gram[k], vectors[j], size), work[j][j] * vectors[j][k], 1e-10);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solutions_satisfy_their_equations),
        cmocka_unit_test(a_dependent_unknown_is_left_out),
        cmocka_unit_test(eigenvalues_belong_to_their_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
