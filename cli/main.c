#define _GNU_SOURCE
#include <signal.h>

#include "batches.h"
#include "picture.h"
#include "report.h"
#include "run.h"

/* Dies of the signal itself, which is how a shell knows to stop a loop too. */
static void handle_interruption(int signal_number) {
    discard_drafts();
    clear_progress();
    (void)raise(signal_number);
}

static void handle_signals(void) {
    static const int INTERRUPTIONS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT};
    struct sigaction action = {.sa_handler = handle_interruption, .sa_flags = SA_RESETHAND}, before;
    for (size_t i = 0; i < G_N_ELEMENTS(INTERRUPTIONS); i++)
        if (sigaction(INTERRUPTIONS[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            (void)sigaction(INTERRUPTIONS[i], &action, NULL);
    /* These become errors of the write itself. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static void stop_unless_able_to_draw(void) {
#ifdef WITHOUT_PLOTS
    stop(BAD_DATA, "--plot needs cairo and Pango, and this nearfit was built without them; install "
                   "them (libpango1.0-dev on Debian, pango in Homebrew) and build it again");
#else
    if (!plot_has_font())
        stop(BAD_DATA, "--plot needs a font, and none is installed; install one, such as DejaVu "
                       "(fonts-dejavu-core on Debian)");
#endif
}

int main(int argument_count, char **arguments) {
    before_leaving(discard_drafts);
    stop_when_glib_lacks_memory();
    handle_signals();
    request asked = parse_request(argument_count, arguments);
    if (!asked.given[OPTION_QUIET])
        enable_progress();

    if (asked.given[OPTION_PLOT])
        stop_unless_able_to_draw();

    /* A path that cannot be written should be known before the work, not after. */
    destination *table = open_destination(asked.given[OPTION_OUTPUT]);
    destination *picture =
        asked.given[OPTION_PLOT] ? open_destination(asked.given[OPTION_PLOT]) : NULL;

    job work = begin_job(&asked);
    load_input(&work);
    if (report_in_batches(&work, table))
        leave_with(DONE);
    compute_result(&work);
    if (picture)
        draw_picture(&work, picture);
    write_report(&work, table);
    leave_with(DONE);
}
