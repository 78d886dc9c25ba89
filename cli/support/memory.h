/* The command's memory. Running out of it stops the command, so nothing here gives NULL.
 * g_free frees it; what is needed until the end is never freed. */
#ifndef CLI_SUPPORT_MEMORY_H
#define CLI_SUPPORT_MEMORY_H

#include <glib.h>

/* Zeroed. */
void *allocate(size_t count, size_t size);
/* Keeps the contents and leaves the rest uninitialised. `items` may be NULL. */
void *resize(void *items, size_t count, size_t size);

#define NEW(pointer, count) ((pointer) = allocate(count, sizeof *(pointer)))
#define RESIZE(pointer, count) ((pointer) = resize(pointer, count, sizeof *(pointer)))

/* Lets GLib's strings, arrays and tables stop the command in the same way, and not abort it. */
void stop_when_glib_lacks_memory(void);

/* Makes threads reuse what others have freed, where the C library would give each a heap. */
void share_one_heap(void);

/* Completes the message that memory has run out, by saying what needs so much. */
void explain_memory_use(const char *explanation);
_Noreturn void stop_for_memory(void);

#endif
