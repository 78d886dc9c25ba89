/* Builds a figure; layout.c draws it. */
#include "plot/figure.h"

#include <math.h>

/* More text than a page can show only slows its shaping. */
enum { MOST_TEXT_BYTES = 600 };

figure *figure_new(void) {
    figure *picture = g_new0(figure, 1);
    picture->owned = g_ptr_array_new_with_free_func(g_free);
    return picture;
}

void figure_free(figure *picture) {
    for (size_t i = 0; i < picture->panel_count; i++)
        g_array_unref(picture->panels[i].layers);
    g_ptr_array_unref(picture->owned);
    g_free(picture);
}

panel *figure_add_panel(figure *picture, plot_axis x, const char *y_name) {
    panel *frame = &picture->panels[picture->panel_count++];
    frame->layers = g_array_new(FALSE, FALSE, sizeof(layer));
    frame->x.scale = x;
    frame->x.scale.name = figure_text(picture, "%s", x.name ? x.name : "x");
    frame->y.scale.name = figure_text(picture, "%s", y_name ? y_name : "y");
    return frame;
}

void panel_add(panel *frame, layer item) {
    g_array_append_val(frame->layers, item);
}

void *figure_keep(figure *picture, void *allocated) {
    g_ptr_array_add(picture->owned, allocated);
    return allocated;
}

double *figure_numbers(figure *picture, size_t count) {
    double *numbers = figure_keep(picture, g_new(double, count + 1));
    for (size_t i = 0; i < count; i++)
        numbers[i] = NAN;
    return numbers;
}

const double *figure_number(figure *picture, double value) {
    return figure_keep(picture, g_memdup2(&value, sizeof value));
}

const char *figure_text(figure *picture, const char *format, ...) {
    char raw[MOST_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char *valid = g_utf8_make_valid(raw, -1);
    GString *text = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        /* Cairo refuses a PDF that holds one of Unicode's noncharacters. */
        bool noncharacter = (letter & 0xfffe) == 0xfffe || (letter >= 0xfdd0 && letter <= 0xfdef);
        g_string_append_unichar(text, g_unichar_iscntrl(letter) || noncharacter ? ' ' : letter);
    }
    g_free(valid);
    return figure_keep(picture, g_string_free(text, FALSE));
}

bool plot_fail(nf_error *error, const char *message) {
    *error = (nf_error){0};
    g_strlcpy(error->message, message, sizeof error->message);
    return false;
}
