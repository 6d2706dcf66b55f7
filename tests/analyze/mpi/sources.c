/* What a parallel run's records become elsewhere: edges, timelines, stacks and sums. And the MPI
 * report of what is no archive. */
#include "script.h"

#define RUN(script) input_of_path(archive_of_run(script))

/* Rank 1's clock is 500 ns behind. */
#define SKEWED                                                                                     \
    "+main@1000 +MPI_Send@1100 send:1,0,0,16 - +MPI_Barrier@1200 coll@1300 - -|"                   \
    "+main@500 +MPI_Irecv post:1 - +MPI_Wait@520 irecv:0,0,0,16,1@600 - +MPI_Barrier@800 coll - -"

#define TEAMS                                                                                      \
    "+main +a fork team +omp_parallel -@10 end - +b fork team +omp_parallel +work -@40 - end - - " \
    "&"                                                                                            \
    "team +omp_parallel -@10 end team +omp_parallel +work -@30 - end"

#define LAUNCHES                                                                                   \
    "+launch site:9 -@1 +launch@2 site:9 -@3 +other@4 site:5 -@5 &"                                \
    "gpu +first@10 site:9 -@20 +third@30 site:5 -@31 & gpu +second@15 site:9 -@16"

#define COUNTERS                                                                                   \
    "count:18446744073709551000 +main count:18446744073709551100@1 +f "                            \
    "count:18446744073709551103@2 "                                                                \
    "- count:18446744073709551200 +f count:18446744073709551210@3 - count:7@4 -"

static const char *edges_of(tra_input *input)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS("table=edges")),
                 "kind,from_name,to_name,from_ns,to_ns");
}

static tra_input *loaded(tra_input *input, const tra_options *options)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input, options, &trace));
    return input_of_trace(keep_trace(trace));
}

START_TEST(messages_are_edges_and_arrows)
{
    tra_input *input = RUN(SKEWED);
    ck_assert_str_eq(edges_of(input), "message,MPI_Send,MPI_Wait,1100,600");
    ck_assert_str_eq(edges_of(loaded(input, NULL)), "message,MPI_Send,MPI_Wait,1100,600");
    const char *path = converted(input, NULL, "plain.json");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_CLOCK_VIOLATION), 2);
    ASSERT_CONTAINS(edges_of(input_of_path(path)), "message,MPI_Send,MPI_Wait");

    tra_input *sources[] = {input, input_of_path(path)};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        tra_input *aligned =
            input_of_path(converted(sources[i], OPTIONS("align=1"), "aligned.json"));
        ck_assert_int_eq(diagnostic_count(sources[i], TRA_DIAGNOSTIC_CLOCK_VIOLATION), 0);
        ck_assert_str_eq(
            cells(table_from(tra_input_list_events, aligned, OPTIONS("name=main")), "start_ns"),
            "1000 1000");
    }
}
END_TEST

START_TEST(a_loaded_trace_gives_the_same_report)
{
    const char *waits = "wait_at_barrier,MPI_Barrier,0,1,100 late_sender,MPI_Wait,1,0,80";
    tra_input *input = RUN(SKEWED);
    ck_assert_str_eq(waits_of(input, OPTIONS("align=1")), waits);
    ck_assert_str_eq(waits_of(loaded(input, NULL), OPTIONS("align=1")), waits);
    ck_assert_str_eq(mpi_cells(loaded(input, OPTIONS("exclude=MPI_Irecv")), NULL, "overview",
                               "messages,bytes,unmatched"),
                     "1,16,0");
}
END_TEST

START_TEST(our_json_gives_what_its_arrows_tell)
{
    tra_input *input = input_of_path(converted(RUN(SKEWED), OPTIONS("align=1"), "out.json"));
    ck_assert_str_eq(waits_of(input, NULL), "late_sender,MPI_Wait,1,0,80");
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "ranks,messages,bytes"), "2,1,-");
    ASSERT_CONTAINS(diagnostic_messages(input), "messages only as arrows");
}
END_TEST

