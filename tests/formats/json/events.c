/* What the events of each producer mean. */
#include "fixtures.h"

START_TEST(clang_nests_by_completion_with_rounding)
{
    tra_input *input = input_of_json(CLANG_TRACE);
    ck_assert_str_eq(spans_in(input, "process,track,name,detail,depth,flags"),
                     "clang,cc1,ExecuteCompiler,-,0,- clang,cc1,InstantiateClass,R<\xC3\xA9>,1,- "
                     "clang,cc1,InstantiateClass,R<1>,2,- clang,cc1,Backend,-,1,- "
                     "clang,cc1 (Source),Source,C:\\a.h,0,- clang,cc1 (Source),Source,b.h,1,-");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("kind=summary")), "name"),
        "Total InstantiateClass");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("templates=1")), "arguments"),
        "- {\"line\":4}");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("table=metadata")), "key,value"),
        "beginningOfTime,1700000000000000");
}
END_TEST

START_TEST(a_name_alone_does_not_make_a_summary_row)
{
    ck_assert_str_eq(
        spans_in(input_of_json("[{'ph':'X','ts':0,'dur':1,'name':'Total cost'}]"), "kind"),
        "region");
}
END_TEST

#define KINETO_TRACE                                                                               \
    "{'host_name':'n1','traceEvents':["                                                            \
    "{'ph':'X','cat':'user_annotation','name':'step','pid':9,'tid':9,'ts':1712195495519689.047,'"  \
    "dur':9.5},"                                                                                   \
    "{'ph':'X','cat':'cuda_runtime','name':'launch','pid':9,'tid':9,'ts':1712195495519690,'dur':"  \
    "1,'args':{'correlation':5}},"                                                                 \
    "{'ph':'X','cat':'kernel','name':'gemm','pid':0,'tid':7,'ts':1712195495519695,'dur':2,'args':" \
    "{'device':2,'correlation':5}},"                                                               \
    "{'ph':'X','cat':'gpu_memcpy','name':'Memcpy "                                                 \
    "HtoD','pid':0,'tid':7,'ts':1712195495519697,'dur':1},"                                        \
    "{'ph':'X','cat':'gpu_user_annotation','name':'step','pid':0,'tid':7,'ts':1712195495519695,'"  \
    "dur':3},"                                                                                     \
    "{'ph':'s','cat':'ac2g','id':5,'pid':9,'tid':9,'ts':1712195495519690},"                        \
    "{'ph':'X','cat':'Trace','name':'Profiler','pid':'Spans','tid':'All','ts':1,'dur':1},"         \
    "{'ph':'C','name':'mem','pid':9,'ts':1,'args':{'used':1}},"                                    \
    "{'ph':'M','name':'process_labels','pid':0,'args':{'labels':'GPU 2'}},"                        \
    "{'ph':'M','name':'process_name','pid':0,'args':{'name':'python'}}]}"

START_TEST(pytorch_gives_gpu_work_links_and_exact_times)
{
    tra_input *input = input_of_json(KINETO_TRACE);
    ck_assert_str_eq(spans_in(input, "name,kind,process,host,device,link,flags"),
                     "step,marker,Process 9,n1,-,-,- launch,region,Process 9,n1,-,5,- "
                     "gemm,kernel,GPU 2,n1,2,5,- "
                     "Memcpy HtoD,copy,GPU 2,n1,2,-,- step,marker,GPU 2,n1,2,-,-");
    tra_table *spans = table_from(tra_input_list_events, input, NULL);
    ck_assert_int_eq(cell_int(spans, 0, "start_ns"), 1712195495519689047);
    ck_assert_int_eq(cell_int(spans, 0, "end_ns"), 1712195495519698547);
    ck_assert_str_eq(cell_text(spans, 3, "arguments"), json("{'direction':'HostToDevice'}"));
    ck_assert_str_eq(cell_text(spans, 4, "track"), "Thread 7 (gpu_user_annotation)");
}
END_TEST

