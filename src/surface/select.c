/* A grid search over the window's size, then a pattern search over its size and shape.
 *
 * Many rows are first pooled into cells. A window that holds plenty of cells fits them much as it
 * fits their rows, so the cells are made finer only while the chosen window holds few. */
#include "surface/select.h"

#include "select/score.h"
#include "surface/passes.h"
#include "surface/terms.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    FIRST_CELLS = 1024,
    REFINEMENT = 4,
    MOST_SCORED = 2048,  /* rows or cells whose residuals make up a score */
    CELLS_PER_TERM = 20, /* in a window, for pooling to be harmless */
    ROWS_PER_TERM = 3,   /* in any selected window */
    MOST_GRID_STEPS = 24,
    MOST_MOVES = 16,
    MOST_SWEEPS = 2,
    MOST_HALVINGS = 10
};

/* In units, for the Epanechnikov kernel: so wide that the fit is all but global. */
static const double WIDEST_BANDWIDTH = 24;
static const double GRID_RATIO = 1.5;
/* Steps keep halving while one raises the score this much, as it does beside tied rows. */
static const double STEEP_RISE = 0.3;
/* A window is widened until it holds this share of a typical window's rows. */
static const double SPARSE_SHARE = 0.1;
/* Added to the logarithm of the criterion if every window is reduced; in proportion if fewer. */
static const double REDUCED_PENALTY = 10;
/* Residuals below this share of the range of y are rounding, which must not pick the window. */
static const double RESIDUAL_ROUNDING = 1e-11;

typedef struct candidate {
    double log_width[NF_AXES]; /* 0 is the widest */
    double score, rows;        /* in a typical window */
} candidate;

typedef struct selection {
    nf_run *run;
    nf_selector criterion;
    nf_window_form form;
    const nf_surface_job *asked;
    nf_surface_job job; /* on the cells */
    nf_surface_targets scored;
    nf_surface_fits fits;
    double y_range, least_square;
    candidate best;
    double rise; /* the most that a step from the best has raised the score */
} selection;

size_t nf_least_neighbors(const nf_surface_job *job) {
    size_t terms = (size_t)NF_TERM_COUNT(job->rows.tree.axes, job->degree);
    return NF_MIN(job->rows.tree.n, ROWS_PER_TERM * terms + 1);
}

static nf_code widen(nf_run *run, nf_surface_job *job, const double bandwidth[NF_AXES],
                     double *typical) {
    nf_kernel kernel = job->window.kernel;
    job->window = (nf_ball_rule){.kernel = kernel,
                                 .radius = 1,
                                 .stretch = kernel == NF_GAUSSIAN ? nf_radius_ratio(kernel) : 1};
    memcpy(job->window.unit, bandwidth, sizeof job->window.unit);
    NF_TRY(nf_typical_rows(run, job, typical));
    job->window.neighbors = NF_MAX(nf_least_neighbors(job), (size_t)(SPARSE_SHARE * *typical));
    return NF_OK;
}

static nf_code set_window(selection *self, candidate *trial) {
    nf_surface_job *job = &self->job;
    const nf_ball_rule *asked = &self->asked->window;
    if (self->form == NF_BY_SPAN) {
        trial->rows = (double)job->rows.tree.n * exp(job->rows.tree.axes * trial->log_width[0]);
        job->window.neighbors = NF_MAX(nf_least_neighbors(job), (size_t)llround(trial->rows));
        return NF_OK;
    }
    double bandwidth[NF_AXES], widest = WIDEST_BANDWIDTH * nf_radius_ratio(asked->kernel);
    for (int axis = 0; axis < NF_AXES; axis++)
        bandwidth[axis] = asked->unit[axis] * widest * exp(trial->log_width[axis]);
    return widen(self->run, job, bandwidth, &trial->rows);
}

/* The logarithm of the criterion, from the scored rows' residuals and leverages. */
static double log_criterion(const selection *self) {
    const nf_cloud *rows = &self->job.rows;
    size_t count = self->scored.tree.n;
    double squares = 0, total = 0, leverage = 0, reduced = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = self->scored.tree.source[i];
        double w = rows->w ? rows->w[row] : 1;
        if (w == 0)
            continue;
        double own = w * self->fits.field[NF_LEVERAGE][i];
        double residual = (rows->y[row] - self->fits.field[NF_ESTIMATE][i]) / self->y_range;
        residual = nf_scored_residual(self->criterion, residual, own);
        squares += w * residual * residual;
        total += w;
        leverage += own / (double)count;
        reduced += (self->fits.status[i] & NF_REDUCED) != 0;
    }
    double score = nf_criterion_score(self->criterion, squares / total + self->least_square,
                                      leverage, rows->tree.n);
    return (self->criterion == NF_AICC ? score : log(score)) +
           REDUCED_PENALTY * reduced / (double)count;
}

