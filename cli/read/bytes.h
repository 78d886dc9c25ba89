/* The bytes of an open file, unzipped if it is gzip. */
#ifndef CLI_READ_BYTES_H
#define CLI_READ_BYTES_H

#include <sys/types.h>

#include "support/text.h"

typedef struct byte_stream byte_stream;

/* Takes over the descriptor. The name is for messages. */
byte_stream *open_bytes(int descriptor, const char *name);
void close_bytes(byte_stream *file);

/* Adds the next `wanted` bytes. False if the file ends first. */
bool read_bytes(byte_stream *file, GString *into, size_t wanted);
bool skip_bytes(byte_stream *file, size_t count);

/* How much of the file itself has been read. */
double bytes_used(const byte_stream *file);

/* Bytes that can be read in any order. */
typedef struct file_part {
    int descriptor;
    off_t start, length;
} file_part;

/* All the bytes, of which `head` holds those read so far, under a new descriptor. Those of a pipe
 * or of gzip are copied to a temporary file. */
file_part make_seekable(byte_stream *file, const GString *head);

/* False on an error, which errno names. */
bool write_all(int descriptor, const GString *bytes);

#endif
