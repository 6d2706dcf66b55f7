/* Traces in memory: loaded from files, or built by the caller from its own spans and samples.
 *
 * Give one to tra_input_add_trace() to analyse or write it. Strings passed in are copied.
 */
#ifndef TRACEANALYSIS_TRACE_H
#define TRACEANALYSIS_TRACE_H

#include <traceanalysis/error.h>
#include <traceanalysis/event.h>

TRA_BEGIN_DECLS

typedef struct tra_trace tra_trace;

enum tra_track_type {
    TRA_TRACK_STACK = 0, /**< a thread: spans nest */
    TRA_TRACK_QUEUE = 1  /**< a GPU stream or a lane of jobs: spans never nest */
};

enum tra_metric_mode {
    TRA_METRIC_GAUGE = 0,     /**< a level, such as a clock frequency */
    TRA_METRIC_COUNTER = 1,   /**< events since the previous sample */
    TRA_METRIC_CUMULATIVE = 2 /**< events since some fixed time */
};

/** How one span leads to another. Since 1.1. */
enum tra_edge_kind {
    TRA_EDGE_LAUNCH = 0,  /**< from a call to the GPU work that it started */
    TRA_EDGE_FLOW = 1,    /**< any other hand-over that a trace records */
    TRA_EDGE_MESSAGE = 2, /**< from a send to its receive */
    TRA_EDGE_FORK = 3,    /**< from a thread to the work that it gave another */
    TRA_EDGE_DEPENDS = 4, /**< from a command to one that needs its output */
    TRA_EDGE_CONTAINS = 5 /**< from a command to a compile that it ran */
};

/** Makes an empty trace, which the caller frees. `name` stands where a file's path would. */
TRA_API tra_error *tra_trace_new(const char *name, tra_trace **trace);

/** Adds a track of a tra_track_type and gives its number. Tracks with equal `process` and `host`
 *  belong together; both may be NULL. `device` is the GPU's number, or TRA_NULL_INT. */
TRA_API tra_error *tra_trace_add_track(tra_trace *trace, int32_t type, const char *name,
                                       const char *process, const char *host, int64_t device,
                                       int32_t *track);

/** Puts a track in a rank, from 0, of a parallel job. Tracks then belong together only if their
 *  ranks are equal too, and each rank's GPUs are its own. Since 1.1. */
TRA_API tra_error *tra_trace_set_rank(tra_trace *trace, int32_t track, int64_t rank);

/** Adds a span of a tra_kind, in any order. `category` and `detail` may be NULL. `flags` are
 *  tra_flag bits. Give GPU work and its launch the same positive `link`; otherwise TRA_NULL_INT.
 *  Of two spans with equal times on a stack, the one added first is the parent. */
TRA_API tra_error *tra_trace_add_span(tra_trace *trace, int32_t track, int32_t kind,
                                      const char *name, const char *category, const char *detail,
                                      int64_t start_ns, int64_t end_ns, int32_t flags,
                                      int64_t link);

/** Adds an integer argument to the span added last. */
TRA_API tra_error *tra_trace_add_argument_int(tra_trace *trace, const char *name, int64_t value);

/** Adds a real argument to the span added last. */
TRA_API tra_error *tra_trace_add_argument_real(tra_trace *trace, const char *name, double value);

/** Adds a text argument to the span added last. */
TRA_API tra_error *tra_trace_add_argument_text(tra_trace *trace, const char *name,
                                               const char *value);

/** Adds an edge of a tra_edge_kind between the starts of two spans that the caller added. A span's
 *  number is what tra_trace_span_count() gave just before it was added. `name` may be NULL. A
 *  launch goes from a span on a track with no device to a kernel or a copy that has no other
 *  launch. It gives both one link, and keeps no name. Since 1.1. */
TRA_API tra_error *tra_trace_add_edge(tra_trace *trace, int32_t kind, const char *name,
                                      int64_t from_span, int64_t to_span);

/** Adds a metric of a tra_metric_mode and gives its number. `unit` may be NULL. `device` is the
 *  number of the GPU sampled, as its tracks give it, or TRA_NULL_INT. */
TRA_API tra_error *tra_trace_add_metric(tra_trace *trace, int32_t mode, const char *name,
                                        const char *unit, int64_t device, int32_t *metric);

/** Adds a finite sample, in any order. It holds from start to end; equal times make a point. */
TRA_API tra_error *tra_trace_add_sample(tra_trace *trace, int32_t metric, int64_t start_ns,
                                        int64_t end_ns, double value);

TRA_API int64_t tra_trace_span_count(const tra_trace *trace);

TRA_API int64_t tra_trace_sample_count(const tra_trace *trace);

TRA_API void tra_trace_free(tra_trace *trace);

TRA_END_DECLS

#endif
