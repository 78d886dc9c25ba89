/* The user's columns made ready for the partially linear model. */
#include "partial/partial.h"

#include "base/scan.h"
#include "base/sort.h"
#include "errors/distinct.h"

/* Stretches of a series are independent enough if there are this many, or the root of its periods.
 */
enum { LEAST_STRETCHES = 10 };

/* A constant becomes 0, and is then found collinear. */
static nf_code standardise(nf_run *run, const nf_partial_rows *rows, const double *given,
                           const double **column, double *deviation) {
    const nf_rows *sample = &rows->sample.rows;
    size_t n = sample->n;
    double *values, mean = 0, total = 0, squares = 0;
    NF_NEW(run, values, n);
    NF_TRY(nf_gather(run, given, rows->sample.source, n, values));
    nf_scan scan;
    NF_TRY(nf_scan_column(run, values, n, &scan));
    double half_range = scan.greatest / 2 - scan.least / 2, middle = scan.least + half_range;
    double scale = half_range > DBL_MIN ? 1 / half_range : 0;
    for (size_t i = 0; i < n; i++) {
        values[i] = (values[i] - middle) * scale;
        mean += nf_weight_of(sample, i) * values[i], total += nf_weight_of(sample, i);
    }
    mean /= total;
    for (size_t i = 0; i < n; i++)
        squares += nf_weight_of(sample, i) * (values[i] - mean) * (values[i] - mean);
    double spread = sqrt(squares / total);
    scale = spread > 0 ? 1 / spread : 0;
    for (size_t i = 0; i < n; i++)
        values[i] = (values[i] - mean) * scale;
    *column = values, *deviation = spread * half_range;
    return NF_OK;
}

static nf_code find_effects(nf_run *run, const nf_data *data, nf_partial_rows *rows) {
    const double *labels[NF_MAX_ABSORBED];
    for (size_t s = 0; s < data->absorb_count; s++)
        NF_TRY(nf_sample_column(run, &rows->sample, data->absorb + s * data->rows, &labels[s]));
    return nf_effects_prepare(run, labels, data->absorb_count, rows->sample.rows.n, &rows->effects);
}

/* A level with no event, or nothing but successes, has an infinite effect and says nothing of the
 * rest. Its rows get a missing y. Dropping them may leave another such level. */
static nf_code drop_constant_levels(nf_run *run, const nf_partial_rows *rows, nf_data *data,
                                    size_t *count) {
    const nf_effects *effects = &rows->effects;
    const double *y = rows->counts.rows.y;
    double *kept;
    NF_NEW(run, kept, data->rows);
    NF_TRY(nf_gather(run, data->y, NULL, data->rows, kept));
    data->y = kept;
    for (size_t before = SIZE_MAX; before != *count;) {
        before = *count;
        for (const nf_groups *set = effects->set; set < effects->set + effects->sets; set++) {
            for (size_t level = 0; level < set->count; level++) {
                const uint32_t *begin = set->members + set->first[level],
                               *end = set->members + set->first[level + 1];
                bool event = false, failure = rows->counts.family == NF_POISSON;
                for (const uint32_t *row = begin; row < end; row++)
                    if (!isnan(kept[nf_sample_source(&rows->sample, *row)]))
                        event |= y[*row] > 0, failure |= y[*row] < 1;
                for (const uint32_t *row = begin; row < end && !(event && failure); row++) {
                    double *value = &kept[nf_sample_source(&rows->sample, *row)];
                    *count += !isnan(*value), *value = NAN;
                }
            }
        }
    }
    return NF_OK;
}

static nf_code sort_rows(nf_run *run, const nf_data *data, nf_family family,
                         nf_partial_rows *rows) {
    NF_TRY(nf_sample_prepare_ordered(run, data, &rows->sample));
    const nf_rows *sorted = &rows->sample.rows;
    if (sorted->x[0] == sorted->x[sorted->n - 1])
        return nf_fail(run, NF_BAD_DATA, "x has only one value, so there is no curve");
    rows->counts = (nf_counts){.rows = *sorted};
    if (family != NF_NORMAL)
        NF_TRY(nf_counts_prepare(run, data, family, &rows->sample, sorted, &rows->counts));
    return data->absorb ? find_effects(run, data, rows) : NF_OK;
}

static nf_code find_units(nf_run *run, const nf_data *data, nf_partial_rows *rows) {
    size_t n = rows->sample.rows.n;
    for (size_t way = 0; way < data->cluster_count; way++) {
        const double *labels;
        NF_TRY(nf_sample_column(run, &rows->sample, data->cluster + way * data->rows, &labels));
        NF_TRY(nf_add_clusters(run, labels, n, &rows->units));
        rows->cluster = way ? rows->cluster : labels;
    }
    NF_TRY(nf_sample_column(run, &rows->sample, data->time, &rows->time));
    if (!rows->time)
        return NF_OK;
    nf_groups periods;
    NF_TRY(nf_groups_find(run, rows->time, n, &periods));
    if (periods.count < 2)
        return nf_fail(run, NF_BAD_DATA,
                       "time has only one value, so nothing shows how the errors vary");
    rows->serial = nf_groups_follow_x(&periods, n);
    if (rows->serial)
        return NF_OK;
    size_t count = NF_MAX(LEAST_STRETCHES, (size_t)sqrt((double)periods.count));
    return nf_cut_stretches(run, periods.of, periods.count, n, NF_MIN(count, periods.count),
                            &rows->units);
}

static nf_code find_curves(nf_run *run, const nf_data *data, nf_partial_rows *rows) {
    const double *labels;
    nf_groups groups;
    NF_TRY(nf_sample_column(run, &rows->sample, data->by, &labels));
    NF_TRY(nf_groups_find(run, labels, rows->sample.rows.n, &groups));
    if (groups.count < 2 || groups.count > NF_MAX_CONTRASTED)
        return nf_fail(run, NF_BAD_DATA, "a contrast compares 2 to %d groups, but by has %zu",
                       NF_MAX_CONTRASTED, groups.count);
    rows->curves = groups.count, rows->curve = groups.of;
    return NF_OK;
}

nf_code nf_partial_rows_prepare(nf_run *run, const nf_data *given, nf_family family,
                                nf_partial_rows *rows) {
    nf_data data = *given;
    *rows = (nf_partial_rows){.curves = 1, .controls = data.covariate_count};
    NF_TRY(sort_rows(run, &data, family, rows));
    if (data.absorb && family != NF_NORMAL)
        NF_TRY(drop_constant_levels(run, rows, &data, &rows->constant_rows));
    if (rows->constant_rows == rows->sample.rows.n)
        return nf_fail(run, NF_BAD_DATA, "the outcomes never vary within the levels of absorb");
    if (rows->constant_rows)
        NF_TRY(sort_rows(run, &data, family, rows));
    if (data.by)
        NF_TRY(find_curves(run, &data, rows));
    NF_NEW(run, rows->columns, rows->controls + 1);
    NF_NEW(run, rows->deviation, rows->controls);
    for (size_t j = 0; j < rows->controls; j++)
        NF_TRY(standardise(run, rows, data.covariates + j * data.rows, &rows->columns[j],
                           &rows->deviation[j]));
    return find_units(run, &data, rows);
}
