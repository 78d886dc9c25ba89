#include "api/passes.h"

#include "api/curve_summary.h"
#include "api/gaps.h"
#include "api/units.h"
#include "smooth/table.h"
#include "stream/bins.h"
#include "stream/pool.h"

nf_code nf_begin_pass(nf_run *run, nf_accumulator *accumulator, nf_pass pass) {
    nf_stream_header *header = &accumulator->header;
    header->pass = (int)pass;
    header->current = (nf_pass_rows){0, nf_no_rows()};
    header->fingerprint = nf_stream_fingerprint(accumulator);
    return nf_stream_derive(run, accumulator);
}

/* The ordinary fit of the rows that were kept, or of those that stand for the bins. */
static nf_code fit_kept_rows(nf_run *run, const nf_accumulator *accumulator, nf_options options,
                             nf_result **result) {
    nf_data data;
    NF_TRY(nf_columns_of_rows(run, &accumulator->arrays[NF_ROWS], &data));
    nf_row_summary kept = accumulator->header.first.kept;
    nf_targets targets;
    NF_TRY(nf_targets_prepare(run, NULL, &options, NULL, kept.least, kept.greatest, &targets));
    options.at = (nf_list){targets.given, targets.listed};
    options.grid = NF_UNSET;
    return nf_fit(&data, &options, result, &run->error);
}

/* The bins have summed squares of y in the user's units. */
static nf_code check_size_of_y(nf_run *run, const nf_buffer *bins) {
    size_t count = 0;
    const nf_pooled *pooled = nf_pooled_in(bins, &count);
    double size = 0;
    for (const nf_pooled *bin = pooled; bin < pooled + count; bin++)
        if (bin->rows > 0)
            size = fmax(size, fmax(fabs(bin->y), fabs(bin->y_sum / bin->weight)));
    return nf_check_size(run, "y", &size, 1, NF_LARGEST_TO_SQUARE);
}

static bool is_automatic(const nf_options *options) {
    return !nf_window_is_given(options) && nf_selector_of(options) == NF_AUTO;
}

/* Sets *again if the rows have to be binned more finely. */
static nf_code read_bins(nf_run *run, nf_accumulator *accumulator, bool *again) {
    nf_stream_header *header = &accumulator->header;
    nf_buffer *arrays = accumulator->arrays;
    if (header->zoom > 0)
        nf_drop_wide_bins(&arrays[NF_SKETCH], header->zoom, &arrays[NF_BINS]);
    NF_TRY(check_size_of_y(run, &arrays[NF_BINS]));
    NF_TRY(nf_rows_for_bins(run, &arrays[NF_BINS], &arrays[NF_ROWS]));
    nf_buffer_free(&arrays[NF_BINS]);
    *again = false;
    if (header->zoom > 0)
        return NF_OK;
    NF_TRY(nf_find_zoom(run, &header->probes, &arrays[NF_ROWS], &header->zoom));
    if (header->zoom == 0)
        return NF_OK;
    nf_targets targets;
    nf_row_summary kept = header->first.kept;
    NF_TRY(nf_targets_prepare(run, NULL, &accumulator->options, NULL, kept.least, kept.greatest,
                              &targets));
    nf_buffer_free(&arrays[NF_ROWS]);
    *again = true;
    return nf_cut_zoomed_bins(run, &header->probes, header->zoom, &targets, &arrays[NF_SKETCH]);
}

static nf_code choose_from_bins(nf_run *run, nf_accumulator *accumulator) {
    nf_buffer *arrays = accumulator->arrays;
    nf_buffer_free(&arrays[NF_SKETCH]);
    nf_options options = accumulator->options;
    options.allocate_column = NULL;
    nf_result *choice = NULL;
    NF_TRY(fit_kept_rows(run, accumulator, options, &choice));
    accumulator->header.fit_degree = (int)nf_number(choice, "degree");
    nf_code code = nf_buffer_append(run, &arrays[NF_FIT_BANDWIDTHS], nf_reals(choice, "bandwidth"),
                                    choice->tables[0].rows);
    nf_result_free(choice);
    return code;
}

nf_code nf_check_pass_rows(nf_run *run, nf_accumulator *accumulator) {
    NF_TRY(nf_stream_settle(run, accumulator));
    nf_stream_header *header = &accumulator->header;
    nf_pass_rows now = header->current;
    if (nf_is_first_pass(accumulator)) {
        NF_TRY(nf_check_rows_left(run, (size_t)now.input_rows, (size_t)now.kept.rows));
        if (isinf(now.kept.greatest - now.kept.least))
            return nf_fail(run, NF_BAD_DATA, "the range of x is too large for a double");
        header->first = now;
    }
    nf_row_summary first = header->first.kept;
    if (now.kept.rows != first.rows || now.kept.least != first.least ||
        now.kept.greatest != first.greatest)
        return nf_fail(
            run, NF_BAD_DATA,
            "every pass must see the same rows, but this one saw others (%.0f after %.0f)",
            now.kept.rows, first.rows);
    return NF_OK;
}

