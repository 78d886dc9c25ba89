#include "support/pipeline.h"

#include <pthread.h>

#include "support/memory.h"

/* With spare slots, a thread that finishes out of turn goes on to another block. */
enum { SLOTS_PER_THREAD = 2, MOST_THREADS = 64, CACHE_LINE = 64 };

typedef struct flow {
    const pipeline *steps;
    char *slots;
    size_t slot_count, stride;
    pthread_mutex_t fetching; /* guards `fetched` and `exhausted` */
    size_t fetched;
    bool exhausted;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t slot_freed;
    size_t delivered;
    bool delivering;
    bool processed[SLOTS_PER_THREAD * MOST_THREADS];
} flow;

static void *slot_of(const flow *all, size_t block) {
    return all->slots + block % all->slot_count * all->stride;
}

static bool fetch_block(flow *all, size_t *block) {
    pthread_mutex_lock(&all->fetching);
    *block = all->fetched;
    if (!all->exhausted) {
        pthread_mutex_lock(&all->lock);
        while (*block - all->delivered == all->slot_count)
            pthread_cond_wait(&all->slot_freed, &all->lock);
        pthread_mutex_unlock(&all->lock);
        all->exhausted = !all->steps->fetch(all->steps->job, slot_of(all, *block));
        all->fetched++;
    }
    bool fetched = !all->exhausted;
    pthread_mutex_unlock(&all->fetching);
    return fetched;
}

/* Delivers every block whose turn has come, unless another thread is doing so. */
static void finish_block(flow *all, size_t block) {
    pthread_mutex_lock(&all->lock);
    all->processed[block % all->slot_count] = true;
    while (!all->delivering && all->processed[all->delivered % all->slot_count]) {
        size_t next = all->delivered;
        all->delivering = true;
        pthread_mutex_unlock(&all->lock);
        all->steps->deliver(all->steps->job, slot_of(all, next));
        pthread_mutex_lock(&all->lock);
        all->delivering = all->processed[next % all->slot_count] = false;
        all->delivered++;
        pthread_cond_signal(&all->slot_freed);
    }
    pthread_mutex_unlock(&all->lock);
}

static void *work(void *context) {
    flow *all = context;
    for (size_t block; fetch_block(all, &block);) {
        all->steps->process(all->steps->job, slot_of(all, block));
        finish_block(all, block);
    }
    return NULL;
}

void run_pipeline(const pipeline *steps, int threads) {
    threads = MIN(threads, MOST_THREADS);
    flow all = {.steps = steps,
                .slot_count = threads > 1 ? SLOTS_PER_THREAD * (size_t)threads : 1,
                .stride = (steps->slot_size / CACHE_LINE + 2) * CACHE_LINE,
                .fetching = PTHREAD_MUTEX_INITIALIZER,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .slot_freed = PTHREAD_COND_INITIALIZER};
    all.slots = allocate(all.slot_count, all.stride);

    /* Without a thread, the others take its share. */
    pthread_t others[MOST_THREADS];
    int started = 0;
    while (started < threads - 1 && pthread_create(&others[started], NULL, work, &all) == 0)
        started++;
    work(&all);
    while (started > 0)
        pthread_join(others[--started], NULL);

    for (size_t i = 0; steps->discard && i < all.slot_count; i++)
        steps->discard(slot_of(&all, i));
    g_free(all.slots);
}
