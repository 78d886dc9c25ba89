/* Results that must not change: fits of given windows, the classic selectors, loess, rd and theory.
 * Other tests hold these to their definitions; this one notices a drift within those tolerances. */
#include "support/noisy.h"

#include <stdio.h>

#include "base/random.h"
#include "base/run.h"

enum { ROWS = 600, TARGETS = 7 };

typedef enum sample {
    NONE,
    CURVE,
    WEIGHTED,
    FLAT,
    OUTCOMES,
    COUNTS,
    SURFACE,
    WEIGHTED_SURFACE,
    CLUSTERED,
    FUZZY,
} sample;

typedef struct pin {
    computation *compute;
    sample data;
    const char *options;
    const char *names; /* of columns and facts */
    double digests[4];
} pin;

#define LOESS_RESULTS "estimate se two_delta leverage"
#define RD_EFFECT "estimate se corrected robust_se"

static const pin PINS[] = {
    {nf_fit, CURVE, "bandwidth=0.1 degree=1", "estimate", {0.741655016565}},
    {nf_fit, WEIGHTED, "span=0.3 degree=2", "estimate", {0.740614625925}},
    {nf_fit, CURVE, "bandwidth=0.2 degree=3 deriv=1", "estimate", {13.8364155743}},
    {nf_fit, CURVE, "bandwidth=0.05 degree=0 kernel=gaussian", "estimate", {0.85464119891}},
    {nf_fit, CURVE, "bandwidth=0.4 degree=6 deriv=2", "estimate", {113.267723371}},
    {nf_fit, CURVE, "span=0.2 degree=1 robust=3", "estimate", {0.60739654249}},
    {nf_fit, WEIGHTED, "bandwidth=0.01 degree=2 robust=2", "estimate", {0.246522167863}},
    {nf_fit, FLAT, "span=0.1 degree=1 robust=2", "estimate", {-0.541869662278}},
    {nf_fit, OUTCOMES, "bandwidth=0.3 degree=2 family=binomial", "estimate", {2.12437820848}},
    {nf_fit, COUNTS, "span=0.3 degree=1 family=poisson", "estimate", {16.1767447815}},
    {nf_fit, CURVE, "bandwidth=0.15 degree=1 quantile=0.8", "estimate", {1.65432714935}},
    {nf_fit, WEIGHTED, "span=0.3 degree=2 quantile=0.25", "estimate", {-0.155304335075}},
    {nf_fit, SURFACE, "span=0.3 degree=2", "estimate", {0.335315653709}},
    {nf_fit, SURFACE, "span=0.4 degree=2 deriv=1", "estimate", {17.380232163}},
    {nf_fit, WEIGHTED_SURFACE, "span=0.2 degree=1 robust=3", "estimate", {0.527538482566}},
    {nf_bandwidth, CURVE, "method=cv degree=1", "value score", {0.127043063588, 16.8461482656}},
    {nf_bandwidth, WEIGHTED, "method=gcv degree=2", "value score", {0.386347789233, 18.3911070069}},
    {nf_bandwidth, CURVE, "span=aicc degree=1", "value score", {0.338333333333, 16.7579730888}},
    {nf_bandwidth, CURVE, "method=plugin degree=1", "value", {0.115834481445}},
    {nf_bandwidth, WEIGHTED, "method=rot degree=2 deriv=1", "value", {0.20929869642}},
    {nf_loess,
     CURVE,
     "span=0.3",
     LOESS_RESULTS,
     {0.756830319279, 0.529983256439, 587.520736405, 5.12235010308}},
    {nf_loess,
     WEIGHTED,
     "span=0.3 robust=3",
     LOESS_RESULTS,
     {0.585877234057, 0.200343400881, 589.43603538, 5.10109582786}},
    {nf_loess,
     CURVE,
     "wide_span=2 degree=1 robust=1",
     LOESS_RESULTS,
     {1.13325596275, 0.127386582523, 597.575138433, 0.982829537334}},
    {nf_loess,
     SURFACE,
     "span=0.3",
     LOESS_RESULTS,
     {0.335315653709, 0.727409594191, 566.934293723, 12.3070552847}},
    {nf_loess,
     WEIGHTED_SURFACE,
     "span=0.4 robust=3",
     LOESS_RESULTS,
     {0.488112881338, 0.185613546946, 578.093263561, 9.44786508851}},
    {nf_rd,
     CURVE,
     "",
     RD_EFFECT,
     {0.0429699623314, 0.26796673113, 0.0934942532921, 0.324356450127}},
    {nf_rd,
     WEIGHTED,
     "variance=hc0 degree=2",
     RD_EFFECT,
     {0.0231792557608, 0.327243869413, -0.0222650509447, 0.365124559161}},
    {nf_rd,
     CURVE,
     "variance=hc1 bandwidth=msetwo",
     RD_EFFECT,
     {-0.0185872209805, 0.2327599306, 0.0175426227387, 0.293776792498}},
    {nf_rd,
     CURVE,
     "variance=hc2 deriv=1",
     RD_EFFECT,
     {-3.47199918479, 7.00557478018, -1.79830228926, 9.3619500333}},
    {nf_rd,
     CURVE,
     "variance=hc3 bandwidth=0.2",
     RD_EFFECT,
     {0.0101042478577, 0.229512908634, 0.0598951832382, 0.343892112652}},
    {nf_rd,
     CLUSTERED,
     "variance=hc1",
     RD_EFFECT,
     {0.0463660651628, 0.272193968899, 0.0985497483565, 0.332579953613}},
    {nf_rd,
     CLUSTERED,
     "variance=hc2",
     RD_EFFECT,
     {0.0468965753264, 0.272501568068, 0.099447208259, 0.331952431239}},
    {nf_rd,
     CLUSTERED,
     "variance=hc3 degree=2",
     RD_EFFECT,
     {0.102203101684, 0.319583034774, 0.0730567602922, 0.36211360927}},
    {nf_rd,
     FUZZY,
     "",
     RD_EFFECT,
     {0.0872813569634, 0.468251594882, 0.196813159841, 0.596640212097}},
    {nf_kernel_constants,
     NONE,
     "degree=3 deriv=1 boundary=0.3",
     "bias_constant variance_constant inverse",
     {-0.00319328224476, 35.1638174021, 1582.91422968}},
    {nf_conditional_error,
     CURVE,
     "bandwidth=0.1 degree=2",
     "expected variance",
     {0.778995876086, 0.127742821013}},
    {nf_simulate,
     NONE,
     "replications=5 rows=200 bandwidth=0.2",
     "bias population_bias population_spread",
     {0.183953856618, 0.187612612191, 0.416664192785}},
};

