/* The kernels, copies and waits of an SDK database. */
#include "formats/rocpd/sdk.h"

enum {
    KERNEL_START,
    KERNEL_END,
    KERNEL_PROCESS,
    KERNEL_AGENT,
    KERNEL_QUEUE,
    KERNEL_SYMBOL,
    KERNEL_REGION,
    KERNEL_EVENT,
    KERNEL_ARGUMENTS
};

enum {
    COPY_START,
    COPY_END,
    COPY_PROCESS,
    COPY_SOURCE,
    COPY_DESTINATION,
    COPY_STREAM,
    COPY_NAME,
    COPY_EVENT,
    COPY_ARGUMENTS
};

enum {
    WAIT_START,
    WAIT_END,
    WAIT_PROCESS,
    WAIT_AGENT,
    WAIT_QUEUE,
    WAIT_NAME,
    WAIT_EVENT,
    WAIT_ARGUMENTS
};

static const tra_db_argument kernel_arguments[] = {{"grid_size_x", "grid_x"},
                                                   {"grid_size_y", "grid_y"},
                                                   {"grid_size_z", "grid_z"},
                                                   {"workgroup_size_x", "workgroup_x"},
                                                   {"workgroup_size_y", "workgroup_y"},
                                                   {"workgroup_size_z", "workgroup_z"},
                                                   {"group_segment_size", "group_segment_size"},
                                                   {"private_segment_size", "private_segment_size"},
                                                   {"stream_id", "stream"},
                                                   {"graph_exec_id", "graph_exec_id"},
                                                   {"graph_node_id", "graph_node_id"},
                                                   {0}};

static const tra_db_argument copy_arguments[] = {{"size", "bytes"},
                                                 {"stream_id", "stream"},
                                                 {"graph_exec_id", "graph_exec_id"},
                                                 {"graph_node_id", "graph_node_id"},
                                                 {0}};

static const tra_db_argument wait_arguments[] = {{"stream_id", "stream"}, {0}};

static uint32_t find_queue(rocpd_decoder *self, int64_t process, int64_t gpu, enum tra_kind kind,
                           int64_t number)
{
    rocpd_track_key key = tra_rocpd_track_key(self, process, gpu, number);
    uint32_t known = tra_trace_find_track(self->trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    tra_track track = tra_gpu_named_track(self->trace, kind, gpu, number);
    track.process = tra_sdk_process(self, process);
    return tra_trace_push_keyed_track(self->trace, track, TRA_KEY(key));
}

static uint32_t name_of_symbol(rocpd_decoder *self, int64_t symbol)
{
    uint32_t name = tra_map_get(&self->memo, (uint64_t)symbol);
    if (TRA_LIKELY(name != TRA_NONE))
        return name;
    tra_text text = tra_rocpd_find_text(self, SDK_SYMBOLS, symbol, 1);
    if (!text.size)
        text = tra_rocpd_find_text(self, SDK_SYMBOLS, symbol, 2);
    if (!text.size) {
        tra_rocpd_warn_of_dangling(self, SDK_SYMBOLS, symbol);
        return 0;
    }
    name = tra_trace_intern(self->trace, tra_gpu_kernel_name(text));
    tra_rocpd_remember(self, symbol, name);
    return name;
}

static void add_kernel_arguments(rocpd_decoder *self, sqlite3_value **cells)
{
    tra_db_pack_arguments(&self->arguments, kernel_arguments, cells + KERNEL_ARGUMENTS);
    const tra_db_index *symbols = tra_rocpd_index(self, SDK_SYMBOLS);
    const int64_t *symbol = tra_db_index_find(symbols, tra_db_int(cells[KERNEL_SYMBOL]));
    tra_buffer_add_text(&self->arguments, tra_db_index_arguments(symbols, symbol));
    const tra_db_index *values = tra_rocpd_index(self, SDK_VALUES);
    for (const int64_t *row = tra_db_index_find(values, tra_db_int(cells[KERNEL_EVENT])); row;
         row = tra_db_index_next(values, row)) {
        tra_text counter = tra_rocpd_find_text(self, SDK_METRICS, row[1], SDK_METRIC_NAME);
        if (!counter.data)
            tra_rocpd_warn_of_dangling(self, SDK_METRICS, row[1]);
        tra_rocpd_count(self, tra_trace_intern(self->trace, counter), tra_db_index_real(row, 2));
    }
}

static int64_t link_of(rocpd_decoder *self, sqlite3_value *event)
{
    return tra_rocpd_wants(self, TRA_WANT_LINKS) ? tra_sdk_link_of(self, tra_db_int(event)) : 0;
}

/* When counters are streamed and kernels not traced, only its samples tell when a kernel ran. */
static bool place_untimed_kernel(rocpd_decoder *self, sqlite3_value **cells, tra_span *span)
{
    if (TRA_LIKELY(tra_db_int(cells[KERNEL_END]) != 0) || tra_db_int(cells[KERNEL_START]) != 0)
        return false;
    const int64_t *first = tra_rocpd_find(self, SDK_TIME_OF_EVENT, tra_db_int(cells[KERNEL_EVENT]));
    if (!first || first[1] <= 0)
        return false;
    span->start = span->end = first[1];
    span->flags = TRA_FLAG_INSTANT;
    tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_COUNTERS_ONLY,
             tra_in_file(self->decoding->file->name),
             "a kernel has counters but no times, so it is an instant at its first sample; trace "
             "with --kernel-trace to time it");
    return true;
}

