/* A small seeded generator (SplitMix64; Steele, Lea and Flood 2014). */
#ifndef NF_BASE_RANDOM_H
#define NF_BASE_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct nf_random {
    uint64_t state; /* any seed */
} nf_random;

static inline uint64_t nf_random_bits(nf_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Strictly between 0 and 1. */
static inline double nf_random_uniform(nf_random *random) {
    return ((double)(nf_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

static inline double nf_random_normal(nf_random *random) {
    double radius = sqrt(-2 * log(nf_random_uniform(random)));
    return radius * cos(2 * M_PI * nf_random_uniform(random));
}

#endif
