#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 64 };

/* Starting and joining a thread takes some 50 µs; it has to earn that back. */
static const double NANOSECONDS_PER_THREAD = 1e5;

typedef struct team {
    nf_run *caller;
    nf_task task;
    void *job;
    size_t chunks;
    atomic_size_t next;
    atomic_bool stopped;
} team;

typedef struct worker {
    team *team;
    nf_run run;
    nf_block *spare;
    pthread_t thread;
    bool leads; /* runs on the calling thread, so it may report progress */
    nf_code code;
    size_t chunk;
} worker;

/* Lets a long chunk hear of a cancellation through its own nf_report calls. */
static bool relay_progress(void *context, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    worker *self = context;
    team *shared = self->team;
    if (self->leads &&
        nf_report(shared->caller, (double)self->chunk / (double)shared->chunks) != NF_OK)
        atomic_store(&shared->stopped, true);
    return atomic_load(&shared->stopped);
}

static void *work(void *context) {
    worker *self = context;
    team *shared = self->team;
    self->run.spare = self->leads && shared->caller->spare ? shared->caller->spare : &self->spare;
    while (self->code == NF_OK &&
           (self->chunk = atomic_fetch_add(&shared->next, 1)) < shared->chunks) {
        if (relay_progress(self, NULL, 0))
            self->code = nf_fail(&self->run, NF_CANCELLED, "cancelled");
        else
            self->code = shared->task(&self->run, shared->job, self->chunk);
    }
    if (self->code != NF_OK)
        atomic_store(&shared->next, shared->chunks);
    return NULL;
}

nf_code nf_parallel(nf_run *run, size_t chunks, double nanoseconds, nf_task task, void *job) {
    size_t wanted = NF_MIN(chunks, (size_t)NF_MIN(run->threads, MOST_THREADS));
    if ((double)wanted * NANOSECONDS_PER_THREAD > nanoseconds)
        wanted = (size_t)(nanoseconds / NANOSECONDS_PER_THREAD);

    team shared = {.caller = run, .task = task, .job = job, .chunks = chunks};
    /* A whole team would take half of a small stack. Without memory for it, one does all. */
    worker alone, *workers = wanted > 1 ? malloc(wanted * sizeof *workers) : NULL;
    if (!workers)
        workers = &alone, wanted = 1;
    size_t started = 0;
    do {
        worker *next = &workers[started];
        *next = (worker){.team = &shared,
                         .leads = started == 0,
                         .run = {.threads = 1,
                                 .instructions = run->instructions,
                                 .progress = run->progress ? relay_progress : NULL,
                                 .context = next}};
        /* Without a thread, the others take its share. */
        if (!next->leads && pthread_create(&next->thread, NULL, work, next) != 0)
            break;
    } while (++started < wanted);
    work(&workers[0]);

    const worker *failed = NULL;
    for (size_t i = 0; i < started; i++) {
        worker *done = &workers[i];
        if (!done->leads)
            pthread_join(done->thread, NULL);
        if (done->code != NF_OK && (!failed || done->chunk < failed->chunk))
            failed = done;
        nf_release(&done->run, NULL);
        if (done->spare)
            nf_free_spare(&done->run, SIZE_MAX);
    }
    nf_code code = failed ? failed->code : NF_OK;
    if (failed)
        run->error = failed->run.error;
    if (workers != &alone)
        free(workers);
    return code;
}