static nf_code score(selection *self, candidate *trial) {
    NF_TRY(set_window(self, trial));
    NF_TRY(nf_surface_fit(self->run, &self->job, &self->scored, &self->fits));
    trial->score = log_criterion(self);
    return NF_OK;
}

static bool is_narrowest(const selection *self, const candidate *trial) {
    return trial->rows <= (double)nf_least_neighbors(&self->job);
}

static nf_code search_grid(selection *self) {
    for (int step = 0; step < MOST_GRID_STEPS; step++) {
        candidate trial = {0};
        for (int axis = 0; axis < NF_AXES; axis++)
            trial.log_width[axis] = -step * log(GRID_RATIO);
        NF_TRY(score(self, &trial));
        if (step == 0 || trial.score < self->best.score)
            self->best = trial;
        if (is_narrowest(self, &trial))
            break;
    }
    return NF_OK;
}

/* Steps on while that lowers the score. `along` is the axis to stretch, or -1 for
 * all. A change of shape has to earn its keep, as a new parameter would. */
static nf_code walk(selection *self, int along, double step, bool *moved) {
    int axes = self->job.rows.tree.axes;
    double margin = along < 0 ? 0 : 1 / (double)self->job.rows.tree.n;
    for (int move = 0; move < MOST_MOVES; move++) {
        candidate trial = self->best;
        bool differs = false;
        for (int axis = 0; axis < axes; axis++) {
            double change = along < 0 || along == axis ? step : 0;
            trial.log_width[axis] = fmin(0, trial.log_width[axis] + change);
            differs |= trial.log_width[axis] != self->best.log_width[axis];
        }
        if (!differs || (step < 0 && is_narrowest(self, &self->best)))
            break;
        NF_TRY(score(self, &trial));
        self->rise = fmax(self->rise, trial.score - self->best.score);
        if (!(trial.score < self->best.score - margin))
            break;
        self->best = trial;
        *moved = true;
    }
    return NF_OK;
}

static nf_code search_line(selection *self, int along, double step, bool *moved) {
    bool narrowed = false;
    NF_TRY(walk(self, along, -step, &narrowed));
    *moved |= narrowed;
    return narrowed ? NF_OK : walk(self, along, step, moved);
}

static nf_code search_around(selection *self, double step) {
    int axes = self->job.rows.tree.axes;
    bool moved = self->form == NF_BY_AXIS_BANDWIDTHS;
    for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        moved = false;
        for (int along = 0; along < axes; along++)
            NF_TRY(search_line(self, along, step, &moved));
    }
    return search_line(self, -1, step / axes, &moved);
}

/* Appends the weighted mean of the rows at places begin to end - 1 of `parted`. */
static void add_cell(const nf_cloud *rows, const nf_kd_tree *parted, size_t begin, size_t end,
                     nf_kd_tree *cells, double *cell_y, double *cell_w) {
    double total = 0, y = 0, x[NF_AXES] = {0};
    for (size_t i = begin; i < end; i++) {
        double w = rows->w ? rows->w[parted->source[i]] : 1;
        if (w == 0)
            continue;
        total += w;
        double share = w / total;
        y += share * (rows->y[parted->source[i]] - y);
        for (int axis = 0; axis < cells->axes; axis++)
            x[axis] += share * (parted->x[axis][i] - x[axis]);
    }
    for (int axis = 0; axis < cells->axes; axis++)
        cells->x[axis][cells->n] = x[axis];
    cell_y[cells->n] = y;
    cell_w[cells->n] = total / (double)parted->leaf_size;
    cells->source[cells->n] = (uint32_t)cells->n;
    cells->n += total > 0;
}

