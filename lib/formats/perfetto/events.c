/* Track events: what each is, and the slice or the samples that it starts. */
#include "base/text.h"
#include "formats/gpu_words.h"
#include "formats/perfetto/decoder.h"
#include "formats/pytorch_words.h"

#include <math.h>

/* An event's values: its own, and those that go with it. */
typedef struct counter_values {
    double own;
    bool has_extras;
} counter_values;

static void add_sample(perfetto_decoder *self, const perfetto_event *event, uint32_t descriptor,
                       double value)
{
    if (descriptor == TRA_NONE)
        return;
    perfetto_descriptor *counter = &self->descriptors.items[descriptor];
    uint64_t length = self->writer == PERFETTO_OWN ? event->packet->own_length : 0;
    tra_sample sample = {event->time, (int64_t)((uint64_t)event->time + length),
                         value * counter->multiplier +
                             (counter->is_incremental ? counter->sum : 0)};
    if (!isfinite(sample.value) || !tra_times_are_usable(sample.start, sample.end)) {
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "a counter's value is skipped: it is missing or out of range");
        return;
    }
    counter->sum = sample.value;
    sample.series = tra_perfetto_series_of(self, descriptor);
    if (sample.series == TRA_NONE)
        return;
    tra_text metric = tra_trace_name(self->trace, self->trace->series.items[sample.series].name);
    if (tra_gpu_is_absent_reading(metric, sample.value))
        PERFETTO_WARN(self, TRA_DIAGNOSTIC_ASSUMED,
                      "a sample of %s is 65535, and is kept, though it stands for no reading",
                      metric.data);
    tra_trace_push_sample(self->trace, sample);
}

static void add_extra_samples(perfetto_decoder *self, const perfetto_event *event)
{
    perfetto_extra_tracks own[2] = {0};
    for (tra_proto_reader fields = tra_proto_read(event->packet->event); tra_proto_next(&fields);)
        tra_perfetto_take_extra_track(own, &fields);
    size_t taken[2] = {0};
    for (tra_proto_reader fields = tra_proto_read(event->packet->event); tra_proto_next(&fields);) {
        bool is_real = fields.key == TRA_PROTO_FIXED(EVENT_EXTRA_VALUES);
        if (!is_real && fields.key != TRA_PROTO_INT(EVENT_EXTRA_INTS))
            continue;
        const perfetto_extra_tracks *tracks =
            own[is_real].count ? &own[is_real] : &event->sequence->default_extras[is_real];
        if (taken[is_real] == tracks->count)
            PERFETTO_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                          "a counter's value is skipped: it has no track");
        else
            add_sample(self, event,
                       tra_perfetto_find_descriptor(self, tracks->uuids[taken[is_real]++]),
                       is_real ? tra_proto_double(&fields) : (double)(int64_t)fields.value);
    }
}

/* Several are joined by commas. */
static uint32_t add_category(perfetto_decoder *self, uint32_t earlier, uint32_t added)
{
    if (TRA_LIKELY(!earlier) || !added)
        return earlier ? earlier : added;
    tra_text start = tra_trace_name(self->trace, earlier);
    enum {
        LONGEST_LIST = 1024
    };
    if (start.size > LONGEST_LIST)
        return earlier;
    self->text.size = 0;
    tra_buffer_add_text(&self->text, start);
    tra_buffer_add_byte(&self->text, ',');
    tra_buffer_add_text(&self->text, tra_trace_name(self->trace, added));
    return tra_trace_intern(self->trace, tra_buffer_text(&self->text));
}

static bool split_event(perfetto_decoder *self, perfetto_event *event, counter_values *values)
{
    const perfetto_sequence *sequence = event->sequence;
    uint64_t uuid = sequence->default_track;
    tra_proto_reader fields = tra_proto_read(event->packet->event);
    for (const char *start = fields.at; tra_proto_next(&fields); start = fields.at) {
        switch (fields.key) {
        case TRA_PROTO_INT(EVENT_TYPE):
            event->type = fields.value;
            break;
        case TRA_PROTO_INT(EVENT_TRACK_UUID):
            uuid = fields.value;
            break;
        case TRA_PROTO_INT(EVENT_NAME_IID):
            event->name = tra_perfetto_interned(self, sequence, INTERNED_EVENT_NAMES, fields.value);
            break;
        case TRA_PROTO_BYTES(EVENT_NAME):
            event->name = tra_trace_intern(self->trace, tra_proto_bytes(&fields));
            break;
        case TRA_PROTO_INT(EVENT_CATEGORY_IIDS):
            event->category = add_category(
                self, event->category,
                tra_perfetto_interned(self, sequence, INTERNED_CATEGORIES, fields.value));
            break;
        case TRA_PROTO_BYTES(EVENT_CATEGORIES):
            event->category = add_category(self, event->category,
                                           tra_trace_intern(self->trace, tra_proto_bytes(&fields)));
            break;
        case TRA_PROTO_BYTES(EVENT_ANNOTATIONS):
            if (!event->annotations.data)
                event->annotations = (tra_text){start, (size_t)(fields.end - start)};
            break;
        case TRA_PROTO_FIXED(EVENT_FLOW_IDS):
        case TRA_PROTO_FIXED(EVENT_LAST_FLOW_IDS):
        case TRA_PROTO_INT(EVENT_OLD_FLOW_IDS):
        case TRA_PROTO_INT(EVENT_OLD_LAST_FLOW_IDS):
            event->flow = event->flow_count++ ? event->flow : fields.value;
            break;
        case TRA_PROTO_INT(EVENT_COUNTER_INT):
            values->own = (double)(int64_t)fields.value;
            break;
        case TRA_PROTO_FIXED(EVENT_COUNTER_VALUE):
            values->own = tra_proto_double(&fields);
            break;
        case TRA_PROTO_INT(EVENT_EXTRA_INTS):
        case TRA_PROTO_FIXED(EVENT_EXTRA_VALUES):
            values->has_extras = true;
            break;
        default:
            break;
        }
    }
    if (!tra_perfetto_check(self, &fields))
        return false;
    event->descriptor = tra_perfetto_find_descriptor(self, uuid);
    return event->descriptor != TRA_NONE;
}

