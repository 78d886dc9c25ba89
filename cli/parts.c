#include "parts.h"

#include <math.h>

#include "support/text.h"

partition partition_rows(const double *group, size_t rows, size_t groups, size_t groups_per_part) {
    partition parts = {.count = (groups + groups_per_part - 1) / groups_per_part};
    NEW(parts.rows, rows);
    NEW(parts.first, parts.count + 2);
    for (size_t row = 0; row < rows; row++)
        parts.first[(size_t)group[row] / groups_per_part + 2]++;
    for (size_t part = 2; part <= parts.count; part++)
        parts.first[part] += parts.first[part - 1];
    for (size_t row = 0; row < rows; row++)
        parts.rows[parts.first[(size_t)group[row] / groups_per_part + 1]++] = row;
    return parts;
}

static size_t rows_in(partition parts, size_t part) {
    return parts.first[part + 1] - parts.first[part];
}

/* Of `width` columns, one after another, whose values have this size. */
static void *gather(const void *values, size_t width, size_t size, partition parts, size_t part) {
    size_t rows = parts.first[parts.count];
    char *copy = resize(NULL, width * rows_in(parts, part), size), *to = copy;
    for (size_t column = 0; column < width; column++)
        for (size_t i = parts.first[part]; i < parts.first[part + 1]; i++, to += size)
            memcpy(to, (const char *)values + (column * rows + parts.rows[i]) * size, size);
    return copy;
}

nf_data part_of_data(const nf_data *data, partition parts, size_t part) {
    nf_data copy = {.rows = rows_in(parts, part), .covariate_names = data->covariate_names};
    nf_data_column column;
    for (size_t i = 0; (column = nf_data_column_at(data, i)).name; i++)
        if (column.values)
            (void)nf_set_column(&copy, column.name,
                                gather(column.values, column.width, sizeof(double), parts, part),
                                column.width, NULL);
    return copy;
}

void free_data(const nf_data *data) {
    nf_data_column column;
    for (size_t i = 0; (column = nf_data_column_at(data, i)).name; i++)
        g_free((void *)column.values);
}

/* It leaves out the first column, the group's. */
static nf_table part_of_table(const nf_table *table, partition parts, size_t part) {
    nf_table copy = *table;
    copy.rows = rows_in(parts, part);
    NEW(copy.columns, --copy.column_count);
    for (size_t i = 0; i < copy.column_count; i++) {
        nf_column column = table->columns[i + 1];
        column.values =
            gather(column.values, column.width, size_of_value(column.type), parts, part);
        copy.columns[i] = column;
    }
    return copy;
}

static nf_fact fact_at(const nf_column *column, size_t row) {
    nf_fact fact = {column->name, NAN, NULL, column->unit, column->role};
    if (column->type == NF_TEXT)
        fact.text = ((const char **)column->values)[row];
    else
        fact.number = ((const double *)column->values)[row];
    return fact;
}

static bool is_known(nf_fact fact) {
    return fact.text ? *fact.text : !isnan(fact.number);
}

/* They lie between the label and the notices. */
static void take_facts(const nf_table *groups, size_t row, nf_result *result) {
    NEW(result->facts, groups->column_count);
    for (size_t i = 1; i + 1 < groups->column_count; i++) {
        nf_fact fact = fact_at(&groups->columns[i], row);
        if (is_known(fact))
            result->facts[result->fact_count++] = fact;
    }
}

bool has_result(const nf_table *groups, size_t group) {
    for (size_t i = 1; i + 1 < groups->column_count; i++)
        if (is_known(fact_at(&groups->columns[i], group)))
            return true;
    return false;
}

nf_result *unstack(const nf_result *stack) {
    const nf_table *groups = &stack->tables[stack->table_count - 1];
    nf_result *results = allocate(groups->rows, sizeof *results);
    for (size_t i = 0; i < groups->rows; i++) {
        take_facts(groups, i, &results[i]);
        NEW(results[i].tables, stack->table_count);
    }
    for (const nf_table *table = stack->tables; table < groups; table++) {
        partition parts = partition_rows(table->columns->values, table->rows, groups->rows, 1);
        for (size_t i = 0; i < groups->rows; i++)
            if (has_result(groups, i))
                results[i].tables[results[i].table_count++] = part_of_table(table, parts, i);
        g_free(parts.rows);
    }
    return results;
}
