#include "rd/checks.h"

#include <math.h>

#include "base/sort.h"
#include "rd/analysis.h"
#include "rd/joint.h"
#include "smooth/sample.h"

static const double MULTIPLES[] = {0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2};
/* Unless they are given, donuts have these shares of the bandwidth as their radii, and placebo
 * cutoffs are the quartiles of each side. */
static const double DONUT_SHARES[] = {0.025, 0.05, 0.1, 0.2};
enum { QUARTILES = 3 };

static const double NANOSECONDS_PER_ROW = 50;

typedef struct check check;
typedef nf_code (*row_maker)(nf_run *run, const check *self, size_t index, nf_rd_row *row);

struct check {
    const char *name;
    row_maker make;
    nf_list settings; /* one for each row */
    const nf_rd_report *report;
    const nf_data *data;
    const nf_rd_estimate *estimate;
    nf_rd_influence *influences;
    nf_rd_row *rows;
    nf_error *failures; /* with no message where there is a result */
};

static nf_code make_row(nf_run *worker, void *job, size_t index) {
    const check *self = job;
    const nf_block *mark = nf_mark(worker);
    self->rows[index] = (nf_rd_row){{NAN, NAN, NAN, NAN, NAN}, {{NAN, NAN}, {NAN, NAN}}, 0};
    self->failures[index] = (nf_error){0};
    nf_code code = self->make(worker, self, index, &self->rows[index]);
    nf_release(worker, mark);
    if (code != NF_BAD_DATA || worker->error.row)
        return code;
    self->failures[index] = worker->error;
    return NF_OK;
}

/* `setting` names the column of the settings, unless it is NULL. */
static nf_code tabulate(nf_run *run, check *self, const char *setting) {
    size_t count = self->settings.count;
    nf_table *table;
    double *column;
    NF_NEW(run, self->rows, count);
    NF_NEW(run, self->failures, count);
    double nanoseconds = NANOSECONDS_PER_ROW * (double)self->report->design->n * (double)count;
    NF_TRY(nf_parallel(run, count, nanoseconds, make_row, self));
    NF_TRY(nf_add_table(run, self->report->result, self->name, count, &table));
    if (setting) {
        NF_TRY(nf_add_reals(run, self->report->result, table, setting, 1, &column));
        for (size_t i = 0; i < count; i++)
            column[i] = self->settings.values[i];
    }
    return nf_rd_add_rows(run, self->report, table, self->rows);
}

static nf_code explain_failures(nf_run *run, const check *self) {
    size_t failed = 0, first = 0;
    for (size_t i = 0; i < self->settings.count; i++)
        if (self->failures[i].message[0] && !failed++)
            first = i;
    if (!failed)
        return NF_OK;
    return nf_add_notice(run, self->report->result, NF_NOTICE_THIN_DATA,
                         "%s has no result in %zu of its %zu rows; in number %zu, %s", self->name,
                         failed, self->settings.count, first + 1, self->failures[first].message);
}

/* ---- Other bandwidths ---- */

static nf_code at_multiple(nf_run *run, const check *self, size_t index, nf_rd_row *row) {
    const nf_rd_design *design = self->report->design;
    nf_rd_estimate estimate = {.bandwidths = self->estimate->bandwidths, .effect = row->effect};
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        estimate.bandwidths.main[side] *= MULTIPLES[index];
        estimate.bandwidths.bias[side] *= MULTIPLES[index];
    }
    *row = nf_rd_row_of(design, &estimate);
    NF_TRY(nf_rd_estimate_as_asked(run, design, self->report->options, estimate.bandwidths,
                                   &estimate));
    row->effect = estimate.effect;
    return NF_OK;
}

static nf_code add_sensitivity(nf_run *run, check self) {
    self.name = "sensitivity", self.make = at_multiple;
    self.settings = (nf_list){MULTIPLES, NF_COUNT(MULTIPLES)};
    return tabulate(run, &self, "multiple");
}

