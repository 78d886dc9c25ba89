#include "support/designs.h"

const char *const DESIGN_NAMES[DESIGN_COUNT] = {"uniform",   "even", "lognormal", "cauchy",
                                                "clustered", "tied", "gapped",    "epoch"};

void draw_design(design kind, nf_random *random, size_t n, double *x) {
    double width = pow(10, -3 - 5 * nf_random_uniform(random));
    double levels = floor(pow(300, nf_random_uniform(random))) + 2;
    for (size_t i = 0; i < n; i++) {
        double u = nf_random_uniform(random);
        switch (kind) {
        case EVEN_X:
            x[i] = (double)i / (double)n;
            break;
        case LOGNORMAL_X:
            x[i] = 0.2 * exp(2 * nf_random_normal(random));
            break;
        case CAUCHY_X:
            x[i] = 0.2 * tan(M_PI * (u - 0.5));
            break;
        case CLUSTERED_X:
            x[i] = floor(10 * u) / 10 + width * nf_random_normal(random);
            break;
        case TIED_X:
            x[i] = floor(levels * u) / levels;
            break;
        case GAPPED_X:
            x[i] = u < 0.5 ? 0.4 * u : 0.6 + 0.4 * u;
            break;
        default:
            x[i] = kind == EPOCH_X ? 1.7e9 + u : u;
        }
    }
}

void draw_response(nf_random *random, size_t n, const double *x, double *y) {
    for (size_t i = 0; i < n; i++)
        y[i] = sin(6 * x[i]) + 0.3 * nf_random_normal(random);
}
