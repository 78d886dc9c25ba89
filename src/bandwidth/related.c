#include "bandwidth/related.h"

#include "bandwidth/widen.h"
#include "variance/model.h"
#include "variance/serial.h"

#include <math.h>

/* Residuals that are correlated less than either of these did not bear the contrasts out. */
static const double LEAST_CORRELATION = 0.04;
static const double PLAIN_CORRELATION = 3.5; /* standard errors */

/* Counts, in stretches of x, the pairs of rows that share a cluster, less those that clusters
 * spread evenly along x would give: an error common to all of x favours no bandwidth. */
static nf_code count_company(nf_run *run, const nf_rows *rows, const nf_groups *clusters,
                             double *company) {
    static const double STRETCHES = 6;
    nf_block *mark = nf_mark(run);
    uint8_t *stretch;
    NF_NEW(run, stretch, rows->n);
    for (size_t i = 0; i < rows->n; i++) {
        bool tied = i > 0 && rows->x[i] == rows->x[i - 1];
        stretch[i] = tied ? stretch[i - 1] : (uint8_t)(STRETCHES * (double)i / (double)rows->n);
    }
    double pairs = 0;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        size_t begin = clusters->first[cluster], end = clusters->first[cluster + 1], earlier = 0;
        for (size_t i = begin + 1; i < end; i++) {
            bool same = stretch[clusters->members[i]] == stretch[clusters->members[i - 1]];
            earlier = same ? earlier + 1 : 0;
            pairs += 2 * ((double)earlier - (double)(i - begin) / STRETCHES);
        }
    }
    *company = fmax(0, pairs / (1 - 1 / STRETCHES) / (double)rows->n);
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_related_guess(nf_run *run, const nf_rows *rows, const nf_sites *sites,
                         const double *cluster, bool insist, nf_related *related) {
    /* Less company than this cannot move a bandwidth much. */
    static const double LEAST_COMPANY = 0.3;
    *related = (nf_related){.multiplier = 1, .insist = insist};
    if (cluster) {
        NF_TRY(nf_groups_find(run, cluster, rows->n, &related->groups));
        NF_TRY(count_company(run, rows, &related->groups, &related->company));
        related->clustered = related->company > LEAST_COMPANY;
        related->multiplier = related->clustered ? 1 + related->company : 1;
        return NF_OK;
    }
    nf_serial_sign sign;
    NF_TRY(nf_serial_look(run, sites, nf_least_noise(rows), &sign));
    related->serial = insist || sign.suspect;
    if (!related->serial)
        return NF_OK;
    related->multiplier = sign.multiplier;
    return nf_groups_find(run, rows->x, rows->n, &related->groups);
}

/* The variance that the rows of a cluster share. The fit has taken part of it. */
static double shared_variance(const nf_rows *rows, const nf_residuals *residuals,
                              const nf_related *related) {
    static const double MOST_TAKEN = 0.5;
    const nf_groups *clusters = &related->groups;
    double products = 0, pairs = 0;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        double sum = 0, count = 0;
        for (size_t i = clusters->first[cluster]; i < clusters->first[cluster + 1]; i++) {
            size_t row = clusters->members[i];
            double residual = sqrt(nf_weight_of(rows, row)) * residuals->residual[row];
            products += residual * sum;
            pairs += count++;
            sum += residual;
        }
    }
    double taken = fmin(MOST_TAKEN, (1 + related->company) * residuals->trace / (double)rows->n);
    return fmax(0, products / pairs / (1 - taken));
}

/* Σ (Σ w r)² / Σ w over the periods: what their variance would be if they were independent. */
static double period_squares(const nf_rows *rows, const double *residual, const nf_groups *ties) {
    double squares = 0;
    for (size_t tie = 0; tie < ties->count; tie++) {
        double sum = 0, weight = 0;
        for (size_t row = ties->first[tie]; row < ties->first[tie + 1]; row++) {
            sum += nf_weight_of(rows, row) * residual[row];
            weight += nf_weight_of(rows, row);
        }
        squares += sum * sum / weight;
    }
    return squares;
}

nf_code nf_related_measure(nf_run *run, const nf_rows *rows, const double *site_noise,
                           const nf_profile *window, int degree, nf_related *related) {
    nf_block *mark = nf_mark(run);
    double *bandwidths, noise = 0, squares = 0, sites = 0, n = (double)rows->n;
    NF_NEW(run, bandwidths, rows->n);
    nf_profile_at(window, rows->x, rows->n, bandwidths);
    nf_widen(rows, NF_EPANECHNIKOV, degree, rows->x, rows->n, bandwidths, NULL);
    nf_residuals residuals;
    NF_TRY(nf_residuals_of(run, rows, &(nf_window_rule){.bandwidths = bandwidths}, degree,
                           &residuals));
    for (size_t i = 0; i < rows->n; i++) {
        sites += i == 0 || rows->x[i] != rows->x[i - 1];
        noise += site_noise[(size_t)sites - 1] / n;
        squares += nf_weight_of(rows, i) * residuals.residual[i] * residuals.residual[i];
    }

    double long_run;
    if (related->clustered) {
        long_run = squares / n + related->company * shared_variance(rows, &residuals, related);
    } else {
        nf_serial serial;
        NF_TRY(nf_serial_measure(run, rows, residuals.residual, &related->groups, residuals.trace,
                                 &serial));
        related->serial =
            related->insist ||
            serial.correlation > fmax(LEAST_CORRELATION, PLAIN_CORRELATION / sqrt(sites));
        long_run = serial.inflation * period_squares(rows, residuals.residual, &related->groups) /
                   sites * (1 + serial.inflation * residuals.trace / sites);
    }
    bool raised = (related->serial || related->clustered) && noise > 0;
    related->multiplier = raised ? fmax(1, long_run / noise) : 1;
    nf_release(run, mark);
    return NF_OK;
}
