/* nearfit: exact local polynomial regression in linear time.
 *
 * Every computation takes columns (nf_data) and options (nf_options) and gives
 * named tables and facts (nf_result). The library keeps no global state, never
 * prints and never aborts, so any number of threads may call it at once.
 * docs/definitions.md defines what is computed. */
#ifndef NEARFIT_H
#define NEARFIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NF_VERSION "0.2.0"

#if defined(NF_BUILD_SHARED) && defined(_WIN32)
#define NF_API __declspec(dllexport)
#elif defined(NF_BUILD_SHARED)
#define NF_API __attribute__((visibility("default")))
#else
#define NF_API
#endif

/* The version of the library that is linked. */
NF_API const char *nf_version(void);

/* The most threads that a call uses when the option `threads` has this value. */
NF_API int nf_thread_count(int threads);

/* ---- Errors ------------------------------------------------------------ */

typedef enum nf_code {
    NF_OK = 0,
    NF_BAD_OPTION, /* an option, or a pair of them, is not valid */
    NF_BAD_DATA,   /* the data cannot be fitted */
    NF_NO_MEMORY,
    NF_CANCELLED /* the progress callback asked to stop */
} nf_code;

/* What kind of option or data is at fault. Messages may be reworded; these stay. */
typedef enum nf_cause {
    NF_CAUSE_OTHER,
    NF_CAUSE_UNKNOWN,  /* no option or column has that name */
    NF_CAUSE_VALUE,    /* an option does not take that value */
    NF_CAUSE_CONFLICT, /* an option or column does not go with the rest; see nf_conflict_at */
    NF_CAUSE_NO_ROWS,  /* none is left to fit */
    NF_CAUSE_ROW,      /* a value in `row` */
    NF_CAUSE_RANGE     /* of x, which the message quotes, does not hold the cutoff */
} nf_cause;

/* Explains a failure. Every function accepts NULL in its place. */
typedef struct nf_error {
    char message[256];
    size_t row; /* the input row at fault, counted from 1; 0 if there is none */
    nf_cause cause;
    /* The message gives that row as "row 12", from this byte up to the next. */
    size_t row_begin, row_end;
} nf_error;

/* ---- Data -------------------------------------------------------------- */

#define NF_MAX_ROWS ((size_t)INT32_MAX - 64)
#define NF_MAX_DEGREE 7
#define NF_MAX_PREDICTORS 4
#define NF_MAX_ABSORBED 8    /* sets of fixed effects */
#define NF_MAX_CONTRASTED 64 /* groups */

/* Borrowed columns of `rows` values each. NaN is a missing value and NULL an
 * absent column. Several columns lie one after another (column-major). */
typedef struct nf_data {
    size_t rows;
    const double *x;
    const double *y;
    size_t predictors; /* columns in x; 0 means 1 */
    size_t responses;  /* columns in y; 0 means 1 */
    const double *weights;
    const double *trials;     /* binomial: y counts successes out of these */
    const double *exposure;   /* poisson */
    const double *cluster;    /* equal numbers mark one cluster */
    const double *time;       /* serial order, when it is not x */
    const double *treatment;  /* nf_rd: makes the design fuzzy */
    const double *covariates; /* linear controls */
    size_t covariate_count;
    const double *by;     /* equal numbers mark one group; see "Groups" below */
    const double *absorb; /* fixed effects: in each column, equal numbers mark one level */
    size_t absorb_count;
    size_t cluster_count;               /* columns in cluster, 1 or 2; 0 means 1 */
    const char *const *covariate_names; /* for results and notices; NULL for their numbers */
    const double *balance;              /* nf_rd: columns that should not jump at the cutoff */
    size_t balance_count;
} nf_data;

/* Sets a column by its public name, with `width` columns of data->rows values. */
NF_API nf_code nf_set_column(nf_data *data, const char *name, const double *values, size_t width,
                             nf_error *error);

typedef struct nf_data_column {
    const char *name; /* NULL past the last column */
    const double *values;
    size_t width; /* 0 if the column is absent */
} nf_data_column;

/* The columns in order. */
NF_API nf_data_column nf_data_column_at(const nf_data *data, size_t index);

/* Of every value and its place, for noticing that borrowed columns were changed. It differs
 * between versions, so do not store it. */
NF_API uint64_t nf_checksum(const nf_data *data);

/* ---- Options ----------------------------------------------------------- */

