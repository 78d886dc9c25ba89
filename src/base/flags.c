#include "base/result.h"

#include <stdio.h>
#include <string.h>

static const char *const NAMES[NF_FLAG_COUNT] = {
    "empty", "reduced", "unstable", "extrapolated", "widened", "unconverged", "distant"};

const char *nf_flag_name(int bit) {
    return bit >= 0 && bit < NF_FLAG_COUNT ? NAMES[bit] : NULL;
}

/* Nearly all targets are ok, so they are passed over a block at a time. */
static size_t skip_unflagged(const int32_t *status, size_t from, size_t count) {
    static const int32_t OK[256];
    while (from + NF_COUNT(OK) <= count && memcmp(status + from, OK, sizeof OK) == 0)
        from += NF_COUNT(OK);
    return from;
}

nf_code nf_add_flag_summary(nf_run *run, nf_result *result, const int32_t *status, size_t count) {
    size_t with_status[1 << NF_FLAG_COUNT] = {0};
    size_t flagged = 0;
    for (size_t i = 0; i < count;) {
        i = skip_unflagged(status, i, count);
        for (size_t end = NF_MIN(count, i + 256); i < end; i++) {
            if (status[i]) {
                with_status[status[i]]++;
                flagged++;
            }
        }
    }
    NF_TRY(nf_add_number(run, result, "flagged", (double)flagged));
    nf_drop_notices(result, NF_NOTICE_FLAGGED);
    if (!flagged)
        return NF_OK;

    char counts[256] = "";
    size_t length = 0;
    for (int bit = 0; bit < NF_FLAG_COUNT; bit++) {
        size_t with_flag = 0;
        for (size_t value = 0; value < NF_COUNT(with_status); value++)
            with_flag += (value >> bit & 1) * with_status[value];
        if (with_flag)
            length += (size_t)snprintf(counts + length, sizeof counts - length, "%s%zu %s",
                                       length ? ", " : "", with_flag, NAMES[bit]);
    }
    return nf_add_notice(run, result, NF_NOTICE_FLAGGED, "%zu of %zu targets are flagged: %s",
                         flagged, count, counts);
}
