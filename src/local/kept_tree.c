#include "local/kept_tree.h"

#include "base/memo.h"
#include "local/tree.h"

typedef struct request {
    const nf_plan *plan;
    size_t leaf_rows;
} request;

static nf_code build(nf_run *run, const void *context, void *tree) {
    const request *asked = context;
    nf_plan plan = *asked->plan;
    NF_TRY(nf_tree_allocate(run, &plan, asked->leaf_rows));
    *(nf_tree *)tree = plan.tree;
    return nf_tree_build(run, &plan);
}

nf_code nf_provide_tree(nf_run *run, nf_plan *plan, size_t leaf_rows) {
    const nf_local_job *job = &plan->job;
    const nf_rows *rows = &job->rows;
    size_t kinds = 0; /* of the channels, as digits */
    for (size_t i = 0; i < plan->channel_count; i++)
        kinds = 4 * kinds + (size_t)plan->channels[i].power + plan->channels[i].centred * (size_t)2;
    nf_derivation how = {build,
                         &(request){plan, leaf_rows},
                         {rows->x, rows->w, rows->responses ? rows->y : NULL, rows->square_share,
                          plan->variance_channel[0] ? job->row_variance[0] : NULL,
                          plan->variance_channel[1] ? job->row_variance[1] : NULL},
                         {(double)rows->n, (double)plan->tree.quadrature_nodes, (double)kinds}};
    double *from_moments = plan->tree.from_moments; /* which is this plan's own */
    NF_TRY(nf_derive(run, &how, &plan->tree, sizeof plan->tree));
    plan->tree.from_moments = from_moments;
    return NF_OK;
}
