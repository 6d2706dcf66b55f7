#include "fixtures.h"

#include <time.h>

static tra_input *input_of(const char *kernels, const char *samples)
{
    return input_of_trace(sampled_run(kernels, samples));
}

START_TEST(a_count_is_split_among_the_kernels_running)
{
    tra_input *input = input_of("A 0 100 1100; B 0 200 700; C 0 700 700; D 1 0 100;",
                                "n 0 100 900 1; n 0 200 200 8; n 0 700 700 3; n 0 1100 1100 4;");
    const tra_options *options = OPTIONS("metric=n:counter");
    ck_assert_str_eq(
        correlated(input, options, "kernels",
                   "kernel,launches,kernel_ns,samples,covered_ns,sum,share,rate_per_us"),
        "A,1,1000,3,1000,8.0,0.5,8.0 B,1,500,1,500,4.0,0.25,8.0 D,1,100,0,0,-,-,- "
        "C,1,0,0,0,0.0,0.0,-");
    ck_assert_str_eq(
        correlated(input, options, "metrics", "device,samples,total,mean,outside,outside_total"),
        "0,4,16.0,4.0,1,4.0");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_gauge_is_weighted_by_time_or_by_samples)
{
    tra_input *input = input_of("A 0 100 200; B 0 150 190; C 0 500 510;",
                                "f 0 0 175 100; f 0 175 180 20; f 0 180 300 40; f 0 400 500 9;");
    const char *columns = "kernel,samples,covered_ns,mean,min,max,sum";
    ck_assert_str_eq(correlated(input, NULL, "kernels", columns),
                     "A,3,100,84.0,20.0,100.0,- B,3,40,75.0,20.0,100.0,- C,0,0,-,-,-,-");
    ck_assert_str_eq(correlated(input, NULL, "metrics", "samples,outside,total"), "4,1,-");
    ck_assert_str_eq(correlated(input, OPTIONS("weighting=samples"), "kernels", columns),
                     "A,2,0,30.0,20.0,40.0,- B,2,0,30.0,20.0,40.0,- C,0,0,-,-,-,-");
}
END_TEST

START_TEST(a_cumulative_metric_is_differenced)
{
    tra_input *input =
        input_of("A 0 10 20; B 0 20 30;", "e 0 25 25 1010; e 0 5 5 1000; e 0 15 15 1003;");
    ck_assert_str_eq(correlated(input, OPTIONS("metric=e:cumulative"), "kernels", "kernel,sum"),
                     "A,3.0 B,7.0");
    ck_assert_str_eq(
        correlated(input, OPTIONS("metric=e:cumulative", "from=20"), "kernels", "kernel,sum"),
        "B,7.0");
    input = input_of("A 0 0 20;", "e 0 5 5 10; e 0 15 15 4;");
    ck_assert_str_eq(correlated(input, OPTIONS("metric=e:cumulative"), "kernels", "sum"), "-6.0");
    ASSERT_CONTAINS(diagnostic_messages(input), "'e' falls");
}
END_TEST

START_TEST(skew_moves_samples_before_the_window_applies)
{
    tra_input *input = input_of("A 0 100 200;", "n 0 250 250 3;");
    ck_assert_str_eq(correlated(input, NULL, "kernels", "mean"), "-");
    ASSERT_CONTAINS(diagnostic_messages(input), "no sample falls in any kernel");
    ck_assert_str_eq(correlated(input, OPTIONS("skew=-60", "to=200"), "kernels", "mean"), "3.0");
    correlated(input, OPTIONS("skew=9223372036854775800"), "kernels", "mean");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERFLOW), 1);
}
END_TEST

START_TEST(filters_hide_kernels_without_changing_the_rest)
{
    tra_input *input = input_of("A 0 0 100; B 0 0 10; copy 0 0 50;", "n 0 5 5 6;");
    const char *columns = "kernel,sum";
    ck_assert_str_eq(correlated(input, OPTIONS("metric=n:counter", "name=B"), "kernels", columns),
                     "B,3.0");
    ck_assert_str_eq(correlated(input, OPTIONS("metric=n:counter", "kind=kernel", "kind=copy"),
                                "kernels", columns),
                     "A,2.0 copy,2.0 B,2.0");
    ck_assert_str_eq(correlated(input, OPTIONS("min-duration=1s"), "kernels", columns), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "no kernel passes the filters");
    tra_report *report;
    ASSERT_FAILS(tra_input_correlate(input, OPTIONS("kind=region"), &report), TRA_ERROR_ARGUMENT,
                 "kernel and copy");
}
END_TEST

