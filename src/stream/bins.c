#include "stream/bins.h"

#include <math.h>

#include "base/sort.h"
#include "stream/pool.h"
#include "stream/sketch.h"

nf_code nf_cut_bins(nf_run *run, nf_buffer *sketch, double least, double greatest) {
    size_t count = sketch->count;
    double *sorted = NULL, *cuts = sketch->values;
    uint32_t *order = NULL;
    NF_NEW(run, sorted, count);
    NF_NEW(run, order, count);
    NF_TRY(nf_sort(run, cuts, count, sorted, order));
    if (count == NF_SKETCH_SIZE) {
        for (size_t i = 0; i < count; i++)
            cuts[i] = i % 2 ? sorted[i] : fma((double)i / (double)count, greatest - least, least);
        NF_TRY(nf_sort(run, cuts, count, sorted, order));
    }
    sketch->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sorted[i] > sorted[i - 1])
            cuts[sketch->count++] = sorted[i];
    return NF_OK;
}

/* A crowded bin, such as a much-tied x, has no neighbours to show its variance. So it
 * becomes several rows, half above its mean and half below, whose scatter shows it. */
static nf_code append_bin(nf_run *run, nf_pooled bin, double usual_rows, nf_buffer *rows) {
    size_t copies = NF_MAX(1, 2 * (size_t)(bin.rows / usual_rows / 2));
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
    const nf_pooled *all = nf_pooled_in(bins, &count);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += all[i].rows;
    rows->count = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].rows > 0)
            NF_TRY(append_bin(run, all[i], fmax(1, total / NF_SKETCH_SIZE), rows));
    return NF_OK;
}
