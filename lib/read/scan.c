#include "read/scan.h"

#include "base/workers.h"
#include "read/files.h"
#include "read/windows.h"

#include <pthread.h>
#include <time.h>

enum {
    WAIT_NS = 50 * 1000 * 1000
};

typedef struct scanning {
    const tra_scan *scan;
    tra_pass pass;
    atomic_size_t next_part;
    atomic_size_t failed_part; /* the earliest so far that failed or is not needed, or SIZE_MAX;
                                  later parts are given up */
    pthread_mutex_t lock;      /* guards the rest, and the job's diagnostics */
    pthread_cond_t changed;
    size_t parts_ended; /* in an ordered scan, also whose turn it is */
    tra_error *error;
} scanning;

/* Called with the lock held. */
static void fail(scanning *self, size_t part, tra_error *error)
{
    if (tra_error_code(error) == TRA_ERROR_CANCELLED)
        part = 0;
    if (error && part < self->failed_part) {
        tra_error_free(self->error);
        self->error = error;
        self->failed_part = part;
        pthread_cond_broadcast(&self->changed);
    } else {
        tra_error_free(error);
    }
}

/* Called with the lock held. A later part may have failed meanwhile, which now does not count. */
static void stop_at(scanning *self, size_t part)
{
    if (part > self->failed_part || part == self->pass.parts.count)
        return;
    tra_error_free(self->error);
    self->error = NULL;
    self->failed_part = part;
    pthread_cond_broadcast(&self->changed);
}

static bool is_given_up(const scanning *self, size_t part)
{
    return part >= atomic_load(&self->failed_part);
}

/* Waits until `parts` parts have ended. The caller's own thread keeps reporting progress. */
static void wait_for(scanning *self, size_t worker, size_t parts)
{
    pthread_mutex_lock(&self->lock);
    while (self->parts_ended < parts && !is_given_up(self, parts)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += WAIT_NS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        pthread_cond_timedwait(&self->changed, &self->lock, &until);
        if (worker == 0) {
            pthread_mutex_unlock(&self->lock);
            tra_error *error = tra_job_poll(self->pass.job);
            pthread_mutex_lock(&self->lock);
            fail(self, 0, error);
        }
    }
    pthread_mutex_unlock(&self->lock);
}

static void scan_part(scanning *self, tra_cursor *cursor, size_t worker, size_t part)
{
    const tra_scan *scan = self->scan;
    tra_visit visit = {.trace = &cursor->trace,
                       .filter = &cursor->filter,
                       .diagnostics = &cursor->diagnostics,
                       .worker = worker,
                       .file = self->pass.parts.items[part].file,
                       .part = part,
                       .is_slice = self->pass.parts.items[part].part.is_slice};
    /* Only a decoder's error lets a file be skipped. */
    tra_error *unreadable = tra_cursor_open(cursor, &self->pass, part), *error = NULL;
    while (!unreadable && !error && !cursor->decoding.is_done && !is_given_up(self, part)) {
        unreadable = tra_cursor_step(cursor, &self->pass);
        if (!unreadable && scan->on_batch)
            error = scan->on_batch(scan->context, &visit);
        if (!error && worker == 0)
            error = tra_job_poll(self->pass.job);
    }
    bool is_whole = !unreadable && cursor->decoding.is_done;
    error = tra_error_first(error, tra_cursor_close(cursor, &self->pass, unreadable));
    visit.threads = tra_cursor_span_threads(cursor);
    if (scan->is_ordered && !error)
        wait_for(self, worker, part);
    if (is_whole && !error && !is_given_up(self, part))
        error = scan->on_part(scan->context, &visit);

    pthread_mutex_lock(&self->lock);
    if (!is_given_up(self, part))
        tra_diagnostics_absorb(&self->pass.job->diagnostics, &cursor->diagnostics, visit.file,
                               part + 1);
    tra_filter_tally_merge(&self->pass.tally, &cursor->filter.tally);
    fail(self, part, error);
    if (visit.has_enough)
        stop_at(self, part + 1);
    /* A part that failed or was given up did not wait its turn, so it must not pass one on. */
    self->parts_ended += !is_given_up(self, part);
    if (scan->is_ordered || self->parts_ended == self->pass.parts.count)
        pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static void scan_parts(void *context, size_t worker)
{
    scanning *self = context;
    tra_cursor cursor = {0};
    for (size_t part; (part = atomic_fetch_add(&self->next_part, 1)) < self->pass.parts.count &&
                      !is_given_up(self, part);)
        scan_part(self, &cursor, worker, part);
    tra_cursor_release(&cursor);
    if (worker == 0)
        wait_for(self, worker, self->pass.parts.count);
}

static tra_error *run_scan(tra_job *job, const tra_scan *scan)
{
    /* Files are found only once, so what that warns of must be kept. */
    TRA_TRY(tra_job_find_files(job));
    scanning self = {.scan = scan,
                     .failed_part = SIZE_MAX,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    tra_diagnostics earlier = job->diagnostics;
    if (scan->is_preliminary)
        job->diagnostics = (tra_diagnostics){0};
    self.error = tra_pass_begin(&self.pass, job, scan->needs, !scan->on_batch);
    if (!self.error) {
        size_t parts = self.pass.parts.count;
        tra_workers_run(job->threads < parts ? job->threads : parts, scan_parts, &self);
    }
    if (!self.error && self.failed_part == SIZE_MAX)
        self.error = tra_pass_conclude(&self.pass);
    tra_pass_end(&self.pass);
    if (scan->is_preliminary) {
        tra_diagnostics_free(&job->diagnostics);
        job->diagnostics = earlier;
    }
    pthread_cond_destroy(&self.changed);
    pthread_mutex_destroy(&self.lock);
    return self.error;
}

static tra_error *search_part(void *job, tra_visit *visit)
{
    visit->trace->files.items[0].source = (uint32_t)visit->file;
    return tra_job_search_windows(job, visit->trace);
}

static tra_error *search_files(tra_job *job)
{
    TRA_TRY(tra_job_keep_pipes(job));
    uint32_t samples = tra_options_have_relative_window(&job->options) ? TRA_WANT_SAMPLES : 0;
    tra_scan scan = {.needs = {.wants = TRA_WANT_SPANS | samples,
                               .kinds = TRA_ALL_KINDS,
                               .may_slice = !job->options.occurrences.first,
                               .is_unfiltered = true,
                               .spares_far_spans = true},
                     .on_part = search_part,
                     .is_ordered = true,
                     .is_preliminary = true,
                     .context = job};
    return run_scan(job, &scan);
}

tra_error *tra_job_find_windows(tra_job *job)
{
    if (job->has_windows)
        return NULL;
    TRA_TRY(tra_options_search_for_windows(&job->options) ? search_files(job)
                                                          : tra_job_find_files(job));
    return tra_job_settle_windows(job);
}

tra_error *tra_job_scan(tra_job *job, const tra_scan *scan)
{
    if (!scan->needs.is_unfiltered)
        TRA_TRY(tra_job_find_windows(job));
    return run_scan(job, scan);
}
