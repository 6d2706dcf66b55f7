#include "formats/json/fixtures.h"

#include <unistd.h>

/* In these, ' stands for a double quote. */
#define KERNEL_HEADER                                                                              \
    "'Kind','Agent_Id','Queue_Id','Stream_Id','Dispatch_Id','Kernel_Name','Correlation_Id',"       \
    "'Start_Timestamp','End_Timestamp','LDS_Block_Size','VGPR_Count','Grid_Size_X'\n"
#define CALL_HEADER                                                                                \
    "'Domain','Function','Process_Id','Thread_Id','Correlation_Id','Start_Timestamp',"             \
    "'End_Timestamp'\n"
#define COUNTER_HEADER                                                                             \
    "'Correlation_Id','Dispatch_Id','Agent_Id','Queue_Id','Process_Id','Kernel_Name',"             \
    "'Counter_Name','Counter_Value'"

static const char kernels[] =
    KERNEL_HEADER "'KERNEL_DISPATCH','Agent 3',1,4,1,'gemm<a, 2>(int).kd',2,1300,1400,512,8,1024\n"
                  "'KERNEL_DISPATCH','Agent 2',2,4,2,'relu',9,1500,1550,0,16,64\n";
static const char agents[] = "'Node_Id','Logical_Node_Id','Agent_Type','Product_Name'\n"
                             "0,0,'CPU','EPYC'\n3,3,'GPU','MI300X'\n1,1,'CPU','EPYC'\n"
                             "2,2,'GPU','MI210'\n";
static const char calls[] = CALL_HEADER "'HIP_RUNTIME_API','hipLaunchKernel',7,8,2,1100,1200\n"
                                        "'HIP_RUNTIME_API','hipMemcpy',7,8,3,1210,1290\n";
static const char markers[] = CALL_HEADER "'MARKER_CORE_API','step',7,8,1,1100,1295\n"
                                          "'MARKER_CORE_API','done',7,8,4,1600,1600\n";
static const char copies[] =
    "'Kind','Direction','Stream_Id','Source_Agent_Id','Destination_Agent_Id','Correlation_Id',"
    "'Start_Timestamp','End_Timestamp'\n"
    "'MEMORY_COPY','MEMORY_COPY_HOST_TO_DEVICE',4,'Agent 0','Agent 3',3,1220,1280\n";
static const char counters[] =
    COUNTER_HEADER ",'Start_Timestamp','End_Timestamp'\n"
                   "2,1,'Agent 3',1,7,'gemm<a, 2>(int)','FETCH_SIZE',1.5,1300,1400\n"
                   "11,3,'Agent 2',2,7,'norm','FETCH_SIZE',4,1700,1750\n"
                   "2,1,'Agent 3',1,7,'gemm<a, 2>(int)','SQ_WAVES',16,1300,1400\n";

static const char *const run_files[][2] = {
    {"agent_info", agents},    {"counter_collection", counters}, {"hip_api_trace", calls},
    {"kernel_trace", kernels}, {"marker_api_trace", markers},    {"memory_copy_trace", copies}};

#define RUN_COLUMNS "kind,name,start_ns,depth,device,link,process"

static const char run_spans[] =
    "marker,step,1100,0,-,-,process 7 region,hipLaunchKernel,1100,1,-,2,process 7 "
    "region,hipMemcpy,1210,1,-,3,process 7 marker,done,1600,0,-,-,process 7 "
    "kernel,gemm<a, 2>(int),1300,0,1,2,process 7 kernel,relu,1500,0,0,9,process 7 "
    "kernel,norm,1700,0,0,11,process 7 copy,MEMORY_COPY_HOST_TO_DEVICE,1220,0,1,3,process 7";

static const char *run_file(const char *prefix, int which)
{
    return scratch_path(printed("%s%s.csv", prefix, run_files[which][0]));
}

