#include "fixtures.h"
#include "importer.h"

#include <inttypes.h>

#define MS INT64_C(1000000)
#define LAUNCH_MS INT64_C(1700000000123)
#define NO_ORIGIN INT64_MIN

/* A row of a version 7 log, of a run that began `run_ms` after the first. */
static const char *row(int64_t run_ms, int start_ms, int end_ms, const char *output)
{
    return printed("%d\t%d\t%" PRId64 "\t%s\t%x\n", start_ms, end_ms,
                   (LAUNCH_MS + run_ms + start_ms) * MS, output, output[0]);
}

/* Frontend takes the first half, and a header the first quarter. */
static const char *write_unit(const char *name, int64_t start_ms, int length_ms)
{
    const char *origin = start_ms == NO_ORIGIN ? ""
                                               : printed(",\"beginningOfTime\":%" PRId64,
                                                         (LAUNCH_MS + start_ms) * 1000);
    const char *source = "{\"pid\":9,\"tid\":9,\"cat\":\"Source\",\"name\":\"Source\",\"id\":0";
    const char *span = "{\"pid\":9,\"tid\":9,\"ph\":\"X\",\"ts\":0";
    return write_text(
        name, printed("{\"traceEvents\":[%s,\"ph\":\"b\",\"ts\":0,\"args\":{\"detail\":\"a.h\"}},"
                      "%s,\"ph\":\"e\",\"ts\":%d},%s,\"dur\":%d,\"name\":\"Frontend\"},"
                      "%s,\"dur\":%d,\"name\":\"ExecuteCompiler\"},"
                      "{\"pid\":9,\"tid\":10,\"ph\":\"X\",\"ts\":0,\"dur\":%d,"
                      "\"name\":\"Total Frontend\",\"args\":{\"count\":1,\"avg ms\":1}}]%s}",
                      source, source, length_ms * 250, span, length_ms * 500, span,
                      length_ms * 1000, length_ms * 500, origin));
}

/* a.o runs beside b.o, and the link follows. */
static tra_input *small_build(void)
{
    write_text("build/.ninja_log", printed("# ninja log v7\n%s%s%s", row(0, 0, 100, "src/a.o"),
                                           row(0, 10, 200, "b.o"), row(0, 200, 250, "app")));
    write_unit("build/src/a.json", 12, 80);
    write_unit("build/b.json", 30, 160);
    return input_of_path(scratch_path("build"));
}

/* "track name start-end depth" in milliseconds, a line each. */
static const char *timeline(tra_input *input, const tra_options *options)
{
    const imported *trace = import(convert(input, options, "out.pftrace"));
    const char *text = "";
    for (size_t i = 0; i < trace->slices.count; i++) {
        const imported_slice *slice = &trace->slices.items[i];
        const char *path = track_path(trace, slice->track), *lane = strstr(path, "lane ");
        text = printed("%s%.6s%s %s %" PRId64 "-%" PRId64 " %zu\n", text, lane ? lane : "apart",
                       lane && strchr(lane, '/') ? "+" : "", slice->name, slice->start / MS,
                       slice->end / MS, slice->depth);
    }
    return text;
}

START_TEST(each_trace_lies_inside_its_command)
{
    tra_input *input = small_build();
    ck_assert_str_eq(timeline(input, NULL), "lane 1 src/a.o 0-100 0\n"
                                            "lane 2 b.o 10-200 0\n"
                                            "lane 1 ExecuteCompiler 12-92 1\n"
                                            "lane 1 Frontend 12-52 2\n"
                                            "lane 1+ Source 12-32 0\n"
                                            "lane 2 ExecuteCompiler 30-190 1\n"
                                            "lane 2 Frontend 30-110 2\n"
                                            "lane 2+ Source 30-70 0\n"
                                            "lane 1 app 200-250 0\n");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(timeline(input, OPTIONS("track=lane 2 (Source)")), "lane 2+ Source 30-70 0\n");
    ASSERT_CONTAINS(read_file(convert(input, NULL, "out.folded"), NULL),
                    "src/a.o 20000000\nsrc/a.o;ExecuteCompiler 40000000\n"
                    "src/a.o;ExecuteCompiler;Frontend 40000000\napp 50000000\n");
    ck_assert_str_eq(timeline(input_of_path(convert(input, NULL, "out.json")), NULL),
                     timeline(input, NULL));
}
END_TEST

