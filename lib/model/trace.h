/* The store of events. A decoder fills one per part; a loaded or caller-built trace is the same.
 *
 * Running out of memory is remembered rather than returned: check tra_trace_status() afterwards.
 */
#ifndef TRA_MODEL_TRACE_H
#define TRA_MODEL_TRACE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/pool.h"

#include <traceanalysis/trace.h>

#define TRA_KIND_BIT(kind) (1U << (kind))
#define TRA_ALL_KINDS (TRA_KIND_BIT(TRA_KIND_SAMPLE) - 1)
#define TRA_GPU_KINDS (TRA_KIND_BIT(TRA_KIND_KERNEL) | TRA_KIND_BIT(TRA_KIND_COPY))
#define TRA_ALL_FLAGS (TRA_FLAG_AMBIGUOUS * 2 - 1)
#define TRA_DEEPEST ((1 << 24) - 1)

/* 40 bytes. Its times satisfy tra_times_are_usable(). */
typedef struct tra_span {
    int64_t start, end;
    uint32_t name, category;    /* in `names`; the name is never 0 */
    uint32_t detail, arguments; /* in `texts`; see model/arguments.h */
    uint32_t track;
    uint32_t depth : 24; /* final after nesting; before, see tra_span_order */
    uint32_t kind : 3;
    uint32_t flags : 5;
} tra_span;

/* What the order in which a stack's spans were stored says about their nesting. */
typedef enum tra_span_order {
    /* Nested by time. Of two with equal times the parent has the lower `depth`, or failing that was
     * stored first, or last. */
    TRA_PARENTS_FIRST,
    TRA_CHILDREN_FIRST,
    /* `depth` is exact, and each span follows its descendants, or precedes them. */
    TRA_POSTORDER,
    TRA_PREORDER,
} tra_span_order;

typedef struct tra_track {
    uint32_t name, process, host; /* in `names` */
    uint32_t file;
    uint32_t parent;  /* the track it is drawn beneath, stored before it; or TRA_NONE */
    int32_t slack_ns; /* how long after its parent a child may end, from rounding */
    int64_t pid;      /* with `file`, tells processes apart; or TRA_NULL_INT */
    int64_t tid;      /* or TRA_NULL_INT */
    int64_t device;   /* the GPU, or TRA_NULL_INT */
    enum tra_track_type type;
    tra_span_order order;
    bool is_overlay;     /* covers the work of other tracks, so it is no part of the whole */
    bool is_parallel;    /* a queue on which overlap is ordinary, and not worth a note */
    size_t first, count; /* after nesting: its stretch of `order` */
} tra_track;

/* The samples of one metric on one device or track. */
typedef struct tra_series {
    uint32_t name, unit; /* in `names` */
    uint32_t file;
    uint32_t track; /* or TRA_NONE */
    int64_t device; /* or TRA_NULL_INT */
    enum tra_metric_mode mode;
    bool is_unmapped; /* `device` is not numbered as the tracks' GPUs are */
} tra_series;

typedef struct tra_sample {
    int64_t start, end;
    double value; /* finite */
    uint32_t series;
} tra_sample;

typedef struct tra_trace_file {
    uint32_t path;      /* in `names` */
    const char *format; /* static: a tra_format's name */
    int64_t origin_ns;  /* the Unix time at which the file's clock reads 0, or TRA_NULL_INT */
    bool is_export;     /* written by this library, so it repeats some other trace */
    /* In a trace of many files, bounds on where this one's spans and samples are. */
    size_t first_span, end_span, first_sample, end_sample;
} tra_trace_file;

typedef struct tra_metadata {
    uint32_t file, key, value; /* key and value in `names` */
} tra_metadata;

/* How long a sampled stack was active, for formats whose spans do not nest by time. */
typedef struct tra_sampled_stack {
    uint32_t file;
    uint32_t frames; /* in `names`: root first, joined by semicolons */
    int64_t weight;
} tra_sampled_stack;

