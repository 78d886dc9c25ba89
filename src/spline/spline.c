/* The rows are pooled into cells, and the parameters climb the restricted likelihood by Newton
 * steps. The cells are then made finer, for as long as the surface has detail that they hide. */
#include "spline/spline.h"

#include "base/sort.h"
#include "response/working.h"
#include "spline/cells.h"
#include "spline/detail.h"
#include "spline/reml.h"

#include <string.h>

enum { FIRST_CELLS = 120, REFINEMENT = 3, MOST_CELLS = 4000, MEDIAN_ROWS = 255 };

/* Where the climb starts: the covariance over a cell's spacing as a share of its variance, and
 * `shared`. */
static const double FIRST_ROUGHNESS = 0.3, FIRST_SHARED = 0.3;
/* Cells are too coarse if the fit spends this share of them. */
static const double MOST_SPENT = 0.3;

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
    if (family != NF_NORMAL) {
        noise = 1;
        mean = nf_link(family, (mean * trials + 0.5) / (trials + (family == NF_BINOMIAL)));
    }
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
            if (fabs(rows->tree.x[axis][i] - median[axis]) > NF_STRAY * spline->data->unit[axis])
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

static nf_code take_totals(nf_run *run, nf_spline *spline) {
    const nf_spline_data *data = spline->data;
    spline->known_noise = data->family == NF_BINOMIAL;
    if (!data->total)
        return NF_OK;
    double *variance;
    NF_NEW(run, variance, data->rows.tree.n);
    for (size_t i = 0; i < data->rows.tree.n; i++) {
        variance[i] = 1 / data->total[i];
        spline->known_noise &= data->total[i] <= 1; /* single outcomes cannot be overdispersed */
    }
    spline->variance = variance;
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
    /* With far fewer cells than were asked for, they are x values of tied rows. */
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
    NF_TRY(weigh_rows(run, spline));
    NF_TRY(take_totals(run, spline));
    stage next = {FIRST_CELLS, .first = true, .afresh = true};
    memcpy(next.unit, data->unit, sizeof next.unit);
    for (bool again = true; again;) {
        const nf_spline coarser = *spline;
        NF_TRY(nf_pool_spline(run, cell_size(data->rows.tree.n, next.cells), next.unit, spline));
        if (next.afresh)
            start_cells(spline), start_level(spline);
        else
            inherit_cells(spline, &coarser);
        NF_TRY(nf_maximise_reml(run, spline));
        NF_TRY(plan_next(run, spline, &next, &again));
    }
    return NF_OK;
}
