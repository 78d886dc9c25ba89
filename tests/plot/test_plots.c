/* Draws real results, and looks at the pixels and bytes that come out. */
#include "base/random.h"
#include "plot/trace.h"
#include "support/check.h"

enum { FEW = 300, MANY = 200000, BLUE = 0x0072b2, VERMILION = 0xd55e00 };

/* Two columns of each. */
static double x[2 * MANY], y[2 * MANY];

static nf_data rising_line(size_t rows) {
    nf_random random = {1};
    for (size_t i = 0; i < 2 * rows; i++) {
        x[i] = nf_random_uniform(&random);
        y[i] = x[i] + 0.05 * nf_random_normal(&random);
    }
    return (nf_data){.rows = rows, .x = x, .y = y};
}

typedef struct file {
    char *bytes;
    size_t size;
} file;

static file draw(plot_function *plot, computation *compute, const nf_data *data, nf_options options,
                 plot_request request) {
    nf_result *result = must(compute, data, &options);
    plot_group groups[MOST_PANELS + 1];
    request.group_count = MAX(request.group_count, 1);
    for (size_t g = 0; g < request.group_count; g++)
        groups[g] = (plot_group){request.x[0].name, data, result};
    request.groups = groups;
    request.options = &options;
    file picture;
    nf_error error;
    FILE *out = open_memstream(&picture.bytes, &picture.size);
    if (!plot(&request, out, &error))
        fail_msg("%s", error.message);
    assert_int_equal(fclose(out), 0);
    nf_result_free(result);
    return picture;
}

static cairo_status_t read_bytes(void *in, unsigned char *bytes, unsigned count) {
    return fread(bytes, 1, count, in) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_READ_ERROR;
}

/* The pixels of one colour below the legend: their number, and the correlation of their height
 * with their distance from the left. */
typedef struct patch {
    double count, correlation;
} patch;

