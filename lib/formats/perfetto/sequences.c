/* What earlier packets of a sequence leave for later ones: strings, defaults and clocks. */
#include "formats/perfetto/decoder.h"

#include <inttypes.h>

static perfetto_sequence *find_sequence(perfetto_decoder *self, uint64_t id)
{
    if (TRA_UNLIKELY(!self->latest_sequence || id != self->latest_sequence_id)) {
        uint32_t index = tra_map_get(&self->sequence_of_id, id);
        if (index == TRA_NONE) {
            index = (uint32_t)self->sequences.count;
            if (!TRA_PUSH(&self->sequences, (perfetto_sequence){.index = index}) ||
                !tra_map_put(&self->sequence_of_id, id, index)) {
                self->trace->failed = true;
                return NULL;
            }
        }
        self->latest_sequence_id = id;
        self->latest_sequence = index + 1;
    }
    return &self->sequences.items[self->latest_sequence - 1];
}

static uint64_t interned_key(uint32_t table, uint64_t iid)
{
    return iid << 5 | table;
}

static void read_interned(perfetto_decoder *self, perfetto_sequence *sequence, tra_text data)
{
    tra_proto_reader tables = tra_proto_read(data);
    while (tra_proto_next(&tables)) {
        bool is_of_event = tables.key == TRA_PROTO_BYTES(INTERNED_CATEGORIES) ||
                           tables.key == TRA_PROTO_BYTES(INTERNED_EVENT_NAMES);
        if (!is_of_event && tables.key != TRA_PROTO_BYTES(INTERNED_ANNOTATION_NAMES) &&
            tables.key != TRA_PROTO_BYTES(INTERNED_ANNOTATION_STRINGS))
            continue;
        uint64_t iid = 0;
        tra_text text = TRA_TEXT("");
        tra_proto_reader entry = tra_proto_read(tra_proto_bytes(&tables));
        while (tra_proto_next(&entry)) {
            if (entry.key == TRA_PROTO_INT(ENTRY_IID))
                iid = entry.value;
            else if (entry.key == TRA_PROTO_BYTES(ENTRY_TEXT))
                text = tra_proto_bytes(&entry);
        }
        uint64_t key = interned_key(tables.key >> 3, iid);
        if (tra_perfetto_check(self, &entry) && tra_map_get(&sequence->interned, key) == TRA_NONE)
            self->trace->failed |= !tra_map_put(
                &sequence->interned, key,
                tra_pool_add(is_of_event ? &self->trace->names : &self->strings, text));
    }
    tra_perfetto_check(self, &tables);
}

uint32_t tra_perfetto_interned(perfetto_decoder *self, const perfetto_sequence *sequence,
                               enum interned_field table, uint64_t iid)
{
    uint32_t id = tra_map_get(&sequence->interned, interned_key(table, iid));
    if (TRA_LIKELY(id != TRA_NONE))
        return id;
    PERFETTO_WARN(self, TRA_DIAGNOSTIC_DAMAGED,
                  "an event refers to interned string %" PRIu64 ", which its sequence lacks", iid);
    return 0;
}

static void read_event_defaults(perfetto_decoder *self, perfetto_sequence *sequence,
                                tra_text message)
{
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_INT(EVENT_TRACK_UUID))
            sequence->default_track = fields.value;
        else
            tra_perfetto_take_extra_track(sequence->default_extras, &fields);
    }
    tra_perfetto_check(self, &fields);
}

static void forget_defaults(perfetto_sequence *sequence)
{
    sequence->default_clock = sequence->default_track = 0;
    sequence->default_extras[0].count = sequence->default_extras[1].count = 0;
}

static void read_defaults(perfetto_decoder *self, perfetto_sequence *sequence, tra_text message)
{
    forget_defaults(sequence);
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_INT(DEFAULTS_CLOCK_ID))
            sequence->default_clock = fields.value;
        else if (fields.key == TRA_PROTO_BYTES(DEFAULTS_OF_EVENTS))
            read_event_defaults(self, sequence, tra_proto_bytes(&fields));
    }
    tra_perfetto_check(self, &fields);
}

static bool is_private(uint64_t clock)
{
    return clock >= FIRST_PRIVATE_CLOCK && clock <= LAST_PRIVATE_CLOCK;
}

/* NULL if no snapshot has related it to the trace's clock. */
static perfetto_clock *find_clock(perfetto_decoder *self, perfetto_sequence *sequence, uint64_t id)
{
    if (!is_private(id)) {
        uint32_t index = tra_map_get(&self->clock_of_id, id);
        return index == TRA_NONE ? NULL : &self->clocks.items[index];
    }
    for (size_t i = 0; i < sequence->clocks.count; i++)
        if (sequence->clocks.items[i].id == id)
            return &sequence->clocks.items[i];
    return NULL;
}

static bool next_clock(tra_proto_reader *snapshot, perfetto_clock *clock)
{
    while (tra_proto_next(snapshot)) {
        if (snapshot->key != TRA_PROTO_BYTES(SNAPSHOT_CLOCKS))
            continue;
        *clock = (perfetto_clock){.unit_ns = 1};
        tra_proto_reader fields = tra_proto_read(tra_proto_bytes(snapshot));
        while (tra_proto_next(&fields)) {
            if (fields.key == TRA_PROTO_INT(SNAPSHOT_CLOCK_ID))
                clock->id = fields.value;
            else if (fields.key == TRA_PROTO_INT(SNAPSHOT_CLOCK_TIMESTAMP))
                clock->latest = fields.value;
            else if (fields.key == TRA_PROTO_INT(SNAPSHOT_CLOCK_IS_INCREMENTAL))
                clock->is_incremental = fields.value != 0;
            else if (fields.key == TRA_PROTO_INT(SNAPSHOT_CLOCK_UNIT_NS) && fields.value)
                clock->unit_ns = fields.value;
        }
        snapshot->is_malformed = fields.is_malformed;
        return !fields.is_malformed;
    }
    return false;
}

