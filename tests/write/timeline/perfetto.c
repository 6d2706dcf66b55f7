#include "fixtures.h"
#include "importer.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const imported *imported_from(tra_input *input)
{
    return import(convert(input, NULL, "out.pftrace"));
}

START_TEST(tracks_slices_counters_and_flows_arrive)
{
    const imported *trace = imported_from(input_of_trace(varied_trace()));
    ck_assert_str_eq(slice_rows(trace), "app/main run 0-1001 0\n"
                                        "app/main/headers a.h 5-15 0\n"
                                        "app/main launch 10-20 1\n"
                                        "GPU 2/stream gemm 25-60 0\n"
                                        "app/main mark 30-30 1\n"
                                        "GPU 2/stream copy 40-70 0\n");
    const imported_slice *run = slice_named(trace, "run");
    ck_assert_str_eq(run->category, "cpu");
    ck_assert_str_eq(run->annotations, "detail='vector<int>' tra_flags='unclosed' count=-3 "
                                       "ratio=0.5d path='a\"b' hit=true grid='[null,2]' ");
    ck_assert_uint_eq(trace->tracks.items[run->track].tid, 77);
    ck_assert_str_eq(trace->flows, "launch>gemm launch>copy ");
    ck_assert_str_eq(trace->counters, "GPU 2/power (GPU 2)@10=0.1W Counters/faults (device 7)@20=4 "
                                      "app/main/misses@30=1e+18 GPU 2/power (GPU 2)@50=-250W ");
    const imported_track *gemm = &trace->tracks.items[slice_named(trace, "gemm")->track];
    const imported_track *copy = &trace->tracks.items[slice_named(trace, "copy")->track];
    ck_assert_ptr_ne(gemm, copy);
    ck_assert_str_eq(gemm->merge_key, copy->merge_key);
    ck_assert_str_eq(trace->tracks.items[gemm->parent].label, "node1");
}
END_TEST

START_TEST(no_span_is_lost_or_changed)
{
    const tra_trace *original = random_trace((uint64_t)_i);
    const imported *trace = imported_from(input_of_trace(original));
    ck_assert_uint_eq(trace->slices.count, original->spans.count);
    bool ok = true;
    for (size_t i = 0; i < original->spans.count; i++) {
        const tra_span *span = &original->spans.items[i];
        const imported_slice *slice = slice_named(trace, printed("s%zu", i));
        ok &= slice->start == span->start && slice->end == span->end &&
              strcmp(trace->tracks.items[slice->track].name,
                     name_of(original, original->tracks.items[span->track].name)) == 0;
    }
    ck_assert(ok);
}
END_TEST

START_TEST(equal_times_keep_their_stated_nesting)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    trace->tracks.items[track].order = TRA_PREORDER;
    add_span(trace, track, "a", 0, 5);
    add_span(trace, track, "b", 5, 5)->depth = 1;
    add_span(trace, track, "c", 5, 5)->flags = TRA_FLAG_INSTANT;
    add_span(trace, track, "d", 5, 5)->depth = 1;
    add_span(trace, track, "e", 5, 9);
    ck_assert_str_eq(slice_rows(imported_from(input_of_trace(trace))),
                     "app/main a 0-5 0\napp/main b 5-5 1\napp/main c 5-5 0\n"
                     "app/main d 5-5 1\napp/main e 5-9 0\n");
}
END_TEST

START_TEST(negative_times_are_shifted_and_reported)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main"), metric;
    add_span(trace, track, "a", -30, 5);
    ASSERT_OK(tra_trace_add_metric(trace, TRA_METRIC_GAUGE, "m", NULL, TRA_NULL_INT, &metric));
    ASSERT_OK(tra_trace_add_sample(trace, metric, -40, -40, 1));
    tra_input *input = input_of_trace(trace);
    const imported *got = imported_from(input);
    ck_assert_str_eq(slice_rows(got), "app/main a 10-45 0\n");
    ck_assert_str_eq(got->counters, "Counters/m@0=1 ");
    ASSERT_CONTAINS(diagnostic_messages(input), "40 ns later");

    add_span(trace, track, "b", INT64_MAX - 41, INT64_MAX - 40);
    ck_assert_int_eq(slice_named(imported_from(input), "b")->end, INT64_MAX);
    add_span(trace, track, "c", INT64_MAX - 39, INT64_MAX - 39);
    ASSERT_FAILS(tra_input_write_timeline(input, NULL, scratch_path("out.pftrace")),
                 TRA_ERROR_LIMIT, "Perfetto's range");
}
END_TEST

START_TEST(deep_nesting_and_deep_trees_stay_within_the_limits)
{
    tra_trace *trace = new_trace("t");
    for (int32_t i = 0; i < 120; i++) {
        add_span(trace, add_track(trace, TRA_TRACK_STACK, "t"), "top", 0, 5000);
        trace->tracks.items[i].parent = (uint32_t)(i - 1);
    }
    for (int i = 1; i < 1200; i++)
        add_span(trace, 0, "f", i, 5000 - i);
    tra_input *input = input_of_trace(trace);
    const imported *got = imported_from(input);
    ck_assert_uint_eq(got->slices.count, 120 + 1199);
    ck_assert_int_eq(TRA_LAST(&got->slices).end, 5000 - 1199);
    ASSERT_CONTAINS(diagnostic_messages(input), "512 levels, and goes on in another lane (2 such");
    ASSERT_CONTAINS(diagnostic_messages(input), "shown higher up (30 such");
}
END_TEST

