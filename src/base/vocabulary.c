#include "base/vocabulary.h"

#include <string.h>

#include "base/run.h"

static const nf_term TERMS[] = {
    {"group", NF_ROLE_GROUP, NF_UNIT_NONE},
    {"baseline", NF_ROLE_GROUP, NF_UNIT_NONE},
    {"term", NF_ROLE_TERM, NF_UNIT_NONE},
    {"reference", NF_ROLE_OTHER, NF_UNIT_X},
    {"peak", NF_ROLE_ESTIMATE, NF_UNIT_X},
    {"peak_lower", NF_ROLE_LOWER, NF_UNIT_X},
    {"peak_upper", NF_ROLE_UPPER, NF_UNIT_X},
    {"average_slope", NF_ROLE_ESTIMATE, NF_UNIT_SLOPE},
    {"average_slope_se", NF_ROLE_STANDARD_ERROR, NF_UNIT_SLOPE},
    {"offset", NF_ROLE_OTHER, NF_UNIT_Y},
    {"x", NF_ROLE_POSITION, NF_UNIT_X},
    {"at", NF_ROLE_POSITION, NF_UNIT_X},
    {"cutoff", NF_ROLE_OTHER, NF_UNIT_X},
    {"placebo", NF_ROLE_OTHER, NF_UNIT_X},
    {"donut", NF_ROLE_OTHER, NF_UNIT_X_DISTANCE},
    {"radius", NF_ROLE_OTHER, NF_UNIT_X_DISTANCE},
    {"bounds", NF_ROLE_OTHER, NF_UNIT_X},
    {"lower_bound", NF_ROLE_OTHER, NF_UNIT_X},
    {"upper_bound", NF_ROLE_OTHER, NF_UNIT_X},
    {"bandwidth", NF_ROLE_BANDWIDTH, NF_UNIT_X_DISTANCE},
    {"bias_bandwidth", NF_ROLE_BANDWIDTH, NF_UNIT_X_DISTANCE},
    {"period", NF_ROLE_OTHER, NF_UNIT_X_DISTANCE},
    {"seasonal_bandwidth", NF_ROLE_OTHER, NF_UNIT_X_DISTANCE},
    {"trend", NF_ROLE_ESTIMATE, NF_UNIT_Y},
    {"trend_lower", NF_ROLE_LOWER, NF_UNIT_Y},
    {"trend_upper", NF_ROLE_UPPER, NF_UNIT_Y},
    {"slope_lower", NF_ROLE_LOWER, NF_UNIT_SLOPE},
    {"slope_upper", NF_ROLE_UPPER, NF_UNIT_SLOPE},
    {"estimate", NF_ROLE_ESTIMATE, NF_UNIT_ESTIMATE},
    {"corrected", NF_ROLE_ESTIMATE, NF_UNIT_ESTIMATE},
    {"se", NF_ROLE_STANDARD_ERROR, NF_UNIT_ESTIMATE},
    {"robust_se", NF_ROLE_STANDARD_ERROR, NF_UNIT_ESTIMATE},
    {"lower", NF_ROLE_LOWER, NF_UNIT_ESTIMATE},
    {"upper", NF_ROLE_UPPER, NF_UNIT_ESTIMATE},
    {"pred_lower", NF_ROLE_LOWER, NF_UNIT_ESTIMATE},
    {"pred_upper", NF_ROLE_UPPER, NF_UNIT_ESTIMATE},
    {"band_lower", NF_ROLE_LOWER, NF_UNIT_ESTIMATE},
    {"band_upper", NF_ROLE_UPPER, NF_UNIT_ESTIMATE},
    {"conventional_lower", NF_ROLE_LOWER, NF_UNIT_ESTIMATE},
    {"conventional_upper", NF_ROLE_UPPER, NF_UNIT_ESTIMATE},
    {"max_bias", NF_ROLE_OTHER, NF_UNIT_ESTIMATE},
    {"tolerance", NF_ROLE_OTHER, NF_UNIT_ESTIMATE},
    {"interpolation_error", NF_ROLE_OTHER, NF_UNIT_ESTIMATE},
    {"y", NF_ROLE_OTHER, NF_UNIT_Y},
    {"fitted", NF_ROLE_OTHER, NF_UNIT_Y},
    {"residual", NF_ROLE_OTHER, NF_UNIT_Y},
    {"residual_sd", NF_ROLE_OTHER, NF_UNIT_Y},
    {"residual_scale", NF_ROLE_OTHER, NF_UNIT_Y},
    {"pseudo_value", NF_ROLE_OTHER, NF_UNIT_Y},
};

nf_term nf_term_for(const char *name) {
    for (const nf_term *term = TERMS; term < TERMS + NF_COUNT(TERMS); term++)
        if (term->name[0] == name[0] && strcmp(term->name, name) == 0)
            return *term;
    return (nf_term){name, NF_ROLE_OTHER, NF_UNIT_NONE};
}

nf_unit nf_unit_of(const char *name) {
    return nf_term_for(name).unit;
}

const char *nf_notice_name(int code) {
    static const char *const NAMES[NF_NOTICE_OMITTED + 1] = {
        "flagged",           "no_result",  "no_interval",  "thin_data",
        "correlated",        "at_bound",   "oversmoothed", "coarse_grid",
        "separated",         "crossing",   "mass_points",  "weak_treatment",
        "unused_covariates", "unfinished", "cycle",        "omitted"};
    return code >= 0 && code <= NF_NOTICE_OMITTED ? NAMES[code] : NULL;
}
