/* Integration by Gauss and Legendre's rule. */
#ifndef NF_KERNEL_QUADRATURE_H
#define NF_KERNEL_QUADRATURE_H

#include "nearfit.h"

enum { NF_PANEL_NODES = 20, NF_KERNEL_PANELS = 6 };

/* Σ weight g(node) is ∫ g over [lower, upper], exactly for polynomials up to degree 39. */
void nf_gauss_panel(double lower, double upper, double node[NF_PANEL_NODES],
                    double weight[NF_PANEL_NODES]);

/* Cuts the part of [lower, upper] that the kernel covers into panels on which the rule
 * integrates K and K², times a polynomial of degree 20, to rounding. Gives their number. */
size_t nf_kernel_panels(nf_kernel kernel, double lower, double upper,
                        double edge[NF_KERNEL_PANELS + 1]);

#endif
