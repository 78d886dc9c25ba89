/* Holds every path and instruction set to the promise of docs/definitions.md, on
 * random problems. EXACTNESS_CASES and EXACTNESS_FIRST run other ones. */
#include <stdio.h>
#include <stdlib.h>

#include "base/sort.h"
#include "kernel/kernel.h"
#include "local/local.h"
#include "support/check.h"
#include "support/designs.h"
#include "support/reference.h"
#include "support/sorting.h"

enum {
    USUAL_ROWS = 6000,
    MOST_ROWS = 200000,
    MOST_TARGETS = MOST_ROWS,
    CHECKS = 10,
    SETS = 3,
    CASES = 1500
};

typedef struct trial {
    char name[160];
    reference_problem problem;
    nf_local_job job;
    bool with_variance;
    double x[MOST_ROWS], y[MOST_ROWS], w[MOST_ROWS], v[MOST_ROWS];
    double at[MOST_TARGETS], bandwidths[MOST_TARGETS];
} trial;

typedef struct outcome {
    double estimate[MOST_TARGETS], variance[MOST_TARGETS], bandwidth[MOST_TARGETS];
    int32_t count[MOST_TARGETS], status[MOST_TARGETS];
} outcome;

static size_t below(nf_random *random, size_t limit) {
    return limit ? nf_random_bits(random) % limit : 0;
}

static double log_uniform(nf_random *random, double least, double greatest) {
    return least * pow(greatest / least, nf_random_uniform(random));
}

static void draw_rows(nf_random *random, design kind, size_t n, double x_unit, trial *t) {
    draw_design(kind, random, n, t->x);
    sort_doubles(t->x, n);
    draw_response(random, n, t->x, t->y);
    double y_unit = (double[]){1, 1, 1e12, 1e-12}[below(random, 4)];
    double level = below(random, 4) ? 0 : 1e9, spread = below(random, 2) ? 0.5 : 4;
    bool noiseless = !below(random, 5);
    for (size_t i = 0; i < n; i++) {
        t->y[i] = (level + (noiseless ? sin(6 * t->x[i]) : t->y[i])) * y_unit;
        t->x[i] *= x_unit;
        t->w[i] = fmin(1, exp(spread * (nf_random_normal(random) - 3)));
        t->v[i] = pow(nf_random_normal(random), 2);
    }
    if (!below(random, 3)) {
        size_t outlier = below(random, n);
        t->y[outlier] = 1e15 * y_unit;
        t->v[outlier] = 1e30;
    }
    t->job.rows = (nf_rows){
        .n = n, .x = t->x, .w = below(random, 3) ? NULL : t->w, .y = t->y, .responses = 1};
}

static void draw_targets(nf_random *random, double x_unit, trial *t) {
    size_t n = t->job.rows.n;
    t->job.at = t->x;
    t->job.targets = n;
    if (below(random, 2)) {
        t->job.at = t->at;
        t->job.targets = (size_t)log_uniform(random, 1, USUAL_ROWS);
        double from = t->x[n / 50] - 0.05 * x_unit, to = t->x[n - 1 - n / 50] + 0.05 * x_unit;
        for (size_t i = 0; i < t->job.targets; i++)
            t->at[i] = from + (to - from) * ((double)i + 0.5) / (double)t->job.targets;
    }
    nf_window_rule *window = &t->job.window;
    double bandwidth =
        log_uniform(random, 1e-3, 2) * x_unit / NF_KERNEL_SHAPES[window->kernel].reach;
    double jitter = below(random, 2) ? 0 : 0.3;
    for (size_t i = 0; i < t->job.targets; i++)
        t->bandwidths[i] =
            bandwidth * (1 + 0.5 * sin((double)i / 2000) + jitter * nf_random_uniform(random));
    size_t rule = below(random, 5);
    if (rule < 2)
        window->neighbors = rule ? 1 + below(random, n) : (size_t)log_uniform(random, 1, (double)n);
    else if (rule == 2)
        window->bandwidths = t->bandwidths;
    else
        window->bandwidth = bandwidth;
}

