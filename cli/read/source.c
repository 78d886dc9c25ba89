#define _GNU_SOURCE
#include "read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <math.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "read/cells.h"
#include "read/dataset.h"

enum {
    LONGEST_LINE = LONGEST_LINE_MIB << 20,
    UTF8_GROWTH = 4,
    HELD_BACK = BLOCK_BYTES / 32 /* so that the last block shows how the table ends */
};

struct source {
    const char *name, *encoding;
    byte_stream *file;
    dataset *data;     /* that writes `file`, or NULL */
    double data_size;  /* of the file that it reads */
    iconv_t converter; /* NULL for UTF-8 */
    GString *raw;      /* bytes not yet converted */
    bool ended;        /* nothing is left in the file */
    GString *head;
    size_t head_used;
    size_t position; /* in the text, of what comes after `carried` */
    bool finished;
    GString *carried; /* the start of the record after the last block */
    source *next_open;
};

static source *open_sources;

const char *source_name(const char *path) {
    return same(path, "-") ? "standard input" : path;
}

double source_size(const char *path) {
    struct stat status;
    bool is_standard_input = same(path, "-");
    if ((is_standard_input ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        stop(BAD_DATA, "cannot open %s: %s", source_name(path), strerror(errno));
    return S_ISREG(status.st_mode) ? (double)status.st_size : NAN;
}

bool source_is_dataset(const source *input) {
    return input->data != NULL;
}

static void read_more(source *input, GString *into, size_t wanted) {
    room_after(into, wanted + PADDING);
    input->ended = !read_bytes(input->file, into, wanted);
    if (input->ended && input->data)
        check_dataset(input->data);
}

/* Converts as much as it can, and gives errno or 0. For NULL, iconv gives up the letter that it
 * holds back in case an accent follows. */
static int convert(source *input, char **from, size_t *left, GString *into) {
    int reason;
    do {
        size_t room = UTF8_GROWTH * input->raw->len + PADDING;
        char *to = room_after(into, room + PADDING);
        reason = iconv(input->converter, from, left, &to, &room) == (size_t)-1 ? errno : 0;
        into->len = (size_t)(to - into->str);
    } while (reason == E2BIG);
    return reason;
}

static void convert_raw(source *input, GString *into) {
    char *from = input->raw->str;
    size_t left = input->raw->len;
    int reason = convert(input, &from, &left, into);
    if (reason == EILSEQ || (input->ended && (reason || convert(input, NULL, NULL, into))))
        stop(BAD_DATA, "%s is not valid %s text", input->name, input->encoding);
    g_string_erase(input->raw, 0, from - input->raw->str);
}

/* Adds the text of the file's next `wanted` bytes. */
static void read_text(source *input, GString *into, size_t wanted) {
    read_more(input, input->converter ? input->raw : into, wanted);
    if (input->converter)
        convert_raw(input, into);
}

static bool starts_with(const GString *text, const char *bytes, size_t length) {
    return text->len >= length && memcmp(text->str, bytes, length) == 0;
}

static void obey_byte_order_mark(source *input) {
    static const struct {
        const char *mark;
        size_t length;
        const char *encoding;
    } MARKS[] = {{"\xEF\xBB\xBF", 3, NULL},
                 {"\xFF\xFE\0\0", 4, "UTF-32LE"},
                 {"\0\0\xFE\xFF", 4, "UTF-32BE"},
                 {"\xFF\xFE", 2, "UTF-16LE"},
                 {"\xFE\xFF", 2, "UTF-16BE"}};
    GString *head = input->head;
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++) {
        if (starts_with(head, MARKS[i].mark, MARKS[i].length)) {
            input->encoding = MARKS[i].encoding;
            g_string_erase(head, 0, (gssize)MARKS[i].length);
            return;
        }
    }
}

static void start_converting(source *input) {
    iconv_t converter = iconv_open("UTF-8", input->encoding);
    if ((intptr_t)converter == -1)
        stop(BAD_USAGE, "there is no encoding called %s; iconv --list names them", input->encoding);
    input->converter = converter;
    input->raw = input->head;
    input->head = g_string_new(NULL);
    convert_raw(input, input->head);
}

/* Standard input, if it is a file, starts each time where it did at first. */
static int open_standard_input(void) {
    static off_t start = -1;
    start = start < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : lseek(STDIN_FILENO, start, SEEK_SET);
    return dup(STDIN_FILENO);
}

static void start_dataset(source *input, dataset_kind kind) {
    file_part whole = make_seekable(input->file, input->head);
    int text;
    input->data = open_dataset(kind, whole, input->name, input->encoding, &text);
    close_bytes(input->file);
    input->file = open_bytes(text, input->name);
    g_string_truncate(input->head, 0);
    read_more(input, input->head, BLOCK_BYTES);
}

source *open_source(const char *path, const file_options *options) {
    int descriptor = same(path, "-") ? open_standard_input() : open(path, O_RDONLY);
    if (descriptor < 0)
        stop(BAD_DATA, "cannot open %s: %s", source_name(path), strerror(errno));

    source *input = allocate(1, sizeof *input);
    *input = (source){.name = source_name(path),
                      .encoding = options->encoding,
                      .file = open_bytes(descriptor, source_name(path)),
                      .head = g_string_new(NULL),
                      .carried = g_string_new(NULL),
                      .next_open = open_sources};
    open_sources = input;

    read_more(input, input->head, BLOCK_BYTES);
    span head = {input->head->str, input->head->str + input->head->len};
    if (dataset_kind_of(head)) {
        input->data_size = source_size(path);
        start_dataset(input, dataset_kind_of(head));
        return input;
    }
    refuse_other_formats(head, path, input->name, options->arguments);
    obey_byte_order_mark(input);
    if (input->encoding &&
        !is_one_of(span_of(input->encoding), (const char *const[]){"utf-8", "utf8", NULL}))
        start_converting(input);
    return input;
}

void close_source(source *input) {
    source **place = &open_sources;
    while (*place != input)
        place = &(*place)->next_open;
    *place = input->next_open;
    if (input->data)
        close_dataset(input->data);
    close_bytes(input->file);
    if (input->converter) {
        iconv_close(input->converter);
        g_string_free(input->raw, TRUE);
    }
    g_string_free(input->head, TRUE);
    g_string_free(input->carried, TRUE);
    g_free(input);
}

void close_all_sources(void) {
    while (open_sources)
        close_source(open_sources);
}

static void pad(GString *text) {
    memset(room_after(text, PADDING), '\n', PADDING);
}

span source_head(source *input) {
    for (;;) {
        pad(input->head);
        span head = {input->head->str, input->head->str + input->head->len};
        if (input->ended)
            return head;
        while (head.end > head.start && !is_line_end(head.end[-1]))
            head.end--;
        if (input->head->len - span_length(head) >= LONGEST_LINE)
            stop(BAD_DATA, "%s has a line longer than the limit of %d MiB", input->name,
                 LONGEST_LINE_MIB);
        if (head.end > head.start || !extend_head(input))
            return head;
    }
}

bool head_is_everything(const source *input) {
    return input->ended;
}

bool extend_head(source *input) {
    if (input->ended || input->head->len >= LONGEST_HEAD)
        return false;
    read_text(input, input->head, MAX(input->head->len, (size_t)BLOCK_BYTES));
    return true;
}

/* Adds the next `wanted` bytes of text, or skips them for NULL. False if there are fewer. */
static bool take_text(source *input, GString *into, size_t wanted) {
    input->position += wanted;
    for (;;) {
        size_t ready = MIN(wanted, input->head->len - input->head_used);
        if (into)
            g_string_append_len(into, input->head->str + input->head_used, (gssize)ready);
        input->head_used += ready;
        wanted -= ready;
        if (wanted == 0 || input->ended)
            return wanted == 0;
        if (!input->converter && !into)
            return skip_bytes(input->file, wanted);
        if (!input->converter) {
            read_more(input, into, wanted);
            return !input->ended;
        }
        g_string_truncate(input->head, 0);
        input->head_used = 0;
        read_text(input, input->head, BLOCK_BYTES);
    }
}

void start_blocks_at(source *input, size_t offset) {
    if (!take_text(input, NULL, offset))
        stop(BAD_DATA, "%s changed while it was being read", input->name);
}

/* Reads end at multiples of BLOCK_BYTES, so starting again at any block gives the same blocks. */
block_kind next_block(source *input, char separator, GString *text) {
    if (input->finished)
        return NO_BLOCK;
    g_string_truncate(text, 0);
    g_string_append_len(text, input->carried->str, (gssize)input->carried->len);
    g_string_truncate(input->carried, 0);

    size_t whole = 0;
    while (whole == 0) {
        input->finished = text->len >= LONGEST_LINE + HELD_BACK;
        if (input->finished)
            return OVERLONG_BLOCK;
        input->finished = !take_text(input, text, BLOCK_BYTES - input->position % BLOCK_BYTES);
        pad(text);
        if (input->finished)
            return LAST_BLOCK;
        size_t settled = text->len - MIN(text->len, (size_t)HELD_BACK);
        whole = whole_records((span){text->str, text->str + settled}, separator);
    }
    g_string_append_len(input->carried, text->str + whole, (gssize)(text->len - whole));
    text->len = whole;
    pad(text);
    return MIDDLE_BLOCK;
}

double source_position(const source *input) {
    return input->data ? dataset_progress(input->data) * input->data_size : bytes_used(input->file);
}
