#include "api/group_passes.h"

#include <math.h>

#include "api/groups.h"
#include "api/passes.h"
#include "api/stack.h"
#include "base/frame.h"
#include "smooth/sample.h"
#include "smooth/table.h"

enum {
    MOST_PER_BATCH = 256,
    LEAST_BATCHES = 64,  /* enough to keep the threads evenly busy */
    SLICE_ROWS = 1 << 18 /* of a chunk are split at a time, within the cache */
};

/* Rough costs, for deciding whether threads pay. */
static const double NANOSECONDS_TO_ADD_ROW = 10, NANOSECONDS_TO_FIT_GROUP = 2e4,
                    NANOSECONDS_PER_LARGE_GROUP = 1e5;

static size_t batch_size(size_t groups) {
    return NF_MIN(groups / LEAST_BATCHES + 1, MOST_PER_BATCH);
}

static nf_code blame_group(nf_run *run, const nf_accumulator *whole, double label, nf_code code) {
    char name[NF_GROUP_NAME_BYTES];
    if (code != NF_BAD_DATA)
        return code;
    nf_name_group(&whole->options, label, name);
    nf_blame_part(&run->error, name);
    return code;
}

/* Only the first pass may bring a new one. */
static nf_code find_or_append(nf_run *run, nf_accumulator *whole, double label, size_t *place) {
    *place = nf_find_group(&whole->groups, label);
    if (*place < whole->groups.count)
        return NF_OK;
    if (nf_is_first_pass(whole))
        return nf_append_group(run, &whole->groups, label);
    return blame_group(
        run, whole, label,
        nf_fail(run, NF_BAD_DATA, "every pass must see the same rows, but the first saw none"));
}

/* ---- Adding and merging ---- */

typedef struct adding {
    const nf_accumulator *whole;
    nf_data slice;
    size_t first_row; /* of the slice in its chunk */
    nf_partition parts;
    size_t *places; /* of each part's group */
} adding;

static nf_code add_batch(nf_run *worker, void *context, size_t batch) {
    const adding *job = context;
    nf_range range = nf_chunk(job->parts.count, batch_size(job->parts.count), batch);
    for (size_t part = range.begin; part < range.end; part++) {
        nf_stream_group *group = &job->whole->groups.each[job->places[part]];
        if (!nf_group_takes_rows(job->whole, group))
            continue;
        const uint32_t *rows = job->parts.rows + job->parts.first[part];
        nf_block *mark = nf_mark(worker);
        nf_data data = job->slice;
        data.by = NULL;
        NF_TRY(
            nf_take_rows(worker, &data, rows, job->parts.first[part + 1] - job->parts.first[part]));
        nf_code code = nf_add_to_group(worker, job->whole, group, &data);
        if (code != NF_OK && worker->error.row)
            nf_blame_row(&worker->error, job->first_row + rows[worker->error.row - 1]);
        NF_TRY(code);
        nf_release(worker, mark);
    }
    return NF_OK;
}

static nf_code add_slice(nf_run *run, nf_accumulator *whole, const nf_data *data, nf_range range) {
    adding job = {whole,
                  {.rows = range.end - range.begin,
                   .x = data->x + range.begin,
                   .y = data->y + range.begin,
                   .weights = data->weights ? data->weights + range.begin : NULL,
                   .by = data->by + range.begin},
                  .first_row = range.begin};
    nf_code code = nf_partition_rows(run, &job.slice, &job.parts);
    if (code == NF_BAD_DATA && run->error.cause == NF_CAUSE_NO_ROWS)
        return NF_OK; /* none of these has a label */
    if (code != NF_OK && run->error.row)
        nf_blame_row(&run->error, range.begin + run->error.row - 1);
    NF_TRY(code);
    size_t count = job.parts.count;
    NF_NEW(run, job.places, count);
    for (size_t part = 0; part < count; part++)
        NF_TRY(find_or_append(run, whole, job.slice.by[job.parts.rows[job.parts.first[part]]],
                              &job.places[part]));
    return nf_parallel(run, nf_chunk_count(count, batch_size(count)),
                       NANOSECONDS_TO_ADD_ROW * (double)job.slice.rows, add_batch, &job);
}

