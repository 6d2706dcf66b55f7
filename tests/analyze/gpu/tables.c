/* Each table on small cases worked by hand. */
#include "analyze/gpu/workload.h"

#include <math.h>

#define EXPECT(input, name, options, columns, expected)                                            \
    ck_assert_str_eq(cells(gpu_table(input, name, options), columns), expected)

/* host    [step 0-400 [load 0-90] [forward 90-200]         ]
 * calls   copy 5-8, launch 100-110, 120-150 and 160-170, graph 300-380
 * queue 0 copy 10-30, a 115-140, b 160-180, a 200-205, then the graph's a 360-370, b 390-450
 * queue 1 all-reduce 170-190 and a copy 440-460, neither with a launch */
static tra_input *training_step(void)
{
    tra_trace *trace = new_trace("step");
    lane host = add_thread(trace, "main");
    lane first = add_queue(trace, "q0", NULL, 0), second = add_queue(trace, "q1", NULL, 0);
    add_marker(host, "step", 0, 400);
    add_marker(host, "load", 0, 90);
    add_marker(host, "forward", 90, 200);
    add_call(host, "memcpy", 5, 8, 1);
    add_call(host, "read", 40, 80, NO_LINK);
    add_call(host, "launch", 100, 110, 2);
    add_call(host, "launch", 120, 150, 3);
    add_call(host, "launch", 160, 170, 4);
    add_call(host, "graph", 300, 380, 5);
    add_kernel(first, "b", 390, 450, 5);
    add_kernel(first, "a", 360, 370, 5);
    add_copy(first, "HostToDevice", 4000, 10, 30, 1);
    add_kernel(first, "a", 115, 140, 2);
    add_kernel(first, "b", 160, 180, 3);
    add_kernel(first, "a", 200, 205, 4);
    add_kernel(second, "ncclDevKernel_AllReduce", 170, 190, NO_LINK);
    add_copy(second, "DeviceToHost", 100, 440, 460, NO_LINK);
    return input_of_trace(trace);
}

START_TEST(devices_are_unions_of_intervals)
{
    tra_table *table = gpu_table(training_step(), "devices", NULL);
    ck_assert_str_eq(cells(table, "device,kernels,copies,span_ns,busy_ns,idle_ns"),
                     "0,6,2,450,160,290");
    ck_assert_str_eq(cells(table, "kernel_busy_ns,copy_busy_ns,compute_busy_ns"), "130,40,120");
    ck_assert_str_eq(cells(table, "communication_busy_ns,hidden_communication_ns,hidden_copy_ns"),
                     "20,10,10");
    ck_assert_double_eq(cell_real(table, 0, "busy_share"), 160.0 / 450);
}
END_TEST

