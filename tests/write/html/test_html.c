/* The data that a page carries. test_page.py tests what a browser makes of it. */
#include "support/support.h"
#include "write/html/page.h"

#include <math.h>
#include <unistd.h>

static const char ninja_log[] = "# ninja log v5\n"
                                "0\t1000\t0\tsrc/quick.o\ta1\n"
                                "0\t6000\t0\tsrc/slow.o\ta2\n"
                                "1000\t6000\t0\tsrc/just.o\ta3\n"
                                "6000\t12000\t0\tlibparts.a\ta4\n"
                                "12000\t20000\t0\tlibapp.so\ta5\n";

typedef tra_error *page_writer(tra_input *input, const tra_options *options, const char *path);

static const char *data_in(char *page)
{
    static const char opening[] = "type=\"application/json\">";
    char *data = strstr(page, opening);
    ck_assert_ptr_nonnull(data);
    data += strlen(opening);
    *strstr(data, "</script>") = '\0';
    return data;
}

static const char *data_from(page_writer *writer, tra_input *input, const tra_options *options)
{
    ASSERT_OK(writer(input, options, scratch_path("page.html")));
    return data_in(read_file(scratch_path("page.html"), NULL));
}

static const char *data_of(const tra_trace *trace)
{
    return data_from(tra_input_write_timeline, input_of_trace(trace), NULL);
}

static tra_trace *new_thread(void)
{
    tra_trace *trace;
    int32_t track;
    ASSERT_OK(tra_trace_new("/home/someone/run", &trace));
    ASSERT_OK(
        tra_trace_add_track(trace, TRA_TRACK_STACK, "main", NULL, NULL, TRA_NULL_INT, &track));
    return keep_trace(trace);
}

static tra_error *add(tra_trace *trace, const char *name, int64_t start, int64_t end)
{
    return tra_trace_add_span(trace, 0, TRA_KIND_REGION, name, NULL, NULL, start, end, 0,
                              TRA_NULL_INT);
}

START_TEST(times_that_a_double_would_round_are_strings)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, "early", INT64_MIN + 1, -1));
    ASSERT_OK(add(trace, "early", 0, INT64_MAX));
    ASSERT_OK(add(trace, "late", INT64_MAX - 3, INT64_MAX));
    const char *data = data_of(trace);
    ASSERT_CONTAINS(data, "\"origin\":\"-9223372036854775807\",\"first\":0,"
                          "\"last\":\"18446744073709551614\"");
    ASSERT_CONTAINS(data, "\"start\":[0,\"9223372036854775807\",\"18446744073709551611\"]");
    ASSERT_CONTAINS(data, "\"length\":[\"9223372036854775806\",\"9223372036854775807\",3]");
    ASSERT_CONTAINS(data, "\"total\":\"18446744073709551613\"");
}
END_TEST

START_TEST(text_cannot_leave_its_element)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, "</script><!--\xFF\"", 0, 1));
    const char *data = data_of(trace);
    ASSERT_CONTAINS(data, "\"\\u003c/script>\\u003c!--\xEF\xBF\xBD\\\"\"");
    ck_assert_ptr_null(strchr(data, '<'));
    ck_assert_ptr_null(strstr(data, "home"));
}
END_TEST

START_TEST(very_long_text_is_cut_between_characters)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, printed("%0*déé", TRA_PAGE_LONGEST_TEXT - 1, 0), 0, 1));
    ASSERT_CONTAINS(data_of(trace), printed("\"%0*d...\"", TRA_PAGE_LONGEST_TEXT - 1, 0));
}
END_TEST

