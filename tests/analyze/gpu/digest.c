/* What the digest says, and leaves unsaid, where a trace tells only part of the story. */
#include "analyze/gpu/workload.h"

#define ASSERT_LACKS(text, part) ck_assert_msg(!strstr(text, part), "'%s' is in: %s", part, text)

typedef struct run {
    tra_trace *trace;
    lane thread, queue;
} run;

static run new_run(void)
{
    tra_trace *trace = new_trace("t");
    return (run){trace, add_thread(trace, "main"), add_queue(trace, "q", NULL, 0)};
}

static const char *digest_of(run made)
{
    return gpu_text(input_of_trace(made.trace), NULL);
}

START_TEST(a_graph_replay_is_told_by_its_kernels)
{
    run made = new_run();
    add_in_category(made.thread, "cpu_op", "mm", 0, 5);
    add_call(made.thread, "launch", 1, 2, 1);
    add_call(made.thread, "graph launch", 6, 7, 2);
    add_kernel(made.queue, "small", 10, 15, 1);
    add_kernel(made.queue, "void large<int>(int*)", 15, 90, 2);
    add_kernel(made.queue, "small", 90, 110, 2);
    const char *text = digest_of(made);
    ASSERT_CONTAINS(text, "the costliest kernel is large<int>, with 75.0% of the work.");
    ASSERT_CONTAINS(text, "95.0% of the GPU time was launched outside any operator");
    ASSERT_CONTAINS(text, "GPU time by kernel");
    ASSERT_LACKS(text, "GPU time by operator");
    ASSERT_LACKS(text, "By class");
    fail_each_allocation_of_report(tra_input_analyze_gpu, input_of_trace(made.trace), NULL);
}
END_TEST

START_TEST(work_from_before_the_recording_is_accounted_for)
{
    run made = new_run();
    add_in_category(made.thread, "cpu_op", "mm", 0, 5);
    add_marker(made.thread, "everything", 0, 9);
    add_call(made.thread, "launch", 1, 2, 1);
    add_kernel(made.queue, "k", 0, 3, NO_LINK);
    add_kernel(made.queue, "k", 3, 100, 1);
    const char *text = digest_of(made);
    ASSERT_CONTAINS(text, "the costliest operator is mm, with 97.0% of the work.");
    ASSERT_CONTAINS(text, "3.0% of the GPU time has no recorded launch");
    ASSERT_LACKS(text, "GPU time by marker");
}
END_TEST

/* Twenty kernels that are shorter than their launches, with a pause before the second. */
static run short_kernels(int64_t pause)
{
    run made = new_run();
    for (int64_t i = 0; i < 20; i++) {
        int64_t start = 10 * i + (i ? pause : 0);
        add_call(made.thread, "launch", start, start + 8, i + 1);
        add_kernel(made.queue, "k", start + 8, start + 10, i + 1);
    }
    return made;
}

START_TEST(short_kernels_are_not_blamed_for_one_long_gap)
{
    const char *text = digest_of(short_kernels(0));
    ASSERT_CONTAINS(text, "20 of 20 kernels took less time to run than to launch.");
    ASSERT_CONTAINS(text, "Kernels by the cost of launching them");
    ASSERT_CONTAINS(text, "has no markers (roctx ranges or PyTorch annotations) and no operators.");
    ASSERT_LACKS(text, "One gap");
    text = digest_of(short_kernels(648));
    ASSERT_CONTAINS(text, "One gap of 656 ns is 82.0% of the idle time.");
    ASSERT_CONTAINS(text, "Longest gaps");
    ASSERT_LACKS(text, "less time to run");
    ASSERT_LACKS(text, "cost of launching");
}
END_TEST

START_TEST(python_frames_cast_doubt_on_a_slow_host)
{
    run made = short_kernels(0);
    ASSERT_LACKS(digest_of(made), "with_stack");
    add_in_category(made.thread, "python_function", "train.py(7): main", 0, 200);
    ASSERT_CONTAINS(digest_of(made), "judge idle time without with_stack");
}
END_TEST

START_TEST(one_rank_alone_cannot_tell_waiting_from_communicating)
{
    run made = new_run();
    add_kernel(made.queue, "ncclKernel", 0, 100, NO_LINK);
    ASSERT_CONTAINS(digest_of(made), "Some of that may be waiting for other ranks");
}
END_TEST

