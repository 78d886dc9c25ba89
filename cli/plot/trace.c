#include "plot/trace.h"

#include "plot/view.h"

enum { SLIVERS = 1500 };
enum { LOWEST, HIGHEST, MISSING, FLAGGED, KEPT_PER_SLIVER };

static const size_t NO_ROW = SIZE_MAX;

const void *column_part(const nf_table *table, const char *name, size_t part) {
    const nf_column *column = table ? nf_find_column(table, name) : NULL;
    if (!column)
        return NULL;
    size_t size = column->type == NF_REAL   ? sizeof(double)
                  : column->type == NF_TEXT ? sizeof(char *)
                                            : sizeof(int32_t);
    return (const char *)column->values + (part < column->width ? part : 0) * table->rows * size;
}

static gint by_x(gconstpointer a, gconstpointer b, gpointer x) {
    double first = ((double *)x)[*(const size_t *)a], second = ((double *)x)[*(const size_t *)b];
    return (first > second) - (first < second);
}

static void thin(size_t count, const double *x, const double *y, const int32_t *status,
                 size_t *kept) {
    span range = NO_SPAN;
    for (size_t i = 0; i < count; i++)
        span_include(&range, x[i]);
    range = span_opened(range);
    for (size_t i = 0; i < count; i++) {
        if (isnan(x[i]))
            continue;
        size_t *sliver =
            kept + KEPT_PER_SLIVER * (size_t)place_between(0, SLIVERS - 1, range, x[i]);
        if (isnan(y[i])) {
            sliver[MISSING] = i;
            continue;
        }
        if (status && status[i] && (sliver[FLAGGED] == NO_ROW || status[i] & ~NF_WIDENED))
            sliver[FLAGGED] = i;
        if (sliver[LOWEST] == NO_ROW || y[i] < y[sliver[LOWEST]])
            sliver[LOWEST] = i;
        if (sliver[HIGHEST] == NO_ROW || y[i] > y[sliver[HIGHEST]])
            sliver[HIGHEST] = i;
    }
}

trace trace_curve(figure *picture, size_t count, const double *x, const double *y,
                  const int32_t *status) {
    size_t room = MIN(count, (size_t)SLIVERS * KEPT_PER_SLIVER), kept = 0;
    size_t *rows = figure_keep(picture, g_new(size_t, room + 1));
    for (size_t i = 0; i < room; i++)
        rows[i] = room == count && !isnan(x[i]) ? i : NO_ROW;
    if (room < count)
        thin(count, x, y, status, rows);
    for (size_t i = 0; i < room; i++)
        if (rows[i] != NO_ROW)
            rows[kept++] = rows[i];
    g_qsort_with_data(rows, (gint)kept, sizeof *rows, by_x, (gpointer)x);
    return (trace){kept, rows};
}

double *trace_values(figure *picture, trace path, const double *column, double scale) {
    double *values = column ? figure_numbers(picture, path.count) : NULL;
    for (size_t i = 0; column && i < path.count; i++)
        values[i] = scale * column[path.rows[i]];
    return values;
}

const char *flag_names(figure *picture, int32_t flags) {
    GString *names = g_string_new(NULL);
    for (int bit = 0; bit < NF_FLAG_COUNT; bit++)
        if (flags >> bit & 1)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", nf_flag_name(bit));
    return figure_keep(picture, g_string_free(names, FALSE));
}

layer data_cloud(const nf_data *data, size_t response) {
    return (layer){.mark = MARK_CLOUD,
                   .count = data->rows,
                   .x = data->x,
                   .y = data->y + response * data->rows,
                   .divisor = data->trials ? data->trials : data->exposure,
                   .weights = data->weights,
                   .colour = GREY};
}

const char *response_name(const plot_request *request, size_t response) {
    return request->responses ? request->responses[response] : "y";
}

const char *mean_name(figure *picture, const plot_request *request, size_t response) {
    const nf_data *data = request->groups->data;
    return figure_text(picture, "%s%s%s", response_name(request, response),
                       data->trials     ? " per trial"
                       : data->exposure ? " per unit of exposure"
                                        : "",
                       is_adjusted(data) ? ", adjusted" : "");
}
