/* The first rocprof, TensorFlow and MTIA, and the advice that leads to such files. */
#include "formats/json/fixtures.h"

#include <sqlite3.h>

#define NAME(pid, name) "{'ph':'M','name':'process_name','pid':" #pid ",'args':{'name':'" name "'}}"

/* Its "ts" counts from 5,000,000,300 ns. */
#define ROCPROF_NAMES                                                                              \
    NAME(0, "Markers and Ranges")                                                                  \
    "," NAME(2, "CPU HIP API") "," NAME(1, "COPY") "," NAME(6, "GPU0") "," NAME(7, "GPU1")
#define EVENT(name, pid, tid, ts, dur, begin, end, more)                                           \
    "{'ph':'X','name':'" name "','pid':'" #pid "','tid':'" #tid "','ts':'" #ts "','dur':'" #dur    \
    "','args':{'BeginNs':'50000" #begin "','EndNs':'50000" #end "','pid':'70'" more "}},"
#define FLOW(id, from, pid, to)                                                                    \
    "{'ts':" #from ",'ph':'s','cat':'DataFlow','id':" #id ",'pid':2,'tid':71,'name':'dep'},"       \
    "{'ts':" #to ",'ph':'t','cat':'DataFlow','id':" #id ",'pid':" #pid ",'tid':1,'name':'dep'},"

static const char *const rocprof_events[] = {
    EVENT("step", 0, 71, 0, 30, 00300, 30400, ""),
    EVENT("hipLaunchKernel", 2, 71, 1, 5, 01900, 07100, ""),
    EVENT("hipMemcpy", 2, 71, 10, 9, 10400, 19900, ""),
    EVENT("earlier", 7, 1, 2, 6, 02400, 08500, ",'dev-id':'1'"),
    EVENT("gemm [clone .kd]", 7, 1, 8, 1, 08750, 09010, ",'dev-id':'1'"),
    EVENT("<barrier packet>", 7, 1, 9, 5, 09310, 15000, ",'dev-id':'1'"),
    EVENT("CopyHostToDevice", 1, 1, 12, 3, 12999, 16100, ",'dev-id':'0'"),
    EVENT("CopyDeviceToHost", 1, 1, 13, 3, 13500, 17000, ",'dev-id':'1'"),
    FLOW(0, 6, 7, 8),
    FLOW(1, 14, 1, 13)};

static const char *rocprof_trace(bool names_are_last)
{
    const char *events = "";
    for (int i = 0; i < COUNT_OF(rocprof_events); i++)
        events = printed("%s%s", events, rocprof_events[i]);
    return printed(names_are_last ? "[%s" ROCPROF_NAMES "]" : "[{}," ROCPROF_NAMES ",%s{}]",
                   events);
}

static const char *gpu_cells(tra_input *input, const char *table, const char *columns)
{
    return cells(table_in(report_from(tra_input_analyze_gpu, input, NULL), table), columns);
}

START_TEST(the_first_rocprof_is_read_to_the_nanosecond)
{
    tra_input *input = input_of_json(rocprof_trace(_i));
    tra_table *work = table_from(tra_input_list_events, input, OPTIONS("kind=kernel", "kind=copy"));
    ck_assert_str_eq(cells(work, "kind,name,device,start_ns,duration_ns"),
                     "kernel,earlier,1,5000002400,6100 kernel,gemm,1,5000008750,260 "
                     "copy,CopyHostToDevice,0,5000012999,3101 "
                     "copy,CopyDeviceToHost,1,5000013500,3500");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, OPTIONS("table=edges")),
                           "kind,from_name,to_name"),
                     "launch,hipLaunchKernel,gemm launch,hipMemcpy,CopyDeviceToHost");
    ck_assert_str_eq(gpu_cells(input, "markers", "marker,kernels,copies,gpu_ns"), "step,1,1,3760");
    fail_each_allocation_of_table(tra_input_list_events, input, OPTIONS("threads=1"));
}
END_TEST

#define OP(pid, name, ts)                                                                          \
    ",{'ph':'X','cat':'Op','name':'" name "','pid':" #pid ",'tid':0,'ts':" #ts ",'dur':2}"