static void write_run(const char *prefix)
{
    for (int i = 0; i < COUNT_OF(run_files); i++)
        write_text(printed("%s%s.csv", prefix, run_files[i][0]), json(run_files[i][1]));
}

static const char *edges_in(tra_input *input)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS("table=edges")),
                 "kind,from_name,to_ns");
}

START_TEST(a_run_is_read_together_however_it_is_given)
{
    write_run("run/7_");
    tra_input *named = new_input(), *parts = new_input();
    for (int i = COUNT_OF(run_files); i-- > 0;)
        ASSERT_OK(tra_input_add_path(named, run_file(i % 2 ? "run/7_" : "run/./7_", i)));
    tra_input *folder = input_of_path(scratch_path("run"));
    tra_table *listed = table_from(tra_input_list_parts, folder, NULL);
    ck_assert_int_eq(tra_table_row_count(listed), COUNT_OF(run_files));
    for (int row = 0; row < COUNT_OF(run_files); row++) {
        ck_assert_str_eq(cell_text(listed, row, "run"), scratch_path("run/7_*"));
        ASSERT_OK(tra_input_add_part(parts, cell_text(listed, row, "file"),
                                     cell_int(listed, row, "part")));
    }
    tra_input *inputs[] = {folder, named, parts};
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        ck_assert_str_eq(spans_in(inputs[i], RUN_COLUMNS), run_spans);
        ck_assert_str_eq(diagnostic_messages(inputs[i]), "");
        ck_assert_str_eq(edges_in(inputs[i]), "launch,hipLaunchKernel,1300 launch,hipMemcpy,1220");
    }
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, folder, OPTIONS("table=metadata")), "key,value"),
        "GPU 1,MI300X GPU 0,MI210");
}
END_TEST

START_TEST(without_calls_a_marker_stands_for_the_launch)
{
    write_text("run/marker_api_trace.csv",
               json(CALL_HEADER "'MARKER_CORE_API','step',7,8,2,1100,1295\n"));
    write_text("run/kernel_trace.csv", json(kernels));
    ck_assert_str_eq(edges_in(input_of_path(scratch_path("run"))), "launch,step,1300");
}
END_TEST

START_TEST(runs_stay_apart)
{
    write_text("two/1_hip_api_trace.csv", json(calls));
    write_text("two/2_kernel_trace.csv", json(kernels));
    write_text("two/sub/1_kernel_trace.csv", json(kernels));
    ck_assert_str_eq(edges_in(input_of_path(scratch_path("two"))), "");

    write_run("run/");
    tra_input *twice = input_of_path(scratch_path("run"));
    ASSERT_OK(tra_input_add_path(twice, scratch_path("run")));
    ck_assert_str_eq(spans_in(twice, RUN_COLUMNS), printed("%s %s", run_spans, run_spans));
    ASSERT_CONTAINS(diagnostic_messages(twice), "counts twice");
}
END_TEST

START_TEST(a_file_of_a_run_is_not_overwritten)
{
    write_run("run/");
    ASSERT_FAILS(tra_input_write_timeline(input_of_path(scratch_path("run")),
                                          OPTIONS("timeline=chrome"), run_file("run/", 3)),
                 TRA_ERROR_ARGUMENT, "also an input");
}
END_TEST

START_TEST(arguments_are_named_as_in_rocpd_and_counters_join_them)
{
    write_run("run/");
    tra_table *rows = table_from(tra_input_list_events, input_of_path(scratch_path("run")), NULL);
    ck_assert_str_eq(cell_text(rows, row_of(rows, "name", "gemm<a, 2>(int)"), "arguments"),
                     json("{'stream':4,'group_segment_size':512,'arch_vgpr_count':8,'grid_x':1024,"
                          "'FETCH_SIZE':1.5,'SQ_WAVES':16.0}"));
    ck_assert_str_eq(cell_text(rows, row_of(rows, "kind", "copy"), "arguments"),
                     json("{'stream':4,'direction':'HostToDevice'}"));
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input_of_path(run_file("run/", 1)),
                                      OPTIONS("by=short_name", "sum=FETCH_SIZE")),
                           "short_name,count,total_ns,sum:FETCH_SIZE"),
                     "gemm<a, 2>,1,100,1.5 norm,1,50,4.0");
}
END_TEST

