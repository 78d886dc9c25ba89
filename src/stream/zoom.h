/* A cycle can be shorter than the bins. So a few stretches in the middle of the rows get finer
 * bins, and if one of them shows a cycle, the rows around each target are binned again. */
#ifndef NF_STREAM_ZOOM_H
#define NF_STREAM_ZOOM_H

#include "smooth/targets.h"
#include "stream/buffer.h"

/* Stretches of even bins, one after another, each several times as coarse as the last. */
typedef struct nf_probes {
    double start;
    double finest, coarsest; /* the spacing of the rows there, and of the usual bins; 0 for none */
} nf_probes;

/* From the ascending sample of x that the usual bins are cut by. Appends the probes' cuts. */
nf_code nf_lay_probes(nf_run *run, const double *sample, size_t count, double rows,
                      nf_probes *probes, nf_buffer *cuts);

/* The width of bins that would resolve a cycle in these rows, which stand for the bins; 0 if the
 * usual bins will do. */
nf_code nf_find_zoom(nf_run *run, const nf_probes *probes, const nf_buffer *rows, double *step);

/* Replaces `cuts` by such bins around each target, and in a stretch long enough to show the cycle.
 */
nf_code nf_cut_zoomed_bins(nf_run *run, const nf_probes *probes, double step,
                           const nf_targets *targets, nf_buffer *cuts);

/* Empties the bins that lie between those. */
void nf_drop_wide_bins(const nf_buffer *cuts, double step, const nf_buffer *bins);

#endif
