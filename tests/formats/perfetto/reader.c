/* Reading Perfetto traces. Packets are spelled by their field numbers, so that no name is shared
 * with the reader. */
#include "base/protobuf.h"
#include "model/trace.h"
#include "support/support.h"

#include <zlib.h>

/* 8:5 is a number, 44=1.5 a double, 47#9 a fixed number, 23'a' text and 11{...} a message. 50<...>
 * holds compressed packets. Returns what follows the fields. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static char *encode(tra_buffer *out, char *at)
{
    while (*(at += strspn(at, " ")) && !strchr("}>", *at)) {
        uint32_t field = (uint32_t)strtoul(at, &at, 10);
        char type = *at++;
        if (type == ':') {
            tra_proto_add_int(out, field, strtoull(at, &at, 10));
        } else if (type == '=') {
            tra_proto_add_double(out, field, strtod(at, &at));
        } else if (type == '#') {
            tra_proto_add_fixed(out, field, strtoull(at, &at, 10));
        } else if (type == '\'') {
            tra_proto_add_text(out, field, (tra_text){at, strcspn(at, "'")});
            at += strcspn(at, "'") + 1;
        } else {
            tra_buffer inner = {0};
            at = encode(&inner, at) + 1;
            Bytef packed[1024];
            uLongf size = sizeof packed;
            ck_assert(type == '{' ||
                      compress(packed, &size, (Bytef *)inner.data, inner.size) == Z_OK);
            size_t start = tra_proto_open(out, field);
            tra_buffer_add_text(out, type == '{' ? tra_buffer_text(&inner)
                                                 : (tra_text){(char *)packed, size});
            tra_proto_close(out, start);
            tra_buffer_free(&inner);
        }
    }
    return at;
}

static tra_text bytes_of(const char *packets)
{
    tra_buffer out = {0};
    encode(&out, printed("%s", packets));
    return (tra_text){keep(out.data, free), out.size};
}

static tra_input *trace_of(const char *packets)
{
    tra_text bytes = bytes_of(packets);
    return input_of_bytes(bytes.data, bytes.size);
}

static const char *listed(tra_input *input, const char *option, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS(option)), columns);
}

#define TRACK "1{60{1:1 2't'}}"
#define EVENT(sequence, time, fields) "1{8:" #time " 10:" #sequence " 11{11:1 " fields "}}"
#define BEGIN(time, name) EVENT(1, time, "9:1 23'" name "'")
#define END(time) EVENT(1, time, "9:2")
#define TIMES "name,start_ns,end_ns"

static const struct {
    const char *packets, *spans, *warning;
} pairings[] = {
    {BEGIN(1, "a") BEGIN(1, "b") END(5) END(5) EVENT(1, 7, "9:3 23'i'"), "a,1,5 b,1,5 i,7,7", ""},
    /* Whole slices in any order, even crossing. */
    {BEGIN(5, "b") END(9) BEGIN(0, "a") END(5) BEGIN(8, "c") END(12), "a,0,5 b,5,9 c,8,12",
     "before an earlier"},
    /* Two sequences whose chunks are interleaved. */
    {BEGIN(0, "a") EVENT(2, 20, "9:1 23'b'") END(30) EVENT(2, 25, "9:2"), "a,0,30 b,20,25", ""},
    /* One sequence ends what another began. */
    {BEGIN(0, "a") BEGIN(2, "b") END(9) EVENT(2, 3, "9:2"), "a,0,9 b,2,3", ""},
    {END(9) END(5) BEGIN(2, "b") BEGIN(0, "a"), "a,0,9 b,2,5", ""},
    {BEGIN(0, "a") BEGIN(2, "b") END(9) END(5), "a,0,9 b,2,5", ""},
    {BEGIN(0, "a") BEGIN(3, "b") EVENT(1, 5, "9:2 23'a'") EVENT(1, 7, "9:2 23'b'"), "a,0,5 b,3,7",
     "before an earlier"},
    {END(1) BEGIN(2, "a") END(4), "a,2,4", "has no begin"},
    {BEGIN(2, "a") BEGIN(3, "b") END(4), "a,2,4 b,3,4", "'a' never ends"},
    {BEGIN(2, "a") "1{10:1 11{9:1}}" END(4), "a,2,4", "no timestamp"},
    {BEGIN(2, "a") EVENT(1, 3, "6{2:88}") END(4), "a,2,4", "legacy"},
    {BEGIN(2, "a") "1{8:3 10:1 11'bad'}" END(4), "a,2,4", "not valid protobuf"},
    {BEGIN(2, "a") "1{1{}} 1{1{}} 1{77{}}" END(4), "a,2,4", "2 ftrace_events, 1 of field 77"},
    {"1{50<" BEGIN(2, "a") ">}" END(4), "a,2,4", ""},
    {BEGIN(2, "a") "1{50'bad'}" END(4), "a,2,4", "compressed packets are damaged"},
    {EVENT(1, 2, "9:3 10:5"), "(unnamed),2,2", "interned string 5"},
    {"1{8:2 10:1 11{9:3 11:4 23'a'}}", "a,2,2", "track 4 is never described"},
    {BEGIN(2, "a") END(4) "1{8:5 10:1 42:1 13:2 11{9:3}}", "a,2,4", "dropped packets"},
};

