#include "smooth/robust.h"

#include <string.h>

#include "smooth/reweigh.h"
#include "smooth/targets.h"

enum {
    /* Larger windows take their median over rows rounded inward to a grid of about
     * this many steps. Neighbours then share it, which keeps the cost linear. */
    LEAST_TO_ROUND = 64,
    ROUNDING_STEPS = 8
};

/* Targets whose weighted rows do not support the degree, with the windows that they have among all
 * rows. */
typedef struct thin_windows {
    size_t count;
    double *at, *bandwidth;
    uint32_t *slot;
    int32_t *terms; /* that the weighted rows support */
    int32_t *begin, *rows;
} thin_windows;

static bool is_thin(const nf_local_fits *fits, size_t target) {
    return fits->status[nf_fit_slot(fits, target)] & (NF_EMPTY | NF_REDUCED);
}

static nf_local_job job_at(nf_local_job job, const thin_windows *thin, size_t first, size_t count) {
    job.at = thin->at + first;
    job.targets = count;
    if (job.window.bandwidths)
        job.window.bandwidths = thin->bandwidth + first;
    return job;
}

static nf_code find_windows(nf_run *run, const nf_local_job *job, thin_windows *thin) {
    nf_local_job own = job_at(*job, thin, 0, thin->count);
    nf_local_fits windows = {.first_row = thin->begin,
                             .count = thin->rows,
                             .bandwidth = job->window.bandwidths ? NULL : thin->bandwidth};
    return nf_local_fit(run, &own, &windows);
}

static int distinct_x(const nf_local_job *job, const thin_windows *thin, size_t i) {
    return nf_distinct_x(job->rows.x + thin->begin[i], (size_t)thin->rows[i], thin->bandwidth[i],
                         job->degree + 1);
}

static nf_code find_thin_windows(nf_run *run, const nf_local_job *job, const nf_local_job *weighted,
                                 const nf_local_fits *fits, thin_windows *thin) {
    NF_NEW(run, thin->at, 2 * thin->count);
    NF_NEW(run, thin->terms, 3 * thin->count);
    NF_NEW(run, thin->slot, thin->count);
    thin->bandwidth = thin->at + thin->count;
    thin->begin = thin->terms + thin->count;
    thin->rows = thin->begin + thin->count;
    for (size_t target = 0, i = 0; i < thin->count; target++) {
        if (!is_thin(fits, target))
            continue;
        thin->at[i] = job->at[target];
        thin->bandwidth[i] = job->window.bandwidths ? job->window.bandwidths[target] : 0;
        thin->slot[i++] = (uint32_t)nf_fit_slot(fits, target);
    }
    NF_TRY(find_windows(run, weighted, thin));
    for (size_t i = 0; i < thin->count; i++)
        thin->terms[i] = distinct_x(weighted, thin, i);
    return find_windows(run, job, thin);
}

static nf_range rows_for_scale(const thin_windows *thin, size_t i) {
    size_t begin = (size_t)thin->begin[i], rows = (size_t)thin->rows[i], step = 1;
    while (rows >= LEAST_TO_ROUND && 2 * step * ROUNDING_STEPS <= rows)
        step *= 2;
    return (nf_range){(begin + step - 1) / step * step, (begin + rows) / step * step};
}

/* Refits the thin windows from `*next` on that share one scale, and moves past them. */
static nf_code refit_with_own_scale(nf_run *run, const nf_local_job *job,
                                    const nf_robustness *robustness, const thin_windows *thin,
                                    const nf_local_fits *fits, size_t *next) {
    size_t first = *next;
    nf_range nearby = rows_for_scale(thin, first), rows = nearby;
    for (; *next < thin->count && thin->terms[*next] < distinct_x(job, thin, *next); ++*next) {
        nf_range other = rows_for_scale(thin, *next);
        if (other.begin != nearby.begin || other.end != nearby.end)
            break;
        rows.begin = NF_MIN(rows.begin, (size_t)thin->begin[*next]);
        rows.end = NF_MAX(rows.end, (size_t)(thin->begin[*next] + thin->rows[*next]));
    }
    if (*next == first) { /* ties or gaps made it thin, not the weights */
        ++*next;
        return NF_OK;
    }
    nf_block *mark = nf_mark(run);
    double scale = 0;
    NF_TRY(nf_robust_scale(run, robustness->residuals + nearby.begin, job->rows.y + nearby.begin,
                           nearby.end - nearby.begin, &scale));
    nf_local_job own = job_at(*job, thin, first, *next - first);
    NF_TRY(nf_reweigh(run, robustness->residuals, scale, rows, &own));
    nf_local_fits own_fits = *fits;
    own_fits.slot = thin->slot + first;
    NF_TRY(nf_local_fit(run, &own, &own_fits));
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_robust_fit(nf_run *run, const nf_local_job *job, const nf_robustness *robustness,
                      const nf_local_fits *fits) {
    if (!robustness)
        return nf_local_fit(run, job, fits);
    nf_block *mark = nf_mark(run);
    nf_local_fits with_status = *fits;
    NF_TRY(nf_ensure_status(run, job->targets, &with_status));
    nf_local_job weighted = *job;
    NF_TRY(nf_reweigh_all(run, robustness->residuals, robustness->scale, &weighted));
    size_t flagged = 0;
    with_status.flagged = &flagged;
    NF_TRY(nf_local_fit(run, &weighted, &with_status));
    with_status.flagged = NULL;

    thin_windows thin = {0};
    for (size_t target = 0; flagged && target < job->targets; target++)
        thin.count += is_thin(&with_status, target);
    if (thin.count)
        NF_TRY(find_thin_windows(run, job, &weighted, &with_status, &thin));
    for (size_t next = 0; next < thin.count;)
        NF_TRY(refit_with_own_scale(run, job, robustness, &thin, &with_status, &next));
    nf_release(run, mark);
    return NF_OK;
}

static nf_code curve_residuals(nf_run *run, const void *of_job, const nf_robustness *last,
                               double *residuals) {
    const nf_local_job *job = of_job;
    nf_local_job at_rows = {.rows = job->rows,
                            .window = job->window,
                            .degree = job->degree,
                            .at = job->rows.x,
                            .targets = job->rows.n};
    return nf_robust_fit(run, &at_rows, last,
                         &(nf_local_fits){.estimate = residuals, .subtract_from = job->rows.y});
}

static nf_code average_along_x(nf_run *run, const void *of_job, size_t neighbors, double *values) {
    const nf_rows *rows = &((const nf_local_job *)of_job)->rows;
    double *given = NULL;
    NF_NEW(run, given, rows->n);
    memcpy(given, values, rows->n * sizeof *given);
    nf_local_job job = {.rows = {.n = rows->n, .x = rows->x, .y = given, .responses = 1},
                        .window = {.kernel = NF_UNIFORM, .neighbors = neighbors},
                        .at = rows->x,
                        .targets = rows->n};
    return nf_local_fit(run, &job, &(nf_local_fits){.estimate = values});
}

nf_row_smoother nf_curve_at_rows(const nf_local_job *job) {
    return (nf_row_smoother){job->rows.n, job->rows.y, job, curve_residuals, average_along_x};
}
