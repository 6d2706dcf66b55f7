#include "formats/ninja/outputs.h"
#include "model/trace.h"
#include "support/random.h"
#include "support/support.h"

#define MS INT64_C(1000000)

static const char small_log[] = "# ninja log v7\n"
                                "0\t200\t1700000000000000000\t/abs/gen.h\taa\n"
                                "0\t200\t1700000000000000000\tgen.h\taa\n"
                                "0\t200\t1700000000000000000\tgen.c\taa\n"
                                "200\t501\t1700000000200000000\tmy dir/a.o\tbb\n"
                                "1\t900\t1700000000001000000\tb.o\t0123456789abcdef\n"
                                "900\t950\t1700000000900000000\tapp\tdd\n";
static const char small_spans[] = "gen.h,other,0,200000000,lane 1 "
                                  "my dir/a.o,compile,200000000,501000000,lane 1 "
                                  "app,link,900000000,950000000,lane 1 "
                                  "b.o,compile,1000000,900000000,lane 2";

static const char *spans_of(tra_input *input, const tra_options *options)
{
    return cells(table_from(tra_input_list_events, input, options),
                 "name,category,start_ns,end_ns,track");
}

static tra_trace *loaded(const char *text, const tra_options *options)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input_of_text(text), options, &trace));
    return keep_trace(trace);
}

START_TEST(rows_with_equal_times_and_hash_are_one_command)
{
    tra_input *input = input_of_text(small_log);
    ck_assert_str_eq(spans_of(input, NULL), small_spans);
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("table=metadata")), "key,value"),
        "version,7 runs,1 run_rule,order");
}
END_TEST

START_TEST(a_command_carries_its_run_and_outputs)
{
    tra_reader *reader;
    const tra_event *event;
    ASSERT_OK(tra_reader_open(input_of_text(small_log), NULL, &reader));
    ASSERT_OK(tra_reader_next_event(reader, &event));
    ck_assert_int_eq(tra_event_kind(event), TRA_KIND_COMMAND);
    ck_assert_int_eq(tra_event_argument_int(event, "run"), 1);
    ck_assert_str_eq(tra_event_argument_text(event, "outputs"), "/abs/gen.h\ngen.h\ngen.c");
    ck_assert_str_eq(tra_event_argument_text(event, "hash"), "aa");
    ck_assert_int_eq(tra_event_argument_int(event, "run_origin_ns"), 1700000000000000000);
    tra_reader_free(reader);
}
END_TEST

START_TEST(version_4_has_whole_command_lines)
{
    tra_input *input = input_of_text("# ninja log v4\n0\t5\t0\ta.o\tcc -c\ta.c\n");
    ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "name,detail"),
                     "a.o,cc -c\ta.c");
}
END_TEST

