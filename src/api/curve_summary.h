#ifndef NF_API_CURVE_SUMMARY_H
#define NF_API_CURVE_SUMMARY_H

#include "errors/residuals.h"
#include "select/select.h"

/* What the facts and notices say of one response. A number that is not known is NaN. */
typedef struct nf_curve_summary {
    bool selected;
    nf_selection selection;
    nf_dependence dependence; /* along x, as the model found it */
    bool has_variance;        /* false without intervals */
    bool clustered, timed;
    nf_variance variance;
    double correlation, inflation;    /* of neighbouring errors, and of a long mean's variance */
    double excess_width;              /* of the window over auto's, in the middle of the rows */
    double effective_df, residual_sd; /* of the estimate's own fit, or else of the model's */
    double dispersion;                /* in place of residual_sd for counts */
    double cycle_turns;               /* of a cycle that the model found; else 0 */
    double curvature;                 /* with bias = bounded */
    double resolving_grid;            /* 0 if the default grid shows the whole curve */
} nf_curve_summary;

/* Sets effective_df, residual_sd and dispersion, from the residuals if there are any. */
void nf_summarise_noise(const nf_observations *observed, const nf_roughness *model,
                        const nf_residuals *residuals, nf_curve_summary *about);

void nf_summarise_correlation(const nf_correlation *correlation, nf_curve_summary *about);

nf_code nf_describe_curve(nf_run *run, nf_result *result, const nf_options *options,
                          const nf_curve_summary *about);

/* The notice of correlated errors, which says what allows for them. */
nf_code nf_describe_relation(nf_run *run, nf_result *result, const nf_options *options,
                             const nf_curve_summary *about);

/* The fact resolving_grid is kept, and explained, only if the targets were left to the default. */
nf_code nf_warn_of_aliasing(nf_run *run, nf_result *result, const nf_options *options);

#endif
