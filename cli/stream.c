#include "stream.h"

#include <math.h>

/* The first rows stay in memory, so that a file a little longer is not parsed all over again. */
static const size_t KEPT_BYTES = 48 << 20;

/* Enough to repay a call that may touch every cell. */
enum { BATCH_ROWS = 1 << 16, MOST_TARGETS_UNASKED = BATCH_ROWS };

/* Each has sums of its own, and a few keep up with all that read. */
enum { MOST_SUMMING_THREADS = 4 };

typedef struct streaming {
    job *work;
    nf_accumulator *sums;
    frame kept, batch;
    bool overflowed;
    bookmark overflow; /* where the rows that are not kept begin */
} streaming;

static void add_rows(const streaming *all, frame *rows) {
    nf_data data = data_in(all->work, rows);
    nf_error error;
    if (rows->rows)
        check_call(nf_accumulator_add(all->sums, &data, &error), &error, rows);
}

static void flush_batch(streaming *all) {
    add_rows(all, &all->batch);
    all->batch.rows = 0;
    g_array_set_size(all->batch.marks, 0);
}

static void append_chunk(const job *work, frame *to, chunk *rows, bookmark start, double done) {
    size_t first = to->rows;
    add_to_frame(to, rows, start, done);
    if (work->groups)
        number_groups(work->groups, to, first);
}

static void take_chunk(void *context, chunk *rows, bookmark start, double done) {
    streaming *all = context;
    size_t mark_bytes = all->kept.marks->len * sizeof(line_mark);
    size_t room = (KEPT_BYTES - MIN(KEPT_BYTES, mark_bytes)) / sizeof(double) / rows->field_count;
    if (!all->overflowed && all->kept.rows + rows->rows <= MIN(room, all->kept.most_rows)) {
        append_chunk(all->work, &all->kept, rows, start, done);
        return;
    }
    if (!all->overflowed) {
        all->overflowed = true;
        all->overflow = start;
        add_rows(all, &all->kept);
    }
    append_chunk(all->work, &all->batch, rows, start, NAN);
    if (all->batch.rows >= BATCH_ROWS)
        flush_batch(all);
}

static void run_passes(streaming *all) {
    job *work = all->work;
    bool can_read_again = !isnan(work->input->size);
    nf_error error;
    flush_batch(all);
    for (bool again; can_read_again;) {
        check_call(nf_accumulator_end_pass(all->sums, &again, &error), &error, NULL);
        if (!again)
            break;
        add_rows(all, &all->kept);
        read_chunks(work->input, all->overflow, take_chunk, all);
        flush_batch(all);
    }
    check_call(nf_accumulator_finish(all->sums, &work->result, &error), &error, NULL);
}

/* Not with groups, which may be so many and so small that their rows are the least to keep. */
static bool streams_by_itself(const job *work) {
    const nf_options *options = &work->options;
    size_t targets = options->at.count + (size_t)MAX(options->grid, 0);
    return work->asked->command->bit == NF_FOR_FIT && !work->asked->given[OPTION_PLOT] &&
           !count_of(work, OPTION_BY) && !isnan(work->input->size) &&
           (!isnan(options->bandwidth) || options->bandwidths.count) &&
           options->degree != NF_DEGREE_AUTO && options->intervals == NF_NO_INTERVALS &&
           options->extras <= 0 && targets <= MOST_TARGETS_UNASKED;
}

/* The library refuses a column that it cannot take in pieces, even with no rows. */
static nf_code try_columns(const job *work, nf_accumulator *sums, nf_error *error) {
    nf_data data = {0};
    double placeholder = 0;
    for (int id = 0; id < OPTION_APPEND; id++)
        set_column(work, id, &placeholder, &data);
    return nf_accumulator_add(sums, &data, error);
}

/* NULL if the rows are to be held in memory. */
static nf_accumulator *new_accumulator(job *work, const frame *rows) {
    bool asked = work->asked->given[OPTION_STREAM];
    if (!asked && !streams_by_itself(work))
        return NULL;
    if (asked && work->asked->given[OPTION_APPEND])
        stop(BAD_USAGE, "--append cannot be used with --stream");
    begin_groups(work, rows);

    /* The bar shows the reading. */
    nf_options options = work->options;
    options.progress = NULL;
    options.threads = MIN(work->threads, (int)MOST_SUMMING_THREADS);
    nf_accumulator *sums;
    nf_error error;
    nf_code code = nf_accumulator_new(&options, &sums, &error);
    if (code == NF_OK)
        code = try_columns(work, sums, &error);
    if (!asked && code == NF_BAD_OPTION) {
        nf_accumulator_free(sums);
        return NULL;
    }
    check_call(code, &error, NULL);
    if (isnan(work->input->size) && !nf_accumulator_can_finish(sums))
        stop(BAD_USAGE, "a pipe can be read only once, so --stream needs --at, a given --bandwidth "
                        "and --intervals none; or save the rows in a file");
    return sums;
}

void read_as_stream(job *work) {
    streaming all = {work, .kept = new_frame(work->input), .batch = new_frame(work->input)};
    all.batch.labels = all.kept.labels; /* so that a label has one number in every chunk and pass */
    all.sums = new_accumulator(work, &all.kept);
    if (!all.sums)
        return;
    share_one_heap();
    all.kept.most_rows = KEPT_BYTES / sizeof(double) / work->input->field_count;
    read_chunks(work->input, (bookmark){0}, take_chunk, &all);
    if (all.overflowed)
        run_passes(&all);
    else
        work->rows = all.kept;
    nf_accumulator_free(all.sums);
}
