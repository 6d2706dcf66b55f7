#include "fixtures.h"

#include <sys/stat.h>

static tra_input *sdk(const char *sql)
{
    return input_of_path(sdk_database("results.db", "_00ab_cd", sql));
}

START_TEST(spans_of_every_table)
{
    tra_input *input =
        sdk("INSERT INTO rocpd_memory_allocate@ VALUES (1, 1, 1, 'ALLOC', 22, 25, 8);"
            "INSERT INTO rocpd_event@ VALUES (9, 4, 9, '{\"message\": \"mark\"}');"
            "INSERT INTO rocpd_sample@ VALUES (9, 2, 80, 9)");
    ck_assert_str_eq(spans_of(input, NULL, "track,kind,name,start_ns,depth"),
                     "thread 78,marker,stép,10,0 thread 78,region,hipLaunchKernel,20,1 "
                     "thread 78,region,ALLOC,22,2 thread 78,marker,mark,80,1 "
                     "worker,region,hipMemcpy,40,0 worker,region,hipGetDevice,60,0 "
                     "GPU 3 queue 2,kernel,gemm(),100,0 "
                     "GPU 3 copies of stream 1,copy,MEMORY_COPY_DEVICE_TO_HOST,300,0");
    ck_assert_str_eq(diagnostic_messages(input), "");
    const tra_trace *trace = trace_of(input);
    const tra_track *queue = &TRA_LAST(&trace->tracks);
    ck_assert_str_eq(tra_trace_name(trace, tra_track_process(trace, queue)->name).data, "train 77");
    ck_assert_str_eq(tra_trace_name(trace, tra_track_process(trace, queue)->host).data, "node-a");
    ck_assert_int_eq(queue->device, 3);
    ck_assert_str_eq(arguments_at(trace, 22), "{\"bytes\":8}");
}
END_TEST

START_TEST(links_and_arguments)
{
    const tra_trace *trace = trace_of(sdk("UPDATE rocpd_pmc_event@ SET value = 4.5 WHERE id = 6"));
    ck_assert_int_gt(link_at(trace, 20), 0);
    ck_assert_int_eq(link_at(trace, 100), link_at(trace, 20));
    ck_assert_int_eq(link_at(trace, 300), link_at(trace, 40));
    ck_assert_int_ne(link_at(trace, 20), link_at(trace, 40));
    ck_assert_int_eq(link_at(trace, 60), 0);
    ck_assert_str_eq(arguments_at(trace, 20), "{\"sharedMem\":16,\"stream\":\"0x0\"}");
    ck_assert_str_eq(arguments_at(trace, 100),
                     "{\"grid_x\":1024,\"stream\":1,\"sgpr_count\":32,\"SQ_WAVES\":12.5}");
    ck_assert_str_eq(arguments_at(trace, 300),
                     "{\"direction\":\"DeviceToHost\",\"bytes\":512,\"stream\":1}");
}
END_TEST

START_TEST(polls_are_not_multiplied_and_keep_their_modes)
{
    tra_input *input = sdk("");
    ck_assert_str_eq(samples_of(input), "device_power,3,110,110,300.0 energy,3,110,110,1000.0 "
                                        "device_power,3,150,150,500.0 energy,3,150,150,1040.0");
    const tra_report *report =
        report_from(tra_input_correlate, input, OPTIONS("metric=device_power", "metric=energy"));
    ck_assert_str_eq(cells(table_in(report, "metrics"), "metric,mode,unit,gpu,total,mean"),
                     "device_power,gauge,w,3,-,400.0 energy,cumulative,J,3,40.0,40.0");
}
END_TEST

START_TEST(host_metrics_streamed_counters_and_absent_sensors)
{
    tra_input *input = sdk("ALTER TABLE rocpd_pmc_event@ ADD sample_id;"
                           "UPDATE rocpd_pmc_event@ SET sample_id = 3 WHERE id = 5;"
                           "UPDATE rocpd_pmc_event@ SET value = 65535 WHERE id IN (1, 2, 3);"
                           "UPDATE rocpd_info_pmc@ SET agent_id = 40 WHERE id = 2");
    ck_assert_str_eq(samples_of(input),
                     "energy,-,110,110,65535.0 energy,-,150,150,1040.0 SQ_WAVES,3,150,150,8.0");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNAVAILABLE), 2);
}
END_TEST

