#include "plot/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>

static const double PIXELS_PER_POINT = 3;
enum { LONGEST_QUOTE = 30 };
#define FONT "sans-serif"

/* The key under which a layout keeps the first text that had letters in no font. */
static const char UNDRAWN[] = "nearfit-undrawn";

/* Tells a leak checker that the font caches are meant to live until the process ends. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\n";
}

bool plot_has_font(void) {
    PangoFontMap *fonts = pango_cairo_font_map_get_default();
    PangoContext *context = pango_font_map_create_context(fonts);
    PangoFontDescription *wanted = pango_font_description_from_string(FONT " 10");
    PangoFont *font = pango_font_map_load_font(fonts, context, wanted);
    bool found = font != NULL;
    g_clear_object(&font);
    pango_font_description_free(wanted);
    g_object_unref(context);
    return found;
}

colour ramp_colour(double fraction) {
    /* Viridis (van der Walt and Smith), at nine even steps. */
    static const colour STOPS[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    size_t last = G_N_ELEMENTS(STOPS) - 1;
    double place = fmin(fmax(fraction, 0), 1) * (double)last;
    size_t stop = MIN((size_t)place, last - 1);
    colour mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = STOPS[stop] >> shift & 0xff, to = STOPS[stop + 1] >> shift & 0xff;
        mixed |= (colour)lround(from + (to - from) * (place - (double)stop)) << shift;
    }
    return mixed;
}

colour series_colour(size_t index, size_t count) {
    /* Okabe and Ito's, with a darker yellow that shows on white. */
    static const colour PALETTE[PALETTE_SIZE] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                                 0xe69f00, 0x56b4e9, 0x000000, 0x999933};
    return count <= PALETTE_SIZE ? PALETTE[index]
                                 : ramp_colour(0.9 * (double)index / (double)(count - 1));
}

static cairo_status_t write_bytes(void *out, const unsigned char *bytes, unsigned count) {
    return fwrite(bytes, 1, count, out) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_surface_t *new_surface(plot_format format, double width, double height, FILE *out) {
    if (format == PLOT_SVG) {
        cairo_surface_t *svg = cairo_svg_surface_create_for_stream(write_bytes, out, width, height);
        cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PT);
        return svg;
    }
    if (format == PLOT_PDF)
        return cairo_pdf_surface_create_for_stream(write_bytes, out, width, height);
    return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(width * PIXELS_PER_POINT),
                                      (int)ceil(height * PIXELS_PER_POINT));
}

/* Without hinting, text has the same extent in every format. */
static PangoLayout *new_layout(cairo_t *cairo) {
    PangoLayout *layout = pango_cairo_create_layout(cairo);
    PangoContext *context = pango_layout_get_context(layout);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    return layout;
}

canvas canvas_open(plot_format format, double width, double height, FILE *out) {
    cairo_surface_t *surface = new_surface(format, width, height, out);
    canvas page = {.cairo = cairo_create(surface), .format = format, .out = out};
    cairo_surface_destroy(surface);
    page.text = new_layout(page.cairo);
    if (format == PLOT_PNG)
        cairo_scale(page.cairo, PIXELS_PER_POINT, PIXELS_PER_POINT);
    canvas_use(&page, WHITE, 1);
    cairo_paint(page.cairo);
    cairo_set_line_join(page.cairo, CAIRO_LINE_JOIN_ROUND);
    return page;
}

void canvas_discard(canvas *page) {
    g_object_unref(page->text);
    cairo_destroy(page->cairo);
}

bool canvas_close(canvas *page, nf_error *error) {
    cairo_surface_t *surface = cairo_get_target(page->cairo);
    cairo_status_t status = cairo_status(page->cairo);
    if (!status && page->format == PLOT_PNG)
        status = cairo_surface_write_to_png_stream(surface, write_bytes, page->out);
    cairo_surface_finish(surface);
    if (!status)
        status = cairo_surface_status(surface);
    if (!status && ferror(page->out))
        status = CAIRO_STATUS_WRITE_ERROR;
    const char *undrawn = g_object_get_data(G_OBJECT(page->text), UNDRAWN);
    if (undrawn)
        g_snprintf(error->message, sizeof error->message,
                   "no installed font has all the letters of \"%s\", so boxes stand for some; "
                   "install one that has, such as Noto",
                   undrawn);
    if (status)
        g_snprintf(error->message, sizeof error->message, "cannot write the plot: %s",
                   status == CAIRO_STATUS_WRITE_ERROR ? g_strerror(errno)
                                                      : cairo_status_to_string(status));
    canvas_discard(page);
    return !status;
}

void canvas_use(const canvas *page, colour ink, double opacity) {
    cairo_set_source_rgba(page->cairo, (ink >> 16) / 255.0, (ink >> 8 & 0xff) / 255.0,
                          (ink & 0xff) / 255.0, opacity);
}

void canvas_fill(const canvas *page, box area) {
    cairo_rectangle(page->cairo, area.left, area.top, area.right - area.left,
                    area.bottom - area.top);
    cairo_fill(page->cairo);
}

static PangoRectangle lay_out(const canvas *page, caption words) {
    PangoFontDescription *font = pango_font_description_from_string(FONT);
    pango_font_description_set_absolute_size(font, words.size * PANGO_SCALE);
    pango_layout_set_font_description(page->text, font);
    pango_font_description_free(font);
    pango_layout_set_width(page->text,
                           words.most_width ? (int)(words.most_width * PANGO_SCALE) : -1);
    pango_layout_set_text(page->text, words.text, -1);
    PangoRectangle extent;
    pango_layout_get_extents(page->text, NULL, &extent);
    return extent;
}

double canvas_text_width(const canvas *page, caption words) {
    return (double)lay_out(page, words).width / PANGO_SCALE;
}

void canvas_text(const canvas *page, caption words, double x, double y) {
    PangoRectangle extent = lay_out(page, words);
    GObject *layout = G_OBJECT(page->text);
    if (pango_layout_get_unknown_glyphs_count(page->text) && !g_object_get_data(layout, UNDRAWN))
        g_object_set_data_full(
            layout, UNDRAWN,
            g_utf8_substring(words.text, 0, MIN(g_utf8_strlen(words.text, -1), LONGEST_QUOTE)),
            g_free);
    cairo_save(page->cairo);
    canvas_use(page, INK, 1);
    cairo_translate(page->cairo, x, y);
    if (words.upright)
        cairo_rotate(page->cairo, -G_PI_2);
    cairo_move_to(page->cairo, -(extent.x + words.hold_x * extent.width) / PANGO_SCALE,
                  -(extent.y + words.hold_y * extent.height) / PANGO_SCALE);
    pango_cairo_show_layout(page->cairo, page->text);
    cairo_new_path(page->cairo);
    cairo_restore(page->cairo);
}
