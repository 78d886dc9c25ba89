#include "report.h"

#include <math.h>
#include <unistd.h>

#include "paper.h"
#include "parts.h"
#include "sheets.h"
#include "write/formats.h"

/* More would scroll the rest out of sight. */
enum { MOST_GROUPS_SHOWN = 20, MOST_NOTICES_SHOWN = 20, MOST_COEFFICIENTS_SHOWN = 50 };

typedef struct report {
    sheet summary;
    sheet *tables;
    size_t table_count;
    GString *other_tables; /* the names of those left out */
} report;

/* The library's last table is the summary of groups. */
static size_t tables_in(const job *work) {
    return work->result->table_count - is_stacked(work);
}

static _Noreturn void stop_for_table(const job *work, const char *name) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < tables_in(work); i++)
        append_item(names, work->result->tables[i].name);
    append_item(names, "summary");
    stop(BAD_USAGE, "there is no table \"%s\"; this result has %s", name, names->str);
}

/* CSV holds one table, a terminal all that are short, and JSON all. */
static void choose_tables(const job *work, report *all) {
    const request *asked = work->asked;
    const nf_result *result = work->result;
    const char *named = asked->given[OPTION_TABLE];
    if (!named && setting_of(asked, "sensitivity") && nf_find_table(result, "sensitivity") &&
        is_delimited(asked->format))
        named = "sensitivity";
    if (named && !is_summary(named) && !nf_find_table(result, named))
        stop_for_table(work, named);
    NEW(all->tables, result->table_count);
    if (asked->given[OPTION_APPEND])
        all->tables[all->table_count++] = appended_sheet(work);
    else if (named && !is_summary(named))
        all->tables[all->table_count++] = table_sheet(work, nf_find_table(result, named));
    if (named || asked->given[OPTION_APPEND])
        return;
    for (const nf_table *table = result->tables; table < result->tables + tables_in(work);
         table++) {
        bool is_long = strstr(asked->command->long_tables, formatted(" %s ", table->name));
        bool shown = is_delimited(asked->format) ? table == result->tables
                                                 : asked->format == FORMAT_JSON || !is_long;
        if (table->rows && shown)
            all->tables[all->table_count++] = table_sheet(work, table);
        else if (table->rows)
            append_item(all->other_tables, table->name);
    }
}

static void add_notices_of_each(const job *work, const nf_table *groups, GPtrArray *notices) {
    const char *const *texts = (const char **)groups->columns[groups->column_count - 1].values;
    for (size_t i = 0; i < groups->rows; i++)
        if (texts[i] && *texts[i])
            g_ptr_array_add(notices,
                            formatted("group \"%s\"%s %s", name_group(work->groups, (double)i),
                                      has_result(groups, i) ? ":" : " has", texts[i]));
}

/* For many groups, the library gives the first notice of each kind. */
static GPtrArray *gather_notices(const job *work) {
    GPtrArray *notices = g_ptr_array_new();
    if (work->input)
        g_ptr_array_extend(notices, work->input->notices, NULL, NULL);
    g_ptr_array_extend(notices, work->notices, NULL, NULL);
    const nf_table *groups = nf_find_table(work->result, "groups");
    if (groups && groups->rows <= MOST_GROUPS_SHOWN)
        add_notices_of_each(work, groups, notices);
    else
        for (size_t i = 0; work->result && i < work->result->notice_count; i++)
            g_ptr_array_add(notices, (char *)work->result->notices[i]);
    return notices;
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
        write_json(out, &all->summary, is_stacked(work), gather_notices(work), all->tables,
                   all->table_count, work->threads);
    } else if (is_delimited(work->asked->format)) {
        write_csv(out, first, separator_in(work->asked->format), work->threads);
    } else {
        write_for_reading(out, first, work->threads);
        for (size_t i = 1; i < all->table_count; i++) {
            GString *title = g_string_new(NULL);
            g_string_append_printf(title, "\n%s:\n", title_of(work, &all->tables[i]));
            write_text(out, title);
            sheet shown = abridged(work, all->tables[i]);
            write_for_reading(out, &shown, work->threads);
        }
    }
}

void show_totals(size_t groups, double rows, double dropped) {
    say("%zu groups%s; --table summary describes each", groups,
        isnan(rows) ? "" : formatted(", with %.0f rows and %.0f dropped", rows, dropped));
}

static void show_summary(const job *work, sheet summary) {
    destination errors = {.stream = stderr, .name = "standard error"};
    if (work->asked->format == FORMAT_TABLE && !work->asked->given[OPTION_OUTPUT])
        say("%s", "");
    if (!is_stacked(work)) {
        write_upright(&errors, &summary, isatty(STDERR_FILENO));
    } else if (summary.rows <= MOST_GROUPS_SHOWN) {
        summary.column_count--; /* the notices, which follow */
        write_aligned(&errors, &summary, 1);
    } else {
        show_totals(summary.rows, nf_number(work->result, "rows"),
                    fmax(nf_number(work->result, "dropped"), 0));
    }
}

static void show_coefficients(const job *work, const report *all) {
    const nf_table *table = nf_find_table(work->result, "coefficients");
    for (size_t i = 0; table && i < all->table_count; i++)
        if (same(all->tables[i].name, table->name))
            return;
    if (!table || table->rows > MOST_COEFFICIENTS_SHOWN)
        return;
    sheet coefficients = table_sheet(work, table);
    say("%s", "");
    write_aligned(&(destination){.stream = stderr, .name = "standard error"}, &coefficients, 1);
}

void show_notices(const job *work) {
    const GPtrArray *notices = gather_notices(work);
    for (size_t i = 0; i < MIN(notices->len, MOST_NOTICES_SHOWN); i++)
        say("note: %s", (char *)notices->pdata[i]);
    if (notices->len > MOST_NOTICES_SHOWN)
        say("note: --format json lists %u more notes", notices->len - MOST_NOTICES_SHOWN);
}

void write_report(const job *work, destination *out) {
    report all = {.summary = summary_sheet(work), .other_tables = g_string_new(NULL)};
    choose_tables(work, &all);
    clear_progress();
    write_tables(work, &all, out);
    commit_destinations();
    clear_progress();
    if (out->closed)
        return;

    if (!work->asked->given[OPTION_QUIET] && all.table_count) {
        show_summary(work, all.summary);
        show_coefficients(work, &all);
    }
    if (!work->asked->given[OPTION_QUIET] && all.other_tables->len)
        say("more with --table: %s", all.other_tables->str);
    show_notices(work);
}
