/* Every kind of computation under hard conditions: no memory, cancellation, other threads and a
 * small stack. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/result.h"
#include "support/check.h"
#include "support/designs.h"

/* The build sends the library's allocations through counted_malloc and its like. */
static atomic_long live_blocks, until_failure = -1;

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

void *counted_malloc(size_t size) {
    return until_failure-- == 0 ? NULL : counted(malloc(size));
}

void *counted_calloc(size_t count, size_t size) {
    return until_failure-- == 0 ? NULL : counted(calloc(count, size));
}

void counted_free(void *block) {
    live_blocks -= block != NULL;
    free(block);
}

enum { LARGE = 70000, SMALL = 300, CALLERS = 3, STACK_BYTES = 64 << 10 };

/* A sanitizer makes frames larger, or moves them off the stack. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED 0
#endif

static double x[2 * LARGE], y[2 * LARGE], binary[LARGE], groups[LARGE];
static double lopsided[2 * LARGE]; /* one group has nearly all rows, and one cannot be fitted */

/* Through its bytes. */
static nf_code copy_of(nf_accumulator *accumulator, const nf_options *options,
                       nf_accumulator **copy, nf_error *error) {
    size_t size = 0;
    NF_TRY(nf_accumulator_save(accumulator, NULL, 0, &size, error));
    void *bytes = malloc(size);
    nf_code code =
        bytes ? nf_accumulator_save(accumulator, bytes, size, &size, error) : NF_NO_MEMORY;
    if (code == NF_OK)
        code = nf_accumulator_load(bytes, size, options, copy, error);
    free(bytes);
    return code;
}

/* The first rows go to the accumulator, and the rest to a copy that is merged. */
static nf_code add_in_two_parts(nf_accumulator *accumulator, const nf_data *data,
                                const nf_options *options, nf_error *error) {
    nf_data first = *data, rest = *data;
    first.rows /= 8;
    rest.rows -= first.rows, rest.x += first.rows, rest.y += first.rows;
    rest.by = data->by ? data->by + first.rows : NULL;
    nf_accumulator *copy = NULL;
    NF_TRY(copy_of(accumulator, options, &copy, error));
    nf_code code = nf_accumulator_add(accumulator, &first, error);
    if (code == NF_OK)
        code = nf_accumulator_add(copy, &rest, error);
    if (code == NF_OK)
        code = nf_accumulator_merge(accumulator, copy, error);
    nf_accumulator_free(copy);
    return code;
}

static nf_code accumulate(const nf_data *data, const nf_options *options, nf_result **result,
                          nf_error *error) {
    nf_accumulator *accumulator = NULL;
    *result = NULL;
    nf_code code = nf_accumulator_new(options, &accumulator, error);
    for (bool again = true; code == NF_OK && again;) {
        code = add_in_two_parts(accumulator, data, options, error);
        if (code == NF_OK)
            code = nf_accumulator_end_pass(accumulator, &again, error);
    }
    if (code == NF_OK)
        code = nf_accumulator_finish(accumulator, result, error);
    nf_accumulator_free(accumulator);
    return code;
}

/* The second prediction finds the trees that the first one built. */
static nf_code predict(const nf_data *data, const nf_options *options, nf_result **result,
                       nf_error *error) {
    static const double AT[] = {0.3, 0.7}, LABELS[] = {1, 0};
    nf_options request = nf_default_options();
    request.instructions = NF_UNSET; /* the model has its own */
    request.at = (nf_list){AT, 2}, request.at_by = (nf_list){LABELS, data->by ? 2 : 0};
    nf_model *model = NULL;
    *result = NULL;
    nf_code code = nf_model_new(data, options, &model, NULL, error);
    for (int i = 0; i < 2 && code == NF_OK; i++) {
        nf_result_free(*result);
        code = nf_model_predict(model, &request, result, error);
    }
    nf_model_free(model);
    return code;
}

static double wave(void *context, double at) {
    (void)context;
    return 2 + sin(at);
}

