/* The MPI report on small runs that are worked by hand. */
#include "script.h"

#include <stdlib.h>
#include <unistd.h>

#define RUN(script) input_of_path(archive_of_run(script))

/* Rank 1 works three times as long as rank 0, between a start-up and an end. */
#define UNEVEN                                                                                     \
    "+main +MPI_Init -@50 +MPI_Barrier@60 coll@100 - +work -@200 +MPI_Recv recv:1,0,7,64@420 - "   \
    "+MPI_Finalize@490 -@600 -|"                                                                   \
    "+main +MPI_Init -@100 +MPI_Barrier coll - +work -@400 +MPI_Send send:0,0,7,64 -@410 "         \
    "+MPI_Finalize@500 -@590 -"

static const char *digest_of(tra_input *input, const tra_options *options)
{
    char *text;
    ASSERT_OK(tra_report_render(report_from(tra_input_analyze_mpi, input, options), NULL, &text));
    return keep(text, free_text);
}

START_TEST(efficiency_is_that_of_the_window)
{
    tra_input *input = RUN(UNEVEN);
    tra_report *report = report_from(tra_input_analyze_mpi, input, NULL);
    const tra_table *overview = table_in(report, "overview");
    ck_assert_str_eq(cells(overview, "ranks,messages,bytes,collectives,unmatched,window_ns"),
                     "2,1,64,1,0,400");
    ck_assert_double_eq(cell_real(overview, 0, "load_balance"), 280.0 / 390);
    ck_assert_double_eq(cell_real(overview, 0, "communication_efficiency"), 390.0 / 400);
    ck_assert_str_eq(cells(table_in(report, "ranks"), "rank,useful_ns,mpi_ns,waited_ns,caused_ns"),
                     "1,390,10,0,240 0,170,230,240,0");
    ck_assert_str_eq(cells(table_in(report, "waits"), "state,wait_ns,in_window_ns"),
                     "late_sender,200,200 wait_at_barrier,40,0");
    ck_assert_str_eq(cells(table_in(report, "critical_path"), "name,path_ns,in_window_ns"),
                     "work,300,300 MPI_Finalize,110,10 MPI_Init,100,0 main,70,70 MPI_Recv,20,20");
    ck_assert_str_eq(
        cells(table_in(report, "messages"),
              "sender,receiver,communicator,tag,bytes,sent_ns,received_ns,received_in"),
        "1,0,world,7,64,400,420,MPI_Recv");
    ck_assert_str_eq(cells(table_in(report, "collectives"), "name,ranks,straggler,skew_ns,wait_ns"),
                     "MPI_Barrier,2,1,40,40");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(the_digest_leads_with_a_verdict)
{
    const char *text = digest_of(RUN(UNEVEN), OPTIONS("table=digest"));
    ASSERT_CONTAINS(text, "The run on 2 ranks was 70.0% efficient over 400 ns");
    ASSERT_CONTAINS(text, "More was lost to uneven work");
    ASSERT_CONTAINS(text,
                    "MPI_Recv waited longest: 200 ns for a late sender. Rank 1 caused 200 ns");
    ASSERT_CONTAINS(text, "Set aside: 100 ns of start-up and 100 ns at the end, in which the ranks "
                          "waited for 40 ns");
    ck_assert_ptr_null(strstr(text, "MPI_Barrier"));
}
END_TEST

START_TEST(no_rank_is_blamed_where_all_take_turns)
{
    ASSERT_CONTAINS(digest_of(RUN("+MPI_Barrier coll@10 - +MPI_Barrier@21 coll -|+work -@10 "
                                  "+MPI_Barrier@10 coll - +MPI_Barrier coll@21 -"),
                              NULL),
                    "No rank stands out");
}
END_TEST

START_TEST(a_window_cuts_everything)
{
    tra_input *input = RUN(UNEVEN);
    const tra_options *options = OPTIONS("from=150", "to=300");
    ck_assert_str_eq(mpi_cells(input, options, "overview", "window_ns,collectives"), "150,0");
    ck_assert_str_eq(mpi_cells(input, options, "ranks", "rank,useful_ns,waited_ns"),
                     "1,150,0 0,50,100");
    ck_assert_str_eq(mpi_cells(input, options, "critical_path", "name,path_ns"), "work,150");
    ASSERT_CONTAINS(digest_of(input, OPTIONS("from=900")), "there is no verdict");
    /* Between two calls of MPI, names are summed; but not across the window's edges. */
    input = RUN("+a -@10 +b -@20 +a -@30 +b -@40 +a -@50 +MPI_Barrier coll -");
    ck_assert_str_eq(mpi_cells(input, OPTIONS("from=10", "to=25"), "critical_path", "name,path_ns"),
                     "b,10 a,5");
}
END_TEST

START_TEST(filters_choose_calls_after_matching)
{
    tra_input *input = RUN(UNEVEN);
    ck_assert_str_eq(waits_of(input, OPTIONS("name=MPI_Recv")), "late_sender,MPI_Recv,0,1,200");
    ck_assert_str_eq(mpi_cells(input, OPTIONS("rank=1"), "ranks", "rank,waited_ns"), "0,- 1,0");
    ck_assert_str_eq(mpi_cells(input, OPTIONS("rank=1"), "overview", "messages,unmatched"), "1,0");
}
END_TEST

static const struct {
    const char *script, *waits;
} cases[] = {
    /* Receives match in order of posting, whichever completes first. */
    {"+MPI_Irecv post:1 - +MPI_Irecv post:2 - +MPI_Wait@10 irecv:1,0,0,0,2@90 - +MPI_Wait "
     "irecv:1,0,0,0,1 -|+MPI_Send@20 send - +MPI_Send@80 send -",
     "late_sender,MPI_Wait,0,1,70"},
    /* Tags and communicators keep messages apart. */
    {"+MPI_Recv recv:1,0,2@60 - +MPI_Recv recv:0,1,1@90 - +MPI_Recv recv:1,0,1 -|"
     "+MPI_Send@10 send:0,0,1 - +MPI_Send@50 send:0,0,2 - +MPI_Send@65 send:1,1,1 -",
     "late_sender,MPI_Recv,0,1,55"},
    /* A cancelled send matches nothing. */
    {"+MPI_Recv recv:1@90 -|+MPI_Isend@5 isend:0,0,0,0,3 - +MPI_Wait cancel:3 - +MPI_Send@40 send "
     "-",
     "late_sender,MPI_Recv,0,1,40"},
    /* A test never waits, nor does a send that ends before the receive is posted. */
    {"+MPI_Irecv post:1 - +MPI_Testall irecv:1,0,0,0,1@90 -|+MPI_Send@50 send -", ""},
    {"+MPI_Recv@50 recv:1@60 -|+MPI_Send send -@50", ""},
    /* A late sender comes before a late receiver, even a later one. */
    {"+MPI_Sendrecv send:1 recv:2@90 -|+MPI_Recv@70 recv@80 -|+MPI_Send@30 send -",
     "late_sender,MPI_Sendrecv,0,2,30"},
    /* The threads of a rank post in order of time. */
    {"+MPI_Send@50 send:1 - & +MPI_Send@20 send:1 -|+MPI_Recv recv@30 - +MPI_Recv recv@60 -",
     "late_sender,MPI_Recv,1,0,40"},
    {"+MPI_Barrier@50 coll - & +MPI_Barrier@20 coll -|+MPI_Barrier coll@25 - +MPI_Barrier coll@50 "
     "-",
     "wait_at_barrier,MPI_Barrier,1,0,45"},
    /* Across an inter-communicator, each group waits for the other alone. */
    {"+MPI_Barrier coll:0,3@90 -|+MPI_Barrier@20 coll:0,3@90 -|+MPI_Barrier@80 coll:0,3@90 -",
     "wait_at_barrier,MPI_Barrier,1,2,60 wait_at_barrier,MPI_Barrier,0,1,20"},
    {"+MPI_Bcast coll:1,3,4294967293@90 -|+MPI_Bcast@20 coll:1,3,1@90 -|"
     "+MPI_Bcast@80 coll:1,3,4294967294@90 -",
     "late_broadcast,MPI_Bcast,1,2,60"},
    /* A record in no call of MPI has the time of the record, and no wait. */
    {"+main send:1@70 recv:1@95 -@99|+MPI_Recv@10 recv@80 - +MPI_Send@90 send -",
     "late_sender,MPI_Recv,1,0,60"},
};

START_TEST(waits_follow_the_rules)
{
    tra_input *input = RUN(cases[_i].script);
    ck_assert_str_eq(waits_of(input, NULL), cases[_i].waits);
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "unmatched,clock_violations"), "0,0");
}
END_TEST

