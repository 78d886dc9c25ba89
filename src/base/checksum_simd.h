/* Σ hash(bits, position) mod 2^64, which is the same however a column is cut up. */
#include "base/checksum.h"
#include "base/vector.h"

typedef uint64_t uvec __attribute__((vector_size(8 * NF_LANES)));

/* Adds the product of a word's two halves to it, the widest that every processor has in vectors.
 * Different low halves, or different high halves, give different words. */
NF_INLINE uvec stir(uvec word) {
#if NF_LANES == 8
    return word + (uvec)_mm512_mul_epu32((__m512i)word, (__m512i)(word >> 32));
#elif NF_LANES == 4
    return word + (uvec)_mm256_mul_epu32((__m256i)word, (__m256i)(word >> 32));
#elif defined(__x86_64__)
    return word + (uvec)_mm_mul_epu32((__m128i)word, (__m128i)(word >> 32));
#else
    return word + (word & UINT32_MAX) * (word >> 32);
#endif
}

uint64_t NF_PER_SET(nf_sum_of_hashes)(const double *values, size_t begin, size_t end) {
    const uint64_t step = 0x9e3779b97f4a7c15U;
    uvec keys, sums = {0};
    for (size_t lane = 0; lane < NF_LANES; lane++)
        keys[lane] = (begin + lane + 1) * step;
    size_t i = begin;
    /* Stirred twice: once is linear in the position, and lets a few edits cancel. */
    NF_UNROLL_FEW
    for (; i + NF_LANES <= end; i += NF_LANES, keys += NF_LANES * step) {
        __builtin_prefetch(values + i + NF_CACHED_ROWS);
        sums += stir(stir((uvec)vec_load(values + i) + keys));
    }
    uvec last = stir(stir((uvec)vec_load_some(values + i, end - i, 0) + keys));
    uint64_t sum = 0;
    for (size_t lane = 0; lane < NF_LANES; lane++)
        sum += sums[lane] + (i + lane < end ? last[lane] : 0);
    return sum;
}
