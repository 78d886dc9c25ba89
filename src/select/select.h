/* One door to all the selectors. */
#ifndef NF_SELECT_SELECT_H
#define NF_SELECT_SELECT_H

#include "base/result.h"
#include "select/criterion.h"
#include "select/window.h"

typedef struct nf_selection {
    nf_selector method;
    bool shortest;        /* auto is for the shortest interval under a bounded curvature */
    nf_smoother smoother; /* nf_smoother_window lays it at targets */
    double value;         /* the span or the bandwidth; for auto, its median over the rows */
    int bound;            /* -1 or 1 if the optimum is the least or the greatest value allowed */
    nf_criterion_curve curve; /* empty for a selector that has no criterion */
} nf_selection;

/* options->bandwidth_selector or span_selector; auto if neither is set. */
nf_selector nf_selector_of(const nf_options *options);

/* Selects one bandwidth or span for the first response, by any selector but auto. The options are
 * settled, and `spare_rows` is as in nf_support. */
nf_code nf_select_constant(nf_run *run, const nf_rows *rows, const nf_options *options,
                           size_t spare_rows, nf_selection *selection);

/* Sets the degree of a given window to the one with the best gcv. */
nf_code nf_select_degree(nf_run *run, const nf_rows *rows, int deriv, nf_smoother *smoother);

/* The span, or the median of the bandwidth over the rows. */
double nf_typical_window(const nf_rows *rows, const nf_smoother *smoother);

/* Adds the facts method and at_bound, the value under `name` (NULL: span or bandwidth), and a
 * notice of a bound. */
nf_code nf_describe_selection(nf_run *run, nf_result *result, const nf_selection *selection,
                              const char *name);

#endif