typedef design drawer(size_t index, nf_random *random, trial *t);

static design draw_any(size_t index, nf_random *random, trial *t) {
    design kind = (design)(index % DESIGN_COUNT);
    nf_local_job *job = &t->job;
    *job = (nf_local_job){.window.kernel = (nf_kernel)(index / DESIGN_COUNT % (NF_GAUSSIAN + 1))};
    job->degree = (int)below(random, below(random, 2) ? 4 : NF_MAX_DEGREE + 1);
    job->deriv = below(random, 2) ? 0 : (int)below(random, (size_t)job->degree + 1);
    double x_unit = (double[]){1, 1, 1e12, 1e-12}[below(random, 4)];
    size_t n =
        below(random, 4) ? USUAL_ROWS - below(random, 5000) : (size_t)log_uniform(random, 1, 1000);
    draw_rows(random, kind, n, x_unit, t);
    draw_targets(random, x_unit, t);
    t->with_variance = !below(random, 3);
    return kind;
}

/* At every row, with a kernel that fades smoothly and windows in which a few rows hardly count. */
static design draw_wide(size_t index, nf_random *random, trial *t) {
    static const nf_kernel SMOOTH[] = {NF_TRICUBE, NF_GAUSSIAN, NF_TRIWEIGHT, NF_TRICUBE,
                                       NF_BIWEIGHT};
    design kind = (design)(index % DESIGN_COUNT);
    nf_local_job *job = &t->job;
    *job = (nf_local_job){.window.kernel = SMOOTH[index % NF_COUNT(SMOOTH)],
                          .degree = (int)below(random, 4)};
    job->deriv = (int)(below(random, 2) * below(random, (size_t)job->degree + 1));
    size_t n = job->window.kernel == NF_BIWEIGHT ? MOST_ROWS : 50000 + below(random, 1000);
    draw_rows(random, kind, n, 1, t);
    job->at = t->x, job->targets = n;
    double share =
        job->window.kernel == NF_BIWEIGHT ? 0.85 : 0.55 + 0.4 * nf_random_uniform(random);
    share /= NF_KERNEL_SHAPES[job->window.kernel].reach;
    job->window.bandwidth = share / 2;
    job->window.neighbors = below(random, 3) ? (size_t)(share * (double)n) : 0;
    t->with_variance = !below(random, 3);
    return kind;
}

/* Even but for rounding, a few gaps, and in some cases a jitter on either side of what matters. */
static design draw_even(size_t index, nf_random *random, trial *t) {
    nf_local_job *job = &t->job;
    *job =
        (nf_local_job){.window.kernel = NF_UNIFORM, .degree = (int)(index % (NF_MAX_DEGREE + 1))};
    job->deriv = (int)(below(random, 2) * below(random, (size_t)job->degree + 1));
    size_t n = 300 + below(random, 3000), half = (size_t)log_uniform(random, 1, 100);
    draw_rows(random, UNIFORM_X, n, 1, t);
    double step = log_uniform(random, 1e-9, 1e9), place = log_uniform(random, 1, 1e7);
    double jitter = below(random, 2) ? 0 : log_uniform(random, 1e-11, 1e-7);
    for (size_t i = 0; i < n; i++, place += below(random, 1000) ? 1 : 2)
        t->x[i] = step * (place + jitter * nf_random_uniform(random));
    job->rows.w = NULL, job->at = t->x, job->targets = n;
    job->window.bandwidth = step * ((double)half + 0.5);
    job->window.neighbors = below(random, 2) * (2 * half + 1);
    t->with_variance = false;
    return UNIFORM_X;
}

static void draw_trial(drawer *draw, size_t index, nf_random *random, trial *t) {
    design kind = draw(index, random, t);
    nf_local_job *job = &t->job;
    job->row_variance[0] = t->v;
    t->problem =
        (reference_problem){job->rows.n,        t->x,        t->y,       job->rows.w,          t->v,
                            job->window.kernel, job->degree, job->deriv, job->window.neighbors};
    (void)snprintf(t->name, sizeof t->name,
                   "case %zu (%s, %s, degree %d, deriv %d, n %zu, k %zu, %zu targets)", index,
                   DESIGN_NAMES[kind], NF_KERNEL_NAMES[job->window.kernel], job->degree, job->deriv,
                   job->rows.n, job->window.neighbors, job->targets);
}

