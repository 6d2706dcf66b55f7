/* Turning raw events into spans, samples, endpoints and tracks. Running out of memory sets the
 * trace's `failed`.
 *
 * The files are declared below in order: each calls only those before it.
 */
#ifndef TRA_FORMATS_CHROME_INTERPRETER_H
#define TRA_FORMATS_CHROME_INTERPRETER_H

#include "base/map.h"
#include "formats/chrome/fields.h"
#include "formats/format.h"
#include "formats/gpu_words.h"
#include "model/arguments.h"

/* What a name or a category tells about an event; see roles.c. */
typedef enum tra_chrome_role {
    TRA_ROLE_NONE,
    TRA_ROLE_CLANG,        /* a name that only Clang and lld use */
    TRA_ROLE_COMPILE,      /* likewise, for a whole run of theirs */
    TRA_ROLE_CLANG_SOURCE, /* the category of Clang's header spans */
    TRA_ROLE_HOST,         /* a category that PyTorch uses only on the host */
    TRA_ROLE_OPERATOR,     /* likewise, for its operators */
    TRA_ROLE_KERNEL,
    TRA_ROLE_COPY,
    TRA_ROLE_MARKER,
    TRA_ROLE_GPU_MARKER,
    TRA_ROLE_GPU_WAIT,
    TRA_ROLE_SUMMARY,
    TRA_ROLE_MTIA, /* the category of all that such a device does */
} tra_chrome_role;

/* What a process holds, where its name says so; see habits.c. */
typedef enum tra_chrome_habit {
    TRA_HABIT_NONE,
    TRA_HABIT_ROCPROF_CALLS,
    TRA_HABIT_ROCPROF_MARKERS,
    TRA_HABIT_ROCPROF_COPIES,
    TRA_HABIT_TENSORFLOW_STREAM,
    TRA_HABIT_TENSORFLOW_COPIES,
    TRA_HABIT_TENSORFLOW_REPEATS,
} tra_chrome_habit;

/* What the file has said of a pid so far. */
typedef struct tra_chrome_process {
    uint32_t name;     /* in the trace's names, like the next */
    uint32_t gpu_name; /* the label that calls it a GPU, or 0 */
    uint32_t prefix;   /* in `rank_keys`, if a merger put one before its pid; or 0 */
    int64_t pid;
    int64_t device;      /* if its pid, name or label says that it is a GPU */
    int64_t stated_rank; /* on PyTorch's events: TRA_NULL_INT at first, negative unless all agree */
    tra_chrome_habit habit;
    bool is_rpd_gpu; /* as rpd2tracing writes one: everything on it is GPU work */
    bool is_named;   /* by the file, rather than after its pid */
    bool has_numeric_pid, has_spans, has_host_spans;
    bool has_unranked_span; /* of PyTorch's */
} tra_chrome_process;

/* Begins that wait for their ends: those of one thread, or with one async id. */
typedef struct tra_chrome_stack {
    uint32_t innermost; /* the newest open span, or TRA_NONE */
    uint32_t open_count;
    int64_t latest_orphan; /* the time of an end that found no begin, or INT64_MIN */
    bool is_out_of_order;  /* so its begins and ends wait to be sorted */
} tra_chrome_stack;

#define TRA_CHROME_EMPTY_STACK ((tra_chrome_stack){TRA_NONE, 0, INT64_MIN, false})

/* Where the categories of a track's events say that they ran. */
typedef enum tra_chrome_place {
    TRA_PLACE_UNKNOWN,
    TRA_PLACE_HOST,
    TRA_PLACE_GPU
} tra_chrome_place;

/* What the file has said of one of the trace's tracks so far. See tra_chrome_settle_tracks(). */
typedef struct tra_chrome_track {
    uint32_t process; /* in `processes` */
    uint32_t name;
    uint32_t place_names[TRA_PLACE_GPU + 1]; /* the names that suit each place, for a namesake */
    uint32_t namesake; /* the track with its pid and tid in the other place, or TRA_NONE */
    uint32_t thread;   /* for an overlay of a thread, that thread's track; or TRA_NONE */
    uint32_t category; /* of an overlay */
    uint32_t lane_of;  /* the track that gets its spans: usually itself */
    uint32_t host;     /* if it is declared, like `rank` */
    int64_t rank;
    int64_t device; /* as its events or its declaration state it, or TRA_NULL_INT */
    tra_chrome_place place;
    tra_chrome_stack stack;
    bool is_declared; /* by formats/chrome/reserved.h, so nothing is to be inferred */
    bool is_settled;
} tra_chrome_track;