/* Whole-number and named options hold NF_UNSET until they are given, and real
 * ones NaN. That is how an option that does not apply is refused, not ignored. */
#define NF_UNSET (-1)
#define NF_DEGREE_AUTO (-2)

typedef enum nf_kernel {
    NF_EPANECHNIKOV,
    NF_BIWEIGHT,
    NF_TRIWEIGHT,
    NF_TRIANGULAR,
    NF_TRICUBE,
    NF_UNIFORM,
    NF_GAUSSIAN
} nf_kernel;

typedef enum nf_selector { NF_AUTO, NF_ROT, NF_PLUGIN, NF_CV, NF_GCV, NF_AICC } nf_selector;

/* nf_rd: least mean squared error (MSE) or coverage error (CER) of the difference (RD),
 * of each side (TWO) or of the sum; COMB1 is the lesser of RD and SUM, COMB2 the median of all. */
typedef enum nf_rd_selector {
    NF_MSERD,
    NF_MSETWO,
    NF_MSESUM,
    NF_MSECOMB1,
    NF_MSECOMB2,
    NF_CERRD,
    NF_CERTWO,
    NF_CERSUM,
    NF_CERCOMB1,
    NF_CERCOMB2
} nf_rd_selector;

typedef enum nf_variance {
    NF_HC0,
    NF_HC1,
    NF_HC2,
    NF_HC3,
    NF_NN,
    NF_CONSTANT,
    NF_HAC,
    NF_MODEL
} nf_variance;

/* How intervals treat smoothing bias. */
typedef enum nf_bias { NF_BIAS_AUTO, NF_BIAS_CORRECTED, NF_BIAS_IGNORED, NF_BIAS_BOUNDED } nf_bias;

typedef enum nf_family { NF_NORMAL, NF_BINOMIAL, NF_POISSON } nf_family;

/* nf_contrast: how two values of a curve are compared. */
typedef enum nf_measure { NF_DIFFERENCE, NF_RATIO, NF_ODDS_RATIO } nf_measure;

/* nf_shape: the hypothesis that p_value tests. */
typedef enum nf_null { NF_FLAT, NF_LINEAR, NF_INCREASING, NF_DECREASING } nf_null;

/* The models of nf_simulate; docs/theory.md gives their formulas. */
typedef enum nf_mean {
    NF_MEAN_EXPONENTIAL,
    NF_MEAN_LINE,
    NF_MEAN_QUADRATIC,
    NF_MEAN_SINE,
    NF_MEAN_BUMP
} nf_mean;
typedef enum nf_design {
    NF_DESIGN_UNIFORM,
    NF_DESIGN_EVEN,
    NF_DESIGN_RISING,
    NF_DESIGN_SKEWED
} nf_design;
typedef enum nf_noise {
    NF_NOISE_NORMAL,
    NF_NOISE_SKEWED,
    NF_NOISE_HEAVY,
    NF_NOISE_GROWING
} nf_noise;

/* Bits of nf_options.intervals. */
enum { NF_NO_INTERVALS = 0, NF_CONFIDENCE = 1, NF_PREDICTION = 2, NF_BAND = 4 };

/* Bits of nf_options.extras: results that are computed only on request. */
enum {
    NF_CORRECTED = 1, /* the columns corrected and robust_se */
    NF_RESIDUALS = 2  /* the table "rows", and the effective degrees of freedom */
};

typedef enum nf_instructions { NF_BASELINE, NF_AVX2, NF_AVX512 } nf_instructions;

/* Borrowed numbers. A count of 0 means that the option is not given. */
typedef struct nf_list {
    const double *values;
    size_t count;
} nf_list;

typedef enum nf_type {
    NF_REAL,    /* double; NaN is missing */
    NF_INTEGER, /* int32_t */
    NF_STATUS,  /* int32_t holding nf_flag bits */
    NF_TEXT     /* const char *, owned by the result */
} nf_type;

/* Hears that `fraction` of the current stage is done, on the calling thread, at
 * most every 50 ms. Returning true cancels the call. */
typedef bool (*nf_progress)(void *context, const char *stage, double fraction);

/* Supplies the storage of a numeric result column, on the calling thread. The
 * caller keeps ownership, also when the call fails. NULL means out of memory. */
typedef void *(*nf_column_allocator)(void *context, nf_type type, size_t count);

