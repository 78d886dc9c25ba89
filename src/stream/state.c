#include "stream/state.h"

#include <stdlib.h>

nf_code nf_stream_new(nf_run *run, const nf_options *given, nf_accumulator **accumulator) {
    *accumulator = calloc(1, sizeof **accumulator);
    if (!*accumulator)
        return nf_fail(run, NF_NO_MEMORY, "out of memory for the accumulator");
    nf_options *options = &(*accumulator)->options;
    *options = nf_default_options();
    options->threads = run->threads;
    options->instructions = (int)run->instructions;
    options->progress = given->progress;
    options->allocate_column = given->allocate_column;
    options->name_group = given->name_group;
    options->context = given->context;
    return NF_OK;
}

nf_code nf_stream_new_for_group(nf_run *run, nf_accumulator **accumulator) {
    NF_TRY(nf_stream_new(run, &(nf_options){0}, accumulator));
    (*accumulator)->options.threads = 1;
    return NF_OK;
}

void nf_accumulator_free(nf_accumulator *accumulator) {
    if (!accumulator)
        return;
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++)
        nf_buffer_free(&accumulator->arrays[i]);
    nf_buffer_free(&accumulator->recent);
    nf_free_groups(&accumulator->groups);
    nf_release(&accumulator->memory, NULL);
    free(accumulator);
}