typedef struct tra_chrome_recent_thread {
    tra_text pid, tid; /* in the trace's track keys; absent if this is unused */
    uint32_t track;
} tra_chrome_recent_thread;

/* A tra_span without texts, and without bit fields, which are slow to set one by one. */
typedef struct tra_chrome_bare_span {
    int64_t start, end;
    uint32_t name, category, track, flags, depth, kind, role;
} tra_chrome_bare_span;

/* A span that has begun, or an end that waits for one. Its texts are held here, as the trace's may
 * be cleared meanwhile. */
typedef struct tra_chrome_open_span {
    tra_chrome_bare_span span;
    int64_t link;
    tra_buffer detail, arguments;
    int64_t offset;    /* of its event */
    uint32_t endpoint; /* of its "bind_id", plus 1; or 0 */
    uint32_t stack;    /* the track that it pairs on, or if `is_async` its id's stack */
    uint32_t process;  /* if `is_async` */
    bool is_open, is_end, is_async;
    uint32_t next; /* the open span around it, or the next free one; or TRA_NONE */
} tra_chrome_open_span;

/* All that decides where a span goes, and what its link is. */
typedef struct tra_chrome_placing {
    int64_t correlation, rank;
    uint32_t category, track, kind;
} tra_chrome_placing;

typedef struct tra_chrome_interpreter {
    tra_decoding *decoding;
    tra_trace *trace;
    uint32_t wants; /* the decoding's, but in a pass that only learns names */
    const tra_raw_event *event;
    int64_t offset;            /* of the event, for warnings */
    int64_t latest_time;       /* where spans that never end are ended */
    tra_chrome_placing latest; /* of the latest complete event or instant that gave a span */
    bool is_clang, has_declarations, has_correlations, has_rpd_gpu;
    bool has_late_gpu; /* a process's name proved to matter only after it had spans */
    tra_buffer key, arguments;
    uint32_t recent_categories[64];
    TRA_VECTOR(uint8_t) roles; /* per name of the trace, plus 1; 0 if not yet known */

    uint32_t host; /* of the whole file, like `rank` */
    int64_t rank;
    tra_pool rank_keys; /* the prefixes or numbers by which a merged file tells ranks apart */
    tra_pool process_keys;
    TRA_VECTOR(tra_chrome_process) processes;
    TRA_VECTOR(tra_chrome_track) tracks;
    tra_chrome_recent_thread recent_threads[32];

    TRA_VECTOR(tra_chrome_open_span) open_spans;
    uint32_t first_free;
    tra_pool async_keys;
    TRA_VECTOR(tra_chrome_stack) async_stacks; /* per key */
    size_t open_async_count;

    tra_pool counter_keys;
    tra_indexes counter_series;

    bool has_habits, has_exact_times;
    /* Of the first rocprof: the exact time at which "ts" is 0, the traced process or 0, and the
     * tracks of copies. */
    int64_t rocprof_origin, rocprof_pid;
    tra_map rocprof_copies;
} tra_chrome_interpreter;

/* A span as an event describes it, before it has its end. Its arguments are in `arguments`. */
typedef struct tra_chrome_span {
    tra_chrome_bare_span span;
    tra_text detail;
    int64_t link;
    int64_t correlation, rank; /* its arguments of these names, or TRA_NULL_INT */
} tra_chrome_span;

/* Warns about the current event. The format follows the code. */
#define TRA_CHROME_WARN(self, code, ...)                                                           \
    tra_warn((self)->decoding->diagnostics, code,                                                  \
             tra_at_offset((self)->decoding->file->name, (self)->offset), __VA_ARGS__)

