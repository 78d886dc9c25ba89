#define _GNU_SOURCE
#include "write/destination.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static destination opened[2];
static size_t opened_count;

static _Noreturn void stop_writing(const destination *out) {
    stop(BAD_DATA, "cannot write %s: %s", out->name, strerror(errno));
}

static mode_t mode_of_new_files(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The draft lies beside the file, so that renaming it cannot be left half done. */
static void open_draft(destination *out, const struct stat *existing) {
    char resolved[PATH_MAX];
    if (existing && (access(out->name, W_OK) != 0 || !realpath(out->name, resolved)))
        stop_writing(out);
    out->path = g_strdup(existing ? resolved : out->name);
    char *draft = formatted("%s/.nearfit-XXXXXX", g_path_get_dirname(out->path));

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int descriptor = mkstemp(draft);
    out->draft = descriptor < 0 ? NULL : draft;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (descriptor < 0)
        stop_writing(out);
    /* Some file systems have no owners or modes. */
    if (existing)
        (void)!fchown(descriptor, existing->st_uid, existing->st_gid);
    (void)fchmod(descriptor, existing ? existing->st_mode & 0777 : mode_of_new_files());
    out->stream = fdopen(descriptor, "wb");
}

destination *open_destination(const char *path) {
    destination *out = &opened[opened_count++];
    if (!path || same(path, "-") || same(path, "/dev/stdout")) {
        *out = (destination){.stream = stdout, .name = "standard output"};
        return out;
    }
    out->name = path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        out->stream = fopen(path, "wb");
    else
        open_draft(out, exists ? &status : NULL);
    if (!out->stream)
        stop_writing(out);
    return out;
}

static void check(destination *out, bool succeeded) {
    if (!succeeded && errno != EPIPE)
        stop_writing(out);
    out->closed |= !succeeded;
}

void write_text(destination *out, const GString *text) {
    if (text->len && !out->closed)
        check(out, fwrite(text->str, text->len, 1, out->stream) == 1 && fflush(out->stream) == 0);
}

void commit_destinations(void) {
    for (size_t i = 0; i < opened_count; i++)
        if (!opened[i].closed)
            check(&opened[i], fflush(opened[i].stream) == 0 && !ferror(opened[i].stream) &&
                                  fclose(opened[i].stream) == 0);
    for (size_t i = 0; i < opened_count; i++) {
        if (opened[i].draft && rename(opened[i].draft, opened[i].path) != 0)
            stop_writing(&opened[i]);
        opened[i].draft = NULL;
    }
}

void discard_drafts(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(opened); i++)
        if (opened[i].draft)
            unlink(opened[i].draft);
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    int failed = same(a, "-") ? fstat(STDIN_FILENO, &first) : stat(a, &first);
    return !failed && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
