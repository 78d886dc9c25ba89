#include "smoother/smoother.h"

#include "smoother/widen.h"

static nf_support support_of(const nf_smoother *smoother) {
    return (nf_support){smoother->kernel, smoother->degree, smoother->spare_rows};
}

nf_code nf_smoother_given(nf_run *run, const nf_window_rule *window, int degree, const double *at,
                          size_t targets, nf_smoother *smoother) {
    *smoother =
        (nf_smoother){.kernel = window->kernel, .degree = degree, .neighbors = window->neighbors};
    if (!window->bandwidths)
        return nf_profile_constant(run, window->bandwidth, &smoother->bandwidth);
    if (targets == 0)
        return nf_profile_constant(run, 1, &smoother->bandwidth);
    smoother->bandwidth = (nf_profile){.count = targets, .offset = at, .value = window->bandwidths};
    return NF_OK;
}

nf_code nf_smoother_window(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                           const double *at, size_t targets, nf_window_rule *window,
                           const bool **widened) {
    *window = (nf_window_rule){.kernel = smoother->kernel, .neighbors = smoother->neighbors};
    if (widened)
        *widened = NULL;
    if (smoother->neighbors)
        return NF_OK;
    window->bandwidth = smoother->bandwidth.value[0];
    bool constant = smoother->bandwidth.count == 1 && smoother->bandwidth.slope_after == 0;
    if (constant && !smoother->widen)
        return NF_OK;

    nf_block *mark = nf_mark(run);
    double *bandwidths;
    bool *flags;
    NF_NEW(run, bandwidths, targets);
    NF_NEW(run, flags, targets);
    nf_profile_at(&smoother->bandwidth, at, targets, bandwidths);
    bool raised =
        smoother->widen && nf_widen(rows, support_of(smoother), at, targets, bandwidths, flags);
    if (constant && !raised)
        nf_release(run, mark);
    else
        window->bandwidths = bandwidths;
    if (widened && raised)
        *widened = flags;
    return NF_OK;
}

nf_code nf_smoother_bandwidths(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                               const double *at, size_t targets, double *bandwidths) {
    if (smoother->neighbors) {
        nf_local_job job = {.rows = {.n = rows->n, .x = rows->x},
                            .window = {.kernel = NF_UNIFORM, .neighbors = smoother->neighbors},
                            .at = at,
                            .targets = targets};
        return nf_local_fit(run, &job, &(nf_local_fits){.bandwidth = bandwidths});
    }
    nf_profile_at(&smoother->bandwidth, at, targets, bandwidths);
    if (smoother->widen)
        nf_widen(rows, support_of(smoother), at, targets, bandwidths, NULL);
    return NF_OK;
}
