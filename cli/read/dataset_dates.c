#include "read/dataset_dates.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "support/calendar.h"

enum { MICROSECONDS = 1000000, STATA_WEEKS = 52 };

struct date_unit {
    dataset_kind kind;
    const char *formats; /* a regular expression */
    date epoch;
    double seconds;  /* in a unit of fixed length */
    int per_year;    /* or else, the units in a year */
    bool with_leaps; /* the count includes leap seconds */
};

#define WIDTH "[0-9.]*$"

/* Years, times of day and durations stay numbers. */
static const date_unit UNITS[] = {
    {STATA, "^%-?t?d", {1960, 1, 1}, .seconds = SECONDS_PER_DAY},
    {STATA, "^%-?tc", {1960, 1, 1}, .seconds = 1e-3},
    {STATA, "^%-?tC", {1960, 1, 1}, .seconds = 1e-3, .with_leaps = true},
    {STATA, "^%-?tw", {1960, 1, 1}, .per_year = STATA_WEEKS},
    {STATA, "^%-?tm", {1960, 1, 1}, .per_year = 12},
    {STATA, "^%-?tq", {1960, 1, 1}, .per_year = 4},
    {STATA, "^%-?th", {1960, 1, 1}, .per_year = 2},
    {SPSS, "^([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)" WIDTH, {1582, 10, 14}, .seconds = 1},
    {SAS,
     "(?i)^(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX)|"
     "NLDATM[A-Z]*|EURDFDT)" WIDTH,
     {1960, 1, 1},
     .seconds = 1},
    {SAS,
     "(?i)^(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|"
     "JULIAN|JULDAY|DAY|WEEKDAY|DOWNAME|WEEK[UVW]|MONTH|MONNAME|QTRR?|YEAR|(B|E|IS)8601DA|"
     "NLDATE[A-Z]*|EURDF[A-Z]+|MINGUO|NENGO)" WIDTH,
     {1960, 1, 1},
     .seconds = SECONDS_PER_DAY},
};

const date_unit *date_unit_of(dataset_kind kind, const char *format) {
    kind = kind == SPSS_PORTABLE ? SPSS : kind == SAS_TRANSPORT ? SAS : kind;
    for (size_t i = 0; format && i < G_N_ELEMENTS(UNITS); i++)
        if (UNITS[i].kind == kind && g_regex_match_simple(UNITS[i].formats, format, G_REGEX_RAW, 0))
            return &UNITS[i];
    return NULL;
}

/* A year's last week in Stata takes its spare days. */
static date start_of_period(double count, const date_unit *unit) {
    double years = floor(count / unit->per_year);
    int period = (int)(count - years * unit->per_year);
    date start = {unit->epoch.year + (int)years, 1, 1};
    if (unit->per_year == STATA_WEEKS)
        return date_of_day(days_since_1970(start) + 7L * period);
    start.month += period * 12 / unit->per_year;
    return start;
}

static int64_t without_leap_seconds(int64_t microseconds) {
    /* The months that followed one. */
    static const int MONTHS[] = {197207, 197301, 197401, 197501, 197601, 197701, 197801,
                                 197901, 198001, 198107, 198207, 198307, 198507, 198801,
                                 199001, 199101, 199207, 199307, 199407, 199601, 199707,
                                 199901, 200601, 200901, 201207, 201507, 201701};
    for (size_t i = 0; i < G_N_ELEMENTS(MONTHS); i++) {
        int64_t day = days_since_1970((date){MONTHS[i] / 100, MONTHS[i] % 100, 1});
        if (microseconds >= day * SECONDS_PER_DAY * MICROSECONDS)
            microseconds -= MICROSECONDS;
    }
    return microseconds;
}

/* Since 1970. A double near today's count of seconds holds little more than microseconds. */
static int64_t microseconds_of(double count, const date_unit *unit) {
    date start = unit->per_year ? start_of_period(count, unit) : unit->epoch;
    int64_t since = days_since_1970(start) * SECONDS_PER_DAY * MICROSECONDS;
    /* SPSS counts from so far back that it holds ten times less. */
    int64_t step = unit->kind == SPSS ? 10 : 1;
    since += step * llround(count * (unit->seconds * MICROSECONDS / (double)step));
    return unit->with_leaps ? without_leap_seconds(since) : since;
}

char *write_iso_date(char *out, double count, const date_unit *unit) {
    double per_year = unit->per_year ? unit->per_year : 365.2425 * SECONDS_PER_DAY / unit->seconds;
    double year = unit->epoch.year + count / per_year;
    if (!(year >= 1 && year < 10001))
        return NULL;
    int64_t since = microseconds_of(count, unit), day_length = SECONDS_PER_DAY * MICROSECONDS;
    int64_t in_day = ticks_past(since, day_length);
    date day = date_of_day((since - in_day) / day_length);
    if (day.year > 9999)
        return NULL;
    int second = (int)(in_day / MICROSECONDS), fraction = (int)(in_day % MICROSECONDS);
    out += sprintf(out, "%04d-%02d-%02d", day.year, day.month, day.day);
    if (in_day)
        out += sprintf(out, "T%02d:%02d:%02d", second / 3600, second / 60 % 60, second % 60);
    return fraction ? out + sprintf(out, ".%06d", fraction) : out;
}
