#include "support/pipeline.h"
#include "write/formats.h"

enum { CELLS_PER_BLOCK = 16384 };

typedef struct writing {
    destination *out;
    row_writer *writer;
    const void *context;
    size_t rows, rows_per_block, next;
    _Atomic bool unwanted;
    bool shows_progress;
} writing;

typedef struct block {
    size_t begin, end;
    GString *text;
} block;

static bool fetch_rows(void *job, void *slot) {
    writing *all = job;
    block *next = slot;
    next->begin = all->next;
    next->end = all->next = MIN(all->rows, all->next + all->rows_per_block);
    return next->begin < next->end && !all->unwanted;
}

static void format_rows(void *job, void *slot) {
    const writing *all = job;
    block *next = slot;
    next->text = next->text ? g_string_truncate(next->text, 0) : g_string_new(NULL);
    all->writer(next->text, all->context, next->begin, next->end);
}

static void deliver_rows(void *job, void *slot) {
    writing *all = job;
    const block *next = slot;
    write_text(all->out, next->text);
    all->unwanted = all->out->closed;
    if (all->shows_progress)
        show_progress(NULL, "writing", (double)next->end / (double)all->rows);
}

static void discard_rows(void *slot) {
    const block *last = slot;
    if (last->text)
        g_string_free(last->text, TRUE);
}

void write_rows(destination *out, const sheet *table, row_writer *writer, const void *context,
                int threads) {
    /* What reads a pipe may be writing to the terminal too. */
    writing all = {out,
                   writer,
                   context,
                   table->rows,
                   CELLS_PER_BLOCK / table->column_count + 1,
                   .shows_progress = out->draft && !out->has_own_progress};
    run_pipeline(
        &(pipeline){&all, sizeof(block), fetch_rows, format_rows, deliver_rows, discard_rows},
        all.rows > all.rows_per_block ? threads : 1);
}
