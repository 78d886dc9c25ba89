/* A distribution sort. Rows are dealt into buckets that fit the cache; within a
 * bucket, keys are cut to some 20 bits and sorted by two counting passes; the few
 * that still collide are sorted again on their own range. */
#include "base/sort.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/scan.h"

enum {
    FEW = 24,          /* sorted by insertion */
    DIGIT_BITS = 11,   /* most bits in one counting pass */
    LINEAR_DEPTHS = 2, /* deeper down, keys are cut by their bits, which bounds the depth */
    BUCKET_ROWS = 2048,
    MOST_BUCKETS = 1024,
    LEAST_TO_DEAL = 16384,
    MOST_SHARES = 32,
    LEAST_SHARE = 32768,
    SAMPLES = 512
};

/* Keys with their origins, and room for two items each. An item is a cut key above an index. */
typedef struct segment {
    double *keys;
    uint32_t *order;
    uint64_t *items, *spare;
    size_t count;
} segment;

static void insertion_sort(segment part) {
    for (size_t i = 1; i < part.count; i++) {
        double key = part.keys[i];
        uint32_t origin = part.order[i];
        size_t j = i;
        for (; j > 0 && part.keys[j - 1] > key; j--) {
            part.keys[j] = part.keys[j - 1];
            part.order[j] = part.order[j - 1];
        }
        part.keys[j] = key;
        part.order[j] = origin;
    }
}

