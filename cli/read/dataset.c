#define _GNU_SOURCE
#include "read/dataset.h"

#include <errno.h>
#include <pthread.h>
#include <readstat.h>
#include <stdatomic.h>
#include <unistd.h>

#include "read/dataset_dates.h"
#include "support/decimal.h"

enum { PIECE = 32 << 10 };

static const struct {
    const char *name;
    readstat_error_t (*parse)(readstat_parser_t *, const char *, void *);
} KINDS[] = {[STATA] = {"Stata", readstat_parse_dta},
             [SPSS] = {"SPSS", readstat_parse_sav},
             [SPSS_PORTABLE] = {"SPSS portable", readstat_parse_por},
             [SAS] = {"SAS", readstat_parse_sas7bdat},
             [SAS_TRANSPORT] = {"SAS transport", readstat_parse_xport}};

struct dataset {
    dataset_kind kind;
    const char *name, *encoding;
    file_part file;
    FILE *input;
    int pipe_ends[2];
    pthread_t thread;
    atomic_bool unwanted;
    _Atomic off_t position;
    _Atomic(const char *) failure; /* why the file was not read whole, or NULL */

    /* The thread's own. */
    GString *text;
    GPtrArray *units; /* the date_unit of each column; NULL unless it holds dates */
    long promised_rows, cells;
};

/* ReadStat opens files by name, and this one is open already. */
static int keep_open(const char *path, void *context) {
    (void)path, (void)context;
    return 0;
}

static int leave_open(void *context) {
    (void)context;
    return 0;
}

static readstat_off_t seek_input(readstat_off_t offset, readstat_io_flags_t from, void *context) {
    dataset *data = context;
    offset += from == READSTAT_SEEK_SET   ? 0
              : from == READSTAT_SEEK_CUR ? data->position
                                          : data->file.length;
    if (offset < 0 || fseeko(data->input, data->file.start + offset, SEEK_SET) != 0)
        return -1;
    data->position = offset;
    return offset;
}

static ssize_t read_input(void *out, size_t wanted, void *context) {
    dataset *data = context;
    size_t got = fread(out, 1, wanted, data->input);
    data->position += (off_t)got;
    return ferror(data->input) ? -1 : (ssize_t)got;
}

static readstat_error_t skip_update(long size, readstat_progress_handler handler, void *user,
                                    void *context) {
    (void)size, (void)handler, (void)user, (void)context;
    return READSTAT_OK;
}

