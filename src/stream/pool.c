#include "stream/pool.h"

#include "base/sort.h"

nf_code nf_pool_ties(nf_run *run, nf_buffer *groups) {
    nf_block *mark = nf_mark(run);
    size_t count = 0, distinct = 0;
    nf_pooled *self = nf_pooled_in(groups, &count), *pooled = NULL;
    double *x = NULL;
    uint32_t *order = NULL;
    if (count > NF_MAX_ROWS)
        return nf_fail(run, NF_NO_MEMORY, "the windows that need their rows hold too many");
    NF_NEW(run, x, 2 * count);
    NF_NEW(run, order, count);
    NF_NEW(run, pooled, count);
    for (size_t i = 0; i < count; i++)
        x[i] = self[i].x;
    NF_TRY(nf_sort(run, x, count, x + count, order));
    for (size_t i = 0; i < count; i++) {
        if (distinct && pooled[distinct - 1].x == self[order[i]].x)
            nf_pooled_merge(&pooled[distinct - 1], self[order[i]]);
        else
            pooled[distinct++] = self[order[i]];
    }
    groups->count = 0;
    NF_TRY(nf_buffer_append(run, groups, pooled, distinct * NF_POOLED_LENGTH));
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_rows_of_pool(nf_run *run, const nf_buffer *groups, nf_rows *rows) {
    size_t count = 0;
    const nf_pooled *self = nf_pooled_in(groups, &count);
    double *x = NULL, heaviest = 0;
    NF_NEW(run, x, 4 * count);
    double *y = x + count, *w = y + count, *share = w + count;
    for (size_t i = 0; i < count; i++)
        heaviest = NF_MAX(heaviest, self[i].weight);
    for (size_t i = 0; i < count; i++) {
        x[i] = self[i].x;
        y[i] = self[i].y + self[i].y_sum / self[i].weight;
        w[i] = self[i].weight / heaviest;
        share[i] = self[i].squares / self[i].weight / self[i].weight;
    }
    *rows = (nf_rows){count, x, w, y, 1, .square_share = share};
    return NF_OK;
}
