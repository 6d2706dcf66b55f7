/* Track descriptors, and the processes, tracks and series that they become once they have events.
 */
#include "formats/gpu_words.h"
#include "formats/perfetto/decoder.h"

#include <inttypes.h>

enum {
    /* As in Perfetto. It also ends a walk over tracks that are each other's parents. */
    DEEPEST_TREE = 100
};

static perfetto_descriptor blank_descriptor(uint64_t uuid)
{
    return (perfetto_descriptor){.uuid = uuid,
                                 .pid = TRA_NULL_INT,
                                 .tid = TRA_NULL_INT,
                                 .rank = TRA_NULL_INT,
                                 .device = TRA_NULL_INT,
                                 .multiplier = 1,
                                 .track = TRA_NONE,
                                 .series = TRA_NONE};
}

uint32_t tra_perfetto_find_descriptor(perfetto_decoder *self, uint64_t uuid)
{
    uint32_t index = tra_map_get(&self->descriptor_of_uuid, uuid);
    if (TRA_LIKELY(index != TRA_NONE))
        return index;
    index = (uint32_t)self->descriptors.count;
    if (TRA_PUSH(&self->descriptors, blank_descriptor(uuid)) &&
        tra_map_put(&self->descriptor_of_uuid, uuid, index))
        return index;
    self->trace->failed = true;
    return TRA_NONE;
}

static uint32_t name_in(perfetto_decoder *self, const tra_proto_reader *fields)
{
    return fields->value ? tra_trace_intern(self->trace, tra_proto_bytes(fields)) : 0;
}

static void read_process(perfetto_decoder *self, tra_text message, perfetto_descriptor *into)
{
    into->type = PERFETTO_PROCESS;
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_INT(PROCESS_PID))
            into->pid = (int32_t)fields.value;
        else if (fields.key == TRA_PROTO_BYTES(PROCESS_NAME) ||
                 (fields.key == TRA_PROTO_BYTES(PROCESS_COMMAND) && !into->name))
            into->name = name_in(self, &fields);
        else if (fields.key == TRA_PROTO_BYTES(PROCESS_LABELS) && self->writer != PERFETTO_FOREIGN)
            into->host = name_in(self, &fields);
    }
    tra_perfetto_check(self, &fields);
}

static void read_thread(perfetto_decoder *self, tra_text message, perfetto_descriptor *into)
{
    into->type = PERFETTO_THREAD;
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_INT(THREAD_PID))
            into->pid = (int32_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(THREAD_TID))
            into->tid = (int64_t)fields.value;
        else if (fields.key == TRA_PROTO_BYTES(THREAD_NAME))
            into->name = name_in(self, &fields);
    }
    tra_perfetto_check(self, &fields);
}

static void read_counter(perfetto_decoder *self, tra_text message, perfetto_descriptor *into)
{
    static const char *const units[] = {NULL, "ns", "count", "bytes"};
    static const char *const types[] = {NULL, "thread_time", "thread_instruction_count"};
    into->type = PERFETTO_COUNTER;
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_BYTES(COUNTER_UNIT_NAME))
            into->unit = name_in(self, &fields);
        else if (fields.key == TRA_PROTO_INT(COUNTER_UNIT) && fields.value < TRA_COUNT(units) &&
                 !into->unit)
            into->unit = tra_trace_intern(self->trace, tra_text_of(units[fields.value]));
        else if (fields.key == TRA_PROTO_INT(COUNTER_TYPE) && fields.value < TRA_COUNT(types) &&
                 !into->name)
            into->name = tra_trace_intern(self->trace, tra_text_of(types[fields.value]));
        else if (fields.key == TRA_PROTO_INT(COUNTER_MULTIPLIER) && fields.value)
            into->multiplier = (double)(int64_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(COUNTER_IS_INCREMENTAL))
            into->is_incremental = fields.value != 0;
    }
    into->mode = into->is_incremental ? TRA_METRIC_CUMULATIVE : TRA_METRIC_GAUGE;
    tra_perfetto_check(self, &fields);
}