static void add_quoted(GString *out, const char *text) {
    g_string_append_c(out, '"');
    for (; text && *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

static int take_metadata(readstat_metadata_t *metadata, void *context) {
    dataset *data = context;
    data->promised_rows = readstat_get_row_count(metadata);
    return READSTAT_HANDLER_OK;
}

static int take_variable(int index, readstat_variable_t *variable, const char *labels,
                         void *context) {
    (void)index, (void)labels;
    dataset *data = context;
    if (data->units->len > 0)
        g_string_append_c(data->text, ',');
    add_quoted(data->text, readstat_variable_get_name(variable));
    g_ptr_array_add(data->units,
                    (void *)date_unit_of(data->kind, readstat_variable_get_format(variable)));
    return READSTAT_HANDLER_OK;
}

static void add_number(GString *out, double value, const date_unit *unit) {
    char *start = room_after(out, LONGEST_DECIMAL + LONGEST_ISO_DATE);
    char *end = unit ? write_iso_date(start, value, unit) : NULL;
    out->len += (size_t)((end ? end : write_decimal(start, value)) - start);
}

static void send_text(dataset *data) {
    if (!write_all(data->pipe_ends[1], data->text))
        data->failure = strerror(errno);
    g_string_truncate(data->text, 0);
}

static int take_value(int row, readstat_variable_t *variable, readstat_value_t value,
                      void *context) {
    (void)row;
    dataset *data = context;
    size_t column = (size_t)readstat_variable_get_index(variable);
    if (column >= data->units->len)
        return READSTAT_HANDLER_ABORT;
    data->cells++;
    g_string_append_c(data->text, column ? ',' : '\n');
    bool is_present = !readstat_value_is_missing(value, variable);
    if (is_present && readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING)
        add_quoted(data->text, readstat_string_value(value));
    else if (is_present)
        add_number(data->text, readstat_double_value(value), data->units->pdata[column]);
    if (data->text->len >= PIECE)
        send_text(data);
    return data->unwanted || data->failure ? READSTAT_HANDLER_ABORT : READSTAT_HANDLER_OK;
}

static readstat_error_t parse(dataset *data) {
    readstat_parser_t *parser = readstat_parser_init();
    if (!parser)
        return READSTAT_ERROR_MALLOC;
    readstat_set_io_ctx(parser, data);
    readstat_set_open_handler(parser, keep_open);
    readstat_set_close_handler(parser, leave_open);
    readstat_set_seek_handler(parser, seek_input);
    readstat_set_read_handler(parser, read_input);
    readstat_set_update_handler(parser, skip_update);
    readstat_set_metadata_handler(parser, take_metadata);
    readstat_set_variable_handler(parser, take_variable);
    readstat_set_value_handler(parser, take_value);
    if (data->encoding)
        readstat_set_file_character_encoding(parser, data->encoding);
    readstat_error_t code = seek_input(0, READSTAT_SEEK_SET, data) == 0
                                ? KINDS[data->kind].parse(parser, data->name, data)
                                : READSTAT_ERROR_SEEK;
    readstat_parser_free(parser);
    return code;
}

static const char CUT_SHORT[] = "it is cut short";

/* A transport file does not count its rows, and ReadStat takes a second table for more of them. */
static const char *fault_of_transport_file(dataset *data) {
    static const char TABLE[] = "HEADER RECORD*******MEMB";
    char record[80];
    size_t tables = 0;
    for (seek_input(0, READSTAT_SEEK_SET, data);
         read_input(record, sizeof record, data) == sizeof record;)
        tables += memcmp(record, TABLE, sizeof TABLE - 1) == 0;
    if (tables > 1)
        return "it holds several tables; save the one to fit by itself";
    return data->file.length % (off_t)sizeof record ? CUT_SHORT : NULL;
}

static const char *convert(dataset *data) {
    const char *fault = data->kind == SAS_TRANSPORT ? fault_of_transport_file(data) : NULL;
    if (fault)
        return fault;
    readstat_error_t code = parse(data);
    if (code == READSTAT_ERROR_CONVERT_BAD_STRING || code == READSTAT_ERROR_UNSUPPORTED_CHARSET)
        return "the encoding of its text is unknown or wrong; give --encoding";
    if (code != READSTAT_OK)
        return formatted("it is damaged, cut short or of an unknown version (%s)",
                         readstat_error_message(code));
    long columns = (long)MAX(data->units->len, 1);
    if (data->cells % columns || data->cells / columns < data->promised_rows)
        return CUT_SHORT;
    g_string_append_c(data->text, '\n');
    send_text(data);
    return NULL;
}

static void *run_conversion(void *context) {
    dataset *data = context;
    const char *fault = convert(data);
    if (!data->failure)
        data->failure = fault;
    close(data->pipe_ends[1]);
    return NULL;
}

dataset *open_dataset(dataset_kind kind, file_part file, const char *name, const char *encoding,
                      int *text) {
    dataset *data = allocate(1, sizeof *data);
    *data = (dataset){kind,
                      name,
                      encoding,
                      file,
                      .input = fdopen(file.descriptor, "rb"),
                      .text = g_string_new(NULL),
                      .units = g_ptr_array_new()};
    if (!data->input || pipe(data->pipe_ends) != 0 ||
        (errno = pthread_create(&data->thread, NULL, run_conversion, data)) != 0)
        stop(BAD_DATA, "cannot read %s: %s", name, strerror(errno));
    *text = data->pipe_ends[0];
    return data;
}

void check_dataset(dataset *data) {
    if (data->failure)
        stop(BAD_DATA, "cannot read the %s file %s: %s", KINDS[data->kind].name, data->name,
             data->failure);
}

void close_dataset(dataset *data) {
    data->unwanted = true;
    for (char unread[PIECE]; read(data->pipe_ends[0], unread, sizeof unread) > 0;)
        continue;
    pthread_join(data->thread, NULL);
    (void)fclose(data->input);
    g_string_free(data->text, TRUE);
    g_ptr_array_unref(data->units);
    g_free(data);
}

double dataset_progress(const dataset *data) {
    return (double)data->position / (double)data->file.length;
}
