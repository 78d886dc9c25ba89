/* Where output goes. A file appears whole, when all output has succeeded, or not at all. */
#ifndef CLI_WRITE_DESTINATION_H
#define CLI_WRITE_DESTINATION_H

#include <stdio.h>

#include "support/text.h"

typedef struct destination {
    FILE *stream;
    const char *name;
    const char *path, *draft; /* NULL unless it is a regular file */
    bool closed;              /* a pipe's reader has gone, and wants no more */
    bool has_own_progress;    /* writing to it shows no bar */
} destination;

/* A NULL path, or "-", is standard output. At most two can be opened. */
destination *open_destination(const char *path);

void write_text(destination *out, const GString *text);

/* Puts every file in its place. */
void commit_destinations(void);

/* Safe in a signal handler. */
void discard_drafts(void);

/* Whether both paths lead to one regular file. */
bool is_same_file(const char *a, const char *b);

#endif
