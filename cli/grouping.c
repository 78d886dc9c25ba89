#include "grouping.h"

#include <math.h>

grouping *new_grouping(const frame *rows, role by) {
    grouping *groups = allocate(1, sizeof *groups);
    *groups = (grouping){by.first,
                         by.count,
                         &rows->labels[by.first],
                         new_labels(),
                         allocate(by.count, sizeof(GPtrArray *)),
                         g_string_new(NULL)};
    for (size_t i = 0; i < by.count; i++)
        groups->texts[i] = by.count == 1 ? groups->of_fields->in_order : g_ptr_array_new();
    return groups;
}

static size_t number_of_combination(grouping *groups, const field_values *values, size_t row) {
    GString *key = g_string_truncate(groups->scratch, 0);
    for (size_t i = 0; i < groups->field_count; i++) {
        for (size_t label = (size_t)values[i].numbers[row]; label; label /= 64)
            g_string_append_c(key, (char)('0' + label % 64));
        g_string_append_c(key, ',');
    }
    size_t number = number_of_label(&groups->combinations, key->str);
    for (size_t i = 0; i < groups->field_count && number == groups->texts[i]->len; i++)
        g_ptr_array_add(groups->texts[i],
                        (char *)label_at(&groups->of_fields[i], (size_t)values[i].numbers[row]));
    return number;
}

void number_groups(grouping *groups, const frame *rows, size_t first) {
    const field_values *values = &rows->values[groups->first_field];
    for (size_t row = first; groups->field_count > 1 && row < rows->rows; row++)
        values->numbers[row] = (double)number_of_combination(groups, values, row);
}

void sort_groups(grouping *groups, const frame *rows, const file_options *options) {
    size_t count = group_count(groups), *order = sorted_order(groups->texts, groups->field_count);
    double *places = allocate(count, sizeof *places);
    for (size_t place = 0; place < count; place++)
        places[order[place]] = (double)place;
    for (size_t i = 0; i < groups->field_count; i++) {
        GPtrArray *sorted = g_ptr_array_new();
        for (size_t place = 0; place < count; place++) {
            g_ptr_array_add(sorted, groups->texts[i]->pdata[order[place]]);
            if (is_missing_in(options, span_of(sorted->pdata[place])))
                places[order[place]] = NAN;
        }
        groups->texts[i] = sorted;
    }
    double *numbers = rows->values[groups->first_field].numbers;
    for (size_t row = 0; row < rows->rows; row++)
        numbers[row] = places[(size_t)numbers[row]];
    g_free(places);
    g_free(order);
}

const char *name_group(void *context, double number) {
    const grouping *groups = context;
    GString *name = g_string_truncate(groups->scratch, 0);
    for (size_t i = 0; i < groups->field_count; i++)
        g_string_append_printf(name, "%s%s", i ? ", " : "",
                               (char *)groups->texts[i]->pdata[(size_t)number]);
    return name->str;
}
