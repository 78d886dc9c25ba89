#include "errors/sandwich.h"

#include "errors/neighbors.h"
#include "linalg/products.h"
#include "linalg/symmetric.h"

/* A leverage this close to 1 leaves a residual of rounding error alone. */
static const double LEAST_SLACK = 1e-10;
static const uint32_t NO_ROW = UINT32_MAX;

struct nf_cluster_score {
    double sum;    /* Σ ℓ r */
    uint32_t last; /* of its rows; NO_ROW until the cluster is met */
};

nf_code nf_cluster_scores_new(nf_run *run, size_t clusters, nf_cluster_score **scores) {
    NF_NEW(run, *scores, clusters);
    for (size_t cluster = 0; cluster < clusters; cluster++)
        (*scores)[cluster] = (nf_cluster_score){0, NO_ROW};
    return NF_OK;
}

static bool uses_leverage(nf_variance kind) {
    return kind == NF_HC2 || kind == NF_HC3;
}

/* What hc2 and hc3 multiply a residual by to undo the fit's pull towards it. */
static double inflation(nf_variance kind, double leverage) {
    double slack = 1 - leverage;
    return slack < LEAST_SLACK ? 0 : kind == NF_HC2 ? 1 / sqrt(slack) : 1 / slack;
}

void nf_sandwich_residuals(const nf_sandwich *sandwich, const double *values, double *residuals) {
    if (sandwich->kind == NF_NN) {
        nf_neighbor_residuals(sandwich->x, values, sandwich->rows, residuals);
        return;
    }
    memcpy(residuals, values, sandwich->rows * sizeof *residuals);
    nf_orthogonal_remove(sandwich->fit, residuals, NULL);
    if (uses_leverage(sandwich->kind) && !sandwich->cluster)
        for (size_t i = 0; i < sandwich->rows; i++)
            residuals[i] *= inflation(
                sandwich->kind, nf_orthogonal_leverage(sandwich->fit, sandwich->leverage_terms, i));
}

/* What a cluster's Σ ℓ r gains when r is inflated by its block of the hat matrix (Bell and
 * McCaffrey 2002). The block has the fit's rank, so the work is linear in the cluster's size. */
static double inflation_gain(const nf_sandwich *sandwich, const double *weights,
                             const double *residuals, uint32_t last, const uint32_t *previous) {
    enum { MOST = NF_ORTHOGONAL_TERMS };
    const nf_orthogonal *fit = sandwich->fit;
    size_t terms = sandwich->leverage_terms;
    /* With Q the basis scaled to unit norm: QᵀWQ, and the two columns Qᵀℓ and QᵀWr. */
    double entries[MOST * MOST], projected[2 * MOST] = {0}, scale[MOST], q[MOST], gain = 0;
    nf_matrix hat = {entries, terms, terms};
    memset(entries, 0, terms * terms * sizeof *entries);
    for (size_t j = 0; j < terms; j++)
        scale[j] = 1 / sqrt(fit->norm[j]);
    for (uint32_t i = last; i != NO_ROW; i = previous[i]) {
        double w = fit->weight[i], own = weights[i], residual = residuals[i];
        for (size_t j = 0; j < terms; j++)
            q[j] = fit->value[j][i] * scale[j];
        for (size_t j = 0; j < terms; j++) {
            nf_add_multiple(nf_matrix_row(hat, j), w * q[j], q, terms);
            projected[2 * j] += own * q[j];
            projected[2 * j + 1] += w * q[j] * residual;
        }
    }
    nf_diagonalize(hat, DBL_EPSILON, projected, 2); /* the eigenvalues lie between 0 and 1 */
    for (size_t j = 0; j < terms; j++) {
        double leverage = fmax(nf_matrix_row(hat, j)[j], LEAST_SLACK);
        gain += projected[2 * j] * projected[2 * j + 1] *
                (inflation(sandwich->kind, leverage) - 1) / leverage;
    }
    return gain;
}

static nf_code sum_clusters(nf_run *run, const nf_sandwich *sandwich, nf_cluster_score *scores,
                            const double *weights, const double *residuals, double *variance,
                            size_t *clusters) {
    const nf_block *mark = nf_mark(run);
    size_t rows = sandwich->rows, count = 0;
    uint32_t *previous; /* the row before each in its cluster */
    NF_NEW(run, previous, 2 * rows);
    uint32_t *met = previous + rows;
    const uint32_t *cluster = sandwich->cluster;
    for (size_t i = 0; i < rows; i++) {
        nf_cluster_score *score = &scores[cluster[i]];
        if ((previous[i] = score->last) == NO_ROW)
            met[count++] = cluster[i];
        score->sum += weights[i] * residuals[i];
        score->last = (uint32_t)i;
    }
    *variance = 0, *clusters = count;
    for (size_t i = 0; i < count; i++) {
        nf_cluster_score *score = &scores[met[i]];
        if (uses_leverage(sandwich->kind))
            score->sum += inflation_gain(sandwich, weights, residuals, score->last, previous);
        *variance += score->sum * score->sum;
        if (sandwich->sums)
            sandwich->sums[met[i]] = score->sum;
        *score = (nf_cluster_score){0, NO_ROW};
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_sandwich_variance(nf_run *run, const nf_sandwich *sandwich, nf_cluster_score *scores,
                             const double *weights, const double *residuals, double *variance,
                             size_t *units) {
    size_t rows = sandwich->rows;
    if (sandwich->cluster) {
        NF_TRY(sum_clusters(run, sandwich, scores, weights, residuals, variance, units));
    } else {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += weights[i] * residuals[i] * (weights[i] * residuals[i]);
        *variance = sum, *units = rows;
    }
    if (sandwich->kind == NF_HC1)
        *variance *= (double)(rows - 1) / (double)(rows - sandwich->fit->terms) * (double)*units /
                     (double)(*units - 1);
    return NF_OK;
}
