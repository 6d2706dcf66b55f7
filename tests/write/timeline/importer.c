#include "importer.h"

#include "base/escape.h"
#include "base/map.h"
#include "support/support.h"

#include <inttypes.h>

/* Unlike ck_assert(), it costs nothing when it holds. */
#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s", #condition);                                                        \
    } while (0)

typedef struct field {
    uint64_t number, value;
    tra_text bytes;
} field;

typedef struct event {
    int64_t time;
    tra_text body;
} event;

typedef struct importer {
    imported *trace;
    bool is_cleared;
    tra_map interned; /* by table and iid: an index into `strings` */
    TRA_VECTOR(const char *) strings;
    TRA_VECTOR(event) events;
    tra_map flow_starts;
    tra_buffer counters, flows;
} importer;

static tra_text take(tra_text *from, uint64_t size)
{
    EXPECT(size <= from->size);
    tra_text taken = {from->data, size};
    *from = (tra_text){from->data + size, from->size - size};
    return taken;
}

static uint64_t take_varint(tra_text *from)
{
    uint64_t value = 0, byte = 0x80;
    for (int shift = 0; byte & 0x80; shift += 7) {
        EXPECT(shift < 64);
        byte = (unsigned char)*take(from, 1).data;
        value |= (byte & 0x7F) << shift;
    }
    return value;
}

static bool next_field(tra_text *message, field *next)
{
    if (!message->size)
        return false;
    uint64_t key = take_varint(message);
    *next = (field){.number = key >> 3};
    EXPECT((key & 7) <= 2);
    if ((key & 7) == 0)
        next->value = take_varint(message);
    else
        next->bytes = take(message, (key & 7) == 1 ? 8 : take_varint(message));
    for (int i = 0; (key & 7) == 1 && next->bytes.data && i < 8; i++)
        next->value |= (uint64_t)(unsigned char)next->bytes.data[i] << 8 * i;
    return true;
}

/* Its number is 0 if it is absent. */
static field find(tra_text message, uint64_t number)
{
    for (field each; next_field(&message, &each);)
        if (each.number == number)
            return each;
    return (field){0};
}

static const char *string_of(field found)
{
    EXPECT(tra_utf8_is_valid(found.bytes));
    return found.number ? printed("%.*s", (int)found.bytes.size, found.bytes.data) : NULL;
}

static double double_of(field found)
{
    double value;
    memcpy(&value, &found.value, sizeof value);
    return value;
}

static void intern(importer *self, tra_text data)
{
    EXPECT(self->is_cleared);
    for (field table; next_field(&data, &table);) {
        uint64_t iid = find(table.bytes, 1).value, key = table.number << 32 | iid;
        EXPECT(iid && tra_map_get(&self->interned, key) == TRA_NONE);
        EXPECT(tra_map_put(&self->interned, key, (uint32_t)self->strings.count));
        EXPECT(TRA_PUSH(&self->strings, string_of(find(table.bytes, 2))));
    }
}

static const char *look_up(const importer *self, uint64_t table, field iid)
{
    if (!iid.number)
        return NULL;
    uint32_t index = tra_map_get(&self->interned, table << 32 | iid.value);
    EXPECT(index < self->strings.count);
    return self->strings.items[index];
}

static imported_track *track_of(const imported *trace, uint64_t uuid)
{
    EXPECT(uuid < trace->tracks.count && trace->tracks.items[uuid].is_described);
    return &trace->tracks.items[uuid];
}

static void describe(imported *trace, tra_text body)
{
    field process = find(body, 3), thread = find(body, 4), counter = find(body, 8);
    imported_track track = {.name = string_of(find(body, 2)),
                            .unit = string_of(find(counter.bytes, 6)),
                            .merge_key = string_of(find(body, 16)),
                            .label = string_of(find(process.bytes, 8)),
                            .parent = find(body, 5).value,
                            .pid = find(process.number ? process.bytes : thread.bytes, 1).value,
                            .tid = find(thread.bytes, 2).value,
                            .is_described = true,
                            .is_counter = counter.number};
    if (process.number || thread.number) {
        EXPECT(track.pid >= 1 && track.pid <= INT32_MAX && track.tid <= INT32_MAX);
        track.name = string_of(process.number ? find(process.bytes, 6) : find(thread.bytes, 5));
        for (size_t i = 0; i < trace->tracks.count; i++) {
            const imported_track *other = &trace->tracks.items[i];
            EXPECT(other->pid != track.pid || other->tid != track.tid);
            if (other->pid == track.pid && !other->tid)
                track.parent = i;
        }
    }
    EXPECT(process.number || track.parent);
    int levels = 0;
    for (uint64_t above = track.parent; above; above = track_of(trace, above)->parent)
        EXPECT(++levels < 99);
    uint64_t uuid = find(body, 1).value;
    EXPECT(uuid && TRA_EXTEND(&trace->tracks, uuid + 1) && !trace->tracks.items[uuid].is_described);
    trace->tracks.items[uuid] = track;
}

static void read_packet(importer *self, tra_text packet)
{
    field data = find(packet, 12), body = find(packet, 11), time = find(packet, 8);
    self->is_cleared |= find(packet, 13).value & 1;
    if (find(packet, 60).number)
        describe(self->trace, find(packet, 60).bytes);
    else
        EXPECT(find(packet, 10).value == 1);
    if (data.number)
        intern(self, data.bytes);
    if (!body.number)
        return;
    EXPECT(time.number && time.value <= INT64_MAX);
    /* Both must be known by now, not just by the end. */
    track_of(self->trace, find(body.bytes, 11).value);
    look_up(self, 2, find(body.bytes, 10));
    EXPECT(TRA_PUSH(&self->events, (event){(int64_t)time.value, body.bytes}));
}

