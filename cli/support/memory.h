/* The command's memory. Running out of it stops the command, so nothing here gives NULL. */
#ifndef CLI_SUPPORT_MEMORY_H
#define CLI_SUPPORT_MEMORY_H

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
/* GLib defines the same two. */
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* Zeroed. */
void *allocate(size_t count, size_t size);
/* Keeps the contents and leaves the rest uninitialised. `items` may be NULL. */
void *resize(void *items, size_t count, size_t size);
/* Accepts NULL. What is needed until the end is left to release_all. */
void release(void *items);
void release_all(void);

#define NEW(pointer, count) ((pointer) = allocate(count, sizeof *(pointer)))
#define RESIZE(pointer, count) ((pointer) = resize(pointer, count, sizeof *(pointer)))

/* Adds an item to an array that holds `count` and has grown only in this way. */
#define PUSH(array, count, ...)                                                                    \
    do {                                                                                           \
        if (((count) & ((count)-1)) == 0)                                                          \
            RESIZE(array, 2 * (count) + 1);                                                        \
        (array)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)

/* Makes threads reuse what others have freed, where the C library would give each a heap. */
void share_one_heap(void);

/* Completes the message that memory has run out, by saying what needs so much. */
void explain_memory_use(const char *explanation);
_Noreturn void stop_for_memory(void);

#endif
