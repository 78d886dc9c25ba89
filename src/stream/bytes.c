/* An accumulator as bytes: a label, the header, each array's length, the arrays, and a checksum. */
#include <string.h>

#include "stream/state.h"

#define NAME "nearfit accumulator "

enum { LABEL_BYTES = 40, WORD = sizeof(uint64_t) };

typedef struct preamble {
    char label[LABEL_BYTES];
    nf_stream_header header;
    uint64_t lengths[NF_ARRAY_COUNT];
} preamble;

/* Each step is one-to-one, so any change to one word changes the sum. */
static uint64_t mix(uint64_t sum, const void *bytes, size_t size) {
    for (size_t i = 0; i + WORD <= size; i += WORD) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, WORD);
        sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
        sum ^= sum >> 32;
    }
    return sum;
}

/* Taken as a pass begins, when its own arrays are still empty. */
uint64_t nf_stream_fingerprint(const nf_accumulator *accumulator) {
    uint64_t sum = mix(1, &accumulator->header, offsetof(nf_stream_header, current));
    for (const nf_buffer *array = accumulator->arrays; array < accumulator->arrays + NF_ARRAY_COUNT;
         array++)
        sum = mix(sum + array->count, array->values, array->count * WORD);
    return sum;
}

size_t nf_stream_size(const nf_accumulator *accumulator) {
    size_t size = sizeof(preamble) + WORD;
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++)
        size += accumulator->arrays[i].count * WORD;
    return size;
}

void nf_stream_write(const nf_accumulator *accumulator, unsigned char *bytes) {
    preamble start = {.label = NAME NF_VERSION, .header = accumulator->header};
    size_t size = sizeof start;
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++) {
        start.lengths[i] = accumulator->arrays[i].count;
        if (start.lengths[i])
            memcpy(bytes + size, accumulator->arrays[i].values, start.lengths[i] * WORD);
        size += start.lengths[i] * WORD;
    }
    memcpy(bytes, &start, sizeof start);
    uint64_t checksum = mix(1, bytes, size);
    memcpy(bytes + size, &checksum, WORD);
}

static nf_code check_label(nf_run *run, const unsigned char *bytes, size_t size) {
    static const char LABEL[LABEL_BYTES] = NAME NF_VERSION;
    if (!bytes || size < LABEL_BYTES || memcmp(bytes, NAME, sizeof NAME - 1) != 0)
        return nf_fail(run, NF_BAD_DATA, "these bytes are not a nearfit accumulator");
    if (memcmp(bytes, LABEL, LABEL_BYTES) == 0)
        return NF_OK;
    char version[LABEL_BYTES] = "";
    memcpy(version, bytes + sizeof NAME - 1, LABEL_BYTES - sizeof NAME);
    return nf_fail(run, NF_BAD_DATA,
                   "the accumulator comes from nearfit version %.*s, and this is " NF_VERSION
                   ": its bytes only pass between equal versions",
                   (int)strspn(version, "0123456789."), version);
}

nf_code nf_stream_read(nf_run *run, const unsigned char *bytes, size_t size,
                       nf_accumulator *accumulator) {
    NF_TRY(check_label(run, bytes, size));
    preamble start;
    uint64_t checksum = mix(1, bytes, size - WORD);
    if (size < sizeof start + WORD || size % WORD ||
        memcmp(&checksum, bytes + size - WORD, WORD) != 0)
        return nf_fail(run, NF_BAD_DATA, "the accumulator's bytes are damaged or cut short");
    memcpy(&start, bytes, sizeof start);
    accumulator->header = start.header;
    for (size_t i = 0, used = sizeof start; i < NF_ARRAY_COUNT; used += start.lengths[i++] * WORD) {
        if (start.lengths[i] >= (size - used) / WORD)
            return nf_fail(run, NF_BAD_DATA, "the accumulator's bytes are damaged");
        NF_TRY(nf_buffer_append(run, &accumulator->arrays[i], bytes + used, start.lengths[i]));
    }
    return NF_OK;
}
