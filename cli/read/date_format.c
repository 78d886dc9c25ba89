#define _GNU_SOURCE
#include "read/date_format.h"

#include <time.h>

#include "read/digits.h"

enum { LONGEST_FORMAT = 200, WEEK = 7, SUNDAY = 0, MONDAY = 1 };

/* A field of a format, such as %-d. The letter is 0 at the format's end. */
typedef struct directive {
    const char *start, *end;
    char letter;
} directive;

static directive next_directive(const char *at) {
    while (*at && *at != '%')
        at++;
    const char *letter = *at ? at + 1 : at;
    while (is_digit(*letter) || *letter == '-' || *letter == '_' || *letter == '^' ||
           *letter == 'E' || *letter == 'O')
        letter++;
    return (directive){at, letter + (*letter != 0), *letter};
}

/* A set of directives, with a bit for each letter. */
typedef uint64_t letters;

static inline letters bit_of(char letter) {
    return letter >= 'A' && letter <= 'z' ? 1ULL << (letter - 'A') : 0;
}

/* The compiler makes a constant of it. */
static inline __attribute__((always_inline)) letters set_of(const char *list) {
    letters set = 0;
#pragma GCC unroll 64
    for (size_t i = 0; i < strlen(list); i++)
        set |= bit_of(list[i]);
    return set;
}

#define OWN set_of("aAfgGjpPqsuUVwWZ")
#define OF_STRPTIME set_of("bBcCdDeFhHIklmMnrRStTxXyYz")
#define YEARS set_of("cCDFxyY")
#define MONTHS set_of("bBcDFhmx")
#define DAYS set_of("cdDeFx")
#define WEEKS set_of("UVW")
#define WEEKDAYS set_of("aAuw")
#define HOURS set_of("cHIklrRsTX")

static bool has_whole_date(letters seen) {
    return seen & YEARS && seen & MONTHS && seen & DAYS;
}

const char *fault_of_date_format(const char *format) {
    letters seen = 0;
    if (strlen(format) > LONGEST_FORMAT)
        return "it is too long";
    for (directive next = next_directive(format); *next.start; next = next_directive(next.end)) {
        if (next.letter != '%' && !(bit_of(next.letter) & (OWN | OF_STRPTIME)))
            return formatted("there is no field %s", copy_of((span){next.start, next.end}));
        seen |= bit_of(next.letter);
    }
    if (seen & set_of("Il") && !(seen & set_of("pP")))
        return "the hours of %I need %p; %H counts to 24";
    if (has_whole_date(seen))
        return NULL;
    if (!(seen & set_of("V")) != !(seen & set_of("gG")))
        return "the ISO week %V and its year %G go together; %U and %W count the weeks of %Y";
    if (__builtin_popcountll(seen & (WEEKS | set_of("jq"))) + !!(seen & (MONTHS | DAYS)) > 1)
        return "it needs one of a month, a quarter, a week and a day of the year, not several";
    if (seen & WEEKDAYS && !(seen & (WEEKS | DAYS | set_of("j"))))
        return "a day of the week needs a week (%V, %U or %W) or a day of the month";
    return NULL;
}

typedef struct reading {
    span text; /* followed by a NUL */
    letters seen;
    struct tm parts;
    int week_year, week, weekday, day_of_year, quarter;
    int64_t since_1970, nanoseconds;
    bool afternoon, unknown_zone;
} reading;

static bool take_by_strptime(reading *all, const char *format, struct tm *parts) {
    all->text.start = strptime(all->text.start, format, parts);
    return all->text.start != NULL;
}

static bool take_between(reading *all, int digits, int least, int most, int *value) {
    return take_digits(&all->text, 1, digits, value) && *value >= least && *value <= most;
}

static span take_word(span *text) {
    span word = {text->start, text->start};
    while (g_ascii_isalpha(*word.end))
        word.end++;
    text->start = word.end;
    return word;
}

static bool take_seconds_since_1970(reading *all) {
    enum { MOST_DIGITS = 11 };
    bool negative = take_char(&all->text, '-');
    int digits = 0;
    for (; digits < MOST_DIGITS && is_digit(*all->text.start); digits++)
        all->since_1970 = 10 * all->since_1970 + (*all->text.start++ - '0');
    all->nanoseconds = take_nanoseconds(&all->text) * (negative ? -1 : 1);
    all->since_1970 *= negative ? -1 : 1;
    return digits > 0;
}

static bool take_own_field(reading *all, char letter) {
    struct tm other = {0};
    span word;
    int number;
    bool taken;
    switch (letter) {
    case 'a':
    case 'A':
        taken = take_by_strptime(all, "%a", &other);
        all->weekday = other.tm_wday;
        return taken;
    case 'g':
    case 'G':
        taken = take_by_strptime(all, letter == 'G' ? "%Y" : "%y", &other);
        all->week_year = other.tm_year + 1900;
        return taken;
    case 'u':
    case 'w':
        return take_between(all, 1, letter == 'u', WEEK - (letter == 'w'), &all->weekday);
    case 'U':
    case 'V':
    case 'W':
        return take_between(all, 2, letter == 'V', 53, &all->week);
    case 'j':
        return take_between(all, 3, 1, 366, &all->day_of_year);
    case 'q':
        return take_between(all, 1, 1, 4, &all->quarter);
    case 'y': /* after %Y, as in the season 2009-10 */
        return take_digits(&all->text, 2, 2, &number) &&
               number == (all->parts.tm_year + 1901) % 100;
    case 'f':
        taken = is_digit(*all->text.start);
        all->nanoseconds = take_decimals(&all->text);
        return taken;
    case 's':
        return take_seconds_since_1970(all);
    case 'Z':
        word = take_word(&all->text);
        all->unknown_zone = !is_one_of(word, (const char *const[]){"UTC", "GMT", "UT", "Z", NULL});
        return span_length(word) > 0;
    default: /* AM or PM */
        word = (span){all->text.start, MIN(all->text.start + 2, all->text.end)};
        all->text.start = word.end;
        all->afternoon = is_one_of(word, (const char *const[]){"PM", NULL});
        return all->afternoon || is_one_of(word, (const char *const[]){"AM", NULL});
    }
}