/* Cells of at most `size` rows. Tied rows fill several, so that leaving one out leaves others. */
static nf_code pool_rows(nf_run *run, const nf_surface_job *job, size_t size, nf_cloud *cells) {
    const nf_kd_tree *tree = &job->rows.tree;
    nf_surface_targets copy;
    NF_TRY(nf_spaced_rows(run, tree, tree->n, &copy));
    nf_kd_tree *parted = &copy.tree;
    parted->leaf_size = size;
    NF_TRY(nf_kd_build(run, job->window.unit, parted));
    const nf_kd_node **leaves;
    size_t count = 0, most = parted->leaves + tree->n / size;
    NF_TRY(nf_kd_cut(run, parted, 0, &leaves, &count));

    double *y, *w;
    NF_NEW(run, y, most);
    NF_NEW(run, w, most);
    *cells = (nf_cloud){0};
    NF_TRY(nf_kd_allocate(run, tree->axes, most, &cells->tree));
    cells->tree.n = 0;
    for (size_t leaf = 0; leaf < count; leaf++)
        for (size_t i = leaves[leaf]->begin; i < leaves[leaf]->end; i += size)
            add_cell(&job->rows, parted, i, NF_MIN(i + size, leaves[leaf]->end), &cells->tree, y,
                     w);
    NF_TRY(nf_kd_build(run, job->window.unit, &cells->tree));
    NF_TRY(nf_kd_column(run, &cells->tree, y, &y));
    NF_TRY(nf_kd_column(run, &cells->tree, w, &w));
    cells->y = y, cells->w = w;
    return NF_OK;
}

static void measure_response(selection *self) {
    const nf_cloud *rows = &self->job.rows;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < rows->tree.n; i++)
        if (!rows->w || rows->w[i] > 0)
            low = NF_MIN(low, rows->y[i]), high = NF_MAX(high, rows->y[i]);
    self->y_range = high > low ? high - low : 1;
    double rounding = RESIDUAL_ROUNDING + 4 * DBL_EPSILON * fmax(-low, high) / self->y_range;
    self->least_square = rounding * rounding;
}

static nf_code search_level(selection *self, size_t cell_size, bool first) {
    nf_run *run = self->run;
    self->job.rows = self->asked->rows;
    if (cell_size > 1)
        NF_TRY(pool_rows(run, self->asked, cell_size, &self->job.rows));
    measure_response(self);
    NF_TRY(nf_spaced_rows(run, &self->job.rows.tree, MOST_SCORED, &self->scored));
    NF_TRY(nf_want_fields(run, &self->fits, NF_LEVERAGE, 1, MOST_SCORED));
    NF_TRY(nf_want_fields(run, &self->fits, NF_ESTIMATE, 1, MOST_SCORED));
    NF_NEW(run, self->fits.status, MOST_SCORED);
    NF_TRY(first ? search_grid(self) : score(self, &self->best));
    for (int round = 0; round < MOST_HALVINGS && (round < 2 || self->rise > STEEP_RISE); round++) {
        self->rise = 0;
        NF_TRY(search_around(self, ldexp(log(GRID_RATIO), -round)));
    }
    return NF_OK;
}

nf_code nf_select_surface(nf_run *run, const nf_surface_job *job, nf_selector criterion,
                          nf_window_form form, nf_surface_choice *choice) {
    selection self = {.run = run, .criterion = criterion, .form = form, .asked = job, .job = *job};
    self.job.deriv = 0, self.job.tolerance = 0;
    self.job.window.radius = 0, self.job.window.stretch = 1;
    size_t n = job->rows.tree.n;
    int enough = CELLS_PER_TERM * NF_TERM_COUNT(job->rows.tree.axes, job->degree);
    nf_block *mark = nf_mark(run);
    for (size_t cells = FIRST_CELLS;; cells *= REFINEMENT) {
        /* Cells come out some two thirds full. */
        size_t size = n <= 2 * cells ? 1 : 3 * n / (2 * cells);
        NF_TRY(search_level(&self, size, cells == FIRST_CELLS));
        nf_release(run, mark);
        if (size == 1 || self.best.rows >= enough)
            break;
    }
    self.job.rows = job->rows;
    NF_TRY(set_window(&self, &self.best));
    bool widest = true;
    for (int axis = 0; axis < job->rows.tree.axes; axis++)
        widest &= self.best.log_width[axis] == 0;
    *choice = (nf_surface_choice){
        .window = self.job.window,
        .span = form == NF_BY_SPAN ? (double)self.job.window.neighbors / (double)n : NAN,
        .at_bound = widest || is_narrowest(&self, &self.best)};
    return NF_OK;
}