START_TEST(the_origin_comes_from_precise_mtimes)
{
    static const struct {
        const char *log;
        int64_t origin;
    } cases[] = {
        {"v5\n100\t300\t1700000000299000000\ta.o\t1\n", 1699999999999000000},
        {"v6\n100\t300\t1700000000299000000\ta.o\t1\n", 1700000000199000000},
        {"v6\n100\t300\t7217032002000000\ta.obj\t1\n", 1700000000100000000},
        {"v5\n100\t300\t1700000000\ta.o\t1\n", TRA_NULL_INT},
        {"v5\n100\t300\t1600000000299000000\tcopied.txt\t1\n", TRA_NULL_INT},
        {"v7\n100\t300\t0\ta.o\t1\n", TRA_NULL_INT},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_int_eq(
            loaded(printed("# ninja log %s", cases[i].log), NULL)->files.items[0].origin_ns,
            cases[i].origin);
}
END_TEST

START_TEST(outputs_are_told_by_their_names)
{
    static const char *const cases[][2] = {
        {"a.cpp.o", "compile"},       {"CMakeFiles\\x.dir\\A.OBJ", "compile"},
        {"pch.hxx.pch", "compile"},   {"lib/libz.a", "archive"},
        {"z.lib", "archive"},         {"libz.so.1.3", "link"},
        {"bin/python3.11", "link"},   {"a.out", "link"},
        {"v1.2/app", "link"},         {"app.exe", "link"},
        {"build.ninja", "other"},     {"gen.h", "other"},
        {"doc/tool.1", "other"},      {"src/CMakeFiles/docs", "other"},
        {"z-stamp/z-build", "other"}, {"meson-internal__test", "other"},
        {"folder/", "other"},         {"obj/x.stamp", "other"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(strcmp(tra_output_category(tra_output_type_of(tra_text_of(cases[i][0]))),
                             cases[i][1]) == 0,
                      "%s", cases[i][0]);
    ck_assert_str_eq(
        spans_of(input_of_text("# ninja log v5\n0\t1\t0\tC:/z.lib\t1\n0\t1\t0\tz.dll\t1\n"), NULL),
        "z.dll,link,0,1000000,lane 1");
}
END_TEST

START_TEST(lanes_are_as_few_as_can_be)
{
    uint64_t seed = (uint64_t)_i;
    int running[200] = {0}, most = 0;
    tra_buffer log = {0};
    tra_buffer_add_string(&log, "# ninja log v5\n");
    for (int end = 1; end < COUNT_OF(running); end++) {
        int start = (int)tra_max(end - 1 - random_below(&seed, 25), 0);
        tra_buffer_format(&log, "%d\t%d\t0\t%d.o\t1\n", start, end, end);
        for (int at = start; at < end; at++)
            most = (int)tra_max(most, ++running[at]);
    }
    const tra_trace *trace = loaded(tra_buffer_string(&log), NULL);
    tra_buffer_free(&log);
    ck_assert_int_eq(trace->tracks.count, most);
    ck_assert_int_eq(trace->spans.count, COUNT_OF(running) - 1);
    uint32_t flags = 0;
    for (size_t i = 0; i < trace->spans.count; i++)
        flags |= trace->spans.items[i].flags;
    ck_assert_int_eq(flags, 0);
}
END_TEST

START_TEST(ordinary_variants_read_the_same)
{
    tra_buffer text = {0};
    tra_buffer_add_string(&text, "\xEF\xBB\xBF\r\n");
    for (const char *at = small_log; *at; at++) {
        if (*at == '\n')
            tra_buffer_add_string(&text, " \r\n# a remark\r\n\r");
        tra_buffer_add_byte(&text, *at);
    }
    tra_input *input = input_of_path(write_gzip("log.txt", text.data, text.size));
    tra_buffer_free(&text);
    ck_assert_str_eq(spans_of(input, OPTIONS("strict=1")), small_spans);
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(unusable_rows_are_counted_and_skipped)
{
    tra_input *input = input_of_text("# ninja log v5\n"
                                     "0\t1\t0\tfew.o\n"
                                     "x\t1\t0\tword.o\t1\n"
                                     "2\t1\t0\tbackwards.o\t1\n"
                                     "0\t99999999999\t0\tendless.o\t1\n"
                                     "0\t1\t0\t\t1\n"
                                     "0\t1\t0\tjoined.o\t12\t3\t0\tnext.o\t1\n"
                                     "0\t1\t0\tgood.o\t1\n");
    ck_assert_str_eq(spans_of(input, NULL), "good.o,compile,0,1000000,lane 1");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 6);
    ASSERT_CONTAINS(diagnostic_messages(input), "memory:2: a row is left out: it lacks one of");
    tra_table *table;
    ASSERT_FAILS(tra_input_list_events(input, OPTIONS("strict=1"), &table), TRA_ERROR_DAMAGED,
                 "memory:2");
}
END_TEST

START_TEST(versions_out_of_range)
{
    tra_table *table;
    ASSERT_FAILS(tra_input_list_events(input_of_text("# ninja log v3\n"), NULL, &table),
                 TRA_ERROR_UNSUPPORTED, "version 3 is too old");
    ASSERT_FAILS(tra_input_list_events(input_of_text("# ninja log vx\n"), NULL, &table),
                 TRA_ERROR_DAMAGED, "no version");
    ASSERT_FAILS(
        tra_input_list_events(input_of_text("# ninja log v5\r0\t1\t0\ta\t1\r"), NULL, &table),
        TRA_ERROR_DAMAGED, "CR alone");
    tra_input *input = input_of_text("# ninja log v8\n0\t1\t0\ta.o\tz\tmore\n");
    ck_assert_str_eq(spans_of(input, NULL), "a.o,compile,0,1000000,lane 1");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NEWER_VERSION), 1);
    input = input_of_text("# ninja log v7\n");
    ck_assert_str_eq(spans_of(input, NULL), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_EMPTY), 1);
}
END_TEST

