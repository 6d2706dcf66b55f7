/* Steps, collectives and full queues in a caller's trace, and what the digest makes of them. */
#include "analyze/gpu/workload.h"

#define US INT64_C(1000)

typedef struct worker {
    lane thread, queue;
} worker;

static worker add_rank(tra_trace *trace, int64_t rank)
{
    worker made = {add_thread(trace, "main"), add_queue(trace, "q", "node", 0)};
    ASSERT_OK(tra_trace_set_rank(trace, made.thread.track, rank));
    ASSERT_OK(tra_trace_set_rank(trace, made.queue.track, rank));
    return made;
}

static void describe(tra_trace *trace, const char *name, int64_t ranks)
{
    ASSERT_OK(tra_trace_add_argument_text(trace, "Collective name", name));
    ASSERT_OK(tra_trace_add_argument_text(trace, "dtype", "Float"));
    ASSERT_OK(tra_trace_add_argument_int(trace, "In msg nelems", 250));
    ASSERT_OK(tra_trace_add_argument_int(trace, "Out msg nelems",
                                         strstr(name, "gather") ? 250 * ranks : 250));
    ASSERT_OK(tra_trace_add_argument_int(trace, "Group size", ranks));
}

static void add_operator(lane on, const char *name, int64_t start, int64_t end)
{
    add_in_category(on, "cpu_op", name, start, end);
}

/* A trace for each rank. All but `slow` compute for 100 us, and it for 900; then they meet. Its
 * clock is off by `offset`. Without a `name` the collective is not described. */
static tra_input *job(int ranks, int slow, const char *name, int64_t offset)
{
    tra_input *input = new_input();
    for (int rank = 0; rank < ranks; rank++) {
        tra_trace *trace = new_trace(printed("rank%d", rank));
        worker each = add_rank(trace, rank);
        int64_t zero = rank == slow ? offset : 0, done = zero + (rank == slow ? 900 : 100) * US;
        add_kernel(each.queue, "gemm", zero, done, NO_LINK);
        add_operator(each.thread, "record_param_comms", zero, zero + 9);
        if (name)
            describe(trace, name, ranks);
        add_call(each.thread, "launch", zero + 1, zero + 2, 1);
        add_kernel(each.queue, "ncclKernel(int)", done, zero + 1000 * US, 1);
        ASSERT_OK(tra_input_add_trace(input, trace));
    }
    return input;
}

static const char *collectives(tra_input *input)
{
    return cells(gpu_table(input, "collectives", NULL), "name,ranks,bytes,straggler,wait_ns");
}

START_TEST(the_operator_around_a_launch_may_describe_its_collective)
{
    static const struct {
        const char *name;
        double bytes_on_a_link;
    } kinds[] = {{"allreduce", 1500},
                 {"_allgather_base", 3000},
                 {"reduce_scatter_tensor", 750},
                 {"broadcast", 1000}};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        tra_input *input = job(4, 2, kinds[i].name, 0);
        const tra_table *table = gpu_table(input, "collectives", NULL);
        ck_assert_str_eq(cells(table, "straggler,skew_ns,wait_ns,shortest_ns"),
                         "2,800000,2400000,100000");
        ck_assert_double_eq_tol(cell_real(table, 0, "bus_bytes_per_second"),
                                kinds[i].bytes_on_a_link / 100e-6, 1);
        ck_assert_str_eq(diagnostic_messages(input), "");
    }
    ck_assert_str_eq(collectives(job(2, 1, "send", 0)), "");
}
END_TEST

START_TEST(kernels_that_are_not_described_are_matched_by_name_if_the_times_agree)
{
    ck_assert_str_eq(collectives(job(2, 1, NULL, 0)), "ncclKernel,2,-,1,800000");
    ck_assert_str_eq(collectives(job(2, 1, NULL, 5000 * US)), "ncclKernel,2,-,-,-");
}
END_TEST

START_TEST(ranks_that_do_not_leave_together_name_no_straggler)
{
    tra_input *input = job(4, 2, "allreduce", 5000 * US);
    const char *text = gpu_text(input, NULL);
    ASSERT_CONTAINS(text, "no straggler can be named");
    ck_assert_ptr_null(strstr(text, "is a straggler"));
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_DOUBTFUL_COLLECTIVE), 1);
    input = job(4, 2, "broadcast", 5000 * US);
    gpu_text(input, NULL);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_DOUBTFUL_COLLECTIVE), 0);
}
END_TEST

START_TEST(a_filter_does_not_put_ranks_out_of_step)
{
    ck_assert_str_eq(cells(gpu_table(job(4, 2, "allreduce", 0), "collectives", OPTIONS("rank=0")),
                           "ranks,straggler"),
                     "4,2");
}
END_TEST

