#include "formats/rocprof/records.h"

#include <inttypes.h>

/* Of spans with equal times, the one that comes first here is the parent. */
enum {
    MARKER_DEPTH,
    CALL_DEPTH,
    ALLOCATION_DEPTH
};

const char *tra_rocprof_fault_of_times(int64_t start, int64_t end)
{
    if (TRA_LIKELY(start > 0 && end >= start))
        return NULL;
    if (start == TRA_NULL_INT || end == TRA_NULL_INT)
        return "a time that is missing or is no whole number";
    if (tra_gpu_time_is_lost(start, end))
        return "a time of 0, which was never recorded";
    return tra_times_are_usable(start, end) ? NULL : "an end before its start, or too far after";
}

static uint32_t TRA_PRINTF(2, 3) format_name(rocprof_records *self, const char *format, ...)
{
    self->scratch.size = 0;
    va_list values;
    va_start(values, format);
    tra_buffer_vformat(&self->scratch, format, values);
    va_end(values);
    self->decoding->trace->failed |= self->scratch.failed;
    return tra_trace_intern(self->decoding->trace, tra_buffer_text(&self->scratch));
}

uint32_t tra_rocprof_process(rocprof_records *self, tra_text program, int64_t pid, uint32_t host)
{
    tra_process process = tra_process_blank();
    program = program.size ? program : TRA_TEXT("process");
    process.pid = pid;
    process.host = host;
    if (pid != TRA_NULL_INT)
        process.name = format_name(self, "%.*s %" PRId64, (int)program.size, program.data, pid);
    return tra_trace_find_process(self->decoding->trace, process);
}

void tra_rocprof_describe_gpu(rocprof_records *self, int64_t gpu, tra_text product)
{
    tra_trace *trace = self->decoding->trace;
    uint32_t key = product.size ? format_name(self, "GPU %" PRId64, gpu) : 0;
    if (key)
        tra_trace_push_metadata(trace, tra_trace_name(trace, key), product);
}

enum tra_kind tra_rocprof_kind_of_call(tra_text category, tra_text name)
{
    enum tra_kind kind = tra_gpu_kind(category, name);
    return TRA_KIND_BIT(kind) & TRA_GPU_KINDS ? TRA_KIND_SUMMARY : kind;
}

