#include "sheets.h"

#include <math.h>

#include "parts.h"
#include "support/decimal.h"

/* A longer list of columns is cut short in the summary. */
enum { MOST_NAMES = 20 };

static void add_column(sheet *out, sheet_column column) {
    choose_resolution(&column, out->rows, 0);
    RESIZE(out->columns, out->column_count + 1);
    out->columns[out->column_count++] = column;
}

static void add_labels(sheet *out, const job *work, const nf_column *group) {
    for (size_t by = 0; by < count_of(work, OPTION_BY); by++)
        add_column(out,
                   (sheet_column){fields_of(work, OPTION_BY)[by].name, CELL_TEXT,
                                  (void *)work->groups->texts[by]->pdata, .places = group->values});
}

static const char *number_text(double value) {
    char text[LONGEST_DECIMAL];
    return copy_of((span){text, write_decimal(text, value)});
}

/* What tells apart the values of a wide column: predictors, responses, quantiles or sides. */
static const char *suffix_of(const job *work, const nf_column *column, size_t index) {
    size_t width = column->width, axes = count_of(work, OPTION_X);
    size_t responses = count_of(work, OPTION_Y);
    const field *x = fields_of(work, OPTION_X), *y = fields_of(work, OPTION_Y);
    bool of_window = column->role == NF_ROLE_BANDWIDTH;
    if (work->asked->command->bit == NF_FOR_KERNEL)
        return formatted("%zu", index); /* an order */
    if (work->asked->command->bit == NF_FOR_RD && width == 2)
        return index ? "right" : "left";
    if (width == work->options.periods.count)
        return number_text(work->options.periods.values[index]);
    if (work->asked->command->bit != NF_FOR_WEIGHTS) {
        if (width == axes && (of_window || responses == 1))
            return x[index].name;
        if (width == responses && !(axes == width && of_window))
            return y[index].name;
        if (width == axes * responses)
            return formatted("%s_%s", y[index / axes].name, x[index % axes].name);
        if (width == work->options.quantile.count)
            return number_text(work->options.quantile.values[index]);
    }
    return formatted("%zu", index + 1);
}

/* A batch of groups has no other. */
static bool is_main(const job *work, const nf_table *table) {
    return !work->result || table == work->result->tables;
}

static void place_on_axis(const job *work, sheet_column *column, size_t predictor) {
    column->axis = &fields_of(work, OPTION_X)[predictor].axis;
    column->kind = column->axis->kind == AXIS_NUMBER ? CELL_REAL : CELL_POSITION;
}

static sheet_column predictor_column(const job *work, const nf_table *table, size_t index,
                                     const void *values) {
    sheet_column column = {fields_of(work, OPTION_X)[index].name, .values = values};
    place_on_axis(work, &column, index);
    if (table->follows_input) {
        const field_values *input = &work->rows.values[work->roles[OPTION_X].first + index];
        column.values = input->numbers;
        column.ticks = input->ticks;
        column.tick_count = table->rows;
    } else if (is_main(work, table)) {
        column.ticks = work->target_ticks;
        column.tick_count = work->options.at.count;
    }
    return column;
}

/* A peak among years of dates is a day, and no time of that day. */
static void add_estimated_places(sheet *out, const job *work, sheet_column column) {
    static const double NEGLIGIBLE_SHARE = 1e-3; /* of the range of x */
    double least = INFINITY, greatest = -INFINITY;
    for (size_t row = 0; row < work->data.rows; row++)
        least = fmin(least, work->data.x[row]), greatest = fmax(greatest, work->data.x[row]);
    place_on_axis(work, &column, 0);
    add_column(out, column);
    choose_resolution(&out->columns[out->column_count - 1], out->rows,
                      NEGLIGIBLE_SHARE * fmax(greatest - least, 0) * ticks_per_unit(column.axis));
}

/* The curve of `shape` is no derivative, though its average slope is. */
static bool is_per_time(const job *work, nf_unit unit) {
    return work->per && (unit == NF_UNIT_SLOPE ||
                         (unit == NF_UNIT_ESTIMATE && work->asked->command->bit != NF_FOR_SHAPE));
}