static nf_code find_target(const nf_data *data, const nf_options *options, nf_result **result,
                           nf_error *error) {
    (void)data;
    return nf_population_target(&(nf_population){wave, wave, NULL}, options, result, error);
}

static nf_code split_seasons(const nf_data *data, const nf_options *options, nf_result **result,
                             nf_error *error) {
    nf_options classic = *options;
    classic.windows = (nf_list){(const double[]){7, 21, 13}, 3};
    return nf_stl(&(nf_data){.rows = data->rows, .y = binary}, &classic, result, error);
}

/* The option has no name. What the data hold decides the computation. */
static nf_code correlate(const nf_data *data, const nf_options *options, nf_result **result,
                         nf_error *error) {
    nf_options asked = *options;
    asked.correlations = true;
    computation *compute = !data->y ? nf_density : isnan(asked.reference) ? nf_fit : nf_contrast;
    return compute(data, &asked, result, error);
}

typedef struct job {
    computation *compute;
    nf_data data; /* without its rows, unless it needs a certain number */
    const char *options;
} job;

#define XY .x = x, .y = y
static const job JOBS[] = {
    {nf_fit, {XY}, "intervals=confidence,prediction,band extras=residuals,corrected"},
    {nf_fit, {XY}, "span=0.3 at=data degree=5 intervals=none"},
    {nf_fit, {XY}, "bandwidth=0.01 kernel=gaussian intervals=none"},
    {nf_fit, {XY, .rows = LARGE}, "bandwidth=0.2 grid=9 intervals=none"},
    {nf_fit, {XY}, "neighbors=5 robust=2 intervals=none"},
    {nf_fit, {XY, .cluster = groups}, "bandwidth=plugin robust=1"},
    {nf_fit, {XY, .responses = 2}, "span=0.2 variance=hac"},
    {nf_fit, {XY, .predictors = 2}, "span=0.05 grid=6"},
    {nf_fit, {.x = x, .y = binary}, "family=binomial grid=20"},
    {nf_fit, {XY}, "quantile=0.3 grid=20"},
    {correlate, {XY}, "grid=5 variance=hac"},
    {correlate, {XY, .covariates = y + LARGE, .cluster = groups}, "grid=5 span=0.5"},
    {correlate, {XY, .predictors = 2}, "span=0.3 grid=3 deriv=1"},
    {correlate, {XY}, "reference=0.5 grid=5 span=0.5"},
    {correlate, {.x = x}, "grid=5 deriv=2"},
    {nf_bandwidth, {XY}, "method=cv"},
    {nf_prediction_weights, {XY}, "grid=5"},
    {nf_rd, {XY, .cluster = groups}, "cutoff=0.5"},
    {accumulate, {XY}, "bandwidth=0.001 grid=30 intervals=none"},
    {accumulate, {XY, .rows = LARGE}, "grid=9 bandwidth=rot"},
    {accumulate, {XY, .by = groups}, "bandwidth=0.5 grid=3 intervals=none"},
    {accumulate, {XY, .by = lopsided, .rows = LARGE / 4}, "bandwidth=0.1 grid=5 intervals=none"},
    {accumulate,
     {XY, .by = lopsided, .rows = NF_COUNT(lopsided)},
     "grid=3 bandwidth=0.1 bias=ignored"},
    {nf_fit, {XY, .by = groups}, "span=0.9 at=data intervals=none"},
    {nf_rd, {XY, .by = binary}, "cutoff=0.5"},
    {nf_rd, {XY, .by = binary, .cluster = groups, .absorb = groups}, "cutoff=0.5 bandwidth=0.4"},
    {nf_rd, {XY, .balance = y + LARGE}, "cutoff=0.5 placebo=0.2 donut=0.01 variance=hac"},
    {nf_rd, {XY, .time = groups}, "cutoff=0.5 bias=bounded density=true"},
    {predict, {XY, .rows = LARGE / 10}, "span=0.5 grid=3"},
    {predict,
     {XY, .responses = 2, .by = binary, .rows = LARGE / 4},
     "span=0.5 grid=3 intervals=none"},
    {predict, {XY, .covariates = y + LARGE, .absorb = groups}, "grid=5 extras=residuals"},
    {nf_fit, {.x = x, .y = binary, .covariates = x + LARGE}, "family=binomial span=0.5 grid=5"},
    {nf_contrast, {XY, .by = binary, .cluster = groups}, "grid=5"},
    {nf_shape, {XY, .responses = 2, .covariates = groups}, "null=linear"},
    {nf_density, {.x = x, .weights = groups}, "intervals=band"},
    {nf_density, {.x = groups}, "period=7 grid=5"},
    {nf_density, {.x = x, .rows = LARGE}, "bandwidth=0.02 at=data"},
    {nf_kernel_constants, {0}, "degree=3"},
    {nf_simulate, {0}, "rows=100 replications=4 bandwidth=0.3 degree=1"},
    {nf_loess, {XY}, "span=0.3 grid=5 intervals=confidence"},
    {nf_decompose, {XY}, "period=0.125"},
    {split_seasons, {XY}, "period=12 robust=1"},
    {nf_conditional_error, {XY}, "bandwidth=0.2 grid=5"},
    {find_target, {0}, "bandwidth=0.2 at=0"},
};

