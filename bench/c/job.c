/* Prints the seconds that one call takes: the C side of bench/matrix.
 * Usage: bench_job fit|bandwidth|rd SECONDS ROWS GROUP_ROWS [COLUMN@FILE | OPTION=VALUE]...
 * A file holds raw doubles, column-major. With GROUP_ROWS above 0, each run of that many rows
 * of x and y is fitted on its own. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "nearfit.h"

enum { MOST_NUMBERS = 256, LEAST_CALLS = 4 };
static const double SLOW_SECONDS = 0.5; /* too slow for a warm-up to matter */

typedef nf_code computation(const nf_data *, const nf_options *, nf_result **, nf_error *);

static void stop(const char *message) {
    (void)fprintf(stderr, "%s\n", message);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void read_column(const char *name, const char *path, nf_data *data) {
    const struct {
        const char *name;
        const double **values;
        size_t *count;
    } columns[] = {{"x", &data->x, &data->predictors},
                   {"y", &data->y, &data->responses},
                   {"covariates", &data->covariates, &data->covariate_count},
                   {"weights", &data->weights, NULL},
                   {"cluster", &data->cluster, NULL},
                   {"treatment", &data->treatment, NULL}};
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &status))
        stop("a column's file cannot be opened");
    size_t count = (size_t)status.st_size / sizeof(double);
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        if (strcmp(name, columns[i].name) != 0)
            continue;
        double *values = malloc(count * sizeof *values);
        if (!values || fread(values, sizeof *values, count, file) != count)
            stop("a column's file cannot be read");
        *columns[i].values = values;
        if (columns[i].count)
            *columns[i].count = count / data->rows;
        (void)fclose(file);
        return;
    }
    stop("no such column");
}

static void set_option(const char *name, const char *value, nf_options *options) {
    static double numbers[MOST_NUMBERS];
    static size_t used;
    size_t first = used;
    char *end = NULL;
    for (const char *next = value; used < MOST_NUMBERS; next = end + (*end == ','), used++) {
        numbers[used] = strtod(next, &end);
        if (end == next)
            break;
    }
    nf_error error;
    if (used > first ? nf_set_numbers(options, name, numbers + first, used - first, &error)
                     : nf_set_text(options, name, value, &error))
        stop(error.message);
}

static void call(computation *compute, nf_data data, size_t group_rows, const nf_options *options) {
    size_t groups = group_rows ? data.rows / group_rows : 1;
    data.rows /= groups;
    for (size_t i = 0; i < groups; i++, data.x += data.rows, data.y += data.rows) {
        nf_result *result = NULL;
        nf_error error;
        if (compute(&data, options, &result, &error))
            stop(error.message);
        nf_result_free(result);
    }
}

int main(int argc, char **argv) {
    if (argc < 6)
        stop("Usage: bench_job COMMAND SECONDS ROWS GROUP_ROWS [COLUMN@FILE | OPTION=VALUE]...");
    computation *compute = strcmp(argv[1], "rd") == 0          ? nf_rd
                           : strcmp(argv[1], "bandwidth") == 0 ? nf_bandwidth
                                                               : nf_fit;
    nf_data data = {.rows = strtoul(argv[3], NULL, 10)};
    size_t group_rows = strtoul(argv[4], NULL, 10);
    nf_options options = nf_default_options();
    for (int i = 5; i < argc; i++) {
        char *mark = strpbrk(argv[i], "@=");
        if (!mark)
            stop("an argument is neither a column nor an option");
        bool is_column = *mark == '@';
        *mark = '\0';
        if (is_column)
            read_column(argv[i], mark + 1, &data);
        else
            set_option(argv[i], mark + 1, &options);
    }
    double best = INFINITY, deadline = now() + strtod(argv[2], NULL);
    for (int calls = 0; !calls || (best < SLOW_SECONDS && calls < LEAST_CALLS) || now() < deadline;
         calls++) {
        double start = now();
        call(compute, data, group_rows, &options);
        best = fmin(best, now() - start);
    }
    printf("%.9f\n", best);
    return 0;
}