START_TEST(a_window_cuts_kernels_and_samples)
{
    tra_input *input = input_of("A 0 0 100; B 0 40 60; step 0 10 20; step 0 70 100;",
                                "f 0 0 50 10; f 0 50 100 30;");
    ck_assert_str_eq(
        correlated(input, OPTIONS("within=step"), "kernels", "kernel,launches,kernel_ns,mean"),
        "A,1,40,25.0");
    ck_assert_str_eq(correlated(input, OPTIONS("within=step"), "metrics", "mean"), "25.0");
    ck_assert_str_eq(correlated(input, OPTIONS("within=none"), "metrics", "samples,mean"), "0,-");
}
END_TEST

START_TEST(files_stand_alone_unless_they_lack_kernels_or_samples)
{
    tra_input *input = input_of("A 0 0 10;", "f 0 0 10 1;");
    ASSERT_OK(tra_input_add_trace(input, sampled_run("A 0 0 10; B 0 0 5;", "f 0 0 10 3;")));
    ASSERT_OK(tra_input_add_trace(input, sampled_run("C 0 0 2;", "")));
    ck_assert_str_eq(correlated(input, NULL, "kernels", "kernel,launches,mean"),
                     "A,2,2.0 B,1,3.0 C,1,-");
    ASSERT_CONTAINS(diagnostic_messages(input), "kernels but no samples");
    ASSERT_OK(tra_input_add_trace(input, sampled_run("", "f 0 0 10 7;")));
    ck_assert_str_eq(correlated(input, NULL, "kernels", "kernel,mean"), "A,2.0 B,3.0 C,7.0");
    ASSERT_CONTAINS(diagnostic_messages(input), "share one clock");
}
END_TEST

START_TEST(declared_modes_hold_unless_overridden)
{
    tra_trace *trace = sampled_run("A 0 0 10;", "");
    int32_t metric;
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_COUNTER, "rocm:::waves", "waves", 0, &metric));
    ASSERT_OK(tra_trace_add_sample(trace, metric, 1, 1, 5));
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(correlated(input, OPTIONS("metric=rocm:::waves"), "kernels", "sum,unit"),
                     "5.0,waves");
    ck_assert_str_eq(correlated(input, OPTIONS("metric=rocm:::waves:gauge"), "kernels", "sum,mean"),
                     "-,5.0");
    ASSERT_OK(tra_input_add_trace(input, sampled_run("A 0 0 10;", "rocm:::waves 0 1 1 2;")));
    ck_assert_str_eq(correlated(input, NULL, "kernels", "sum"), "7.0");
    ASSERT_CONTAINS(diagnostic_messages(input), "more than one mode");
}
END_TEST

START_TEST(missing_data)
{
    tra_input *input = input_of("A 0 0 10;", "f 0 0 10 1;");
    ck_assert_str_eq(correlated(input, OPTIONS("metric=f", "metric=g"), "kernels", "metric"), "f");
    ASSERT_CONTAINS(diagnostic_messages(input), "no samples of 'g'; the sampled metrics are 'f'");
    tra_report *report;
    ASSERT_FAILS(tra_input_correlate(input, OPTIONS("metric=g"), &report), TRA_ERROR_NO_DATA,
                 "'f'");
    ASSERT_FAILS(tra_input_correlate(input_of("A 0 0 1;", ""), NULL, &report), TRA_ERROR_NO_DATA,
                 "run: there are no samples");
    ASSERT_FAILS(tra_input_correlate(input, OPTIONS("table=x"), &report), TRA_ERROR_ARGUMENT,
                 "kernels");
    ASSERT_FAILS(tra_input_correlate(NULL, NULL, &report), TRA_ERROR_ARGUMENT, "NULL");
    input = input_of("", "f 0 0 10 1;");
    ck_assert_str_eq(correlated(input, NULL, "metrics", "samples,outside"), "1,1");
    ASSERT_CONTAINS(diagnostic_messages(input), "there are no kernels");
}
END_TEST

START_TEST(sums_that_do_not_fit_are_null)
{
    tra_input *input = input_of("A 0 0 9000000000000000000; A 0 0 9000000000000000000;",
                                "f 0 0 9000000000000000000 2; n 0 1 1 1e308; n 0 2 2 1e308;");
    ck_assert_str_eq(correlated(input, OPTIONS("metric=f", "metric=n:counter"), "kernels",
                                "kernel_ns,covered_ns,sum,mean"),
                     "-,-,-,2.0 -,-,-,-");
    ck_assert_int_gt(diagnostic_count(input, TRA_DIAGNOSTIC_OVERFLOW), 0);
}
END_TEST

