/* What the threads of an SDK database did: calls, roctx markers, sampled stacks, driver events,
 * allocations and graph launches. */
#include "formats/rocpd/sdk.h"

#include "base/number.h"

/* The columns of regions, allocations and graph launches. */
enum {
    CALL_START,
    CALL_END,
    CALL_PROCESS,
    CALL_THREAD,
    CALL_NAME,
    CALL_EVENT,
    CALL_AGENT,
    CALL_ARGUMENTS
};

enum {
    INSTANT_TIME,
    INSTANT_TRACK,
    INSTANT_EVENT
};

static const tra_db_argument allocation_arguments[] = {
    {"size", "bytes"}, {"level", "level"}, {"address", "address"}, {0}};

static const tra_db_argument graph_arguments[] = {
    {"graph_exec_id", "graph_exec_id"}, {"kernel_dispatch_count", "kernels"}, {0}};

static uint32_t find_thread(rocpd_decoder *self, int64_t process, int64_t thread,
                            tra_thread_track which)
{
    rocpd_track_key key = tra_rocpd_track_key(self, process, thread, which);
    uint32_t known = tra_trace_find_track(self->trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    const int64_t *row = tra_rocpd_find(self, SDK_THREADS, thread);
    tra_track track = tra_gpu_thread_track(self->trace, which, row ? row[1] : thread,
                                           tra_rocpd_find_text(self, SDK_THREADS, thread, 2));
    track.process = tra_sdk_process(self, process);
    return tra_trace_push_keyed_track(self->trace, track, TRA_KEY(key));
}

static void remember_links(rocpd_decoder *self, int which)
{
    const tra_db_index *events = tra_rocpd_index(self, which);
    for (size_t i = 0; i < events->count; i++)
        tra_rocpd_remember(self, tra_sdk_link_of(self, *tra_db_index_row(events, i)), true);
}

/* Every call has a stack id, but only one that GPU work shares is a link. */
static int64_t link_of_call(rocpd_decoder *self, int64_t event)
{
    if (self->memo.count == 0) {
        tra_rocpd_remember(self, 0, true);
        remember_links(self, SDK_KERNEL_EVENTS);
        remember_links(self, SDK_COPY_EVENTS);
        remember_links(self, SDK_WAIT_EVENTS);
    }
    int64_t link = tra_sdk_link_of(self, event);
    return tra_map_get(&self->memo, (uint64_t)link) == TRA_NONE ? 0 : link;
}

static void add_call_arguments(rocpd_decoder *self, int64_t event)
{
    const tra_db_index *arguments = tra_rocpd_index(self, SDK_ARGUMENTS);
    for (const int64_t *row = tra_db_index_find(arguments, event); row;
         row = tra_db_index_next(arguments, row)) {
        tra_argument argument = tra_text_argument(tra_db_index_text(arguments, row, 1),
                                                  tra_db_index_text(arguments, row, 2));
        if (!argument.name.size || !argument.text.data)
            continue;
        if (tra_parse_int(argument.text, &argument.integer))
            argument.type = TRA_TYPE_INT;
        tra_arguments_add(&self->arguments, &argument);
    }
}

static enum tra_kind kind_of(tra_text category, tra_text name)
{
    /* rocprofiler-systems repeats GPU work among the regions. */
    if (tra_text_equals(category, TRA_TEXT("rocm_kernel_dispatch")) ||
        tra_text_equals(category, TRA_TEXT("rocm_memory_copy")) ||
        tra_text_equals(category, TRA_TEXT("rocm_memory_allocate")))
        return TRA_KIND_SUMMARY;
    return tra_gpu_kind(category, name) == TRA_KIND_MARKER ? TRA_KIND_MARKER : TRA_KIND_REGION;
}

/* Completes a span that has its times and name. */
static void add_call(rocpd_decoder *self, tra_span span, int64_t process, int64_t thread,
                     int64_t event)
{
    tra_trace *trace = self->trace;
    const tra_db_index *events = tra_rocpd_index(self, SDK_EVENTS);
    const int64_t *row = tra_db_index_find(events, event);
    if (row)
        span.category = tra_rocpd_name(self, row[SDK_EVENT_CATEGORY]);
    else
        tra_rocpd_warn_of_dangling(self, SDK_EVENTS, event);
    span.kind = kind_of(tra_trace_name(trace, span.category), tra_trace_name(trace, span.name));
    /* Of a marker and a call with equal times, the marker is the parent. */
    span.depth = span.kind != TRA_KIND_MARKER;
    tra_text message = tra_db_index_text(events, row, SDK_EVENT_MESSAGE);
    if (span.kind == TRA_KIND_MARKER && message.size)
        span.name = tra_trace_intern(trace, message);
    else if (span.kind == TRA_KIND_SUMMARY)
        span.name = tra_trace_intern(trace, tra_gpu_kernel_name(tra_trace_name(trace, span.name)));
    tra_thread_track which =
        tra_gpu_thread_track_of(tra_trace_name(trace, span.category), span.kind);
    /* The instant that goes with a sampled frame only names its lane. */
    if (which >= TRA_THREAD_TIMER_SAMPLES && (span.flags & TRA_FLAG_INSTANT))
        return;
    span.track = find_thread(self, process, thread, which);
    if (tra_rocpd_wants(self, TRA_WANT_ARGUMENTS)) {
        add_call_arguments(self, event);
        const int64_t *value =
            which == TRA_THREAD_DRIVER_EVENTS ? tra_rocpd_find(self, SDK_VALUES, event) : NULL;
        if (value)
            tra_rocpd_count(self, tra_trace_intern(trace, TRA_TEXT("value")),
                            tra_db_index_real(value, 2));
    }
    /* Where calls were not traced, GPU work has the stack id of its marker. */
    bool may_launch = which == TRA_THREAD_CALLS && tra_rocpd_wants(self, TRA_WANT_LINKS);
    tra_rocpd_push_span(self, &span, may_launch ? link_of_call(self, event) : 0);
}

static void read_region(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {0};
    if (!tra_rocpd_read_times(self, cells + CALL_START, &span))
        return;
    span.name = tra_rocpd_name(self, tra_db_int(cells[CALL_NAME]));
    add_call(self, span, tra_db_int(cells[CALL_PROCESS]), tra_db_int(cells[CALL_THREAD]),
             tra_db_int(cells[CALL_EVENT]));
}

/* A row of rocpd_sample is the time of a metric's values if it has any, and else a mark. */
static void read_instant(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    int64_t event = tra_db_int(cells[INSTANT_EVENT]), time = tra_db_int(cells[INSTANT_TIME]);
    if (tra_rocpd_find(self, SDK_VALUES, event) || !tra_rocpd_check_times(self, time, time))
        return;
    const int64_t *track = tra_rocpd_find(self, SDK_TRACKS, tra_db_int(cells[INSTANT_TRACK]));
    if (!track) {
        ROCPD_SKIP(self, "is on no known track");
        return;
    }
    tra_span span = {.start = time,
                     .end = time,
                     .name = tra_rocpd_name(self, track[1]),
                     .flags = TRA_FLAG_INSTANT};
    add_call(self, span, track[2], track[3], event);
}

/* Completes a span of a row that concerns an agent. */
static void add_request(rocpd_decoder *self, tra_span span, sqlite3_value **cells,
                        tra_thread_track which)
{
    span.track =
        find_thread(self, tra_db_int(cells[CALL_PROCESS]), tra_db_int(cells[CALL_THREAD]), which);
    if (tra_rocpd_wants(self, TRA_WANT_ARGUMENTS)) {
        tra_db_pack_arguments(&self->arguments, self->rows.query->arguments,
                              cells + CALL_ARGUMENTS);
        int64_t gpu = tra_sdk_gpu_of(self, tra_db_int(cells[CALL_AGENT]));
        if (gpu != TRA_NULL_INT)
            tra_arguments_add_int(&self->arguments, "device", gpu);
    }
    tra_rocpd_push_span(self, &span, 0);
}

static void read_allocation(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {.kind = TRA_KIND_REGION, .depth = 2};
    if (!tra_rocpd_read_times(self, cells + CALL_START, &span))
        return;
    const int64_t *event = tra_rocpd_find(self, SDK_EVENTS, tra_db_int(cells[CALL_EVENT]));
    tra_text category = event
                            ? tra_rocpd_find_text(self, ROCPD_STRINGS, event[SDK_EVENT_CATEGORY], 1)
                            : TRA_NO_TEXT;
    span.name = tra_trace_intern(self->trace, tra_db_text(cells[CALL_NAME]));
    span.category = tra_trace_intern(self->trace, tra_gpu_mentions(category, "scratch")
                                                      ? TRA_TEXT(TRA_GPU_SCRATCH_CATEGORY)
                                                      : TRA_TEXT(TRA_GPU_ALLOCATION_CATEGORY));
    add_request(self, span, cells, TRA_THREAD_CALLS);
}

/* It repeats the time of the call that made it. */
static void read_graph_launch(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {.kind = TRA_KIND_SUMMARY,
                     .name = tra_trace_intern(self->trace, TRA_TEXT("graph launch")),
                     .category = tra_trace_intern(self->trace, TRA_TEXT("HIP_GRAPH"))};
    if (tra_rocpd_read_times(self, cells + CALL_START, &span))
        add_request(self, span, cells, TRA_THREAD_REPEATED_WORK);
}

static const rocpd_table regions = {
    {"rocpd_region", TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, {"tid"},
                                    TRA_DB_NEEDS("name_id"), {"event_id"})},
    read_region};

static const rocpd_table instants = {
    {"rocpd_sample",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("timestamp"), TRA_DB_NEEDS("track_id"), {"event_id"})},
    read_instant};

static const rocpd_table allocations = {
    {"rocpd_memory_allocate",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, {"tid"},
                    {"type", TRA_DB_TEXT}, {"event_id"}, {"agent_id"}),
     allocation_arguments},
    read_allocation};

static const rocpd_table graph_launches = {
    {"rocpd_graph_launch",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, {"tid"}, {"name_id"},
                    {"event_id"}, {"agent_id"}),
     graph_arguments},
    read_graph_launch};

const rocpd_content tra_sdk_threads = {
    .label = "host threads",
    .kinds = TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_MARKER) |
             TRA_KIND_BIT(TRA_KIND_SUMMARY),
    .tables = {&regions, &instants, &allocations, &graph_launches}};