/* Matched by name alone, one pair in three ends together by chance. */
START_TEST(a_few_lucky_matches_name_no_straggler)
{
    tra_trace *trace = new_trace("t");
    for (int64_t rank = 0; rank < 2; rank++) {
        lane queue = add_queue(trace, "q", NULL, rank);
        ASSERT_OK(tra_trace_set_rank(trace, queue.track, rank));
        for (int64_t i = 0, ms = 1000000; i < 3; i++)
            add_kernel(queue, "ncclKernel", (20 * i + 5 * rank) * ms,
                       (20 * i + 9 + (i ? 5 * rank : 0)) * ms, NO_LINK);
    }
    const char *text = gpu_text(input_of_trace(trace), NULL);
    ASSERT_CONTAINS(text, "no straggler can be named");
    ASSERT_LACKS(text, "is a straggler");
    ASSERT_LACKS(text, "Collectives with the most waiting");
}
END_TEST

static const char *digest_of_arrivals(int64_t second, int64_t third)
{
    tra_trace *trace = new_trace("t");
    const int64_t starts[] = {0, second, third};
    for (int rank = 0; rank < COUNT_OF(starts); rank++) {
        lane queue = add_queue(trace, "q", NULL, rank);
        ASSERT_OK(tra_trace_set_rank(trace, queue.track, rank));
        add_kernel(queue, "ncclKernel", starts[rank], 100, NO_LINK);
    }
    return gpu_text(input_of_trace(trace), NULL);
}

START_TEST(a_straggler_is_not_blamed_for_ranks_that_are_nearly_as_late)
{
    const char *text = digest_of_arrivals(80, 90);
    ASSERT_CONTAINS(text, "the others waited 100 ns for it");
    ASSERT_CONTAINS(text, "mending this one alone would save 20 ns of that.");
    text = digest_of_arrivals(10, 90);
    ASSERT_CONTAINS(text, "Rank 2 is a straggler");
    ASSERT_LACKS(text, "late too");
}
END_TEST

/* Each of 64 ranks is late to one collective, and the first `often` of them to 3 more. */
static const char *digest_of_turns(int64_t often)
{
    tra_trace *trace = new_trace("t");
    for (int64_t rank = 0; rank < 64; rank++) {
        lane queue = add_queue(trace, "q", NULL, rank);
        ASSERT_OK(tra_trace_set_rank(trace, queue.track, rank));
        for (int64_t i = 0; i < 64 + 3 * often; i++) {
            bool is_late = rank == (i < 64 ? i : i % often);
            add_kernel(queue, "ncclKernel", 100 * i + (is_late ? 50 : 0), 100 * (i + 1), NO_LINK);
        }
    }
    return gpu_text(input_of_trace(trace), NULL);
}

START_TEST(among_many_ranks_a_straggler_must_stand_out_from_the_next)
{
    ASSERT_CONTAINS(digest_of_turns(1), "Rank 0 is a straggler");
    const char *text = digest_of_turns(4);
    ASSERT_LACKS(text, "is a straggler");
    ASSERT_CONTAINS(text, "no one rank stands out");
}
END_TEST

START_TEST(chosen_steps_are_whole_though_the_gpu_lags)
{
    run made = new_run();
    for (int64_t i = 0; i < 5; i++) {
        add_marker(made.thread, printed("ProfilerStep#%d", (int)i), 1000 * i, 1000 * i + 999);
        add_call(made.thread, "launch", 1000 * i, 1000 * i + 1, i + 1);
        add_kernel(made.queue, "k", 1000 * i + 500, 1000 * i + 1500, i + 1);
    }
    tra_input *input = input_of_trace(made.trace);
    tra_options *options = OPTIONS("within=ProfilerStep#*", "occurrences=2-4");
    ASSERT_CONTAINS(gpu_text(input, options), "The median of 2 steps took 1.00 us.");
    ck_assert_str_eq(cells(gpu_table(input, "steps", options), "step,note"),
                     "ProfilerStep#0,cut ProfilerStep#1,- ProfilerStep#2,- ProfilerStep#3,cut");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_graph_replay_is_told_by_its_kernels);
    tcase_add_test(tests, work_from_before_the_recording_is_accounted_for);
    tcase_add_test(tests, short_kernels_are_not_blamed_for_one_long_gap);
    tcase_add_test(tests, python_frames_cast_doubt_on_a_slow_host);
    tcase_add_test(tests, one_rank_alone_cannot_tell_waiting_from_communicating);
    tcase_add_test(tests, a_few_lucky_matches_name_no_straggler);
    tcase_add_test(tests, a_straggler_is_not_blamed_for_ranks_that_are_nearly_as_late);
    tcase_add_test(tests, among_many_ranks_a_straggler_must_stand_out_from_the_next);
    tcase_add_test(tests, chosen_steps_are_whole_though_the_gpu_lags);
}
