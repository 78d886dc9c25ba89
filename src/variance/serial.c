#include "variance/serial.h"

#include <math.h>

#include "variance/model.h"

/* Sums are standardised in blocks, so that no noisy stretch, outlier or sharp feature rules. */
enum { CONTRAST_BLOCK = 32, RESIDUAL_BLOCK = 64 };
enum { LAGS = 3, LONGEST_LAG = 1 << (LAGS - 1), LEAST_SITES = 40, MOST_BARTLETT_LAGS = 32 };

/* Blocks of counts are scaled as if they had at least this dispersion, or a run of zeros would be
 * magnified into a correlation. */
static const double PLAIN_DISPERSION = 3;

/* Independent errors make the contrasts rise from lag 1 to lag 2 by this many times 1/√sites in one
 * sample of twenty; and a rise matters beyond what a correlation of 0.05 gives. */
static const double SUSPECT_RISE = 3;
static const double LEAST_RISE = 0.07;
/* From lag 1 to lag 4, contrasts of a random walk grow 4 times, and of a smooth curve 256 times. */
static const double MOST_GROWTH = 6;
/* Contrasts cannot tell strong correlations apart, so the first guess stops here. */
static const double MOST_GUESS = 0.7;
/* Keeps the long-run variance of a random walk finite. */
static const double MOST_CORRELATION = 0.97;

/* The mean squared contrast of an AR(1) series of variance 1. */
static double expected_contrast(double correlation, int lag) {
    double lagged = pow(correlation, lag);
    return (1 - lagged) * (3 - lagged) / 3;
}

/* Mean squared contrasts at `first_lag` × 1, 2 and 4, up to a common factor. */
static void contrast_levels(const nf_rows *means, size_t first_lag, double least_noise,
                            double level[LAGS]) {
    size_t count = means->n - 2 * first_lag * LONGEST_LAG, blocks = count / CONTRAST_BLOCK;
    for (size_t block = 0; block < blocks; block++) {
        size_t first = block * count / blocks, size = (block + 1) * count / blocks - first;
        double sum[LAGS] = {0}, squares[LAGS][2 * CONTRAST_BLOCK];
        for (int lag = 0; lag < LAGS; lag++)
            nf_squared_contrasts(means, first + first_lag * LONGEST_LAG, size, first_lag << lag,
                                 squares[lag]);
        for (size_t i = 0; i < size; i++) {
            sum[0] += squares[0][i];
            sum[1] += squares[1][i];
            sum[2] += squares[2][i];
        }
        double total = NF_MAX(sum[0] + sum[1] + sum[2],
                              LAGS * CONTRAST_BLOCK * PLAIN_DISPERSION * least_noise);
        for (int lag = 0; lag < LAGS && total > 0; lag++)
            level[lag] += sum[lag] / total;
    }
}

/* A curve adds to the squared contrasts in proportion to lag⁴, so its part of the rise from lag 1
 * to lag 2 is a sixteenth of the next rise. What remains is correlation. */
static nf_serial_sign look_at(const nf_rows *means, double least_noise) {
    nf_serial_sign sign = {.multiplier = 1};
    if (means->n < LEAST_SITES)
        return sign;
    double level[LAGS] = {0};
    contrast_levels(means, 1, least_noise, level);
    double rise = (level[1] - level[0] - (level[2] - level[1]) / 16) / level[0];
    double growth = level[2] / level[0];
    if (!(rise > 0 && growth > 1 && growth < MOST_GROWTH))
        return sign;
    sign.suspect = rise > NF_MAX(LEAST_RISE, SUSPECT_RISE / sqrt((double)means->n));

    double low = 0, high = MOST_GUESS;
    for (int step = 0; step < 12; step++) {
        double middle = (low + high) / 2;
        bool too_weak =
            expected_contrast(middle, LONGEST_LAG) < growth * expected_contrast(middle, 1);
        *(too_weak ? &low : &high) = middle;
    }
    sign.multiplier = (1 + low) / (1 - low) / expected_contrast(low, 1);
    return sign;
}

/* The contrasts of a drift rise with the lag, no faster than those of a random walk. A wave makes
 * them rise faster than that, and then fall. */
static bool is_like_drift(const nf_rows *means, double least_noise) {
    static const double MOST_QUICKENING = 2.5, LEAST_KEPT = 0.95;
    double near[LAGS] = {0}, far[LAGS] = {0};
    contrast_levels(means, 1, least_noise, near);
    contrast_levels(means, 2, least_noise, far);
    return near[2] - near[1] < MOST_QUICKENING * (near[1] - near[0]) &&
           far[1] > LEAST_KEPT * far[0] && far[2] > LEAST_KEPT * far[1];
}

/* A slow drift beneath larger independent noise hardly shows between neighbours, but does between
 * the means of a few. */
