/* One door to all the selectors. */
#ifndef NF_BANDWIDTH_SELECT_H
#define NF_BANDWIDTH_SELECT_H

#include "bandwidth/adaptive.h"
#include "bandwidth/criterion.h"
#include "base/result.h"

typedef struct nf_selection {
    nf_selector method;
    nf_smoother smoother; /* nf_smoother_window lays it at targets */
    double value;         /* the span or the bandwidth; for auto, its median over the rows */
    int bound;            /* -1 or 1 if the optimum is the least or the greatest value allowed */
    nf_criterion_curve curve; /* empty for a selector that has no criterion */
    nf_adaptive adaptive;     /* if the method is auto */
} nf_selection;

/* Selects for the first response by options->bandwidth_selector or span_selector, auto if neither
 * is set. The options are settled; `cluster` is in the rows' order, or NULL. */
nf_code nf_select_window(nf_run *run, const nf_rows *rows, const nf_options *options,
                         const double *cluster, nf_selection *selection);

/* Sets the degree of a given window to the one with the best gcv. */
nf_code nf_select_degree(nf_run *run, const nf_rows *rows, int deriv, nf_smoother *smoother);

/* The span, or the median of the bandwidth over the rows. */
double nf_typical_window(const nf_rows *rows, const nf_smoother *smoother);

/* What the options ask of nf_select_adaptive. */
nf_request nf_request_of(const nf_options *options, const double *cluster);

/* Adds the facts method and at_bound, the value under `name` (NULL: span or bandwidth), and a
 * notice of a bound. */
nf_code nf_describe_selection(nf_run *run, nf_result *result, const nf_selection *selection,
                              const char *name);

#endif
