/* Perfetto's TrackEvent protobuf, track by track. The importer sorts by time and keeps the file's
 * order among equal times, so each lane only has to be in order itself. */
#include "base/protobuf.h"
#include "formats/perfetto/schema.h"
#include "model/arguments.h"
#include "write/timeline/arrows.h"
#include "write/timeline/lanes.h"
#include "write/timeline/perfetto_tracks.h"
#include "write/timeline/writers.h"

#include <inttypes.h>

enum {
    SEQUENCE = 1,
    /* The importer skips a field of 256 MiB, and repairing UTF-8 can triple a text. */
    LONGEST_TEXT = 80 << 20,
    /* The most that an event takes besides its annotations and flows. */
    EVENT_BYTES = 10 * TRA_PROTO_FIELD_BYTES,
    REMEMBERED_KEYS = 16,
    NEAR_AHEAD = 8,
    FAR_AHEAD = 16,
};

/* The tables that a string of the trace is interned in so far, under the id that it has there. */
enum sent_as {
    AS_NAME = 1,
    AS_CATEGORY = 2,
    AS_DETAIL = 4,
};

typedef TRA_VECTOR(int64_t) open_ends;

typedef struct perfetto {
    tra_job *job;
    const tra_trace *trace;
    tra_output *output;
    uint64_t shift; /* added to every time */
    tra_perfetto_tracks tracks;
    tra_lanes lanes;
    tra_arrows arrows;
    TRA_VECTOR(open_ends) open; /* per lane */
    TRA_VECTOR(uint8_t) sent;   /* per id: sent_as bits */
    tra_pool keys;              /* the annotations' names */
    uint32_t recent_keys[REMEMBERED_KEYS];
    tra_buffer extras; /* the annotations and flows of the next event */
    tra_buffer own;    /* our own fields of its packet */
} perfetto;

typedef struct event {
    enum event_type type;
    uint64_t uuid;
    int64_t time;
    uint32_t name, category;
} event;

static void add_event(perfetto *self, event added)
{
    tra_buffer *out = &self->output->buffer;
    size_t extra = self->extras.size, own = self->own.size;
    self->extras.size = self->own.size = 0;
    if (!tra_buffer_reserve(out, EVENT_BYTES + extra + own))
        return;
    char *at = tra_proto_put_key(out->data + out->size, TRACE_PACKET, TRA_WIRE_BYTES) + 1;
    size_t packet = (size_t)(at - out->data);
    at = tra_proto_put_int(at, PACKET_TIMESTAMP, (uint64_t)added.time + self->shift);
    at = tra_proto_put_int(at, PACKET_SEQUENCE_ID, SEQUENCE);
    if (added.name)
        at = tra_proto_put_int(at, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
    if (own)
        at = mempcpy(at, self->own.data, own);
    at = tra_proto_put_key(at, PACKET_TRACK_EVENT, TRA_WIRE_BYTES) + 1;
    size_t body = (size_t)(at - out->data);
    at = tra_proto_put_int(at, EVENT_TYPE, added.type);
    at = tra_proto_put_int(at, EVENT_TRACK_UUID, added.uuid);
    if (added.name)
        at = tra_proto_put_int(at, EVENT_NAME_IID, added.name);
    if (added.category)
        at = tra_proto_put_int(at, EVENT_CATEGORY_IIDS, added.category);
    if (extra)
        memcpy(at, self->extras.data, extra);
    out->size = (size_t)(at - out->data) + extra;
    tra_proto_close(out, body);
    tra_proto_close(out, packet);
}

static void warn_of_length(perfetto *self)
{
    tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_OUTPUT_REDUCED,
             tra_in_file(tra_job_name(self->job)),
             "a span's text or arguments are cut at %d MiB, as Perfetto would drop them",
             LONGEST_TEXT >> 20);
}

