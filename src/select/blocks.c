#include "select/blocks.h"

#include "base/sort.h"
#include "base/vector.h"
#include "errors/distinct.h"
#include "linalg/symmetric.h"

enum { MOST_TERMS = NF_MOST_BLOCK_DEGREE + 1, MOST_POWERS = 2 * NF_MOST_BLOCK_DEGREE + 1 };
enum { MOST_CUTS = NF_MOST_BLOCKS * (NF_MOST_BLOCKS + 1) / 2 + 1, BATCH = 256 };

/* A term whose pivot falls below this share of its square adds nothing to the lower ones. */
static const double DEPENDENT_TERM = 1e-10;

/* Sums over some rows, in powers of u = (x - middle) / radius, which lies within ±1. */
typedef struct power_sums {
    double least, radius;
    double plain[MOST_POWERS]; /* Σ w u^j */
    double with_y[MOST_TERMS]; /* Σ w u^j y */
    double squares;            /* Σ w y² */
} power_sums;

static power_sums empty_sums(const nf_rows *rows, size_t begin, size_t end) {
    return (power_sums){.least = rows->x[begin], .radius = (rows->x[end - 1] - rows->x[begin]) / 2};
}

/* Adds Σ term and Σ term × y, and multiplies each term by u. */
static void add_power(const vec *u, const vec *y, size_t count, vec *term, double *plain,
                      double *with_y) {
    vec sum[2] = {{0}}, sum_y[2] = {{0}};
    for (size_t i = 0; i < count; i += 2) {
        NF_UNROLL
        for (size_t j = 0; j < 2; j++) {
            sum[j] += term[i + j];
            sum_y[j] += term[i + j] * y[i + j];
            term[i + j] *= u[i + j];
        }
    }
    *plain += vec_sum(sum[0] + sum[1]);
    *with_y += vec_sum(sum_y[0] + sum_y[1]);
}

static power_sums sum_rows(const nf_rows *rows, size_t begin, size_t end, double center,
                           int degree) {
    power_sums sums = empty_sums(rows, begin, end);
    double scale = sums.radius > 0 ? 1 / sums.radius : 0, unused = 0;
    for (size_t start = begin; start < end; start += BATCH) {
        vec u[BATCH / NF_LANES], y[BATCH / NF_LANES], term[BATCH / NF_LANES], squares = {0};
        size_t count = 0;
        for (size_t i = start; i < NF_MIN(end, start + BATCH) || count % 2;
             i += NF_LANES, count++) {
            size_t at = NF_MIN(i, end), left = end - at;
            u[count] = (vec_load_some(rows->x + at, left, sums.least) - sums.least) * scale - 1;
            y[count] = vec_load_some(rows->y + at, left, center) - center;
            term[count] = rows->w ? vec_load_some(rows->w + at, left, 0)
                                  : vec_keep(vec_lanes() < (double)left, vec_all(1));
            squares += term[count] * y[count] * y[count];
        }
        sums.squares += vec_sum(squares);
        for (int j = 0; j <= 2 * degree; j++)
            add_power(u, y, count, term, &sums.plain[j], j <= degree ? &sums.with_y[j] : &unused);
    }
    return sums;
}

/* Adds the sums of a part of the block, whose u becomes shift + scale × u. */
static void add_part(power_sums *block, const power_sums *part, int degree) {
    double unit = block->radius > 0 ? 1 / block->radius : 0;
    double scale = part->radius * unit, shift = (part->least - block->least) * unit + scale - 1;
    double binomial[MOST_POWERS] = {1};
    for (int j = 0; j <= 2 * degree; j++) {
        for (int k = j; j > 0 && k >= 0; k--)
            binomial[k] = shift * binomial[k] + (k ? scale * binomial[k - 1] : 0);
        for (int k = 0; k <= j; k++) {
            block->plain[j] += binomial[k] * part->plain[k];
            if (j <= degree)
                block->with_y[j] += binomial[k] * part->with_y[k];
        }
    }
    block->squares += part->squares;
}