START_TEST(filters_use_the_clock_of_the_log)
{
    tra_input *input = small_build();
    ck_assert_str_eq(timeline(input, OPTIONS("from=195ms")),
                     "lane 2 b.o 10-200 0\nlane 1 app 200-250 0\n");
    ck_assert_str_eq(timeline(input, OPTIONS("name=Frontend", "min-duration=50ms")),
                     "lane 2 Frontend 30-110 0\n");
    ck_assert_str_eq(timeline(input, OPTIONS("name=Source", "to=20ms")),
                     "lane 1+ Source 12-32 0\n");
    ck_assert_str_eq(timeline(input, OPTIONS("within=app")), "lane 1 app 200-250 0\n");
    ck_assert_str_eq(timeline(input, OPTIONS("kind=summary")),
                     "apart Total Frontend 12-52 0\napart Total Frontend 30-110 0\n");
    ck_assert_str_eq(read_file(convert(input, OPTIONS("from=185ms", "to=195ms"), "a.folded"), NULL),
                     "b.o 5000000\nb.o;ExecuteCompiler 5000000\n");
    const imported *bare = import(convert(input, OPTIONS("arguments=0"), "out.pftrace"));
    ck_assert_str_eq(slice_named(bare, "app")->annotations, "");
}
END_TEST

START_TEST(an_inexact_or_missing_origin_still_fits_the_command)
{
    tra_input *input = small_build();
    write_unit("build/src/a.json", 45, 80);
    write_unit("build/b.json", NO_ORIGIN, 160);
    const char *text = timeline(input, NULL);
    ASSERT_CONTAINS(text, "lane 1 ExecuteCompiler 20-100 1\n");
    ASSERT_CONTAINS(text, "lane 2 ExecuteCompiler 10-170 1\n");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(traces_of_other_runs_are_left_out_with_a_warning)
{
    tra_input *input = small_build();
    write_unit("build/src/a.json", -60000, 80);
    write_unit("build/b.json", NO_ORIGIN, 193);
    write_unit("build/probe.json", -500, 20);
    ck_assert_str_eq(timeline(input, NULL),
                     "lane 1 src/a.o 0-100 0\nlane 2 b.o 10-200 0\nlane 1 app 200-250 0\n");
    ASSERT_CONTAINS(diagnostic_messages(input), "b.json: left out: it is from another run");
    ASSERT_CONTAINS(diagnostic_messages(input), "probe.json: left out: no command");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OUTPUT_REDUCED), 3);
}
END_TEST

START_TEST(a_trace_that_was_named_or_ran_meanwhile_is_kept_apart)
{
    tra_input *input = small_build();
    write_unit("build/elsewhere.json", 204, 40);
    ASSERT_OK(tra_input_add_path(input, write_unit("later.json", 9000, 20)));
    const char *text = timeline(input, NULL);
    ASSERT_CONTAINS(text, "apart ExecuteCompiler 204-244 0\n");
    ASSERT_CONTAINS(text, "apart ExecuteCompiler 9000-9020 0\n");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED), 2);
}
END_TEST