START_TEST(begins_and_ends_are_paired)
{
    tra_input *input = trace_of(printed(TRACK "%s", pairings[_i].packets));
    ck_assert_str_eq(listed(input, NULL, TIMES), pairings[_i].spans);
    if (*pairings[_i].warning)
        ASSERT_CONTAINS(diagnostic_messages(input), pairings[_i].warning);
    else
        ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

/* Defaults, interning, an incremental clock in tens of nanoseconds, counters, flows, annotations,
 * and descriptors that come late. */
static const char general[] =
    "1{10:9 6{1{1:6 2:1000} 1{1:3 2:400} 1{1:1 2:5000}}}"
    "1{60{1:2 4{1:7 2:8 5'worker'}}} 1{60{1:4 5:3 2'n' 8{3:3 4:2 5:1}}}"
    "1{10:1 13:1 42:1 59{58:64 11{11:2 31:4}} 6{1{1:3 2:500} 1{1:64 2:7 3:1 4:10}}}"
    "1{8:1 10:1 13:2 12{2{1:1 2'a'} 1{1:1 2'x'} 3{1:1 2'k'} 29{1:1 2'v'}}"
    "  11{9:1 10:1 3:1 22'y' 47#5 12:3 4{1:1 17:1} 4{10'n' 4:1} 4{10'p' 7:255}"
    "     4{10'd' 11{10'l' 12{2:1} 12{5=0.5} 12{3:18446744073709551615}}}}}"
    "1{8:2 10:1 13:2 11{9:2 12:4 4{10'n' 4:2}}}"
    "1{50<1{8:600 58:3 10:2 11{9:1 11:5 23'b' 48#5}} 1{8:1300 10:2 11{9:2 11:5}}>}"
    "1{10:1 13:1 12{2{1:1 2'c'}}} 1{8:1400 10:1 11{9:3 11:2 10:1 47#5}}"
    "1{8:1500 10:1 11{9:3 11:5 23'd' 47#5}} 1{8:1600 10:1 11{9:4 11:4 44=0.5}}"
    "1{60{1:5 5:3 2'late'}} 1{60{1:3 3{1:7 6'app'}}}";

START_TEST(sequences_give_strings_defaults_and_times)
{
    tra_input *input = trace_of(general);
    ck_assert_str_eq(
        listed(input, NULL, "process,track," TIMES),
        "app,worker,a,1110,1130 app,worker,c,1400,1400 app,late,b,1200,1300 app,late,d,1500,1500");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(
        listed(input, "name=a", "category,arguments"),
        "x,y,{\"k\":\"v\",\"p\":\"0xff\",\"d\":{\"l\":[true,0.5,18446744073709551615]},\"n\":2}");
    ck_assert_str_eq(listed(input, "table=samples", "metric,unit,process,start_ns,value"),
                     "n,bytes,app,1110,6.0 n,bytes,app,1130,14.0 n,bytes,app,1600,15.0");
    ck_assert_str_eq(listed(input, "table=edges", "kind,from_name,to_name"), "flow,a,b flow,c,d");
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input, NULL, &trace));
    ck_assert_int_eq(keep_trace(trace)->files.items[0].origin_ns, 4000);
}
END_TEST