START_TEST(tensorflow_counts_each_kernel_once)
{
    static const char *const processes[] = {
        NAME(1, "/job:localhost/replica:0/task:0/device:GPU:1 Compute") OP(1, "MatMul", 1),
        NAME(2, "/device:GPU:1/stream:all Compute") OP(2, "MatMul", 5),
        NAME(3, "/device:GPU:1/stream:12 Compute") OP(3, "MatMul", 5) OP(3, "MEMCPYDtoH", 8),
        NAME(4, "/device:GPU:1/memcpy Compute") OP(4, "edge_1", 2),
        NAME(5, "/device:GPU:1/stream:13<MemcpyH2D> Compute") OP(5, "edge_1", 2),
        NAME(6, "/gpu:0/context#0/stream#1:Kernel Compute") OP(6, "Add", 2)};
    const char *text = "[{}";
    for (int i = 0; i < COUNT_OF(processes); i++)
        text = printed("%s,%s", text, processes[i]);
    tra_input *input = input_of_json(printed("%s]", text));
    ck_assert_str_eq(spans_in(input, "kind,name,device,arguments"),
                     json("region,MatMul,-,- kernel,MatMul,1,- "
                          "copy,MEMCPYDtoH,1,{'direction':'DeviceToHost'} "
                          "copy,edge_1,1,{'direction':'HostToDevice'} kernel,Add,0,-"));
    ck_assert_str_eq(gpu_cells(input, "devices", "device,kernels,copies,busy_ns"),
                     "0,1,0,2000 1,1,2,6000");
}
END_TEST

#define MTIA(name, ts, arguments)                                                                  \
    "{'ph':'X','cat':'mtia_ccp_events','name':'" name "','pid':9,'tid':4,'ts':" #ts                \
    ",'dur':2,'args':{" arguments "}},"

START_TEST(an_mtia_device_works_but_not_while_it_waits)
{
    tra_input *input = input_of_json(
        "[{'ph':'X','cat':'mtia_runtime','name':'run','pid':50,'tid':50,'ts':1,'dur':1,"
        "'args':{'correlation':3}}," MTIA("event_wait", 2, "") MTIA("add", 5, "'correlation':3")
            MTIA("dma_request", 8,
                 "'direction':'DEVICE_TO_HOST','size':16") "{'ph':'M','name':'process_labels','pid'"
                                                           ":9,'args':{'labels':'MTIA 9'}}]");
    ck_assert_str_eq(gpu_cells(input, "devices", "device,kernels,copies,busy_ns"), "9,1,1,4000");
    ck_assert_str_eq(gpu_cells(input, "copies", "direction,bytes"), "DeviceToHost,16");
    ck_assert_str_eq(gpu_cells(input, "launches", "kernel,launches"), "add,1");
    fail_each_allocation_of_table(tra_input_list_events, input, OPTIONS("threads=1"));
}
END_TEST

static int keep_answer(void *answer, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(char **)answer = printed("%s", values[0]);
    return 0;
}

START_TEST(the_query_advised_for_nsight_gives_its_kernels)
{
    sqlite3 *database;
    ck_assert_int_eq(sqlite3_open(scratch_path("report.sqlite"), &database), SQLITE_OK);
    ck_assert_int_eq(
        sqlite3_exec(
            database,
            "CREATE TABLE StringIds (id, value); INSERT INTO StringIds VALUES (5, 'gemm');"
            "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId,"
            "  demangledName);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (9123456789, 9123457001, 2, 7, 5)",
            NULL, NULL, NULL),
        SQLITE_OK);
    tra_error *error = keep_error(
        tra_input_summarize(input_of_path(scratch_path("report.sqlite")), NULL, &(tra_table *){0}));
    ASSERT_CONTAINS(tra_error_message(error), "Nsight Systems");
    char *query = printed("%s", strchr(tra_error_message(error), '"') + 1), *answer = NULL;
    *strrchr(query, '"') = 0;
    ck_assert_int_eq(sqlite3_exec(database, query, keep_answer, &answer, NULL), SQLITE_OK);
    sqlite3_close(database);
    ck_assert_str_eq(spans_in(input_of_text(answer), "kind,name,device,start_ns,end_ns"),
                     "kernel,gemm,2,9123456789,9123457001");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_first_rocprof_is_read_to_the_nanosecond, 0, 2);
    tcase_add_test(tests, tensorflow_counts_each_kernel_once);
    tcase_add_test(tests, an_mtia_device_works_but_not_while_it_waits);
    tcase_add_test(tests, the_query_advised_for_nsight_gives_its_kernels);
}
