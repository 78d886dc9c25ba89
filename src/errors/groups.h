/* Rows whose errors move together: the clusters of a sample, or the periods of a series. */
#ifndef NF_ERRORS_GROUPS_H
#define NF_ERRORS_GROUPS_H

#include "local/local.h"

/* Groups are numbered in ascending order of their labels. */
typedef struct nf_groups {
    size_t count;
    const uint32_t *of;      /* the group of each row */
    const uint32_t *members; /* the rows, group by group, ascending within each */
    const uint32_t *first;   /* where each group starts in members, then the row count */
} nf_groups;

/* Rows with equal labels, none of them NaN, form a group. */
nf_code nf_groups_find(nf_run *run, const double *labels, size_t n, nf_groups *groups);

/* `name` is that of the labels' column. */
nf_code nf_refuse_one_group(nf_run *run, const nf_groups *groups, const char *name);

/* True if the groups' order is that of x, or its reverse. */
bool nf_groups_follow_x(const nf_groups *groups, size_t n);

/* For each row, the weight of its group's rows within `radius[row]` of it, in units of its own
 * weight. A fit follows a group's shared error that many times as closely as one row's. */
nf_code nf_effective_cluster_sizes(nf_run *run, const nf_rows *rows, const nf_groups *groups,
                                   const double *radius, double *effective_size);

#endif
