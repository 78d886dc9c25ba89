/* Takes the rows of some groups out of the data or out of a result. */
#ifndef CLI_PARTS_H
#define CLI_PARTS_H

#include "nearfit.h"

static inline size_t size_of_value(nf_type type) {
    return type == NF_REAL ? sizeof(double) : type == NF_TEXT ? sizeof(char *) : sizeof(int32_t);
}

/* The rows of each part, in their order. Part i has those from first[i] up to first[i + 1]. */
typedef struct partition {
    size_t count;
    size_t *rows, *first;
} partition;

/* Into runs of so many groups, by the group of each row. */
partition partition_rows(const double *group, size_t rows, size_t groups, size_t groups_per_part);

/* A copy, which free_data frees. */
nf_data part_of_data(const nf_data *data, partition parts, size_t part);
void free_data(const nf_data *data);

/* Of a row of the table "groups". */
bool has_result(const nf_table *groups, size_t group);

/* The tables and facts that each group would have had alone; none if it has no result. */
nf_result *unstack(const nf_result *stack);

#endif
