#define _GNU_SOURCE
#include "support/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "support/messages.h"

enum { HUGE_PAGE = 2 << 20 };

static const char *memory_use = "";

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
    /* For no bytes, GLib would give NULL. */
    items = g_try_realloc_n(items, MAX(count, 1), MAX(size, 1));
    if (!items)
        stop_for_memory();
    prefer_huge_pages(items, count * size);
    return items;
}

void *allocate(size_t count, size_t size) {
    return memset(resize(NULL, count, size), 0, count * size);
}

/* GLib tells of a failed allocation only in the text of a fatal error. */
static void handle_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                              void *context) {
    if (strstr(message, "failed to allocate"))
        stop_for_memory();
    g_log_default_handler(domain, level, message, context);
}

void stop_when_glib_lacks_memory(void) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_glib_error, NULL);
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
