#include "smooth/table.h"

#include "base/sort.h"
#include "kernel/kernel.h"

/* The real columns in their order, each with the bits of `intervals` and `extras` that ask for it.
 */
enum { ALWAYS = -1, ANY_INTERVAL = NF_CONFIDENCE | NF_PREDICTION | NF_BAND };
#define COLUMN(name) #name, offsetof(nf_fit_columns, name)
static const struct real_column {
    const char *name;
    size_t offset;
    int intervals, extras;
} REAL_COLUMNS[NF_REAL_FIT_COLUMNS] = {
    {COLUMN(estimate), ALWAYS, 0},          {COLUMN(se), ANY_INTERVAL, NF_CORRECTED},
    {COLUMN(lower), ANY_INTERVAL, 0},       {COLUMN(upper), ANY_INTERVAL, 0},
    {COLUMN(pred_lower), NF_PREDICTION, 0}, {COLUMN(pred_upper), NF_PREDICTION, 0},
    {COLUMN(band_lower), NF_BAND, 0},       {COLUMN(band_upper), NF_BAND, 0},
    {COLUMN(corrected), 0, NF_CORRECTED},   {COLUMN(robust_se), 0, NF_CORRECTED},
    {COLUMN(bandwidth), ALWAYS, 0}};

static double **real_column(nf_fit_columns *columns, size_t index) {
    return (double **)((char *)columns + REAL_COLUMNS[index].offset);
}

double *nf_real_fit_column(const nf_fit_columns *columns, size_t index) {
    return *(double *const *)((const char *)columns + REAL_COLUMNS[index].offset);
}

nf_code nf_fit_columns_like(nf_run *run, nf_fit_columns like, size_t count,
                            nf_fit_columns *columns) {
    *columns = like;
    for (size_t i = 0; i < NF_COUNT(REAL_COLUMNS); i++)
        if (*real_column(columns, i))
            NF_NEW(run, *real_column(columns, i), count);
    NF_NEW(run, columns->count, count);
    NF_NEW(run, columns->status, count);
    return NF_OK;
}

nf_fit_columns nf_fit_columns_of(nf_fit_columns columns, const nf_targets *targets, size_t curve) {
    size_t start = curve * targets->listed;
    for (size_t i = 0; i < NF_COUNT(REAL_COLUMNS); i++)
        if (*real_column(&columns, i))
            *real_column(&columns, i) += start;
    columns.count += start;
    columns.status += start;
    return columns;
}

static void blank_missing_targets(nf_fit_columns columns, const nf_targets *targets) {
    for (size_t row = 0; row < targets->listed; row++) {
        if (!isnan(targets->given[row]))
            continue;
        for (size_t i = 0; i < NF_COUNT(REAL_COLUMNS); i++)
            if (*real_column(&columns, i))
                (*real_column(&columns, i))[row] = NAN;
        columns.count[row] = 0;
        columns.status[row] = NF_EMPTY;
    }
}

nf_code nf_add_estimate_columns(nf_run *run, nf_result *result, nf_table *table,
                                const nf_options *options, size_t width, size_t bandwidths,
                                nf_fit_columns *columns) {
    *columns = (nf_fit_columns){0};
    for (size_t i = 0; i < NF_COUNT(REAL_COLUMNS); i++) {
        const struct real_column *column = &REAL_COLUMNS[i];
        double **values = real_column(columns, i);
        if (column->intervals == ALWAYS || (column->intervals & options->intervals) ||
            (column->extras & options->extras))
            NF_TRY(nf_add_reals(run, result, table, column->name,
                                values == &columns->bandwidth ? bandwidths : width, values));
    }
    return NF_OK;
}

nf_code nf_add_fit_table(nf_run *run, nf_result *result, const nf_options *options,
                         const nf_targets *targets, size_t curves, nf_fit_columns *columns) {
    nf_table *table = NULL;
    NF_TRY(nf_add_table(run, result, "fit", targets->listed, &table));
    double *x;
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_gather(run, targets->given, NULL, targets->listed, x));
    NF_TRY(nf_add_estimate_columns(run, result, table, options, curves, curves, columns));
    NF_TRY(nf_add_integers(run, result, table, "count", curves, &columns->count));
    NF_TRY(nf_add_status(run, result, table, curves, &columns->status));
    for (size_t curve = 0; targets->count < targets->listed && curve < curves; curve++)
        blank_missing_targets(nf_fit_columns_of(*columns, targets, curve), targets);
    return NF_OK;
}

nf_code nf_add_row_table(nf_run *run, nf_result *result, size_t input_rows, size_t responses,
                         nf_row_columns *columns) {
    nf_table *table;
    NF_TRY(nf_add_table(run, result, "rows", input_rows, &table));
    NF_TRY(nf_add_blank_reals(run, result, table, "fitted", responses, &columns->fitted));
    NF_TRY(nf_add_blank_reals(run, result, table, "residual", responses, &columns->residual));
    return nf_add_blank_reals(run, result, table, "leverage", responses, &columns->leverage);
}

nf_code nf_add_row_facts(nf_run *run, nf_result *result, size_t input_rows, size_t kept_rows) {
    NF_TRY(nf_add_number(run, result, "rows", (double)kept_rows));
    return nf_add_number(run, result, "dropped", (double)(input_rows - kept_rows));
}

nf_code nf_add_fit_facts(nf_run *run, nf_result *result, const nf_options *options,
                         size_t input_rows, size_t kept_rows, int degree) {
    NF_TRY(nf_add_row_facts(run, result, input_rows, kept_rows));
    NF_TRY(degree == NF_DEGREE_AUTO ? nf_add_text(run, result, "degree", "auto")
                                    : nf_add_number(run, result, "degree", degree));
    NF_TRY(nf_add_number(run, result, "deriv", options->deriv));
    NF_TRY(nf_add_text(run, result, "kernel", NF_KERNEL_NAMES[options->kernel]));
    if (!isnan(options->bandwidth))
        NF_TRY(nf_add_number(run, result, "bandwidth", options->bandwidth));
    if (!isnan(options->span))
        NF_TRY(nf_add_number(run, result, "span", options->span));
    if (options->neighbors > 0)
        NF_TRY(nf_add_number(run, result, "neighbors", options->neighbors));
    if (options->robust > 0)
        NF_TRY(nf_add_number(run, result, "robust", options->robust));
    return NF_OK;
}