#define ON(track, start, end, fields)                                                              \
    "1{8:" #start " 10:1 11{9:1 11:" #track " " fields "}} 1{8:" #end " 10:1 11{9:2 11:" #track "}}"

/* The copy comes before the kernel that tells which GPU its agent is. */
static const char systems[] =
    "1{60{1:9 3{1:7 6'app'}}} 1{60{1:1 4{1:7 2:7}}}"
    "1{60{1:2 5:9 2'GPU Memory Copy to Agent [0] Thread 0'}} 1{60{1:3 5:9 2'GPU Kernel Dispatch "
    "[1] Queue 4'}}"
    "1{60{1:4 5:9 2'GPU Current Power [1] (S)' 8{6'watts'}}} 1{8:55 10:1 11{9:4 11:4 44=300}}" ON(
        1, 1, 2, "22'rocm_hip_api' 23'hipMemcpy' 47#17 4{10'corr_id' 3:1}")
        ON(1, 3, 4,
           "22'rocm_hip_api' 23'hipLaunchKernel' 47#18 4{10'begin_ns' 3:3} 4{10'corr_id' 3:2}")
            ON(1, 5, 6, "22'rocm_hip_api' 23'hipGetDevice' 47#19 4{10'corr_id' 3:3}")
                ON(2, 20, 30,
                   "22'rocm_memory_copy' 23'MEMORY_COPY_DEVICE_TO_HOST' 47#17 4{10'corr_id' 3:1} "
                   "4{10'dst_agent' 4:0} 4{10'src_agent' 4:3}")
                    ON(3, 50, 60,
                       "22'rocm_kernel_dispatch' 23'gemm.kd' 47#18 4{10'corr_id' 3:2} "
                       "4{10'node_id' 4:3} 4{10'grid_size' 6'(8,2,1)'}");

START_TEST(rocprofiler_systems_reads_as_its_database_does)
{
    tra_input *input = trace_of(systems);
    ck_assert_str_eq(
        listed(input, "track=GPU*", "track,kind,name,device"),
        "GPU 1 copies of stream 0,copy,MEMORY_COPY_DEVICE_TO_HOST,1 GPU 1 queue 4,kernel,gemm,1");
    ASSERT_CONTAINS(listed(input, "kind=kernel", "arguments"),
                    "\"grid_x\":8,\"grid_y\":2,\"grid_z\":1");
    ASSERT_CONTAINS(listed(input, "kind=copy", "arguments"), "\"direction\":\"DeviceToHost\"");
    ck_assert_str_eq(listed(input, "kind=region", "link"), "1 2 -");
    ck_assert_str_eq(listed(input, "table=edges", "kind,from_name"),
                     "launch,hipMemcpy launch,hipLaunchKernel");
    ck_assert_str_eq(cells(table_in(report_from(tra_input_correlate, input, NULL), "kernels"),
                           "metric,kernel,mean"),
                     "device_power,gemm,300.0");
}
END_TEST

