#include "stream/bins.h"

#include <math.h>

#include "base/sort.h"
#include "stream/pool.h"
#include "stream/sketch.h"

static nf_code sort_copy(nf_run *run, const nf_buffer *values, double **sorted) {
    uint32_t *order = NULL;
    NF_NEW(run, *sorted, values->count);
    NF_NEW(run, order, values->count);
    return nf_sort(run, values->values, values->count, *sorted, order);
}

nf_code nf_cut_bins(nf_run *run, nf_buffer *sketch, nf_row_summary rows, nf_probes *probes) {
    size_t count = sketch->count;
    double *sorted = NULL;
    NF_TRY(sort_copy(run, sketch, &sorted));
    if (count == NF_SKETCH_SIZE) {
        for (size_t i = 0; i < count; i++)
            sketch->values[i] =
                i % 2 ? sorted[i]
                      : fma((double)i / (double)count, rows.greatest - rows.least, rows.least);
        if (probes)
            NF_TRY(nf_lay_probes(run, sorted, count, rows.rows, probes, sketch));
        NF_TRY(sort_copy(run, sketch, &sorted));
        count = sketch->count;
    }
    sketch->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sorted[i] > sorted[i - 1])
            sketch->values[sketch->count++] = sorted[i];
    return NF_OK;
}

/* A much-tied x has no neighbours to show its variance. So it
 * becomes several rows, half above its mean and half below, whose scatter shows it. */
static nf_code append_bin(nf_run *run, nf_pooled bin, double usual_rows, nf_buffer *rows) {
    size_t copies = bin.x_sum == 0 ? NF_MAX(1, 2 * (size_t)(bin.rows / usual_rows / 2)) : 1;
    double shift = bin.y_sum / bin.weight;
    double scatter = fmax(0, bin.y_square - shift * (2 * bin.y_cross - shift * bin.squares));
    double spread = sqrt(scatter * (double)(copies - 1)) / bin.weight;
    for (size_t i = 0; i < copies; i++) {
        const double row[] = {bin.x + bin.x_sum / bin.weight,
                              bin.y + shift + (i % 2 ? spread : -spread),
                              bin.weight / (double)copies};
        NF_TRY(nf_buffer_append(run, rows, row, NF_COUNT(row)));
    }
    return NF_OK;
}

nf_code nf_rows_for_bins(nf_run *run, const nf_buffer *bins, nf_buffer *rows) {
    size_t count = 0;
    const nf_pooled *pooled = nf_pooled_in(bins, &count);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += pooled[i].rows;
    rows->count = 0;
    for (size_t i = 0; i < count; i++)
        if (pooled[i].rows > 0)
            NF_TRY(append_bin(run, pooled[i], fmax(1, total / NF_SKETCH_SIZE), rows));
    return NF_OK;
}