static patch find_colour(file png, colour wanted) {
    FILE *in = fmemopen(png.bytes, png.size, "r");
    cairo_surface_t *image = cairo_image_surface_create_from_png_stream(read_bytes, in);
    assert_int_equal(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(image);
    int width = cairo_image_surface_get_width(image),
        height = cairo_image_surface_get_height(image);
    double n = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    for (int row = height / 10; row < height; row++)
        for (int column = 0; column < width; column++)
            if ((pixels[row * width + column] & WHITE) == wanted) {
                n++;
                a += column;
                b -= row;
                aa += column * column;
                bb += row * row;
                ab -= column * row;
            }
    cairo_surface_destroy(image);
    assert_int_equal(fclose(in), 0);
    free(png.bytes);
    return (patch){n, (n * ab - a * b) / sqrt((n * aa - a * a) * (n * bb - b * b))};
}

static nf_options given(double bandwidth) {
    nf_options options = nf_default_options();
    options.bandwidth = bandwidth;
    return options;
}

TEST(a_fitted_line_is_drawn_as_one_in_any_units) {
    static const double UNITS[] = {1, 1e-100, 1e100};
    for (size_t u = 0; u < G_N_ELEMENTS(UNITS); u++) {
        nf_data data = rising_line(FEW);
        for (size_t i = 0; i < FEW; i++) {
            x[i] *= UNITS[u];
            y[i] /= -UNITS[u];
        }
        nf_options options = given(0.3 * UNITS[u]);
        options.at_data = 1;
        patch line = find_colour(draw(plot_fit, nf_fit, &data, options, (plot_request){0}), BLUE);
        assert_in_range(line.count, 3000, 8000);
        assert_near(line.correlation, -1, 0.002);
    }
}

TEST(a_surface_s_bands_follow_its_contours) {
    nf_data data = rising_line(FEW);
    data.predictors = 2;
    for (size_t i = 0; i < FEW; i++)
        y[i] = 0.05 + 4.5 * (x[i] - x[FEW + i]);
    nf_options options = nf_default_options();
    options.span = 0.5;
    options.at = (nf_list){(double[]){0.2, 0.8, 0.2, 0.8, 0.2, 0.2, 0.8, 0.8}, 8};
    /* Twelve bands from -3 to 3, of which the seventh runs along the diagonal. */
    patch band = find_colour(draw(plot_fit, nf_fit, &data, options, (plot_request){0}),
                             ramp_colour(6.5 / 12));
    assert_true(band.count > 50000 && band.correlation > 0.8);
}

TEST(vector_files_stay_small_for_many_rows_and_targets) {
    nf_data data = rising_line(MANY);
    nf_options options = given(0.01);
    options.at_data = 1;
    for (plot_format format = PLOT_SVG; format <= PLOT_PDF; format++) {
        file picture = draw(plot_fit, nf_fit, &data, options, (plot_request){.format = format});
        assert_memory_equal(picture.bytes, format == PLOT_SVG ? "<?xml" : "%PDF-", 5);
        assert_in_range(picture.size, 10000, 600000);
        free(picture.bytes);
    }
}

TEST(thinning_keeps_a_lone_spike_gap_and_flag) {
    nf_data data = rising_line(MANY);
    int32_t *status = g_new0(int32_t, MANY);
    y[11] = 9;
    y[22] = NAN;
    status[33] = NF_UNSTABLE;
    figure *picture = figure_new();
    trace path = trace_curve(picture, data.rows, x, y, status);
    int found = 0;
    for (size_t i = 0; i < path.count; i++) {
        found += path.rows[i] == 11 || path.rows[i] == 22 || path.rows[i] == 33;
        assert_true(i == 0 || x[path.rows[i]] >= x[path.rows[i - 1]]);
    }
    assert_int_equal(found, 3);
    assert_true(path.count < 4000);
    figure_free(picture);
    g_free(status);
}

TEST(names_stay_text) {
    static const char *const NAMES[] = {"<script>alert(1)</script>", "%s%n & \xff\xfe\xc3", "",
                                        "温度\n\x1b[31m \xef\xbf\xbe درجة"};
    nf_data data = rising_line(FEW);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        for (plot_format format = PLOT_PNG; format <= PLOT_PDF; format++) {
            plot_request request = {format, .x = {{.name = NAMES[i]}}, .responses = &NAMES[i]};
            file picture = draw(plot_fit, nf_fit, &data, given(0.3), request);
            if (format == PLOT_SVG)
                assert_true(g_utf8_validate(picture.bytes, -1, NULL) &&
                            !strstr(picture.bytes, "<script"));
            free(picture.bytes);
        }
}

TEST(any_number_of_groups_is_drawn) {
    nf_data data = rising_line(20);
    plot_request request = {.group_count = 2, .x = {{.name = "group"}}};
    assert_true(find_colour(draw(plot_fit, nf_fit, &data, given(2), request), VERMILION).count >
                3000);
    request.group_count = PALETTE_SIZE + 1;
    assert_true(find_colour(draw(plot_fit, nf_fit, &data, given(2), request), BLUE).count > 3000);
    request.group_count = MOST_PANELS + 1;
    assert_true(find_colour(draw(plot_fit, nf_fit, &data, given(2), request), WHITE).count > 3000);
}

TEST(every_computation_has_its_picture) {
    nf_data data = rising_line(FEW);
    nf_options plain = nf_default_options(), cv = plain, edge = given(0.3), brief = plain;
    cv.bandwidth_selector = NF_CV;
    edge.at = (nf_list){(double[]){0}, 1};
    brief.replications = 10;
    nf_options rd = plain;
    rd.cutoff = 0.5;
    const file pictures[] = {
        draw(plot_bandwidth, nf_bandwidth, &data, plain, (plot_request){0}),
        draw(plot_bandwidth, nf_bandwidth, &data, cv, (plot_request){0}),
        draw(plot_weights, nf_prediction_weights, &data, edge, (plot_request){0}),
        draw(plot_rd, nf_rd, &data, rd, (plot_request){0}),
        draw(plot_kernel, nf_kernel_constants, NULL, plain, (plot_request){0}),
        draw(plot_simulation, nf_simulate, NULL, brief, (plot_request){0}),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pictures); i++)
        assert_true(find_colour(pictures[i], BLUE).count > 500);
}

TEST(a_file_with_no_room_is_an_error) {
    nf_result *result = must(nf_kernel_constants, NULL, NULL);
    for (plot_format format = PLOT_PNG; format <= PLOT_PDF; format++) {
        char room[100];
        nf_error error;
        FILE *out = fmemopen(room, sizeof room, "w");
        assert_int_equal(setvbuf(out, NULL, _IONBF, 0), 0);
        plot_request request = {format, .groups = &(plot_group){.result = result}, 1};
        assert_false(plot_kernel(&request, out, &error));
        assert_non_null(strstr(error.message, "cannot write the plot"));
        (void)fclose(out);
    }
    nf_result_free(result);
}

TEST(the_ending_names_the_format) {
    plot_format format;
    assert_true(plot_format_of("a.b/c.PDF", &format) && format == PLOT_PDF);
    assert_false(plot_format_of("a.png/b", &format) || plot_format_of("png", &format));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fitted_line_is_drawn_as_one_in_any_units),
        cmocka_unit_test(a_surface_s_bands_follow_its_contours),
        cmocka_unit_test(vector_files_stay_small_for_many_rows_and_targets),
        cmocka_unit_test(thinning_keeps_a_lone_spike_gap_and_flag),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(any_number_of_groups_is_drawn),
        cmocka_unit_test(every_computation_has_its_picture),
        cmocka_unit_test(a_file_with_no_room_is_an_error),
        cmocka_unit_test(the_ending_names_the_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