static void read_own_description(perfetto_decoder *self, tra_text message,
                                 perfetto_descriptor *into)
{
    tra_proto_reader fields = tra_proto_read(message);
    while (tra_proto_next(&fields)) {
        into->is_queue |= fields.key == TRA_PROTO_INT(OWN_IS_QUEUE);
        into->is_overlay |= fields.key == TRA_PROTO_INT(OWN_IS_OVERLAY);
        into->is_parallel |= fields.key == TRA_PROTO_INT(OWN_IS_PARALLEL);
        into->is_unmapped |= fields.key == TRA_PROTO_INT(OWN_IS_UNMAPPED);
        if (fields.key == TRA_PROTO_BYTES(OWN_NAME))
            into->name = name_in(self, &fields);
        else if (fields.key == TRA_PROTO_INT(OWN_RANK))
            into->rank = (int64_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_DEVICE))
            into->device = (int64_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_TID))
            into->tid = (int64_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_SLACK) && fields.value <= INT32_MAX)
            into->slack_ns = (int32_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_SECTION_OF))
            into->section_of = (int32_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_LANE_OF))
            into->lane_of = fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_MODE) && fields.value <= TRA_METRIC_CUMULATIVE)
            into->mode = (enum tra_metric_mode)fields.value;
    }
    tra_perfetto_check(self, &fields);
}

void tra_perfetto_read_descriptor(perfetto_decoder *self, const perfetto_packet *packet)
{
    perfetto_descriptor read = blank_descriptor(0);
    tra_proto_reader fields = tra_proto_read(packet->descriptor);
    while (tra_proto_next(&fields)) {
        if (fields.key == TRA_PROTO_INT(TRACK_UUID))
            read.uuid = fields.value;
        else if (fields.key == TRA_PROTO_INT(TRACK_PARENT_UUID))
            read.parent_uuid = fields.value;
        else if (fields.key == TRA_PROTO_BYTES(TRACK_NAME) ||
                 fields.key == TRA_PROTO_BYTES(TRACK_STATIC_NAME) ||
                 fields.key == TRA_PROTO_BYTES(TRACK_ATRACE_NAME))
            read.name = name_in(self, &fields);
        else if (fields.key == TRA_PROTO_BYTES(TRACK_PROCESS))
            read_process(self, tra_proto_bytes(&fields), &read);
        else if (fields.key == TRA_PROTO_BYTES(TRACK_THREAD))
            read_thread(self, tra_proto_bytes(&fields), &read);
        else if (fields.key == TRA_PROTO_BYTES(TRACK_COUNTER))
            read_counter(self, tra_proto_bytes(&fields), &read);
    }
    uint32_t index = tra_perfetto_check(self, &fields)
                         ? tra_perfetto_find_descriptor(self, read.uuid)
                         : TRA_NONE;
    if (index == TRA_NONE)
        return;
    if (self->writer == PERFETTO_OWN)
        read_own_description(self, packet->own_description, &read);
    /* Tracers repeat their descriptors, sometimes with less in them. */
    perfetto_descriptor *known = &self->descriptors.items[index];
    if (known->is_described) {
        known->name = read.name ? read.name : known->name;
        return;
    }
    read.is_described = true;
    read.track = known->track;
    read.series = known->series;
    read.is_disordered = known->is_disordered;
    *known = read;
    if (read.type == PERFETTO_PROCESS)
        self->trace->failed |= !tra_map_put(&self->process_of_pid, (uint64_t)read.pid, index);
    else if (self->writer == PERFETTO_OWN && read.type != PERFETTO_COUNTER)
        tra_perfetto_track_of(self, index);
}

/* The descriptor that this one is drawn beneath, or TRA_NONE. */
static uint32_t parent_of(const perfetto_decoder *self, uint32_t descriptor)
{
    const perfetto_descriptor *own = &self->descriptors.items[descriptor];
    if (own->type == PERFETTO_THREAD)
        return tra_map_get(&self->process_of_pid, (uint64_t)own->pid);
    return own->type == PERFETTO_PROCESS || !own->parent_uuid
               ? TRA_NONE
               : tra_map_get(&self->descriptor_of_uuid, own->parent_uuid);
}

static bool is_track(const perfetto_decoder *self, uint32_t descriptor)
{
    return descriptor != TRA_NONE && self->descriptors.items[descriptor].type != PERFETTO_PROCESS;
}

uint32_t tra_perfetto_process_of(perfetto_decoder *self, uint32_t descriptor)
{
    tra_process process = tra_process_blank();
    for (size_t depth = 0; depth < DEEPEST_TREE && descriptor != TRA_NONE; depth++) {
        const perfetto_descriptor *above = &self->descriptors.items[descriptor];
        if (above->type == PERFETTO_PROCESS)
            process =
                (tra_process){above->name, above->host, 0,
                              above->section_of ? above->section_of : above->pid, above->rank};
        else if (above->type == PERFETTO_THREAD)
            process.pid = above->pid;
        descriptor = parent_of(self, descriptor);
    }
    return tra_trace_find_process(self->trace, process);
}

