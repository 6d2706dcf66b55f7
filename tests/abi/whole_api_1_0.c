/* A program written against release 1.0, using every function, constant and option of it.
 *
 * NEVER EDIT THIS FILE. If it stops compiling or passing, the library has broken its promise.
 */
#include <traceanalysis/traceanalysis.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void expect(int is_true, int line, const char *what)
{
    if (!is_true) {
        fprintf(stderr, "line %d: %s\n", line, what);
        exit(1);
    }
}

static void succeed(tra_error *error, int line)
{
    expect(!error, line, error ? tra_error_message(error) : "");
}

static int is(const char *text, const char *want)
{
    return text && strcmp(text, want) == 0;
}

#define EXPECT(condition) expect((condition) != 0, __LINE__, #condition)
#define OK(call) succeed(call, __LINE__)

static const char clang_trace[] =
    "{\"traceEvents\":["
    "{\"ph\":\"X\",\"ts\":1,\"dur\":5,\"name\":\"InstantiateClass\",\"args\":{\"detail\":\"A<int>"
    "\"}},"
    "{\"ph\":\"X\",\"ts\":0,\"dur\":8,\"name\":\"Frontend\"},"
    "{\"ph\":\"X\",\"ts\":0,\"dur\":9,\"name\":\"ExecuteCompiler\"}],\"beginningOfTime\":7}";
static const char ninja_log[] = "# ninja log v5\n0\t6000\t0\ta.o\t1\n6000\t7000\t0\tapp\t2\n";

/* Whether the constants count up from `first`, as they did in 1.0. */
static int count_up(int first, const int *constants, size_t size)
{
    for (size_t i = 0; i < size / sizeof *constants; i++)
        if (constants[i] != first + (int)i)
            return 0;
    return 1;
}

#define COUNT_UP(first, ...)                                                                       \
    EXPECT(count_up(first, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__})))

static void use_constants(void)
{
    EXPECT(TRA_VERSION_MAJOR == 1 && TRA_VERSION_MINOR + TRA_VERSION_PATCH >= 0);
    EXPECT(strncmp(tra_version_string(), "1.", 2) == 0 && TRA_NULL_INT < -INT64_MAX);
    COUNT_UP(0, TRA_TYPE_NULL, TRA_TYPE_INT, TRA_TYPE_REAL, TRA_TYPE_TEXT, TRA_TYPE_BOOL,
             TRA_TYPE_JSON);
    COUNT_UP(0, TRA_OK, TRA_ERROR_MEMORY, TRA_ERROR_ARGUMENT, TRA_ERROR_NOT_FOUND, TRA_ERROR_IO,
             TRA_ERROR_FORMAT, TRA_ERROR_DAMAGED, TRA_ERROR_LIMIT, TRA_ERROR_CANCELLED,
             TRA_ERROR_UNSUPPORTED, TRA_ERROR_NO_DATA);
    COUNT_UP(1, TRA_DIAGNOSTIC_TRUNCATED, TRA_DIAGNOSTIC_DAMAGED, TRA_DIAGNOSTIC_BAD_EVENT,
             TRA_DIAGNOSTIC_UNREADABLE_FILE, TRA_DIAGNOSTIC_SKIPPED_FILE, TRA_DIAGNOSTIC_EMPTY,
             TRA_DIAGNOSTIC_UNCLOSED, TRA_DIAGNOSTIC_ORPHAN_END, TRA_DIAGNOSTIC_MISMATCHED,
             TRA_DIAGNOSTIC_OVERLAP, TRA_DIAGNOSTIC_AMBIGUOUS, TRA_DIAGNOSTIC_ASSUMED,
             TRA_DIAGNOSTIC_NEWER_VERSION, TRA_DIAGNOSTIC_MAYBE_CUT, TRA_DIAGNOSTIC_RUNS,
             TRA_DIAGNOSTIC_MISSING_METRIC, TRA_DIAGNOSTIC_DEVICE_MAP, TRA_DIAGNOSTIC_APPROXIMATE,
             TRA_DIAGNOSTIC_UNAVAILABLE, TRA_DIAGNOSTIC_NO_MATCH, TRA_DIAGNOSTIC_OVERFLOW,
             TRA_DIAGNOSTIC_OUTPUT_ADJUSTED, TRA_DIAGNOSTIC_OUTPUT_REDUCED);
    COUNT_UP(0, TRA_KIND_REGION, TRA_KIND_MARKER, TRA_KIND_KERNEL, TRA_KIND_COPY, TRA_KIND_COMMAND,
             TRA_KIND_SUMMARY, TRA_KIND_SAMPLE);
    COUNT_UP(1, TRA_FLAG_INSTANT, TRA_FLAG_OVERLAPS, TRA_FLAG_UNCLOSED - 1, TRA_FLAG_MISMATCHED - 4,
             TRA_FLAG_AMBIGUOUS - 11);
    COUNT_UP(0, TRA_TRACK_STACK, TRA_TRACK_QUEUE);
    COUNT_UP(0, TRA_METRIC_GAUGE, TRA_METRIC_COUNTER, TRA_METRIC_CUMULATIVE);
    COUNT_UP(0, TRA_FRAME_MEMBER, TRA_FRAME_OWNER, TRA_FRAME_SEPARATE);
}

