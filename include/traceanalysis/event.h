/* Events: the spans and samples that a reader yields.
 *
 * An event, and every string got from it, lives until the next call on its reader. Strings are
 * the trace's own bytes, which need not be valid UTF-8, and are NULL where the trace has none.
 */
#ifndef TRACEANALYSIS_EVENT_H
#define TRACEANALYSIS_EVENT_H

#include <traceanalysis/api.h>

TRA_BEGIN_DECLS

typedef struct tra_event tra_event;

enum tra_kind {
    TRA_KIND_REGION = 0,  /**< host work: a function, an API call, a compiler phase */
    TRA_KIND_MARKER = 1,  /**< a user's range or mark */
    TRA_KIND_KERNEL = 2,  /**< GPU work */
    TRA_KIND_COPY = 3,    /**< a GPU copy or fill */
    TRA_KIND_COMMAND = 4, /**< one build command */
    TRA_KIND_SUMMARY = 5, /**< repeats other spans; left out unless asked for by kind */
    TRA_KIND_SAMPLE = 6   /**< not a span: a value of a metric */
};

enum tra_flag {
    TRA_FLAG_INSTANT = 1,    /**< recorded as a point in time */
    TRA_FLAG_OVERLAPS = 2,   /**< starts inside an earlier span of its track without nesting */
    TRA_FLAG_UNCLOSED = 4,   /**< its end was never recorded, and is inferred */
    TRA_FLAG_MISMATCHED = 8, /**< ended by a Leave that names another region */
    TRA_FLAG_AMBIGUOUS = 16  /**< paired while another launch of the same kernel was open */
};

/** A tra_kind. */
TRA_API int32_t tra_event_kind(const tra_event *event);

/** A span's tra_flag bits. */
TRA_API int32_t tra_event_flags(const tra_event *event);

/** A span's name, or a sample's metric. */
TRA_API const char *tra_event_name(const tra_event *event);

TRA_API const char *tra_event_category(const tra_event *event);

/** What the span worked on, such as the template that Clang instantiated. */
TRA_API const char *tra_event_detail(const tra_event *event);

/** Nanoseconds on the file's own clock. */
TRA_API int64_t tra_event_start_ns(const tra_event *event);

/** Never before the start; equal to it for a point. */
TRA_API int64_t tra_event_end_ns(const tra_event *event);

/** A sample's value; NaN for a span. */
TRA_API double tra_event_value(const tra_event *event);

/** A span's number, unique within its reader; TRA_NULL_INT for a sample. */
TRA_API int64_t tra_event_id(const tra_event *event);

/** The id of the span's parent, even one filtered out; TRA_NULL_INT without one or "nesting". */
TRA_API int64_t tra_event_parent_id(const tra_event *event);

/** How many spans enclose this one; TRA_NULL_INT without the "nesting" option. */
TRA_API int64_t tra_event_depth(const tra_event *event);

/** A number that GPU work shares with the call that launched it, within one file; else
 *  TRA_NULL_INT. Links that a Chrome trace states only as flows need the "nesting" option. */
TRA_API int64_t tra_event_link(const tra_event *event);

/** A number for the span's track, unique within its reader, since names repeat. */
TRA_API int64_t tra_event_track_id(const tra_event *event);

/** The track's name. In a pipe without "nesting", a name that comes later is not known. */
TRA_API const char *tra_event_track(const tra_event *event);

/** The name of the track's process, with the same caveat. */
TRA_API const char *tra_event_process(const tra_event *event);

TRA_API const char *tra_event_host(const tra_event *event);

/** The rank of the track's process in a parallel job, or TRA_NULL_INT. Since 1.1. */
TRA_API int64_t tra_event_rank(const tra_event *event);

/** The number of the GPU that ran the span or was sampled, or TRA_NULL_INT. */
TRA_API int64_t tra_event_device(const tra_event *event);

/** The path of the file that the event came from. */
TRA_API const char *tra_event_file(const tra_event *event);

/** The name of the span's argument number `index`; NULL past the last. */
TRA_API const char *tra_event_argument_name(const tra_event *event, int32_t index);

/** The tra_type of the argument called `name`; TRA_TYPE_NULL if it is absent. */
TRA_API int32_t tra_event_argument_type(const tra_event *event, const char *name);

/** An integer or boolean argument; otherwise TRA_NULL_INT. */
TRA_API int64_t tra_event_argument_int(const tra_event *event, const char *name);

/** A real or integer argument; otherwise NaN. */
TRA_API double tra_event_argument_real(const tra_event *event, const char *name);

/** A text or JSON argument; otherwise NULL. */
TRA_API const char *tra_event_argument_text(const tra_event *event, const char *name);

TRA_END_DECLS

#endif