START_TEST(a_caller_can_build_a_run)
{
    tra_trace *trace;
    ASSERT_OK(tra_trace_new("run", &trace));
    keep_trace(trace);
    for (int32_t rank = 0, track; rank < 2; rank++) {
        ASSERT_OK(
            tra_trace_add_track(trace, TRA_TRACK_STACK, "main", NULL, NULL, TRA_NULL_INT, &track));
        ASSERT_OK(tra_trace_set_rank(trace, track, rank));
        ASSERT_OK(tra_trace_add_span(trace, track, TRA_KIND_REGION, rank ? "MPI_Recv" : "MPI_Send",
                                     NULL, NULL, rank ? 30 : 0, 50, 0, 0));
        ASSERT_OK(tra_trace_add_argument_int(trace, "bytes", 12));
    }
    ASSERT_OK(tra_trace_add_edge(trace, TRA_EDGE_MESSAGE, NULL, 0, 1));
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(waits_of(input, NULL), "late_receiver,MPI_Send,0,1,30");
    ck_assert_str_eq(mpi_cells(input, NULL, "pairs", "sender,receiver,bytes"), "0,1,12");
    fail_each_allocation_of_report(tra_input_analyze_mpi, input, NULL);
}
END_TEST

START_TEST(workers_hang_beneath_their_fork)
{
    tra_input *input = RUN(TEAMS);
    ck_assert_str_eq(edges_of(input), "fork,a,omp_parallel,0,0 fork,b,omp_parallel,10,10");
    tra_input *sources[] = {input, loaded(input, NULL),
                            input_of_path(converted(input, NULL, "teams.json")),
                            input_of_path(converted(input, NULL, "teams.pftrace"))};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        ck_assert_str_eq(
            cells(table_from(tra_input_summarize, sources[i], OPTIONS("by=stack")),
                  "stack,self_ns"),
            "main,0 main;b,0 main;b;omp_parallel,0 main;b;omp_parallel;work,50 main;a,0 "
            "main;a;omp_parallel,20");
        ck_assert_str_eq(diagnostic_messages(sources[i]), "");
        ck_assert_str_eq(read_file(converted(sources[i], NULL, "out.folded"), NULL),
                         "main;a;omp_parallel 20\nmain;b;omp_parallel;work 50\n");
    }
}
END_TEST

START_TEST(launches_from_one_site_link_in_order)
{
    const char *edges =
        "launch,launch,first,0,10 launch,launch,second,2,15 launch,other,third,4,30";
    tra_input *input = RUN(LAUNCHES);
    ck_assert_str_eq(edges_of(input), edges);
    ck_assert_str_eq(edges_of(loaded(input, NULL)), edges);
    ck_assert_str_eq(
        cells(
            table_in(report_from(tra_input_analyze_gpu, input, OPTIONS("sort=kernel")), "launches"),
            "kernel,launches"),
        "first,1 second,1 third,1");
    /* With a launch lost, the order no longer tells. */
    ck_assert_str_eq(edges_of(RUN("+launch site:9 - & gpu +k@5 site:9 -@6 +k@7 site:9 -@8")), "");
}
END_TEST

START_TEST(launches_share_a_link_with_their_kernels_in_a_list_of_events)
{
    tra_input *input = RUN(LAUNCHES);
    tra_reader *reader;
    tra_table *tables[2] = {table_from(tra_input_list_events, input, NULL)};
    const char *listed = cells(tables[0], "name,link"), *read = "";
    /* launch, launch, other; first, third; second */
    static const size_t pairs[][2] = {{0, 3}, {1, 5}, {2, 4}};
    for (size_t i = 0; i < 3; i++) {
        int64_t link = cell_int(tables[0], (int64_t)pairs[i][0], "link");
        ck_assert_int_gt(link, 0);
        ck_assert_int_eq(cell_int(tables[0], pairs[i][1], "link"), link);
        ck_assert_int_ne(cell_int(tables[0], (i + 1) % 3, "link"), link);
    }
    ASSERT_OK(tra_reader_open(input, OPTIONS("nesting=1"), &reader));
    for (;;) {
        ASSERT_OK(tra_reader_next_table(reader, &tables[1]));
        if (!tables[1])
            break;
        read = printed("%s%s%s", read, *read ? " " : "", cells(keep_table(tables[1]), "name,link"));
    }
    tra_reader_free(reader);
    ck_assert_str_eq(read, listed);
    fail_each_allocation_of_table(tra_input_list_events, input, NULL);
}
END_TEST

START_TEST(overlapping_kernels_are_no_concern_of_the_report)
{
    tra_input *input = RUN("+MPI_Init -@1 & gpu +a +b@1 -@2 -@3");
    table_from(tra_input_summarize, input, NULL);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERLAP), 1);
    mpi_cells(input, NULL, "overview", "ranks");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OVERLAP), 0);
}
END_TEST

static const char *summary_with(tra_input *input, const tra_options *options)
{
    return cells(table_from(tra_input_summarize, input, options), "name,total_ns");
}

