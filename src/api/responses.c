/* Fits many responses. Those that miss the same rows are fitted together, and the
 * results are set side by side. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "api/fit.h"
#include "base/memo.h"
#include "base/random.h"
#include "base/scan.h"
#include "smooth/table.h"

enum { MOST_NOTICES = 8 };

static const size_t NONE = SIZE_MAX;

typedef struct split {
    const nf_data *data;
    nf_options options;
    nf_computation fit;
    size_t
        *leader; /* of each response: the first that misses the same rows; NONE if it has no rows */
    size_t *next;    /* of each response: the next with the same leader, or NONE */
    size_t *members; /* of the group being fitted */
    size_t member_count;
    double *rows, *dropped;
    nf_memo **memos; /* of each leader, for a fitted model */
} split;

static const double *response(const nf_data *data, size_t index) {
    return data->y + index * data->rows;
}

static uint64_t hash_missing(const double *y, size_t rows) {
    uint64_t hash = 0;
    for (size_t row = 0; row < rows; row++)
        if (isnan(y[row]))
            hash = nf_random_bits(&(nf_random){hash + row});
    return hash;
}

static bool miss_same_rows(const double *a, const double *b, size_t rows) {
    size_t row = 0;
    while (row < rows && !isnan(a[row]) == !isnan(b[row]))
        row++;
    return row == rows;
}

/* Gives each response that has rows the first of its kind as its leader, through a hash table. */
static nf_code join_groups(nf_run *run, split *self) {
    const nf_data *data = self->data;
    nf_block *mark = nf_mark(run);
    size_t slots = 2 * data->responses, *latest = NULL;
    NF_NEW(run, latest, slots);
    for (size_t slot = 0; slot < slots; slot++)
        latest[slot] = NONE;
    for (size_t r = 0; r < data->responses; r++) {
        if (self->leader[r] == NONE)
            continue;
        const double *y = response(data, r);
        size_t slot = hash_missing(y, data->rows) % slots;
        while (latest[slot] != NONE && !miss_same_rows(response(data, latest[slot]), y, data->rows))
            slot = (slot + 1) % slots;
        if (latest[slot] != NONE) {
            self->leader[r] = self->leader[latest[slot]];
            self->next[latest[slot]] = r;
        }
        latest[slot] = r;
    }
    nf_release(run, mark);
    return NF_OK;
}

/* Makes each response that has rows a group of its own, and finds the range of x over them all. */
static nf_code find_rows(nf_run *run, split *self, double *least, double *greatest) {
    const nf_data *data = self->data;
    nf_data without_y = *data;
    without_y.y = NULL;
    const uint32_t *kept = NULL;
    size_t count = 0;
    NF_TRY(nf_kept_rows(run, &without_y, &kept, &count));
    *least = INFINITY, *greatest = -INFINITY;
    for (size_t r = 0; r < data->responses; r++) {
        self->leader[r] = self->next[r] = NONE;
        self->rows[r] = 0, self->dropped[r] = (double)data->rows;
        for (size_t i = 0; i < count; i++) {
            size_t row = kept ? kept[i] : i;
            if (!isnan(response(data, r)[row])) {
                self->leader[r] = r;
                *least = NF_MIN(*least, data->x[row]);
                *greatest = NF_MAX(*greatest, data->x[row]);
            }
        }
    }
    return nf_check_rows_left(run, data->rows, *least <= *greatest);
}

/* One grid has to serve all: it spans the rows that have any response. */
static nf_code share_grid(nf_run *run, split *self, double least, double greatest) {
    if (self->options.at.count || self->options.at_data > 0 || self->data->predictors > 1)
        return NF_OK;
    nf_targets grid;
    NF_TRY(nf_targets_prepare(run, self->data, &self->options, NULL, least, greatest, &grid));
    self->options.at = (nf_list){grid.given, grid.listed};
    self->options.grid = NF_UNSET;
    return NF_OK;
}

static bool is_shared(const nf_column *column) {
    return column->role == NF_ROLE_POSITION || column->role == NF_ROLE_TERM;
}

