/* The density of x. */
#include <math.h>

#include "api/call.h"
#include "base/sort.h"
#include "density/covariance.h"
#include "density/evaluate.h"
#include "density/steps.h"
#include "kernel/kernel.h"
#include "select/window.h"
#include "smoother/widen.h"

typedef struct density {
    const nf_data *data;
    const nf_options *options;
    nf_circle circle;
    nf_density_study study;
    nf_density_mass mass;
    size_t kept;
} density;

static nf_code settle(nf_run *run, const nf_data *data, nf_options *options) {
    static const double NO_BOUNDS[] = {NAN, NAN};
    /* A given window may hold too few rows for a parabola. */
    if (options->degree == NF_UNSET && isnan(options->bandwidth))
        options->degree = options->deriv == 2 && options->bias != NF_BIAS_CORRECTED ? 3 : 2;
    if (options->degree == NF_UNSET)
        options->degree = NF_MAX(options->deriv, 1);
    options->kernel = options->kernel == NF_UNSET ? NF_AUTO_KERNEL : options->kernel;
    NF_TRY(nf_settle_smoothing(run, data, options));
    options->bias = options->bias == NF_UNSET ? NF_BIAS_AUTO : options->bias;
    if (options->degree + (options->bias == NF_BIAS_CORRECTED) > NF_MOST_DENSITY_DEGREE)
        return nf_fail(run, NF_BAD_OPTION, "with bias=corrected, a density's degree is at most 2");
    if (!options->bounds.count)
        options->bounds = (nf_list){NO_BOUNDS, 2};
    const double *bounds = options->bounds.values;
    if (options->bounds.count != 2 || bounds[0] >= bounds[1] || bounds[0] == INFINITY ||
        bounds[1] == -INFINITY)
        return nf_fail(
            run, NF_BAD_OPTION,
            "bounds are two numbers, the lower and then the upper; either may be missing");
    double widest = options->period / 2 / nf_practical_reach((nf_kernel)options->kernel);
    if (options->bandwidth > widest)
        return nf_fail(run, NF_BAD_OPTION,
                       "with this period and kernel, the bandwidth is at most %g", widest);
    return NF_OK;
}

/* The rows twice over, so that no window on the turn in the middle meets an end. */
static nf_code unroll_rows(nf_run *run, density *self, nf_data *rows) {
    double period = self->options->period;
    nf_unrolled line;
    NF_TRY(nf_cut_circle(run, rows, period, &self->circle, &self->kept));
    NF_TRY(
        nf_unroll(run, (nf_list){rows->x, rows->rows}, period, -period / 2, 1.5 * period, &line));
    nf_sample copies = {{.n = line.count}, line.source, rows->rows};
    rows->x = line.x, rows->rows = line.count;
    return nf_sample_column(run, &copies, rows->weights, &rows->weights);
}

static nf_code lay_targets(nf_run *run, const density *self, nf_list *targets) {
    /* Enough for the trapezoid rule, and for the eye. */
    static const double TARGETS_PER_BANDWIDTH = 8;
    const nf_options *options = self->options;
    *targets = options->at_data > 0 ? (nf_list){self->data->x, self->data->rows} : options->at;
    if (targets->count)
        return NF_OK;
    double span[] = {self->mass.from, self->mass.to}, *places;
    for (int side = 0; side < 2; side++)
        if (isfinite(options->bounds.values[side]) || self->study.ends[side].sharp)
            span[side] = isfinite(options->bounds.values[side]) ? options->bounds.values[side]
                                                                : self->study.ends[side].bound;
    nf_step_rule grid = {span[0], span[1], NF_DEFAULT_GRID, .per_bandwidth = TARGETS_PER_BANDWIDTH};
    if (self->study.period)
        grid.from = self->circle.origin, grid.to = grid.from + self->study.period;
    if (options->grid > 0) {
        targets->count = (size_t)options->grid;
        NF_NEW(run, places, targets->count);
        nf_fill_grid(grid.from, grid.to, targets->count, places);
    } else {
        grid.circle = self->study.period ? &self->circle : NULL;
        NF_TRY(nf_density_steps(run, &self->study, grid, &places, &targets->count));
    }
    targets->values = places;
    return NF_OK;
}

