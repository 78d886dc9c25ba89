/* bandwidth = auto: a bandwidth that varies with x, and allows for errors that are related. */
#ifndef NF_BANDWIDTH_ADAPTIVE_H
#define NF_BANDWIDTH_ADAPTIVE_H

#include "bandwidth/smoother.h"

typedef struct nf_request {
    nf_kernel kernel;
    int degree; /* may be NF_DEGREE_AUTO */
    int deriv;
    const double *cluster; /* in the rows' order, or NULL */
    bool serial;           /* allow for serial correlation even if it is not plain */
} nf_request;

typedef struct nf_adaptive {
    nf_smoother estimate; /* of least squared error */
    nf_smoother interval; /* narrow enough for the corrected fit to have little bias */
    bool serial;          /* the errors are correlated along x */
} nf_adaptive;

/* The degree of the fit that intervals are built on. A degree whose excess over the derivative is
 * even has the same bias in the interior as the next, so that one is passed over. */
static inline int nf_corrected_degree(int degree, int deriv) {
    return NF_MIN(NF_MAX_DEGREE, degree + ((degree - deriv) % 2 ? 1 : 2));
}

typedef struct nf_degrees {
    int lowest, highest;
} nf_degrees;

/* The degree itself, or those that degree = auto chooses among. */
static inline nf_degrees nf_degrees_to_try(int degree, int deriv) {
    if (degree != NF_DEGREE_AUTO)
        return (nf_degrees){degree, degree};
    return (nf_degrees){NF_MIN(deriv + 1, NF_MAX_DEGREE), NF_MIN(deriv + 3, NF_MAX_DEGREE)};
}

/* For the first response. Linear time. */
nf_code nf_select_adaptive(nf_run *run, const nf_rows *rows, const nf_request *request,
                           nf_adaptive *choice);

#endif
