/* What a fitted model keeps of a fit, so that the same code can run again at other targets without
 * redoing the work. A run with no memo keeps nothing. One that is learning fills its memo in. Any
 * other only reads the stages, so many may share a memo. */
#ifndef NF_BASE_MEMO_H
#define NF_BASE_MEMO_H

#include "base/run.h"

typedef enum nf_stage {
    NF_STAGE_COLUMNS, /* the model's copy of the data, or a group's rows */
    NF_STAGE_GROUPS,
    NF_STAGE_UNITS,
    NF_STAGE_CONTROLS,
    NF_STAGE_STUDY,   /* the sorted rows, windows and errors */
    NF_STAGE_SUPPORT, /* of a discrete y */
    NF_STAGES
} nf_stage;

/* One of many parts is worth a memo from this size on. A smaller one is fitted again, since its
 * memo would outweigh its rows. */
enum { NF_LEAST_ROWS_TO_KEEP = 4096 };

/* NULL if the stage has to be computed. */
void *nf_recall(const nf_run *run, nf_stage stage);

/* If the run is learning, keeps `work` and all the run's memory so far, which the caller then must
 * neither release nor change. */
void nf_remember(nf_run *run, nf_stage stage, void *work);

/* Places for the memos of a job's groups or responses. NULL if the run has no memo. */
nf_code nf_part_memos(nf_run *run, size_t count, nf_memo ***memos);

/* A run for one part, with memory of its own. Its memo is at `place`, or it has none if that is
 * NULL. `whole` is the memo of the job. nf_part_end has to follow, whatever the outcome. */
nf_code nf_part_begin(const nf_run *run, const nf_memo *whole, nf_memo **place, bool learning,
                      nf_run *part);
nf_code nf_part_end(nf_run *run, nf_run *part, nf_code code);

/* Accepts NULL. */
void nf_memo_free(nf_memo *memo);

/* Something that takes a pass over the rows, and that predictions need again and again. */
typedef struct nf_derivation {
    /* Fills in the value, with any arrays in the run's memory. */
    nf_code (*derive)(nf_run *run, const void *context, void *value);
    const void *context;
    /* All that the value depends on: arrays or structs, and numbers. */
    const void *sources[6];
    double numbers[3];
} nf_derivation;

/* Gives the value. If its sources are remembered, the memo derives it once and keeps it, and it
 * counts as remembered too. Safe among threads. */
nf_code nf_derive(nf_run *run, const nf_derivation *how, void *value, size_t size);

#endif
