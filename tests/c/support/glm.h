/* The local likelihood of docs/families.md, maximised row by row in extended precision. It shares
 * no code with the library. */
#ifndef TESTS_GLM_H
#define TESTS_GLM_H

#include "nearfit.h"

typedef struct glm_fit {
    double link;      /* or its derivative; NaN if no maximum was found */
    double influence; /* on the link, of a row of weight 1 and total 1 at the target */
} glm_fit;

/* Takes the family, the kernel, the degree and the derivative from the options. */
glm_fit fit_glm(const nf_data *data, const nf_options *options, double at, double bandwidth);

#endif