static void add_arguments(perfetto_decoder *self, const perfetto_event *event, tra_text annotations)
{
    if (!tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        return;
    tra_proto_reader fields = tra_proto_read(annotations);
    for (tra_argument argument;
         tra_perfetto_next_annotation(self, event->sequence, &fields, &argument);)
        tra_arguments_add(&self->arguments, &argument);
}

static uint32_t flags_named(perfetto_decoder *self, tra_text list)
{
    uint32_t flags = 0;
    for (uint32_t flag = 1; flag <= TRA_ALL_FLAGS; flag *= 2) {
        tra_buffer name = {0};
        tra_flags_print(&name, flag);
        flags |= tra_text_contains(list, tra_buffer_text(&name)) ? flag : 0;
        self->trace->failed |= name.failed;
        tra_buffer_free(&name);
    }
    return flags;
}

/* Our own annotations come first. Gives those that follow. */
static tra_text read_own_annotations(perfetto_decoder *self, const perfetto_event *event,
                                     perfetto_slice *slice)
{
    tra_proto_reader fields = tra_proto_read(event->annotations);
    const char *rest = fields.at;
    for (tra_argument argument;
         tra_perfetto_next_annotation(self, event->sequence, &fields, &argument) &&
         argument.type == TRA_TYPE_TEXT;
         rest = fields.at) {
        if (tra_text_equals(argument.name, TRA_TEXT(OWN_FLAGS)))
            slice->span.flags |= flags_named(self, argument.text);
        else if (rest == event->annotations.data && self->latest_string &&
                 tra_text_equals(argument.name, TRA_TEXT(OWN_DETAIL)))
            slice->detail = self->latest_string;
        else
            break;
    }
    return (tra_text){rest, (size_t)(fields.end - rest)};
}

static void begin(perfetto_decoder *self, perfetto_event *event)
{
    const perfetto_packet *packet = event->packet;
    uint32_t name =
        event->name ? event->name : tra_trace_intern(self->trace, TRA_TEXT("(unnamed)"));
    /* The rest is set below and on its stack. Clearing it all would be slow, as for a packet. */
    perfetto_slice slice;
    slice.span = (tra_span){.start = event->time,
                            .end = event->time,
                            .name = name,
                            .category = event->category,
                            .kind = TRA_KIND_REGION,
                            .flags = event->type == TYPE_INSTANT ? TRA_FLAG_INSTANT : 0,
                            .role = tra_pytorch_role(tra_trace_name(self->trace, event->category),
                                                     tra_trace_name(self->trace, name))};
    slice.link = 0;
    slice.detail = 0;
    slice.last_child = TRA_EMPTY_EXTENT;
    if (self->writer != PERFETTO_FOREIGN && event->annotations.data)
        event->annotations = read_own_annotations(self, event, &slice);
    if (self->writer == PERFETTO_OWN) {
        slice.span.kind = packet->own_kind < TRA_KIND_SAMPLE ? packet->own_kind : TRA_KIND_REGION;
        slice.span.flags |= packet->is_own_instant ? TRA_FLAG_INSTANT : 0;
        slice.link =
            tra_wants(self->decoding, TRA_WANT_LINKS) ? tra_max((int64_t)packet->own_link, 0) : 0;
    }
    if (self->writer == PERFETTO_OWN || !tra_perfetto_read_rocm_slice(self, event, &slice)) {
        if (self->writer == PERFETTO_OWN_1_0)
            tra_perfetto_restore_kind(self, event, &slice.span);
        slice.span.track = tra_perfetto_track_of(self, event->descriptor);
        add_arguments(self, event, event->annotations);
    }
    if (self->trace->failed)
        return;
    slice.first_endpoint = self->trace->endpoints.count;
    if (!slice.link || self->writer == PERFETTO_OWN)
        tra_perfetto_add_endpoints(self, event, slice.span.track);
    slice.end_endpoint = self->trace->endpoints.count;
    tra_perfetto_begin_slice(self, event, &slice);
}

void tra_perfetto_read_event(perfetto_decoder *self, perfetto_sequence *sequence,
                             const perfetto_packet *packet, int64_t time)
{
    perfetto_event event = {.packet = packet, .sequence = sequence, .time = time};
    counter_values values = {.own = NAN};
    if (!split_event(self, &event, &values))
        return;
    if (TRA_UNLIKELY(event.type < TYPE_BEGIN || event.type > TYPE_COUNTER)) {
        PERFETTO_WARN(
            self, TRA_DIAGNOSTIC_BAD_EVENT,
            "an event is skipped: it is a legacy one, or else no slice, instant or counter");
        return;
    }
    self->decoding->has_events = true;
    self->latest_time = tra_max(self->latest_time, time);
    if (tra_wants(self->decoding, TRA_WANT_SAMPLES)) {
        if (event.type == TYPE_COUNTER)
            add_sample(self, &event, event.descriptor, values.own);
        if (values.has_extras)
            add_extra_samples(self, &event);
    }
    if (event.type == TYPE_COUNTER || !tra_wants(self->decoding, TRA_WANT_SPANS))
        return;
    self->arguments.size = 0;
    if (event.type == TYPE_END) {
        add_arguments(self, &event, event.annotations);
        tra_perfetto_end_slice(self, &event);
    } else {
        begin(self, &event);
    }
}
