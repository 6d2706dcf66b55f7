/* What rocprofv3 and rocprofiler-systems mean by their categories, annotations and track names.
 *
 * GPU work leaves the track that it is drawn on, which may hold the kernels and copies of several
 * GPUs, for queues like those of a database.
 */
#include "base/number.h"
#include "base/text.h"
#include "formats/gpu_words.h"
#include "formats/perfetto/decoder.h"

/* What a category says of its events. */
enum meaning {
    NOT_YET_KNOWN,
    OTHER,
    CALL,
    MARKER,
    KERNEL,
    COPY,
};

enum {
    MOST_SCOPES = 1 << 16,
};

/* A GPU, by its own number or by one that counts the CPUs too. */
typedef struct agent {
    int64_t gpu, number;
} agent;

#define NO_AGENT ((agent){TRA_NULL_INT, TRA_NULL_INT})

/* What an event's annotations say beyond its arguments. */
typedef struct record {
    int64_t correlation, queue, stream;
    agent own, source, destination;
} record;

static enum meaning meaning_of(perfetto_decoder *self, uint32_t category)
{
    if (!TRA_EXTEND_AHEAD(&self->meanings, (size_t)category + 1)) {
        self->trace->failed = true;
        return OTHER;
    }
    uint8_t *known = &self->meanings.items[category];
    if (TRA_UNLIKELY(*known == NOT_YET_KNOWN)) {
        tra_text text = tra_trace_name(self->trace, category);
        enum tra_kind kind = tra_gpu_kind(text, TRA_NO_TEXT);
        *known = kind == TRA_KIND_KERNEL   ? KERNEL
                 : kind == TRA_KIND_COPY   ? COPY
                 : kind == TRA_KIND_MARKER ? MARKER
                 : tra_text_ends_with(text, TRA_TEXT("_api")) ||
                         tra_text_starts_with(text, TRA_TEXT("rocm_"))
                     ? CALL
                     : OTHER;
    }
    return *known;
}

/* "GPU-3", "Agent-5" or a bare 5. */
static agent agent_in(const tra_argument *value)
{
    if (value->type == TRA_TYPE_INT)
        return (agent){TRA_NULL_INT, value->integer};
    if (value->type != TRA_TYPE_TEXT || tra_text_starts_with(value->text, TRA_TEXT("CPU")))
        return NO_AGENT;
    int64_t number = tra_gpu_number_after(value->text, "-");
    return tra_text_starts_with(value->text, TRA_TEXT("GPU")) ? (agent){number, TRA_NULL_INT}
                                                              : (agent){TRA_NULL_INT, number};
}

/* rocprofiler-systems spells a size in three dimensions as "(256,1,1)". */
static bool add_dimensions(perfetto_decoder *self, const tra_argument *size)
{
    static const char *const names[][3] = {{"grid_x", "grid_y", "grid_z"},
                                           {"workgroup_x", "workgroup_y", "workgroup_z"}};
    bool is_workgroup = tra_text_equals(size->name, TRA_TEXT("workgroup_size"));
    tra_text rest = size->text;
    if (size->type != TRA_TYPE_TEXT ||
        (!is_workgroup && !tra_text_equals(size->name, TRA_TEXT("grid_size"))) ||
        !tra_text_take_prefix(&rest, TRA_TEXT("(")) || !tra_text_take_suffix(&rest, TRA_TEXT(")")))
        return false;
    int64_t values[3];
    for (size_t i = 0; i < 3; i++)
        if (!rest.data || !tra_parse_int(tra_text_take_until(&rest, ','), &values[i]))
            return false;
    for (size_t i = 0; i < 3; i++)
        tra_arguments_add_int(&self->arguments, names[is_workgroup][i], values[i]);
    return true;
}

static bool is_named(const tra_argument *argument, tra_text name)
{
    return tra_text_equals(argument->name, name);
}

static bool repeats_time(const tra_argument *argument)
{
    return is_named(argument, TRA_TEXT("begin_ns")) || is_named(argument, TRA_TEXT("end_ns")) ||
           is_named(argument, TRA_TEXT("delta_ns"));
}

