#include "plot/surface.h"

#include "plot/marks.h"
#include "plot/trace.h"

/* A map is blank where it is distant, so these need no veil. */
enum { HARMLESS = NF_WIDENED | NF_EXTRAPOLATED };

/* Targets as a grid: `count` values of each coordinate, `stride` rows apart. */
typedef struct lattice {
    size_t count[2], stride[2];
} lattice;

static bool find_lattice(const double *const coordinate[2], size_t rows, lattice *grid) {
    if (rows < 4)
        return false;
    size_t slow = coordinate[1][1] == coordinate[1][0], fast = 1 - slow, run = 1;
    while (run < rows && coordinate[slow][run] == coordinate[slow][0])
        run++;
    grid->count[fast] = grid->stride[slow] = run;
    grid->count[slow] = rows / run;
    grid->stride[fast] = 1;
    if (run < 2 || run == rows || rows % run)
        return false;
    for (size_t a = 0; a < 2; a++)
        for (size_t row = 0; row < rows; row++) {
            size_t stride = grid->stride[a], first = row / stride % grid->count[a] * stride;
            if (coordinate[a][row] != coordinate[a][first] ||
                (first && !(coordinate[a][first] > coordinate[a][first - stride])))
                return false;
        }
    return true;
}

static const double *grid_lines(figure *picture, const double *coordinate, size_t count,
                                size_t stride) {
    double *lines = figure_numbers(picture, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = coordinate[i * stride];
    return lines;
}

/* Each dot has a pale rim, to show on dark bands. Very many would hide the colours. */
static void add_rows(panel *frame, const nf_data *data) {
    if (data->rows > MOST_DOTS)
        return;
    double width = data->rows > MOST_DOTS / 5 ? 1 : 2;
    layer dots = {MARK_CLOUD,
                  data->rows,
                  data->x,
                  data->x + data->rows,
                  .weights = data->weights,
                  .colour = WHITE,
                  .opacity = 0.6,
                  .width = 1.6 * width,
                  .reach = REACH_NONE};
    panel_add(frame, dots);
    dots.colour = INK;
    dots.opacity = 0.9;
    dots.width = width;
    dots.label = "data";
    panel_add(frame, dots);
}

panel *add_surface(figure *picture, const plot_request *request, const plot_group *group,
                   size_t part, const char *z_name) {
    const nf_table *table = nf_find_table(group->result, "fit");
    const double *const coordinate[] = {column_part(table, "x", 0), column_part(table, "x", 1)};
    const double *estimate = column_part(table, "estimate", part);
    const int32_t *status = column_part(table, "status", part);
    double *z = figure_numbers(picture, table->rows);
    bool *doubtful = figure_keep(picture, g_new(bool, table->rows + 1));
    layer surface = {MARK_SURFACE,  table->rows, coordinate[0],
                     coordinate[1], .z = z,      .doubtful = doubtful};
    lattice grid;
    int32_t flags = 0;
    if (find_lattice(coordinate, table->rows, &grid)) {
        surface.count = grid.count[0];
        surface.count_y = grid.count[1];
        surface.x = grid_lines(picture, coordinate[0], grid.count[0], grid.stride[0]);
        surface.y = grid_lines(picture, coordinate[1], grid.count[1], grid.stride[1]);
    }
    for (size_t i = 0; i < table->rows; i++) {
        size_t row = surface.count_y
                         ? i % surface.count * grid.stride[0] + i / surface.count * grid.stride[1]
                         : i;
        z[i] = estimate[row] * (request->deriv_scale ? request->deriv_scale : 1);
        z[i] = status[row] & NF_DISTANT ? NAN : z[i];
        doubtful[i] = !isnan(z[i]) && status[row] & ~HARMLESS;
        flags |= doubtful[i] ? status[row] & ~HARMLESS : 0;
    }
    if (flags)
        surface.label = figure_text(picture, "flagged: %s", flag_names(picture, flags));

    panel *frame = figure_add_panel(picture, request->x[0], request->x[1].name);
    frame->y.scale.origin = request->x[1].origin;
    frame->y.scale.seconds_per_unit = request->x[1].seconds_per_unit;
    frame->z_name = z_name;
    panel_add(frame, surface);
    if (surface.count_y)
        add_rows(frame, group->data);
    return frame;
}
