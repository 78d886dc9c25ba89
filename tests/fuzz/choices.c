#include "choices.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/run.h"

#define ONE_OF(from, values) (values)[choose(from, NF_COUNT(values))]

static const double EXTREMES[] = {
    0,       -0.0,     1,        -1,      1e-12,  1e12,   1e15,         1e-150,
    1e150,   -1e150,   1e-300,   -1e-300, 1e300,  -1e300, DBL_TRUE_MIN, DBL_MIN,
    DBL_MAX, -DBL_MAX, INFINITY, NAN,     1e-100, 1e100,  1.7e18,       1 - 1e-16};
static const double UNITS[] = {1,     1,      1,     1,      1,     1,     1e-12,  1e12,
                               1e-50, 1e-100, 1e100, 1e-150, 1e150, 1e300, 1e-300, 1e-315};
static const double ORIGINS[] = {0, 0, 0, 0, -0.5, -0.5, 1.7e9, -1e15};
static const double USUAL[] = {1, 2, 3, 0, 0.5, 0.3, 0.05, 0.9, 4, 5, 7, 8, 20, 1e-3, 101, 1e8};

size_t choose(choices *from, size_t count) {
    if (!from->left || !count)
        return 0;
    from->left--;
    return *from->bytes++ % count;
}

void tell(choices *from, const char *format, ...) {
    size_t used = strlen(from->story);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(from->story + used, sizeof from->story - used, format, arguments);
    va_end(arguments);
}

static double *new_block(choices *from, size_t count) {
    return from->blocks[from->block_count++] = malloc(count * sizeof(double));
}

void free_choices(choices *from) {
    while (from->block_count)
        free(from->blocks[--from->block_count]);
}

typedef enum shape {
    UNIFORM,
    EVEN,
    TIED,
    FEW_VALUES,
    BINARY,
    COUNTS,
    CAUCHY,
    CLUSTERS,
    MAGNITUDES,
    STEP,
    SHAPES
} shape;
static const char *const SHAPE_NAMES[] = {"uniform", "even",   "tied",     "few",        "binary",
                                          "counts",  "cauchy", "clusters", "magnitudes", "step"};

static double draw(shape kind, double place, nf_random *random) {
    double u = nf_random_uniform(random);
    const double values[] = {[UNIFORM] = u,
                             [EVEN] = place,
                             [TIED] = 1,
                             [FEW_VALUES] = floor(4 * u) - 1,
                             [BINARY] =
                                 u<place, [COUNTS] = floor(-5 * log(u)), [CAUCHY] = tan(M_PI * u),
                                   [CLUSTERS] = floor(3 * u) + 1e-9 * u,
                                   [MAGNITUDES] = exp(200 * (u - 0.5)), [STEP] = place> 0.5};
    return values[kind];
}

const double *choose_columns(choices *from, const char *name, size_t rows, size_t width) {
    double *block = new_block(from, rows * width);
    for (double *column = block; column < block + rows * width; column += rows) {
        shape kind = (shape)choose(from, SHAPES);
        double unit = ONE_OF(from, UNITS), origin = ONE_OF(from, ORIGINS);
        nf_random random = {from->left};
        for (size_t i = 0; i < rows; i++)
            column[i] = unit * (origin + draw(kind, (double)i / (double)rows, &random));
        tell(from, " %s=%g*(%g+%s)", name, unit, origin, SHAPE_NAMES[kind]);
        for (size_t strays = choose(from, 8); strays > 5; strays--) {
            size_t row = choose(from, 256) % rows;
            column[row] = ONE_OF(from, EXTREMES);
            tell(from, ",[%zu]=%g", row, column[row]);
        }
    }
    return block;
}

static size_t choose_width(choices *from) {
    static const size_t WIDTHS[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4};
    return ONE_OF(from, WIDTHS);
}