/* Gives the name of the group with this label, for a notice, on the calling thread. The text has to
 * last until the next such call. NULL stands for the label itself. */
typedef const char *(*nf_group_namer)(void *context, double label);

/* Start from nf_default_options(). docs/options.md describes each one. */
typedef struct nf_options {
    /* Targets: at most one of these. */
    nf_list at;    /* column-major with several predictors */
    int at_data;   /* 1: every input row; by name, at = "data" */
    nf_list at_by; /* nf_model_predict with groups: the label of each target in `at` */
    int grid;
    nf_list grids; /* steps along each axis of a surface; by name, grid = a list */

    int degree; /* 0 to NF_MAX_DEGREE, or NF_DEGREE_AUTO */
    int deriv;
    int kernel; /* nf_kernel */

    /* The window: at most one of these. */
    double bandwidth;
    nf_list bandwidths;     /* one per target, or per axis; by name, bandwidth = a list */
    int bandwidth_selector; /* nf_selector; by name, bandwidth = "cv" */
    double span;
    int span_selector; /* nf_selector; by name, span = "cv" */
    int neighbors;

    int robust;
    int family; /* nf_family */
    nf_list quantile;

    int intervals; /* NF_CONFIDENCE | NF_PREDICTION | NF_BAND, or NF_NO_INTERVALS */
    double level;
    int variance; /* nf_variance */
    int bias;     /* nf_bias */
    int extras;   /* NF_CORRECTED | NF_RESIDUALS */

    double curvature; /* NF_BIAS_BOUNDED: the most that the second derivative can be */

    /* Several predictors. */
    double tolerance;
    int scale; /* 0 leaves the predictors in their own units */

    /* nf_loess. */
    double wide_span;     /* a span from 1 up */
    nf_list parametric;   /* 0 or 1 for each predictor */
    nf_list drop_square;  /* the same */
    int exact_statistics; /* by name, statistics = "exact" */

    /* nf_contrast and nf_shape. */
    double reference;
    int measure; /* nf_measure */
    int null;    /* nf_null */

    /* nf_rd. */
    double cutoff;
    int rd_selector;        /* nf_rd_selector; by name, bandwidth = "msetwo" */
    nf_list bias_bandwidth; /* one, or one per side */
    int bias_degree;
    int mass_points;  /* 0 selects bandwidths as if no x were tied */
    int sensitivity;  /* 1 adds the table "sensitivity" */
    int bins;         /* on each side, in the table "bins" */
    int density;      /* 1 adds the manipulation test */
    int placebo;      /* 1 adds the table "placebo", at cutoffs of its own choice */
    nf_list placebos; /* or at these; by name, placebo = a list */
    int donut;        /* 1 adds the table "donut" */
    nf_list donuts;   /* or with these radii; by name, donut = a list */

    /* nf_density. */
    nf_list bounds; /* the lower and the upper: NaN to find one from the rows, infinite for none */

    /* Seasons. */
    double period;              /* nf_fit and nf_density: x wraps around */
    nf_list periods;            /* by name, period = a list */
    nf_list seasonal_bandwidth; /* one, or one for each period */
    int fixed_seasons;          /* 1: they do not drift; by name, seasonal_bandwidth = "fixed" */
    int multiplicative;
    nf_list windows;     /* nf_stl: seasonal, trend and low-pass, for each period in turn */
    nf_list stl_degrees; /* of those three; by name, degrees */
    nf_list jumps;       /* the same */
    int inner, rounds;

    /* Theory and simulation. */
    double boundary;
    nf_list support;
    nf_list truth;
    nf_list sigma;
    nf_list degrees; /* by name, degree = a list */
    nf_list rows;
    int order;
    int mean;   /* nf_mean */
    int design; /* nf_design */
    int noise;  /* nf_noise */
    int replications;
    int seed;

    /* nf_fit, nf_contrast and nf_density: see "Correlations" below. It has no name. */
    bool correlations;

    /* How the call runs. */
    int threads;
    int instructions; /* nf_instructions: the widest set that may be used */
    nf_progress progress;
    nf_column_allocator allocate_column;
    nf_group_namer name_group;
    void *context;      /* handed to the callbacks */
    uint64_t *checksum; /* a computation sets it to nf_checksum(data), at almost no cost */
} nf_options;

NF_API nf_options nf_default_options(void);

/* Set an option by its public name. Text is a word ("gaussian", "data"), words
 * joined by commas ("confidence,band") or "true"/"false"; it is not kept.
 * Numbers stay borrowed until the options' last use. */
