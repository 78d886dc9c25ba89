#ifndef NF_BASE_DISTRIBUTIONS_H
#define NF_BASE_DISTRIBUTIONS_H

/* P(Z > z) for a standard normal Z. */
double nf_normal_tail(double z);
double nf_normal_quantile(double probability);

/* Student's t, for any df > 0; INFINITY gives the normal. */
double nf_t_tail(double t, double df);
double nf_t_quantile(double probability, double df);

/* For any df > 0. */
double nf_chi_square_tail(double value, double df);

static inline double nf_factorial(int n) {
    double value = 1;
    for (int i = 2; i <= n; i++)
        value *= i;
    return value;
}

#endif