/* Solves the normal equations, and gives the residual sum of squares. */
static double solve(const power_sums *sums, int degree, double coefficient[MOST_TERMS]) {
    double entries[MOST_TERMS * MOST_TERMS], least_pivot[MOST_TERMS];
    nf_matrix gram = {entries, (size_t)degree + 1, MOST_TERMS};
    for (size_t j = 0; j < gram.size; j++) {
        coefficient[j] = sums->with_y[j];
        least_pivot[j] = DEPENDENT_TERM * sums->plain[j + j];
        memcpy(nf_matrix_row(gram, j), sums->plain + j, (j + 1) * sizeof *entries);
    }
    nf_ldl_factor(gram, least_pivot);
    double residual = sums->squares - nf_ldl_solve(gram, coefficient);
    return fmax(residual, DBL_EPSILON * sums->squares);
}

/* Adds the block's residual sum of squares to `noise`, and its sums to the two means. */
static void add_block(const power_sums *sums, int degree, double range, nf_block_fit *fit) {
    double coefficient[MOST_TERMS] = {0}, derivative[3];
    fit->noise += solve(sums, degree, coefficient);
    fit->weight += sums->plain[0];
    fit->squares += sums->squares;
    if (sums->radius == 0)
        return;
    /* Derivative r is a quadratic in u, and derivative r + 2 a constant. */
    int order = degree - 2;
    double unit = range / sums->radius;
    for (int j = 0; j < 3; j++) {
        derivative[j] = coefficient[order + j];
        for (int k = 1; k <= order; k++)
            derivative[j] *= (j + k) * unit;
    }
    for (int j = 0; j < 3; j++) {
        fit->cross += 2 * derivative[2] * unit * unit * derivative[j] * sums->plain[j];
        for (int k = 0; k < 3; k++)
            fit->roughness += derivative[j] * derivative[k] * sums->plain[j + k];
    }
}

/* Where a block starts. Tied rows stay together, so that their order does not matter. */
static size_t block_begin(const nf_rows *rows, size_t blocks, size_t block) {
    if (block == blocks)
        return rows->n;
    return nf_count_below(rows->x, rows->n, rows->x[rows->n / blocks * block]);
}

/* The start of every block of every division, ascending, then the row count. Gives the parts. */
static size_t list_cuts(const nf_rows *rows, size_t most_blocks, size_t cut[MOST_CUTS]) {
    size_t parts = 0;
    for (cut[0] = 0; cut[parts] < rows->n; parts++) {
        cut[parts + 1] = rows->n;
        for (size_t blocks = 2; blocks <= most_blocks; blocks++) {
            for (size_t block = 1; block < blocks; block++) {
                size_t begin = block_begin(rows, blocks, block);
                if (begin > cut[parts] && begin < cut[parts + 1])
                    cut[parts + 1] = begin;
            }
        }
    }
    return parts;
}

nf_block_fit nf_fit_blocks(const nf_rows *rows, int degree, size_t most_blocks) {
    size_t cut[MOST_CUTS], parts = list_cuts(rows, most_blocks, cut);
    double center = rows->y[rows->n / 2], range = rows->x[rows->n - 1] - rows->x[0];
    power_sums part[MOST_CUTS];
    for (size_t i = 0; i < parts; i++)
        part[i] = sum_rows(rows, cut[i], cut[i + 1], center, degree);

    nf_block_fit best = {0};
    double n = (double)rows->n, terms = degree + 1, finest_noise = NAN, least_score = INFINITY;
    for (size_t blocks = most_blocks; blocks >= 1; blocks--) {
        nf_block_fit fit = {.center = center};
        for (size_t block = 0, i = 0; block < blocks; block++) {
            size_t end = block_begin(rows, blocks, block + 1);
            if (i == parts || end == cut[i])
                continue;
            power_sums sums = empty_sums(rows, cut[i], end);
            for (; i < parts && cut[i] < end; i++)
                add_part(&sums, &part[i], degree);
            add_block(&sums, degree, range, &fit);
        }
        double used = terms * (double)blocks, squares = fit.noise;
        fit.noise = n > used ? squares / (n - used) : NAN;
        finest_noise = blocks == most_blocks ? fit.noise : finest_noise;
        double score = squares / finest_noise + 2 * used;
        if (!(score > least_score)) {
            least_score = score;
            best = fit;
        }
    }
    best.roughness /= best.weight;
    best.cross /= best.weight;
    return best;
}