START_TEST(arguments_are_spelled_exactly)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, "f", 0, 1));
    ASSERT_OK(tra_trace_add_argument_int(trace, "id", INT64_MAX));
    ASSERT_OK(tra_trace_add_argument_real(trace, "rate", 0.25));
    ASSERT_OK(tra_trace_add_argument_real(trace, "bad", NAN));
    const char *data = data_of(trace);
    ASSERT_CONTAINS(data, "\"id\",\"9223372036854775807\"");
    ASSERT_CONTAINS(data, "\"rate\",\"0.25\"");
    ASSERT_CONTAINS(data, "\"bad\",\"null\"");
    data = data_from(tra_input_write_timeline, input_of_trace(trace), OPTIONS("arguments=0"));
    ASSERT_CONTAINS(data, "\"argumentLists\":[[]]");
}
END_TEST

START_TEST(totals_count_recursion_once_in_outer)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, "f", 0, 10));
    ASSERT_OK(add(trace, "g", 1, 9));
    ASSERT_OK(add(trace, "f", 2, 8));
    ASSERT_OK(add(trace, "f", 10, 11));
    ASSERT_CONTAINS(data_of(trace), "\"count\":3,\"total\":17,\"outer\":11,\"longest\":10}");
}
END_TEST

START_TEST(totals_are_also_by_detail_if_there_is_any)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, "f", 0, 10));
    ASSERT_CONTAINS(data_of(trace), "\"byDetail\":{\"count\":0,\"entries\":[]}");
    ASSERT_OK(
        tra_trace_add_span(trace, 0, TRA_KIND_REGION, "f", NULL, "a.h", 2, 5, 0, TRA_NULL_INT));
    const char *data = data_of(trace);
    ASSERT_CONTAINS(data, "\"byName\":{\"count\":1,");
    ASSERT_CONTAINS(strstr(data, "\"byDetail\":{\"count\":2,"), "\"total\":3,\"outer\":3,");
}
END_TEST

START_TEST(the_window_is_cut_to_the_events_and_is_no_filter)
{
    tra_trace *trace = new_thread();
    ASSERT_OK(add(trace, "step", 100, 110));
    ASSERT_OK(add(trace, "step", 120, 130));
    tra_input *input = input_of_trace(trace);
    const char *data = data_from(tra_input_write_timeline, input, OPTIONS("from=105"));
    ASSERT_CONTAINS(data, "\"origin\":0,\"first\":100,\"last\":130,\"windows\":[[105,130]]");
    ASSERT_CONTAINS(data, "\"isFiltered\":0");
    data = data_from(tra_input_write_timeline, input, OPTIONS("within=step", "name=s*"));
    ASSERT_CONTAINS(data, "\"windows\":[[100,110,120,130]]");
    ASSERT_CONTAINS(data, "\"isFiltered\":1");
    ck_assert_ptr_null(strstr(data_of(trace), "windows"));
}
END_TEST

START_TEST(of_too_many_intervals_the_closest_are_joined)
{
    tra_trace *trace = new_thread();
    tra_error *error = add(trace, "step", 0, 1);
    for (int64_t i = 0; !error && i < TRA_PAGE_MOST_SPANS + 5; i++)
        error = add(trace, "step", 50 + 2 * i, 51 + 2 * i);
    ASSERT_OK(error);
    ASSERT_CONTAINS(
        data_from(tra_input_write_timeline, input_of_trace(trace), OPTIONS("within=step")),
        "\"windows\":[[0,1,50,200059]]");
}
END_TEST

START_TEST(paths_are_only_as_long_as_tells_them_apart)
{
    write_text("runs/old/out/log/.ninja_log", ninja_log);
    write_text("runs/new/out/log/.ninja_log", ninja_log);
    tra_input *input = input_of_path(scratch_path("runs/old/out/log/.ninja_log"));
    ASSERT_OK(tra_input_add_path(input, scratch_path("runs/new/out/log/.ninja_log")));
    const char *data = data_from(tra_input_write_timeline, input, NULL);
    ASSERT_CONTAINS(data, "\"old/out/log/.ninja_log\",\"new/out/log/.ninja_log\"");
    ck_assert_ptr_null(strstr(data, "runs/"));
}
END_TEST

