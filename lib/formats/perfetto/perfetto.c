/* Recognising a trace, and sending each packet's payload where it belongs. */
#include "formats/perfetto/perfetto.h"

#include "base/text.h"
#include "formats/perfetto/decoder.h"
#include "formats/protobuf/container.h"

#include <inttypes.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    INFLATE_BYTES = 64 * 1024,
    /* Payloads in later fields are counted with this one. */
    LAST_COUNTED_FIELD = 1000,
};

static inline void take_message(perfetto_packet *packet, const tra_proto_reader *fields)
{
    tra_text bytes = tra_proto_bytes(fields);
    switch (fields->key >> 3) {
    case PACKET_TRACK_EVENT:
        packet->event = bytes;
        break;
    case PACKET_TRACK_DESCRIPTOR:
        packet->descriptor = bytes;
        break;
    case PACKET_INTERNED_DATA:
        packet->interned = bytes;
        break;
    case PACKET_DEFAULTS:
        packet->defaults = bytes;
        break;
    case PACKET_CLOCK_SNAPSHOT:
        packet->snapshot = bytes;
        break;
    case PACKET_COMPRESSED:
        packet->compressed = bytes;
        break;
    case OWN_FILE:
        packet->own_file = bytes;
        break;
    case OWN_DESCRIPTION:
        packet->own_description = bytes;
        break;
    case OWN_ENDPOINT:
        packet->has_own_endpoints = true;
        break;
    default:
        packet->unread = (uint32_t)tra_min(fields->key >> 3, LAST_COUNTED_FIELD);
    }
}

/* Field by field: GCC clears so large a structure with an instruction that is slow to start. */
static inline void clear_packet(perfetto_packet *packet)
{
    packet->event = packet->descriptor = packet->interned = packet->defaults = TRA_NO_TEXT;
    packet->snapshot = packet->compressed = TRA_NO_TEXT;
    packet->own_file = packet->own_description = TRA_NO_TEXT;
    packet->timestamp = packet->clock = packet->sequence = packet->flags = 0;
    packet->own_kind = packet->own_link = packet->own_length = 0;
    packet->unread = 0;
    packet->has_timestamp = packet->follows_loss = false;
    packet->is_own_instant = packet->has_own_endpoints = false;
}

static TRA_ALWAYS_INLINE tra_proto_reader split_packet(tra_text whole, perfetto_packet *packet)
{
    clear_packet(packet);
    packet->whole = whole;
    tra_proto_reader fields = tra_proto_read(whole);
    while (tra_proto_next(&fields)) {
        if ((fields.key & 7) == TRA_WIRE_BYTES) {
            take_message(packet, &fields);
            continue;
        }
        switch (fields.key) {
        case TRA_PROTO_INT(PACKET_TIMESTAMP):
            packet->timestamp = fields.value;
            packet->has_timestamp = true;
            break;
        case TRA_PROTO_INT(PACKET_CLOCK_ID):
            packet->clock = fields.value;
            break;
        case TRA_PROTO_INT(PACKET_SEQUENCE_ID):
            packet->sequence = fields.value;
            break;
        case TRA_PROTO_INT(PACKET_SEQUENCE_FLAGS):
            packet->flags |= fields.value;
            break;
        case TRA_PROTO_INT(PACKET_STATE_CLEARED):
            packet->flags |= fields.value ? SEQUENCE_STATE_CLEARED : 0;
            break;
        case TRA_PROTO_INT(PACKET_PREVIOUS_DROPPED):
            packet->follows_loss = fields.value != 0;
            break;
        case TRA_PROTO_INT(OWN_KIND):
            packet->own_kind = fields.value;
            break;
        case TRA_PROTO_INT(OWN_INSTANT):
            packet->is_own_instant = fields.value != 0;
            break;
        case TRA_PROTO_INT(OWN_LINK):
            packet->own_link = fields.value;
            break;
        case TRA_PROTO_INT(OWN_LENGTH):
            packet->own_length = fields.value;
            break;
        default:
            break;
        }
    }
    return fields;
}

static bool recognize(tra_text head)
{
    bool is_whole = false;
    tra_proto_reader fields = tra_proto_read(tra_protobuf_first_record(head, &is_whole));
    bool is_known = false;
    while (tra_proto_next(&fields))
        is_known |= fields.key == TRA_PROTO_INT(PACKET_TIMESTAMP) ||
                    fields.key == TRA_PROTO_INT(PACKET_SEQUENCE_ID) ||
                    fields.key == TRA_PROTO_INT(PACKET_SEQUENCE_FLAGS) ||
                    fields.key == TRA_PROTO_BYTES(PACKET_CLOCK_SNAPSHOT) ||
                    fields.key == TRA_PROTO_BYTES(PACKET_TRACK_DESCRIPTOR) ||
                    fields.key == TRA_PROTO_BYTES(PACKET_COMPRESSED) ||
                    fields.key == TRA_PROTO_BYTES(PACKET_ZSTD_COMPRESSED);
    /* A field that the head cuts off still leaves its key. */
    return is_known || (!is_whole && fields.key >= TRA_PROTO_BYTES(PACKET_TRACE_CONFIG) &&
                        (fields.key & 7) == TRA_WIRE_BYTES);
}