/* These reach the largest frames, by the longest chains of calls. */
static const job DEEP_JOBS[] = {
    {nf_fit,
     {XY, .predictors = 4, .by = binary, .rows = 4000},
     "span=0.5 degree=2 bias=corrected grid=2"},
    {nf_fit, {XY, .predictors = 4, .rows = 1000}, "grid=2 robust=1"},
    {nf_fit, {XY, .predictors = 2}, "span=0.5 at=data tolerance=0.01"},
    {nf_fit, {.x = x, .y = binary, .predictors = 2, .rows = 2000}, "family=binomial grid=4"},
    {nf_loess, {XY, .predictors = 4, .rows = 1000}, "intervals=confidence"},
    {nf_fit, {XY, .by = binary, .covariates = y + LARGE}, "bandwidth=plugin kernel=gaussian"},
    {nf_fit, {XY, .by = binary, .rows = 2000}, "quantile=0.3 bandwidth=plugin grid=20"},
    {nf_shape, {XY, .by = binary, .covariates = groups}, "null=linear bandwidth=plugin"},
    {nf_decompose, {XY, .by = binary, .rows = 2000}, "period=0.125 robust=1"},
    {accumulate, {XY, .by = binary, .rows = LARGE}, "grid=9"},
};

static int draw_data(__attribute__((unused)) void **state) {
    nf_random random = {1};
    draw_design(UNIFORM_X, &random, NF_COUNT(x), x);
    draw_response(&random, NF_COUNT(y), x, y);
    for (size_t i = 0; i < LARGE; i++) {
        binary[i] = y[i] > 0.5;
        groups[i] = (double)(i % 40);
    }
    y[3] = NAN;
    lopsided[3] = 1, lopsided[4] = NAN;
    for (size_t i = 5; i < NF_COUNT(lopsided); i += 1000)
        lopsided[i] = 2;
    return 0;
}

static nf_code run_job(const job *work, size_t rows, nf_options options, nf_result **result) {
    double numbers[8];
    set_options(&options, work->options, numbers);
    nf_data data = work->data;
    data.rows = data.rows ? data.rows : rows;
    return work->compute(data.x ? &data : NULL, &options, result, NULL);
}

static nf_options with_threads(int threads) {
    nf_options options = nf_default_options();
    options.threads = threads;
    return options;
}

