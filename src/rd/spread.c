#include "rd/spread.h"

#include <float.h>

#include "linalg/products.h"

nf_code nf_rd_spread_new(nf_run *run, const nf_rd_design *design, const nf_rd_serial *serial,
                         nf_rd_spread *spread) {
    *spread = (nf_rd_spread){serial, .units = serial ? serial->periods : design->clusters};
    if (spread->units)
        NF_NEW(run, spread->scores, spread->units);
    return NF_OK;
}

/* The scores are the estimate's loadings on the series' independent innovations. */
static void measure_serial(nf_range rows, const double *weights, nf_rd_spread *spread) {
    const nf_rd_serial *serial = spread->serial;
    double squares = 0, carried = 0, *scores = spread->scores;
    for (size_t i = rows.begin; i < rows.end; i++) {
        double error = weights[i - rows.begin] * serial->unit * sqrt(serial->variance[i]);
        squares += error * error;
        scores[serial->period[i]] += error;
    }
    spread->own = serial->own * squares;
    double kept = serial->persistence, first = sqrt(serial->shared);
    double later = first * sqrt(1 - kept * kept), negligible = DBL_EPSILON * sqrt(squares);
    for (size_t period = spread->units; period-- > 0;) {
        carried = scores[period] + (fabs(carried) > negligible ? kept * carried : 0);
        scores[period] = carried * (period ? later : first);
    }
}

nf_code nf_rd_measure_spread(nf_run *run, const nf_rd_design *design, const nf_rd_polynomial *fit,
                             const double *weights, const double *residuals, nf_rd_spread *spread) {
    if (!spread->units)
        return nf_rd_variance(run, design, fit, weights, residuals, NULL, &spread->own);
    double *scores = spread->scores, variance;
    memset(scores, 0, spread->units * sizeof *scores);
    if (spread->serial) {
        measure_serial(fit->rows, weights, spread);
        return NF_OK;
    }
    NF_TRY(nf_rd_variance(run, design, fit, weights, residuals, scores, &variance));
    /* hc1 scales the whole sum. */
    double plain = nf_dot(scores, scores, spread->units);
    double enlarged = plain > 0 ? sqrt(variance / plain) : 0;
    for (size_t unit = 0; unit < spread->units; unit++)
        scores[unit] *= enlarged;
    return NF_OK;
}

double nf_rd_joint_variance(const nf_rd_spread *sides, double of_left, double of_right) {
    const nf_rd_spread *left = &sides[NF_LEFT], *right = &sides[NF_RIGHT];
    double variance = of_left * (of_left * left->own) + of_right * (of_right * right->own);
    for (size_t unit = 0; unit < left->units; unit++) {
        double score = of_left * left->scores[unit] + of_right * right->scores[unit];
        variance += score * score;
    }
    return variance;
}

nf_code nf_rd_false_jumps(nf_run *run, const nf_rd_design *design, const nf_rd_serial *serial,
                          const nf_rd_polynomial *fits, double *const *weights, double *variance) {
    enum { PLACES = 32 };
    static const double GOLDEN = 0.6180339887498949; /* its multiples fall in step with no cycle */
    const nf_block *mark = nf_mark(run);
    double least = design->x[0] - design->x[fits[NF_LEFT].rows.begin];
    double greatest = design->x[design->n - 1] - design->x[fits[NF_RIGHT].rows.end - 1], *values;
    NF_NEW(run, values, NF_MAX(fits[NF_LEFT].basis.count, fits[NF_RIGHT].basis.count));
    *variance = 0;
    for (int place = 1; place <= PLACES; place++) {
        nf_profile moved = serial->curve;
        moved.origin -= least + (greatest - least) * fmod(place * GOLDEN, 1);
        double limit[NF_SIDES];
        for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
            size_t count = fits[side].basis.count;
            nf_profile_at(&moved, design->x + fits[side].rows.begin, count, values);
            limit[side] = serial->unit * nf_dot(weights[side], values, count);
        }
        *variance += pow(limit[NF_RIGHT] - limit[NF_LEFT], 2) / PLACES;
    }
    nf_release(run, mark);
    return NF_OK;
}
