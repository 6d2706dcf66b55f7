/* Telling hosts, ranks and GPUs apart. */
#include "formats/json/fixtures.h"

static const char *gpu_table(tra_input *input, const tra_options *options, const char *table,
                             const char *columns)
{
    return cells(table_in(report_from(tra_input_analyze_gpu, input, options), table), columns);
}

/* A marker around one launch, and its kernel, which lasts `length` us. `more` is further arguments.
 */
static const char *launch(const char *host_pid, const char *gpu_pid, const char *marker, int length,
                          const char *more)
{
    return printed(
        "{'ph':'X','cat':'user_annotation','name':'%s','pid':%s,'tid':7,'ts':1000,'dur':50},"
        "{'ph':'X','cat':'cuda_runtime','name':'launch','pid':%s,'tid':7,'ts':1010,'dur':5,"
        "'args':{'correlation':11%s}},"
        "{'ph':'X','cat':'kernel','name':'gemm','pid':%s,'tid':7,'ts':1020,'dur':%d,"
        "'args':{'correlation':11%s}},",
        marker, host_pid, host_pid, more, gpu_pid, length, more);
}

#define PID_1_NAMES                                                                                \
    "{'ph':'M','name':'process_name','pid':1,'args':{'name':'python'}},"                           \
    "{'ph':'M','name':'process_labels','pid':1,'args':{'labels':'CPU'}},"                          \
    "{'ph':'M','name':'process_labels','pid':0,'args':{'labels':'GPU 0'}},"                        \
    "{'ph':'M','name':'process_labels','pid':1,'args':{'labels':'GPU 1'}},"

START_TEST(python_as_pid_1_is_no_gpu)
{
    const char *gpu = _i % 2 ? "1" : "0", *events = launch("1", gpu, "step", 100, "");
    tra_input *input = input_of_json(_i / 2 ? printed("[" PID_1_NAMES "%s]", events)
                                            : printed("[%s" PID_1_NAMES "]", events));
    ck_assert_str_eq(spans_in(input, "name,process,device"),
                     printed("step,python,- launch,python,- gemm,GPU %s,%s", gpu, gpu));
    ck_assert_str_eq(gpu_table(input, NULL, "markers", "marker,gpu_ns"), "step,100000");
}
END_TEST

START_TEST(merged_ranks_keep_their_own_launches)
{
    const char *const ways[][3] = {
        {launch("'[TP00] 9'", "'[TP00] 0'", "a", 100, ""),
         launch("'[TP03] 9'", "'[TP03] 0'", "b", 200, ""), "0,0 3,0"},
        {launch("'[TP00-PP00] 9'", "'[TP00-PP00] 0'", "a", 100, ""),
         launch("'[TP00-PP01] 9'", "'[TP00-PP01] 0'", "b", 200, ""), "0,0 1,0"},
        {launch("9", "0", "a", 100, ",'rank':4,'device':0"),
         launch("109", "100", "b", 200, ",'rank':5,'device':0"), "4,0 5,0"}};
    tra_input *input = input_of_json(
        printed("{'distributedInfo':{'rank':7},'traceEvents':[%s%s]}", ways[_i][0], ways[_i][1]));
    ck_assert_str_eq(gpu_table(input, NULL, "markers", "marker,gpu_ns"), "b,200000 a,100000");
    ck_assert_str_eq(gpu_table(input, NULL, "devices", "rank,device"), ways[_i][2]);
    ASSERT_OK(tra_input_write_timeline(input, NULL, scratch_path("out.json")));
    input = input_of_path(scratch_path("out.json"));
    ck_assert_str_eq(gpu_table(input, NULL, "markers", "marker,gpu_ns"), "b,200000 a,100000");
    ck_assert_str_eq(gpu_table(input, NULL, "devices", "rank,device"), ways[_i][2]);
}
END_TEST

START_TEST(ranks_that_cannot_be_told_apart_get_no_launches)
{
    tra_input *input = input_of_json(
        printed("[%s%s]", launch("9", "0", "a", 100, ""), launch("19", "1", "b", 200, "")));
    ck_assert_str_eq(gpu_table(input, NULL, "launches", "kernel"), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_REPEATED_LINK), 2);
}
END_TEST

