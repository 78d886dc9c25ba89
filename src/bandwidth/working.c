#include "bandwidth/working.h"

#include "likelihood/likelihood.h"
#include "variance/model.h"

/* Jeffreys's half an event keeps a pilot finite, and takes most of the bias out of its link. */
static const double PILOT_EVENTS = 0.5;
/* The pilot expects at least this many events from all the rows together. */
static const double LEAST_EVENTS = 0.05;
/* The first pilot spans rows^0.8 rows, and is fitted at evenly spaced ranks. */
static const double FIRST_SPAN_GROWTH = 0.8;
enum { FIRST_KNOTS = 33 };

typedef struct working_columns {
    double *link; /* of the pilot */
    double *w, *y, *variance;
    nf_model *model;
} working_columns;

/* Between distinct x, and at most 1. */
static double least_gap(const nf_rows *rows) {
    double gap = 1;
    for (size_t i = 1; i < rows->n; i++)
        if (rows->x[i] > rows->x[i - 1])
            gap = NF_MIN(gap, rows->x[i] - rows->x[i - 1]);
    return gap;
}

/* The prior is shared among a window's rows, even those of next to no weight. So the window goes
 * just past rows on its edge, which rounding would otherwise take in or leave out. */
static nf_code pilot_window(nf_run *run, const nf_rows *rows, const nf_smoother *smoother,
                            const double *knots, size_t count, nf_window_rule *window) {
    static const double JUST_PAST = 1 + 1e-6;
    double *bandwidths;
    NF_NEW(run, bandwidths, count);
    NF_TRY(nf_smoother_bandwidths(run, rows, smoother, knots, count, bandwidths));
    /* Neighbours that are all tied have a radius of 0; half the way to the next x holds the same.
     */
    double tied = smoother->neighbors ? fmax(DBL_MIN, least_gap(rows) / 2) : 0;
    for (size_t i = 0; i < count; i++)
        bandwidths[i] = bandwidths[i] > 0 ? JUST_PAST * bandwidths[i] : tied;
    *window = (nf_window_rule){.kernel = smoother->kernel, .bandwidths = bandwidths};
    return NF_OK;
}

/* The pilot's link at each row: a local line at each knot, and straight between them. */
static nf_code fit_pilot(nf_run *run, const nf_counts *counts, const nf_smoother *smoother,
                         const double *knots, size_t count, double *link) {
    const nf_rows *rows = &counts->rows;
    nf_likelihood_job job = {
        counts, {.degree = smoother->degree, .at = knots, .targets = count}, PILOT_EVENTS};
    NF_TRY(pilot_window(run, rows, smoother, knots, count, &job.local.window));
    nf_local_fits fits = {0};
    NF_NEW(run, fits.estimate, count);
    NF_TRY(nf_likelihood_fit(run, &job, &fits));
    double total = nf_total_of(counts, 0, rows->n), least = log(LEAST_EVENTS / total);
    double most = counts->family == NF_BINOMIAL ? fmax(0, -least) : log(DBL_MAX);
    for (size_t i = 0; i < count; i++)
        fits.estimate[i] = fmin(most, fmax(fmin(least, most), fits.estimate[i]));
    nf_profile_at(&(nf_profile){count, 0, knots, fits.estimate}, rows->x, rows->n, link);
    return NF_OK;
}

static nf_code first_pilot(nf_run *run, const nf_counts *counts, double *link) {
    const nf_rows *rows = &counts->rows;
    double knots[FIRST_KNOTS];
    for (size_t i = 0; i < FIRST_KNOTS; i++)
        knots[i] = rows->x[i * (rows->n - 1) / (FIRST_KNOTS - 1)];
    nf_smoother smoother = {NF_EPANECHNIKOV, 1,
                            .neighbors = (size_t)ceil(pow((double)rows->n, FIRST_SPAN_GROWTH))};
    return fit_pilot(run, counts, &smoother, knots, FIRST_KNOTS, link);
}

