#include "plot/groups.h"

#include "plot/layout.h"

bool plot_each_group(const plot_request *request, panel_maker *make, FILE *out, nf_error *error) {
    if (request->group_count > MOST_PANELS)
        return plot_fail(error, "this plot can show at most 64 groups");
    figure *picture = figure_new();
    for (size_t g = 0; g < request->group_count; g++) {
        const char *name = request->groups[g].name;
        panel *frame = make(picture, request, &request->groups[g]);
        if (name)
            frame->title = frame->title ? figure_text(picture, "%s: %s", name, frame->title)
                                        : figure_text(picture, "%s", name);
    }
    return figure_write(picture, request->format, out, error);
}