nf_code nf_end_pass(nf_run *run, nf_accumulator *accumulator) {
    nf_stream_header *header = &accumulator->header;
    if (header->pass == NF_FINISHED)
        return NF_OK;
    NF_TRY(nf_check_pass_rows(run, accumulator));
    nf_row_summary kept = header->first.kept;
    if (header->pass == NF_REDOING || nf_stream_has_all_rows(accumulator))
        return nf_begin_pass(run, accumulator, NF_FINISHED);
    if (header->pass == NF_SURVEY && nf_stream_uses_bins(accumulator)) {
        NF_TRY(nf_cut_bins(run, &accumulator->arrays[NF_SKETCH], kept,
                           is_automatic(&accumulator->options) ? &header->probes : NULL));
        return nf_begin_pass(run, accumulator, NF_BINNING);
    }
    if (header->pass == NF_BINNING) {
        bool again = false;
        NF_TRY(read_bins(run, accumulator, &again));
        if (again)
            return nf_begin_pass(run, accumulator, NF_BINNING);
        NF_TRY(choose_from_bins(run, accumulator));
    }
    if (header->pass != NF_SUMMING)
        return nf_begin_pass(run, accumulator, NF_SUMMING);
    NF_TRY(nf_begin_pass(run, accumulator, NF_REDOING));
    if (!accumulator->redo.job.targets)
        header->pass = NF_FINISHED;
    return NF_OK;
}

static nf_code fit_exactly(nf_run *run, const nf_accumulator *accumulator, nf_local_fits fits) {
    const nf_cells *cells = &accumulator->cells;
    NF_TRY(nf_cells_fit(run, cells, nf_cell_sums_in(cells, accumulator->arrays[NF_SUMS].values),
                        &fits));
    nf_local_job job = accumulator->redo.job;
    if (accumulator->header.pass != NF_FINISHED || !job.targets)
        return NF_OK;
    NF_TRY(nf_rows_of_pool(run, &accumulator->arrays[NF_POOL], &job.rows));
    fits.slot = accumulator->redo.slot;
    fits.count = NULL; /* the cells counted the rows before they were pooled */
    return nf_local_fit(run, &job, &fits);
}

/* Limits that came from the bins move with the estimate, where they were centred on it. Otherwise
 * they stop at a bound of y, and so does the estimate. */
static void move_to_exact(const nf_table *table, const nf_options *options, size_t slot,
                          double exact) {
    static const char *const LIMITS[] = {"lower", "upper", "band_lower", "band_upper"};
    static const double ROUNDING = 1e-6;
    double *estimate = nf_column_values(table, "estimate"), moved = exact - estimate[slot];
    estimate[slot] = exact;
    for (size_t k = 0; options->bias != NF_BIAS_CORRECTED && k < NF_COUNT(LIMITS); k += 2) {
        double *lower = nf_column_values(table, LIMITS[k]),
               *upper = nf_column_values(table, LIMITS[k + 1]);
        if (!lower)
            continue;
        double down = exact - moved - lower[slot], up = upper[slot] - exact + moved;
        if (!(fabs(up - down) > ROUNDING * (up + down)))
            lower[slot] += moved, upper[slot] += moved;
        else if (k == 0 && is_automatic(options))
            estimate[slot] = fmax(lower[slot], fmin(exact, upper[slot]));
        lower[slot] = NF_MIN(estimate[slot], lower[slot]),
        upper[slot] = NF_MAX(estimate[slot], upper[slot]);
    }
}

static nf_code write_estimates(nf_run *run, const nf_accumulator *accumulator, nf_result *result) {
    const nf_targets *targets = &accumulator->targets;
    int32_t *status = nf_column_values(result->tables, "status");
    nf_local_fits fits = {.slot = targets->slot,
                          .bandwidth = nf_column_values(result->tables, "bandwidth"),
                          .count = nf_column_values(result->tables, "count")};
    NF_NEW(run, fits.status, targets->listed);
    NF_NEW(run, fits.estimate, targets->listed);
    NF_TRY(fit_exactly(run, accumulator, fits));
    bool binned = nf_stream_uses_bins(accumulator);
    for (size_t i = 0; i < targets->count; i++) {
        size_t slot = nf_target_slot(targets, i);
        /* A bridge has no window of its own, and where rows are so sparse the bins hold them
         * singly. */
        if (binned && (status[slot] & NF_WIDENED))
            continue;
        status[slot] = fits.status[slot];
        move_to_exact(result->tables, &accumulator->options, slot, fits.estimate[slot]);
    }
    if (accumulator->header.pass != NF_FINISHED)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_UNFINISHED,
                             "%zu windows need a second pass over the rows: they are flagged "
                             "unconverged, and may not be exact",
                             accumulator->redo.job.targets));
    return nf_add_flag_summary(run, result, status, targets->listed);
}

nf_code nf_finish_passes(nf_run *run, const nf_accumulator *accumulator, nf_result **result) {
    const nf_stream_header *header = &accumulator->header;
    const nf_options *options = &accumulator->options;
    size_t input_rows = (size_t)header->first.input_rows,
           kept_rows = (size_t)header->first.kept.rows;
    if (nf_stream_uses_bins(accumulator)) {
        NF_TRY(fit_kept_rows(run, accumulator, *options, result));
        NF_TRY(nf_add_row_facts(run, *result, input_rows, kept_rows));
        NF_TRY(nf_warn_of_aliasing(run, *result, options));
        if (nf_stream_has_all_rows(accumulator))
            return NF_OK;
        nf_drop_fact(*result, "residual_sd"); /* it is that of the bins */
        if (header->zoom > 0)
            nf_drop_fact(*result, "effective_df"); /* of the rows near the targets alone */
    } else {
        nf_fit_columns columns;
        NF_TRY(nf_result_new(run, options, result));
        NF_TRY(nf_add_fit_table(run, *result, options, &accumulator->targets, 1, &columns));
        NF_TRY(nf_add_fit_facts(run, *result, options, input_rows, kept_rows, options->degree));
    }
    NF_TRY(write_estimates(run, accumulator, *result));
    return nf_refuse_overflow(run, *result);
}
