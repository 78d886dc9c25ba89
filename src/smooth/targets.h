/* The targets of a fit with one predictor. */
#ifndef NF_SMOOTH_TARGETS_H
#define NF_SMOOTH_TARGETS_H

#include "smooth/sample.h"

enum { NF_DEFAULT_GRID = 200 };

typedef struct nf_targets {
    size_t listed;        /* rows of the result, missing targets included */
    const double *given;  /* those, in the user's order */
    size_t count;         /* targets that are not missing */
    const double *at;     /* those, ascending; the sample's own x if they are its rows */
    const uint32_t *slot; /* the result row of each; NULL if target i is result row i */
} nf_targets;

/* From the options at, at_data and grid. `sample` may be NULL unless at_data is
 * set; a grid runs from `least` to `greatest`. */
nf_code nf_targets_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                           const nf_sample *sample, double least, double greatest,
                           nf_targets *targets);

static inline size_t nf_target_slot(const nf_targets *targets, size_t target) {
    return targets->slot ? targets->slot[target] : target;
}

/* The window that the user gave, by bandwidth, neighbors or span, for n rows. */
nf_code nf_given_window(nf_run *run, const nf_options *options, size_t n, const nf_targets *targets,
                        nf_window_rule *window);

/* False if the window is left to a selector. */
bool nf_window_is_given(const nf_options *options);

static inline size_t nf_fit_slot(const nf_local_fits *fits, size_t target) {
    return fits->slot ? fits->slot[target] : target;
}

/* `steps` even values, ends included. */
void nf_fill_grid(double least, double greatest, size_t steps, double *grid);

/* Whether settled options ask for standard errors. */
static inline bool nf_is_uncertain(const nf_options *options) {
    return options->intervals || (options->extras & NF_CORRECTED);
}

/* Whether settled options ask for more than estimates with a given window and degree. */
bool nf_studies_rows(const nf_options *options);

#endif