START_TEST(communication_is_known_by_name)
{
    static const struct {
        const char *name;
        int64_t communication_ns;
    } cases[] = {{"ncclKernel_AllGather_RING_LL_Sum_int8_t", 10},
                 {"_Z21ncclDevKernel_GenericP11ncclDevComm", 10},
                 {"void rccl_main_kernel<1, 2>()", 10},
                 {"mscclKernel_Sum_float", 10},
                 {"funccluster", 0},
                 {"ncc", 0},
                 {"", 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tra_trace *trace = new_trace("t");
        add_kernel(add_queue(trace, "q", NULL, 0), cases[i].name, 0, 10, NO_LINK);
        tra_table *table = gpu_table(input_of_trace(trace), "devices", NULL);
        ck_assert_int_eq(cell_int(table, 0, "communication_busy_ns"), cases[i].communication_ns);
    }
}
END_TEST

START_TEST(gaps_tell_their_cause)
{
    tra_table *table = gpu_table(training_step(), "gaps", NULL);
    ck_assert_str_eq(cells(table, "start_ns,end_ns,idle_ns,previous,next,launch"),
                     "205,360,155,a,a,graph 30,115,85,copy,a,launch 140,160,20,a,b,launch "
                     "370,390,20,a,b,graph 190,200,10,ncclDevKernel_AllReduce,a,launch");
    ck_assert_str_eq(cells(table, "cause,late_ns,launching_ns,queued_ns"),
                     "late,95,60,0 late,70,10,5 launching,0,10,10 launching,0,10,10 queued,0,0,10");
    ck_assert_str_eq(cells(table, "host_marker,host_call"),
                     "step,- load,read forward,- step,- forward,-");
}
END_TEST

START_TEST(a_marker_with_a_link_is_no_call)
{
    tra_trace *trace = new_trace("t");
    lane thread = add_thread(trace, "t"), queue = add_queue(trace, "q", NULL, 0);
    add_span(thread, TRA_KIND_MARKER, "range", 0, 100, 1);
    add_call(thread, "launch", 90, 95, 2);
    add_kernel(queue, "a", 0, 10, 1);
    add_kernel(queue, "b", 95, 99, 2);
    tra_input *input = input_of_trace(trace);
    EXPECT(input, "gaps", NULL, "host_marker,host_call", "range,-");
    EXPECT(input, "idle", NULL, "host_marker,host_call,idle_ns", "range,-,80 range,launch,5");
}
END_TEST

START_TEST(gpus_that_wait_for_one_thread_are_each_idle)
{
    tra_trace *trace = new_trace("t");
    lane thread = add_thread(trace, "t");
    lane first = add_queue(trace, "q", NULL, 0), second = add_queue(trace, "q", NULL, 1);
    add_call(thread, "read", 20, 50, NO_LINK);
    add_call(thread, "launch", 60, 64, 1);
    add_call(thread, "launch", 80, 85, 2);
    add_kernel(first, "a", 0, 10, NO_LINK);
    add_kernel(second, "a", 0, 30, NO_LINK);
    add_kernel(second, "b", 64, 70, 1);
    add_kernel(first, "b", 87, 90, 2);
    EXPECT(input_of_trace(trace), "idle", NULL, "cause,host_call,idle_ns",
           "late,read,50 late,-,46 launching,launch,9 late,launch,4 queued,-,2");
}
END_TEST

/* Large enough to be given back while it is read, and to be reduced on two threads. */
START_TEST(a_large_part_loses_nothing)
{
    enum {
        KERNELS = 100000
    };
    tra_trace *trace = new_trace("t");
    lane thread = add_thread(trace, "t"), queue = add_queue(trace, "q", NULL, 0);
    for (int64_t i = 0; i < KERNELS; i++) {
        add_in_category(thread, "cpu_op", "mm", 10 * i, 10 * i + 5);
        add_call(thread, "launch", 10 * i + 1, 10 * i + 3, i + 1);
    }
    for (int64_t i = 0; i < KERNELS; i++)
        add_kernel(queue, "k", 10 * i + 3, 10 * i + 10, i + 1);
    tra_report *report = report_from(tra_input_analyze_gpu, input_of_trace(trace),
                                     OPTIONS(_i ? "threads=2" : "threads=1", "top=5"));
    ck_assert_str_eq(cells(table_in(report, "operators"), "operator,calls,gpu_ns"),
                     "mm,100000,700000");
    ck_assert_str_eq(cells(table_in(report, "idle"), "host_call,idle_ns"),
                     "launch,199998 mm,99999");
    ck_assert_str_eq(cells(table_in(report, "queues"), "launches,max_depth"), "100000,1");
}
END_TEST

START_TEST(top_keeps_the_longest_gaps_and_the_earlier_of_a_tie)
{
    EXPECT(training_step(), "gaps", OPTIONS("top=3"), "start_ns", "205 30 140");
    EXPECT(training_step(), "gaps", OPTIONS("top=1"), "start_ns", "205");
    EXPECT(training_step(), "gaps", OPTIONS("top=5"), "start_ns", "205 30 140 370 190");
}
END_TEST

START_TEST(markers_own_what_was_launched_inside_them)
{
    tra_input *input = training_step();
    tra_table *table = gpu_table(input, "markers", NULL);
    ck_assert_str_eq(cells(table, "marker,ranges,host_ns,kernels,copies,gpu_ns,self_gpu_ns"),
                     "step,1,400,5,1,140,70 forward,1,110,3,0,50,50 load,1,90,0,1,20,20");
    ck_assert_str_eq(cells(table, "kernel_ns,copy_ns"), "120,20 50,0 0,20");
    ck_assert_double_eq(cell_real(table, 0, "share"), 140.0 / 180);
    ASSERT_CONTAINS(diagnostic_messages(input), "no launch is recorded for 2 of 8");
}
END_TEST

START_TEST(markers_may_recur_and_cross_but_stay_on_their_thread)
{
    tra_trace *trace = new_trace("t");
    lane host = add_thread(trace, "t"), other = add_thread(trace, "t");
    lane queue = add_queue(trace, "q", NULL, 0);
    add_marker(host, "f", 0, 50);
    add_marker(host, "f", 10, 30);
    add_marker(host, "g", 20, 70);
    add_marker(other, "elsewhere", 0, 100);
    add_marker(host, "a mark", 25, 25);
    static const int64_t launched_at[] = {15, 25, 50, 70};
    for (int64_t i = 0; i < COUNT_OF(launched_at); i++) {
        add_call(host, "launch", launched_at[i], launched_at[i] + 2, i + 1);
        add_kernel(queue, "k", 1000 * (i + 1), 1000 * (i + 1) + (1 << i), i + 1);
    }
    EXPECT(input_of_trace(trace), "markers", NULL, "marker,ranges,host_ns,gpu_ns,self_gpu_ns",
           "g,1,50,6,6 f,2,50,3,1 elsewhere,1,100,0,0");
}
END_TEST

START_TEST(deep_markers_are_not_quadratic)
{
    const int64_t depth = 50000;
    tra_trace *trace = new_trace("t");
    lane host = add_thread(trace, "t"), queue = add_queue(trace, "q", NULL, 0);
    for (int64_t i = 0; i < depth; i++) {
        add_marker(host, "nested", 2 * i, 8 * depth - 2 * i);
        add_marker(host, "crossing", 2 * i, 2 * (depth + i));
        add_call(host, "launch", 2 * i, 2 * i + 1, i + 1);
        add_kernel(queue, "k", 2 * i + 1, 2 * i + 2, i + 1);
    }
    EXPECT(input_of_trace(trace), "markers", OPTIONS("top=5"), "marker,kernels,self_gpu_ns",
           "crossing,50000,50000 nested,50000,0");
}
END_TEST

START_TEST(launches_share_a_graph_call_among_its_work)
{
    tra_table *table = gpu_table(training_step(), "launches", NULL);
    ck_assert_str_eq(cells(table, "kernel,launches,shorter,call_ns,kernel_ns"),
                     "b,2,1,70,80 a,3,2,60,40");
    ck_assert_str_eq(cells(table, "min_delay_ns,max_delay_ns"), "40,90 15,60");
    ck_assert_double_eq(cell_real(table, 0, "mean_delay_ns"), 65);
}
END_TEST

START_TEST(the_first_of_several_linked_calls_is_the_launch)
{
    tra_trace *trace = new_trace("t");
    lane host = add_thread(trace, "t"), queue = add_queue(trace, "q", NULL, 0);
    add_call(host, "inner", 12, 14, 1);
    add_call(host, "short", 10, 11, 1);
    add_call(host, "outer", 10, 20, 1);
    add_span(host, TRA_KIND_SUMMARY, "repeat", 0, 90, 1);
    add_call(host, "forward", 0, 5, 2);
    add_call(host, "backward", 6, 9, 2);
    add_kernel(queue, "k", 8, 90, 1);
    tra_input *input = input_of_trace(trace);
    EXPECT(input, "launches", NULL, "kernel,call_ns,min_delay_ns", "k,10,-2");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_APPROXIMATE), 1);
}
END_TEST