/* Unsigned numbers in the order of the doubles, with -0 as 0. */
static uint64_t ordered_bits(double key) {
    uint64_t bits = 0;
    key += 0.0;
    memcpy(&bits, &key, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static void cut_keys(segment part, const double *keys, nf_scan scan, int bits, bool linear) {
    double scale = (double)((1 << bits) - 1) / (scan.greatest - scan.least);
    if (linear && isnormal(scale)) {
        for (size_t i = 0; i < part.count; i++)
            part.items[i] = (uint64_t)(int64_t)((keys[i] - scan.least) * scale) << 32 | i;
        return;
    }
    uint64_t least = ordered_bits(scan.least);
    int width = 64 - __builtin_clzll(ordered_bits(scan.greatest) - least);
    int shift = NF_MAX(width - bits, 0);
    for (size_t i = 0; i < part.count; i++)
        part.items[i] = (ordered_bits(keys[i]) - least) >> shift << 32 | i;
}

static void sort_items(segment part, int digit_bits) {
    uint32_t low[1 << DIGIT_BITS], high[1 << DIGIT_BITS];
    size_t digits = (size_t)1 << digit_bits, mask = digits - 1;
    int high_shift = 32 + digit_bits;
    memset(low, 0, digits * sizeof *low);
    memset(high, 0, digits * sizeof *high);
    for (size_t i = 0; i < part.count; i++) {
        low[part.items[i] >> 32 & mask]++;
        high[part.items[i] >> high_shift]++;
    }
    uint32_t low_start = 0, high_start = 0;
    for (size_t digit = 0; digit < digits; digit++) {
        uint32_t in_low = low[digit], in_high = high[digit];
        low[digit] = low_start;
        high[digit] = high_start;
        low_start += in_low;
        high_start += in_high;
    }
    for (size_t i = 0; i < part.count; i++) {
        uint64_t item = part.items[i];
        part.spare[low[item >> 32 & mask]++] = item;
    }
    for (size_t i = 0; i < part.count; i++) {
        uint64_t item = part.spare[i];
        part.items[high[item >> high_shift]++] = item;
    }
}

/* Puts keys and origins in the order of the items. */
static void follow_items(segment part, const double *keys) {
    if (keys != part.keys) {
        for (size_t i = 0; i < part.count; i++)
            part.keys[i] = keys[part.order[i] = (uint32_t)part.items[i]];
        return;
    }
    memcpy(part.spare, part.keys, part.count * sizeof *part.keys);
    for (size_t i = 0; i < part.count; i++)
        memcpy(&part.keys[i], &part.spare[(uint32_t)part.items[i]], sizeof *part.keys);
    const char *origins = memcpy(part.spare, part.order, part.count * sizeof *part.order);
    for (size_t i = 0; i < part.count; i++)
        memcpy(&part.order[i], origins + (uint32_t)part.items[i] * sizeof *part.order,
               sizeof *part.order);
}

/* `keys` are the segment's own, or else those that it is to be filled from. */
static void sort_segment(segment part, const double *keys, int depth) {
    nf_scan scan = part.count > FEW ? nf_scan_block(keys, part.count) : (nf_scan){0};
    if (part.count <= FEW || scan.ascending) {
        for (size_t i = 0; keys != part.keys && i < part.count; i++)
            part.keys[i] = keys[part.order[i] = (uint32_t)i];
        if (!scan.ascending)
            insertion_sort(part);
        return;
    }
    /* About 128 codes for each key, so that collisions are rare. */
    int digit_bits = NF_MIN((64 - __builtin_clzll(part.count) + 7) / 2, DIGIT_BITS);
    cut_keys(part, keys, scan, 2 * digit_bits, depth < LINEAR_DEPTHS);
    sort_items(part, digit_bits);
    follow_items(part, keys);
    for (size_t i = 1; i < part.count; i++) {
        if (part.keys[i - 1] <= part.keys[i])
            continue;
        uint64_t code = part.items[i] >> 32;
        size_t begin = i - 1;
        while (begin > 0 && part.items[begin - 1] >> 32 == code)
            begin--;
        while (i + 1 < part.count && part.items[i + 1] >> 32 == code)
            i++;
        sort_segment((segment){part.keys + begin, part.order + begin, part.items + begin,
                               part.spare + begin, i + 1 - begin},
                     part.keys + begin, depth + 1);
        part.items[i] = code << 32; /* the inner sort used it */
    }
}

static nf_code sort_whole(nf_run *run, const double *keys, size_t count, double *sorted,
                          uint32_t *order) {
    nf_block *mark = nf_mark(run);
    segment part = {.keys = sorted, .order = order, .count = count};
    NF_NEW(run, part.items, 2 * count);
    part.spare = part.items + count;
    sort_segment(part, keys, 0);
    nf_release(run, mark);
    return NF_OK;
}

typedef struct deal {
    const double *keys;
    size_t count, share, shares, buckets;
    double least, scale;
    uint32_t *next; /* shares × buckets: first counts, then where each share writes */
    double *sorted;
    uint32_t *order;
} deal;

static inline size_t bucket_of(double key, double least, double scale, double last) {
    double place = (key - least) * scale;
    place = place > 0 ? place : 0;
    return (size_t)(int64_t)(place < last ? place : last);
}

/* The buckets span a sample less its extremes, so that long tails do not empty them. */
static nf_code lay_out_buckets(nf_run *run, deal *job) {
    double sample[SAMPLES];
    uint32_t unused[SAMPLES] = {0};
    for (size_t i = 0; i < SAMPLES; i++)
        sample[i] = job->keys[i * (job->count - 1) / (SAMPLES - 1)];
    NF_TRY(sort_whole(run, sample, SAMPLES, sample, unused));
    job->least = sample[1];
    job->scale = (double)job->buckets / (sample[SAMPLES - 2] - sample[1]);
    return NF_OK;
}

static nf_code count_share(nf_run *worker, void *context, size_t share) {
    (void)worker;
    const deal job = *(deal *)context;
    uint32_t *counts = memset(job.next + share * job.buckets, 0, job.buckets * sizeof *counts);
    nf_range range = nf_chunk(job.count, job.share, share);
    for (size_t i = range.begin; i < range.end; i++)
        counts[bucket_of(job.keys[i], job.least, job.scale, (double)(job.buckets - 1))]++;
    return NF_OK;
}

static nf_code deal_share(nf_run *worker, void *context, size_t share) {
    (void)worker;
    const deal job = *(deal *)context;
    uint32_t *next = job.next + share * job.buckets;
    nf_range range = nf_chunk(job.count, job.share, share);
    for (size_t i = range.begin; i < range.end; i++) {
        double key = job.keys[i];
        uint32_t place = next[bucket_of(key, job.least, job.scale, (double)(job.buckets - 1))]++;
        job.sorted[place] = key;
        job.order[place] = (uint32_t)i;
    }
    return NF_OK;
}

static nf_code sort_bucket(nf_run *worker, void *context, size_t bucket) {
    const deal *job = context;
    const uint32_t *ends = job->next + (job->shares - 1) * job->buckets;
    size_t begin = bucket ? ends[bucket - 1] : 0;
    return sort_whole(worker, job->sorted + begin, ends[bucket] - begin, job->sorted + begin,
                      job->order + begin);
}

nf_code nf_sort(nf_run *run, const double *keys, size_t count, double *sorted, uint32_t *order) {
    if (count < LEAST_TO_DEAL)
        return sort_whole(run, keys, count, sorted, order);
    deal job = {.keys = keys,
                .count = count,
                .share = LEAST_SHARE + count / MOST_SHARES,
                .buckets = NF_MIN(count / BUCKET_ROWS, MOST_BUCKETS),
                .sorted = sorted,
                .order = order};
    job.shares = nf_chunk_count(count, job.share);
    nf_block *mark = nf_mark(run);
    NF_NEW(run, job.next, job.shares * job.buckets);
    NF_TRY(lay_out_buckets(run, &job));
    NF_TRY(nf_parallel(run, job.shares, (double)count, count_share, &job));
    uint32_t start = 0;
    for (size_t bucket = 0; bucket < job.buckets; bucket++) {
        for (size_t share = 0; share < job.shares; share++) {
            uint32_t rows = job.next[share * job.buckets + bucket];
            job.next[share * job.buckets + bucket] = start;
            start += rows;
        }
    }
    NF_TRY(nf_parallel(run, job.shares, 3.0 * (double)count, deal_share, &job));
    NF_TRY(nf_parallel(run, job.buckets, 5.0 * (double)count, sort_bucket, &job));
    nf_release(run, mark);
    return NF_OK;
}
