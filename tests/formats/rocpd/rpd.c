#include "fixtures.h"

static tra_input *rpd(const char *sql)
{
    return input_of_path(rpd_database("trace.rpd", sql));
}

START_TEST(gpu_work_includes_the_kernels_of_graphs)
{
    tra_input *input = rpd("");
    ck_assert_str_eq(
        spans_of(input, "track=GPU*", "track,kind,name,start_ns,end_ns"),
        "GPU 2 queue 0,kernel,gemm,100,200 GPU 2 queue 0,copy,CopyHostToDevice,500,600 "
        "GPU 2 queue 1,kernel,gemm,210,290 GPU 2 queue 1,kernel,gemm,300,400");
    ck_assert_str_eq(diagnostic_messages(input), "");
    const tra_trace *trace = trace_of(input);
    ck_assert_int_eq(TRA_LAST(&trace->tracks).device, 2);
    ck_assert_int_eq(TRA_LAST(&trace->tracks).type, TRA_TRACK_QUEUE);
}
END_TEST

START_TEST(calls_nest_in_markers)
{
    tra_input *input = rpd("INSERT INTO rocpd_string VALUES (20, 'OpTable::writeRows');"
                           "INSERT INTO rocpd_api VALUES (4, 7, 8, 95, 95, 2, 3),"
                           "  (5, 7, 8, 96, 99, 2, 10), (6, 7, 8, 96, 99, 20, 1)");
    ck_assert_str_eq(spans_of(input, "track=thread 8", "kind,category,name,detail,depth"),
                     "marker,roctx,step,-,0 region,api,hipLaunchKernel,-,1 "
                     "region,api,hipGraphLaunch,graphExec = 0x1,1 region,api,hipMemcpy,-,1 "
                     "marker,roctx,step,-,0 marker,roctx,gemm,-,0 "
                     "region,tracer,OpTable::writeRows,-,1");
    ck_assert_int_eq(trace_of(input)->spans.items[4].flags, TRA_FLAG_INSTANT);
}
END_TEST

START_TEST(work_is_linked_to_its_launch)
{
    const tra_trace *trace =
        trace_of(rpd("INSERT INTO rocpd_op VALUES (9, 2, 0, 700, 800, 10, 7)"));
    ck_assert_int_gt(link_at(trace, 20), 0);
    ck_assert_int_eq(link_at(trace, 100), link_at(trace, 20));
    ck_assert_int_eq(link_at(trace, 210), link_at(trace, 40));
    ck_assert_int_eq(link_at(trace, 300), link_at(trace, 40));
    ck_assert_int_eq(link_at(trace, 500), link_at(trace, 60));
    ck_assert_int_ne(link_at(trace, 20), link_at(trace, 40));
    ck_assert_int_eq(link_at(trace, 10), 0);
    ck_assert_int_eq(link_at(trace, 700), 0);
}
END_TEST

static const struct {
    const char *sql;
    int64_t start;
    const char *arguments;
} argument_cases[] = {
    {"", 100, "{\"grid_x\":64,\"grid_z\":2,\"workgroup_x\":256}"},
    {"", 300, "{}"},
    {"INSERT INTO rocpd_string VALUES (20, 'Graph Kernel (0x1)');"
     "INSERT INTO rocpd_kernelapi VALUES (2, 0, 0, 0, 20)",
     300, "{}"},
    {"ALTER TABLE rocpd_kernelapi RENAME api_ptr_id TO api_id", 100,
     "{\"grid_x\":64,\"grid_z\":2,\"workgroup_x\":256}"},
    {"CREATE TABLE rocpd_counter (id INTEGER PRIMARY KEY, value, op_id, name_id);"
     "INSERT INTO rocpd_counter VALUES (1, 1.5, 2, 3), (2, 9, 1, 3), (3, 2, 2, 3)",
     300, "{\"step\":3.5}"},
    {"", 500, "{\"direction\":\"HostToDevice\",\"bytes\":4096}"},
    {"UPDATE rocpd_copyapi SET size = 0, width = 16, height = 4", 500,
     "{\"direction\":\"HostToDevice\",\"bytes\":64}"},
    {"UPDATE rocpd_string SET string = 'Memcpy' WHERE id = 9; UPDATE rocpd_copyapi SET kind = 2",
     500, "{\"direction\":\"DeviceToHost\",\"bytes\":4096}"},
    {"UPDATE rocpd_string SET string = 'FillBuffer' WHERE id = 9; DELETE FROM rocpd_copyapi", 500,
     "{\"direction\":\"Fill\"}"},
    {"INSERT INTO rocpd_op VALUES (9, 2, 0, 700, 800, 1, 9);"
     "INSERT INTO rocpd_api_ops VALUES (9, 3, 9)",
     500, "{\"direction\":\"HostToDevice\",\"call_bytes\":4096}"},
};

