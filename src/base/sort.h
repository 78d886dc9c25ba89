#ifndef NF_BASE_SORT_H
#define NF_BASE_SORT_H

#include "base/run.h"

/* Sorts keys, none of them NaN, into another array; order[i] is where sorted[i] came
 * from. Equal keys keep their order. Linear time on any smooth distribution. */
nf_code nf_sort(nf_run *run, const double *keys, size_t count, double *sorted, uint32_t *order);

/* to[i] = from[order[i]], or from[i] if there is no order. */
nf_code nf_gather(nf_run *run, const double *from, const uint32_t *order, size_t count, double *to);

/* The value that sorting would put at `rank`, in linear time. Reorders the values
 * so that none before it is greater and none after it is less. */
double nf_select(double *values, size_t count, size_t rank);

/* The middle value, or the mean of the middle two. Reorders the values. */
double nf_median(double *values, size_t count);

/* The median of the absolute values, none of them NaN. */
nf_code nf_median_size(nf_run *run, const double *values, size_t count, double *median);

/* How many of the ascending values are below `key`. */
static inline size_t nf_count_below(const double *sorted, size_t count, double key) {
    size_t begin = 0;
    while (count > 1) {
        size_t half = count / 2;
        begin += sorted[begin + half - 1] < key ? half : 0;
        count -= half;
    }
    return begin + (count && sorted[begin] < key);
}

/* How many of them are at most `key`. */
static inline size_t nf_count_up_to(const double *sorted, size_t count, double key) {
    size_t begin = 0;
    for (; count > 1; count -= count / 2)
        begin += sorted[begin + count / 2 - 1] <= key ? count / 2 : 0;
    return begin + (count && sorted[begin] <= key);
}

#endif
