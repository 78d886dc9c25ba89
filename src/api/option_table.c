#include "api/option_table.h"

#include <math.h>

#include "api/call.h"
#include "kernel/constants.h"
#include "kernel/kernel.h"
#include "likelihood/counts.h"
#include "rd/select.h"
#include "theory/models.h"

#define LEAST_POSITIVE 0x1p-1022
#define GREATEST_FINITE 0x1.fffffffffffffp1023

static const nf_option_range FINITE = {-GREATEST_FINITE, GREATEST_FINITE,
                                       .description = "a finite number"};
static const nf_option_range FINITE_OR_MISSING = {-GREATEST_FINITE, GREATEST_FINITE,
                                                  .description = "finite", .may_be_missing = true};
static const nf_option_range POSITIVE = {LEAST_POSITIVE, GREATEST_FINITE,
                                         .description = "a positive number"};
static const nf_option_range NOT_NEGATIVE = {0, INFINITY, .description = "0 or more"};
static const nf_option_range FINITE_NOT_NEGATIVE = {0, GREATEST_FINITE,
                                                    .description = "a finite number from 0 up"};
static const nf_option_range FROM_ONE = {1, GREATEST_FINITE,
                                         .description = "a finite number from 1 up"};
static const nf_option_range FRACTION = {LEAST_POSITIVE, 1, .description = "above 0 and at most 1"};
static const nf_option_range PROBABILITY = {LEAST_POSITIVE, 1 - 0x1p-53,
                                            .description = "between 0 and 1"};
static const nf_option_range COUNT = {1, INT32_MAX, .description = "a whole number from 1 up"};
static const nf_option_range DEGREE = {0, NF_MAX_DEGREE,
                                       .description = "a whole number from 0 to 7"};
static const nf_option_range BIAS_DEGREE = {1, NF_MAX_DEGREE + 1,
                                            .description = "a whole number from 1 to 8"};
static const nf_option_range DENSITY_DEGREE = {0, 3, .description = "0, 1, 2 or 3"};
static const nf_option_range DENSITY_DERIV = {0, 2, .description = "0, 1 or 2"};
static const nf_option_range LINE_DEGREE = {0, 1, .description = "0 or 1"};
static const nf_option_range BINS = {1, 1e4, .description = "a whole number from 1 to 10,000"};
static const nf_option_range PASSES = {0, 100, .description = "a whole number from 0 to 100"};
static const nf_option_range STEPS = {1, 1e8,
                                      .description = "a whole number from 1 to 100,000,000"};
static const nf_option_range EXTENDED = {-INFINITY, INFINITY, .description = "numbers"};
static const nf_option_range EXTENDED_OR_MISSING = {-INFINITY, INFINITY, .description = "numbers",
                                                    .may_be_missing = true};
static const nf_option_range ORDER = {0, NF_MOST_MOMENT,
                                      .description = "a whole number from 0 to 20"};
static const nf_option_range SAMPLES = {2, 1e8,
                                        .description = "a whole number from 2 to 100,000,000"};
static const nf_option_range SEED = {0, INT32_MAX,
                                     .description = "a whole number from 0 to 2,147,483,647"};
static const nf_option_range SWITCH = {0, 1, .description = "true or false", .hides_words = true};

#define WORD_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FIELD(name) .offset = offsetof(nf_options, name)

const char *const NF_VARIANCE_NAMES[] = {"hc0",      "hc1", "hc2",   "hc3", "nn",
                                         "constant", "hac", "model", NULL};
const char *const NF_BIAS_NAMES[] = {"auto", "corrected", "ignored", "bounded", NULL};
static const char *const SELECTORS[] = {"auto", "rot", "plugin", "cv", "gcv", "aicc", NULL};
static const char *const BOOLEANS[] = {"false", "true", NULL};

enum {
    FIT = NF_FOR_FIT,
    PREDICT = NF_FOR_PREDICT,
    CONTRAST = NF_FOR_CONTRAST,
    TESTS = NF_FOR_CONTRAST | NF_FOR_SHAPE,
    RD = NF_FOR_RD,
    LOESS = NF_FOR_LOESS,
    TARGETED = NF_FOR_FIT | NF_FOR_WEIGHTS | NF_FOR_DESIGN,
    SELECTING = NF_FOR_FIT | NF_FOR_WEIGHTS | NF_FOR_BANDWIDTH,
    DENSITY = NF_FOR_DENSITY,
    STL = NF_FOR_STL,
    DECOMPOSE = NF_FOR_DECOMPOSE,
    SEASONS = STL | DECOMPOSE,
    ALL = 0xffff & ~PREDICT & ~SEASONS
};