typedef struct format_plan {
    const char *format;
    letters seen;
    bool has_own, ends_in_seconds;
} format_plan;

static bool is_own(char letter, letters before) {
    return bit_of(letter) & OWN || (letter == 'y' && before & set_of("Y"));
}

/* A column asks for the same one in every row. */
static const format_plan *plan_of(const char *format) {
    static _Thread_local format_plan plan;
    if (plan.format == format)
        return &plan;
    plan = (format_plan){.format = format};
    for (directive next = next_directive(format); next.letter; next = next_directive(next.end)) {
        plan.has_own |= is_own(next.letter, plan.seen);
        plan.seen |= bit_of(next.letter);
        plan.ends_in_seconds = !*next.end && bit_of(next.letter) & set_of("STX");
    }
    return &plan;
}

/* strptime takes the stretches between our own fields. Gives the last stretch, or NULL. */
static const char *take_own_fields(reading *all, const char *format) {
    letters before = 0;
    for (directive next = next_directive(format); next.letter; next = next_directive(next.end)) {
        if (is_own(next.letter, before)) {
            char stretch[LONGEST_FORMAT + 1] = "";
            memcpy(stretch, format, (size_t)(next.start - format));
            if (!take_by_strptime(all, stretch, &all->parts) || !take_own_field(all, next.letter))
                return NULL;
            format = next.end;
        }
        before |= bit_of(next.letter);
    }
    return format;
}

static bool take_fields(reading *all, const format_plan *plan) {
    const char *rest = plan->has_own ? take_own_fields(all, plan->format) : plan->format;
    if (!rest || !take_by_strptime(all, rest, &all->parts))
        return false;
    /* strptime has no fractions. */
    if (plan->ends_in_seconds)
        all->nanoseconds = take_nanoseconds(&all->text);
    return true;
}

static int days_past(int64_t day, int weekday) {
    enum { THURSDAY = 4 }; /* 1 January 1970 */
    return (int)ticks_past(day + THURSDAY - weekday, WEEK);
}

/* Week 1 of ISO 8601 is the one with 4 January, and otherwise the first whole one. */
static bool find_day_of_week(const reading *all, date *day) {
    bool is_iso = all->seen & set_of("V");
    int year = is_iso ? all->week_year : day->year;
    int first_weekday = all->seen & set_of("U") ? SUNDAY : MONDAY;
    int64_t anchor = days_since_1970((date){year, 1, is_iso ? 4 : WEEK});
    int64_t start = anchor - days_past(anchor, first_weekday) + (int64_t)WEEK * (all->week - 1);
    int into_week = all->seen & WEEKDAYS ? (all->weekday - first_weekday + WEEK) % WEEK : 0;
    *day = date_of_day(start + into_week);
    return start + (is_iso ? 3 : 0) <= days_since_1970((date){year, 12, 31});
}

static bool find_day(const reading *all, date *day) {
    int year = all->parts.tm_year + 1900;
    *day = (date){year, all->parts.tm_mon + 1, all->parts.tm_mday};
    if (!(all->seen & (WEEKS | set_of("jq"))) || has_whole_date(all->seen))
        return true;
    if (all->seen & WEEKS)
        return find_day_of_week(all, day);
    if (all->quarter)
        day->month = 3 * all->quarter - 2;
    if (all->day_of_year)
        *day = date_of_day(days_since_1970((date){year, 1, 1}) + all->day_of_year - 1);
    return day->year == year;
}

const char *read_formatted(span text, const char *format, date_parts *found) {
    char copy[LONGEST_DATE + 1];
    size_t length = span_length(text);
    if (length > LONGEST_DATE)
        return NULL;
    memcpy(copy, text.start, length);
    copy[length] = '\0';
    const format_plan *plan = plan_of(format);
    reading all = {{copy, copy + length}, plan->seen, .parts = {.tm_year = 70, .tm_mday = 1}};
    if (!take_fields(&all, plan) || !find_day(&all, &found->day))
        return NULL;

    const struct tm *parts = &all.parts;
    int hour = parts->tm_hour;
    if (all.seen & set_of("pP") && hour <= 12)
        hour = hour % 12 + (all.afternoon ? 12 : 0);
    found->seconds = (hour * 60L + parts->tm_min) * 60 + parts->tm_sec - parts->tm_gmtoff;
    if (all.seen & set_of("s"))
        *found = (date_parts){{1970, 1, 1}, .seconds = all.since_1970};
    found->nanoseconds = all.nanoseconds;
    found->zoned = all.seen & set_of("zZ");
    found->has_clock = all.seen & HOURS;
    /* A name such as CST stands for several offsets. %Y also takes the 20 of 31/01/20. */
    if ((all.unknown_zone && !(all.seen & set_of("z"))) || found->day.year < 1000 ||
        found->day.year > 9999)
        return NULL;
    return text.start + (all.text.start - copy);
}
