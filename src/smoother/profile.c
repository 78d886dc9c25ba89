#include "smoother/profile.h"

#include "base/sort.h"

nf_code nf_profile_constant(nf_run *run, double value, nf_profile *profile) {
    double *knot;
    NF_NEW(run, knot, 2);
    knot[0] = 0;
    knot[1] = value;
    *profile = (nf_profile){.count = 1, .offset = &knot[0], .value = &knot[1]};
    return NF_OK;
}

nf_code nf_profile_smoothen(nf_run *run, nf_profile *profile) {
    const double *offset = profile->offset, *value = profile->value;
    double *slope, before = 0;
    NF_NEW(run, slope, profile->count);
    for (size_t i = 0; i + 1 < profile->count; i++) {
        double after = (value[i + 1] - value[i]) / (offset[i + 1] - offset[i]);
        bool turns = (before > 0) != (after > 0) || before == 0 || after == 0;
        slope[i] = i == 0 ? after : turns ? 0 : 2 / (1 / before + 1 / after);
        before = after;
    }
    slope[profile->count - 1] = before;
    profile->slope = slope;
    return NF_OK;
}

void nf_profile_at(const nf_profile *profile, const double *at, size_t targets, double *values) {
    const double *offset = profile->offset, *value = profile->value, *slope = profile->slope;
    double origin = profile->origin;
    size_t i = 0, last = profile->count - 1;
    for (; i < targets && at[i] - origin <= offset[0]; i++)
        values[i] = value[0] + profile->slope_before * (at[i] - origin - offset[0]);
    for (size_t knot = 0; i < targets && at[i] - origin < offset[last]; knot++) {
        if (at[i] - origin >= offset[knot + 1])
            knot += nf_count_up_to(offset + knot + 1, last - knot, at[i] - origin);
        double length = offset[knot + 1] - offset[knot], rise = value[knot + 1] - value[knot];
        double first = slope ? slope[knot] * length - rise : 0, inverse = 1 / length;
        double second = slope ? slope[knot + 1] * length - rise : 0;
        for (; i < targets && at[i] - origin < offset[knot + 1]; i++) {
            double share = (at[i] - origin - offset[knot]) * inverse, rest = 1 - share;
            values[i] = value[knot] + share * (rise + rest * (first * rest - second * share));
        }
    }
    for (; i < targets; i++)
        values[i] = value[last] + profile->slope_after * (at[i] - origin - offset[last]);
}
