/* Groups that depend on other spans: stacks that continue along edges, operators, repeated markers
 * and chosen occurrences. */
#include "link/hanging.h"
#include "link/load.h"
#include "support/support.h"

static const char *event(const char *category, const char *name, int pid, int start, int length,
                         int link)
{
    return printed("{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":7,\"ts\":%d,"
                   "\"dur\":%d,\"args\":{\"correlation\":%d}},",
                   category, name, pid, start, length, link);
}

/* The kernels come first, so that their track is walked before that of their launches. */
static const char *model(void)
{
    return printed("[%s%s%s%s%s%s%s%s%s{}]", event("kernel", "k", 0, 500, 30, 1),
                   event("kernel", "k", 0, 530, 20, 2), event("kernel", "lost", 0, 600, 1, 0),
                   event("gpu_user_annotation", "step", 0, 500, 50, 0),
                   event("user_annotation", "step", 9, 1, 100, 0),
                   event("cpu_op", "linear", 9, 10, 40, 0), event("cpu_op", "mm", 9, 20, 10, 0),
                   event("cuda_runtime", "launch", 9, 21, 2, 1),
                   event("cuda_runtime", "launch", 9, 40, 2, 2));
}

static const char *summary(tra_input *input, const tra_options *options, const char *columns)
{
    return cells(table_from(tra_input_summarize, input, options), columns);
}

START_TEST(work_hangs_beneath_its_launch_in_a_tree)
{
    tra_input *input = input_of_text(model());
    tra_options *options = OPTIONS("by=stack", "gpu-stacks=1");
    ck_assert_str_eq(
        summary(input, options, "depth,name,gpu_ns,total_ns"),
        "0,step,50000,100000 1,linear,50000,40000 2,mm,30000,10000 3,launch,30000,2000 "
        "4,k,30000,30000 2,launch,20000,2000 3,k,20000,20000 0,lost,1000,1000");
    fail_each_allocation_of_table(tra_input_summarize, input, options);
    tra_table *table;
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("gpu-stacks=1"), &table), TRA_ERROR_ARGUMENT,
                 "group by stack");
}
END_TEST

START_TEST(frames_that_the_filters_drop_still_lead_to_the_work)
{
    const char *path = scratch_path("out.folded");
    ASSERT_OK(tra_input_write_timeline(input_of_text(model()),
                                       OPTIONS("gpu-stacks=1", "kind=kernel"), path));
    ck_assert_str_eq(read_file(path, NULL),
                     "step;linear;mm;launch;k 30000\nstep;linear;launch;k 20000\nlost 1000\n");
}
END_TEST

START_TEST(work_is_grouped_by_its_operator_in_each_file)
{
    write_text("ranks/0.json", model());
    write_text("ranks/1.json", model());
    /* With no operators in a file, its markers serve. */
    write_text("ranks/2.json", printed("[%s%s%s{}]", event("kernel", "k", 0, 50, 7, 1),
                                       event("user_annotation", "range", 9, 1, 9, 0),
                                       event("cuda_runtime", "launch", 9, 2, 2, 1)));
    tra_input *input = input_of_path(scratch_path("ranks"));
    const char *expected = "mm,60000 linear,40000 range,7000 -,2000";
    ck_assert_str_eq(summary(input, OPTIONS("by=operator"), "operator,total_ns"), expected);
    ck_assert_str_eq(summary(input, OPTIONS("by=operator", "threads=3"), "operator,total_ns"),
                     expected);
    ck_assert_str_eq(
        summary(input, OPTIONS("by=operator", "name=k", "min-duration=25us"), "operator,total_ns"),
        "mm,60000");
    fail_each_allocation_of_table(tra_input_summarize, input, OPTIONS("by=operator"));
    input = input_of_text(printed("[%s%s{}]", event("kernel", "k", 0, 50, 7, 1),
                                  event("cuda_runtime", "launch", 9, 2, 2, 1)));
    ck_assert_str_eq(summary(input, OPTIONS("by=operator"), "operator,total_ns"), "-,7000");
    ASSERT_CONTAINS(diagnostic_messages(input), "the trace has no operators, nor markers");
}
END_TEST