static void intern(perfetto *self, enum interned_field table, uint32_t id, tra_text text)
{
    if (text.size > LONGEST_TEXT) {
        warn_of_length(self);
        text.size = LONGEST_TEXT;
    }
    tra_buffer *out = &self->output->buffer;
    size_t packet = tra_proto_open(out, TRACE_PACKET);
    tra_proto_add_int(out, PACKET_SEQUENCE_ID, SEQUENCE);
    tra_proto_add_int(out, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
    size_t data = tra_proto_open(out, PACKET_INTERNED_DATA);
    size_t entry = tra_proto_open(out, table);
    tra_proto_add_int(out, ENTRY_IID, id);
    tra_proto_add_text(out, ENTRY_TEXT, text);
    tra_proto_close(out, entry);
    tra_proto_close(out, data);
    tra_proto_close(out, packet);
}

static inline void intern_once(perfetto *self, enum sent_as role, enum interned_field table,
                               const tra_pool *pool, uint32_t id)
{
    if (id && !(self->sent.items[id] & role)) {
        self->sent.items[id] |= role;
        intern(self, table, id, tra_pool_text(pool, id));
    }
}

/* Starts the annotation at `position` of its span. Spans tend to have the same names in the same
 * order, which spares hashing them. */
static size_t open_annotation(perfetto *self, size_t position, tra_text name)
{
    uint32_t *key = &self->recent_keys[position % REMEMBERED_KEYS];
    if (!*key || !tra_text_equals(name, tra_pool_text(&self->keys, *key))) {
        uint32_t known = tra_pool_count(&self->keys);
        *key = tra_pool_add(&self->keys, name);
        self->extras.failed |= self->keys.failed;
        if (*key > known)
            intern(self, INTERNED_ANNOTATION_NAMES, *key, name);
    }
    size_t start = tra_proto_open(&self->extras, EVENT_ANNOTATIONS);
    tra_proto_add_int(&self->extras, ANNOTATION_NAME_IID, *key);
    return start;
}

/* JSON goes in as text. Given as legacy_json_value, a null crashes the importer or hides what
 * follows it. */
static void add_argument(perfetto *self, size_t position, const tra_argument *argument)
{
    tra_buffer *out = &self->extras;
    size_t start = open_annotation(self, position, argument->name);
    if (argument->type == TRA_TYPE_INT)
        tra_proto_add_int(out, ANNOTATION_INT, (uint64_t)argument->integer);
    else if (argument->type == TRA_TYPE_TEXT || argument->type == TRA_TYPE_JSON)
        tra_proto_add_text(out, ANNOTATION_STRING, argument->text);
    else if (argument->type == TRA_TYPE_REAL)
        tra_proto_add_double(out, ANNOTATION_DOUBLE, argument->real);
    else if (argument->type == TRA_TYPE_BOOL)
        tra_proto_add_int(out, ANNOTATION_BOOL, argument->integer != 0);
    else
        tra_proto_add_text(out, ANNOTATION_STRING, TRA_TEXT("null"));
    tra_proto_close(out, start);
}

static void add_annotations(perfetto *self, const tra_span *span)
{
    tra_buffer *out = &self->extras;
    if (span->detail) {
        intern_once(self, AS_DETAIL, INTERNED_ANNOTATION_STRINGS, &self->trace->texts,
                    span->detail);
        size_t start = open_annotation(self, 0, TRA_TEXT(OWN_DETAIL));
        tra_proto_add_int(out, ANNOTATION_STRING_IID, span->detail);
        tra_proto_close(out, start);
    }
    /* The other flags can be seen in the picture. */
    uint32_t doubts = span->flags & ~(uint32_t)(TRA_FLAG_INSTANT | TRA_FLAG_OVERLAPS);
    if (doubts) {
        size_t start = open_annotation(self, 0, TRA_TEXT(OWN_FLAGS));
        size_t text = tra_proto_open(out, ANNOTATION_STRING);
        tra_flags_print(out, doubts);
        tra_proto_close(out, text);
        tra_proto_close(out, start);
    }
    tra_text all = tra_trace_text(self->trace, span->arguments), left = all;
    tra_argument argument;
    for (size_t position = 1; tra_arguments_next(&left, &argument); position++) {
        if (TRA_UNLIKELY(all.size - left.size > LONGEST_TEXT)) {
            warn_of_length(self);
            break;
        }
        add_argument(self, position, &argument);
    }
}

/* An arrow's id is on both of its ends. Neither terminates it, as clock skew can put GPU work
 * before its launch. */
static void add_flows(perfetto *self, size_t span)
{
    for (size_t i = 0; i < tra_arrows_count(&self->arrows, span); i++)
        tra_proto_add_fixed(&self->extras, EVENT_FLOW_IDS,
                            (uint64_t)tra_arrows_get(&self->arrows, self->trace, span, i).id);
}

/* What reading back needs: see formats/perfetto/schema.h. */
static void add_own_fields(perfetto *self, size_t index, bool is_written_as_instant)
{
    const tra_span *span = &self->trace->spans.items[index];
    tra_buffer *out = &self->own;
    for (size_t i = 0; i < tra_arrows_count(&self->arrows, index); i++) {
        tra_arrow_end end = tra_arrows_get(&self->arrows, self->trace, index, i);
        if (end.edge->kind == TRA_EDGE_LAUNCH)
            continue;
        intern_once(self, AS_NAME, INTERNED_EVENT_NAMES, &self->trace->names, end.edge->name);
        size_t start = tra_proto_open(out, OWN_ENDPOINT);
        tra_proto_add_int(out, OWN_EDGE_ID, (uint64_t)end.id);
        tra_proto_add_int(out, OWN_EDGE_KIND, end.edge->kind);
        tra_proto_add_unless_zero(out, OWN_EDGE_IS_TAIL, end.is_tail);
        tra_proto_add_unless_zero(out, OWN_EDGE_DELAY,
                                  (uint64_t)(end.is_tail ? end.edge->from_ns : end.edge->to_ns) -
                                      (uint64_t)span->start);
        tra_proto_add_unless_zero(out, OWN_EDGE_NAME_IID, end.edge->name);
        tra_proto_close(out, start);
    }
    if (span->kind != TRA_KIND_REGION)
        tra_proto_add_int(out, OWN_KIND, span->kind);
    tra_proto_add_unless_zero(out, OWN_INSTANT,
                              (span->flags & TRA_FLAG_INSTANT) && !is_written_as_instant);
    tra_proto_add_unless_zero(out, OWN_LINK, (uint64_t)tra_trace_link(self->trace, index));
}

static void end_slices(perfetto *self, open_ends *open, uint64_t uuid, size_t depth)
{
    while (open->count > depth)
        add_event(self, (event){TYPE_END, uuid, open->items[--open->count]});
}

static tra_error *add_span(perfetto *self, size_t index, uint64_t first_uuid, tra_lane_place place,
                           bool has_children)
{
    const tra_span *span = &self->trace->spans.items[index];
    open_ends *open = &self->open.items[place.lane];
    uint64_t uuid = first_uuid + place.lane;
    end_slices(self, open, uuid, place.depth);
    intern_once(self, AS_NAME, INTERNED_EVENT_NAMES, &self->trace->names, span->name);
    intern_once(self, AS_CATEGORY, INTERNED_CATEGORIES, &self->trace->names, span->category);
    add_annotations(self, span);
    add_flows(self, index);
    bool is_instant = (span->flags & TRA_FLAG_INSTANT) && span->start == span->end && !has_children;
    add_own_fields(self, index, is_instant);
    if (self->extras.failed || self->own.failed || (!is_instant && !TRA_PUSH(open, span->end)))
        return tra_error_memory();
    add_event(self, (event){is_instant ? TYPE_INSTANT : TYPE_BEGIN, uuid, span->start, span->name,
                            span->category});
    return tra_timeline_advance(self->job, self->output);
}

/* Texts lie in the order of the file, not of the track, so each would be two cache misses. */
static TRA_ALWAYS_INLINE void prefetch_texts(const tra_pool *texts, const tra_span *span)
{
    const tra_span *near = span + NEAR_AHEAD, *far = span + FAR_AHEAD;
    if (far->arguments)
        __builtin_prefetch(&texts->entries.items[far->arguments - 1]);
    __builtin_prefetch(tra_pool_text(texts, near->arguments).data);
}

static tra_error *add_track(perfetto *self, uint32_t index)
{
    const tra_track *track = &self->trace->tracks.items[index];
    tra_lanes *lanes = &self->lanes;
    if (!tra_lanes_split(lanes, self->trace, track, TRA_PERFETTO_LEVELS) ||
        !TRA_EXTEND(&self->open, lanes->count))
        return tra_error_memory();
    tra_timeline_note_depth(self->job, lanes->too_deep);
    uint64_t uuid = tra_perfetto_describe_track(&self->tracks, index, lanes->count);
    const tra_span *spans = self->trace->spans.items;
    for (size_t i = track->first, end = i + track->count; i < end; i++) {
        if (i + FAR_AHEAD < end)
            prefetch_texts(&self->trace->texts, &spans[i]);
        TRA_TRY(add_span(self, i, uuid, lanes->places.items[i - track->first],
                         i + 1 < end && spans[i + 1].depth > spans[i].depth));
    }
    for (uint32_t lane = 0; lane < lanes->count; lane++)
        end_slices(self, &self->open.items[lane], uuid + lane, 0);
    return tra_timeline_advance(self->job, self->output);
}

static tra_error *add_counters(perfetto *self)
{
    uint64_t uuid = tra_perfetto_describe_series(&self->tracks);
    for (size_t i = 0; i < self->trace->samples.count; i++) {
        const tra_sample *sample = &self->trace->samples.items[i];
        tra_proto_add_double(&self->extras, EVENT_COUNTER_VALUE, sample->value);
        tra_proto_add_unless_zero(&self->own, OWN_LENGTH, (uint64_t)(sample->end - sample->start));
        if (self->extras.failed || self->own.failed)
            return tra_error_memory();
        add_event(self, (event){TYPE_COUNTER, uuid + sample->series, sample->start});
        TRA_TRY(tra_timeline_advance(self->job, self->output));
    }
    return NULL;
}

/* The importer drops whatever has a negative time. */
static tra_error *choose_shift(perfetto *self)
{
    tra_range extent = tra_trace_extent(self->trace, NULL);
    int64_t first = tra_min(extent.start, 0), last = tra_max(extent.end, 0);
    tra_place place = tra_in_file(tra_job_name(self->job));
    if (!tra_times_are_usable(first, last))
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "the times cover more than Perfetto's range of 2^63 ns; "
                             "choose a window with 'from' and 'to'");
    self->shift = (uint64_t)-first;
    if (first)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED, place,
                 "Perfetto takes no negative times, so every time is written %" PRId64 " ns later",
                 -first);
    return NULL;
}