START_TEST(gpu_work_repeated_as_a_region_is_a_summary)
{
    tra_input *input = sdk("INSERT INTO rocpd_string@ VALUES (20, 'rocm_kernel_dispatch'),"
                           "  (21, 'gemm.kd');"
                           "INSERT INTO rocpd_event@ VALUES (9, 20, 5, '{}');"
                           "INSERT INTO rocpd_region@ VALUES (9, 1, 1, 5, 200, 21, 9)");
    ck_assert_str_eq(spans_of(input, "track=thread*", "name,depth"), "stép,0 hipLaunchKernel,1");
    ck_assert_str_eq(spans_of(input, "kind=summary", "track,name"), "thread 78, GPU work,gemm");
}
END_TEST

START_TEST(a_copy_that_names_no_gpu_takes_that_of_its_stream)
{
    const char *path = sdk_database("a.db", "", "UPDATE rocpd_memory_copy SET src_agent_id = 40");
    ck_assert_str_eq(spans_of(input_of_path(path), "kind=copy", "track"),
                     "GPU 3 copies of stream 1");
    change(path, "INSERT INTO rocpd_info_agent VALUES (42, 'GPU', 4, '');"
                 "INSERT INTO rocpd_kernel_dispatch VALUES (2, 1, 42, 1, 2, 1, 1, 2, 1, 1, 3)");
    ck_assert_str_eq(spans_of(input_of_path(path), "kind=copy", "track"),
                     "host copies of stream 1");
}
END_TEST

START_TEST(merged_runs_keep_their_ids_apart)
{
    sdk_database("merged.db", "_a", "");
    tra_input *input = input_of_path(sdk_database(
        "merged.db", "_b",
        "UPDATE rocpd_info_node@ SET hostname = 'node-b';"
        "UPDATE rocpd_info_kernel_symbol@ SET display_name = '';"
        "UPDATE rocpd_kernel_dispatch@ SET start = 101; UPDATE rocpd_region@ SET start = start + 1;"
        "UPDATE rocpd_pmc_event@ SET value = value * 2;"
        "CREATE VIEW rocpd_region AS SELECT * FROM rocpd_region_a UNION SELECT * FROM "
        "rocpd_region_b"));
    const tra_trace *trace = trace_of(input);
    ck_assert_int_eq(link_at(trace, 100), link_at(trace, 20));
    ck_assert_int_eq(link_at(trace, 101), link_at(trace, 21));
    ck_assert_int_ne(link_at(trace, 100), link_at(trace, 101));
    const tra_report *report =
        report_from(tra_input_correlate, input, OPTIONS("metric=device_power"));
    ck_assert_str_eq(cells(table_in(report, "kernels"), "kernel,mean"),
                     "gemm(),400.0 _Z4gemmv,800.0");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(the_environment_is_never_read)
{
    tra_input *input = sdk("");
    ck_assert_str_eq(spans_of(input, "table=metadata", "key,value"),
                     "family,rocprofiler-sdk schema_version,3 host,node-a "
                     "command,./bin/train --fast GPU 3,A GPU");
    const tra_trace *trace = trace_of(input);
    const tra_pool *pools[] = {&trace->names, &trace->texts};
    for (int i = 0; i < COUNT_OF(pools); i++) {
        for (uint32_t id = 1; id <= tra_pool_count(pools[i]); id++) {
            const tra_pool_entry *text = &pools[i]->entries.items[id - 1];
            ck_assert_ptr_null(memmem(text->data, text->size, "secret", 6));
        }
    }
}
END_TEST

static const char *const version_4[] = {
    "ALTER TABLE rocpd_kernel_dispatch@ RENAME start TO start_id",
    "ALTER TABLE rocpd_kernel_dispatch@ RENAME agent_id TO track_id"};

START_TEST(version_4_is_refused_by_name)
{
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(sdk(version_4[_i]), NULL, &trace), TRA_ERROR_UNSUPPORTED,
                 "results.db: this is rocpd schema version 4");
}
END_TEST

static tra_error *load(void *input)
{
    tra_trace *trace;
    TRA_TRY(tra_input_load(input, NULL, &trace));
    allow_allocations();
    ck_assert_int_eq(tra_trace_span_count(trace), 6);
    ck_assert_int_eq(tra_trace_sample_count(trace), 4);
    ASSERT_CONTAINS(arguments_at(trace, 100), "\"sgpr_count\":32,\"SQ_WAVES\":12");
    ck_assert_int_eq(link_at(trace, 300), link_at(trace, 40));
    tra_trace_free(trace);
    return NULL;
}