START_TEST(a_log_cut_at_any_byte_keeps_its_whole_rows)
{
    static const int commands_after_rows[] = {0, 1, 1, 1, 2, 3, 4};
    size_t header = strlen("# ninja log v7");
    size_t after_full_hash = (size_t)(strstr(small_log, "f\n") + 1 - small_log);
    for (size_t size = 0; size < sizeof small_log; size++) {
        tra_input *input = input_of_bytes(small_log, size);
        tra_table *table;
        tra_error *error = keep_error(tra_input_list_events(input, NULL, &table));
        ck_assert_int_eq(error != NULL, size < header);
        if (error)
            continue;
        bool has_full_hash = size == after_full_hash;
        int rows = has_full_hash;
        for (size_t at = header + 1; at < size; at++)
            rows += small_log[at] == '\n';
        ck_assert_int_eq(tra_table_row_count(keep_table(table)), commands_after_rows[rows]);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED),
                         size > header && small_log[size - 1] != '\n' && !has_full_hash);
    }
}
END_TEST

START_TEST(a_long_log_spans_many_batches_and_may_be_cut_in_its_gzip)
{
    tra_buffer log = {0};
    tra_buffer_add_string(&log, "# ninja log v5\n");
    for (int i = 0; i < 10000; i++)
        tra_buffer_format(&log, "%d\t%d\t0\t%d.o\t%x\n", i, i + 3, i, (unsigned)i);
    size_t size;
    const char *packed = read_file(write_gzip("log.gz", log.data, log.size), &size);
    tra_buffer_free(&log);
    tra_table *table = table_from(tra_input_list_events, input_of_bytes(packed, size), NULL);
    ck_assert_int_eq(tra_table_row_count(table), 10000);
    ck_assert_int_eq(cell_int(table, row_of(table, "name", "9999.o"), "end_ns"), 10002 * MS);

    tra_input *cut = input_of_bytes(packed, size / 2);
    ck_assert_int_gt(tra_table_row_count(table_from(tra_input_list_events, cut, NULL)), 4000);
    ck_assert_int_eq(diagnostic_count(cut, TRA_DIAGNOSTIC_DAMAGED), 1);
}
END_TEST

START_TEST(survives_running_out_of_memory)
{
    const char *log = printed("%s0\t9\t1700000009000000000\tb.o\t1\n", small_log);
    fail_each_allocation_of_table(tra_input_list_events, input_of_text(log), OPTIONS("run=all"));
}
END_TEST

#define UNTIMED "0\t0\t1700000001000000000\tb.o\t01\n0\t0\t1700000002000000000\tc.o\t02\n"

START_TEST(commands_without_times_are_left_out)
{
    tra_input *input = input_of_text("# ninja log v7\n" UNTIMED);
    ck_assert_str_eq(spans_of(input, NULL), "");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_TIME), 2);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_RUNS), 0);
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("strict=1"), &(tra_table *){0}),
                 TRA_ERROR_DAMAGED, "samurai");
    input =
        input_of_text(printed("# ninja log v7\n" UNTIMED "%s" UNTIMED, strchr(small_log, '\n')));
    ck_assert_str_eq(spans_of(input, NULL), small_spans);
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_NO_TIME), 4);
    input = input_of_text("# ninja log v7\n0\t0\t0\tquick\t01\n0\t5\t0\tslow\t02\n");
    ASSERT_CONTAINS(spans_of(input, NULL), "quick");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(a_tail_of_zeros_is_reported)
{
    for (size_t size = strlen("# ninja log v7\n"); size < sizeof small_log; size++) {
        char zeroed[sizeof small_log] = {0};
        memcpy(zeroed, small_log, size);
        tra_input *input = input_of_bytes(zeroed, sizeof zeroed);
        spans_of(input, NULL);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED), 1);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, rows_with_equal_times_and_hash_are_one_command);
    tcase_add_test(tests, a_command_carries_its_run_and_outputs);
    tcase_add_test(tests, version_4_has_whole_command_lines);
    tcase_add_test(tests, the_origin_comes_from_precise_mtimes);
    tcase_add_test(tests, outputs_are_told_by_their_names);
    tcase_add_loop_test(tests, lanes_are_as_few_as_can_be, 0, 5);
    tcase_add_test(tests, ordinary_variants_read_the_same);
    tcase_add_test(tests, unusable_rows_are_counted_and_skipped);
    tcase_add_test(tests, versions_out_of_range);
    tcase_add_test(tests, a_log_cut_at_any_byte_keeps_its_whole_rows);
    tcase_add_test(tests, a_long_log_spans_many_batches_and_may_be_cut_in_its_gzip);
    tcase_add_test(tests, survives_running_out_of_memory);
    tcase_add_test(tests, commands_without_times_are_left_out);
    tcase_add_test(tests, a_tail_of_zeros_is_reported);
}
