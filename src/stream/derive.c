/* What a pass needs, made from the accumulator's plain numbers. */
#include <string.h>

#include "stream/pool.h"
#include "stream/state.h"

enum { MOST_CELLS = 1 << 18 };

bool nf_stream_uses_bins(const nf_accumulator *accumulator) {
    return nf_studies_rows(&accumulator->options);
}

bool nf_stream_has_all_rows(const nf_accumulator *accumulator) {
    const nf_stream_header *header = &accumulator->header;
    return nf_stream_uses_bins(accumulator) &&
           (header->pass == NF_SURVEY ? header->current : header->first).kept.rows <=
               NF_MOST_KEPT_ROWS;
}

static nf_list list_of(const nf_accumulator *accumulator, nf_array array) {
    return (nf_list){accumulator->arrays[array].values, accumulator->arrays[array].count};
}

static void restore_options(nf_accumulator *accumulator) {
    nf_options *options = &accumulator->options;
    nf_settings settings = accumulator->header.settings;
    options->at = list_of(accumulator, NF_AT);
    options->bandwidths = list_of(accumulator, NF_GIVEN_BANDWIDTHS);
    options->bandwidth = settings.bandwidth;
    options->level = settings.level;
    options->grid = settings.grid;
    options->degree = settings.degree;
    options->deriv = settings.deriv;
    options->kernel = settings.kernel;
    options->bandwidth_selector = settings.selector;
    options->intervals = settings.intervals;
    options->variance = settings.variance;
    options->bias = settings.bias;
    options->extras = settings.extras;
}

/* The options of the exact fit, once its bandwidths are known. */
static nf_options exact_options(const nf_accumulator *accumulator) {
    nf_options options = accumulator->options;
    if (nf_stream_uses_bins(accumulator)) {
        options.bandwidth = NAN;
        options.bandwidths = list_of(accumulator, NF_FIT_BANDWIDTHS);
        options.degree = accumulator->header.fit_degree;
    }
    return options;
}

/* Gives an empty array `count` zeros; one that was loaded has to be that long. */
static nf_code size_array(nf_run *run, nf_buffer *array, size_t count) {
    if (!array->count) {
        NF_TRY(nf_buffer_reserve(run, array, count));
        memset(array->values, 0, count * sizeof *array->values);
        array->count = count;
    }
    return array->count == count ? NF_OK
                                 : nf_fail(run, NF_BAD_DATA, "the accumulator's bytes are damaged");
}

static nf_code derive_bins(nf_run *run, nf_accumulator *accumulator) {
    nf_buffer *cuts = &accumulator->arrays[NF_SKETCH];
    nf_row_summary kept = accumulator->header.first.kept;
    NF_TRY(nf_buffer_reserve(run, cuts, 1));
    NF_TRY(nf_lookup_prepare(run, cuts->values, cuts->count, kept.least, kept.greatest,
                             &accumulator->bins));
    return size_array(run, &accumulator->arrays[NF_BINS], (cuts->count + 1) * NF_POOLED_LENGTH);
}

static nf_code derive_cells(nf_run *run, nf_accumulator *accumulator) {
    nf_options options = exact_options(accumulator);
    nf_row_summary kept = accumulator->header.first.kept;
    bool surveyed = nf_stream_uses_bins(accumulator) || !options.at.count;
    double least = surveyed ? kept.least : -INFINITY,
           greatest = surveyed ? kept.greatest : INFINITY;
    nf_targets *targets = &accumulator->targets;
    nf_cells *cells = &accumulator->cells;
    NF_TRY(nf_targets_prepare(run, NULL, &options, NULL, least, greatest, targets));
    nf_local_job job = {.degree = options.degree,
                        .deriv = options.deriv,
                        .at = targets->at,
                        .targets = targets->count};
    NF_TRY(nf_given_window(run, &options, 0, targets, &job.window));
    NF_TRY(nf_cells_lay_out(run, &job, least, greatest, MOST_CELLS, cells));
    if (!cells->count)
        return nf_fail(run, NF_BAD_OPTION, "%s",
                       job.targets ? "at or grid gives too many targets to fit rows in pieces"
                                   : "every value of at is missing");
    nf_buffer *sums = &accumulator->arrays[NF_SUMS];
    bool fresh = !sums->count;
    NF_TRY(size_array(run, sums, nf_cell_sums_length(cells)));
    if (fresh)
        nf_cell_sums_clear(cells, nf_cell_sums_in(cells, sums->values));
    return NF_OK;
}

static nf_code derive_redo(nf_run *run, nf_accumulator *accumulator) {
    const nf_cells *cells = &accumulator->cells;
    nf_cell_sums sums = nf_cell_sums_in(cells, accumulator->arrays[NF_SUMS].values);
    nf_local_fits fits = {.slot = accumulator->targets.slot};
    NF_NEW(run, fits.estimate, accumulator->targets.listed);
    NF_NEW(run, fits.bandwidth, accumulator->targets.listed);
    NF_NEW(run, fits.status, accumulator->targets.listed);
    NF_TRY(nf_cells_fit(run, cells, sums, &fits));
    return nf_plan_redo(run, cells, sums.summary, &fits, &accumulator->redo);
}

static nf_code derive(nf_run *run, nf_accumulator *accumulator) {
    int pass = accumulator->header.pass;
    if (pass == NF_SURVEY || accumulator->header.grouped || nf_stream_has_all_rows(accumulator))
        return NF_OK;
    if (pass == NF_BINNING)
        return derive_bins(run, accumulator);
    NF_TRY(derive_cells(run, accumulator));
    return pass == NF_SUMMING ? NF_OK : derive_redo(run, accumulator);
}

nf_code nf_stream_derive(nf_run *run, nf_accumulator *accumulator) {
    restore_options(accumulator);
    nf_release(&accumulator->memory, NULL);
    accumulator->memory = *run;
    accumulator->memory.blocks = NULL, accumulator->memory.spare = NULL;
    nf_buffer_free(&accumulator->recent);
    nf_code code = derive(&accumulator->memory, accumulator);
    run->error = accumulator->memory.error;
    return code;
}
