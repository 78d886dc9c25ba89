#include "local/kept_tree.h"

#include <string.h>

#include "base/memo.h"
#include "local/tree.h"

/* All that the nodes depend on. It has no padding. */
typedef struct tree_key {
    const double *x, *w, *values[NF_MOST_CHANNELS];
    size_t rows, points, channels, responses;
} tree_key;

static bool find_key(const nf_run *run, const nf_plan *plan, tree_key *key) {
    const nf_rows *rows = &plan->job.rows;
    *key = (tree_key){
        rows->x,        rows->w, {0}, rows->n, plan->tree.quadrature_nodes, plan->channel_count,
        rows->responses};
    bool lasts = nf_is_remembered(run, rows->x) && nf_is_remembered(run, rows->w);
    for (size_t i = 0; lasts && i < plan->channel_count; i++) {
        key->values[i] = plan->channels[i].values;
        lasts = nf_is_remembered(run, key->values[i]);
    }
    return lasts;
}

static nf_code build_to_keep(nf_run *run, nf_run *owner, nf_plan *plan, size_t leaf_rows,
                             nf_tree **kept) {
    NF_NEW(owner, *kept, 1);
    NF_TRY(nf_tree_allocate(owner, plan, leaf_rows));
    **kept = plan->tree;
    nf_code code = nf_tree_build(run, plan);
    owner->error = run->error;
    return code;
}

nf_code nf_provide_tree(nf_run *run, nf_plan *plan, size_t leaf_rows) {
    tree_key key;
    if (!find_key(run, plan, &key)) {
        NF_TRY(nf_tree_allocate(run, plan, leaf_rows));
        return nf_tree_build(run, plan);
    }
    const nf_tree *found = nf_find_derived(run, &key, sizeof key);
    if (found) {
        plan->tree.leaf_rows = found->leaf_rows, plan->tree.leaves = found->leaves;
        memcpy(plan->tree.level, found->level, sizeof found->level);
        return NF_OK;
    }
    nf_run owner = {0};
    nf_tree *kept = NULL;
    nf_code code = build_to_keep(run, &owner, plan, leaf_rows, &kept);
    return code == NF_OK ? nf_file_derived(run, &key, sizeof key, kept, &owner)
                         : nf_run_end(&owner, code, &run->error);
}
