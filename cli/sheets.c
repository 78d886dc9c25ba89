#include "sheets.h"

#include <math.h>

#include "settings.h"
#include "support/decimal.h"

const nf_result *first_result(const job *work) {
    const group *part = work->groups;
    while (!part->result)
        part++;
    return part->result;
}

/* One table of every group, on its way into a sheet. */
typedef struct merging {
    const job *work;
    const nf_table *model; /* of the first group */
    bool is_main, by_input_row;
    size_t rows;
} merging;

static const nf_table *table_of(const merging *all, const group *part) {
    return part->result ? nf_find_table(part->result, all->model->name) : NULL;
}

static merging begin_merging(const job *work, const char *name) {
    const nf_result *result = first_result(work);
    merging all = {work, nf_find_table(result, name), .rows = 0};
    all.is_main = all.model == result->tables;
    all.by_input_row = work->input && (same(name, "rows") || same(name, "weights") ||
                                       (all.is_main && work->options.at_data == 1));
    for (size_t i = 0; i < work->group_count; i++) {
        const nf_table *table = table_of(&all, &work->groups[i]);
        all.rows += all.by_input_row ? work->groups[i].data.rows : table ? table->rows : 0;
    }
    return all;
}

static size_t size_of(nf_type type) {
    return type == NF_REAL ? sizeof(double) : type == NF_TEXT ? sizeof(char *) : sizeof(int32_t);
}

/* Puts a group's values in their rows. `stride` is 0 to repeat one value. Gives the next row. */
static size_t place_values(const merging *all, const group *part, size_t at, char *to,
                           const char *from, size_t size, size_t stride) {
    const nf_table *table = table_of(all, part);
    size_t rows = all->by_input_row ? part->data.rows : table ? table->rows : 0;
    for (size_t i = 0; i < rows; i++) {
        char *place = to + (all->by_input_row ? part->rows[i] : at + i) * size;
        if (size == sizeof(double))
            memcpy(place, from + i * stride, sizeof(double));
        else
            memcpy(place, from + i * stride, size);
    }
    return at + rows;
}

static void *merged_values(const merging *all, const nf_column *model, size_t index) {
    static const union {
        double real;
        int32_t integer;
        const char *text;
    } ABSENT[] = {[NF_REAL] = {.real = NAN},
                  [NF_INTEGER] = {.integer = 0},
                  [NF_STATUS] = {.integer = NF_EMPTY},
                  [NF_TEXT] = {.text = NULL}};
    size_t size = size_of(model->type), at = 0;
    if (!count_of(all->work, OPTION_BY))
        return (char *)model->values + index * all->rows * size;

    char *values = resize(NULL, all->rows, size);
    for (size_t i = 0; i < all->work->group_count; i++) {
        const group *part = &all->work->groups[i];
        const nf_table *table = table_of(all, part);
        const nf_column *column = table ? nf_find_column(table, model->name) : NULL;
        bool present = column && index < column->width;
        const char *from = present ? (char *)column->values + index * table->rows * size
                                   : (const char *)&ABSENT[model->type];
        at = place_values(all, part, at, values, from, size, present ? size : 0);
    }
    return values;
}

static void add_column(sheet *out, sheet_column column) {
    choose_resolution(&column, out->rows, 0);
    RESIZE(out->columns, out->column_count + 1);
    out->columns[out->column_count++] = column;
}

