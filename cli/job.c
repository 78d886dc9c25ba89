#include "job.h"

const char **names_of(const job *work, option_id id) {
    size_t count = count_of(work, id);
    const char **names = count ? allocate(count, sizeof *names) : NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = fields_of(work, id)[i].name;
    return names;
}

void begin_groups(job *work, const frame *rows) {
    if (!count_of(work, OPTION_BY))
        return;
    work->options.context = work->groups = new_grouping(rows, work->roles[OPTION_BY]);
    work->options.name_group = name_group;
}

/* The fields of --by become one column. */
static size_t width_of(const job *work, option_id id) {
    return id == OPTION_BY ? work->groups != NULL : count_of(work, id);
}

void set_column(const job *work, option_id id, const double *values, nf_data *data) {
    nf_error error;
    if (width_of(work, id))
        check_call(nf_set_column(data, OWN_OPTIONS[id].name, values, width_of(work, id), &error),
                   &error, NULL);
}

nf_data data_in(const job *work, frame *rows) {
    nf_data data = {.rows = rows->rows};
    for (int id = 0; id < OPTION_APPEND; id++)
        set_column(work, id, numbers_of(rows, work->roles[id].first, width_of(work, id)), &data);
    return data;
}

void stop_for_error(nf_code code, const nf_error *error, const char *place) {
    if (code == NF_NO_MEMORY)
        stop_for_memory();
    if (!place)
        stop(code == NF_BAD_OPTION ? BAD_USAGE : BAD_DATA, "%s", error->message);
    /* The library counts rows in what it was given, which may be a chunk. */
    stop(BAD_DATA, "%s: %.*sthis row%s", place, (int)error->row_begin, error->message,
         error->message + error->row_end);
}

void check_call(nf_code code, const nf_error *error, const frame *rows) {
    if (code != NF_OK)
        stop_for_error(code, error,
                       rows && error->row ? place_of_row(rows->marks, error->row - 1) : NULL);
}
