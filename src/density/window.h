/* A density's window, and the errors that the model expects of it. */
#ifndef NF_DENSITY_WINDOW_H
#define NF_DENSITY_WINDOW_H

#include "density/study.h"

/* Sets the study's window and bandwidth, from its model. */
nf_code nf_choose_density_window(nf_run *run, const nf_options *options, nf_density_study *study);

/* Sets its inflation, allowance and shift. */
nf_code nf_measure_density_errors(nf_run *run, nf_density_study *study);

#endif
