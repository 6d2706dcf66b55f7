/* The state of reading one Perfetto trace, and the steps that a packet goes through.
 *
 * A packet belongs to a sequence, which gives it its strings, defaults and clock (sequences.c). It
 * describes a track (tracks.c) or holds an event (events.c). Begins and ends are paired into spans
 * (slices.c), with their arguments (annotations.c) and flows (flows.c). What AMD's profilers mean
 * by their names is in rocm.c.
 *
 * Running out of memory fails the trace, and ends the reading after the current packet.
 */
#ifndef TRA_FORMATS_PERFETTO_DECODER_H
#define TRA_FORMATS_PERFETTO_DECODER_H

#include "base/map.h"
#include "formats/perfetto/schema.h"
#include "formats/protobuf/records.h"
#include "model/arguments.h"

enum {
    /* Perfetto's own limit for one event. */
    PERFETTO_MOST_EXTRA_COUNTERS = 8
};

typedef struct perfetto_clock {
    uint64_t id, unit_ns;
    uint64_t offset_ns; /* to the trace's clock; it wraps */
    uint64_t latest;    /* of an incremental one, in its units */
    bool is_incremental;
} perfetto_clock;

/* The counters that go with an event: of integers, or of reals. */
typedef struct perfetto_extra_tracks {
    uint64_t uuids[PERFETTO_MOST_EXTRA_COUNTERS];
    size_t count;
} perfetto_extra_tracks;

typedef struct perfetto_sequence {
    uint32_t index;
    tra_map interned; /* by iid and table */
    TRA_VECTOR(perfetto_clock) clocks;
    uint64_t default_clock, default_track;
    perfetto_extra_tracks default_extras[2];
    int64_t losses; /* the file's, at its latest snapshot */
    bool has_packets, has_lost_state;
} perfetto_sequence;

/* A packet's fields. Messages are absent text if it lacks them. See clear_packet(). */
typedef struct perfetto_packet {
    tra_text whole, event, descriptor, interned, defaults, snapshot, compressed;
    tra_text own_file, own_description;
    uint64_t timestamp, clock, sequence, flags;
    uint64_t own_kind, own_link, own_length;
    uint32_t unread; /* the field of a payload that is not read, or 0 */
    bool has_timestamp, follows_loss, is_own_instant, has_own_endpoints;
} perfetto_packet;

typedef struct perfetto_event {
    const perfetto_packet *packet;
    perfetto_sequence *sequence;
    int64_t time;
    uint64_t type;
    uint32_t descriptor;     /* of its track */
    uint32_t name, category; /* in the trace's names */
    tra_text annotations;    /* the event's fields, from the first annotation on */
    uint64_t flow;           /* the first id, if it has any */
    size_t flow_count;
} perfetto_event;

/* A track as the file has it. One that has events but was never described is blank. */
typedef struct perfetto_descriptor {
    uint64_t uuid, parent_uuid, lane_of;
    enum {
        PERFETTO_PLAIN,
        PERFETTO_PROCESS,
        PERFETTO_THREAD,
        PERFETTO_COUNTER
    } type;
    uint32_t name, host, unit; /* in the trace's names */
    int64_t pid, tid, rank, device;
    int32_t slack_ns, section_of;
    bool is_queue, is_overlay, is_parallel;

    enum tra_metric_mode mode;
    bool is_described, is_incremental, is_unmapped;
    double multiplier, sum;

    uint32_t track, series;   /* in the trace; TRA_NONE until an event needs them */
    uint32_t latest_category; /* in a timeline of 1.0, with the kind that it gave */
    enum tra_kind latest_kind;
    uint32_t latest_stack; /* plus 1 */
    bool is_disordered;    /* its events cannot be paired in the order of the file */
} perfetto_descriptor;

/* A span that has begun. */
typedef struct perfetto_slice {
    tra_span span;
    int64_t link;
    uint32_t detail;  /* in `strings` */
    size_t arguments; /* where they start in its stack's */
    size_t argument_bytes;
    size_t first_endpoint, end_endpoint;
    tra_range last_child; /* the one that ended latest */
} perfetto_slice;

/* What one sequence has open on one track. */
typedef struct perfetto_stack {
    uint32_t descriptor, sequence;
    TRA_VECTOR(perfetto_slice) open;
    tra_buffer arguments;
} perfetto_stack;

/* A queue of GPU work, whose GPU may be known only as an agent until the file ends. */
typedef struct perfetto_queue {
    uint32_t track, descriptor;
    enum tra_kind kind;
    int64_t agent, number;
} perfetto_queue;

typedef struct perfetto_decoder {
    tra_decoding *decoding;
    tra_trace *trace;
    tra_records records;
    tra_buffer inflated;
    tra_proto_reader inflated_packets; /* those that are left */
    enum {
        PERFETTO_FOREIGN,
        PERFETTO_OWN_1_0,
        PERFETTO_OWN
    } writer;
    int64_t packet_count, latest_time;
    uint64_t shift_ns;
    TRA_VECTOR(int64_t) unread_packets; /* per field of the payload */
    tra_buffer arguments, text;

    /* sequences.c */
    tra_map sequence_of_id;
    TRA_VECTOR(perfetto_sequence) sequences;
    uint64_t latest_sequence_id;
    uint32_t latest_sequence; /* plus 1 */
    tra_pool strings;         /* the names and values of annotations */
    uint32_t latest_string;   /* the value of the latest annotation, if that was interned */
    uint64_t trace_clock;
    tra_map clock_of_id;
    TRA_VECTOR(perfetto_clock) clocks; /* those that all sequences share */

    /* tracks.c */
    tra_map descriptor_of_uuid, process_of_pid;
    TRA_VECTOR(perfetto_descriptor) descriptors;

    /* slices.c */
    tra_map stack_of_pair;
    TRA_VECTOR(perfetto_stack) stacks;
    tra_indexes descriptor_of_span;
    tra_points loose_ends; /* on their descriptors: those that found nothing open */

    /* rocm.c */
    TRA_VECTOR(uint8_t) meanings; /* per id of a category */
    TRA_VECTOR(perfetto_queue) queues;
    tra_pool queue_keys;
    tra_indexes track_of_key;
    tra_map gpu_of_agent, link_scopes;
    uint32_t gpu_categories[2];
} perfetto_decoder;

