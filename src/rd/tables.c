#include "rd/tables.h"

#include "base/distributions.h"
#include "base/folded.h"

#include <math.h>

/* A first stage is weak below the usual F of 10 (Staiger and Stock 1997). */
static const double LEAST_FIRST_STAGE_F = 10;

/* Below these, a side's standard error is itself too uncertain for a normal interval. */
enum { FEW_ROWS = 10, FEW_CLUSTERS = 10 };

static const char *const VALUE_NAMES[] = {
    "estimate", "se", "corrected", "robust_se",          "lower",
    "upper",    "z",  "p_value",   "conventional_lower", "conventional_upper"};
enum { BARE_COLUMNS = 4, ALL_COLUMNS = NF_COUNT(VALUE_NAMES) };

static double critical_value(const nf_rd_report *report) {
    return -nf_normal_quantile((1 - report->options->level) / 2);
}

/* Adds the first `columns` of VALUE_NAMES, and max_bias if there is a bound. */
static nf_code add_values(nf_run *run, const nf_rd_report *report, nf_table *table,
                          const nf_rd_value *values, size_t columns) {
    double *column[ALL_COLUMNS], *max_bias = NULL, critical = critical_value(report);
    bool corrected = nf_rd_corrects(report->options);
    for (size_t j = 0; j < columns; j++)
        NF_TRY(nf_add_reals(run, report->result, table, VALUE_NAMES[j], 1, &column[j]));
    if (report->options->bias == NF_BIAS_BOUNDED)
        NF_TRY(nf_add_reals(run, report->result, table, "max_bias", 1, &max_bias));
    for (size_t i = 0; i < table->rows; i++) {
        nf_rd_value value = values[i];
        double center = corrected ? value.corrected : value.estimate;
        double se = corrected ? value.robust_se : value.se, z = center / se;
        double reach = critical * se, p_value = 2 * nf_normal_tail(fabs(z));
        if (max_bias)
            max_bias[i] = value.max_bias;
        if (value.max_bias > 0) {
            nf_folded level = nf_folded_at(report->options->level);
            reach = nf_folded_reach(&level, se, value.max_bias);
            p_value = nf_folded_tail(fabs(center), se, value.max_bias);
        }
        double cells[ALL_COLUMNS] = {value.estimate,
                                     value.se,
                                     value.corrected,
                                     value.robust_se,
                                     center - reach,
                                     center + reach,
                                     z,
                                     p_value,
                                     value.estimate - critical * value.se,
                                     value.estimate + critical * value.se};
        for (size_t j = 0; j < columns; j++)
            column[j][i] = cells[j];
    }
    return NF_OK;
}

static size_t rows_within(const nf_rd_design *design, nf_side side, const double *bandwidths) {
    return nf_range_size(nf_rd_window(design, side, bandwidths[side]));
}

nf_rd_row nf_rd_row_of(const nf_rd_design *design, const nf_rd_estimate *estimate) {
    const double *main = estimate->bandwidths.main;
    return (nf_rd_row){estimate->effect, estimate->bandwidths,
                       rows_within(design, NF_LEFT, main) + rows_within(design, NF_RIGHT, main)};
}

static bool has_bandwidths_per_side(const nf_options *options) {
    int method = options->rd_selector % NF_CERRD;
    return method == NF_MSETWO || method == NF_MSECOMB2 || options->bandwidths.count > 1 ||
           options->bias_bandwidth.count > 1;
}

nf_code nf_rd_add_rows(nf_run *run, const nf_rd_report *report, nf_table *table,
                       const nf_rd_row *rows) {
    size_t width = has_bandwidths_per_side(report->options) ? NF_SIDES : 1;
    nf_rd_value *effects;
    double *bandwidth, *bias_bandwidth;
    int32_t *count;
    NF_NEW(run, effects, table->rows);
    for (size_t i = 0; i < table->rows; i++)
        effects[i] = rows[i].effect;
    NF_TRY(add_values(run, report, table, effects, ALL_COLUMNS));
    NF_TRY(nf_add_reals(run, report->result, table, "bandwidth", width, &bandwidth));
    NF_TRY(nf_add_reals(run, report->result, table, "bias_bandwidth", width, &bias_bandwidth));
    NF_TRY(nf_add_integers(run, report->result, table, "count", 1, &count));
    for (size_t i = 0; i < table->rows; i++) {
        for (size_t side = 0; side < width; side++) {
            bandwidth[side * table->rows + i] = rows[i].bandwidths.main[side];
            bias_bandwidth[side * table->rows + i] = rows[i].bandwidths.bias[side];
        }
        count[i] = (int32_t)rows[i].count;
    }
    return NF_OK;
}