/* At the window that suits the working rows so far, whose knots are close where the curve bends. */
static nf_code selected_pilot(nf_run *run, const nf_counts *counts, const nf_rows *working,
                              nf_request request, double *link) {
    request.kernel = NF_EPANECHNIKOV;
    request.degree = 1;
    request.deriv = 0;
    nf_adaptive adaptive;
    NF_TRY(nf_select_adaptive(run, working, &request, &adaptive));
    const nf_profile *profile = &adaptive.estimate.bandwidth;
    double *knots, first = working->x[0], last = working->x[working->n - 1];
    NF_NEW(run, knots, profile->count + 2);
    knots[0] = first;
    for (size_t i = 0; i < profile->count; i++)
        knots[i + 1] = fmin(last, fmax(first, profile->origin + profile->offset[i]));
    knots[profile->count + 1] = last;
    return fit_pilot(run, counts, &adaptive.estimate, knots, profile->count + 2, link);
}

/* Overdispersion makes rows with large totals noisier than their weights say. They rule a mean,
 * while light rows rule a contrast. Gives the ratio of the two noises among nearby rows. */
static double overweighting_effect(const working_columns *columns, size_t n) {
    enum { BLOCK = 32 };
    const double *w = columns->w;
    double of_means = 0, of_contrasts = 0;
    for (size_t begin = 1; begin + 1 < n; begin += BLOCK) {
        size_t end = NF_MIN(n - 1, begin + BLOCK);
        double weight = 0, scores = 0;
        for (size_t i = begin; i < end; i++) {
            double square[3];
            for (size_t k = 0; k < 3; k++) {
                double residual = columns->y[i + k - 1] - columns->link[i + k - 1];
                square[k] = residual * residual;
            }
            weight += w[i];
            scores += w[i] * (w[i] * square[1]);
            of_contrasts +=
                (square[0] + 4 * square[1] + square[2]) / (1 / w[i - 1] + 4 / w[i] + 1 / w[i + 1]);
        }
        of_means += (double)(end - begin) * scores / weight;
    }
    return of_contrasts > 0 ? fmax(1, of_means / of_contrasts) : 1;
}

static void linearise(const nf_counts *counts, const working_columns *columns) {
    const nf_rows *rows = &counts->rows;
    bool binomial = counts->family == NF_BINOMIAL;
    double heaviest = 0, weight = 0, noise = 0;
    for (size_t i = 0; i < rows->n; i++) {
        /* 1 / V is (1 + odds)² / odds for a probability. */
        double odds = exp(columns->link[i]), whole = binomial ? 1 + odds : 1,
               inverse = whole / odds;
        columns->y[i] = columns->link[i] + (rows->y[i] * inverse - 1) * whole;
        columns->variance[i] = whole * inverse / (counts->total ? counts->total[i] : 1);
        columns->w[i] = (rows->w ? rows->w[i] : 1) / (whole * inverse);
        heaviest = NF_MAX(heaviest, columns->w[i]);
    }
    for (size_t i = 0; i < rows->n; i++) {
        double w = columns->w[i] = NF_MAX(DBL_MIN, columns->w[i] / heaviest);
        weight += w;
        noise += w * (w * columns->variance[i]);
    }
    columns->model->noise = noise / weight;
    columns->model->worth = 4 * weight / columns->model->noise;
    columns->model->effect = rows->w ? overweighting_effect(columns, rows->n) : 1;
}

static bool has_single_trials(const nf_counts *counts) {
    bool single = counts->family == NF_BINOMIAL;
    for (size_t i = 0; single && counts->total && i < counts->rows.n; i++)
        single = counts->total[i] <= 1;
    return single;
}

nf_code nf_working_rows(nf_run *run, const nf_counts *counts, const nf_request *request,
                        nf_rows *working) {
    size_t n = counts->rows.n;
    working_columns columns;
    NF_NEW(run, columns.w, n);
    NF_NEW(run, columns.y, n);
    NF_NEW(run, columns.variance, n);
    NF_NEW(run, columns.model, 1);
    *columns.model =
        (nf_model){columns.variance, .family = counts->family, .exact = has_single_trials(counts)};
    *working = (nf_rows){n, counts->rows.x, columns.w, columns.y, 1, .model = columns.model};

    nf_block *mark = nf_mark(run);
    NF_NEW(run, columns.link, n);
    run->stage = "fitting a pilot curve";
    NF_TRY(first_pilot(run, counts, columns.link));
    linearise(counts, &columns);
    NF_TRY(selected_pilot(run, counts, working, *request, columns.link));
    linearise(counts, &columns);
    nf_release(run, mark);
    return NF_OK;
}
