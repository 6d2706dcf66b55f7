/* Running one function on several threads. */
#ifndef TRA_BASE_WORKERS_H
#define TRA_BASE_WORKERS_H

#include "base/common.h"

typedef void (*tra_worker_fn)(void *context, size_t worker);

/* The cores this process may use; at least 1. */
size_t tra_core_count(void);

/* How many of `threads` to use for so many items, of which a thread is worth `least_each`. */
static inline size_t tra_threads_worth(size_t threads, size_t items, size_t least_each)
{
    size_t useful = items / least_each;
    return useful < 1 ? 1 : useful < threads ? useful : threads;
}

/* Runs `work` as workers 0 to count - 1 and waits for them. Worker 0 is the calling thread. Threads
 * that cannot be started are done without, so workers must take their work from a shared queue. */
void tra_workers_run(size_t count, tra_worker_fn work, void *context);

/* Threads that work beside the caller. Zeroed, there are none. */
typedef struct tra_workers {
    struct tra_thread *threads;
    size_t count;
} tra_workers;

/* Starts workers 1 to `count`, or as many as can be started. */
void tra_workers_start(tra_workers *workers, size_t count, tra_worker_fn work, void *context);
void tra_workers_join(tra_workers *workers);

/* Runs `task` once for each number below `task_count`, on up to `threads` threads. */
void tra_workers_share(size_t threads, size_t task_count,
                       void (*task)(void *context, size_t number), void *context);

/* The same on new threads that each have their own table of descriptors, if the system allows it.
 * A task can use no descriptor but those it opens itself, through base/descriptor.h. */
void tra_workers_share_isolated(size_t threads, size_t task_count,
                                void (*task)(void *context, size_t number), void *context);

/* Whether the calling thread has its own table of descriptors. */
bool tra_workers_is_isolated(void);

#endif