START_TEST(an_argument_called_rank_on_some_events_is_no_rank)
{
    tra_input *input = input_of_json(
        "[{'ph':'X','cat':'cpu_op','name':'a','pid':9,'tid':9,'ts':1,'dur':1,'args':{'rank':3}},"
        "{'ph':'X','cat':'cpu_op','name':'b','pid':9,'tid':9,'ts':2,'dur':1},"
        "{'ph':'X','name':'c','pid':8,'tid':8,'ts':2,'dur':1,'args':{'rank':3}}]");
    ck_assert_str_eq(spans_in(input, "rank"), "- - -");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_MIXED_RANKS), 0);
}
END_TEST

static tra_input *two_ranks_on_gpu_0(void)
{
    for (int rank = 0; rank < 2; rank++)
        write_text(printed("job/%d.json", rank),
                   json(printed("{'host_name':'n1','traceEvents':[%s],'distributedInfo':{'pg':[{'"
                                "rank':9}],'rank':%d}}",
                                launch("9", "0", "step", 100 + 100 * rank, ""), rank)));
    return input_of_path(scratch_path("job"));
}

START_TEST(each_rank_has_its_own_gpu_0_unless_told)
{
    tra_input *input = two_ranks_on_gpu_0();
    ck_assert_str_eq(gpu_table(input, NULL, "devices", "rank,device,busy_ns"),
                     "0,0,100000 1,0,200000");
    ASSERT_CONTAINS(diagnostic_messages(input), "ranks 0 and 1 both have a GPU 0");
    ck_assert_str_eq(gpu_table(input, OPTIONS("shared-gpus=1"), "devices", "rank,files,busy_ns"),
                     "-,2,200000");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_GPUS_BY_RANK), 0);
    fail_each_allocation_of_report(tra_input_analyze_gpu, input, NULL);
}
END_TEST

START_TEST(a_callers_tracks_can_have_ranks)
{
    tra_trace *trace;
    ASSERT_OK(tra_trace_new("mine", &trace));
    for (int rank = 0; rank < 2; rank++) {
        int32_t track;
        ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "q", "app", "n1", 0, &track));
        ASSERT_OK(tra_trace_set_rank(trace, track, 10 + rank));
        ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_KERNEL, "k", NULL, NULL, 0, 5, 0,
                                     TRA_NULL_INT));
    }
    ASSERT_FAILS(tra_trace_set_rank(trace, 0, -1), TRA_ERROR_ARGUMENT, "negative");
    ASSERT_FAILS(tra_trace_set_rank(trace, 2, 0), TRA_ERROR_ARGUMENT, "no such track");
    tra_input *input = input_of_trace(keep_trace(trace));
    ck_assert_str_eq(spans_in(input, "rank"), "10 11");
    ck_assert_str_eq(gpu_table(input, NULL, "devices", "rank,device"), "10,0 11,0");
}
END_TEST

START_TEST(pytorchs_counters_belong_to_one_gpu)
{
    tra_input *input =
        input_of_json("[{'ph':'C','name':'busy','pid':'GPU 3 Counters','ts':1,'args':{'':90}},"
                      "{'ph':'C','name':'busy','pid':2,'ts':1,'args':{'':10}},"
                      "{'ph':'M','name':'process_labels','pid':2,'args':{'labels':'GPU 2'}}]");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("table=samples")), "metric,device"),
        "busy,3 busy,2");
}
END_TEST

START_TEST(a_merged_files_ranks_are_the_same_in_every_call)
{
    tra_input *input = input_of_json(printed(
        "{'distributedInfo':{'rank':4},'traceEvents':[%s%s"
        "{'ph':'X','name':'other','pid':3,'tid':3,'ts':1,'dur':1}]}",
        launch("9", "0", "a", 100, ",'rank':4"), launch("109", "100", "b", 200, ",'rank':5")));
    const tra_options *options = OPTIONS("name=other", "by=rank");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, options), "rank"), "-");
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, options), "rank"), "-");
}
END_TEST

