#include "errors/textbook.h"

#include <math.h>

#include "errors/anchors.h"
#include "errors/distinct.h"
#include "errors/residuals.h"
#include "errors/sandwich.h"
#include "kernel/kernel.h"

typedef struct task {
    const nf_local_job *job;
    const nf_textbook *how;
} task;

/* The window's own polynomial. */
static nf_code fit_window(nf_run *run, const nf_local_job *job, size_t target,
                          const nf_local_weights *window, nf_orthogonal *fit) {
    size_t count = window->end - window->begin;
    double *u;
    NF_NEW(run, u, (size_t)(job->degree + 3) * count);
    double *weight = u + count;
    for (size_t i = 0, row = window->begin; i < count; i++, row++) {
        u[i] = (job->rows.x[row] - job->at[target]) / window->bandwidth;
        weight[i] =
            nf_weight_of(&job->rows, row) *
            (job->window.kernel == NF_UNIFORM ? 1 : nf_kernel_weight(job->window.kernel, u[i]));
    }
    nf_orthogonalize(u, weight, count, job->degree, weight + count, fit);
    return NF_OK;
}

static nf_code make_scores(nf_run *worker, const void *context) {
    nf_cluster_score *scores;
    NF_TRY(nf_cluster_scores_new(worker, ((const task *)context)->how->clusters->count, &scores));
    worker->scratch = scores;
    return NF_OK;
}

static nf_code measure_ratio(nf_run *worker, const void *context, size_t target,
                             const nf_local_weights *window, double found[NF_MEASURES]) {
    const nf_local_job *job = ((const task *)context)->job;
    const nf_textbook *how = ((const task *)context)->how;
    size_t first = window->begin, count = window->end - first, units;
    bool by_neighbors = how->kind == NF_NN;
    found[0] = found[1] = found[2] = 1;
    /* A window with no residuals of its own takes those of the nearest neighbours. */
    if (by_neighbors ? count < 2
                     : count <= (size_t)job->degree + 1 || (window->status & NF_REDUCED))
        return NF_OK;
    nf_orthogonal fit;
    if (!by_neighbors)
        NF_TRY(fit_window(worker, job, target, window, &fit));
    nf_sandwich sandwich = {.kind = how->kind,
                            .rows = count,
                            .x = job->rows.x + first,
                            .fit = &fit,
                            .leverage_terms = (size_t)how->leverage_degree + 1,
                            .cluster = how->clusters ? how->clusters->of + first : NULL};
    double *centred, base = 0, variance;
    NF_NEW(worker, centred, 2 * count);
    double *residuals = centred + count;
    for (size_t i = 0; i < count; i++) {
        centred[i] = job->rows.y[first + i] - job->rows.y[first];
        base += window->values[i] * window->values[i] * job->row_variance[0][first + i];
    }
    nf_sandwich_residuals(&sandwich, centred, residuals);
    NF_TRY(nf_sandwich_variance(worker, &sandwich, worker->scratch, window->values, residuals,
                                &variance, &units));
    found[0] = base > 0 ? (units > 1 ? variance : NAN) / base : 1;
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
    nf_window_measure measure = {how->clusters ? make_scores : NULL, measure_ratio,
                                 .context = &(task){&weighted, how}};
    NF_TRY(nf_measure_windows(run, &weighted, &measure, (double *[]){variance, NULL}, ratio));
    for (size_t i = 0; i < job->targets; i++)
        variance[i] *= ratio[0][i];
    nf_release(run, mark);
    return NF_OK;
}
