/* Sets a study's measurements beside what theory expects of them. */
#include "theory/study.h"

#include "kernel/constants.h"
#include "theory/population.h"
#include "theory/slopes.h"

static double model_mean(void *model, double x) {
    return nf_model_mean(model, 0, x);
}

static double model_density(void *model, double x) {
    return nf_model_density(model, x);
}

static double model_deviation(void *model, double x) {
    return nf_model_deviation(model, x);
}

static nf_code expect_population(nf_run *run, const nf_study *study, nf_setting setting, double at,
                                 nf_finding *finding) {
    nf_true_model model = study->model;
    int deriv = study->fit_options.deriv;
    nf_population population = {model_mean, model_density, &model};
    nf_population_window window = {study->fit_options.kernel, at, setting.bandwidth, 0, 1};
    nf_population_fit fit;
    NF_TRY(
        nf_fit_population(run, &population, model_deviation, &window, setting.degree, deriv, &fit));
    double variance =
        fit.noise_variance + (model.design == NF_DESIGN_EVEN ? 0 : fit.design_variance);
    finding->bias.population = fit.target - nf_model_mean(&model, deriv, at);
    finding->spread.population = sqrt(variance / (double)setting.rows);
    return NF_OK;
}

static void expect_asymptotic(const nf_study *study, nf_setting setting, double at,
                              nf_finding *finding) {
    const nf_true_model *model = &study->model;
    int deriv = study->fit_options.deriv;
    double h = setting.bandwidth;
    nf_equivalent_kernel limit =
        nf_equivalent(study->fit_options.kernel, setting.degree, deriv, -at / h, (1 - at) / h);
    int r = limit.bias_order;
    double from_mean = limit.bias * nf_model_mean(model, r, at);
    double from_design = nf_design_bias(&limit) * nf_model_mean(model, r - 1, at) *
                         nf_model_density_slope(model, at);
    double rows_per_x = (double)setting.rows * nf_model_density(model, at);
    finding->bias.asymptotic = (from_mean + from_design) * pow(h, r - deriv);
    finding->spread.asymptotic =
        nf_model_deviation(model, at) * sqrt(limit.variance / (rows_per_x * pow(h, 2 * deriv + 1)));
}

static nf_code add_settings(nf_run *run, const nf_study *study, nf_result *result,
                            nf_table *table) {
    double *x, *bandwidth;
    int32_t *degree, *rows;
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_add_integers(run, result, table, "degree", 1, &degree));
    NF_TRY(nf_add_integers(run, result, table, "rows", 1, &rows));
    NF_TRY(nf_add_reals(run, result, table, "bandwidth", 1, &bandwidth));
    for (size_t row = 0; row < table->rows; row++) {
        nf_setting setting = nf_setting_at(study, row % nf_setting_count(study));
        x[row] = study->fit_options.at.values[row / nf_setting_count(study)];
        degree[row] = setting.degree;
        rows[row] = (int32_t)setting.rows;
        bandwidth[row] = setting.bandwidth;
    }
    return NF_OK;
}

static nf_code add_figures(nf_run *run, const nf_study *study, const nf_finding *findings,
                           nf_result *result, nf_table *table) {
    static const struct {
        const char *name;
        size_t offset;
    } COLUMNS[] = {
        {"bias", offsetof(nf_finding, bias.measured)},
        {"bias_error", offsetof(nf_finding, bias.error)},
        {"population_bias", offsetof(nf_finding, bias.population)},
        {"asymptotic_bias", offsetof(nf_finding, bias.asymptotic)},
        {"spread", offsetof(nf_finding, spread.measured)},
        {"spread_error", offsetof(nf_finding, spread.error)},
        {"population_spread", offsetof(nf_finding, spread.population)},
        {"asymptotic_spread", offsetof(nf_finding, spread.asymptotic)},
        {"coverage", offsetof(nf_finding, coverage.measured)},
        {"coverage_error", offsetof(nf_finding, coverage.error)},
    };
    for (size_t c = 0; c < NF_COUNT(COLUMNS); c++) {
        if (COLUMNS[c].offset >= offsetof(nf_finding, coverage) && !study->fit_options.intervals)
            break;
        double *values;
        NF_TRY(nf_add_reals(run, result, table, COLUMNS[c].name, 1, &values));
        for (size_t row = 0; row < table->rows; row++)
            values[row] = *(const double *)((const char *)&findings[row] + COLUMNS[c].offset);
    }
    return NF_OK;
}

static nf_code add_counts(nf_run *run, const nf_finding *findings, nf_result *result,
                          nf_table *table) {
    int32_t *samples, *flagged;
    size_t thin = 0;
    NF_TRY(nf_add_integers(run, result, table, "samples", 1, &samples));
    NF_TRY(nf_add_integers(run, result, table, "flagged", 1, &flagged));
    for (size_t row = 0; row < table->rows; row++) {
        samples[row] = findings[row].samples;
        flagged[row] = findings[row].flagged;
        thin += flagged[row] > 0;
    }
    if (!thin)
        return NF_OK;
    return nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                         "In %zu of %zu rows some samples had too thin a window (see the column "
                         "flagged), so their figures can be far from theory.",
                         thin, table->rows);
}

nf_code nf_run_study(nf_run *run, const nf_study *study, nf_result *result) {
    size_t settings = nf_setting_count(study), rows = settings * study->fit_options.at.count;
    nf_finding *findings;
    NF_NEW(run, findings, rows);
    for (size_t row = 0; row < rows; row++) {
        nf_setting setting = nf_setting_at(study, row % settings);
        double at = study->fit_options.at.values[row / settings];
        NF_TRY(expect_population(run, study, setting, at, &findings[row]));
        expect_asymptotic(study, setting, at, &findings[row]);
    }
    NF_TRY(nf_replicate(run, study, findings));

    nf_table *table;
    NF_TRY(nf_add_table(run, result, "simulation", rows, &table));
    NF_TRY(add_settings(run, study, result, table));
    NF_TRY(add_figures(run, study, findings, result, table));
    NF_TRY(add_counts(run, findings, result, table));
    return nf_add_slopes(run, study, findings, result);
}