/* The event's "ts". False, after a warning, if it has none to use. */
static TRA_ALWAYS_INLINE bool tra_chrome_take_time(tra_chrome_interpreter *self, int64_t *time)
{
    if (TRA_UNLIKELY(!tra_chrome_time(self->event, TRA_FIELD_TS, time))) {
        TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                        "skipped an event whose \"ts\" is missing, not a number or out of range");
        return false;
    }
    self->latest_time = tra_max(self->latest_time, *time);
    self->decoding->has_events = true;
    return true;
}

/* Add to `key`, or start it anew, so that different parts never give the same bytes. */
static inline void tra_chrome_key_add(tra_chrome_interpreter *self, tra_text part)
{
    uint32_t size = (uint32_t)part.size;
    tra_buffer_add_text(&self->key, part);
    tra_buffer_add(&self->key, &size, sizeof size);
}

static inline void tra_chrome_key_start(tra_chrome_interpreter *self, tra_text part)
{
    self->key.size = 0;
    tra_chrome_key_add(self, part);
}

/* The key's id in `keys`; 0 when out of memory. */
static inline uint32_t tra_chrome_key_find(tra_chrome_interpreter *self, tra_pool *keys)
{
    uint32_t id = self->key.failed ? 0 : tra_pool_add(keys, tra_buffer_text(&self->key));
    self->trace->failed |= id == 0;
    return id;
}

/* roles.c */

tra_chrome_role tra_chrome_learn_role(tra_chrome_interpreter *self, uint32_t name);
tra_chrome_role tra_chrome_role_named(tra_text text);

static inline tra_chrome_role tra_chrome_role_of(tra_chrome_interpreter *self, uint32_t name)
{
    return name < self->roles.count && self->roles.items[name]
               ? (tra_chrome_role)(self->roles.items[name] - 1)
               : tra_chrome_learn_role(self, name);
}

/* tracks.c: these give TRA_NONE when out of memory. */

uint32_t tra_chrome_find_process(tra_chrome_interpreter *self);

/* The slow path of the next. */
uint32_t tra_chrome_look_up_thread(tra_chrome_interpreter *self, tra_text pid, tra_text tid,
                                   tra_chrome_recent_thread *recent);

static inline uint32_t tra_chrome_find_thread(tra_chrome_interpreter *self, tra_text tid)
{
    tra_text pid = tra_raw_event_text(self->event, TRA_FIELD_PID);
    /* Ids mostly differ in their last digits. */
    size_t mixed = (pid.size ? (uint8_t)pid.data[pid.size - 1] * 13U : 0) +
                   (tid.size ? (uint8_t)tid.data[tid.size - 1] : 0) +
                   (tid.size > 1 ? (uint8_t)tid.data[tid.size - 2] * 10U : 0);
    tra_chrome_recent_thread *recent =
        &self->recent_threads[mixed % TRA_COUNT(self->recent_threads)];
    return TRA_LIKELY(recent->tid.data && tra_text_equals_inline(tid, recent->tid) &&
                      tra_text_equals_inline(pid, recent->pid))
               ? recent->track
               : tra_chrome_look_up_thread(self, pid, tid, recent);
}

/* The track for a category that covers a thread's work, or with TRA_NONE a whole process's. */
uint32_t tra_chrome_find_overlay(tra_chrome_interpreter *self, uint32_t thread, uint32_t category);

/* The track for an event of a thread that is known to have run in this place. */
uint32_t tra_chrome_place_event(tra_chrome_interpreter *self, uint32_t thread,
                                tra_chrome_place place);

/* Takes in a metadata event about a process or a thread. */
void tra_chrome_describe_track(tra_chrome_interpreter *self, tra_text what);

/* habits.c; of these, tracks.c calls the first. */

void tra_chrome_learn_habit(tra_chrome_interpreter *self, tra_chrome_process *process,
                            tra_text name);

/* What is made of a span's event, as far as a producer's habits can change it. */
typedef struct tra_chrome_reading {
    tra_chrome_role role; /* of its category */
    tra_text name;
    uint32_t track;     /* or TRA_NONE for that of its pid and tid */
    tra_text direction; /* of a copy, for tra_chrome_state_direction(); or absent */
} tra_chrome_reading;

