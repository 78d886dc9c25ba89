#include "settings.h"

#include <math.h>

#include "read/dates.h"

static bool is_length(const char *name) {
    return nf_unit_of(name) == NF_UNIT_X_DISTANCE;
}

static void set_numbers(job *work, const char *name, const double *values, size_t count) {
    nf_error error;
    check_call(nf_set_numbers(&work->options, name, values, count, &error), &error, NULL);
}

static void set_text(job *work, const char *name, const char *text) {
    nf_error error;
    check_call(nf_set_text(&work->options, name, text, &error), &error, NULL);
}

static bool read_plain(const char *text, double *value) {
    return !strchr(text, ' ') && read_number(span_of(text), DECIMAL_PLAIN, value);
}

static void apply_plain(job *work, setting given) {
    size_t count;
    char **pieces = split_list(given.value, &count);
    double *values = allocate(count, sizeof *values);
    bool numbers = true;
    for (size_t i = 0; i < count; i++)
        numbers &= read_plain(pieces[i], &values[i]);
    if (numbers)
        set_numbers(work, given.name, values, count);
    else
        set_text(work, given.name, given.value);
}

static bool depends_on_x(const job *work, setting given) {
    bool is_word = g_ascii_islower(given.value[0]);
    return work->asked->command->bit & FOR_FILES && !is_word &&
           (nf_unit_of(given.name) == NF_UNIT_X || is_length(given.name));
}

void apply_plain_settings(job *work) {
    for (size_t i = 0; i < work->asked->setting_count; i++)
        if (!depends_on_x(work, work->asked->settings[i]))
            apply_plain(work, work->asked->settings[i]);
}

static double length_on(const field *x, const char *name, const char *text) {
    double value;
    bool temporal = is_temporal(&x->axis);
    if (read_plain(text, &value)) {
        if (temporal && x->axis.kind != AXIS_DATE)
            stop(BAD_USAGE, "\"%s\" holds times, so --%s %s needs a unit: %s", x->name,
                 dashed(name), text, DURATION_UNITS);
        return value;
    }
    if (!read_duration(text, &value))
        stop(BAD_USAGE, "--%s: \"%s\" is not a number%s", dashed(name), text,
             temporal ? formatted(" with one of the units %s", DURATION_UNITS) : "");
    if (!temporal)
        stop(BAD_USAGE,
             "--%s %s is a length of time, but \"%s\" holds numbers, not dates (see --date-format)",
             dashed(name), text, x->name);
    return value / seconds_per_unit(&x->axis);
}

static bool read_target_moment(const job *work, const axis *scale, span text, moment *when) {
    const char *given = work->asked->files.date_format;
    if (scale->kind == AXIS_CLOCK)
        return read_moment(text, TIME_OF_DAY, when);
    return read_moment(text, YEAR_FIRST, when) || (given && read_moment(text, given, when));
}

static double position_of(const job *work, const field *x, const char *name, const char *text,
                          tick *exact) {
    double value;
    moment when;
    *exact = NO_TICK;
    if (is_temporal(&x->axis)) {
        if (!read_target_moment(work, &x->axis, span_of(text), &when))
            stop(BAD_USAGE, "\"%s\" holds dates or times, so --%s needs one like %s, not \"%s\"",
                 x->name, name, x->axis.kind == AXIS_CLOCK ? "13:30" : "2020-01-31", text);
        if (when.zoned && !x->axis.zoned)
            stop(BAD_USAGE, "--%s %s has a time zone, but \"%s\" has none", name, text, x->name);
        return position_on(&x->axis, *exact = when.ticks);
    }
    if (x->axis.kind == AXIS_WHOLE && read_whole_number(span_of(text), exact))
        return position_on(&x->axis, *exact);
    if (!read_plain(text, &value))
        stop(BAD_USAGE, "--%s: \"%s\" is not a number", name, text);
    return value - (double)x->axis.origin;
}

static void read_targets(job *work, const char *path) {
    const file_options *given = &work->asked->files;
    file_options *options = allocate(1, sizeof *options);
    *options = (file_options){.encoding = given->encoding,
                              .header = HEADER_OF_WORDS,
                              .decimal = given->decimal,
                              .date_format = given->date_format,
                              .arguments = given->arguments};
    size_t predictors = count_of(work, OPTION_X);
    reader *input = open_reader_like(&path, options, fields_of(work, OPTION_X), predictors);
    input->threads = work->threads;
    frame targets = read_frame(input);
    g_ptr_array_extend(work->notices, input->notices, NULL, NULL);
    work->target_ticks = predictors == 1 ? targets.values[0].ticks : NULL;
    set_numbers(work, "at", numbers_of(&targets, 0, predictors), targets.rows * predictors);
}

