#include "report.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "sheets.h"
#include "write/formats.h"

/* More would scroll the rest out of sight. */
enum { MOST_GROUPS_SHOWN = 20, MOST_NOTICES_SHOWN = 20 };

enum { FINEST_PICTURE = 1000003 }; /* a prime, so that it keeps in step with no cycle */

static plot_axis plot_axis_of(const field *x) {
    tick origin = is_temporal(&x->axis) ? x->axis.origin / TICKS_PER_SECOND : x->axis.origin;
    if (origin != (int64_t)origin)
        return (plot_axis){formatted("%s, from its first value", x->name), 0, 0};
    return (plot_axis){x->name, (int64_t)origin, seconds_per_unit(&x->axis)};
}

/* The table keeps its default grid, but the picture must not alias what falls between the targets.
 */
static const nf_result *result_to_draw(const job *work, const group *part) {
    double grid = nf_number(part->result, "resolving_grid");
    if (isnan(grid) || !work->rows.rows)
        return part->result;
    nf_options options = work->options;
    options.grid = (int)fmin(grid, FINEST_PICTURE);
    nf_result *finer;
    nf_error error;
    nf_code code = nf_fit(&part->data, &options, &finer, &error);
    if (code != NF_OK)
        stop_for_error(code, &error, NULL);
    return finer;
}

/* NULL if there is no response. */
static const char **response_names(const job *work) {
    size_t count = count_of(work, OPTION_Y);
    const char **names = count ? allocate(count, sizeof *names) : NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = fields_of(work, OPTION_Y)[i].name;
    return names;
}

void draw_picture(job *work, destination *out) {
    const char **responses = response_names(work);
    plot_group *groups = allocate(work->group_count, sizeof *groups);
    size_t group_count = 0;
    for (const group *part = work->groups; part < work->groups + work->group_count; part++)
        if (part->result)
            groups[group_count++] =
                (plot_group){part->name, count_of(work, OPTION_X) ? &part->data : NULL,
                             result_to_draw(work, part)};

    plot_request picture = {work->asked->plot_format,
                            &work->options,
                            groups,
                            group_count,
                            .responses = responses,
                            .per = work->per,
                            .deriv_scale = work->deriv_scale};
    for (size_t i = 0; i < MIN(count_of(work, OPTION_X), G_N_ELEMENTS(picture.x)); i++)
        picture.x[i] = plot_axis_of(&fields_of(work, OPTION_X)[i]);
    nf_error error = {0};
    if (!work->asked->command->plot(&picture, out->stream, &error))
        stop(BAD_DATA, "cannot write %s: %s", out->name,
             ferror(out->stream) ? strerror(errno) : error.message);
    if (error.message[0])
        g_ptr_array_add(work->notices, formatted("%s: %s", out->name, error.message));
}

typedef struct report {
    sheet summary;
    sheet *tables;
    size_t table_count;
    GString *other_tables; /* the names of those left out */
    GPtrArray *notices;
} report;

static _Noreturn void stop_for_table(const nf_result *result, const char *name) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < result->table_count; i++)
        append_item(names, result->tables[i].name);
    append_item(names, "summary");
    stop(BAD_USAGE, "there is no table \"%s\"; this result has %s", name, names->str);
}