static void read_of_work(perfetto_decoder *self, tra_argument *argument, record *read)
{
    bool is_int = argument->type == TRA_TYPE_INT;
    if (is_named(argument, TRA_TEXT("agent")) || is_named(argument, TRA_TEXT("node_id")))
        read->own = agent_in(argument);
    else if (is_named(argument, TRA_TEXT("src_agent")))
        read->source = agent_in(argument);
    else if (is_named(argument, TRA_TEXT("dst_agent")))
        read->destination = agent_in(argument);
    else if (is_int && is_named(argument, TRA_TEXT("queue")))
        read->queue = argument->integer;
    else if (is_int && argument->name.size == strlen("stream_id") &&
             tra_text_equals_any_case(argument->name, TRA_TEXT("stream_id")))
        read->stream = argument->integer;
    if (!tra_wants(self->decoding, TRA_WANT_ARGUMENTS) || add_dimensions(self, argument))
        return;
    const char *name = tra_gpu_argument_name(argument->name);
    if (name)
        argument->name = tra_text_of(name);
    tra_arguments_add(&self->arguments, argument);
}

static record read_annotations(perfetto_decoder *self, const perfetto_event *event, bool is_work)
{
    record read = {TRA_NULL_INT, TRA_NULL_INT, TRA_NULL_INT, NO_AGENT, NO_AGENT, NO_AGENT};
    bool wants_all = is_work || tra_wants(self->decoding, TRA_WANT_ARGUMENTS);
    if (!wants_all && !tra_wants(self->decoding, TRA_WANT_LINKS))
        return read;
    tra_proto_reader fields = tra_proto_read(event->annotations);
    for (tra_argument argument;
         (wants_all || read.correlation == TRA_NULL_INT) &&
         tra_perfetto_next_annotation(self, event->sequence, &fields, &argument);) {
        if (argument.type == TRA_TYPE_INT && is_named(&argument, TRA_TEXT("corr_id")))
            read.correlation = argument.integer;
        if (!wants_all || repeats_time(&argument))
            continue;
        if (is_work)
            read_of_work(self, &argument, &read);
        else
            tra_arguments_add(&self->arguments, &argument);
    }
    return read;
}

/* A flow's id is the correlation id mixed with a number of the process. */
static int64_t link_of(perfetto_decoder *self, const perfetto_event *event, int64_t correlation)
{
    if (!tra_wants(self->decoding, TRA_WANT_LINKS) || event->flow_count != 1 || correlation <= 0 ||
        !tra_gpu_leaves_room_for_scope(correlation))
        return 0;
    uint64_t mixed = event->flow ^ (uint64_t)correlation;
    uint32_t scope = tra_map_get(&self->link_scopes, mixed);
    if (scope == TRA_NONE && self->link_scopes.count == MOST_SCOPES)
        return 0;
    if (scope == TRA_NONE) {
        scope = (uint32_t)self->link_scopes.count;
        self->trace->failed |= !tra_map_put(&self->link_scopes, mixed, scope);
    }
    return tra_gpu_link(correlation, scope);
}

/* What the name of a kernel's track adds. Our own timelines start it with the GPU. */
static void read_track_name(perfetto_decoder *self, tra_text name, record *read)
{
    static const char *const gpu_labels[] = {"Dispatch [", "COMPUTE GPU [", "GPU "};
    static const char *const agent_labels[] = {"COMPUTE AGENT [", "COMPUTE Agent ["};
    static const char *const queue_labels[] = {"QUEUE [", "Queue ", "queue ", "of stream "};
    for (size_t i = 0; i < TRA_COUNT(gpu_labels) && read->own.gpu == TRA_NULL_INT; i++)
        read->own.gpu = tra_gpu_number_after(name, gpu_labels[i]);
    for (size_t i = 0; i < TRA_COUNT(agent_labels) && read->own.number == TRA_NULL_INT; i++)
        read->own.number = tra_gpu_number_after(name, agent_labels[i]);
    for (size_t i = 0; i < TRA_COUNT(queue_labels) && read->queue == TRA_NULL_INT; i++)
        read->queue = tra_gpu_number_after(name, queue_labels[i]);
    if (read->own.gpu >= 0 && read->own.gpu < TRA_NONE && read->own.number != TRA_NULL_INT)
        self->trace->failed |=
            !tra_map_put(&self->gpu_of_agent, (uint64_t)read->own.number, (uint32_t)read->own.gpu);
}

