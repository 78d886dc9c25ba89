/* Feeds the reader any bytes. It may refuse them, but what it accepts it must read alike without
 * its short cut, and when it starts again from a later chunk. The first byte chooses the options.
 */
#define _GNU_SOURCE
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read/dates.h"
#include "read/frame.h"

static jmp_buf refused;
static bool accepted;

static void return_from_refusal(void) {
    assert(!accepted);
    longjmp(refused, 1);
}

/* The command leaves much for the end of its process to free, and a refusal all that it held. */
int __lsan_is_turned_off(void) {
    return 1;
}

typedef struct first_reading {
    frame rows;
    bookmark last;
    size_t rows_before_last;
} first_reading;

static void keep_chunk(void *context, chunk *rows, bookmark start, double done) {
    first_reading *all = context;
    all->last = start;
    all->rows_before_last = all->rows.rows;
    add_to_frame(&all->rows, rows, start, done);
}

static reader *open_with(const char **path, unsigned choice, bool baseline) {
    static const char SEPARATORS[] = {0, 0, ',', ' '};
    static const char *const DATE_FORMATS[] = {NULL, "%G-W%V-%a %I:%M:%S.%f %p %Z",
                                               "%d/%m/%y %H:%M:%S", SERIAL_DAYS};
    file_options *options = allocate(1, sizeof *options);
    *options = (file_options){.separator = SEPARATORS[choice & 3],
                              .date_format = DATE_FORMATS[choice >> 2 & 3],
                              .encoding = choice & 16 ? "windows-1252" : NULL,
                              .header = choice & 32 ? HEADER_NO : HEADER_FOUND,
                              .baseline = baseline};
    role roles[] = {{"-x", .kind = FIELD_AXIS, .by_default = true},
                    {"-y", .kind = FIELD_NUMBER, .by_default = true},
                    {"--by", .kind = FIELD_LABEL, .names = choice & 64 ? "3" : NULL},
                    {"--append", .kind = FIELD_TEXT, .every_column = choice & 128}};
    reader *input = open_reader(path, 1, options, roles, G_N_ELEMENTS(roles));
    input->fields[0].exact = true;
    return input;
}

static void require_same_rows(const frame *all, size_t first, const frame *rest) {
    assert(first + rest->rows == all->rows);
    for (size_t row = 0; row < rest->rows; row++) {
        assert(same(place_of_row(all->marks, first + row), place_of_row(rest->marks, row)));
        for (size_t i = 0; i < all->field_count; i++) {
            field_values a = all->values[i], b = rest->values[i];
            if (a.texts)
                assert(same(a.texts[first + row], b.texts[row]));
            else if (all->fields[i].kind != FIELD_LABEL)
                assert(a.numbers[first + row] == b.numbers[row] ||
                       (isnan(a.numbers[first + row]) && isnan(b.numbers[row])));
        }
    }
}

static void read_in_three_ways(const char *path, unsigned choice) {
    reader *input = open_with(&path, choice, false);
    first_reading first = {.rows = new_frame(input)};
    read_chunks(input, (bookmark){0}, keep_chunk, &first);
    accepted = true;

    frame rest = new_frame(input);
    read_chunks(input, first.last, add_to_frame, &rest);
    require_same_rows(&first.rows, first.rows_before_last, &rest);
    frame slowly = read_frame(open_with(&path, choice, true));
    require_same_rows(&first.rows, 0, &slowly);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static int file;
    static char path[32];
    if (!file) {
        before_leaving(return_from_refusal);
        file = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (size == 0)
        return 0;
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes + 1, size - 1, 0) != (ssize_t)size - 1)
        abort();
    accepted = false;
    if (setjmp(refused) == 0)
        read_in_three_ways(path, bytes[0]);
    close_all_sources();
    return 0;
}
