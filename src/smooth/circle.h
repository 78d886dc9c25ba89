/* Rows on a circle, laid along a line so that a window which wraps around is an ordinary one. */
#ifndef NF_SMOOTH_CIRCLE_H
#define NF_SMOOTH_CIRCLE_H

#include "smooth/sample.h"

/* The circle is cut open in its widest gap. A phase is the way from there, from 0 up to the period.
 */
typedef struct nf_circle {
    double period, origin, cut;
} nf_circle;

/* NaN stays NaN. */
double nf_phase_of(const nf_circle *circle, double x);

/* Puts phases in place of data->x. Those that differ only by the rounding of x are made equal.
 * `kept` is the number of rows that a fit would keep. */
nf_code nf_cut_circle(nf_run *run, nf_data *data, double period, nf_circle *circle, size_t *kept);

/* Places along the line. Each input comes first, in order, and then the copies. */
typedef struct nf_unrolled {
    size_t inputs, count;
    double *x;
    uint32_t *source; /* the input that each is a copy of */
    uint32_t *next;   /* for each input, its copy one turn on, if it has one */
} nf_unrolled;

/* Copies the phases, by whole turns, to all places from `least` up to `end`. */
nf_code nf_unroll(nf_run *run, nf_list phases, double period, double least, double end,
                  nf_unrolled *line);

#endif
