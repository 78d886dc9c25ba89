#define _GNU_SOURCE
#include "base/run.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { VECTOR_BYTES = 64, PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

struct nf_block {
    nf_block *older;
};

static char *align_up(char *address, size_t alignment) {
    return address + (-(uintptr_t)address & (alignment - 1));
}

/* Faulting a column in by small pages costs more than fitting it. */
static void prefer_huge_pages(char *start, size_t bytes) {
#ifdef MADV_HUGEPAGE
    (void)madvise(start, bytes & ~(size_t)(PAGE_BYTES - 1), MADV_HUGEPAGE);
#else
    (void)start, (void)bytes;
#endif
}

void *nf_allocate(nf_run *run, size_t count, size_t size) {
    size_t bytes = 0;
    bool too_large = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    bool huge = bytes >= HUGE_PAGE_BYTES;
    size_t alignment = huge ? HUGE_PAGE_BYTES : VECTOR_BYTES;
    if (huge)
        bytes = (bytes + alignment - 1) & ~(alignment - 1);
    nf_block *block = too_large ? NULL : malloc(sizeof *block + alignment + bytes);
    if (!block) {
        nf_explain(&run->error, 0, "out of memory: %.0f MB more were needed",
                   1 + (double)count * (double)size / 1e6);
        return NULL;
    }
    block->older = run->blocks;
    run->blocks = block;
    char *start = align_up((char *)(block + 1), alignment);
    if (huge)
        prefer_huge_pages(start, bytes);
    return start;
}

void nf_release(nf_run *run, const nf_block *mark) {
    while (run->blocks != mark) {
        nf_block *block = run->blocks;
        run->blocks = block->older;
        free(block);
    }
}