/* A copy is its source's, unless that is the host. */
static agent agent_of_copy(tra_text direction, const record *read)
{
    if (tra_text_equals(direction, TRA_TEXT("HostToHost")))
        return NO_AGENT;
    agent chosen =
        tra_text_equals(direction, TRA_TEXT("HostToDevice")) ? read->destination : read->source;
    return chosen.gpu == TRA_NULL_INT && chosen.number == TRA_NULL_INT ? read->own : chosen;
}

static int64_t gpu_of_agent(const perfetto_decoder *self, int64_t number)
{
    uint32_t gpu = tra_map_get(&self->gpu_of_agent, (uint64_t)number);
    return gpu != TRA_NONE ? gpu : self->gpu_of_agent.count ? TRA_NULL_INT : number;
}

static uint32_t find_queue(perfetto_decoder *self, const perfetto_event *event, enum tra_kind kind,
                           tra_text direction, record *read)
{
    tra_trace *trace = self->trace;
    /* What the annotations say decides the queue, given the track, so the rest is done once. */
    int64_t said[] = {event->descriptor, kind,        read->own.gpu,
                      read->own.number,  read->queue, read->stream};
    if (kind == TRA_KIND_COPY) {
        read->own = agent_of_copy(direction, read);
        said[2] = read->own.gpu;
        said[3] = read->own.number;
    }
    uint32_t id = tra_pool_add(&self->queue_keys, TRA_KEY(said));
    if (TRA_LIKELY(id && id <= self->track_of_key.count))
        return self->track_of_key.items[id - 1];
    read_track_name(self, tra_trace_name(trace, self->descriptors.items[event->descriptor].name),
                    read);
    perfetto_queue queue = {
        .descriptor = event->descriptor,
        .kind = kind,
        .agent = read->own.gpu == TRA_NULL_INT ? read->own.number : TRA_NULL_INT,
        .number =
            kind == TRA_KIND_COPY && read->stream != TRA_NULL_INT ? read->stream : read->queue};
    uint32_t process = tra_perfetto_process_of(self, event->descriptor);
    int64_t key[] = {process, kind, read->own.gpu, queue.agent, queue.number};
    queue.track = tra_trace_find_track(trace, TRA_KEY(key));
    if (queue.track == TRA_NONE) {
        tra_track track = tra_gpu_named_track(
            trace, kind,
            queue.agent == TRA_NULL_INT ? read->own.gpu : gpu_of_agent(self, queue.agent),
            queue.number);
        track.process = process;
        queue.track = tra_trace_push_keyed_track(trace, track, TRA_KEY(key));
        trace->failed |= !TRA_PUSH(&self->queues, queue);
    }
    trace->failed |= !id || !TRA_PUSH(&self->track_of_key, queue.track);
    return queue.track;
}

static void describe_work(perfetto_decoder *self, const perfetto_event *event, tra_span *span,
                          record *read)
{
    tra_trace *trace = self->trace;
    bool is_copy = span->kind == TRA_KIND_COPY;
    tra_text name = tra_trace_name(trace, span->name), direction = TRA_NO_TEXT;
    if (is_copy) {
        direction = tra_gpu_copy_direction(name);
        tra_argument known;
        if (tra_wants(self->decoding, TRA_WANT_ARGUMENTS) &&
            !tra_arguments_find(tra_buffer_text(&self->arguments), TRA_TEXT("direction"), &known))
            tra_arguments_add_text(&self->arguments, "direction", direction);
    } else if (tra_gpu_kernel_name(name).size != name.size) {
        span->name = tra_trace_intern(trace, tra_gpu_kernel_name(name));
    }
    uint32_t *category = &self->gpu_categories[is_copy];
    if (!*category)
        *category = tra_trace_intern(trace, is_copy ? TRA_TEXT(TRA_GPU_COPY_CATEGORY)
                                                    : TRA_TEXT(TRA_GPU_KERNEL_CATEGORY));
    span->category = *category;
    span->track = find_queue(self, event, span->kind, direction, read);
}