static const char *annotation_value(const importer *self, tra_text annotation)
{
    field value = {0};
    while (next_field(&annotation, &value) && value.number == 1)
        continue;
    switch (value.number) {
    case 2:
        return value.value ? "true" : "false";
    case 4:
        return printed("%" PRId64, (int64_t)value.value);
    case 5:
        return printed("%gd", double_of(value));
    case 6:
        return printed("'%s'", string_of(value));
    default:
        EXPECT(value.number == 17);
        return printed("'%s'", look_up(self, 29, value));
    }
}

static void begin_slice(importer *self, event begun, bool is_instant)
{
    imported *trace = self->trace;
    imported_slice slice = {.name = look_up(self, 2, find(begun.body, 10)),
                            .category = look_up(self, 1, find(begun.body, 3)),
                            .annotations = "",
                            .track = find(begun.body, 11).value,
                            .start = begun.time,
                            .end = begun.time};
    imported_track *track = track_of(trace, slice.track);
    slice.depth = track->open.count;
    EXPECT(slice.name && slice.depth < 512 && !track->is_counter);
    uint32_t index = (uint32_t)trace->slices.count;
    for (field each; next_field(&begun.body, &each);) {
        uint32_t from = tra_map_get(&self->flow_starts, each.value);
        if (each.number == 4)
            slice.annotations =
                printed("%s%s=%s ", slice.annotations, look_up(self, 3, find(each.bytes, 1)),
                        annotation_value(self, each.bytes));
        if (each.number == 47 && from < index)
            tra_buffer_format(&self->flows, "%s>%s ", trace->slices.items[from].name, slice.name);
        if (each.number == 47)
            EXPECT(tra_map_put(&self->flow_starts, each.value, index));
    }
    EXPECT(TRA_PUSH(&trace->slices, slice) && (is_instant || TRA_PUSH(&track->open, index)));
}

static void play(importer *self, event played)
{
    uint64_t type = find(played.body, 9).value, uuid = find(played.body, 11).value;
    imported_track *track = track_of(self->trace, uuid);
    if (type == 2) {
        EXPECT(track->open.count && !find(played.body, 10).number && !find(played.body, 3).number);
        self->trace->slices.items[track->open.items[--track->open.count]].end = played.time;
    } else if (type == 4) {
        EXPECT(track->is_counter && find(played.body, 44).number);
        tra_buffer_format(&self->counters, "%s@%" PRId64 "=%g%s ", track_path(self->trace, uuid),
                          played.time, double_of(find(played.body, 44)),
                          track->unit ? track->unit : "");
    } else {
        EXPECT(type == 1 || type == 3);
        begin_slice(self, played, type == 3);
    }
}

static int by_time_then_position(const void *left, const void *right)
{
    const event *a = left, *b = right;
    return a->time != b->time ? tra_compare_int(a->time, b->time)
                              : tra_compare_int(a->body.data - b->body.data, 0);
}

static const char *kept_text(tra_buffer *buffer)
{
    const char *text = printed("%s", tra_buffer_string(buffer));
    tra_buffer_free(buffer);
    return text;
}

static void free_imported(void *object)
{
    imported *trace = object;
    for (size_t i = 0; i < trace->tracks.count; i++)
        free(trace->tracks.items[i].open.items);
    free(trace->tracks.items);
    free(trace->slices.items);
    free(trace);
}

const imported *import(const char *path)
{
    tra_text file;
    file.data = read_file(path, &file.size);
    importer self = {.trace = keep(calloc(1, sizeof(imported)), free_imported)};
    for (field packet; next_field(&file, &packet);) {
        EXPECT(packet.number == 1);
        read_packet(&self, packet.bytes);
    }
    if (self.events.count)
        qsort(self.events.items, self.events.count, sizeof(event), by_time_then_position);
    for (size_t i = 0; i < self.events.count; i++)
        play(&self, self.events.items[i]);
    for (size_t i = 0; i < self.trace->tracks.count; i++)
        EXPECT(self.trace->tracks.items[i].open.count == 0);
    self.trace->counters = kept_text(&self.counters);
    self.trace->flows = kept_text(&self.flows);
    tra_map_free(&self.interned);
    tra_map_free(&self.flow_starts);
    free(self.strings.items);
    free(self.events.items);
    return self.trace;
}

const char *track_path(const imported *trace, uint64_t uuid)
{
    const imported_track *track = track_of(trace, uuid);
    const char *path = track->name;
    while (track->parent) {
        track = track_of(trace, track->parent);
        path = printed("%s/%s", track->name, path);
    }
    return path;
}

const imported_slice *slice_named(const imported *trace, const char *name)
{
    for (size_t i = 0; i < trace->slices.count; i++)
        if (strcmp(trace->slices.items[i].name, name) == 0)
            return &trace->slices.items[i];
    ck_abort_msg("no slice is called %s", name);
    abort();
}

const char *slice_rows(const imported *trace)
{
    tra_buffer rows = {0};
    for (size_t i = 0; i < trace->slices.count; i++) {
        const imported_slice *slice = &trace->slices.items[i];
        tra_buffer_format(&rows, "%s %s %" PRId64 "-%" PRId64 " %zu\n",
                          track_path(trace, slice->track), slice->name, slice->start, slice->end,
                          slice->depth);
    }
    return kept_text(&rows);
}
