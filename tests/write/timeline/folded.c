#include "fixtures.h"

static const char *fold(tra_input *input, const tra_options *options)
{
    return read_file(convert(input, options, "out.folded"), NULL);
}

static tra_input *two_threads(void)
{
    tra_trace *trace = new_trace("t");
    int32_t one = add_track(trace, TRA_TRACK_STACK, "one");
    int32_t two = add_track(trace, TRA_TRACK_STACK, "two");
    add_span(trace, one, "main", 0, 100);
    add_span(trace, one, "f", 10, 30);
    add_span(trace, one, "g", 10, 30);
    add_span(trace, one, "f", 40, 60);
    add_span(trace, one, "h", 50, 70);
    add_span(trace, two, "main", 0, 7);
    return input_of_trace(trace);
}

START_TEST(equal_stacks_add_up_their_self_time)
{
    ck_assert_str_eq(fold(two_threads(), NULL), "main 57\nmain;f 10\nmain;f;g 20\nmain;h 20\n");
}
END_TEST

START_TEST(filters_drop_frames_and_a_window_clips)
{
    ck_assert_str_eq(fold(two_threads(), OPTIONS("name=main", "name=g")), "main 87\nmain;g 20\n");
    ck_assert_str_eq(fold(two_threads(), OPTIONS("from=25", "to=45")),
                     "main 10\nmain;f 5\nmain;f;g 5\n");
}
END_TEST

START_TEST(overlays_are_left_out_and_keys_add_frames)
{
    tra_input *input = input_of_trace(varied_trace());
    ck_assert_str_eq(fold(input, NULL), "run 991\nrun;launch 10\ngemm 35\ncopy 30\n");
    ck_assert_str_eq(fold(input, OPTIONS("by=file,process,track,detail")),
                     "varied;app;main;run vector<int> 991\n"
                     "varied;app;main;run vector<int>;launch 10\n"
                     "varied;GPU 2;stream;gemm 35\nvaried;GPU 2;stream;copy 30\n");
    ck_assert_str_eq(fold(input, OPTIONS("by=device", "name=gemm", "name=launch")),
                     "(no device);launch 10\ndevice 2;gemm 35\n");
    ASSERT_FAILS(tra_input_write_timeline(input, OPTIONS("by=trak"), scratch_path("x.json")),
                 TRA_ERROR_ARGUMENT, "'trak' is not one of");
    ASSERT_FAILS(tra_input_write_timeline(input, OPTIONS("by=kind"), scratch_path("x.folded")),
                 TRA_ERROR_ARGUMENT, "'kind' is not one of name, detail, track");
}
END_TEST

START_TEST(names_cannot_break_the_format_and_sums_do_not_wrap)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_QUEUE, "q");
    add_span(trace, track, "a;b\nc\xFF", 0, INT64_MAX);
    add_span(trace, track, "a:b c\xFF", 0, INT64_MAX);
    add_span(trace, track, "a;b\tc\xFF", 0, INT64_MAX);
    add_span(trace, track, "", 1, 2);
    ck_assert_str_eq(fold(input_of_trace(trace), NULL),
                     "a:b c\xEF\xBF\xBD 27670116110564327421\n(unnamed) 1\n");
}
END_TEST

START_TEST(depth_and_length_are_capped_without_losing_time)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    for (int i = 0; i < 3000; i++)
        add_span(trace, track, "f", 0, 50);
    add_span(trace, track, printed("%4095s\xC3\xA9", ""), 50, 53);
    tra_input *input = input_of_trace(trace);
    const char *text = fold(input, NULL);
    ck_assert_int_eq(strspn(text, "f;"), 2 * 1024 - 1);
    ck_assert(strcmp(strchr(text, ' '), printed(" 50\n%4095s... 3\n", "")) == 0);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OUTPUT_REDUCED), 3000 - 1024 + 1);
}
END_TEST

START_TEST(sampled_stacks_stand_in_for_their_spans)
{
    tra_trace *sampled = new_trace("dump");
    add_span(sampled, add_track(sampled, TRA_TRACK_QUEUE, "main"), "cell", 0, 9);
    tra_sampled_stack stack = {0, tra_trace_intern(sampled, TRA_TEXT("main;add (primitive)")), 4};
    ck_assert(TRA_PUSH(&sampled->stacks, stack));
    tra_input *input = two_threads();
    ASSERT_OK(tra_input_add_trace(input, sampled));
    ck_assert_str_eq(fold(input, OPTIONS("name=h")), "main;add (primitive) 4\nh 20\n");
    ASSERT_CONTAINS(diagnostic_messages(input), "dump: filters on spans do not apply");
}
END_TEST

/* At each moment, a running span owns the time unless a later one of its stack is running. */
START_TEST(random_traces_agree_with_counting_each_nanosecond)
{
    tra_input *input = input_of_trace(random_trace((uint64_t)_i));
    const tra_options *window = OPTIONS("from=3", "to=70");
    const tra_trace *trace = load(input, window);
    const char *text = printed("\n%s", fold(input, window)), *paths[128];
    const tra_span *spans = trace->spans.items;
    size_t size = 1;
    bool ok = true;
    for (size_t i = 0; i < trace->spans.count; i++) {
        uint32_t depth = spans[i].depth;
        paths[depth] = printed("%s%c%s", depth ? paths[depth - 1] : "", depth ? ';' : '\n',
                               name_of(trace, spans[i].name));
        int self = 0;
        for (int64_t now = tra_max(spans[i].start, 3); now < tra_min(spans[i].end, 70); now++) {
            bool is_own = true;
            const tra_track *track = &trace->tracks.items[spans[i].track];
            for (size_t j = i + 1;
                 track->type == TRA_TRACK_STACK && j < track->first + track->count; j++)
                is_own &= now < spans[j].start || now >= spans[j].end;
            self += is_own;
        }
        const char *line = printed("%s %d\n", paths[depth], self);
        ok &= !self || strstr(text, line);
        size += self ? strlen(line) - 1 : 0;
    }
    ck_assert_msg(ok && size == strlen(text), "%.900s", text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, equal_stacks_add_up_their_self_time);
    tcase_add_test(tests, filters_drop_frames_and_a_window_clips);
    tcase_add_test(tests, overlays_are_left_out_and_keys_add_frames);
    tcase_add_test(tests, names_cannot_break_the_format_and_sums_do_not_wrap);
    tcase_add_test(tests, depth_and_length_are_capped_without_losing_time);
    tcase_add_test(tests, sampled_stacks_stand_in_for_their_spans);
    tcase_add_loop_test(tests, random_traces_agree_with_counting_each_nanosecond, 0, 40);
}