START_TEST(top_and_table_choose_rows)
{
    tra_input *input = input_of("A 0 0 10; B 0 10 30;", "f 0 0 30 1; f 1 0 30 1;");
    const tra_report *report = report_from(tra_input_correlate, input, OPTIONS("top=1"));
    ck_assert_str_eq(tra_report_table_name(report, 0), "kernels");
    ck_assert_str_eq(cells(table_in(report, "kernels"), "kernel"), "B");
    report = report_from(tra_input_correlate, input, OPTIONS("table=metrics"));
    ck_assert_int_eq(tra_report_table_count(report), 1);
    ck_assert_str_eq(cells(table_in(report, "metrics"), "device,gpu"), "0,0 1,-");
    ASSERT_CONTAINS(digest_of(input, NULL), "Devices that ran none are not shown");
}
END_TEST

/* A Chrome trace of one rank's GPU 0, whose clock reads 0 at `origin` microseconds. */
static const char *gpu_file(const char *name, int origin, const char *events)
{
    return write_text(
        name, printed("{\"baseTimeNanoseconds\":%d000,\"traceEvents\":[%s]}", origin, events));
}

#define KERNEL(name, pid, ts)                                                                      \
    "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"" name "\",\"pid\":" pid ",\"tid\":7,\"ts\":" ts  \
    ",\"dur\":10,\"args\":{\"device\":0}}"
#define COUNTER(pid, ts, value)                                                                    \
    "{\"ph\":\"C\",\"name\":\"n\",\"pid\":" pid ",\"ts\":" ts ",\"args\":{\"value\":" value "}}"

#define LABEL(pid)                                                                                 \
    "{\"ph\":\"M\",\"name\":\"process_labels\",\"pid\":" pid ",\"args\":{\"labels\":\"GPU 0\"}}"
#define RANK_0 "\"[TP00] 0\""
#define RANK_1 "\"[TP01] 0\""