NF_API nf_code nf_set_text(nf_options *options, const char *name, const char *text,
                           nf_error *error);
NF_API nf_code nf_set_numbers(nf_options *options, const char *name, const double *values,
                              size_t count, nf_error *error);

/* Bits of nf_option_info.commands. */
enum {
    NF_FOR_FIT = 1,
    NF_FOR_BANDWIDTH = 2,
    NF_FOR_WEIGHTS = 4,
    NF_FOR_RD = 8,
    NF_FOR_KERNEL = 16,
    NF_FOR_SIMULATE = 32,
    NF_FOR_TARGET = 64,
    NF_FOR_DESIGN = 128,
    NF_FOR_LOESS = 256,
    NF_FOR_PREDICT = 512,
    NF_FOR_DECOMPOSE = 1024,
    NF_FOR_STL = 2048,
    NF_FOR_CONTRAST = 4096,
    NF_FOR_SHAPE = 8192,
    NF_FOR_DENSITY = 16384
};

/* One form of an option. A name with several forms has an entry for each. */
typedef struct nf_option_info {
    const char *name;
    unsigned commands;
    const char *const *words; /* what it accepts, ending in NULL; NULL if only numbers */
    const char *help;
} nf_option_info;

/* The options in order, for help texts; NULL past the last. */
NF_API const nf_option_info *nf_option_at(size_t index);

/* A combination that is refused: "<setting> cannot be used <circumstance>: <reason>". */
typedef struct nf_conflict {
    const char *setting, *circumstance, *reason;
} nf_conflict;

/* The conflicts in order; false past the last. */
NF_API bool nf_conflict_at(size_t index, nf_conflict *conflict);

/* ---- Results ----------------------------------------------------------- */

/* Bits of a target's status; 0 is "ok". */
typedef enum nf_flag {
    NF_EMPTY = 1,
    NF_REDUCED = 2,
    NF_UNSTABLE = 4,
    NF_EXTRAPOLATED = 8,
    NF_WIDENED = 16,
    NF_UNCONVERGED = 32,
    NF_DISTANT = 64
} nf_flag;
#define NF_FLAG_COUNT 7

/* The name of flag 1 << bit; NULL if there is none. */
NF_API const char *nf_flag_name(int bit);

/* What a column is for. */
typedef enum nf_role {
    NF_ROLE_OTHER,
    NF_ROLE_GROUP,    /* a label from `by` */
    NF_ROLE_POSITION, /* where the row lies: a value for each predictor, whatever the responses */
    NF_ROLE_ESTIMATE,
    NF_ROLE_STANDARD_ERROR,
    NF_ROLE_LOWER, /* of an interval or band; the next column is its upper limit */
    NF_ROLE_UPPER,
    NF_ROLE_BANDWIDTH,
    NF_ROLE_TERM /* the name of a covariate */
} nf_role;

/* What a number is measured in, for callers that rescale x or y, or hold x as dates. */
typedef enum nf_unit {
    NF_UNIT_NONE,
    NF_UNIT_X,          /* a place along x */
    NF_UNIT_X_DISTANCE, /* a difference of two */
    NF_UNIT_Y,
    NF_UNIT_ESTIMATE, /* y, or with deriv y per x to that power */
    NF_UNIT_SLOPE     /* y per x */
} nf_unit;

/* Of the option, column or fact with this name. */
NF_API nf_unit nf_unit_of(const char *name);

/* rows × width values, column-major. The width exceeds 1 where there is a value
 * for each response, quantile, predictor or axis. */
typedef struct nf_column {
    const char *name;
    nf_type type;
    size_t width;
    void *values;
    nf_role role;
    nf_unit unit;
} nf_column;

typedef struct nf_table {
    const char *name;
    size_t rows;
    size_t column_count;
    nf_column *columns;
    bool follows_input; /* it has a row for each input row, in their order */
} nf_table;

/* One item of the summary: text if `text` is not NULL, else a number. */
typedef struct nf_fact {
    const char *name;
    double number;
    const char *text;
    nf_unit unit;
    nf_role role;
} nf_fact;

