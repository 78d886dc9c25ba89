/* Puts the results of groups one under another. */
#ifndef NF_API_STACK_H
#define NF_API_STACK_H

#include "base/result.h"

/* Gives each table of one group's result the column "group", and adds the table "groups", whose one
 * row holds its facts and notices. A group that failed has an empty result with a notice. */
nf_code nf_label_group(nf_run *run, nf_result *result, double label);

/* Where stacked rows belong in a table of this many. No places means that they stay as they are. */
typedef struct nf_placement {
    size_t rows;
    const uint32_t *places;
} nf_placement;

typedef struct nf_stack_order {
    nf_placement of_input;   /* for the tables that follow it */
    nf_placement of_targets; /* for the first table otherwise */
} nf_stack_order;

/* Stacks labelled results, or stacks of them, into an empty one. Each is freed and set to NULL as
 * soon as it is copied. The facts that all share stay facts. */
nf_code nf_stack(nf_run *run, nf_result **parts, size_t count, nf_stack_order order,
                 nf_result *stack);

/* Rewrites the notices of a finished stack, one for each code, with the groups' names. */
nf_code nf_sum_up_groups(nf_run *run, const nf_options *options, nf_result *stack);

enum { NF_GROUP_NAME_BYTES = 80 };

/* As `group "a"`. */
void nf_name_group(const nf_options *options, double label, char name[NF_GROUP_NAME_BYTES]);

#endif
