#define _GNU_SOURCE
#include "read/dates.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

#include "read/numbers.h"
#include "support/decimal.h"

enum { SHORTEST_DATE = 4, LONGEST_DATE = 80 };

const char YEAR_FIRST[] = "YYYY-MM-DD", TIME_OF_DAY[] = "hh:mm:ss", SERIAL_DAYS[] = "serial";

/* Points are used only with the day first. */
const char *const DATE_FORMATS[] = {
    YEAR_FIRST, TIME_OF_DAY, "%d/%m/%Y", "%m/%d/%Y",     "%d-%m-%Y",      "%m-%d-%Y",
    "%d.%m.%Y", "%d %b %Y",  "%d-%b-%Y", "%d/%b/%Y",     "%b %d, %Y",     "%b %d %Y",
    "%b %Y",    "%b-%Y",     "%m/%Y",    "%a, %d %b %Y", "%a, %b %d, %Y", "%Y%m%dT%H%M%S",
    "%d/%m/%y", "%m/%d/%y",  "%d-%m-%y", "%d.%m.%y",     "%d-%b-%y",      "%b-%y"};
const size_t DATE_FORMAT_COUNT = COUNT(DATE_FORMATS);

static inline bool take_char(span *text, char c) {
    bool found = text->start < text->end && *text->start == c;
    text->start += found;
    return found;
}

static inline bool take_digits(span *text, int fewest, int most, int *value) {
    int count = 0;
    for (*value = 0; count < most && text->start < text->end && is_digit(*text->start); count++)
        *value = 10 * *value + (*text->start++ - '0');
    return count >= fewest;
}

/* 2020-01-31, 2020/1/31, 2020.01.31, 2020-01 or 2020-Q1. */
static inline bool take_year_first(span *text, date *when) {
    if (!take_digits(text, 4, 4, &when->year) || text->start == text->end)
        return false;
    char mark = *text->start;
    bool marked = mark == '-' || mark == '/' || mark == '.';
    text->start += marked || mark == ' ';
    when->day = 1;
    if (take_char(text, 'Q')) {
        bool found = take_digits(text, 1, 1, &when->month);
        when->month = 3 * when->month - 2;
        return found;
    }
    if (!marked || !take_digits(text, 1, 2, &when->month))
        return false;
    if (text->start == text->end)
        return mark != '.';
    return take_char(text, mark) && take_digits(text, 1, 2, &when->day);
}

static bool take_formatted(span *text, const char *format, date *day, int64_t *seconds,
                           bool *zoned) {
    char copy[LONGEST_DATE + 1];
    if (span_length(*text) > LONGEST_DATE)
        return false;
    memcpy(copy, text->start, span_length(*text));
    copy[span_length(*text)] = '\0';
    struct tm parts = {.tm_year = 70, .tm_mday = 1};
    const char *rest = strptime(copy, format, &parts);
    if (!rest)
        return false;
    text->start += rest - copy;
    *day = (date){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday};
    *seconds = (parts.tm_hour * 60L + parts.tm_min) * 60 + parts.tm_sec - parts.tm_gmtoff;
    *zoned = strstr(format, "%z") != NULL;
    /* %Y also takes the 20 of 31/01/20. */
    return day->year >= 1000 && day->year <= 9999;
}

static inline int64_t take_nanoseconds(span *text) {
    if (span_length(*text) < 2 || !is_digit(text->start[1]) ||
        !(take_char(text, '.') || take_char(text, ',')))
        return 0;
    int64_t nanoseconds = 0;
    for (int64_t place = TICKS_PER_SECOND; text->start < text->end && is_digit(*text->start);) {
        place /= 10;
        nanoseconds += place * (*text->start++ - '0');
    }
    return nanoseconds;
}

static bool take_half_day(span *text, int *hour) {
    span rest = *text;
    (void)(take_char(&rest, ' ') || skip_prefix(&rest, "\u202F"));
    bool morning = skip_prefix(&rest, "AM") || skip_prefix(&rest, "am");
    if (!morning && !skip_prefix(&rest, "PM") && !skip_prefix(&rest, "pm"))
        return true;
    *text = rest;
    bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (morning ? 0 : 12);
    return valid;
}

static inline bool take_clock(span *text, int64_t *seconds, int64_t *nanoseconds) {
    int hour, minute, second = 0;
    if (!take_digits(text, 1, 2, &hour) || !take_char(text, ':') ||
        !take_digits(text, 2, 2, &minute))
        return false;
    if (take_char(text, ':')) {
        if (!take_digits(text, 2, 2, &second))
            return false;
        *nanoseconds = take_nanoseconds(text);
    }
    if (text->start < text->end && !take_half_day(text, &hour))
        return false;
    *seconds += (hour * 60L + minute) * 60 + second;
    return minute < 60 && second <= 60 && (hour < 24 || (hour == 24 && minute + second == 0));
}