/* What a notice is about. Its wording may change; these stay. */
typedef enum nf_notice_code {
    NF_NOTICE_FLAGGED,      /* targets have flags */
    NF_NOTICE_NO_RESULT,    /* for a group or a response */
    NF_NOTICE_NO_INTERVAL,  /* some estimates lack one */
    NF_NOTICE_THIN_DATA,    /* too few rows for what was asked to be trusted */
    NF_NOTICE_CORRELATED,   /* errors */
    NF_NOTICE_AT_BOUND,     /* a selector chose the least or greatest window */
    NF_NOTICE_OVERSMOOTHED, /* the window smooths features away */
    NF_NOTICE_COARSE_GRID,  /* detail falls between the targets */
    NF_NOTICE_SEPARATED,    /* outcomes: the likelihood has no maximum */
    NF_NOTICE_CROSSING,     /* quantile curves */
    NF_NOTICE_MASS_POINTS,  /* in x */
    NF_NOTICE_WEAK_TREATMENT,
    NF_NOTICE_UNUSED_COVARIATES,
    NF_NOTICE_UNFINISHED, /* an accumulator needed another pass */
    NF_NOTICE_CYCLE,      /* the curve follows one */
    NF_NOTICE_OMITTED     /* there were more notices than are listed */
} nf_notice_code;

/* As "flagged" or "thin_data"; NULL past the last. */
NF_API const char *nf_notice_name(int code);

/* The first table is the main one. Notices are sentences that a user should
 * read, such as the counts of flagged targets. */
typedef struct nf_result {
    size_t table_count;
    nf_table *tables;
    size_t fact_count;
    nf_fact *facts;
    size_t notice_count;
    const char **notices;
    nf_notice_code *notice_codes; /* one for each */
} nf_result;

/* Look-ups by name, which give NULL (or NaN) for what is absent. nf_reals and
 * nf_integers search the tables in order. */
NF_API const nf_table *nf_find_table(const nf_result *result, const char *name);
NF_API const nf_column *nf_find_column(const nf_table *table, const char *name);
NF_API const nf_fact *nf_find_fact(const nf_result *result, const char *name);
NF_API const double *nf_reals(const nf_result *result, const char *column);
NF_API const int32_t *nf_integers(const nf_result *result, const char *column);
NF_API double nf_number(const nf_result *result, const char *fact);

/* Accepts NULL. */
NF_API void nf_result_free(nf_result *result);

/* ---- Computations ------------------------------------------------------
 * On success *result is the caller's to free. On failure it is NULL and nothing
 * is left allocated. NULL options are the defaults.
 *
 * Groups. With `by`, each group is computed on its own, in parallel, and the tables are stacked in
 * the order in which the groups first appear. Those that follow the input still do. Each gains a
 * first column, "group". A last table, "groups", has a row for each, with its facts and its
 * "notice". The result's facts are those that all share, their number as "groups", and the totals
 * of rows, dropped and flagged. A group that cannot be fitted is a notice, unless none can. A row
 * with no label is dropped.
 *
 * Correlations. With that option, further tables each hold a matrix in their column "correlation",
 * once for each response, quantile or component of a gradient. Times the two standard errors, an
 * entry is a covariance. It is NaN where an estimate has no error. Table "correlation" is among the
 * rows of the main table, "coefficient_correlation" among the coefficients, and a fit's
 * "cross_correlation" has the targets for each coefficient in turn. They need intervals, at most
 * 5,000 targets and no period. Time O(targets² × rows in a window). */

/* The local polynomial fit (Fan and Gijbels 1996; Cleveland 1979).
 *
 * Table "fit", a row per target: x, estimate, [se, lower, upper, pred_lower,
 * pred_upper, band_lower, band_upper, corrected, robust_se,] bandwidth, count,
 * status. Table "rows", on request, a row per input row: fitted, residual,
 * leverage, and with robust passes weight, the share of its weight that the row kept.
 * Facts: rows, dropped, degree, deriv, kernel, and the window.
 *
 * With covariates or absorb it is the partially linear model, and the curve is at the controls'
 * means. Table "coefficients": term, estimate, se, lower, upper, p_value. Table "bins", for a plot
 * of one response: x, y, count of the adjusted rows. "rows" gains offset, the controls' part.
 *
 * Time O((rows + targets) log rows), memory O(rows + targets). */
NF_API nf_code nf_fit(const nf_data *data, const nf_options *options, nf_result **result,
                      nf_error *error);

/* Selects a bandwidth or a span without fitting.
 *
 * Facts: value, method, at_bound. Table "criterion": each candidate and its
 * score; no rows for a selector that has no criterion. */
