#include "read/reader.h"

#include "read/codes.h"
#include "support/pipeline.h"

/* More would only wait for their turn to read, each with blocks of its own. */
enum { MOST_THREADS = 12 };

typedef struct opened_file {
    const char *name;
    source *input; /* NULL between readings */
    double bytes_before;
    layout table;
    survey *cells;
    const size_t *columns; /* of each field */
    row_plan *plan;
    const char *(*affixed)[AFFIX_COUNT]; /* each field's first cell with each */
    tally oddities[ODDITY_COUNT];
} opened_file;

static opened_file *look_at(reader *input, size_t index, const char *wanted_name) {
    opened_file *file = &input->files[index];
    file->name = source_name(input->paths[index]);
    file->input = open_source(input->paths[index], input->options);
    file->table = find_layout(file->input, file->name, input->options, wanted_name);
    if (file->table.notice)
        g_ptr_array_add(input->notices, formatted("%s: %s", file->name, file->table.notice));
    return file;
}

static void plan_file(reader *input, opened_file *file) {
    size_t count = input->field_count;
    size_t *columns = allocate(count, sizeof *columns);
    notation *notations = allocate(count, sizeof *notations);
    for (size_t i = 0; i < count; i++)
        columns[i] = column_for(&input->fields[i], &file->table, file->name);
    file_head head = {file->input, file->name, input->options, &file->table};
    file->columns = columns;
    NEW(file->affixed, count);
    file->cells = survey_head(&head, input->fields, columns, count);
    settle_notations(file->cells, input->fields, columns, count, notations);
    file->plan = plan_rows(&head, input->fields, columns, notations, count);
}

static reader *new_reader(const char *const *paths, size_t path_count,
                          const file_options *options) {
    reader *input = allocate(1, sizeof *input);
    *input = (reader){paths, path_count, options, .threads = 1, .notices = g_ptr_array_new()};
    NEW(input->files, path_count);
    for (size_t i = 0; i < path_count; i++) {
        input->files[i].bytes_before = input->size;
        input->size += source_size(paths[i]);
    }
    return input;
}

reader *open_reader(const char *const *paths, size_t path_count, const file_options *options,
                    role *roles, size_t role_count) {
    reader *input = new_reader(paths, path_count, options);
    const char *wanted_name = NULL;
    for (size_t i = role_count; i-- > 0;)
        wanted_name = roles[i].names ? roles[i].names : wanted_name;
    opened_file *first = look_at(input, 0, wanted_name);
    input->fields =
        choose_fields(roles, role_count, &first->table, first->name, &input->field_count);
    plan_file(input, first);
    if (!options->codes_are_data)
        NEW(input->codes, input->field_count);
    for (size_t i = 0; input->codes && i < input->field_count; i++)
        input->codes[i] = NO_CODES_YET;
    return input;
}

reader *open_reader_like(const char *const *path, const file_options *options, const field *like,
                         size_t count) {
    reader *input = new_reader(path, 1, options);
    opened_file *file = look_at(input, 0, like->name);
    NEW(input->fields, input->field_count = count);
    for (size_t i = 0; i < count; i++) {
        field *copy = memcpy(&input->fields[i], &like[i], sizeof *like);
        copy->column = i;
        copy->option = "--at";
        copy->exact = true;
        copy->unit = NULL;
        copy->named = column_named(copy->name, &file->table, file->name) < file->table.width;
        if (!copy->named && file->table.width != count)
            stop(BAD_DATA, "%s needs a column called \"%s\", or just %zu value%s on each line",
                 file->name, copy->name, count, count == 1 ? "" : "s");
    }
    plan_file(input, file);
    return input;
}

typedef struct block {
    GString *text;
    block_kind kind;
    double done;
    chunk rows;
} block;

typedef struct reading {
    reader *input;
    opened_file *file;
    bookmark next;
    chunk_sink *sink;
    void *context;
} reading;

static bool fetch_block(void *job, void *slot) {
    const reading *pass = job;
    block *next = slot;
    if (!next->text)
        next->text = g_string_new(NULL);
    next->kind = next_block(pass->file->input, pass->file->table.separator, next->text);
    next->done =
        (pass->file->bytes_before + source_position(pass->file->input)) / pass->input->size;
    return next->kind != NO_BLOCK;
}

static void parse_block(void *job, void *slot) {
    const reading *pass = job;
    block *next = slot;
    if (next->kind != OVERLONG_BLOCK)
        parse_rows(pass->file->plan, (span){next->text->str, next->text->str + next->text->len},
                   next->kind == LAST_BLOCK, &next->rows);
}

/* A file that groups digits by points is seldom one of commas, so those are spared the look. */
static bool may_hide_grouping(const opened_file *file, size_t index) {
    return file->plan->uses[index].notation.decimal == DECIMAL_PLAIN &&
           file->table.separator != ',' && holds_plain_numbers(&file->plan->fields[index]);
}