START_TEST(too_many_spans_are_reduced_but_all_are_totalled)
{
    tra_trace *trace = new_thread();
    tra_error *error = NULL;
    for (int64_t i = 0; !error && i < TRA_PAGE_MOST_SPANS + 5; i++)
        error = add(trace, "f", 10 * i, 10 * i + (i < 5 ? 1 : 2));
    ASSERT_OK(error);
    tra_input *input = input_of_trace(trace);
    const char *data = data_from(tra_input_write_timeline, input, NULL);
    ASSERT_CONTAINS(data, "\"rows\":[100000]}],\"spans\":{\"start\":[50,60,");
    ASSERT_CONTAINS(data, "\"count\":100005,\"total\":200005,");
    ASSERT_CONTAINS(data, "the 100000 longest of 100005 spans, those of 2 ns or more");
    ASSERT_CONTAINS(diagnostic_messages(input), "Perfetto");
}
END_TEST

START_TEST(thinned_counters_keep_their_peaks)
{
    tra_trace *trace = new_thread();
    int32_t metric;
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "power", "W", 0, &metric));
    tra_error *error = NULL;
    for (int64_t i = 2 * (int64_t)TRA_PAGE_MOST_SAMPLES; !error && i > 0; i--)
        error = tra_trace_add_sample(trace, metric, i, i, i == 777 ? 9.5 : i == 778 ? -9.5 : 1);
    ASSERT_OK(error);
    tra_input *input = input_of_trace(trace);
    const char *data = data_from(tra_input_write_timeline, input, NULL);
    ASSERT_CONTAINS(data, "\"isThinned\":1,\"start\":[1,4,5,8,");
    ASSERT_CONTAINS(data, ",9.5,-9.5,");
    ASSERT_CONTAINS(diagnostic_messages(input), "only 200000 of 400000 samples");
}
END_TEST

START_TEST(a_compile_timeline_hides_short_commands_and_links)
{
    tra_input *input = input_of_text(ninja_log);
    const char *data =
        data_from(tra_input_write_compile_timeline, input, OPTIONS("min-duration=5s"));
    ASSERT_CONTAINS(data, "\"first\":0,\"last\":20000000000,");
    ASSERT_CONTAINS(data, "\"spanCount\":2,");
    ASSERT_CONTAINS(data, "src/just.o");
    ASSERT_CONTAINS(data, "\"opensOnFiles\":1");
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "showing 2 of 5 commands; hidden are 1 under 5.00 s "
                    "(the longest took 1.00 s) and 2 link or archive");
    data = data_from(tra_input_write_compile_timeline, input, OPTIONS("include-linking=1"));
    ASSERT_CONTAINS(data, "\"spanCount\":5,");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_threshold_that_hides_everything_is_reported)
{
    tra_input *input = input_of_text(ninja_log);
    const char *data =
        data_from(tra_input_write_compile_timeline, input, OPTIONS("min-duration=1min"));
    ASSERT_CONTAINS(data, "every command is hidden");
    ASSERT_CONTAINS(diagnostic_messages(input), "the longest took 6.00 s");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_MATCH), 1);
}
END_TEST

START_TEST(of_a_build_folder_only_the_log_is_read)
{
    write_text("build/broken.json", "{\"traceEvents\":[{\"ph\":");
    tra_input *input = input_of_path(scratch_path("build"));
    ASSERT_FAILS(tra_input_write_compile_timeline(input, NULL, scratch_path("page.html")),
                 TRA_ERROR_NO_DATA, "holds no .ninja_log");
    write_text("build/.ninja_log", ninja_log);
    const char *data = data_from(tra_input_write_compile_timeline, input, OPTIONS("strict=1"));
    ASSERT_CONTAINS(data, "\"spanCount\":3,");
}
END_TEST