NF_API nf_code nf_bandwidth(const nf_data *data, const nf_options *options, nf_result **result,
                            nf_error *error);

/* The weights ℓ for which each estimate is Σ ℓ y. Only a selector needs y.
 *
 * Table "targets": x, sum, first_moment, negative_mass, sum_of_squares,
 * effective_rows, bandwidth, count, status. Table "weights", a row per input
 * row: x, and weight with one column per target.
 *
 * Time and memory O(rows × targets). */
NF_API nf_code nf_prediction_weights(const nf_data *data, const nf_options *options,
                                     nf_result **result, nf_error *error);

/* The exact fit with the defaults and the statistics of loess (Cleveland, Grosse and Shyu 1992),
 * in one to four predictors. Its intervals make no allowance for bias; those of nf_fit do.
 *
 * Table "fit": estimate, [se, lower, upper]. Table "rows", on request: leverage, weight,
 * [pseudo_value]. Facts: rows, and with intervals or extras: trace, enp, one_delta, two_delta,
 * residual_scale, df, divisor_1 and so on.
 *
 * Time and memory as nf_fit. */
NF_API nf_code nf_loess(const nf_data *data, const nf_options *options, nf_result **result,
                        nf_error *error);

/* Each later group's curve against that of the group with the least label in `by`. Or, with a
 * `reference`, a curve against its own value there, for each group on its own. docs/shape.md has
 * the method of this and the next.
 *
 * Table "contrast", a row per compared group and target: [group,] x, estimate, se, lower, upper,
 * band_lower, band_upper, status. Table "coefficients", as in nf_fit. Facts: p_value, of no
 * difference anywhere; measure; baseline, that least label, or reference; rows, dropped, level.
 *
 * Time as nf_fit. */
NF_API nf_code nf_contrast(const nf_data *data, const nf_options *options, nf_result **result,
                           nf_error *error);

/* Tests of a curve's shape, the place of its peak, and its slope averaged over the rows.
 *
 * Table "shape", a row per response: p_value, p_flat, p_linear, p_increasing, p_decreasing, peak,
 * peak_lower, peak_upper, average_slope, average_slope_se, rows. Table "curve", for a plot of one
 * response: x, estimate, lower, upper.
 *
 * Time as nf_fit. */
NF_API nf_code nf_shape(const nf_data *data, const nf_options *options, nf_result **result,
                        nf_error *error);

/* The density of x, or its derivative, by local likelihood (Loader 1996). It takes no y. See
 * docs/density.md.
 *
 * Table "density", a row per target: x, estimate, [se, lower, upper, band_lower, band_upper,]
 * bandwidth, status. Facts: rows, dropped, degree, deriv, kernel, [lower_bound, upper_bound].
 *
 * Time O(rows + targets), and for many rows without a sort. */
NF_API nf_code nf_density(const nf_data *data, const nf_options *options, nf_result **result,
                          nf_error *error);

/* ---- Fitted models -----------------------------------------------------
 * A model keeps a copy of the data, with the sorted rows, the windows and the errors of its fit.
 * Any number of threads may predict from one at once. To store one, store its data and options. */

typedef struct nf_model nf_model;

/* As nf_fit, whose result it also gives unless `result` is NULL. */
NF_API nf_code nf_model_new(const nf_data *data, const nf_options *options, nf_model **model,
                            nf_result **result, nf_error *error);

/* False for plain estimates in a given window. nf_fit has nothing to choose there, and may save
 * the sort, so a model pays only for repeated predictions. */
NF_API bool nf_model_pays(const nf_data *data, const nf_options *options);

/* The result of nf_fit at other targets. The options may give at or grid, and change intervals,
 * level, extras, threads and the callbacks. With groups, every group has every target, unless
 * at_by gives each target one. The table "fit" then has a row for each target, in their order, and
 * is empty where the label is not of a fitted group.
 *
 * Time O(targets × log rows) for a curve's mean. It fits afresh for extras or prediction intervals
 * that the fit did not have, for any interval if it had none, and for each of several groups or
 * curves that has under 4,096 rows. */
NF_API nf_code nf_model_predict(const nf_model *model, const nf_options *options,
                                nf_result **result, nf_error *error);

/* The model's copy of the data, which lasts as long as it does. */
NF_API const nf_data *nf_model_data(const nf_model *model);

/* Accepts NULL. */
NF_API void nf_model_free(nf_model *model);