static void start_file(perfetto *self)
{
    tra_buffer *out = &self->output->buffer;
    tra_buffer_add_text(out, TRA_TEXT(OWN_FIRST_PACKET));
    size_t packet = tra_proto_open(out, TRACE_PACKET);
    tra_proto_add_int(out, PACKET_SEQUENCE_ID, SEQUENCE);
    size_t file = tra_proto_open(out, OWN_FILE);
    int64_t origin = tra_processes_origin(&self->tracks.processes, self->trace);
    if (origin != TRA_NULL_INT)
        tra_proto_add_int(out, OWN_ORIGIN, (uint64_t)origin);
    tra_proto_add_unless_zero(out, OWN_SHIFT, self->shift);
    tra_proto_add_unless_zero(out, OWN_HAS_FORKS, tra_trace_has_forks(self->trace));
    tra_proto_close(out, file);
    tra_proto_close(out, packet);
}

static tra_error *add_trace(perfetto *self)
{
    const tra_trace *trace = self->trace;
    TRA_TRY(choose_shift(self));
    size_t ids = (size_t)tra_max(tra_pool_count(&trace->names), tra_pool_count(&trace->texts)) + 1;
    if (!TRA_EXTEND(&self->sent, ids) || !tra_arrows_init(&self->arrows, trace) ||
        !tra_perfetto_tracks_begin(&self->tracks, trace, &self->output->buffer))
        return tra_error_memory();
    start_file(self);
    tra_perfetto_describe_processes(&self->tracks);
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        TRA_TRY(add_track(self, i));
    tra_warn_times(&self->job->diagnostics, self->tracks.lifted, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED,
                   tra_in_file(tra_job_name(self->job)),
                   "a track lies too deep in its tree for Perfetto, and is shown higher up");
    return add_counters(self);
}

tra_error *tra_perfetto_write(tra_job *job, const tra_trace *trace, tra_output *output)
{
    perfetto self = {.job = job, .trace = trace, .output = output};
    tra_error *error = add_trace(&self);
    tra_perfetto_tracks_release(&self.tracks);
    tra_lanes_release(&self.lanes);
    for (size_t i = 0; i < self.open.count; i++)
        free(self.open.items[i].items);
    free(self.open.items);
    tra_arrows_release(&self.arrows);
    free(self.sent.items);
    tra_pool_free(&self.keys);
    tra_buffer_free(&self.extras);
    tra_buffer_free(&self.own);
    return error;
}