START_TEST(a_stream_of_rocprofv3_is_split_by_gpu)
{
    tra_input *input = trace_of(
        "1{60{1:1 2'THREAD 1 (44)'}} 1{60{1:2 2'STREAM [\" 3 \"] '}}" ON(1, 0, 9,
                                                                         "22'marker_api' 23'step'")
            ON(2, 10, 20,
               "22'kernel_dispatch' 23'a' 4{10'agent' 6'GPU-2'} 4{10'queue' 3:1} "
               "4{10'LDS_Block_Size' 3:64}")
                ON(2, 15, 25, "22'kernel_dispatch' 23'b' 4{10'agent' 6'Agent-5'} 4{10'queue' 3:1}")
                    ON(2, 18, 30,
                       "22'memory_copy' 23'MEMORY_COPY_HOST_TO_DEVICE' 4{10'src_agent' 6'CPU-0'} "
                       "4{10'dst_agent' 6'GPU-2'} 4{10'copy_bytes' 3:8} 4{10'stream_ID' 3:3}"));
    ck_assert_str_eq(listed(input, NULL, "track,kind,duration_ns"),
                     "THREAD 1 (44),marker,9 GPU 2 queue 1,kernel,10 GPU 5 queue 1,kernel,10 GPU 2 "
                     "copies of stream 3,copy,12");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_AGENT_NUMBERS), 1);
    ASSERT_CONTAINS(listed(input, "name=a", "arguments"), "\"group_segment_size\":64");
    ASSERT_CONTAINS(listed(input, "kind=copy", "arguments"), "\"bytes\":8,\"stream\":3");
}
END_TEST

static tra_input *own_trace(void)
{
    tra_trace *trace;
    int32_t thread, queue, metric;
    ASSERT_OK(tra_trace_new("mine", &trace));
    ASSERT_OK(
        tra_trace_add_track(trace, TRA_TRACK_STACK, "main", "app", "node", TRA_NULL_INT, &thread));
    ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_QUEUE, "stream", "other", "node", 2, &queue));
    ASSERT_OK(tra_trace_set_rank(trace, thread, 3));
    ASSERT_OK(tra_trace_set_rank(trace, queue, 4));
    ASSERT_OK(tra_trace_add_span(trace, thread, TRA_KIND_MARKER, "step", "c", "first", -5, 50, 0,
                                 TRA_NULL_INT));
    ASSERT_OK(tra_trace_add_argument_text(trace, "detail", "an argument"));
    ASSERT_OK(tra_trace_add_span(trace, thread, TRA_KIND_REGION, "call", NULL, NULL, 10, 20, 0,
                                 TRA_NULL_INT));
    ASSERT_OK(tra_trace_add_argument_real(trace, "x", 0.25));
    ASSERT_OK(tra_trace_add_span(trace, thread, TRA_KIND_COMMAND, "crosses", NULL, NULL, 40, 70,
                                 TRA_FLAG_UNCLOSED, TRA_NULL_INT));
    ASSERT_OK(
        tra_trace_add_span(trace, queue, TRA_KIND_KERNEL, "k", NULL, NULL, 8, 30, 0, TRA_NULL_INT));
    ASSERT_OK(tra_trace_add_span(trace, queue, TRA_KIND_COPY, "copy", NULL, NULL, 9, 12, 0,
                                 TRA_NULL_INT));
    ASSERT_OK(tra_trace_add_edge(trace, TRA_EDGE_LAUNCH, NULL, 1, 3));
    ASSERT_OK(tra_trace_add_edge(trace, TRA_EDGE_MESSAGE, "backwards", 2, 0));
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_COUNTER, "n", "J", 2, &metric));
    ASSERT_OK(tra_trace_add_sample(trace, metric, 10, 15, 1.5));
    return input_of_trace(keep_trace(trace));
}

static const char *own_timeline(void)
{
    return converted(own_trace(), NULL, "out.pftrace");
}

