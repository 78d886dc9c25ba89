/* Tests of a curve's shape. They rest on the spline of the partially linear model, so no choice of
 * window can change their size. docs/shape.md states them. */
#ifndef NF_SHAPE_TESTS_H
#define NF_SHAPE_TESTS_H

#include "partial/partial.h"

typedef enum nf_restriction {
    NF_CURVE_IS_FLAT,
    NF_CURVE_IS_LINEAR,
    NF_CURVES_ARE_EQUAL
} nf_restriction;

/* A score test against smooth departures. NaN if the data have no way to depart. */
nf_code nf_test_restriction(nf_run *run, const nf_partial *model, nf_restriction restriction,
                            double *p_value);

/* Whether the curve never falls, and whether it never rises. */
nf_code nf_test_monotone(nf_run *run, const nf_partial *model, const nf_hat_covariance *covariance,
                         double *p_increasing, double *p_decreasing);

#endif
