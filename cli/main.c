#define _GNU_SOURCE
#include <signal.h>
#include <unistd.h>

#include "report.h"

/* Other threads may be at work, so no exit handler may run. Output is flushed as it is written. */
void leave_with(exit_status status) {
    discard_drafts();
    _exit((int)status);
}

/* Dies of the signal itself, which is how a shell knows to stop a loop too. */
static void handle_interruption(int signal_number) {
    discard_drafts();
    clear_progress();
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void handle_signals(void) {
    static const int INTERRUPTIONS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT(INTERRUPTIONS); i++)
        if (signal(INTERRUPTIONS[i], handle_interruption) == SIG_IGN)
            (void)signal(INTERRUPTIONS[i], SIG_IGN);
    /* These become errors of the write itself. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

int main(int argument_count, char **arguments) {
    handle_signals();
    request asked = parse_request(argument_count, arguments);
    if (!asked.given[OPTION_QUIET])
        enable_progress();

    /* A path that cannot be written should be known before the work, not after. */
    destination *table = open_destination(asked.given[OPTION_OUTPUT]);
    destination *picture =
        asked.given[OPTION_PLOT] ? open_destination(asked.given[OPTION_PLOT]) : NULL;

    job work = begin_job(&asked);
    run_job(&work);
    if (picture)
        draw_picture(&work, picture);
    write_report(&work, table);
    leave_with(DONE);
}