START_TEST(our_own_timeline_reads_back_the_same)
{
    static const char *const tables[][2] = {
        {NULL, "track,kind,category,name,detail,start_ns,end_ns,depth,flags,process,host,rank,"
               "device,link,arguments"},
        {"table=edges", "kind,name,from_name,to_name,from_ns,to_ns"},
        {"table=samples", "metric,mode,unit,device,start_ns,end_ns,value"}};
    tra_input *copy = input_of_path(own_timeline());
    for (int i = 0; i < COUNT_OF(tables); i++)
        ck_assert_str_eq(listed(copy, tables[i][0], tables[i][1]),
                         listed(own_trace(), tables[i][0], tables[i][1]));
    ASSERT_CONTAINS(listed(copy, "table=edges", "kind,name,from_name"),
                    "message,backwards,crosses");
}
END_TEST

START_TEST(a_timeline_of_release_1_0_keeps_details_and_flags)
{
    tra_input *input = trace_of(
        "1{10:1 13:1 87:1} 1{60{1:2 3{1:1 6'app' 8'node'}}} 1{60{1:1 4{1:1 2:2}}}"
        "1{10:1 12{29{1:1 2'a.h'}}}" ON(
            1, 1, 5, "23'Source' 4{10'detail' 17:1} 4{10'tra_flags' 6'unclosed'} 4{10'n' 4:1}"));
    ck_assert_str_eq(listed(input, NULL, "host,detail,flags,arguments"),
                     "node,a.h,unclosed,{\"n\":1}");
}
END_TEST

/* PyTorch's trace, an RPD file's, a ninja log's, and one GPU of a timeline of several files. */
static const char release_1_0[] =
    "1{10:1 13:1 87:1} 1{60{1:1 3{1:1 6'app'}}} 1{60{1:2 4{1:1 2:1}}}"
    "1{60{1:3 3{1:2 6'GPU 2'}}} 1{60{1:4 5:3 2'stream 7'}} 1{60{1:5 5:3 2'GPU 2 queue 0'}}"
    "1{60{1:6 3{1:3 6'ninja'}}} 1{60{1:7 5:6 2'lane 1'}}"
    "1{60{1:8 3{1:4 6'GPU 2 (b.json)'}}} 1{60{1:9 5:8 2'stream 7'}}"
    "1{60{1:10 5:3 2'sclk (device 4)' 8{}}} 1{8:5 10:1 11{9:4 11:10 44=900}}" ON(
        2, 0, 9, "22'user_annotation' 23'step'") ON(2, 1, 2, "22'cuda_runtime' 23'launch' 47#1")
        ON(2, 3, 4, "22'roctx' 23'range'") ON(4, 10, 20, "22'kernel' 23'a' 48#1")
            ON(5, 20, 30, "22'Task' 23'b'") ON(5, 30, 40, "22'CopyHostToDevice' 23'c'")
                ON(7, 0, 5, "22'compile' 23'a.o'") ON(9, 10, 20, "22'kernel' 23'd'");

START_TEST(a_timeline_of_release_1_0_regains_kinds_and_gpus)
{
    tra_input *input = trace_of(release_1_0);
    ck_assert_str_eq(listed(input, NULL, "name,kind,device"),
                     "step,marker,- launch,region,- range,marker,- a,kernel,2 b,kernel,2 c,copy,2 "
                     "a.o,command,- d,kernel,-");
    ck_assert_str_eq(listed(input, "table=edges", "kind,from_name,to_name"), "launch,launch,a");
    ck_assert_str_eq(listed(input, "table=samples", "metric,device"), "sclk,4");
}
END_TEST

