#include "read/range.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

range range_of(const double *values, size_t count) {
    range all = EMPTY_RANGE;
    size_t i = 0;
#ifdef __SSE2__
    /* These give their second operand if the first is NaN. */
    __m128d low = _mm_set1_pd(all.low), high = _mm_set1_pd(all.high);
#pragma GCC unroll 8
    for (; i < count - count % 2; i += 2) {
        low = _mm_min_pd(_mm_loadu_pd(values + i), low);
        high = _mm_max_pd(_mm_loadu_pd(values + i), high);
    }
    all = joined((range){low[0], high[0]}, (range){low[1], high[1]});
#endif
    for (; i < count; i++) {
        all.low = values[i] < all.low ? values[i] : all.low;
        all.high = values[i] > all.high ? values[i] : all.high;
    }
    return all;
}
