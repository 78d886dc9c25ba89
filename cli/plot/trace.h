/* Reads result tables as curves. */
#ifndef CLI_PLOT_TRACE_H
#define CLI_PLOT_TRACE_H

#include "plot/figure.h"

/* Part number `part` of a wide column, or the whole of one that is not wide. NULL if absent. */
const void *column_part(const nf_table *table, const char *name, size_t part);

/* The rows that show a curve, in ascending x. Of very many, those are kept that make a visible
 * difference: each sliver's highest and lowest, and one that is missing or flagged. */
typedef struct trace {
    size_t count;
    const size_t *rows;
} trace;

/* `status` may be NULL. */
trace trace_curve(figure *picture, size_t count, const double *x, const double *y,
                  const int32_t *status);

/* The column at those rows, times `scale`. NULL stays NULL. */
double *trace_values(figure *picture, trace path, const double *column, double scale);

/* The flags' names, joined by commas. */
const char *flag_names(figure *picture, int32_t flags);

/* Then the rows do not lie about the curve, which is at the controls' means. */
static inline bool is_adjusted(const nf_data *data) {
    return data->covariates || data->absorb;
}

/* The rows' x, with y[response] on the scale of the fitted mean. */
layer data_cloud(const nf_data *data, size_t response);

const char *response_name(const plot_request *request, size_t response);

/* The same, with what its mean is counted in. */
const char *mean_name(figure *picture, const plot_request *request, size_t response);

#endif
