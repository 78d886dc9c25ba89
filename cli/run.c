#include "run.h"

#include <math.h>

#include "factors.h"
#include "settings.h"
#include "stream.h"
#include "write/sheet.h"

/* Prediction weights do not depend on y unless it chooses their window. */
static bool needs_response(const request *asked) {
    static const char *const WINDOWS[] = {"bandwidth", "span", "neighbors"};
    const char *degree = setting_of(asked, "degree");
    if (asked->command->bit != NF_FOR_WEIGHTS || (degree && same(degree, "auto")))
        return asked->command->bit & FOR_RESPONSES;
    for (size_t i = 0; i < G_N_ELEMENTS(WINDOWS); i++) {
        const char *value = setting_of(asked, WINDOWS[i]);
        if (value && (is_digit(*value) || *value == '.'))
            return false;
    }
    return true;
}

static void open_input(job *work) {
    const request *asked = work->asked;
    for (int id = 0; id < ROLE_COUNT; id++)
        work->roles[id] = (role){
            .option = formatted("%s%s", OWN_OPTIONS[id].letter ? "-" : "--", OWN_OPTIONS[id].name),
            .kind = OWN_OPTIONS[id].kind,
            .names = id == OPTION_APPEND ? NULL : asked->given[id]};
    work->roles[OPTION_X].by_default = true;
    work->roles[OPTION_Y].by_default = needs_response(asked);
    work->roles[OPTION_COVARIATES].takes_factors = work->roles[OPTION_BALANCE].takes_factors = true;
    work->roles[OPTION_APPEND].every_column = asked->given[OPTION_APPEND];

    work->input =
        open_reader(asked->paths, asked->path_count, &asked->files, work->roles, ROLE_COUNT);
    for (int id = 0; id < OPTION_APPEND; id++)
        if (count_of(work, id) > 1 && same(OWN_OPTIONS[id].argument, "COLUMN"))
            stop(BAD_USAGE, "%s takes one column", work->roles[id].option);
}

job begin_job(const request *asked) {
    job work = {.asked = asked,
                .options = nf_default_options(),
                .deriv_scale = 1,
                .curvature_scale = 1,
                .notices = g_ptr_array_new()};
    work.options.progress = show_progress;
    apply_plain_settings(&work);
    work.threads = nf_thread_count(work.options.threads);
    if (asked->command->bit & FOR_FILES) {
        open_input(&work);
        work.input->threads = work.threads;
    }
    apply_settings_in_x(&work);
    work.compares_groups = asked->command->bit == NF_FOR_CONTRAST && count_of(&work, OPTION_BY) &&
                           isnan(work.options.reference);
    return work;
}

void load_input(job *work) {
    if (!work->input)
        return;
    read_as_stream(work);
    if (work->result)
        return;
    explain_memory_use(": this job needs all rows at once; a fit on a grid with --stream does not");
    if (!work->input->has_been_read) {
        work->rows = read_frame(work->input);
        begin_groups(work, &work->rows);
        if (work->groups)
            number_groups(work->groups, &work->rows, 0);
    }
    if (work->compares_groups)
        sort_groups(work->groups, &work->rows, &work->asked->files);
    clear_missing_labels(work);
    work->data = data_in(work, &work->rows);
    if (count_of(work, OPTION_COVARIATES))
        work->data.covariate_names = expand_factors(work, OPTION_COVARIATES);
    if (count_of(work, OPTION_BALANCE))
        work->balance_names = expand_factors(work, OPTION_BALANCE);
}

/* The library's message gives x as it was handed over. */
static _Noreturn void stop_for_range(const axis *scale, const nf_error *error) {
    char origin[LONGEST_CELL];
    sheet_column column = {.kind = CELL_POSITION, .values = &(double){0}, .axis = scale};
    choose_resolution(&column, 1, 0);
    *write_cell(origin, &column, 0) = '\0';
    const char *unit = scale->kind == AXIS_DATE ? "days " : is_temporal(scale) ? "seconds " : "";
    stop(BAD_DATA, "%s, counting %sfrom %s", error->message, unit, origin);
}

void compute_result(job *work) {
    if (work->result)
        return;
    nf_error error;
    nf_code code = work->asked->command->compute(work->input ? &work->data : NULL, &work->options,
                                                 &work->result, &error);
    const field *x = fields_of(work, OPTION_X);
    if (code != NF_OK && error.cause == NF_CAUSE_RANGE && x && x->axis.kind != AXIS_NUMBER)
        stop_for_range(&x->axis, &error);
    check_call(code, &error, work->input ? &work->rows : NULL);
}
