/* The options' filters, applied to one trace with each name matched only once. */
#ifndef TRA_MODEL_FILTER_H
#define TRA_MODEL_FILTER_H

#include "base/diagnostics.h"
#include "model/options.h"
#include "model/trace.h"
#include "model/window.h"

/* What "where" calls a span's detail. */
#define TRA_DETAIL_ARGUMENT TRA_TEXT("detail")

typedef TRA_VECTOR(uint8_t) tra_verdicts;

/* What the filters made of the spans put to them, to explain a result that is empty. */
typedef struct tra_filter_tally {
    bool has_kept, has_dropped;
    tra_range dropped; /* their extent, if `has_dropped` */
    /* What there was to choose from, if the options choose among such. */
    tra_pool arguments; /* names; no more are gathered once all that "where" names are here */
    tra_pool ranks;     /* as the option's */
    bool has_seen_spans, has_seen_tracks;
    bool failed; /* out of memory */
} tra_filter_tally;

static inline void tra_filter_tally_drop(tra_filter_tally *tally, int64_t start, int64_t end)
{
    tally->dropped = tally->has_dropped ? tally->dropped : TRA_EMPTY_EXTENT;
    tally->has_dropped = true;
    tra_range_widen(&tally->dropped, start, end);
}

void tra_filter_tally_merge(tra_filter_tally *into, const tra_filter_tally *from);

/* Warns of each argument and rank that the options name and the tally lacks. */
void tra_filter_tally_warn(const tra_filter_tally *tally, const tra_options *options,
                           tra_diagnostics *diagnostics, tra_place place);

void tra_filter_tally_release(tra_filter_tally *tally);

typedef struct tra_filter {
    tra_filter_tally tally; /* outlasts a reset */
    const tra_options *options;
    const tra_trace *trace;
    const tra_window *window; /* NULL for all of time */
    uint32_t kinds;
    bool is_by_kind_only;
    bool tests_tracks;
    bool has_dropped_arguments;                        /* see tra_filter_drop_arguments() */
    tra_verdicts names, categories, tracks, processes; /* per id in the trace's names */
    tra_buffer scratch;
} tra_filter;

/* Points a zeroed or used filter at a trace. */
void tra_filter_reset(tra_filter *filter, const tra_options *options, const tra_trace *trace,
                      const tra_window *window);

/* Another that judges as `filter` does, for another thread. Its tally is empty. Release it. */
tra_filter tra_filter_twin(const tra_filter *filter);

/* Whether the options test what is certain only at the end of a part: a track's name, process or
 * rank. Such a part must be held whole. */
bool tra_filters_test_tracks(const tra_options *options);

/* Whether "where" names the detail, which Chrome's JSON holds as an argument. */
bool tra_filters_test_details(const tra_options *options);

/* These two add to the tally: the arguments of the spans from `first` on, and the tracks' ranks. */
void tra_filter_tally_arguments(tra_filter *filter, size_t first);
void tra_filter_tally_ranks(tra_filter *filter);

/* For arguments that were decoded only for "where": tests those of the spans from `first` on, and
 * leaves just the verdict, so that they reach no output. `trace` is the filter's. */
void tra_filter_drop_arguments(tra_filter *filter, tra_trace *trace, size_t first);

/* A repeat would count its marker twice, so it counts only if the option "category" asks for it. */
bool tra_is_unasked_repeat(const tra_options *options, const tra_trace *trace,
                           const tra_span *span);

static inline bool tra_is_chosen_rank(const tra_options *options, int64_t rank)
{
    return !tra_pool_count(&options->ranks) || tra_pool_find(&options->ranks, TRA_KEY(rank));
}

/* The tests of a process's name and rank. */
bool tra_filter_process(tra_filter *filter, const tra_process *process);

/* Those, and the test of the track's own name. */
bool tra_filter_track(tra_filter *filter, uint32_t index);

/* Every test but the one of kind. */
bool tra_filter_matches(tra_filter *filter, const tra_span *span);

/* A span passes the window if any of it is inside. */
static inline bool tra_filter_span(tra_filter *filter, const tra_span *span)
{
    return (filter->kinds & TRA_KIND_BIT(span->kind)) &&
           (filter->is_by_kind_only || tra_filter_matches(filter, span));
}

/* Samples are tested by the name of their metric, by their track and its process if they have one,
 * and by the window. */
bool tra_filter_sample(tra_filter *filter, const tra_sample *sample);

/* The length of an interval, counting only what lies in the window. */
static inline int64_t tra_filter_length(const tra_filter *filter, int64_t start, int64_t end)
{
    return tra_length_within(filter->window, start, end);
}

void tra_filter_release(tra_filter *filter);

#endif
