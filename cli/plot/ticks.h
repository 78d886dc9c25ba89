/* Round numbers and dates along an axis. */
#ifndef CLI_PLOT_TICKS_H
#define CLI_PLOT_TICKS_H

#include "plot/plot.h"

enum { MOST_TICKS = 24, TICK_TEXT_SIZE = 48 };

typedef struct span {
    double least, greatest;
} span;

typedef struct ticks {
    size_t count;
    double value[MOST_TICKS];
    char text[MOST_TICKS][TICK_TEXT_SIZE]; /* a date may have two lines */
    /* Such as " − 1700000000" after the axis's name, where labels would be too long without it. */
    char shift[TICK_TEXT_SIZE];
} ticks;

/* The least of 1, 2 and 5 times a power of ten that is at least `rough`. */
double round_step(double rough);

/* At most about `wanted` ticks, within a range that is finite and not empty. */
void choose_ticks(const plot_axis *axis, bool logarithmic, span range, double wanted, ticks *out);

#endif
