/* The store of events. A decoder fills one per part; a loaded or caller-built trace is the same.
 *
 * Running out of memory is remembered rather than returned: check tra_trace_status() afterwards.
 */
#ifndef TRA_MODEL_TRACE_H
#define TRA_MODEL_TRACE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/pool.h"
#include "model/intervals.h"

#include <traceanalysis/trace.h>

#define TRA_KIND_BIT(kind) (1U << (kind))
#define TRA_ALL_KINDS (TRA_KIND_BIT(TRA_KIND_SAMPLE) - 1)
#define TRA_GPU_KINDS (TRA_KIND_BIT(TRA_KIND_KERNEL) | TRA_KIND_BIT(TRA_KIND_COPY))
#define TRA_ALL_FLAGS (TRA_FLAG_AMBIGUOUS * 2 - 1)
#define TRA_DEEPEST ((1 << 24) - 1)
#define TRA_MOST_TRACKS ((1 << 24) - 1)

/* What a span is to its producer, beyond its kind. A decoder tells it from the producer's names. */
typedef enum tra_span_role {
    TRA_SPAN_ORDINARY,
    TRA_SPAN_COMPILE,    /* the whole of one run of a compiler or linker */
    TRA_SPAN_OPERATOR,   /* of a framework, such as a product of matrices; so are the next two */
    TRA_SPAN_BACKWARD,   /* computes gradients, maybe on behalf of another thread */
    TRA_SPAN_COLLECTIVE, /* describes the collective that it launches */
    TRA_SPAN_REPEAT,     /* a host's marker once more, above the GPU work that it launched */
    TRA_SPAN_ALLOCATION, /* an instant that tells how much memory is in use */
} tra_span_role;

static inline bool tra_is_operator(tra_span_role role)
{
    return role >= TRA_SPAN_OPERATOR && role <= TRA_SPAN_COLLECTIVE;
}

