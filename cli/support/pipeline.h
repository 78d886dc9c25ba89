/* Work on a sequence of blocks, in parallel, in bounded memory and with results in order. */
#ifndef CLI_SUPPORT_PIPELINE_H
#define CLI_SUPPORT_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

/* Each block passes through the three steps in a slot of `slot_size` bytes. A slot starts zeroed
 * and is reused, so that it can keep its buffers. */
typedef struct pipeline {
    void *job;
    size_t slot_size;
    bool (*fetch)(void *job, void *slot);   /* one at a time; false if no block is left */
    void (*process)(void *job, void *slot); /* many at a time */
    void (*deliver)(void *job, void *slot); /* one at a time, in the order fetched */
    void (*discard)(void *slot);            /* at the end, to free a slot's buffers; may be NULL */
} pipeline;

void run_pipeline(const pipeline *steps, int threads);

#endif
