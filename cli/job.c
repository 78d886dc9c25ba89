#include "job.h"

nf_data data_of(const job *work, size_t rows, const double *const columns[ROLE_COUNT]) {
    return (nf_data){.rows = rows,
                     .x = columns[OPTION_X],
                     .y = columns[OPTION_Y],
                     .predictors = count_of(work, OPTION_X),
                     .responses = count_of(work, OPTION_Y),
                     .weights = columns[OPTION_WEIGHTS],
                     .trials = columns[OPTION_TRIALS],
                     .exposure = columns[OPTION_EXPOSURE],
                     .cluster = columns[OPTION_CLUSTER],
                     .time = columns[OPTION_TIME],
                     .treatment = columns[OPTION_TREATMENT],
                     .covariates = columns[OPTION_COVARIATES],
                     .covariate_count = count_of(work, OPTION_COVARIATES)};
}

void stop_for_error(nf_code code, const nf_error *error, const char *place) {
    if (code == NF_NO_MEMORY)
        stop_for_memory();
    if (!place)
        stop(code == NF_BAD_OPTION ? BAD_USAGE : BAD_DATA, "%s", error->message);
    /* The library counts rows in what it was given, which may be a group or a chunk. */
    const char *row = formatted("row %zu", error->row), *at = strstr(error->message, row);
    if (!at)
        stop(BAD_DATA, "%s: %s", place, error->message);
    stop(BAD_DATA, "%s: %.*sthis row%s", place, (int)(at - error->message), error->message,
         at + strlen(row));
}
