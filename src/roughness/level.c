#include "roughness/level.h"

#include <float.h>
#include <math.h>

#include "base/distributions.h"

enum { MOST_SHIFTS = 6, STEPS_BETWEEN = 4 };

/* The prior is flat in the logarithm of the spent degrees of freedom plus this. */
static const double PRIOR_DF = 0.5;
/* Candidates lie this far apart in the logarithm of the equivalent bandwidth. */
static const double STEP = 0.3;
/* In log likelihood. */
static const double NEGLIGIBLE = 16;
/* However long a gap is, the fit spends little in it. In ranges of evenly spaced nodes. */
static const double LONGEST_STEP = 2;
/* No curve is taken for smoother than this many degrees of freedom. */
static const double LEAST_DF = 0.25;

double nf_multiplier_for(const nf_state_space *space, double df) {
    /* The fit follows each frequency at which the curve's spectrum exceeds the noise's. */
    double factorial = nf_factorial(space->order - 1), root = 0.5 / space->order, sum = 0;
    enum { PROBES = 8 };
    size_t stride = 1 + space->count / PROBES;
    for (size_t begin = 0; begin + 1 < space->count; begin += stride) {
        size_t end = NF_MIN(begin + stride, space->count - 1);
        double precision = 0, roughness = 0, length = 0;
        for (size_t i = begin; i < end; i++) {
            double step = NF_MIN(space->x[i + 1] - space->x[i], LONGEST_STEP);
            precision += 2 / (space->white[i] + space->white[i + 1]);
            roughness += space->roughness[i] * step;
            length += step;
        }
        sum += length * pow(roughness / length * precision / length, root);
    }
    return pow(M_PI * df / sum, 2 * space->order) / (factorial * factorial);
}

static nf_level level_of(const nf_state_space *space, const nf_scale_evidence *evidence,
                         double multiplier, double log_determinant, double squares) {
    double df = (double)space->count - space->order + evidence->df;
    squares = NF_MAX(squares, 0) + evidence->squares;
    double scale = df > 0 ? squares / df : 1;
    scale = NF_MIN(evidence->greatest, NF_MAX(scale, evidence->least));
    double deviance = log_determinant + evidence->log_variances + df * log(scale) + squares / scale;
    return (nf_level){multiplier, scale, isfinite(deviance) ? -deviance / 2 : -DBL_MAX};
}

typedef struct candidates {
    nf_likelihoods found;
    nf_level level[NF_CANDIDATES];
    int best;
} candidates;

static void try_candidates(const nf_run *run, const nf_state_space *space,
                           const nf_scale_evidence *evidence, const double *multiplier,
                           candidates *tried) {
    nf_filter(run, space, multiplier, &tried->found);
    tried->best = 0;
    for (int k = 0; k < NF_CANDIDATES; k++) {
        tried->level[k] = level_of(space, evidence, multiplier[k], tried->found.log_determinant[k],
                                   tried->found.squares[k]);
        if (tried->level[k].log_likelihood > tried->level[tried->best].log_likelihood)
            tried->best = k;
    }
}

nf_level nf_best_level(const nf_run *run, const nf_state_space *space,
                       const nf_scale_evidence *evidence, const nf_levels_to_try *levels) {
    candidates tried;
    try_candidates(run, space, evidence, levels->multiplier, &tried);
    nf_level best = {.log_likelihood = -INFINITY};
    for (int k = 0; k < NF_CANDIDATES; k++)
        if ((tried.level[k].log_likelihood -= levels->penalty[k]) > best.log_likelihood)
            best = tried.level[k];
    return best;
}

static void fill_geometric(double first, double ratio, double multiplier[NF_CANDIDATES]) {
    for (int k = 0; k < NF_CANDIDATES; k++)
        multiplier[k] = k ? multiplier[k - 1] * ratio : first;
}

