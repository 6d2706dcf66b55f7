#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct tra_thread {
    pthread_t id;
    tra_worker_fn work;
    void *context;
    size_t worker;
} thread;

static _Thread_local bool is_isolated;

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

static void join_threads(const thread *threads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i].id, NULL);
}

void tra_workers_start(tra_workers *workers, size_t count, tra_worker_fn work, void *context)
{
    workers->threads = calloc(count + 1, sizeof *workers->threads);
    workers->count = workers->threads ? start_threads(workers->threads, count, work, context) : 0;
}

void tra_workers_join(tra_workers *workers)
{
    join_threads(workers->threads, workers->count);
    free(workers->threads);
    *workers = (tra_workers){0};
}

/* Runs `work` on up to `count` new threads, and `own_work`, if given, on this one meanwhile. */
static void run_with_threads(size_t count, tra_worker_fn work, tra_worker_fn own_work,
                             void *context)
{
    thread one, *threads = count > 1 ? calloc(count, sizeof *threads) : NULL;
    thread *slots = threads ? threads : &one;
    size_t started = count ? start_threads(slots, threads ? count : 1, work, context) : 0;
    if (own_work)
        own_work(context, 0);
    join_threads(slots, started);
    free(threads);
}

void tra_workers_run(size_t count, tra_worker_fn work, void *context)
{
    run_with_threads(count ? count - 1 : 0, work, work, context);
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

/* The first way, since Linux 5.9, copies none of the host's descriptors but the standard three, and
 * is allowed in containers. Closing copies leaves the host's locks alone. */
static bool take_own_descriptors(void)
{
#ifdef SYS_close_range
    enum {
        UNSHARE_FIRST = 2 /* CLOSE_RANGE_UNSHARE */
    };
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, UNSHARE_FIRST) == 0)
        return true;
#endif
    return unshare(CLONE_FILES) == 0;
}

static void take_tasks_isolated(void *context, size_t worker)
{
    is_isolated = take_own_descriptors();
    take_tasks(context, worker);
}

void tra_workers_share_isolated(size_t threads, size_t task_count,
                                void (*task)(void *context, size_t number), void *context)
{
    task_queue queue = {.count = task_count, .task = task, .context = context};
    run_with_threads(threads < task_count ? threads : task_count, take_tasks_isolated, NULL,
                     &queue);
    take_tasks(&queue, 0); /* any that are left, if no thread could be started */
}

bool tra_workers_is_isolated(void)
{
    return is_isolated;
}
