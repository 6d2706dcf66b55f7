/* A program written against release 1.1, using every function that it added. interface-1.1.json
 * holds its options and constants.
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
    OK(tra_table_read_ints(table, tra_table_column_index(table, column), row, 1, &value));
    return value;
}

static const char *text_at(const tra_table *table, int64_t row, const char *column)
{
    const char *text;
    OK(tra_table_read_texts(table, tra_table_column_index(table, column), row, 1, &text, NULL));
    return text;
}

static int64_t row_named(const tra_table *table, const char *name)
{
    int64_t row = 0;
    while (!is(text_at(table, row, "name"), name))
        row++;
    return row;
}

static tra_trace *make_trace(void)
{
    tra_trace *trace;
    int32_t thread, queue;
    OK(tra_trace_new("mine", &trace));
    OK(tra_trace_add_track(trace, TRA_TRACK_STACK, "main", "app", NULL, TRA_NULL_INT, &thread));
    OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "stream", "app", NULL, 0, &queue));
    OK(tra_trace_set_rank(trace, thread, 3));
    OK(tra_trace_set_rank(trace, queue, 3));
    OK(tra_trace_add_span(trace, thread, TRA_KIND_REGION, "launch", NULL, NULL, 10, 20, 0,
                          TRA_NULL_INT));
    OK(tra_trace_add_span(trace, queue, TRA_KIND_KERNEL, "gemm", NULL, NULL, 30, 70, 0,
                          TRA_NULL_INT));
    OK(tra_trace_add_edge(trace, TRA_EDGE_LAUNCH, NULL, 0, 1));
    return trace;
}

static void use_lists(void)
{
    EXPECT(TRA_VERSION_MAJOR == 1 && TRA_VERSION_MINOR >= 1);
    tra_table *table;
    OK(tra_options_list("gpu,mpi", &table));
    EXPECT(int_at(table, row_named(table, TRA_OPTION_STEP), "repeats") == 1);
    tra_table_free(table);
    OK(tra_options_list("mpi", &table));
    EXPECT(strstr(text_at(table, row_named(table, TRA_OPTION_TABLE), "choices"), "waits"));
    tra_table_free(table);
    OK(tra_formats_list(&table));
    EXPECT(int_at(table, row_named(table, "ninja"), "enabled") == 1);
    tra_table_free(table);
    const char *choices[] = {"colour", "verbose"}, *format;
    EXPECT(tra_text_find_nearest("verbsoe", choices, 2) == choices[1]);
    OK(tra_table_format_of_path("a.md", &format));
    EXPECT(is(format, "markdown"));
}

static void use_tables(tra_input *input)
{
    tra_table *table, *slice;
    double totals[2];
    char *text;
    size_t size;
    OK(tra_input_summarize(input, NULL, &table));
    OK(tra_table_read_reals(table, tra_table_column_index(table, "total_ns"), 0, 2, totals));
    EXPECT(totals[0] == 40 && totals[1] == 10 && tra_table_column_index(table, "none") == -1);
    OK(tra_table_format_cell(table, 0, "total_ns", &text));
    EXPECT(strstr(text, "40"));
    tra_text_free(text);
    OK(tra_table_slice(table, (const char *[]){"name"}, 1, 1, -1, 2, &slice));
    tra_table_free(table);
    OK(tra_table_pack(slice, &text, &size));
    tra_table_free(slice);
    OK(tra_table_unpack(text, size, &table));
    tra_text_free(text);
    EXPECT(tra_table_column_count(table) == 1 && is(text_at(table, 1, "name"), "gemm"));
    tra_table_free(table);

    tra_options *options = options_with(TRA_OPTION_TABLE, "edges");
    OK(tra_input_list_events(input, options, &table));
    EXPECT(tra_table_row_count(table) == 1 && is(text_at(table, 0, "kind"), "launch"));
    tra_table_free(table);
    tra_options_free(options);
}

/* Removes the file. */
static int holds(const char *path, const char *part)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    EXPECT(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    EXPECT(fclose(file) == 0 && unlink(path) == 0);
    return strstr(text, part) != NULL;
}

static void use_files(tra_input *input)
{
    char folder[] = "/tmp/tra-1.1-XXXXXX";
    EXPECT(mkdtemp(folder) && chdir(folder) == 0);
    tra_table *table;
    tra_report *report;
    tra_reader *reader;
    OK(tra_input_summarize(input, NULL, &table));
    OK(tra_table_save(table, NULL, "t.csv"));
    tra_table_free(table);
    OK(tra_input_analyze_mpi(input, NULL, &report));
    OK(tra_report_save(report, NULL, "r.json"));
    tra_report_free(report);
    OK(tra_reader_open(input, NULL, &reader));
    OK(tra_reader_save(reader, "e.md"));
    OK(tra_reader_list_tracks(reader, &table));
    EXPECT(tra_table_row_count(table) == 2 && int_at(table, 0, "rank") == 3);
    tra_table_free(table);
    tra_reader_free(reader);
    EXPECT(holds("t.csv", "gemm,") && holds("r.json", "\"waits\"") && holds("e.md", "gemm"));
    EXPECT(rmdir(folder) == 0);
}

static int32_t read_some(void *file, void *buffer, size_t capacity, size_t *size)
{
    *size = fread(buffer, 1, capacity, file);
    return 0;
}

static void use_streams(tra_input *input)
{
    FILE *file = tmpfile();
    tra_options *options = options_with(TRA_OPTION_TIMELINE, "chrome");
    OK(tra_input_stream_timeline(input, options, file));
    tra_options_free(options);
    rewind(file);

    tra_input *again;
    tra_reader *reader;
    const tra_event *event;
    tra_read_fn callback = read_some;
    OK(tra_input_new(&again));
    OK(tra_input_add_callback(again, "stream", callback, file));
    options = options_with(TRA_OPTION_NESTING, "true");
    OK(tra_reader_open(again, options, &reader));
    OK(tra_reader_next_event(reader, &event));
    EXPECT(is(tra_event_name(event), "launch") && tra_event_rank(event) == 3);
    tra_reader_free(reader);
    tra_options_free(options);
    tra_input_free(again);
    fclose(file);
}

static void use_findings(tra_input *input)
{
    tra_report *report;
    tra_table *found, *devices;
    tra_options *options = options_with(TRA_OPTION_FINDINGS, "true");
    OK(tra_input_analyze_gpu(input, options, &report));
    tra_options_free(options);
    OK(tra_report_get_table(report, "findings", &found));
    tra_report_free(report);
    const char *findings = text_at(found, 0, "findings");
    EXPECT(int_at(found, 0, "shares_gpus") == 0);
    OK(tra_input_merge_gpu_findings(input, &findings, 1, NULL, &report));
    tra_table_free(found);
    OK(tra_report_get_table(report, "devices", &devices));
    EXPECT(int_at(devices, 0, "busy_ns") == 40);
    tra_table_free(devices);
    tra_report_free(report);
}

int main(void)
{
    tra_trace *trace = make_trace();
    tra_input *input;
    OK(tra_input_new(&input));
    OK(tra_input_add_trace(input, trace));
    use_lists();
    use_tables(input);
    use_findings(input);
    use_streams(input);
    use_files(input);
    tra_input_free(input);
    tra_trace_free(trace);
    return 0;
}
