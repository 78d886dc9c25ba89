#include "infer/limits.h"

#include "base/distributions.h"

#include <math.h>

enum { NODES = 12 };

/* A level near 0 would make t vanish, and with it the logarithm. */
static const double GREATEST_TAIL = 0.5 - 1e-12;

/* log t is smooth in 1/df over [0, 1]: a Chebyshev series, summed by Clenshaw's rule. */
void nf_t_multipliers(double tail, const double *df, size_t count, double *multiplier) {
    double coefficient[NODES] = {0};
    tail = fmin(tail, GREATEST_TAIL);
    for (int node = 0; node < NODES; node++) {
        double z = cos(M_PI * (node + 0.5) / NODES), term = 1, previous = z;
        double value = log(-nf_t_quantile(tail, 2 / (1 + z)));
        for (int k = 0; k < NODES; k++) {
            coefficient[k] += 2 * value * term / NODES;
            double next = 2 * z * term - previous;
            previous = term;
            term = next;
        }
    }
    double known_df = NAN, known = NAN;
    for (size_t i = 0; i < count; i++) {
        if (df[i] == known_df) {
            multiplier[i] = known;
            continue;
        }
        known_df = df[i];
        double z = 2 / df[i] - 1, last = 0, before = 0;
        for (int k = NODES - 1; k > 0; k--) {
            double next = 2 * z * last + (coefficient[k] - before);
            before = last;
            last = next;
        }
        multiplier[i] = known = exp(z * last - before + coefficient[0] / 2);
    }
}
