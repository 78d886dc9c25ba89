/* What the ending of a file's name promises to other programs. */
#ifndef CLI_WRITE_ENDINGS_H
#define CLI_WRITE_ENDINGS_H

#include "support/text.h"

/* The endings have no point, and end in NULL. The path may be NULL. */
bool has_ending(const char *path, const char *const *endings);

/* Stops if the name, which may be NULL, promises a format that -o cannot write. */
void check_output_name(const char *path);

#endif