START_TEST(arguments)
{
    const tra_trace *trace = trace_of(rpd(argument_cases[_i].sql));
    ck_assert_str_eq(arguments_at(trace, argument_cases[_i].start), argument_cases[_i].arguments);
}
END_TEST

static const char *const types[][2] = {{"ConcurrentKernel", "kernel"},
                                       {"hcCommandKernel", "kernel"},
                                       {"", "kernel"},
                                       {"Memset", "copy"},
                                       {"MEMORY_COPY_HOST_TO_DEVICE", "copy"},
                                       {"Barrier", "region"}};

START_TEST(the_type_decides_the_kind)
{
    tra_input *input =
        rpd(printed("UPDATE rocpd_string SET string = '%s' WHERE id = 7", types[_i][0]));
    ck_assert_str_eq(spans_of(input, "track=*queue 0", "kind"), printed("%s copy", types[_i][1]));
}
END_TEST

START_TEST(a_kernel_without_a_description_is_named_by_its_launch_or_type)
{
    ck_assert_str_eq(spans_of(rpd("UPDATE rocpd_op SET description_id = 1"), "kind=kernel", "name"),
                     "gemm Task Task");
}
END_TEST

START_TEST(an_op_on_no_gpu_is_a_marker)
{
    tra_input *input = rpd("INSERT INTO rocpd_op VALUES (9, -1, 0, 700, 800, 3, 2)");
    ck_assert_str_eq(spans_of(input, "track=markers", "kind,name"), "marker,step");
}
END_TEST

START_TEST(version_3_keeps_texts_apart_and_numbers_nodes)
{
    tra_input *input =
        rpd("UPDATE rocpd_metadata SET value = '3';"
            "INSERT INTO rocpd_metadata VALUES (2, 'gpu_stride', '1000');"
            "UPDATE rocpd_op SET gpuId = 1002;"
            "CREATE TABLE rocpd_ustring (id INTEGER PRIMARY KEY, string);"
            "INSERT INTO rocpd_ustring VALUES (1, ''), (3, 'epoch'), (11, 'graph');"
            "ALTER TABLE rocpd_api ADD domain_id;"
            "INSERT INTO rocpd_string VALUES (20, 'hip'), (21, 'roctx');"
            "UPDATE rocpd_api SET domain_id = CASE apiName_id WHEN 2 THEN 21 ELSE 20 END");
    ck_assert_str_eq(
        spans_of(input, "track=thread 8", "category,name,detail"),
        "roctx,epoch,- hip,hipLaunchKernel,- hip,hipGraphLaunch,graph hip,hipMemcpy,-");
    const tra_trace *trace = trace_of(input);
    ck_assert_str_eq(
        tra_trace_name(trace, tra_track_process(trace, &TRA_LAST(&trace->tracks))->host).data,
        "node 1");
    ck_assert_int_eq(TRA_LAST(&trace->tracks).device, 1002);
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_newer_version_is_read_with_a_warning)
{
    tra_input *input = rpd("UPDATE rocpd_metadata SET value = '4.1'");
    ck_assert_str_eq(spans_of(input, "kind=kernel", "start_ns"), "100 210 300");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NEWER_VERSION), 1);
}
END_TEST

START_TEST(monitor_rows_are_runs_on_unmapped_devices)
{
    tra_input *input = rpd("INSERT INTO rocpd_monitor VALUES (4, NULL, 'pcc', 130, 0, 2.5)");
    ck_assert_str_eq(
        samples_of(input),
        "sclk,0,0,150,2000.0 sclk,0,150,600,1000.0 pcc,0,120,120,15.0 pcc,-,130,130,2.5");
    const tra_trace *trace = trace_of(input);
    ck_assert(trace->series.items[0].is_unmapped);
    ck_assert_str_eq(tra_trace_name(trace, trace->series.items[0].unit).data, "MHz");
    ck_assert_str_eq(spans_of(input, "table=metadata", "key,value"), "family,RPD schema_version,2");
}
END_TEST

