/* Small groups are computed a batch to a thread, and stacked at once, so that memory follows the
 * output. A large one has all the threads to itself. */
#include "api/groups.h"

#include <string.h>

#include "api/stack.h"
#include "base/frame.h"
#include "base/memo.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "smooth/sample.h"

enum {
    MOST_PER_BATCH = 256,
    LEAST_BATCHES = 64, /* enough to keep the threads evenly busy */
    LARGE_GROUP = 1 << 16
};

/* Rough costs, for deciding whether threads pay. */
static const double NANOSECONDS_PER_GROUP = 2e4, NANOSECONDS_PER_ROW = 20;

nf_code nf_partition_rows(nf_run *run, const nf_data *data, nf_partition *groups) {
    const uint32_t *labelled, *order;
    const double *labels;
    size_t n;
    NF_NEW(run, groups->rows, data->rows);
    NF_NEW(run, groups->first, data->rows + 1);
    nf_block *mark = nf_mark(run);
    NF_TRY(nf_kept_rows(run, &(nf_data){.rows = data->rows, .by = data->by}, &labelled, &n));
    NF_TRY(nf_sort_subset(run, data->by, labelled, n, &labels, &order));
    /* The sort is stable, so a group's first row leads its run. */
    uint32_t *run_led_by;
    NF_NEW(run, run_led_by, data->rows);
    memset(run_led_by, 0, data->rows * sizeof *run_led_by);
    for (size_t i = 0; i < n; i++)
        if (i == 0 || labels[i] != labels[i - 1])
            run_led_by[order ? order[i] : i] = (uint32_t)i + 1;
    size_t count = 0, filled = 0;
    for (size_t row = 0; row < data->rows; row++) {
        if (!run_led_by[row])
            continue;
        groups->first[count++] = (uint32_t)filled;
        for (size_t i = run_led_by[row] - 1; i < n && labels[i] == data->by[row]; i++)
            groups->rows[filled++] = order ? order[i] : (uint32_t)i;
    }
    groups->first[count] = (uint32_t)filled;
    groups->count = count;
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_add_failed_group(nf_run *run, const nf_error *error, double label, nf_result **result) {
    nf_error cause = *error;
    NF_TRY(nf_result_new(run, NULL, result));
    NF_TRY(nf_add_notice(run, *result, NF_NOTICE_NO_RESULT, "no result: %s", cause.message));
    return nf_label_group(run, *result, label);
}

nf_code nf_check_groups_left(nf_run *run, const nf_options *options, nf_result *stack) {
    if (stack->table_count > 1)
        return NF_OK;
    nf_notice_count failed = nf_notice_counts(stack)[NF_NOTICE_NO_RESULT];
    char name[NF_GROUP_NAME_BYTES];
    nf_name_group(options, failed.first, name);
    return nf_fail(run, NF_BAD_DATA, "no group can be fitted; %s has %s", name, failed.text);
}

typedef struct grouped_job {
    nf_computation compute;
    const nf_data *data;
    nf_options options;
    nf_partition groups;
    nf_partition targets; /* by the same groups, if each target has one */
    const nf_memo *memo;
    nf_memo **memos;
    bool learning;
    bool *fitted; /* of each group */
    size_t batch_count;
    uint32_t *first_group; /* of each batch, and then the number of groups */
    nf_result **batches;
} grouped_job;

static size_t size_of(const nf_partition *groups, size_t group) {
    return groups->first[group + 1] - groups->first[group];
}

static const uint32_t *members_of(const nf_partition *groups, size_t group) {
    return groups->rows + groups->first[group];
}

/* A target whose label no row has is left out. */
static nf_code partition_targets(nf_run *run, grouped_job *job) {
    size_t count = job->groups.count, n = job->options.at_by.count;
    const double *sorted, *wanted = job->options.at_by.values;
    const uint32_t *order;
    double *labels;
    uint32_t *group_of, *first;
    NF_NEW(run, labels, count);
    NF_NEW(run, group_of, n);
    NF_NEW(run, first, count + 3);
    NF_NEW(run, job->targets.rows, n);
    for (size_t group = 0; group < count; group++)
        labels[group] = job->data->by[*members_of(&job->groups, group)];
    NF_TRY(nf_sort_subset(run, labels, NULL, count, &sorted, &order));
    memset(first, 0, (count + 3) * sizeof *first);
    for (size_t i = 0; i < n; i++) {
        size_t rank = nf_count_below(sorted, count, wanted[i]);
        group_of[i] = (uint32_t)(rank == count || sorted[rank] != wanted[i] ? count
                                 : order                                    ? order[rank]
                                                                            : rank);
        first[group_of[i] + 2]++;
    }
    for (size_t group = 2; group < count + 2; group++)
        first[group] += first[group - 1];
    for (size_t i = 0; i < n; i++)
        job->targets.rows[first[group_of[i] + 1]++] = (uint32_t)i;
    job->targets.count = count, job->targets.first = first;
    return first[count]
               ? NF_OK
               : nf_fail(run, NF_BAD_DATA, "no target has the label of a group that was fitted");
}

static nf_code compute_rows(nf_run *run, const grouped_job *job, size_t group, nf_result **result) {
    nf_data *rows = nf_recall(run, NF_STAGE_COLUMNS);
    if (!rows) {
        NF_NEW(run, rows, 1);
        *rows = *job->data;
        rows->by = NULL;
        NF_TRY(
            nf_take_rows(run, rows, members_of(&job->groups, group), size_of(&job->groups, group)));
        nf_remember(run, NF_STAGE_COLUMNS, rows);
    }
    nf_options options = job->options;
    if (job->targets.count) {
        nf_data at = {
            .rows = options.at_by.count, .x = options.at.values, .predictors = rows->predictors};
        NF_TRY(nf_take_rows(run, &at, members_of(&job->targets, group),
                            size_of(&job->targets, group)));
        options.at = (nf_list){at.x, at.rows * at.predictors};
    }
    NF_TRY(nf_result_new(run, NULL, result));
    return nf_compute(run, job->compute, *rows, options, *result);
}

static nf_code compute_group(nf_run *run, const grouped_job *job, size_t group,
                             nf_result **result) {
    const uint32_t *rows = members_of(&job->groups, group);
    job->fitted[group] = false;
    if (job->targets.count && !size_of(&job->targets, group))
        return NF_OK;
    bool kept = job->memos && size_of(&job->groups, group) >= NF_LEAST_ROWS_TO_KEEP;
    nf_run part;
    nf_code code =
        nf_part_begin(run, job->memo, kept ? &job->memos[group] : NULL, job->learning, &part);
    part.summed = NULL;
    if (code == NF_OK)
        code = compute_rows(&part, job, group, result);
    job->fitted[group] = nf_part_end(run, &part, code) == NF_OK;
    if (code == NF_OK)
        return nf_label_group(run, *result, job->data->by[rows[0]]);
    nf_result_free(*result);
    *result = NULL;
    if (nf_is_local_failure(code, &run->error))
        return nf_add_failed_group(run, &run->error, job->data->by[rows[0]], result);
    if (run->error.row)
        nf_blame_row(&run->error, rows[run->error.row - 1]);
    return code;
}

/* Moves the results of the groups that were not passed over to the front, and counts them. */
static size_t close_up(nf_result **parts, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        nf_result *part = parts[i];
        parts[i] = NULL, parts[kept] = part;
        kept += part != NULL;
    }
    return kept;
}

