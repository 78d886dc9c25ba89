#include "bandwidth/profile.h"

nf_code nf_profile_constant(nf_run *run, double value, nf_profile *profile) {
    double *knot;
    NF_NEW(run, knot, 2);
    knot[0] = 0;
    knot[1] = value;
    *profile = (nf_profile){.count = 1, .offset = &knot[0], .value = &knot[1]};
    return NF_OK;
}

void nf_profile_at(const nf_profile *profile, const double *at, size_t targets, double *values) {
    const double *offset = profile->offset, *value = profile->value;
    double origin = profile->origin;
    size_t i = 0;
    for (; i < targets && at[i] - origin <= offset[0]; i++)
        values[i] = value[0];
    for (size_t knot = 0; knot + 1 < profile->count && i < targets; knot++) {
        double slope = (value[knot + 1] - value[knot]) / (offset[knot + 1] - offset[knot]);
        for (; i < targets && at[i] - origin < offset[knot + 1]; i++)
            values[i] = value[knot] + slope * (at[i] - origin - offset[knot]);
    }
    for (; i < targets; i++)
        values[i] = value[profile->count - 1];
}
