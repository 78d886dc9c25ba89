/* The least and the greatest of some numbers. */
#ifndef CLI_READ_RANGE_H
#define CLI_READ_RANGE_H

#include <math.h>
#include <stddef.h>

typedef struct range {
    double low, high;
} range;

#define EMPTY_RANGE                                                                                \
    { INFINITY, -INFINITY }

static inline range joined(range a, range b) {
    return (range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

/* NaN does not count. */
range range_of(const double *values, size_t count);

#endif
