#ifndef NF_BASE_SCAN_H
#define NF_BASE_SCAN_H

#include "base/run.h"

/* What one pass over a column tells. */
typedef struct nf_scan {
    double least, greatest; /* of the values that are not NaN; inverted if there are none */
    bool finite;            /* no NaN and no infinity */
    bool ascending;
} nf_scan;

nf_code nf_scan_column(nf_run *run, const double *values, size_t count, nf_scan *scan);

/* The greatest |value|, or 0 if there is none. */
nf_code nf_scan_size(nf_run *run, const double *values, size_t count, double *size);

bool nf_is_ascending(const double *values, size_t count);

/* A bit for each of up to 64 values that is below `low`, or not below `high`. */
uint64_t nf_bits_outside(const nf_run *run, const double *values, size_t count, double low,
                         double high);

/* On the calling thread, for short columns. */
nf_scan nf_scan_block(const double *values, size_t count);

#endif
