#ifndef NF_LOCAL_KEPT_TREE_H
#define NF_LOCAL_KEPT_TREE_H

#include "local/plan.h"

/* Gives the plan its tree. A fitted model builds each of its trees once, so that a prediction then
 * takes O(targets × log rows). */
nf_code nf_provide_tree(nf_run *run, nf_plan *plan, size_t leaf_rows);

#endif
