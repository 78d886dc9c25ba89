#include "base/memo.h"

#include <stdatomic.h>
#include <string.h>

typedef struct derived {
    struct derived *older;
    nf_block *blocks;
    nf_derivation how; /* with no context */
} derived;             /* the value follows it */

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

/* Then its address stands for its contents. */
static bool is_remembered(const nf_memo *memo, const void *source) {
    bool found = !source;
    for (const derived *item = memo->newest; item && !found; item = item->older)
        found = nf_blocks_hold(item->blocks, source);
    for (; memo && !found; memo = memo->whole)
        found = nf_blocks_hold(memo->remembered, source);
    return found;
}

static bool is_same(const nf_derivation *one, const nf_derivation *other) {
    bool same = one->derive == other->derive;
    for (size_t i = 0; same && i < NF_COUNT(one->sources); i++)
        same = one->sources[i] == other->sources[i];
    for (size_t i = 0; same && i < NF_COUNT(one->numbers); i++)
        same = one->numbers[i] == other->numbers[i];
    return same;
}

static nf_code derive_to_keep(nf_run *run, const nf_derivation *how, void *value, size_t size) {
    nf_run own = *run;
    own.blocks = NULL, own.learning = false;
    derived *item = nf_allocate(&own, 1, sizeof *item + size);
    nf_code code = item ? how->derive(&own, how->context, value) : NF_NO_MEMORY;
    if (code != NF_OK)
        return nf_run_end(&own, code, &run->error);
    *item = (derived){run->memo->newest, own.blocks, *how};
    item->how.context = NULL;
    memcpy(item + 1, value, size);
    while (!atomic_compare_exchange_weak(&run->memo->newest, &item->older, item))
        continue;
    return NF_OK;
}

nf_code nf_derive(nf_run *run, const nf_derivation *how, void *value, size_t size) {
    bool lasts = run->memo;
    for (size_t i = 0; lasts && i < NF_COUNT(how->sources); i++)
        lasts = is_remembered(run->memo, how->sources[i]);
    if (!lasts)
        return how->derive(run, how->context, value);
    for (const derived *item = run->memo->newest; item; item = item->older) {
        if (is_same(&item->how, how)) {
            memcpy(value, item + 1, size);
            return NF_OK;
        }
    }
    return derive_to_keep(run, how, value, size);
}