nf_code nf_add_groups(nf_run *run, nf_accumulator *whole, const nf_data *data) {
    whole->header.grouped = true;
    whole->header.current.input_rows += (double)data->rows;
    for (size_t i = 0; i < nf_chunk_count(data->rows, SLICE_ROWS); i++) {
        nf_block *mark = nf_mark(run);
        NF_TRY(add_slice(run, whole, data, nf_chunk(data->rows, SLICE_ROWS, i)));
        nf_release(run, mark);
    }
    return NF_OK;
}

static nf_code relabel(nf_run *run, nf_list labels, double *label) {
    if (!labels.count)
        return NF_OK;
    if (!(*label >= 0 && *label < (double)labels.count && *label == floor(*label) &&
          isfinite(labels.values[(size_t)*label])))
        return nf_fail(run, NF_BAD_OPTION, "labels has no label for group %.15g", *label);
    *label = labels.values[(size_t)*label];
    return NF_OK;
}

nf_code nf_merge_groups(nf_run *run, nf_accumulator *into, const nf_accumulator *from,
                        nf_list labels) {
    into->header.grouped = true;
    into->header.current.input_rows += from->header.current.input_rows;
    for (size_t i = 0; i < from->groups.count; i++) {
        const nf_stream_group *added = &from->groups.each[i];
        double label = added->label;
        size_t place;
        NF_TRY(relabel(run, labels, &label));
        if (!nf_is_first_pass(into) && label != added->label)
            return nf_fail(run, NF_BAD_OPTION, "labels can change only in the first pass");
        NF_TRY(find_or_append(run, into, label, &place));
        if (nf_group_takes_rows(from, added))
            NF_TRY(nf_merge_group(run, into, &into->groups.each[place], added));
    }
    return NF_OK;
}

/* ---- Ending a pass ---- */

/* Rows that changed between passes are no affair of one group's, unlike what fails later. */
static nf_code check_rows_of_groups(nf_run *run, nf_accumulator *whole, size_t *large) {
    nf_stream_header *header = &whole->header;
    *large = 0;
    for (size_t i = 0; i < whole->groups.count; i++) {
        const nf_stream_group *group = &whole->groups.each[i];
        *large += group->sums != NULL;
        if (!nf_is_first_pass(whole) && nf_group_takes_rows(whole, group))
            NF_TRY(blame_group(run, whole, group->label, nf_check_pass_rows(run, group->sums)));
    }
    if (nf_is_first_pass(whole))
        header->first = header->current;
    return nf_check_rows_left(run, (size_t)header->first.input_rows, whole->groups.count);
}

static nf_code end_pass_of_group(nf_run *worker, void *context, size_t place) {
    nf_stream_group *group = &((nf_stream_groups *)context)->each[place];
    if (!group->sums)
        return NF_OK;
    nf_block *mark = nf_mark(worker);
    nf_code code = nf_end_pass(worker, group->sums);
    nf_release(worker, mark);
    if (!nf_is_local_failure(code, &worker->error))
        return code;
    nf_accumulator_free(group->sums);
    group->sums = NULL;
    return nf_buffer_append(worker, &group->failure, &worker->error, NF_FAILURE_LENGTH);
}

nf_code nf_end_pass_of_groups(nf_run *run, nf_accumulator *whole) {
    nf_stream_header *header = &whole->header;
    nf_stream_groups *groups = &whole->groups;
    size_t large;
    if (header->pass == NF_FINISHED)
        return NF_OK;
    NF_TRY(check_rows_of_groups(run, whole, &large));
    NF_TRY(nf_parallel(run, groups->count, NANOSECONDS_PER_LARGE_GROUP * (double)large,
                       end_pass_of_group, groups));
    header->pass = NF_FINISHED;
    for (size_t i = 0; i < groups->count; i++)
        if (groups->each[i].sums)
            header->pass = NF_MIN(header->pass, groups->each[i].sums->header.pass);
    header->current.input_rows = 0;
    header->fingerprint = nf_stream_fingerprint(whole);
    return NF_OK;
}

