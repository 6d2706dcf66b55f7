/* One call's work on an input: its options, the files found, its warnings and its progress.
 *
 *     tra_job job;
 *     tra_error *error = tra_job_begin(&job, input, options);
 *     if (!error)
 *         error = tra_job_scan(&job, &scan);            (read/scan.h, or link/load.h)
 *     return tra_job_end(&job, error);
 */
#ifndef TRA_READ_JOB_H
#define TRA_READ_JOB_H

#include "formats/format.h"
#include "model/window.h"
#include "read/input.h"
#include "table/plan.h"

typedef struct tra_job_file {
    tra_file file;
    size_t entry;           /* of the input */
    bool is_optional;       /* found in a folder: if unusable it is a warning, not an error */
    tra_part_numbers parts; /* those chosen; none means all */
    /* See read/windows.h. */
    tra_range spans, samples; /* their extents */
    int64_t from_ns, to_ns;   /* what "from" and "to" come to in this file */
    tra_window window;        /* if it has one of its own */
    int64_t most_occurrences; /* on one track, of the spans that "within" names */
    /* About the current pass. */
    atomic_size_t parts_left;
    atomic_bool was_read, has_events;
} tra_job_file;

typedef struct tra_job {
    tra_input *input;      /* NULL once a reader has let go of it */
    tra_pool given_paths;  /* the input's, which outlast it here */
    tra_options options;   /* the job's own copy, with "templates" spelled out as names */
    size_t threads;        /* at least 1; workers are numbered below it */
    bool reads_build_log;  /* set before reading, to pick up a folder's .ninja_log */
    const char *moved_log; /* the same: where that is if build.ninja puts it elsewhere */
    tra_pool depfiles;     /* found along with the log: the paths that end in .d */
    tra_diagnostics diagnostics;

    bool has_files, has_windows;
    TRA_VECTOR(tra_job_file) files;
    TRA_VECTOR(char *) folders; /* per entry of the input: its path if it is a folder */
    tra_window from_to;

    _Atomic int64_t bytes_done;
    int64_t bytes_total, reported_at_ns;
} tra_job;

/* End the job even if this fails. */
TRA_CHECKED tra_error *tra_job_begin(tra_job *job, tra_input *input, const tra_options *options);

/* Leaves the warnings on the input, frees the job, and returns the call's result. */
TRA_CHECKED tra_error *tra_job_end(tra_job *job, tra_error *error);

/* The same, also warning of overflowed sums and delivering or freeing the result. */
TRA_CHECKED tra_error *tra_job_end_table(tra_job *job, tra_error *error, tra_table *table,
                                         tra_table **result);
TRA_CHECKED tra_error *tra_job_end_report(tra_job *job, tra_error *error, tra_report *report,
                                          tra_report **result);

/* Tell a result which files were read; and also what to call them, and these warnings. False when
 * out of memory. */
TRA_CHECKED bool tra_job_tell_files(const tra_job *job, tra_origin *origin);
TRA_CHECKED bool tra_job_tell_origin(const tra_job *job, tra_diagnostics *diagnostics,
                                     tra_origin *origin);

/* Reports progress if it is time to, and fails if the caller cancels. Long loops call it now and
 * then, and only on the thread that began the job. */
TRA_CHECKED tra_error *tra_job_poll(tra_job *job);

/* Adds the plan's tables to the report, sorted and cut. Their builders get `analysis`. */
TRA_CHECKED tra_error *tra_job_build_tables(tra_job *job, tra_plan *plan, void *analysis,
                                            tra_report *report);

/* What to name in a message about the input as a whole: its first path. */
const char *tra_job_name(const tra_job *job);

/* The times of a file that filters keep, or NULL for all. Valid once reading has started. */
const tra_window *tra_job_window(const tra_job *job, size_t file);

/* Decides what an unusable file means. One that is optional is skipped, with a diagnostic unless it
 * is nothing like a trace; otherwise, and for any shortage, the error is returned. */
TRA_CHECKED tra_error *tra_job_skip_or_fail(const tra_job *job, const tra_job_file *file,
                                            tra_diagnostics *diagnostics, tra_error *error);

#endif
