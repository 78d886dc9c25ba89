#include "rd/design.h"

#include "base/sort.h"
#include "errors/groups.h"
#include "kernel/kernel.h"
#include "smooth/sample.h"

#include <float.h>
#include <math.h>
#include <string.h>

const char *const NF_SIDE_NAMES[NF_SIDES] = {"left", "right"};

static nf_code gather_columns(nf_run *run, const nf_data *data, const nf_sample *sample,
                              nf_rd_design *design) {
    NF_NEW(run, design->columns, design->outcomes + design->covariates);
    design->columns[0] = sample->rows.y;
    if (data->treatment)
        NF_TRY(nf_sample_column(run, sample, data->treatment, &design->columns[1]));
    for (size_t j = 0; j < design->covariates; j++)
        NF_TRY(nf_sample_column(run, sample, data->covariates + j * data->rows,
                                &design->columns[design->outcomes + j]));
    NF_TRY(nf_sample_column(run, sample, data->time, &design->time));
    for (size_t set = 0; set < design->absorbed; set++)
        NF_TRY(
            nf_sample_column(run, sample, data->absorb + set * data->rows, &design->levels[set]));
    if (!data->cluster)
        return NF_OK;
    const double *labels;
    nf_groups groups;
    NF_TRY(nf_sample_column(run, sample, data->cluster, &labels));
    NF_TRY(nf_groups_find(run, labels, design->n, &groups));
    design->cluster = groups.of;
    design->clusters = groups.count;
    return NF_OK;
}

static nf_variance residuals_for(const nf_data *data, const nf_options *options) {
    if (options->variance != NF_UNSET && options->variance != NF_HAC)
        return (nf_variance)options->variance;
    return data->cluster ? NF_HC1 : NF_NN;
}

nf_code nf_rd_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                      nf_rd_design *design) {
    nf_sample sample;
    nf_data needed = *data;
    needed.balance = NULL; /* a row that lacks one of these still serves the estimate */
    NF_TRY(nf_sample_prepare(run, &needed, &sample));
    size_t n = sample.rows.n, split = nf_count_below(sample.rows.x, n, options->cutoff);
    *design = (nf_rd_design){.n = n,
                             .x = sample.rows.x,
                             .w = sample.rows.w,
                             .outcomes = data->treatment ? 2 : 1,
                             .covariates = data->covariates ? data->covariate_count : 0,
                             .absorbed = data->absorb_count,
                             .enlargement = 1,
                             .source = sample.source,
                             .cutoff = options->cutoff,
                             .rows = {{0, split}, {split, n}},
                             .kernel = (nf_kernel)options->kernel,
                             .variance = residuals_for(data, options),
                             .degree = options->degree,
                             .bias_degree = options->bias_degree,
                             .deriv = options->deriv};
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        design->distinct[side] = nf_rd_count_distinct(design, design->rows[side], n);
        if (!design->distinct[side])
            return nf_fail_as(
                run, NF_BAD_DATA, NF_CAUSE_RANGE,
                "no rows lie to the %s of the cutoff %.15g: x runs from %.15g to %.15g",
                NF_SIDE_NAMES[side], design->cutoff, design->x[0], design->x[n - 1]);
    }
    return gather_columns(run, data, &sample, design);
}

nf_code nf_rd_narrow(nf_run *run, nf_rd_design *design, nf_range left, nf_range right) {
    design->rows[NF_LEFT] = left, design->rows[NF_RIGHT] = right;
    for (nf_side side = NF_LEFT; side <= NF_RIGHT; side++) {
        design->distinct[side] = nf_rd_count_distinct(design, design->rows[side], design->n);
        if (!design->distinct[side])
            return nf_fail(run, NF_BAD_DATA, "no rows remain to the %s of the cutoff",
                           NF_SIDE_NAMES[side]);
    }
    return NF_OK;
}