nf_level nf_search_level(const nf_run *run, const nf_state_space *space,
                         const nf_scale_evidence *evidence) {
    nf_levels_to_try levels = {0};
    fill_geometric(nf_multiplier_for(space, 1),
                   pow((double)space->count, 2.0 * space->order / (NF_CANDIDATES - 1)),
                   levels.multiplier);
    return nf_best_level(run, space, evidence, &levels);
}

/* The candidates' values at a place among them, by the parabola through the nearest three. */
static double between(const double value[NF_CANDIDATES], double place) {
    int k = NF_MIN(NF_CANDIDATES - 2, NF_MAX(1, (int)(place + 0.5)));
    double u = place - k, bend = value[k + 1] - 2 * value[k] + value[k - 1];
    return value[k] + u * (value[k + 1] - value[k - 1] + u * bend) / 2;
}

/* The place among the candidates of the posterior mean. The degrees of freedom that are spent are
 * the slope of the log determinant. */
static double mean_place(const candidates *tried, double log_step) {
    enum { PLACES = (NF_CANDIDATES - 2) * STEPS_BETWEEN };
    const double *determinant = tried->found.log_determinant;
    double df[NF_CANDIDATES - 1], likelihood[NF_CANDIDATES], at[PLACES], top = -INFINITY;
    for (int k = 0; k < NF_CANDIDATES; k++) {
        likelihood[k] = tried->level[k].log_likelihood - tried->level[tried->best].log_likelihood;
        if (k > 0)
            df[k - 1] =
                fmax(k > 1 ? df[k - 2] : 0, (determinant[k] - determinant[k - 1]) / log_step);
    }
    for (int i = 0; i < PLACES; i++) {
        at[i] = between(likelihood, 0.5 + (i + 0.5) / STEPS_BETWEEN);
        top = NF_MAX(at[i], top);
    }
    double mass = 0, sum = 0;
    for (int i = 0; i < PLACES; i++) {
        int k = i / STEPS_BETWEEN;
        double rise = df[k + 1] - df[k];
        double own = df[k] + rise * (i % STEPS_BETWEEN + 0.5) / STEPS_BETWEEN;
        double weight = at[i] > top - NEGLIGIBLE ? exp(at[i] - top) * rise / (own + PRIOR_DF) : 0;
        mass += weight;
        sum += weight * own;
    }
    for (int k = 0; k + 2 < NF_CANDIDATES; k++)
        if (sum <= mass * df[k + 1] && mass > 0 && df[k + 1] > df[k])
            return 0.5 + k + (sum / mass - df[k]) / (df[k + 1] - df[k]);
    return tried->best;
}

nf_level nf_mean_level(const nf_run *run, const nf_state_space *space,
                       const nf_scale_evidence *evidence, double guess) {
    static const double MIDDLE = (NF_CANDIDATES - 1) / 2.0;
    double log_step = 2 * space->order * STEP, multiplier[NF_CANDIDATES];
    double first = guess * exp(-MIDDLE * log_step), least = nf_multiplier_for(space, LEAST_DF);
    double most = least * pow(4 * (double)space->count / LEAST_DF, 2 * space->order);
    candidates tried;
    for (int shift = 0; shift < MOST_SHIFTS; shift++) {
        fill_geometric(fmax(least, fmin(most, first)), exp(log_step), multiplier);
        try_candidates(run, space, evidence, multiplier, &tried);
        bool falls = tried.best == 0 && first > least;
        bool rises = tried.best == NF_CANDIDATES - 1 && first < most;
        if (!falls && !rises)
            break;
        first = multiplier[tried.best] * exp(-(falls ? NF_CANDIDATES - 3 : 2) * log_step);
    }
    double place = mean_place(&tried, log_step);
    int below = (int)fmin(place, NF_CANDIDATES - 2);
    double scale = tried.level[below].scale *
                   pow(tried.level[below + 1].scale / tried.level[below].scale, place - below);
    return (nf_level){multiplier[0] * exp(place * log_step), scale,
                      tried.level[tried.best].log_likelihood};
}
