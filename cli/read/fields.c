#include "read/fields.h"

enum { LONGEST_OFFER = 2000 };

static size_t only_match(const char *name, const layout *table, const char *file,
                         bool (*matches)(const char *, const char *)) {
    size_t found = table->width;
    for (size_t column = 0; table->names && column < table->width; column++) {
        if (!matches(table->names[column], name))
            continue;
        if (found < table->width)
            stop(BAD_USAGE, "%s: columns %zu and %zu are both called \"%s\"; give one's number",
                 file, found + 1, column + 1, name);
        found = column;
    }
    return found;
}

size_t column_named(const char *name, const layout *table, const char *file) {
    size_t column = only_match(name, table, file, same);
    return column < table->width ? column : only_match(name, table, file, same_but_for_case);
}

static _Noreturn void stop_for_name(exit_status status, const char *option, const char *name,
                                    const layout *table, const char *file) {
    if (!table->names)
        stop(status,
             "%s has no column \"%s\" for %s: it has no header, so its columns are 1 to %zu", file,
             name, option, table->width);
    GString *offer = g_string_new(NULL);
    size_t column = 0;
    bool utf8 = true;
    for (; column < table->width && offer->len < LONGEST_OFFER; column++) {
        append_item(offer, formatted("\"%s\"", excerpt_of(span_of(table->names[column]))));
        utf8 &= is_utf8(table->names[column]);
    }
    if (column < table->width)
        g_string_append_printf(offer, " and %zu more", table->width - column);
    stop(status, "%s has no column \"%s\" for %s; it has %s%s", file, name, option, offer->str,
         utf8 ? "" : ", which are not UTF-8: give --encoding");
}

/* By name, or else by number; the width if there is none. */
static size_t find_column(const char *name, const layout *table, const char *file) {
    size_t column = column_named(name, table, file);
    tick number;
    if (column == table->width && read_whole_number(span_of(name), &number) && number >= 1 &&
        number <= (tick)table->width)
        return (size_t)number - 1;
    return column;
}

typedef struct column_range {
    size_t first, last;
} column_range;

/* A range without an end runs to the last column. */
static column_range columns_asked_for(const char *name, const char *option, const layout *table,
                                      const char *file) {
    size_t column = find_column(name, table, file);
    column_range found = {column, column};
    for (const char *colon = strchr(name, ':');
         colon && colon > name && MAX(found.first, found.last) == table->width;
         colon = strchr(colon + 1, ':')) {
        found.first = find_column(copy_of((span){name, colon}), table, file);
        found.last = colon[1] ? find_column(colon + 1, table, file) : table->width - 1;
    }
    if (MAX(found.first, found.last) == table->width)
        stop_for_name(BAD_USAGE, option, name, table, file);
    if (found.first > found.last)
        stop(BAD_USAGE, "%s %s runs backwards, from column %zu of %s to column %zu", option, name,
             found.first + 1, file, found.last + 1);
    return found;
}

static field field_at(size_t column, const role *owner, const layout *table, const char *file) {
    field found = {.kind = owner->kind, .option = owner->option, .column = column};
    found.may_be_factor = owner->takes_factors;
    found.named = table->names && table->names[column][0];
    found.name = found.named ? table->names[column] : formatted("column%zu", column + 1);
    if (owner->by_default && !owner->names && !table->names)
        found.name = owner->option + strspn(owner->option, "-");
    if (owner->kind != FIELD_TEXT && !is_utf8(found.name))
        stop(BAD_DATA,
             "%s: the name of column %zu, \"%s\", is not UTF-8; give --encoding, such as "
             "--encoding windows-1252",
             file, column + 1, excerpt_of(span_of(found.name)));
    return found;
}

static size_t *columns_of(role *owner, const layout *table, const char *file) {
    const char *const *names = &owner->names;
    size_t count = owner->every_column || owner->names;
    if (!owner->every_column && owner->names &&
        column_named(owner->names, table, file) == table->width)
        names = (const char *const *)split_list(owner->names, &count);
    column_range *ranges = allocate(count, sizeof *ranges);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        ranges[i] = owner->every_column ? (column_range){0, table->width - 1}
                                        : columns_asked_for(names[i], owner->option, table, file);
        total += ranges[i].last - ranges[i].first + 1;
    }
    /* With room for the default. */
    size_t *columns = allocate(total + 1, sizeof *columns);
    owner->count = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t column = ranges[i].first; column <= ranges[i].last; column++)
            columns[owner->count++] = column;
    g_free(ranges);
    return columns;
}

static bool has_name(const layout *table, size_t column) {
    return !table->names || table->names[column][0];
}

/* Columns without a name, such as row numbers, come last. */
static size_t first_unused(const bool *used, const role *owner, const layout *table,
                           const char *file) {
    size_t named = 0;
    for (size_t column = 0; column < table->width; column++)
        named += has_name(table, column);
    for (size_t column = 0; column < table->width; column++)
        if (!used[column] && (named < 2 || has_name(table, column)))
            return column;
    stop(BAD_DATA, "%s has %zu column%s, and none is left for %s%s", file, table->width,
         table->width == 1 ? "" : "s", owner->option,
         table->width == 1 ? "; if it has more, give --separator" : "");
}

field *choose_fields(role *roles, size_t role_count, const layout *table, const char *file,
                     size_t *count) {
    size_t **columns = allocate(role_count, sizeof *columns);
    bool *used = allocate(table->width, sizeof *used);
    for (size_t r = 0; r < role_count; r++) {
        columns[r] = columns_of(&roles[r], table, file);
        for (size_t i = 0; i < roles[r].count && !roles[r].every_column; i++)
            used[columns[r][i]] = true;
    }

    field *fields = NULL;
    size_t total = 0;
    for (size_t r = 0; r < role_count; r++) {
        role *owner = &roles[r];
        if (owner->by_default && !owner->names) {
            columns[r][owner->count++] = first_unused(used, owner, table, file);
            used[columns[r][0]] = true;
        }
        owner->first = total;
        RESIZE(fields, total + owner->count);
        for (size_t i = 0; i < owner->count; i++)
            fields[total++] = field_at(columns[r][i], owner, table, file);
    }
    *count = total;
    return fields;
}

size_t column_for(const field *wanted, const layout *table, const char *file) {
    size_t column = wanted->column;
    bool in_place =
        table->names && column < table->width && same(table->names[column], wanted->name);
    if (wanted->named && table->names && !in_place)
        column = column_named(wanted->name, table, file);
    if (column >= table->width)
        stop_for_name(BAD_DATA, wanted->option, wanted->name, table, file);
    return column;
}