START_TEST(filters_choose_the_work_but_not_its_launches_or_markers)
{
    tra_input *input = training_step();
    EXPECT(input, "devices", OPTIONS("name=b"), "kernels,span_ns,busy_ns", "2,290,80");
    EXPECT(input, "devices", OPTIONS("kind=copy"), "kernels,copies,busy_ns", "0,2,40");
    EXPECT(input, "devices", OPTIONS("track=q1"), "kernels,copies,busy_ns", "1,1,40");
    EXPECT(input, "gaps", OPTIONS("name=b", "kind=kernel"), "idle_ns,cause,host_marker",
           "210,late,step");
    EXPECT(input, "markers", OPTIONS("min-duration=50"), "marker,gpu_ns",
           "step,60 forward,0 load,0");
    EXPECT(input, "launches", OPTIONS("name=b"), "kernel,call_ns", "b,70");
}
END_TEST

START_TEST(time_outside_the_window_is_neither_busy_nor_idle)
{
    tra_input *input = training_step();
    const char *usage = "kernels,copies,span_ns,busy_ns,idle_ns";
    EXPECT(input, "devices", OPTIONS("from=20", "to=130"), usage, "1,1,110,25,85");
    EXPECT(input, "devices", OPTIONS("from=50", "to=100"), usage, "0,0,50,0,50");
    ck_assert_str_eq(diagnostic_messages(input), "");
    EXPECT(input, "devices", OPTIONS("within=read", "within=graph"), usage, "1,0,120,10,110");
    EXPECT(input, "devices", OPTIONS("from=1000"), usage, "");
    EXPECT(input, "gaps", OPTIONS("from=50", "to=104"),
           "start_ns,end_ns,idle_ns,late_ns,launching_ns,previous,next", "50,104,54,50,4,copy,a");
    EXPECT(input, "markers", OPTIONS("from=380"), "marker,ranges,host_ns,gpu_ns", "step,1,20,60");
    EXPECT(input, "copies", OPTIONS("to=15"), "copies,total_ns,bytes", "1,5,1000");
}
END_TEST

