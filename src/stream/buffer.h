/* A growing array of doubles that outlives a call. It starts as {0}. */
#ifndef NF_STREAM_BUFFER_H
#define NF_STREAM_BUFFER_H

#include "local/local.h"

typedef struct nf_buffer {
    double *values;
    size_t count, capacity;
    char *block;
} nf_buffer;

/* Makes room for `more` values past the count. */
nf_code nf_buffer_reserve(nf_run *run, nf_buffer *buffer, size_t more);
nf_code nf_buffer_append(nf_run *run, nf_buffer *buffer, const void *values, size_t count);
void nf_buffer_free(nf_buffer *buffer);

/* Rows in a buffer: x, y and w of each. */
enum { NF_ROW_LENGTH = 3 };
nf_code nf_append_rows(nf_run *run, nf_buffer *buffer, const nf_rows *rows);
nf_code nf_columns_of_rows(nf_run *run, const nf_buffer *buffer, nf_data *data);

#endif
