#include "formats/json/fixtures.h"
#include "support/random.h"
#include "support/spans.h"

#include <math.h>

static const char *summary_of(const char *spans, const tra_options *options, const char *columns)
{
    return cells(table_from(tra_input_summarize, input_of_trace(trace_of_spans(spans)), options),
                 columns);
}

#define TIMES "name,count,total_ns,self_ns,outer_ns"

START_TEST(recursion_counts_once_in_outer_time)
{
    ck_assert_str_eq(
        summary_of("f[0,100] g[10,60] f[20,30] f[70,90]", NULL, TIMES ",min_ns,max_ns,self_share"),
        "f,3,130,60,100,10,100,0.6 g,1,50,40,50,50,50,0.4");
}
END_TEST

START_TEST(where_spans_cross_the_later_one_has_the_time)
{
    ck_assert_str_eq(summary_of("m[0,50] R[10,30] f[20,40] | q:k[0,9] k[1,2]", NULL, TIMES),
                     "m,1,50,20,50 R,1,20,10,20 f,1,20,20,20 k,2,10,10,10");
}
END_TEST

START_TEST(nesting_is_worked_out_before_filters)
{
    ck_assert_str_eq(
        summary_of("f[0,100] g[10,60] | h[0,5]", OPTIONS("name=f", "name=h", "track=t0"), TIMES),
        "f,1,100,50,100");
}
END_TEST

START_TEST(overlays_are_no_part_of_the_whole)
{
    tra_table *table =
        table_from(tra_input_summarize, input_of_json(CLANG_TRACE), OPTIONS("by=category,kind"));
    ck_assert_str_eq(cells(table, "category,kind,self_share"), "-,region,1.0 Source,region,-");
    table = table_from(tra_input_summarize, input_of_json(CLANG_TRACE),
                       OPTIONS("by=detail,process,track,file", "category=Sou*", "sort=detail"));
    ck_assert_str_eq(cells(table, "detail,process,track,file,self_ns"),
                     "C:\\a.h,clang,cc1 (Source),memory,9000 b.h,clang,cc1 (Source),memory,6000");
}
END_TEST

START_TEST(the_deviation_is_exact_for_large_close_values)
{
    tra_table *table = table_from(
        tra_input_summarize,
        input_of_trace(trace_of_spans("q:k[0,4000000000000000000] k[0,4000000000000000003]")),
        NULL);
    ck_assert_double_eq(cell_real(table, 0, "stddev_ns"), 1.5);
}
END_TEST

START_TEST(a_sum_that_overflows_is_null_and_reported)
{
    tra_input *input = input_of_trace(trace_of_spans(
        "q:k[0,9000000000000000000] k[1,9000000000000000000] k[2,9000000000000000000] a[0,1]"));
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, NULL),
                           "name,count,total_ns,mean_ns,self_share"),
                     "a,1,1,1.0,- k,3,-,-,-");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERFLOW), 3);
}
END_TEST

START_TEST(a_window_counts_only_what_lies_inside_it)
{
    const char *spans =
        "main[0,100] step[10,20] f[15,20] step[50,70] | q:k[5,12] k[20,50] k[60,60] k[65,99]";
    ck_assert_str_eq(summary_of(spans, OPTIONS("from=12", "to=17"), TIMES),
                     "main,1,5,0,5 step,1,5,3,5 f,1,2,2,2");
    ck_assert_str_eq(summary_of(spans, OPTIONS("within=st?p", "to=68"), TIMES),
                     "main,1,28,0,28 step,2,28,23,28 f,1,5,5,5 k,3,5,5,5");
    tra_input *input = input_of_trace(trace_of_spans(spans));
    ck_assert_int_eq(
        tra_table_row_count(table_from(tra_input_summarize, input, OPTIONS("within=absent"))), 0);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_MATCH), 1);
}
END_TEST

START_TEST(surprising_results_are_explained)
{
    tra_input *input = input_of_trace(trace_of_spans("a[1000,1005] b[1005,1009]"));
    table_from(tra_input_summarize, input, OPTIONS("to=50"));
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "own clock, where spans lie between 1000 and 1009 ns");
    table_from(tra_input_summarize, input, OPTIONS("name=c"));
    ck_assert_str_eq(diagnostic_messages(input), "built: no span passes the filters\n");
    input = input_of_json(CLANG_TRACE);
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("by=kind", "sort=self")), "count"),
        "6");
    ASSERT_CONTAINS(diagnostic_messages(input), "also group by category");
}
END_TEST