static nf_data draw(sample kind) {
    static double x[2 * ROWS], y[ROWS], w[ROWS], cluster[ROWS], treatment[ROWS], z[2 * ROWS];
    bool surface = kind == SURFACE || kind == WEIGHTED_SURFACE;
    nf_random random = {16};
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = nf_random_uniform(&random), x[ROWS + i] = nf_random_uniform(&random);
        z[i] = nf_random_normal(&random), z[ROWS + i] = z[i] + nf_random_normal(&random);
        w[i] = 0.5 + nf_random_uniform(&random);
        cluster[i] = (double)(i % 40) + 40 * (x[i] >= 0.5);
        treatment[i] = nf_random_uniform(&random) < (x[i] < 0.5 ? 0.2 : 0.8);
        double mean = sin(6 * x[i]) + (surface ? x[i] * x[ROWS + i] : 0.5 * treatment[i]);
        y[i] = mean + 0.1 * z[i] + (i % 37 ? 0.2 : 4) * nf_random_normal(&random);
        if (kind == FLAT && x[i] < 0.6)
            y[i] = 0;
        if (kind == OUTCOMES || kind == COUNTS)
            y[i] = kind == OUTCOMES ? y[i] + z[i] > 0 : floor(fabs(3 * y[i] + 4));
    }
    return (nf_data){.rows = ROWS,
                     .x = x,
                     .y = y,
                     .predictors = surface ? 2 : 1,
                     .weights = kind == WEIGHTED || kind == WEIGHTED_SURFACE ? w : NULL,
                     .cluster = kind == CLUSTERED ? cluster : NULL,
                     .treatment = kind == FUZZY ? treatment : NULL,
                     .covariates = kind == FUZZY ? z : NULL,
                     .covariate_count = kind == FUZZY ? 2 : 0};
}

/* A fact, or a column's sum with uneven weights. `size` is what rounding is relative to. */
static double digest_of(const nf_result *result, const char *name, double *size) {
    const nf_column *column = NULL;
    size_t rows = 0;
    for (size_t table = 0; !column && table < result->table_count; table++) {
        column = nf_find_column(&result->tables[table], name);
        rows = result->tables[table].rows;
    }
    double sum = column ? 0 : nf_number(result, name);
    *size = fabs(sum);
    for (size_t i = 0; column && i < rows * column->width; i++) {
        double term = ((const double *)column->values)[i] / (double)(1 + i % 5);
        sum += term, *size += fabs(term);
    }
    return sum;
}

TEST(results_are_as_stored) {
    static const double AT[2 * TARGETS] = {0.02, 0.2, 0.35, 0.5,  0.7, 0.85, 0.99,
                                           0.5,  0.1, 0.9,  0.45, 0.3, 0.7,  0.05};
    for (const pin *each = PINS; each < PINS + NF_COUNT(PINS); each++) {
        nf_data data = draw(each->data);
        nf_options options = options_of(each->options);
        if (each->compute == nf_fit)
            options.intervals = NF_NO_INTERVALS;
        if (each->compute == nf_loess)
            options.intervals = NF_CONFIDENCE, options.extras = NF_RESIDUALS;
        if (each->compute == nf_rd)
            options.cutoff = 0.5;
        if (each->compute == nf_fit || each->compute == nf_loess ||
            each->compute == nf_conditional_error)
            options.at = (nf_list){AT, data.predictors * TARGETS};
        nf_result *result = must(each->compute, each->data == NONE ? NULL : &data, &options);
        char name[32];
        const char *names = each->names;
        for (int i = 0, used = 0; sscanf(names, "%31s%n", name, &used) == 1; i++, names += used) {
            double size = 0, digest = digest_of(result, name, &size);
            if (!(fabs(digest - each->digests[i]) <= 1e-9 * size))
                fail_msg("%s with \"%s\" is %.12g, not %.12g", name, each->options, digest,
                         each->digests[i]);
        }
        nf_result_free(result);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_are_as_stored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