START_TEST(a_trace_goes_to_the_run_that_wrote_it)
{
    tra_input *input = small_build();
    write_text("build/.ninja_log", printed("# ninja log v7\n%s%s%s", row(0, 0, 100, "src/a.o"),
                                           row(0, 10, 200, "b.o"), row(60000, 0, 90, "src/a.o")));
    write_unit("build/src/a.json", 60004, 80);
    const char *all = timeline(input, OPTIONS("run=all"));
    ASSERT_CONTAINS(all, "lane 1 ExecuteCompiler 204-284 1\n");
    ASSERT_CONTAINS(all, "lane 2 ExecuteCompiler 30-190 1\n");
    ASSERT_CONTAINS(timeline(input, NULL), "src/a.o 0-90 0\nlane 1 ExecuteCompiler 4-84 1\n");
    ASSERT_CONTAINS(diagnostic_messages(input), "b.json: left out: no command of the chosen run");
    ck_assert(!strstr(timeline(input, OPTIONS("run=1")), "lane 1 ExecuteCompiler"));
    ASSERT_CONTAINS(diagnostic_messages(input), "a.json: left out: it is from another run");
}
END_TEST

START_TEST(device_traces_follow_each_other_or_run_beside)
{
    write_text("build/.ninja_log", printed("# ninja log v7\n%s", row(0, 0, 200, "k.hip.o")));
    write_unit("build/k-hip-amdgcn-amd-amdhsa-gfx906.json", 10, 40);
    write_unit("build/k-hip-amdgcn-amd-amdhsa-gfx90a.json", 12, 60);
    write_unit("build/k.hip.json", 100, 80);
    tra_input *input = input_of_path(scratch_path("build"));
    ck_assert_str_eq(timeline(input, OPTIONS("name=ExecuteCompiler")),
                     "lane 1 ExecuteCompiler 10-50 0\napart ExecuteCompiler 12-72 0\n"
                     "lane 1 ExecuteCompiler 100-180 0\n");
}
END_TEST

START_TEST(each_folder_uses_its_own_log)
{
    tra_input *input = small_build();
    write_text("other/.ninja_log", printed("# ninja log v7\n%s", row(1000, 0, 50, "b.o")));
    write_unit("other/b.json", 1004, 40);
    ASSERT_OK(tra_input_add_path(input, scratch_path("other")));
    ASSERT_CONTAINS(timeline(input, NULL), "b.o 1000-1050 0\nlane 1 ExecuteCompiler 1004-1044 1\n");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

static const char *units_of(tra_input *input, const char *columns)
{
    return cells(table_in(report_from(tra_input_analyze_build, input, NULL), "units"), columns);
}

static const char *edges_of(tra_input *input, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS("table=edges")), columns);
}

START_TEST(two_logs_and_their_traces_as_four_paths)
{
    tra_input *input = new_input();
    for (int i = 0; i < 2; i++) {
        const char *log = printed("# ninja log v5\n0\t%d\t0\ta.o\t1\n", 100 + 100 * i);
        ASSERT_OK(tra_input_add_path(input, write_text(printed("%c/.ninja_log", 'x' + i), log)));
        ASSERT_OK(tra_input_add_path(
            input, write_unit(printed("%c/a.json", 'x' + i), NO_ORIGIN, 40 + 20 * i)));
    }
    ck_assert_str_eq(read_file(convert(input, NULL, "out.folded"), NULL),
                     read_file(convert(input, OPTIONS("name=*"), "same.folded"), NULL));
    const char *text = timeline(input, OPTIONS("name=a.o", "name=ExecuteCompiler"));
    ASSERT_CONTAINS(text, "a.o 0-100 0\nlane 1 ExecuteCompiler 0-40 1\n");
    ASSERT_CONTAINS(text, "a.o 0-200 0\nlane 1 ExecuteCompiler 0-60 1\n");
    ck_assert_str_eq(units_of(input, "total_ns,command_ns"),
                     "60000000,200000000 40000000,100000000");
    ck_assert_str_eq(edges_of(input, "kind,from_id,to_id"), "contains,0,1 contains,4,5");
}
END_TEST

