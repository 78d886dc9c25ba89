/* The spline's noise, from the scatter within cells and the residuals between them. */
#ifndef NF_SPLINE_NOISE_H
#define NF_SPLINE_NOISE_H

#include "spline/spline.h"

/* The weighted sum of squares of a cell's rows about its fitted slope. */
double nf_cell_squares(const nf_spline *spline, const nf_spline_cell *cell);

/* Sets the noise and noise_df of a block that has been solved. Gives the mean size of the change in
 * the logarithm. */
double nf_update_noise(const nf_run *run, const nf_spline *spline, const nf_spline_block *block);

#endif
