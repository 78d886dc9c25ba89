/* The named means, designs and noises of a simulation, on 0 ≤ x ≤ 1. */
#ifndef NF_THEORY_MODELS_H
#define NF_THEORY_MODELS_H

#include "base/random.h"
#include "nearfit.h"

/* Each ends in NULL. */
extern const char *const NF_MEAN_NAMES[], *const NF_DESIGN_NAMES[], *const NF_NOISE_NAMES[];

typedef struct nf_true_model {
    nf_mean mean;
    nf_design design;
    nf_noise noise;
    double sigma;
} nf_true_model;

/* Derivative `order` of the mean. */
double nf_model_mean(const nf_true_model *model, int order, double x);

double nf_model_density(const nf_true_model *model, double x);

/* f'/f. */
double nf_model_density_slope(const nf_true_model *model, double x);

/* The noise's standard deviation. */
double nf_model_deviation(const nf_true_model *model, double x);

/* Draws n ≥ 2 rows in ascending order of x. */
void nf_model_draw(const nf_true_model *model, nf_random *random, size_t n, double *x, double *mean,
                   double *y);

#endif
