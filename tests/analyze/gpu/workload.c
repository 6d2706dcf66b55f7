#include "analyze/gpu/workload.h"

#include "model/options.h"

/* Unlike ASSERT_OK, this costs nothing when the call succeeds. */
static void expect_ok(tra_error *error)
{
    if (error)
        ck_abort_msg("%s", tra_error_message(keep_error(error)));
}

tra_trace *new_trace(const char *name)
{
    tra_trace *trace;
    expect_ok(tra_trace_new(name, &trace));
    return keep_trace(trace);
}

lane add_queue(tra_trace *trace, const char *name, const char *host, int64_t device)
{
    lane made = {trace};
    expect_ok(tra_trace_add_track(trace, TRA_TRACK_QUEUE, name, "app", host, device, &made.track));
    return made;
}

lane add_thread(tra_trace *trace, const char *name)
{
    lane made = {trace};
    expect_ok(
        tra_trace_add_track(trace, TRA_TRACK_STACK, name, "app", NULL, NO_DEVICE, &made.track));
    return made;
}

void add_span(lane on, int32_t kind, const char *name, int64_t start, int64_t end, int64_t link)
{
    expect_ok(tra_trace_add_span(on.trace, on.track, kind, name, NULL, NULL, start, end, 0, link));
}

void add_kernel(lane on, const char *name, int64_t start, int64_t end, int64_t link)
{
    add_span(on, TRA_KIND_KERNEL, name, start, end, link);
}

void add_call(lane on, const char *name, int64_t start, int64_t end, int64_t link)
{
    add_span(on, TRA_KIND_REGION, name, start, end, link);
}

void add_marker(lane on, const char *name, int64_t start, int64_t end)
{
    add_span(on, TRA_KIND_MARKER, name, start, end, NO_LINK);
}

void add_in_category(lane on, const char *category, const char *name, int64_t start, int64_t end)
{
    expect_ok(tra_trace_add_span(on.trace, on.track, TRA_KIND_REGION, name, category, NULL, start,
                                 end, 0, NO_LINK));
}

void add_copy(lane on, const char *direction, int64_t bytes, int64_t start, int64_t end,
              int64_t link)
{
    add_span(on, TRA_KIND_COPY, "copy", start, end, link);
    if (direction)
        expect_ok(tra_trace_add_argument_text(on.trace, "direction", direction));
    if (bytes != TRA_NULL_INT)
        expect_ok(tra_trace_add_argument_int(on.trace, "bytes", bytes));
}

static void free_text(void *text)
{
    tra_text_free(text);
}

static const char *as_json(const tra_table *table)
{
    char *text;
    expect_ok(tra_table_render(table, OPTIONS("format=json"), &text));
    return keep(text, free_text);
}

tra_table *gpu_table(tra_input *input, const char *name, tra_options *options)
{
    if (!options)
        options = OPTIONS("threads=1");
    ck_assert_ptr_null(options->table);
    tra_table *among_all = table_in(report_from(tra_input_analyze_gpu, input, options), name);
    expect_ok(tra_options_set(options, TRA_OPTION_TABLE, name));
    tra_report *report = report_from(tra_input_analyze_gpu, input, options);
    ck_assert_int_eq(tra_report_table_count(report), 1);
    tra_table *alone = table_in(report, name);
    ck_assert_msg(strcmp(as_json(alone), as_json(among_all)) == 0, "%s differs alone", name);
    return alone;
}

const char *gpu_text(tra_input *input, const tra_options *options)
{
    char *text;
    expect_ok(tra_report_render(report_from(tra_input_analyze_gpu, input, options),
                                OPTIONS("width=1000"), &text));
    return keep(text, free_text);
}
