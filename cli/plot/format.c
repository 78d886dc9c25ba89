#include "plot/plot.h"

#include <glib.h>
#include <string.h>

bool plot_format_of(const char *path, plot_format *format) {
    static const char *const ENDINGS[] = {[PLOT_PNG] = ".png", ".svg", ".pdf"};
    const char *ending = strrchr(path, '.');
    for (*format = PLOT_PNG; ending && *format <= PLOT_PDF; ++*format)
        if (g_ascii_strcasecmp(ending, ENDINGS[*format]) == 0)
            return true;
    return false;
}
