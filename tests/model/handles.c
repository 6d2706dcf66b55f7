/* Options, built traces and tables, used rightly and wrongly. */
#include "support/spans.h"

#include <math.h>

START_TEST(bad_options_are_refused_by_name)
{
    static const char *const cases[][3] = {
        {"colour", "red", "no option called 'colour'"},
        {"threads", "-1", "below 0"},
        {"clock-period", "2.5ns", "whole number of nanoseconds"},
        {"threads", "many", "whole number"},
        {"strict", "yes", "false, true"},
        {"kind", "kernel,kernal", "'kernal' is not one of region"},
        {"by", "", "a list of names"},
        {"min-duration", "5 days", "such as 5ms"},
        {"run", "0", "last or all"},
        {"fail-above", "-1%", "percentage"},
        {"device-map", "0=1,2", "GPU=DEVICE"},
        {"device-map", "0=1,0=2", "twice"},
        {"across", "", "process, track"}};
    tra_options *options = OPTIONS("top=0");
    for (int i = 0; i < COUNT_OF(cases); i++)
        ASSERT_FAILS(tra_options_set(options, cases[i][0], cases[i][1]), TRA_ERROR_ARGUMENT,
                     cases[i][2]);
    ASSERT_OK(tra_options_set_int(options, TRA_OPTION_MIN_DURATION, 2));
    ck_assert_str_eq(cells(table_from(tra_input_summarize,
                                      input_of_trace(trace_of_spans("a[0,5] b[6,7]")), options),
                           "name"),
                     "a");
    ASSERT_FAILS(
        tra_input_summarize(input_of_text("[]"), OPTIONS("from=5", "to=5"), &(tra_table *){0}),
        TRA_ERROR_ARGUMENT, "window is empty");
}
END_TEST

static tra_error *build_trace(tra_trace **trace)
{
    int32_t track, metric;
    tra_error *error = tra_trace_new("mine", trace);
    if (!error)
        error = tra_trace_add_track(*trace, TRA_TRACK_QUEUE, "stream", "app", "node", 3, &track);
    if (!error)
        error = tra_trace_add_span(*trace, track, TRA_KIND_COPY, "copy", "dma", "why", 1, 4,
                                   TRA_FLAG_UNCLOSED | TRA_FLAG_AMBIGUOUS, 9);
    if (!error)
        error = tra_trace_add_argument_int(*trace, "bytes", 1);
    if (!error)
        error = tra_trace_add_argument_real(*trace, "rate", 0.5);
    if (!error)
        error = tra_trace_add_argument_text(*trace, "to", "\"gpu\"");
    if (!error)
        error = tra_trace_add_argument_int(*trace, "bytes", 64);
    if (!error)
        error = tra_trace_add_metric(*trace, TRA_METRIC_COUNTER, "misses", "lines", 3, &metric);
    return error ? error : tra_trace_add_sample(*trace, metric, 2, 3, 7.5);
}

static void check_trace(const tra_trace *trace)
{
    tra_input *input = input_of_trace(trace);
    ck_assert(tra_trace_span_count(trace) == 1 && tra_trace_sample_count(trace) == 1);
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL),
                           "track,process,host,device,kind,name,category,detail,duration_ns,flags,"
                           "link,file,arguments"),
                     "stream,app,node,3,copy,copy,dma,why,3,unclosed,ambiguous,9,mine,"
                     "{\"rate\":0.5,\"to\":\"\\\"gpu\\\"\",\"bytes\":64}");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("table=samples")),
                           "metric,unit,mode,device,start_ns,end_ns,value"),
                     "misses,lines,counter,3,2,3,7.5");
}

START_TEST(arguments_can_be_left_out)
{
    tra_trace *trace;
    ASSERT_OK(build_trace(&trace));
    tra_input *input = input_of_trace(keep_trace(trace));
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("arguments=0")), "name,arguments"),
        "copy,-");
}
END_TEST

START_TEST(only_the_columns_asked_for_are_made)
{
    tra_trace *trace;
    ASSERT_OK(build_trace(&trace));
    tra_input *input = input_of_trace(keep_trace(trace));
    tra_table *table =
        table_from(tra_input_list_events, input, OPTIONS("column=link", "column=name"));
    ck_assert_int_eq(tra_table_column_count(table), 2);
    ck_assert_str_eq(cells(table, "name,link"), "copy,9");
    const tra_options *values = OPTIONS("table=samples", "column=value");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, values), "value"), "7.5");
    fail_each_allocation_of_table(tra_input_list_events, input, values);
    ASSERT_FAILS(tra_input_list_events(input, OPTIONS("column=value"), &table), TRA_ERROR_ARGUMENT,
                 "no column 'value'");
}
END_TEST

static tra_error *build_and_load(void *input)
{
    tra_trace *built, *loaded = NULL;
    tra_error *error = build_trace(&built);
    if (!error)
        error = tra_input_load(input, NULL, &loaded);
    allow_allocations();
    if (!error) {
        check_trace(built);
        check_trace(loaded);
    }
    tra_trace_free(built);
    tra_trace_free(loaded);
    return error;
}

START_TEST(a_built_or_loaded_trace_keeps_everything)
{
    tra_trace *trace;
    ASSERT_OK(build_trace(&trace));
    fail_each_allocation(build_and_load, input_of_trace(keep_trace(trace)));
}
END_TEST

