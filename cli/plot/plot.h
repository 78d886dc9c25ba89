/* Pictures of results, as PNG, SVG or PDF. */
#ifndef CLI_PLOT_PLOT_H
#define CLI_PLOT_PLOT_H

#include <stdio.h>

#include "nearfit.h"

typedef enum plot_format { PLOT_PNG, PLOT_SVG, PLOT_PDF } plot_format;

/* From the path's ending, in any case. False if it is none of .png, .svg and .pdf. */
bool plot_format_of(const char *path, plot_format *format);

/* Without one, every letter would be drawn as a box. */
bool plot_has_font(void);

/* A value v on the axis stands for the number origin + v or, if `seconds_per_unit` is not 0, for
 * the time origin + v × seconds_per_unit, in seconds since 1970 (UTC). */
typedef struct plot_axis {
    const char *name;
    int64_t origin;
    double seconds_per_unit;
} plot_axis;

/* One call's input and result. */
typedef struct plot_group {
    const char *name;    /* NULL if the rows are not grouped */
    const nf_data *data; /* NULL for plot_kernel and plot_simulation */
    const nf_result *result;
} plot_group;

/* Names may hold any bytes. */
typedef struct plot_request {
    plot_format format;
    const nf_options *options; /* as given to the computation */
    const plot_group *groups;
    size_t group_count;
    plot_axis x[2];               /* the second is for a second predictor */
    const char *const *responses; /* the name of each column of y; NULL if there is none */
    const char *per;       /* what a derivative is per, such as "year"; NULL for the name of x */
    double deriv_scale;    /* multiplies estimates and limits as they are drawn; 0 means 1 */
    const char *treatment; /* its name; NULL if there is none */
    const char *table;     /* that was asked for, which may have a picture of its own; or NULL */
} plot_request;

/* Writes a whole picture to `out`, which stays open. On failure it explains in `error` and gives
 * false; part of a picture may have been written. On success, any message there is a notice. */
typedef bool plot_function(const plot_request *request, FILE *out, nf_error *error);

/* Of nf_fit (contours for two predictors, and a failure for more), nf_bandwidth,
 * nf_prediction_weights, nf_rd, nf_decompose, nf_kernel_constants and nf_simulate. */
plot_function plot_fit, plot_bandwidth, plot_weights, plot_rd, plot_decompose, plot_kernel,
    plot_simulation;

/* Of nf_contrast, of nf_shape for one response, and of nf_density. */
plot_function plot_contrast, plot_shape, plot_density;

#endif
