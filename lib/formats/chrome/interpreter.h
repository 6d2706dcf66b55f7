/* Turning raw events into spans, samples and tracks. Running out of memory sets the trace's
 * `failed`. */
#ifndef TRA_FORMATS_CHROME_INTERPRETER_H
#define TRA_FORMATS_CHROME_INTERPRETER_H

#include "formats/format.h"
#include "formats/json/raw_event.h"

/* What a name or a category tells about an event; see roles.c. */
typedef enum tra_json_role {
    TRA_ROLE_NONE,
    TRA_ROLE_CLANG,        /* a name that only Clang and lld use */
    TRA_ROLE_CLANG_SOURCE, /* the category of Clang's header spans */
    TRA_ROLE_KERNEL,
    TRA_ROLE_COPY,
    TRA_ROLE_MARKER,
    TRA_ROLE_GPU_MARKER,
    TRA_ROLE_GPU_WAIT,
    TRA_ROLE_SUMMARY,
} tra_json_role;

typedef struct tra_json_process {
    uint32_t name; /* in the trace's names, or 0 */
    int64_t pid;
    int64_t device;  /* if its name or label says that it is a GPU */
    bool is_rpd_gpu; /* as rpd2tracing writes one: everything on it is GPU work */
    bool is_named;   /* by the file, rather than after its pid */
} tra_json_process;

/* What is known of each of the trace's tracks while reading. */
typedef struct tra_json_track {
    uint32_t process;
    uint32_t host;
    uint32_t thread;    /* for an overlay of a thread, that thread's track; or TRA_NONE */
    uint32_t category;  /* of an overlay */
    uint32_t lane_of;   /* the track that gets its spans: usually itself */
    uint32_t innermost; /* the newest open span, or TRA_NONE */
    uint32_t open_count;
    int64_t latest_orphan; /* the time of an end that found no begin, or INT64_MIN */
    bool is_tangled;  /* its begins and ends proved to be out of order, and wait to be sorted */
    bool is_declared; /* by formats/chrome/reserved.h, so nothing is to be inferred */
} tra_json_track;

/* A span that has begun, or an end that waits for one. Its texts are held here, as the trace's may
 * be cleared meanwhile. */
typedef struct tra_json_open_span {
    tra_span span;
    int64_t link;
    tra_buffer detail, arguments;
    int64_t offset; /* of its event */
    uint32_t stack; /* the track that it pairs on; TRA_NONE if it pairs by id */
    bool is_open, is_end;
    uint32_t next; /* the open span around it, or the next free one; or TRA_NONE */
} tra_json_open_span;

typedef struct tra_json_flow_point {
    int64_t time;
    uint32_t flow, track, span;
    char phase;
    bool binds_to_next;
} tra_json_flow_point;

typedef struct tra_json_interpreter {
    tra_decoding *decoding;
    tra_trace *trace;
    const tra_raw_event *event;
    int64_t offset;      /* of the event, for warnings */
    int64_t latest_time; /* where spans that never end are ended */
    bool is_clang, has_declarations, has_correlations;
    tra_buffer key, arguments;
    TRA_VECTOR(uint8_t) roles; /* per name of the trace, plus 1; 0 if not yet known */

    tra_pool process_keys, track_keys;
    TRA_VECTOR(tra_json_process) processes;
    TRA_VECTOR(tra_json_track) tracks;
    tra_text last_pid, last_tid; /* in track_keys */
    uint32_t last_track;

    TRA_VECTOR(tra_json_open_span) open_spans;
    uint32_t first_free;
    tra_pool async_keys;
    tra_indexes async_innermost; /* per key */
    size_t open_async_count;

    tra_pool counter_keys;
    tra_indexes counter_series;

    tra_pool flow_keys;
    TRA_VECTOR(tra_json_flow_point) flow_points;
} tra_json_interpreter;

/* A span as an event describes it, before it has its end. Its arguments are in `arguments`. */
typedef struct tra_json_span {
    tra_span span;
    tra_text detail;
    int64_t link;
} tra_json_span;

/* interpreter.c */

void tra_json_interpreter_init(tra_json_interpreter *self, tra_decoding *decoding);
void tra_json_interpret(tra_json_interpreter *self, const tra_raw_event *event, int64_t offset);
void tra_json_interpreter_finish(tra_json_interpreter *self);
void tra_json_interpreter_release(tra_json_interpreter *self);

/* Warns about the current event. The format follows the code. */
#define TRA_JSON_WARN(self, code, ...)                                                             \
    tra_warn((self)->decoding->diagnostics, code,                                                  \
             tra_at_offset((self)->decoding->file->name, (self)->offset), __VA_ARGS__)

/* Starts `key` anew, or adds to it, so that different parts never give the same bytes. */
void tra_json_key_start(tra_json_interpreter *self, tra_text part);
void tra_json_key_add(tra_json_interpreter *self, tra_text part);
/* The key's id in `keys`; 0 when out of memory. */
uint32_t tra_json_key_find(tra_json_interpreter *self, tra_pool *keys);

/* Microseconds as nanoseconds. False if the field is missing or unusable. */
bool tra_json_time(const tra_raw_event *event, tra_json_field field, int64_t *time);

/* The event's argument as text or an integer; absent text or TRA_NULL_INT if it has none. */
tra_text tra_json_text_argument(const tra_raw_event *event, const char *name);
int64_t tra_json_int_argument(const tra_raw_event *event, const char *name);
bool tra_json_flag_argument(const tra_raw_event *event, const char *name);

/* roles.c */

tra_json_role tra_json_learn_role(tra_json_interpreter *self, uint32_t name);

static inline tra_json_role tra_json_role_of(tra_json_interpreter *self, uint32_t name)
{
    return name < self->roles.count && self->roles.items[name]
               ? (tra_json_role)(self->roles.items[name] - 1)
               : tra_json_learn_role(self, name);
}

/* The "direction" argument that a copy's name implies, or absent text. */
tra_text tra_json_copy_direction(tra_text name);

/* tracks.c: these give TRA_NONE when out of memory. */

uint32_t tra_json_find_process(tra_json_interpreter *self);
uint32_t tra_json_find_thread(tra_json_interpreter *self, tra_text tid);
/* The track for a category that covers a thread's work, or with TRA_NONE a whole process's. */
uint32_t tra_json_find_overlay(tra_json_interpreter *self, uint32_t thread, uint32_t category);
/* Takes in a metadata event about a process or a thread. */
void tra_json_describe_track(tra_json_interpreter *self, tra_text what);
void tra_json_finish_tracks(tra_json_interpreter *self);

/* spans.c */

/* False if the event is not wanted, or memory ran out. */
bool tra_json_read_span(tra_json_interpreter *self, int64_t start, tra_json_span *read);
/* Packs the event's arguments, if wanted, and takes out those that are fields of the span. */
void tra_json_read_arguments(tra_json_interpreter *self, tra_json_span *read);
void tra_json_add_span(tra_json_interpreter *self, tra_json_span *read);

/* pairs.c */

void tra_json_begin_span(tra_json_interpreter *self, int64_t time, bool is_async);
void tra_json_end_span(tra_json_interpreter *self, int64_t time, bool is_async);
void tra_json_end_open_spans(tra_json_interpreter *self);

/* counters.c */

void tra_json_declare_metric(tra_json_interpreter *self);
void tra_json_add_samples(tra_json_interpreter *self, int64_t time);

/* flows.c */

void tra_json_add_flow_point(tra_json_interpreter *self, int64_t time, char phase);
void tra_json_link_flows(tra_json_interpreter *self);

#endif
