#include "fixtures.h"
#include "model/arguments.h"

#include <inttypes.h>

static const char *describe_track(const tra_trace *trace, uint32_t index)
{
    if (index == TRA_NONE)
        return "-";
    const tra_track *track = &trace->tracks.items[index];
    return printed(
        "%s/%s/%s under %s, device %" PRId64 ", type %d%d%d, slack %d, %zu spans",
        name_of(trace, tra_track_process(trace, track)->host),
        name_of(trace, tra_track_process(trace, track)->name), name_of(trace, track->name),
        track->parent == TRA_NONE ? "-" : name_of(trace, trace->tracks.items[track->parent].name),
        track->device, track->type, track->is_overlay, track->is_parallel, track->slack_ns,
        track->count);
}

static const char *describe_span(const tra_trace *trace, size_t index)
{
    const tra_span *span = &trace->spans.items[index];
    tra_buffer arguments = {0};
    tra_arguments_print_json(&arguments, tra_trace_text(trace, span->arguments));
    const char *text = printed("%s: %s %s '%s' %" PRId64 "-%" PRId64
                               " depth %d, kind %d, flags %d, link %" PRId64 " %s",
                               describe_track(trace, span->track), name_of(trace, span->name),
                               name_of(trace, span->category),
                               span->detail ? tra_trace_text(trace, span->detail).data : "-",
                               span->start, span->end, span->depth, span->kind, span->flags,
                               tra_trace_link(trace, index), tra_buffer_string(&arguments));
    tra_buffer_free(&arguments);
    return text;
}

static const char *describe_sample(const tra_trace *trace, size_t index)
{
    const tra_sample *sample = &trace->samples.items[index];
    const tra_series *series = &trace->series.items[sample->series];
    return printed("%s: %s %s, device %" PRId64 ", mode %d%d, %" PRId64 "-%" PRId64 " %a",
                   describe_track(trace, series->track), name_of(trace, series->name),
                   name_of(trace, series->unit), series->device, series->mode, series->is_unmapped,
                   sample->start, sample->end, sample->value);
}

static void assert_reads_back(const tra_trace *trace, const char *name)
{
    const tra_options *options = OPTIONS("kind=region", "kind=marker", "kind=kernel", "kind=copy",
                                         "kind=summary", "strict=1");
    const tra_trace *want = load(input_of_trace(trace), options);
    const tra_trace *got =
        load(input_of_path(convert(input_of_trace(trace), options, name)), options);
    ck_assert_uint_eq(got->spans.count, want->spans.count);
    ck_assert_uint_eq(got->samples.count, want->samples.count);
    ck_assert_uint_eq(got->tracks.count, want->tracks.count);
    ck_assert_int_eq(got->files.items[0].origin_ns, want->files.items[0].origin_ns);
    for (size_t i = 0; i < want->spans.count; i++)
        if (strcmp(describe_span(got, i), describe_span(want, i)) != 0)
            ck_assert_str_eq(describe_span(got, i), describe_span(want, i));
    for (size_t i = 0; i < want->samples.count; i++)
        ck_assert_str_eq(describe_sample(got, i), describe_sample(want, i));
}

START_TEST(everything_reads_back)
{
    assert_reads_back(varied_trace(), "out.json");
    assert_reads_back(varied_trace(), "out.json.gz");
    ck_assert_mem_eq(read_file(scratch_path("out.json.gz"), NULL), "\x1F\x8B", 2);
}
END_TEST

START_TEST(random_traces_read_back)
{
    assert_reads_back(random_trace((uint64_t)_i), "out.json");
}
END_TEST

START_TEST(extreme_times_read_back)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    add_span(trace, track, "first", INT64_MIN + 1, -1001);
    add_span(trace, track, "tiny", -1, 1);
    add_span(trace, track, "last", 1712195495519689047, INT64_MAX);
    assert_reads_back(trace, "out.json");
    tra_input *input = input_of_trace(trace);
    ASSERT_CONTAINS(read_file(convert(input, NULL, "out.json"), NULL),
                    "\"ts\":-0.001,\"dur\":0.002");
    ASSERT_CONTAINS(diagnostic_messages(input), "negative times are kept");
    ASSERT_CONTAINS(diagnostic_messages(input), "more digits than viewers read");
}
END_TEST