/* Each allocation in turn, and past the first few hundred an ever sparser choice of them. */
TEST(a_failed_allocation_is_an_error_and_leaks_nothing) {
    for (const job *work = JOBS; work < JOBS + NF_COUNT(JOBS); work++) {
        nf_code code = NF_NO_MEMORY;
        for (long failing = 0; code == NF_NO_MEMORY; failing += 1 + failing / 200) {
            nf_result *result = NULL;
            long before = live_blocks;
            until_failure = failing;
            code = run_job(work, SMALL, with_threads(1), &result);
            bool failed = until_failure < 0;
            until_failure = -1;
            if (code != (failed ? NF_NO_MEMORY : NF_OK) || (failed && result))
                fail_msg("%s: code %d when allocation %ld fails", work->options, code, failing);
            nf_result_free(result);
            assert_int_equal(live_blocks, before);
        }
    }
}

static bool cancel(void *context, const char *stage, double fraction) {
    assert_true(pthread_equal(*(pthread_t *)context, pthread_self()));
    assert_true(stage && fraction >= 0 && fraction <= 1);
    return true;
}

TEST(the_callback_cancels) {
    pthread_t self = pthread_self();
    nf_options options = with_threads(3);
    options.progress = cancel;
    options.context = &self;
    for (const job *work = JOBS; work < JOBS + NF_COUNT(JOBS); work++) {
        if (work->compute == nf_kernel_constants)
            continue;
        nf_result *result = NULL;
        long before = live_blocks;
        assert_int_equal(run_job(work, LARGE, options, &result), NF_CANCELLED);
        assert_null(result);
        assert_int_equal(live_blocks, before);
    }
}

static void assert_identical(const char *name, const nf_result *a, const nf_result *b) {
    for (size_t t = 0; t < a->table_count; t++) {
        for (size_t c = 0; c < a->tables[t].column_count; c++) {
            const nf_column *column = &a->tables[t].columns[c];
            size_t bytes = a->tables[t].rows * column->width * nf_type_size(column->type);
            for (size_t i = 0; column->type == NF_TEXT && i < a->tables[t].rows; i++)
                assert_string_equal(((char **)column->values)[i],
                                    ((char **)b->tables[t].columns[c].values)[i]);
            if (column->type != NF_TEXT &&
                memcmp(column->values, b->tables[t].columns[c].values, bytes) != 0)
                fail_msg("%s: %s differs", name, column->name);
        }
    }
}

typedef struct caller {
    pthread_t thread;
    const job *work;
    int threads;
    nf_result *result;
} caller;

static void *call(void *context) {
    caller *self = context;
    (void)run_job(self->work, LARGE / 3, with_threads(self->threads), &self->result);
    return NULL;
}

TEST(concurrent_callers_get_the_same_bits_with_any_threads) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    /* Refused where the least stack is larger, as on Linux for Arm. */
    if (!SANITIZED)
        (void)pthread_attr_setstacksize(&small, STACK_BYTES);
    for (const job *work = JOBS; work < JOBS + NF_COUNT(JOBS); work++) {
        caller callers[CALLERS];
        for (int i = 0; i < CALLERS; i++) {
            callers[i] = (caller){.work = work, .threads = 1 + i * i};
            assert_int_equal(pthread_create(&callers[i].thread, &small, call, &callers[i]), 0);
        }
        for (int i = 0; i < CALLERS; i++) {
            pthread_join(callers[i].thread, NULL);
            assert_non_null(callers[i].result);
            assert_identical(work->options, callers[0].result, callers[i].result);
        }
        for (int i = 0; i < CALLERS; i++)
            nf_result_free(callers[i].result);
    }
    pthread_attr_destroy(&small);
}

enum { PAINT = 0xa5, PAINTED_BYTES = 4 * STACK_BYTES };

/* Of the stack below the caller's frame. */
static uintptr_t lowest_painted;

__attribute__((noinline)) static void paint_stack(void) {
    volatile unsigned char stack[PAINTED_BYTES];
    for (size_t i = 0; i < PAINTED_BYTES; i++)
        stack[i] = PAINT;
    lowest_painted = (uintptr_t)stack; // NOLINT(clang-analyzer-core.StackAddressEscape)
}

