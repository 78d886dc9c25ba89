#include "base/scan.h"

#include "base/parallel.h"
#include "base/vector.h"

enum { SHARES = 32, LEAST_SHARE = 1 << 16, STRIDE = 4 * NF_LANES };

/* Unsorted values give themselves away at once. */
bool nf_is_ascending(const double *values, size_t count) {
    size_t i = 1;
    for (; i + STRIDE <= count; i += STRIDE) {
        ivec ordered = ~(ivec){0};
        NF_UNROLL
        for (size_t j = i; j < i + STRIDE; j += NF_LANES)
            ordered &= vec_load(values + j - 1) <= vec_load(values + j);
        if (vec_bits(ordered) != NF_ALL_LANES)
            return false;
    }
    while (i < count && values[i - 1] <= values[i])
        i++;
    return i >= count;
}

nf_scan nf_scan_block(const double *values, size_t count) {
    /* A sum of value × 0 turns NaN at the first value that is not finite. */
    vec least = vec_all(INFINITY), greatest = -least, zeros = {0};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        vec low = vec_all(INFINITY), high = -low, zero = {0};
        NF_UNROLL
        for (size_t j = i; j < i + STRIDE; j += NF_LANES) {
            vec value = vec_load(values + j);
            low = vec_min(value, low);
            high = vec_max(value, high);
            zero += value * 0;
        }
        least = vec_min(low, least);
        greatest = vec_max(high, greatest);
        zeros += zero;
    }
    for (; i < count; i++) {
        least = vec_min(vec_all(values[i]), least);
        greatest = vec_max(vec_all(values[i]), greatest);
        zeros += values[i] * 0;
    }
    return (nf_scan){vec_least(least), vec_greatest(greatest), vec_sum(zeros) == 0,
                     nf_is_ascending(values, count)};
}

typedef struct scan_job {
    const double *values;
    size_t count, share;
    nf_scan parts[SHARES];
} scan_job;

static nf_code scan_share(nf_run *worker, void *context, size_t chunk) {
    (void)worker;
    scan_job *job = context;
    nf_range range = nf_chunk(job->count, job->share, chunk);
    /* Shares overlap by one value, so that the order is checked across them. */
    range.begin -= chunk > 0;
    job->parts[chunk] = nf_scan_block(job->values + range.begin, range.end - range.begin);
    return NF_OK;
}

nf_code nf_scan_column(nf_run *run, const double *values, size_t count, nf_scan *scan) {
    scan_job job = {.values = values, .count = count, .share = LEAST_SHARE + count / SHARES};
    size_t chunks = nf_chunk_count(count, job.share);
    NF_TRY(nf_parallel(run, chunks, 0.4 * (double)count, scan_share, &job));
    *scan = (nf_scan){INFINITY, -INFINITY, true, true};
    for (const nf_scan *part = job.parts; part < job.parts + chunks; part++)
        *scan = (nf_scan){NF_MIN(scan->least, part->least), NF_MAX(scan->greatest, part->greatest),
                          scan->finite && part->finite, scan->ascending && part->ascending};
    return NF_OK;
}
