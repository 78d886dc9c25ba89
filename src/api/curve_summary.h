#ifndef NF_API_CURVE_SUMMARY_H
#define NF_API_CURVE_SUMMARY_H

#include "bandwidth/select.h"
#include "base/result.h"
#include "variance/residuals.h"
#include "variance/serial.h"

/* What the facts and notices say of one response. */
typedef struct nf_curve_summary {
    bool selected, correlated;
    nf_selection selection;
    bool has_variance; /* false without intervals */
    bool clustered;
    nf_variance variance; /* unless clustered */
    nf_serial serial;
    double excess_width;              /* of the window over auto's, in the middle of the rows */
    double effective_df, residual_sd; /* NaN without residuals */
    double dispersion;                /* in place of residual_sd for counts */
} nf_curve_summary;

/* Sets effective_df, and residual_sd or dispersion. */
void nf_summarise_residuals(const nf_rows *rows, const nf_residuals *residuals,
                            nf_curve_summary *about);

nf_code nf_describe_curve(nf_run *run, nf_result *result, const nf_options *options,
                          const nf_curve_summary *about);

#endif