static void read_kernel(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {.kind = TRA_KIND_KERNEL};
    if (!place_untimed_kernel(self, cells, &span) &&
        !tra_rocpd_read_times(self, cells + KERNEL_START, &span))
        return;
    int64_t gpu = tra_sdk_gpu_of(self, tra_db_int(cells[KERNEL_AGENT]));
    if (gpu == TRA_NULL_INT) {
        ROCPD_SKIP(self, "names no GPU");
        return;
    }
    span.track = find_queue(self, tra_db_int(cells[KERNEL_PROCESS]), gpu, TRA_KIND_KERNEL,
                            tra_db_int(cells[KERNEL_QUEUE]));
    span.name = name_of_symbol(self, tra_db_int(cells[KERNEL_SYMBOL]));
    span.category = tra_trace_intern(self->trace, TRA_TEXT(TRA_GPU_KERNEL_CATEGORY));
    if (tra_rocpd_wants(self, TRA_WANT_DETAILS))
        span.detail = tra_pool_import(&self->trace->texts, &self->trace->names,
                                      tra_rocpd_name(self, tra_db_int(cells[KERNEL_REGION])));
    if (tra_rocpd_wants(self, TRA_WANT_ARGUMENTS))
        add_kernel_arguments(self, cells);
    tra_rocpd_push_span(self, &span, link_of(self, cells[KERNEL_EVENT]));
}

static const rocpd_table kernels = {
    {"rocpd_kernel_dispatch",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, TRA_DB_NEEDS("agent_id"),
                    {"queue_id"}, TRA_DB_NEEDS("kernel_id"), {"region_name_id"}, {"event_id"}),
     kernel_arguments},
    read_kernel};

const rocpd_content tra_sdk_kernels = {.label = "kernels",
                                       .kinds = TRA_KIND_BIT(TRA_KIND_KERNEL),
                                       .can_slice = true,
                                       .tables = {&kernels}};

/* The GPU that ran every kernel of the stream, or TRA_NULL_INT. */
static int64_t gpu_of_stream(rocpd_decoder *self, int64_t stream)
{
    const tra_db_index *agents = tra_rocpd_index(self, SDK_AGENTS_OF_STREAM);
    const int64_t *first = tra_db_index_find(agents, stream);
    if (!first)
        return TRA_NULL_INT;
    uint32_t has_one = tra_map_get(&self->has_one_agent, (uint64_t)stream);
    if (has_one == TRA_NONE) {
        const int64_t *row = first;
        while (row && row[1] == first[1])
            row = tra_db_index_next(agents, row);
        has_one = !row;
        self->trace->failed |= !tra_map_put(&self->has_one_agent, (uint64_t)stream, has_one);
    }
    return has_one ? tra_sdk_gpu_of(self, first[1]) : TRA_NULL_INT;
}

