/* The spline's parameters for given cells, by restricted maximum likelihood. */
#ifndef NF_SPLINE_REML_H
#define NF_SPLINE_REML_H

#include "spline/spline.h"

/* Climbs from the spline's parameters and its cells' noise, and leaves the cells fitted. */
nf_code nf_maximise_reml(nf_run *run, nf_spline *spline);

#endif
