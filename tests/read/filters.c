/* Filters by rank, process, name and argument, and windows relative to a file. */
#include "support/spans.h"

#define SPAN(name, ts, dur, args)                                                                  \
    "{\"ph\":\"X\",\"name\":\"" name "\",\"ts\":" #ts ",\"dur\":" #dur ",\"args\":{" args "}}"

/* clang-format off */
static const char with_arguments[] = "["
    SPAN("a", 1, 1, "\"dims\":[[1, 2]],\"n\":1") ","
    SPAN("b", 3, 1, "\"dims\":[[3]],\"n\":2,\"detail\":\"x=y\"") ","
    SPAN("c", 5, 1, "\"n\":2") ","
    SPAN("d", 7, 1, "") "]";
/* clang-format on */

/* The names kept, on which a list, a ranking, a stream and a summary must agree. */
static const char *kept(tra_input *input, tra_options *options)
{
    const char *names = cells(table_from(tra_input_list_events, input, options), "name");
    tra_reader *reader;
    tra_table *batch;
    ASSERT_OK(tra_reader_open(input, options, &reader));
    ASSERT_OK(tra_reader_next_table(reader, &batch));
    tra_reader_free(reader);
    ck_assert_str_eq(batch ? cells(keep_table(batch), "name") : "", names);
    ASSERT_OK(tra_options_set(options, "sort", "start"));
    ck_assert_str_eq(cells(table_from(tra_input_rank_events, input, options), "name"), names);
    ASSERT_OK(tra_options_set(options, "sort", "name"));
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, options), "name"), names);
    return names;
}

START_TEST(one_argument_has_alternatives_and_all_must_hold)
{
    tra_input *input = input_of_text(with_arguments);
    const char *arguments = _i ? "arguments=true" : "arguments=false";
    ck_assert_str_eq(kept(input, OPTIONS(arguments, "where=dims=[[1,2]]")), "a");
    ck_assert_str_eq(kept(input, OPTIONS(arguments, "where=n=1", "where=n=2")), "a b c");
    ck_assert_str_eq(kept(input, OPTIONS(arguments, "where=n=2", "where=dims=*")), "b");
    ck_assert_str_eq(kept(input, OPTIONS(arguments, "where=detail=x=*")), "b");
    ck_assert_str_eq(diagnostic_messages(input), "");
    tra_table *spans = table_from(tra_input_list_events, input, OPTIONS(arguments, "where=n=1"));
    ck_assert_str_eq(cells(spans, "arguments"), _i ? "{\"dims\":[[1,2]],\"n\":1}" : "-");
    ck_assert_str_eq(kept(input, OPTIONS(arguments, "where=dim=*")), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "argument 'dim'; they have 'dims', 'n'");
}
END_TEST

START_TEST(ranks_processes_and_names)
{
    tra_trace *trace = trace_of_spans("a[0,9] | b[1,9] | c[2,9] | d[3,9] | e[4,9]");
    for (int32_t track = 0; track < 4; track++)
        ASSERT_OK(tra_trace_set_rank(trace, track, track == 3 ? 10 : track));
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(kept(input, OPTIONS("rank=10", "rank=0,2")), "a c d");
    ck_assert_str_eq(kept(input, OPTIONS("process=p1", "process=*4")), "b e");
    ck_assert_str_eq(kept(input, OPTIONS("exclude=a", "exclude=e", "rank=0,1")), "b");
    ck_assert_str_eq(kept(input, OPTIONS("name=?", "exclude=c")), "a b d e");
    ck_assert_str_eq(kept(input, OPTIONS("rank=1,7")), "b");
    ASSERT_CONTAINS(diagnostic_messages(input), "rank 7; they have 0-2, 10");
}
END_TEST

START_TEST(a_stream_waits_for_the_name_of_a_process)
{
    enum {
        SPANS = 20000
    };
    const char *path = scratch_path("late.json");
    FILE *file = fopen(path, "w");
    for (int i = 0; i < SPANS; i++)
        fprintf(file,
                "%c{\"ph\":\"X\",\"name\":\"a\",\"pid\":5,\"ts\":%d,\"dur\":1,\"args\":{\"n\":%d}}",
                i ? ',' : '[', i, i % 2);
    fputs(",{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":5,\"args\":{\"name\":\"late\"}}]",
          file);
    fclose(file);
    tra_options *options =
        _i ? OPTIONS("process=late", "where=n=1") : OPTIONS("where=n=1", "arguments=0");
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input_of_path(path), options, &reader));
    int count = 0;
    for (const tra_event *event; !keep_error(tra_reader_next_event(reader, &event)) && event;)
        count++;
    tra_reader_free(reader);
    ck_assert_int_eq(count, SPANS / 2);
    tra_table *ranked = table_from(tra_input_rank_events, input_of_path(path), options);
    ck_assert_int_eq(tra_table_row_count(ranked), SPANS / 2);
}
END_TEST

static const char *totals(tra_input *input, tra_options *options)
{
    ASSERT_OK(tra_options_set(options, "sort", "name"));
    return cells(table_from(tra_input_summarize, input, options), "name,total_ns");
}

START_TEST(relative_windows_are_each_files_own)
{
    tra_input *input = input_of_trace(trace_of_spans("a[100,200] b[150,160]"));
    ASSERT_OK(tra_input_add_trace(input, trace_of_spans("c[1000,1400]")));
    ck_assert_str_eq(totals(input, OPTIONS("from=25%", "to=55%")), "a,30 b,5 c,120");
    ck_assert_str_eq(totals(input, OPTIONS("from=start+55ns", "to=end-10")), "a,35 b,5 c,335");
    ck_assert_str_eq(totals(input, OPTIONS("from=+190", "to=end")), "a,10 c,400");
    ck_assert_str_eq(totals(input, OPTIONS("from=57%", "within=b")), "a,3 b,3");
    ck_assert_str_eq(totals(input, OPTIONS("from=start+300")), "c,100");
    ASSERT_CONTAINS(diagnostic_messages(input), "events lie between 100 and 200 ns");
    tra_table *table;
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("from=50%", "to=25%"), &table),
                 TRA_ERROR_ARGUMENT, "the window is empty");
}
END_TEST

START_TEST(bad_values_are_refused)
{
    static const char *const cases[][3] = {
        {"from", "start5", "end-2s"}, {"to", "end-", "end-2s"},      {"to", "101%", "100%"},
        {"rank", "1,x", "number"},    {"where", "bytes", "pattern"}, {"where", "=1", "pattern"}};
    ASSERT_FAILS(tra_options_set(OPTIONS("top=0"), cases[_i][0], cases[_i][1]), TRA_ERROR_ARGUMENT,
                 cases[_i][2]);
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    fail_each_allocation_of_table(tra_input_summarize, input_of_text(with_arguments),
                                  OPTIONS("where=n=2", "exclude=c", "from=10%"));
    fail_each_allocation_of_table(tra_input_summarize, input_of_text(with_arguments),
                                  OPTIONS("where=x=2", "rank=1", "templates=1"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_argument_has_alternatives_and_all_must_hold, 0, 2);
    tcase_add_test(tests, ranks_processes_and_names);
    tcase_add_loop_test(tests, a_stream_waits_for_the_name_of_a_process, 0, 2);
    tcase_add_test(tests, relative_windows_are_each_files_own);
    tcase_add_loop_test(tests, bad_values_are_refused, 0, 6);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
}
