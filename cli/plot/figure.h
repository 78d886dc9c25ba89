/* A picture as a grid of panels, each a stack of layers. Ranges, ticks, margins and the legend
 * follow from the layers. */
#ifndef CLI_PLOT_FIGURE_H
#define CLI_PLOT_FIGURE_H

#include "plot/canvas.h"
#include "plot/ticks.h"

/* In the order of drawing. NaN leaves a gap. */
typedef enum mark {
    MARK_NONE,    /* only stretches the range */
    MARK_SURFACE, /* contours of z over a grid of count × count_y, or dots if count_y is 0 */
    MARK_STRETCH, /* shading from x[i] to x_end[i] */
    MARK_CLOUD,   /* rows of data: faint dots, or shading by density if they are many */
    MARK_RIBBON,  /* between y and y_end */
    MARK_RULE_X,  /* an upright line at each x */
    MARK_RULE_Y,  /* a level line at each y */
    MARK_BAR,     /* from y to y_end at each x */
    MARK_LINE,
    MARK_DOT,
    MARK_UNDERLINE /* along the bottom from x[i] to x_end[i], on line number `lane` */
} mark;

typedef enum dash { SOLID, DASHED, DOTTED } dash;

/* How far a layer's y may stretch its panel's range. */
typedef enum reach { REACH_ALL, REACH_SOME, REACH_NONE } reach;

/* The numbers are borrowed until the figure is written. */
typedef struct layer {
    mark mark;
    size_t count;
    const double *x, *y, *x_end, *y_end;
    const double *divisor, *weights; /* a cloud shows y / divisor, and no row of weight 0 */
    const double *z;                 /* x varies fastest */
    const bool *doubtful;            /* veils these values of z */
    size_t count_y, lane;
    colour colour;
    double opacity; /* 0 for the mark's usual */
    double width;   /* of a line or dot; 0 for the usual */
    dash dash;
    reach reach;
    bool behind;       /* is drawn with the clouds, whatever its mark */
    const char *label; /* in the legend, which lists each label once */
    bool neutral_key;  /* the label stands for layers of several colours */
} layer;

typedef struct axis {
    plot_axis scale;
    bool logarithmic;
    span include; /* a range to show whatever the layers are; ignored if both ends are 0 */
} axis;

typedef struct panel {
    const char *title;
    axis x, y;
    const char *z_name; /* of a surface, for its colour bar */
    GArray *layers;
} panel;

enum { MOST_PANELS = 64 };

typedef struct figure {
    size_t columns;     /* 0 leaves the grid's shape open */
    bool shares_ranges; /* between all panels */
    bool stacked;       /* the panels are low, and only the last names x */
    double aspect;      /* of stacked panels, height over width; 0 for the usual */
    size_t panel_count;
    panel panels[MOST_PANELS];
    GPtrArray *owned;
} figure;

figure *figure_new(void);
void figure_free(figure *picture);

panel *figure_add_panel(figure *picture, plot_axis x, const char *y_name);
void panel_add(panel *frame, layer item);

/* Each gives memory that lasts as long as the figure. Numbers start as NaN. Text becomes one line
 * of valid UTF-8, and users' text has to pass through here. */
void *figure_keep(figure *picture, void *allocated);
double *figure_numbers(figure *picture, size_t count);
const double *figure_number(figure *picture, double value);
const char *figure_text(figure *picture, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Explains a failure, and gives false. */
bool plot_fail(nf_error *error, const char *message);

#endif