START_TEST(files_are_aligned_by_their_origins)
{
    const char *kernels = printed("%s,%s", KERNEL("A", "0", "100"), KERNEL("B", "0", "1100"));
    tra_input *input = input_of_path(gpu_file("k.json", 5000, kernels));
    ASSERT_OK(tra_input_add_path(input, gpu_file("s.json", 6000, COUNTER("9", "105", "7"))));
    ck_assert_str_eq(correlated(input, NULL, "kernels", "kernel,mean"), "A,- B,7.0");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(ranks_have_their_own_gpus_unless_told)
{
    const char *events = printed("%s,%s,%s,%s,%s,%s", LABEL(RANK_0), LABEL(RANK_1),
                                 KERNEL("A", RANK_0, "100"), KERNEL("B", RANK_1, "100"),
                                 COUNTER(RANK_0, "105", "10"), COUNTER(RANK_1, "105", "30"));
    tra_input *input = input_of_path(gpu_file("merged.json", 5000, events));
    ck_assert_str_eq(correlated(input, NULL, "kernels", "kernel,mean"), "A,10.0 B,30.0");
    ASSERT_CONTAINS(diagnostic_messages(input), "shared-gpus");
    ck_assert_str_eq(correlated(input, OPTIONS("shared-gpus=true"), "kernels", "kernel,mean"),
                     "A,20.0 B,20.0");
}
END_TEST

START_TEST(samples_that_fit_several_ranks_say_so)
{
    tra_trace *trace = sampled_run("A 0 0 10; B 0 0 10;", "f 0 5 5 3;");
    ASSERT_OK(tra_trace_set_rank(trace, 0, 0));
    ASSERT_OK(tra_trace_set_rank(trace, 1, 1));
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(correlated(input, NULL, "metrics", "device,gpu"), "0,-");
    ASSERT_CONTAINS(diagnostic_messages(input), "which host or rank");
}
END_TEST

START_TEST(rises_past_exact_doubles_are_not_believed)
{
    const tra_options *options = OPTIONS("metric=n:cumulative");
    tra_input *input = input_of("A 0 0 10;", "n 0 1 1 9007199254740891; n 0 2 2 9007199254740991;");
    ck_assert_str_eq(correlated(input, options, "kernels", "sum"), "100.0");
    ck_assert_str_eq(diagnostic_messages(input), "");
    input = input_of("A 0 0 10;", "n 0 1 1 4611686018427387904; n 0 2 2 4611686018427388004;");
    correlated(input, options, "kernels", "sum");
    ASSERT_CONTAINS(diagnostic_messages(input), "past 2^53");
}
END_TEST

static tra_input *many_series(int count)
{
    tra_trace *trace = sampled_run("A 0 0 5;", "");
    tra_error *error = NULL;
    for (int64_t i = 1; !error && i <= count; i++) {
        int32_t metric;
        char name[32];
        snprintf(name, sizeof name, "m%d", (int)i);
        error = tra_trace_add_span(trace, 0, TRA_KIND_KERNEL, "A", NULL, NULL, 10 * i, 10 * i + 5,
                                   0, TRA_NULL_INT);
        if (!error)
            error = tra_trace_add_metric(trace, TRA_METRIC_GAUGE, name, NULL, 0, &metric);
        if (!error)
            error = tra_trace_add_sample(trace, metric, 0, 10 * i + 2, 1);
    }
    ASSERT_OK(error);
    return input_of_trace(trace);
}

/* Ten billion pairs of a launch and a series, which cannot be visited one by one. */
START_TEST(many_series_meet_many_launches)
{
    const tra_table *table = table_in(
        report_from(tra_input_correlate, many_series(100000), OPTIONS("table=kernels")), "kernels");
    ck_assert_int_eq(cell_int(table, 99999, "samples"), 100001);
    ck_assert_int_eq(cell_int(table, 99999, "covered_ns"), 500002);
    fail_each_allocation_of_report(tra_input_correlate, many_series(20), OPTIONS("table=kernels"));
}
END_TEST

typedef struct watcher {
    int calls, last_call;
} watcher;

/* Reports are 50 ms apart at least. Waiting so long turns every chance to cancel into one. */
static int watch(void *context, int64_t done, int64_t total)
{
    (void)done, (void)total;
    watcher *self = context;
    nanosleep(&(struct timespec){.tv_nsec = 51000000}, NULL);
    return ++self->calls == self->last_call;
}

static tra_error *correlate_watched(int series, watcher *watching)
{
    tra_options *options = OPTIONS("threads=1");
    ASSERT_OK(tra_options_set_progress(options, watch, watching));
    tra_report *report = NULL;
    tra_error *error = tra_input_correlate(many_series(series), options, &report);
    tra_report_free(report);
    return error;
}

START_TEST(it_can_be_cancelled_between_series)
{
    watcher one = {0}, three = {0};
    ASSERT_OK(correlate_watched(1, &one));
    ASSERT_OK(correlate_watched(3, &three));
    /* Each further series is placed, and credited. */
    ck_assert_int_ge(three.calls - one.calls, 4);
    /* The last chances come before the two tables, and after the last series. */
    watcher midway = {.last_call = three.calls - 4};
    ASSERT_FAILS(correlate_watched(3, &midway), TRA_ERROR_CANCELLED, "cancelled");
    ck_assert_int_eq(midway.calls, midway.last_call);
}
END_TEST

START_TEST(series_that_differ_only_in_their_track_show_it)
{
    tra_input *input =
        input_of_text("[{\"ph\":\"C\",\"name\":\"n\",\"pid\":1,\"ts\":1,\"args\":{\"value\":1}},"
                      "{\"ph\":\"C\",\"name\":\"n\",\"pid\":2,\"ts\":1,\"args\":{\"value\":2}}]");
    ASSERT_CONTAINS(digest_of(input, NULL), "  track  ");
    ck_assert_ptr_null(strstr(digest_of(many_series(2), NULL), "track"));
}
END_TEST

START_TEST(running_out_of_memory)
{
    const char *samples = "n -1 9 9 2; n -1 3 3 4; f 0 0 500 9; f 0 4 4 1; sclk 5 0 999 9;"
                          "sclk 0 0 999 90; sclk 1 0 999 90; f 1 0 9 1;";
    for (int i = 80; i > 0; i--)
        samples = printed("%s f 0 %d %d 3;", samples, 10 * i, 10 * i + 10);
    tra_input *input =
        input_of_trace(unmapped_run("A 2 5 900; B 2 0 10; B 3 1 10; step 2 0 950;", samples));
    fail_each_allocation_of_report(
        tra_input_correlate, input,
        OPTIONS("metric=n:counter", "metric=f", "metric=absent", "within=step"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_count_is_split_among_the_kernels_running);
    tcase_add_test(tests, a_gauge_is_weighted_by_time_or_by_samples);
    tcase_add_test(tests, a_cumulative_metric_is_differenced);
    tcase_add_test(tests, skew_moves_samples_before_the_window_applies);
    tcase_add_test(tests, filters_hide_kernels_without_changing_the_rest);
    tcase_add_test(tests, a_window_cuts_kernels_and_samples);
    tcase_add_test(tests, files_stand_alone_unless_they_lack_kernels_or_samples);
    tcase_add_test(tests, declared_modes_hold_unless_overridden);
    tcase_add_test(tests, missing_data);
    tcase_add_test(tests, sums_that_do_not_fit_are_null);
    tcase_add_test(tests, top_and_table_choose_rows);
    tcase_add_test(tests, files_are_aligned_by_their_origins);
    tcase_add_test(tests, ranks_have_their_own_gpus_unless_told);
    tcase_add_test(tests, samples_that_fit_several_ranks_say_so);
    tcase_add_test(tests, rises_past_exact_doubles_are_not_believed);
    tcase_add_test(tests, many_series_meet_many_launches);
    tcase_add_test(tests, it_can_be_cancelled_between_series);
    tcase_add_test(tests, series_that_differ_only_in_their_track_show_it);
    tcase_add_test(tests, running_out_of_memory);
}
