#include "base/distributions.h"

#include <float.h>
#include <math.h>

enum { MOST_STEPS = 400 };

/* From here up, the expansion of the t quantile in 1/df is good to about 1e-10. */
static const double MANY_DF = 200;

double nf_normal_tail(double z) {
    return 0.5 * erfc(z * M_SQRT1_2);
}

/* Abramowitz and Stegun 26.2.22, then Halley's steps, each of which cubes the error. */
double nf_normal_quantile(double probability) {
    double tail = fmin(probability, 1 - probability);
    double z = INFINITY;
    if (tail > 0) {
        double root = sqrt(-2 * log(tail));
        z = root - (2.30753 + 0.27061 * root) / (1 + root * (0.99229 + 0.04481 * root));
        for (int step = 0; step < 2; step++) {
            double newton = (nf_normal_tail(z) - tail) * sqrt(2 * M_PI) * exp(z * z / 2);
            z += newton / (1 - z * newton / 2);
        }
    }
    return isnan(probability) ? NAN : probability < 0.5 ? -z : z;
}

/* Γ(a + ½) / Γ(a), by its asymptotic series; lgamma would write to a global. */
static double gamma_ratio(double a) {
    double factor = 1;
    while (a < 20) {
        factor *= a / (a + 0.5);
        a += 1;
    }
    double r = 1 / (a * a);
    return factor * sqrt(a) *
           exp((-1.0 / 8 + r * (1.0 / 192 + r * (-1.0 / 640 + r * 17 / 14336))) / a);
}

static double t_density(double t, double df) {
    return gamma_ratio(df / 2) / sqrt(df * M_PI) * exp(-(df + 1) / 2 * log1p(t * t / df));
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x) {
    double value = 1, upper = 1, lower = 0;
    for (int step = 1; step < MOST_STEPS; step++) {
        int m = step / 2;
        double term =
            x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + step - 1) * (a + step));
        lower = 1 / (1 + term * lower);
        upper = 1 + term / upper;
        value *= upper * lower;
        if (fabs(upper * lower - 1) < DBL_EPSILON)
            break;
    }
    return 1 / value;
}

double nf_t_tail(double t, double df) {
    if (df > 1e12 || isinf(t))
        return nf_normal_tail(t);
    double size = fabs(t), square = t * t;
    double front = size * t_density(t, df);
    double tail = square * (df + 2) > 3 * df
                      ? front / df * beta_fraction(df / 2, 0.5, df / (df + square))
                      : 0.5 - front * beta_fraction(0.5, df / 2, square / (df + square));
    return t < 0 ? 1 - tail : tail;
}

/* Abramowitz and Stegun 26.7.5. */
static double expand_t_quantile(double z, double df) {
    double s = z * z;
    double g1 = (s + 1) / 4, g2 = ((5 * s + 16) * s + 3) / 96;
    double g3 = (((3 * s + 19) * s + 17) * s - 15) / 384;
    double g4 = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    return z * (1 + (g1 + (g2 + (g3 + g4 / df) / df) / df) / df);
}

double nf_t_quantile(double probability, double df) {
    double z = nf_normal_quantile(probability);
    if (!(df > 0) || !isfinite(z) || probability == 0.5)
        return !(df > 0) ? NAN : probability == 0.5 ? 0 : z;
    double t = expand_t_quantile(fabs(z), fmax(df, 1));
    double tail = fmin(probability, 1 - probability);
    /* Newton's method in logarithms, where the tail is nearly a line. */
    for (int step = 0; step < MOST_STEPS && df < MANY_DF * fmax(1, z * z / 4); step++) {
        double beyond = nf_t_tail(t, df);
        double change = log(beyond / tail) * beyond / (t * t_density(t, df));
        t *= exp(change);
        if (!(fabs(change) > 1e-7))
            break;
    }
    return copysign(isnan(t) ? INFINITY : t, z);
}

/* By Stirling's series. */
static double log_gamma(double a) {
    double factor = 1;
    while (a < 20)
        factor *= a++;
    double r = 1 / (a * a);
    return (a - 0.5) * log(a) - a + log(sqrt(2 * M_PI) / factor) +
           (1.0 / 12 + r * (-1.0 / 360 + r / 1260)) / a;
}

/* The incomplete gamma function, by its series or its continued fraction (DLMF 8.11.4, 8.9.2). */
double nf_chi_square_tail(double value, double df) {
    enum { MOST_TERMS = 2000 };
    double a = df / 2, x = value / 2;
    if (!(x > 0) || isinf(x))
        return isnan(x) ? NAN : x > 0 ? 0.0 : 1.0;
    double front = exp(a * log(x) - x - log_gamma(a));
    if (x < a + 1) {
        double sum = 0, term = 1 / a;
        for (int k = 1; k < MOST_TERMS && term > DBL_EPSILON * sum; k++)
            sum += term, term *= x / (a + k);
        return fmax(0, 1 - front * sum);
    }
    double lower = 1 / (x + 1 - a), upper = INFINITY, fraction = lower;
    for (int k = 1; k < MOST_TERMS && fabs(upper * lower - 1) > DBL_EPSILON; k++) {
        double above = k * (a - k), below = x + 1 - a + 2 * k;
        lower = 1 / (below + above * lower), upper = below + above / upper;
        fraction *= upper * lower;
    }
    return front * fraction;
}