START_TEST(the_digest_of_many_ranks_is_short_and_leads_with_the_straggler)
{
    tra_input *input = job(64, 41, "allreduce", 0);
    const char *text = gpu_text(input, NULL);
    ASSERT_CONTAINS(diagnostic_messages(input), "ranks 0 and 1 both have a GPU 0");
    ck_assert_ptr_null(strstr(diagnostic_messages(input), "ranks 1 and 2"));
    ck_assert_ptr_eq(strstr(text, "Rank 41 is a straggler: it came last to 1 of 1"), text);
    ASSERT_CONTAINS(text, "Spread over the GPUs");
    ASSERT_CONTAINS(text, "rank 41, GPU 0");
    int lines = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    ck_assert_int_lt(lines, 40);
    fail_each_allocation_of_report(tra_input_analyze_gpu, job(5, 1, "allreduce", 0), NULL);
}
END_TEST

/* A kernel of 100 ns, and then something else. */
static const char *lead_with(const char *name, int32_t kind, int64_t start, int64_t end)
{
    tra_trace *trace = new_trace("t");
    worker only = add_rank(trace, 0);
    add_operator(only.thread, "mm", 0, 5);
    add_call(only.thread, "launch", 0, 1, 1);
    add_kernel(only.queue, "gemm", 0, 100, 1);
    add_span(only.queue, kind, name, start, end, 1);
    return gpu_text(input_of_trace(trace), NULL);
}

START_TEST(the_digest_leads_with_the_largest_loss)
{
    ASSERT_CONTAINS(lead_with("ncclKernel", TRA_KIND_KERNEL, 50, 200),
                    "The largest loss is exposed communication: 50.0%");
    ASSERT_CONTAINS(lead_with("copy", TRA_KIND_COPY, 100, 400),
                    "The largest loss is copying: 75.0%");
    ASSERT_CONTAINS(lead_with("k", TRA_KIND_KERNEL, 190, 200),
                    "The largest loss is idle time: 45.0%");
    const char *text = lead_with("ncclKernel", TRA_KIND_KERNEL, 0, 100);
    ASSERT_CONTAINS(text, "100.0% of the time went to compute, and the costliest operator is mm");
    ck_assert_ptr_null(strstr(text, "Longest gaps"));
}
END_TEST

START_TEST(slow_steps_are_warm_up_at_first_and_outliers_later)
{
    static const int64_t lengths[] = {900, 300, 100, 101, 99, 100, 250, 100, 110, 100};
    tra_trace *trace = new_trace("t");
    worker only = add_rank(trace, 0);
    for (int64_t i = 0; i < COUNT_OF(lengths); i++) {
        add_marker(only.thread, printed("iteration %d", (int)i), 1000 * i, 1000 * i + 10);
        add_call(only.thread, "launch", 1000 * i, 1000 * i + 1, i + 1);
        add_kernel(only.queue, "k", 1000 * i, 1000 * i + lengths[i], i + 1);
    }
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(cells(gpu_table(input, "steps", OPTIONS("step=iter*")), "note"),
                     "warm-up warm-up - - - - outlier - - -");
    ASSERT_CONTAINS(gpu_text(input, OPTIONS("step=iter*")),
                    "The median of 10 steps took 100 ns. 2 steps are warm-up, the longest being "
                    "iteration 0 at 900 ns. 1 step is an outlier: iteration 6 at 250 ns.");
    ck_assert_str_eq(
        cells(gpu_table(input, "steps", OPTIONS("step=iter*", "from=6100", "to=7500")), "note"),
        "cut -");
    ck_assert_str_eq(cells(gpu_table(input, "steps", NULL), "step"), "");
    ASSERT_CONTAINS(diagnostic_messages(input), "name the marker of a step with 'step'");
    gpu_text(input, OPTIONS("step=epoch"));
    ASSERT_CONTAINS(diagnostic_messages(input), "no marker matches the step 'epoch'");
}
END_TEST

START_TEST(a_launch_onto_a_full_queue_is_not_a_reason_to_fuse)
{
    tra_trace *trace = new_trace("t");
    worker only = add_rank(trace, 0);
    for (int64_t i = 1; i <= 1010; i++) {
        add_call(only.thread, "launch", 10 * i, 10 * i + 5, i);
        add_kernel(only.queue, "k", 20000 + i, 20001 + i, i);
    }
    tra_input *input = input_of_trace(trace);
    ck_assert_str_eq(cells(gpu_table(input, "launches", NULL), "launches,shorter,blocked"),
                     "1010,999,11");
    ck_assert_str_eq(
        cells(gpu_table(input, "queues", NULL), "max_depth,median_depth,blocked,blocked_ns"),
        "1010,505,11,55");
}
END_TEST

static const char *two_runs_of_one_rank(int64_t second_start, tra_options *options)
{
    tra_input *input = new_input();
    for (int i = 0; i < 2; i++) {
        tra_trace *trace = new_trace(i ? "b" : "a");
        add_kernel(add_rank(trace, 3).queue, "k", i * second_start, i * second_start + 10, NO_LINK);
        ASSERT_OK(tra_input_add_trace(input, trace));
    }
    const char *rows = cells(gpu_table(input, "devices", options), "file,files,span_ns,busy_ns");
    return printed("%s;%d", rows, (int)diagnostic_count(input, TRA_DIAGNOSTIC_GPUS_BY_RANK));
}