START_TEST(copies_take_a_missing_size_from_their_call)
{
    tra_trace *trace = new_trace("t");
    lane host = add_thread(trace, "t"), queue = add_queue(trace, "q", NULL, 0);
    static const char *const sizes[] = {"2000", "64", "many", "-1"};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        add_call(host, "memcpy", i, i + 1, i + 1);
        ASSERT_OK(tra_trace_add_argument_text(trace, "size", sizes[i]));
    }
    add_copy(queue, "HostToDevice", TRA_NULL_INT, 0, 1000, 1);
    add_copy(queue, "HostToDevice", TRA_NULL_INT, 1000, 2000, NO_LINK);
    ASSERT_OK(tra_trace_add_argument_real(trace, "bytes", 6000));
    add_copy(queue, "HostToDevice", TRA_NULL_INT, 2000, 9000, 3);
    add_copy(queue, "Fill", TRA_NULL_INT, 9000, 9010, 2);
    add_copy(queue, "Fill", TRA_NULL_INT, 9010, 9020, 2);
    add_copy(queue, "Fill", TRA_NULL_INT, 9020, 9030, 4);
    add_copy(queue, NULL, 8, 9030, 9030, NO_LINK);
    tra_input *input = input_of_trace(trace);
    tra_table *table = gpu_table(input, "copies", NULL);
    ck_assert_str_eq(cells(table, "direction,copies,total_ns,sized_copies,bytes"),
                     "HostToDevice,3,9000,2,8000 Fill,3,30,0,- -,1,0,1,8");
    ck_assert_double_eq(cell_real(table, 0, "bytes_per_second"), 4e9);
    ck_assert(isnan(cell_real(table, 1, "bytes_per_second")));
    ck_assert(isnan(cell_real(table, 2, "bytes_per_second")));
    ASSERT_CONTAINS(diagnostic_messages(input), "no size is recorded for 4 of 7 copies");
    ASSERT_CONTAINS(gpu_text(input, NULL), "No size is recorded for 4 of 7 copies.");
}
END_TEST

