/* The options' filters, applied to one trace with each name matched only once. */
#ifndef TRA_MODEL_FILTER_H
#define TRA_MODEL_FILTER_H

#include "model/options.h"
#include "model/trace.h"
#include "model/window.h"

typedef TRA_VECTOR(uint8_t) tra_verdicts;

/* What the filters made of the spans put to them, to explain a result that is empty. */
typedef struct tra_filter_tally {
    bool has_kept, has_dropped;
    int64_t earliest, latest; /* of those dropped */
} tra_filter_tally;

void tra_filter_tally_merge(tra_filter_tally *into, const tra_filter_tally *from);

typedef struct tra_filter {
    tra_filter_tally tally; /* outlasts a reset */
    const tra_options *options;
    const tra_trace *trace;
    const tra_window *window; /* NULL for all of time */
    uint32_t kinds;
    bool is_by_kind_only;
    tra_verdicts names, categories, tracks; /* per id in the trace's names */
} tra_filter;

/* Points a zeroed or used filter at a trace. */
void tra_filter_reset(tra_filter *filter, const tra_options *options, const tra_trace *trace,
                      const tra_window *window);

/* Every test but the one of kind. */
bool tra_filter_matches(tra_filter *filter, const tra_span *span);

/* A span passes the window if any of it is inside. */
static inline bool tra_filter_span(tra_filter *filter, const tra_span *span)
{
    return (filter->kinds & TRA_KIND_BIT(span->kind)) &&
           (filter->is_by_kind_only || tra_filter_matches(filter, span));
}

/* Samples are tested by the name of their metric, by their track if they have one, and by the
 * window. */
bool tra_filter_sample(tra_filter *filter, const tra_sample *sample);

/* The length of an interval, counting only what lies in the window. */
static inline int64_t tra_filter_length(const tra_filter *filter, int64_t start, int64_t end)
{
    return filter->window ? tra_window_share(filter->window, start, end) : end - start;
}

void tra_filter_release(tra_filter *filter);

#endif
