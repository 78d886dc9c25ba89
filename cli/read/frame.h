/* Rows that are held in memory. */
#ifndef CLI_READ_FRAME_H
#define CLI_READ_FRAME_H

#include "read/labels.h"
#include "read/reader.h"

typedef struct frame {
    const field *fields;
    size_t field_count;
    size_t rows, capacity;
    size_t most_rows;     /* that are worth making room for */
    field_values *values; /* of each field; a label's are numbers in its `labels` */
    labels *labels;       /* of each field */
    GArray *marks;        /* of line_mark */
} frame;

frame new_frame(const reader *input);

/* A chunk_sink whose context is a frame. */
chunk_sink add_to_frame;

frame read_frame(reader *input);

/* The numbers of `count` fields, one after another; NULL if there are none. */
double *numbers_of(frame *rows, size_t first, size_t count);

#endif
