/* Reads the rows of one or more files in parallel, a chunk at a time. */
#ifndef CLI_READ_READER_H
#define CLI_READ_READER_H

#include "read/rows.h"

/* The start of a chunk. All zeros is the start of everything. */
typedef struct bookmark {
    size_t file, offset, line;
} bookmark;

typedef struct reader {
    const char *const *paths;
    size_t path_count;
    const file_options *options;
    int threads;
    field *fields;
    size_t field_count;
    GPtrArray *notices; /* complete after the first reading */
    struct opened_file *files;
    struct code_watch *codes; /* of each field */
    double size;              /* of all files; NaN if one cannot be read again */
    bool has_rows, has_been_read;
} reader;

/* Hears of the chunks one at a time, in order, with their lines counted from the start of the
 * file. It may take over `strings`, leaving NULL. `done` is the share of all input read so far. */
typedef void chunk_sink(void *context, chunk *rows, bookmark start, double done);

/* Looks at the head of the first file, and settles the fields of the roles. */
reader *open_reader(const char *const *paths, size_t path_count, const file_options *options,
                    role *roles, size_t role_count);

/* For a file of values on the axes of `like`: in columns of their names, or else in order. */
reader *open_reader_like(const char *const *path, const file_options *options, const field *like,
                         size_t count);

void read_chunks(reader *input, bookmark from, chunk_sink *sink, void *context);

#endif
