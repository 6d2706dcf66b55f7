/* What an RPD file says of its GPUs: their work (rocpd_op) and their sensors (rocpd_monitor). */
#include "formats/rocpd/rpd.h"

#include <inttypes.h>
#include <math.h>

enum {
    OP_START,
    OP_END,
    OP_GPU,
    OP_QUEUE,
    OP_DESCRIPTION,
    OP_TYPE,
    OP_ID
};

enum {
    COPY_SIZE = 1,
    COPY_WIDTH,
    COPY_HEIGHT,
    COPY_KIND
};

enum {
    MONITOR_START,
    MONITOR_END,
    MONITOR_VALUE,
    MONITOR_DEVICE,
    MONITOR_METRIC
};

static enum tra_kind kind_of(rocpd_decoder *self, const tra_span *span)
{
    if (!span->category)
        return span->name ? TRA_KIND_KERNEL : TRA_KIND_REGION;
    uint32_t kind = tra_map_get(&self->memo, span->category);
    if (kind == TRA_NONE) {
        kind = tra_gpu_op_kind(tra_trace_name(self->trace, span->category));
        tra_rocpd_remember(self, span->category, kind);
    }
    return (enum tra_kind)kind;
}

static uint32_t find_queue(rocpd_decoder *self, int64_t gpu, int64_t queue)
{
    rocpd_track_key key = tra_rocpd_track_key(self, gpu, queue, 0);
    uint32_t known = tra_trace_find_track(self->trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    tra_process process = tra_process_blank();
    process.name = gpu < 0 ? tra_trace_intern(self->trace, TRA_TEXT("markers"))
                           : tra_rocpd_format_name(self, "GPU %" PRId64, gpu);
    process.host = tra_rpd_node(self, "gpu_stride", gpu);
    tra_track track = tra_gpu_track(gpu < 0 ? TRA_NULL_INT : gpu);
    track.process = tra_trace_find_process(self->trace, process);
    track.tid = queue;
    track.is_overlay = gpu < 0;
    track.name = gpu < 0 || queue == TRA_NULL_INT
                     ? process.name
                     : tra_rocpd_format_name(self, "GPU %" PRId64 " queue %" PRId64, gpu, queue);
    return tra_trace_push_keyed_track(self->trace, track, TRA_KEY(key));
}

static int64_t call_of(rocpd_decoder *self, int64_t op)
{
    const int64_t *row = tra_rocpd_find(self, RPD_CALL_OF_OP, op);
    return row ? row[1] : TRA_NULL_INT;
}

/* The launch of a graph may have a placeholder row, which describes none of its kernels. */
static const int64_t *find_launch(rocpd_decoder *self, int64_t call)
{
    const int64_t *launch = tra_rocpd_find(self, RPD_LAUNCHES, call);
    tra_text name = launch ? tra_rocpd_find_text(self, ROCPD_STRINGS, launch[1], 1) : TRA_NO_TEXT;
    return tra_text_starts_with(name, TRA_TEXT("Graph Kernel")) ? NULL : launch;
}

static void add_kernel_arguments(rocpd_decoder *self, int64_t op, int64_t call)
{
    tra_buffer_add_text(
        &self->arguments,
        tra_db_index_arguments(tra_rocpd_index(self, RPD_LAUNCHES), find_launch(self, call)));
    const tra_db_index *counters = tra_rocpd_index(self, RPD_COUNTERS);
    for (const int64_t *row = tra_db_index_find(counters, op); row;
         row = tra_db_index_next(counters, row))
        tra_rocpd_count(self, tra_rocpd_name(self, row[1]), tra_db_index_real(row, 2));
}

static int64_t bytes_of(const int64_t *copy)
{
    int64_t area;
    if (copy[COPY_SIZE] <= 0 && copy[COPY_WIDTH] > 0 && copy[COPY_HEIGHT] > 0 &&
        !__builtin_mul_overflow(copy[COPY_WIDTH], copy[COPY_HEIGHT], &area))
        return area;
    return copy[COPY_SIZE];
}

static void add_copy_arguments(rocpd_decoder *self, const tra_span *span, int64_t call)
{
    static const char *const hip_kinds[] = {"HostToHost", "HostToDevice", "DeviceToHost",
                                            "DeviceToDevice"};
    bool has_direction =
        tra_rocpd_add_direction(self, tra_trace_name(self->trace, span->category)) ||
        tra_rocpd_add_direction(self, tra_trace_name(self->trace, span->name));
    const int64_t *copy = tra_rocpd_find(self, RPD_COPIES, call);
    if (!copy)
        return;
    if (!has_direction && (uint64_t)copy[COPY_KIND] < TRA_COUNT(hip_kinds))
        tra_rocpd_add_direction(self, tra_text_of(hip_kinds[copy[COPY_KIND]]));
    /* How a call's bytes were split among several ops is not recorded. */
    const tra_db_index *ops = tra_rocpd_index(self, RPD_OPS_OF_CALL);
    const int64_t *first = tra_db_index_find(ops, call);
    bool is_split = first && tra_db_index_next(ops, first);
    if (bytes_of(copy) >= 0)
        tra_arguments_add_int(&self->arguments, is_split ? "call_bytes" : "bytes", bytes_of(copy));
    tra_buffer_add_text(&self->arguments,
                        tra_db_index_arguments(tra_rocpd_index(self, RPD_COPIES), copy));
}

static void finish_op(rocpd_decoder *self, tra_span *span, int64_t op)
{
    bool wants_arguments = tra_rocpd_wants(self, TRA_WANT_ARGUMENTS);
    bool wants_link = tra_rocpd_wants(self, TRA_WANT_LINKS);
    bool is_nameless = !span->name && span->kind == TRA_KIND_KERNEL;
    int64_t call = wants_arguments || wants_link || is_nameless ? call_of(self, op) : TRA_NULL_INT;
    const int64_t *launch = is_nameless ? find_launch(self, call) : NULL;
    if (launch)
        span->name = tra_rocpd_name(self, launch[1]);
    if (!span->name)
        span->name = span->category;
    if (wants_arguments && span->kind == TRA_KIND_KERNEL)
        add_kernel_arguments(self, op, call);
    else if (wants_arguments && span->kind == TRA_KIND_COPY)
        add_copy_arguments(self, span, call);
    tra_rocpd_push_span(self, span, wants_link ? call : 0);
}

static void read_op(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_span span = {0};
    if (!tra_rocpd_read_times(self, cells + OP_START, &span))
        return;
    int64_t gpu = tra_db_int(cells[OP_GPU]);
    if (gpu == TRA_NULL_INT) {
        ROCPD_SKIP(self, "names no GPU");
        return;
    }
    span.name = tra_rocpd_name(self, tra_db_int(cells[OP_DESCRIPTION]));
    span.category = tra_rocpd_name(self, tra_db_int(cells[OP_TYPE]));
    /* rocm-trace-lite keeps its roctx ranges here. */
    span.kind = gpu < 0 ? TRA_KIND_MARKER : kind_of(self, &span);
    span.flags = gpu < 0 && span.start == span.end ? TRA_FLAG_INSTANT : 0;
    span.track = find_queue(self, gpu, tra_db_int(cells[OP_QUEUE]));
    finish_op(self, &span, tra_db_int(cells[OP_ID]));
}

static const rocpd_table ops = {
    {"rocpd_op",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), TRA_DB_NEEDS("gpuId"), {"queueId"},
                    TRA_DB_NEEDS("description_id"), {"opType_id"}, {"id"})},
    read_op};