START_TEST(gpus_are_numbered_by_the_agents_beside_the_file)
{
    write_run("run/");
    tra_input *input = input_of_path(run_file("run/", 3));
    ck_assert_str_eq(spans_in(input, "name,device"), "gemm<a, 2>(int),1 relu,0");
    ck_assert_str_eq(diagnostic_messages(input), "");

    write_text("run/agent_info.csv", "Node_Id,Agent_Type,Name\n2,GPV,a\n3,GPU,b\n");
    ck_assert_str_eq(spans_in(input, "device"), "0");
    ASSERT_CONTAINS(diagnostic_messages(input), "agent_info.csv:2: skipped a row");

    unlink(run_file("run/", 0));
    ck_assert_str_eq(spans_in(input, "device"), "3 2");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_AGENT_NUMBERS), 1);
    ck_assert_str_eq(spans_in(input_of_json(copies), "device"), "3");

    input = input_of_json(KERNEL_HEADER
                          "K,GPU 5,1,4,1,a,2,10,20,0,8,1\nK,CPU 0,1,4,1,b,2,30,40,0,8,1\n");
    ck_assert_str_eq(spans_in(input, "name,device"), "a,5");
    ASSERT_CONTAINS(diagnostic_messages(input), "none of the run's GPUs");
}
END_TEST

START_TEST(counters_without_times_are_summed_but_never_placed_among_timed_events)
{
    const char *old = json(COUNTER_HEADER "\n2,1,3,1,7,'gemm<a, 2>(int)','SQ_WAVES',16\n"
                                          "5,5,3,1,7,'other','SQ_WAVES',2\n");
    tra_input *alone = input_of_text(old);
    ck_assert_str_eq(spans_in(alone, "duration_ns,flags,arguments"),
                     json("0,instant,{'SQ_WAVES':16.0} 0,instant,{'SQ_WAVES':2.0}"));
    ck_assert_int_eq(diagnostic_count(alone, TRA_DIAGNOSTIC_COUNTERS_ONLY), 2);

    write_text("run/counter_collection.csv", old);
    write_text("run/kernel_trace.csv", json(kernels));
    tra_input *run = input_of_path(scratch_path("run"));
    ck_assert_str_eq(spans_in(run, "start_ns"), "1300 1500");
    ck_assert_int_eq(diagnostic_count(run, TRA_DIAGNOSTIC_NO_TIME), 1);
    ASSERT_CONTAINS(spans_in(run, "arguments"), "SQ_WAVES");
}
END_TEST

START_TEST(the_processes_of_a_converted_database_keep_their_own_ids)
{
    write_text("out_regions_trace.csv",
               "Guid,Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,"
               "End_Timestamp\n"
               "b,HIP,second,20,20,1,11,12\na,HIP,first,10,10,1,10,20\n"
               "a,timer_sampling,main,10,10,0,5,50\na,timer_sampling,leaf,10,10,0,5,50\n"
               "a,KFD_PAGE_FAULT,fault,10,10,0,15,25\na,rocm_kernel_dispatch,k,10,10,1,30,40\n");
    write_text("out_kernel_trace.csv",
               "Guid,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
               "a,GPU 0,1,k,1,30,40\nb,GPU 1,1,k,1,50,60\n");
    tra_input *input = input_of_path(scratch_path(""));
    ck_assert_str_eq(edges_in(input), "launch,second,50 launch,first,30");
    ck_assert_str_eq(spans_in(input, "name,depth,process,track"),
                     "second,0,process 20,thread 20 first,0,process 10,thread 10 "
                     "main,0,process 10,thread 10, samples leaf,1,process 10,thread 10, samples "
                     "fault,0,process 10,thread 10, driver events "
                     "k,0,process 10,GPU 0 queue 1 k,0,process 20,GPU 1 queue 1");
    ASSERT_CONTAINS(diagnostic_messages(input), "share one host's GPUs");
}
END_TEST

