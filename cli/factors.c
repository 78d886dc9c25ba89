#include "factors.h"

#include <math.h>

/* Each level costs a column of memory, and the time grows with their square. */
enum { MOST_LEVELS = 1000 };

static bool is_missing_label(const job *work, size_t index, size_t label) {
    return is_missing_in(&work->asked->files, span_of(label_at(&work->rows.labels[index], label)));
}

static void clear_missing_in(job *work, size_t index) {
    size_t count = label_count(&work->rows.labels[index]);
    double *numbers = work->rows.values[index].numbers;
    bool *missing = allocate(count, sizeof *missing);
    for (size_t i = 0; i < count; i++)
        missing[i] = is_missing_label(work, index, i);
    for (size_t row = 0; row < work->rows.rows; row++)
        numbers[row] = missing[(size_t)numbers[row]] ? NAN : numbers[row];
    g_free(missing);
}

void clear_missing_labels(job *work) {
    for (size_t i = 0; i < work->roles[OPTION_BY].first; i++)
        if (work->rows.fields[i].kind == FIELD_LABEL)
            clear_missing_in(work, i);
}

typedef struct term {
    const double *values;
    double level; /* the label that it indicates; NaN if the values are numbers */
} term;

static _Noreturn void stop_for_levels(const job *work, const char *name, size_t levels) {
    stop(BAD_DATA,
         "the covariate \"%s\" is text with %zu levels in %zu rows, too many for a coefficient "
         "each%s",
         name, levels, work->rows.rows,
         work->asked->command->bit & OWN_OPTIONS[OPTION_ABSORB].commands
             ? "; give it to --absorb instead"
             : "");
}

static void add_levels(const job *work, size_t index, GArray *terms, GPtrArray *names) {
    const labels *set = &work->rows.labels[index];
    const char *name = work->rows.fields[index].name;
    size_t *order = sorted_order(&set->in_order, 1), levels = 0;
    for (size_t i = 0; i < label_count(set); i++)
        if (!is_missing_label(work, index, order[i]))
            order[levels++] = order[i];
    if (levels > MOST_LEVELS || levels == work->rows.rows)
        stop_for_levels(work, name, levels);
    /* A lone level stays, so that its missing values still drop their rows. */
    for (size_t i = levels > 1; i < levels; i++) {
        term indicator = {work->rows.values[index].numbers, (double)order[i]};
        g_array_append_val(terms, indicator);
        g_ptr_array_add(names, formatted("%s[%s]", name, label_at(set, order[i])));
    }
    g_free(order);
}

static double *columns_of_terms(const GArray *terms, size_t rows) {
    double *columns = resize(NULL, terms->len, rows * sizeof *columns), *to = columns;
    for (size_t j = 0; j < terms->len; j++) {
        term each = g_array_index(terms, term, j);
        for (const double *value = each.values; value < each.values + rows; value++)
            *to++ = isnan(each.level) || isnan(*value) ? *value : *value == each.level;
    }
    return columns;
}

const char *const *expand_factors(job *work, option_id id) {
    role covariates = work->roles[id];
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(term));
    GPtrArray *names = g_ptr_array_new();
    bool has_factor = false;
    for (size_t i = covariates.first; i < covariates.first + covariates.count; i++) {
        if (work->rows.fields[i].kind == FIELD_LABEL) {
            add_levels(work, i, terms, names);
            has_factor = true;
        } else {
            term numbers = {work->rows.values[i].numbers, NAN};
            g_array_append_val(terms, numbers);
            g_ptr_array_add(names, (char *)work->rows.fields[i].name);
        }
    }
    nf_error error;
    if (has_factor)
        check_call(nf_set_column(&work->data, OWN_OPTIONS[id].name,
                                 columns_of_terms(terms, work->rows.rows), terms->len, &error),
                   &error, NULL);
    g_array_unref(terms);
    return (const char *const *)g_ptr_array_free(names, FALSE);
}
