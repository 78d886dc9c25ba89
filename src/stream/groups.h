/* The groups of an accumulator that takes `by`. A small group keeps its rows, which take less
 * room than sums would, and needs no pass but the first. A large one has an accumulator. */
#ifndef NF_STREAM_GROUPS_H
#define NF_STREAM_GROUPS_H

#include "stream/buffer.h"

typedef struct nf_stream_group {
    double label;
    double input_rows; /* while it is small */
    nf_buffer rows;    /* the same */
    nf_accumulator *sums;
    nf_buffer failure; /* an nf_error in place of the sums, if it cannot be fitted */
} nf_stream_group;

enum { NF_FAILURE_LENGTH = sizeof(nf_error) / sizeof(double) };

/* In the order in which they first came. It starts as {0}. */
typedef struct nf_stream_groups {
    nf_stream_group *each;
    size_t count, capacity;
    uint32_t *slots; /* a hash table of twice that capacity: 1 + the place of a label, or 0 */
} nf_stream_groups;

/* The place of a label; the count if it is not there. */
size_t nf_find_group(const nf_stream_groups *groups, double label);

/* Adds an empty group, with a label that is not there yet. The others may move. */
nf_code nf_append_group(nf_run *run, nf_stream_groups *groups, double label);

void nf_free_groups(nf_stream_groups *groups);

/* Whether the current pass has a use for them. */
bool nf_group_takes_rows(const nf_accumulator *whole, const nf_stream_group *group);

/* Each is for a group that takes rows, and may run beside those for other groups. */
nf_code nf_add_to_group(nf_run *run, const nf_accumulator *whole, nf_stream_group *group,
                        const nf_data *data);
nf_code nf_merge_group(nf_run *run, const nf_accumulator *whole, nf_stream_group *into,
                       const nf_stream_group *from);

#endif
