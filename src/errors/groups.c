#include "errors/groups.h"

#include <string.h>

#include "base/sort.h"
#include "errors/distinct.h"

/* Labels are mostly small whole numbers, which need only be counted. Gives the number of groups, or
 * 0 if they are not. */
static size_t count_into_groups(const double *labels, size_t n, uint32_t *of, uint32_t *members,
                                uint32_t *first) {
    uint32_t *size = members, *number = members, greatest = 0;
    for (size_t i = 0; i < n; i++) {
        if (!(labels[i] >= 0 && labels[i] < (double)n) ||
            (of[i] = (uint32_t)labels[i]) != labels[i])
            return 0;
        greatest = NF_MAX(greatest, of[i]);
    }
    memset(size, 0, (greatest + (size_t)1) * sizeof *size);
    for (size_t i = 0; i < n; i++)
        size[of[i]]++;
    uint32_t count = 0, end = 0;
    for (size_t label = 0; label <= greatest; label++)
        if (size[label])
            end += size[label], first[count] = end, number[label] = count++;
    for (size_t i = 0; i < n; i++)
        of[i] = number[of[i]];
    for (size_t i = n; i-- > 0;)
        members[--first[of[i]]] = (uint32_t)i;
    first[count] = (uint32_t)n;
    return count;
}

nf_code nf_groups_find(nf_run *run, const double *labels, size_t n, nf_groups *groups) {
    uint32_t *of, *members, *first;
    NF_NEW(run, of, n);
    NF_NEW(run, members, n);
    NF_NEW(run, first, n + 1);
    *groups =
        (nf_groups){n ? count_into_groups(labels, n, of, members, first) : 0, of, members, first};
    if (groups->count)
        return NF_OK;
    nf_block *mark = nf_mark(run);
    double *sorted;
    NF_NEW(run, sorted, n);
    NF_TRY(nf_sort(run, labels, n, sorted, members));
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        if (i == 0 || sorted[i] != sorted[i - 1])
            first[count++] = (uint32_t)i;
        of[members[i]] = (uint32_t)(count - 1);
    }
    first[count] = (uint32_t)n;
    nf_release(run, mark);
    groups->count = count;
    return NF_OK;
}

bool nf_groups_follow_x(const nf_groups *groups, size_t n) {
    bool rises = false, falls = false;
    for (size_t i = 1; i < n; i++) {
        rises |= groups->of[i] > groups->of[i - 1];
        falls |= groups->of[i] < groups->of[i - 1];
    }
    return !(rises && falls);
}

nf_code nf_effective_cluster_sizes(nf_run *run, const nf_rows *rows, const nf_groups *groups,
                                   const double *radius, double *effective_size) {
    nf_block *mark = nf_mark(run);
    double *x, *weight_before;
    NF_NEW(run, x, rows->n);
    NF_NEW(run, weight_before, rows->n + 1);
    for (size_t group = 0; group < groups->count; group++) {
        const uint32_t *members = groups->members + groups->first[group];
        size_t size = groups->first[group + 1] - groups->first[group];
        weight_before[0] = 0;
        for (size_t i = 0; i < size; i++) {
            x[i] = rows->x[members[i]] - rows->x[members[0]];
            weight_before[i + 1] = weight_before[i] + nf_weight_of(rows, members[i]);
        }
        for (size_t i = 0; i < size; i++) {
            size_t row = members[i];
            size_t begin = nf_count_below(x, size, x[i] - radius[row]);
            size_t end = nf_count_below(x, size, x[i] + radius[row]);
            double share = (weight_before[end] - weight_before[begin]) / nf_weight_of(rows, row);
            effective_size[row] = NF_MAX(1, share);
        }
    }
    nf_release(run, mark);
    return NF_OK;
}

nf_code nf_refuse_one_group(nf_run *run, const nf_groups *groups, const char *name) {
    return groups->count > 1
               ? NF_OK
               : nf_fail(run, NF_BAD_DATA,
                         "%s has only one value, so nothing shows how the errors vary", name);
}