static tra_error *check_export(tra_file *file, tra_text head)
{
    file->is_export = tra_text_starts_with(head, TRA_TEXT(OWN_FIRST_PACKET));
    return NULL;
}

static tra_error *check_forks(tra_listing *listing, bool *has_forks)
{
    char bytes[64];
    tra_text head = {bytes, 0};
    bool is_gzip;
    if (listing->file->is_export)
        TRA_TRY(tra_source_peek(listing->file->source, bytes, sizeof bytes, &head.size, &is_gzip));
    perfetto_packet second = {0};
    if (tra_text_take_prefix(&head, TRA_TEXT(OWN_FIRST_PACKET)))
        split_packet(tra_protobuf_first_record(head, NULL), &second);
    for (tra_proto_reader fields = tra_proto_read(second.own_file); tra_proto_next(&fields);)
        *has_forks |= fields.key == TRA_PROTO_INT(OWN_HAS_FORKS);
    return NULL;
}

static tra_error *inflate_packets(perfetto_decoder *self, tra_text compressed)
{
    tra_buffer *out = &self->inflated;
    int64_t limit = self->decoding->options->max_string;
    z_stream stream = {.next_in = (const Bytef *)compressed.data,
                       .avail_in = (uInt)compressed.size};
    int status = inflateInit(&stream);
    for (out->size = 0; status == Z_OK && out->size <= (size_t)limit;
         out->size = stream.total_out) {
        if (!tra_buffer_reserve(out, INFLATE_BYTES))
            break;
        stream.next_out = (Bytef *)out->data + out->size;
        stream.avail_out = INFLATE_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    if (out->failed || status == Z_MEM_ERROR)
        return tra_error_memory();
    if (out->size > (size_t)limit)
        return tra_error_new(
            TRA_ERROR_LIMIT, tra_at_offset(self->decoding->file->name, self->records.offset),
            "a packet inflates to over %" PRId64 " bytes; raise max-string", limit);
    if (status == Z_STREAM_END) {
        self->inflated_packets = tra_proto_read(tra_buffer_text(out));
    } else {
        self->records.losses++;
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_DAMAGED, "compressed packets are damaged, and skipped");
    }
    return NULL;
}

static void read_own_file(perfetto_decoder *self, tra_text message)
{
    self->writer = PERFETTO_OWN;
    for (tra_proto_reader fields = tra_proto_read(message); tra_proto_next(&fields);) {
        if (fields.key == TRA_PROTO_INT(OWN_ORIGIN))
            self->trace->files.items[0].origin_ns = (int64_t)fields.value;
        else if (fields.key == TRA_PROTO_INT(OWN_SHIFT))
            self->shift_ns = fields.value;
    }
}

static tra_error *read_packet(perfetto_decoder *self, tra_text whole, bool was_compressed)
{
    perfetto_packet packet;
    tra_proto_reader fields = split_packet(whole, &packet);
    if (TRA_UNLIKELY(!tra_perfetto_check(self, &fields))) {
        self->records.losses++;
        return NULL;
    }
    if (TRA_UNLIKELY(self->packet_count++ == 0) &&
        tra_text_equals(whole, (tra_text){&OWN_FIRST_PACKET[2], sizeof OWN_FIRST_PACKET - 3}))
        self->writer = PERFETTO_OWN_1_0;
    if (TRA_UNLIKELY(packet.own_file.data) && self->writer != PERFETTO_FOREIGN)
        read_own_file(self, packet.own_file);
    if (TRA_UNLIKELY(packet.unread == PACKET_ZSTD_COMPRESSED))
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(self->decoding->file->name),
                             "its packets are compressed with zstd; record with deflate, or run "
                             "Perfetto's traceconv decompress_packets on it");
    if (TRA_UNLIKELY(packet.compressed.data)) {
        if (!was_compressed)
            return inflate_packets(self, packet.compressed);
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT, "packets are compressed twice, and skipped");
    }
    perfetto_sequence *sequence = tra_perfetto_enter_sequence(self, &packet);
    if (!sequence)
        return NULL;
    int64_t time = 0;
    const char *fault = tra_perfetto_take_time(self, sequence, &packet, &time);
    if (packet.event.data && fault)
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT, "an event is skipped: %s", fault);
    else if (packet.event.data)
        tra_perfetto_read_event(self, sequence, &packet, time);
    else if (packet.descriptor.data)
        tra_perfetto_read_descriptor(self, &packet);
    else if (packet.unread && TRA_EXTEND(&self->unread_packets, (size_t)packet.unread + 1))
        self->unread_packets.items[packet.unread]++;
    else
        self->trace->failed |= packet.unread != 0;
    return NULL;
}

