#include "likelihood/counts.h"

const char *const NF_FAMILY_NAMES[] = {"gaussian", "binomial", "poisson", NULL};

static bool is_allowed(nf_family family, double count, double total) {
    return total > 0 && count >= 0 && count <= (family == NF_BINOMIAL ? total : total * DBL_MAX);
}

static nf_code explain(nf_run *run, const nf_counts *counts, size_t index, size_t row) {
    nf_family family = counts->family;
    double count = counts->rows.y[index], total = counts->total ? counts->total[index] : 1;
    if (total <= 0)
        return nf_fail_row(run, row, "%s must be positive, but is %.15g in row %zu",
                           family == NF_BINOMIAL ? "trials" : "exposure", total, row + 1);
    if (count < 0)
        return nf_fail_row(run, row, "y is negative (%.15g) in row %zu, but a %s response counts",
                           count, row + 1, NF_FAMILY_NAMES[family]);
    if (family == NF_POISSON)
        return nf_fail_row(run, row, "y over the exposure is too large for a double in row %zu",
                           row + 1);
    if (!counts->total)
        return nf_fail_row(
            run, row,
            "y is above 1 (%.15g) in row %zu; give trials if it counts binomial successes", count,
            row + 1);
    return nf_fail_row(run, row, "y (%.15g) is above the trials (%.15g) in row %zu", count, total,
                       row + 1);
}

static nf_code check_rows(nf_run *run, const nf_sample *sample, const nf_counts *counts) {
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < sample->rows.n; i++)
        if (!is_allowed(counts->family, counts->rows.y[i], counts->total ? counts->total[i] : 1) &&
            (first == SIZE_MAX || nf_sample_source(sample, i) < nf_sample_source(sample, first)))
            first = i;
    return first == SIZE_MAX ? NF_OK : explain(run, counts, first, nf_sample_source(sample, first));
}

static nf_code divide_by_totals(nf_run *run, nf_counts *counts) {
    nf_rows *rows = &counts->rows;
    const double *total = counts->total;
    double *w, *y, *accumulated, heaviest = DBL_MIN;
    NF_NEW(run, w, rows->n);
    NF_NEW(run, y, rows->n);
    NF_NEW(run, accumulated, rows->n + 1);
    accumulated[0] = 0;
    for (size_t i = 0; i < rows->n; i++) {
        w[i] = rows->w ? rows->w[i] * total[i] : total[i];
        y[i] = rows->y[i] / total[i];
        accumulated[i + 1] = accumulated[i] + total[i];
        heaviest = NF_MAX(heaviest, w[i]);
    }
    if (isinf(accumulated[rows->n]))
        return nf_fail(run, NF_BAD_DATA, "the sum of the %s is too large for a double",
                       counts->family == NF_BINOMIAL ? "trials" : "exposure");
    for (size_t i = 0; i < rows->n; i++)
        w[i] = NF_MAX(DBL_MIN, w[i] / heaviest);
    rows->w = w;
    rows->y = y;
    counts->accumulated = accumulated;
    return NF_OK;
}

nf_code nf_counts_prepare(nf_run *run, const nf_data *data, nf_family family,
                          const nf_sample *sample, const nf_rows *rows, nf_counts *counts) {
    *counts = (nf_counts){.family = family, .rows = *rows};
    NF_TRY(nf_sample_column(run, sample, family == NF_BINOMIAL ? data->trials : data->exposure,
                            &counts->total));
    NF_TRY(check_rows(run, sample, counts));
    return counts->total ? divide_by_totals(run, counts) : NF_OK;
}
