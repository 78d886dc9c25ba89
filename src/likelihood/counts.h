/* Binomial and Poisson responses: their links, and their rows made ready for a fit. */
#ifndef NF_LIKELIHOOD_COUNTS_H
#define NF_LIKELIHOOD_COUNTS_H

#include <float.h>

#include "smooth/sample.h"

/* Ends in NULL. */
extern const char *const NF_FAMILY_NAMES[];

/* A row's total is its trials or its exposure. Its log likelihood at the link η is
 * weight × total × (y η - b(η)), where y is the count over the total and b' is the mean. */
typedef struct nf_counts {
    nf_family family;
    nf_rows rows;              /* w is in proportion to weight × total */
    const double *total;       /* NULL if all are 1 */
    const double *accumulated; /* the totals before each row, then their sum; NULL likewise */
} nf_counts;

/* `rows` are the sample's, with one response. A count or a total that the family does not allow is
 * an error that names its row. */
nf_code nf_counts_prepare(nf_run *run, const nf_data *data, nf_family family,
                          const nf_sample *sample, const nf_rows *rows, nf_counts *counts);

/* Of rows begin to end, which is at least one. */
static inline double nf_total_of(const nf_counts *counts, size_t begin, size_t end) {
    if (!counts->total)
        return (double)(end - begin);
    return fmax(counts->total[begin], counts->accumulated[end] - counts->accumulated[begin]);
}

/* A link beyond this gives a mean at the very end of its range. */
static const double NF_ENDLESS_LINK = 750;

static inline double nf_link(nf_family family, double mean) {
    return log(family == NF_BINOMIAL ? mean / (1 - mean) : mean);
}

/* The inverse of the link. It is finite, and NaN stays NaN. */
static inline double nf_link_mean(nf_family family, double link) {
    if (family == NF_BINOMIAL)
        return 1 / (1 + exp(-link));
    double mean = exp(link);
    return NF_MIN(DBL_MAX, mean);
}

/* The variance of y at a total of 1, which is also the slope of the mean against the link. */
static inline double nf_link_variance(nf_family family, double link) {
    if (family != NF_BINOMIAL)
        return nf_link_mean(family, link);
    double odds = exp(-fabs(link));
    return odds / ((1 + odds) * (1 + odds));
}

#endif