#define RPD_TRACE                                                                                  \
    "[{},{'name':'process_name','ph':'M','pid':'2','args':{'name':'GPU2'}},"                       \
    "{'pid':'2','tid':'0','name':'k','ts':'50','dur':'5','ph':'X','args':{'desc':'"                \
    "KernelExecution'}},"                                                                          \
    "{'pid':'2','tid':'0','name':'c','ts':'60','dur':'5','ph':'X','args':{'desc':'"                \
    "CopyDeviceToHost'}},"                                                                         \
    "{'pid':'8','tid':'8','name':'range','ts':'0','dur':'90','ph':'X'},"                           \
    "{'pid':'8','tid':'8','name':'hipGraphLaunch','ts':'10','dur':'9','ph':'X'},"                  \
    "{'pid':'8','tid':'8','cat':'api_op','ts':'17','id':'1','ph':'s'},"                            \
    "{'pid':'2','tid':'0','cat':'api_op','ts':'50','id':'1','ph':'f','bp':'e'},"                   \
    "{'pid':'8','tid':'8','cat':'api_op','ts':'17','id':'2','ph':'s'},"                            \
    "{'pid':'2','tid':'0','cat':'api_op','ts':'52','id':'2','ph':'f'},"                            \
    "{'pid':'8','tid':'8','cat':'other','ts':'80','id':'1','ph':'f','bp':'e'}]"

START_TEST(flows_link_a_launch_to_its_work)
{
    tra_table *spans = table_from(tra_input_list_events, input_of_json(RPD_TRACE), NULL);
    ck_assert_str_eq(cells(spans, "name,kind,device"),
                     "k,kernel,2 c,copy,2 range,region,- hipGraphLaunch,region,-");
    int64_t link = cell_int(spans, 3, "link");
    ck_assert(link > 0 && cell_int(spans, 0, "link") == link && cell_int(spans, 1, "link") == link);
    ck_assert_int_eq(cell_int(spans, 2, "link"), TRA_NULL_INT);
}
END_TEST

#define PAIRS_TRACE                                                                                \
    "[{'ph':'E','ts':0},{'ph':'B','ts':1,'name':'open'},{'ph':'B','ts':2,'name':'f','args':{'a':"  \
    "1,'b':1}},"                                                                                   \
    "{'ph':'B','ts':2,'name':'g'},{'ph':'B','ts':2,'name':'other','tid':2},{'ph':'E','ts':5},"     \
    "{'ph':'E','ts':5,'args':{'b':2}},{'ph':'E','ts':3,'tid':2},{'ph':'i','ts':6,'name':'mark'},"  \
    "{'ph':'X','ts':7,'dur':0,'name':'empty'},{'ph':'X','ts':8,'dur':1,'name':'last'}]"

START_TEST(begins_and_ends_pair_per_thread)
{
    tra_input *input = input_of_json(PAIRS_TRACE);
    ck_assert_str_eq(
        spans_in(input, "name,duration_ns,depth,flags,arguments"),
        json("open,8000,0,unclosed,- f,3000,1,-,{'a':1,'b':2} g,3000,2,-,- mark,0,1,instant,- "
             "empty,0,1,-,- last,1000,1,-,- other,1000,0,-,-"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_ORPHAN_END), 1);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNCLOSED), 1);
}
END_TEST

