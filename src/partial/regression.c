#include "partial/regression.h"

#include "base/parallel.h"
#include "linalg/products.h"
#include "partial/loops.h"

enum { ROWS_IN_CACHE = 512 };

/* A column is explained once this share of its squares is left. The effects are found less exactly
 * than the sums. */
static const double EXPLAINED = 1e-11, EXPLAINED_WITH_EFFECTS = 1e-7;

nf_code nf_new_matrix(nf_run *run, size_t rows, size_t columns, nf_matrix *matrix) {
    *matrix = (nf_matrix){.size = rows, .stride = columns};
    NF_NEW(run, matrix->values, rows * columns);
    memset(matrix->values, 0, rows * columns * sizeof *matrix->values);
    return NF_OK;
}

static inline double weight_of(const nf_regression *regression, size_t row) {
    return regression->w ? regression->w[row] : 1;
}

static void mirror_lower(nf_matrix matrix) {
    for (size_t j = 0; j < matrix.size; j++)
        for (size_t k = 0; k < j; k++)
            nf_matrix_row(matrix, k)[j] = nf_matrix_row(matrix, j)[k];
}

static void sum_hats(const nf_regression *regression, nf_matrix gram) {
    const nf_hats *hats = regression->hats;
    for (size_t i = 0; i < regression->n; i++) {
        size_t left = hats->left[i];
        double right = hats->share[i], w = weight_of(regression, i);
        nf_matrix_row(gram, left)[left] += w * (1 - right) * (1 - right);
        nf_matrix_row(gram, left + 1)[left] += w * right * (1 - right);
        nf_matrix_row(gram, left + 1)[left + 1] += w * right * right;
        for (size_t j = 0; j <= regression->controls; j++) {
            double *pair = nf_matrix_row(gram, regression->hat_count + j) + left;
            double weighted = w * regression->columns[j][i];
            pair[0] += weighted * (1 - right), pair[1] += weighted * right;
        }
    }
}

static void sum_controls(const nf_regression *regression, nf_matrix gram) {
    for (size_t begin = 0; begin < regression->n; begin += ROWS_IN_CACHE) {
        size_t count = NF_MIN(ROWS_IN_CACHE, regression->n - begin);
        for (size_t j = 0; j <= regression->controls; j++) {
            double *row = nf_matrix_row(gram, regression->hat_count + j) + regression->hat_count;
            double weighted[ROWS_IN_CACHE];
            const double *own = regression->columns[j] + begin;
            if (regression->w)
                nf_multiply(weighted, own, regression->w + begin, count);
            for (size_t k = 0; k <= j; k++)
                row[k] +=
                    nf_dot(regression->w ? weighted : own, regression->columns[k] + begin, count);
        }
    }
}

/* Each level's weighted sums of one block of columns. */
static void sum_levels(const nf_regression *regression, size_t first, nf_lanes *levels) {
    const nf_effects *effects = regression->effects;
    const nf_hats *hats = regression->hats;
    size_t from = NF_MAX(first, regression->hat_count),
           end = NF_MIN(first + NF_BLOCK, regression->width);
    memset(levels, 0, effects->levels * sizeof *levels);
    for (size_t i = 0; i < regression->n; i++) {
        size_t lane = hats->left[i] - first; /* wraps round below the block */
        if (from >= end && lane >= NF_BLOCK && lane + 1 != 0)
            continue;
        double w = weight_of(regression, i);
        for (size_t s = 0; s < effects->sets; s++) {
            double *sums = (double *)&levels[nf_level_of(effects, s, i)];
            if (lane < NF_BLOCK)
                sums[lane] += w * (1 - hats->share[i]);
            if (lane + 1 < NF_BLOCK)
                sums[lane + 1] += w * hats->share[i];
            for (size_t j = from; j < end; j++)
                sums[j - first] += w * regression->columns[j - regression->hat_count][i];
        }
    }
}

typedef struct absorbing {
    const nf_regression *regression;
    nf_lanes *sums; /* as regression->absorbed, before they are solved for */
} absorbing;

static nf_code sum_block(nf_run *worker, void *job, size_t block) {
    (void)worker;
    const absorbing *all = job;
    sum_levels(all->regression, block * NF_BLOCK,
               all->sums + block * all->regression->effects->levels);
    return NF_OK;
}

/* Finds one block's effects, and its columns of the Gram matrix from the diagonal down. */
static nf_code absorb_block(nf_run *worker, void *job, size_t block) {
    const absorbing *all = job;
    const nf_regression *regression = all->regression;
    const nf_effects *effects = regression->effects;
    size_t first = block * NF_BLOCK, width = regression->width, count = effects->levels;
    nf_lanes *levels = regression->absorbed + block * count, mean = {0}, explained[NF_BLOCK];
    memcpy(levels, all->sums + block * count, count * sizeof *levels);
    double total = 0;
    for (size_t level = 0; level < effects->set[0].count; level++)
        mean += levels[level], total += effects->totals[level];
    NF_TRY(nf_effects_solve(worker, effects, levels));
    mean *= 1 / total;
    for (size_t level = 0; level < effects->set[0].count; level++)
        levels[level] -= mean;
    for (size_t j = first; j < width; j++) {
        if (j % NF_BLOCK == 0)
            NF_CHOOSE(worker, &nf_effect_loops)
                ->cross(all->sums + j / NF_BLOCK * count, levels, count, explained);
        for (size_t k = first; k < first + NF_BLOCK && k <= j; k++)
            nf_matrix_row(regression->gram, j)[k] =
                nf_matrix_row(regression->plain_gram, j)[k] - explained[j % NF_BLOCK][k - first];
    }
    return NF_OK;
}

