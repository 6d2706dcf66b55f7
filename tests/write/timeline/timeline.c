#include "fixtures.h"
#include "importer.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const outputs[] = {"out.pftrace", "out.json", "out.folded", "out.json.gz"};

static tra_trace *trace_at(const char *name, int64_t origin)
{
    tra_trace *trace = new_trace(name);
    trace->files.items[0].origin_ns = origin;
    add_linked(trace, add_track(trace, TRA_TRACK_STACK, "cpu"), TRA_KIND_REGION,
               printed("launch-%s", name), 10, 20, 1);
    add_linked(trace, add_track(trace, TRA_TRACK_QUEUE, "gpu"), TRA_KIND_KERNEL,
               printed("kernel-%s", name), 30, 40, 1);
    return trace;
}

static tra_input *input_of_two(const tra_trace *first, const tra_trace *second)
{
    tra_input *input = input_of_trace(first);
    ASSERT_OK(tra_input_add_trace(input, second));
    return input;
}

static tra_input *large_input(void)
{
    tra_trace *trace = new_trace("large");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    for (int i = 0; i < 8000; i++)
        add_span(trace, track, printed("%100d", i), i, i + 1);
    return input_of_trace(trace);
}

START_TEST(the_extension_or_the_option_chooses_the_format)
{
    tra_input *input = input_of_trace(trace_at("a", 0));
    ck_assert_uint_eq(import(convert(input, NULL, "a.b.perfetto-trace"))->slices.count, 2);
    ASSERT_CONTAINS(read_file(convert(input, NULL, "A.JSON"), NULL), "traceEvents");
    ASSERT_CONTAINS(read_file(convert(input, NULL, "a.html"), NULL), "<html");
    ck_assert_str_eq(read_file(convert(input, OPTIONS("timeline=folded"), "a.json"), NULL),
                     "launch-a 10\nkernel-a 10\n");
    static const char *const unknown[] = {"a.txt", "a.gz", "json", "a.json.zip"};
    for (int i = 0; i < COUNT_OF(unknown); i++) {
        ASSERT_FAILS(tra_input_write_timeline(input, NULL, scratch_path(unknown[i])),
                     TRA_ERROR_ARGUMENT, ".pftrace, .json, .html or .folded");
        ck_assert_int_ne(access(scratch_path(unknown[i]), F_OK), 0);
    }
}
END_TEST

START_TEST(misuse_is_an_error)
{
    tra_input *input = input_of_trace(trace_at("a", 0));
    ASSERT_FAILS(tra_input_write_timeline(NULL, NULL, "a.json"), TRA_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(tra_input_write_timeline(input, NULL, NULL), TRA_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(tra_input_write_timeline(new_input(), NULL, "a.json"), TRA_ERROR_ARGUMENT,
                 "empty");
    ASSERT_FAILS(tra_input_write_timeline(input, NULL, printed("%s/a.json", scratch_path("no"))),
                 TRA_ERROR_NOT_FOUND, "no/a.json");
}
END_TEST

START_TEST(an_input_is_never_overwritten)
{
    const char *path = convert(input_of_trace(trace_at("a", 0)), NULL, "in.json");
    const char *before = read_file(path, NULL), *alias = scratch_path("alias.pftrace");
    ck_assert_int_eq(symlink(path, alias), 0);
    ASSERT_FAILS(tra_input_write_timeline(input_of_path(path), NULL, alias), TRA_ERROR_ARGUMENT,
                 "also an input");
    ASSERT_FAILS(tra_input_write_timeline(input_of_path(scratch_path(".")), NULL, path),
                 TRA_ERROR_ARGUMENT, "also an input");
    ck_assert_str_eq(read_file(path, NULL), before);
}
END_TEST

START_TEST(files_align_by_origin_and_keep_their_links_apart)
{
    tra_trace *late = trace_at("a", 5100);
    int32_t metric;
    ASSERT_OK(tra_trace_add_metric(late, TRA_METRIC_GAUGE, "m", NULL, TRA_NULL_INT, &metric));
    ASSERT_OK(tra_trace_add_sample(late, metric, 7, 9, 1));
    tra_input *input = input_of_two(late, trace_at("b", 5000));
    const imported *got = import(convert(input, NULL, "out.pftrace"));
    ck_assert_str_eq(slice_rows(got),
                     "app (b)/cpu launch-b 10-20 0\napp (b)/gpu kernel-b 30-40 0\n"
                     "app (a)/cpu launch-a 110-120 0\napp (a)/gpu kernel-a 130-140 0\n");
    ck_assert_str_eq(got->flows, "launch-b>kernel-b launch-a>kernel-a ");
    ck_assert_str_eq(got->counters, "Counters (a)/m@107=1 ");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ASSERT_CONTAINS(read_file(convert(input, NULL, "out.json"), NULL),
                    "\"baseTimeNanoseconds\":5000}");
}
END_TEST

START_TEST(a_file_that_cannot_be_aligned_keeps_its_times)
{
    static const struct {
        int64_t first, second;
        const char *message;
    } cases[] = {
        {5000, TRA_NULL_INT, "b: it has no origin to align by"},
        {TRA_NULL_INT, TRA_NULL_INT, "no file has an origin"},
        {0, INT64_MAX - 39, "b: its times would not fit"},
    };
    tra_input *input =
        input_of_two(trace_at("a", cases[_i].first), trace_at("b", cases[_i].second));
    const imported *got = import(convert(input, NULL, "out.pftrace"));
    ck_assert(slice_named(got, "launch-a")->start == 10 &&
              slice_named(got, "launch-b")->start == 10);
    ASSERT_CONTAINS(diagnostic_messages(input), cases[_i].message);
    ck_assert(!strstr(read_file(convert(input, NULL, "out.json"), NULL), "baseTime"));
}
END_TEST

START_TEST(filters_apply_and_say_when_nothing_is_left)
{
    tra_input *input = input_of_trace(varied_trace());
    const imported *got = import(convert(input, OPTIONS("to=12", "arguments=0"), "out.pftrace"));
    ck_assert_uint_eq(got->slices.count, 3);
    ck_assert_str_eq(got->flows, "");
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        convert(input, OPTIONS("name=nothing"), outputs[i]);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_MATCH), 1);
    }
}
END_TEST

