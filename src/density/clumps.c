#include "density/clumps.h"

#include "errors/distinct.h"
#include "smooth/sample.h"

/* Untied rows are clumped until there are about this many clumps. */
enum { ENOUGH_CLUMPS = 16384 };

void nf_total_clumps(nf_clumps *clumps) {
    clumps->rows = clumps->weight = clumps->squared_weight = 0;
    for (const nf_clump *each = clumps->items; each < clumps->items + clumps->count; each++) {
        clumps->rows += each->rows;
        clumps->weight += each->weight, clumps->squared_weight += each->squared_weight;
    }
}

static size_t end_of_ties(const nf_rows *rows, size_t row) {
    size_t end = row + 1;
    while (end < rows->n && rows->x[end] == rows->x[row])
        end++;
    return end;
}

/* Gives the number of clumps, and only that if `items` is NULL. The sparse tails stay apart. */
static size_t clump_rows(const nf_rows *rows, nf_clump *items) {
    size_t count = 0, size = rows->n / ENOUGH_CLUMPS;
    for (size_t begin = 0, end; begin < rows->n; begin = end, count++) {
        size_t most = NF_MIN(size, NF_MIN(begin, rows->n - begin) / 16);
        size_t tied = (end = end_of_ties(rows, begin)) - begin;
        for (size_t next; end < rows->n && (next = end_of_ties(rows, end)) - begin <= most;)
            end = next;
        if (!items)
            continue;
        nf_clump *clump = &items[count];
        *clump = (nf_clump){rows->x[begin], rows->x[end - 1], .rows = (double)(end - begin),
                            .tied = (double)tied};
        for (size_t row = begin; row < end; row++) {
            double w = nf_weight_of(rows, row);
            clump->weight += w, clump->squared_weight += w * w;
        }
    }
    return count;
}

nf_code nf_clumps_by_sorting(nf_run *run, const nf_data *data, nf_clumps *clumps) {
    nf_sample sample;
    NF_TRY(nf_sample_prepare(run, data, &sample));
    *clumps = (nf_clumps){clump_rows(&sample.rows, NULL), .points = sample.rows};
    NF_NEW(run, clumps->items, clumps->count);
    clump_rows(&sample.rows, clumps->items);
    nf_total_clumps(clumps);
    return NF_OK;
}

size_t nf_clump_from(const nf_clumps *clumps, double x) {
    size_t begin = 0, end = clumps->count;
    while (begin < end) {
        size_t middle = begin + (end - begin) / 2;
        if (clumps->items[middle].greatest < x)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

double nf_distance_to_rows(const nf_clumps *clumps, double x, double rows) {
    const nf_clump *items = clumps->items;
    size_t end = nf_clump_from(clumps, x), begin = end;
    double distance = 0;
    while (rows > 0 && end - begin < clumps->count) {
        double left = begin ? x - items[begin - 1].right : INFINITY;
        double right = end < clumps->count ? items[end].left - x : INFINITY;
        const nf_clump *next = &items[left < right ? --begin : end++];
        distance = fmax(distance, fmax(NF_MIN(left, right), (next->right - next->left) / 2));
        rows -= next->rows;
    }
    return distance;
}
