/* GPU work that starts at 0. */
#include "formats/json/fixtures.h"

#define LATE "1700000000000000"

static const char *event(const char *category, const char *name, const char *time)
{
    return printed("{'ph':'X','cat':'%s','name':'%s','pid':0,'tid':'%s','ts':%s,'dur':1}", category,
                   name, category, time);
}

static tra_input *after_kernel_at_zero(const char *events)
{
    return input_of_text(json(printed("[%s,%s]", event("kernel", "zero", "0"), events)));
}

START_TEST(among_late_times_it_is_skipped)
{
    tra_input *input = after_kernel_at_zero(
        printed("%s,%s", event("gpu_memcpy", "copy", "0"), event("kernel", "real", LATE)));
    ck_assert_str_eq(spans_in(input, "name"), "real");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_TIME), 2);
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("strict=1"), &(tra_table *){0}),
                 TRA_ERROR_DAMAGED, "'zero' is skipped");
    fail_each_allocation_of_table(tra_input_summarize, input, NULL);

    tra_reader *reader;
    tra_table *batch;
    ASSERT_OK(tra_reader_open(input, NULL, &reader));
    ASSERT_OK(tra_reader_next_table(reader, &batch));
    ck_assert_str_eq(cells(keep_table(batch), "name"), "real");
    tra_reader_free(reader);
}
END_TEST

START_TEST(in_a_trace_that_starts_at_zero_it_is_kept)
{
    const char *late = event("kernel", "late", LATE);
    const char *others[] = {event("kernel", "soon", "60000000"), event("kernel", "also", "0"),
                            printed("%s,%s", late, event("cpu_op", "host", "0")),
                            printed("%s,%s", late, event("kernel", "before", "-5"))};
    for (int i = 0; i < COUNT_OF(others); i++) {
        tra_input *input = after_kernel_at_zero(others[i]);
        ASSERT_CONTAINS(spans_in(input, "name"), "zero");
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_TIME), 0);
    }
}
END_TEST

START_TEST(spans_of_much_later_steps_count_too)
{
    const char *late = event("kernel", "late", LATE),
               *last = _i ? event("kernel", "soon", "5") : late;
    tra_input *input = after_kernel_at_zero(repeated("", printed("%s,", late), 10000, last));
    table_from(tra_input_summarize, input, NULL);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_TIME), !_i);
}
END_TEST

START_TEST(a_ranking_drops_it_once_a_late_span_comes)
{
    tra_input *input =
        after_kernel_at_zero(repeated("", "{},", 10000, event("kernel", "late", LATE)));
    ck_assert_str_eq(cells(table_from(tra_input_rank_events, input, OPTIONS("top=5")), "name"),
                     "late");
}
END_TEST

START_TEST(a_callers_trace_is_believed)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(after_kernel_at_zero(printed("%s,%s", event("kernel", "late", LATE),
                                                          event("cpu_op", "host", "0"))),
                             OPTIONS("kind=kernel"), &trace));
    ck_assert_str_eq(spans_in(input_of_trace(keep_trace(trace)), "name"), "zero late");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, among_late_times_it_is_skipped);
    tcase_add_test(tests, in_a_trace_that_starts_at_zero_it_is_kept);
    tcase_add_loop_test(tests, spans_of_much_later_steps_count_too, 0, 2);
    tcase_add_test(tests, a_ranking_drops_it_once_a_late_span_comes);
    tcase_add_test(tests, a_callers_trace_is_believed);
}