START_TEST(allocations_have_their_size_and_gpu)
{
    tra_input *input =
        input_of_json("'Kind','Operation','Agent_Id','Allocation_Size','Address','Start_Timestamp',"
                      "'End_Timestamp'\n'MEMORY_ALLOCATION','ALLOCATE','GPU 1',64,'0x10',5,9\n"
                      "'MEMORY_ALLOCATION','FREE','''',0,'0x10',15,19\n");
    ck_assert_str_eq(spans_in(input, "kind,category,arguments"),
                     json("region,MEMORY_ALLOCATION,{'bytes':64,'address':'0x10','device':1} "
                          "region,MEMORY_ALLOCATION,{'bytes':0,'address':'0x10'}"));
}
END_TEST

START_TEST(any_text_survives_unescaped)
{
    static const char *const texts[] = {"say 'hi'",   "f('a','b')", "a','b",        "'quoted'",
                                        "5' disk, 3", "two\nlines", "a\n\nb, c\nd", " padded "};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        tra_input *input = input_of_json(
            printed(CALL_HEADER "'MARKER_CORE_API','%s',7,8,1,10,20\n'HIP','next',7,8,2,30,40\n",
                    texts[i]));
        ck_assert_str_eq(spans_in(input, "name,end_ns"), json(printed("%s,20 next,40", texts[i])));
        ck_assert_str_eq(diagnostic_messages(input), "");
    }
}
END_TEST

#define NAMES(between)                                                                             \
    "Agent_Id" between "Kernel_Name" between "Start_Timestamp" between "End_Timestamp" between     \
    "Grid_Size_X"

START_TEST(a_file_saved_again_reads_the_same)
{
    static const char *const files[] = {
        "\xEF\xBB\xBF" NAMES(",") "\r\nGPU 0,'f<a, ''b''>',1000000,1234567,1024\r\n",
        NAMES(";") "\nGPU 0;f<a, 'b'>;1000000;1234567;1024\n",
        NAMES("\t") "\nGPU 0\tf<a, 'b'>\t1000000\t1234567\t1024\n",
        NAMES(",") "\nGPU 0,f<a, 'b'>,1000000,1234567,1024\n",
        "Run of May, second try, final\n,,,\n" NAMES(",") ",,\n\nGPU 0,'f<a, ''b''>',1000000,"
                                                          "1234567,1024,,\n,,,,,,\n",
        "sep=;\n" NAMES(";") "\nGPU 0;f<a, 'b'>;1.000.000;1.234.567;1.024\n",
        NAMES(",") "\nGPU 0,'f<a, ''b''>','1,000,000',1.234567E+06,1024.0\n" NAMES(",") "\n",
        (",grid size x, END_TIMESTAMP ,start_timestamp,kernel_name,agent_id\n"
         "0, 1024 ,'1234567','1000000', 'f<a, ''b''>' ,'gpu 0'")};
    tra_input *input = input_of_json(files[_i]);
    ck_assert_str_eq(spans_in(input, "name,device,start_ns,end_ns,arguments"),
                     json("f<a, 'b'>,0,1000000,1234567,{'grid_x':1024}"));
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_counter_in_another_spelling_is_right_or_is_warned_of)
{
    static const struct {
        const char *delimiter, *value, *read;
        int warnings;
    } cases[] = {{";", "10,625", "10.625", 0},
                 {";", "16.384", "16.384", 1},
                 {",", "16.384", "16.384", 0},
                 {",", "'16,384'", "16384.0", 1},
                 {";", "1.042.346,5", "1042346.5", 0},
                 {",", "'42,346.5'", "42346.5", 0},
                 {";",
                  "16\xC2\xA0"
                  "384",
                  "16384.0", 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char *text = printed("Dispatch_Id|Agent_Id|Kernel_Name|Counter_Name|Counter_Value\n"
                             "1|GPU 0|k|N|%s\n",
                             cases[i].value);
        for (char *at; (at = strchr(text, '|'));)
            *at = cases[i].delimiter[0];
        tra_input *input = input_of_json(text);
        ck_assert_str_eq(spans_in(input, "arguments"), printed("{\"N\":%s}", cases[i].read));
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_ASSUMED), cases[i].warnings);
    }
}
END_TEST