/* 40 bytes. Its times satisfy tra_times_are_usable(). */
typedef struct tra_span {
    int64_t start, end;
    uint32_t name, category;    /* in `names`; the name is never 0 */
    uint32_t detail, arguments; /* in `texts`; see model/arguments.h */
    uint32_t track : 24;
    uint32_t flags : 8;
    uint32_t depth : 24; /* final after nesting; before, see tra_span_order */
    uint32_t kind : 4;
    uint32_t role : 4;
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

/* Who ran a track. Processes that agree in every field are one. */
typedef struct tra_process {
    uint32_t name, host; /* in `names`; either may be 0 */
    uint32_t file;
    int64_t pid;  /* or TRA_NULL_INT */
    int64_t rank; /* in a parallel job, or TRA_NULL_INT */
} tra_process;

/* One GPU of one host, however many files and processes saw it. See link/devices.h. */
typedef struct tra_device {
    uint32_t host;    /* in `names`, or 0 */
    uint32_t process; /* the first that used it */
    int64_t number;   /* or TRA_NULL_INT */
    int64_t rank;     /* if it is one rank's alone; otherwise TRA_NULL_INT */
} tra_device;

typedef struct tra_track {
    uint32_t name;    /* in `names` */
    uint32_t key;     /* in `track_keys`, or 0: see tra_trace_find_track() */
    uint32_t process; /* in `processes` */
    uint32_t file;
    uint32_t parent;  /* the track it is drawn beneath, stored before it; or TRA_NONE */
    int32_t slack_ns; /* how long after its parent a child may end, from rounding */
    int64_t tid;      /* or TRA_NULL_INT */
    int64_t device;   /* the GPU's number as its file has it, or TRA_NULL_INT */
    enum tra_track_type type;
    tra_span_order order;
    bool is_overlay;      /* covers the work of other tracks, so it is no part of the whole */
    bool is_parallel;     /* a queue on which overlap is ordinary, and not worth a note */
    bool may_be_unsorted; /* see tra_trace_prepare_nesting(), as for the next */
    int64_t latest_start;
    size_t first, count; /* after nesting: its stretch of `order` */

    /* Set by linking. */
    uint32_t thread; /* the first track of its thread; TRA_NONE if it is no thread of the host */
    uint32_t gpu;    /* in `devices`, or TRA_NONE */
    bool has_gpu_work;
} tra_track;

/* The samples of one metric on one device or track. */
typedef struct tra_series {
    uint32_t name, unit; /* in `names` */
    uint32_t file;
    uint32_t track; /* or TRA_NONE */
    int64_t device; /* or TRA_NULL_INT */
    enum tra_metric_mode mode;
    bool is_mode_certain; /* a caller declared it; files are often wrong */
    bool is_rounded;      /* before it was scaled, a value failed tra_counts_exactly() */
    bool is_unmapped;     /* `device` is not numbered as the tracks' GPUs are */
    uint32_t gpu;         /* set by linking: in `devices`, or TRA_NONE */
} tra_series;

typedef struct tra_sample {
    int64_t start, end;
    double value; /* finite */
    uint32_t series;
} tra_sample;

/* Whether a sample of this size still tells each count from the next. */
static inline bool tra_counts_exactly(double value)
{
    return value < 0x1p53 && value > -0x1p53;
}

typedef enum tra_side {
    TRA_SIDE_FROM,
    TRA_SIDE_THROUGH, /* ends one edge and starts the next */
    TRA_SIDE_TO,
} tra_side;

/* Where an endpoint's key and id are unique. */
typedef enum tra_scope {
    TRA_SCOPE_FILE,
    TRA_SCOPE_RANK,  /* of its track, within the file */
    TRA_SCOPE_TRACE, /* all the files of a trace in memory */
} tra_scope;

/* One end of an edge, as a decoder sees it: the other may be in another part. */
typedef struct tra_endpoint {
    int64_t time;
    int64_t id;    /* with `key` and `kind`, what the ends share */
    uint32_t key;  /* in `names`, or 0 */
    uint32_t name; /* the edge's, in `names`, or 0 */
    uint32_t track;
    uint32_t span;      /* or TRA_NONE for the innermost one open on `track` at `time` */
    uint8_t kind;       /* a tra_edge_kind */
    uint8_t side;       /* a tra_side */
    uint8_t scope;      /* a tra_scope */
    bool binds_to_next; /* without a `span`: the next one to start, not the one open */
    bool is_in_order;   /* the key is used again and again: the n-th start has the n-th end */
} tra_endpoint;

/* After the two ends of a message come the collectives, by whom their members must wait for. */
typedef enum tra_exchange_kind {
    TRA_EXCHANGE_SEND,
    TRA_EXCHANGE_RECEIVE,
    TRA_EXCHANGE_BARRIER,
    TRA_EXCHANGE_ALL_TO_ALL,
    TRA_EXCHANGE_ONE_TO_ALL,
    TRA_EXCHANGE_ALL_TO_ONE,
    TRA_EXCHANGE_PREFIX, /* each waits for those before it */
    TRA_EXCHANGE_OTHER,
    TRA_EXCHANGE_THREAD_BARRIER, /* its members are threads of one process */
} tra_exchange_kind;

/* One track's part in a message or a collective: an endpoint that is matched by its envelope and
 * its place in the order of posting. See link/exchanges.h. */
typedef struct tra_exchange {
    int64_t posted_ns;            /* when the call that began it was entered */
    int64_t done_ns;              /* when it was complete, if that is known; else `posted_ns` */
    int64_t bytes;                /* sent, or in a receive received; or TRA_NULL_INT */
    uint32_t posting, completing; /* spans, or TRA_NONE; the same for a blocking call */
    uint32_t track;
    uint32_t communicator;      /* a number that is unique within the file */
    uint32_t communicator_name; /* in `names`, or 0 */
    uint32_t members;           /* of the communicator */
    uint32_t peer;              /* the other rank, or a collective's root; or TRA_NONE */
    uint32_t tag;               /* in a collective, the track's place among the members */
    uint8_t kind;               /* a tra_exchange_kind */
    uint8_t group;  /* 1 or 2 in a communicator of two groups that face each other; else 0 */
    bool may_leave; /* a collective that may have no data for it, and so need not wait */
} tra_exchange;

typedef struct tra_edge {
    int64_t from_ns, to_ns;
    uint32_t from, to; /* spans */
    uint32_t name;     /* in `names`, or 0 */
    enum tra_edge_kind kind;
} tra_edge;

typedef TRA_VECTOR(tra_edge) tra_edges;

/* What a format declares about its files, so that no other code asks for it by name. */
enum tra_trait {
    TRA_TRAIT_BUILD_LOG = 1, /* its spans are a build's commands */
    TRA_TRAIT_NO_BUILD = 2,  /* it holds neither commands nor compiles, whatever its names */
};

typedef struct tra_trace_file {
    uint32_t path;      /* in `names` */
    const char *format; /* static: a tra_format's name */
    int64_t origin_ns;  /* the Unix time at which the file's clock reads 0, or TRA_NULL_INT */
    uint32_t traits;    /* tra_trait bits */
    int64_t cycle_ns;   /* if its times count a clock's cycles, the length of one; or 0 */
    /* In a trace of many files, bounds on where this one's spans and samples are. */
    size_t first_span, end_span, first_sample, end_sample;

    /* Set by linking. */
    uint32_t source;  /* in the job's files */
    uint32_t clock;   /* files with equal clocks can be compared in time */
    int64_t shift_ns; /* from its own clock to that one */
    tra_range extent; /* of its events; start > end if it has none */
} tra_trace_file;

typedef struct tra_metadata {
    uint32_t file, key, value; /* key and value in `names` */
} tra_metadata;

/* The key of the metadata that says how many ranks a run had, whichever of them were recorded. */
#define TRA_METADATA_RANKS "ranks"

/* How long a sampled stack was active, for formats whose spans do not nest by time. */
typedef struct tra_sampled_stack {
    uint32_t file;
    uint32_t frames; /* in `names`: root first, joined by semicolons */
    int64_t weight;  /* its ticks */
    double share;    /* the same, with each tick divided among its stacks */
} tra_sampled_stack;

struct tra_trace {
    tra_pool names;                   /* lasts as long as the part */
    tra_pool texts;                   /* lasts as long as the spans; a stream clears both */
    TRA_VECTOR(tra_trace_file) files; /* a part has exactly one */
    TRA_VECTOR(tra_process) processes;
    TRA_VECTOR(tra_device) devices;
    TRA_VECTOR(tra_track) tracks;
    TRA_VECTOR(tra_series) series;
    TRA_VECTOR(tra_span) spans;
    TRA_VECTOR(int64_t) links; /* per span, and may be shorter: see tra_trace_link() */
    TRA_VECTOR(tra_endpoint) endpoints;
    TRA_VECTOR(tra_exchange) exchanges;
    tra_edges edges;
    TRA_VECTOR(tra_sample) samples;
    TRA_VECTOR(tra_metadata) metadata;
    TRA_VECTOR(tra_sampled_stack) stacks;
    tra_indexes order;       /* after nesting: spans by track, each parent before its descendants */
    tra_indexes span_tracks; /* before nesting: see tra_trace_prepare_nesting() */
    tra_pool series_keys, process_keys, track_keys;
    tra_indexes keyed_tracks; /* per key */
    uint32_t latest_key;      /* the one asked for last */
    uint32_t own_file;        /* the file of what the caller adds, plus 1; or 0 */
    bool failed;
};

/* The names of the kinds of span, in order, then NULL. */
const char *const *tra_kind_names(void);

/* The same for the kinds of edge. */
const char *const *tra_edge_kind_names(void);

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

/* For a pass through one track's spans, which may lie far apart among those of others: how many
 * ahead to ask for, and the asking. */
#define TRA_SPANS_AHEAD 24

static TRA_ALWAYS_INLINE void tra_prefetch_span(const tra_span *span)
{
    __builtin_prefetch(span);
    __builtin_prefetch((const char *)(span + 1) - 1);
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

static inline const tra_process *tra_track_process(const tra_trace *trace, const tra_track *track)
{
    return &trace->processes.items[track->process];
}

static inline bool tra_kind_is_gpu_work(uint32_t kind)
{
    return (TRA_KIND_BIT(kind) & TRA_GPU_KINDS) != 0;
}

static inline bool tra_span_is_gpu_work(const tra_span *span)
{
    return tra_kind_is_gpu_work(span->kind);
}

static inline uint32_t tra_span_file(const tra_trace *trace, size_t span)
{
    return trace->tracks.items[trace->spans.items[span].track].file;
}

/* Whether the track is a thread of the host, or an overlay of one. PyTorch, for one, repeats its
 * annotations above the kernels that they cover. */
static inline bool tra_track_is_on_thread(const tra_trace *trace, const tra_track *track)
{
    return track->device == TRA_NULL_INT &&
           (!track->is_overlay || (track->parent != TRA_NONE &&
                                   trace->tracks.items[track->parent].type != TRA_TRACK_QUEUE &&
                                   trace->tracks.items[track->parent].device == TRA_NULL_INT));
}

static inline bool tra_span_may_launch(const tra_trace *trace, const tra_span *span)
{
    return !tra_span_is_gpu_work(span) && span->kind != TRA_KIND_SUMMARY &&
           tra_track_is_on_thread(trace, &trace->tracks.items[span->track]);
}

/* Links from here on are the library's own: clear of the ids that producers count up from 1, and
 * still exact as doubles. */
#define TRA_FIRST_MADE_UP_LINK (INT64_C(1) << 52)

/* What GPU work shares with its launch: positive and unique within a file, or 0 for none. It is the
 * short form of a launch edge's endpoints, and unlike them it can be streamed. */
static inline int64_t tra_trace_link(const tra_trace *trace, size_t span)
{
    return span < trace->links.count ? trace->links.items[span] : 0;
}

static inline bool tra_trace_has_forks(const tra_trace *trace)
{
    for (size_t i = 0; i < trace->edges.count; i++)
        if (trace->edges.items[i].kind == TRA_EDGE_FORK)
            return true;
    return false;
}

void tra_trace_set_link(tra_trace *trace, size_t span, int64_t link);

/* Gives a new span for the caller to fill. NULL if memory has run out, or if its track is TRA_NONE,
 * as after a failed tra_trace_push_track(). */
static inline tra_span *tra_trace_append_span(tra_trace *trace, uint32_t track, int64_t link)
{
    size_t index = trace->spans.count;
    if (TRA_UNLIKELY(track >= TRA_MOST_TRACKS || index == TRA_NONE - 1 ||
                     !TRA_RESERVE(&trace->spans, index + 1))) {
        trace->failed = true;
        return NULL;
    }
    trace->spans.count++;
    if (link)
        tra_trace_set_link(trace, index, link);
    return &trace->spans.items[index];
}

static inline void tra_trace_push_span(tra_trace *trace, tra_span span, int64_t link)
{
    tra_span *added = tra_trace_append_span(trace, span.track, link);
    if (added)
        *added = span;
}

static inline void tra_trace_push_sample(tra_trace *trace, tra_sample sample)
{
    if (TRA_UNLIKELY(sample.series == TRA_NONE || !TRA_PUSH(&trace->samples, sample)))
        trace->failed = true;
}

static inline void tra_trace_push_endpoint(tra_trace *trace, tra_endpoint endpoint)
{
    if (TRA_UNLIKELY(endpoint.track == TRA_NONE || !TRA_PUSH(&trace->endpoints, endpoint)))
        trace->failed = true;
}

/* `places` has the new index of each span, or TRA_NONE. */
static inline void tra_exchange_renumber(tra_exchange *exchange, const uint32_t *places)
{
    if (exchange->posting != TRA_NONE)
        exchange->posting = places[exchange->posting];
    if (exchange->completing != TRA_NONE)
        exchange->completing = places[exchange->completing];
}

/* A process of file 0 with nothing known about it. */
static inline tra_process tra_process_blank(void)
{
    return (tra_process){.pid = TRA_NULL_INT, .rank = TRA_NULL_INT};
}

/* A stack in file 0 with nothing known about it, to be filled in and pushed. */
static inline tra_track tra_track_blank(void)
{
    return (tra_track){.process = TRA_NONE,
                       .parent = TRA_NONE,
                       .tid = TRA_NULL_INT,
                       .device = TRA_NULL_INT,
                       .thread = TRA_NONE,
                       .gpu = TRA_NONE};
}

/* These give an index, or TRA_NONE when out of memory. */
uint32_t tra_trace_push_file(tra_trace *trace, tra_text path, const char *format);
/* Finds the process with these fields, or adds it. */
uint32_t tra_trace_find_process(tra_trace *trace, tra_process process);
/* A track with no process gets the blank one of its file. */
uint32_t tra_trace_push_track(tra_trace *trace, tra_track track);
/* The same for a track that tra_trace_find_track() did not find. */
uint32_t tra_trace_push_keyed_track(tra_trace *trace, tra_track track, tra_text key);
/* Finds the series with this name, file, track and device, or adds it. */
uint32_t tra_trace_find_series(tra_trace *trace, tra_series series);

/* The track with this key, or TRA_NONE. A key is the decoder's own name for a track, unique within
 * the file: tracks of several parts that share one are pieces of one track. */
static inline uint32_t tra_trace_find_track(tra_trace *trace, tra_text key)
{
    /* Events mostly follow one of their own track. */
    if (!trace->latest_key ||
        !tra_text_equals(key, tra_pool_text(&trace->track_keys, trace->latest_key)))
        trace->latest_key = tra_pool_find(&trace->track_keys, key);
    return trace->latest_key ? trace->keyed_tracks.items[trace->latest_key - 1] : TRA_NONE;
}

/* Adds to file 0. */
void tra_trace_push_metadata(tra_trace *trace, tra_text key, tra_text value);

/* The value of the first metadata with this key, or absent text. */
tra_text tra_trace_find_metadata(const tra_trace *trace, const char *key);

/* From the first start to the last end of the spans and samples. If `files` is not NULL, it also
 * sets the `extent` of each. */
tra_range tra_trace_extent(const tra_trace *trace, tra_trace_file *files);

TRA_CHECKED tra_error *tra_trace_status(const tra_trace *trace);

/* Forgets spans, samples, edges and their texts; keeps names, tracks and series. */
void tra_trace_clear_events(tra_trace *trace);

/* Keeps only these spans, given in ascending order, and only their texts and edges. */
void tra_trace_keep_spans(tra_trace *trace, const uint32_t *spans, size_t count);

/* After spans were moved: `places` has the new index of each, or TRA_NONE to drop its edges. */
void tra_trace_move_edges(tra_trace *trace, const uint32_t *places);

/* Forgets everything, keeping memory for reuse. */
void tra_trace_clear(tra_trace *trace);

/* Frees what the trace holds, but not the structure. A zeroed trace is empty. */
void tra_trace_release(tra_trace *trace);

#endif
