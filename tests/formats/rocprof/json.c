#include "formats/json/fixtures.h"

#include <unistd.h>

/* In these, ' stands for a double quote. */
#define METADATA                                                                                   \
    "'metadata':{'node':{'hostname':'n1'},'pid':7,'command':['/bin/app','-x'],"                    \
    "'config':{'token':'secret'}}"
#define AGENTS                                                                                     \
    "'agents':[{'id':{'handle':50},'type':1},"                                                     \
    "{'id':{'handle':51},'type':2,'logical_node_type_id':3,'product_name':'MI300X'}]"
#define COUNTERS "'counters':[{'id':{'handle':9},'name':'SQ_WAVES'}]"
#define STRINGS                                                                                    \
    "'strings':{'buffer_records':[{'kind':'HIP_RUNTIME_API','operations':['x','hipLaunchKernel']}" \
    ","                                                                                            \
    "{'kind':'MARKER_CORE_API','operations':['roctxRangePushA']},"                                 \
    "{'kind':'MEMORY_COPY','operations':['MEMORY_COPY_DEVICE_TO_HOST']},"                          \
    "{'kind':'MEMORY_ALLOCATION','operations':['ALLOCATE']}],"                                     \
    "'marker_api':[{'key':1,'value':'st\\u00e9p\\n'}],"                                            \
    "'correlation_id':{'external':[{'key':6,'value':'renamed'}]}}"
#define SYMBOLS                                                                                    \
    "'kernel_symbols':[{'kernel_id':4,'kernel_name':'_Z1g.kd','formatted_kernel_name':"            \
    "'gemm() [clone .kd]','sgpr_count':32},{'kernel_id':5,'kernel_name':'relu.kd'}]"
#define DISPATCH(kernel, id)                                                                       \
    "'dispatch_info':{'size':72,'agent_id':{'handle':51},'queue_id':{'handle':2},'kernel_id'"      \
    ":" #kernel ",'dispatch_id':" #id ",'grid_size':{'x':64,'y':2}}"
#define RECORD(kind, operation, correlation, start, end)                                           \
    "{'size':1,'kind':" #kind ",'operation':" #operation ",'thread_id':8,'correlation_id':"        \
    "{'internal':" #correlation ",'external':6},'start_timestamp':" #start                         \
    ",'end_timestamp':" #end
#define COUNTED                                                                                    \
    "'callback_records':{'counter_collection':[{'dispatch_data':" RECORD(                          \
        0, 0, 2, 300, 400) "," DISPATCH(4, 1) "},'records':[{'counter_id':{'handle':9},'value':1." \
                                              "5},{'counter_id':{'handle':9},'value':2}]}]}"
#define FIRST_KERNEL RECORD(9, 2, 2, 300, 400) "," DISPATCH(4, 1) ",'stream_id':{'handle':1}}"
#define LAST_KERNEL RECORD(9, 2, 7, 500, 600) "," DISPATCH(5, 2) "}"
#define CALL RECORD(0, 1, 2, 110, 120) ",'args':[{'type':'int','name':'n','value':'16'}]}"
#define MARKER RECORD(1, 0, 1, 100, 200) "}"
#define COPY                                                                                       \
    RECORD(2, 0, 3, 700, 800)                                                                      \
    ",'src_agent_id':{'handle':51},'dst_agent_id':{'handle':50},'bytes':512}"
#define ALLOCATION                                                                                 \
    RECORD(3, 0, 4, 130, 140) ",'agent_id':{'handle':51},'address':'0x10','allocation_size':64}"
#define RECORDS(kernels)                                                                           \
    "'buffer_records':{'kernel_dispatch':[" kernels "],'hip_api':[" CALL "],'marker_api':[" MARKER \
    "],'memory_copy':[" COPY "],'memory_allocation':[" ALLOCATION "]}"
#define BOTH_KERNELS FIRST_KERNEL "," LAST_KERNEL
#define TABLES METADATA "," AGENTS "," COUNTERS "," STRINGS "," SYMBOLS
#define PROCESS(kernels) "{" TABLES "," COUNTED "," RECORDS(kernels) "}"
#define SORTED_PROCESS                                                                             \
    "{" AGENTS "," RECORDS(BOTH_KERNELS) "," COUNTED "," COUNTERS "," SYMBOLS "," METADATA         \
                                         "," STRINGS "}"
