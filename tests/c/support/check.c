#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

nf_options default_test_options(void) {
    nf_options options = (nf_default_options)();
    const char *instructions = getenv("TEST_INSTRUCTIONS");
    nf_error error;
    if (instructions && nf_set_text(&options, "instructions", instructions, &error) != NF_OK)
        fail_msg("%s", error.message);
    return options;
}

nf_result *must(computation *compute, const nf_data *data, const nf_options *options) {
    nf_result *result = NULL;
    nf_error error;
    if (compute(data, options, &result, &error) != NF_OK)
        fail_msg("%s", error.message);
    return result;
}

void must_fail(computation *compute, const nf_data *data, const nf_options *options, nf_code code,
               const char *words) {
    nf_result *result = NULL;
    nf_error error = {0};
    assert_int_equal(compute(data, options, &result, &error), code);
    assert_null(result);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" does not mention \"%s\"", error.message, words);
}

void set_options(nf_options *options, const char *text, double *numbers) {
    char name[32], value[64], *end = NULL;
    for (int used = 0; sscanf(text, " %31[^=]=%63s%n", name, value, &used) == 2; text += used) {
        nf_error error;
        *numbers = strtod(value, &end);
        if (*end ? nf_set_text(options, name, value, &error)
                 : nf_set_numbers(options, name, numbers++, 1, &error))
            fail_msg("%s", error.message);
    }
}

static const char *next_cell(const char *cell) {
    const char *comma = strchr(cell, ',');
    return comma ? comma + 1 : NULL;
}

size_t read_column(const char *path, const char *name, double values[CSV_MOST_ROWS]) {
    char line[1024];
    (void)snprintf(line, sizeof line, "%s/%s", PROJECT_ROOT, path);
    FILE *file = fopen(line, "r");
    if (!file && strstr(path, "build/data/") == path) {
        print_message("skipped: %s is absent\n", path);
        skip();
    }
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    size_t index = 0, length = strlen(name);
    const char *cell = line;
    for (; cell && !(strncmp(cell, name, length) == 0 && strchr(",\r\n", cell[length])); index++)
        cell = next_cell(cell);
    assert_non_null(cell);

    size_t rows = 0;
    while (fgets(line, sizeof line, file)) {
        assert_true(rows < CSV_MOST_ROWS);
        cell = line;
        for (size_t i = 0; cell && i < index; i++)
            cell = next_cell(cell);
        char *end = NULL;
        double value = cell ? strtod(cell, &end) : NAN;
        values[rows++] = end == cell ? NAN : value;
    }
    (void)fclose(file);
    return rows;
}