START_TEST(times_keep_every_digit)
{
    tra_input *input = rpd("UPDATE rocpd_op SET start = 9007199254740993, end = '9007199254740995'"
                           "  WHERE id = 3");
    ck_assert_str_eq(spans_of(input, "kind=copy", "start_ns,end_ns"),
                     "9007199254740993,9007199254740995");
}
END_TEST

START_TEST(ids_need_not_be_rowids)
{
    tra_input *input = rpd("CREATE TABLE old AS SELECT * FROM rocpd_op ORDER BY id DESC;"
                           "DROP TABLE rocpd_op; ALTER TABLE old RENAME TO rocpd_op");
    const tra_trace *trace = trace_of(input);
    ck_assert_int_eq(link_at(trace, 100), link_at(trace, 20));
}
END_TEST

START_TEST(an_empty_database_gives_a_warning)
{
    tra_input *input =
        rpd("DELETE FROM rocpd_op; DELETE FROM rocpd_api; DELETE FROM rocpd_monitor");
    ck_assert_str_eq(spans_of(input, NULL, "name"), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_EMPTY), 1);
    input = rpd("DELETE FROM rocpd_op; DELETE FROM rocpd_monitor");
    ck_assert_str_eq(spans_of(input, "kind=kernel", "name"), "");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(each_part_can_be_read_alone)
{
    const char *path = rpd_database("trace.rpd", "");
    ck_assert_str_eq(cells(table_from(tra_input_list_parts, input_of_path(path), NULL), "label"),
                     "metadata host threads GPU work samples");
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_part(input, path, 2));
    ck_assert_str_eq(spans_of(input, NULL, "start_ns"), "100 500 210 300");
}
END_TEST

static const char *const numberings[] = {"i", "i + (i / 40000 << 32)", "i * 65536 - 999999999",
                                         "9223372036854775807 - 140000 + i"};

START_TEST(slices_hold_every_row_once)
{
    tra_input *input = rpd(many_rows(140000, numberings[_i]));
    const tra_report *report = report_from(tra_input_correlate, input, OPTIONS("threads=3"));
    ck_assert_str_eq(cells(table_in(report, "kernels"), "launches,covered_ns,samples,mean"),
                     "140000,980000,140000,70000.5");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

static tra_error *load(void *input)
{
    tra_trace *trace;
    TRA_TRY(tra_input_load(input, NULL, &trace));
    allow_allocations();
    ck_assert_int_eq(tra_trace_span_count(trace), 8);
    ck_assert_int_eq(tra_trace_sample_count(trace), 3);
    ck_assert_str_eq(arguments_at(trace, 300), "{\"step\":3.5}");
    ck_assert_int_eq(link_at(trace, 500), link_at(trace, 60));
    tra_trace_free(trace);
    return NULL;
}

START_TEST(running_out_of_memory)
{
    tra_input *input = rpd(argument_cases[4].sql);
    fail_each_allocation(load, input);
    fail_each_allocation_of_table(tra_input_list_events, input, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gpu_work_includes_the_kernels_of_graphs);
    tcase_add_test(tests, calls_nest_in_markers);
    tcase_add_test(tests, work_is_linked_to_its_launch);
    tcase_add_loop_test(tests, arguments, 0, COUNT_OF(argument_cases));
    tcase_add_loop_test(tests, the_type_decides_the_kind, 0, COUNT_OF(types));
    tcase_add_test(tests, a_kernel_without_a_description_is_named_by_its_launch_or_type);
    tcase_add_test(tests, an_op_on_no_gpu_is_a_marker);
    tcase_add_test(tests, version_3_keeps_texts_apart_and_numbers_nodes);
    tcase_add_test(tests, a_newer_version_is_read_with_a_warning);
    tcase_add_test(tests, monitor_rows_are_runs_on_unmapped_devices);
    tcase_add_test(tests, times_keep_every_digit);
    tcase_add_test(tests, ids_need_not_be_rowids);
    tcase_add_test(tests, an_empty_database_gives_a_warning);
    tcase_add_test(tests, each_part_can_be_read_alone);
    tcase_add_loop_test(tests, slices_hold_every_row_once, 0, COUNT_OF(numberings));
    tcase_add_test(tests, running_out_of_memory);
}