static void add_labels(sheet *out, const merging *all) {
    for (size_t by = 0; by < count_of(all->work, OPTION_BY); by++) {
        char *values = resize(NULL, all->rows, sizeof(char *));
        for (size_t i = 0, at = 0; i < all->work->group_count; i++) {
            const group *part = &all->work->groups[i];
            at = place_values(all, part, at, values, (const char *)&part->labels[by],
                              sizeof(char *), 0);
        }
        add_column(out, (sheet_column){fields_of(all->work, OPTION_BY)[by].name, CELL_TEXT,
                                       .values = values});
    }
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
    bool of_window = strstr(column->name, "bandwidth") != NULL;
    if (work->asked->command->bit == NF_FOR_KERNEL)
        return formatted("%zu", index); /* an order */
    if (work->asked->command->bit == NF_FOR_RD && width == 2)
        return index ? "right" : "left";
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

static void place_on_axis(const job *work, sheet_column *column, size_t predictor) {
    column->axis = &fields_of(work, OPTION_X)[predictor].axis;
    column->kind = column->axis->kind == AXIS_NUMBER ? CELL_REAL : CELL_POSITION;
}

static sheet_column predictor_column(const merging *all, size_t index, const void *values) {
    const job *work = all->work;
    sheet_column column = {fields_of(work, OPTION_X)[index].name, .values = values};
    place_on_axis(work, &column, index);
    if (all->by_input_row) {
        const field_values *input = &work->rows.values[work->roles[OPTION_X].first + index];
        column.values = input->numbers;
        column.ticks = input->ticks;
        column.tick_count = all->rows;
    } else if (all->is_main) {
        column.ticks = work->target_ticks;
        column.tick_count = work->options.at.count;
    }
    return column;
}

static bool is_derivative(const char *name) {
    static const char *const NAMES[] = {"estimate",  "se",         "lower",
                                        "upper",     "band_lower", "band_upper",
                                        "corrected", "robust_se",  NULL};
    return is_one_of(span_of(name), NAMES);
}

static void add_result_column(sheet *out, const merging *all, const nf_column *model) {
    static const cell_kind KINDS[] = {[NF_REAL] = CELL_REAL,
                                      [NF_INTEGER] = CELL_INTEGER,
                                      [NF_STATUS] = CELL_STATUS,
                                      [NF_TEXT] = CELL_TEXT};
    const job *work = all->work;
    for (size_t index = 0; index < model->width; index++) {
        void *values = merged_values(all, model, index);
        if (work->input && same(model->name, "x")) {
            add_column(out, predictor_column(all, index, values));
            continue;
        }
        if (work->per && all->is_main && is_derivative(model->name))
            for (size_t row = 0; row < all->rows; row++)
                ((double *)values)[row] *= work->deriv_scale;
        const char *name = model->width == 1
                               ? model->name
                               : formatted("%s_%s", model->name, suffix_of(work, model, index));
        add_column(out, (sheet_column){name, KINDS[model->type], .values = values});
    }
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

sheet table_sheet(const job *work, const char *name) {
    merging all = begin_merging(work, name);
    sheet out = {.name = name, .rows = all.rows};
    add_labels(&out, &all);
    for (size_t i = 0; i < all.model->column_count; i++)
        add_result_column(&out, &all, &all.model->columns[i]);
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
    const nf_result *result = first_result(work);
    merging fit = begin_merging(work, result->tables->name);
    sheet out = {.name = fit.model->name, .rows = fit.rows};
    for (size_t i = 0; i < count_of(work, OPTION_APPEND); i++)
        add_column(&out, own_column(work, i));
    for (size_t i = 0; i < fit.model->column_count; i++) {
        const nf_column *column = &fit.model->columns[i];
        if (!same(column->name, "x"))
            add_result_column(&out, &fit, column);
        if (same(column->name, "estimate") && nf_find_table(result, "rows")) {
            merging rows = begin_merging(work, "rows");
            add_result_column(&out, &rows, nf_find_column(rows.model, "residual"));
        }
    }
    make_names_unique(&out, false, "fit");
    return out;
}

static void add_fact(sheet *out, const job *work, const nf_fact *model) {
    bool is_text = model->text;
    const char **texts = is_text ? allocate(out->rows, sizeof *texts) : NULL;
    double *numbers = is_text ? NULL : allocate(out->rows, sizeof *numbers);
    for (size_t i = 0; i < out->rows; i++) {
        const nf_result *result = work->groups[i].result;
        const nf_fact *fact = result ? nf_find_fact(result, model->name) : NULL;
        if (is_text)
            texts[i] = fact ? fact->text : NULL;
        else
            numbers[i] = fact && !fact->text ? fact->number : NAN;
    }
    sheet_column column = {model->name, texts ? CELL_TEXT : CELL_REAL,
                           .values = texts ? (void *)texts : numbers};
    if (work->input && numbers && is_position(model->name))
        place_on_axis(work, &column, 0);
    add_column(out, column);
}

static void add_constant(sheet *out, const char *name, const char *text) {
    const char **texts = allocate(out->rows, sizeof *texts);
    for (size_t i = 0; i < out->rows; i++)
        texts[i] = text;
    add_column(out, (sheet_column){name, CELL_TEXT, .values = (void *)texts});
}

static void add_names(sheet *out, const job *work, option_id id) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < count_of(work, id); i++)
        append_item(names, fields_of(work, id)[i].name);
    if (count_of(work, id))
        add_constant(out, OWN_OPTIONS[id].name, names->str);
}

sheet summary_sheet(const job *work) {
    sheet out = {.name = "summary", .rows = work->group_count};
    for (size_t by = 0; by < count_of(work, OPTION_BY); by++) {
        const char **texts = allocate(out.rows, sizeof *texts);
        for (size_t i = 0; i < out.rows; i++)
            texts[i] = work->groups[i].labels[by];
        add_column(&out, (sheet_column){fields_of(work, OPTION_BY)[by].name, CELL_TEXT,
                                        .values = (void *)texts});
    }
    add_names(&out, work, OPTION_X);
    add_names(&out, work, OPTION_Y);

    labels seen = new_labels();
    for (size_t i = 0; i < work->group_count; i++) {
        const nf_result *result = work->groups[i].result;
        for (size_t j = 0; result && j < result->fact_count; j++) {
            size_t known = label_count(&seen);
            if (number_of_label(&seen, result->facts[j].name) == known)
                add_fact(&out, work, &result->facts[j]);
        }
    }
    for (size_t i = 0; i < count_of(work, OPTION_X); i++) {
        const field *x = &fields_of(work, OPTION_X)[i];
        if (is_temporal(&x->axis))
            add_constant(&out,
                         count_of(work, OPTION_X) > 1 ? formatted("unit_%s", x->name)
                                                      : "bandwidth_unit",
                         x->axis.kind == AXIS_DATE ? "day" : "second");
    }
    if (work->per)
        add_constant(&out, "per", work->per);
    make_names_unique(&out, true, "input");
    return out;
}