START_TEST(a_bad_row_costs_only_itself)
{
    static const char *const rows[][2] = {
        {"'HIP','x',7,8,2,50", "fewer cells"},
        {"'HIP','x',7,8,2,50,60,70", "fewer cells"},
        {"'HIP','x','7','8','2','50','60','70'", "fewer cells"},
        {"'HIP','x',7,8,2,50,60'HIP','y',7,8,2,70,80", "fewer cells"},
        {"'HIP','hipMal", "fewer cells"},
        {"'HIP','x',7,8,2,60,50", "end before its start"},
        {"'HIP','x',7,8,2,50,0", "time of 0"},
        {"'HIP','x',7,8,2,#DIV/0!,60", "no whole number"},
        {"'HIP','x',7,8,2,50.5,60", "no whole number"},
        {"'HIP','x',7,8,2,3.42E+14,3.42E+14", "rounded"},
        {"Total,,14,16,3,90,100", "no name"}};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        tra_input *input = input_of_json(
            printed(CALL_HEADER "'HIP','a',7,8,1,10,20\n%s\n'HIP','b',7,8,3,30,40\n", rows[i][0]));
        ck_assert_str_eq(spans_in(input, "name"), "a b");
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 1);
        ASSERT_CONTAINS(diagnostic_messages(input), "memory:3: ");
        ASSERT_CONTAINS(diagnostic_messages(input), rows[i][1]);
        ASSERT_FAILS(tra_input_list_events(input, OPTIONS("strict=1"), &(tra_table *){0}),
                     TRA_ERROR_DAMAGED, rows[i][1]);
    }
}
END_TEST

