/* The fit that unlimited data would give: the minimiser of E[K(u) (Y - polynomial)²]. */
#ifndef NF_THEORY_POPULATION_H
#define NF_THEORY_POPULATION_H

#include "theory/measure.h"

/* With n rows drawn from a density that integrates to 1, the estimate's variance tends to
 * (noise_variance + design_variance) / n. The second part comes from where the rows fall. */
typedef struct nf_population_fit {
    double target;
    double noise_variance, design_variance;
    int32_t status;
} nf_population_fit;

/* `deviation` gives the noise's standard deviation at x; NULL means no noise. */
nf_code nf_fit_population(nf_run *run, const nf_population *population, nf_function deviation,
                          const nf_population_window *window, int degree, int deriv,
                          nf_population_fit *fit);

#endif
