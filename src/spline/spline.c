/* The rows are pooled into cells, and the parameters climb the restricted likelihood by Newton
 * steps. The cells are then made finer, for as long as the surface has detail that they hide. */
#include "spline/spline.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "likelihood/counts.h"
#include "linalg/products.h"
#include "response/bounds.h"
#include "response/working.h"
#include "spline/block.h"
#include "spline/cells.h"
#include "spline/detail.h"
#include "spline/noise.h"

#include <string.h>

enum { FIRST_CELLS = 120, REFINEMENT = 3, MOST_CELLS = 4000, MOST_ROUNDS = 16, MEDIAN_ROWS = 255 };

/* In units from the median. Cubed distances to a row beyond it would drown all the others. */
static const double STRAY = 100;
/* Of the logarithms that are estimated. */
static const double LONGEST_STEP = 1.5, SETTLED = 0.15;
/* Where the climb starts: the covariance over a cell's spacing as a share of its variance, and
 * `shared`. */
static const double FIRST_ROUGHNESS = 0.3, FIRST_SHARED = 0.3;
/* Keeps a step short where the likelihood is flat. */
static const double DAMPING = 0.3;
/* The priors' deviations: of a log_scale from their mean, of a block's level, and of log shared. */
static const double AXIS_PRIOR = 1.5;
static const double BLOCK_PRIOR = 2;
static const double SHARED_PRIOR = 2;
/* The prior's slope along the common level. The likeliest level would often be a plane, and too
 * sure of it. */
static const double LEVEL_PRIOR = 0.4;
/* Cells are too coarse if the fit spends this share of them. */
static const double MOST_SPENT = 0.3;

typedef struct fitting {
    nf_spline *spline;
    nf_block_score *scores;
    bool known_noise;
    double last_step[NF_SPLINE_PARAMETERS], caution; /* which halves when a step turns back */
} fitting;

double nf_cell_gain(const nf_spline *spline, const nf_spline_cell *cell) {
    nf_family family = spline->data->family;
    return family == NF_NORMAL ? 1 : nf_link_variance(family, cell->fitted);
}

void nf_spline_shape(const nf_spline *spline, double unit[NF_AXES]) {
    int axes = spline->data->rows.tree.axes;
    double roughest = -INFINITY;
    for (int axis = 0; axis < axes; axis++)
        roughest = fmax(roughest, spline->log_scale[axis]);
    for (int axis = 0; axis < NF_AXES; axis++)
        unit[axis] = spline->data->unit[axis] *
                     (axis < axes ? exp((roughest - spline->log_scale[axis]) / 2) : 1);
}

void nf_block_scales(const nf_spline *spline, const nf_spline_block *block, double scale[NF_AXES]) {
    for (int axis = 0; axis < NF_AXES; axis++)
        scale[axis] = exp((spline->log_scale[axis] + block->level) / 2) / spline->data->unit[axis];
}

/* The cell's tangent plane, and what each cell's term adds to its own tangent plane there. */
double nf_spline_near(const nf_spline *spline, const nf_spline_cell *cell, const double at[NF_AXES],
                      double slope[NF_AXES]) {
    const nf_spline_block *block = &spline->blocks[cell->block];
    int axes = spline->centres.axes;
    double scale[NF_AXES], step[NF_AXES], value = cell->fitted;
    nf_block_scales(spline, block, scale);
    for (int a = 0; a < axes; a++) {
        slope[a] = cell->slope[a] / spline->data->unit[a];
        value += slope[a] * (at[a] - cell->x[a]);
        step[a] = (at[a] - cell->x[a]) * scale[a];
    }
    for (size_t j = block->begin; j < block->begin + block->count; j++) {
        const nf_spline_cell *other = &spline->cells[j];
        double offset[NF_AXES], from = 0, to = 0, along = 0;
        for (int a = 0; a < axes; a++) {
            offset[a] = (cell->x[a] - other->x[a]) * scale[a];
            from += offset[a] * offset[a], along += offset[a] * step[a];
            to += (offset[a] + step[a]) * (offset[a] + step[a]);
        }
        from = sqrt(from), to = sqrt(to);
        value += other->bend * (to * to * to - from * (from * from + 3 * along));
        for (int a = 0; a < axes; a++)
            slope[a] +=
                3 * other->bend * scale[a] * (to * (offset[a] + step[a]) - from * offset[a]);
    }
    return value;
}