#define PERFETTO_WARN(decoder, code, ...)                                                          \
    tra_warn((decoder)->decoding->diagnostics, code,                                               \
             tra_at_offset((decoder)->decoding->file->name, (decoder)->records.offset),            \
             __VA_ARGS__)

/* Whether the message was read to its end; if not, with a warning. */
static inline bool tra_perfetto_check(perfetto_decoder *self, const tra_proto_reader *fields)
{
    if (TRA_UNLIKELY(fields->is_malformed))
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "a packet is not valid protobuf, so all or part of it is skipped");
    return !fields->is_malformed;
}

static inline bool tra_perfetto_wants_edges(const perfetto_decoder *self)
{
    return self->decoding->is_held && tra_wants(self->decoding, TRA_WANT_LINKS);
}

/* Notes the current field in `lists` if it names the track of an extra counter. */
static inline void tra_perfetto_take_extra_track(perfetto_extra_tracks lists[2],
                                                 const tra_proto_reader *fields)
{
    bool is_real = fields->key == TRA_PROTO_INT(EVENT_EXTRA_VALUE_TRACKS);
    perfetto_extra_tracks *list = &lists[is_real];
    if ((is_real || fields->key == TRA_PROTO_INT(EVENT_EXTRA_INT_TRACKS)) &&
        list->count < PERFETTO_MOST_EXTRA_COUNTERS)
        list->uuids[list->count++] = fields->value;
}

/* sequences.c */

/* Takes in the packet's strings, defaults and clocks. NULL when out of memory. */
perfetto_sequence *tra_perfetto_enter_sequence(perfetto_decoder *self,
                                               const perfetto_packet *packet);

/* An interned string: among the trace's names for an event's, and in `strings` for an annotation's.
 * 0, with a warning, if the sequence lacks it. */
uint32_t tra_perfetto_interned(perfetto_decoder *self, const perfetto_sequence *sequence,
                               enum interned_field table, uint64_t iid);

/* Call it once for each packet with a timestamp, which may be a step from the last. Gives why the
 * packet has no time on the trace's clock, or NULL. */
const char *tra_perfetto_take_time(perfetto_decoder *self, perfetto_sequence *sequence,
                                   const perfetto_packet *packet, int64_t *time);

/* tracks.c: indexes are TRA_NONE when out of memory. */

uint32_t tra_perfetto_find_descriptor(perfetto_decoder *self, uint64_t uuid);
void tra_perfetto_read_descriptor(perfetto_decoder *self, const perfetto_packet *packet);
uint32_t tra_perfetto_process_of(perfetto_decoder *self, uint32_t descriptor);
uint32_t tra_perfetto_track_of(perfetto_decoder *self, uint32_t descriptor);
uint32_t tra_perfetto_series_of(perfetto_decoder *self, uint32_t descriptor);

/* Applies the descriptors that came after their tracks' first events. */
void tra_perfetto_settle_tracks(perfetto_decoder *self);

/* events.c */

void tra_perfetto_read_event(perfetto_decoder *self, perfetto_sequence *sequence,
                             const perfetto_packet *packet, int64_t time);

/* slices.c */

/* Both take the decoder's `arguments`. An instant ends at once. */
void tra_perfetto_begin_slice(perfetto_decoder *self, const perfetto_event *event,
                              perfetto_slice *slice);
void tra_perfetto_end_slice(perfetto_decoder *self, const perfetto_event *event);

/* Pairs by time what the order of the file left unpaired, and ends the rest. */
void tra_perfetto_end_all_slices(perfetto_decoder *self);

/* annotations.c */

/* Takes the next annotation off an event's fields. Its value lives until the next call. */
bool tra_perfetto_next_annotation(perfetto_decoder *self, const perfetto_sequence *sequence,
                                  tra_proto_reader *fields, tra_argument *argument);

/* flows.c */

/* Adds an endpoint, of no span yet, for each of the event's flows or edges. */
void tra_perfetto_add_endpoints(perfetto_decoder *self, const perfetto_event *event,
                                uint32_t track);

/* Tells apart the chains that use one id in turn, now that all are known. */
void tra_perfetto_settle_flows(perfetto_decoder *self);

/* release_1_0.c */

void tra_perfetto_restore_series(perfetto_decoder *self, tra_series *series);

/* Also tells whether the event's track is a GPU's, so call it before that track is made. */
void tra_perfetto_restore_kind(perfetto_decoder *self, const perfetto_event *event, tra_span *span);

/* rocm.c */

/* If the event is one of AMD's, completes the slice and the decoder's `arguments`. */
bool tra_perfetto_read_rocm_slice(perfetto_decoder *self, const perfetto_event *event,
                                  perfetto_slice *slice);

/* Gives a counter of rocprofiler-systems its GPU and the name that it has in a database. */
void tra_perfetto_name_rocm_series(perfetto_decoder *self, tra_series *series);

/* Numbers the GPUs, and drops the links that no GPU work has. */
void tra_perfetto_settle_rocm(perfetto_decoder *self);

#endif