/* ---- Discontinuities --------------------------------------------------- */

/* The jump in derivative `deriv` of the mean of y at the cutoff, right minus left,
 * with robust bias-corrected inference (Calonico, Cattaneo and Titiunik 2014).
 * With a treatment column, it is that jump over the treatment's. See docs/rd.md.
 *
 * Table "effect", one row: estimate, se, corrected, robust_se, lower, upper, z,
 * p_value, conventional_lower, conventional_upper, bandwidth, bias_bandwidth, count.
 * The two bandwidths have a width of 2 (left, right) if each side has its own.
 * Table "sides", left then right: side, the limit of y as estimate, se, corrected
 * and robust_se, then bandwidth, bias_bandwidth, count, bias_count, rows, distinct[, clusters].
 * Table "stages", if fuzzy, the jumps of y and of the treatment: stage, estimate to
 * conventional_upper. Table "covariates", if any: coefficient[, treatment_coefficient].
 * Tables on request, with the columns of "effect": "sensitivity" (multiple), "balance" (a row for
 * each of data->balance), "placebo" (cutoff) and "donut" (radius). Table "density" is that of x on
 * each side. With bias = bounded, the estimates have a max_bias. With `by`, table "difference"
 * (chi_square, df, p_value) tests that the effects are equal.
 * For plots, in ascending x and with side as "left" or "right": table "bins" (side, x,
 * y, count) holds binned means and table "curves" (side, x, estimate) the two local fits.
 * Facts: design, cutoff, rows, dropped, degree, bias_degree, deriv, kernel, method,
 * variance, bias, level, [curvature, serial_correlation, variance_inflation, density_p_value,
 * balance_p_value, difference_p_value].
 *
 * Time and memory O(rows). */
NF_API nf_code nf_rd(const nf_data *data, const nf_options *options, nf_result **result,
                     nf_error *error);

/* ---- Seasons ----------------------------------------------------------- */

/* Splits y into a trend, a season for each `period` and a remainder, at any x. See docs/seasons.md.
 *
 * Table "rows": x, y, trend, [trend_lower, trend_upper,] seasonal with a column for each period,
 * remainder, slope, [slope_lower, slope_upper,] [weight,] and the trend's bandwidth and status.
 * Table "seasons": period, harmonics, seasonal_bandwidth. Facts: rows, dropped, form, [period].
 *
 * Time O(rows × harmonics) after a sort, and memory O(rows). */
NF_API nf_code nf_decompose(const nf_data *data, const nf_options *options, nf_result **result,
                            nf_error *error);

/* The classic STL (Cleveland, Cleveland, McRae and Terpenning 1990) of y alone, in even steps with
 * none missing, and MSTL if there are several periods. It needs `period` and `windows`, in rows; an
 * even window counts as the next odd one. Unless `jumps` are given, nothing is interpolated.
 *
 * Table "rows": trend, seasonal with a column for each period, remainder, weight.
 *
 * Time and memory O(rows), whatever the windows. */
NF_API nf_code nf_stl(const nf_data *data, const nf_options *options, nf_result **result,
                      nf_error *error);

/* ---- Theory ------------------------------------------------------------
 * docs/theory.md defines each table and column. */

/* The constants of a kernel, degree and derivative (Fan and Gijbels 1996), in the
 * interior, at `boundary` bandwidths from the left end, or where the data cover
 * the `support` in u. `data` is NULL.
 *
 * Table "moments": order, moment, squared_moment, equivalent_moment. Table
 * "matrix": order, and moment and inverse with a column per order. Table "kernels":
 * kernel, factor, [bandwidth,] efficiency. Table "equivalent": u, kernel, equivalent.
 * Facts: kernel, degree, deriv, lower, upper, bias_order, bias_constant, design_constant,
 * variance_constant, bandwidth_constant, relative_variance, negative_mass. */
NF_API nf_code nf_kernel_constants(const nf_data *data, const nf_options *options,
                                   nf_result **result, nf_error *error);

/* Called on the calling thread. A value that is not finite ends the call as an error. */
typedef double (*nf_function)(void *context, double x);

typedef struct nf_population {
    nf_function mean;
    nf_function density; /* of x, up to a constant factor */
    void *context;
} nf_population;

/* The fit that unlimited data would give, at a given bandwidth, with x in `support`.
 * It is within 1e-10 of the mean's size for piecewise smooth functions, or else
 * flagged as unconverged.
 *
 * Table "target", a row per target: x, target, status. */