static void print_payload_name(tra_buffer *out, size_t field)
{
    static const char *const names[] = {[1] = "ftrace_events",
                                        [2] = "process_tree",
                                        [7] = "sys_stats",
                                        [9] = "process_stats",
                                        [PACKET_TRACE_CONFIG] = "trace_config",
                                        [PACKET_TRACE_STATS] = "trace_stats",
                                        [PACKET_SYNCHRONIZATION] = "synchronization_marker",
                                        [43] = "process_descriptor",
                                        [44] = "thread_descriptor",
                                        [PACKET_SYSTEM_INFO] = "system_info",
                                        [PACKET_SERVICE_EVENT] = "service_event",
                                        [PACKET_TRACE_UUID] = "trace_uuid"};
    if (field < TRA_COUNT(names) && names[field])
        tra_buffer_add_string(out, names[field]);
    else
        tra_buffer_format(out, "of field %zu%s", field,
                          field == LAST_COUNTED_FIELD ? " or later" : "");
}

static void note_unread_packets(perfetto_decoder *self)
{
    tra_buffer *list = &self->text;
    list->size = 0;
    for (size_t field = 0; field < self->unread_packets.count; field++) {
        if (!self->unread_packets.items[field])
            continue;
        tra_buffer_format_item(list, list->size > 0, "%" PRId64 " ",
                               self->unread_packets.items[field]);
        print_payload_name(list, field);
    }
    if (list->size)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNUSED_RECORDS,
                 tra_in_file(self->decoding->file->name),
                 "packets that are not track events are not read: %s", tra_buffer_string(list));
}

static void conclude(perfetto_decoder *self)
{
    tra_perfetto_end_all_slices(self);
    tra_perfetto_settle_tracks(self);
    tra_perfetto_settle_rocm(self);
    tra_perfetto_settle_flows(self);
    note_unread_packets(self);
    self->decoding->is_done = true;
}

/* Absent text when there are no more. */
static tra_text next_inflated(perfetto_decoder *self)
{
    tra_proto_reader *packets = &self->inflated_packets;
    while (tra_proto_next(packets))
        if (packets->key == TRA_PROTO_BYTES(TRACE_PACKET))
            return tra_proto_bytes(packets);
    self->records.losses += !tra_perfetto_check(self, packets);
    *packets = (tra_proto_reader){0};
    return TRA_NO_TEXT;
}

static tra_error *step(void *decoder)
{
    perfetto_decoder *self = decoder;
    size_t bytes = 0;
    for (size_t i = 0; i < TRA_BATCH_EVENTS && bytes < TRA_STEP_BYTES && !self->trace->failed;
         i++) {
        tra_text packet = self->inflated_packets.at ? next_inflated(self) : TRA_NO_TEXT;
        bool was_compressed = packet.data != NULL;
        if (!was_compressed)
            TRA_TRY(tra_records_next(&self->records, &packet));
        if (!packet.data)
            conclude(self);
        if (!packet.data || self->records.is_searching)
            break;
        bytes += packet.size;
        TRA_TRY(read_packet(self, packet, was_compressed));
        if (!was_compressed && self->inflated_packets.at)
            bytes += self->inflated.size;
    }
    self->trace->failed |= self->text.failed || self->arguments.failed || self->strings.failed;
    return NULL;
}

static tra_error *open_decoder(tra_decoding *decoding, void **decoder)
{
    perfetto_decoder *self = *decoder = malloc(sizeof *self);
    if (!self)
        return tra_error_memory();
    *self = (perfetto_decoder){.decoding = decoding,
                               .trace = decoding->trace,
                               .latest_time = INT64_MIN,
                               .trace_clock = BOOTTIME_CLOCK};
    return tra_records_open(&self->records, decoding);
}

static void close_decoder(void *decoder)
{
    perfetto_decoder *self = decoder;
    for (size_t i = 0; i < self->sequences.count; i++) {
        tra_map_free(&self->sequences.items[i].interned);
        free(self->sequences.items[i].clocks.items);
    }
    for (size_t i = 0; i < self->stacks.count; i++) {
        free(self->stacks.items[i].open.items);
        tra_buffer_free(&self->stacks.items[i].arguments);
    }
    tra_map *maps[] = {&self->sequence_of_id, &self->clock_of_id,   &self->descriptor_of_uuid,
                       &self->process_of_pid, &self->stack_of_pair, &self->gpu_of_agent,
                       &self->link_scopes};
    for (size_t i = 0; i < TRA_COUNT(maps); i++)
        tra_map_free(maps[i]);
    tra_records_close(&self->records);
    tra_buffer_free(&self->inflated);
    tra_buffer_free(&self->arguments);
    tra_buffer_free(&self->text);
    tra_pool_free(&self->strings);
    free(self->unread_packets.items);
    free(self->sequences.items);
    free(self->clocks.items);
    free(self->descriptors.items);
    free(self->stacks.items);
    free(self->descriptor_of_span.items);
    free(self->loose_ends.items);
    free(self->meanings.items);
    free(self->queues.items);
    tra_pool_free(&self->queue_keys);
    free(self->track_of_key.items);
    free(self);
}

const tra_format tra_perfetto_format = {.name = "perfetto",
                                        .title = "a Perfetto trace",
                                        .run_choice = 4,
                                        .container = &tra_protobuf_container,
                                        .recognize = recognize,
                                        .check_export = check_export,
                                        .check_forks = check_forks,
                                        .open = open_decoder,
                                        .step = step,
                                        .close = close_decoder};
