/* Several files, hosts and clocks: which of their GPUs are the same one. */
#include "analyze/gpu/workload.h"
#include "model/trace.h"

/* A file with kernels at these two times, 10 ns each, both launched at `first` inside "step". */
static tra_trace *run(const char *name, const char *host, int64_t device, int64_t first,
                      int64_t second)
{
    tra_trace *trace = new_trace(name);
    lane thread = add_thread(trace, "main"), queue = add_queue(trace, "q", host, device);
    add_marker(thread, "step", first, first + 15);
    add_call(thread, "launch", first, first + 1, 1);
    add_kernel(queue, name, first, first + 10, 1);
    add_kernel(queue, name, second, second + 10, 1);
    return trace;
}

static tra_trace *with_origin(tra_trace *trace, int64_t origin_ns)
{
    trace->files.items[0].origin_ns = origin_ns;
    return trace;
}

static tra_input *both(const tra_trace *first, const tra_trace *second)
{
    tra_input *input = input_of_trace(first);
    ASSERT_OK(tra_input_add_trace(input, second));
    return input;
}

static const char *devices(tra_input *input)
{
    return cells(gpu_table(input, "devices", NULL), "host,file,device,files,span_ns,busy_ns");
}

START_TEST(processes_on_one_host_share_a_gpu)
{
    tra_input *input = both(run("a", "node", 0, 0, 100), run("b", "node", 0, 5, 50));
    ck_assert_str_eq(devices(input), "node,a,0,2,110,35");
    ck_assert_str_eq(cells(gpu_table(input, "gaps", NULL), "file,start_ns,idle_ns,previous,next"),
                     "a,60,40,b,a b,15,35,b,b");
    ASSERT_CONTAINS(gpu_text(input, NULL), "are taken to share that GPU");
    ck_assert_int_eq(tra_table_row_count(gpu_table(input, "overlaps", NULL)), 0);
    /* Each file numbers its links from 1. */
    ck_assert_str_eq(cells(gpu_table(input, "launches", NULL), "kernel,launches,max_delay_ns"),
                     "a,2,100 b,2,45");
    ck_assert_str_eq(cells(gpu_table(input, "markers", NULL), "ranges,host_ns,kernels"), "2,30,4");
}
END_TEST

START_TEST(the_time_between_two_runs_is_not_idle)
{
    tra_input *input = both(run("a", "node", 0, 0, 20), run("b", "node", 0, 5000, 5020));
    ck_assert_str_eq(devices(input), "node,a,0,2,60,40");
    ck_assert_str_eq(cells(gpu_table(input, "gaps", NULL), "start_ns,idle_ns"), "10,10 5010,10");
}
END_TEST

START_TEST(other_hosts_and_unknown_ones_have_other_gpus)
{
    tra_input *input = both(run("a", "node2", 0, 0, 100), run("b", "node1", 0, 5, 50));
    ck_assert_str_eq(devices(input), "node1,b,0,1,55,20 node2,a,0,1,110,20");
    ASSERT_CONTAINS(gpu_text(input, NULL), "Together the 2 GPUs were idle for 125 ns of 165 ns");
    ASSERT_CONTAINS(gpu_text(input, NULL), "node1");
    input = both(run("a", NULL, 0, 0, 100), run("b", NULL, 0, 5, 50));
    ck_assert_str_eq(devices(input), "-,a,0,1,110,20 -,b,0,1,55,20");
    input = both(run("a", "node", 1, 0, 100), run("b", "node", 0, 5, 50));
    ck_assert_str_eq(devices(input), "node,b,0,1,55,20 node,a,1,1,110,20");
}
END_TEST

START_TEST(origins_align_the_files_and_times_stay_their_own)
{
    tra_input *input = both(with_origin(run("a", "node", 0, 1000, 1100), 7000),
                            with_origin(run("b", "node", 0, 5, 50), 8000));
    ck_assert_str_eq(devices(input), "node,a,0,2,110,35");
    ck_assert_str_eq(cells(gpu_table(input, "gaps", NULL), "file,start_ns,end_ns,cause"),
                     "a,1060,1100,queued b,15,50,queued");
    fail_each_allocation_of_report(tra_input_analyze_gpu, input, NULL);
}
END_TEST

START_TEST(clocks_that_cannot_be_aligned_stay_apart)
{
    const char *apart = "node,a,0,1,110,20 node,b,0,1,55,20";
    tra_trace *first = with_origin(run("a", "node", 0, 0, 100), 0);
    ck_assert_str_eq(devices(both(first, run("b", "node", 0, 5, 50))), apart);
    ck_assert_str_eq(devices(both(first, with_origin(run("b", "node", 0, 5, 50), INT64_MAX))),
                     apart);
}
END_TEST

START_TEST(each_file_has_its_own_window)
{
    tra_input *input = both(run("a", "node", 0, 0, 100), run("b", "node", 0, 12, 50));
    ck_assert_str_eq(
        cells(gpu_table(input, "devices", OPTIONS("within=step")), "kernels,span_ns,busy_ns"),
        "2,27,20");
    ck_assert_str_eq(cells(gpu_table(input, "devices", OPTIONS("within=b")), "kernels,span_ns"),
                     "2,20");
}
END_TEST