nf_data choose_data(choices *from, size_t rows) {
    nf_data data = {.rows = rows};
    data.predictors = choose_width(from);
    data.responses = choose_width(from);
    tell(from, " rows=%zu", rows);
    data.x = choose_columns(from, "x", rows, data.predictors);
    data.y = choose_columns(from, "y", rows, data.responses);
    const struct {
        const char *name;
        const double **values;
    } others[] = {
        {"weights", &data.weights},       {"trials", &data.trials}, {"exposure", &data.exposure},
        {"cluster", &data.cluster},       {"time", &data.time},     {"treatment", &data.treatment},
        {"covariates", &data.covariates}, {"by", &data.by},         {"absorb", &data.absorb},
        {"balance", &data.balance}};
    for (size_t turn = 0; turn < 2; turn++) {
        size_t other = choose(from, 4 * NF_COUNT(others)) - 1;
        if (other < NF_COUNT(others))
            *others[other].values = choose_columns(from, others[other].name, rows, 1);
    }
    return data;
}

/* Labels that repeat get further than most columns would. */
static const double *choose_labels(choices *from, const char *name, size_t rows, size_t width) {
    static const size_t LEVELS[] = {2, 3, 2, 5, 12, 70, 1, 0};
    size_t levels = ONE_OF(from, LEVELS);
    if (!levels)
        return choose_columns(from, name, rows, width);
    double *block = new_block(from, rows * width);
    bool in_runs = choose(from, 4) == 3;
    nf_random random = {from->left};
    for (size_t i = 0; i < rows * width; i++)
        block[i] = floor((double)levels * (in_runs ? (double)(i % rows) / (double)rows
                                                   : nf_random_uniform(&random)));
    tell(from, " %s=%zux%zu %s", name, width, levels, in_runs ? "runs" : "labels");
    return block;
}

void choose_controls(choices *from, bool needs_groups, nf_data *data) {
    size_t wanted = choose(from, 16);
    if (wanted & 1) {
        data->covariate_count = 1 + choose(from, 3);
        data->covariates = choose_columns(from, "covariates", data->rows, data->covariate_count);
    }
    if (wanted & 2) {
        data->absorb_count = 1 + choose(from, 3);
        data->absorb = choose_labels(from, "absorb", data->rows, data->absorb_count);
    }
    if (wanted & 4) {
        data->cluster_count = 1 + choose(from, 2);
        data->cluster = choose_labels(from, "cluster", data->rows, data->cluster_count);
    }
    if (needs_groups || (wanted & 8 && choose(from, 2)))
        data->by = choose_labels(from, "by", data->rows, 1);
}

/* Positions and lengths matter most when they come from the data. */
static double choose_number(choices *from, const nf_data *data) {
    size_t kind = choose(from, 8);
    if (kind < 5 || (kind < 7 && !data->rows))
        return ONE_OF(from, USUAL);
    if (kind == 7)
        return ONE_OF(from, EXTREMES);
    double x = data->x[choose(from, 256) % data->rows];
    return kind == 5 ? x : fabs(x - data->x[0]);
}

static const nf_option_info *choose_option(choices *from, unsigned command) {
    const nf_option_info *offered[256] = {nf_option_at(0)};
    size_t count = 0;
    for (size_t i = 0; nf_option_at(i); i++)
        if (nf_option_at(i)->commands & command)
            offered[count++] = nf_option_at(i);
    return offered[choose(from, count)];
}

static void set_option(choices *from, const nf_option_info *option, const nf_data *data,
                       nf_options *options) {
    size_t words = 0;
    while (option->words && option->words[words])
        words++;
    if (words > 1 || (words && choose(from, 4) == 3)) {
        const char *word = option->words[choose(from, words)];
        if (nf_set_text(options, option->name, word, NULL) == NF_OK)
            tell(from, " %s=%s", option->name, word);
        return;
    }
    size_t count = choose_width(from);
    double *values = new_block(from, count);
    for (size_t i = 0; i < count; i++)
        values[i] = choose_number(from, data);
    bool taken = nf_set_numbers(options, option->name, values, count, NULL) == NF_OK;
    for (size_t i = 0; taken && i < count; i++)
        tell(from, "%s%s%s%g", i ? "," : " ", i ? "" : option->name, i ? "" : "=", values[i]);
}

nf_options choose_options(choices *from, unsigned command, const nf_data *data) {
    nf_options options = nf_default_options();
    options.threads = 1;
    for (size_t count = choose(from, 8); count > 0; count--)
        set_option(from, choose_option(from, command), data, &options);
    return options;
}