static nf_code add_table(nf_run *run, nf_result *result, const density *self) {
    nf_list targets;
    NF_TRY(lay_targets(run, self, &targets));
    nf_table *table;
    nf_fit_columns columns;
    double *x;
    NF_TRY(nf_add_table(run, result, "density", targets.count, &table));
    NF_TRY(nf_add_reals(run, result, table, "x", 1, &x));
    NF_TRY(nf_gather(run, targets.values, NULL, targets.count, x));
    NF_TRY(nf_add_estimate_columns(run, result, table, self->options, 1, 1, &columns));
    NF_TRY(nf_add_status(run, result, table, 1, &columns.status));
    if (self->study.period) {
        NF_NEW(run, x, targets.count);
        for (size_t i = 0; i < targets.count; i++)
            x[i] = nf_phase_of(&self->circle, targets.values[i]);
    }
    nf_density_job job = {&self->study, self->mass.total, (nf_bias)self->options->bias,
                          self->options->level};
    run->stage = "fitting";
    NF_TRY(nf_density_anywhere(run, &job, (nf_list){x, targets.count}, &columns));
    if (self->options->correlations)
        NF_TRY(nf_correlate_density(run, &self->study, targets, result));
    return nf_add_flag_summary(run, result, columns.status, targets.count);
}

static nf_code add_facts(nf_run *run, nf_result *result, const density *self) {
    static const char *const BOUNDS[] = {"lower_bound", "upper_bound"};
    const nf_density_study *study = &self->study;
    const nf_options *options = self->options;
    NF_TRY(
        nf_add_fit_facts(run, result, options, self->data->rows, self->kept, study->window.degree));
    if (study->period)
        NF_TRY(nf_add_number(run, result, "period", study->period));
    for (int side = 0; side < 2; side++)
        if (isfinite(options->bounds.values[side]) ||
            study->ends[side].bound == study->ends[side].modelled)
            NF_TRY(nf_add_number(run, result, BOUNDS[side], study->ends[side].bound));
    if (!options->intervals)
        return NF_OK;
    NF_TRY(nf_add_number(run, result, "level", options->level));
    return nf_add_text(run, result, "bias", NF_BIAS_NAMES[options->bias]);
}

static nf_code add_notices(nf_run *run, nf_result *result, const density *self) {
    static const double FEW_ROWS = 20, NOTABLE_ATOM = 0.01;
    const nf_density_study *study = &self->study;
    const nf_clumps *clumps = &study->clumps;
    double turns = study->period ? 2 : 1;
    double effective_rows = clumps->weight * clumps->weight / clumps->squared_weight / turns;
    if (effective_rows < FEW_ROWS)
        NF_TRY(nf_add_notice(run, result, NF_NOTICE_THIN_DATA,
                             "the equal of %.0f rows says little of a density's shape",
                             effective_rows));
    if (study->rounding.atom < NOTABLE_ATOM)
        return NF_OK;
    return nf_add_notice(
        run, result, NF_NOTICE_MASS_POINTS,
        "%.2g%% of the rows share one value of x, which has no density: the height "
        "of its peak says nothing",
        100 * turns * study->rounding.atom);
}

static nf_code compute_density(nf_run *run, nf_data *data, nf_options *options, nf_result *result) {
    NF_TRY(settle(run, data, options));
    density self = {.data = data, .options = options};
    nf_data rows = *data;
    if (!isnan(options->period))
        NF_TRY(unroll_rows(run, &self, &rows));
    NF_TRY(nf_study_density(run, &rows, options, &self.study));
    self.kept = self.study.period ? self.kept : (size_t)self.study.clumps.rows;
    NF_TRY(nf_integrate_density(run, &self.study, &self.mass));
    NF_TRY(add_facts(run, result, &self));
    NF_TRY(add_notices(run, result, &self));
    return add_table(run, result, &self);
}

nf_code nf_density(const nf_data *data, const nf_options *options, nf_result **result,
                   nf_error *error) {
    return nf_call(NF_FOR_DENSITY, compute_density, data, options, result, error);
}