static nf_code compute_batch(nf_run *run, const grouped_job *job, size_t batch) {
    size_t first = job->first_group[batch], count = job->first_group[batch + 1] - first;
    if (count == 1)
        return compute_group(run, job, first, &job->batches[batch]);
    nf_block *mark = nf_mark(run);
    nf_result *parts[MOST_PER_BATCH] = {0};
    nf_code code = NF_OK;
    for (size_t i = 0; code == NF_OK && i < count; i++) {
        code = nf_report(run, 0);
        if (code == NF_OK)
            code = compute_group(run, job, first + i, &parts[i]);
    }
    count = close_up(parts, count);
    if (code == NF_OK && count)
        code = nf_result_new(run, NULL, &job->batches[batch]);
    if (code == NF_OK && count)
        code = nf_stack(run, parts, count, (nf_stack_order){0}, job->batches[batch]);
    for (size_t i = 0; i < count; i++)
        nf_result_free(parts[i]);
    nf_release(run, mark);
    return code;
}

static bool takes_all_threads(const grouped_job *job, size_t group) {
    return size_of(&job->groups, group) >= LARGE_GROUP ||
           job->groups.count < (size_t)job->options.threads;
}

static nf_code share_batch(nf_run *worker, void *context, size_t batch) {
    const grouped_job *job = context;
    return takes_all_threads(job, job->first_group[batch]) ? NF_OK
                                                           : compute_batch(worker, job, batch);
}