/* ---- The result ---- */

static nf_code fit_small_group(nf_run *run, const nf_accumulator *whole,
                               const nf_stream_group *group, nf_result **result) {
    nf_data data;
    NF_TRY(nf_columns_of_rows(run, &group->rows, &data));
    NF_TRY(nf_check_rows_left(run, (size_t)group->input_rows, data.rows));
    nf_options options = whole->options;
    options.threads = 1;
    options.allocate_column = NULL;
    options.progress = run->progress, options.context = run->context;
    NF_TRY(nf_fit(&data, &options, result, &run->error));
    return nf_add_row_facts(run, *result, (size_t)group->input_rows, data.rows);
}

static nf_code finish_group(nf_run *run, const nf_accumulator *whole, const nf_stream_group *group,
                            nf_result **result) {
    if (group->failure.count)
        return nf_add_failed_group(run, (nf_error *)group->failure.values, group->label, result);
    nf_code code = group->sums ? nf_finish_passes(run, group->sums, result)
                               : fit_small_group(run, whole, group, result);
    if (!nf_is_local_failure(code, &run->error))
        return code == NF_OK ? nf_label_group(run, *result, group->label) : code;
    nf_result_free(*result);
    *result = NULL;
    return nf_add_failed_group(run, &run->error, group->label, result);
}

typedef struct finishing {
    const nf_accumulator *whole;
    nf_result **batches;
} finishing;

/* Stacked at once, so that memory follows the output. */
static nf_code finish_batch(nf_run *worker, void *context, size_t batch) {
    const finishing *job = context;
    const nf_stream_groups *groups = &job->whole->groups;
    nf_range range = nf_chunk(groups->count, batch_size(groups->count), batch);
    size_t count = range.end - range.begin;
    nf_result *parts[MOST_PER_BATCH] = {0};
    nf_block *mark = nf_mark(worker);
    nf_code code = NF_OK;
    for (size_t i = 0; code == NF_OK && i < count; i++) {
        code = finish_group(worker, job->whole, &groups->each[range.begin + i], &parts[i]);
        nf_release(worker, mark);
    }
    if (code == NF_OK)
        code = nf_result_new(worker, NULL, &job->batches[batch]);
    if (code == NF_OK)
        code = nf_stack(worker, parts, count, (nf_stack_order){0}, job->batches[batch]);
    for (size_t i = 0; i < count; i++)
        nf_result_free(parts[i]);
    nf_release(worker, mark);
    return code;
}

static nf_code stack_batches(nf_run *run, finishing *job, size_t count, nf_result *result) {
    const nf_accumulator *whole = job->whole;
    double rows = whole->header.first.input_rows;
    run->stage = "fitting groups";
    NF_TRY(nf_parallel(run, count,
                       NANOSECONDS_TO_FIT_GROUP * (double)whole->groups.count +
                           NANOSECONDS_TO_ADD_ROW * rows,
                       finish_batch, job));
    NF_TRY(nf_stack(run, job->batches, count, (nf_stack_order){0}, result));
    NF_TRY(nf_check_groups_left(run, &whole->options, result));
    NF_TRY(nf_sum_up_groups(run, &whole->options, result));
    return nf_add_number(run, result, "dropped", rows - nf_number(result, "rows"));
}

nf_code nf_finish_groups(nf_run *run, const nf_accumulator *whole, nf_result **result) {
    size_t count = nf_chunk_count(whole->groups.count, batch_size(whole->groups.count));
    finishing job = {.whole = whole};
    NF_NEW(run, job.batches, count);
    for (size_t i = 0; i < count; i++)
        job.batches[i] = NULL;
    NF_TRY(nf_result_new(run, &whole->options, result));
    nf_code code = stack_batches(run, &job, count, *result);
    for (size_t i = 0; i < count; i++)
        nf_result_free(job.batches[i]);
    return code;
}
