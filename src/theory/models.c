#include "theory/models.h"

const char *const NF_MEAN_NAMES[] = {"exponential", "line", "quadratic", "sine", "bump", NULL};
const char *const NF_DESIGN_NAMES[] = {"uniform", "even", "rising", "skewed", NULL};
const char *const NF_NOISE_NAMES[] = {"normal", "skewed", "heavy", "growing", NULL};

static const double GROWTH = 2;       /* the mean e^(2x) */
static const double BUMP_WIDTH = 0.1; /* the mean exp(-z²/2), z = (x - 1/2) / 0.1 */
static const double DECAY = 3;        /* the skewed density, in proportion to e^(-3x) */
enum { HEAVY_DF = 6 };                /* of Student's t: few, but with a fourth moment */

/* The derivatives of exp(-z²/2) follow Hermite's recurrence. */
static double bump(int order, double x) {
    double z = (x - 0.5) / BUMP_WIDTH, now = exp(-z * z / 2), before = 0;
    for (int k = 0; k < order; k++) {
        double next = -(z * now + k * before / BUMP_WIDTH) / BUMP_WIDTH;
        before = now;
        now = next;
    }
    return now;
}

/* Reduced by whole half turns first, so that it is exactly 0 at each of them. */
static double sine_of_turns(double turns) {
    double halves = round(2 * turns);
    return (fmod(halves, 2) ? -1 : 1) * sin(M_PI * (2 * turns - halves));
}

double nf_model_mean(const nf_true_model *model, int order, double x) {
    switch (model->mean) {
    case NF_MEAN_LINE:
        return order == 0 ? x : order == 1;
    case NF_MEAN_QUADRATIC:
        return order == 0 ? x + x * x : order == 1 ? 1 + 2 * x : 2 * (order == 2);
    case NF_MEAN_SINE:
        return (order ? pow(2 * M_PI, order) : 1) * sine_of_turns(x + order / 4.0);
    case NF_MEAN_BUMP:
        return bump(order, x);
    default:
        return (order ? pow(GROWTH, order) : 1) * exp(GROWTH * x);
    }
}

double nf_model_density(const nf_true_model *model, double x) {
    return model->design == NF_DESIGN_RISING   ? 0.5 + x
           : model->design == NF_DESIGN_SKEWED ? DECAY * exp(-DECAY * x) / -expm1(-DECAY)
                                               : 1;
}

double nf_model_density_slope(const nf_true_model *model, double x) {
    return model->design == NF_DESIGN_RISING   ? 1 / (0.5 + x)
           : model->design == NF_DESIGN_SKEWED ? -DECAY
                                               : 0;
}

static double design_quantile(const nf_true_model *model, double p) {
    return model->design == NF_DESIGN_RISING   ? sqrt(0.25 + 2 * p) - 0.5
           : model->design == NF_DESIGN_SKEWED ? -log1p(p * expm1(-DECAY)) / DECAY
                                               : p;
}

double nf_model_deviation(const nf_true_model *model, double x) {
    return model->sigma * (model->noise == NF_NOISE_GROWING ? 0.5 + x : 1);
}

static double draw_exponential(nf_random *random) {
    return -log(nf_random_uniform(random));
}

/* Mean 0 and variance 1. */
static double draw_noise(nf_noise noise, nf_random *random) {
    if (noise == NF_NOISE_SKEWED)
        return draw_exponential(random) - 1;
    double normal = nf_random_normal(random);
    if (noise != NF_NOISE_HEAVY)
        return normal;
    double chi_squared = 0;
    for (int i = 0; i < HEAVY_DF / 2; i++)
        chi_squared += 2 * draw_exponential(random);
    return normal * sqrt((HEAVY_DF - 2) / chi_squared);
}

void nf_model_draw(const nf_true_model *model, nf_random *random, size_t n, double *x, double *mean,
                   double *y) {
    /* Running sums of exponentials, over their total, are sorted uniforms. */
    bool even = model->design == NF_DESIGN_EVEN;
    double total = 0;
    for (size_t i = 0; i < n; i++)
        x[i] = total += even ? i > 0 : draw_exponential(random);
    total += even ? 0 : draw_exponential(random);
    for (size_t i = 0; i < n; i++) {
        x[i] = design_quantile(model, x[i] / total);
        mean[i] = nf_model_mean(model, 0, x[i]);
        y[i] = mean[i] + nf_model_deviation(model, x[i]) * draw_noise(model->noise, random);
    }
}
