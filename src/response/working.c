#include "response/working.h"

#include "errors/distinct.h"
#include "errors/variance_floor.h"

/* Scaled so that the mean of all the rows has the variance that it would without the floor. */
static nf_code set_variances(nf_run *run, const double *precision, double floor,
                             nf_observations *observed) {
    /* Keeps the variances' squares within a double. */
    static const double LEAST = 1e-60;
    size_t n = observed->rows.n;
    double *variance, sum = 0, squares = 0;
    NF_NEW(run, variance, n);
    for (size_t i = 0; floor > 0 && i < n; i++)
        sum += precision[i], squares += precision[i] * precision[i];
    double typical = floor > 0 ? squares / sum : 1, own = 1 / (1 + floor * typical);
    for (size_t i = 0; i < n; i++)
        variance[i] = own / NF_MAX(precision[i], LEAST) + (1 - own) / typical;
    observed->variance = variance;
    observed->quiet_share = floor > 0 ? (1 - own) * (1 - sum / (double)n / typical) : 0;
    return NF_OK;
}

nf_code nf_observe_means(nf_run *run, const nf_rows *rows, nf_observations *observed) {
    *observed = (nf_observations){.rows = *rows};
    double floor = INFINITY;
    if (rows->w)
        NF_TRY(nf_variance_floor(run, rows, false, &floor));
    return isinf(floor) ? NF_OK : set_variances(run, rows->w, floor, observed);
}

nf_code nf_observe_counts(nf_run *run, const nf_counts *counts, nf_observations *observed) {
    /* Single yes/no outcomes cannot be overdispersed. */
    bool single = counts->family == NF_BINOMIAL;
    for (size_t i = 0; single && counts->total && i < counts->rows.n; i++)
        single = counts->total[i] <= 1;
    *observed = (nf_observations){.rows = counts->rows,
                                  .family = counts->family,
                                  .dispersion = single ? NF_KNOWN : NF_AT_LEAST_1};
    if (!counts->total)
        return NF_OK;
    nf_rows rates = counts->rows;
    rates.w = counts->total;
    double floor = 0;
    if (!single)
        NF_TRY(nf_variance_floor(run, &rates, true, &floor));
    return set_variances(run, counts->total, floor, observed);
}

nf_code nf_step_from_link(nf_run *run, nf_family family, double *variance, nf_working *working) {
    static const double FARTHEST_LINK = 200;
    nf_rows *rows = &working->rows;
    double *w, *y, heaviest = 0;
    NF_NEW(run, w, rows->n);
    NF_NEW(run, y, rows->n);
    for (size_t i = 0; i < rows->n; i++) {
        double link = NF_MAX(working->fitted[i], -FARTHEST_LINK);
        link = family == NF_BINOMIAL ? NF_MIN(link, FARTHEST_LINK) : link;
        /* 1 / V is (1 + odds)² / odds for a probability. */
        double odds = exp(link), whole = family == NF_BINOMIAL ? 1 + odds : 1,
               inverse = whole / odds;
        y[i] = link + (rows->y[i] * inverse - 1) * whole;
        variance[i] *= whole * inverse;
        w[i] = nf_weight_of(rows, i) / (whole * inverse);
        heaviest = NF_MAX(heaviest, w[i]);
    }
    for (size_t i = 0; i < rows->n; i++)
        w[i] = NF_MAX(DBL_MIN, w[i] / heaviest);
    rows->w = w, rows->y = y;
    return NF_OK;
}

nf_code nf_working_rows(nf_run *run, const nf_observations *observed, const nf_roughness *model,
                        nf_working *working) {
    const nf_rows *rows = &observed->rows;
    double *fitted, *variance;
    NF_NEW(run, fitted, rows->n);
    NF_NEW(run, variance, rows->n);
    nf_profile curve, noise;
    NF_TRY(nf_fitted_curve(run, model, 0, &curve));
    NF_TRY(nf_fitted_noise(run, model, &noise));
    nf_profile_at(&curve, rows->x, rows->n, fitted);
    nf_profile_at(&noise, rows->x, rows->n, variance);
    for (size_t i = 0; observed->variance && i < rows->n; i++)
        variance[i] *= observed->variance[i];
    *working = (nf_working){*rows, fitted, variance};
    return observed->family == NF_NORMAL
               ? NF_OK
               : nf_step_from_link(run, observed->family, variance, working);
}
