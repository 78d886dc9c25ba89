/* The accumulator's entry points. */
#include <stdlib.h>

#include "api/call.h"
#include "api/conflicts.h"
#include "api/passes.h"

void nf_accumulator_free(nf_accumulator *accumulator) {
    if (!accumulator)
        return;
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++)
        nf_buffer_free(&accumulator->arrays[i]);
    nf_release(&accumulator->memory, NULL);
    free(accumulator);
}

/* Takes from the options only how the calls run. */
static nf_code allocate(nf_run *run, const nf_options *given, nf_accumulator **accumulator) {
    *accumulator = calloc(1, sizeof **accumulator);
    if (!*accumulator)
        return nf_fail(run, NF_NO_MEMORY, "out of memory for the accumulator");
    nf_options *options = &(*accumulator)->options;
    *options = nf_default_options();
    options->threads = run->threads;
    options->instructions = (int)run->instructions;
    options->progress = given->progress;
    options->allocate_column = given->allocate_column;
    options->context = given->context;
    return NF_OK;
}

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
    double level = options->level, some_x = 0;
    NF_TRY(nf_settle_smoothing(run, &(nf_data){.rows = 1, .x = &some_x}, options));
    options->level = level;
    return NF_OK;
}

static nf_code start(nf_run *run, nf_options *options, nf_accumulator **made) {
    NF_TRY(settle_options(run, options));
    NF_TRY(allocate(run, options, made));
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
    nf_code code = allocate(&run, &own, accumulator);
    if (code == NF_OK)
        code = nf_stream_read(&run, bytes, size, *accumulator);
    if (code == NF_OK)
        code = nf_stream_derive(&run, *accumulator);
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

static nf_code add(nf_run *run, nf_accumulator *accumulator, const nf_data *data) {
    NF_TRY(check_open(run, accumulator));
    nf_options none = nf_default_options();
    NF_TRY(nf_refuse_conflicts(run, NF_IN_PIECES, data, &none));
    if (data->rows && !(data->x && data->y))
        return nf_fail(run, NF_BAD_DATA, "%s is missing", data->x ? "y" : "x");
    return spoil_unless_ok(accumulator, nf_stream_add(run, accumulator, data));
}

nf_code nf_accumulator_add(nf_accumulator *accumulator, const nf_data *data, nf_error *error) {
    nf_run run = nf_run_begin(&accumulator->options);
    return nf_run_end(&run, add(&run, accumulator, data), error);
}

static nf_code merge(nf_run *run, nf_accumulator *into, const nf_accumulator *from) {
    NF_TRY(check_open(run, into));
    NF_TRY(check_open(run, from));
    if (into == from)
        return nf_fail(run, NF_BAD_OPTION, "an accumulator cannot be merged with itself");
    if (into->header.fingerprint != from->header.fingerprint)
        return nf_fail(run, NF_BAD_OPTION,
                       "accumulators merge only if they have the same options and come from the "
                       "same earlier passes");
    return spoil_unless_ok(into, nf_stream_merge(run, into, from));
}

nf_code nf_accumulator_merge(nf_accumulator *into, const nf_accumulator *from, nf_error *error) {
    nf_run run = nf_run_begin(&into->options);
    return nf_run_end(&run, merge(&run, into, from), error);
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

nf_code nf_accumulator_end_pass(nf_accumulator *accumulator, bool *again, nf_error *error) {
    nf_run run = nf_run_begin(&accumulator->options);
    nf_code code = check_usable(&run, accumulator);
    if (code == NF_OK)
        code = spoil_unless_ok(accumulator, nf_end_pass(&run, accumulator));
    *again = code == NF_OK && accumulator->header.pass != NF_FINISHED;
    return nf_run_end(&run, code, error);
}

nf_code nf_accumulator_finish(nf_accumulator *accumulator, nf_result **result, nf_error *error) {
    const nf_stream_header *header = &accumulator->header;
    nf_run run = nf_run_begin(&accumulator->options);
    *result = NULL;
    nf_code code = check_usable(&run, accumulator);
    if (code == NF_OK && (header->current.input_rows > 0 || header->first.input_rows == 0))
        code = spoil_unless_ok(accumulator, nf_end_pass(&run, accumulator));
    if (code == NF_OK)
        code = nf_finish_passes(&run, accumulator, result);
    return nf_end_call(&run, code, &accumulator->options, result, error);
}