START_TEST(a_call_tree_is_in_tree_order)
{
    const char *spans = "m[0,100] a[0,10] x[1,3] b[20,90] x[30,40] x[50,60] | z[0,5]";
    ck_assert_str_eq(
        summary_of(spans, OPTIONS("by=stack"), "stack,id,parent_id,depth,count,total_ns"),
        "m,0,-,0,1,100 m;b,1,0,1,1,70 m;b;x,2,1,2,2,20 m;a,3,0,1,1,10 m;a;x,4,3,2,1,2 z,5,-,0,1,5");
    ck_assert_str_eq(
        summary_of(spans, OPTIONS("by=stack", "top=3", "sort=count"), "stack,parent_id"),
        "m,- m;b,0 m;b;x,1");
    ck_assert_str_eq(
        summary_of(spans, OPTIONS("by=stack", "name=x", "min-duration=5"), "name,count,min_ns"),
        "m,0,- b,0,- x,2,10");
}
END_TEST

START_TEST(very_deep_nesting_needs_no_recursion)
{
    enum {
        DEPTH = 100000
    };
    tra_trace *trace = trace_of_spans("");
    for (int i = 0; i < DEPTH; i++)
        if (tra_trace_add_span(trace, 0, TRA_KIND_REGION, "frame", NULL, NULL, i, 2 * DEPTH - i, 0,
                               TRA_NULL_INT))
            ck_abort();
    tra_table *tree = table_from(tra_input_summarize, input_of_trace(trace), OPTIONS("by=stack"));
    ck_assert_int_eq(cell_int(tree, DEPTH - 1, "parent_id"), DEPTH - 2);
    ck_assert_uint_lt(strlen(cell_text(tree, DEPTH - 1, "stack")), 600);
}
END_TEST

START_TEST(percentiles_are_exact_then_within_their_error)
{
    static const int64_t counts[] = {100, 4000, 50000};
    int64_t count = counts[_i];
    tra_trace *trace = trace_of_spans("q:");
    for (int64_t i = count; i > 0; i--)
        if (tra_trace_add_span(trace, 0, TRA_KIND_KERNEL, "k", NULL, NULL, 0, i * 1001, 0,
                               TRA_NULL_INT))
            ck_abort();
    tra_input *input = input_of_trace(trace);
    tra_table *table = table_from(tra_input_summarize, input, OPTIONS("percentiles=1"));
    static const int percents[] = {50, 95, 99};
    for (int i = 0; i < COUNT_OF(percents); i++) {
        double exact = (double)count * percents[i] * 1001 / 100;
        ck_assert_double_le(fabs(cell_real(table, 0, printed("p%d_ns", percents[i])) - exact),
                            count > 4096 ? exact * 0.004 : 0);
    }
    for (int i = 0; i < 7; i++)
        ASSERT_OK(tra_input_add_trace(input, trace));
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("percentiles=1", "threads=4")),
              "p50_ns,p99_ns"),
        cells(table_from(tra_input_summarize, input, OPTIONS("percentiles=1")), "p50_ns,p99_ns"));
}
END_TEST

START_TEST(imbalance_names_the_slowest)
{
    const char *columns = "name,participants,mean_total_ns,max_total_ns,imbalance,slowest";
    ck_assert_str_eq(summary_of("w[0,10] | w[0,20] w[20,40] io[40,41] | w[0,10]",
                                OPTIONS("across=process"), columns),
                     "w,3,20.0,40,2.0,p1 io,1,1.0,1,1.0,p1");
    tra_input *input = input_of_trace(trace_of_spans("w[0,10]"));
    ASSERT_OK(tra_input_add_trace(input, trace_of_spans("w[0,30]")));
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("across=track")), columns),
        "w,2,20.0,30,1.5,t0 (p0, pid 1, built)");
    /* A name is no more unique because the filters keep nothing of its other bearer. */
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input,
                                      OPTIONS("across=track", "min-duration=20", "threads=2")),
                           "slowest"),
                     "t0 (p0, pid 1, built)");
}
END_TEST

