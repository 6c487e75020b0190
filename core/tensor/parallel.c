/* Feature-test macros are reserved names by design. */
#define _POSIX_C_SOURCE 200809L /* NOLINT */

#include "core/tensor/parallel.h"

#if defined(RT_NO_THREADS) || defined(_WIN32) || defined(__wasm__)

int rt_thread_count(rt_context *context, rt_int work)
{
    (void)context, (void)work;
    return 1;
}

rt_status rt_parallel(rt_context *context, rt_task *task, const void *job, rt_int rows, rt_int work,
                      rt_int scratch_bytes)
{
    (void)work, (void)scratch_bytes;
    return task(context, job, 0, rows);
}

#else

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

/* Several times the cost of starting one. Checking builds lower it. */
#ifndef RT_WORK_PER_THREAD
#define RT_WORK_PER_THREAD (1 << 17)
#endif

#define PARTS_PER_THREAD 16 /* so that uneven rows still keep every thread busy */

typedef struct crew {
    rt_task *task;
    const void *job;
    rt_int rows, parts, scratch_bytes;
    atomic_int next_part, busy_helpers;
    atomic_bool failed, interrupted;
} crew;

typedef struct worker {
    rt_host host;    /* first, so that its callbacks can find the rest */
    rt_host *caller; /* NULL in a helper, which must not call the host */
    crew *crew;
    rt_context context;
    char *scratch;
    pthread_t thread;
    rt_status status;
    int part;
} worker;

static bool worker_interrupted(rt_host *host)
{
    worker *self = (worker *)host;
    if (self->caller && self->caller->interrupted(self->caller))
        self->crew->interrupted = true;
    return self->crew->interrupted;
}

static int no_more_helpers(rt_host *host)
{
    (void)host;
    return 0;
}

/* Parts are claimed in order and finished once claimed, so the first failing part always runs. */
static void work_on_parts(worker *self)
{
    crew *all = self->crew;
    while (!all->failed && (self->part = all->next_part++) < all->parts) {
        rt_arena_init(&self->context.arena, NULL, self->scratch, (size_t)all->scratch_bytes);
        self->status = all->task(&self->context, all->job, all->rows * self->part / all->parts,
                                 all->rows * (self->part + 1) / all->parts);
        if (self->status != RT_OK)
            all->failed = true;
    }
}

static void *helper_main(void *argument)
{
    worker *self = argument;
    work_on_parts(self);
    self->crew->busy_helpers--;
    return NULL;
}

/* Only the caller can hear an interrupt, so it keeps listening until the helpers are done. */
static void wait_for_helpers(worker *workers, int threads)
{
    for (long pause = 1000; workers->crew->busy_helpers; pause = (long)rt_min(2 * pause, 200000)) {
        nanosleep(&(struct timespec){0, pause}, NULL);
        worker_interrupted(&workers->host);
    }
    for (int i = 1; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
}

int rt_thread_count(rt_context *context, rt_int work)
{
    if (work < 2LL * RT_WORK_PER_THREAD)
        return 1;
    return (int)rt_min(1 + context->host->helper_threads(context->host), work / RT_WORK_PER_THREAD);
}

static rt_status run_crew(rt_context *context, crew *all, worker *workers, int threads)
{
    /* Where the system gives fewer threads, those that started do all the parts. */
    int started = 1;
    for (; started < threads; started++) {
        all->busy_helpers++;
        if (pthread_create(&workers[started].thread, NULL, helper_main, &workers[started])) {
            all->busy_helpers--;
            break;
        }
    }
    work_on_parts(workers);
    wait_for_helpers(workers, started);

    const worker *first = NULL;
    for (int i = 0; i < started; i++)
        if (workers[i].status != RT_OK && (!first || workers[i].part < first->part))
            first = &workers[i];
    if (!first)
        return RT_OK;
    memcpy(context->message, first->context.message, sizeof context->message);
    return first->status;
}

rt_status rt_parallel(rt_context *context, rt_task *task, const void *job, rt_int rows, rt_int work,
                      rt_int scratch_bytes)
{
    int threads = (int)rt_min(rt_thread_count(context, work), rows);
    if (threads <= 1)
        return task(context, job, 0, rows);

    crew all = {task, job, rows, rt_min(rows, (rt_int)threads * PARTS_PER_THREAD),
                rt_size_sum(scratch_bytes, 9LL * (RT_SLACK + 8))};
    worker *workers;
    RT_ALLOC(context, workers, threads);
    for (int i = 0; i < threads; i++) {
        worker *self = &workers[i];
        *self = (worker){{worker_interrupted, no_more_helpers}, i ? NULL : context->host, &all};
        self->context.host = &self->host;
        self->context.max_bytes = context->max_bytes;
        RT_ALLOC(context, self->scratch, all.scratch_bytes);
    }
    rt_status status = run_crew(context, &all, workers, threads);
    for (int i = 0; i < threads; i++)
        rt_free(&context->arena, workers[i].scratch);
    return status;
}

#endif