START_TEST(a_trace_may_outlast_its_command_by_the_rounding_of_the_log)
{
    write_text("build/.ninja_log", "# ninja log v5\n0\t10\t0\ta.o\t1\n10\t12\t0\tapp\t2\n");
    const char *trace = "[{\"ph\":\"X\",\"ts\":0,\"name\":\"ExecuteCompiler\",\"dur\":";
    write_text("build/a.json", printed("%s10500}]", trace));
    tra_input *input = input_of_path(scratch_path("build"));
    ck_assert_str_eq(read_file(convert(input, NULL, "out.folded"), NULL),
                     "a.o;ExecuteCompiler 10000000\napp 2000000\n");
    ck_assert_str_eq(units_of(input, "output,unexplained_ns"), "a.o,0");
    ck_assert_str_eq(edges_of(input, "kind,from_name,to_name,from_id,to_id"),
                     "contains,a.o,ExecuteCompiler,1,0");
    write_text("build/a.json", printed("%s12500}]", trace));
    ck_assert(!strstr(timeline(input, NULL), "ExecuteCompiler"));
    ck_assert_str_eq(units_of(input, "output,unexplained_ns"), "a.o,-");
    ck_assert_str_eq(edges_of(input, "kind"), "");
    fail_each_allocation_of_table(tra_input_list_events, small_build(), OPTIONS("table=edges"));
}
END_TEST

START_TEST(a_within_that_matches_nothing_is_warned_of_once)
{
    tra_input *input = small_build();
    timeline(input, OPTIONS("within=app"));
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(timeline(input, OPTIONS("within=nothing")), "");
    const char *words = "no span with a length matches within 'nothing'";
    ASSERT_CONTAINS(diagnostic_messages(input), words);
    ck_assert(!strstr(strstr(diagnostic_messages(input), words) + 1, words));
}
END_TEST

static tra_input *build_after_another_trace(void)
{
    small_build();
    tra_trace *other = varied_trace();
    other->files.items[0].origin_ns = LAUNCH_MS * MS;
    tra_input *input = input_of_trace(other);
    ASSERT_OK(tra_input_add_path(input, scratch_path("build")));
    return input;
}

START_TEST(other_traces_keep_their_links_and_samples)
{
    const imported *got =
        import(convert(build_after_another_trace(), OPTIONS("from=16", "to=45"), "out.pftrace"));
    ck_assert_str_eq(got->flows, "launch>gemm launch>copy ");
    ck_assert_uint_eq(got->slices.count, 6);
    ASSERT_CONTAINS(got->counters, "app (varied)/main/misses@30=1e+18 ");
    ck_assert(!strstr(got->counters, "@50"));
}
END_TEST

START_TEST(running_out_of_memory_is_an_error)
{
    write_unit("build/probe.json", -500, 20);
    fail_each_allocation_of_timeline(build_after_another_trace(), OPTIONS("within=*", "to=1s"),
                                     "out.pftrace");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_trace_lies_inside_its_command);
    tcase_add_test(tests, filters_use_the_clock_of_the_log);
    tcase_add_test(tests, an_inexact_or_missing_origin_still_fits_the_command);
    tcase_add_test(tests, traces_of_other_runs_are_left_out_with_a_warning);
    tcase_add_test(tests, a_trace_that_was_named_or_ran_meanwhile_is_kept_apart);
    tcase_add_test(tests, a_trace_goes_to_the_run_that_wrote_it);
    tcase_add_test(tests, device_traces_follow_each_other_or_run_beside);
    tcase_add_test(tests, each_folder_uses_its_own_log);
    tcase_add_test(tests, two_logs_and_their_traces_as_four_paths);
    tcase_add_test(tests, a_trace_may_outlast_its_command_by_the_rounding_of_the_log);
    tcase_add_test(tests, a_within_that_matches_nothing_is_warned_of_once);
    tcase_add_test(tests, other_traces_keep_their_links_and_samples);
    tcase_add_test(tests, running_out_of_memory_is_an_error);
}