START_TEST(a_summary_reads_no_location_that_is_filtered_out)
{
    /* Reading rank 0 shows in a warning of its last region, which is never left. */
    tra_input *input = RUN("+step -@10 +open@90 +x -@100 | +work@5 -@60");
    ck_assert_str_eq(summary_with(input, OPTIONS("rank=1")), "work,55");
    ck_assert_str_eq(diagnostic_messages(input), "");
    summary_with(input, OPTIONS("rank=0"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNCLOSED), 1);
    /* Windows are still those of all locations. */
    ck_assert_str_eq(summary_with(input, OPTIONS("rank=1", "within=step")), "work,5");
    ck_assert_str_eq(summary_with(input, OPTIONS("rank=1", "from=50%")), "work,10");
    ck_assert_str_eq(summary_with(input, OPTIONS("track=none", "from=0", "to=50")), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "no span passes the filters");
    fail_each_allocation_of_table(tra_input_summarize, input, OPTIONS("rank=1"));
}
END_TEST

START_TEST(counters_are_summed_per_region)
{
    tra_input *input = RUN(COUNTERS);
    const char *columns = "name,sum:cycles,self:cycles", *sums = "main,623,610 f,13,13";
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, OPTIONS("sum=cycles")), columns),
                     sums);
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("sum=cycles", "sort=self:cycles")),
              columns),
        sums);
    char *json;
    tra_table *merged;
    ASSERT_OK(tra_table_render(
        table_from(tra_input_summarize, input, OPTIONS("sum=cycles", "mergeable=1")),
        OPTIONS("format=json"), &json));
    keep(json, free_text);
    ASSERT_OK(tra_table_merge_summaries(&(const char *){json}, 1, OPTIONS("sum=cycles"), &merged));
    ck_assert_str_eq(cells(keep_table(merged), columns), sums);
}
END_TEST

START_TEST(a_flush_belongs_to_the_region_that_it_delayed)
{
    const char *columns = "name,start_ns,end_ns,depth";
    ck_assert_str_eq(
        event_cells(archive_of_run("+a flush:30@10 +b -@40 flush:70@50 -"), NULL, columns),
        "a,0,50,0 b,10,40,1 (buffer flush),10,30,2 (buffer flush),50,70,0");
}
END_TEST

START_TEST(unused_records_make_one_note)
{
    tra_input *input = RUN("+MPI_Put put seek -|+f put task put -");
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, OPTIONS("by=name,category")), "name,category"),
        "MPI_Put,mpi f,user");
    ASSERT_CONTAINS(
        diagnostic_messages(input),
        "records that are not used: 1 of I/O, 3 of one-sided communication, 1 of tasks\n");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_UNUSED_RECORDS), 5);
}
END_TEST

static tra_error *write_aligned(void *input)
{
    tra_options *options;
    tra_error *error = tra_options_new(&options);
    if (!error)
        error = tra_options_set(options, TRA_OPTION_ALIGN, "1");
    if (!error)
        error = tra_options_set(options, TRA_OPTION_TIMELINE, "chrome");
    if (!error)
        error = tra_input_write_timeline(input, options, "/dev/null");
    tra_options_free(options);
    return error;
}

START_TEST(memory_may_run_out)
{
    tra_input *input = loaded(RUN(SKEWED "|" TEAMS), NULL);
    fail_each_allocation_of_report(tra_input_analyze_mpi, input, OPTIONS("align=1"));
    fail_each_allocation(write_aligned, input);
    fail_each_allocation_of_report(tra_input_analyze_mpi, RUN(SKEWED " put seek|" TEAMS), NULL);
    fail_each_allocation_of_table(tra_input_summarize, RUN(COUNTERS " flush:9"),
                                  OPTIONS("sum=cycles"));
    fail_each_allocation_of_table(tra_input_summarize, RUN(TEAMS), OPTIONS("by=stack"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, messages_are_edges_and_arrows);
    tcase_add_test(tests, a_loaded_trace_gives_the_same_report);
    tcase_add_test(tests, our_json_gives_what_its_arrows_tell);
    tcase_add_test(tests, a_caller_can_build_a_run);
    tcase_add_test(tests, workers_hang_beneath_their_fork);
    tcase_add_test(tests, launches_from_one_site_link_in_order);
    tcase_add_test(tests, launches_share_a_link_with_their_kernels_in_a_list_of_events);
    tcase_add_test(tests, overlapping_kernels_are_no_concern_of_the_report);
    tcase_add_test(tests, a_summary_reads_no_location_that_is_filtered_out);
    tcase_add_test(tests, counters_are_summed_per_region);
    tcase_add_test(tests, a_flush_belongs_to_the_region_that_it_delayed);
    tcase_add_test(tests, unused_records_make_one_note);
    tcase_add_test(tests, memory_may_run_out);
}
