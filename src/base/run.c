#define _GNU_SOURCE
#include "base/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/cores.h"

static const double SECONDS_BETWEEN_REPORTS = 0.05;

static nf_instructions widest_instructions(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return NF_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return NF_AVX2;
#endif
    return NF_BASELINE;
}

int nf_thread_count(int threads) {
    return threads > 0 ? threads : nf_available_cores();
}

nf_run nf_run_begin(const nf_options *options) {
    nf_run run = {.threads = nf_thread_count(options->threads),
                  .instructions = widest_instructions(),
                  .progress = options->progress,
                  .context = options->context,
                  .stage = "fitting"};
    if (options->instructions >= 0 && options->instructions < (int)run.instructions)
        run.instructions = (nf_instructions)options->instructions;
    return run;
}

nf_code nf_run_end(nf_run *run, nf_code code, nf_error *error) {
    nf_release(run, NULL);
    if (code != NF_OK && error)
        *error = run->error;
    return code;
}

void nf_explain(nf_error *error, nf_cause cause, const char *format, ...) {
    if (!error)
        return;
    *error = (nf_error){.cause = cause};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void nf_blame_row(nf_error *error, size_t row) {
    nf_error old = *error;
    const char *mention = old.row ? old.message + old.row_begin : strstr(old.message, "row ");
    if (!mention)
        return;
    const char *rest = mention + strspn(mention, "row "),
               *after = rest + strspn(rest, "0123456789");
    int before = (int)(mention - old.message);
    nf_explain(error, old.cause, "%.*srow %zu%s", before, old.message, row + 1, after);
    error->row = row + 1;
    error->row_begin = (size_t)before;
    error->row_end = error->row_begin + (size_t)snprintf(NULL, 0, "row %zu", row + 1);
}

void nf_blame_part(nf_error *error, const char *part) {
    nf_error old = *error;
    nf_explain(error, old.cause, "%s: %s", part, old.message);
    size_t added = old.row ? strlen(part) + 2 : 0;
    error->row = old.row;
    error->row_begin = old.row_begin + added, error->row_end = old.row_end + added;
}

nf_code nf_report(nf_run *run, double fraction) {
    if (!run->progress)
        return NF_OK;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now < run->next_report)
        return NF_OK;
    run->next_report = now + SECONDS_BETWEEN_REPORTS;
    if (run->progress(run->context, run->stage, fraction))
        return nf_fail(run, NF_CANCELLED, "cancelled");
    return NF_OK;
}
