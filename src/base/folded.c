#include "base/folded.h"

#include <math.h>

#include "base/distributions.h"

nf_folded nf_folded_at(double level) {
    double miss = 1 - level;
    return (nf_folded){miss, -nf_normal_quantile(miss), -nf_normal_quantile(miss / 2)};
}

double nf_folded_tail(double size, double se, double bias) {
    return nf_normal_tail((size - bias) / se) + nf_normal_tail((size + bias) / se);
}

/* Newton's method for what the reach has beyond the bias, from below. */
double nf_folded_reach(const nf_folded *level, double se, double bias) {
    enum { MOST_STEPS = 50 };
    static const double LAST_STEP = 1e-7; /* it leaves an error of about its square */
    if (se == 0)
        return bias;
    double shift = bias / se, excess = fmax(level->one_sided, level->two_sided - shift);
    for (int step = 0; step < MOST_STEPS; step++) {
        double far = excess + 2 * shift;
        double density = (exp(-excess * excess / 2) + exp(-far * far / 2)) / sqrt(2 * M_PI);
        double change = (nf_normal_tail(excess) + nf_normal_tail(far) - level->miss) / density;
        excess += change;
        if (!(fabs(change) > LAST_STEP))
            break;
    }
    return bias + excess * se;
}
