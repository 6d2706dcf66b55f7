/* One pass over a job's files: listing their parts, and decoding one part at a time. Scans and
 * readers are both built on it. */
#ifndef TRA_READ_PASS_H
#define TRA_READ_PASS_H

#include "model/filter.h"
#include "read/far_spans.h"
#include "read/job.h"
#include "read/lost_times.h"

/* What a pass must produce. */
typedef struct tra_needs {
    uint32_t wants; /* tra_want bits */
    uint32_t kinds; /* the kinds of span that must be decoded; 0 for those the filters keep */
    bool nests;     /* see model/nesting.h */
    /* Queues and samples may come in slices, which spread better over threads. A slice has tracks
     * of its own, and its queues are neither sorted nor flagged. */
    bool may_slice;
    bool ignores_queues; /* so nesting neither sorts nor flags them */
    bool is_unfiltered;  /* the consumer asks no filter, so nothing is decoded for one */
    bool
        warns_if_all_dropped; /* by the filters; for a consumer with no words of its own for that */
    /* Of the spans, the consumer uses only those in the window; or if it `is_unfiltered`, only
     * their extent and those that "within" names. See read/far_spans.h. */
    bool spares_far_spans;
    bool may_find_nothing; /* in a folder, as the consumer has another source */
} tra_needs;

typedef struct tra_pass_part {
    tra_part part;
    size_t file;   /* in the job's files */
    size_t number; /* within the file */
} tra_pass_part;

typedef struct tra_pass {
    tra_job *job;
    tra_needs needs;
    bool is_held;          /* see tra_decoding */
    uint32_t filter_wants; /* what is decoded for the filters, whether or not it is needed */
    TRA_VECTOR(tra_pass_part) parts;
    tra_filter_tally tally; /* the cursors', merged in by whoever drives them */
} tra_pass;

/* One thread's means of decoding parts, reused from one to the next. Zero it to start. */
typedef struct tra_cursor {
    tra_trace trace;
    tra_filter filter;
    tra_diagnostics diagnostics;
    tra_decoding decoding;
    const tra_pass_part *part; /* NULL between parts */
    void *decoder;
    int64_t bytes_counted;
    tra_lost_times lost_times;
    tra_far_spans far; /* its window is NULL unless they are spared */
} tra_cursor;

/* Lists the parts. End the pass even if this fails. */
TRA_CHECKED tra_error *tra_pass_begin(tra_pass *pass, tra_job *job, tra_needs needs, bool is_held);

/* After the last part: warns of empty files and of filters that kept nothing, and refuses a folder
 * that held no trace. */
TRA_CHECKED tra_error *tra_pass_conclude(tra_pass *pass);

void tra_pass_end(tra_pass *pass);

/* Close the cursor even if this fails. */
TRA_CHECKED tra_error *tra_cursor_open(tra_cursor *cursor, tra_pass *pass, size_t part);

/* Decodes a batch. The step that sets `decoding.is_done` also nests, if that is needed. */
TRA_CHECKED tra_error *tra_cursor_step(tra_cursor *cursor, tra_pass *pass);

/* How many threads may go through the spans that it holds. */
size_t tra_cursor_span_threads(const tra_cursor *cursor);

/* Ends the part, and returns `error` unless the file may be passed over. The caller then absorbs
 * the cursor's diagnostics. */
TRA_CHECKED tra_error *tra_cursor_close(tra_cursor *cursor, tra_pass *pass, tra_error *error);

void tra_cursor_release(tra_cursor *cursor);

#endif