void tra_chrome_apply_habits(tra_chrome_interpreter *self, tra_chrome_reading *reading);

/* Gives the packed arguments the "direction" and "bytes" that copies have in every format. */
void tra_chrome_state_direction(tra_chrome_interpreter *self, tra_text direction);

/* The first rocprof cuts "ts" and "dur" to microseconds, but has the times among its arguments. Its
 * flows must then be moved to those. */
void tra_chrome_take_exact_times(tra_chrome_interpreter *self, int64_t *start, int64_t *end);
void tra_chrome_adjust_flow(tra_chrome_interpreter *self, tra_endpoint *endpoint);

/* identity.c */

/* Takes in a member of the root object. */
void tra_chrome_describe_file(tra_chrome_interpreter *self, tra_text key, tra_text value);

/* The link for a correlation id, which a merged file repeats in each rank. */
int64_t tra_chrome_link_of(tra_chrome_interpreter *self, uint32_t process, int64_t correlation,
                           int64_t stated_rank);

/* Gives the trace's tracks their names, processes and devices, from all that is known so far: every
 * track, or only those that have their first events in the trace. Returns how many that were
 * settled before it changed. */
int64_t tra_chrome_settle_tracks(tra_chrome_interpreter *self, bool only_new);

/* Warns of each pid on which a merger left the events of several ranks. */
void tra_chrome_warn_of_mixed_ranks(tra_chrome_interpreter *self);

/* flows.c */

void tra_chrome_add_flow_event(tra_chrome_interpreter *self, int64_t time, char phase);

/* For the event of a span that has a "bind_id". `span` is TRA_NONE if it is not stored yet. */
void tra_chrome_bind_flow(tra_chrome_interpreter *self, int64_t start, uint32_t track,
                          uint32_t span);

/* spans.c */

tra_argument tra_chrome_typed(const tra_json_member *member);
/* False if the event is not wanted, or memory ran out. */
bool tra_chrome_read_span(tra_chrome_interpreter *self, int64_t start, tra_chrome_span *read);
/* Packs the event's arguments, if wanted, and takes out those that are fields of the span. */
void tra_chrome_read_arguments(tra_chrome_interpreter *self, tra_chrome_span *read);
void tra_chrome_add_span(tra_chrome_interpreter *self, const tra_chrome_span *read);
void tra_chrome_add_complete(tra_chrome_interpreter *self);
void tra_chrome_add_instant(tra_chrome_interpreter *self, int64_t time);

/* pairs.c */

void tra_chrome_begin_span(tra_chrome_interpreter *self, int64_t time, bool is_async);
void tra_chrome_end_span(tra_chrome_interpreter *self, int64_t time, bool is_async);
void tra_chrome_end_open_spans(tra_chrome_interpreter *self);

/* counters.c */

void tra_chrome_declare_metric(tra_chrome_interpreter *self);
void tra_chrome_add_samples(tra_chrome_interpreter *self, int64_t time);
/* For an instant, which may tell how much memory is in use. */
void tra_chrome_add_memory_samples(tra_chrome_interpreter *self, int64_t time);

/* interpreter.c */

void tra_chrome_interpreter_init(tra_chrome_interpreter *self, tra_decoding *decoding);

/* The slow path of the next. */
void tra_chrome_add_other(tra_chrome_interpreter *self, char phase);

static inline void tra_chrome_interpret(tra_chrome_interpreter *self, const tra_raw_event *event,
                                        int64_t offset)
{
    char phase = tra_chrome_phase(event);
    self->event = event;
    self->offset = offset;
    if (TRA_LIKELY(phase == 'X'))
        tra_chrome_add_complete(self);
    else
        tra_chrome_add_other(self, phase);
}

/* Forgets the events, but not what they told of tracks, to read the file again. */
void tra_chrome_interpreter_restart(tra_chrome_interpreter *self);

void tra_chrome_interpreter_release(tra_chrome_interpreter *self);

#endif