/* Z, UTC, GMT, +01, +0100 or +01:00. */
static bool take_zone(span *text, int64_t *seconds) {
    take_char(text, ' ');
    bool named = take_char(text, 'Z') || skip_prefix(text, "UTC") || skip_prefix(text, "GMT");
    int sign = take_char(text, '+') ? 1 : take_char(text, '-') ? -1 : 0;
    int hours = 0, minutes = 0;
    if (sign == 0 || !take_digits(text, 2, 2, &hours))
        return named && sign == 0;
    take_char(text, ':');
    if (text->start < text->end && !take_digits(text, 2, 2, &minutes))
        return false;
    *seconds -= sign * (hours * 60L + minutes) * 60;
    return hours < 24 && minutes < 60;
}

/* What stands between a date and its time of day. */
static inline bool skip_clock_mark(span *text) {
    if (span_length(*text) > 1 && is_digit(text->start[1]))
        return take_char(text, 'T') || take_char(text, ' ');
    return skip_prefix(text, ", ") || skip_prefix(text, "  ");
}

/* A spreadsheet's count of days, which it keeps to the millisecond. Before March 1900 they differ.
 */
static bool read_serial(span text, moment *when) {
    static const double MARCH_1900 = 61, YEAR_1970 = 25569, YEAR_10000 = 2958466;
    double days;
    if (!read_number(text, DECIMAL_PLAIN, &days) && !read_number(text, DECIMAL_COMMA, &days))
        return false;
    if (!(days >= MARCH_1900 && days < YEAR_10000))
        return false;
    when->ticks =
        (tick)llround((days - YEAR_1970) * SECONDS_PER_DAY * 1000) * (TICKS_PER_SECOND / 1000);
    return true;
}

bool read_moment(span text, const char *format, moment *when) {
    date day = {1970, 1, 1};
    int64_t seconds = 0, nanoseconds = 0;
    when->zoned = false;
    if (format == SERIAL_DAYS)
        return read_serial(text, when);
    if (format == YEAR_FIRST) {
        if (!take_year_first(&text, &day))
            return false;
    } else if (format != TIME_OF_DAY) {
        if (!take_formatted(&text, format, &day, &seconds, &when->zoned))
            return false;
        /* strptime has no fractions. */
        if (format[strlen(format) - 1] == 'S')
            nanoseconds = take_nanoseconds(&text);
    }
    bool has_clock = format == TIME_OF_DAY || skip_clock_mark(&text);
    if (has_clock && !take_clock(&text, &seconds, &nanoseconds))
        return false;
    if (text.start < text.end && !(when->zoned = take_zone(&text, &seconds)))
        return false;
    if (text.start < text.end || !date_exists(day))
        return false;
    seconds += days_since_1970(day) * SECONDS_PER_DAY;
    when->ticks = (tick)seconds * TICKS_PER_SECOND + nanoseconds;
    return true;
}

const char *date_format_of(span text) {
    size_t digits = 0;
    if (span_length(text) < SHORTEST_DATE || span_length(text) > LONGEST_DATE)
        return NULL;
    for (const char *at = text.start; at < text.end; at++)
        digits += is_digit(*at);
    moment when;
    for (size_t i = 0; digits >= 2 && i < DATE_FORMAT_COUNT; i++)
        if (read_moment(text, DATE_FORMATS[i], &when))
            return DATE_FORMATS[i];
    return NULL;
}

const char DURATION_UNITS[] = "ns, us, ms, s, min, h, d, w, mo, quarter or y";

bool read_duration(const char *text, double *seconds) {
#define YEAR (365.2425 * SECONDS_PER_DAY) /* the calendar's mean */
    static const struct {
        double seconds;
        const char *names[6];
    } UNITS[] = {{1e-9, {"ns", "nanosecond", "nanoseconds"}},
                 {1e-6, {"us", "\u00B5s", "microsecond", "microseconds"}},
                 {1e-3, {"ms", "millisecond", "milliseconds"}},
                 {1, {"s", "sec", "second", "seconds"}},
                 {60, {"min", "minute", "minutes"}},
                 {3600, {"h", "hr", "hour", "hours"}},
                 {SECONDS_PER_DAY, {"d", "day", "days"}},
                 {7 * SECONDS_PER_DAY, {"w", "wk", "week", "weeks"}},
                 {YEAR / 12, {"mo", "month", "months"}},
                 {YEAR / 4, {"quarter", "quarters"}},
                 {YEAR, {"y", "yr", "year", "years"}},
                 {10 * YEAR, {"decade", "decades"}},
                 {100 * YEAR, {"century", "centuries"}}};
    span unit = span_of(text);
    double count = 1;
    if (!isalpha((unsigned char)*text))
        unit.start = read_decimal(unit.start, unit.end, '.', &count);
    if (!unit.start)
        return false;
    take_char(&unit, ' ');
    for (size_t i = 0; i < COUNT(UNITS); i++) {
        if (is_one_of(unit, UNITS[i].names)) {
            *seconds = count * UNITS[i].seconds;
            return true;
        }
    }
    return false;
}
