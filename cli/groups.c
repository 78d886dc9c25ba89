#include "groups.h"

#include "support/pipeline.h"
#include "write/sheet.h"

static const char *place_of_error(const job *work, const group *part, const nf_error *error) {
    if (!error->row || error->row > part->data.rows)
        return NULL;
    size_t row = part->rows ? part->rows[error->row - 1] : error->row - 1;
    return place_of_row(work->rows.marks, row);
}

/* The library's messages give x as it was handed over. */
static void stop_if_about_x(const job *work, const nf_error *error) {
    const field *x = fields_of(work, OPTION_X);
    if (!x || x->axis.kind == AXIS_NUMBER || error->row || !strstr(error->message, "x runs from"))
        return;
    char origin[LONGEST_CELL];
    sheet_column column = {.kind = CELL_POSITION, .values = &(double){0}, .axis = &x->axis};
    choose_resolution(&column, 1, 0);
    *write_cell(origin, &column, 0) = '\0';
    const char *unit = x->axis.kind == AXIS_DATE ? "days "
                       : is_temporal(&x->axis)   ? "seconds "
                                                 : "";
    stop(BAD_DATA, "%s, counting %sfrom %s", error->message, unit, origin);
}

static void compute_whole(job *work, const double *const columns[ROLE_COUNT]) {
    NEW(work->groups, work->group_count = 1);
    group *all = work->groups;
    if (columns)
        all->data = data_of(work, work->rows.rows, columns);
    nf_error error;
    nf_code code = work->asked->command->compute(columns ? &all->data : NULL, &work->options,
                                                 &all->result, &error);
    if (code == NF_BAD_DATA)
        stop_if_about_x(work, &error);
    if (code != NF_OK)
        stop_for_error(code, &error, place_of_error(work, all, &error));
}

/* Each row's group, numbered in order of appearance. With several columns, the numbers of their
 * labels spell a label of their own. */
static const double *number_groups(job *work) {
    size_t first = work->roles[OPTION_BY].first, count = count_of(work, OPTION_BY);
    const field_values *values = &work->rows.values[first];
    work->group_count = label_count(&work->rows.labels[first]);
    if (count == 1)
        return values->numbers;
    double *numbers = resize(NULL, work->rows.rows, sizeof *numbers);
    labels combinations = new_labels();
    GString *key = g_string_new(NULL);
    for (size_t row = 0; row < work->rows.rows; row++) {
        g_string_truncate(key, 0);
        for (size_t i = 0; i < count; i++) {
            for (size_t label = (size_t)values[i].numbers[row]; label; label /= 64)
                g_string_append_c(key, (char)('0' + label % 64));
            g_string_append_c(key, ',');
        }
        numbers[row] = (double)number_of_label(&combinations, key->str);
    }
    work->group_count = label_count(&combinations);
    return numbers;
}

static void name_group(const job *work, group *part) {
    size_t first = work->roles[OPTION_BY].first, count = count_of(work, OPTION_BY);
    NEW(part->labels, count);
    for (size_t i = 0; i < count; i++) {
        double number = work->rows.values[first + i].numbers[part->rows[0]];
        part->labels[i] = label_at(&work->rows.labels[first + i], (size_t)number);
        part->name = i ? formatted("%s, %s", part->name, part->labels[i]) : part->labels[i];
    }
}

static void split_rows(job *work) {
    const double *numbers = number_groups(work);
    NEW(work->groups, work->group_count);
    for (size_t row = 0; row < work->rows.rows; row++)
        work->groups[(size_t)numbers[row]].data.rows++;

    uint32_t *order = resize(NULL, work->rows.rows, sizeof *order);
    uint32_t **next = allocate(work->group_count, sizeof *next);
    for (size_t i = 0; i < work->group_count; order += work->groups[i++].data.rows)
        work->groups[i].rows = next[i] = order;
    for (size_t row = 0; row < work->rows.rows; row++)
        *next[(size_t)numbers[row]]++ = (uint32_t)row;
    g_free((void *)next);
    for (size_t i = 0; i < work->group_count; i++)
        name_group(work, &work->groups[i]);
}

typedef struct computing {
    job *work;
    const double *const *columns;
    size_t next, rows_done, fitted;
    nf_error first_error;
} computing;

typedef struct attempt {
    group *part;
    nf_code code;
    nf_error error;
} attempt;

static bool fetch_group(void *context, void *slot) {
    computing *all = context;
    if (all->next == all->work->group_count)
        return false;
    ((attempt *)slot)->part = &all->work->groups[all->next++];
    return true;
}

static double *gather_columns(const computing *all, group *part) {
    const job *work = all->work;
    size_t rows = part->data.rows;
    double *storage = resize(NULL, rows, work->roles[OPTION_BY].first * sizeof *storage);
    double *to = storage;
    const double *columns[ROLE_COUNT] = {0};
    for (int id = 0; id < OPTION_BY; id++) {
        columns[id] = count_of(work, id) ? to : NULL;
        for (size_t column = 0; column < count_of(work, id); column++) {
            const double *from = all->columns[id] + column * work->rows.rows;
            for (size_t i = 0; i < rows; i++)
                *to++ = from[part->rows[i]];
        }
    }
    part->data = data_of(work, rows, columns);
    return storage;
}

static void compute_group(void *context, void *slot) {
    const computing *all = context;
    const job *work = all->work;
    attempt *next = slot;
    double *storage = gather_columns(all, next->part);

    /* A group gets threads in proportion to its rows. */
    nf_options options = work->options;
    options.threads =
        (int)(((size_t)work->threads * next->part->data.rows - 1) / work->rows.rows) + 1;
    options.progress = NULL;
    next->code = work->asked->command->compute(&next->part->data, &options, &next->part->result,
                                               &next->error);
    if (!work->asked->given[OPTION_PLOT])
        g_free(storage);
}

/* A group with too few rows is a local problem, as thin data at a target is. */
static void deliver_group(void *context, void *slot) {
    computing *all = context;
    job *work = all->work;
    const attempt *done = slot;
    if (done->code == NF_OK) {
        all->fitted++;
    } else if (done->code != NF_BAD_DATA || done->error.row) {
        stop_for_error(done->code, &done->error, place_of_error(work, done->part, &done->error));
    } else {
        g_ptr_array_add(work->notices, formatted("group \"%s\" has no result: %s", done->part->name,
                                                 done->error.message));
        if (done->part == work->groups)
            all->first_error = done->error;
    }
    all->rows_done += done->part->data.rows;
    show_progress(NULL, "fitting groups", (double)all->rows_done / (double)work->rows.rows);
}

void compute_groups(job *work, const double *const columns[ROLE_COUNT]) {
    if (!count_of(work, OPTION_BY)) {
        compute_whole(work, columns);
        return;
    }
    split_rows(work);
    computing all = {work, columns, .next = 0};
    run_pipeline(
        &(pipeline){&all, sizeof(attempt), fetch_group, compute_group, deliver_group, NULL},
        work->threads);
    if (all.fitted == 0)
        stop(BAD_DATA, "no group has a result; for \"%s\": %s", work->groups->name,
             all.first_error.message);
}
