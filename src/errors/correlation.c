#include "errors/correlation.h"

#include <float.h>
#include <math.h>

double nf_ar_inflation(double memory, double distinct) {
    if (memory == 0)
        return 1;
    double lost = -expm1(-1 / memory), kept = 1 - lost;
    return 1 + 2 * kept / lost * (1 + expm1(-distinct / memory) / (distinct * lost));
}

static double inflation_at(const nf_correlation *correlation, size_t scale, int deriv) {
    const double *shared = correlation->shared + scale;
    return deriv ? fmax(2 * shared[0] - shared[1], DBL_MIN) : shared[0];
}

double nf_shared_inflation(const nf_correlation *correlation, double distinct, int deriv) {
    if (correlation->dependence != NF_SERIAL)
        return correlation->shared[0];
    double place = fmin(log2(fmax(1, deriv ? distinct / 2 : distinct)), NF_SCALES - 3);
    size_t scale = (size_t)place;
    double below = inflation_at(correlation, scale, deriv);
    return below * pow(inflation_at(correlation, scale + 1, deriv) / below, place - (double)scale);
}

double nf_matching_persistence(const nf_correlation *correlation, double periods, double longest) {
    double wanted = nf_shared_inflation(correlation, periods, 0) / correlation->shared[0];
    double low = log(0.1), high = log(longest);
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(nf_ar_inflation(exp(middle), periods) < wanted ? &low : &high) = middle;
    }
    return exp(-exp(-high));
}