nf_code nf_regression_sum(nf_run *run, nf_regression *regression) {
    static const double NANOSECONDS_PER_ROW = 5;
    regression->hat_count = regression->hats ? nf_hat_count(regression->hats) : 0;
    size_t width = regression->width = regression->hat_count + regression->controls + 1;
    NF_TRY(nf_new_matrix(run, width, width, &regression->plain_gram));
    if (regression->hats)
        sum_hats(regression, regression->plain_gram);
    sum_controls(regression, regression->plain_gram);
    mirror_lower(regression->plain_gram);
    regression->gram = regression->plain_gram;
    if (!regression->effects || !regression->hats)
        return NF_OK;
    size_t blocks = nf_padded_width(regression) / NF_BLOCK;
    NF_TRY(nf_new_matrix(run, width, width, &regression->gram));
    NF_NEW(run, regression->absorbed, blocks * regression->effects->levels);
    nf_block *mark = nf_mark(run);
    absorbing all = {regression, NULL};
    double nanoseconds = NANOSECONDS_PER_ROW * (double)(blocks * regression->n);
    NF_NEW(run, all.sums, blocks * regression->effects->levels);
    NF_TRY(nf_parallel(run, blocks, nanoseconds, sum_block, &all));
    NF_TRY(nf_parallel(run, blocks, nanoseconds, absorb_block, &all));
    nf_release(run, mark);
    mirror_lower(regression->gram);
    return NF_OK;
}

nf_code nf_factor_columns(nf_run *run, const nf_regression *regression, nf_matrix gram, size_t size,
                          const bool *excluded, nf_matrix *factors, size_t *kept) {
    double *least;
    NF_TRY(nf_new_matrix(run, size, size, factors));
    NF_NEW(run, least, size);
    for (size_t j = 0; j < size; j++) {
        memcpy(nf_matrix_row(*factors, j), nf_matrix_row(gram, j), size * sizeof(double));
        least[j] = excluded && excluded[j]
                       ? INFINITY
                       : (regression->effects ? EXPLAINED_WITH_EFFECTS : EXPLAINED) *
                             nf_matrix_row(regression->plain_gram, j)[j];
    }
    *kept = nf_ldl_factor(*factors, least);
    return NF_OK;
}

void nf_residual_combination(const nf_regression *regression, nf_matrix factors, size_t column,
                             double *combination) {
    for (size_t j = 0; j < regression->width; j++)
        combination[j] = j < factors.size ? -nf_matrix_row(regression->gram, column)[j] : 0;
    nf_ldl_solve(factors, combination);
    combination[column] = 1;
}

nf_code nf_combine(nf_run *run, const nf_regression *regression, const double *combination,
                   double *values) {
    for (size_t i = 0; i < regression->n; i++)
        values[i] = regression->hats ? nf_spline_at_row(regression->hats, combination, i) : 0;
    for (size_t j = 0; j <= regression->controls; j++)
        if (combination[regression->hat_count + j] != 0)
            nf_add_multiple(values, combination[regression->hat_count + j], regression->columns[j],
                            regression->n);
    const nf_effects *effects = regression->effects;
    if (!effects)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    nf_matrix effect;
    NF_TRY(nf_new_matrix(run, 1, effects->levels, &effect));
    for (size_t first = 0; first < regression->width; first += NF_BLOCK) {
        const nf_lanes *levels = regression->absorbed + first / NF_BLOCK * effects->levels;
        for (size_t level = 0; level < effects->levels; level++)
            for (size_t j = first; j < NF_MIN(first + NF_BLOCK, regression->width); j++)
                effect.values[level] += combination[j] * levels[level][j - first];
    }
    for (size_t s = 0; s < effects->sets; s++)
        for (size_t i = 0; i < regression->n; i++)
            values[i] -= effect.values[nf_level_of(effects, s, i)];
    nf_release(run, mark);
    return NF_OK;
}

typedef struct scoring {
    const nf_regression *regression;
    const double *errors;
    const uint32_t *unit;
    nf_matrix scores;
} scoring;

static nf_code score_block(nf_run *worker, void *job, size_t block) {
    const scoring *all = job;
    const nf_effects *effects = all->regression->effects;
    NF_CHOOSE(worker, &nf_effect_loops)
        ->take_scores(effects, all->regression->absorbed + block * effects->levels, all->errors,
                      all->unit, (nf_lanes *)all->scores.values + block,
                      all->scores.stride / NF_BLOCK);
    return NF_OK;
}

nf_code nf_add_scores(nf_run *run, const nf_regression *regression, const double *errors,
                      const uint32_t *unit, nf_matrix scores) {
    const nf_hats *hats = regression->hats;
    for (size_t i = 0; i < regression->n; i++) {
        double *score = nf_matrix_row(scores, unit[i]);
        if (hats) {
            score[hats->left[i]] += errors[i] * (1 - hats->share[i]);
            score[hats->left[i] + 1] += errors[i] * hats->share[i];
        }
        for (size_t j = 0; j < regression->controls; j++)
            score[regression->hat_count + j] += errors[i] * regression->columns[j][i];
    }
    size_t blocks = regression->effects ? nf_chunk_count(regression->width - 1, NF_BLOCK) : 0;
    return nf_parallel(run, blocks, 3.0 * (double)(blocks * regression->n), score_block,
                       &(scoring){regression, errors, unit, scores});
}