/* clang-format off */
const nf_option NF_OPTIONS[] = {
    {{"at", TARGETED | LOESS | PREDICT | CONTRAST | DENSITY, NULL, "the targets"},
     FIELD(at), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"at", TARGETED | LOESS | PREDICT | DENSITY, WORD_LIST("data"), "fit at every input row"},
     FIELD(at_data), .kind = WORD, .first_word = 1},
    {{"at_by", PREDICT, NULL, "the group of each target"},
     FIELD(at_by), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"grid", TARGETED | LOESS | PREDICT | CONTRAST, NULL,
      "this many even targets from the least to the greatest x (200)"},
     FIELD(grid), .kind = WHOLE, .range = &STEPS},
    {{"grid", DENSITY, NULL, "this many even targets (200, and more where the window is narrow)"},
     FIELD(grid), .kind = WHOLE, .range = &STEPS},
    {{"grid", FIT | PREDICT, NULL, "several predictors: the steps along each axis"},
     FIELD(grids), .kind = LIST, .range = &STEPS},
    {{"degree", ALL & ~DENSITY, WORD_LIST("auto"), "degree of the local polynomial (deriv + 1)"},
     FIELD(degree), .kind = WHOLE, .range = &DEGREE, .first_word = NF_DEGREE_AUTO},
    {{"degree", DENSITY, NULL, "of the local polynomial for the logarithm (2, or 1 with a given bandwidth)"},
     FIELD(degree), .kind = WHOLE, .range = &DENSITY_DEGREE},
    {{"deriv", ALL & ~TESTS & ~DENSITY, NULL, "which derivative to estimate (0)"},
     FIELD(deriv), .kind = WHOLE, .range = &DEGREE},
    {{"deriv", DENSITY, NULL, "which derivative to estimate (0)"},
     FIELD(deriv), .kind = WHOLE, .range = &DENSITY_DERIV},
    {{"kernel", ALL & ~DENSITY, NF_KERNEL_NAMES,
      "tricube with span or neighbors, triangular in rd, biweight if no window or degree is given, else epanechnikov"},
     FIELD(kernel), .kind = WORD},
    {{"kernel", DENSITY, NF_KERNEL_NAMES, "the shape of the window (biweight)"},
     FIELD(kernel), .kind = WORD},
    {{"bandwidth", TARGETED | RD | TESTS | DENSITY, NULL, "half-width of the window, in the units of x"},
     FIELD(bandwidth), .kind = REAL, .range = &POSITIVE},
    {{"bandwidth", TARGETED, NULL, "one for each target, or for each axis"},
     FIELD(bandwidths), .kind = LIST, .range = &POSITIVE},
    {{"bandwidth", RD, NULL, "one for each side of the cutoff"},
     FIELD(bandwidths), .kind = LIST, .range = &POSITIVE},
    {{"bandwidth", SELECTING | TESTS, SELECTORS, "how to select the bandwidth (auto)"},
     FIELD(bandwidth_selector), .kind = WORD},
    {{"bandwidth", RD, WORD_LIST("auto"), "the same as mserd"},
     FIELD(bandwidth_selector), .kind = WORD},
    {{"bandwidth", RD, NF_RD_SELECTOR_NAMES, "how to select rd's bandwidths (mserd)"},
     FIELD(rd_selector), .kind = WORD},
    {{"method", NF_FOR_BANDWIDTH, SELECTORS, "how to select the bandwidth (auto)"},
     FIELD(bandwidth_selector), .kind = WORD},
    {{"span", TARGETED | LOESS | TESTS, NULL, "each window holds this fraction of the rows"},
     FIELD(span), .kind = REAL, .range = &FRACTION},
    {{"span", SELECTING | TESTS, SELECTORS, "how to select the span: cv, gcv or aicc (auto is aicc)"},
     FIELD(span_selector), .kind = WORD, .offered = "cv, gcv, aicc, auto"},
    {{"neighbors", TARGETED | TESTS, NULL, "each window reaches to this many rows"},
     FIELD(neighbors), .kind = WHOLE, .range = &COUNT},
    {{"robust", SELECTING | LOESS | SEASONS, NULL, "number of passes that discount outliers (0)"},
     FIELD(robust), .kind = WHOLE, .range = &PASSES},
    {{"family", FIT | TESTS | NF_FOR_BANDWIDTH, NF_FAMILY_NAMES, "kind of response (gaussian)"},
     FIELD(family), .kind = WORD},
    {{"quantile", FIT | NF_FOR_BANDWIDTH, NULL, "fit these quantiles in place of the mean"},
     FIELD(quantile), .kind = LIST, .range = &PROBABILITY},
    {{"intervals", FIT | DENSITY | DECOMPOSE | PREDICT | LOESS | NF_FOR_SIMULATE, WORD_LIST("confidence", "prediction", "band", "none"),
      "which intervals to compute (confidence)"},
     FIELD(intervals), .kind = WORDS},
    {{"level", FIT | DENSITY | DECOMPOSE | TESTS | PREDICT | LOESS | NF_FOR_SIMULATE | RD, NULL, "coverage of the intervals (0.95)"},
     FIELD(level), .kind = REAL, .range = &PROBABILITY},
    {{"variance", FIT | NF_FOR_SIMULATE, NF_VARIANCE_NAMES,
      "how to estimate the variance (model with bandwidth=auto, else hc3; hac if correlated)"},
     FIELD(variance), .kind = WORD},
    {{"bias", FIT | DECOMPOSE | NF_FOR_SIMULATE, NF_BIAS_NAMES, "how intervals treat smoothing bias (auto)"},
     FIELD(bias), .kind = WORD},
    {{"bias", DENSITY, WORD_LIST("auto", "corrected", "ignored"), "how intervals treat smoothing bias (auto)"},
     FIELD(bias), .kind = WORD},
    {{"bias", RD, WORD_LIST("corrected", "ignored", "bounded"), "how the interval treats it (corrected)"},
     FIELD(bias), .kind = WORD, .first_word = NF_BIAS_CORRECTED},
    {{"curvature", FIT | RD, NULL, "with bias=bounded: the greatest second derivative (by rule of thumb)"},
     FIELD(curvature), .kind = REAL, .range = &FINITE_NOT_NEGATIVE},
    {{"variance", RD, WORD_LIST("hc0", "hc1", "hc2", "hc3", "nn"),
      "how to estimate the variance (nn, or hc1 with clusters)"},
     FIELD(variance), .kind = WORD},
    {{"variance", RD, WORD_LIST("hac"), "the errors are serially correlated (if they plainly are)"},
     FIELD(variance), .kind = WORD, .first_word = NF_HAC},
    {{"extras", FIT | PREDICT | LOESS, WORD_LIST("corrected", "residuals", "none"),
      "further results to compute"},
     FIELD(extras), .kind = WORDS},
    {{"tolerance", FIT, NULL, "several predictors: the error allowed to an interpolated surface"},
     FIELD(tolerance), .kind = REAL, .range = &NOT_NEGATIVE},
    {{"scale", FIT | LOESS, BOOLEANS, "several predictors: put them on a common scale (true)"},
     FIELD(scale), .kind = WHOLE, .range = &SWITCH},
    {{"wide_span", LOESS, NULL, "loess's span from 1 up: the radius grows as its square root"},
     FIELD(wide_span), .kind = REAL, .range = &FROM_ONE},
    {{"parametric", LOESS, NULL, "for each predictor: fit it, but leave it out of the distance"},
     FIELD(parametric), .kind = LIST, .range = &SWITCH},
    {{"drop_square", LOESS, NULL, "for each predictor: leave its square out of the fit"},
     FIELD(drop_square), .kind = LIST, .range = &SWITCH},
    {{"statistics", LOESS, WORD_LIST("approximate", "exact"),
      "exact: compute two_delta exactly up to 4,096 rows, not 400 (approximate)"},
     FIELD(exact_statistics), .kind = WORD},
    {{"variance", TESTS, WORD_LIST("hac"), "the errors are serially correlated along x"},
     FIELD(variance), .kind = WORD, .first_word = NF_HAC},
    {{"reference", CONTRAST, NULL, "compare a curve with its own value at this x"},
     FIELD(reference), .kind = REAL, .range = &FINITE},
    {{"measure", CONTRAST, NF_MEASURE_NAMES, "how to compare (difference)"},
     FIELD(measure), .kind = WORD},
    {{"null", NF_FOR_SHAPE, NF_NULL_NAMES, "the shape that p_value tests (flat)"},
     FIELD(null), .kind = WORD},
    {{"cutoff", NF_FOR_RD, NULL, "where the treatment starts (0)"},
     FIELD(cutoff), .kind = REAL, .range = &FINITE},
    {{"bias_bandwidth", RD, NULL, "of the fits that estimate the bias: one, or one for each side"},
     FIELD(bias_bandwidth), .kind = LIST, .range = &POSITIVE},
    {{"bias_degree", RD, NULL, "of the fits that estimate the bias (degree + 1)"},
     FIELD(bias_degree), .kind = WHOLE, .range = &BIAS_DEGREE},
    {{"mass_points", RD, BOOLEANS, "allow for tied x in selecting bandwidths (true)"},
     FIELD(mass_points), .kind = WHOLE, .range = &SWITCH},
    {{"sensitivity", RD, BOOLEANS, "tabulate the effect against the bandwidth (false)"},
     FIELD(sensitivity), .kind = WHOLE, .range = &SWITCH},
    {{"density", RD, BOOLEANS, "test whether the density of x jumps at the cutoff (false)"},
     FIELD(density), .kind = WHOLE, .range = &SWITCH},
    {{"placebo", RD, NULL, "tabulate the jump at these false cutoffs"},
     FIELD(placebos), .kind = LIST, .range = &FINITE},
    {{"placebo", RD, WORD_LIST("auto"), "at the quartiles of each side"},
     FIELD(placebo), .kind = WORD, .first_word = 1},
    {{"donut", RD, NULL, "tabulate the effect without the rows that are nearer the cutoff than these"},
     FIELD(donuts), .kind = LIST, .range = &POSITIVE},
    {{"donut", RD, WORD_LIST("auto"), "than 2.5 to 20% of the bandwidth"},
     FIELD(donut), .kind = WORD, .first_word = 1},
    {{"bins", RD, NULL, "binned means to plot on each side (from the data)"},
     FIELD(bins), .kind = WHOLE, .range = &BINS},
    {{"bounds", DENSITY, NULL, "the least and greatest x that can be (found from the rows)"},
     FIELD(bounds), .kind = LIST, .range = &EXTENDED_OR_MISSING},
    {{"period", FIT | DENSITY | SEASONS, NULL, "the length of a cycle, in the units of x"},
     FIELD(period), .kind = REAL, .range = &POSITIVE},
    {{"period", SEASONS, NULL, "one for each of several cycles"},
     FIELD(periods), .kind = LIST, .range = &POSITIVE},
    {{"seasonal_bandwidth", DECOMPOSE, NULL, "half-width of the window in which a season drifts (selected)"},
     FIELD(seasonal_bandwidth), .kind = LIST, .range = &POSITIVE},
    {{"seasonal_bandwidth", DECOMPOSE, WORD_LIST("fixed"), "the seasons do not drift"},
     FIELD(fixed_seasons), .kind = WORD, .first_word = 1},
    {{"multiplicative", DECOMPOSE, BOOLEANS, "y is the product of the parts, not their sum (false)"},
     FIELD(multiplicative), .kind = WHOLE, .range = &SWITCH},
    {{"bandwidth", DECOMPOSE, NULL, "half-width of the trend's window, in the units of x (selected)"},
     FIELD(bandwidth), .kind = REAL, .range = &POSITIVE},
    {{"bandwidth", DECOMPOSE | DENSITY, WORD_LIST("auto"), "select it"},
     FIELD(bandwidth_selector), .kind = WORD},
    {{"windows", STL, NULL, "STL's seasonal, trend and low-pass windows, for each period"},
     FIELD(windows), .kind = LIST, .range = &COUNT},
    {{"degrees", STL, NULL, "of STL's three smoothers (1,1,1)"},
     FIELD(stl_degrees), .kind = LIST, .range = &LINE_DEGREE},
    {{"jumps", STL, NULL, "the steps at which STL's three smoothers are kept (1,1,1)"},
     FIELD(jumps), .kind = LIST, .range = &COUNT},
    {{"inner", STL, NULL, "STL's passes for each set of weights (2)"},
     FIELD(inner), .kind = WHOLE, .range = &COUNT},
    {{"rounds", STL, NULL, "how often STL goes through several periods (2)"},
     FIELD(rounds), .kind = WHOLE, .range = &COUNT},
    {{"boundary", NF_FOR_KERNEL, NULL, "distance from the boundary, in bandwidths"},
     FIELD(boundary), .kind = REAL, .range = &NOT_NEGATIVE},
    {{"support", NF_FOR_KERNEL, NULL, "the least and greatest u that the data cover"},
     FIELD(support), .kind = LIST, .range = &EXTENDED},
    {{"support", NF_FOR_TARGET, NULL, "the least and greatest x (the whole line)"},
     FIELD(support), .kind = LIST, .range = &EXTENDED},
    {{"order", NF_FOR_KERNEL, NULL, "the highest moment to list (those that the fit uses)"},
     FIELD(order), .kind = WHOLE, .range = &ORDER},
    {{"bandwidth", NF_FOR_KERNEL, NULL, "convert this bandwidth to each other kernel"},
     FIELD(bandwidth), .kind = REAL, .range = &POSITIVE},
    {{"grid", NF_FOR_KERNEL, NULL, "list the equivalent kernel at this many even u (200)"},
     FIELD(grid), .kind = WHOLE, .range = &STEPS},
    {{"at", NF_FOR_KERNEL, NULL, "list the equivalent kernel at these u"},
     FIELD(at), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"at", NF_FOR_TARGET, NULL, "the targets"},
     FIELD(at), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"at", NF_FOR_SIMULATE, NULL, "the targets, from 0 to 1 (0,0.5)"},
     FIELD(at), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"bandwidth", NF_FOR_TARGET | NF_FOR_SIMULATE, NULL, "half-width of the window"},
     FIELD(bandwidth), .kind = REAL, .range = &POSITIVE},
    {{"bandwidth", NF_FOR_TARGET, NULL, "one for each target"},
     FIELD(bandwidths), .kind = LIST, .range = &POSITIVE},
    {{"bandwidth", NF_FOR_SIMULATE, NULL, "several to compare (0.05,0.1,0.2)"},
     FIELD(bandwidths), .kind = LIST, .range = &POSITIVE},
    {{"degree", NF_FOR_SIMULATE, NULL, "several for a simulation to compare (deriv, deriv + 1)"},
     FIELD(degrees), .kind = LIST, .range = &DEGREE},
    {{"rows", NF_FOR_SIMULATE, NULL, "the sizes of the samples (500,2000)"},
     FIELD(rows), .kind = LIST, .range = &SAMPLES},
    {{"mean", NF_FOR_SIMULATE, NF_MEAN_NAMES, "the true curve (exponential)"},
     FIELD(mean), .kind = WORD},
    {{"design", NF_FOR_SIMULATE, NF_DESIGN_NAMES, "how x is spread (uniform)"},
     FIELD(design), .kind = WORD},
    {{"noise", NF_FOR_SIMULATE, NF_NOISE_NAMES, "the kind of noise (normal)"},
     FIELD(noise), .kind = WORD},
    {{"sigma", NF_FOR_SIMULATE, NULL, "standard deviation of the noise (1)"},
     FIELD(sigma), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"sigma", NF_FOR_DESIGN, NULL, "standard deviation of the noise, or one for each row (1)"},
     FIELD(sigma), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"truth", NF_FOR_DESIGN, NULL, "what the fit should give at each target"},
     FIELD(truth), .kind = LIST, .range = &FINITE_OR_MISSING},
    {{"replications", NF_FOR_SIMULATE, NULL, "samples to draw for each setting (400)"},
     FIELD(replications), .kind = WHOLE, .range = &SAMPLES},
    {{"seed", NF_FOR_SIMULATE, NULL, "the same seed gives the same figures (1)"},
     FIELD(seed), .kind = WHOLE, .range = &SEED},
    {{"threads", ALL | PREDICT | SEASONS, NULL, "most threads to use (all cores)"},
     FIELD(threads), .kind = WHOLE, .range = &COUNT},
    {{"instructions", ALL | SEASONS, WORD_LIST("baseline", "avx2", "avx512"),
      "widest instruction set to use (the processor's widest)"},
     FIELD(instructions), .kind = WORD},
};
/* clang-format on */

const size_t NF_OPTION_COUNT = NF_COUNT(NF_OPTIONS);