static size_t stack_used_by(const job *work, nf_instructions instructions) {
    nf_options options = with_threads(1);
    options.instructions = (int)instructions;
    nf_result *result = NULL;
    paint_stack();
    nf_code code = run_job(work, LARGE / 10, options, &result);
    const volatile unsigned char *stack =
        (void *)lowest_painted; // NOLINT(performance-no-int-to-ptr)
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    nf_result_free(result);
    if (code != NF_OK || PAINTED_BYTES - untouched >= STACK_BYTES)
        fail_msg("%s: code %d, with %d bytes of stack", work->options, code,
                 (int)(PAINTED_BYTES - untouched));
    return PAINTED_BYTES - untouched;
}

/* Windows gives every thread a larger stack than it asks for, so the use is measured too. */
TEST(every_computation_fits_in_a_small_stack) {
    if (SANITIZED)
        skip();
    size_t most = 0;
    for (nf_instructions set = NF_BASELINE; set <= NF_AVX512; set++) {
        for (size_t i = 0; i < NF_COUNT(JOBS) + NF_COUNT(DEEP_JOBS); i++) {
            size_t used =
                stack_used_by(i < NF_COUNT(JOBS) ? &JOBS[i] : &DEEP_JOBS[i - NF_COUNT(JOBS)], set);
            most = NF_MAX(most, used);
        }
    }
    print_message("the most stack used: %d bytes\n", (int)most);
}

static nf_accumulator *two_groups(const char *settings) {
    double numbers[8];
    nf_options options = with_threads(1);
    set_options(&options, settings, numbers);
    nf_accumulator *accumulator = NULL;
    assert_int_equal(nf_accumulator_new(&options, &accumulator, NULL), NF_OK);
    nf_data data = {XY, .by = binary, .rows = LARGE};
    assert_int_equal(nf_accumulator_add(accumulator, &data, NULL), NF_OK);
    return accumulator;
}

TEST(groups_merge_under_other_labels) {
    static const double LABELS[] = {1, 7};
    nf_accumulator *into = two_groups("at=0.5 bandwidth=0.2 intervals=none"), *from = NULL;
    assert_int_equal(copy_of(into, NULL, &from, NULL), NF_OK);
    assert_int_equal(nf_accumulator_merge_as(into, from, (nf_list){LABELS, 2}, NULL), NF_OK);
    nf_result *result = NULL;
    assert_int_equal(nf_accumulator_finish(into, &result, NULL), NF_OK);
    const double *label = nf_reals(result, "group"), *rows = nf_reals(result, "rows");
    assert_true(nf_number(result, "groups") == 3 && label[2] == 7);
    assert_true(rows[label[1] == 1] == LARGE - 1); /* both groups' rows, less the missing one */
    nf_result_free(result);
    nf_accumulator_free(into);

    into = two_groups("at=0.5 bandwidth=0.2 intervals=none");
    assert_int_equal(nf_accumulator_merge_as(into, from, (nf_list){LABELS, 1}, NULL),
                     NF_BAD_OPTION);
    nf_accumulator_free(into);
    nf_accumulator_free(from);
}

TEST(groups_can_finish_once_all_have_come_to_their_sums) {
    nf_accumulator *accumulator = two_groups("grid=3 bandwidth=0.2 intervals=none");
    assert_false(nf_accumulator_can_finish(accumulator));
    bool again = false;
    assert_int_equal(nf_accumulator_end_pass(accumulator, &again, NULL), NF_OK);
    assert_true(again && nf_accumulator_can_finish(accumulator));
    nf_accumulator_free(accumulator);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_an_error_and_leaks_nothing),
        cmocka_unit_test(the_callback_cancels),
        cmocka_unit_test(concurrent_callers_get_the_same_bits_with_any_threads),
        cmocka_unit_test(every_computation_fits_in_a_small_stack),
        cmocka_unit_test(groups_merge_under_other_labels),
        cmocka_unit_test(groups_can_finish_once_all_have_come_to_their_sums),
    };
    return cmocka_run_group_tests(tests, draw_data, NULL);
}