START_TEST(pairs_and_sizes_come_from_sends)
{
    tra_input *input =
        RUN("+MPI_Send send:1,0,0,0 send:1,0,0,600 send:0,1,0,1000 send:0,2,0,1024 - "
            "+MPI_Barrier coll:0,2 -|+MPI_Init -");
    ck_assert_str_eq(mpi_cells(input, NULL, "pairs", "sender,receiver,messages,bytes"),
                     "0,1,3,1600 0,0,1,1024");
    ck_assert_str_eq(mpi_cells(input, NULL, "sizes", "min_bytes,max_bytes,messages"),
                     "0,0,1 600,1000,2 1024,1024,1");
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "collectives,unmatched"), "0,4");
    ASSERT_CONTAINS(diagnostic_messages(input), "4 of 4 sends have no receive");
}
END_TEST

START_TEST(a_receive_that_never_completes_spoils_later_matches)
{
    tra_input *input = RUN("+MPI_Recv recv:1@10 - +MPI_Irecv@11 post:1 - +MPI_Recv@12 recv:1@90 -|"
                           "+MPI_Send@5 send - +MPI_Send@30 send - +MPI_Send@80 send -");
    ck_assert_str_eq(waits_of(input, NULL), "late_sender,MPI_Recv,0,1,5");
    ASSERT_CONTAINS(diagnostic_messages(input), "their completion is not recorded");
}
END_TEST