NF_API nf_code nf_population_target(const nf_population *population, const nf_options *options,
                                    nf_result **result, nf_error *error);

/* The exact bias and variance of a fit with a given window, given the rows' x.
 * y holds the true mean at each row, `truth` what each target should estimate, and
 * `sigma` the noise's standard deviation (one, or one per row).
 *
 * Table "error", a row per target: x, expected, variance, [bias, mse,]
 * sum_of_squares, bandwidth, count, status. Time as nf_fit. */
NF_API nf_code nf_conditional_error(const nf_data *data, const nf_options *options,
                                    nf_result **result, nf_error *error);

/* A seeded Monte Carlo study of nf_fit, the same for any number of threads. `data` is NULL.
 *
 * Table "simulation", a row per target, degree, sample size and bandwidth: x, degree,
 * rows, bandwidth, bias, bias_error, population_bias, asymptotic_bias, the same four
 * for spread, [coverage, coverage_error,] samples, flagged. Table "slopes": x, degree,
 * quantity, slope, slope_error, population_slope, asymptotic_slope. */
NF_API nf_code nf_simulate(const nf_data *data, const nf_options *options, nf_result **result,
                           nf_error *error);

/* ---- Data in pieces ----------------------------------------------------
 * The fit of one response on one predictor, from rows that are never all in memory.
 * In each pass, add every row once, in any order and to any number of copies of
 * the accumulator; merge the copies; end the pass; and go on while another is asked
 * for. Given `at`, a given bandwidth and no intervals take one pass, a grid one more,
 * and a selector or intervals three. Hard windows add one, and so does a very short cycle.
 * docs/large-data.md has the method.
 *
 * With `by` in every chunk, each group is fitted on its own, and the result is stacked as that of
 * nf_fit is. Groups come in the order in which they were first added or merged.
 *
 * One thread uses an accumulator at a time. If a call fails half way, later calls are refused. */

typedef struct nf_accumulator nf_accumulator;

/* Takes the options of nf_fit, and refuses by name those that need all the rows. Lists are
 * copied; the callbacks and their context must outlive the accumulator. */
NF_API nf_code nf_accumulator_new(const nf_options *options, nf_accumulator **accumulator,
                                  nf_error *error);

/* Adds x, y, weights and by. An error counts its row within this chunk. */
NF_API nf_code nf_accumulator_add(nf_accumulator *accumulator, const nf_data *data,
                                  nf_error *error);

/* Adds the rows that `from` has had in this pass. Both began the pass in the same state. */
NF_API nf_code nf_accumulator_merge(nf_accumulator *into, const nf_accumulator *from,
                                    nf_error *error);

/* The same, for copies that each numbered their own groups from 0: group i of `from` is the group
 * labels.values[i] of `into`. After the first pass, no label may change. */
NF_API nf_code nf_accumulator_merge_as(nf_accumulator *into, const nf_accumulator *from,
                                       nf_list labels, nf_error *error);

/* Sets *again if all the rows are needed once more. */
NF_API nf_code nf_accumulator_end_pass(nf_accumulator *accumulator, bool *again, nf_error *error);

/* Whether a result can be had after the current pass, for rows that can be read only once. */
NF_API bool nf_accumulator_can_finish(const nf_accumulator *accumulator);

/* Ends the current pass if it has rows, and gives the result of nf_fit. Hard windows that
 * have not had their own pass are flagged NF_UNCONVERGED. A count stops at INT32_MAX. */
NF_API nf_code nf_accumulator_finish(nf_accumulator *accumulator, nf_result **result,
                                     nf_error *error);

/* Sets *size, and writes that many bytes if they fit: call it first with none. The bytes are
 * for transport, not storage: any other version refuses them. */
NF_API nf_code nf_accumulator_save(nf_accumulator *accumulator, void *bytes, size_t capacity,
                                   size_t *size, nf_error *error);

/* Of the options, which may be NULL, it takes only threads, instructions and the callbacks. */
NF_API nf_code nf_accumulator_load(const void *bytes, size_t size, const nf_options *options,
                                   nf_accumulator **accumulator, nf_error *error);

/* Accepts NULL. */
NF_API void nf_accumulator_free(nf_accumulator *accumulator);

#ifdef __cplusplus
}
#endif

#endif
