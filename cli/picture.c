#include "picture.h"

#include <errno.h>
#include <math.h>

#include "parts.h"

enum { FINEST_PICTURE = 1000003 }; /* a prime, so that it keeps in step with no cycle */

static plot_axis plot_axis_of(const field *x) {
    tick origin = is_temporal(&x->axis) ? x->axis.origin / TICKS_PER_SECOND : x->axis.origin;
    if (origin != (int64_t)origin)
        return (plot_axis){formatted("%s, from its first value", x->name), 0, 0};
    return (plot_axis){x->name, (int64_t)origin, seconds_per_unit(&x->axis)};
}

/* The table keeps its default grid, but the picture must not alias what falls between the targets.
 */
static const nf_result *result_to_draw(const job *work, const plot_group *part) {
    double grid = nf_number(part->result, "resolving_grid");
    if (isnan(grid) || !work->rows.rows)
        return part->result;
    nf_options options = work->options;
    options.grid = (int)fmin(grid, FINEST_PICTURE);
    nf_result *finer;
    nf_error error;
    check_call(nf_fit(part->data, &options, &finer, &error), &error, NULL);
    return finer;
}

/* Those that have a result. */
static plot_group *groups_to_draw(const job *work, size_t *count) {
    *count = 0;
    size_t all = is_stacked(work) ? group_count(work->groups) : 1;
    plot_group *groups = allocate(all, sizeof *groups);
    if (!is_stacked(work)) {
        groups[(*count)++] = (plot_group){NULL, work->input ? &work->data : NULL, work->result};
        return groups;
    }
    const nf_result *results = unstack(work->result);
    partition parts = partition_rows(work->data.by, work->data.rows, all, 1);
    nf_data *data = allocate(all, sizeof *data), ungrouped = work->data;
    ungrouped.by = NULL;
    for (size_t i = 0; i < all; i++) {
        if (!results[i].table_count)
            continue;
        data[i] = part_of_data(&ungrouped, parts, i);
        groups[(*count)++] = (plot_group){copy_of(span_of(name_group(work->groups, (double)i))),
                                          &data[i], &results[i]};
    }
    return groups;
}

void draw_picture(job *work, destination *out) {
    size_t count;
    plot_group *groups = groups_to_draw(work, &count);
    for (size_t i = 0; i < count; i++)
        groups[i].result = result_to_draw(work, &groups[i]);

    plot_request picture = {work->asked->plot_format,
                            &work->options,
                            groups,
                            count,
                            .responses = names_of(work, OPTION_Y),
                            .per = work->per,
                            .deriv_scale = work->deriv_scale,
                            .table = work->asked->given[OPTION_TABLE]};
    if (count_of(work, OPTION_TREATMENT))
        picture.treatment = fields_of(work, OPTION_TREATMENT)->name;
    for (size_t i = 0; i < MIN(count_of(work, OPTION_X), G_N_ELEMENTS(picture.x)); i++)
        picture.x[i] = plot_axis_of(&fields_of(work, OPTION_X)[i]);
    nf_error error = {0};
    if (!work->asked->command->plot(&picture, out->stream, &error))
        stop(BAD_DATA, "cannot write %s: %s", out->name,
             ferror(out->stream) ? strerror(errno) : error.message);
    if (error.message[0])
        g_ptr_array_add(work->notices, formatted("%s: %s", out->name, error.message));
}
