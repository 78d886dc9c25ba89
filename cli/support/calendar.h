/* The Gregorian calendar, and exact positions in time. */
#ifndef CLI_SUPPORT_CALENDAR_H
#define CLI_SUPPORT_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

/* Nanoseconds since 1970, or a whole number that a double cannot hold. */
__extension__ typedef __int128 tick;

#define NO_TICK (-((tick)1 << 126))
#define TICKS_PER_SECOND INT64_C(1000000000)
#define SECONDS_PER_DAY INT64_C(86400)
#define TICKS_PER_DAY (SECONDS_PER_DAY * TICKS_PER_SECOND)

typedef struct date {
    int year, month, day;
} date;

static inline bool date_exists(date when) {
    static const int DAYS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (when.month < 1 || when.month > 12 || when.day < 1)
        return false;
    if (when.month == 2 && when.day == 29)
        return when.year % 4 == 0 && (when.year % 100 != 0 || when.year % 400 == 0);
    return when.day <= DAYS[when.month - 1];
}

enum { DAYS_BEFORE_1970 = 865565 };

/* timegm takes ten times as long. Years start in March here, so that a leap day comes last and
 * every five months have 153 days; and they start 400 early, so that none is negative. */
static inline int64_t days_since_1970(date when) {
    unsigned year = (unsigned)(when.year + 400 - (when.month <= 2));
    unsigned month = (unsigned)(when.month + 9) % 12;
    unsigned days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    return (int64_t)days + when.day - 1 - DAYS_BEFORE_1970;
}

/* Its inverse. 146097 days make 400 years, and 1461 make 4. */
static inline date date_of_day(int64_t day) {
    unsigned quarters = 4 * (unsigned)(day + DAYS_BEFORE_1970) + 3;
    unsigned century = quarters / 146097, in_century = quarters % 146097 | 3;
    unsigned in_year = in_century % 1461 / 4, month = (5 * in_year + 2) / 153;
    return (date){(int)(100 * century + in_century / 1461 + (month >= 10)) - 400,
                  (int)(month + 2) % 12 + 1, (int)(in_year - (153 * month + 2) / 5) + 1};
}

/* What is left of `moment` above the multiple of `step` below it. */
static inline int64_t ticks_past(tick moment, int64_t step) {
    int64_t rest = (int64_t)(moment % step);
    return rest < 0 ? rest + step : rest;
}

#endif