START_TEST(what_cannot_be_read_is_named)
{
    tra_table *table;
    ASSERT_FAILS(tra_input_list_events(trace_of("1{1:1 2'/host:CPU' 3{1:2}}"), NULL, &table),
                 TRA_ERROR_FORMAT, "XSpace");
    ASSERT_FAILS(tra_input_list_events(trace_of("1{1:1 2:2} 1{1:3 2:4}"), NULL, &table),
                 TRA_ERROR_FORMAT, "not a trace of Perfetto's");
    ASSERT_FAILS(tra_input_list_events(trace_of(TRACK "1{133'x'}"), NULL, &table),
                 TRA_ERROR_UNSUPPORTED, "zstd");
    ASSERT_FAILS(tra_input_list_events(trace_of(printed(TRACK "1{50<1{2'%9000d'}>}", 1)),
                                       OPTIONS("max-string=4096"), &table),
                 TRA_ERROR_LIMIT, "max-string");
    ASSERT_FAILS(
        tra_input_list_events(trace_of(TRACK "1{8:1 10:1 11'bad'}"), OPTIONS("strict=1"), &table),
        TRA_ERROR_DAMAGED, "not valid");
}
END_TEST

START_TEST(a_cut_at_any_byte_keeps_the_whole_events)
{
    tra_text whole = bytes_of(_i ? systems : general);
    if (_i == 2)
        whole.data = read_file(own_timeline(), &whole.size);
    tra_proto_reader packets = tra_proto_read(whole);
    ck_assert(tra_proto_next(&packets));
    int64_t rows = 0;
    for (size_t size = (size_t)(packets.at - whole.data); size <= whole.size; size++) {
        while (packets.at < whole.data + size)
            tra_proto_next(&packets);
        bool is_between = packets.at == whole.data + size;
        tra_input *input = input_of_bytes(whole.data, size);
        int64_t now = tra_table_row_count(table_from(tra_input_list_events, input, NULL));
        ck_assert_msg(is_between ? now >= rows : now == rows, "cut at %zu", size);
        ck_assert_msg(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED) == !is_between,
                      "cut at %zu", size);
        rows = now;
    }
    ck_assert_int_eq(rows, _i ? 5 : 4);
}
END_TEST

START_TEST(reading_resumes_after_damage)
{
    tra_text before = bytes_of(TRACK BEGIN(1, "a") END(2));
    tra_text after = bytes_of(BEGIN(5, "b") END(6) BEGIN(7, "c") END(8));
    tra_buffer file = {0};
    tra_buffer_add_text(&file, before);
    tra_buffer_repeat(&file, _i ? '\xFF' : '\0', _i ? 300000 : 7);
    tra_buffer_add_text(&file, after);
    tra_input *input = input_of_bytes(keep(file.data, free), file.size);
    ck_assert_str_eq(listed(input, NULL, TIMES), "a,1,2 b,5,6 c,7,8");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_DAMAGED), 1);
}
END_TEST

START_TEST(running_out_of_memory)
{
    tra_input *inputs[] = {
        trace_of(printed("%s" TRACK END(9) BEGIN(2, "b") BEGIN(0, "a") "1{1{}}", general)),
        trace_of(systems), input_of_path(own_timeline()), trace_of(release_1_0)};
    static const char *const tables[] = {"table=spans", "table=edges", "table=samples"};
    for (int i = 0; i < COUNT_OF(tables); i++)
        fail_each_allocation_of_table(tra_input_list_events, inputs[_i], OPTIONS(tables[i]));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, begins_and_ends_are_paired, 0, COUNT_OF(pairings));
    tcase_add_test(tests, sequences_give_strings_defaults_and_times);
    tcase_add_test(tests, rocprofiler_systems_reads_as_its_database_does);
    tcase_add_test(tests, a_stream_of_rocprofv3_is_split_by_gpu);
    tcase_add_test(tests, our_own_timeline_reads_back_the_same);
    tcase_add_test(tests, a_timeline_of_release_1_0_keeps_details_and_flags);
    tcase_add_test(tests, a_timeline_of_release_1_0_regains_kinds_and_gpus);
    tcase_add_test(tests, what_cannot_be_read_is_named);
    tcase_add_loop_test(tests, a_cut_at_any_byte_keeps_the_whole_events, 0, 3);
    tcase_add_loop_test(tests, reading_resumes_after_damage, 0, 2);
    tcase_add_loop_test(tests, running_out_of_memory, 0, 4);
}
