#include "spline/reml.h"

#include "base/parallel.h"
#include "linalg/products.h"
#include "response/bounds.h"
#include "spline/block.h"
#include "spline/noise.h"

enum { MOST_ROUNDS = 16 };

/* Of the logarithms that are estimated. */
static const double LONGEST_STEP = 1.5, SETTLED = 0.15;
/* Keeps a step short where the likelihood is flat. */
static const double DAMPING = 0.3;
/* The priors' deviations: of a log_scale from their mean, of a block's level, and of log shared. */
static const double AXIS_PRIOR = 1.5, BLOCK_PRIOR = 2, SHARED_PRIOR = 2;
/* The prior's slope along the common level. The likeliest level would often be a plane, and too
 * sure of it. */
static const double LEVEL_PRIOR = 0.4;

typedef struct fitting {
    nf_spline *spline;
    nf_block_score *scores;
    double last_step[NF_SPLINE_PARAMETERS];
    double caution; /* multiplies each step, and halves when one turns back */
} fitting;

static nf_code fit_block(nf_run *worker, void *context, size_t index) {
    const fitting *self = context;
    const nf_spline_block *block = &self->spline->blocks[index];
    nf_block_score *score = &self->scores[index];
    NF_TRY(nf_solve_block(worker, self->spline, block, score));
    if (!self->spline->known_noise)
        score->moved = fmax(score->moved, nf_update_noise(worker, self->spline, block));
    return NF_OK;
}

/* What a block's score says of its own level, and how that is tied to each parameter. */
typedef struct level_score {
    double gradient, information, cross[NF_SPLINE_PARAMETERS];
} level_score;

static level_score score_level(const nf_block_score *score, int axes, double level) {
    double precision = 1 / (BLOCK_PRIOR * BLOCK_PRIOR);
    level_score own = {-level * precision, precision, {0}};
    for (int a = 0; a < axes; a++) {
        own.gradient += score->gradient[a];
        for (int b = 0; b <= axes; b++)
            own.cross[b] += score->information[a][b];
    }
    for (int a = 0; a < axes; a++)
        own.information += own.cross[a];
    return own;
}

static nf_block_score score_priors(const nf_spline *spline, int axes) {
    static const double TIED = 1e9;
    nf_block_score prior = {0};
    double mean = 0, precision = spline->data->isotropic ? TIED : 1 / (AXIS_PRIOR * AXIS_PRIOR);
    for (int a = 0; a < axes; a++)
        mean += spline->log_scale[a] / axes;
    for (int a = 0; a < axes; a++) {
        prior.gradient[a] = LEVEL_PRIOR / axes - precision * (spline->log_scale[a] - mean);
        for (int b = 0; b < axes; b++)
            prior.information[a][b] =
                precision * ((a == b) - 1.0 / axes) + (a == b) * DAMPING / axes;
    }
    prior.information[axes][axes] = 1 / (SHARED_PRIOR * SHARED_PRIOR) + DAMPING;
    if (spline->data->clusters)
        prior.gradient[axes] = -log(spline->shared) / (SHARED_PRIOR * SHARED_PRIOR);
    return prior;
}

/* One Newton step, with the blocks' levels eliminated. Gives its length. */
static double step_parameters(fitting *self) {
    nf_spline *spline = self->spline;
    const nf_block_score *scores = self->scores;
    int axes = spline->centres.axes;
    nf_block_score sum = score_priors(spline, axes);
    for (size_t k = 0; k < spline->block_count; k++) {
        level_score own = score_level(&scores[k], axes, spline->blocks[k].level);
        for (int a = 0; a <= axes; a++) {
            double share = spline->block_count > 1 ? own.cross[a] / own.information : 0;
            sum.gradient[a] += scores[k].gradient[a] - share * own.gradient;
            for (int b = 0; b <= axes; b++)
                sum.information[a][b] += scores[k].information[a][b] - share * own.cross[b];
        }
    }
    nf_matrix information = {sum.information[0], (size_t)axes + 1, NF_SPLINE_PARAMETERS};
    double *step = sum.gradient, longest = 0;
    nf_ldl_factor(information, NULL);
    nf_ldl_solve(information, step);
    if (nf_dot(step, self->last_step, NF_SPLINE_PARAMETERS) < 0)
        self->caution /= 2;
    for (int a = 0; a <= axes; a++)
        longest = fmax(longest, fabs(step[a] *= self->caution));
    for (int a = 0; a <= axes; a++)
        self->last_step[a] = step[a] *= fmin(1, LONGEST_STEP / longest);
    for (int a = 0; a < axes; a++)
        spline->log_scale[a] += spline->data->isotropic ? step[0] : step[a];
    spline->shared *= exp(step[axes]);
    for (size_t k = 0; spline->block_count > 1 && k < spline->block_count; k++) {
        level_score own = score_level(&scores[k], axes, spline->blocks[k].level);
        for (int a = 0; a <= axes; a++)
            own.gradient -= own.cross[a] * step[a];
        double change = nf_clamp(own.gradient / own.information, -LONGEST_STEP, LONGEST_STEP);
        spline->blocks[k].level += change;
        longest = fmax(longest, fabs(change) / sqrt((double)spline->block_count));
    }
    return longest;
}

static void summarise(nf_spline *spline) {
    double rows = 0;
    spline->df = spline->dispersion = 0;
    for (const nf_spline_cell *cell = spline->cells; cell < spline->cells + spline->centres.n;
         cell++) {
        spline->df += cell->leverage, rows += 1 + cell->scatter_df;
        spline->dispersion += (1 + cell->scatter_df) * cell->noise * (1 + spline->shared);
    }
    spline->dispersion /= rows;
    spline->residual_df = spline->known_noise               ? INFINITY
                          : rows > spline->centres.axes + 2 ? rows - spline->df
                                                            : 0;
}

nf_code nf_maximise_reml(nf_run *run, nf_spline *spline) {
    static const double NANOSECONDS_PER_CELL = 2000;
    fitting self = {.spline = spline, .caution = 1};
    NF_NEW(run, self.scores, spline->block_count);
    spline->dispersion = 0;
    double moved = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && moved > SETTLED; round++) {
        NF_TRY(nf_parallel(run, spline->block_count,
                           NANOSECONDS_PER_CELL * (double)spline->centres.n, fit_block, &self));
        summarise(spline);
        moved = step_parameters(&self);
        for (size_t k = 0; k < spline->block_count; k++)
            moved = fmax(moved, self.scores[k].moved / sqrt((double)spline->block_count));
    }
    return NF_OK;
}
