/* Turns a fuzzer's bytes into the columns and options of a call. */
#ifndef FUZZ_CHOICES_H
#define FUZZ_CHOICES_H

#include "nearfit.h"

enum { MOST_BLOCKS = 32 };

typedef struct choices {
    const uint8_t *bytes; /* once they run out, every choice is 0 */
    size_t left;
    double *blocks[MOST_BLOCKS]; /* each of its exact size, so that ASan sees where it ends */
    size_t block_count;
    char story[2048]; /* what was chosen, to print beside a fault */
} choices;

/* From 0 to count - 1, for a count up to 256. */
size_t choose(choices *from, size_t count);

void tell(choices *from, const char *format, ...) __attribute__((format(printf, 2, 3)));

const double *choose_columns(choices *from, const char *name, size_t rows, size_t width);
nf_data choose_data(choices *from, size_t rows);

/* Adds any of covariates, fixed effects, clusters in one or two ways, and groups. */
void choose_controls(choices *from, bool needs_groups, nf_data *data);

/* `command` is one NF_FOR_ bit. */
nf_options choose_options(choices *from, unsigned command, const nf_data *data);

void free_choices(choices *from);

#endif
