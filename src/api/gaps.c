#include "api/gaps.h"

#include <math.h>

#include "base/scan.h"

static nf_code fail_to_fit(nf_run *run, size_t target) {
    return nf_fail(run, NF_BAD_DATA,
                   "the fit at target %zu overflows a double: look for a stray x or y of enormous "
                   "size, or change their units",
                   target + 1);
}

/* Without `statuses`, nothing says where NaN is out of place. */
static nf_code check_column(nf_run *run, size_t rows, const nf_column *column,
                            const nf_column *statuses) {
    const double *values = column->values;
    nf_scan scan;
    NF_TRY(nf_scan_column(run, values, rows * column->width, &scan));
    for (size_t part = 0; !scan.finite && part < column->width; part++) {
        /* The components of a gradient share a status. */
        const int32_t *status =
            statuses ? (int32_t *)statuses->values + part * statuses->width / column->width * rows
                     : NULL;
        for (size_t i = 0; i < rows; i++, values++)
            if (isinf(*values) ||
                (status && isnan(*values) && !(status[i] & (NF_EMPTY | NF_REDUCED))))
                return fail_to_fit(run, i);
    }
    return NF_OK;
}

nf_code nf_refuse_overflow(nf_run *run, const nf_result *result) {
    const nf_table *fit = result->tables;
    return check_column(run, fit->rows, nf_find_column(fit, "estimate"),
                        nf_find_column(fit, "status"));
}

nf_code nf_account_for_gaps(nf_run *run, nf_result *result) {
    static const char *const UNCERTAINTY[] = {"se", "lower", "upper"};
    const nf_table *fit = result->tables;
    const nf_column *estimates = nf_find_column(fit, "estimate");
    NF_TRY(nf_refuse_overflow(run, result));
    const double *estimate = estimates->values;
    size_t count = fit->rows * estimates->width, most_unknown = 0;
    for (size_t k = 0; k < NF_COUNT(UNCERTAINTY); k++) {
        const nf_column *column = nf_find_column(fit, UNCERTAINTY[k]);
        if (!column)
            break;
        NF_TRY(check_column(run, fit->rows, column, NULL));
        size_t unknown = 0;
        for (size_t i = 0; i < count; i++)
            unknown += isnan(((double *)column->values)[i]) && !isnan(estimate[i]);
        most_unknown = NF_MAX(most_unknown, unknown);
    }
    if (!most_unknown)
        return NF_OK;
    return nf_add_notice(run, result, NF_NOTICE_NO_INTERVAL,
                         "%zu of the %zu estimates have no interval: their windows hold too few "
                         "rows to show the noise and the bias",
                         most_unknown, count);
}
