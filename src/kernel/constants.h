/* The constants of asymptotic theory (Fan and Gijbels 1996, section 3.2).
 *
 * Here K integrates to 1 over the whole line, and the data cover lower ≤ u ≤ upper: ±INFINITY in
 * the interior, and lower = -c at a distance c h from the left end of x. */
#ifndef NF_KERNEL_CONSTANTS_H
#define NF_KERNEL_CONSTANTS_H

#include "linalg/orthogonal.h"

enum { NF_MOST_MOMENT = 20 };

/* K(u). */
double nf_kernel_density(nf_kernel kernel, double u);

/* moments[j] = ∫ u^j K^power du over [lower, upper], for j from 0 to order ≤ NF_MOST_MOMENT.
 * The power is 1 or 2. */
void nf_kernel_moments(nf_kernel kernel, int power, double lower, double upper, int order,
                       double *moments);

/* The limit K* = P K of the prediction weights, ℓ ≈ K*(u) / (n f h^(ν+1)). It includes the
 * factor ν!. With r = bias_order, the estimate of derivative ν has
 *     bias     ≈ bias × m^(r) h^(r-ν),
 *     variance ≈ variance × σ² / (n f h^(2ν+1)).
 * r is p + 1, unless symmetry cancels that term (p - ν even, in the interior). Then r is p + 2,
 * and a sloping density adds nf_design_bias × m^(r-1) (f'/f) h^(r-ν). */
typedef struct nf_equivalent_kernel {
    nf_kernel kernel;
    double lower, upper; /* cut to the kernel's reach */
    nf_dual polynomial;
    int deriv, bias_order;
    double bias;     /* ∫ u^r K* / r! */
    double variance; /* ∫ K*² */
    /* C in the bandwidth of least squared error, C (σ² / (n f m^(r)²))^(1/(2r+1)). */
    double bandwidth_constant;
} nf_equivalent_kernel;

/* For deriv ≤ degree < NF_ORTHOGONAL_TERMS and lower < upper. Takes about a microsecond. */
nf_equivalent_kernel nf_equivalent(nf_kernel kernel, int degree, int deriv, double lower,
                                   double upper);

/* 0 unless r is p + 2. */
double nf_design_bias(const nf_equivalent_kernel *equivalent);

/* K*(u). */
double nf_equivalent_at(const nf_equivalent_kernel *equivalent, double u);

/* What to multiply a bandwidth for one kernel by, to smooth as much with another, in the interior
 * (Marron and Nolan 1988). */
double nf_kernel_factor(nf_kernel from, nf_kernel to, int degree, int deriv);

#endif
