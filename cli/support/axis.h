/* How the values of a predictor become the doubles that are fitted. Dates and huge whole numbers
 * are counted from an origin among the data, so that their differences stay exact. */
#ifndef CLI_SUPPORT_AXIS_H
#define CLI_SUPPORT_AXIS_H

#include "support/calendar.h"

typedef enum axis_kind {
    AXIS_NUMBER,
    AXIS_WHOLE,
    AXIS_DATE, /* in days */
    AXIS_TIME, /* in seconds */
    AXIS_CLOCK /* times of day, in seconds */
} axis_kind;

typedef struct axis {
    axis_kind kind;
    tick origin;
    bool zoned; /* the times name their zones, and are counted in UTC */
} axis;

static inline bool is_temporal(const axis *scale) {
    return scale->kind >= AXIS_DATE;
}

static inline double ticks_per_unit(const axis *scale) {
    if (!is_temporal(scale))
        return 1;
    return scale->kind == AXIS_DATE ? (double)TICKS_PER_DAY : (double)TICKS_PER_SECOND;
}

/* 0 for numbers. */
static inline double seconds_per_unit(const axis *scale) {
    return is_temporal(scale) ? ticks_per_unit(scale) / TICKS_PER_SECOND : 0;
}

static inline double position_on(const axis *scale, tick exact) {
    tick offset = exact - scale->origin;
    /* The processor converts 64 bits by itself. */
    double ticks = offset == (int64_t)offset ? (double)(int64_t)offset : (double)offset;
    return ticks / ticks_per_unit(scale);
}

#endif
