/* The window that has the least risk under the spline, and the bias to allow for in it. */
#ifndef NF_SPLINE_WINDOW_H
#define NF_SPLINE_WINDOW_H

#include "spline/spline.h"
#include "surface/errors.h"

/* The degree is `lowest` or `highest`. */
typedef struct nf_window_request {
    nf_kernel kernel;
    int lowest, highest, deriv;
} nf_window_request;

/* Takes a time that does not depend on the rows. */
nf_code nf_choose_spline_window(nf_run *run, const nf_spline *spline, nf_window_request request,
                                nf_surface_window *chosen);

#endif
