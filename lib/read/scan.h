/* Decoding all of a job's parts on its threads, and handing each to an analysis. */
#ifndef TRA_READ_SCAN_H
#define TRA_READ_SCAN_H

#include "read/pass.h"

typedef struct tra_visit {
    /* The part's events, unfiltered. The visitor may change the trace or take what it holds. */
    tra_trace *trace;
    tra_filter *filter;           /* for this trace */
    tra_diagnostics *diagnostics; /* for warnings about this part */
    size_t worker;                /* below the job's `threads`; one visit at a time has it */
    size_t file;                  /* in the job's files */
    size_t part;                  /* rises through the input, whatever the threads */
    size_t threads;               /* that on_part() may use, with its own; 0 is taken as 1 */
    bool is_slice;                /* see tra_needs */
    bool has_enough; /* set by the visitor of an ordered scan, to leave the later parts unread */
} tra_visit;

typedef tra_error *(*tra_visitor)(void *context, tra_visit *visit);

typedef struct tra_scan {
    tra_needs needs;
    /* Optional. Called after every batch, to consume or drop events so that memory stays flat. */
    tra_visitor on_batch;
    /* Called when a part is complete: on several threads at once, unless `is_ordered`. */
    tra_visitor on_part;
    /* on_part() is called for one part at a time, in order. */
    bool is_ordered;
    /* Its warnings are dropped: a later pass meets the same faults, and would count each twice. */
    bool is_preliminary;
    void *context;
} tra_scan;

/* Fails with the error of the earliest part that had one. */
TRA_CHECKED tra_error *tra_job_scan(tra_job *job, const tra_scan *scan);

/* Works out the windows of the job's files, which may take a pass. A scan does this itself. */
TRA_CHECKED tra_error *tra_job_find_windows(tra_job *job);

#endif
