#include "read/frame.h"

#include "nearfit.h"

/* Room for the rows that the first ones promise, and a little more, saves moving them. */
static const double SPARE_ROOM = 1.05;
/* A promise that rests on a smaller share of the input is not believed in full. */
static const double LEAST_SHARE = 1.0 / 2048;

frame new_frame(const reader *input) {
    frame rows = {input->fields, input->field_count, .most_rows = NF_MAX_ROWS};
    NEW(rows.values, rows.field_count);
    NEW(rows.labels, rows.field_count);
    for (size_t i = 0; i < rows.field_count; i++)
        if (rows.fields[i].kind == FIELD_LABEL)
            rows.labels[i] = new_labels();
    rows.marks = g_array_new(FALSE, FALSE, sizeof(line_mark));
    return rows;
}

static void make_room(frame *rows, size_t needed, double done) {
    if (needed > NF_MAX_ROWS)
        stop(BAD_DATA, "this job needs all rows in memory, and the limit is %zu", NF_MAX_ROWS);
    double wanted =
        done > 0 ? SPARE_ROOM * (double)needed / MAX(done, LEAST_SHARE) : 2 * (double)needed;
    wanted = MAX(wanted, 1.25 * (double)rows->capacity);
    rows->capacity = MAX(needed, (size_t)MIN(wanted, (double)rows->most_rows));
    for (size_t i = 0; i < rows->field_count; i++) {
        if (rows->fields[i].kind == FIELD_TEXT)
            RESIZE(rows->values[i].texts, rows->capacity);
        else
            RESIZE(rows->values[i].numbers, rows->capacity);
        if (keeps_ticks(&rows->fields[i]))
            RESIZE(rows->values[i].ticks, rows->capacity);
    }
}

static void add_marks(frame *rows, const chunk *more) {
    for (size_t i = 0; i < more->marks->len; i++) {
        line_mark mark = g_array_index(more->marks, line_mark, i);
        mark.row += rows->rows;
        g_array_append_val(rows->marks, mark);
    }
}

void add_to_frame(void *context, chunk *more, bookmark start, double done) {
    (void)start;
    frame *rows = context;
    size_t at = rows->rows, count = more->rows;
    if (at + count > rows->capacity)
        make_room(rows, at + count, done);
    for (size_t i = 0; i < rows->field_count; i++) {
        const field_values *from = &more->fields[i];
        field_values *to = &rows->values[i];
        if (rows->fields[i].kind == FIELD_LABEL) {
            for (size_t row = 0; row < count; row++)
                to->numbers[at + row] = (double)number_of_label(&rows->labels[i], from->texts[row]);
        } else if (to->texts) {
            memcpy((void *)(to->texts + at), from->texts, count * sizeof *to->texts);
            more->strings = NULL;
        } else {
            memcpy(to->numbers + at, from->numbers, count * sizeof *to->numbers);
        }
        if (to->ticks)
            memcpy(to->ticks + at, from->ticks, count * sizeof *to->ticks);
    }
    add_marks(rows, more);
    rows->rows += count;
}

frame read_frame(reader *input) {
    frame rows = new_frame(input);
    read_chunks(input, (bookmark){0}, add_to_frame, &rows);
    for (size_t i = 0; i < rows.field_count; i++)
        finish_labels(&rows.labels[i]);
    return rows;
}

double *numbers_of(frame *rows, size_t first, size_t count) {
    if (count <= 1)
        return count ? rows->values[first].numbers : NULL;
    double *joined = resize(NULL, count, rows->rows * sizeof *joined);
    for (size_t i = 0; i < count; i++) {
        double **numbers = &rows->values[first + i].numbers;
        memcpy(joined + i * rows->rows, *numbers, rows->rows * sizeof *joined);
        g_free(*numbers);
        *numbers = joined + i * rows->rows;
    }
    return joined;
}