static uint32_t name_of(perfetto_decoder *self, const perfetto_descriptor *own)
{
    if (own->name)
        return own->name;
    tra_buffer *name = &self->text;
    name->size = 0;
    if (own->tid != TRA_NULL_INT)
        tra_buffer_format(name, "thread %" PRId64, own->tid);
    else
        tra_buffer_format(name, own->uuid ? "track %" PRIu64 : "default track", own->uuid);
    return tra_trace_intern(self->trace, tra_buffer_text(name));
}

static void describe_track(perfetto_decoder *self, uint32_t descriptor, tra_track *track)
{
    const perfetto_descriptor *own = &self->descriptors.items[descriptor];
    track->name = name_of(self, own);
    track->process = tra_perfetto_process_of(self, descriptor);
    track->tid = own->tid;
    /* rocprofv3 makes plain tracks for all threads but the first. */
    tra_text name = tra_trace_name(self->trace, own->name);
    if (own->tid == TRA_NULL_INT && tra_text_starts_with(name, TRA_TEXT("THREAD ")))
        track->tid = tra_gpu_number_after(name, "(");
    track->device = own->device;
    track->slack_ns = own->slack_ns;
    track->type = own->is_queue ? TRA_TRACK_QUEUE : TRA_TRACK_STACK;
    track->is_overlay = own->is_overlay;
    track->is_parallel = own->is_parallel;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_TREE */
static uint32_t find_track(perfetto_decoder *self, uint32_t descriptor, size_t depth)
{
    perfetto_descriptor *own = &self->descriptors.items[descriptor];
    if (own->track != TRA_NONE)
        return own->track;
    uint32_t whole = own->lane_of ? tra_map_get(&self->descriptor_of_uuid, own->lane_of) : TRA_NONE;
    if (whole != TRA_NONE && self->descriptors.items[whole].track != TRA_NONE)
        return own->track = self->descriptors.items[whole].track;
    tra_track track = tra_track_blank();
    uint32_t parent = parent_of(self, descriptor);
    if (is_track(self, parent) && depth < DEEPEST_TREE)
        track.parent = find_track(self, parent, depth + 1);
    track.order = TRA_CHILDREN_FIRST;
    describe_track(self, descriptor, &track);
    if (own->track == TRA_NONE && !self->trace->failed)
        own->track = tra_trace_push_track(self->trace, track);
    return own->track;
}

uint32_t tra_perfetto_track_of(perfetto_decoder *self, uint32_t descriptor)
{
    return find_track(self, descriptor, 0);
}

uint32_t tra_perfetto_series_of(perfetto_decoder *self, uint32_t descriptor)
{
    perfetto_descriptor *own = &self->descriptors.items[descriptor];
    if (TRA_LIKELY(own->series != TRA_NONE))
        return own->series;
    uint32_t parent = parent_of(self, descriptor);
    tra_series series = {.name = name_of(self, own),
                         .unit = own->unit,
                         .track = is_track(self, parent) ? tra_perfetto_track_of(self, parent)
                                                         : TRA_NONE,
                         .device = own->device,
                         .mode = own->mode,
                         .is_unmapped = own->is_unmapped};
    if (self->writer == PERFETTO_FOREIGN)
        tra_perfetto_name_rocm_series(self, &series);
    else if (self->writer == PERFETTO_OWN_1_0)
        tra_perfetto_restore_series(self, &series);
    /* A track of its own says which process a counter is of, or tells it from one of its name. */
    size_t known = self->trace->series.count;
    if (series.track != TRA_NONE || self->writer == PERFETTO_OWN)
        own->series = tra_trace_find_series(self->trace, series);
    if (self->trace->series.count == known) {
        series.track = tra_perfetto_track_of(self, descriptor);
        own->series = tra_trace_find_series(self->trace, series);
    }
    return own->series;
}

void tra_perfetto_settle_tracks(perfetto_decoder *self)
{
    for (uint32_t i = 0; i < self->descriptors.count && !self->trace->failed; i++) {
        const perfetto_descriptor *own = &self->descriptors.items[i];
        if (own->track == TRA_NONE || own->lane_of)
            continue;
        describe_track(self, i, &self->trace->tracks.items[own->track]);
        if (!own->is_described && own->uuid)
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE,
                     tra_in_file(self->decoding->file->name),
                     "track %" PRIu64 " is never described, so it has no name or process",
                     own->uuid);
        if (own->series != TRA_NONE && self->writer == PERFETTO_FOREIGN) {
            tra_series *series = &self->trace->series.items[own->series];
            series->name = name_of(self, own);
            series->unit = own->unit;
            tra_perfetto_name_rocm_series(self, series);
        }
    }
}
