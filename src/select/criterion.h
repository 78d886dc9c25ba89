/* Selectors that minimise cv, gcv or aicc, each computed exactly from the fit at every row. */
#ifndef NF_SELECT_CRITERION_H
#define NF_SELECT_CRITERION_H

#include "smoother/widen.h"

enum { NF_MOST_CANDIDATES = 64 };

typedef struct nf_candidate {
    double value; /* a bandwidth, or a number of neighbours */
    double score; /* INFINITY where the fit leaves no residuals to judge it by */
    double trace;
    size_t widened; /* rows whose window was widened */
} nf_candidate;

/* The candidates that were tried, ascending. */
typedef struct nf_criterion_curve {
    size_t count, best;
    nf_candidate *candidates;
} nf_criterion_curve;

typedef struct nf_search {
    nf_selector criterion;
    nf_kernel kernel;
    int degree;
    bool by_neighbors;
    double least, greatest;
    size_t spare_rows;
} nf_search;

static inline nf_support nf_support_in(const nf_search *search) {
    return (nf_support){search->kernel, search->degree, search->spare_rows};
}

/* The score of one fit of the first response. Any bandwidths are one per row. */
nf_code nf_score(nf_run *run, const nf_rows *rows, const nf_window_rule *window, int degree,
                 nf_selector criterion, nf_candidate *candidate);

/* Scans a geometric grid from least to greatest, then closes in on its best point. */
nf_code nf_minimise(nf_run *run, const nf_rows *rows, const nf_search *search,
                    nf_criterion_curve *curve);

#endif