/* What the head of a file cannot show. */
static void watch_block(const reading *pass, const block *next) {
    opened_file *file = pass->file;
    const chunk *rows = &next->rows;
    cursor text = {next->text->str, next->text->str + next->text->len, file->table.separator,
                   pass->next.line, false};
    for (size_t i = 0; i < rows->field_count; i++) {
        const field_values *values = &rows->fields[i];
        for (size_t kind = 0; kind < AFFIX_COUNT; kind++)
            if (values->affixed[kind].start && !file->affixed[i][kind])
                file->affixed[i][kind] = excerpt_of(values->affixed[kind]);
        if (pass->input->codes && holds_plain_numbers(&pass->input->fields[i]))
            watch_for_codes(&pass->input->codes[i], rows, i);
        if (may_hide_grouping(file, i))
            survey_block(file->cells, &file->cells->columns[file->columns[i]], values->numbers,
                         rows->rows, values->range, text);
    }
}

static void deliver_block(void *job, void *slot) {
    reading *pass = job;
    block *next = slot;
    chunk *rows = &next->rows;
    size_t line = pass->next.line;
    if (next->kind == OVERLONG_BLOCK)
        stop(BAD_DATA, "%s, line %zu is longer than the limit of %d MiB, or has an unclosed quote",
             pass->file->name, line, LONGEST_LINE_MIB);
    if (rows->problem)
        stop(BAD_DATA, "%s, line %zu%s", pass->file->name, line + rows->lines, rows->problem);

    for (size_t i = 0; i < rows->marks->len; i++)
        g_array_index(rows->marks, line_mark, i).line += line;
    for (size_t kind = 0; kind < ODDITY_COUNT; kind++) {
        tally *all = &pass->file->oddities[kind];
        if (all->count == 0)
            all->first_line = line + rows->oddities[kind].first_line;
        all->count += rows->oddities[kind].count;
    }
    if (!pass->input->has_been_read)
        watch_block(pass, next);
    pass->input->has_rows |= rows->rows > 0;
    if (rows->rows)
        pass->sink(pass->context, rows, pass->next, next->done);
    pass->next.offset += next->text->len;
    pass->next.line += rows->lines;
    show_progress(NULL, pass->input->has_been_read ? "reading again" : "reading", next->done);
}

static void discard_block(void *slot) {
    block *last = slot;
    if (last->text)
        g_string_free(last->text, TRUE);
    discard_chunk(&last->rows);
}

static void note_oddities(reader *input, const opened_file *file) {
    static const char *const WHAT[ODDITY_COUNT] = {
        [SHORT_ROW] = "too few cells, so the last ones count as missing",
        [COMMENT] = "skipped as a comment (see --comments)",
        [LONG_ROW] = "empty cells beyond the last column, which were ignored",
        [FOOTER] = "skipped as a total or a footnote"};
    for (size_t kind = 0; kind < ODDITY_COUNT; kind++) {
        tally seen = file->oddities[kind];
        if (seen.count)
            g_ptr_array_add(
                input->notices,
                formatted("%s, line %zu%s: %s", file->name, seen.first_line,
                          seen.count > 1 ? formatted(" and %zu more", seen.count - 1) : "",
                          WHAT[kind]));
    }
}

static void note_affixes(reader *input, const opened_file *file, size_t index) {
    static const char *const WHAT[AFFIX_COUNT] = {
        [UNIT] = "the unit was set aside, and the number read as shown",
        [PARENTHESES] = "the parentheses were read as a minus",
        [TRAILING_MINUS] = "the dash was read as a minus",
        [FOOTNOTE_MARK] = "the footnote mark was set aside"};
    for (size_t kind = 0; kind < AFFIX_COUNT; kind++)
        if (file->affixed[index][kind])
            g_ptr_array_add(input->notices, formatted("%s, column \"%s\": in cells like \"%s\", %s",
                                                      file->name, input->fields[index].name,
                                                      file->affixed[index][kind], WHAT[kind]));
}

static void review_file(reader *input, const opened_file *file) {
    note_oddities(input, file);
    for (size_t i = 0; i < input->field_count; i++) {
        note_affixes(input, file, i);
        if (may_hide_grouping(file, i))
            settle_decimal(file->cells, &file->cells->columns[file->columns[i]], &input->fields[i]);
    }
}

void read_chunks(reader *input, bookmark from, chunk_sink *sink, void *context) {
    for (size_t index = from.file; index < input->path_count; index++) {
        opened_file *file = &input->files[index];
        if (!file->plan)
            plan_file(input, look_at(input, index, input->fields[0].name));
        if (!file->input)
            file->input = open_source(input->paths[index], input->options);

        reading pass = {input, file, {index, file->table.offset, file->table.line}, sink, context};
        if (index == from.file && from.line)
            pass.next = from;
        bool is_small =
            head_is_everything(file->input) && span_length(source_head(file->input)) <= BLOCK_BYTES;
        start_blocks_at(file->input, pass.next.offset);
        run_pipeline(&(pipeline){&pass, sizeof(block), fetch_block, parse_block, deliver_block,
                                 discard_block},
                     is_small ? 1 : MIN(input->threads, (int)MOST_THREADS));
        close_source(file->input);
        file->input = NULL;
        if (!input->has_been_read)
            review_file(input, file);
    }
    if (!input->has_rows)
        stop(BAD_DATA, "%s has no rows of data", input->files->name);
    for (size_t i = 0; input->codes && i < input->field_count; i++)
        ask_about_codes(&input->codes[i], &input->fields[i],
                        input->files->plan->uses[i].notation.decimal == DECIMAL_COMMA);
    input->has_been_read = true;
}