START_TEST(sampled_stacks_are_upright_and_apart_from_calls)
{
    tra_input *input =
        sdk("INSERT INTO rocpd_string@ VALUES (20, 'timer_sampling'), (21, 'main'), (22, 'leaf');"
            "INSERT INTO rocpd_event@ VALUES (9, 20, 0, '{}');"
            "INSERT INTO rocpd_region@ VALUES (8, 1, 1, 0, 25, 21, 9), (9, 1, 1, 0, 25, 22, 9);"
            "INSERT INTO rocpd_sample@ VALUES (9, 2, 5, 9)");
    ck_assert_str_eq(spans_of(input, "category=timer*", "track,name,depth"),
                     "thread 78, samples,main,0 thread 78, samples,leaf,1");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(driver_events_cross_calls_and_have_values)
{
    tra_input *input = sdk("INSERT INTO rocpd_string@ VALUES (20, 'KFD_PAGE_MIGRATE');"
                           "INSERT INTO rocpd_event@ VALUES (9, 20, 0, '{}');"
                           "INSERT INTO rocpd_region@ VALUES (9, 1, 1, 25, 95, 20, 9);"
                           "INSERT INTO rocpd_pmc_event@ VALUES (9, 9, 1, 4096)");
    ck_assert_str_eq(arguments_at(trace_of(input), 25), "{\"value\":4096.0}");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(spans_of(input, "name=KFD*", "track"), "thread 78, driver events");
}
END_TEST

START_TEST(a_marker_has_its_work_where_calls_were_not_traced)
{
    tra_input *input = sdk("DELETE FROM rocpd_region@ WHERE id <> 2;"
                           "UPDATE rocpd_event@ SET stack_id = 4 WHERE id = 3");
    const tra_report *report = report_from(tra_input_analyze_gpu, input, NULL);
    /* When in the range it was launched is not known. */
    ck_assert_int_eq(tra_table_row_count(table_in(report, "launches")), 0);
    ck_assert_str_eq(cells(table_in(report, "markers"), "marker,kernels,gpu_ns"), "stép,1,100");
}
END_TEST

START_TEST(streamed_counters_are_summed_wherever_their_rows_lie)
{
    tra_input *input =
        sdk("DELETE FROM rocpd_pmc_event@; ALTER TABLE rocpd_pmc_event@ ADD sample_id;"
            "INSERT INTO rocpd_info_pmc@ VALUES (4, 1, 41, 'SQ_WAVES', '', 'ABS');"
            "DELETE FROM rocpd_sample@ WHERE id IN (2, 4); UPDATE rocpd_sample@ SET event_id = 3;"
            "INSERT INTO rocpd_pmc_event@ VALUES (1, 3, 3, 1, 1), (2, 3, 3, 2, 3),"
            "  (3, 3, 4, 10, 1), (4, 3, 4, 20, 3);"
            "UPDATE rocpd_kernel_dispatch@ SET start = 0, end = 0");
    ck_assert_str_eq(samples_of(input), "SQ_WAVES,3,110,110,11.0 SQ_WAVES,3,150,150,22.0");
    ck_assert_str_eq(spans_of(input, "kind=kernel", "start_ns,duration_ns"), "110,0");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_COUNTERS_ONLY), 1);
    ASSERT_CONTAINS(arguments_at(trace_of(input), 110), "\"SQ_WAVES\":33.0");
}
END_TEST

START_TEST(each_core_is_a_series)
{
    tra_input *input = sdk(
        "UPDATE rocpd_info_pmc@ SET agent_id = 40; DELETE FROM rocpd_pmc_event@ WHERE pmc_id <> 1;"
        "INSERT INTO rocpd_string@ VALUES (20, 'f [0] Core [7]'), (21, 'f [0] Core [8]');"
        "INSERT INTO rocpd_track@ VALUES (3, 1, NULL, 20), (4, 1, NULL, 21);"
        "UPDATE rocpd_sample@ SET track_id = event_id - 3");
    ck_assert_str_eq(spans_of(input, "table=samples", "track,value"),
                     "CPU 0 core 7,300.0 CPU 0 core 8,500.0");
}
END_TEST

#define NEWER_TABLES                                                                               \
    "CREATE TABLE rocpd_hip_event@ (id INTEGER PRIMARY KEY, pid, start, end, name_id, agent_id, "  \
    "queue_id, event_id);"                                                                         \
    "CREATE TABLE rocpd_graph_launch@ (id INTEGER PRIMARY KEY, pid, tid, agent_id, start, end, "   \
    "graph_exec_id);"                                                                              \
    "ALTER TABLE rocpd_memory_allocate@ ADD agent_id; ALTER TABLE rocpd_memory_allocate@ ADD "     \
    "event_id;"                                                                                    \
    "INSERT INTO rocpd_string@ VALUES (20, 'HIP_EVENT_WAIT'), (21, 'SCRATCH_MEMORY');"             \
    "INSERT INTO rocpd_event@ VALUES (9, 21, 0, '{}');"                                            \
    "INSERT INTO rocpd_hip_event@ VALUES (1, 1, 210, 290, 20, 41, 2, 8);"                          \
    "INSERT INTO rocpd_graph_launch@ VALUES (1, 1, 1, 41, 21, 29, 5);"                             \
    "INSERT INTO rocpd_memory_allocate@ VALUES (1, 1, 1, 'ALLOC', 22, 25, 8, 41, 9);"