START_TEST(what_other_producers_mean_by_a_name_is_not_assumed)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "Critical Path");
    static const char *const spans[][2] = {{"Total Frontend", NULL},
                                           {"Source", "Source"},
                                           {"k", "kernel"},
                                           {"a", "gpu_user_annotation"},
                                           {"b", "critical path component"}};
    for (int i = 0; i < COUNT_OF(spans); i++) {
        ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_REGION, spans[i][0], spans[i][1], NULL,
                                     0, 9000 - i, 0, TRA_NULL_INT));
        ASSERT_OK(tra_trace_add_argument_int(trace, "correlation", 5));
        ASSERT_OK(tra_trace_add_argument_text(trace, "desc", "text"));
    }
    trace->processes.items[trace->tracks.items[track].process].name = 0;
    add_linked(trace, track, TRA_KIND_SUMMARY, "sum", 9000, 9500, TRA_NULL_INT);
    assert_reads_back(trace, "out.json");
}
END_TEST

START_TEST(series_with_one_title_stay_apart)
{
    tra_trace *trace = new_trace("t");
    for (int32_t i = 0, metric; i < 3; i++) {
        add_span(trace, add_track(trace, TRA_TRACK_STACK, "worker"), "f", 0, 9);
        ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "load", NULL, i, &metric));
        trace->series.items[metric].device = TRA_NULL_INT;
        trace->series.items[metric].track = (uint32_t)i;
        ASSERT_OK(tra_trace_add_sample(trace, metric, i, i, i));
    }
    assert_reads_back(trace, "out.json");
    ck_assert_uint_eq(load(input_of_path(scratch_path("out.json")), NULL)->series.count, 3);
}
END_TEST

START_TEST(viewers_get_lanes_and_flows)
{
    const char *text = read_file(convert(input_of_trace(varied_trace()), NULL, "out.json"), NULL);
    ASSERT_CONTAINS(text, "{\"ph\":\"X\",\"pid\":2,\"tid\":5,\"ts\":0.025,\"dur\":0.035,");
    ASSERT_CONTAINS(text, "\"tid\":6,\"name\":\"tra.track\",\"args\":{\"lane_of\":5}}");
    ASSERT_CONTAINS(text, "{\"ph\":\"X\",\"pid\":2,\"tid\":6,\"ts\":0.040,\"dur\":0.030,");
    ASSERT_CONTAINS(text, "{\"ph\":\"s\",\"pid\":1,\"tid\":77,\"ts\":0.010,\"cat\":\"launch\","
                          "\"name\":\"launch\",\"id\":2}");
    ASSERT_CONTAINS(text, "{\"ph\":\"f\",\"pid\":2,\"tid\":6,\"ts\":0.040,\"cat\":\"launch\","
                          "\"name\":\"launch\",\"id\":2,\"bp\":\"e\"}");
    ASSERT_CONTAINS(text, "{\"ph\":\"i\",\"pid\":1,\"tid\":77,\"ts\":0.030,\"s\":\"t\",");
}
END_TEST

START_TEST(reserved_arguments_are_renamed_and_names_stay_text)
{
    tra_trace *trace = new_trace("t");
    add_span(trace, add_track(trace, TRA_TRACK_STACK, "main"), "\"}\n\\\xFF", 0, 5);
    ASSERT_OK(tra_trace_add_argument_text(trace, "tra.kind", "kernel"));
    ASSERT_OK(tra_trace_add_argument_int(trace, "detail", 1));
    tra_input *input = input_of_trace(trace);
    const tra_trace *got = load(input_of_path(convert(input, NULL, "out.json")), NULL);
    ASSERT_CONTAINS(describe_span(got, 0),
                    ": \"}\n\\\xEF\xBF\xBD - '-' 0-5 depth 0, kind 0, "
                    "flags 0, link 0 {\"tra.kind_\":\"kernel\",\"detail_\":1}");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, everything_reads_back);
    tcase_add_loop_test(tests, random_traces_read_back, 0, 40);
    tcase_add_test(tests, extreme_times_read_back);
    tcase_add_test(tests, what_other_producers_mean_by_a_name_is_not_assumed);
    tcase_add_test(tests, series_with_one_title_stay_apart);
    tcase_add_test(tests, viewers_get_lanes_and_flows);
    tcase_add_test(tests, reserved_arguments_are_renamed_and_names_stay_text);
}