START_TEST(begins_and_ends_out_of_order_are_paired_by_time)
{
    static const char *const cases[][2] = {
        {"[{'ph':'B','ts':5},{'ph':'B','ts':0},{'ph':'E','ts':7},{'ph':'E','ts':4}]",
         "0,4000 5000,7000"},
        {"[{'ph':'E','ts':5},{'ph':'B','ts':0},{'ph':'E','ts':15},{'ph':'B','ts':10}]",
         "0,5000 10000,15000"},
        {"[{'ph':'B','ts':2},{'ph':'E','ts':1},{'ph':'E','ts':3},{'ph':'B','ts':0}]",
         "0,1000 2000,3000"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tra_input *input = input_of_json(cases[i][0]);
        ck_assert_str_eq(spans_in(input, "start_ns,end_ns"), cases[i][1]);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_ASSUMED), 1);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_ORPHAN_END), 0);
    }
    /* Pairs written whole as they complete are in good order. */
    tra_input *input = input_of_json("[{'ph':'B','ts':0,'name':'child'},{'ph':'E','ts':5},{'ph':'B'"
                                     ",'ts':0,'name':'parent'},{'ph':'E','ts':9}]");
    ck_assert_str_eq(spans_in(input, "name,end_ns,depth"), "parent,9000,0 child,5000,1");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(an_end_with_a_name_closes_that_span_or_is_flagged)
{
    tra_input *input = input_of_json("[{'ph':'B','ts':1,'name':'a'},{'ph':'B','ts':2,'name':'b'},{'"
                                     "ph':'E','ts':3,'name':'a'},{'ph':'E','ts':4,'name':'c'}]");
    ck_assert_str_eq(spans_in(input, "name,end_ns,flags"), "a,3000,- b,4000,overlaps,mismatched");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_MISMATCHED), 1);
}
END_TEST

#define ASYNC_TRACE                                                                                \
    "[{'ph':'b','cat':'net','id':1,'ts':0,'name':'a'},{'ph':'b','cat':'net','id':2,'ts':1,'name':" \
    "'a'},"                                                                                        \
    "{'ph':'b','cat':'net','id':1,'ts':2,'name':'b'},{'ph':'e','cat':'net','id':1,'ts':3,'name':'" \
    "a','tid':4},"                                                                                 \
    "{'ph':'e','cat':'net','id':2,'ts':5},{'ph':'e','cat':'net','id':1,'ts':9,'name':'b'},"        \
    "{'ph':'b','cat':'net','id2':{'global':'x'},'ts':10,'name':'c'},"                              \
    "{'ph':'e','cat':'net','id2':{'global':'x'},'ts':11,'pid':3}]"

START_TEST(async_spans_pair_by_category_id_and_name)
{
    tra_input *input = input_of_json(ASYNC_TRACE);
    ck_assert_str_eq(spans_in(input, "track,name,duration_ns"),
                     "Async (net),a,3000 Async (net),a,4000 Async (net),b,7000 Async (net),c,1000");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(each_argument_of_a_counter_is_a_series)
{
    tra_input *input = input_of_json(
        "[{'ph':'C','name':'Idle','ts':1,'args':{'idle':'0.97'}},"
        "{'ph':'C','name':'mem','id':2,'ts':-2,'args':{'value':1e3,'free':5,'bad':'N/A'}}]");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("table=samples")),
                           "metric,start_ns,value"),
                     "Idle,1000,0.97 mem[2],-2000,1000.0 mem[2].free,-2000,5.0");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 1);
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("table=samples", "track=other")),
              "metric"),
        "");
}
END_TEST

START_TEST(times_of_every_length_are_exact)
{
    const char *digits = "9081726354091827";
    for (int size = 1; size <= 16; size++) {
        tra_input *input = input_of_json(
            printed("[{'ph':'i','ts':%.*s},{'ph':'i','ts':'%.*s.062'},{'ph':'i','ts':'%.*s:'}]",
                    size, digits, size, digits, size - 1, digits));
        ck_assert_str_eq(spans_in(input, "start_ns"),
                         printed("%.*s000 %.*s062", size, digits, size, digits));
    }
    ck_assert_str_eq(
        spans_in(
            input_of_json(
                "[{'ph':'i','ts':9223372036854776},{'ph':'i','ts':'.125'},{'ph':'i','ts':1.5e1}]"),
            "start_ns"),
        "125 15000");
}
END_TEST

START_TEST(arguments_keep_their_types)
{
    tra_input *input =
        input_of_json("[{'ph':'i','ts':0,'args':{'i':-3,'r':2.50,'s':'a\\n','t':true,'n':null,"
                      "'big':18446744073709551615,'dims':[ [1, 2], {'k' : 'v'} ]}}]");
    ck_assert_str_eq(spans_in(input, "arguments"),
                     json("{'i':-3,'r':2.5,'s':'a\\n','t':true,'n':null,'big':18446744073709551615,"
                          "'dims':[[1,2],{'k':'v'}]}"));
}
END_TEST

