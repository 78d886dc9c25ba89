/* One fitted curve with its intervals and flags, as layers. */
#ifndef CLI_PLOT_CURVE_H
#define CLI_PLOT_CURVE_H

#include "plot/figure.h"

typedef struct curve {
    const nf_table *table; /* with the columns of "fit"; it may lack status */
    size_t part;           /* of its wide columns */
    double scale, level;
    colour colour;
    const char *label;
    bool over_rows; /* the panel shows the data too */
    bool is_test;   /* an interval is drawn even if it flattens the curve: that is the finding */
    size_t index, count; /* among the panel's curves */
    int32_t flags;       /* of all the figure's curves, for the legend */
} curve;

/* Of all the groups' first tables. */
int32_t all_flags(const plot_request *request);

/* Along a ramp of colours, the ends explain the rest. */
static inline bool is_named_series(size_t index, size_t count) {
    return count <= PALETTE_SIZE || index == 0 || index + 1 == count;
}

void add_curve(figure *picture, panel *frame, const curve *fit);

#endif
