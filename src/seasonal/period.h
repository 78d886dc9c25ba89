/* The period of a series that plainly has one. */
#ifndef NF_SEASONAL_PERIOD_H
#define NF_SEASONAL_PERIOD_H

#include "local/local.h"

/* Sets 0 if none stands out. A period that is nearly a whole number of steps is made one. */
nf_code nf_find_period(nf_run *run, const nf_rows *rows, double step, double *period);

#endif
