/* What the steps of a command share: its input, options and results. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "read/frame.h"
#include "request.h"

/* The rows with equal labels in the columns of --by; without it, all rows. */
typedef struct group {
    const char *name;     /* its labels, joined by commas; NULL without --by */
    const char **labels;  /* one for each column of --by */
    const uint32_t *rows; /* in the input, in order; NULL without --by */
    nf_data data;
    nf_result *result; /* NULL if the group could not be fitted */
} group;

typedef struct job {
    const request *asked;
    int threads;
    reader *input; /* NULL for a command that reads nothing */
    role roles[ROLE_COUNT];
    nf_options options;
    const tick *target_ticks; /* of --at, on an axis with an origin; or NULL */
    double deriv_scale;       /* turns a derivative per unit of x into one per `per` */
    const char *per;          /* NULL unless a derivative in time is fitted */
    frame rows;               /* empty if they were streamed */
    group *groups;
    size_t group_count;
    GPtrArray *notices;
} job;

static inline size_t count_of(const job *work, option_id id) {
    return work->roles[id].count;
}

static inline field *fields_of(const job *work, option_id id) {
    return count_of(work, id) ? &work->input->fields[work->roles[id].first] : NULL;
}

/* The columns of the roles, given the numbers of the first field of each. */
nf_data data_of(const job *work, size_t rows, const double *const columns[ROLE_COUNT]);

/* Reports a failure of the library. `place` is where its row lies, or NULL. */
_Noreturn void stop_for_error(nf_code code, const nf_error *error, const char *place);

#endif
