#include "errors/textbook.h"

#include <math.h>

#include "errors/anchors.h"
#include "errors/neighbors.h"
#include "errors/residuals.h"
#include "errors/sites.h"
#include "kernel/kernel.h"
#include "kernel/orthogonal.h"

typedef struct task {
    const nf_local_job *job;
    const nf_textbook *how;
} task;

/* Σ weight π_k² / norm over the polynomials up to this degree. */
static double leverage_of(const nf_dual_polynomial *basis, int degree, double u, double weight) {
    double now = 1, before = 0, norm = 1, sum = 0;
    for (int k = 0; k <= degree; k++) {
        double next = (u - basis->shift[k]) * now - basis->ratio[k] * before;
        norm *= basis->ratio[k];
        sum += now * now / norm;
        before = now, now = next;
    }
    return weight * sum;
}

/* Each row's residual from the window's own polynomial, enlarged as the variance prescribes. */
static nf_code window_residuals(nf_run *run, const task *all, size_t target,
                                const nf_local_weights *window, double *residual) {
    const nf_local_job *job = all->job;
    size_t count = window->end - window->begin;
    double *u;
    NF_NEW(run, u, 5 * count);
    double *weight = u + count, *scratch = weight + count;
    for (size_t i = 0, row = window->begin; i < count; i++, row++) {
        u[i] = (job->rows.x[row] - job->at[target]) / window->bandwidth;
        weight[i] =
            nf_weight_of(&job->rows, row) *
            (job->window.kernel == NF_UNIFORM ? 1 : nf_kernel_weight(job->window.kernel, u[i]));
        residual[i] = job->rows.y[row] - job->rows.y[window->begin];
    }
    nf_dual_polynomial basis =
        nf_dual_fit(u, weight, count, job->degree, 0, scratch, scratch + count);
    nf_remove_polynomial(&basis, u, weight, count, residual, scratch);
    nf_variance kind = all->how->kind;
    for (size_t i = 0; (kind == NF_HC2 || kind == NF_HC3) && i < count; i++) {
        double leverage = leverage_of(&basis, all->how->leverage_degree, u[i], weight[i]);
        residual[i] /= !nf_has_residual(leverage) ? INFINITY
                       : kind == NF_HC2           ? sqrt(1 - leverage)
                                                  : 1 - leverage;
    }
    return NF_OK;
}

static nf_code clear_scores(nf_run *worker, const void *context) {
    const nf_groups *clusters = ((const task *)context)->how->clusters;
    double *score;
    NF_NEW(worker, score, clusters->count);
    for (size_t group = 0; group < clusters->count; group++)
        score[group] = NAN;
    worker->scratch = score;
    return NF_OK;
}

/* Σ (Σ ℓ r)² over the clusters, times G / (G - 1). A score is NaN until its cluster is met. */
static double sum_clusters(const uint32_t *cluster, const double *terms, size_t count,
                           double *score) {
    double sum = 0, groups = 0;
    for (size_t i = 0; i < count; i++)
        score[cluster[i]] = terms[i] + (isnan(score[cluster[i]]) ? 0 : score[cluster[i]]);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(score[cluster[i]]))
            sum += score[cluster[i]] * score[cluster[i]], groups++;
        score[cluster[i]] = NAN;
    }
    return groups > 1 ? sum * groups / (groups - 1) : NAN;
}

static nf_code measure_ratio(nf_run *worker, const void *context, size_t target,
                             const nf_local_weights *window, double found[NF_MEASURES]) {
    const task *all = context;
    const nf_local_job *job = all->job;
    size_t count = window->end - window->begin, terms = (size_t)job->degree + 1;
    bool by_neighbors = all->how->kind == NF_NN && !all->how->clusters;
    found[0] = found[1] = found[2] = 1;
    /* A window with no residuals of its own takes those of the nearest neighbours. */
    if (by_neighbors ? count < 2 : count <= terms || (window->status & NF_REDUCED))
        return NF_OK;
    double *term, base = 0, variance = 0, rows = (double)count;
    NF_NEW(worker, term, count);
    if (by_neighbors)
        nf_neighbor_residuals(job->rows.x + window->begin, job->rows.y + window->begin, count,
                              term);
    else
        NF_TRY(window_residuals(worker, all, target, window, term));
    for (size_t i = 0; i < count; i++) {
        double weight = window->values[i];
        base += weight * weight * job->row_variance[0][window->begin + i];
        term[i] *= weight;
        variance += term[i] * term[i];
    }
    if (all->how->clusters)
        variance =
            (rows - 1) / (rows - (double)terms) *
            sum_clusters(all->how->clusters->of + window->begin, term, count, worker->scratch);
    else if (all->how->kind == NF_HC1)
        variance *= rows / (rows - (double)terms);
    found[0] = base > 0 ? variance / base : 1;
    return NF_OK;
}

/* The ratios are to the variance from each row's nearest neighbours among all the rows. A trace of
 * the least keeps that above 0. */
nf_code nf_textbook_variances(nf_run *run, const nf_local_job *job, const nf_textbook *how,
                              double *variance) {
    static const double TRACE = 1e-12;
    nf_block *mark = nf_mark(run);
    size_t n = job->rows.n;
    double *squares, *ratio[NF_MEASURES], least = INFINITY;
    NF_NEW(run, squares, n);
    NF_TRY(nf_row_variances(run, &job->rows, NULL, NF_NN, squares));
    for (size_t i = 0; i < n; i++)
        least = squares[i] > 0 ? NF_MIN(least, squares[i]) : least;
    for (size_t i = 0; least < INFINITY && i < n; i++)
        squares[i] = NF_MAX(squares[i], TRACE * least);
    nf_local_job weighted = *job;
    weighted.row_variance[0] = squares;
    nf_window_measure measure = {how->clusters ? clear_scores : NULL, measure_ratio,
                                 &(task){&weighted, how}};
    NF_TRY(nf_measure_windows(run, &weighted, &measure, (double *[]){variance, NULL}, ratio));
    for (size_t i = 0; i < job->targets; i++)
        variance[i] *= ratio[0][i];
    nf_release(run, mark);
    return NF_OK;
}