static nf_code take(nf_run *run, const double **column, const uint32_t *rows, size_t count) {
    if (!*column)
        return NF_OK;
    double *taken;
    NF_NEW(run, taken, count);
    NF_TRY(nf_gather(run, *column, rows, count, taken));
    *column = taken;
    return NF_OK;
}

nf_code nf_rd_take_rows(nf_run *run, nf_rd_design *design, const uint32_t *rows, size_t count) {
    const double **columns = design->columns;
    NF_NEW(run, design->columns, design->outcomes + design->covariates);
    for (size_t j = 0; j < design->outcomes + design->covariates; j++) {
        design->columns[j] = columns[j];
        NF_TRY(take(run, &design->columns[j], rows, count));
    }
    NF_TRY(take(run, &design->x, rows, count));
    NF_TRY(take(run, &design->w, rows, count));
    NF_TRY(take(run, &design->time, rows, count));
    for (size_t set = 0; set < design->absorbed; set++)
        NF_TRY(take(run, &design->levels[set], rows, count));
    if (design->cluster) {
        uint32_t *cluster;
        NF_NEW(run, cluster, count);
        for (size_t i = 0; i < count; i++)
            cluster[i] = design->cluster[rows[i]];
        design->cluster = cluster;
    }
    design->n = count, design->source = NULL;
    size_t split = nf_count_below(design->x, count, design->cutoff);
    return nf_rd_narrow(run, design, (nf_range){0, split}, (nf_range){split, count});
}

nf_range nf_rd_window(const nf_rd_design *design, nf_side side, double bandwidth) {
    double radius = bandwidth * NF_KERNEL_SHAPES[design->kernel].reach;
    /* A row within rounding of the edge lies on it, where only the uniform kernel has weight. */
    double rounding = 2 * DBL_EPSILON * (fabs(design->cutoff) + fmin(radius, DBL_MAX / 2));
    radius += design->kernel == NF_UNIFORM ? rounding : -rounding;
    nf_range rows = design->rows[side];
    double edge = design->cutoff + (side == NF_LEFT ? -radius : radius);
    size_t at = rows.begin + nf_count_below(design->x + rows.begin, nf_range_size(rows), edge);
    return side == NF_LEFT ? (nf_range){at, rows.end} : (nf_range){rows.begin, at};
}

size_t nf_rd_count_distinct(const nf_rd_design *design, nf_range rows, size_t enough) {
    size_t count = rows.begin < rows.end;
    for (size_t i = rows.begin + 1; i < rows.end && count < enough; i++)
        count += design->x[i] != design->x[i - 1];
    return count;
}

nf_code nf_rd_count_clusters(nf_run *run, const nf_rd_design *design, nf_range rows,
                             size_t *count) {
    bool *seen;
    NF_NEW(run, seen, design->clusters);
    memset(seen, 0, design->clusters * sizeof *seen);
    *count = 0;
    for (size_t i = rows.begin; i < rows.end; i++) {
        *count += !seen[design->cluster[i]];
        seen[design->cluster[i]] = true;
    }
    return NF_OK;
}

bool nf_rd_supports(const nf_rd_design *design, nf_range window, int degree) {
    size_t terms = (size_t)degree + 1;
    /* The residuals of a fit need a row to spare; those from neighbours need only a neighbour. */
    size_t least_rows = design->variance == NF_NN ? 2 : terms + 1;
    return nf_range_size(window) >= least_rows &&
           nf_rd_count_distinct(design, window, terms) == terms;
}

double nf_rd_distance(const nf_rd_design *design, nf_side side, size_t rank) {
    nf_range rows = design->rows[side];
    double last = NAN;
    for (size_t step = 0; step < nf_range_size(rows) && rank; step++) {
        double x = design->x[side == NF_LEFT ? rows.end - 1 - step : rows.begin + step];
        rank -= x != last;
        last = x;
    }
    return fabs(last - design->cutoff);
}

double nf_rd_extent(const nf_rd_design *design, nf_side side) {
    nf_range rows = design->rows[side];
    return fabs(design->x[side == NF_LEFT ? rows.begin : rows.end - 1] - design->cutoff);
}
