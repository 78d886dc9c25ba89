/* Noisy samples of a known curve, for the tests of selectors and intervals. */
#ifndef TESTS_NOISY_H
#define TESTS_NOISY_H

#include "support/check.h"

enum { NOISY_MOST_ROWS = 4000 };

typedef struct noisy {
    nf_data data;
    double x[NOISY_MOST_ROWS], y[NOISY_MOST_ROWS];
} noisy;

/* A sine with a narrow bump at 0.5. */
double noisy_mean(double x);

/* Random x in ascending order between 0 and 1, and AR(1) errors with a deviation of 0.3. */
void draw_noisy(uint64_t seed, size_t n, double correlation, noisy *sample);

/* Options from words such as "degree=2 kernel=gaussian". Numbers last until the 16th next one. */
nf_options options_of(const char *words);

/* The result of nf_fit with those options. */
nf_result *fit_with(const nf_data *data, const char *words);

/* Asserts that a real column agrees in two results, once the first is multiplied by `factor`. */
void assert_same_column(const nf_result *a, const nf_result *b, const char *name, double factor,
                        double tolerance);

#endif
