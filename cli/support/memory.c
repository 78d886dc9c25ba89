#define _GNU_SOURCE
#include "support/memory.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "support/messages.h"

enum { HUGE_PAGE = 2 << 20 };

/* Precedes each allocation. */
typedef struct ring {
    _Alignas(max_align_t) struct ring *previous;
    struct ring *next;
} ring;

static ring all = {&all, &all};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *memory_use = "";

static void join(ring *block) {
    pthread_mutex_lock(&lock);
    *block = (ring){&all, all.next};
    all.next->previous = block;
    all.next = block;
    pthread_mutex_unlock(&lock);
}

static ring *leave(void *items) {
    if (!items)
        return NULL;
    ring *block = (ring *)items - 1;
    pthread_mutex_lock(&lock);
    block->previous->next = block->next;
    block->next->previous = block->previous;
    pthread_mutex_unlock(&lock);
    return block;
}

/* Faulting in a long column by small pages takes a third as long as parsing it. */
static void prefer_huge_pages(char *start, size_t bytes) {
#ifdef MADV_HUGEPAGE
    if (bytes < 2 * (size_t)HUGE_PAGE)
        return;
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise(start - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)start, (void)bytes;
#endif
}

void *resize(void *items, size_t count, size_t size) {
    if (size && count > PTRDIFF_MAX / size)
        stop_for_memory();
    size_t bytes = sizeof(ring) + count * size;
    ring *block = realloc(leave(items), bytes);
    if (!block)
        stop_for_memory();
    prefer_huge_pages((char *)block, bytes);
    join(block);
    return block + 1;
}

void *allocate(size_t count, size_t size) {
    return memset(resize(NULL, count, size), 0, count * size);
}

void release(void *items) {
    free(leave(items));
}

void release_all(void) {
    for (ring *block = all.next, *next; block != &all; block = next) {
        next = block->next;
        free(block);
    }
    all = (ring){&all, &all};
}

void share_one_heap(void) {
#ifdef __GLIBC__
    (void)mallopt(M_ARENA_MAX, 1);
#endif
}

void explain_memory_use(const char *explanation) {
    memory_use = explanation;
}

void stop_for_memory(void) {
    stop(BAD_DATA, "out of memory%s", memory_use);
}
