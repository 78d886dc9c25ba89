#include "smooth/targets.h"

#include "base/sort.h"

/* Keeps n × span from falling just short of the whole number that was meant. */
static const double SPAN_ROUNDING = 1e-9;

void nf_fill_grid(double least, double greatest, size_t steps, double *grid) {
    double step = (greatest - least) / (double)NF_MAX(steps - 1, 1);
    for (size_t i = 0; i < steps; i++) {
        /* Not fused, so that every processor lays the same grid. */
        volatile double advance = (double)i * step;
        grid[i] = NF_MIN(least + advance, greatest);
    }
    if (steps > 1)
        grid[steps - 1] = greatest;
}

static nf_code lay_grid(nf_run *run, size_t steps, double least, double greatest,
                        nf_targets *targets) {
    double *grid = NULL;
    NF_NEW(run, grid, steps);
    nf_fill_grid(least, greatest, steps, grid);
    *targets = (nf_targets){.listed = steps, .given = grid, .count = steps, .at = grid};
    return NF_OK;
}

static nf_code sort_given(nf_run *run, nf_list given, nf_targets *targets) {
    *targets = (nf_targets){.listed = given.count, .given = given.values};
    for (size_t i = 0; i < given.count; i++)
        targets->count += !isnan(given.values[i]);
    uint32_t *present = NULL;
    if (targets->count < given.count) {
        NF_NEW(run, present, targets->count);
        for (size_t i = 0, next = 0; i < given.count; i++)
            if (!isnan(given.values[i]))
                present[next++] = (uint32_t)i;
    }
    return nf_sort_subset(run, given.values, present, targets->count, &targets->at, &targets->slot);
}

nf_code nf_targets_prepare(nf_run *run, const nf_data *data, const nf_options *options,
                           const nf_sample *sample, double least, double greatest,
                           nf_targets *targets) {
    if (options->at.count)
        return sort_given(run, options->at, targets);
    if (options->at_data <= 0)
        return lay_grid(run, options->grid > 0 ? (size_t)options->grid : NF_DEFAULT_GRID, least,
                        greatest, targets);
    if (sample->rows.n < data->rows)
        return sort_given(run, (nf_list){data->x, data->rows}, targets);
    *targets = (nf_targets){data->rows, data->x, data->rows, sample->rows.x, sample->source};
    return NF_OK;
}

bool nf_window_is_given(const nf_options *options) {
    return !isnan(options->bandwidth) || options->bandwidths.count || !isnan(options->span) ||
           options->neighbors > 0;
}

nf_code nf_given_window(nf_run *run, const nf_options *options, size_t n, const nf_targets *targets,
                        nf_window_rule *window) {
    *window = (nf_window_rule){.kernel = (nf_kernel)options->kernel};
    nf_list bandwidths = options->bandwidths;
    if (!isnan(options->span)) {
        window->neighbors = (size_t)fmax(1, floor((double)n * options->span + SPAN_ROUNDING));
    } else if (options->neighbors > 0) {
        window->neighbors = (size_t)options->neighbors;
        if (window->neighbors > n)
            return nf_fail(run, NF_BAD_DATA, "neighbors is %zu, but there are only %zu rows",
                           window->neighbors, n);
    } else if (bandwidths.count <= 1) {
        window->bandwidth = bandwidths.count ? bandwidths.values[0] : options->bandwidth;
    } else if (bandwidths.count != targets->listed) {
        return nf_fail(run, NF_BAD_OPTION, "there are %zu bandwidths for %zu targets",
                       bandwidths.count, targets->listed);
    } else if (targets->slot) {
        double *sorted = NULL;
        NF_NEW(run, sorted, targets->count);
        NF_TRY(nf_gather(run, bandwidths.values, targets->slot, targets->count, sorted));
        window->bandwidths = sorted;
    } else {
        window->bandwidths = bandwidths.values;
    }
    return NF_OK;
}

bool nf_studies_rows(const nf_options *options) {
    return !nf_window_is_given(options) || options->degree == NF_DEGREE_AUTO ||
           options->intervals || options->extras;
}
