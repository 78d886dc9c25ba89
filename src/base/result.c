#include "base/result.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vocabulary.h"

/* A table may have a column for each fact, and two more. */
enum {
    MOST_TABLES = 16,
    MOST_FACTS = 38,
    MOST_COLUMNS = 40,
    MOST_NOTICES = 24,
    NOTICE_BYTES = 600
};

typedef struct owned_result {
    nf_result view; /* first, so that the two convert */
    nf_run memory;
    nf_column_allocator allocate_column;
    void *context;
    nf_table tables[MOST_TABLES];
    nf_fact facts[MOST_FACTS];
    const char *notices[MOST_NOTICES];
    nf_notice_code notice_codes[MOST_NOTICES];
    nf_notice_count notice_counts[NF_NOTICE_OMITTED + 1];
} owned_result;

static nf_code out_of_memory(nf_run *run) {
    return nf_fail(run, NF_NO_MEMORY, "out of memory for the result");
}

static void *keep(nf_result *result, size_t count, size_t size) {
    return nf_allocate(&((owned_result *)result)->memory, count, size);
}

nf_code nf_keep_text(nf_run *run, nf_result *result, const char *text, const char **kept) {
    size_t bytes = strlen(text) + 1;
    char *copy = keep(result, bytes, 1);
    if (!copy)
        return out_of_memory(run);
    *kept = memcpy(copy, text, bytes);
    return NF_OK;
}

nf_code nf_result_new(nf_run *run, const nf_options *options, nf_result **result) {
    owned_result *owned = malloc(sizeof *owned);
    if (!owned)
        return out_of_memory(run);
    owned->view = (nf_result){.tables = owned->tables,
                              .facts = owned->facts,
                              .notices = owned->notices,
                              .notice_codes = owned->notice_codes};
    owned->memory = (nf_run){0};
    memset(owned->notice_counts, 0, sizeof owned->notice_counts);
    owned->allocate_column = options ? options->allocate_column : NULL;
    owned->context = options ? options->context : NULL;
    *result = &owned->view;
    return NF_OK;
}

void nf_result_free(nf_result *result) {
    if (!result)
        return;
    nf_release(&((owned_result *)result)->memory, NULL);
    free(result);
}

nf_code nf_add_table(nf_run *run, nf_result *result, const char *name, size_t rows,
                     nf_table **table) {
    nf_column *columns = keep(result, MOST_COLUMNS, sizeof *columns);
    if (!columns || result->table_count == MOST_TABLES)
        return out_of_memory(run);
    *table = &result->tables[result->table_count++];
    **table = (nf_table){.name = name, .rows = rows, .columns = columns};
    return NF_OK;
}

size_t nf_type_size(nf_type type) {
    return type == NF_REAL ? sizeof(double) : type == NF_TEXT ? sizeof(char *) : sizeof(int32_t);
}

nf_code nf_add_column(nf_run *run, nf_result *result, nf_table *table, const char *name,
                      nf_type type, size_t width) {
    const owned_result *owned = (owned_result *)result;
    size_t count = 0;
    if (table->column_count == MOST_COLUMNS || __builtin_mul_overflow(table->rows, width, &count))
        return out_of_memory(run);
    void *values = owned->allocate_column && type != NF_TEXT
                       ? owned->allocate_column(owned->context, type, count)
                       : keep(result, count, nf_type_size(type));
    if (!values)
        return out_of_memory(run);
    nf_term term = nf_term_for(name);
    table->columns[table->column_count++] =
        (nf_column){name, type, width, values, term.role, term.unit};
    return NF_OK;
}

nf_code nf_add_reals(nf_run *run, nf_result *result, nf_table *table, const char *name,
                     size_t width, double **values) {
    NF_TRY(nf_add_column(run, result, table, name, NF_REAL, width));
    *values = table->columns[table->column_count - 1].values;
    return NF_OK;
}

void nf_blank_values(const nf_column *column, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
        if (column->type == NF_REAL)
            ((double *)column->values)[i] = NAN;
        else if (column->type == NF_TEXT)
            ((const char **)column->values)[i] = "";
        else
            ((int32_t *)column->values)[i] = column->type == NF_STATUS ? NF_EMPTY : 0;
    }
}

void nf_blank_column(const nf_table *table, const nf_column *column) {
    nf_blank_values(column, 0, table->rows * column->width);
}

nf_code nf_add_blank_reals(nf_run *run, nf_result *result, nf_table *table, const char *name,
                           size_t width, double **values) {
    NF_TRY(nf_add_reals(run, result, table, name, width, values));
    nf_blank_column(table, &table->columns[table->column_count - 1]);
    return NF_OK;
}

nf_code nf_add_integers(nf_run *run, nf_result *result, nf_table *table, const char *name,
                        size_t width, int32_t **values) {
    NF_TRY(nf_add_column(run, result, table, name, NF_INTEGER, width));
    *values = table->columns[table->column_count - 1].values;
    return NF_OK;
}

