/* The labels in the columns of --by, as the numbers that the library takes, and back. */
#ifndef CLI_GROUPING_H
#define CLI_GROUPING_H

#include "read/frame.h"

/* Groups are numbered from 0, in the order in which they first come. */
typedef struct grouping {
    size_t first_field, field_count;
    const labels *of_fields; /* shared by every frame whose rows are numbered */
    labels combinations;     /* with several fields, their labels' numbers spell a label */
    GPtrArray **texts;       /* for each field, the label of each group */
    GString *scratch;
} grouping;

grouping *new_grouping(const frame *rows, role by);

/* From this row on, puts each one's group in place of its first label. */
void number_groups(grouping *groups, const frame *rows, size_t first);

/* Numbers the groups anew, in the order of their labels. A row with a missing label gets NaN. */
void sort_groups(grouping *groups, const frame *rows, const file_options *options);

static inline size_t group_count(const grouping *groups) {
    return groups->texts[0]->len;
}

/* An nf_group_namer whose context is a grouping: the labels, joined by commas. */
const char *name_group(void *context, double number);

#endif