START_TEST(clashing_and_unusable_ids_are_replaced)
{
    static const int64_t ids[][2] = {{0, 0}, {-5, 1}, {1, 1}, {1, 1}, {1LL << 40, 1LL << 41}};
    tra_trace *trace = new_trace("t");
    for (int i = 0; i < COUNT_OF(ids); i++) {
        add_span(trace, add_track(trace, TRA_TRACK_STACK, "t"), printed("%d", i), 0, 5);
        trace->tracks.items[i].process =
            tra_trace_find_process(trace, (tra_process){.pid = ids[i][0], .rank = TRA_NULL_INT});
        trace->tracks.items[i].tid = ids[i][1];
    }
    const imported *got = imported_from(input_of_trace(trace));
    const imported_track *kept = &got->tracks.items[slice_named(got, "2")->track];
    const imported_track *twin = &got->tracks.items[slice_named(got, "3")->track];
    ck_assert(kept->pid == 1 && kept->tid == 1 && twin->pid == 1 && twin->tid > 1);
}
END_TEST

START_TEST(queues_that_share_a_name_are_not_merged)
{
    tra_trace *trace = new_trace("t");
    add_span(trace, add_track(trace, TRA_TRACK_QUEUE, "q"), "a", 0, 5);
    add_span(trace, add_track(trace, TRA_TRACK_QUEUE, "q"), "b", 0, 5);
    const imported *got = imported_from(input_of_trace(trace));
    ck_assert_str_ne(got->tracks.items[slice_named(got, "a")->track].merge_key,
                     got->tracks.items[slice_named(got, "b")->track].merge_key);
}
END_TEST

START_TEST(an_arrow_starts_at_the_outermost_launch)
{
    tra_trace *trace = new_trace("t");
    int32_t gpu = add_track(trace, TRA_TRACK_QUEUE, "gpu");
    int32_t cpu = add_track(trace, TRA_TRACK_STACK, "cpu");
    add_linked(trace, gpu, TRA_KIND_KERNEL, "kernel", 20, 30, 1);
    add_linked(trace, gpu, TRA_KIND_KERNEL, "orphan", 30, 40, 2);
    add_linked(trace, gpu, TRA_KIND_KERNEL, "orphan", 40, 50, 2);
    add_linked(trace, cpu, TRA_KIND_REGION, "runtime", 0, 10, 1);
    add_linked(trace, cpu, TRA_KIND_REGION, "driver", 2, 8, 1);
    add_linked(trace, cpu, TRA_KIND_REGION, "idle", 10, 12, 3);
    ck_assert_str_eq(imported_from(input_of_trace(trace))->flows, "runtime>kernel ");
}
END_TEST

START_TEST(texts_of_any_length_are_repaired_and_framed)
{
    static const int lengths[] = {100, 121, 122, 127, 128, 16370, 16383, 16384, 2100000};
    tra_trace *trace = new_trace("t");
    const char *padding = printed("%*s", lengths[_i] - 3, ""), *text = printed("%s\xFF", padding);
    add_span(trace, add_track(trace, TRA_TRACK_QUEUE, text), text, 0, 5);
    ASSERT_OK(tra_trace_add_argument_text(trace, "k", text));
    const imported *got = imported_from(input_of_trace(trace));
    const imported_slice *slice = slice_named(got, printed("%s\xEF\xBF\xBD", padding));
    ck_assert(strcmp(slice->annotations, printed("k='%s' ", slice->name)) == 0);
    ck_assert(strcmp(got->tracks.items[slice->track].name, slice->name) == 0);
}
END_TEST

/* Enough are unique for the trace to stop sharing them, and then to start again. */
START_TEST(each_span_keeps_its_own_arguments)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    bool ok = true;
    for (int i = 0; i < 9000; i++) {
        add_span(trace, track, "f", i, i + 1);
        ok &= !tra_trace_add_argument_int(trace, "id", tra_min(i, 6000));
    }
    ck_assert_uint_lt(tra_pool_count(&trace->texts), 6200);
    const imported *got = imported_from(input_of_trace(trace));
    ck_assert_uint_eq(got->slices.count, 9000);
    for (int i = 0; i < 9000; i++)
        ok &= strcmp(got->slices.items[i].annotations, printed("id=%d ", i < 6000 ? i : 6000)) == 0;
    ck_assert(ok);
}
END_TEST

START_TEST(protoc_decodes_it)
{
    const char *decoded = scratch_path("decoded");
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO,
                                     convert(input_of_trace(varied_trace()), NULL, "out.pftrace"),
                                     O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, decoded, O_WRONLY | O_CREAT, 0600);
    pid_t child;
    int status = posix_spawnp(&child, "protoc", &files, NULL,
                              (char *[]){"protoc", "--decode_raw", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    ck_assert_msg(status == 0, "cannot run protoc: install protobuf-compiler");
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    const char *text = read_file(decoded, NULL);
    ASSERT_CONTAINS(text, "1 {\n  8: 1001\n  10: 1\n  11 {\n    9: 2\n    11: 4\n  }\n}\n");
    ASSERT_CONTAINS(text, "2: \"vector<int>\"");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tracks_slices_counters_and_flows_arrive);
    tcase_add_loop_test(tests, no_span_is_lost_or_changed, 0, 40);
    tcase_add_test(tests, equal_times_keep_their_stated_nesting);
    tcase_add_test(tests, negative_times_are_shifted_and_reported);
    tcase_add_test(tests, deep_nesting_and_deep_trees_stay_within_the_limits);
    tcase_add_test(tests, clashing_and_unusable_ids_are_replaced);
    tcase_add_test(tests, queues_that_share_a_name_are_not_merged);
    tcase_add_test(tests, an_arrow_starts_at_the_outermost_launch);
    tcase_add_loop_test(tests, texts_of_any_length_are_repaired_and_framed, 0, 9);
    tcase_add_test(tests, each_span_keeps_its_own_arguments);
    tcase_add_test(tests, protoc_decodes_it);
}