/* ---- Other outcomes ---- */

/* A sharp design for the jump in one column, over the rows that have it. `kept` gets those, or NULL
 * if all do. */
static nf_code design_for(nf_run *run, const check *self, size_t index, nf_rd_design *design,
                          const uint32_t **kept) {
    const nf_rd_design *whole = self->report->design;
    const double *input = self->data->balance + index * self->data->rows;
    double *values;
    uint32_t *rows;
    size_t count = 0;
    NF_NEW(run, values, whole->n);
    NF_NEW(run, rows, whole->n);
    NF_TRY(nf_gather(run, input, whole->source, whole->n, values));
    for (size_t i = 0; i < whole->n; i++) {
        NF_TRY(
            nf_check_value(run, "balance", values[i], false, whole->source ? whole->source[i] : i));
        rows[count] = (uint32_t)i;
        count += !isnan(values[i]);
    }
    *design = *whole;
    NF_NEW(run, design->columns, 1);
    design->columns[0] = values, design->outcomes = 1, design->covariates = 0;
    design->serial[NF_OF_Y] = design->serial[NF_OF_EFFECT] = NULL;
    *kept = count < whole->n ? rows : NULL;
    return *kept ? nf_rd_take_rows(run, design, rows, count) : NF_OK;
}

static nf_code of_covariate(nf_run *run, const check *self, size_t index, nf_rd_row *row) {
    nf_rd_design design;
    nf_rd_estimate estimate;
    const uint32_t *kept;
    const nf_rd_serial *serial;
    NF_TRY(design_for(run, self, index, &design, &kept));
    nf_options options = *self->report->options;
    options.curvature = NAN; /* a given one is in the units of y */
    NF_TRY(nf_rd_analyse(run, &design, &options, NULL, &estimate, &serial));
    *row = nf_rd_row_of(&design, &estimate);
    bool corrected = nf_rd_corrects(&options);
    nf_rd_influence *influence = &self->influences[index];
    influence->value = corrected ? estimate.effect.corrected : estimate.effect.estimate;
    influence->se = corrected ? estimate.effect.robust_se : estimate.effect.se;
    return nf_rd_trace_influence(run, &design, &estimate, corrected, kept, influence);
}

/* Bonferroni's, since biases that are only bounded have no joint distribution. */
static double least_p_value(const check *self) {
    const double *p_value =
        nf_column_values(nf_find_table(self->report->result, self->name), "p_value");
    double least = NAN, count = 0;
    for (size_t j = 0; j < self->settings.count; j++)
        least = fmin(least, p_value[j]), count += !isnan(p_value[j]);
    return count * least > 1 ? 1 : count * least;
}

static nf_code add_balance(nf_run *run, check self) {
    const nf_rd_design *design = self.report->design;
    size_t count = NF_MAX(self.data->balance_count, 1);
    self.name = "balance", self.make = of_covariate, self.settings.count = count;
    NF_NEW(run, self.influences, count);
    for (size_t j = 0; j < count; j++) {
        self.influences[j] = (nf_rd_influence){.value = NAN, .se = NAN};
        NF_NEW(run, self.influences[j].scores, design->cluster ? design->clusters : design->n);
    }
    NF_TRY(tabulate(run, &self, NULL));
    nf_rd_test test;
    if (self.report->options->bias == NF_BIAS_BOUNDED)
        test.p_value = least_p_value(&self);
    else
        NF_TRY(nf_rd_test_zero(run, self.influences, count, &test));
    NF_TRY(nf_add_number(run, self.report->result, "balance_p_value", test.p_value));
    return explain_failures(run, &self);
}

/* ---- Other cutoffs ---- */

static nf_code estimate_row(nf_run *run, const check *self, const nf_rd_design *design,
                            nf_rd_row *row) {
    nf_rd_estimate estimate;
    NF_TRY(nf_rd_select_and_estimate(run, design, self->report->options, NULL, &estimate));
    *row = nf_rd_row_of(design, &estimate);
    return NF_OK;
}

