#include "seasonal/period.h"

#include <math.h>

#include "base/sort.h"
#include "response/working.h"
#include "seasonal/pool.h"

enum {
    POINTS_PER_TURN = 8,
    MOST_TURNS = 1024, /* that are looked at: the season's drift takes up what error is left */
    FEWEST_TURNS = 4,
    MOST_MULTIPLE = 12,
    TRIED = 16,   /* frequencies on each side, at each stage of the search */
    NEIGHBORS = 8 /* on each side, that a line is compared with */
};

/* Noise passes the mean of its neighbours by this factor once in 100,000 frequencies. */
static const double PROMINENT = 17;

/* A period is taken as whole if that moves it by no more turns over the rows than noise would; or
 * than a drifting season would, if it is closer to whole than chance explains. */
static const double SLIP_BY_NOISE = 0.06, SLIP_BY_DRIFT = 0.25, NEARLY_WHOLE = 0.05;

/* The middle turns of the rows as means over eighths of one, less a trend that leaves a
 * cycle `multiple` times as long. */
static nf_code pool_turns(nf_run *run, const nf_rows *rows, double period, int multiple,
                          nf_rows *points) {
    double middle = rows->x[rows->n / 2], reach = period * MOST_TURNS / 2;
    size_t begin = nf_count_below(rows->x, rows->n, middle - reach);
    nf_rows stretch = {nf_count_up_to(rows->x, rows->n, middle + reach) - begin, rows->x + begin,
                       rows->w ? rows->w + begin : NULL, rows->y + begin, .responses = 1};
    NF_TRY(nf_pool_runs(run, &stretch, period / POINTS_PER_TURN, points));
    size_t n = points->n;
    double *x, *y;
    NF_NEW(run, x, n);
    NF_NEW(run, y, n);
    nf_local_job job = {*points,
                        {NF_TRICUBE, .bandwidth = 2 * multiple * period},
                        1,
                        .at = points->x,
                        .targets = n};
    NF_TRY(nf_local_fit(run, &job, &(nf_local_fits){.estimate = y}));
    for (size_t i = 0; i < n; i++)
        x[i] = points->x[i] - middle, y[i] = points->w[i] * (points->y[i] - y[i]);
    *points = (nf_rows){n, x, .y = y, .responses = 1};
    return NF_OK;
}

/* The periodogram of the points within `reach` of the middle. */
static double power_at(const nf_rows *points, double frequency, double reach) {
    double c = 0, s = 0;
    size_t end = nf_count_up_to(points->x, points->n, reach);
    for (size_t i = nf_count_below(points->x, points->n, -reach); i < end; i++) {
        double angle = 2 * M_PI * frequency * points->x[i];
        c += points->y[i] * cos(angle), s += points->y[i] * sin(angle);
    }
    return c * c + s * s;
}

static double length_of(const nf_rows *points) {
    return points->x[points->n - 1] - points->x[0];
}

/* Each stage searches a quarter as widely over four times the length, so it cannot skip the peak.
 */
static double sharpen(const nf_rows *points, double frequency) {
    static const double FINEST = 1e-3; /* turns over the points */
    double width = frequency / 6;
    while (width * length_of(points) > FINEST) {
        double centre = frequency, strongest = 0;
        for (int i = -TRIED; i <= TRIED; i++) {
            double tried = centre + width * i / TRIED;
            double power = power_at(points, tried, TRIED / (4 * width));
            if (power > strongest)
                strongest = power, frequency = tried;
        }
        width /= 4;
    }
    return frequency;
}

/* The neighbours are the nearest whole turns that lie short of the next harmonics. */
static bool has_line(const nf_rows *points, double frequency) {
    double length = length_of(points), noise = 0, count = 0;
    for (int turns = 1; turns <= NEIGHBORS && turns + 1 <= frequency * length; turns++) {
        noise += power_at(points, frequency - turns / length, INFINITY) +
                 power_at(points, frequency + turns / length, INFINITY);
        count += 2;
    }
    return frequency * length >= FEWEST_TURNS &&
           power_at(points, frequency, INFINITY) > PROMINENT * noise / count;
}

/* The strongest line may be a harmonic, as it is when a day has two rush hours. */
static nf_code find_multiple(nf_run *run, const nf_rows *rows, double period, int *multiple) {
    for (*multiple = MOST_MULTIPLE; *multiple > 1; --*multiple) {
        nf_block *mark = nf_mark(run);
        nf_rows points;
        NF_TRY(pool_turns(run, rows, period, *multiple, &points));
        bool found = has_line(&points, 1 / (*multiple * period));
        nf_release(run, mark);
        if (found)
            break;
    }
    return NF_OK;
}

static double in_whole_steps(double period, double step, double length) {
    double whole = step * round(period / step);
    double slip = fabs(whole - period) < NEARLY_WHOLE * step ? SLIP_BY_DRIFT : SLIP_BY_NOISE;
    return fabs(length / whole - length / period) < slip ? whole : period;
}

nf_code nf_find_period(nf_run *run, const nf_rows *rows, double step, double *period) {
    nf_block *mark = nf_mark(run);
    nf_observations observed;
    nf_roughness model;
    NF_TRY(nf_observe_means(run, rows, &observed));
    NF_TRY(nf_fit_roughness(run, &observed,
                            &(nf_roughness_request){2, .correlated = NF_NEVER_CORRELATED}, &model));
    *period = model.mesh.cycle.period;
    if (*period > 0) {
        nf_rows points;
        int multiple = 1;
        NF_TRY(pool_turns(run, rows, *period, 1, &points));
        *period = 1 / sharpen(&points, 1 / *period);
        NF_TRY(find_multiple(run, rows, *period, &multiple));
        *period = in_whole_steps(multiple * *period, step, length_of(&points));
    }
    nf_release(run, mark);
    return NF_OK;
}
