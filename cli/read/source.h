/* The text of a file or of standard input: unzipped, in UTF-8, and cut into blocks of records.
 * That of a Stata, SPSS or SAS file is CSV. */
#ifndef CLI_READ_SOURCE_H
#define CLI_READ_SOURCE_H

#include "read/options.h"

/* With its parsed rows, a block stays in a core's cache. The fuzzer makes it tiny. */
#ifndef BLOCK_BYTES
#define BLOCK_BYTES (256 << 10)
#endif

enum { LONGEST_LINE_MIB = 16, LONGEST_HEAD = 64 << 20 };

typedef struct source source;

/* The path "-" is standard input. */
source *open_source(const char *path, const file_options *options);
void close_source(source *input);
/* Closes those that a stop has left open. */
void close_all_sources(void);

bool source_is_dataset(const source *input);
const char *source_name(const char *path);
/* In bytes; NaN unless it is a regular file, which can be read again. */
double source_size(const char *path);

/* The first whole lines, until the next call here. */
span source_head(source *input);
bool head_is_everything(const source *input);
/* Doubles the head. False if it is everything, or at its limit. */
bool extend_head(source *input);

/* Makes the blocks start `offset` bytes into the text. */
void start_blocks_at(source *input, size_t offset);

typedef enum block_kind { NO_BLOCK, MIDDLE_BLOCK, LAST_BLOCK, OVERLONG_BLOCK } block_kind;

/* Replaces `text` with the next whole records. */
block_kind next_block(source *input, char separator, GString *text);

/* The bytes of the file that have been read. */
double source_position(const source *input);

#endif
