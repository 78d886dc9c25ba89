/* What the steps of a command share: its input, options and result. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "grouping.h"
#include "request.h"

typedef struct job {
    const request *asked;
    int threads;
    reader *input; /* NULL for a command that reads nothing */
    role roles[ROLE_COUNT];
    nf_options options;
    const tick *target_ticks; /* of --at, on an axis with an origin; or NULL */
    double deriv_scale;       /* turns a derivative per unit of x into one per `per` */
    double curvature_scale;   /* the same for a curvature */
    const char *per;          /* NULL unless a derivative in time is estimated */
    frame rows;               /* empty if they were streamed */
    nf_data data;             /* the same rows, as the library takes them */
    const char *const *balance_names;
    grouping *groups;     /* NULL without --by */
    bool compares_groups; /* in one result, which then has no table "groups" */
    nf_result *result;
    GPtrArray *notices;
} job;

static inline size_t count_of(const job *work, option_id id) {
    return work->roles[id].count;
}

static inline field *fields_of(const job *work, option_id id) {
    return count_of(work, id) ? &work->input->fields[work->roles[id].first] : NULL;
}

/* Of an option's columns; NULL if it has none. */
const char **names_of(const job *work, option_id id);

/* Whether the result stacks those of the groups. */
static inline bool is_stacked(const job *work) {
    return work->groups && !work->compares_groups;
}

/* With --by, prepares to number the groups of this frame, and of those that share its labels. */
void begin_groups(job *work, const frame *rows);

/* Gives the library's column of an option's name these values, if the option is given. */
void set_column(const job *work, option_id id, const double *values, nf_data *data);

/* The rows as the library takes them, once their groups are numbered. */
nf_data data_in(const job *work, frame *rows);

/* Stops for a failure of the library. `place` is where the row at fault lies, or NULL. */
_Noreturn void stop_for_error(nf_code code, const nf_error *error, const char *place);

/* Does so unless the code is NF_OK. `rows` are those that the library was given, or NULL. */
void check_call(nf_code code, const nf_error *error, const frame *rows);

#endif
