#define _GNU_SOURCE
#include "support/messages.h"

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "support/utf8.h"

enum { LONGEST_MESSAGE = 4096, BAR_WIDTH = 30 };
static const double SECONDS_BEFORE_BAR = 1, SECONDS_BETWEEN_BARS = 0.1;

static double next_bar = INFINITY;
static atomic_bool bar_is_shown;
static void (*last_step)(void);

/* Allocates nothing, as it also reports that memory has run out. */
static void print_line(const char *prefix, const char *format, va_list arguments) {
    char line[LONGEST_MESSAGE];
    (void)vsnprintf(line, sizeof line, format, arguments);
    make_printable(line);
    clear_progress();
    (void)fprintf(stderr, "%s%s\n", prefix, line);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void before_leaving(void (*step)(void)) {
    last_step = step;
}

/* Other threads may be at work, so no exit handler may run. Output is flushed as it is written. */
void leave_with(exit_status status) {
    if (last_step)
        last_step();
    _exit((int)status);
}

void stop(exit_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("nearfit: ", format, arguments);
    va_end(arguments);
    leave_with(status);
}

static double seconds_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void enable_progress(void) {
    if (isatty(STDERR_FILENO))
        next_bar = seconds_now() + SECONDS_BEFORE_BAR;
}

bool show_progress(void *context, const char *stage, double fraction) {
    (void)context;
    double now = seconds_now();
    if (now < next_bar)
        return false;
    next_bar = now + SECONDS_BETWEEN_BARS;
    bar_is_shown = true;

    /* Without a fraction, one mark sweeps across. */
    int sweep = (int)fmod(now / SECONDS_BETWEEN_BARS, BAR_WIDTH);
    char bar[BAR_WIDTH + 1] = "", percent[8] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = (isnan(fraction) ? i == sweep : i < fraction * BAR_WIDTH) ? '#' : '.';
    if (!isnan(fraction))
        (void)snprintf(percent, sizeof percent, " %3.0f%%", 100 * fmin(fraction, 1));
    (void)fprintf(stderr, "\r\033[K[%s]%s %.40s", bar, percent, stage ? stage : "");
    return false;
}

void clear_progress(void) {
    static const char ERASE_LINE[] = "\r\033[K";
    if (atomic_exchange(&bar_is_shown, false))
        (void)!write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
}
