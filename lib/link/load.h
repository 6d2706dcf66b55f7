/* Loading a whole input into one linked trace. */
#ifndef TRA_LINK_LOAD_H
#define TRA_LINK_LOAD_H

#include "model/filter.h"
#include "read/job.h"

/* Fills a zeroed trace, which the caller releases even after a failure, with what passes the
 * filters.
 *
 * A track's spans are spans[first] to spans[first + count - 1], in nesting order (see
 * model/nesting.h), and their depths count only the ancestors that were kept. `order` is not
 * filled. A track with nothing on it is left out, unless it is another's parent. With
 * TRA_WANT_LINKS it has the edges of which both ends were kept: messages only with
 * TRA_WANT_EXCHANGES too. It then has all the exchanges, since their order is what matches them.
 */
TRA_CHECKED tra_error *tra_job_load(tra_job *job, uint32_t wants, tra_trace *trace);

/* The same in two steps, for a caller that rearranges the trace in between. The first keeps the
 * usual kinds of span and those that the options name. The second reads the trace back through the
 * filters, and leaves the job with the windows that it found. */
TRA_CHECKED tra_error *tra_job_load_unfiltered(tra_job *job, uint32_t wants, tra_trace *trace);
TRA_CHECKED tra_error *tra_job_filter_loaded(tra_job *job, uint32_t wants, tra_trace *trace);

/* For answers that need the spans around those that the filters choose, such as their launches. */
typedef struct tra_marking {
    tra_verdicts passes; /* per span of the trace; the caller frees it */
    /* Optional. Is shown the trace with one file at a time, which is then dropped. */
    tra_error *(*on_file)(void *context, tra_trace *trace);
    void *context;
} tra_marking;

/* Loads spans as tra_job_load_unfiltered() does, and marks those that pass the filters. */
TRA_CHECKED tra_error *tra_job_load_marked(tra_job *job, uint32_t wants, tra_marking *marking,
                                           tra_trace *trace);

/* As tra_job_load(), for a timeline: the ranks' clocks are checked, and under "align" moved. */
TRA_CHECKED tra_error *tra_job_load_aligned(tra_job *job, uint32_t wants, tra_trace *trace);

/* The kinds of edge along which stacks continue (link/hanging.h): those that the options ask for,
 * and forks if the input has any. */
TRA_CHECKED tra_error *tra_job_find_hanging_kinds(tra_job *job, uint32_t *kinds);

/* Every want that the options allow. */
uint32_t tra_job_wants(const tra_job *job);

/* Runs one of a format's optional checks, which may be NULL. A fault in the file is left for the
 * pass that reads it to report. */
TRA_CHECKED tra_error *tra_job_ask_format(tra_job *job, tra_file *file,
                                          tra_error *(*check)(tra_listing *, bool *), bool *answer);

#endif