static uint32_t find_track(rocprof_records *self, const rocprof_record *record,
                           tra_thread_track which)
{
    tra_trace *trace = self->decoding->trace;
    const tra_span *span = &record->span;
    if (record->process == TRA_NONE)
        return TRA_NONE;
    bool is_work = tra_span_is_gpu_work(span);
    int64_t key[] = {record->scope, trace->processes.items[record->process].pid,
                     is_work ? (int64_t)span->kind : -1 - (int64_t)which, is_work ? record->gpu : 0,
                     record->lane};
    uint32_t known = tra_trace_find_track(trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    tra_track track = is_work ? tra_gpu_named_track(trace, span->kind, record->gpu, record->lane)
                              : tra_gpu_thread_track(trace, which, record->lane, TRA_NO_TEXT);
    track.process = record->process;
    return tra_trace_push_keyed_track(trace, track, TRA_KEY(key));
}

static int64_t link_of(const rocprof_records *self, const rocprof_record *record)
{
    if (!tra_wants(self->decoding, TRA_WANT_LINKS) || record->correlation <= 0 ||
        (record->span.kind == TRA_KIND_MARKER && self->has_hip_calls))
        return 0;
    return tra_gpu_link(record->correlation, record->scope);
}

static void push_span(rocprof_records *self, tra_span span, uint32_t track, int64_t link)
{
    tra_trace *trace = self->decoding->trace;
    span.track = track;
    if (self->arguments.size || self->arguments.failed)
        span.arguments = tra_arguments_store(trace, &self->arguments);
    if (TRA_UNLIKELY(tra_trace_name(trace, span.name).size == 0))
        span.name = tra_trace_intern(trace, TRA_TEXT("(unknown)"));
    tra_trace_push_span(trace, span, link);
}

static void add_counters(rocprof_records *self, rocprof_counted *kernel)
{
    kernel->is_added = true;
    for (uint32_t at = kernel->first; at != TRA_NONE; at = self->values.items[at].next) {
        const rocprof_value *value = &self->values.items[at];
        tra_argument counter =
            tra_real_argument(tra_trace_name(self->decoding->trace, value->name), value->sum);
        tra_arguments_add(&self->arguments, &counter);
    }
}

typedef struct counted_key {
    int64_t dispatch;
    uint32_t scope, name;
} counted_key;

static counted_key key_of(const rocprof_record *kernel)
{
    return (counted_key){kernel->dispatch, kernel->scope, kernel->span.name};
}

void tra_rocprof_add(rocprof_records *self, const rocprof_record *record)
{
    tra_span span = record->span;
    self->has_times = true;
    if (span.kind == TRA_KIND_KERNEL && self->counted.count) {
        counted_key key = key_of(record);
        uint32_t id = tra_pool_find(&self->counted_keys, TRA_KEY(key));
        if (id && id <= self->counted.count && !self->counted.items[id - 1].is_added)
            add_counters(self, &self->counted.items[id - 1]);
    } else if (span.kind == TRA_KIND_COPY && tra_wants(self->decoding, TRA_WANT_ARGUMENTS)) {
        tra_arguments_add_text(
            &self->arguments, "direction",
            tra_gpu_copy_direction(tra_trace_name(self->decoding->trace, span.name)));
    } else if (span.kind == TRA_KIND_REGION) {
        span.depth = CALL_DEPTH;
    } else if (span.kind == TRA_KIND_MARKER && span.start == span.end) {
        span.flags = TRA_FLAG_INSTANT;
    }
    tra_thread_track which =
        tra_span_is_gpu_work(&span)
            ? TRA_THREAD_CALLS
            : tra_gpu_thread_track_of(tra_trace_name(self->decoding->trace, span.category),
                                      span.kind);
    push_span(self, span, find_track(self, record, which),
              which == TRA_THREAD_CALLS ? link_of(self, record) : 0);
}

void tra_rocprof_add_allocation(rocprof_records *self, const rocprof_record *record)
{
    tra_span span = record->span;
    span.depth = ALLOCATION_DEPTH;
    self->has_times = true;
    if (record->gpu != TRA_NULL_INT && tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        tra_arguments_add_int(&self->arguments, "device", record->gpu);
    push_span(self, span,
              find_track(self, record,
                         record->lane == TRA_NULL_INT ? TRA_THREAD_ALLOCATIONS : TRA_THREAD_CALLS),
              0);
}

uint32_t tra_rocprof_find_counted(rocprof_records *self, const rocprof_record *kernel)
{
    tra_trace *trace = self->decoding->trace;
    counted_key key = key_of(kernel);
    uint32_t id = trace->failed ? 0 : tra_pool_add(&self->counted_keys, TRA_KEY(key));
    if (id > self->counted.count) {
        uint32_t arguments =
            tra_pool_add(&self->counted_arguments, tra_buffer_text(&self->arguments));
        trace->failed |= !arguments || self->arguments.failed ||
                         !TRA_PUSH(&self->counted, (rocprof_counted){*kernel, arguments, TRA_NONE,
                                                                     TRA_NONE, false});
    }
    self->arguments.size = 0;
    self->has_times |= kernel->span.end != 0;
    trace->failed |= id == 0;
    return trace->failed ? TRA_NONE : id - 1;
}

void tra_rocprof_count(rocprof_records *self, uint32_t kernel, uint32_t name, double value)
{
    if (kernel == TRA_NONE || !name || !tra_wants(self->decoding, TRA_WANT_ARGUMENTS))
        return;
    uint32_t at = tra_map_get(&self->value_of, tra_map_pair(kernel, name));
    if (at != TRA_NONE) {
        self->values.items[at].sum += value;
        return;
    }
    at = (uint32_t)self->values.count;
    if (at == TRA_NONE || !TRA_PUSH(&self->values, (rocprof_value){value, name, TRA_NONE}) ||
        !tra_map_put(&self->value_of, tra_map_pair(kernel, name), at)) {
        self->decoding->trace->failed = true;
        return;
    }
    rocprof_counted *counted = &self->counted.items[kernel];
    *(counted->first == TRA_NONE ? &counted->first : &self->values.items[counted->last].next) = at;
    counted->last = at;
}

/* Kernels with no times can stand at 0 only where that distorts nothing. */
static bool may_add_timeless(rocprof_records *self, const char *path)
{
    if (self->has_times)
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_NO_TIME, tra_in_file(path),
                 "skipped a kernel that has counters but no times, unlike the run's other events; "
                 "trace kernels too, or give the counters alone");
    else
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_COUNTERS_ONLY, tra_in_file(path),
                 "a kernel has counters but no times, so it is read as an instant at 0; for times, "
                 "add --kernel-trace and give the run's files together");
    return !self->has_times;
}

bool tra_rocprof_add_counted(rocprof_records *self, const char *path)
{
    for (int i = 0; i < TRA_BATCH_EVENTS && self->next_counted < self->counted.count; i++) {
        rocprof_counted *kernel = &self->counted.items[self->next_counted++];
        tra_span span = kernel->record.span;
        if (kernel->is_added || (span.end == 0 && !may_add_timeless(self, path)))
            continue;
        span.flags = span.end == 0 ? TRA_FLAG_INSTANT : 0;
        tra_buffer_add_text(&self->arguments,
                            tra_pool_text(&self->counted_arguments, kernel->arguments));
        add_counters(self, kernel);
        push_span(self, span, find_track(self, &kernel->record, TRA_THREAD_CALLS),
                  link_of(self, &kernel->record));
    }
    return self->next_counted == self->counted.count;
}

void tra_rocprof_records_release(rocprof_records *self)
{
    tra_buffer_free(&self->arguments);
    tra_buffer_free(&self->scratch);
    tra_pool_free(&self->counted_keys);
    tra_pool_free(&self->counted_arguments);
    tra_map_free(&self->value_of);
    free(self->counted.items);
    free(self->values.items);
}
