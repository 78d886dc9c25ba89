/* Calls each public computation with any columns and options. It may refuse them with a message,
 * but what it accepts has to give a sound result. FUZZ_TELL=1 prints each call before it is made.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/run.h"
#include "checks.h"
#include "choices.h"

enum {
    SMALL_GRID = 5,
    BINNED_ROWS = 33000, /* more than an accumulator simply keeps */
    MOST_REPORTS = 10,   /* of progress, before a long job is cancelled */
    MOST_PASSES = 5
};

static choices input;
static int reports;

/* A job too large for this machine should end in NF_NO_MEMORY. */
const char *__asan_default_options(void) { /* NOLINT(*-reserved-identifier,cert-dcl*) */
    return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

static void require(bool holds, const char *subject, const char *promise) {
    if (holds)
        return;
    (void)fprintf(stderr, "fault: %s %s:%s\n", subject, promise, input.story);
    abort();
}

static bool has_run_long(void *context, const char *stage, double fraction) {
    (void)context;
    require(stage && fraction >= 0 && fraction <= 1, "progress", "must be a fraction of a stage");
    return ++reports > MOST_REPORTS;
}

static void check_result(const nf_data *data, const nf_options *options, const nf_result *result) {
    const char *column = find_gap(result);
    require(!column, column, "is not finite");
    column = find_disorder(options, result);
    require(!column, column, "is too high");
    column = find_bad_p_value(result);
    require(!column, column, "is no probability");
    column = find_inexact(data, options, result);
    require(!column, column, "is not exact");
}

/* Damaged bytes are refused, and whole ones stand for the accumulator. */
static nf_code send_as_bytes(nf_accumulator *sent, const nf_options *options,
                             nf_accumulator **received, nf_error *error) {
    size_t size = 0;
    NF_TRY(nf_accumulator_save(sent, NULL, 0, &size, error));
    unsigned char *bytes = malloc(size);
    nf_code code = bytes ? nf_accumulator_save(sent, bytes, size, &size, error) : NF_NO_MEMORY;
    if (code == NF_OK) {
        size_t place = choose(&input, 256) * size / 256;
        require(nf_accumulator_load(bytes, place, options, received, NULL), "a stump", "loads");
        bytes[place] ^= 1;
        require(nf_accumulator_load(bytes, size, options, received, NULL), "damage", "loads");
        bytes[place] ^= 1;
        code = nf_accumulator_load(bytes, size, options, received, error);
    }
    free(bytes);
    return code;
}

/* One part of the rows goes to a copy, which is merged back. */
static nf_code add_in_two_parts(nf_accumulator *whole, const nf_data *data,
                                const nf_options *options, nf_error *error) {
    nf_data first = *data, second = *data;
    first.rows = data->rows * choose(&input, 5) / 4;
    second.rows -= first.rows;
    second.x += first.rows;
    second.y += first.rows;
    second.weights = data->weights ? data->weights + first.rows : NULL;
    second.by = data->by ? data->by + first.rows : NULL;
    nf_accumulator *copy = NULL;
    NF_TRY(send_as_bytes(whole, options, &copy, error));
    nf_code code = nf_accumulator_add(whole, &first, error);
    if (code == NF_OK)
        code = nf_accumulator_add(copy, &second, error);
    if (code == NF_OK)
        code = nf_accumulator_merge(whole, copy, error);
    nf_accumulator_free(copy);
    return code;
}

static nf_code accumulate(const nf_data *data, const nf_options *options, nf_result **result,
                          nf_error *error) {
    nf_accumulator *whole = NULL;
    nf_code code = nf_accumulator_new(options, &whole, error);
    bool again = true;
    for (int pass = 1; code == NF_OK && again; pass++) {
        require(pass <= MOST_PASSES, "the accumulator", "takes too many passes");
        code = add_in_two_parts(whole, data, options, error);
        if (code == NF_OK)
            code = nf_accumulator_end_pass(whole, &again, error);
    }
    if (code == NF_OK)
        code = nf_accumulator_finish(whole, result, error);
    nf_accumulator_free(whole);
    return code;
}

/* The defaults are many times the work, for no new paths. */
static void keep_short(unsigned command, const nf_data *data, nf_options *options) {
    if (data->predictors > 1 && !options->at.count && options->at_data < 0 && options->grid < 0)
        options->grid = SMALL_GRID;
    if (command == NF_FOR_SIMULATE && options->replications == NF_UNSET)
        options->replications = 2;
    options->progress = has_run_long;
    reports = 0;
}

/* At its own targets a model repeats its fit, and at any others it is as sound. */
static void check_predictions(const nf_model *model, const nf_options *options,
                              const nf_result *fit) {
    const nf_data *data = nf_model_data(model);
    nf_options request = nf_default_options();
    request.at = options->at, request.at_data = options->at_data;
    request.grid = options->grid, request.grids = options->grids;
    nf_result *result = NULL;
    if (nf_model_predict(model, &request, &result, NULL) == NF_OK) {
        const char *column = find_difference(fit->tables, result->tables);
        require(!column, column, "differs between a model's fit and its prediction");
    }
    nf_result_free(result);

    tell(&input, " predict");
    request = choose_options(&input, NF_FOR_PREDICT, data);
    keep_short(NF_FOR_PREDICT, data, &request);
    nf_error error = {0};
    if (nf_model_predict(model, &request, &result, &error) == NF_OK)
        check_result(data, options, result);
    else
        require(!result && error.message[0], "a failed prediction", "is unclear");
    nf_result_free(result);
}

static nf_code fit_model(const nf_data *data, const nf_options *options, nf_result **result,
                         nf_error *error) {
    nf_model *model;
    NF_TRY(nf_model_new(data, options, &model, result, error));
    check_predictions(model, options, *result);
    nf_model_free(model);
    return NF_OK;
}

static double broken_wave(void *context, double x) {
    (void)context;
    return 2 + sin(x) + (x > 0.5);
}

static nf_code find_target(const nf_data *data, const nf_options *options, nf_result **result,
                           nf_error *error) {
    (void)data;
    return nf_population_target(&(nf_population){broken_wave, broken_wave, NULL}, options, result,
                                error);
}

static const struct computation {
    const char *name;
    nf_code (*compute)(const nf_data *, const nf_options *, nf_result **, nf_error *);
    unsigned command;
} COMPUTATIONS[] = {{"fit", nf_fit, NF_FOR_FIT},
                    {"accumulator", accumulate, NF_FOR_FIT},
                    {"bandwidth", nf_bandwidth, NF_FOR_BANDWIDTH},
                    {"weights", nf_prediction_weights, NF_FOR_WEIGHTS},
                    {"loess", nf_loess, NF_FOR_LOESS},
                    {"rd", nf_rd, NF_FOR_RD},
                    {"error", nf_conditional_error, NF_FOR_DESIGN},
                    {"kernel", nf_kernel_constants, NF_FOR_KERNEL},
                    {"simulate", nf_simulate, NF_FOR_SIMULATE},
                    {"target", find_target, NF_FOR_TARGET},
                    {"model", fit_model, NF_FOR_FIT},
                    {"contrast", nf_contrast, NF_FOR_CONTRAST},
                    {"shape", nf_shape, NF_FOR_SHAPE},
                    {"decompose", nf_decompose, NF_FOR_DECOMPOSE},
                    {"density", nf_density, NF_FOR_DENSITY},
                    {"stl", nf_stl, NF_FOR_STL}};

static size_t choose_rows(const struct computation *job) {
    static const size_t ROWS[] = {40, 1, 2, 3, 4, 5, 7, 9, 12, 17, 25, 0, 64, 65, 130, 300};
    size_t choice = choose(&input, 256);
    if (choice == 255)
        return job->compute == accumulate ? BINNED_ROWS : BINNED_ROWS / 10;
    return ROWS[choice % NF_COUNT(ROWS)];
}

/* Few of the periods that are chosen blindly fit the rows. */
static void give_period(unsigned command, nf_data *data, nf_options *options) {
    static double period;
    period = 2 + (double)choose(&input, 6);
    if (command == NF_FOR_STL)
        data->x = NULL;
    else
        period *= fabs(data->x[data->rows - 1] - data->x[0]) / 20;
    tell(&input, " period=%g", period);
    (void)nf_set_numbers(options, "period", &period, 1, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    input = (choices){.bytes = bytes, .left = size};
    size_t choice = choose(&input, 2 * NF_COUNT(COMPUTATIONS));
    const struct computation *job = &COMPUTATIONS[choice < NF_COUNT(COMPUTATIONS) ? choice : 0];
    tell(&input, " %s", job->name);
    bool takes_data = !(job->command & (NF_FOR_KERNEL | NF_FOR_SIMULATE | NF_FOR_TARGET));
    nf_data data = takes_data ? choose_data(&input, choose_rows(job)) : (nf_data){0};
    if (job->compute == accumulate && choose(&input, 2))
        data.by = choose_columns(&input, "by", data.rows, 1);
    if (job->command & (NF_FOR_CONTRAST | NF_FOR_SHAPE) ||
        (job->command == NF_FOR_FIT && job->compute != accumulate && choose(&input, 2)))
        choose_controls(&input, job->compute == nf_contrast && choose(&input, 4), &data);
    if (job->compute == nf_density && choose(&input, 16))
        data = (nf_data){data.rows, data.x, .weights = data.weights, .by = data.by};
    nf_options options = choose_options(&input, job->command, &data);
    if (job->compute == nf_contrast && !data.by && data.rows && isnan(options.reference))
        tell(&input, " reference=%g", options.reference = data.x[0]);
    if (job->command & (NF_FOR_DECOMPOSE | NF_FOR_STL) && data.rows && choose(&input, 4))
        give_period(job->command, &data, &options);
    if (job->compute == nf_fit || job->compute == nf_contrast || job->compute == nf_density)
        tell(&input, " correlations=%d", options.correlations = choose(&input, 4) == 1);
    keep_short(job->command, &data, &options);
    if (getenv("FUZZ_TELL"))
        (void)fprintf(stderr, "call:%s\n", input.story);

    nf_result *result = NULL;
    nf_error error = {0};
    nf_code code = job->compute(takes_data ? &data : NULL, &options, &result, &error);
    if (code == NF_OK)
        check_result(&data, &options, result);
    else
        require(!result && error.message[0] && error.row <= data.rows, "a failure", "is unclear");
    nf_result_free(result);
    free_choices(&input);
    return 0;
}
