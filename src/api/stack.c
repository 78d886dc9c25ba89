#include "api/stack.h"

#include <stdio.h>
#include <string.h>

static const char GROUPS[] = "groups";

static nf_code add_label_column(nf_run *run, nf_result *result, nf_table *table, double label) {
    double *labels;
    NF_TRY(nf_add_reals(run, result, table, "group", 1, &labels));
    for (size_t i = 0; i < table->rows; i++)
        labels[i] = label;
    nf_column column = table->columns[table->column_count - 1];
    memmove(table->columns + 1, table->columns, (table->column_count - 1) * sizeof column);
    table->columns[0] = column;
    return NF_OK;
}

static nf_code join_notices(nf_run *run, nf_result *result, const char **joined) {
    size_t size = 1, length = 0;
    for (size_t i = 0; i < result->notice_count; i++)
        size += strlen(result->notices[i]) + 2;
    char *text;
    NF_NEW(run, text, size);
    text[0] = '\0';
    for (size_t i = 0; i < result->notice_count; i++)
        length += (size_t)snprintf(text + length, size - length, "%s%s", i ? "; " : "",
                                   result->notices[i]);
    return nf_keep_text(run, result, text, joined);
}

nf_code nf_label_group(nf_run *run, nf_result *result, double label) {
    nf_table *summary;
    const char **text;
    double *number;
    NF_TRY(nf_add_table(run, result, GROUPS, 1, &summary));
    for (const nf_fact *fact = result->facts; fact < result->facts + result->fact_count; fact++) {
        if (fact->text && strcmp(fact->name, "degree") == 0)
            continue; /* its curves chose different ones, and other groups have a number */
        if (fact->text) {
            NF_TRY(nf_add_texts(run, result, summary, fact->name, &text));
            *text = fact->text;
        } else {
            NF_TRY(nf_add_reals(run, result, summary, fact->name, 1, &number));
            *number = fact->number;
            summary->columns[summary->column_count - 1].unit = fact->unit;
        }
    }
    NF_TRY(nf_add_texts(run, result, summary, "notice", &text));
    NF_TRY(join_notices(run, result, text));
    for (nf_table *table = result->tables; table <= summary; table++)
        NF_TRY(add_label_column(run, result, table, label));
    for (size_t i = 0; i < result->notice_count; i++) {
        nf_notice_count *tally = &nf_notice_counts(result)[result->notice_codes[i]];
        if (!tally->groups)
            *tally = (nf_notice_count){1, label, result->notices[i]};
    }
    return NF_OK;
}

/* ---- Stacking ---- */

/* The place of a table or column among those of another part, which is nearly always its own. */
static const nf_column *same_column(const nf_table *table, const nf_column *column, size_t guess) {
    return guess < table->column_count && table->columns[guess].name == column->name
               ? &table->columns[guess]
               : nf_find_column(table, column->name);
}

static nf_placement placement_of(nf_stack_order order, const nf_table *table, bool is_first) {
    return table->follows_input ? order.of_input : is_first ? order.of_targets : (nf_placement){0};
}

/* Every column that any part has, with the notices last. */
static nf_code lay_out_table(nf_run *run, nf_result **parts, size_t count, const nf_table *first,
                             nf_placement order, nf_result *stack) {
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        const nf_table *part = nf_find_table(parts[i], first->name);
        rows += part ? part->rows : 0;
    }
    bool scattered = order.places;
    nf_table *table;
    NF_TRY(nf_add_table(run, stack, first->name, scattered ? order.rows : rows, &table));
    table->follows_input = first->follows_input;
    for (size_t i = 0; i < count; i++) {
        const nf_table *part = nf_find_table(parts[i], first->name);
        for (size_t k = 0; part && k < part->column_count; k++) {
            const nf_column *column = &part->columns[k];
            if (same_column(table, column, k))
                continue;
            NF_TRY(nf_add_column(run, stack, table, column->name, column->type, column->width));
            nf_column *added = &table->columns[table->column_count - 1];
            added->unit = column->unit;
            if (scattered && rows < order.rows)
                nf_blank_column(table, added);
            if (table->column_count > 1 && strcmp(added[-1].name, "notice") == 0) {
                nf_column notices = added[-1];
                added[-1] = *added, *added = notices;
            }
        }
    }
    return NF_OK;
}

static nf_code lay_out(nf_run *run, nf_result **parts, size_t count, nf_stack_order order,
                       nf_result *stack) {
    for (size_t i = 0; i < count; i++)
        for (size_t t = 0; t + 1 < parts[i]->table_count; t++)
            if (!nf_find_table(stack, parts[i]->tables[t].name))
                NF_TRY(lay_out_table(run, parts, count, &parts[i]->tables[t],
                                     placement_of(order, &parts[i]->tables[t], t == 0), stack));
    return lay_out_table(run, parts, count, nf_find_table(parts[0], GROUPS), (nf_placement){0},
                         stack);
}

/* Neighbouring groups mostly have the same text, and share a copy. */
static nf_code copy_texts(nf_run *run, nf_result *stack, const char *const *from, size_t count,
                          const char **to, size_t start) {
    for (size_t i = 0, row = start; i < count; i++, row++) {
        if (row && strcmp(to[row - 1], from[i]) == 0)
            to[row] = to[row - 1];
        else
            NF_TRY(nf_keep_text(run, stack, from[i], &to[row]));
    }
    return NF_OK;
}

static inline void scatter(char *to, const char *from, size_t size, const uint32_t *places,
                           size_t count) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + places[i] * size, from + i * size, size);
}