START_TEST(overlaps_are_counted_per_queue)
{
    tra_trace *trace = new_trace("t");
    lane first = add_queue(trace, "q", NULL, 0), namesake = add_queue(trace, "q", NULL, 0);
    add_kernel(first, "a", 0, 100, NO_LINK);
    add_kernel(first, "b", 98, 200, NO_LINK);
    add_kernel(first, "inside", 150, 157, NO_LINK);
    add_kernel(first, "point", 160, 160, NO_LINK);
    add_kernel(first, "touching", 200, 300, NO_LINK);
    add_kernel(namesake, "parallel", 50, 250, NO_LINK);
    tra_input *input = input_of_trace(trace);
    EXPECT(input, "overlaps", NULL,
           "device,queue,spans,overlaps,overlap_ns,largest_ns,largest_start_ns,previous,next",
           "0,q,5,2,9,7,150,b,inside");
    EXPECT(input, "overlaps", OPTIONS("to=99"), "spans,overlaps,largest_ns", "2,1,1");
    EXPECT(input, "devices", NULL, "span_ns,busy_ns", "300,300");
    ASSERT_CONTAINS(gpu_text(input, NULL), "2 kernels or copies began before earlier work");
}
END_TEST

START_TEST(a_trace_without_links_says_so)
{
    tra_trace *trace = new_trace("t");
    lane queue = add_queue(trace, "q", NULL, 0);
    add_marker(add_thread(trace, "t"), "step", 0, 100);
    add_kernel(queue, "a", 0, 10, NO_LINK);
    add_kernel(queue, "b", 30, 40, 7);
    tra_input *input = input_of_trace(trace);
    EXPECT(input, "devices", NULL, "idle_ns", "20");
    ck_assert_str_eq(diagnostic_messages(input), "");
    EXPECT(input, "gaps", NULL, "idle_ns,cause,late_ns,queued_ns,launch", "20,-,-,-,-");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
    EXPECT(input, "markers", NULL, "marker", "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
    EXPECT(input, "launches", NULL, "kernel", "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
    EXPECT(input, "copies", NULL, "copies", "");
    ASSERT_CONTAINS(diagnostic_messages(input), "found no GPU copies");
    ASSERT_CONTAINS(gpu_text(input, NULL), "does not link GPU work");
}
END_TEST

START_TEST(a_trace_without_markers_says_so)
{
    tra_trace *trace = new_trace("t");
    add_call(add_thread(trace, "t"), "launch", 0, 1, 1);
    add_kernel(add_queue(trace, "q", NULL, 0), "a", 5, 10, 1);
    tra_input *input = input_of_trace(trace);
    EXPECT(input, "markers", NULL, "marker", "");
    ASSERT_CONTAINS(diagnostic_messages(input), "has no markers");
    ASSERT_CONTAINS(gpu_text(input, NULL), "has no markers");
}
END_TEST

START_TEST(no_gpu_work_is_a_warning)
{
    tra_trace *trace = new_trace("host-only");
    add_call(add_thread(trace, "t"), "f", 0, 1, NO_LINK);
    tra_input *input = input_of_trace(trace);
    ASSERT_CONTAINS(gpu_text(input, NULL), "There is no GPU work to report.");
    ASSERT_CONTAINS(diagnostic_messages(input), "host-only: found no GPU kernels or copies");
    input = training_step();
    ASSERT_CONTAINS(gpu_text(input, OPTIONS("name=absent")), "within the filters");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_MATCH), 1);
}
END_TEST

