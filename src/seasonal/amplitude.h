/* How one harmonic's two amplitudes change over time, if it is there at all. */
#ifndef NF_SEASONAL_AMPLITUDE_H
#define NF_SEASONAL_AMPLITUDE_H

#include "local/local.h"

/* Each block's own estimates. Their errors are nearly independent however the rows' are correlated,
 * since they come from one frequency. */
typedef struct nf_amplitudes {
    size_t blocks;
    const double *centre;
    double *value[2], *weight[2]; /* a value's variance is the noise's over its weight */
    double noise;                 /* a first guess of that */
} nf_amplitudes;

typedef struct nf_amplitude_fit {
    double bandwidth; /* in blocks; INFINITY for constants, and 0 if the harmonic is left out */
    double noise;     /* as the values' scatter about their best fit shows it; NaN if it cannot */
    double evidence;  /* by how much its criterion beats leaving it out */
} nf_amplitude_fit;

/* Replaces the values by their fit in this bandwidth, or if that is NaN in the best, or by 0. */
nf_code nf_fit_amplitudes(nf_run *run, const nf_amplitudes *observed, double bandwidth,
                          nf_amplitude_fit *fit);

#endif
