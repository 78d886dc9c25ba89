/* An accumulator as bytes: a label, the header, each array's length, the arrays, the groups, and
 * a checksum. A group is a record, its rows, its failure, and its own accumulator in this form. */
#include <string.h>

#include "stream/state.h"

#define NAME "nearfit accumulator "

enum { LABEL_BYTES = 40, WORD = sizeof(uint64_t) };

typedef struct preamble {
    char label[LABEL_BYTES];
    nf_stream_header header;
    uint64_t lengths[NF_ARRAY_COUNT], groups;
} preamble;

typedef struct group_record {
    double label, input_rows;
    uint64_t row_length, failure_length, sums_bytes;
} group_record;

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
    for (size_t i = 0; i < accumulator->groups.count; i++) {
        const nf_stream_group *group = &accumulator->groups.each[i];
        sum = mix(sum + (group->sums ? group->sums->header.fingerprint : group->rows.count),
                  &group->label, WORD);
    }
    return sum;
}

static group_record record_of(const nf_stream_group *group) {
    return (group_record){group->label, group->input_rows, group->rows.count, group->failure.count,
                          group->sums ? nf_stream_size(group->sums) : 0};
}

size_t nf_stream_size(const nf_accumulator *accumulator) {
    size_t size = sizeof(preamble) + WORD;
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++)
        size += accumulator->arrays[i].count * WORD;
    for (size_t i = 0; i < accumulator->groups.count; i++) {
        group_record record = record_of(&accumulator->groups.each[i]);
        size +=
            sizeof record + (record.row_length + record.failure_length) * WORD + record.sums_bytes;
    }
    return size;
}

/* Each gives the end of what it wrote. */
static unsigned char *write_array(const nf_buffer *array, unsigned char *bytes) {
    if (array->count)
        memcpy(bytes, array->values, array->count * WORD);
    return bytes + array->count * WORD;
}

static unsigned char *write_group(const nf_stream_group *group, unsigned char *bytes) {
    group_record record = record_of(group);
    memcpy(bytes, &record, sizeof record);
    bytes = write_array(&group->failure, write_array(&group->rows, bytes + sizeof record));
    if (group->sums)
        nf_stream_write(group->sums, bytes);
    return bytes + record.sums_bytes;
}

void nf_stream_write(const nf_accumulator *accumulator, unsigned char *bytes) {
    preamble start = {.label = NAME NF_VERSION,
                      .header = accumulator->header,
                      .groups = accumulator->groups.count};
    unsigned char *end = bytes + sizeof start;
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++) {
        start.lengths[i] = accumulator->arrays[i].count;
        end = write_array(&accumulator->arrays[i], end);
    }
    for (size_t i = 0; i < start.groups; i++)
        end = write_group(&accumulator->groups.each[i], end);
    memcpy(bytes, &start, sizeof start);
    uint64_t checksum = mix(1, bytes, (size_t)(end - bytes));
    memcpy(end, &checksum, WORD);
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

typedef struct unread {
    const unsigned char *bytes;
    size_t words;
} unread;

static nf_code take(nf_run *run, unread *rest, uint64_t words, const unsigned char **taken) {
    if (words > rest->words)
        return nf_fail(run, NF_BAD_DATA, "the accumulator's bytes are damaged");
    *taken = rest->bytes;
    *rest = (unread){rest->bytes + words * WORD, rest->words - words};
    return NF_OK;
}

static nf_code read_array(nf_run *run, unread *rest, uint64_t length, nf_buffer *array) {
    const unsigned char *bytes;
    NF_TRY(take(run, rest, length, &bytes));
    return nf_buffer_append(run, array, bytes, length);
}

static nf_code read_group(nf_run *run, unread *rest, nf_stream_groups *groups) {
    group_record record;
    const unsigned char *bytes;
    NF_TRY(take(run, rest, sizeof record / WORD, &bytes));
    memcpy(&record, bytes, sizeof record);
    NF_TRY(nf_append_group(run, groups, record.label));
    nf_stream_group *group = &groups->each[groups->count - 1];
    group->input_rows = record.input_rows;
    NF_TRY(read_array(run, rest, record.row_length, &group->rows));
    NF_TRY(read_array(run, rest, record.failure_length, &group->failure));
    if (!record.sums_bytes)
        return NF_OK;
    NF_TRY(take(run, rest, record.sums_bytes / WORD, &bytes));
    NF_TRY(nf_stream_new_for_group(run, &group->sums));
    return nf_stream_read(run, bytes, record.sums_bytes, group->sums);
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
    unread rest = {bytes + sizeof start, (size - sizeof start) / WORD - 1};
    for (size_t i = 0; i < NF_ARRAY_COUNT; i++)
        NF_TRY(read_array(run, &rest, start.lengths[i], &accumulator->arrays[i]));
    for (size_t i = 0; i < start.groups; i++)
        NF_TRY(read_group(run, &rest, &accumulator->groups));
    return nf_stream_derive(run, accumulator);
}
