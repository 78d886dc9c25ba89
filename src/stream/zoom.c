#include "stream/zoom.h"

#include "roughness/cycle.h"
#include "stream/pool.h"

enum { PROBE_BINS = 512, COARSER = 8, BINS_BESIDE_TARGET = 40, SAMPLED_GAPS = 64 };

static nf_code append_cuts(nf_run *run, double origin, double step, double first, double end,
                           nf_buffer *cuts) {
    for (size_t i = 0; (double)i < end - first; i++) {
        double cut = origin + (first + (double)i) * step;
        if (!cuts->count || cut > cuts->values[cuts->count - 1])
            NF_TRY(nf_buffer_append(run, cuts, &cut, 1));
    }
    return NF_OK;
}

nf_code nf_lay_probes(nf_run *run, const double *sample, size_t count, double rows,
                      nf_probes *probes, nf_buffer *cuts) {
    const double *middle = sample + count / 2;
    double coarsest = (middle[SAMPLED_GAPS] - middle[0]) / SAMPLED_GAPS;
    *probes = (nf_probes){middle[0], coarsest * (double)count / rows, coarsest};
    double start = probes->start, step = probes->finest;
    while (step > 0 && step < coarsest) {
        for (size_t i = 0; i < PROBE_BINS; i++)
            NF_TRY(nf_buffer_append(run, cuts, &(double){start + ((double)i + 0.5) * step}, 1));
        start += PROBE_BINS * step, step *= COARSER;
    }
    return NF_OK;
}

nf_code nf_find_zoom(nf_run *run, const nf_probes *probes, const nf_buffer *rows, double *step) {
    size_t count = rows->count / 3, row = 0;
    double *x, *y, start = probes->start, width = probes->finest;
    NF_NEW(run, x, count);
    NF_NEW(run, y, count);
    nf_cycle cycle = {0};
    while (width > 0 && width < COARSER * probes->coarsest && cycle.period == 0) {
        nf_rows inside = {.x = x, .y = y, .responses = 1};
        for (; row < count && rows->values[3 * row] < start + PROBE_BINS * width; row++) {
            const double *values = rows->values + 3 * row;
            if (values[0] >= start && (!inside.n || values[0] > x[inside.n - 1]))
                x[inside.n] = values[0], y[inside.n++] = values[1];
        }
        NF_TRY(nf_find_cycle(run, &inside, &(nf_pyramid){0}, &cycle));
        start += PROBE_BINS * width, width *= COARSER;
    }
    *step = cycle.step < 2 * probes->coarsest ? cycle.step / 2 : 0;
    return NF_OK;
}

nf_code nf_cut_zoomed_bins(nf_run *run, const nf_probes *probes, double step,
                           const nf_targets *targets, nf_buffer *cuts) {
    double long_stretch = 3 * PROBE_BINS * fmax(1, probes->finest / step), origin = probes->start;
    bool stretched = false;
    cuts->count = 0;
    for (size_t i = 0; i < targets->count; i++) {
        double place = floor((targets->at[i] - origin) / step);
        if (!stretched && place >= BINS_BESIDE_TARGET) {
            NF_TRY(append_cuts(run, origin, step, 0, long_stretch, cuts));
            stretched = true;
        }
        NF_TRY(append_cuts(run, origin, step, place - BINS_BESIDE_TARGET,
                           place + BINS_BESIDE_TARGET + 2, cuts));
    }
    return stretched ? NF_OK : append_cuts(run, origin, step, 0, long_stretch, cuts);
}

void nf_drop_wide_bins(const nf_buffer *cuts, double step, const nf_buffer *bins) {
    size_t count = 0;
    nf_pooled *pooled = nf_pooled_in(bins, &count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || i == cuts->count || cuts->values[i] - cuts->values[i - 1] > 1.5 * step)
            pooled[i].rows = 0;
}