static double fitted_at_row(const nf_spline *spline, size_t row) {
    const nf_kd_tree *rows = &spline->data->rows.tree;
    const nf_spline_cell *cell = &spline->cells[spline->cell_of[row]];
    double value = cell->fitted;
    for (int axis = 0; axis < rows->axes; axis++) {
        double offset = (rows->x[axis][row] - cell->x[axis]) / spline->data->unit[axis];
        value += fabs(offset) < STRAY ? cell->slope[axis] * offset : 0;
    }
    return value;
}

double nf_spline_residual(const nf_spline *spline, size_t row) {
    nf_family family = spline->data->family;
    double fitted = fitted_at_row(spline, row);
    double mean = family == NF_NORMAL ? fitted : nf_link_mean(family, fitted);
    return spline->w[row] > 0 ? nf_spline_y(spline, row) - mean : 0;
}

void nf_spline_at_rows(const nf_spline *spline, double *fitted, double *variance) {
    double square = spline->y_unit * spline->y_unit * (1 + spline->shared);
    for (size_t row = 0; row < spline->data->rows.tree.n; row++) {
        fitted[row] = spline->y_origin + spline->y_unit * fitted_at_row(spline, row);
        variance[row] =
            square * spline->cells[spline->cell_of[row]].noise * nf_relative_variance(spline, row);
    }
}

