/* The tables "fit" and "rows", and the facts that every kind of fit has. */
#ifndef NF_SMOOTH_TABLE_H
#define NF_SMOOTH_TABLE_H

#include "base/result.h"
#include "smooth/targets.h"

/* Each column holds targets->listed × curves values; those not asked for are NULL. */
typedef struct nf_fit_columns {
    double *estimate, *se, *lower, *upper, *pred_lower, *pred_upper, *band_lower, *band_upper;
    double *corrected, *robust_se, *bandwidth;
    int32_t *count, *status;
} nf_fit_columns;

enum { NF_REAL_FIT_COLUMNS = 11 };

/* The real columns by number. */
double *nf_real_fit_column(const nf_fit_columns *columns, size_t index);

/* Columns of `count` values from the run's memory, for each that `like` has. */
nf_code nf_fit_columns_like(nf_run *run, nf_fit_columns like, size_t count,
                            nf_fit_columns *columns);

/* Adds the table with the columns that the options call for. It fills in x, and
 * the rows of missing targets. */
nf_code nf_add_fit_table(nf_run *run, nf_result *result, const nf_options *options,
                         const nf_targets *targets, size_t curves, nf_fit_columns *columns);

/* Just its columns from estimate to bandwidth, for a table with another shape of x. */
nf_code nf_add_estimate_columns(nf_run *run, nf_result *result, nf_table *table,
                                const nf_options *options, size_t width, size_t bandwidths,
                                nf_fit_columns *columns);

/* The same columns from curve number `curve` on. */
nf_fit_columns nf_fit_columns_of(nf_fit_columns columns, const nf_targets *targets, size_t curve);

typedef struct nf_row_columns {
    double *fitted, *residual, *leverage;
} nf_row_columns;

/* Adds the table "rows". It starts as NaN, which dropped rows keep. */
nf_code nf_add_row_table(nf_run *run, nf_result *result, size_t input_rows, size_t responses,
                         nf_row_columns *columns);

/* Adds the facts rows and dropped. */
nf_code nf_add_row_facts(nf_run *run, nf_result *result, size_t input_rows, size_t kept_rows);

/* Adds those, degree, deriv and kernel, and the window if it was given. A degree that is still
 * auto says that the curves chose different ones. */
nf_code nf_add_fit_facts(nf_run *run, nf_result *result, const nf_options *options,
                         size_t input_rows, size_t kept_rows, int degree);

#endif