START_TEST(hip_events_graph_launches_and_allocations_name_their_gpu)
{
    tra_input *input = sdk(NEWER_TABLES);
    ck_assert_str_eq(spans_of(input, "name=HIP_EVENT*", "track,kind,duration_ns"),
                     "GPU 3 events of queue 2,region,80");
    ck_assert_str_eq(spans_of(input, "name=ALLOC", "category"), "SCRATCH_MEMORY");
    const tra_trace *trace = trace_of(input);
    ck_assert_int_gt(link_at(trace, 60), 0);
    ck_assert_int_eq(link_at(trace, 210), link_at(trace, 60));
    ck_assert_str_eq(arguments_at(trace, 22), "{\"bytes\":8,\"device\":3}");
    ck_assert_str_eq(spans_of(input, "kind=summary", "name,duration_ns"), "graph launch,8");
    fail_each_allocation(
        load, input_of_path(sdk_database("other.db", "",
                                         NEWER_TABLES "DELETE FROM rocpd_region WHERE id < 3")));
}
END_TEST

START_TEST(a_package_stands_for_the_databases_that_it_lists)
{
    const char *folder = scratch_path("run.rpdb");
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    sdk_database("run.rpdb/é.db", "", "");
    sdk_database("far-1.db", "", "");
    const char *index =
        write_text("run.rpdb/index.yaml", "rocprofiler-sdk:\n  rocpd:\n    files:\n    - "
                                          "\"\\xE9.db\"\n    - ../far-*.db\n    path: .\n");
    ck_assert_str_eq(spans_of(input_of_path(index), "kind=kernel", "start_ns"), "100 100");
    ck_assert_str_eq(spans_of(input_of_path(folder), "kind=kernel", "start_ns"), "100 100");
    write_text("run.rpdb/index.yaml", "rocprofiler-sdk: {rocpd: {files: ../far-*.db}}");
    fail_each_allocation(load, input_of_path(index));
    tra_trace *trace;
    write_text("run.rpdb/index.yaml", "rocprofiler-sdk: {rocpd: {files: [gone.db]}}");
    ASSERT_FAILS(tra_input_load(input_of_path(index), NULL, &trace), TRA_ERROR_NOT_FOUND,
                 "gone.db");
    ASSERT_FAILS(tra_input_load(input_of_path(write_text("a.yml", "a: b")), NULL, &trace),
                 TRA_ERROR_FORMAT, "not the index");
    ASSERT_FAILS(tra_input_load(input_of_path(write_text("b.yml", "a: [")), NULL, &trace),
                 TRA_ERROR_FORMAT, "not valid YAML");
}
END_TEST

START_TEST(running_out_of_memory)
{
    fail_each_allocation(load, sdk("UPDATE rocpd_memory_copy@ SET src_agent_id = 40;"
                                   "UPDATE rocpd_info_pmc@ SET agent_id = 40 WHERE id = 2"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, spans_of_every_table);
    tcase_add_test(tests, links_and_arguments);
    tcase_add_test(tests, polls_are_not_multiplied_and_keep_their_modes);
    tcase_add_test(tests, host_metrics_streamed_counters_and_absent_sensors);
    tcase_add_test(tests, gpu_work_repeated_as_a_region_is_a_summary);
    tcase_add_test(tests, a_copy_that_names_no_gpu_takes_that_of_its_stream);
    tcase_add_test(tests, merged_runs_keep_their_ids_apart);
    tcase_add_test(tests, the_environment_is_never_read);
    tcase_add_loop_test(tests, version_4_is_refused_by_name, 0, COUNT_OF(version_4));
    tcase_add_test(tests, sampled_stacks_are_upright_and_apart_from_calls);
    tcase_add_test(tests, driver_events_cross_calls_and_have_values);
    tcase_add_test(tests, a_marker_has_its_work_where_calls_were_not_traced);
    tcase_add_test(tests, streamed_counters_are_summed_wherever_their_rows_lie);
    tcase_add_test(tests, each_core_is_a_series);
    tcase_add_test(tests, hip_events_graph_launches_and_allocations_name_their_gpu);
    tcase_add_test(tests, a_package_stands_for_the_databases_that_it_lists);
    tcase_add_test(tests, running_out_of_memory);
}