/* The treatment does not jump there, so it is the jump in y alone. */
static nf_code at_placebo(nf_run *run, const check *self, size_t index, nf_rd_row *row) {
    const nf_rd_design *whole = self->report->design;
    nf_rd_design design = *whole;
    design.cutoff = self->settings.values[index], design.outcomes = 1;
    design.serial[NF_OF_EFFECT] = design.serial[NF_OF_Y];
    NF_NEW(run, design.columns, 1 + design.covariates);
    for (size_t j = 0; j <= design.covariates; j++)
        design.columns[j] = whole->columns[j ? j + whole->outcomes - 1 : 0];
    nf_range rows = whole->rows[design.cutoff < whole->cutoff ? NF_LEFT : NF_RIGHT];
    size_t split =
        rows.begin + nf_count_below(design.x + rows.begin, nf_range_size(rows), design.cutoff);
    NF_TRY(nf_rd_narrow(run, &design, (nf_range){rows.begin, split}, (nf_range){split, rows.end}));
    return estimate_row(run, self, &design, row);
}

static nf_code add_placebos(nf_run *run, check self) {
    const nf_rd_design *design = self.report->design;
    double quartiles[NF_SIDES * QUARTILES];
    size_t count = 0;
    for (const nf_range *rows = design->rows; rows < design->rows + NF_SIDES; rows++) {
        double last = design->x[rows->begin];
        for (size_t k = 1; k <= QUARTILES; k++) {
            double x = design->x[rows->begin + k * nf_range_size(*rows) / (QUARTILES + 1)];
            if (x > last)
                quartiles[count++] = last = x;
        }
    }
    nf_list given = self.report->options->placebos;
    self.name = "placebo", self.make = at_placebo;
    self.settings = given.count ? given : (nf_list){quartiles, count};
    NF_TRY(tabulate(run, &self, "cutoff"));
    return explain_failures(run, &self);
}

/* ---- Without the nearest rows ---- */

static nf_code with_hole(nf_run *run, const check *self, size_t index, nf_rd_row *row) {
    nf_rd_design design = *self->report->design;
    double radius = self->settings.values[index];
    nf_range left = design.rows[NF_LEFT], right = design.rows[NF_RIGHT];
    /* A triangular window is open, as the hole is. */
    design.kernel = NF_TRIANGULAR;
    left.end = nf_rd_window(&design, NF_LEFT, radius).begin;
    right.begin = nf_rd_window(&design, NF_RIGHT, radius).end;
    design.kernel = self->report->design->kernel;
    NF_TRY(nf_rd_narrow(run, &design, left, right));
    return estimate_row(run, self, &design, row);
}

static nf_code add_donuts(nf_run *run, check self) {
    const double *main = self.estimate->bandwidths.main;
    double radii[NF_COUNT(DONUT_SHARES)];
    for (size_t i = 0; i < NF_COUNT(radii); i++)
        radii[i] = DONUT_SHARES[i] * fmin(main[NF_LEFT], main[NF_RIGHT]);
    nf_list given = self.report->options->donuts;
    self.name = "donut", self.make = with_hole;
    self.settings = given.count ? given : (nf_list){radii, NF_COUNT(radii)};
    NF_TRY(tabulate(run, &self, "radius"));
    return explain_failures(run, &self);
}

nf_code nf_rd_add_checks(nf_run *run, const nf_rd_report *report, const nf_data *data,
                         const nf_rd_estimate *estimate) {
    const nf_options *options = report->options;
    check each = {.report = report, .data = data, .estimate = estimate};
    run->stage = "checking the design";
    if (data->balance)
        NF_TRY(add_balance(run, each));
    if (options->placebo == 1 || options->placebos.count)
        NF_TRY(add_placebos(run, each));
    if (options->donut == 1 || options->donuts.count)
        NF_TRY(add_donuts(run, each));
    return options->sensitivity == 1 ? add_sensitivity(run, each) : NF_OK;
}