const rocpd_content tra_rpd_ops = {.label = "GPU work",
                                   .kinds = TRA_GPU_KINDS | TRA_KIND_BIT(TRA_KIND_MARKER) |
                                            TRA_KIND_BIT(TRA_KIND_REGION),
                                   .can_slice = true,
                                   .tables = {&ops}};

/* The file has no units, but the tracer's own metrics are known. */
static tra_text unit_of(tra_text metric)
{
    static const char *const units[][2] = {
        {"sclk", "MHz"},    {"mclk", "MHz"},    {"power", "W"}, {"gpu_util", "%"},
        {"mem_util", "%"},  {"mm_util", "%"},   {"temp", "°C"}, {"temp_hotspot", "°C"},
        {"temp_mem", "°C"}, {"temp_edge", "°C"}};
    for (size_t i = 0; i < TRA_COUNT(units); i++)
        if (tra_text_equals(metric, tra_text_of(units[i][0])))
            return tra_text_of(units[i][1]);
    return TRA_NO_TEXT;
}

static uint32_t look_up_series(rocpd_decoder *self, tra_text metric, int64_t device)
{
    uint32_t name = tra_trace_intern(self->trace, metric);
    /* Any number that a device really has fits the key. */
    bool can_remember = (uint64_t)device <= UINT32_MAX;
    uint64_t key = tra_map_pair(name, (uint32_t)device);
    uint32_t series = can_remember ? tra_map_get(&self->memo, key) : TRA_NONE;
    if (TRA_LIKELY(series != TRA_NONE))
        return series;
    series = tra_trace_find_series(
        self->trace, (tra_series){.name = name,
                                  .unit = tra_trace_intern(self->trace, unit_of(metric)),
                                  .track = TRA_NONE,
                                  .device = device,
                                  .is_unmapped = true});
    if (can_remember)
        tra_rocpd_remember(self, (int64_t)key, series);
    return series;
}

/* Rows mostly go round the same series in the same order, which spares hashing their names. */
static uint32_t find_series(rocpd_decoder *self, tra_text metric, int64_t device)
{
    const tra_trace *trace = self->trace;
    uint32_t *next = &self->next_series[self->latest_series % ROCPD_PREDICTED_SERIES];
    if (*next >= trace->series.count || trace->series.items[*next].device != device ||
        !tra_text_equals(metric, tra_trace_name(trace, trace->series.items[*next].name)))
        *next = look_up_series(self, metric, device);
    return self->latest_series = *next;
}

static void read_monitor_row(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_sample sample = {.start = tra_db_int(cells[MONITOR_START]),
                         .end = tra_db_int(cells[MONITOR_END]),
                         .value = tra_db_real(cells[MONITOR_VALUE])};
    tra_text metric = tra_db_text(cells[MONITOR_METRIC]);
    /* The end is filled in when the value changes; without one, the row is a point. */
    if ((sample.end == 0 && sample.start > 0) || sample.end == TRA_NULL_INT)
        sample.end = sample.start;
    if (isnan(sample.value)) {
        ROCPD_SKIP(self, "has a value that is not a number");
    } else if (metric.size == 0) {
        ROCPD_SKIP(self, "names no metric");
    } else if (tra_rocpd_check_times(self, sample.start, sample.end)) {
        sample.series = find_series(self, metric, tra_db_int(cells[MONITOR_DEVICE]));
        tra_trace_push_sample(self->trace, sample);
    }
}

static const rocpd_table monitor = {
    {"rocpd_monitor",
     TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), {"end"}, {"value", TRA_DB_REAL, TRA_DB_REQUIRED},
                    {"deviceId"}, {"monitorType", TRA_DB_TEXT, TRA_DB_REQUIRED})},
    read_monitor_row};

const rocpd_content tra_rpd_monitor = {.label = "samples",
                                       .kinds = TRA_KIND_BIT(TRA_KIND_SAMPLE),
                                       .can_slice = true,
                                       .tables = {&monitor}};
