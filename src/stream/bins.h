/* Narrow bins whose means stand in for the rows when a bandwidth is selected or an
 * interval is built. The estimate itself never comes from them. */
#ifndef NF_STREAM_BINS_H
#define NF_STREAM_BINS_H

#include "local/cells.h"
#include "stream/zoom.h"

/* Turns a settled sketch into the bins' ascending cuts. If it holds every distinct x,
 * each gets a bin. Otherwise half the cuts follow the rows and half are even, which
 * keeps the bins narrow where rows are sparse, and `probes` are laid unless that is NULL. */
nf_code nf_cut_bins(nf_run *run, nf_buffer *sketch, nf_row_summary rows, nf_probes *probes);

/* Replaces `rows` by x, y and w, one row after another, whose local means have the
 * variance of the binned rows' local means. */
nf_code nf_rows_for_bins(nf_run *run, const nf_buffer *bins, nf_buffer *rows);

#endif
