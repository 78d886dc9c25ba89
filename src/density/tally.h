/* One pass over unsorted rows, which adds each to its cell in a tree of even divisions. */
#ifndef NF_DENSITY_TALLY_H
#define NF_DENSITY_TALLY_H

#include "base/parallel.h"

/* A row's place among the parts is (x - least) × scale. */
typedef struct nf_division {
    double least, scale;
    uint32_t first, parts; /* none if the cell is whole */
} nf_division;

/* With s from 0 to 1 across the cell. It fills one line of the cache. */
typedef struct nf_cell_tally {
    double powers[4]; /* Σ w s^j */
    double squared_weight, greatest, least;
    uint32_t rows, at_least;
} nf_cell_tally;

enum { NF_TALLIED = 1, NF_PASSED_THROUGH = 2 };

typedef struct nf_tally_job {
    const nf_data *data; /* x is NaN or within the root; no weight is negative */
    bool has_missing;    /* x */
    double weight_scale;
    nf_division root;
    const nf_division *divisions; /* of each cell */
    nf_range cells;               /* that are to be tallied */
    const uint8_t *wanted; /* for each cell one of the above, or 0 if its rows are not needed */
} nf_tally_job;

/* `tallies` has one for each of job->cells. */
nf_code nf_tally_cells(nf_run *run, const nf_tally_job *job, nf_cell_tally *tallies);

#endif
