#include "fixtures.h"

#include "model/arguments.h"
#include "read/input.h"
#include "support/random.h"

#include <unistd.h>

tra_trace *new_trace(const char *name)
{
    tra_trace *trace;
    ASSERT_OK(tra_trace_new(name, &trace));
    return keep_trace(trace);
}

int32_t add_track(tra_trace *trace, int32_t type, const char *name)
{
    int32_t track;
    ASSERT_OK(tra_trace_add_track(trace, type, name, "app", NULL, TRA_NULL_INT, &track));
    return track;
}

void add_linked(tra_trace *trace, int32_t track, int32_t kind, const char *name, int64_t start,
                int64_t end, int64_t link)
{
    tra_error *error =
        tra_trace_add_span(trace, track, kind, name, NULL, NULL, start, end, 0, link);
    if (error)
        ck_abort_msg("%s", tra_error_message(error));
}

tra_span *add_span(tra_trace *trace, int32_t track, const char *name, int64_t start, int64_t end)
{
    add_linked(trace, track, TRA_KIND_REGION, name, start, end, TRA_NULL_INT);
    return &TRA_LAST(&trace->spans);
}

tra_trace *random_trace(uint64_t seed)
{
    tra_trace *trace = new_trace("random");
    add_track(trace, TRA_TRACK_STACK, "exact");
    add_track(trace, TRA_TRACK_STACK, "rounded");
    add_track(trace, TRA_TRACK_QUEUE, "queue");
    trace->tracks.items[1].slack_ns = 1;
    int64_t horizon = 5 + random_below(&seed, 100), count = 1 + random_below(&seed, 120);
    for (int i = 0; i < count; i++) {
        int64_t start = random_below(&seed, horizon);
        int64_t length = random_below(&seed, random_below(&seed, 2) ? 4 : horizon);
        add_span(trace, (int32_t)random_below(&seed, 3), printed("s%d", i), start, start + length);
    }
    return trace;
}

static void add_typed_arguments(tra_trace *trace)
{
    tra_buffer list = {0};
    tra_arguments_add_int(&list, "count", -3);
    tra_arguments_add_real(&list, "ratio", 0.5);
    tra_arguments_add_text(&list, "path", TRA_TEXT("a\"b"));
    tra_arguments_add(&list, &(tra_argument){TRA_TEXT("hit"), TRA_TYPE_BOOL, .integer = 1});
    tra_arguments_add(
        &list, &(tra_argument){TRA_TEXT("grid"), TRA_TYPE_JSON, .text = TRA_TEXT("[null,2]")});
    TRA_LAST(&trace->spans).arguments = tra_arguments_store(trace, &list);
    tra_buffer_free(&list);
}

static void add_metrics(tra_trace *trace, int32_t thread)
{
    int32_t power, faults, misses;
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "power", "W", 2, &power));
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_COUNTER, "faults", NULL, 7, &faults));
    ASSERT_OK(
        tra_trace_add_metric(trace, TRA_METRIC_CUMULATIVE, "misses", NULL, TRA_NULL_INT, &misses));
    trace->series.items[faults].is_unmapped = true;
    trace->series.items[misses].track = (uint32_t)thread;
    ASSERT_OK(tra_trace_add_sample(trace, power, 10, 50, 0.1));
    ASSERT_OK(tra_trace_add_sample(trace, power, 50, 50, -250));
    ASSERT_OK(tra_trace_add_sample(trace, faults, 20, 20, 4));
    ASSERT_OK(tra_trace_add_sample(trace, misses, 30, 30, 1e18));
}

tra_trace *varied_trace(void)
{
    tra_trace *trace = new_trace("varied");
    int32_t thread = add_track(trace, TRA_TRACK_STACK, "main"), stream;
    int32_t overlay = add_track(trace, TRA_TRACK_STACK, "headers");
    ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "stream", "GPU 2", "node1", 2, &stream));
    trace->files.items[0].origin_ns = 1700000000123456789;
    trace->tracks.items[thread].tid = 77;
    trace->tracks.items[overlay].is_overlay = true;
    trace->tracks.items[overlay].parent = (uint32_t)thread;
    trace->tracks.items[stream].is_parallel = true;
    ASSERT_OK(tra_trace_add_span(trace, thread, TRA_KIND_REGION, "run", "cpu", "vector<int>", 0,
                                 1001, TRA_FLAG_UNCLOSED, TRA_NULL_INT));
    add_typed_arguments(trace);
    add_linked(trace, thread, TRA_KIND_REGION, "launch", 10, 20, 9);
    ASSERT_OK(tra_trace_add_span(trace, thread, TRA_KIND_MARKER, "mark", NULL, NULL, 30, 30,
                                 TRA_FLAG_INSTANT, TRA_NULL_INT));
    add_span(trace, overlay, "a.h", 5, 15);
    add_linked(trace, stream, TRA_KIND_KERNEL, "gemm", 25, 60, 9);
    add_linked(trace, stream, TRA_KIND_COPY, "copy", 40, 70, 9);
    add_metrics(trace, thread);
    return trace;
}

const char *name_of(const tra_trace *trace, uint32_t id)
{
    return id ? tra_trace_name(trace, id).data : "-";
}

const char *convert(tra_input *input, const tra_options *options, const char *name)
{
    const char *path = scratch_path(name);
    ASSERT_OK(tra_input_write_timeline(input, options, path));
    return path;
}

typedef struct attempt {
    tra_input *input;
    const tra_options *options;
    const char *path;
    tra_text expected;
} attempt;

static tra_error *attempt_timeline(void *context)
{
    const attempt *self = context;
    tra_error *error = tra_input_write_timeline(self->input, self->options, self->path);
    allow_allocations();
    char *bytes = calloc(1, self->expected.size + 4);
    FILE *file = fopen(self->path, "r+b");
    ck_assert(bytes && file);
    tra_text got = {bytes, fread(bytes, 1, self->expected.size + 4, file)};
    bool is_right = tra_text_equals(got, error ? TRA_TEXT("old") : self->expected);
    free(bytes);
    rewind(file);
    ck_assert(is_right && ftruncate(fileno(file), 0) == 0 && fputs("old", file) >= 0);
    fclose(file);
    /* The warnings stay on the input, where they would count as a leak. */
    tra_diagnostics_free(&self->input->diagnostics);
    return error;
}

void fail_each_allocation_of_timeline(tra_input *input, const tra_options *options,
                                      const char *name)
{
    attempt self = {input, options, convert(input, options, name)};
    self.expected.data = read_file(self.path, &self.expected.size);
    write_text(name, "old");
    tra_diagnostics_free(&input->diagnostics);
    fail_each_allocation(attempt_timeline, &self);
}

tra_trace *load(tra_input *input, const tra_options *options)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input, options, &trace));
    return keep_trace(trace);
}