START_TEST(a_compile_timeline_refuses_what_it_cannot_do)
{
    const char *log = write_text("time_trace.log", ninja_log), *page = scratch_path("page.html");
    ASSERT_FAILS(tra_input_write_compile_timeline(input_of_text("0\n\t[main]\n"), NULL, page),
                 TRA_ERROR_NO_DATA, "give a ninja log");
    ASSERT_FAILS(tra_input_write_compile_timeline(input_of_path(log), NULL, log),
                 TRA_ERROR_ARGUMENT, "also an input");
    ASSERT_FAILS(tra_input_write_compile_timeline(NULL, NULL, page), TRA_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(tra_input_write_compile_timeline(input_of_path(log), NULL, NULL),
                 TRA_ERROR_ARGUMENT, "path is NULL");
    ck_assert_int_ne(access(page, F_OK), 0);
    ck_assert_str_eq(read_file(log, NULL), ninja_log);
}
END_TEST

static int32_t cancel_on_call(void *calls_left, int64_t done, int64_t total)
{
    (void)done;
    (void)total;
    return --*(int *)calls_left < 0;
}

START_TEST(a_cancel_leaves_the_old_page)
{
    const char *page = write_text("page.html", "old");
    int calls_left = 1;
    tra_options *options = OPTIONS("threads=1");
    ASSERT_OK(tra_options_set_progress(options, cancel_on_call, &calls_left));
    ASSERT_FAILS(tra_input_write_compile_timeline(input_of_text(ninja_log), options, page),
                 TRA_ERROR_CANCELLED, "cancelled");
    ck_assert_str_eq(read_file(page, NULL), "old");
}
END_TEST

typedef struct attempt {
    page_writer *writer;
    tra_input *input;
    const char *path, *usual;
} attempt;

static tra_error *write_again(void *context)
{
    attempt *self = context;
    tra_error *error = self->writer(self->input, NULL, self->path);
    allow_allocations();
    ck_assert_msg(strcmp(read_file(self->path, NULL), self->usual) == 0, "the page has changed");
    return error;
}

START_TEST(survives_each_failed_allocation)
{
    static const char *const inputs[] = {
        ninja_log,
        "0\n\t[main, seq (ctrl), m [mac]]\n\tUTIL: FFs: 3\n1\n\t[main, a",
        "[{\"ph\":\"X\",\"name\":\"f\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":2,"
        "\"args\":{\"a\":true,\"b\":[1],\"correlation\":7},\"cat\":\"cuda_runtime\"}]",
    };
    attempt self = {_i ? tra_input_write_timeline : tra_input_write_compile_timeline,
                    input_of_text(inputs[_i]), scratch_path("page.html"), NULL};
    ASSERT_OK(self.writer(self.input, NULL, self.path));
    self.usual = read_file(self.path, NULL);
    fail_each_allocation(write_again, &self);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, times_that_a_double_would_round_are_strings);
    tcase_add_test(tests, text_cannot_leave_its_element);
    tcase_add_test(tests, very_long_text_is_cut_between_characters);
    tcase_add_test(tests, arguments_are_spelled_exactly);
    tcase_add_test(tests, totals_count_recursion_once_in_outer);
    tcase_add_test(tests, totals_are_also_by_detail_if_there_is_any);
    tcase_add_test(tests, the_window_is_cut_to_the_events_and_is_no_filter);
    tcase_add_test(tests, of_too_many_intervals_the_closest_are_joined);
    tcase_add_test(tests, paths_are_only_as_long_as_tells_them_apart);
    tcase_add_test(tests, too_many_spans_are_reduced_but_all_are_totalled);
    tcase_add_test(tests, thinned_counters_keep_their_peaks);
    tcase_add_test(tests, a_compile_timeline_hides_short_commands_and_links);
    tcase_add_test(tests, a_threshold_that_hides_everything_is_reported);
    tcase_add_test(tests, of_a_build_folder_only_the_log_is_read);
    tcase_add_test(tests, a_compile_timeline_refuses_what_it_cannot_do);
    tcase_add_test(tests, a_cancel_leaves_the_old_page);
    tcase_add_loop_test(tests, survives_each_failed_allocation, 0, 3);
}
