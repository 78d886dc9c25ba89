/* The user's columns and targets made ready for fits in several predictors. */
#ifndef NF_SURFACE_CLOUD_H
#define NF_SURFACE_CLOUD_H

#include "smooth/sample.h"
#include "surface/surface.h"

/* What nf_kept_rows gives. */
typedef struct nf_kept {
    const uint32_t *rows; /* NULL if all are kept */
    size_t n;
} nf_kept;

/* The rows that are kept, with the input rows as their tree's sources. */
nf_code nf_cloud_prepare(nf_run *run, const nf_data *data, nf_kept kept, const double unit[NF_AXES],
                         nf_cloud *cloud);

/* Each predictor's standard deviation with a tenth of the rows trimmed from each end (Cleveland,
 * Grosse and Shyu 1992). If not `scaled`, all get the greatest of them. */
nf_code nf_cloud_units(nf_run *run, const nf_data *data, nf_kept kept, bool scaled,
                       double unit[NF_AXES]);

typedef struct nf_cloud_targets {
    size_t listed;               /* rows of the result, missing targets included */
    const double *given;         /* those, in the user's order, column-major */
    size_t steps[NF_AXES];       /* along each axis of a grid; else 0 */
    nf_surface_targets complete; /* with the result rows as their tree's sources */
} nf_cloud_targets;

/* From the options at, at_data and grid. */
nf_code nf_cloud_targets_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                                 const nf_cloud *cloud, const double unit[NF_AXES],
                                 nf_cloud_targets *targets);

#endif
