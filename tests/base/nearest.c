#include "support/spans.h"

START_TEST(the_nearest_name_is_found)
{
    static const char *const choices[] = {"top",  "to",   "total_ns", "min-duration",
                                          "rank", "step", "steps",    NULL};
    static const char *const cases[][2] = {{"rnak", "rank"},      {"ranks", "rank"},
                                           {"RANK", "rank"},      {"min_duraton", "min-duration"},
                                           {"total", "total_ns"}, {"tota", "total_ns"},
                                           {"stepss", "steps"},   {"stop", "top"},
                                           {"skew", NULL},        {"by", NULL},
                                           {"mi", NULL},          {"", NULL},
                                           {NULL, NULL}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_pstr_eq(tra_text_find_nearest(cases[i][0], choices, COUNT_OF(choices)),
                          cases[i][1]);
    ck_assert_ptr_null(tra_text_find_nearest(printed("rank%0999d", 0), choices, COUNT_OF(choices)));
}
END_TEST

START_TEST(every_kind_of_name_gets_a_suggestion)
{
    tra_input *input = input_of_trace(trace_of_spans("q:k[0,5]"));
    tra_options *options = OPTIONS("top=0");
    tra_table *table;
    tra_report *report;
    int64_t value;
#define SUGGESTS(call, name) ASSERT_FAILS(call, TRA_ERROR_ARGUMENT, "; did you mean '" name "'?")
    SUGGESTS(tra_options_set(options, "min_duration", "1"), "min-duration");
    SUGGESTS(tra_options_set(options, "format", "jsno"), "json");
    SUGGESTS(tra_input_summarize(input, OPTIONS("by=rnak"), &table), "rank");
    SUGGESTS(tra_input_summarize(input, OPTIONS("sort=cuont"), &table), "count");
    SUGGESTS(tra_input_list_events(input, OPTIONS("column=duration"), &table), "duration_ns");
    SUGGESTS(tra_input_list_events(input, OPTIONS("table=sample"), &table), "samples");
    SUGGESTS(tra_input_analyze_gpu(input, OPTIONS("table=gasp"), &report), "gaps");
    SUGGESTS(tra_input_analyze_mpi(input, OPTIONS("table=ranks", "sort=rnak"), &report), "rank");
    report = report_from(tra_input_analyze_gpu, input, NULL);
    SUGGESTS(tra_report_get_table(report, "device", &table), "devices");
    SUGGESTS(tra_table_get_int(table_in(report, "devices"), 0, "busy", &value), "busy_ns");
    ck_assert_ptr_null(
        strstr(tra_error_message(keep_error(tra_options_set(options, "format", "xyz"))), "mean"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_nearest_name_is_found);
    tcase_add_test(tests, every_kind_of_name_gets_a_suggestion);
}