static int64_t gpu_of_copy(rocpd_decoder *self, sqlite3_value **cells, tra_text name)
{
    int64_t gpu = tra_sdk_gpu_of(self, tra_db_int(cells[COPY_SOURCE]));
    if (gpu == TRA_NULL_INT)
        gpu = tra_sdk_gpu_of(self, tra_db_int(cells[COPY_DESTINATION]));
    /* Some versions of rocprofiler-systems store the destination as the source too. */
    if (gpu == TRA_NULL_INT && tra_gpu_mentions(name, "device"))
        gpu = gpu_of_stream(self, tra_db_int(cells[COPY_STREAM]));
    return gpu;
}

static void read_copy(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {.kind = TRA_KIND_COPY};
    if (!tra_rocpd_read_times(self, cells + COPY_START, &span))
        return;
    span.name = tra_rocpd_name(self, tra_db_int(cells[COPY_NAME]));
    span.category = tra_trace_intern(self->trace, TRA_TEXT(TRA_GPU_COPY_CATEGORY));
    tra_text name = tra_trace_name(self->trace, span.name);
    span.track = find_queue(self, tra_db_int(cells[COPY_PROCESS]), gpu_of_copy(self, cells, name),
                            TRA_KIND_COPY, tra_db_int(cells[COPY_STREAM]));
    if (tra_rocpd_wants(self, TRA_WANT_ARGUMENTS)) {
        tra_rocpd_add_direction(self, name);
        tra_db_pack_arguments(&self->arguments, copy_arguments, cells + COPY_ARGUMENTS);
    }
    tra_rocpd_push_span(self, &span, link_of(self, cells[COPY_EVENT]));
}

static const rocpd_table copies = {
    {"rocpd_memory_copy",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, {"src_agent_id"},
                    {"dst_agent_id"}, {"stream_id"}, TRA_DB_NEEDS("name_id"), {"event_id"}),
     copy_arguments},
    read_copy};

const rocpd_content tra_sdk_copies = {.label = "copies",
                                      .kinds = TRA_KIND_BIT(TRA_KIND_COPY),
                                      .can_slice = true,
                                      .tables = {&copies}};

/* A GPU's recording of a HIP event, or its wait for one, which is no work. */
static void read_wait(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {.kind = TRA_KIND_REGION};
    if (!tra_rocpd_read_times(self, cells + WAIT_START, &span))
        return;
    int64_t gpu = tra_sdk_gpu_of(self, tra_db_int(cells[WAIT_AGENT]));
    if (gpu == TRA_NULL_INT) {
        ROCPD_SKIP(self, "names no GPU");
        return;
    }
    span.track = find_queue(self, tra_db_int(cells[WAIT_PROCESS]), gpu, TRA_KIND_REGION,
                            tra_db_int(cells[WAIT_QUEUE]));
    span.name = tra_rocpd_name(self, tra_db_int(cells[WAIT_NAME]));
    span.category = tra_trace_intern(self->trace, TRA_TEXT("HIP_EVENT"));
    if (tra_rocpd_wants(self, TRA_WANT_ARGUMENTS))
        tra_db_pack_arguments(&self->arguments, wait_arguments, cells + WAIT_ARGUMENTS);
    tra_rocpd_push_span(self, &span, link_of(self, cells[WAIT_EVENT]));
}

static const rocpd_table waits = {
    {"rocpd_hip_event",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, TRA_DB_NEEDS("agent_id"),
                    {"queue_id"}, TRA_DB_NEEDS("name_id"), {"event_id"}),
     wait_arguments},
    read_wait};

const rocpd_content tra_sdk_waits = {.label = "HIP events",
                                     .kinds = TRA_KIND_BIT(TRA_KIND_REGION),
                                     .can_slice = true,
                                     .tables = {&waits}};
