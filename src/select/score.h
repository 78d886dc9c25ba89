/* The criteria cv, gcv and aicc, for any linear smoother. */
#ifndef NF_SELECT_SCORE_H
#define NF_SELECT_SCORE_H

#include <float.h>
#include <math.h>

#include "base/run.h"

/* What the criterion squares: for cv, the residual from the fit that leaves the row out. */
static inline double nf_scored_residual(nf_selector criterion, double residual, double leverage) {
    return criterion == NF_CV ? residual / NF_MAX(1 - leverage, 0) : residual;
}

/* From the weighted mean square of those and the mean leverage. cv and gcv (Craven and Wahba 1979)
 * are in the squared units of y, and aicc (Hurvich, Simonoff and Tsai 1998) is a logarithm.
 * INFINITY if the fit leaves too little to judge it by. */
static inline double nf_criterion_score(nf_selector criterion, double mean_square, double leverage,
                                        size_t rows) {
    double rest = fmax(1 - leverage, 0), score = mean_square;
    if (criterion == NF_GCV)
        score /= rest * rest;
    if (criterion == NF_AICC)
        score = log(score < DBL_MIN ? DBL_MIN : score) +
                (1 + leverage) / fmax(rest - 2 / (double)rows, 0);
    return isnan(score) ? INFINITY : score;
}

#endif
