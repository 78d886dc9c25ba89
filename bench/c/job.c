/* Prints the seconds that one call takes: the C side of bench/matrix.
 * Usage: bench_job COMPUTATION SECONDS ROWS [COLUMN@FILE | OPTION=VALUE]...
 * A file holds raw doubles, column-major. */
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
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &status))
        stop("a column's file cannot be opened");
    size_t count = (size_t)status.st_size / sizeof(double);
    double *values = malloc(count * sizeof *values);
    if (!values || fread(values, sizeof *values, count, file) != count)
        stop("a column's file cannot be read");
    (void)fclose(file);
    nf_error error;
    if (nf_set_column(data, name, values, count / data->rows, &error))
        stop(error.message);
}

static computation *computation_named(const char *name) {
    static const struct {
        const char *name;
        computation *compute;
    } ALL[] = {{"fit", nf_fit},           {"bandwidth", nf_bandwidth}, {"rd", nf_rd},
               {"contrast", nf_contrast}, {"shape", nf_shape},         {"decompose", nf_decompose},
               {"density", nf_density}};
    for (size_t i = 0; i < sizeof ALL / sizeof *ALL; i++)
        if (strcmp(name, ALL[i].name) == 0)
            return ALL[i].compute;
    stop("no such computation");
    return NULL;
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

static void call(computation *compute, const nf_data *data, const nf_options *options) {
    nf_result *result = NULL;
    nf_error error;
    if (compute(data, options, &result, &error))
        stop(error.message);
    nf_result_free(result);
}

int main(int argc, char **argv) {
    if (argc < 5)
        stop("Usage: bench_job COMPUTATION SECONDS ROWS [COLUMN@FILE | OPTION=VALUE]...");
    computation *compute = computation_named(argv[1]);
    nf_data data = {.rows = strtoul(argv[3], NULL, 10)};
    nf_options options = nf_default_options();
    for (int i = 4; i < argc; i++) {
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
        call(compute, &data, &options);
        best = fmin(best, now() - start);
    }
    printf("%.9f\n", best);
    return 0;
}
