#include "read/dates.h"

#include <math.h>

#include "read/date_format.h"
#include "read/digits.h"
#include "read/numbers.h"
#include "support/decimal.h"

enum { SHORTEST_DATE = 4 };

const char YEAR_FIRST[] = "YYYY-MM-DD", TIME_OF_DAY[] = "hh:mm:ss", SERIAL_DAYS[] = "serial",
           MONTHS_AS_DECIMALS[] = "%Y.%m";

/* Points are used only with the day first. */
const char *const DATE_FORMATS[] = {
    YEAR_FIRST, TIME_OF_DAY, "%d/%m/%Y", "%m/%d/%Y",     "%d-%m-%Y",      "%m-%d-%Y",
    "%d.%m.%Y", "%d %b %Y",  "%d-%b-%Y", "%d/%b/%Y",     "%b %d, %Y",     "%b %d %Y",
    "%b %Y",    "%b-%Y",     "%m/%Y",    "%a, %d %b %Y", "%a, %b %d, %Y", "%Y%m%dT%H%M%S",
    "%d/%m/%y", "%m/%d/%y",  "%d-%m-%y", "%d.%m.%y",     "%d-%b-%y",      "%b-%y",
    "%m-%Y",    "%Y %b",     "%Y-%b",    "%YM%m",        "%Ym%m",         "%Yq%q",
    "Q%q %Y",   "%G-W%V",    "%GW%V",    "%G-W%V-%u",    "%Y-%y",         "%Y/%y"};
const size_t DATE_FORMAT_COUNT = G_N_ELEMENTS(DATE_FORMATS);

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

/* A number loses the zero of October, 2019.10. */
static bool take_month_as_decimal(span *text, date *when) {
    if (!take_digits(text, 4, 4, &when->year) || !take_char(text, '.'))
        return false;
    int scale = span_length(*text) == 1 ? 10 : 1;
    bool found = take_digits(text, 1, 2, &when->month);
    when->month *= scale;
    return found;
}

/* The copy lets the compiler keep the parts of an ISO date in registers. */
static inline bool take_date(span *text, const char *format, date_parts *found) {
    if (format == YEAR_FIRST)
        return take_year_first(text, &found->day);
    if (format == MONTHS_AS_DECIMALS)
        return take_month_as_decimal(text, &found->day);
    if (format == TIME_OF_DAY)
        return true;
    date_parts parts;
    const char *end = read_formatted(*text, format, &parts);
    if (!end)
        return false;
    text->start = end;
    *found = parts;
    return true;
}

bool read_moment(span text, const char *format, moment *when) {
    date_parts found = {.day = {1970, 1, 1}};
    when->zoned = false;
    if (format == SERIAL_DAYS)
        return read_serial(text, when);
    if (!take_date(&text, format, &found))
        return false;
    if (!found.has_clock && (format == TIME_OF_DAY || skip_clock_mark(&text))) {
        if (!take_clock(&text, &found.seconds, &found.nanoseconds))
            return false;
        found.has_clock = true;
    }
    if (text.start < text.end) {
        /* The -15 of 2020-01-15 is no zone of the month 2020-01. */
        bool is_more_date =
            !found.has_clock && *text.start == '-' && !memchr(text.start, ':', span_length(text));
        if (is_more_date || !(found.zoned = take_zone(&text, &found.seconds)))
            return false;
    }
    if (text.start < text.end || !date_exists(found.day))
        return false;
    found.seconds += days_since_1970(found.day) * SECONDS_PER_DAY;
    *when = (moment){(tick)found.seconds * TICKS_PER_SECOND + found.nanoseconds, found.zoned};
    return true;
}

const char *date_format_of(span text) {
    size_t digits = 0;
    bool has_letters = false;
    if (span_length(text) < SHORTEST_DATE || span_length(text) > LONGEST_DATE)
        return NULL;
    for (const char *at = text.start; at < text.end; at++) {
        digits += is_digit(*at);
        has_letters |= *at >= 'A';
    }
    moment when;
    for (size_t i = 0; digits >= 2 && i < DATE_FORMAT_COUNT; i++)
        if ((has_letters || !strchr(DATE_FORMATS[i], 'b')) &&
            read_moment(text, DATE_FORMATS[i], &when))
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
    if (!g_ascii_isalpha(*text))
        unit.start = read_decimal(unit.start, unit.end, '.', &count);
    if (!unit.start)
        return false;
    take_char(&unit, ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (is_one_of(unit, UNITS[i].names)) {
            *seconds = count * UNITS[i].seconds;
            return true;
        }
    }
    return false;
}