START_TEST(a_loaded_trace_keeps_its_files_and_can_grow)
{
    tra_input *input = input_of_trace(trace_of_spans("a[0,9] b[1,8] a[2,3]"));
    ASSERT_OK(tra_input_add_path(
        input, write_text("t.json", "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1}]")));
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input, OPTIONS("name=a"), &trace));
    keep_trace(trace);
    ASSERT_FAILS(tra_trace_add_span(trace, 0, 0, "x", NULL, NULL, 0, 1, 0, 0), TRA_ERROR_ARGUMENT,
                 "no such track");
    int32_t track;
    ASSERT_OK(
        tra_trace_add_track(trace, TRA_TRACK_STACK, "extra", NULL, NULL, TRA_NULL_INT, &track));
    ASSERT_OK(tra_trace_add_span(trace, track, 0, "x", NULL, NULL, 0, 1, 0, TRA_NULL_INT));
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input_of_trace(trace), NULL), "name,depth,file"),
        printed("a,0,built a,1,built a,0,%s x,0,(added)", scratch_path("t.json")));
}
END_TEST

START_TEST(a_trace_refuses_nonsense)
{
    tra_trace *trace = trace_of_spans("");
    int32_t id;
    ASSERT_FAILS(tra_trace_add_argument_int(trace, "n", 1), TRA_ERROR_ARGUMENT, "no span");
    ASSERT_FAILS(tra_trace_add_track(trace, 2, "t", NULL, NULL, 0, &id), TRA_ERROR_ARGUMENT,
                 "type");
    ASSERT_FAILS(tra_trace_add_span(trace, 1, 0, "s", NULL, NULL, 0, 1, 0, 0), TRA_ERROR_ARGUMENT,
                 "track");
    ASSERT_FAILS(tra_trace_add_span(trace, 0, TRA_KIND_SAMPLE, "s", NULL, NULL, 0, 1, 0, 0),
                 TRA_ERROR_ARGUMENT, "kind");
    ASSERT_FAILS(tra_trace_add_span(trace, 0, 0, "s", NULL, NULL, 1, 0, 0, 0), TRA_ERROR_ARGUMENT,
                 "before the start");
    ASSERT_FAILS(tra_trace_add_span(trace, 0, 0, "s", NULL, NULL, -2, INT64_MAX, 0, 0),
                 TRA_ERROR_ARGUMENT, "range");
    ASSERT_FAILS(tra_trace_add_span(trace, 0, 0, "s", NULL, NULL, 0, 1, 32, 0), TRA_ERROR_ARGUMENT,
                 "flag");
    ASSERT_FAILS(tra_trace_add_span(trace, 0, 0, "s", NULL, NULL, 0, 1, TRA_FLAG_INSTANT, 0),
                 TRA_ERROR_ARGUMENT, "instant");
    ASSERT_FAILS(tra_trace_add_sample(trace, 0, 0, 0, 1), TRA_ERROR_ARGUMENT, "metric");
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "m", NULL, 0, &id));
    ASSERT_FAILS(tra_trace_add_sample(trace, id, 0, 0, NAN), TRA_ERROR_ARGUMENT, "finite");
    ASSERT_FAILS(tra_trace_add_metric(trace, TRA_METRIC_COUNTER, "m", NULL, 0, &id),
                 TRA_ERROR_ARGUMENT, "another mode");
    ck_assert(tra_trace_span_count(trace) == 0 && tra_trace_sample_count(trace) == 0);
}
END_TEST

START_TEST(cells_are_checked_for_range_and_type)
{
    tra_table *table =
        table_from(tra_input_summarize, input_of_trace(trace_of_spans("a[0,5]")), NULL);
    int64_t integer;
    const char *text;
    size_t size;
    ASSERT_FAILS(tra_table_get_int(table, 1, "count", &integer), TRA_ERROR_ARGUMENT, "no row 1");
    ASSERT_FAILS(tra_table_get_int(table, -1, "count", &integer), TRA_ERROR_ARGUMENT, "no row -1");
    ASSERT_FAILS(tra_table_get_int(table, 0, "cuont", &integer), TRA_ERROR_ARGUMENT,
                 "there are name, count");
    ASSERT_FAILS(tra_table_get_int(table, 0, "mean_ns", &integer), TRA_ERROR_ARGUMENT,
                 "holds reals");
    ASSERT_OK(tra_table_get_text(table, 0, "name", &text, &size));
    ck_assert(size == 1 && cell_real(table, 0, "total_ns") == 5);
    ck_assert_str_eq(tra_table_column_name(table, 0), "name");
    ck_assert_int_eq(tra_table_column_type(table, 1), TRA_TYPE_INT);
    ck_assert(!tra_table_column_name(table, -1) &&
              !tra_table_column_type(table, tra_table_column_count(table)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bad_options_are_refused_by_name);
    tcase_add_test(tests, arguments_can_be_left_out);
    tcase_add_test(tests, only_the_columns_asked_for_are_made);
    tcase_add_test(tests, a_built_or_loaded_trace_keeps_everything);
    tcase_add_test(tests, a_loaded_trace_keeps_its_files_and_can_grow);
    tcase_add_test(tests, a_trace_refuses_nonsense);
    tcase_add_test(tests, cells_are_checked_for_range_and_type);
}