#define ROOT(processes) "{'rocprofiler-sdk-tool':[" processes "]}"

static const char whole[] = ROOT(PROCESS(BOTH_KERNELS));

#define COLUMNS "kind,name,detail,start_ns,depth,device,link,arguments"

static const char all_spans[] =
    "kernel,gemm(),renamed,300,0,3,2,{'grid_x':64,'grid_y':2,'stream':1,'sgpr_count':32,"
    "'SQ_WAVES':3.5} kernel,relu,renamed,500,0,3,7,{'grid_x':64,'grid_y':2} "
    "marker,st\xC3\xA9p\n,-,100,0,-,-,- region,hipLaunchKernel,-,110,1,-,2,{'n':16} "
    "region,ALLOCATE,-,130,1,-,-,{'address':'0x10','bytes':64,'device':3} "
    "copy,MEMORY_COPY_DEVICE_TO_HOST,-,700,0,3,3,{'bytes':512,'direction':'DeviceToHost'}";

static const char *table_of(tra_input *input, const char *option, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS(option)), columns);
}

START_TEST(every_kind_of_record_is_read_by_either_parser_in_any_order)
{
    tra_input *input = input_of_json(_i ? ROOT(SORTED_PROCESS) : whole);
    ck_assert_str_eq(table_of(input, "scanner=off", COLUMNS), json(all_spans));
    ck_assert_str_eq(table_of(input, "strict=1", COLUMNS), json(all_spans));
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(table_of(input, "table=tracks", "track,process"),
                     "GPU 3 queue 2,app 7 thread 8,app 7 GPU 3 copies of stream 0,app 7");
    const char *metadata = table_of(input, "table=metadata", "key,value");
    ASSERT_CONTAINS(metadata, "host,n1 command,/bin/app -x");
    ASSERT_CONTAINS(metadata, "GPU 3,MI300X");
    ck_assert_ptr_null(strstr(metadata, "secret"));
}
END_TEST

START_TEST(each_process_has_its_own_ids)
{
    tra_input *input = input_of_json(
        printed(ROOT("%s,%s"), PROCESS(BOTH_KERNELS), _i ? SORTED_PROCESS : PROCESS(BOTH_KERNELS)));
    ck_assert_str_eq(table_of(input, "table=edges", "kind,from_id,to_id"), "launch,3,0 launch,9,6");
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input,
                                      OPTIONS("by=kind", "kind=kernel", "sum=SQ_WAVES")),
                           "count,sum:SQ_WAVES"),
                     "4,7.0");
}
END_TEST

START_TEST(a_pipe_is_read_only_in_order)
{
    int ends[2];
    const char *text = json(_i ? ROOT(SORTED_PROCESS) : whole);
    ck_assert(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0);
    close(ends[1]);
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_descriptor(input, "pipe", ends[0]));
    if (_i)
        ASSERT_FAILS(tra_input_summarize(input, NULL, &(tra_table *){0}), TRA_ERROR_UNSUPPORTED,
                     "give the file by its path");
    else
        ck_assert_str_eq(spans_in(input, COLUMNS), json(all_spans));
}
END_TEST

START_TEST(counters_alone_make_kernels_and_unused_records_are_counted)
{
    tra_input *input =
        input_of_json(ROOT("{" TABLES "," COUNTED ",'buffer_records':{'kernel_dispatch':[],"
                           "'pc_sample_host_trap':[{},{}],'kfd':[{}]}}"));
    ck_assert_str_eq(spans_in(input, "name,start_ns,end_ns"), "gemm(),300,400");
    ASSERT_CONTAINS(diagnostic_messages(input), "2 of pc_sample_host_trap, 1 of kfd");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNUSED_RECORDS), 1);
}
END_TEST

