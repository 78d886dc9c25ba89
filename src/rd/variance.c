#include "rd/variance.h"

#include "errors/neighbors.h"
#include "linalg/products.h"

/* A leverage this close to 1 leaves a residual of rounding error alone. */
static const double LEAST_SLACK = 1e-10;

enum { MOST_SWEEPS = 30 };
static const uint32_t NO_ROW = UINT32_MAX;

/* What hc2 and hc3 multiply a residual by to undo the fit's pull towards it. */
static double inflation(nf_variance variance, double leverage) {
    double slack = 1 - leverage;
    return slack < LEAST_SLACK ? 0 : variance == NF_HC2 ? 1 / sqrt(slack) : 1 / slack;
}

static bool uses_leverage(const nf_rd_design *design) {
    return design->variance == NF_HC2 || design->variance == NF_HC3;
}

nf_code nf_rd_residuals(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                        const double *values, double **residuals) {
    double *own;
    NF_NEW(run, own, fit->count);
    *residuals = own;
    if (design->variance == NF_NN) {
        nf_neighbor_residuals(design->x + fit->rows.begin, values, fit->count, own);
        return NF_OK;
    }
    memcpy(own, values, fit->count * sizeof *own);
    nf_rd_polynomial_remove(fit, own, NULL);
    if (uses_leverage(design) && !design->cluster)
        for (size_t i = 0; i < fit->count; i++)
            own[i] *= inflation(design->variance, nf_rd_polynomial_leverage(fit, i));
    return NF_OK;
}

/* One cluster's sums, with Q the basis scaled to unit norm and W the weights. */
typedef struct cluster_sums {
    double hat[NF_RD_MOST_TERMS][NF_RD_MOST_TERMS]; /* Qᵀ W Q */
    double weights[NF_RD_MOST_TERMS];               /* Qᵀ ℓ */
    double residuals[NF_RD_MOST_TERMS];             /* Qᵀ W r */
} cluster_sums;

static void rotate(double *a, double *b, double cosine, double sine) {
    double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* Jacobi's rotations make `hat` diagonal, and carry the two vectors into the same axes. */
static void diagonalize(cluster_sums *sums, size_t terms) {
    bool rotated = true;
    for (int sweep = 0; rotated && sweep < MOST_SWEEPS; sweep++) {
        rotated = false;
        for (size_t j = 1; j < terms; j++)
            for (size_t k = 0; k < j; k++) {
                /* The eigenvalues lie between 0 and 1. */
                if (fabs(sums->hat[j][k]) <= DBL_EPSILON)
                    continue;
                double ratio = (sums->hat[k][k] - sums->hat[j][j]) / (2 * sums->hat[j][k]);
                double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
                double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
                for (size_t m = 0; m < terms; m++)
                    rotate(&sums->hat[j][m], &sums->hat[k][m], cosine, sine);
                for (size_t m = 0; m < terms; m++)
                    rotate(&sums->hat[m][j], &sums->hat[m][k], cosine, sine);
                rotate(&sums->weights[j], &sums->weights[k], cosine, sine);
                rotate(&sums->residuals[j], &sums->residuals[k], cosine, sine);
                rotated = true;
            }
    }
}

/* What a cluster's Σ ℓ r gains when r is inflated by its block of the hat matrix (Bell and
 * McCaffrey 2002). The block has the fit's rank, so the work is linear in the cluster's size. */
static double inflation_gain(const nf_rd_design *design, const nf_rd_polynomial *fit,
                             const double *weights, const double *residuals, uint32_t first,
                             const uint32_t *next) {
    cluster_sums sums = {0};
    double scale[NF_RD_MOST_TERMS], q[NF_RD_MOST_TERMS], gain = 0;
    for (size_t j = 0; j < fit->terms; j++)
        scale[j] = 1 / sqrt(fit->norm[j]);
    for (uint32_t i = first; i != NO_ROW; i = next[i]) {
        for (size_t j = 0; j < fit->terms; j++)
            q[j] = fit->basis[j][i] * scale[j];
        for (size_t j = 0; j < fit->terms; j++)
            nf_add_multiple(sums.hat[j], fit->weight[i] * q[j], q, fit->terms);
        nf_add_multiple(sums.weights, weights[i], q, fit->terms);
        nf_add_multiple(sums.residuals, fit->weight[i] * residuals[i], q, fit->terms);
    }
    diagonalize(&sums, fit->terms);
    for (size_t j = 0; j < fit->terms; j++) {
        double leverage = fmax(sums.hat[j][j], LEAST_SLACK);
        gain += sums.weights[j] * sums.residuals[j] * (inflation(design->variance, leverage) - 1) /
                leverage;
    }
    return gain;
}

/* Σ over the clusters of (Σ ℓ r)². */
static nf_code sum_by_cluster(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                              const double *weights, const double *residuals, double *sum,
                              size_t *clusters) {
    double *score;
    uint32_t *first, *next; /* a list of each cluster's rows */
    NF_NEW(run, score, design->clusters);
    NF_NEW(run, first, design->clusters);
    NF_NEW(run, next, fit->count);
    for (size_t g = 0; g < design->clusters; g++)
        score[g] = 0, first[g] = NO_ROW;
    for (uint32_t i = 0; i < fit->count; i++) {
        uint32_t g = design->cluster[fit->rows.begin + i];
        score[g] += weights[i] * residuals[i];
        next[i] = first[g];
        first[g] = i;
    }
    *clusters = 0;
    for (size_t g = 0; g < design->clusters; g++) {
        *clusters += first[g] != NO_ROW;
        if (first[g] != NO_ROW && uses_leverage(design))
            score[g] += inflation_gain(design, fit, weights, residuals, first[g], next);
    }
    *sum = nf_dot(score, score, design->clusters);
    return NF_OK;
}

nf_code nf_rd_variance(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                       const double *weights, const double *residuals, double *variance) {
    size_t groups = fit->count;
    if (design->cluster) {
        const nf_block *mark = nf_mark(run);
        NF_TRY(sum_by_cluster(run, design, fit, weights, residuals, variance, &groups));
        nf_release(run, mark);
        if (groups < 2)
            return nf_fail(run, NF_BAD_DATA,
                           "too little data to the %s of the cutoff: the %zu rows near it are "
                           "all in one cluster",
                           NF_SIDE_NAMES[fit->side], fit->count);
    } else {
        *variance = 0;
        for (size_t i = 0; i < fit->count; i++)
            *variance += weights[i] * residuals[i] * (weights[i] * residuals[i]);
    }
    if (design->variance == NF_HC1)
        *variance *= (double)(fit->count - 1) / (double)(fit->count - fit->terms) * (double)groups /
                     (double)(groups - 1);
    return NF_OK;
}

nf_code nf_rd_count_clusters(nf_run *run, const nf_rd_design *design, nf_range rows,
                             size_t *count) {
    bool *seen;
    NF_NEW(run, seen, design->clusters);
    memset(seen, 0, design->clusters * sizeof *seen);
    *count = 0;
    for (size_t i = rows.begin; i < rows.end; i++) {
        *count += !seen[design->cluster[i]];
        seen[design->cluster[i]] = true;
    }
    return NF_OK;
}
