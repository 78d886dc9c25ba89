/* Times local linear estimates through nf_fit: the two headline jobs, their growth
 * with the rows, every design, and the memory of a fit at every row.
 * Usage: bench_engine [headlines|growth|designs|memory] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "nearfit.h"
#include "support/designs.h"

enum { MILLION = 1000000, REPEATS = 7 };

typedef struct sample {
    nf_data data;
    double *columns;
} sample;

static sample draw(design kind, size_t n) {
    double *columns = malloc(2 * n * sizeof *columns);
    if (!columns)
        exit(1);
    nf_random random = {n + kind};
    draw_design(kind, &random, n, columns);
    draw_response(&random, n, columns, columns + n);
    return (sample){{.rows = n, .x = columns, .y = columns + n}, columns};
}

static double milliseconds(const sample *rows, nf_options options, int repeats) {
    double best = INFINITY;
    options.intervals = NF_NO_INTERVALS;
    for (int repeat = 0; repeat < repeats; repeat++) {
        struct timespec start, end;
        nf_result *result = NULL;
        nf_error error;
        clock_gettime(CLOCK_MONOTONIC, &start);
        if (nf_fit(&rows->data, &options, &result, &error) != NF_OK) {
            (void)fprintf(stderr, "%s\n", error.message);
            exit(1);
        }
        nf_result_free(result);
        clock_gettime(CLOCK_MONOTONIC, &end);
        best = fmin(best, 1e3 * (double)(end.tv_sec - start.tv_sec) +
                              1e-6 * (double)(end.tv_nsec - start.tv_nsec));
    }
    return best;
}

static nf_options gaussian_grid(void) {
    nf_options options = nf_default_options();
    options.kernel = NF_GAUSSIAN;
    options.bandwidth = 0.05;
    options.grid = 401;
    return options;
}

static nf_options every_row(double span) {
    nf_options options = nf_default_options();
    options.span = span;
    options.at_data = 1;
    return options;
}

static void headlines(void) {
    sample large = draw(UNIFORM_X, 10 * (size_t)MILLION), small = draw(UNIFORM_X, MILLION);
    printf("1e7 rows, 401 Gaussian targets: %.1f ms\n",
           milliseconds(&large, gaussian_grid(), REPEATS));
    const double spans[] = {2e-5, 1e-4, 1e-3, 0.03, 0.3, 1};
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++)
        printf("1e6 rows, tricube at every row, span %g: %.1f ms\n", spans[i],
               milliseconds(&small, every_row(spans[i]), REPEATS));
    free(large.columns);
    free(small.columns);
}

static void growth(void) {
    printf("%10s %12s %12s\n", "rows", "grid, ms", "rows, ms");
    for (size_t n = 100; n <= 10 * (size_t)MILLION; n *= 10) {
        sample rows = draw(UNIFORM_X, n);
        int repeats = n < MILLION ? 10 * REPEATS : 3;
        printf("%10zu %12.3f %12.3f\n", n, milliseconds(&rows, gaussian_grid(), repeats),
               milliseconds(&rows, every_row(0.3), repeats));
        free(rows.columns);
    }
}

static void designs(void) {
    printf("%-10s %14s %14s %14s\n", "design", "1e7 grid, ms", "span 0.3, ms", "span 1e-3, ms");
    for (design kind = 0; kind < DESIGN_COUNT; kind++) {
        sample large = draw(kind, 10 * (size_t)MILLION), small = draw(kind, MILLION);
        printf("%-10s %14.1f %14.1f %14.1f\n", DESIGN_NAMES[kind],
               milliseconds(&large, gaussian_grid(), 2), milliseconds(&small, every_row(0.3), 2),
               milliseconds(&small, every_row(1e-3), 2));
        free(large.columns);
        free(small.columns);
    }
}

static void memory(void) {
    sample rows = draw(UNIFORM_X, MILLION);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    (void)milliseconds(&rows, every_row(0.3), 1);
    getrusage(RUSAGE_SELF, &after);
    printf("peak extra memory at every row, the result included: %.0f bytes a row\n",
           1024.0 * (double)(after.ru_maxrss - before.ru_maxrss) / MILLION);
    free(rows.columns);
}

int main(int argc, char **argv) {
    /* Memory comes first, while the peak is still its own. */
    const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {
        {"memory", memory}, {"headlines", headlines}, {"growth", growth}, {"designs", designs}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (argc < 2 || strcmp(argv[1], parts[i].name) == 0)
            parts[i].run();
    return 0;
}