static void use_options(void)
{
    static const char *const settings[][3] = {
        {TRA_OPTION_THREADS, "threads", "0"},
        {TRA_OPTION_STRICT, "strict", "true"},
        {TRA_OPTION_FILES, "files", "a*"},
        {TRA_OPTION_NESTING, "nesting", "true"},
        {TRA_OPTION_ARGUMENTS, "arguments", "true"},
        {TRA_OPTION_MAX_DEPTH, "max-depth", "64"},
        {TRA_OPTION_MAX_STRING, "max-string", "4096"},
        {TRA_OPTION_SCANNER, "scanner", "portable"},
        {TRA_OPTION_RUN, "run", "all"},
        {TRA_OPTION_CLOCK_PERIOD, "clock-period", "2ns"},
        {TRA_OPTION_QUEUE_TRACK, "queue-track", "a*"},
        {TRA_OPTION_STACK_TRACK, "stack-track", "a*"},
        {TRA_OPTION_OTF2_ERROR_HOOK, "otf2-error-hook", "true"},
        {TRA_OPTION_NAME, "name", "a*"},
        {TRA_OPTION_TEMPLATES, "templates", "true"},
        {TRA_OPTION_KIND, "kind", "kernel"},
        {TRA_OPTION_CATEGORY, "category", "a*"},
        {TRA_OPTION_TRACK, "track", "a*"},
        {TRA_OPTION_MIN_DURATION, "min-duration", "5ms"},
        {TRA_OPTION_FROM, "from", "1s"},
        {TRA_OPTION_TO, "to", "2s"},
        {TRA_OPTION_WITHIN, "within", "a*"},
        {TRA_OPTION_TABLE, "table", "samples"},
        {TRA_OPTION_COLUMN, "column", "name"},
        {TRA_OPTION_TOP, "top", "5"},
        {TRA_OPTION_SORT, "sort", "count"},
        {TRA_OPTION_BY, "by", "name,stack"},
        {TRA_OPTION_PERCENTILES, "percentiles", "true"},
        {TRA_OPTION_ACROSS, "across", "process"},
        {TRA_OPTION_MERGEABLE, "mergeable", "true"},
        {TRA_OPTION_MEASURE, "measure", "self"},
        {TRA_OPTION_FAIL_ABOVE, "fail-above", "5%"},
        {TRA_OPTION_EXPLAIN, "explain", "a*"},
        {TRA_OPTION_METRIC, "metric", "pcc:counter"},
        {TRA_OPTION_PLOTS, "plots", "plots.json"},
        {TRA_OPTION_SKEW, "skew", "-3us"},
        {TRA_OPTION_DEVICE_MAP, "device-map", "2=0"},
        {TRA_OPTION_WEIGHTING, "weighting", "samples"},
        {TRA_OPTION_FORMAT, "format", "csv"},
        {TRA_OPTION_WIDTH, "width", "80"},
        {TRA_OPTION_TIMELINE, "timeline", "folded"},
        {TRA_OPTION_INCLUDE_LINKING, "include-linking", "true"},
    };
    tra_options *options;
    OK(tra_options_new(&options));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        EXPECT(is(settings[i][0], settings[i][1]));
        OK(tra_options_set(options, settings[i][0], settings[i][2]));
    }
    OK(tra_options_set_int(options, TRA_OPTION_TOP, 3));
    tra_options_free(options);
}