static void add_result_column(sheet *out, const job *work, const nf_table *table,
                              const nf_column *column) {
    static const cell_kind KINDS[] = {[NF_REAL] = CELL_REAL,
                                      [NF_INTEGER] = CELL_INTEGER,
                                      [NF_STATUS] = CELL_STATUS,
                                      [NF_TEXT] = CELL_TEXT};
    for (size_t index = 0; index < column->width; index++) {
        void *values = (char *)column->values + index * table->rows * size_of_value(column->type);
        if (count_of(work, OPTION_X) && column->role == NF_ROLE_POSITION) {
            add_column(out, predictor_column(work, table, index, values));
            continue;
        }
        if (is_per_time(work, column->unit))
            for (size_t row = 0; row < table->rows; row++)
                ((double *)values)[row] *= work->deriv_scale;
        const char *name = column->width == 1
                               ? column->name
                               : formatted("%s_%s", column->name, suffix_of(work, column, index));
        sheet_column shown = {name, KINDS[column->type], .values = values};
        if (count_of(work, OPTION_X) && column->unit == NF_UNIT_X)
            add_estimated_places(out, work, shown);
        else
            add_column(out, shown);
    }
}

/* For a table that has a row for each of `count` things, in each group. */
static void add_row_names(sheet *out, const char *title, const char *const *names, size_t count) {
    const char **texts = allocate(out->rows, sizeof *texts);
    for (size_t row = 0; row < out->rows; row++)
        texts[row] = names[row % count];
    add_column(out, (sheet_column){title, CELL_TEXT, .values = (void *)texts});
}

/* Of two equal names, the one that comes later in this direction gets the suffix. */
static void make_names_unique(sheet *out, bool backwards, const char *suffix) {
    labels seen = new_labels();
    for (size_t i = 0; i < out->column_count; i++) {
        const char **name = &out->columns[backwards ? out->column_count - 1 - i : i].name;
        if (number_of_label(&seen, *name) == i)
            continue;
        const char *stem = formatted("%s_%s", *name, suffix);
        for (*name = stem; number_of_label(&seen, *name) != i;)
            *name = formatted("%s%zu", *name, i + 1);
    }
}

sheet table_sheet(const job *work, const nf_table *table) {
    sheet out = {.name = table->name, .rows = table->rows};
    const nf_column *column = table->columns, *end = column + table->column_count;
    if (column < end && column->role == NF_ROLE_GROUP)
        add_labels(&out, work, column++);
    if (same(table->name, "shape"))
        add_row_names(&out, "response", names_of(work, OPTION_Y), count_of(work, OPTION_Y));
    if (same(table->name, "balance"))
        add_row_names(&out, "covariate", work->balance_names, work->data.balance_count);
    for (; column < end; column++)
        add_result_column(&out, work, table, column);
    if (same(table->name, "covariates"))
        add_row_names(&out, "term", work->data.covariate_names, work->data.covariate_count);
    make_names_unique(&out, true, "input");
    return out;
}

/* JSON tells numbers from text, and only the columns that were fitted are known to be numbers. */
static sheet_column own_column(const job *work, size_t index) {
    size_t first = work->roles[OPTION_APPEND].first;
    const field *fields = work->input->fields, *own = &fields[first + index];
    for (size_t i = 0; i < first && work->asked->format == FORMAT_JSON; i++)
        if (fields[i].column == own->column && fields[i].kind <= FIELD_AXIS &&
            fields[i].axis.kind == AXIS_NUMBER)
            return (sheet_column){own->name, CELL_REAL, .values = work->rows.values[i].numbers};
    return (sheet_column){own->name, CELL_TEXT,
                          .values = (const void *)work->rows.values[first + index].texts};
}

