/* What the timeline writers show of a loaded trace beside its spans: totals and call stacks.
 *
 * Only time inside each file's window counts, so the trace must still be on its files' own clocks.
 * It holds only the spans that passed the filters, so the time of one that did not goes to the
 * span around it.
 */
#ifndef TRA_ANALYZE_SUMMARY_LOADED_H
#define TRA_ANALYZE_SUMMARY_LOADED_H

#include "analyze/group/grouping.h"
#include "read/job.h"

/* A grouping with its plan, so it must stay in place. Zero it to start, and release `grouping` even
 * after a failure. */
typedef struct tra_loaded_summary {
    tra_grouping_plan plan;
    tra_grouping grouping;
} tra_loaded_summary;

/* Zero it to start, and release it even after a failure. */
typedef struct tra_totals {
    tra_loaded_summary by_name;   /* the keys are name and category */
    tra_loaded_summary by_detail; /* those and detail; it has no groups if no span has a detail */
} tra_totals;

TRA_CHECKED tra_error *tra_loaded_totals(tra_totals *totals, tra_job *job, const tra_trace *trace,
                                         tra_span_choice choice);

void tra_totals_release(tra_totals *totals);

/* Whether stacks can be told apart by the key: it is part of a frame, or one above the root. */
bool tra_is_key_of_stacks(const tra_key *key);

/* Groups by the plan that the caller has filled in, as a tree of self times. It leaves out
 * overlays, which repeat other work, and files that have sampled stacks, whose spans do not nest by
 * time. */
TRA_CHECKED tra_error *tra_loaded_stacks(tra_loaded_summary *summary, tra_job *job,
                                         const tra_trace *trace, tra_span_choice choice);

#endif