/* When the snapshot was taken, by the trace's clock, or else by one that is related to it. */
static bool time_snapshot(perfetto_decoder *self, perfetto_sequence *sequence, tra_text snapshot,
                          uint64_t *time)
{
    bool is_known = false;
    perfetto_clock clock;
    for (tra_proto_reader clocks = tra_proto_read(snapshot); next_clock(&clocks, &clock);) {
        const perfetto_clock *known =
            is_private(clock.id) ? NULL : find_clock(self, sequence, clock.id);
        if (clock.id == self->trace_clock) {
            *time = clock.latest * clock.unit_ns;
            return true;
        }
        if (known && !is_known)
            *time = clock.latest * clock.unit_ns + known->offset_ns;
        is_known |= known != NULL;
    }
    return is_known;
}

static void keep_clock(perfetto_decoder *self, perfetto_sequence *sequence, perfetto_clock clock)
{
    perfetto_clock *known = find_clock(self, sequence, clock.id);
    if (known)
        *known = clock;
    else if (is_private(clock.id))
        self->trace->failed |= !TRA_PUSH(&sequence->clocks, clock);
    else
        self->trace->failed |=
            !TRA_PUSH(&self->clocks, clock) ||
            !tra_map_put(&self->clock_of_id, clock.id, (uint32_t)self->clocks.count - 1);
}

static void read_snapshot(perfetto_decoder *self, perfetto_sequence *sequence, tra_text snapshot)
{
    /* Times that were given out cannot move to another clock. */
    bool may_choose = self->latest_time == INT64_MIN && self->clocks.count == 0;
    for (tra_proto_reader fields = tra_proto_read(snapshot); may_choose && tra_proto_next(&fields);)
        if (fields.key == TRA_PROTO_INT(SNAPSHOT_PRIMARY_CLOCK) && fields.value)
            self->trace_clock = fields.value;
    uint64_t time = 0;
    if (!time_snapshot(self, sequence, snapshot, &time))
        return;
    int64_t *origin = &self->trace->files.items[0].origin_ns;
    tra_proto_reader clocks = tra_proto_read(snapshot);
    for (perfetto_clock clock; next_clock(&clocks, &clock);) {
        clock.offset_ns = time - clock.latest * clock.unit_ns;
        if (clock.id == REALTIME_CLOCK && *origin == TRA_NULL_INT)
            *origin = (int64_t)(0 - clock.offset_ns);
        keep_clock(self, sequence, clock);
    }
    tra_perfetto_check(self, &clocks);
}

perfetto_sequence *tra_perfetto_enter_sequence(perfetto_decoder *self,
                                               const perfetto_packet *packet)
{
    perfetto_sequence *sequence = find_sequence(self, packet->sequence);
    if (!sequence)
        return NULL;
    /* The first packet of a sequence always says so. */
    if (TRA_UNLIKELY(packet->follows_loss) && sequence->has_packets) {
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_DAMAGED,
                      "the tracer dropped packets here; record with a larger buffer");
        sequence->has_lost_state = true;
    }
    sequence->has_packets = true;
    if (TRA_UNLIKELY(packet->flags & SEQUENCE_STATE_CLEARED)) {
        tra_map_free(&sequence->interned);
        forget_defaults(sequence);
        sequence->has_lost_state = false;
    }
    if (TRA_UNLIKELY(packet->defaults.data))
        read_defaults(self, sequence, packet->defaults);
    if (TRA_UNLIKELY(packet->interned.data))
        read_interned(self, sequence, packet->interned);
    if (TRA_UNLIKELY(packet->snapshot.data)) {
        read_snapshot(self, sequence, packet->snapshot);
        sequence->losses = self->records.losses;
    }
    return sequence;
}

const char *tra_perfetto_take_time(perfetto_decoder *self, perfetto_sequence *sequence,
                                   const perfetto_packet *packet, int64_t *time)
{
    if (!packet->has_timestamp || packet->snapshot.data)
        return "it has no timestamp";
    if (TRA_UNLIKELY(sequence->has_lost_state) && (packet->flags & SEQUENCE_NEEDS_STATE))
        return "it relies on packets that the tracer dropped";
    uint64_t id = packet->clock ? packet->clock : sequence->default_clock, ns = packet->timestamp;
    if (id && id != self->trace_clock) {
        perfetto_clock *clock = find_clock(self, sequence, id);
        if (!clock && (id >= FIRST_PRIVATE_CLOCK))
            return "no snapshot relates its clock to the trace's";
        if (!clock && packet->event.data)
            PERFETTO_WARN(self, TRA_DIAGNOSTIC_ASSUMED,
                          "no snapshot relates clock %" PRIu64 " to the trace's, so they are taken "
                          "to agree",
                          id);
        if (clock && clock->is_incremental) {
            ns = clock->latest += ns;
            if (sequence->losses != self->records.losses && packet->event.data)
                PERFETTO_WARN(self, TRA_DIAGNOSTIC_DAMAGED,
                              "an event is timed from the one before it, and follows damage, so it "
                              "may be too early");
        }
        if (clock && __builtin_mul_overflow(ns, clock->unit_ns, &ns))
            return "its time is out of range";
        ns += clock ? clock->offset_ns : 0;
    }
    *time = (int64_t)(ns - self->shift_ns);
    return ns > INT64_MAX || *time == TRA_NULL_INT ? "its time is out of range" : NULL;
}