sheet appended_sheet(const job *work) {
    const nf_table *fit = work->result->tables, *rows = nf_find_table(work->result, "rows");
    sheet out = {.name = fit->name, .rows = fit->rows};
    for (size_t i = 0; i < count_of(work, OPTION_APPEND); i++)
        add_column(&out, own_column(work, i));
    for (const nf_column *column = fit->columns; column < fit->columns + fit->column_count;
         column++) {
        if (column->role != NF_ROLE_GROUP && column->role != NF_ROLE_POSITION)
            add_result_column(&out, work, fit, column);
        if (column->role == NF_ROLE_ESTIMATE && rows) {
            if (work->data.covariates || work->data.absorb)
                add_result_column(&out, work, rows, nf_find_column(rows, "offset"));
            add_result_column(&out, work, rows, nf_find_column(rows, "residual"));
            rows = NULL;
        }
    }
    make_names_unique(&out, false, "fit");
    return out;
}

/* One fact of every group. */
static void add_fact(sheet *out, const job *work, nf_column fact) {
    sheet_column column = {fact.name, fact.type == NF_TEXT ? CELL_TEXT : CELL_REAL,
                           .values = fact.values};
    const char **texts = fact.type == NF_TEXT ? (const char **)fact.values : NULL;
    for (size_t i = 0; texts && i < out->rows; i++)
        texts[i] = texts[i] && *texts[i] ? texts[i] : NULL;
    if (count_of(work, OPTION_X) && fact.unit == NF_UNIT_X)
        place_on_axis(work, &column, 0);
    bool is_curvature = fact.type == NF_REAL && g_str_has_suffix(fact.name, "curvature");
    for (size_t i = 0; is_curvature && i < out->rows; i++)
        ((double *)fact.values)[i] *= work->curvature_scale;
    add_column(out, column);
}

static void add_constant(sheet *out, const char *name, const char *text) {
    add_row_names(out, name, &text, 1);
}

static void add_names(sheet *out, const job *work, option_id id) {
    GString *names = g_string_new(NULL);
    const field *fields = fields_of(work, id);
    size_t count = count_of(work, id);
    for (size_t i = 0; i < count && count <= MOST_NAMES; i++)
        append_item(names, fields[i].name);
    if (count > MOST_NAMES)
        g_string_printf(names, "%s, ..., %s (%zu columns)", fields->name, fields[count - 1].name,
                        count);
    if (count_of(work, id))
        add_constant(out, OWN_OPTIONS[id].name, names->str);
}

static void add_units(sheet *out, const job *work) {
    for (size_t i = 0; i < count_of(work, OPTION_X); i++) {
        const field *x = &fields_of(work, OPTION_X)[i];
        if (is_temporal(&x->axis) && !(work->asked->command->bit & FOR_TESTS))
            add_constant(out,
                         count_of(work, OPTION_X) > 1 ? formatted("unit_%s", x->name)
                                                      : "bandwidth_unit",
                         x->axis.kind == AXIS_DATE ? "day" : "second");
    }
    if (work->per)
        add_constant(out, "per", work->per);
}

sheet summary_of_groups(const job *work, const nf_table *groups) {
    sheet out = {.name = "summary", .rows = groups->rows};
    const nf_column *notices = &groups->columns[groups->column_count - 1];
    add_labels(&out, work, groups->columns);
    add_names(&out, work, OPTION_X);
    add_names(&out, work, OPTION_Y);
    for (const nf_column *fact = groups->columns + 1; fact < notices; fact++)
        add_fact(&out, work, *fact);
    add_units(&out, work);
    add_fact(&out, work, *notices);
    make_names_unique(&out, true, "input");
    return out;
}

sheet summary_sheet(const job *work) {
    const nf_result *result = work->result;
    if (is_stacked(work))
        return summary_of_groups(work, nf_find_table(result, "groups"));
    sheet out = {.name = "summary", .rows = 1};
    add_names(&out, work, OPTION_X);
    add_names(&out, work, OPTION_Y);
    for (nf_fact *fact = result->facts; fact < result->facts + result->fact_count; fact++) {
        if (fact->role == NF_ROLE_GROUP)
            add_constant(&out, fact->name,
                         copy_of(span_of(name_group(work->groups, fact->number))));
        else
            add_fact(&out, work,
                     (nf_column){fact->name, fact->text ? NF_TEXT : NF_REAL, 1,
                                 fact->text ? (void *)&fact->text : &fact->number,
                                 .unit = fact->unit});
    }
    add_units(&out, work);
    make_names_unique(&out, true, "input");
    return out;
}
