/* A studied density at targets, with its limits. */
#ifndef NF_DENSITY_EVALUATE_H
#define NF_DENSITY_EVALUATE_H

#include "density/study.h"
#include "smooth/table.h"

typedef struct nf_density_job {
    const nf_density_study *study;
    double total; /* of the local fits */
    nf_bias bias;
    double level;
} nf_density_job;

/* Fills in the columns that are not NULL, but for `count`. The targets are in any order, from
 * window.lower to window.upper; on a circle, from 0 to the period. */
nf_code nf_evaluate_density(nf_run *run, const nf_density_job *job, nf_list at,
                            const nf_fit_columns *columns);

/* The same at any targets, NaN among them. Many are interpolated. */
nf_code nf_density_anywhere(nf_run *run, const nf_density_job *job, nf_list at,
                            const nf_fit_columns *columns);

/* The greatest density at x that leaves a chance of about `tail` for only one row to lie nearer
 * than the second does. */
double nf_density_ceiling(const nf_density_study *study, double x, double tail);

#endif