START_TEST(unnumbered_work_belongs_to_the_only_gpu)
{
    tra_trace *trace = run("a", "node", 3, 0, 100);
    add_copy(add_queue(trace, "to host", "node", NO_DEVICE), NULL, 1, 105, 120, NO_LINK);
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(devices(input), "node,a,3,1,120,30");
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "'to host' names no GPU; its work is counted on GPU 3");
    ck_assert_str_eq(cells(gpu_table(input, "devices", OPTIONS("kind=copy")), "device,busy_ns"),
                     "3,15");
    fail_each_allocation_of_report(tra_input_analyze_gpu, input, NULL);

    add_kernel(add_queue(trace, "q", "node", 4), "k", 0, 1, NO_LINK);
    ck_assert_str_eq(devices(input), "node,a,3,1,110,20 node,a,4,1,1,1 node,a,-,1,15,15");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
}
END_TEST

START_TEST(unnumbered_gpus_are_told_apart_by_process)
{
    tra_trace *trace = new_trace("t");
    static const char *const ranks[] = {"rank 0", "rank 1", "rank 1"};
    for (int i = 0; i < COUNT_OF(ranks); i++) {
        lane queue = {trace};
        ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "q", ranks[i], "node", NO_DEVICE,
                                      &queue.track));
        add_kernel(queue, "k", i, 10 + i, NO_LINK);
    }
    ck_assert_str_eq(
        cells(gpu_table(input_of_trace(trace), "devices", NULL), "device,process,busy_ns"),
        "-,rank 0,10 -,rank 1,11");
}
END_TEST

static const char *findings[3];

static const char *findings_of(tra_input *input)
{
    tra_report *report = report_from(tra_input_analyze_gpu, input, OPTIONS("findings=1"));
    return cell_text(table_in(report, "findings"), 0, "findings");
}

static tra_error *merge(tra_input *input, const tra_options *options, tra_report **report)
{
    return tra_input_merge_gpu_findings(input, findings, COUNT_OF(findings), options, report);
}

static const char *rendered(const tra_report *report, const char *format)
{
    char *text;
    ASSERT_OK(tra_report_render(report, OPTIONS(format), &text));
    const char *copy = printed("%s", text);
    tra_text_free(text);
    return copy;
}

START_TEST(findings_made_apart_merge_into_the_report_of_all)
{
    tra_trace *traces[] = {run("a", "node", 0, 0, 100), run("b", "node", 0, 5, 50),
                           with_origin(run("50% of \xff", NULL, 0, 7, 300), 7000),
                           with_origin(run("a", NULL, 1, 9, 70), 8000)};
    tra_input *all = both(traces[0], traces[1]);
    findings[0] = findings_of(all);
    for (int i = 1; i < COUNT_OF(findings); i++) {
        ASSERT_OK(tra_input_add_trace(all, traces[i + 1]));
        findings[i] = findings_of(input_of_trace(traces[i + 1]));
    }
    tra_report *whole = report_from(tra_input_analyze_gpu, all, NULL);
    tra_report *merged = report_from(merge, all, NULL);
    ck_assert(strcmp(rendered(merged, "format=json"), rendered(whole, "format=json")) == 0);
    ck_assert(strcmp(rendered(merged, "format=text"), rendered(whole, "format=text")) == 0);
    fail_each_allocation_of_report(merge, all, NULL);
    fail_each_allocation_of_report(tra_input_analyze_gpu, input_of_trace(traces[2]),
                                   OPTIONS("findings=1"));

    ASSERT_FAILS(merge(all, OPTIONS("shapes=1"), &merged), TRA_ERROR_ARGUMENT, "same options");
    const char *last = findings[2];
    for (int size = 0; size < (int)strlen(last); size += 7) {
        findings[2] = printed("%.*s", size, last);
        ASSERT_FAILS(merge(all, NULL, &merged), TRA_ERROR_ARGUMENT, "text 2 is not");
    }
    findings[2] = findings_of(input_of_trace(traces[1]));
    ASSERT_FAILS(merge(all, NULL, &merged), TRA_ERROR_ARGUMENT, "may share GPUs");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, processes_on_one_host_share_a_gpu);
    tcase_add_test(tests, the_time_between_two_runs_is_not_idle);
    tcase_add_test(tests, other_hosts_and_unknown_ones_have_other_gpus);
    tcase_add_test(tests, origins_align_the_files_and_times_stay_their_own);
    tcase_add_test(tests, clocks_that_cannot_be_aligned_stay_apart);
    tcase_add_test(tests, each_file_has_its_own_window);
    tcase_add_test(tests, unnumbered_work_belongs_to_the_only_gpu);
    tcase_add_test(tests, unnumbered_gpus_are_told_apart_by_process);
    tcase_add_test(tests, findings_made_apart_merge_into_the_report_of_all);
}
