#include "partial/scores.h"

#include "linalg/products.h"

/* A variance from this many sums is good to 6%, and its root to 3%. */
enum { MOST_POOLED = 512 };

nf_code nf_add_clusters(nf_run *run, const double *labels, size_t rows, nf_units *units) {
    nf_groups groups;
    NF_TRY(nf_groups_find(run, labels, rows, &groups));
    if (groups.count < 2)
        return nf_fail(run, NF_BAD_DATA,
                       "cluster has only one value, so nothing shows how the errors vary");
    units->set[units->sets].count = groups.count, units->set[units->sets].of = groups.of;
    if (++units->sets != 2)
        return NF_OK;
    double *crossed;
    NF_NEW(run, crossed, rows);
    for (size_t i = 0; i < rows; i++)
        crossed[i] = (double)units->set[0].of[i] * (double)groups.count + groups.of[i];
    return nf_add_clusters(run, crossed, rows, units);
}

nf_code nf_cut_stretches(nf_run *run, const uint32_t *period, size_t periods, size_t rows,
                         size_t count, nf_units *units) {
    uint32_t *of;
    NF_NEW(run, of, rows);
    for (size_t i = 0; i < rows; i++)
        of[i] = (uint32_t)((uint64_t)period[i] * count / periods);
    *units = (nf_units){1, {{count, of}}};
    return NF_OK;
}

static bool is_nested(const nf_groups *levels, const uint32_t *cluster) {
    for (size_t level = 0; level < levels->count; level++)
        for (size_t i = levels->first[level] + 1; i < levels->first[level + 1]; i++)
            if (cluster[levels->members[i]] != cluster[levels->members[i - 1]])
                return false;
    return true;
}

size_t nf_count_effects(const nf_effects *effects, const nf_units *units) {
    size_t count = 0;
    for (size_t s = 0; effects && s < effects->sets; s++) {
        bool nested = false;
        for (size_t way = 0; way < NF_MIN(units->sets, 2); way++)
            nested = nested || is_nested(&effects->set[s], units->set[way].of);
        count += nested ? 0 : effects->set[s].count - 1;
    }
    return count;
}

/* Rows of different curves stay apart, so that independent curves come out so. */
static void deal_rows(const nf_regression *regression, size_t count, uint32_t *unit) {
    const nf_hats *hats = regression->hats;
    size_t curves = hats && count < regression->n ? hats->curves : 1, each = count / curves;
    uint32_t dealt[NF_MAX_CONTRASTED] = {0};
    for (size_t i = 0; i < regression->n; i++) {
        size_t curve = curves > 1 ? hats->left[i] / hats->knots : 0;
        unit[i] = (uint32_t)(curve * each + dealt[curve]);
        dealt[curve] = dealt[curve] + 1 == each ? 0 : dealt[curve] + 1;
    }
}

nf_code nf_find_scores(nf_run *run, const nf_regression *regression, const nf_units *units,
                       const double *residuals, size_t rank, bool pooled, nf_scores *scores) {
    size_t n = regression->n, sets = NF_MAX(units->sets, 1), counts[3], total = 0;
    size_t most =
        !pooled ? n
                : MOST_POOLED *
                      (units->sets || !regression->hats ? 1 : NF_MIN(regression->hats->curves, 4));
    double left = (double)n - (double)rank;
    double clusters = INFINITY;
    for (size_t s = 0; s < sets; s++) {
        counts[s] = NF_MIN(most, units->sets ? units->set[s].count : n);
        total += counts[s];
        clusters = units->sets ? fmin(clusters, (double)units->set[s].count) : clusters;
    }
    size_t width = regression->effects ? nf_padded_width(regression) : regression->width;
    NF_TRY(nf_new_matrix(run, total, width, &scores->values));
    NF_NEW(run, scores->factor, total);
    scores->first_set = counts[0];
    scores->df = units->sets ? clusters - 1 : fmax(1, left);
    double factor = left < 1      ? NAN
                    : units->sets ? clusters / (clusters - 1) * (double)(n - 1) / left
                                  : (double)n / left;

    nf_block *mark = nf_mark(run);
    uint32_t *unit;
    double *errors = NULL;
    NF_NEW(run, unit, n);
    if (regression->w) {
        NF_NEW(run, errors, n);
        nf_multiply(errors, residuals, regression->w, n);
    }
    for (size_t s = 0, start = 0; s < sets; start += counts[s++]) {
        if (!units->sets)
            deal_rows(regression, counts[s], unit);
        for (size_t i = 0; units->sets && i < n; i++)
            unit[i] = units->set[s].of[i] % (uint32_t)counts[s];
        NF_TRY(nf_add_scores(run, regression, errors ? errors : residuals, unit,
                             (nf_matrix){nf_matrix_row(scores->values, start), counts[s], width}));
        for (size_t u = start; u < start + counts[s]; u++)
            scores->factor[u] = s == 2 ? -factor : factor;
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_coefficient_covariance(nf_run *run, const nf_scores *scores, nf_matrix factors,
                                  size_t size, nf_matrix *covariance) {
    NF_TRY(nf_new_matrix(run, size, size, covariance));
    nf_block *mark = nf_mark(run);
    nf_matrix meat, half;
    size_t all = factors.size;
    NF_TRY(nf_new_matrix(run, all, all, &meat));
    NF_TRY(nf_new_matrix(run, size, all, &half));
    for (size_t u = 0; u < scores->values.size; u++) {
        const double *score = nf_matrix_row(scores->values, u);
        for (size_t j = 0; j < all; j++)
            if (score[j] != 0)
                nf_add_multiple(nf_matrix_row(meat, j), scores->factor[u] * score[j], score, j + 1);
    }
    for (size_t j = 0; j < all; j++)
        for (size_t k = 0; k < j; k++)
            nf_matrix_row(meat, k)[j] = nf_matrix_row(meat, j)[k];
    for (size_t j = 0; j < all; j++) {
        nf_ldl_solve(factors, nf_matrix_row(meat, j));
        for (size_t k = 0; k < size; k++)
            nf_matrix_row(half, k)[j] = nf_matrix_row(meat, j)[k];
    }
    for (size_t k = 0; k < size; k++) {
        nf_ldl_solve(factors, nf_matrix_row(half, k));
        memcpy(nf_matrix_row(*covariance, k), nf_matrix_row(half, k), size * sizeof(double));
    }
    nf_release(run, mark);
    return NF_OK;
}

double nf_bilinear(nf_matrix matrix, const double *a, size_t a_start, const double *b,
                   size_t b_start, size_t size) {
    double sum = 0;
    for (size_t j = 0; j < size; j++)
        if (a[j] != 0)
            sum += a[j] * nf_dot(nf_matrix_row(matrix, a_start + j) + b_start, b, size);
    return sum;
}
