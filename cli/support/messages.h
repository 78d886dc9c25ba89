/* Everything that goes to standard error, and the exit status. */
#ifndef CLI_SUPPORT_MESSAGES_H
#define CLI_SUPPORT_MESSAGES_H

#include <glib.h>
#include <stdbool.h>

typedef enum exit_status { DONE, BAD_DATA, BAD_USAGE } exit_status;

/* Prints a line, in which nothing from a file can act on the terminal. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says why, and leaves. Any thread may call it. */
_Noreturn void stop(exit_status status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Ends the process, after the step that was last given to before_leaving. */
_Noreturn void leave_with(exit_status status);
void before_leaving(void (*step)(void));

/* If standard error is a terminal, shows a bar once a second has passed since this call. */
void enable_progress(void);
/* An nf_progress that never cancels, for one thread at a time. NaN is an unknown fraction. */
bool show_progress(void *context, const char *stage, double fraction);
/* Safe in a signal handler. */
void clear_progress(void);

#endif
