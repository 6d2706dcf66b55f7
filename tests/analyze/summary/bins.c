#include "model/trace.h"
#include "support/random.h"
#include "support/spans.h"

static tra_table *profile(const char *spans, const tra_options *options)
{
    return table_from(tra_input_summarize, input_of_trace(trace_of_spans(spans)), options);
}

#define ROWS "bin,start_ns,end_ns,name,self_ns"

START_TEST(edges_round_down_and_an_idle_bin_has_a_row)
{
    ck_assert_str_eq(cells(profile("f[10,14] g[11,13] | q:k[18,20]", OPTIONS("bins=4")), ROWS),
                     "0,10,12,f,1 0,10,12,g,1 1,12,15,f,1 1,12,15,g,1 2,15,17,-,0 3,17,20,k,2");
    ck_assert_str_eq(cells(profile("f[0,2]", OPTIONS("bins=3")), ROWS),
                     "0,0,0,-,0 1,0,1,f,1 2,1,2,f,1");
    ck_assert_str_eq(cells(profile("f[5,5]", OPTIONS("bins=3")), ROWS), "");
    ck_assert_str_eq(
        cells(profile("f[-9000000000000000000,-1] f[1,9000000000000000000]", OPTIONS("bins=2")),
              "end_ns,self_ns"),
        "0,8999999999999999999 9000000000000000000,8999999999999999999");
}
END_TEST

START_TEST(only_the_window_moves_the_edges)
{
    const char *spans = "f[0,100] g[60,70] | q:k[20,30]";
    ck_assert_str_eq(cells(profile(spans, OPTIONS("bins=2", "kind=kernel")), ROWS),
                     "0,0,50,k,10 1,50,100,-,0");
    ck_assert_str_eq(cells(profile(spans, OPTIONS("bins=2", "from=60")), ROWS),
                     "0,60,80,f,10 0,60,80,g,10 1,80,100,f,20");
    ck_assert_str_eq(cells(profile(spans, OPTIONS("bins=2", "from=90", "to=130")), ROWS),
                     "0,90,110,f,10 1,110,130,-,0");
    ck_assert_str_eq(cells(profile(spans, OPTIONS("bins=2", "from=80%")), ROWS),
                     "0,80,90,f,10 1,90,100,f,10");
    ck_assert_str_eq(cells(profile(spans, OPTIONS("bins=2", "within=k", "within=g")), ROWS),
                     "0,20,45,f,10 0,20,45,k,10 1,45,70,g,10");
}
END_TEST

START_TEST(a_bin_is_the_summary_of_its_window)
{
    uint64_t seed = (uint64_t)_i;
    tra_input *input = new_input();
    for (int file = 0; file < 3; file++) {
        const char *spans = file == 2 ? "q:" : "";
        for (int i = 0; i < 25; i++) {
            int start = (int)random_below(&seed, 300) - 100 * file;
            spans = printed("%s %c[%d,%d]", spans, (int)('a' + random_below(&seed, 3)), start,
                            start + (int)random_below(&seed, 60));
        }
        ASSERT_OK(tra_input_add_trace(input, trace_of_spans(spans)));
    }
    const char *within = _i % 2 ? "within=a" : NULL;
    tra_table *bins =
        table_from(tra_input_summarize, input, OPTIONS("bins=7", "threads=3", within));
    int64_t binned = 0, whole = 0;
    for (int64_t row = 0; row < tra_table_row_count(bins); row++) {
        if (cell_int(bins, row, "self_ns") == 0)
            continue;
        tra_table *summary =
            table_from(tra_input_summarize, input,
                       OPTIONS(printed("from=%d", (int)cell_int(bins, row, "start_ns")),
                               printed("to=%d", (int)cell_int(bins, row, "end_ns")), within));
        ck_assert_int_eq(
            cell_int(bins, row, "self_ns"),
            cell_int(summary, row_of(summary, "name", cell_text(bins, row, "name")), "self_ns"));
        binned += cell_int(bins, row, "self_ns");
    }
    tra_table *summary = table_from(tra_input_summarize, input, OPTIONS(within));
    for (int64_t row = 0; row < tra_table_row_count(summary); row++)
        whole += cell_int(summary, row, "self_ns");
    ck_assert_int_eq(binned, whole);
}
END_TEST

START_TEST(text_draws_the_top_rows_of_each_bin_as_bars)
{
    char *text;
    ASSERT_OK(tra_table_render(profile("f[0,16] g[0,3] | h[19,20]", OPTIONS("bins=2", "top=3")),
                               OPTIONS("width=56"), &text));
    ck_assert_str_eq(text, "bin  start_ns  name  self\n"
                           "  0         0  f     7 ns  ##############\n"
                           "  1        10  f     6 ns  ############\n"
                           "... and 2 more\n");
    tra_text_free(text);
}
END_TEST

START_TEST(mistakes_are_told)
{
    tra_input *input = new_input();
    for (int i = 0; i < 2; i++) {
        tra_trace *trace = trace_of_spans("f[0,10] g[2,7]");
        trace->files.items[0].origin_ns = i;
        ASSERT_OK(tra_input_add_trace(input, trace));
    }
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("bins=2", "by=stack"), &(tra_table *){0}),
                 TRA_ERROR_ARGUMENT, "cannot be combined with the key stack");
    table_from(tra_input_summarize, input, OPTIONS("bins=2"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNALIGNED_BINS), 1);
    fail_each_allocation_of_table(tra_input_summarize, input, OPTIONS("bins=3", "top=3"));
    fail_each_allocation_of_table(tra_input_summarize, input_of_trace(trace_of_spans("f[0,9]")),
                                  OPTIONS("bins=3", "threads=2", "from=1", "to=8"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, edges_round_down_and_an_idle_bin_has_a_row);
    tcase_add_test(tests, only_the_window_moves_the_edges);
    tcase_add_loop_test(tests, a_bin_is_the_summary_of_its_window, 0, 6);
    tcase_add_test(tests, text_draws_the_top_rows_of_each_bin_as_bars);
    tcase_add_test(tests, mistakes_are_told);
}