static const char *random_spans(uint64_t *seed)
{
    const char *spans = "";
    for (int i = 0; i < 30; i++) {
        int start = (int)random_below(seed, 80);
        spans = printed("%s %c[%d,%d]", spans, (int)('a' + random_below(seed, 3)), start,
                        start + (int)random_below(seed, 40));
    }
    return spans;
}

START_TEST(the_top_rows_are_the_first_of_them_all)
{
    uint64_t seed = (uint64_t)_i;
    const char *spans = "q:";
    for (int i = 0; i < 200; i++)
        spans = printed("%s k%d[0,%d]", spans, (int)random_below(&seed, 1000),
                        (int)random_below(&seed, 5));
    const char *all = summary_of(spans, NULL, "name,total_ns");
    const char *top = summary_of(spans, OPTIONS(printed("top=%d", 1 + 9 * _i)), "name,total_ns");
    ck_assert(strncmp(all, top, strlen(top)) == 0 && all[strlen(top)] == ' ');
}
END_TEST

/* Spans are listed in order of start. */
static bool is_interrupted(const tra_table *spans, int64_t span, int64_t time)
{
    for (int64_t row = span + 1; row < tra_table_row_count(spans); row++)
        if (cell_int(spans, row, "start_ns") <= time && time < cell_int(spans, row, "end_ns"))
            return true;
    return false;
}

START_TEST(times_agree_with_brute_force)
{
    uint64_t seed = (uint64_t)_i;
    tra_input *input = input_of_trace(trace_of_spans(random_spans(&seed)));
    int64_t from = random_below(&seed, 20), to = 60 + random_below(&seed, 60), want[3][3] = {{0}};
    tra_table *spans = table_from(tra_input_list_events, input, NULL);
    for (int64_t row = 0; row < tra_table_row_count(spans); row++) {
        char name = *cell_text(spans, row, "name");
        bool is_outer = true;
        for (int64_t up = row; (up = cell_int(spans, up, "parent_id")) != TRA_NULL_INT;)
            is_outer &= *cell_text(spans, up, "name") != name;
        for (int64_t time = cell_int(spans, row, "start_ns"); time < cell_int(spans, row, "end_ns");
             time++) {
            bool counts = time >= from && time < to;
            want[name - 'a'][0] += counts;
            want[name - 'a'][1] += counts && !is_interrupted(spans, row, time);
            want[name - 'a'][2] += counts && is_outer;
        }
    }
    tra_table *summary =
        table_from(tra_input_summarize, input,
                   OPTIONS(printed("from=%d", (int)from), printed("to=%d", (int)to)));
    for (int name = 0; name < 3; name++) {
        int64_t row = row_of(summary, "name", printed("%c", 'a' + name));
        ck_assert_int_eq(cell_int(summary, row, "total_ns"), want[name][0]);
        ck_assert_int_eq(cell_int(summary, row, "self_ns"), want[name][1]);
        ck_assert_int_eq(cell_int(summary, row, "outer_ns"), want[name][2]);
    }
}
END_TEST

static const char *as_json(const tra_table *table)
{
    char *text;
    ASSERT_OK(tra_table_render(table, OPTIONS("format=json"), &text));
    const char *copy = printed("%s", text);
    tra_text_free(text);
    return copy;
}

static const char *pieces[3];

static tra_error *merge_pieces(tra_input *unused, const tra_options *options, tra_table **table)
{
    (void)unused;
    return tra_table_merge_summaries(pieces, COUNT_OF(pieces), options, table);
}