/* A bound may be left out, or be infinite, whatever x holds. */
static bool read_open_bound(const char *text, double *value) {
    *value = !g_ascii_strcasecmp(text, "inf")    ? INFINITY
             : !g_ascii_strcasecmp(text, "-inf") ? -INFINITY
                                                 : NAN;
    return isinf(*value) || !*text || same(text, "NA");
}

/* With several predictors a list goes point by point, and the library wants it axis by axis. */
static void apply_in_x(job *work, setting given) {
    size_t count, axes = count_of(work, OPTION_X);
    char **pieces = split_list(given.value, &count);
    bool is_at = same(given.name, "at");
    if (is_at && count % axes)
        stop(BAD_USAGE, "--at needs %zu numbers for each target, one for each predictor", axes);
    double *values = allocate(count, sizeof *values);
    tick *ticks = allocate(count, sizeof *ticks);
    for (size_t i = 0; i < count; i++) {
        const field *x = &fields_of(work, OPTION_X)[i % axes];
        if (same(given.name, "bounds") && read_open_bound(pieces[i], &values[i]))
            continue;
        values[is_at ? i % axes * (count / axes) + i / axes : i] =
            is_length(given.name) ? length_on(x, given.name, pieces[i])
                                  : position_of(work, x, given.name, pieces[i], &ticks[i]);
    }
    if (is_at && axes == 1)
        work->target_ticks = ticks;
    set_numbers(work, given.name, values, count);
}

/* In the units of a temporal x. */
static double length_of_per(const job *work) {
    const char *per = work->asked->given[OPTION_PER];
    double seconds;
    if (!read_duration(per ? per : "day", &seconds) || !(seconds > 0 && isfinite(seconds)))
        stop(BAD_USAGE, "--per must be a length of time, such as year or 10min, not \"%s\"", per);
    return seconds / seconds_per_unit(&fields_of(work, OPTION_X)->axis);
}

static void apply_per(job *work) {
    const char *per = work->asked->given[OPTION_PER];
    const axis *scale = &fields_of(work, OPTION_X)->axis;
    bool in_time = count_of(work, OPTION_X) == 1 && is_temporal(scale);
    unsigned kind = work->asked->command->bit;
    int deriv = MAX(work->options.deriv, 0) + (kind != NF_FOR_FIT); /* the power of time below */
    if (per && !in_time)
        stop(BAD_USAGE, "--per needs one predictor that holds dates or times");
    if (per && deriv < 1 && work->options.bias != NF_BIAS_BOUNDED)
        stop(BAD_USAGE, "--per applies to a derivative: give --deriv 1");
    if (!in_time || deriv < 1)
        return;
    work->per = per ? per : "day";
    work->deriv_scale = pow(length_of_per(work), deriv);
}

static void apply_row_options(job *work) {
    const request *asked = work->asked;
    const char *table = asked->given[OPTION_TABLE];
    if (asked->given[OPTION_APPEND]) {
        if (work->options.at.count || setting_of(asked, "grid") || table)
            stop(BAD_USAGE, "--append fits every row, so it takes no --at, --grid or --table");
        set_text(work, "at", "data");
    }
    bool wants_rows = table && same(table, "rows") && asked->command->bit == NF_FOR_FIT;
    bool has_residuals = asked->command->bit == NF_FOR_FIT && work->options.deriv < 1 &&
                         !work->options.quantile.count;
    if (wants_rows || (asked->given[OPTION_APPEND] && has_residuals))
        work->options.extras = MAX(work->options.extras, 0) | NF_RESIDUALS;
    for (size_t i = 0; i < count_of(work, OPTION_X); i++)
        fields_of(work, OPTION_X)[i].exact =
            !asked->given[OPTION_APPEND] &&
            (work->options.at_data == 1 || asked->command->bit == NF_FOR_DECOMPOSE ||
             (table && !is_summary(table)));
}

void apply_settings_in_x(job *work) {
    if (!work->input)
        return;
    for (size_t i = 0; i < work->asked->setting_count; i++) {
        setting given = work->asked->settings[i];
        if (same(given.name, "at") && given.value[0] == '@')
            read_targets(work, given.value + 1);
        else if (depends_on_x(work, given))
            apply_in_x(work, given);
    }
    /* The library's default of 0 would be the axis's origin. */
    const field *x = fields_of(work, OPTION_X);
    if (work->asked->command->bit == NF_FOR_RD && x->axis.kind != AXIS_NUMBER &&
        isnan(work->options.cutoff))
        stop(BAD_USAGE, "0 is not among the values of \"%s\": give --cutoff", x->name);
    if (work->asked->command->bit & OWN_OPTIONS[OPTION_PER].commands)
        apply_per(work);
    if (work->options.bias == NF_BIAS_BOUNDED && is_temporal(&x->axis)) {
        work->curvature_scale = pow(length_of_per(work), 2);
        work->options.curvature /= work->curvature_scale;
    }
    apply_row_options(work);
}