START_TEST(a_missing_rank_is_counted)
{
    const char *anchor =
        archive_of_run("+MPI_Barrier coll@90 - +MPI_Recv recv:2@99 -|+MPI_Barrier@30 coll@90 -|"
                       "+MPI_Barrier@80 coll@90 - +MPI_Send send -");
    ck_assert_int_eq(unlink(printed("%.*s/2.evt", (int)strlen(anchor) - 5, anchor)), 0);
    tra_input *input = input_of_path(anchor);
    ck_assert_str_eq(waits_of(input, NULL), "wait_at_barrier,MPI_Barrier,0,1,30");
    ck_assert_str_eq(
        mpi_cells(input, NULL, "overview", "ranks,missing_ranks,unmatched,incomplete_collectives"),
        "2,1,1,1");
    ASSERT_CONTAINS(diagnostic_messages(input), "1 of 3 ranks have no events");
    ASSERT_CONTAINS(digest_of(input, NULL), "lacks part of the communication");
}
END_TEST

START_TEST(the_window_ends_where_a_rank_is_cut)
{
    tra_input *input = RUN("+MPI_Init - +work -@900 +MPI_Finalize -|+MPI_Init - +work -@100");
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "window_ns,load_balance"), "100,1.0");
    ASSERT_CONTAINS(diagnostic_messages(input), "1 of 2 ranks end before MPI_Finalize");
    ASSERT_CONTAINS(diagnostic_messages(input), "no messages or collectives");
}
END_TEST

START_TEST(collectives_out_of_step_have_no_waits)
{
    tra_input *input = RUN("+MPI_Barrier coll@90 -|off on +MPI_Allreduce@50 coll:11,0,0,8@90 -");
    ck_assert_str_eq(waits_of(input, NULL), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_INCOMPLETE_COLLECTIVE), 1);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_RECORDING_OFF), 1);
}
END_TEST

START_TEST(aligning_moves_only_the_rank_that_is_off)
{
    tra_input *input = RUN("+MPI_Barrier@1000 coll@1100 -|+MPI_Barrier@1100 coll -|"
                           "+MPI_Barrier@1550 coll@1600 -");
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "clock_violations"), "2");
    ASSERT_CONTAINS(diagnostic_messages(input), "rank 0's clock is 450 ns or more behind rank 2's");
    ck_assert_str_eq(mpi_cells(input, OPTIONS("align=1", "sort=rank"), "ranks", "rank,shift_ns"),
                     "2,-450 1,0 0,0");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_CLOCK_VIOLATION), 0);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_RANKS_SHIFTED), 1);
    ck_assert_str_eq(mpi_cells(RUN(UNEVEN), OPTIONS("align=1"), "ranks", "shift_ns"), "0 0");
    /* A rank that a collective has no data for may leave it at once. */
    input = RUN("+MPI_Alltoallv coll:9,0,0,8 -|+MPI_Alltoallv@50 coll:9,0,0,8 -");
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "clock_violations"), "0");
}
END_TEST

