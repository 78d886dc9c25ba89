#include "likelihood/likelihood.h"

#include "base/memo.h"
#include "base/parallel.h"
#include "base/scan.h"
#include "likelihood/newton.h"
#include "likelihood/overlap.h"
#include "local/estimate.h"
#include "local/kept_tree.h"
#include "local/survey.h"
#include "smooth/targets.h"

enum {
    LEAF_ROWS = 128,
    LINK_TERMS = 16, /* quadrature nodes left to follow the mean, beyond the kernel and the basis */
    GAUSSIAN_NODES = 32,
    SMALL_BATCH = 64 /* lets threads share a grid */
};

/* Few enough to leave an estimate close to its limit, and enough to keep the link finite. */
static const double SEPARATED_EVENTS = 1e-3;

typedef struct row_index {
    nf_outcomes outcomes;
    double greatest_link; /* of any row's own y */
} row_index;

typedef struct fit_job {
    const nf_counts *counts;
    const nf_local_fits *fits;
    nf_plan plan;
    row_index index;
    uint8_t *terms; /* that each window supports; 0 if there is no estimate */
    size_t batch_size;
} fit_job;

typedef struct link_fit {
    double estimate, leverage;
    bool converged;
} link_fit;

static nf_code fit_window(nf_run *run, const fit_job *shared, nf_newton_solver *newton,
                          size_t target, link_fit *fit) {
    const nf_batch *batch = &newton->batch;
    int terms = shared->terms[batch->first + target], deriv = shared->plan.job.deriv;
    size_t begin = (size_t)batch->begin[target], end = (size_t)batch->end[target];
    double total = nf_total_of(shared->counts, begin, end);
    nf_overlap overlap =
        nf_overlap_of(&shared->index.outcomes, begin, end, terms, batch->bandwidth[target]);
    *fit = (link_fit){0};
    if (overlap == NF_NO_SUCCESS || overlap == NF_NO_FAILURE) {
        fit->estimate = deriv ? 0 : overlap == NF_NO_SUCCESS ? -NF_ENDLESS_LINK : NF_ENDLESS_LINK;
        return NF_OK;
    }
    if (overlap == NF_OVERLAPPING)
        NF_TRY(nf_newton_maximise(run, newton, target, terms, 0, &fit->converged));
    if (!fit->converged) {
        bool reached;
        NF_TRY(nf_newton_maximise(run, newton, target, terms, SEPARATED_EVENTS / total, &reached));
    }
    fit->estimate = newton->link.taylor[deriv] * nf_derivative_unit(deriv, newton->link.scale);
    /* Where a likelihood has no maximum, nothing else keeps a rate from growing past all reason. */
    if (!fit->converged && deriv == 0)
        fit->estimate = fmin(fit->estimate, shared->index.greatest_link);
    fit->leverage = shared->fits->leverage ? nf_newton_leverage(newton) : 0;
    return NF_OK;
}

static void keep_fit(nf_batch *batch, size_t target, const link_fit *fit) {
    batch->estimate[target] = fit->estimate;
    batch->leverage[target] = fit->leverage;
    batch->status[target] = fit->converged ? 0 : NF_UNCONVERGED;
}

static nf_code fit_group(nf_run *run, const fit_job *shared, nf_newton_solver *newton) {
    nf_batch *batch = &newton->batch;
    link_fit fit;
    for (size_t i = newton->group.first; i < newton->group.end; i++) {
        if (i == newton->group.first || batch->at[i] != batch->at[i - 1] ||
            batch->bandwidth[i] != batch->bandwidth[i - 1])
            NF_TRY(fit_window(run, shared, newton, i, &fit));
        keep_fit(batch, i, &fit);
    }
    return NF_OK;
}

static void write_batch(const nf_batch *batch, const nf_local_fits *fits) {
    for (size_t i = 0; i < batch->count; i++) {
        size_t slot = nf_fit_slot(fits, batch->first + i);
        fits->estimate[slot] = batch->estimate[i];
        if (fits->status && batch->status[i])
            fits->status[slot] |= batch->status[i];
        if (fits->leverage)
            fits->leverage[slot] = batch->leverage[i];
    }
}

static nf_code fit_batch(nf_run *worker, void *context, size_t chunk) {
    const fit_job *shared = context;
    const nf_plan *plan = &shared->plan;
    nf_newton_solver *newton = worker->scratch;
    if (!newton)
        NF_TRY(nf_newton_new(worker, plan, shared->counts->family, shared->batch_size, &newton));
    worker->scratch = newton;
    newton->for_leverage = shared->fits->leverage;
    /* No start passes between batches, which keeps results the same for any number of threads. */
    newton->link.terms = 0;
    nf_batch *batch = &newton->batch;
    nf_find_windows(plan, nf_chunk(plan->job.targets, shared->batch_size, chunk), batch);
    for (size_t i = 0; i < batch->count; i++)
        batch->pending[i] = shared->terms[batch->first + i];

    for (size_t i = 0; i < batch->count;) {
        if (batch->pending[i]) {
            NF_TRY(nf_newton_begin_group(worker, newton, i));
            NF_TRY(fit_group(worker, shared, newton));
            i = newton->group.end;
        } else {
            keep_fit(batch, i++, &(link_fit){NAN, NAN, .converged = true});
        }
    }
    write_batch(batch, shared->fits);
    return NF_OK;
}

/* The counts are summed as they are: a score needs their relative precision, not a level's. */
static nf_code plan_sums(nf_run *run, const nf_local_job *job, nf_plan *plan) {
    NF_TRY(nf_plan_prepare(run, job, &(nf_local_fits){0}, plan));
    plan->channels[1] = (nf_channel){job->rows.y, 1, false};
    plan->job.rows.responses = 1;
    plan->channel_count = 2;
    plan->square_channel = 0;
    int needed = plan->shape.inner * plan->shape.outer + job->degree + LINK_TERMS;
    NF_TRY(nf_tree_prepare(run, plan,
                           job->window.kernel == NF_GAUSSIAN ? GAUSSIAN_NODES : (size_t)needed));
    return nf_provide_tree(run, plan, LEAF_ROWS);
}

static nf_code index_rows(nf_run *run, const void *of_counts, void *value) {
    const nf_counts *counts = of_counts;
    row_index *index = value;
    nf_scan scan;
    NF_TRY(nf_scan_column(run, counts->rows.y, counts->rows.n, &scan));
    index->greatest_link = scan.greatest > 0 ? nf_link(counts->family, scan.greatest) : INFINITY;
    return nf_outcomes_index(run, counts, &index->outcomes);
}

nf_code nf_likelihood_fit(nf_run *run, const nf_counts *counts, const nf_local_job *job,
                          const nf_local_fits *fits) {
    static const double NANOSECONDS_PER_TARGET = 3000;
    nf_local_job local = *job;
    local.rows = counts->rows;
    if (!local.targets)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    fit_job shared = {counts, fits,
                      .batch_size = local.targets >= 2 * (size_t)NF_BATCH ? NF_BATCH : SMALL_BATCH};
    NF_NEW(run, shared.terms, local.targets);
    NF_TRY(nf_survey_windows(run, local, fits, shared.terms));
    NF_TRY(plan_sums(run, &local, &shared.plan));
    nf_derivation indexing = {index_rows, counts, .sources = {counts}};
    NF_TRY(nf_derive(run, &indexing, &shared.index, sizeof shared.index));
    NF_TRY(nf_parallel(run, nf_chunk_count(local.targets, shared.batch_size),
                       NANOSECONDS_PER_TARGET * (double)local.targets, fit_batch, &shared));
    nf_release(run, mark);
    return NF_OK;
}
