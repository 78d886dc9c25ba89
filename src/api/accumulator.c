/* The accumulator's entry points. */
#include "api/call.h"
#include "api/conflicts.h"
#include "api/group_passes.h"
#include "api/passes.h"

static nf_code hand_over(nf_run *run, nf_code code, nf_accumulator **accumulator, nf_error *error) {
    if (code != NF_OK) {
        nf_accumulator_free(*accumulator);
        *accumulator = NULL;
    }
    return nf_run_end(run, code, error);
}

static nf_code settle_options(nf_run *run, nf_options *options) {
    NF_TRY(nf_check_options(run, options, NF_FOR_FIT));
    NF_TRY(nf_refuse_conflicts(run, NF_FOR_FIT | NF_IN_PIECES, &(nf_data){0}, options));
    if (options->correlations)
        return nf_fail_as(run, NF_BAD_OPTION, NF_CAUSE_CONFLICT,
                          "the estimates' correlations need all the rows at once");
    double level = options->level, some_x = 0;
    NF_TRY(nf_settle_smoothing(run, &(nf_data){.rows = 1, .x = &some_x}, options));
    options->level = level;
    return NF_OK;
}

static nf_code start(nf_run *run, nf_options *options, nf_accumulator **made) {
    NF_TRY(settle_options(run, options));
    NF_TRY(nf_stream_new(run, options, made));
    nf_accumulator *accumulator = *made;
    accumulator->header.settings = (nf_settings){options->bandwidth,
                                                 options->level,
                                                 options->grid,
                                                 options->degree,
                                                 options->deriv,
                                                 options->kernel,
                                                 options->bandwidth_selector,
                                                 options->intervals,
                                                 options->variance,
                                                 options->bias,
                                                 options->extras,
                                                 0};
    NF_TRY(
        nf_buffer_append(run, &accumulator->arrays[NF_AT], options->at.values, options->at.count));
    NF_TRY(nf_buffer_append(run, &accumulator->arrays[NF_GIVEN_BANDWIDTHS],
                            options->bandwidths.values, options->bandwidths.count));
    NF_TRY(nf_begin_pass(run, accumulator, NF_SURVEY));
    if (options->at.count && !nf_stream_uses_bins(accumulator))
        return nf_begin_pass(run, accumulator, NF_SUMMING);
    return NF_OK;
}

nf_code nf_accumulator_new(const nf_options *options, nf_accumulator **accumulator,
                           nf_error *error) {
    nf_options own = options ? *options : nf_default_options();
    nf_run run = nf_run_begin(&own);
    *accumulator = NULL;
    return hand_over(&run, start(&run, &own, accumulator), accumulator, error);
}

nf_code nf_accumulator_load(const void *bytes, size_t size, const nf_options *options,
                            nf_accumulator **accumulator, nf_error *error) {
    nf_options own = options ? *options : nf_default_options();
    nf_run run = nf_run_begin(&own);
    nf_code code = nf_stream_new(&run, &own, accumulator);
    if (code == NF_OK)
        code = nf_stream_read(&run, bytes, size, *accumulator);
    return hand_over(&run, code, accumulator, error);
}

static nf_code check_usable(nf_run *run, const nf_accumulator *accumulator) {
    if (accumulator->spoiled)
        return nf_fail(run, NF_BAD_DATA,
                       "an earlier call on this accumulator failed half way; start again");
    return NF_OK;
}

static nf_code check_open(nf_run *run, const nf_accumulator *accumulator) {
    if (accumulator->header.pass == NF_FINISHED)
        return nf_fail(run, NF_BAD_OPTION,
                       "the accumulator has had its last pass, and takes no more rows");
    return check_usable(run, accumulator);
}

/* For a step that may leave the accumulator half changed. */
static nf_code spoil_unless_ok(nf_accumulator *accumulator, nf_code code) {
    accumulator->spoiled = code != NF_OK;
    return code;
}

static bool has_had_rows(const nf_accumulator *accumulator) {
    return accumulator->header.current.input_rows > 0 || !nf_is_first_pass(accumulator);
}

/* The first rows settle whether there are groups. */
static nf_code check_grouping(nf_run *run, const nf_accumulator *accumulator, bool grouped) {
    if (has_had_rows(accumulator) && grouped != accumulator->header.grouped)
        return nf_fail(run, NF_BAD_OPTION, "by must be given with all the rows, or with none");
    return NF_OK;
}