START_TEST(the_files_of_one_rank_add_up_unless_they_overlap)
{
    ck_assert_str_eq(two_runs_of_one_rank(500, NULL), "a,2,20,20;0");
    ck_assert_str_eq(two_runs_of_one_rank(5, NULL), "a,1,10,10 b,1,10,10;1");
    ck_assert_str_eq(two_runs_of_one_rank(5, OPTIONS("shared-gpus=1")), "a,2,15,15;0");
}
END_TEST

START_TEST(a_table_says_what_the_trace_lacks)
{
    static const char *const notes[][2] = {{"operators", "the innermost marker serves"},
                                           {"collectives", "found no communication kernels"},
                                           {"ranks", "found no communication kernels"},
                                           {"memory", "profile_memory=True"}};
    tra_trace *trace = new_trace("t");
    worker only = add_rank(trace, 0);
    add_marker(only.thread, "range", 0, 9);
    add_call(only.thread, "launch", 0, 1, 1);
    add_kernel(only.queue, "k", 5, 10, 1);
    tra_input *input = input_of_trace(trace);
    for (int i = 0; i < COUNT_OF(notes); i++) {
        ck_assert_int_eq(tra_table_row_count(gpu_table(input, notes[i][0], NULL)), i == 0);
        ASSERT_CONTAINS(diagnostic_messages(input), notes[i][1]);
    }
    gpu_text(input, OPTIONS("shapes=1"));
    ASSERT_CONTAINS(diagnostic_messages(input), "record_shapes=True");
}
END_TEST

START_TEST(the_allocators_events_are_samples_once)
{
    const char *event = "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":9,\"tid\":9,\"ts\":5,\"args\":"
                        "{\"Total Allocated\":7,\"Total Reserved\":8,";
    tra_input *input = input_of_text(
        printed("[%s\"Device Id\":2,\"Device Type\":6}},%s\"Device Id\":-1,\"Device Type\":0}}]",
                event, event));
    const char *path = scratch_path("again.json");
    ASSERT_OK(tra_input_write_timeline(input, NULL, path));
    tra_input *inputs[] = {input, input_of_path(path)};
    for (int i = 0; i < 2; i++) {
        const tra_table *samples =
            table_from(tra_input_list_events, inputs[i], OPTIONS("table=samples"));
        ck_assert_str_eq(
            cells(samples, "metric,device,value"),
            "allocated memory,2,7.0 reserved memory,2,8.0 allocated host memory,-,7.0");
        ck_assert_str_eq(cells(gpu_table(inputs[i], "memory", NULL), "device,peak_allocated_bytes"),
                         "2,7");
    }
}
END_TEST

START_TEST(gradients_belong_to_the_thread_that_ran_the_forward_pass)
{
    tra_trace *trace = new_trace("t");
    lane logger = add_thread(trace, "logger"), trainer = add_thread(trace, "trainer"),
         autograd = add_thread(trace, "autograd");
    add_operator(trainer, "mm", 0, 5);
    add_operator(autograd, "autograd::engine::evaluate_function: MmBackward0", 20, 30);
    ASSERT_OK(tra_trace_add_edge(trace, TRA_EDGE_FLOW, NULL, 0, 1));
    add_operator(logger, "item", 0, 5);
    add_operator(logger, "item", 5, 9);
    add_marker(logger, "log", 0, 90);
    add_marker(trainer, "backward", 10, 40);
    add_call(autograd, "launch", 21, 22, 1);
    add_kernel(add_queue(trace, "q", NULL, 0), "k", 50, 57, 1);
    tra_input *input = input_of_trace(trace);
    tra_input *ways[] = {input, input_of_path(converted(input, NULL, "out.json")),
                         input_of_path(converted(input, NULL, "out.pftrace"))};
    for (int i = 0; i < COUNT_OF(ways); i++)
        ck_assert_str_eq(cells(gpu_table(ways[i], "markers", NULL), "marker,ranges,host_ns,gpu_ns"),
                         "backward,1,30,7 log,1,90,0");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_operator_around_a_launch_may_describe_its_collective);
    tcase_add_test(tests, kernels_that_are_not_described_are_matched_by_name_if_the_times_agree);
    tcase_add_test(tests, ranks_that_do_not_leave_together_name_no_straggler);
    tcase_add_test(tests, a_filter_does_not_put_ranks_out_of_step);
    tcase_add_test(tests, the_digest_of_many_ranks_is_short_and_leads_with_the_straggler);
    tcase_add_test(tests, the_digest_leads_with_the_largest_loss);
    tcase_add_test(tests, slow_steps_are_warm_up_at_first_and_outliers_later);
    tcase_add_test(tests, a_launch_onto_a_full_queue_is_not_a_reason_to_fuse);
    tcase_add_test(tests, the_files_of_one_rank_add_up_unless_they_overlap);
    tcase_add_test(tests, a_table_says_what_the_trace_lacks);
    tcase_add_test(tests, the_allocators_events_are_samples_once);
    tcase_add_test(tests, gradients_belong_to_the_thread_that_ran_the_forward_pass);
}