static tra_options *options_with(const char *name, const char *value)
{
    tra_options *options;
    OK(tra_options_new(&options));
    OK(tra_options_set(options, name, value));
    return options;
}

static int64_t int_at(const tra_table *table, int64_t row, const char *column)
{
    int64_t value;
    OK(tra_table_get_int(table, row, column, &value));
    return value;
}

static const char *text_at(const tra_table *table, int64_t row, const char *column)
{
    const char *text;
    OK(tra_table_get_text(table, row, column, &text, NULL));
    return text;
}

/* Frees the report. */
static int64_t first_int(tra_report *report, const char *name, const char *column)
{
    tra_table *table;
    OK(tra_report_get_table(report, name, &table));
    tra_report_free(report);
    int64_t value = int_at(table, 0, column);
    tra_table_free(table);
    return value;
}

static int32_t cancel(void *calls, int64_t done, int64_t total)
{
    return ++*(int *)calls + done + total > 0;
}

static void use_errors(void)
{
    tra_input *input;
    tra_table *table;
    OK(tra_input_new(&input));
    OK(tra_input_add_path(input, "/no/such/trace"));
    tra_error *error = tra_input_summarize(input, NULL, &table);
    EXPECT(tra_error_code(error) == TRA_ERROR_NOT_FOUND && !table && tra_error_errno(error) != 0);
    EXPECT(is(tra_error_path(error), "/no/such/trace") &&
           strstr(tra_error_message(error), "trace"));
    EXPECT(tra_error_offset(error) == TRA_NULL_INT && tra_error_line(error) == TRA_NULL_INT);
    tra_error_free(error);
    tra_input_free(input);

    OK(tra_input_new(&input));
    OK(tra_input_add_memory(input, "cut", clang_trace, 120));
    OK(tra_input_list_events(input, NULL, &table));
    EXPECT(tra_table_row_count(table) == 1);
    tra_table_free(table);
    OK(tra_input_list_diagnostics(input, &table));
    EXPECT(int_at(table, 0, "code") == TRA_DIAGNOSTIC_TRUNCATED &&
           is(text_at(table, 0, "path"), "cut"));
    tra_table_free(table);

    int calls = 0;
    tra_options *options = options_with(TRA_OPTION_THREADS, "2");
    OK(tra_options_set_progress(options, cancel, &calls));
    error = tra_input_summarize(input, options, &table);
    EXPECT(tra_error_code(error) == TRA_ERROR_CANCELLED && calls == 1);
    tra_error_free(error);
    tra_options_free(options);
    tra_input_free(input);
}

static tra_trace *make_gpu_trace(void)
{
    tra_trace *trace;
    int32_t thread, queue, clock;
    OK(tra_trace_new("mine", &trace));
    OK(tra_trace_add_track(trace, TRA_TRACK_STACK, "main", "app", "node", TRA_NULL_INT, &thread));
    OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "stream", "app", "node", 0, &queue));
    OK(tra_trace_add_span(trace, thread, TRA_KIND_MARKER, "step", "user", "first", 0, 100, 0,
                          TRA_NULL_INT));
    OK(tra_trace_add_argument_int(trace, "batch", 8));
    OK(tra_trace_add_argument_real(trace, "rate", 0.5));
    OK(tra_trace_add_argument_text(trace, "model", "tiny"));
    OK(tra_trace_add_span(trace, thread, TRA_KIND_REGION, "launch", NULL, NULL, 10, 20,
                          TRA_FLAG_UNCLOSED, 1));
    OK(tra_trace_add_span(trace, queue, TRA_KIND_KERNEL, "gemm", NULL, NULL, 30, 70, 0, 1));
    OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "sclk", "MHz", 0, &clock));
    OK(tra_trace_add_sample(trace, clock, 0, 50, 1500));
    EXPECT(tra_trace_span_count(trace) == 3 && tra_trace_sample_count(trace) == 1);
    return trace;
}