START_TEST(unusable_events_are_counted_by_cause)
{
    tra_input *input = input_of_json(
        "[{'ph':'X','ts':1,'dur':1},{'ph':'X','dur':1},{'ph':'X','ts':'x','dur':1},"
        "{'ph':'X','ts':1,'dur':-1},{'ph':'X','ts':9e15,'dur':9e15},{'ph':'?'},{'a':1},7,"
        "{'ph':'O','ts':1},{'ph':'X','ts':2,'dur':1}]");
    ck_assert_str_eq(spans_in(input, "start_ns"), "1000 2000");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 7);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 1);
    ASSERT_CONTAINS(diagnostic_messages(input),
                    "memory: byte 27: skipped an event whose \"ts\" is missing, not a "
                    "number or out of range (2 such cases in all)");
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    static const char *const traces[] = {CLANG_TRACE, KINETO_TRACE, RPD_TRACE, PAIRS_TRACE,
                                         ASYNC_TRACE};
    tra_input *input = input_of_json(traces[_i]);
    fail_each_allocation_of_table(tra_input_list_events, input, NULL);
    fail_each_allocation_of_table(tra_input_list_events, input,
                                  OPTIONS("table=samples", "scanner=off"));
}
END_TEST

START_TEST(async_spans_pair_across_processes_and_in_any_order)
{
    const char *begin = "{'ph':'b','cat':'c','name':'r','pid':%d,%s,'ts':%d},";
    const char *end = "{'ph':'e','cat':'c','name':'r','pid':%d,%s,'ts':%d},";
    const char *plain = "'id':1", *local = "'id2':{'local':1}";
    const char *const cases[][2] = {
        {printed("%s%s", printed(begin, 1, plain, 10), printed(end, 2, plain, 20)),
         "10000,20000,-"},
        {printed("%s%s", printed(end, 1, plain, 20), printed(begin, 1, plain, 10)),
         "10000,20000,-"},
        /* Each of two processes that use one id at once closes its own. */
        {printed("%s%s%s%s", printed(begin, 1, plain, 10), printed(begin, 2, plain, 15),
                 printed(end, 1, plain, 20), printed(end, 2, plain, 30)),
         "10000,20000,- 15000,30000,-"},
        {printed("%s%s", printed(begin, 1, local, 10), printed(end, 2, local, 20)),
         "10000,20000,unclosed"}};
    tra_input *input = input_of_json(printed("[%s]", cases[_i][0]));
    ck_assert_str_eq(spans_in(input, "start_ns,end_ns,flags"), cases[_i][1]);
    ck_assert_int_eq(diagnostic_messages(input)[0] != 0, _i == 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, async_spans_pair_across_processes_and_in_any_order, 0, 4);
    tcase_add_test(tests, clang_nests_by_completion_with_rounding);
    tcase_add_test(tests, a_name_alone_does_not_make_a_summary_row);
    tcase_add_test(tests, pytorch_gives_gpu_work_links_and_exact_times);
    tcase_add_test(tests, flows_link_a_launch_to_its_work);
    tcase_add_test(tests, begins_and_ends_pair_per_thread);
    tcase_add_test(tests, begins_and_ends_out_of_order_are_paired_by_time);
    tcase_add_test(tests, an_end_with_a_name_closes_that_span_or_is_flagged);
    tcase_add_test(tests, async_spans_pair_by_category_id_and_name);
    tcase_add_test(tests, each_argument_of_a_counter_is_a_series);
    tcase_add_test(tests, times_of_every_length_are_exact);
    tcase_add_test(tests, arguments_keep_their_types);
    tcase_add_test(tests, unusable_events_are_counted_by_cause);
    tcase_add_loop_test(tests, running_out_of_memory_is_an_error, 0, 5);
}