static nf_code fit_block(nf_run *worker, void *context, size_t index) {
    const fitting *all = context;
    const nf_spline_block *block = &all->spline->blocks[index];
    nf_block_score *score = &all->scores[index];
    NF_TRY(nf_solve_block(worker, all->spline, block, score));
    if (!all->known_noise)
        score->moved = fmax(score->moved, nf_update_noise(worker, all->spline, block));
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
static double step_parameters(fitting *all) {
    nf_spline *spline = all->spline;
    const nf_block_score *scores = all->scores;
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
    if (nf_dot(step, all->last_step, NF_SPLINE_PARAMETERS) < 0)
        all->caution /= 2;
    for (int a = 0; a <= axes; a++)
        longest = fmax(longest, fabs(step[a] *= all->caution));
    for (int a = 0; a <= axes; a++)
        all->last_step[a] = step[a] *= fmin(1, LONGEST_STEP / longest);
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

static void summarise(const fitting *all) {
    nf_spline *spline = all->spline;
    double rows = 0;
    spline->df = spline->dispersion = 0;
    for (const nf_spline_cell *cell = spline->cells; cell < spline->cells + spline->centres.n;
         cell++) {
        spline->df += cell->leverage, rows += 1 + cell->scatter_df;
        spline->dispersion += (1 + cell->scatter_df) * cell->noise * (1 + spline->shared);
    }
    spline->dispersion /= rows;
    spline->residual_df = all->known_noise                  ? INFINITY
                          : rows > spline->centres.axes + 2 ? rows - spline->df
                                                            : 0;
}

static nf_code climb(nf_run *run, fitting *all) {
    static const double NANOSECONDS_PER_CELL = 2000;
    nf_spline *spline = all->spline;
    NF_NEW(run, all->scores, spline->block_count);
    memset(all->last_step, 0, sizeof all->last_step);
    all->caution = 1, spline->dispersion = 0;
    double moved = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && moved > SETTLED; round++) {
        NF_TRY(nf_parallel(run, spline->block_count,
                           NANOSECONDS_PER_CELL * (double)spline->centres.n, fit_block, all));
        summarise(all);
        moved = step_parameters(all);
        for (size_t k = 0; k < spline->block_count; k++)
            moved = fmax(moved, all->scores[k].moved / sqrt((double)spline->block_count));
    }
    return NF_OK;
}

/* From a flat surface, and the noise that the cells show about it. */
static void start_cells(nf_spline *spline) {
    nf_family family = spline->data->family;
    size_t count = spline->centres.n;
    double weight = 0, mean = 0, trials = 0, squares = 0, scatter = 0, between = 0;
    for (const nf_spline_cell *cell = spline->cells; cell < spline->cells + count; cell++) {
        weight += cell->weight, mean += cell->weight * cell->mean, trials += 1 / cell->variance;
        squares += cell->yy, scatter += cell->scatter_df > 0 ? cell->scatter : 0;
    }
    mean /= weight;
    for (const nf_spline_cell *cell = spline->cells; cell < spline->cells + count; cell++)
        between += pow(cell->mean - mean, 2) / cell->variance / (double)count;
    double noise = fmax(scatter > 0 ? squares / scatter : between / 4, DBL_EPSILON);
    if (family != NF_NORMAL)
        noise = 1,
        mean = nf_link(family, (mean * trials + 0.5) / (trials + (family == NF_BINOMIAL)));
    for (nf_spline_cell *cell = spline->cells; cell < spline->cells + count; cell++)
        cell->fitted = mean, cell->assumed = cell->noise = noise, cell->noise_df = INFINITY;
}

/* The likelihood can have a second maximum where all is noise, so the climb starts rough. */
static void start_level(nf_spline *spline) {
    static const double UNITS_ACROSS = 4;
    int axes = spline->centres.axes;
    double count = (double)spline->centres.n, log_variance = 0;
    for (const nf_spline_cell *cell = spline->cells; cell < spline->cells + spline->centres.n;
         cell++)
        log_variance += log(cell->noise * cell->variance / nf_cell_gain(spline, cell)) / count;
    double log_spacing = log(UNITS_ACROSS) - log(count) / axes;
    for (int axis = 0; axis < axes; axis++)
        log_spacing += spline->log_scale[axis] / 2 / axes;
    double rise = 2 * ((log(FIRST_ROUGHNESS) + log_variance) / 3 - log_spacing);
    for (int axis = 0; axis < axes; axis++)
        spline->log_scale[axis] += rise;
}

/* Each cell starts from the coarser one that held one of its rows. */
static void inherit_cells(nf_spline *spline, const nf_spline *coarser) {
    for (size_t row = 0; row < spline->data->rows.tree.n; row++) {
        nf_spline_cell *cell = &spline->cells[spline->cell_of[row]];
        const nf_spline_cell *from = &coarser->cells[coarser->cell_of[row]];
        cell->fitted = from->fitted, cell->noise = from->noise, cell->assumed = from->assumed;
        cell->noise_df = INFINITY;
    }
}

/* The rows' weights, with none for strays. Also sets the origin and the unit of y. */
static nf_code weigh_rows(nf_run *run, nf_spline *spline) {
    const nf_cloud *rows = &spline->data->rows;
    size_t n = rows->tree.n, count = NF_MIN(n, MEDIAN_ROWS), kept = 0;
    double median[NF_AXES], sample[MEDIAN_ROWS], *w, low = INFINITY, high = -INFINITY;
    NF_NEW(run, w, n);
    for (int axis = 0; axis < rows->tree.axes; axis++) {
        for (size_t i = 0; i < count; i++)
            sample[i] = rows->tree.x[axis][i * n / count];
        median[axis] = nf_median(sample, count);
    }
    for (size_t i = 0; i < n; i++) {
        w[i] = rows->w ? rows->w[i] : 1;
        for (int axis = 0; axis < rows->tree.axes; axis++)
            if (fabs(rows->tree.x[axis][i] - median[axis]) > STRAY * spline->data->unit[axis])
                w[i] = 0;
        w[i] = w[i] > 1e-100 ? w[i] : 0; /* whose square would vanish */
        kept += w[i] > 0;
    }
    for (size_t i = 0; i < n; i++) {
        w[i] = kept ? w[i] : 1;
        if (w[i] > 0)
            low = NF_MIN(low, rows->y[i]), high = NF_MAX(high, rows->y[i]);
    }
    bool plain = spline->data->family == NF_NORMAL;
    spline->y_origin = plain ? low : 0;
    spline->y_unit = plain ? high - low : 1;
    spline->w = w;
    return NF_OK;
}

/* Weights may be precisions or mere emphasis, and the residuals of a first fit tell which. */
static nf_code judge_weights(nf_run *run, nf_spline *spline, bool *changed) {
    size_t n = spline->data->rows.tree.n;
    double *place, *residual;
    NF_NEW(run, place, n);
    NF_NEW(run, residual, n);
    for (size_t i = 0; i < n; i++)
        place[i] = (double)i, residual[i] = nf_spline_residual(spline, i);
    nf_rows rows = {
        .n = n, .x = place, .w = spline->data->rows.prior, .y = residual, .responses = 1};
    nf_observations observed;
    NF_TRY(nf_observe_means(run, &rows, &observed));
    *changed = observed.variance != NULL;
    spline->variance = observed.variance;
    return NF_OK;
}

/* The most rows in a cell, if there are to be about so many. Cells come out two thirds full. */
static size_t cell_size(size_t rows, size_t cells) {
    return 3 * rows <= 4 * cells ? 1 : (3 * rows + 2 * cells - 1) / (2 * cells);
}

static nf_code take_totals(nf_run *run, fitting *all) {
    const nf_spline_data *data = all->spline->data;
    all->known_noise = data->family == NF_BINOMIAL;
    if (!data->total)
        return NF_OK;
    double *variance;
    NF_NEW(run, variance, data->rows.tree.n);
    for (size_t i = 0; i < data->rows.tree.n; i++) {
        variance[i] = 1 / data->total[i];
        all->known_noise &= data->total[i] <= 1; /* single outcomes cannot be overdispersed */
    }
    all->spline->variance = variance;
    return NF_OK;
}

/* How the rows are pooled for one climb. */
typedef struct stage {
    size_t cells; /* about so many */
    double unit[NF_AXES];
    bool first, afresh;
} stage;

/* Sets the next stage, if there is to be one. */
static nf_code plan_next(nf_run *run, nf_spline *spline, stage *next, bool *again) {
    const nf_spline_data *data = spline->data;
    size_t n = data->rows.tree.n, size = cell_size(n, next->cells), cells = next->cells;
    double shape[NF_AXES], spent = spline->df / (double)spline->centres.n;
    nf_spline_shape(spline, shape);
    bool reweighed = false;
    if (next->first && data->rows.prior && data->family == NF_NORMAL)
        NF_TRY(judge_weights(run, spline, &reweighed));
    /* With far fewer cells than were asked for, they are sites of tied rows. */
    bool pooled = size > 1 && n / size < 2 * spline->centres.n;
    bool reshaped =
        next->first && pooled && nf_shapes_differ(next->unit, shape, spline->centres.axes);
    for (int times = 1; pooled && spent > times * MOST_SPENT; times++)
        cells *= REFINEMENT * cells <= MOST_CELLS ? REFINEMENT : 1;
    bool blind = pooled && !reshaped && cells == next->cells && REFINEMENT * cells <= MOST_CELLS &&
                 nf_hides_detail(spline);
    cells *= blind ? REFINEMENT : 1;
    *again = reweighed || reshaped || cells > next->cells;
    *next = (stage){cells, .afresh = reweighed || blind};
    memcpy(next->unit, shape, sizeof shape);
    return NF_OK;
}

nf_code nf_fit_spline(nf_run *run, const nf_spline_data *data, nf_spline *spline) {
    *spline = (nf_spline){.data = data, .shared = data->clusters ? FIRST_SHARED : 0};
    fitting all = {.spline = spline};
    NF_TRY(weigh_rows(run, spline));
    NF_TRY(take_totals(run, &all));
    stage next = {FIRST_CELLS, .first = true, .afresh = true};
    memcpy(next.unit, data->unit, sizeof next.unit);
    for (bool again = true; again;) {
        const nf_spline coarser = *spline;
        NF_TRY(nf_pool_spline(run, cell_size(data->rows.tree.n, next.cells), next.unit, spline));
        if (next.afresh)
            start_cells(spline), start_level(spline);
        else
            inherit_cells(spline, &coarser);
        NF_TRY(climb(run, &all));
        NF_TRY(plan_next(run, spline, &next, &again));
    }
    return NF_OK;
}
