/* Fits seasons and a trend in turn, each to what the others leave (Buja, Hastie and Tibshirani
 * 1989). */
#ifndef NF_SEASONAL_BACKFIT_H
#define NF_SEASONAL_BACKFIT_H

#include "seasonal/season.h"

/* Sets the trend at each of the rows, in a window of its own choice, beside this longest period. */
typedef nf_code (*nf_trend_fit)(nf_run *run, const nf_rows *rows, int robust, double period,
                                double *trend);

typedef struct nf_backfit_job {
    nf_rows rows;
    size_t count;
    nf_season *seasons; /* with their periods, steps and bandwidths, in any order */
    int robust;
    nf_trend_fit fit_trend;
} nf_backfit_job;

/* Fits the seasons. With robust passes, it sets the share of its weight that each row kept. */
nf_code nf_backfit(nf_run *run, const nf_backfit_job *job, double *kept_weight);

#endif