START_TEST(a_repeated_marker_counts_only_when_asked_for)
{
    tra_input *input = input_of_text(model());
    ck_assert_str_eq(summary(input, OPTIONS("name=step"), "count,total_ns"), "1,100000");
    ck_assert_str_eq(summary(input, OPTIONS("name=step", "by=category"), "total_ns"),
                     "100000 50000");
    ck_assert_str_eq(summary(input, OPTIONS("category=gpu_*"), "total_ns"), "50000");
    ck_assert_str_eq(summary(input, OPTIONS("track=*annotation*"), "total_ns"), "50000");
    ck_assert_str_eq(summary(input, OPTIONS("within=step", "kind=kernel"), "name"), "");
}
END_TEST

START_TEST(occurrences_are_counted_on_each_track_in_order_of_start)
{
    const char *text = "[";
    for (int i = 5; i > 0; i--)
        text = printed("%s%s%s", text, event("c", printed("step%d", i), 1, 100 * i, i, 0),
                       event("c", printed("step%d", i), 2, 100 * i + 50, 10, 0));
    tra_input *input = input_of_text(printed("%s{}]", text));
    ck_assert_str_eq(summary(input, OPTIONS("within=step*", "occurrences=2-3"), "name,total_ns"),
                     "step3,13000 step2,12000");
    ck_assert_str_eq(summary(input, OPTIONS("within=step*", "occurrences=4-"), "name"),
                     "step5 step4");
    ck_assert_str_eq(summary(input, OPTIONS("within=step*", "occurrences=1"), "name"), "step1");
    ck_assert_str_eq(summary(input, OPTIONS("within=step*", "occurrences=6"), "name"), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "no track has more than 5");
    fail_each_allocation_of_table(tra_input_summarize, input,
                                  OPTIONS("within=step*", "occurrences=2"));
    tra_table *table;
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("occurrences=2"), &table), TRA_ERROR_ARGUMENT,
                 "give 'within' too");
    static const char *const bad[] = {"0", "3-2", "-3", "a", "", "1-2-3"};
    for (int i = 0; i < COUNT_OF(bad); i++)
        ASSERT_FAILS(tra_options_set(OPTIONS("top=1"), "occurrences", bad[i]), TRA_ERROR_ARGUMENT,
                     "such as 3-10");
}
END_TEST

/* Three threads, each with an outer and an inner span, and each inner one forks the next thread. */
static const char *callers_in_a_ring(uint32_t kinds, uint32_t most_depth)
{
    tra_trace *trace, *loaded;
    ASSERT_OK(tra_trace_new("ring", &trace));
    keep_trace(trace);
    for (int32_t i = 0, track; i < 3; i++) {
        ASSERT_OK(
            tra_trace_add_track(trace, TRA_TRACK_STACK, "t", NULL, NULL, TRA_NULL_INT, &track));
        for (int inner = 0; inner < 2; inner++)
            ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_REGION, "f", NULL, NULL, inner,
                                         9 - inner, 0, TRA_NULL_INT));
    }
    for (int i = 1; i < 6; i += 2)
        ASSERT_OK(tra_trace_add_edge(trace, TRA_EDGE_FORK, NULL, i, (i + 1) % 6));
    ASSERT_OK(tra_input_load(input_of_trace(trace), NULL, &loaded));
    tra_caller *callers = keep(tra_find_callers(keep_trace(loaded), kinds, most_depth), free);
    const char *text = "";
    for (int i = 0; i < 6; i++)
        text =
            printed("%s%c", text, callers[i].span == TRA_NONE ? '-' : (int)('0' + callers[i].span));
    return text;
}

START_TEST(any_kind_of_edge_hangs_but_makes_no_circle)
{
    ck_assert_str_eq(callers_in_a_ring(TRA_EDGE_BIT(TRA_EDGE_LAUNCH), 99), "-0-2-4");
    ck_assert_str_eq(callers_in_a_ring(TRA_EDGE_BIT(TRA_EDGE_FORK), 99), "50-234");
    ck_assert_str_eq(callers_in_a_ring(TRA_EDGE_BIT(TRA_EDGE_FORK), 2), "-0-234");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, work_hangs_beneath_its_launch_in_a_tree);
    tcase_add_test(tests, frames_that_the_filters_drop_still_lead_to_the_work);
    tcase_add_test(tests, work_is_grouped_by_its_operator_in_each_file);
    tcase_add_test(tests, a_repeated_marker_counts_only_when_asked_for);
    tcase_add_test(tests, occurrences_are_counted_on_each_track_in_order_of_start);
    tcase_add_test(tests, any_kind_of_edge_hangs_but_makes_no_circle);
}