static nf_code add_side_counts(nf_run *run, const nf_rd_report *report, nf_table *table,
                               const nf_rd_estimate *estimate) {
    static const char *const NAMES[] = {"count", "bias_count", "rows", "distinct", "clusters"};
    const nf_rd_design *design = report->design;
    size_t columns = NF_COUNT(NAMES) - !design->cluster;
    int32_t *column[NF_COUNT(NAMES)];
    for (size_t j = 0; j < columns; j++)
        NF_TRY(nf_add_integers(run, report->result, table, NAMES[j], 1, &column[j]));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        size_t count = rows_within(design, side, estimate->bandwidths.main), clusters = 0;
        if (design->cluster)
            NF_TRY(nf_rd_count_clusters(run, design, estimate->fit[side].rows, &clusters));
        size_t cells[] = {count, rows_within(design, side, estimate->bandwidths.bias),
                          nf_range_size(design->rows[side]), design->distinct[side], clusters};
        for (size_t j = 0; j < columns; j++)
            column[j][side] = (int32_t)cells[j];
        if (count < FEW_ROWS || (design->cluster && clusters < FEW_CLUSTERS))
            NF_TRY(nf_add_notice(run, report->result, NF_NOTICE_THIN_DATA,
                                 "the %s side's fit rests on only %zu %s, so the interval may be "
                                 "too short",
                                 NF_SIDE_NAMES[side], count < FEW_ROWS ? count : clusters,
                                 count < FEW_ROWS ? "rows" : "clusters"));
    }
    return NF_OK;
}

static nf_code add_sides(nf_run *run, const nf_rd_report *report, const nf_rd_estimate *estimate) {
    nf_table *table;
    const char **names;
    double *bandwidth, *bias_bandwidth;
    NF_TRY(nf_add_table(run, report->result, "sides", NF_SIDES, &table));
    NF_TRY(nf_add_texts(run, report->result, table, "side", &names));
    NF_TRY(add_values(run, report, table, estimate->limit, BARE_COLUMNS));
    NF_TRY(nf_add_reals(run, report->result, table, "bandwidth", 1, &bandwidth));
    NF_TRY(nf_add_reals(run, report->result, table, "bias_bandwidth", 1, &bias_bandwidth));
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        names[side] = NF_SIDE_NAMES[side];
        bandwidth[side] = estimate->bandwidths.main[side];
        bias_bandwidth[side] = estimate->bandwidths.bias[side];
    }
    return add_side_counts(run, report, table, estimate);
}

static nf_code add_stages(nf_run *run, const nf_rd_report *report, const nf_rd_estimate *estimate) {
    nf_table *table;
    const char **names;
    NF_TRY(nf_add_table(run, report->result, "stages", 2, &table));
    NF_TRY(nf_add_texts(run, report->result, table, "stage", &names));
    names[0] = "outcome";
    names[1] = "treatment";
    NF_TRY(add_values(run, report, table, estimate->jump, ALL_COLUMNS));
    double strength = pow(estimate->jump[1].corrected / estimate->jump[1].robust_se, 2);
    if (strength < LEAST_FIRST_STAGE_F)
        NF_TRY(nf_add_notice(run, report->result, NF_NOTICE_WEAK_TREATMENT,
                             "the treatment changes only weakly at the cutoff (F = %.2g), so the "
                             "effect and its interval are unreliable",
                             strength));
    return NF_OK;
}

static nf_code add_covariates(nf_run *run, const nf_rd_report *report, const double *slope) {
    static const char *const NAMES[] = {"coefficient", "treatment_coefficient"};
    nf_table *table;
    NF_TRY(nf_add_table(run, report->result, "covariates", report->design->covariates, &table));
    for (size_t outcome = 0; outcome < NF_MIN(report->design->outcomes, NF_COUNT(NAMES));
         outcome++) {
        double *column;
        NF_TRY(nf_add_reals(run, report->result, table, NAMES[outcome], 1, &column));
        for (size_t j = 0; j < table->rows; j++)
            column[j] = slope[outcome * table->rows + j];
    }
    size_t unused = 0, first = 0;
    for (size_t j = 0; j < table->rows; j++)
        if (isnan(slope[j]) && !unused++)
            first = j + 1;
    if (unused)
        NF_TRY(nf_add_notice(run, report->result, NF_NOTICE_UNUSED_COVARIATES,
                             "%zu of the covariates, from number %zu on, went unused: near the "
                             "cutoff, x and the earlier covariates determine them",
                             unused, first));
    return NF_OK;
}

nf_code nf_rd_add_tables(nf_run *run, const nf_rd_report *report, const nf_rd_estimate *estimate) {
    const nf_rd_value *effect = &estimate->effect;
    nf_table *table;
    NF_TRY(nf_add_table(run, report->result, "effect", 1, &table));
    nf_rd_row row = nf_rd_row_of(report->design, estimate);
    NF_TRY(nf_rd_add_rows(run, report, table, &row));
    if (fabs(effect->estimate - effect->corrected) > critical_value(report) * effect->robust_se)
        NF_TRY(nf_add_notice(run, report->result, NF_NOTICE_OVERSMOOTHED,
                             "the estimate's bias is so large that it lies outside the interval: "
                             "use a narrower bandwidth"));
    NF_TRY(add_sides(run, report, estimate));
    if (report->design->outcomes > 1)
        NF_TRY(add_stages(run, report, estimate));
    if (report->design->covariates)
        NF_TRY(add_covariates(run, report, estimate->adjustment.slope));
    return NF_OK;
}