static nf_code cut_batches(nf_run *run, grouped_job *job) {
    size_t count = job->groups.count, most_rows = job->data->rows / LEAST_BATCHES;
    NF_NEW(run, job->first_group, count + 1);
    for (size_t group = 0, rows = 0, begin = 0; group < count;
         rows += size_of(&job->groups, group++)) {
        if (group == 0 || group - begin == MOST_PER_BATCH || rows >= most_rows ||
            takes_all_threads(job, group) || takes_all_threads(job, begin)) {
            job->first_group[job->batch_count++] = (uint32_t)group;
            begin = group, rows = 0;
        }
    }
    job->first_group[job->batch_count] = (uint32_t)count;
    NF_NEW(run, job->batches, job->batch_count);
    for (size_t i = 0; i < job->batch_count; i++)
        job->batches[i] = NULL;
    return NF_OK;
}

/* The places of the members of the groups that have a result. */
static nf_code place_members(nf_run *run, const grouped_job *job, const nf_partition *groups,
                             nf_placement *placement, bool *complete) {
    uint32_t *places;
    NF_NEW(run, places, placement->rows);
    size_t filled = 0;
    for (size_t group = 0; group < groups->count; group++) {
        size_t rows = job->fitted[group] ? size_of(groups, group) : 0;
        memcpy(places + filled, members_of(groups, group), rows * sizeof *places);
        filled += rows;
    }
    placement->places = places;
    *complete &= filled == placement->rows;
    return NF_OK;
}

/* A row that has no result still shows where it lay. */
static void restore_places(const nf_table *table, const double *labels, const double *x) {
    for (const nf_column *column = table->columns; column < table->columns + table->column_count;
         column++)
        if (column->role == NF_ROLE_GROUP || column->role == NF_ROLE_POSITION)
            memcpy(column->values, column->role == NF_ROLE_GROUP ? labels : x,
                   table->rows * column->width * sizeof(double));
}

static nf_code stack_batches(nf_run *run, const grouped_job *job, nf_result *result) {
    const nf_options *options = &job->options;
    nf_stack_order order = {.of_input.rows = job->data->rows,
                            .of_targets.rows = options->at_by.count};
    bool complete = true;
    NF_TRY(job->targets.count ? place_members(run, job, &job->targets, &order.of_targets, &complete)
                              : place_members(run, job, &job->groups, &order.of_input, &complete));
    NF_TRY(nf_stack(run, job->batches, close_up(job->batches, job->batch_count), order, result));
    NF_TRY(nf_check_groups_left(run, options, result));
    NF_TRY(nf_sum_up_groups(run, options, result));
    if (!complete && job->targets.count)
        restore_places(result->tables, options->at_by.values, options->at.values);
    if (complete || job->targets.count)
        return NF_OK;
    for (const nf_table *table = result->tables; table < result->tables + result->table_count;
         table++)
        if (table->follows_input)
            restore_places(table, job->data->by, job->data->x);
    return nf_find_fact(result, "dropped")
               ? nf_add_number(run, result, "dropped",
                               (double)job->data->rows - nf_number(result, "rows"))
               : NF_OK;
}

static nf_code compute_batches(nf_run *run, grouped_job *job, nf_result *result) {
    run->stage = "fitting groups";
    double nanoseconds = NANOSECONDS_PER_GROUP * (double)job->groups.count +
                         NANOSECONDS_PER_ROW * (double)job->data->rows;
    NF_TRY(nf_parallel(run, job->batch_count, nanoseconds, share_batch, job));
    for (size_t batch = 0; batch < job->batch_count; batch++)
        if (takes_all_threads(job, job->first_group[batch]))
            NF_TRY(compute_batch(run, job, batch));
    return stack_batches(run, job, result);
}

nf_code nf_compute_groups(nf_run *run, nf_computation compute, const nf_data *data,
                          const nf_options *options, nf_result *result) {
    nf_partition *groups = nf_recall(run, NF_STAGE_GROUPS);
    if (!groups) {
        NF_NEW(run, groups, 1);
        NF_TRY(nf_partition_rows(run, data, groups));
        nf_remember(run, NF_STAGE_GROUPS, groups);
    }
    grouped_job job = {
        compute, data, *options, *groups, .memo = run->memo, .learning = run->learning};
    job.options.threads = run->threads;
    NF_TRY(nf_part_memos(run, groups->count, &job.memos));
    nf_block *mark = nf_mark(run);
    NF_NEW(run, job.fitted, groups->count);
    if (options->at_by.count)
        NF_TRY(partition_targets(run, &job));
    NF_TRY(cut_batches(run, &job));
    nf_code code = compute_batches(run, &job, result);
    for (size_t i = 0; i < job.batch_count; i++)
        nf_result_free(job.batches[i]);
    nf_release(run, mark);
    return code;
}
