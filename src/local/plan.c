#include "local/plan.h"

#include <math.h>

#include "base/dispatch.h"

typedef const nf_routines *routines_getter(void);
NF_DECLARE_SETS(routines_getter, nf_local_routines);

const nf_routines *nf_routines_for(const nf_run *run) {
    return NF_CHOOSE(run, nf_local_routines)();
}

static size_t add_channel(nf_plan *plan, const double *values, int power, bool centred) {
    plan->channels[plan->channel_count] = (nf_channel){values, power, centred};
    return plan->channel_count++;
}

static void list_channels(nf_plan *plan, const nf_local_fits *fits) {
    const nf_rows *rows = &plan->job.rows;
    add_channel(plan, NULL, 1, false);
    for (size_t i = 0; i < rows->responses; i++)
        add_channel(plan, rows->y + i * rows->n, 1, true);
    for (size_t i = 0; i < NF_MOST_VARIANCES; i++)
        if (fits->variance[i])
            plan->variance_channel[i] = add_channel(plan, plan->job.row_variance[i], 2, false);
    if (rows->w)
        plan->square_channel = add_channel(plan, rows->square_share, 2, false);
}

nf_code nf_plan_prepare(nf_run *run, const nf_local_job *job, const nf_local_fits *fits,
                        nf_plan *plan) {
    *plan = (nf_plan){.job = *job,
                      .routines = nf_routines_for(run),
                      .shape = NF_KERNEL_SHAPES[job->window.kernel],
                      .last_x = job->rows.x};
    plan->kinked = plan->shape.inner % 2;
    nf_window_rule *window = &plan->job.window;
    if (!window->ruler) {
        window->ruler = job->rows.x;
        window->ruler_count = job->rows.n;
    }
    if (!window->ruler_count)
        return nf_fail(run, NF_BAD_DATA, "there are no rows to fit");
    window->neighbors = NF_MIN(window->neighbors, window->ruler_count);
    plan->least = window->ruler[0];
    plan->greatest = window->ruler[window->ruler_count - 1];
    if (!fits->estimate)
        plan->job.rows.responses = 0;
    list_channels(plan, fits);
    return NF_OK;
}

nf_code nf_batch_new(nf_run *run, const nf_plan *plan, size_t capacity, nf_batch *batch) {
    size_t stride = (capacity + NF_PADDING) / 8 * 8;
    *batch = (nf_batch){.stride = stride};
    double **reals[] = {&batch->at,       &batch->bandwidth,   &batch->radius,
                        &batch->leverage, &batch->variance[0], &batch->variance[1]};
    int32_t **integers[] = {&batch->begin, &batch->end,     &batch->middle, &batch->nearest,
                            &batch->flat,  &batch->pending, &batch->status};
    double *real_block = NULL;
    int32_t *integer_block = NULL;
    NF_NEW(run, real_block, (NF_COUNT(reals) + plan->job.rows.responses) * stride);
    NF_NEW(run, integer_block, NF_COUNT(integers) * stride);
    for (size_t i = 0; i < NF_COUNT(reals); i++)
        *reals[i] = real_block + i * stride;
    batch->estimate = real_block + NF_COUNT(reals) * stride;
    for (size_t i = 0; i < NF_COUNT(integers); i++)
        *integers[i] = integer_block + i * stride;
    return NF_OK;
}

/* Evenly spread rows on one side of the target give a derivative the A that they
 * give the level. Their Gram matrix is Hilbert's, whose inverse is known, once the
 * kernel is measured by the uniform one of the same deviation. */
double nf_instability_scale(const nf_plan *plan, int degree) {
    int terms = degree + 1, deriv = plan->job.deriv;
    double root = nf_binomial(terms + deriv, degree - deriv) * nf_binomial(2 * deriv, deriv);
    double scale = terms * terms / ((2 * deriv + 1) * root * root);
    for (int i = 0; i < deriv; i++)
        scale *= 3 * plan->shape.deviation * plan->shape.deviation;
    return scale;
}