START_TEST(merged_summaries_equal_the_summary_of_all)
{
    static const char *const keys[] = {"by=name", "by=stack", "by=detail,name"};
    uint64_t seed = 9;
    tra_input *all = new_input();
    for (int i = 0; i < COUNT_OF(pieces); i++) {
        tra_trace *trace = trace_of_spans(random_spans(&seed));
        ASSERT_OK(tra_input_add_trace(all, trace));
        pieces[i] = as_json(table_from(tra_input_summarize, input_of_trace(trace),
                                       OPTIONS(keys[_i], "mergeable=1")));
    }
    const tra_options *options = OPTIONS(keys[_i]);
    ck_assert(strcmp(as_json(table_from(merge_pieces, all, options)),
                     as_json(table_from(tra_input_summarize, all, options))) == 0);
    fail_each_allocation_of_table(merge_pieces, all, options);
    ASSERT_FAILS(merge_pieces(NULL, OPTIONS("by=track"), &(tra_table *){0}), TRA_ERROR_ARGUMENT,
                 "summary 0 is not");
    ASSERT_FAILS(merge_pieces(NULL, OPTIONS("percentiles=1"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "cannot be merged");
    pieces[1] = "[[[[";
    ASSERT_FAILS(merge_pieces(NULL, options, &(tra_table *){0}), TRA_ERROR_ARGUMENT,
                 "summary 1 is not");
}
END_TEST

START_TEST(mistakes_and_lack_of_memory_are_errors)
{
    tra_input *input = input_of_json(CLANG_TRACE);
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("sort=speed"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "there are name, count");
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("by=header"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "'header' is not one of name, detail");
    fail_each_allocation_of_table(
        tra_input_summarize, input,
        OPTIONS("by=stack,kind,detail", "top=3", "percentiles=1", "across=track"));
    fail_each_allocation_of_table(tra_input_summarize, input,
                                  OPTIONS("threads=2", "within=ExecuteCompiler", "top=1"));
}
END_TEST

START_TEST(merged_spreads_count_the_ranks_that_have_no_rows)
{
    const char *by = _i ? "by=stack" : "by=name";
    const char *events[] = {"\"name\":\"f\",\"dur\":3", "\"name\":\"g\",\"dur\":9",
                            "\"name\":\"f\",\"dur\":6"};
    tra_input *all = new_input();
    for (int i = 0; i < COUNT_OF(pieces); i++) {
        const char *path = write_text(printed("%d.json", i),
                                      printed("{\"distributedInfo\":{\"rank\":%d},\"traceEvents\":"
                                              "[{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":0,%s}]}",
                                              i, events[i]));
        ASSERT_OK(tra_input_add_path(all, path));
        pieces[i] = as_json(table_from(tra_input_summarize, input_of_path(path),
                                       OPTIONS(by, "across=rank", "name=f", "mergeable=1")));
    }
    const tra_options *options = OPTIONS(by, "across=rank", "name=f");
    tra_table *merged = table_from(merge_pieces, all, options);
    ck_assert_str_eq(cells(merged, "name,participants,slowest"), "f,2,rank 2");
    ck_assert(cell_real(merged, 0, "mean_total_ns") == 3000);
    ck_assert_str_eq(as_json(merged), as_json(table_from(tra_input_summarize, all, options)));
    fail_each_allocation_of_table(merge_pieces, all, options);
    fail_each_allocation_of_table(tra_input_summarize, all,
                                  OPTIONS(by, "across=rank", "name=none", "mergeable=1"));
    ASSERT_FAILS(merge_pieces(NULL, OPTIONS("across=process"), &merged), TRA_ERROR_ARGUMENT,
                 "cannot be merged");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, recursion_counts_once_in_outer_time);
    tcase_add_test(tests, where_spans_cross_the_later_one_has_the_time);
    tcase_add_test(tests, nesting_is_worked_out_before_filters);
    tcase_add_test(tests, overlays_are_no_part_of_the_whole);
    tcase_add_test(tests, the_deviation_is_exact_for_large_close_values);
    tcase_add_test(tests, a_sum_that_overflows_is_null_and_reported);
    tcase_add_test(tests, a_window_counts_only_what_lies_inside_it);
    tcase_add_test(tests, surprising_results_are_explained);
    tcase_add_test(tests, a_call_tree_is_in_tree_order);
    tcase_add_test(tests, very_deep_nesting_needs_no_recursion);
    tcase_add_loop_test(tests, percentiles_are_exact_then_within_their_error, 0, 3);
    tcase_add_test(tests, imbalance_names_the_slowest);
    tcase_add_loop_test(tests, the_top_rows_are_the_first_of_them_all, 0, 4);
    tcase_add_loop_test(tests, times_agree_with_brute_force, 0, 8);
    tcase_add_loop_test(tests, merged_summaries_equal_the_summary_of_all, 0, 3);
    tcase_add_test(tests, mistakes_and_lack_of_memory_are_errors);
    tcase_add_loop_test(tests, merged_spreads_count_the_ranks_that_have_no_rows, 0, 2);
}
