#include "base/memo.h"

#include <stdatomic.h>
#include <string.h>

typedef struct derived {
    struct derived *older;
    nf_block *blocks;
    const void *key, *value;
    size_t size;
} derived;

struct nf_memo {
    void *stages[NF_STAGES];
    const nf_memo *whole; /* if this is a part's */
    nf_memo **parts;
    size_t part_count;
    nf_block *blocks;           /* all its memory, which holds this struct too */
    const nf_block *remembered; /* the part of it that no longer changes */
    _Atomic(derived *) newest;
};

void *nf_recall(const nf_run *run, nf_stage stage) {
    return run->memo && !run->learning ? run->memo->stages[stage] : NULL;
}

void nf_remember(nf_run *run, nf_stage stage, void *work) {
    if (run->learning)
        run->memo->stages[stage] = work, run->memo->remembered = run->blocks;
}

nf_code nf_part_memos(nf_run *run, size_t count, nf_memo ***memos) {
    if (run->learning) {
        NF_NEW(run, run->memo->parts, count);
        for (size_t i = 0; i < count; i++)
            run->memo->parts[i] = NULL;
        run->memo->part_count = count;
    }
    *memos = run->memo ? run->memo->parts : NULL;
    return NF_OK;
}

nf_code nf_part_begin(const nf_run *run, const nf_memo *whole, nf_memo **place, bool learning,
                      nf_run *part) {
    *part = *run;
    part->blocks = NULL, part->scratch = NULL;
    part->memo = place ? *place : NULL;
    part->learning = false;
    if (!place || !learning)
        return NF_OK;
    NF_NEW(part, *place, 1);
    **place = (nf_memo){.whole = whole};
    part->memo = *place, part->learning = true;
    return NF_OK;
}

nf_code nf_part_end(nf_run *run, nf_run *part, nf_code code) {
    run->next_report = part->next_report;
    if (code != NF_OK)
        run->error = part->error;
    if (part->learning)
        part->memo->blocks = part->blocks;
    else
        nf_release(part, NULL);
    return code;
}

static void free_blocks(nf_block *blocks) {
    nf_release(&(nf_run){.blocks = blocks}, NULL);
}

void nf_memo_free(nf_memo *memo) {
    if (!memo)
        return;
    for (size_t i = 0; i < memo->part_count; i++)
        nf_memo_free(memo->parts[i]);
    for (derived *item = memo->newest, *older; item; item = older) {
        older = item->older;
        free_blocks(item->blocks);
    }
    free_blocks(memo->blocks);
}

bool nf_is_remembered(const nf_run *run, const void *column) {
    bool found = !column;
    for (const nf_memo *memo = run->memo; memo && !found; memo = memo->whole)
        found = nf_blocks_hold(memo->remembered, column);
    for (const derived *item = run->memo ? run->memo->newest : NULL; item && !found;
         item = item->older)
        found = nf_blocks_hold(item->blocks, column);
    return run->memo && found;
}

const void *nf_find_derived(const nf_run *run, const void *key, size_t size) {
    for (const derived *item = run->memo ? run->memo->newest : NULL; item; item = item->older)
        if (item->size == size && memcmp(item->key, key, size) == 0)
            return item->value;
    return NULL;
}

nf_code nf_file_derived(nf_run *run, const void *key, size_t size, const void *value,
                        nf_run *owner) {
    derived *item = nf_allocate(owner, 1, sizeof *item + size);
    if (!item)
        return nf_run_end(owner, NF_NO_MEMORY, &run->error);
    *item = (derived){run->memo->newest, owner->blocks, memcpy(item + 1, key, size), value, size};
    while (!atomic_compare_exchange_weak(&run->memo->newest, &item->older, item))
        continue;
    return NF_OK;
}
