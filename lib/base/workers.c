#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct thread {
    pthread_t id;
    tra_worker_fn work;
    void *context;
    size_t worker;
} thread;

size_t tra_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
}

static void *run_thread(void *argument)
{
    const thread *self = argument;
    self->work(self->context, self->worker);
    return NULL;
}

/* The threads block every signal, so that the host's handlers run only on the host's threads. */
static size_t start_threads(thread *threads, size_t count, tra_worker_fn work, void *context)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    size_t started = 0;
    for (; started < count; started++) {
        threads[started] = (thread){.work = work, .context = context, .worker = started + 1};
        if (pthread_create(&threads[started].id, NULL, run_thread, &threads[started]))
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void tra_workers_run(size_t count, tra_worker_fn work, void *context)
{
    thread *threads = count > 1 ? calloc(count - 1, sizeof *threads) : NULL;
    size_t started = threads ? start_threads(threads, count - 1, work, context) : 0;
    work(context, 0);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i].id, NULL);
    free(threads);
}

typedef struct task_queue {
    atomic_size_t next;
    size_t count;
    void (*task)(void *context, size_t number);
    void *context;
} task_queue;

static void take_tasks(void *context, size_t worker)
{
    (void)worker;
    task_queue *queue = context;
    for (size_t number; (number = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->task(queue->context, number);
}

void tra_workers_share(size_t threads, size_t task_count,
                       void (*task)(void *context, size_t number), void *context)
{
    task_queue queue = {.count = task_count, .task = task, .context = context};
    tra_workers_run(threads < task_count ? threads : task_count, take_tasks, &queue);
}