nf_code nf_add_status(nf_run *run, nf_result *result, nf_table *table, size_t width,
                      int32_t **values) {
    NF_TRY(nf_add_column(run, result, table, "status", NF_STATUS, width));
    *values = table->columns[table->column_count - 1].values;
    return NF_OK;
}

nf_code nf_add_texts(nf_run *run, nf_result *result, nf_table *table, const char *name,
                     const char ***values) {
    NF_TRY(nf_add_column(run, result, table, name, NF_TEXT, 1));
    *values = table->columns[table->column_count - 1].values;
    return NF_OK;
}

static nf_code add_fact(nf_run *run, nf_result *result, nf_fact fact) {
    const nf_fact *earlier = nf_find_fact(result, fact.name);
    if (!earlier && result->fact_count == MOST_FACTS)
        return out_of_memory(run);
    result->facts[earlier ? (size_t)(earlier - result->facts) : result->fact_count++] = fact;
    return NF_OK;
}

void nf_drop_fact(nf_result *result, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < result->fact_count; i++)
        if (strcmp(result->facts[i].name, name) != 0)
            result->facts[kept++] = result->facts[i];
    result->fact_count = kept;
}

nf_code nf_add_number(nf_run *run, nf_result *result, const char *name, double number) {
    nf_term term = nf_term_for(name);
    return add_fact(run, result, (nf_fact){name, number, NULL, term.unit, term.role});
}

nf_code nf_add_text(nf_run *run, nf_result *result, const char *name, const char *text) {
    NF_TRY(nf_keep_text(run, result, text, &text));
    return add_fact(run, result, (nf_fact){name, NAN, text, NF_UNIT_NONE, NF_ROLE_OTHER});
}

nf_code nf_copy_fact(nf_run *run, nf_result *result, const nf_fact *fact) {
    return fact->text ? nf_add_text(run, result, fact->name, fact->text)
                      : add_fact(run, result, *fact);
}

void nf_drop_disputed_facts(nf_result *result, const nf_result *other) {
    size_t kept = 0;
    for (size_t i = 0; i < result->fact_count; i++) {
        const nf_fact *own = &result->facts[i], *same = nf_find_fact(other, own->name);
        if (same && (own->text ? same->text && strcmp(own->text, same->text) == 0
                               : own->number == same->number))
            result->facts[kept++] = *own;
    }
    result->fact_count = kept;
}

nf_notice_count *nf_notice_counts(nf_result *result) {
    return ((owned_result *)result)->notice_counts;
}

void nf_drop_notices(nf_result *result, nf_notice_code code) {
    size_t kept = 0;
    for (size_t i = 0; i < result->notice_count; i++) {
        result->notices[kept] = result->notices[i];
        result->notice_codes[kept] = result->notice_codes[i];
        kept += result->notice_codes[i] != code;
    }
    result->notice_count = kept;
}

nf_code nf_add_notice(nf_run *run, nf_result *result, nf_notice_code code, const char *format,
                      ...) {
    char text[NOTICE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Many responses can raise the same notice. */
    for (size_t i = 0; i < result->notice_count; i++)
        if (strcmp(result->notices[i], text) == 0)
            return NF_OK;
    if (result->notice_count == MOST_NOTICES)
        return out_of_memory(run);
    NF_TRY(nf_keep_text(run, result, text, &result->notices[result->notice_count]));
    result->notice_codes[result->notice_count++] = code;
    return NF_OK;
}

const nf_table *nf_find_table(const nf_result *result, const char *name) {
    for (size_t i = 0; result && i < result->table_count; i++)
        if (strcmp(result->tables[i].name, name) == 0)
            return &result->tables[i];
    return NULL;
}

const nf_column *nf_find_column(const nf_table *table, const char *name) {
    for (size_t i = 0; table && i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

const nf_fact *nf_find_fact(const nf_result *result, const char *name) {
    for (size_t i = 0; result && i < result->fact_count; i++)
        if (result->facts[i].name[0] == name[0] && strcmp(result->facts[i].name, name) == 0)
            return &result->facts[i];
    return NULL;
}

void *nf_column_values(const nf_table *table, const char *name) {
    const nf_column *column = nf_find_column(table, name);
    return column ? column->values : NULL;
}

static const nf_column *first_column(const nf_result *result, const char *name) {
    const nf_column *column = NULL;
    for (size_t i = 0; result && !column && i < result->table_count; i++)
        column = nf_find_column(&result->tables[i], name);
    return column;
}

const double *nf_reals(const nf_result *result, const char *column) {
    const nf_column *found = first_column(result, column);
    return found && found->type == NF_REAL ? found->values : NULL;
}

const int32_t *nf_integers(const nf_result *result, const char *column) {
    const nf_column *found = first_column(result, column);
    return found && (found->type == NF_INTEGER || found->type == NF_STATUS) ? found->values : NULL;
}

double nf_number(const nf_result *result, const char *fact) {
    const nf_fact *found = nf_find_fact(result, fact);
    return found ? found->number : NAN;
}
