#include "api/gaps.h"

#include <math.h>

#include "base/scan.h"

static nf_code check_estimates(nf_run *run, const nf_table *fit, const nf_column *estimates) {
    const double *estimate = estimates->values;
    const nf_column *statuses = nf_find_column(fit, "status");
    nf_scan scan;
    NF_TRY(nf_scan_column(run, estimate, fit->rows * estimates->width, &scan));
    for (size_t part = 0; !scan.finite && part < estimates->width; part++) {
        /* The components of a gradient share a status. */
        const int32_t *status =
            (int32_t *)statuses->values + part * statuses->width / estimates->width * fit->rows;
        for (size_t i = 0; i < fit->rows; i++, estimate++)
            if (isinf(*estimate) || (isnan(*estimate) && !(status[i] & (NF_EMPTY | NF_REDUCED))))
                return nf_fail(run, NF_BAD_DATA,
                               "the fit at target %zu overflows a double: look for a stray x or y "
                               "of enormous size, or change their units",
                               i + 1);
    }
    return NF_OK;
}

nf_code nf_account_for_gaps(nf_run *run, nf_result *result) {
    const nf_table *fit = result->tables;
    const nf_column *estimates = nf_find_column(fit, "estimate");
    if (nf_find_column(fit, "status"))
        NF_TRY(check_estimates(run, fit, estimates));
    const double *estimate = estimates->values, *se = nf_reals(result, "se");
    size_t count = fit->rows * estimates->width, unknown = 0;
    for (size_t i = 0; se && i < count; i++)
        unknown += isnan(se[i]) && !isnan(estimate[i]);
    if (!unknown)
        return NF_OK;
    return nf_add_notice(run, result,
                         "%zu of the %zu estimates have no standard error or interval: the fit "
                         "leaves too few rows over to show the noise",
                         unknown, count);
}
