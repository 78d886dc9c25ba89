/* Feeds the reader any bytes. It may refuse them, but what it accepts it must read alike when it
 * starts again from a later chunk. The first byte chooses the options. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read/frame.h"

static jmp_buf refused;

void leave_with(exit_status status) {
    (void)status;
    longjmp(refused, 1);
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

static void read_twice(const char *path, unsigned choice) {
    static const char SEPARATORS[] = {0, 0, ',', ' '};
    static const char *const DATE_FORMATS[] = {NULL, NULL, "%d/%m/%y %H:%M:%S", "none"};
    file_options options = {.separator = SEPARATORS[choice & 3],
                            .date_format = DATE_FORMATS[choice >> 2 & 3],
                            .encoding = choice & 16 ? "windows-1252" : NULL,
                            .header = choice & 32 ? HEADER_NO : HEADER_FOUND};
    role roles[] = {{"-x", FIELD_AXIS, .by_default = true},
                    {"-y", FIELD_NUMBER, .by_default = true},
                    {"--by", FIELD_LABEL, .names = choice & 64 ? "3" : NULL},
                    {"--append", FIELD_TEXT, .every_column = choice & 128}};
    reader *input = open_reader(&path, 1, &options, roles, COUNT(roles));
    input->fields[0].exact = true;

    first_reading first = {.rows = new_frame(input)};
    read_chunks(input, (bookmark){0}, keep_chunk, &first);
    frame again = new_frame(input);
    read_chunks(input, first.last, add_to_frame, &again);

    if (first.rows_before_last + again.rows != first.rows.rows)
        abort();
    for (size_t i = 0; i < 2 && again.rows; i++)
        if (memcmp(first.rows.values[i].numbers + first.rows_before_last, again.values[i].numbers,
                   again.rows * sizeof(double)) != 0)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static int file;
    static char path[32];
    if (!file) {
        file = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (size == 0)
        return 0;
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes + 1, size - 1, 0) != (ssize_t)size - 1)
        abort();
    if (setjmp(refused) == 0)
        read_twice(path, bytes[0]);
    close_all_sources();
    release_all();
    return 0;
}
