/* The state of one call: its error, its memory and its share of the machine.
 *
 * Memory belongs to the run and is freed when it ends, so any function may
 * return early on failure without leaking. A run is used by one thread. */
#ifndef NF_BASE_RUN_H
#define NF_BASE_RUN_H

#include "nearfit.h"

typedef struct nf_block nf_block;
typedef struct nf_summed_columns nf_summed_columns; /* base/checksum.h */
typedef struct nf_memo nf_memo;                     /* base/memo.h */

typedef struct nf_run {
    nf_error error;
    nf_block *blocks; /* newest first */
    nf_block **spare; /* NULL, or a list of released blocks: fresh pages would have to be zeroed */
    int threads;
    nf_instructions instructions;
    nf_progress progress;
    void *context;
    const char *stage; /* what progress reports call the current work */
    double next_report;
    void *scratch;             /* a worker's own, kept between its chunks; starts as NULL */
    nf_summed_columns *summed; /* NULL unless the caller wants a checksum */
    nf_memo *memo;             /* of a fitted model, or NULL */
    bool learning;             /* fills the memo in */
} nf_run;

#define NF_TRY(call)                                                                               \
    do {                                                                                           \
        nf_code code_ = (call);                                                                    \
        if (code_ != NF_OK)                                                                        \
            return code_;                                                                          \
    } while (0)

/* Points `pointer` at `count` uninitialised items, or returns NF_NO_MEMORY. */
#define NF_NEW(run, pointer, count)                                                                \
    do {                                                                                           \
        (pointer) = nf_allocate(run, count, sizeof *(pointer));                                    \
        if (!(pointer))                                                                            \
            return NF_NO_MEMORY;                                                                   \
    } while (0)

/* To GCC on Windows, plain `printf` means Microsoft's old one, which lacks %zu. */
#ifdef __clang__
#define NF_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define NF_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#endif

#define NF_COUNT(array) (sizeof(array) / sizeof *(array))
#define NF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define NF_MAX(a, b) ((a) > (b) ? (a) : (b))

nf_run nf_run_begin(const nf_options *options);

/* Frees the run's memory, hands its error over if `code` is a failure, and returns `code`. */
nf_code nf_run_end(nf_run *run, nf_code code, nf_error *error);

void nf_explain(nf_error *error, nf_cause cause, const char *format, ...) NF_PRINTF(3, 4);

/* Makes a message that mentions "row 12" give this input row, counted from 0. */
void nf_blame_row(nf_error *error, size_t row);

/* Says before the message which part of a job failed. The name is under 100 bytes. */
void nf_blame_part(nf_error *error, const char *part);

/* Each records a message and evaluates to the code. */
#define nf_fail_as(run, code, cause, ...) (nf_explain(&(run)->error, cause, __VA_ARGS__), (code))
#define nf_fail(run, code, ...) nf_fail_as(run, code, NF_CAUSE_OTHER, __VA_ARGS__)
#define nf_fail_row(run, row, ...)                                                                 \
    (nf_explain(&(run)->error, NF_CAUSE_ROW, __VA_ARGS__), nf_blame_row(&(run)->error, row),       \
     NF_BAD_DATA)

/* Reports progress; NF_CANCELLED if the caller wants to stop. */
nf_code nf_report(nf_run *run, double fraction);

/* Aligned for any vector. On failure, records the error and gives NULL. */
void *nf_allocate(nf_run *run, size_t count, size_t size);

/* Gives back at least so much of the spare blocks, or all. */
void nf_free_spare(nf_run *run, size_t bytes);

/* nf_release frees what was allocated since nf_mark. */
static inline nf_block *nf_mark(const nf_run *run) {
    return run->blocks;
}
void nf_release(nf_run *run, const nf_block *mark);

/* Whether the address is in memory that was allocated before this mark. */
bool nf_blocks_hold(const nf_block *mark, const void *address);

#endif
