/* A season at any times: a sum of harmonics, each with amplitudes that are constant, or a local
 * line in time. docs/seasons.md states the model. */
#ifndef NF_SEASONAL_SEASON_H
#define NF_SEASONAL_SEASON_H

#include "seasonal/amplitude.h"

/* Where some rows lie in the cycle, and between the blocks' centres. */
typedef struct nf_clock {
    size_t n;
    double *cos, *sin;
    uint32_t *block; /* the one before */
    double *share;   /* of the way to the next */
} nf_clock;

typedef struct nf_harmonic {
    bool taken;        /* by a shorter period */
    double bandwidth;  /* as in nf_amplitude_fit */
    double *amplitude; /* of the cosine and the sine, for each block in turn */
} nf_harmonic;

typedef struct nf_season {
    double period, step; /* the step is that between close rows */
    double bandwidth;    /* of the amplitudes: NaN to select it, or INFINITY for constants */
    double origin, block_length;
    size_t blocks;     /* that hold rows; each is about a cycle, or several in a long series */
    double *centre;    /* of each, in block lengths from the origin */
    size_t *first_row; /* of each, and then the number of rows */
    size_t count;
    nf_harmonic *harmonics;
    nf_clock clock;
} nf_season;

/* What all but the closest tenth of neighbouring distinct x are apart, at least; 0 if all tie. */
nf_code nf_close_step(nf_run *run, const nf_rows *rows, double *step);

/* A season of 0. Its period, step and bandwidth are set, and the rows span about two periods. */
nf_code nf_season_begin(nf_run *run, const nf_rows *rows, nf_season *season);

/* Leaves to the shorter season the frequencies that both have. */
void nf_season_yield(nf_season *season, const nf_season *shorter);

/* Selects and refits each harmonic in turn, and keeps `residuals` as y less all that is fitted.
 * Weights may be NULL, or 0. */
nf_code nf_season_update(nf_run *run, nf_season *season, const double *w, bool may_drift,
                         double *residuals);

/* At any x, in any order; NaN where x is. */
nf_code nf_season_at(nf_run *run, const nf_season *season, const double *x, size_t count,
                     double *values);

/* What is to go from the season to the trend: nothing, unless the rows leave out part of the cycle.
 * Then it is the season's mean over them. */
nf_code nf_season_level(nf_run *run, const nf_season *season, const nf_rows *rows, double *level);

#endif