static void use_reader(tra_input *input, FILE *sink)
{
    tra_options *options = options_with(TRA_OPTION_NESTING, "true");
    tra_reader *reader;
    const tra_event *event;
    OK(tra_reader_open(input, options, &reader));
    tra_options_free(options);
    OK(tra_reader_next_event(reader, &event));
    EXPECT(tra_event_kind(event) == TRA_KIND_MARKER && is(tra_event_name(event), "step"));
    EXPECT(is(tra_event_category(event), "user") && is(tra_event_detail(event), "first"));
    EXPECT(tra_event_start_ns(event) == 0 && tra_event_end_ns(event) == 100);
    EXPECT(is(tra_event_track(event), "main") && is(tra_event_process(event), "app"));
    EXPECT(is(tra_event_host(event), "node") && is(tra_event_file(event), "mine"));
    EXPECT(is(tra_event_argument_name(event, 1), "rate") && !tra_event_argument_name(event, 3));
    EXPECT(tra_event_argument_type(event, "batch") == TRA_TYPE_INT &&
           tra_event_argument_int(event, "batch") == 8);
    EXPECT(tra_event_argument_real(event, "rate") == 0.5 &&
           is(tra_event_argument_text(event, "model"), "tiny"));
    int64_t step = tra_event_id(event), thread = tra_event_track_id(event);
    OK(tra_reader_next_event(reader, &event));
    EXPECT(tra_event_parent_id(event) == step && tra_event_depth(event) == 1);
    EXPECT(tra_event_flags(event) == TRA_FLAG_UNCLOSED && tra_event_link(event) == 1);
    OK(tra_reader_next_event(reader, &event));
    EXPECT(tra_event_device(event) == 0 && tra_event_track_id(event) != thread);
    OK(tra_reader_next_event(reader, &event));
    EXPECT(tra_event_kind(event) == TRA_KIND_SAMPLE && tra_event_value(event) == 1500);
    tra_reader_free(reader);

    tra_table *table;
    OK(tra_reader_open(input, NULL, &reader));
    OK(tra_reader_next_table(reader, &table));
    EXPECT(is(text_at(table, 0, "name"), "step"));
    tra_table_free(table);
    OK(tra_reader_write(reader, sink));
    OK(tra_reader_list_diagnostics(reader, &table));
    EXPECT(tra_table_row_count(table) == 0);
    tra_table_free(table);
    tra_reader_free(reader);
}

static void use_tables(tra_input *input, FILE *sink)
{
    tra_options *options = options_with(TRA_OPTION_MERGEABLE, "true");
    OK(tra_options_set(options, TRA_OPTION_FORMAT, "json"));
    tra_table *table;
    char *json;
    double mean;
    OK(tra_input_summarize(input, options, &table));
    EXPECT(int_at(table, 0, "self_ns") == 90 && tra_table_column_count(table) >= 8);
    EXPECT(tra_table_column_name(table, 0) && tra_table_column_type(table, 0) != TRA_TYPE_NULL);
    OK(tra_table_write(table, NULL, sink));
    OK(tra_table_render(table, options, &json));
    tra_table_free(table);
    OK(tra_table_merge_summaries((const char *[]){json, json}, 2, options, &table));
    OK(tra_table_get_real(table, 0, "mean_ns", &mean));
    EXPECT(int_at(table, 0, "total_ns") == 200 && mean == 100);
    tra_text_free(json);
    tra_table_free(table);
    tra_options_free(options);
    OK(tra_input_rank_events(input, NULL, &table));
    EXPECT(is(text_at(table, 1, "name"), "gemm"));
    tra_table_free(table);
}

static void use_reports(tra_input *input, FILE *sink)
{
    tra_report *report;
    char *text;
    OK(tra_input_analyze_gpu(input, NULL, &report));
    EXPECT(tra_report_table_count(report) >= 6 && is(tra_report_table_name(report, 0), "devices"));
    OK(tra_report_write(report, NULL, sink));
    OK(tra_report_render(report, NULL, &text));
    EXPECT(strstr(text, "gemm") && first_int(report, "devices", "busy_ns") == 40);
    tra_text_free(text);
    OK(tra_input_correlate(input, NULL, &report));
    EXPECT(first_int(report, "kernels", "covered_ns") == 20);
    OK(tra_input_compare(input, input, NULL, &report));
    EXPECT(first_int(report, "changes", "delta_ns") == 0);
}

static int32_t count_batch(void *calls, int32_t at_end)
{
    *(int *)calls += at_end ? 100 : 1;
    return 0;
}