START_TEST(merged_ranks_with_one_pid_and_name_are_two_processes)
{
    tra_input *input = input_of_json(
        printed("[%s%s"
                "{'ph':'M','name':'process_labels','pid':'[TP00] 0','args':{'labels':'GPU 0'}},"
                "{'ph':'M','name':'process_labels','pid':'[TP01] 0','args':{'labels':'GPU 0'}}]",
                launch("'[TP00] 9'", "'[TP00] 0'", "a", 100, ""),
                launch("'[TP01] 9'", "'[TP01] 0'", "b", 200, "")));
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("name=gemm", "across=process")),
              "participants,max_total_ns,slowest"),
        "2,200000,GPU 0 (pid 0, rank 1)");
}
END_TEST

START_TEST(a_callers_idle_rank_counts_in_the_mean)
{
    tra_trace *trace;
    int32_t track;
    ASSERT_OK(tra_trace_new("mine", &trace));
    for (int rank = 0; rank < 4; rank++) {
        ASSERT_OK(
            tra_trace_add_track(trace, TRA_TRACK_STACK, "main", "app", NULL, TRA_NULL_INT, &track));
        ASSERT_OK(tra_trace_set_rank(trace, track, rank));
    }
    ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_REGION, "f", NULL, NULL, 0, 100, 0,
                                 TRA_NULL_INT));
    tra_input *input = input_of_trace(keep_trace(trace));
    const tra_table *table = table_from(tra_input_summarize, input, OPTIONS("across=rank"));
    ck_assert_double_eq(cell_real(table, 0, "mean_total_ns"), 25);
    fail_each_allocation_of_table(tra_input_summarize, input, OPTIONS("across=rank"));
}
END_TEST

START_TEST(ranks_on_one_pid_are_warned_of)
{
    tra_input *input = input_of_json(printed("[%s%s]", launch("9", "0", "a", 100, ",'rank':4"),
                                             launch("109", "0", "b", 200, ",'rank':5")));
    ck_assert_str_eq(gpu_table(input, NULL, "markers", "marker,gpu_ns"), "b,200000 a,100000");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_MIXED_RANKS), 1);
    ASSERT_CONTAINS(diagnostic_messages(input), "pid 0 has events of several ranks");
}
END_TEST

START_TEST(a_thread_and_a_stream_with_the_same_ids_keep_their_names_and_flows)
{
    const char *call =
        "{'ph':'X','cat':'cuda_runtime','name':'call','pid':1,'tid':7,'ts':10,'dur':5},"
        "{'ph':'s','cat':'ac2g','id':1,'pid':1,'tid':7,'ts':10},"
        "{'ph':'M','name':'thread_name','pid':1,'tid':7,'args':{'name':'main'}},";
    const char *work =
        "{'ph':'X','cat':'kernel','name':'gemm','pid':1,'tid':7,'ts':20,'dur':5},"
        "{'ph':'f','bp':'e','cat':'ac2g','id':1,'pid':1,'tid':7,'ts':20},"
        "{'ph':'M','name':'thread_name','pid':1,'tid':7,'args':{'name':'stream 7'}},";
    for (int is_swapped = 0; is_swapped < 2; is_swapped++) {
        tra_input *input =
            input_of_json(printed("[%s%s]", is_swapped ? work : call, is_swapped ? call : work));
        ck_assert_str_eq(spans_in(input, "name,track"),
                         is_swapped ? "gemm,stream 7 call,main" : "call,main gemm,stream 7");
        ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("table=edges")),
                               "kind,from_name,to_name"),
                         "launch,call,gemm");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, python_as_pid_1_is_no_gpu, 0, 4);
    tcase_add_loop_test(tests, merged_ranks_keep_their_own_launches, 0, 3);
    tcase_add_test(tests, ranks_that_cannot_be_told_apart_get_no_launches);
    tcase_add_test(tests, an_argument_called_rank_on_some_events_is_no_rank);
    tcase_add_test(tests, each_rank_has_its_own_gpu_0_unless_told);
    tcase_add_test(tests, a_callers_tracks_can_have_ranks);
    tcase_add_test(tests, pytorchs_counters_belong_to_one_gpu);
    tcase_add_test(tests, a_merged_files_ranks_are_the_same_in_every_call);
    tcase_add_test(tests, merged_ranks_with_one_pid_and_name_are_two_processes);
    tcase_add_test(tests, a_callers_idle_rank_counts_in_the_mean);
    tcase_add_test(tests, ranks_on_one_pid_are_warned_of);
    tcase_add_test(tests, a_thread_and_a_stream_with_the_same_ids_keep_their_names_and_flows);
}