START_TEST(what_cannot_be_read_is_named)
{
    static const struct {
        const char *text;
        int32_t code;
        const char *cause;
    } cases[] = {
        {CALL_HEADER "HIP,a,7,8,1,3.42E+14,3.42E+14\n", TRA_ERROR_DAMAGED,
         "Start_Timestamp is rounded to 3.42E+14"},
        {NAMES(";") "\nGPU 0;k;3,42331E+14;3,42331E+14;1\n", TRA_ERROR_DAMAGED, "3,42331E+14"},
        {NAMES(",") "\rGPU 0,k,1,2,3\r", TRA_ERROR_UNSUPPORTED, "carriage returns"},
        {agents, TRA_ERROR_FORMAT, "give the run's kernel_trace.csv"},
        {"'Name','Calls','TotalDurationNs'\n'k',1,5\n", TRA_ERROR_FORMAT, "totals"},
        {"Sample_Timestamp,Exec_Mask,Correlation_Id\n1,2,3\n", TRA_ERROR_FORMAT, "lacks"},
        {"Index,KernelName,gpu-id\n0,k,0\n", TRA_ERROR_FORMAT, "results.json"},
        {"city,country,people\nOslo,Norway,7\n", TRA_ERROR_FORMAT, "not a trace; give"},
        {"hello\n", TRA_ERROR_FORMAT, " or rocprofv3's CSV"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        ASSERT_FAILS(tra_input_list_events(input_of_json(cases[i].text), NULL, &(tra_table *){0}),
                     cases[i].code, cases[i].cause);
}
END_TEST

/* Every row that has its newline is kept, and any other that is kept is right or is warned of. */
START_TEST(a_cut_at_any_byte_invents_nothing)
{
    const char *text = json(run_files[_i][1]);
    const char *columns = "name,start_ns,end_ns,arguments", *of_whole_rows = "";
    for (size_t size = 0; size <= strlen(text); size++) {
        tra_input *input = input_of_bytes(text, size);
        tra_table *table;
        tra_error *error = keep_error(tra_input_list_events(input, NULL, &table));
        const char *newline = strchr(text + size - (size > 0), '\n');
        if (!memchr(text, '\n', size)) {
            ck_assert(error ? tra_error_code(error) == TRA_ERROR_FORMAT
                            : tra_table_row_count(keep_table(table)) == 0);
            continue;
        }
        ck_assert_ptr_null(error);
        const char *spans = cells(keep_table(table), columns);
        if (text[size - 1] == '\n')
            of_whole_rows = spans;
        else if (diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED))
            ck_assert_str_eq(spans, of_whole_rows);
        else if (!diagnostic_count(input, TRA_DIAGNOSTIC_MAYBE_CUT))
            ck_assert_str_eq(spans,
                             spans_in(input_of_bytes(text, (size_t)(newline + 1 - text)), columns));
    }
    ck_assert_str_ne(of_whole_rows, "");
}
END_TEST

START_TEST(gzip_and_pipes_read_the_same)
{
    tra_input *input = new_input();
    int ends[COUNT_OF(run_files)][2];
    for (int i = 0; i < COUNT_OF(run_files); i++) {
        const char *text = json(run_files[i][1]), *name = printed("%s.csv", run_files[i][0]);
        write_gzip(printed("run/%s.gz", name), text, strlen(text));
        ck_assert(pipe(ends[i]) == 0 && write(ends[i][1], text, strlen(text)) > 0);
        close(ends[i][1]);
        ASSERT_OK(tra_input_add_descriptor(input, name, ends[i][0]));
    }
    ck_assert_str_eq(spans_in(input, RUN_COLUMNS), run_spans);
    ck_assert_str_eq(spans_in(input_of_path(scratch_path("run")), RUN_COLUMNS), run_spans);
}
END_TEST

START_TEST(survives_each_failed_allocation)
{
    write_run("run/");
    write_text("run/hsa_api_trace.csv", json(CALL_HEADER "HSA,'two\n''lines''',7,8,5,1110,1120\n"));
    fail_each_allocation_of_table(tra_input_list_events, input_of_path(scratch_path("run")),
                                  OPTIONS("threads=1"));
    fail_each_allocation_of_table(tra_input_list_events, input_of_path(run_file("run/", 3)),
                                  OPTIONS("threads=1"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_run_is_read_together_however_it_is_given);
    tcase_add_test(tests, without_calls_a_marker_stands_for_the_launch);
    tcase_add_test(tests, runs_stay_apart);
    tcase_add_test(tests, a_file_of_a_run_is_not_overwritten);
    tcase_add_test(tests, arguments_are_named_as_in_rocpd_and_counters_join_them);
    tcase_add_test(tests, gpus_are_numbered_by_the_agents_beside_the_file);
    tcase_add_test(tests, counters_without_times_are_summed_but_never_placed_among_timed_events);
    tcase_add_test(tests, the_processes_of_a_converted_database_keep_their_own_ids);
    tcase_add_test(tests, allocations_have_their_size_and_gpu);
    tcase_add_test(tests, any_text_survives_unescaped);
    tcase_add_loop_test(tests, a_file_saved_again_reads_the_same, 0, 8);
    tcase_add_test(tests, a_counter_in_another_spelling_is_right_or_is_warned_of);
    tcase_add_test(tests, a_bad_row_costs_only_itself);
    tcase_add_test(tests, what_cannot_be_read_is_named);
    tcase_add_loop_test(tests, a_cut_at_any_byte_invents_nothing, 1, COUNT_OF(run_files));
    tcase_add_test(tests, gzip_and_pipes_read_the_same);
    tcase_add_test(tests, survives_each_failed_allocation);
}
