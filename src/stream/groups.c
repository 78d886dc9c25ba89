#include "stream/groups.h"

#include <stdlib.h>

#include "stream/state.h"

/* Up to these numbers, rows take less room than the sums of a default grid, or than bins. */
enum { MOST_ROWS_FOR_SUMS = 1 << 13, MOST_ROWS_FOR_BINS = 1 << 17 };

static uint32_t *slot_of(const nf_stream_groups *groups, double label) {
    size_t mask = 2 * groups->capacity - 1, slot = nf_hash_of(label) & mask;
    while (groups->slots[slot] && groups->each[groups->slots[slot] - 1].label != label)
        slot = (slot + 1) & mask;
    return &groups->slots[slot];
}

size_t nf_find_group(const nf_stream_groups *groups, double label) {
    uint32_t slot = groups->count ? *slot_of(groups, label) : 0;
    return slot ? slot - 1 : groups->count;
}

static nf_code grow(nf_run *run, nf_stream_groups *groups) {
    nf_stream_groups grown = {.count = groups->count, .capacity = NF_MAX(2 * groups->capacity, 1)};
    size_t bytes = grown.capacity * (sizeof *grown.each + 2 * sizeof *grown.slots);
    grown.each = grown.count < NF_MAX_ROWS ? calloc(1, bytes) : NULL;
    if (!grown.each)
        return nf_fail(run, NF_NO_MEMORY, "out of memory for more than %zu groups", grown.count);
    grown.slots = (uint32_t *)(grown.each + grown.capacity);
    for (size_t i = 0; i < grown.count; i++) {
        grown.each[i] = groups->each[i];
        *slot_of(&grown, grown.each[i].label) = (uint32_t)i + 1;
    }
    free(groups->each);
    *groups = grown;
    return NF_OK;
}

nf_code nf_append_group(nf_run *run, nf_stream_groups *groups, double label) {
    if (groups->count == groups->capacity)
        NF_TRY(grow(run, groups));
    groups->each[groups->count++].label = label;
    *slot_of(groups, label) = (uint32_t)groups->count;
    return NF_OK;
}

void nf_free_groups(nf_stream_groups *groups) {
    for (size_t i = 0; i < groups->count; i++) {
        nf_buffer_free(&groups->each[i].rows);
        nf_buffer_free(&groups->each[i].failure);
        nf_accumulator_free(groups->each[i].sums);
    }
    free(groups->each);
}

bool nf_group_takes_rows(const nf_accumulator *whole, const nf_stream_group *group) {
    return group->sums ? group->sums->header.pass != NF_FINISHED : nf_is_first_pass(whole);
}

static nf_code add_kept_rows(nf_run *run, nf_accumulator *sums, const nf_stream_group *small) {
    nf_block *mark = nf_mark(run);
    nf_data data;
    NF_TRY(nf_columns_of_rows(run, &small->rows, &data));
    NF_TRY(nf_stream_add(run, sums, &data));
    sums->header.current.input_rows += small->input_rows - (double)data.rows;
    nf_release(run, mark);
    return NF_OK;
}

/* It starts as the whole did, which has had no rows of its own. */
static nf_code give_sums(nf_run *run, const nf_accumulator *whole, nf_stream_group *group) {
    NF_TRY(nf_stream_new_for_group(run, &group->sums));
    nf_accumulator *sums = group->sums;
    sums->header = whole->header;
    sums->header.current.input_rows = 0;
    sums->header.grouped = false;
    for (nf_array array = NF_AT; array <= NF_GIVEN_BANDWIDTHS; array++)
        NF_TRY(nf_buffer_append(run, &sums->arrays[array], whole->arrays[array].values,
                                whole->arrays[array].count));
    NF_TRY(nf_stream_derive(run, sums));
    NF_TRY(add_kept_rows(run, sums, group));
    nf_buffer_free(&group->rows);
    return NF_OK;
}

static nf_code give_sums_if_large(nf_run *run, const nf_accumulator *whole,
                                  nf_stream_group *group) {
    size_t most = nf_stream_uses_bins(whole) ? MOST_ROWS_FOR_BINS : MOST_ROWS_FOR_SUMS;
    return group->rows.count / NF_ROW_LENGTH > most ? give_sums(run, whole, group) : NF_OK;
}

nf_code nf_add_to_group(nf_run *run, const nf_accumulator *whole, nf_stream_group *group,
                        const nf_data *data) {
    if (group->sums)
        return nf_stream_add(run, group->sums, data);
    group->input_rows += (double)data->rows;
    for (size_t i = 0; i < nf_chunk_count(data->rows, NF_CELL_BLOCK); i++) {
        nf_row_block block;
        NF_TRY(nf_clean_block(run, data, nf_chunk(data->rows, NF_CELL_BLOCK, i), &block));
        NF_TRY(nf_append_rows(run, &group->rows, &block.rows));
    }
    return give_sums_if_large(run, whole, group);
}

nf_code nf_merge_group(nf_run *run, const nf_accumulator *whole, nf_stream_group *into,
                       const nf_stream_group *from) {
    if (from->sums && !into->sums)
        NF_TRY(give_sums(run, whole, into));
    if (into->sums)
        return from->sums ? nf_stream_merge(run, into->sums, from->sums)
                          : add_kept_rows(run, into->sums, from);
    into->input_rows += from->input_rows;
    NF_TRY(nf_buffer_append(run, &into->rows, from->rows.values, from->rows.count));
    return give_sums_if_large(run, whole, into);
}