static nf_code add(nf_run *run, nf_accumulator *accumulator, const nf_data *data) {
    NF_TRY(check_open(run, accumulator));
    nf_options none = nf_default_options();
    NF_TRY(nf_refuse_conflicts(run, NF_IN_PIECES, data, &none));
    if (!data->rows)
        return NF_OK;
    if (!(data->x && data->y))
        return nf_fail(run, NF_BAD_DATA, "%s is missing", data->x ? "y" : "x");
    NF_TRY(check_grouping(run, accumulator, data->by));
    return spoil_unless_ok(accumulator, data->by ? nf_add_groups(run, accumulator, data)
                                                 : nf_stream_add(run, accumulator, data));
}

nf_code nf_accumulator_add(nf_accumulator *accumulator, const nf_data *data, nf_error *error) {
    nf_run run = nf_run_begin(&accumulator->options);
    return nf_run_end(&run, add(&run, accumulator, data), error);
}

static nf_code merge(nf_run *run, nf_accumulator *into, const nf_accumulator *from,
                     nf_list labels) {
    NF_TRY(check_open(run, into));
    NF_TRY(check_open(run, from));
    if (into == from)
        return nf_fail(run, NF_BAD_OPTION, "an accumulator cannot be merged with itself");
    if (into->header.fingerprint != from->header.fingerprint)
        return nf_fail(run, NF_BAD_OPTION,
                       "accumulators merge only if they have the same options and come from the "
                       "same earlier passes");
    if (!has_had_rows(from))
        return NF_OK;
    NF_TRY(check_grouping(run, into, from->header.grouped));
    return spoil_unless_ok(into, from->header.grouped ? nf_merge_groups(run, into, from, labels)
                                                      : nf_stream_merge(run, into, from));
}

nf_code nf_accumulator_merge_as(nf_accumulator *into, const nf_accumulator *from, nf_list labels,
                                nf_error *error) {
    nf_run run = nf_run_begin(&into->options);
    return nf_run_end(&run, merge(&run, into, from, labels), error);
}

nf_code nf_accumulator_merge(nf_accumulator *into, const nf_accumulator *from, nf_error *error) {
    return nf_accumulator_merge_as(into, from, (nf_list){0}, error);
}

nf_code nf_accumulator_save(nf_accumulator *accumulator, void *bytes, size_t capacity, size_t *size,
                            nf_error *error) {
    nf_run run = nf_run_begin(&accumulator->options);
    nf_code code = check_usable(&run, accumulator);
    if (code == NF_OK)
        code = nf_stream_settle(&run, accumulator);
    *size = code == NF_OK ? nf_stream_size(accumulator) : 0;
    if (code == NF_OK && bytes && capacity >= *size)
        nf_stream_write(accumulator, bytes);
    return nf_run_end(&run, code, error);
}

bool nf_accumulator_can_finish(const nf_accumulator *accumulator) {
    return accumulator->header.pass >= NF_SUMMING;
}

static nf_code end_pass(nf_run *run, nf_accumulator *accumulator) {
    NF_TRY(check_usable(run, accumulator));
    return spoil_unless_ok(accumulator, accumulator->header.grouped
                                            ? nf_end_pass_of_groups(run, accumulator)
                                            : nf_end_pass(run, accumulator));
}

nf_code nf_accumulator_end_pass(nf_accumulator *accumulator, bool *again, nf_error *error) {
    nf_run run = nf_run_begin(&accumulator->options);
    nf_code code = end_pass(&run, accumulator);
    *again = code == NF_OK && accumulator->header.pass != NF_FINISHED;
    return nf_run_end(&run, code, error);
}

static nf_code finish(nf_run *run, nf_accumulator *accumulator, nf_result **result) {
    const nf_stream_header *header = &accumulator->header;
    NF_TRY(check_usable(run, accumulator));
    if (header->current.input_rows > 0 || nf_is_first_pass(accumulator))
        NF_TRY(end_pass(run, accumulator));
    if (header->pass < NF_REDOING)
        return nf_fail(run, NF_BAD_OPTION,
                       "this fit needs another pass over the rows; for a single pass, give at and "
                       "bandwidth, and no intervals");
    return header->grouped ? nf_finish_groups(run, accumulator, result)
                           : nf_finish_passes(run, accumulator, result);
}

nf_code nf_accumulator_finish(nf_accumulator *accumulator, nf_result **result, nf_error *error) {
    nf_run run = nf_run_begin(&accumulator->options);
    *result = NULL;
    return nf_end_call(&run, finish(&run, accumulator, result), &accumulator->options, result,
                       error);
}
