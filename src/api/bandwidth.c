#include "api/choice.h"
#include "api/curve_summary.h"
#include "api/units.h"
#include "smooth/robust.h"
#include "smooth/table.h"

#include <math.h>

static nf_code add_criterion(nf_run *run, nf_result *result, const nf_selection *selection,
                             size_t rows) {
    const nf_criterion_curve *curve = &selection->curve;
    bool by_span = selection->smoother.neighbors > 0;
    nf_table *table;
    double *value, *score, *trace;
    int32_t *widened;
    NF_TRY(nf_add_table(run, result, "criterion", curve->count, &table));
    NF_TRY(nf_add_reals(run, result, table, by_span ? "span" : "bandwidth", 1, &value));
    NF_TRY(nf_add_reals(run, result, table, "score", 1, &score));
    NF_TRY(nf_add_reals(run, result, table, "effective_df", 1, &trace));
    NF_TRY(nf_add_integers(run, result, table, "widened", 1, &widened));
    for (size_t i = 0; i < curve->count; i++) {
        const nf_candidate *candidate = &curve->candidates[i];
        value[i] = candidate->value / (by_span ? (double)rows : 1);
        score[i] = isinf(candidate->score) ? NAN : candidate->score;
        trace[i] = candidate->trace;
        widened[i] = (int32_t)candidate->widened;
    }
    return NF_OK;
}

static nf_code add_profile(nf_run *run, nf_result *result, const nf_profile *profile) {
    nf_table *table;
    double *x, *bandwidth;
    NF_TRY(nf_add_table(run, result, "profile", profile->count, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_add_reals(run, result, table, "bandwidth", 1, &bandwidth));
    for (size_t i = 0; i < profile->count; i++) {
        x[i] = profile->origin + profile->offset[i];
        bandwidth[i] = profile->value[i];
    }
    return NF_OK;
}

static nf_code choose(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    nf_sample sample;
    nf_choice choice;
    NF_TRY(nf_sample_to_choose_from(run, data, options, &sample));
    NF_TRY(nf_choose(run, data, options, &sample, 0, NULL, &choice));
    const nf_selection *selection = &choice.selection;
    NF_TRY(add_criterion(run, result, selection, sample.rows.n));
    if (selection->method == NF_AUTO)
        NF_TRY(add_profile(run, result, &selection->smoother.bandwidth));
    NF_TRY(nf_describe_selection(run, result, selection, "value"));
    nf_fact *value = result->facts + (nf_find_fact(result, "value") - result->facts);
    value->unit = selection->smoother.neighbors ? NF_UNIT_NONE : NF_UNIT_X_DISTANCE;
    nf_curve_summary about = {true, *selection, choice.model.correlation.dependence,
                              .clustered = choice.cluster != NULL};
    nf_summarise_correlation(&choice.model.correlation, &about);
    NF_TRY(nf_describe_relation(run, result, options, &about));
    return nf_add_fit_facts(run, result, options, data->rows, sample.rows.n,
                            selection->smoother.degree);
}

static nf_code select_only(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    /* The value has to mean the same window when it is given to a fit, which then has the usual
     * kernel and degree. */
    NF_TRY(nf_settle_degree(run, options));
    NF_TRY(nf_settle_smoothing(run, data, options));
    NF_TRY(nf_check_robust(run, data, options->robust));
    return nf_in_moderate_units(run, data, options, result, choose, NF_UNITS_OF_Y);
}

nf_code nf_bandwidth(const nf_data *data, const nf_options *options, nf_result **result,
                     nf_error *error) {
    return nf_call(NF_FOR_BANDWIDTH, select_only, data, options, result, error);
}