START_TEST(a_bad_record_costs_only_itself)
{
    static const char *const records[] = {
        "{'size':1,'kind':9,'correlation_id':{'internal':2,'x':[}",
        "{'size':1,'name':'a 'quote' here'}",
        "{'size':1,'kind':9 'a':1}",
        "{'size':1,'a':{'size':2}",
        "garbage",
        "7",
        RECORD(9, 2, 2, 400, 300) "," DISPATCH(4, 1) "}",
        RECORD(9, 2, 2, 300, 400) "}"};
    for (int i = 0; i < COUNT_OF(records); i++) {
        const char *layouts[] = {
            printed(ROOT(PROCESS(FIRST_KERNEL ",%s," LAST_KERNEL)), records[i]),
            printed(ROOT(PROCESS("%s," BOTH_KERNELS)), records[i]),
            printed(ROOT(PROCESS(BOTH_KERNELS ",%s")), records[i])};
        for (int at = 0; at < COUNT_OF(layouts); at++) {
            tra_input *input = input_of_json(layouts[at]);
            ck_assert_msg(strcmp(spans_in(input, COLUMNS), json(all_spans)) == 0, "%s at %d: %s",
                          records[i], at, spans_in(input, "name"));
            ck_assert_ptr_nonnull(
                keep_error(tra_input_list_events(input, OPTIONS("strict=1"), &(tra_table *){0})));
        }
    }
}
END_TEST

START_TEST(a_lost_kind_does_not_misname_the_later_ones)
{
    char *text = printed("%s", json(whole));
    strstr(text, "\"MARKER_CORE_API\"")[-1] = ' ';
    tra_input *input = input_of_text(text);
    ck_assert_str_eq(spans_in(input, "name"),
                     "gemm() relu st\xC3\xA9p\n hipLaunchKernel (unknown) (unknown)");
    ASSERT_CONTAINS(diagnostic_messages(input), "an operation that the file does not name");
}
END_TEST

START_TEST(records_cross_the_ends_of_buffers)
{
    const char *text =
        repeated("{'rocprofiler-sdk-tool':[{" TABLES "," COUNTED ",'buffer_records':{"
                 "'kernel_dispatch':[",
                 LAST_KERNEL " ,\n", 9000, FIRST_KERNEL "]}}]}");
    tra_input *input = input_of_path(write_gzip("results.json.gz", text, strlen(text)));
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("strict=1")), "name,count,total_ns"),
        "relu,9000,900000 gemm(),1,100");
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("max-string=16"), &(tra_table *){0}),
                 TRA_ERROR_LIMIT, "max-string");
}
END_TEST

START_TEST(a_cut_at_any_byte_keeps_the_whole_records)
{
    const char *text = json(whole), *columns = "name,start_ns,end_ns";
    const char *ends[] = {
        strstr(text, "]},\"buffer_records\":{"),   strstr(text, "}}}],\"hip") + 3,
        strstr(text, "],\"marker_api\":[{\"size"), strstr(text, "],\"memory_copy"),
        strstr(text, "],\"memory_alloc"),          strstr(text, "]}}]}")};
    tra_table *all = table_from(tra_input_list_events, input_of_text(text), NULL);
    for (size_t size = strlen("{'rocprofiler-sdk-tool'"); size < strlen(text); size++) {
        tra_input *input = input_of_bytes(text, size);
        tra_table *rows = table_from(tra_input_list_events, input, NULL);
        int expected = 0;
        while (expected < COUNT_OF(ends) && ends[expected] <= text + size)
            expected++;
        ck_assert_msg(tra_table_row_count(rows) == expected &&
                          diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED) == 1,
                      "at %zu: %s: %s", size, cells(rows, columns), diagnostic_messages(input));
        for (int row = 0; row < expected; row++)
            ck_assert_int_eq(
                cell_int(rows, row, "end_ns"),
                cell_int(all, row_of(all, "name", cell_text(rows, row, "name")), "end_ns"));
    }
}
END_TEST

START_TEST(survives_each_failed_allocation)
{
    fail_each_allocation_of_table(tra_input_list_events,
                                  input_of_json(_i ? ROOT(SORTED_PROCESS) : whole),
                                  OPTIONS("threads=1"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kind_of_record_is_read_by_either_parser_in_any_order, 0, 2);
    tcase_add_loop_test(tests, each_process_has_its_own_ids, 0, 2);
    tcase_add_loop_test(tests, a_pipe_is_read_only_in_order, 0, 2);
    tcase_add_test(tests, counters_alone_make_kernels_and_unused_records_are_counted);
    tcase_add_test(tests, a_bad_record_costs_only_itself);
    tcase_add_test(tests, a_lost_kind_does_not_misname_the_later_ones);
    tcase_add_test(tests, records_cross_the_ends_of_buffers);
    tcase_add_test(tests, a_cut_at_any_byte_keeps_the_whole_records);
    tcase_add_loop_test(tests, survives_each_failed_allocation, 0, 2);
}