static void copy_numbers(const nf_column *from, size_t rows, const uint32_t *places, size_t start,
                         const nf_table *table, const nf_column *to) {
    size_t size = nf_type_size(to->type);
    for (size_t k = 0; k < to->width; k++) {
        char *values = (char *)to->values + k * table->rows * size;
        const char *given = (const char *)from->values + k * rows * size;
        if (!places)
            memcpy(values + start * size, given, rows * size);
        else if (to->type == NF_REAL)
            scatter(values, given, sizeof(double), places + start, rows);
        else
            scatter(values, given, sizeof(int32_t), places + start, rows);
    }
}

static nf_code copy_table(nf_run *run, const nf_table *part, const uint32_t *places, size_t start,
                          nf_result *stack, const nf_table *table) {
    for (size_t k = 0; k < table->column_count; k++) {
        const nf_column *to = &table->columns[k], *from = same_column(part, to, k);
        if (!from || from->type != to->type || from->width != to->width)
            for (size_t i = 0; i < part->rows * to->width; i++) {
                size_t row = start + i % part->rows;
                size_t cell = i / part->rows * table->rows + (places ? places[row] : row);
                nf_blank_values(to, cell, cell + 1);
            }
        else if (to->type == NF_TEXT)
            NF_TRY(copy_texts(run, stack, (const char **)from->values, part->rows,
                              (const char **)to->values, start));
        else
            copy_numbers(from, part->rows, places, start, table, to);
    }
    return NF_OK;
}

static nf_code take_facts_and_notices(nf_run *run, nf_result *part, bool *has_facts,
                                      nf_result *stack) {
    bool fitted = part->table_count > 1;
    for (size_t i = 0; fitted && !*has_facts && i < part->fact_count; i++)
        NF_TRY(nf_copy_fact(run, stack, &part->facts[i]));
    if (fitted && *has_facts)
        nf_drop_disputed_facts(stack, part);
    *has_facts |= fitted;
    nf_notice_count *counts = nf_notice_counts(stack);
    for (int code = 0; code <= NF_NOTICE_OMITTED; code++) {
        nf_notice_count more = nf_notice_counts(part)[code];
        if (more.groups && !counts[code].groups) {
            counts[code].first = more.first;
            NF_TRY(nf_keep_text(run, stack, more.text, &counts[code].text));
        }
        counts[code].groups += more.groups;
    }
    return NF_OK;
}

nf_code nf_stack(nf_run *run, nf_result **parts, size_t count, nf_stack_order order,
                 nf_result *stack) {
    NF_TRY(lay_out(run, parts, count, order, stack));
    size_t *filled;
    NF_NEW(run, filled, stack->table_count);
    memset(filled, 0, stack->table_count * sizeof *filled);
    bool has_facts = false;
    for (size_t i = 0; i < count; i++) {
        for (size_t t = 0; t < stack->table_count; t++) {
            const nf_table *table = &stack->tables[t], *part = nf_find_table(parts[i], table->name);
            if (!part)
                continue;
            const uint32_t *places =
                placement_of(order, table, t == 0 && stack->table_count > 1).places;
            NF_TRY(copy_table(run, part, places, filled[t], stack, table));
            filled[t] += part->rows;
        }
        NF_TRY(take_facts_and_notices(run, parts[i], &has_facts, stack));
        nf_result_free(parts[i]);
        parts[i] = NULL;
    }
    return NF_OK;
}

/* ---- The summary ---- */

void nf_name_group(const nf_options *options, double label, char name[NF_GROUP_NAME_BYTES]) {
    enum { LONGEST = 60 };
    const char *given = options->name_group ? options->name_group(options->context, label) : NULL;
    size_t length = given ? strnlen(given, LONGEST) : 0;
    while (length && (given[length] & 0xc0) == 0x80) /* inside a character of UTF-8 */
        length--;
    if (given)
        (void)snprintf(name, NF_GROUP_NAME_BYTES, "group \"%.*s%s\"", (int)length, given,
                       given[length] ? "..." : "");
    else
        (void)snprintf(name, NF_GROUP_NAME_BYTES, "group %.15g", label);
}

static nf_code add_total(nf_run *run, nf_result *stack, const nf_table *groups, const char *name) {
    const double *values = nf_column_values(groups, name);
    double total = 0;
    for (size_t i = 0; values && i < groups->rows; i++)
        total += values[i] > 0 ? values[i] : 0;
    return values ? nf_add_number(run, stack, name, total) : NF_OK;
}

nf_code nf_sum_up_groups(nf_run *run, const nf_options *options, nf_result *stack) {
    const nf_table *groups = nf_find_table(stack, GROUPS);
    NF_TRY(add_total(run, stack, groups, "rows"));
    NF_TRY(add_total(run, stack, groups, "dropped"));
    NF_TRY(add_total(run, stack, groups, "flagged"));
    NF_TRY(nf_add_number(run, stack, GROUPS, (double)groups->rows));
    for (int code = 0; code <= NF_NOTICE_OMITTED; code++) {
        nf_notice_count count = nf_notice_counts(stack)[code];
        char name[NF_GROUP_NAME_BYTES];
        if (!count.groups)
            continue;
        nf_name_group(options, count.first, name);
        NF_TRY(count.groups == 1
                   ? nf_add_notice(run, stack, (nf_notice_code)code, "%s: %s", name, count.text)
                   : nf_add_notice(run, stack, (nf_notice_code)code,
                                   "%s: %s (%zu of the %zu groups have such a notice; the table "
                                   "groups lists each)",
                                   name, count.text, count.groups, groups->rows));
    }
    return NF_OK;
}