static void run_trial(const trial *t, int set, outcome *got) {
    nf_options options = nf_default_options();
    options.instructions = set;
    options.threads = 1;
    nf_run run = nf_run_begin(&options);
    nf_local_fits fits = {.estimate = got->estimate,
                          .bandwidth = got->bandwidth,
                          .count = got->count,
                          .status = got->status,
                          .variance = {t->with_variance ? got->variance : NULL}};
    assert_int_equal(nf_run_end(&run, nf_local_fit(&run, &t->job, &fits), NULL), NF_OK);
}

/* Returns the share of the promise that was used. */
static double check_target(const trial *t, const outcome *got, size_t i, reference_fit want) {
    double error = fabs(got->estimate[i] - want.estimate);
    bool right = got->status[i] == want.status && got->count[i] == want.count &&
                 fabs(got->bandwidth[i] - want.bandwidth) <= 1e-15 * want.bandwidth &&
                 (isnan(want.estimate) ? isnan(got->estimate[i]) : error <= want.promise);
    if (t->with_variance && !isnan(want.estimate))
        right &= fabs(got->variance[i] - want.variance) <= want.variance_promise;
    if (!right)
        print_error("%s, target %zu: estimate %.17g for %.17g (%.3g of the promise), status %d for "
                    "%d, count %d for %d, variance %.10g for %.10g\n",
                    t->name, i, got->estimate[i], want.estimate, error / want.promise,
                    got->status[i], want.status, got->count[i], want.count,
                    t->with_variance ? got->variance[i] : NAN, want.variance);
    return !right ? INFINITY : error > 0 ? error / want.promise : 0;
}

static size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : otherwise;
}

static void check_cases(drawer *draw, size_t first, size_t count) {
    static trial t;
    static outcome got[SETS];
    size_t failures = 0;
    double worst = 0;
    for (size_t index = first; index < first + count; index++) {
        nf_random random = {index};
        draw_trial(draw, index, &random, &t);
        for (int set = 0; set < SETS; set++)
            run_trial(&t, set, &got[set]);
        double used = 0;
        for (size_t check = 0; check < CHECKS && used < INFINITY; check++) {
            size_t i = check < 2 ? check * (t.job.targets - 1) : below(&random, t.job.targets);
            reference_fit want = fit_by_definition(
                &t.problem, t.job.at[i],
                t.job.window.bandwidths ? t.bandwidths[i] : t.job.window.bandwidth);
            for (int set = 0; set < SETS && used < INFINITY; set++)
                used = fmax(used, check_target(&t, &got[set], i, want));
        }
        failures += used == INFINITY;
        worst = used < INFINITY ? fmax(worst, used) : worst;
    }
    print_message("the worst error used %.2g of the promise\n", worst);
    assert_int_equal(failures, 0);
}

TEST(every_path_keeps_the_promise) {
    check_cases(draw_any, setting("EXACTNESS_FIRST", 0), setting("EXACTNESS_CASES", CASES));
}

TEST(wide_windows_keep_the_promise) {
    check_cases(draw_wide, setting("EXACTNESS_FIRST", 0), setting("EXACTNESS_CASES", CASES) / 40);
}

TEST(even_rows_keep_the_promise) {
    check_cases(draw_even, setting("EXACTNESS_FIRST", 0), setting("EXACTNESS_CASES", CASES) / 4);
}

TEST(flags_are_right_when_a_wide_run_stands_in_for_an_unstable_window) {
    check_cases(draw_any, 3833, 1);
    check_cases(draw_any, 11902, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_keeps_the_promise),
        cmocka_unit_test(wide_windows_keep_the_promise),
        cmocka_unit_test(even_rows_keep_the_promise),
        cmocka_unit_test(flags_are_right_when_a_wide_run_stands_in_for_an_unstable_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