bool tra_perfetto_read_rocm_slice(perfetto_decoder *self, const perfetto_event *event,
                                  perfetto_slice *slice)
{
    enum meaning meaning = meaning_of(self, event->category);
    if (meaning == OTHER)
        return false;
    record read = read_annotations(self, event, meaning >= KERNEL);
    slice->link = link_of(self, event, read.correlation);
    slice->span.kind = meaning == KERNEL   ? TRA_KIND_KERNEL
                       : meaning == COPY   ? TRA_KIND_COPY
                       : meaning == MARKER ? TRA_KIND_MARKER
                                           : TRA_KIND_REGION;
    if (meaning >= KERNEL)
        describe_work(self, event, &slice->span, &read);
    else
        slice->span.track = tra_perfetto_track_of(self, event->descriptor);
    return true;
}

void tra_perfetto_name_rocm_series(perfetto_decoder *self, tra_series *series)
{
    static const char *const names[][2] = {
        {"GFX Busy [", "device_busy_gfx"},   {"UMC Busy [", "device_busy_umc"},
        {"MM Busy [", "device_busy_mm"},     {"Temperature [", "device_temp"},
        {"Current Power [", "device_power"}, {"Memory Usage [", "device_memory_usage"}};
    tra_text name = tra_trace_name(self->trace, series->name);
    if (!tra_text_take_prefix(&name, TRA_TEXT("GPU ")) ||
        !tra_text_ends_with(name, TRA_TEXT(" (S)")))
        return;
    series->device = tra_gpu_number_after(name, "[");
    for (size_t i = 0; i < TRA_COUNT(names); i++)
        if (tra_text_starts_with(name, tra_text_of(names[i][0])))
            series->name = tra_trace_intern(self->trace, tra_text_of(names[i][1]));
}

/* Every call has a correlation id, but only one that GPU work shares is a link. */
static void drop_idle_links(tra_trace *trace)
{
    tra_map of_work = {0};
    for (size_t i = 0; i < trace->links.count; i++)
        if (tra_span_is_gpu_work(&trace->spans.items[i]))
            trace->failed |= !tra_map_put(&of_work, (uint64_t)trace->links.items[i], 0);
    for (size_t i = 0; i < trace->links.count; i++)
        if (tra_map_get(&of_work, (uint64_t)trace->links.items[i]) == TRA_NONE)
            trace->links.items[i] = 0;
    tra_map_free(&of_work);
}

void tra_perfetto_settle_rocm(perfetto_decoder *self)
{
    tra_trace *trace = self->trace;
    bool has_agents = false;
    for (size_t i = 0; i < self->queues.count && !trace->failed; i++) {
        const perfetto_queue *queue = &self->queues.items[i];
        tra_track *track = &trace->tracks.items[queue->track];
        track->process = tra_perfetto_process_of(self, queue->descriptor);
        if (queue->agent == TRA_NULL_INT)
            continue;
        track->device = gpu_of_agent(self, queue->agent);
        track->name = tra_gpu_named_track(trace, queue->kind, track->device, queue->number).name;
        has_agents = true;
    }
    if (has_agents && self->gpu_of_agent.count == 0)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_AGENT_NUMBERS,
                 tra_in_file(self->decoding->file->name),
                 "GPUs go by their agent numbers, which count the CPUs too; for their own numbers, "
                 "run rocprofv3 with --agent-index type-relative");
    if (self->link_scopes.count && self->decoding->is_held && !trace->failed)
        drop_idle_links(trace);
}