START_TEST(drifting_clocks_are_aligned_as_far_as_they_can_be)
{
    tra_input *input = RUN("+MPI_Send@100 send:1 - +MPI_Recv@900 recv:1 -|"
                           "+MPI_Recv@20 recv - +MPI_Send@920 send -");
    ck_assert_str_eq(mpi_cells(input, OPTIONS("align=1"), "messages", "duration_ns"), "-50 -50");
    ASSERT_CONTAINS(diagnostic_messages(input), "no constant shift mends that");
}
END_TEST

START_TEST(threads_idle_and_wait_at_barriers)
{
    tra_input *input = RUN("+main fork@20 team +omp_parallel +omp_barrier@50 -@90 - end -@100 &"
                           "team@25 +omp_parallel +omp_barrier@85 -@90 - end");
    ck_assert_str_eq(
        mpi_cells(input, NULL, "threads", "thread,busy_ns,idle_ns,barrier_wait_ns,caused_ns"),
        "T1,65,35,0,35 T0,100,0,35,0");
    ck_assert_str_eq(waits_of(input, NULL), "wait_at_thread_barrier,omp_barrier,0,0,35");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ASSERT_CONTAINS(digest_of(input, NULL), "idle, outside parallel regions, for 35 ns (35.0%");
}
END_TEST

START_TEST(what_is_no_run_of_mpi_says_so)
{
    tra_input *input = RUN("+main -@10");
    ck_assert_str_eq(mpi_cells(input, NULL, "overview", "ranks"), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_MPI), 1);
    ASSERT_CONTAINS(digest_of(input, NULL), "The trace has no MPI.");
    input = input_of_text("[{\"ph\":\"X\",\"name\":\"MPI_Send\",\"ts\":1,\"dur\":1}]");
    ck_assert_str_eq(mpi_cells(input, NULL, "ranks", "rank"), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_RANK), 1);
    input = RUN(UNEVEN);
    ASSERT_OK(tra_input_add_path(input, archive_of_run(UNEVEN)));
    tra_report *report;
    ASSERT_FAILS(tra_input_analyze_mpi(input, NULL, &report), TRA_ERROR_ARGUMENT, "two runs");
}
END_TEST

START_TEST(a_cut_archive_has_no_wait_that_the_whole_lacks)
{
    const char *anchor = archive_of_run(UNEVEN);
    size_t size;
    char *path = printed("%.*s/1.evt", (int)strlen(anchor) - 5, anchor);
    read_file(path, &size);
    /* The last byte holds no event. */
    for (size--; size--;) {
        ck_assert_int_eq(truncate(path, (off_t)size), 0);
        tra_input *input = input_of_path(anchor);
        ASSERT_CONTAINS("late_sender,MPI_Recv,0,1,200 wait_at_barrier,MPI_Barrier,0,1,40",
                        waits_of(input, NULL));
        ck_assert_str_ne(diagnostic_messages(input), "");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, efficiency_is_that_of_the_window);
    tcase_add_test(tests, the_digest_leads_with_a_verdict);
    tcase_add_test(tests, no_rank_is_blamed_where_all_take_turns);
    tcase_add_test(tests, a_window_cuts_everything);
    tcase_add_test(tests, filters_choose_calls_after_matching);
    tcase_add_loop_test(tests, waits_follow_the_rules, 0, COUNT_OF(cases));
    tcase_add_test(tests, pairs_and_sizes_come_from_sends);
    tcase_add_test(tests, a_receive_that_never_completes_spoils_later_matches);
    tcase_add_test(tests, a_missing_rank_is_counted);
    tcase_add_test(tests, the_window_ends_where_a_rank_is_cut);
    tcase_add_test(tests, collectives_out_of_step_have_no_waits);
    tcase_add_test(tests, aligning_moves_only_the_rank_that_is_off);
    tcase_add_test(tests, drifting_clocks_are_aligned_as_far_as_they_can_be);
    tcase_add_test(tests, threads_idle_and_wait_at_barriers);
    tcase_add_test(tests, what_is_no_run_of_mpi_says_so);
    tcase_add_test(tests, a_cut_archive_has_no_wait_that_the_whole_lacks);
}
