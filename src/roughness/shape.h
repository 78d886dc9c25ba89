/* How a curve's roughness varies along x. */
#ifndef NF_ROUGHNESS_SHAPE_H
#define NF_ROUGHNESS_SHAPE_H

#include "roughness/fitting.h"

/* Sets fit->even and the model's roughness. Rows are often denser where more happens, as doses and
 * incomes are, so the curve may be evenly rough in x, in the ranks of x, or halfway between. */
nf_code nf_choose_even_roughness(nf_run *run, nf_fitting *fit, const nf_scale_evidence *evidence);

/* Sets fit->least: what the mesh's cycle and jumps need, whatever the likelihood says. */
void nf_set_least_roughness(nf_fitting *fit);

/* No even roughness would bend for one narrow feature, which would then pass for noise. So the
 * first round has this least roughness, which follows the nodes wherever the mesh saw a feature. */
void nf_seed_features(const nf_fitting *fit, double *seed);

/* Moves each interval's roughness toward what the smoothed disturbances around it show (MacKay
 * 1992). `scratch` holds three numbers for each node. */
void nf_vary_roughness(nf_fitting *fit, double *scratch);

#endif
