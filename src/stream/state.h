/* The accumulator. It keeps only plain numbers, and derives all else from them. */
#ifndef NF_STREAM_STATE_H
#define NF_STREAM_STATE_H

#include "smooth/tally.h"
#include "smooth/targets.h"
#include "stream/groups.h"
#include "stream/sketch.h"
#include "stream/zoom.h"

/* In this order; those that a job does not need are left out. */
typedef enum nf_pass {
    NF_SURVEY,  /* the range of x; for bins, a sketch of x, and the rows while they are few */
    NF_BINNING, /* bin means, for the bandwidth and the intervals; twice for a short cycle */
    NF_SUMMING, /* cell sums, for the estimates */
    NF_REDOING, /* the rows of the windows that cells cannot fit, with ties pooled */
    NF_FINISHED
} nf_pass;

typedef enum nf_array {
    NF_AT,
    NF_GIVEN_BANDWIDTHS,
    NF_FIT_BANDWIDTHS, /* as the bins chose them */
    NF_ROWS,           /* x, y and w of each: the real rows, or those that stand for the bins */
    NF_SKETCH,         /* later the bins' cuts */
    NF_BINS,
    NF_SUMS,
    NF_POOL,
    NF_ARRAY_COUNT
} nf_array;

/* The options that the result depends on. */
typedef struct nf_settings {
    double bandwidth, level;
    int grid, degree, deriv, kernel, selector, intervals, variance, bias, extras;
    int unused; /* leaves no padding, which the fingerprint would read */
} nf_settings;

typedef struct nf_pass_rows {
    double input_rows;
    nf_row_summary kept;
} nf_pass_rows;

typedef struct nf_stream_header {
    nf_settings settings;
    int pass, fit_degree;
    nf_probes probes;
    double zoom; /* the width of the bins, if they are laid again around the targets; else 0 */
    nf_pass_rows first, current; /* what the first pass saw, once it is over; and this one */
    uint64_t fingerprint;        /* of all that this pass does not change */
    uint64_t grouped; /* 1 if the rows go to groups; `pass` is then the earliest of theirs */
} nf_stream_header;

struct nf_accumulator {
    nf_stream_header header;
    nf_buffer arrays[NF_ARRAY_COUNT];
    nf_stream_groups groups;

    nf_options options;
    bool spoiled; /* a call failed half way */

    /* Derived for the current pass, in `memory`. */
    nf_run memory;
    nf_lookup bins;
    nf_targets targets;
    nf_cells cells;
    nf_redo redo;
    nf_sketch_filter filter;
    nf_buffer recent; /* the sums of small chunks, not merged yet */
    size_t pool_limit;
};

/* Up to this many rows are simply kept, and fitted in memory. */
enum { NF_MOST_KEPT_ROWS = 32768 };

/* Of the options, it takes only how the calls run. A group's calls have one thread. */
nf_code nf_stream_new(nf_run *run, const nf_options *given, nf_accumulator **accumulator);
nf_code nf_stream_new_for_group(nf_run *run, nf_accumulator **accumulator);

static inline bool nf_is_first_pass(const nf_accumulator *accumulator) {
    return accumulator->header.first.input_rows == 0;
}

/* Whether the job needs a bandwidth or intervals from bins. */
bool nf_stream_uses_bins(const nf_accumulator *accumulator);
bool nf_stream_has_all_rows(const nf_accumulator *accumulator);

/* Sets up what the header's pass needs. Arrays that it fills and finds empty are cleared. */
nf_code nf_stream_derive(nf_run *run, nf_accumulator *accumulator);

nf_code nf_stream_add(nf_run *run, nf_accumulator *accumulator, const nf_data *data);
nf_code nf_stream_merge(nf_run *run, nf_accumulator *into, const nf_accumulator *from);

/* Brings the arrays up to date and makes them as small as they go. */
nf_code nf_stream_settle(nf_run *run, nf_accumulator *accumulator);

uint64_t nf_stream_fingerprint(const nf_accumulator *accumulator);
size_t nf_stream_size(const nf_accumulator *accumulator);
void nf_stream_write(const nf_accumulator *accumulator, unsigned char *bytes);

/* Fills a new accumulator, and derives what its pass needs. */
nf_code nf_stream_read(nf_run *run, const unsigned char *bytes, size_t size,
                       nf_accumulator *accumulator);

#endif