struct tra_trace {
    tra_pool names;                   /* lasts as long as the part */
    tra_pool texts;                   /* lasts as long as the spans; a stream clears both */
    TRA_VECTOR(tra_trace_file) files; /* a part has exactly one */
    TRA_VECTOR(tra_track) tracks;
    TRA_VECTOR(tra_series) series;
    TRA_VECTOR(tra_span) spans;
    TRA_VECTOR(int64_t) links; /* per span, and may be shorter: see tra_trace_link() */
    TRA_VECTOR(tra_sample) samples;
    TRA_VECTOR(tra_metadata) metadata;
    TRA_VECTOR(tra_sampled_stack) stacks;
    tra_indexes order; /* after nesting: spans by track, each parent before its descendants */
    tra_pool series_keys;
    tra_pool process_keys; /* for the caller's tracks */
    uint32_t own_file;     /* the file of what the caller adds, plus 1; or 0 */
    bool failed;
};

/* The names of the kinds of span, in order, then NULL. */
const char *const *tra_kind_names(void);

/* Adds the names of the flags, comma-separated. */
void tra_flags_print(tra_buffer *out, uint32_t flags);

/* In order, neither of them null, and with a difference that fits. */
static inline bool tra_times_are_usable(int64_t start, int64_t end)
{
    int64_t length;
    return start != TRA_NULL_INT && start <= end && !__builtin_sub_overflow(end, start, &length);
}

static inline int64_t tra_span_length(const tra_span *span)
{
    return span->end - span->start;
}

static inline uint32_t tra_trace_intern(tra_trace *trace, tra_text name)
{
    return tra_pool_add(&trace->names, name);
}

static inline tra_text tra_trace_name(const tra_trace *trace, uint32_t id)
{
    return tra_pool_text(&trace->names, id);
}

static inline tra_text tra_trace_text(const tra_trace *trace, uint32_t id)
{
    return tra_pool_text(&trace->texts, id);
}

static inline tra_text tra_trace_path(const tra_trace *trace, uint32_t file)
{
    return tra_trace_name(trace, trace->files.items[file].path);
}

/* What GPU work shares with its launch: positive and unique within a file, or 0 for none. */
static inline int64_t tra_trace_link(const tra_trace *trace, size_t span)
{
    return span < trace->links.count ? trace->links.items[span] : 0;
}

void tra_trace_set_link(tra_trace *trace, size_t span, int64_t link);

/* A span whose track is TRA_NONE, as after a failed tra_trace_push_track(), is dropped. */
static inline void tra_trace_push_span(tra_trace *trace, tra_span span, int64_t link)
{
    if (TRA_UNLIKELY(span.track == TRA_NONE || trace->spans.count == TRA_NONE - 1 ||
                     !TRA_PUSH(&trace->spans, span)))
        trace->failed = true;
    else if (link)
        tra_trace_set_link(trace, trace->spans.count - 1, link);
}

static inline void tra_trace_push_sample(tra_trace *trace, tra_sample sample)
{
    if (TRA_UNLIKELY(sample.series == TRA_NONE || !TRA_PUSH(&trace->samples, sample)))
        trace->failed = true;
}

/* A stack in file 0 with nothing known about it, to be filled in and pushed. */
static inline tra_track tra_track_blank(void)
{
    return (tra_track){
        .parent = TRA_NONE, .pid = TRA_NULL_INT, .tid = TRA_NULL_INT, .device = TRA_NULL_INT};
}

/* These three give an index, or TRA_NONE when out of memory. */
uint32_t tra_trace_push_file(tra_trace *trace, tra_text path, const char *format);
uint32_t tra_trace_push_track(tra_trace *trace, tra_track track);
/* Finds the series with this name, file, track and device, or adds it. */
uint32_t tra_trace_find_series(tra_trace *trace, tra_series series);

/* Adds to file 0. */
void tra_trace_push_metadata(tra_trace *trace, tra_text key, tra_text value);

/* The value of the first metadata with this key, or absent text. */
tra_text tra_trace_find_metadata(const tra_trace *trace, const char *key);

TRA_CHECKED tra_error *tra_trace_status(const tra_trace *trace);

/* Forgets spans, samples and their texts; keeps names, tracks and series. */
void tra_trace_clear_events(tra_trace *trace);

/* Keeps only these spans, given in ascending order, and only their texts. */
void tra_trace_keep_spans(tra_trace *trace, const uint32_t *spans, size_t count);

/* Forgets everything, keeping memory for reuse. */
void tra_trace_clear(tra_trace *trace);

/* Frees what the trace holds, but not the structure. A zeroed trace is empty. */
void tra_trace_release(tra_trace *trace);

#endif