static nf_code copy_layout(nf_run *run, const split *self, const nf_result *part,
                           nf_result *result) {
    for (const nf_table *from = part->tables; from < part->tables + part->table_count; from++) {
        nf_table *table = NULL;
        NF_TRY(nf_add_table(run, result, from->name, from->rows, &table));
        for (size_t i = 0; i < from->column_count; i++) {
            nf_column column = from->columns[i];
            if (!is_shared(&column))
                column.width = column.width / self->member_count * self->data->responses;
            NF_TRY(nf_add_column(run, result, table, column.name, column.type, column.width));
            table->columns[i].unit = column.unit;
            for (size_t row = 0; column.type == NF_TEXT && row < from->rows; row++)
                NF_TRY(nf_keep_text(run, result, ((const char **)column.values)[row],
                                    (const char **)table->columns[i].values + row));
        }
    }
    for (const nf_fact *fact = part->facts; fact < part->facts + part->fact_count; fact++)
        NF_TRY(nf_copy_fact(run, result, fact));
    return NF_OK;
}

static void copy_columns(const split *self, const nf_table *from, const nf_table *to) {
    for (size_t i = 0; i < from->column_count; i++) {
        const nf_column *column = &from->columns[i];
        if (column->type == NF_TEXT)
            continue; /* it came with the layout */
        size_t parts = is_shared(column) ? 1 : self->member_count;
        size_t bytes = from->rows * column->width / parts * nf_type_size(column->type);
        for (size_t part = 0; part < parts; part++)
            memcpy((char *)to->columns[i].values +
                       (is_shared(column) ? 0 : self->members[part] * bytes),
                   (const char *)column->values + part * bytes, bytes);
    }
}

static nf_code take_part(nf_run *run, split *self, nf_result *part, nf_result *result) {
    if (nf_find_table(part, "bins"))
        part->table_count--; /* it is last, and only for a picture of one response */
    if (!result->table_count)
        NF_TRY(copy_layout(run, self, part, result));
    for (size_t i = 0; i < part->table_count; i++)
        copy_columns(self, &part->tables[i], &result->tables[i]);
    /* Only the first response of a surface is given its grid as a grid. */
    for (size_t i = 0; i < result->fact_count; i++)
        if (strncmp(result->facts[i].name, "grid", strlen("grid")) == 0)
            NF_TRY(nf_copy_fact(run, part, &result->facts[i]));
    nf_drop_disputed_facts(result, part);
    for (size_t i = 0; i < self->member_count; i++) {
        self->rows[self->members[i]] = nf_number(part, "rows");
        self->dropped[self->members[i]] = nf_number(part, "dropped");
    }
    nf_drop_notices(part, NF_NOTICE_FLAGGED); /* the whole result gets its own */
    for (size_t i = 0; i < part->notice_count && result->notice_count <= MOST_NOTICES; i++)
        NF_TRY(result->notice_count < MOST_NOTICES
                   ? nf_add_notice(run, result, part->notice_codes[i], "response %zu: %s",
                                   self->members[0] + 1, part->notices[i])
                   : nf_add_notice(run, result, NF_NOTICE_OMITTED,
                                   "later responses have notices too; fit one alone to read them"));
    return NF_OK;
}

static nf_code fit_members(nf_run *run, const split *self, nf_result **part) {
    nf_data data = *self->data;
    double *y = nf_recall(run, NF_STAGE_COLUMNS);
    if (!y) {
        NF_NEW(run, y, self->member_count * data.rows);
        for (size_t i = 0; i < self->member_count; i++)
            memcpy(y + i * data.rows, response(&data, self->members[i]), data.rows * sizeof *y);
        nf_remember(run, NF_STAGE_COLUMNS, y);
    }
    data.y = y;
    data.responses = self->member_count;
    nf_options options = self->options;
    NF_TRY(nf_result_new(run, NULL, part));
    return self->fit(run, &data, &options, *part);
}