nf_code nf_serial_look(nf_run *run, const nf_sites *sites, double least_noise,
                       nf_serial_sign *sign) {
    enum { POOLED = 4 };
    const nf_rows *means = &sites->means;
    *sign = look_at(means, least_noise);
    size_t count = means->n / POOLED;
    if (sign->suspect || count < 2 * (size_t)LEAST_SITES)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    double *x, *w, *y;
    NF_NEW(run, x, count);
    NF_NEW(run, w, count);
    NF_NEW(run, y, count);
    for (size_t pool = 0; pool < count; pool++) {
        double weight = 0, sum_x = 0, sum_y = 0;
        for (size_t i = pool * POOLED; i < (pool + 1) * POOLED; i++) {
            weight += nf_weight_of(means, i);
            sum_x += nf_weight_of(means, i) * (means->x[i] - means->x[means->n / 2]);
            sum_y += nf_weight_of(means, i) * means->y[i];
        }
        x[pool] = sum_x / weight;
        w[pool] = weight;
        y[pool] = sum_y / weight;
    }
    nf_rows pools = {.n = count, .x = x, .w = w, .y = y};
    nf_serial_sign slow = look_at(&pools, least_noise);
    if (slow.suspect && is_like_drift(&pools, least_noise))
        *sign = slow;
    nf_release(run, mark);
    return NF_OK;
}

static void standardised_periods(const nf_rows *rows, const double *residual,
                                 const nf_groups *periods, double *series) {
    for (size_t period = 0; period < periods->count; period++) {
        double sum = 0, weight = 0;
        for (size_t i = periods->first[period]; i < periods->first[period + 1]; i++) {
            sum += nf_weight_of(rows, periods->members[i]) * residual[periods->members[i]];
            weight += nf_weight_of(rows, periods->members[i]);
        }
        series[period] = sum / sqrt(weight);
    }
    size_t count = periods->count, blocks = NF_MAX(1, count / RESIDUAL_BLOCK);
    for (size_t block = 0; block < blocks; block++) {
        size_t begin = block * count / blocks, end = (block + 1) * count / blocks;
        double squares = 0;
        for (size_t i = begin; i < end; i++)
            squares += series[i] * series[i];
        squares = NF_MAX(squares, (double)(end - begin) * PLAIN_DISPERSION * nf_least_noise(rows));
        double scale = squares > 0 ? sqrt((double)(end - begin) / squares) : 0;
        for (size_t i = begin; i < end; i++)
            series[i] *= scale;
    }
}

static double autocovariance(const double *series, size_t count, size_t lag) {
    double sum = 0;
    for (size_t i = lag; i < count; i++)
        sum += series[i] * series[i - lag];
    return sum / (double)count;
}

/* The long-run variance of a series, from moving sums: Bartlett's window in linear time. */
static double bartlett_variance(const double *series, size_t count, size_t lags) {
    double moving = 0, squares = 0;
    for (size_t i = 0; i < count + lags; i++) {
        moving += (i < count ? series[i] : 0) - (i >= lags ? series[i - lags] : 0);
        squares += moving * moving;
    }
    return squares / (double)(count * lags);
}

/* Taking a share of the frequencies out lowers every short autocovariance by that share of the
 * long-run variance. Gives the AR(1) coefficient for which this is consistent. */
static double restored_correlation(double seen, double share) {
    /* Past this, the equation would have no root below 1. */
    static const double MOST_LOST = 0.4;
    double correlation = seen;
    for (int step = 0; step < 8; step++) {
        double lost = NF_MIN(MOST_LOST, share * (1 + correlation) / (1 - correlation));
        correlation = NF_MIN(MOST_CORRELATION, seen + lost * (1 - seen));
    }
    return correlation;
}

nf_code nf_serial_measure(nf_run *run, const nf_rows *rows, const double *residual,
                          const nf_groups *periods, double absorbed, nf_serial *serial) {
    /* Bartlett's window must stay this narrow beside the fit, or it sees little but the gap. */
    static const double MOST_OVERLAP = 0.25;
    *serial = (nf_serial){.inflation = 1, .df = INFINITY};
    nf_block *mark = nf_mark(run);
    size_t count = periods->count;
    double *series;
    NF_NEW(run, series, count);
    standardised_periods(rows, residual, periods, series);
    double variance = autocovariance(series, count, 0), n = (double)count;
    if (count > 2 && variance > 0) {
        double share = absorbed / n, seen = autocovariance(series, count, 1) / variance;
        double rho =
            restored_correlation(fmax(-MOST_CORRELATION, fmin(seen, MOST_CORRELATION)), share);
        for (size_t i = 0; i + 1 < count; i++)
            series[i] = series[i + 1] - rho * series[i];
        double lags = floor(fmax(1, fmin(fmin(cbrt(n), MOST_BARTLETT_LAGS), MOST_OVERLAP / share)));
        double remaining = bartlett_variance(series, count - 1, (size_t)lags) /
                           autocovariance(series, count - 1, 0) /
                           (1 - fmin(MOST_OVERLAP, share * (lags - 1)));
        serial->correlation = rho;
        serial->inflation = remaining * (1 + rho) / (1 - rho);
        serial->df = 2 * n / (4 / (1 - rho * rho) + 4 * (lags - 1) / 3);
    }
    nf_release(run, mark);
    return NF_OK;
}

/* The mean of an AR(1) spectrum over the frequencies that the smoother passes, up to π/periods. */
double nf_serial_inflation(const nf_serial *serial, double periods) {
    double half_cutoff = M_PI_2 / NF_MAX(1, periods);
    return atan(serial->inflation * tan(half_cutoff)) / half_cutoff;
}
