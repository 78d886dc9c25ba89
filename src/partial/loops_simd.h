#include "base/vector.h"
#include "partial/loops.h"

enum { VECTORS = NF_BLOCK / NF_LANES, AHEAD = 24 };

typedef struct block {
    vec part[VECTORS];
} block;

NF_INLINE block plus(block sum, double factor, const void *values) {
    NF_UNROLL
    for (size_t k = 0; k < VECTORS; k++)
        sum.part[k] += factor * vec_load((const double *)values + k * NF_LANES);
    return sum;
}

NF_INLINE block scaled(block values, double factor) {
    NF_UNROLL
    for (size_t k = 0; k < VECTORS; k++)
        values.part[k] *= factor;
    return values;
}

NF_INLINE void store(void *to, block values) {
    NF_UNROLL
    for (size_t k = 0; k < VECTORS; k++)
        vec_store((double *)to + k * NF_LANES, values.part[k]);
}

NF_INLINE void sweep_with(const nf_effects *effects, size_t others, const double *weights,
                          const nf_lanes *given, const nf_lanes *rest, nf_lanes *first,
                          nf_lanes *out) {
    const nf_groups set = effects->set[0];
    const uint32_t *levels = effects->others;
    for (size_t level = 0; level < set.count; level++) {
        size_t begin = set.first[level], end = set.first[level + 1];
        block own = given ? plus((block){0}, 1, &given[level]) : (block){0};
        for (size_t i = begin; rest && i < end; i++)
            for (size_t s = 0; s < others; s++)
                own = plus(own, weights ? -weights[i] : -1, &rest[levels[i * others + s]]);
        own = scaled(own, 1 / effects->totals[level]);
        if (first)
            store(&first[level], own);
        for (size_t i = begin; out && i < end; i++) {
            const uint32_t *at = levels + i * others;
            block total = own;
            for (size_t s = 0; rest && s < others; s++)
                total = plus(total, 1, &rest[at[s]]);
            total = weights ? scaled(total, weights[i]) : total;
            for (size_t s = 0; s < others; s++)
                store(&out[at[s]], plus(total, 1, &out[at[s]]));
        }
    }
}

static void sweep(const nf_effects *effects, const nf_lanes *given, const nf_lanes *rest,
                  nf_lanes *first, nf_lanes *out) {
    if (effects->sets == 2 && !effects->weights)
        sweep_with(effects, 1, NULL, given, rest, first, out);
    else
        sweep_with(effects, effects->sets - 1, effects->weights, given, rest, first, out);
}

static void cross(const nf_lanes *sums, const nf_lanes *levels, size_t count, nf_lanes *products) {
    block total[NF_BLOCK] = {0};
    for (size_t level = 0; level < count; level++) {
        NF_UNROLL
        for (size_t j = 0; j < NF_BLOCK; j++)
            total[j] = plus(total[j], ((const double *)&sums[level])[j], &levels[level]);
    }
    for (size_t j = 0; j < NF_BLOCK; j++)
        store(&products[j], total[j]);
}

static void take_scores(const nf_effects *effects, const nf_lanes *levels, const double *errors,
                        const uint32_t *unit, nf_lanes *scores, size_t stride) {
    for (size_t i = 0; i < effects->rows; i++) {
        __builtin_prefetch(&levels[effects->set[0].of[NF_MIN(i + AHEAD, effects->rows - 1)]]);
        block score = plus((block){0}, 1, &scores[unit[i] * stride]);
        for (size_t s = 0; s < effects->sets; s++)
            score = plus(score, -errors[i], &levels[nf_level_of(effects, s, i)]);
        store(&scores[unit[i] * stride], score);
    }
}

const nf_effect_loops NF_PER_SET(nf_effect_loops) = {sweep, cross, take_scores};