static nf_code fit_group(nf_run *run, split *self, size_t leader, nf_result *result) {
    self->member_count = 0;
    for (size_t r = leader; r != NONE; r = self->next[r])
        self->members[self->member_count++] = r;
    nf_run own;
    nf_result *part = NULL;
    nf_code code = nf_part_begin(run, run->memo, self->memos ? &self->memos[leader] : NULL,
                                 run->learning, &own);
    own.summed = NULL;
    if (code == NF_OK)
        code = fit_members(&own, self, &part);
    nf_part_end(run, &own, code);
    if (code == NF_OK)
        code = take_part(run, self, part, result);
    nf_result_free(part);
    if (code == NF_BAD_DATA) {
        char name[32];
        (void)snprintf(name, sizeof name, "response %zu", leader + 1);
        nf_blame_part(&run->error, name);
    }
    return code;
}

/* A response with no rows is empty at every target. */
static void blank_response(const nf_result *result, size_t response, size_t responses) {
    for (const nf_table *table = result->tables; table < result->tables + result->table_count;
         table++) {
        for (const nf_column *column = table->columns;
             column < table->columns + table->column_count; column++) {
            size_t count = is_shared(column) ? 0 : table->rows * column->width / responses;
            nf_blank_values(column, response * count, (response + 1) * count);
        }
    }
}

static nf_code blank_responses(nf_run *run, const split *self, nf_result *result) {
    size_t responses = self->data->responses, count = 0, first = 0;
    for (size_t r = responses; r-- > 0;) {
        if (self->leader[r] == NONE) {
            blank_response(result, r, responses);
            count++, first = r;
        }
    }
    return count ? nf_add_notice(
                       run, result, NF_NOTICE_NO_RESULT,
                       "%zu of the %zu responses have no rows to fit; the first is response %zu",
                       count, responses, first + 1)
                 : NF_OK;
}

static nf_code add_summary(nf_run *run, const split *self, nf_result *result) {
    nf_table *table = NULL;
    double *column = NULL;
    size_t responses = self->data->responses;
    NF_TRY(nf_add_table(run, result, "responses", responses, &table));
    NF_TRY(nf_add_reals(run, result, table, "rows", 1, &column));
    memcpy(column, self->rows, responses * sizeof *column);
    NF_TRY(nf_add_reals(run, result, table, "dropped", 1, &column));
    memcpy(column, self->dropped, responses * sizeof *column);
    size_t fewest = self->data->rows;
    for (size_t r = 0; r < responses; r++)
        fewest = NF_MIN(fewest, (size_t)self->rows[r]);
    NF_TRY(nf_add_row_facts(run, result, self->data->rows, fewest));
    const nf_column *status = nf_find_column(result->tables, "status");
    return nf_add_flag_summary(run, result, status->values, result->tables[0].rows * status->width);
}

nf_code nf_fit_responses(nf_run *run, nf_data *data, nf_options *options, nf_result *result,
                         nf_computation fit, bool together) {
    nf_scan y = {.finite = nf_recall(run, NF_STAGE_STUDY) != NULL};
    if (together && !y.finite)
        NF_TRY(nf_scan_column(run, data->y, data->rows * data->responses, &y));
    if (y.finite)
        return fit(run, data, options, result);
    split self = {.data = data, .options = *options, .fit = fit};
    if (data->rows >= NF_LEAST_ROWS_TO_KEEP)
        NF_TRY(nf_part_memos(run, data->responses, &self.memos));
    NF_NEW(run, self.leader, 3 * data->responses);
    NF_NEW(run, self.rows, 2 * data->responses);
    self.next = self.leader + data->responses;
    self.members = self.next + data->responses;
    self.dropped = self.rows + data->responses;
    double least = 0, greatest = 0;
    NF_TRY(find_rows(run, &self, &least, &greatest));
    if (together)
        NF_TRY(join_groups(run, &self));
    NF_TRY(share_grid(run, &self, least, greatest));
    for (size_t r = 0; r < data->responses; r++) {
        if (self.leader[r] != r)
            continue;
        NF_TRY(fit_group(run, &self, r, result));
        /* A surface's grid is that of the first response. */
        if (!self.options.at.count && self.options.at_data <= 0) {
            self.options.at =
                (nf_list){nf_reals(result, "x"), result->tables[0].rows * data->predictors};
            self.options.grid = NF_UNSET, self.options.grids.count = 0;
        }
    }
    NF_TRY(blank_responses(run, &self, result));
    return add_summary(run, &self, result);
}
