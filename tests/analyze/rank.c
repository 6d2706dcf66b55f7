#include "formats/json/fixtures.h"
#include "support/spans.h"

START_TEST(spans_rank_by_duration_or_start)
{
    tra_input *input = input_of_trace(trace_of_spans("a[5,9] b[0,4] c[2,9] | d[1,2]"));
    ck_assert_str_eq(
        cells(table_from(tra_input_rank_events, input, OPTIONS("top=3")), "name,depth"),
        "c,- a,- b,-");
    ck_assert_str_eq(
        cells(table_from(tra_input_rank_events, input, OPTIONS("sort=start", "top=2")), "name"),
        "b d");
    ck_assert_str_eq(cells(table_from(tra_input_rank_events, input_of_json(CLANG_TRACE),
                                      OPTIONS("track=cc1", "top=1")),
                           "name,track"),
                     "ExecuteCompiler,cc1");
}
END_TEST

START_TEST(spans_rank_by_a_numeric_argument)
{
    tra_input *input =
        input_of_json("[{'ph':'i','ts':0,'name':'a','args':{'n':2.5}},{'ph':'i','ts':0,'name':'b'},"
                      "{'ph':'i','ts':0,'name':'c','args':{'n':'30'}},{'ph':'i','ts':0,'name':'d','"
                      "args':{'n':-1}}]");
    ck_assert_str_eq(
        cells(table_from(tra_input_rank_events, input, OPTIONS("sort=n")), "name,value"),
        "c,30.0 a,2.5 d,-1.0");
    fail_each_allocation_of_table(tra_input_rank_events, input, OPTIONS("sort=n"));
    ck_assert_int_eq(
        tra_table_row_count(table_from(tra_input_rank_events, input, OPTIONS("sort=m"))), 0);
    ASSERT_CONTAINS(diagnostic_messages(input), "no span has a numeric argument called 'm'");
}
END_TEST

START_TEST(the_best_survive_thinning_with_their_texts)
{
    enum {
        SPANS = 30011
    };
    tra_trace *trace = trace_of_spans("q:");
    for (int64_t i = 0; i < SPANS; i++) {
        char detail[16];
        int64_t length = i * 7919 % SPANS;
        snprintf(detail, sizeof detail, "%d", (int)length);
        if (tra_trace_add_span(trace, 0, TRA_KIND_KERNEL, "k", NULL, detail, i, i + length, 0,
                               length + 1))
            ck_abort();
    }
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(
        cells(table_from(tra_input_rank_events, input, OPTIONS("top=2")), "detail,link"),
        "30010,30011 30009,30010");
    for (int i = 0; i < 3; i++)
        ASSERT_OK(tra_input_add_trace(input, trace));
    tra_table *table = table_from(tra_input_rank_events, input, OPTIONS("top=9000"));
    ck_assert_int_eq(tra_table_row_count(table), 9000);
    ck_assert(cell_int(table, 8999, "duration_ns") == SPANS - 2250 &&
              cell_int(table, 8999, "track_id") == 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, spans_rank_by_duration_or_start);
    tcase_add_test(tests, spans_rank_by_a_numeric_argument);
    tcase_add_test(tests, the_best_survive_thinning_with_their_texts);
}
