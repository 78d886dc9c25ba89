/* All that is known of a density before there are any targets. docs/density.md states the method.
 */
#ifndef NF_DENSITY_STUDY_H
#define NF_DENSITY_STUDY_H

#include "density/local.h"
#include "density/rounding.h"
#include "density/support.h"
#include "roughness/roughness.h"

typedef struct nf_density_study {
    nf_clumps clumps;
    nf_rounding rounding;
    nf_density_end ends[2];
    double period; /* 0 on a line. On a circle, the rows run for two turns from -period / 2 */
    nf_roughness model;
    nf_profile log_density[2]; /* the model's, times the length of its bins; then its slope */
    nf_profile bandwidth;
    nf_profile inflation;  /* of a local variance, by weights and by ties */
    double mean_inflation; /* over the rows */
    nf_profile allowance;  /* for bias, over the variance */
    nf_profile shift;      /* the bias of the logarithm, or its derivative, on the model's curve */

    bool given;               /* the bandwidth */
    nf_rows points;           /* for the local sums */
    nf_density_window window; /* but for a target and its bandwidth */
} nf_density_study;

/* The options are settled, and have two bounds. */
nf_code nf_study_density(nf_run *run, const nf_data *data, const nf_options *options,
                         nf_density_study *study);

/* One of the study's profiles. On a circle, one turn's fades into the next one's. */
double nf_density_profile_at(const nf_density_study *study, const nf_profile *profile, double x);

/* The window at a target from window.lower to window.upper. */
nf_density_window nf_density_window_at(const nf_density_study *study, double x);

/* Of a local fit, roughly, in nanoseconds. */
static inline double nf_density_cost(const nf_density_study *study) {
    return 1500 + 0.1 * (double)study->points.n;
}

#endif