static bool is_delimited(output_format format) {
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

/* CSV holds one table, a terminal all that are short, and JSON all. */
static void choose_tables(const job *work, report *all) {
    const request *asked = work->asked;
    const nf_result *result = first_result(work);
    const char *named = asked->given[OPTION_TABLE];
    if (!named && setting_of(asked, "sensitivity") && nf_find_table(result, "sensitivity") &&
        is_delimited(asked->format))
        named = "sensitivity";
    if (named && !same(named, "summary") && !nf_find_table(result, named))
        stop_for_table(result, named);
    NEW(all->tables, result->table_count);
    if (asked->given[OPTION_APPEND])
        all->tables[all->table_count++] = appended_sheet(work);
    else if (named && !same(named, "summary"))
        all->tables[all->table_count++] = table_sheet(work, named);
    if (named || asked->given[OPTION_APPEND])
        return;
    for (const nf_table *table = result->tables; table < result->tables + result->table_count;
         table++) {
        bool is_long = strstr(asked->command->long_tables, formatted(" %s ", table->name));
        bool shown = is_delimited(asked->format) ? table == result->tables
                                                 : asked->format == FORMAT_JSON || !is_long;
        if (table->rows && shown)
            all->tables[all->table_count++] = table_sheet(work, table->name);
        else if (table->rows)
            append_item(all->other_tables, table->name);
    }
}

static void gather_notices(const job *work, report *all) {
    if (work->input)
        g_ptr_array_extend(all->notices, work->input->notices, NULL, NULL);
    g_ptr_array_extend(all->notices, work->notices, NULL, NULL);
    for (const group *part = work->groups; part < work->groups + work->group_count; part++) {
        for (size_t i = 0; part->result && i < part->result->notice_count; i++) {
            char *notice = (char *)part->result->notices[i];
            g_ptr_array_add(all->notices, part->name
                                              ? formatted("group \"%s\": %s", part->name, notice)
                                              : notice);
        }
    }
}

static void write_for_reading(destination *out, const sheet *table, int threads) {
    enum { WIDEST_ROW = 9 };
    if (table->rows == 1 && table->column_count > WIDEST_ROW)
        write_upright(out, table, true);
    else
        write_aligned(out, table, threads);
}

static void write_tables(const job *work, const report *all, destination *out) {
    const sheet *first = all->table_count ? all->tables : &all->summary;
    if (work->asked->format == FORMAT_JSON) {
        write_json(out, &all->summary, count_of(work, OPTION_BY), all->notices, all->tables,
                   all->table_count, work->threads);
    } else if (is_delimited(work->asked->format)) {
        write_csv(out, first, work->asked->format == FORMAT_TSV ? '\t' : ',', work->threads);
    } else {
        write_for_reading(out, first, work->threads);
        for (size_t i = 1; i < all->table_count; i++) {
            GString *title = g_string_new(NULL);
            g_string_append_printf(title, "\n%s:\n", all->tables[i].name);
            write_text(out, title);
            write_for_reading(out, &all->tables[i], work->threads);
        }
    }
}

static double total_of(const job *work, const char *fact) {
    double total = 0;
    for (const group *part = work->groups; part < work->groups + work->group_count; part++)
        total += part->result ? fmax(nf_number(part->result, fact), 0) : 0;
    return total;
}

static void show_summary(const job *work, const sheet *summary) {
    destination errors = {.stream = stderr, .name = "standard error"};
    if (work->asked->format == FORMAT_TABLE && !work->asked->given[OPTION_OUTPUT])
        say("%s", "");
    if (!count_of(work, OPTION_BY))
        write_upright(&errors, summary, isatty(STDERR_FILENO));
    else if (summary->rows <= MOST_GROUPS_SHOWN)
        write_aligned(&errors, summary, 1);
    else
        say("%zu groups, with %.0f rows and %.0f dropped; --table summary describes each",
            summary->rows, total_of(work, "rows"), total_of(work, "dropped"));
}

void write_report(const job *work, destination *out) {
    report all = {.summary = summary_sheet(work),
                  .other_tables = g_string_new(NULL),
                  .notices = g_ptr_array_new()};
    choose_tables(work, &all);
    gather_notices(work, &all);
    clear_progress();
    write_tables(work, &all, out);
    commit_destinations();
    clear_progress();
    if (out->closed)
        return;

    if (!work->asked->given[OPTION_QUIET] && all.table_count)
        show_summary(work, &all.summary);
    if (!work->asked->given[OPTION_QUIET] && all.other_tables->len)
        say("more with --table: %s", all.other_tables->str);
    for (size_t i = 0; i < MIN(all.notices->len, MOST_NOTICES_SHOWN); i++)
        say("note: %s", (char *)all.notices->pdata[i]);
    if (all.notices->len > MOST_NOTICES_SHOWN)
        say("note: --format json lists %u more notes", all.notices->len - MOST_NOTICES_SHOWN);
}