START_TEST(the_text_leads_with_the_answer)
{
    const char *text = gpu_text(training_step(), OPTIONS("top=1"));
    const char *answer = "The GPU was idle for 290 ns of 450 ns (64.4%). Of the idle time, 56.9% "
                         "passed before the host began to launch the next work, 31.0% passed "
                         "during the launch call, 12.1% passed with the next work already queued.";
    ck_assert_ptr_eq(strstr(text, "The run is host-bound: 56.7% of the GPU's time went to"), text);
    ASSERT_CONTAINS(text, answer);
    ASSERT_CONTAINS(text, "Communication took 20 ns, 50.0% of it hidden");
    ASSERT_CONTAINS(gpu_text(training_step(), OPTIONS("table=launches")),
                    "3 of 5 kernels took less time to run than to launch.");
    ASSERT_CONTAINS(text, "22.2% of the GPU time has no recorded launch");
}
END_TEST

START_TEST(times_may_span_the_whole_range)
{
    tra_trace *trace = new_trace("t");
    lane host = add_thread(trace, "t"), queue = add_queue(trace, "q", NULL, 0);
    add_marker(host, "m", INT64_MIN + 1, -5);
    add_call(host, "launch", INT64_MIN + 1, INT64_MIN + 2, 1);
    add_kernel(queue, "first", INT64_MIN + 1, INT64_MIN + 11, 1);
    add_kernel(queue, "last", INT64_MAX - 10, INT64_MAX, 1);
    tra_input *input = input_of_trace(trace);
    EXPECT(input, "devices", NULL, "span_ns,busy_ns,idle_ns", "-,20,-");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERFLOW), 2);
    EXPECT(input, "gaps", NULL, "idle_ns,cause,late_ns,queued_ns", "-,queued,0,-");
    EXPECT(input, "launches", NULL, "kernel,max_delay_ns", "first,0 last,-");
    EXPECT(input, "markers", NULL, "gpu_ns", "20");
}
END_TEST

START_TEST(misuse_is_refused)
{
    tra_report *report;
    ASSERT_FAILS(tra_input_analyze_gpu(training_step(), OPTIONS("table=gap"), &report),
                 TRA_ERROR_ARGUMENT, "overlaps");
    ck_assert_ptr_null(report);
    ASSERT_FAILS(tra_input_analyze_gpu(NULL, NULL, &report), TRA_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(tra_input_analyze_gpu(training_step(), NULL, NULL), TRA_ERROR_ARGUMENT, "NULL");
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    fail_each_allocation_of_report(tra_input_analyze_gpu, training_step(), NULL);
    fail_each_allocation_of_report(tra_input_analyze_gpu, training_step(),
                                   OPTIONS("top=2", "within=step"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, devices_are_unions_of_intervals);
    tcase_add_test(tests, communication_is_known_by_name);
    tcase_add_test(tests, gaps_tell_their_cause);
    tcase_add_test(tests, a_marker_with_a_link_is_no_call);
    tcase_add_test(tests, gpus_that_wait_for_one_thread_are_each_idle);
    tcase_add_loop_test(tests, a_large_part_loses_nothing, 0, 2);
    tcase_add_test(tests, top_keeps_the_longest_gaps_and_the_earlier_of_a_tie);
    tcase_add_test(tests, markers_own_what_was_launched_inside_them);
    tcase_add_test(tests, markers_may_recur_and_cross_but_stay_on_their_thread);
    tcase_add_test(tests, deep_markers_are_not_quadratic);
    tcase_add_test(tests, launches_share_a_graph_call_among_its_work);
    tcase_add_test(tests, the_first_of_several_linked_calls_is_the_launch);
    tcase_add_test(tests, filters_choose_the_work_but_not_its_launches_or_markers);
    tcase_add_test(tests, time_outside_the_window_is_neither_busy_nor_idle);
    tcase_add_test(tests, copies_take_a_missing_size_from_their_call);
    tcase_add_test(tests, overlaps_are_counted_per_queue);
    tcase_add_test(tests, a_trace_without_links_says_so);
    tcase_add_test(tests, a_trace_without_markers_says_so);
    tcase_add_test(tests, no_gpu_work_is_a_warning);
    tcase_add_test(tests, the_text_leads_with_the_answer);
    tcase_add_test(tests, times_may_span_the_whole_range);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
}
