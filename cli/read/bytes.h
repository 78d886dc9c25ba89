/* Looks at many bytes of text at once. */
#ifndef CLI_READ_BYTES_H
#define CLI_READ_BYTES_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    STRIDE = 16,
    PADDING = 3 * STRIDE /* readable bytes after a head or block, the first a line end */
};

/* A bit for each of the next STRIDE bytes that lies from `least` to `greatest`, both ASCII. */
static inline unsigned places_between(const char *at, char least, char greatest) {
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    if (least == greatest)
        return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(least)));
    return (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(bytes, _mm_set1_epi8((char)(least - 1))) &
                                       _mm_cmplt_epi8(bytes, _mm_set1_epi8((char)(greatest + 1))));
#else
    unsigned places = 0;
    for (int i = 0; i < STRIDE; i++)
        places |= (unsigned)(at[i] >= least && at[i] <= greatest) << i;
    return places;
#endif
}

static inline unsigned places_of(const char *at, char wanted) {
    return places_between(at, wanted, wanted);
}

#endif
