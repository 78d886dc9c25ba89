#include "plot/ticks.h"

#include <glib.h>
#include <math.h>
#include <time.h>

/* Labels are written out in full between these powers of ten, and in at most this many digits. */
enum { LEAST_PLAIN_POWER = -4, GREATEST_PLAIN_POWER = 6, MOST_DIGITS = 7 };

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MONTH = 2629746, YEAR = 12 * MONTH };

/* The calendar is used within 30,000 years of 1970. */
static const double FARTHEST_SECONDS = 1e12;

double round_step(double rough) {
    double power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static int power_of(double value) {
    return (int)floor(log10(value) + 1e-9);
}

static char *add_tick(ticks *out, double value) {
    out->value[out->count] = value;
    out->text[out->count][0] = '\0';
    return out->text[out->count++];
}

static void append_power(char *text, int power) {
    static const char *const DIGITS[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char digits[16];
    g_snprintf(digits, sizeof digits, "%d", power);
    g_strlcat(text, "10", TICK_TEXT_SIZE);
    for (const char *digit = digits; *digit; digit++)
        g_strlcat(text, *digit == '-' ? "⁻" : DIGITS[*digit - '0'], TICK_TEXT_SIZE);
}

/* `power` is that of the axis's largest label, and `last` that of the last digit shown. */
static void write_number(char *text, double value, int power, int last) {
    int shown = power < LEAST_PLAIN_POWER || power > GREATEST_PLAIN_POWER ? power : 0;
    if (value == 0 && shown) {
        g_strlcpy(text, "0", TICK_TEXT_SIZE);
        return;
    }
    g_snprintf(text, TICK_TEXT_SIZE, "%s%.*f%s", value < 0 ? "−" : "", MAX(0, shown - last),
               fabs(value) / pow(10, shown), shown ? "×" : "");
    if (shown)
        append_power(text, shown);
}

static void number_ticks(int64_t origin, span range, double wanted, ticks *out) {
    double step = round_step(range.greatest / wanted - range.least / wanted);
    double added = (double)origin; /* a label is the value plus this */
    if (fabs(added + range.least) > step * pow(10, MOST_DIGITS - 1)) {
        added = origin ? 0 : -100 * step * round(range.least / (100 * step));
        if (origin)
            g_snprintf(out->shift, sizeof out->shift, " %s %" G_GUINT64_FORMAT,
                       origin < 0 ? "+" : "−", origin < 0 ? -(guint64)origin : (guint64)origin);
        else
            g_snprintf(out->shift, sizeof out->shift, " %s %.15g", added > 0 ? "+" : "−",
                       fabs(added));
    }
    double first = ceil((range.least + added) / step),
           last = floor((range.greatest + added) / step);
    int power = power_of(step * fmax(1, fmax(-first, last)));
    for (int i = 0; i <= last - first && i < MOST_TICKS; i++) {
        double label = (first + i) * step;
        write_number(add_tick(out, label - added), label, power, power_of(step));
    }
}

static void log_ticks(span range, double wanted, ticks *out) {
    static const int MULTIPLES[] = {1, 2, 5};
    double decades = log10(range.greatest) - log10(range.least);
    size_t multiples = 3 * decades <= wanted + 1 ? 3 : 1;
    int stride = (int)ceil(decades / wanted);
    bool plain = power_of(range.least) >= LEAST_PLAIN_POWER - (multiples == 1) &&
                 power_of(range.greatest) <= GREATEST_PLAIN_POWER;
    for (int power = power_of(range.least); power <= power_of(range.greatest); power++)
        for (size_t i = 0; i < multiples && out->count < MOST_TICKS; i++) {
            double value = MULTIPLES[i] * pow(10, power);
            if (power % stride || value < range.least || value > range.greatest)
                continue;
            char *text = add_tick(out, value);
            if (plain || i)
                write_number(text, value, power, power);
            else
                append_power(text, power);
        }
}

/* A step of the calendar. The second line of a label is shown where it changes. */
typedef struct date_step {
    int seconds; /* on average */
    const char *first_line, *second_line;
} date_step;

static const date_step DATE_STEPS[] = {
    {1, "%T", "%F"},           {2, "%T", "%F"},           {5, "%T", "%F"},
    {10, "%T", "%F"},          {30, "%T", "%F"},          {MINUTE, "%R", "%F"},
    {2 * MINUTE, "%R", "%F"},  {5 * MINUTE, "%R", "%F"},  {10 * MINUTE, "%R", "%F"},
    {30 * MINUTE, "%R", "%F"}, {HOUR, "%R", "%F"},        {3 * HOUR, "%R", "%F"},
    {6 * HOUR, "%R", "%F"},    {12 * HOUR, "%R", "%F"},   {DAY, "%-d %b", "%Y"},
    {2 * DAY, "%-d %b", "%Y"}, {7 * DAY, "%-d %b", "%Y"}, {14 * DAY, "%-d %b", "%Y"},
    {MONTH, "%b", "%Y"},       {2 * MONTH, "%b", "%Y"},   {3 * MONTH, "%b", "%Y"},
    {6 * MONTH, "%b", "%Y"},   {YEAR, "%Y", ""},
};

static void write_date(char *text, time_t moment, const char *format) {
    struct tm date;
    if (!strftime(text, TICK_TEXT_SIZE, format, gmtime_r(&moment, &date)))
        *text = '\0';
}

/* Tick number `index`, counted from the last one at or before `start`. */
static time_t date_tick(time_t start, double step, int index) {
    static const double FIRST_MONDAY = 4 * DAY;
    if (step < MONTH)
        return (time_t)(FIRST_MONDAY +
                        step * (floor(((double)start - FIRST_MONDAY) / step) + index));
    struct tm date;
    gmtime_r(&start, &date);
    int months = (int)lround(step / MONTH), month = 12 * (date.tm_year + 1900) + date.tm_mon;
    month = (month / months + index) * months;
    return timegm(&(struct tm){.tm_year = month / 12 - 1900, .tm_mon = month % 12, .tm_mday = 1});
}

/* `range` is in seconds from the origin, and `rough` is about a step. */
static void date_ticks(const plot_axis *axis, span range, double rough, ticks *out) {
    const date_step *style = DATE_STEPS;
    while (style->seconds < rough && style->seconds < YEAR)
        style++;
    double step = rough > YEAR ? YEAR * round_step(rough / YEAR) : style->seconds;
    time_t start = axis->origin + (time_t)floor(range.least);
    char shown[TICK_TEXT_SIZE] = "", context[TICK_TEXT_SIZE];
    for (int i = 0; i < MOST_TICKS; i++) {
        time_t moment = date_tick(start, step, i);
        double seconds = (double)(moment - axis->origin);
        if (seconds < range.least || seconds > range.greatest)
            continue;
        char *text = add_tick(out, seconds / axis->seconds_per_unit);
        write_date(text, moment, style->first_line);
        write_date(context, moment, style->second_line);
        if (strcmp(context, shown) != 0) {
            g_strlcat(text, "\n", TICK_TEXT_SIZE);
            g_strlcat(text, context, TICK_TEXT_SIZE);
        }
        g_strlcpy(shown, context, sizeof shown);
    }
}

/* Seconds after a whole second, which the axis's name states. */
static void fraction_ticks(const plot_axis *axis, span range, double wanted, ticks *out) {
    double whole = floor((range.least + range.greatest) / 2);
    number_ticks(0, (span){range.least - whole, range.greatest - whole}, wanted, out);
    for (size_t i = 0; i < out->count; i++)
        out->value[i] = (out->value[i] + whole) / axis->seconds_per_unit;
    char rest[TICK_TEXT_SIZE];
    g_strlcpy(rest, out->shift, sizeof rest);
    write_date(out->shift, axis->origin + (time_t)whole, " − %F %T");
    g_strlcat(out->shift, rest, sizeof out->shift);
    g_strlcat(out->shift, " (s)", sizeof out->shift);
}

void choose_ticks(const plot_axis *axis, bool logarithmic, span range, double wanted, ticks *out) {
    span seconds = {range.least * axis->seconds_per_unit, range.greatest * axis->seconds_per_unit};
    double rough = (seconds.greatest - seconds.least) / wanted;
    double farthest = fabs((double)axis->origin) + fmax(-seconds.least, seconds.greatest);
    out->count = 0;
    out->shift[0] = '\0';
    if (logarithmic) {
        log_ticks(range, wanted, out);
        /* Within a decade or so, even steps give more to read from. */
        if (out->count >= 3 || range.greatest > 20 * range.least)
            return;
        out->count = 0;
    }
    if (!axis->seconds_per_unit || farthest > FARTHEST_SECONDS)
        number_ticks(axis->origin, range, wanted, out);
    else if (rough < 0.5)
        fraction_ticks(axis, seconds, wanted, out);
    else
        date_ticks(axis, seconds, rough, out);
}