START_TEST(the_bytes_do_not_depend_on_the_threads)
{
    tra_input *input = input_of_trace(varied_trace());
    for (uint64_t seed = 0; seed < 6; seed++)
        ASSERT_OK(tra_input_add_trace(input, random_trace(seed)));
    tra_text one, many;
    one.data = read_file(convert(input, NULL, outputs[_i]), &one.size);
    many.data = read_file(convert(input, OPTIONS("threads=4"), outputs[_i]), &many.size);
    ck_assert(tra_text_equals(one, many));
}
END_TEST

/* Reports are spaced out in time, so it dawdles to be sure of being asked again. */
static int32_t cancel_once_writing(void *context, int64_t done, int64_t total)
{
    (void)context, (void)done, (void)total;
    usleep(51000);
    return unnamed_bytes(scratch_path("")) > 0;
}

START_TEST(a_cancel_while_writing_leaves_the_old_output)
{
    tra_options *options = OPTIONS("threads=1");
    ASSERT_OK(tra_options_set_progress(options, cancel_once_writing, NULL));
    const char *path = write_text(outputs[_i], "old");
    ASSERT_FAILS(tra_input_write_timeline(large_input(), options, path), TRA_ERROR_CANCELLED,
                 "cancelled");
    ck_assert_str_eq(read_file(path, NULL), "old");
    ck_assert_str_eq(entries_of(scratch_path("")), outputs[_i]);
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_output)
{
    tra_input *input = large_input();
    const char *path = write_text(outputs[_i], "old");
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    /* Check logs to a file too, so nothing is asserted under the limit. */
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max});
    tra_error *error = tra_input_write_timeline(input, NULL, path);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_int_eq(tra_error_errno(error), EFBIG);
    ASSERT_FAILS(error, TRA_ERROR_IO, outputs[_i]);
    ck_assert_str_eq(read_file(path, NULL), "old");
    ck_assert_str_eq(entries_of(scratch_path("")), outputs[_i]);
}
END_TEST

START_TEST(running_out_of_memory_leaves_the_old_output)
{
    fail_each_allocation_of_timeline(input_of_two(varied_trace(), trace_at("b", TRA_NULL_INT)),
                                     OPTIONS("by=track,detail"), outputs[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_extension_or_the_option_chooses_the_format);
    tcase_add_test(tests, misuse_is_an_error);
    tcase_add_test(tests, an_input_is_never_overwritten);
    tcase_add_test(tests, files_align_by_origin_and_keep_their_links_apart);
    tcase_add_loop_test(tests, a_file_that_cannot_be_aligned_keeps_its_times, 0, 3);
    tcase_add_test(tests, filters_apply_and_say_when_nothing_is_left);
    tcase_add_loop_test(tests, the_bytes_do_not_depend_on_the_threads, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_cancel_while_writing_leaves_the_old_output, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_full_disk_leaves_the_old_output, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, running_out_of_memory_leaves_the_old_output, 0, COUNT_OF(outputs));
}
