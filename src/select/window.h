/* bandwidth = auto: at each x, the window whose error the model expects to be least. */
#ifndef NF_SELECT_WINDOW_H
#define NF_SELECT_WINDOW_H

#include "roughness/roughness.h"
#include "smoother/smoother.h"

/* What auto takes if it is left the choice. Its weights fade smoothly, and so the curve is smooth.
 */
#define NF_AUTO_KERNEL NF_BIWEIGHT

typedef struct nf_degrees {
    int lowest, highest;
} nf_degrees;

/* The degree itself, or those that a criterion chooses among. */
static inline nf_degrees nf_degrees_to_try(int degree, int deriv) {
    if (degree != NF_DEGREE_AUTO)
        return (nf_degrees){degree, degree};
    return (nf_degrees){NF_MIN(deriv + 1, NF_MAX_DEGREE), NF_MIN(deriv + 3, NF_MAX_DEGREE)};
}

/* In ranges of x: the fit is then all but a global polynomial. */
double nf_widest_window(nf_kernel kernel);

/* The profiles are in the user's units, and level beyond the data. */
typedef struct nf_auto_window {
    nf_smoother smoother;
    nf_profile se;
    nf_profile allowance; /* for bias: an interval adds it to se in squares */
    double effective_df;
} nf_auto_window;

/* Linear in the model's nodes. */
nf_code nf_select_auto_window(nf_run *run, const nf_roughness *model, nf_kernel kernel,
                              nf_degrees degrees, int deriv, nf_auto_window *window);

#endif
