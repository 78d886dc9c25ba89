#include "batches.h"

#include <float.h>
#include <math.h>

#include "parts.h"
#include "report.h"
#include "sheets.h"
#include "write/formats.h"

enum { GROUPS_PER_BATCH = 4096 };

typedef struct batching {
    job *work;
    destination *out;
    nf_table groups; /* of all batches if the summary is to be written, and else empty */
    GStringChunk *texts;
    sheet written; /* the columns of the last batch, without their values */
    double rows;
    unsigned notice_codes; /* a bit for each that has been listed */
} batching;

static bool wants_summary(const job *work) {
    return is_summary(work->asked->given[OPTION_TABLE]);
}

static bool suits_batches(const job *work) {
    const request *asked = work->asked;
    return !work->result && work->groups && group_count(work->groups) > GROUPS_PER_BATCH &&
           asked->command->bit == NF_FOR_FIT && is_delimited(asked->format) &&
           !asked->given[OPTION_PLOT] &&
           (wants_summary(work) || (!asked->given[OPTION_TABLE] && work->options.at_data != 1));
}

/* Standard output cannot be taken back, so the least of fits looks for a bad row beforehand. False
 * if it cannot vouch for them all. */
static bool check_rows(const job *work) {
    static const double TARGET[NF_MAX_PREDICTORS] = {0};
    nf_data data = work->data;
    data.by = data.cluster = NULL; /* any label will do */
    nf_options options = nf_default_options();
    options.at = (nf_list){TARGET, data.predictors};
    options.bandwidth = DBL_EPSILON;
    options.intervals = NF_NO_INTERVALS;
    options.family = work->options.family;
    options.threads = work->threads;
    nf_result *result;
    nf_error error;
    nf_code code = nf_fit(&data, &options, &result, &error);
    nf_result_free(result);
    if (code != NF_OK && error.row)
        check_call(code, &error, &work->rows);
    return code == NF_OK;
}

/* A fact that no earlier group had gets a column before the last, which holds the notices. */
static const nf_column *column_like(nf_table *all, const nf_column *model) {
    const nf_column *known = nf_find_column(all, model->name);
    if (known)
        return known;
    RESIZE(all->columns, ++all->column_count);
    nf_column *added = &all->columns[all->column_count - 1];
    if (all->column_count > 1 && same(added[-1].name, "notice")) {
        *added = added[-1];
        added--;
    }
    *added = *model;
    added->values = allocate(all->rows, model->type == NF_TEXT ? sizeof(char *) : sizeof(double));
    for (size_t row = 0; model->type != NF_TEXT && row < all->rows; row++)
        ((double *)added->values)[row] = model->role == NF_ROLE_GROUP ? (double)row : NAN;
    return added;
}

static void keep_summary(batching *all, const nf_table *groups, size_t first) {
    for (const nf_column *from = groups->columns; from < groups->columns + groups->column_count;
         from++) {
        void *to = column_like(&all->groups, from)->values;
        for (size_t row = 0; row < groups->rows; row++) {
            if (from->type == NF_TEXT)
                ((char **)to)[first + row] =
                    g_string_chunk_insert_const(all->texts, ((char **)from->values)[row]);
            else
                ((double *)to)[first + row] = ((double *)from->values)[row];
        }
    }
}

static void write_batch(batching *all, const nf_table *table) {
    const job *work = all->work;
    sheet rows = table_sheet(work, table);
    if (!all->written.columns)
        write_csv_header(all->out, &rows, separator_in(work->asked->format));
    /* Times keep the digits that earlier ones needed. */
    for (size_t i = 0; all->written.columns && i < rows.column_count; i++)
        rows.columns[i].resolution =
            MIN(rows.columns[i].resolution, all->written.columns[i].resolution);
    write_csv_rows(all->out, &rows, separator_in(work->asked->format), work->threads);
    g_free(all->written.columns);
    all->written = rows;
}

/* The first of each kind. Its counts are those of its own batch. */
static void add_notice(batching *all, nf_notice_code code, const char *text, size_t first) {
    size_t end = MIN(first + GROUPS_PER_BATCH, group_count(all->work->groups));
    if (!(all->notice_codes >> code & 1))
        g_ptr_array_add(all->work->notices,
                        formatted("in groups %zu to %zu, %s", first + 1, end, text));
    all->notice_codes |= 1U << code;
}

static void take_result(batching *all, const nf_result *result, size_t first) {
    if (wants_summary(all->work))
        keep_summary(all, nf_find_table(result, "groups"), first);
    else
        write_batch(all, result->tables);
    all->rows += nf_number(result, "rows");
    for (size_t i = 0; i < result->notice_count; i++)
        add_notice(all, result->notice_codes[i], result->notices[i], first);
}

static void fit_batches(batching *all) {
    job *work = all->work;
    partition parts =
        partition_rows(work->data.by, work->data.rows, all->groups.rows, GROUPS_PER_BATCH);
    nf_options options = work->options;
    options.progress = NULL;
    nf_error error;
    for (size_t part = 0; part < parts.count && !all->out->closed; part++) {
        nf_data data = part_of_data(&work->data, parts, part);
        nf_result *result;
        nf_code code = nf_fit(&data, &options, &result, &error);
        if (code == NF_OK)
            take_result(all, result, part * GROUPS_PER_BATCH);
        else if (code == NF_BAD_DATA && !error.row)
            add_notice(all, NF_NOTICE_NO_RESULT, error.message, part * GROUPS_PER_BATCH);
        else
            stop_for_error(code, &error, NULL);
        nf_result_free(result);
        free_data(&data);
        if (all->out->draft || wants_summary(work))
            show_progress(NULL, "fitting groups", (double)(part + 1) / (double)parts.count);
    }
    if (!all->rows)
        stop_for_error(NF_BAD_DATA, &error, NULL);
}

bool report_in_batches(job *work, destination *out) {
    if (!suits_batches(work) || !check_rows(work))
        return false;
    batching all = {work, out, .groups.rows = group_count(work->groups),
                    .texts = g_string_chunk_new(BUFSIZ)};
    out->has_own_progress = true;
    fit_batches(&all);
    if (wants_summary(work)) {
        sheet summary = summary_of_groups(work, &all.groups);
        write_csv(out, &summary, separator_in(work->asked->format), work->threads);
    }
    commit_destinations();
    clear_progress();
    if (out->closed)
        return true;
    if (!work->asked->given[OPTION_QUIET] && !wants_summary(work))
        show_totals(all.groups.rows, all.rows, (double)work->data.rows - all.rows);
    show_notices(work);
    return true;
}