static int64_t drain(struct ArrowArrayStream *stream)
{
    int64_t rows = 0;
    struct ArrowArray batch;
    for (; stream->get_next(stream, &batch) == 0 && batch.release; batch.release(&batch))
        rows += batch.length;
    stream->release(stream);
    return rows;
}

static void use_arrow(tra_input *input)
{
    tra_table *table;
    struct ArrowArrayStream stream;
    void *capsule;
    OK(tra_input_list_events(input, NULL, &table));
    OK(tra_table_export_arrow(table, &stream));
    EXPECT(drain(&stream) == 3);
    OK(tra_table_export_arrow(table, &stream));
    tra_error *error = tra_arrow_make_capsule(&stream, &capsule);
    EXPECT(tra_error_code(error) == TRA_ERROR_UNSUPPORTED);
    tra_error_free(error);
    tra_table_free(table);

    tra_reader *reader;
    int calls = 0;
    OK(tra_reader_open(input, NULL, &reader));
    OK(tra_reader_export_arrow(reader, count_batch, &calls, &stream));
    EXPECT(tra_reader_is_exported(reader) && drain(&stream) == 3 && calls > 100);
    tra_reader_free(reader);
    OK(tra_reader_open(input, NULL, &reader));
    OK(tra_reader_export_arrow(reader, NULL, NULL, &stream));
    tra_reader_cancel_export(reader);
    EXPECT(drain(&stream) == 0);
    tra_reader_free(reader);
}

static void use_sampler(void)
{
    tra_trace *trace;
    tra_sampler *sampler;
    OK(tra_trace_new("cycles", &trace));
    OK(tra_sampler_new(trace, 10, &sampler));
    for (int64_t tick = 0; tick < 3; tick++)
        OK(tra_sampler_add_stack(sampler, tick, (const char *[]){"main", tick ? "write" : "read"},
                                 NULL, NULL, 2));
    OK(tra_sampler_finish(sampler));
    tra_sampler_free(sampler);
    EXPECT(tra_trace_span_count(trace) == 3);
    tra_trace_free(trace);
}

static void use_files(void)
{
    char path[] = "/tmp/tra-1.0-XXXXXX";
    int descriptor = mkstemp(path);
    EXPECT(write(descriptor, ninja_log, strlen(ninja_log)) > 0 &&
           lseek(descriptor, 0, SEEK_SET) == 0);
    tra_input *input;
    tra_report *report;
    OK(tra_input_new(&input));
    OK(tra_input_add_descriptor(input, ".ninja_log", descriptor));
    OK(tra_input_add_memory(input, "a.json", clang_trace, strlen(clang_trace)));
    OK(tra_input_analyze_build(input, NULL, &report));
    EXPECT(first_int(report, "templates", "total_ns") == 5000);
    EXPECT(unlink(path) == 0);
    OK(tra_input_write_compile_timeline(input, NULL, path));
    tra_options *options = options_with(TRA_OPTION_TIMELINE, "chrome");
    OK(tra_input_write_timeline(input, options, path));
    tra_options_free(options);
    tra_input_free(input);
    close(descriptor);

    tra_table *parts;
    tra_trace *trace;
    OK(tra_input_new(&input));
    OK(tra_input_add_path(input, path));
    OK(tra_input_list_parts(input, NULL, &parts));
    tra_input_free(input);
    OK(tra_input_new(&input));
    OK(tra_input_add_part(input, text_at(parts, 0, "file"), int_at(parts, 0, "part")));
    OK(tra_input_load(input, NULL, &trace));
    EXPECT(tra_trace_span_count(trace) == 5 && unlink(path) == 0);
    tra_trace_free(trace);
    tra_table_free(parts);
    tra_input_free(input);
}

int main(void)
{
    FILE *sink = tmpfile();
    tra_trace *trace = make_gpu_trace();
    tra_input *input;
    OK(tra_input_new(&input));
    OK(tra_input_add_trace(input, trace));
    use_constants();
    use_options();
    use_errors();
    use_reader(input, sink);
    use_tables(input, sink);
    use_reports(input, sink);
    use_arrow(input);
    use_sampler();
    use_files();
    EXPECT(ftell(sink) > 0 && fclose(sink) == 0);
    tra_input_free(input);
    tra_trace_free(trace);
    return 0;
}
