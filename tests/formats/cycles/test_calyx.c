#include "formats/cycles/syntax.h"
#include "support/support.h"

#include <inttypes.h>

static const char rust_dump[] = "Number of clock ticks: 9\n"
                                "0\n"
                                "\t[main, tdcc ~ L7:seq (ctrl), read, val (primitive)]\n"
                                "\t[main, tdcc ~ L7:seq (ctrl), call, mac [pipelined_mac]]\n"
                                "1\n"
                                "\t[main, tdcc ~ L7:seq (ctrl), upd, val (primitive)]\n"
                                "\t[main, tdcc ~ L7:seq (ctrl), call, mac [pipelined_mac]]\n"
                                "2\n"
                                "\t[main, tdcc ~ L7:seq (ctrl), call, mac [pipelined_mac], read]\n";

static const char rust_spans[] = "main|cell|main|0-3\n"
                                 "main|group|call|0-3\n"
                                 "main|primitive|val|0-2\n"
                                 "main|group|read|0-1\n"
                                 "main|group|upd|1-2\n"
                                 "main: tdcc ~ L7:seq|control group|tdcc ~ L7:seq|0-3\n"
                                 "main.mac|cell|mac{pipelined_mac}|0-3\n"
                                 "main.mac|group|read|2-3\n";

static const char python_dump[] = "[2025-07-08 10:00:00] profiling\n"
                                  "Start time: 2025-07-08 10:00:00\n"
                                  "0\n"
                                  "\n"
                                  "1\n"
                                  "\t[main, par0 (ctrl), a, r (primitive) -> r0]\n"
                                  "\t[main, par0 (ctrl), b, m1 (m0) [mac]]\n"
                                  "\tUTIL: Total LUTs: 21, FFs: 38\n"
                                  "2\n"
                                  "\n"
                                  "\tUTIL: \n"
                                  "3\n"
                                  "\t[main, a]\n"
                                  "\tUTIL: FFs: 4\n"
                                  "\n"
                                  "CONT\tmain.x, main.y\n"
                                  "\n"
                                  "End time: 2025-07-08 10:00:01\n";

static const char *name_in(const tra_trace *trace, uint32_t id)
{
    return id ? tra_trace_name(trace, id).data : "-";
}

static tra_trace *load(tra_input *input, const tra_options *options)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input, options, &trace));
    return keep_trace(trace);
}

/* "track|category|name{detail}|start-end" a line each, with "+" after an unclosed end. */
static const char *spans_of(const tra_trace *trace)
{
    const char *all = "";
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        const char *detail = tra_trace_text(trace, span->detail).data;
        all = printed("%s%s|%s|%s%s|%" PRId64 "-%" PRId64 "%s\n", all,
                      name_in(trace, trace->tracks.items[span->track].name),
                      name_in(trace, span->category), name_in(trace, span->name),
                      detail ? printed("{%s}", detail) : "", span->start, span->end,
                      span->flags & TRA_FLAG_UNCLOSED ? "+" : "");
    }
    return all;
}

static const char *stacks_of(const tra_trace *trace)
{
    const char *all = "";
    for (size_t i = 0; i < trace->stacks.count; i++)
        all = printed("%s%s %" PRId64 "\n", all, name_in(trace, trace->stacks.items[i].frames),
                      trace->stacks.items[i].weight);
    return all;
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *done = "";
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        done = printed("%s%.*s%s", done, (int)(at - text), text, new);
    return printed("%s%s", done, text);
}

START_TEST(reads_the_rust_spelling)
{
    tra_input *input = input_of_text(printed("%s====FLAT====\nmain;read 1\n", rust_dump));
    tra_trace *trace = load(input, OPTIONS("strict=1"));
    ck_assert_str_eq(spans_of(trace), rust_spans);
    ck_assert_str_eq(stacks_of(trace),
                     "main;tdcc ~ L7:seq (ctrl);read;val (primitive) 1\n"
                     "main;tdcc ~ L7:seq (ctrl);call;mac [pipelined_mac] 2\n"
                     "main;tdcc ~ L7:seq (ctrl);upd;val (primitive) 1\n"
                     "main;tdcc ~ L7:seq (ctrl);call;mac [pipelined_mac];read 1\n");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(tra_trace_find_metadata(trace, "clock_ticks").data, "9");
    ck_assert_str_eq(tra_trace_find_metadata(trace, "cycles").data, "3");
    ck_assert_str_eq(trace->files.items[0].format, "calyx");
    ck_assert_uint_eq(trace->tracks.items[1].parent, 0);
}
END_TEST

START_TEST(reads_the_python_spelling)
{
    tra_input *input = input_of_text(python_dump);
    tra_trace *trace = load(input, OPTIONS("clock-period=5ns"));
    ck_assert_str_eq(spans_of(trace), "main|cell|main|5-10\n"
                                      "main|group|a|5-10\n"
                                      "main|group|b|5-10\n"
                                      "main|primitive|r{-> r0}|5-10\n"
                                      "main|cell|main|15-20\n"
                                      "main|group|a|15-20\n"
                                      "main: par0|control group|par0|5-10\n"
                                      "main.m1|cell|m1{(m0) [mac]}|5-10\n");
    ck_assert_str_eq(diagnostic_messages(input), "");
    ck_assert_str_eq(tra_trace_find_metadata(trace, "continuous").data, "main.x, main.y");
    ck_assert_uint_eq(trace->samples.count, 3);
    const tra_sample *last = &TRA_LAST(&trace->samples);
    ck_assert_str_eq(name_in(trace, trace->series.items[last->series].name), "FFs");
    ck_assert(last->start == 15 && last->end == 20 && last->value == 4);
}
END_TEST

START_TEST(everyday_damage_to_white_space_is_harmless)
{
    const char *const forms[] = {
        replaced(rust_dump, "\n", "\r\n"),
        replaced(rust_dump, "\n", "\n\n"),
        replaced(rust_dump, "\n", " \n"),
        replaced(rust_dump, "\t", "    "),
        printed("\xEF\xBB\xBF%s", rust_dump),
        printed("%.*s", (int)strlen(rust_dump) - 1, rust_dump),
        printed("[INFO] ready\n42\n\n%s", strchr(rust_dump, '0')),
    };
    for (int i = 0; i < COUNT_OF(forms); i++)
        ck_assert_str_eq(spans_of(load(input_of_text(forms[i]), OPTIONS("strict=1"))), rust_spans);
    const char *gzip = write_gzip("dump.gz", rust_dump, strlen(rust_dump));
    ck_assert_str_eq(spans_of(load(input_of_path(gzip), NULL)), rust_spans);
}
END_TEST

START_TEST(other_text_is_not_claimed)
{
    static const char *const texts[] = {
        "1\n2\n3\n",
        "notes\n\t[main, a]\n",
        "1\n\t[INFO] ready\n",
        "1\n  [1, 2]\n",
        "0\n[main, a]\n",
        "[\n  1,\n  [true, false]\n]\n",
        "Start time: now\n",
        "0\n\t[",
        "see:\nNumber of clock ticks: 4\n",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        ck_assert_msg(!tra_calyx_recognize(tra_text_of(texts[i])), "claimed: %s", texts[i]);
}
END_TEST

START_TEST(a_time_window_limits_the_stacks)
{
    ck_assert_str_eq(stacks_of(load(input_of_text(rust_dump), OPTIONS("from=1", "to=2"))),
                     "main;tdcc ~ L7:seq (ctrl);upd;val (primitive) 1\n"
                     "main;tdcc ~ L7:seq (ctrl);call;mac [pipelined_mac] 1\n");
}
END_TEST

static int64_t suspicions(const char *heading, int cycles)
{
    const char *dump = heading;
    for (int i = 0; i < cycles; i++)
        dump = printed("%s%d\n\t[main]\n", dump, i);
    tra_input *input = input_of_text(dump);
    load(input, NULL);
    return diagnostic_count(input, TRA_DIAGNOSTIC_MAYBE_CUT);
}

START_TEST(the_default_length_is_suspect)
{
    ck_assert_int_eq(suspicions("Number of clock ticks: 500\n", 101), 1);
    ck_assert_int_eq(suspicions("", 101), 1);
    ck_assert_int_eq(suspicions("Number of clock ticks: 101\n", 101), 0);
    ck_assert_int_eq(suspicions("Start reading VCD: now\n", 101), 0);
    ck_assert_int_eq(suspicions("", 100) + suspicions("", 102), 0);
}
END_TEST

static const struct {
    const char *tail; /* after a cycle 0 in which group a is active */
    int32_t code;
    const char *message, *last_span;
} faults[] = {
    {"\n... (total 900 cycles)\n", TRA_DIAGNOSTIC_TRUNCATED, "only 1 of 900", "a|0-1+\n"},
    {"1", TRA_DIAGNOSTIC_TRUNCATED, ":3: the dump is cut short", "a|0-1+\n"},
    {"1\n\t[main, m [mac]", TRA_DIAGNOSTIC_TRUNCATED, "inside a stack", "a|0-1+\n"},
    {"\tUTIL: FFs: 3", TRA_DIAGNOSTIC_TRUNCATED, "utilization", "a|0-1+\n"},
    {"\tUTIL: FFs, LUTs: x\n", TRA_DIAGNOSTIC_BAD_EVENT, "NAME: NUMBER", "a|0-1\n"},
    {"1\n\t[main, , b]\n\t[main, a]\n", TRA_DIAGNOSTIC_BAD_EVENT, ":4: a stack is", "a|0-2\n"},
    {"1x\n\t[main, b]\n", TRA_DIAGNOSTIC_BAD_EVENT, "no cycle's number", "a|0-1\n"},
    {"oops\n1\n\t[main, a]\n", TRA_DIAGNOSTIC_BAD_EVENT, ":3: a line between", "a|0-2\n"},
    {"99999999999999999999\n\t[main, b]\n", TRA_DIAGNOSTIC_BAD_EVENT, "no cycle's", "a|0-1\n"},
    {"0\n\t[main, b]\n", TRA_DIAGNOSTIC_DAMAGED, "cycle 0 follows cycle 0", "a|0-1\n"},
};

START_TEST(faults_are_reported_and_the_rest_is_kept)
{
    tra_input *input = input_of_text(printed("0\n\t[main, a]\n%s", faults[_i].tail));
    const char *spans = spans_of(load(input, NULL));
    ck_assert_msg(tra_text_ends_with(tra_text_of(spans), tra_text_of(faults[_i].last_span)), "%s",
                  spans);
    ck_assert_int_gt(diagnostic_count(input, faults[_i].code), 0);
    ASSERT_CONTAINS(diagnostic_messages(input), faults[_i].message);
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(input, OPTIONS("strict=1"), &trace), TRA_ERROR_DAMAGED, "memory");
}
END_TEST

START_TEST(what_cannot_be_read_is_explained)
{
    tra_trace *trace;
    ASSERT_FAILS(tra_input_load(input_of_text("Start reading VCD: now\n"), NULL, &trace),
                 TRA_ERROR_FORMAT, "--print-trace-threshold");
    ASSERT_FAILS(tra_input_load(input_of_text("9000000000000\n\t[main]\n"),
                                OPTIONS("clock-period=1s"), &trace),
                 TRA_ERROR_LIMIT, "clock-period");
    ASSERT_FAILS(tra_input_load(input_of_text(rust_dump), OPTIONS("max-string=30"), &trace),
                 TRA_ERROR_LIMIT, "max-string");
    ASSERT_FAILS(tra_input_load(input_of_text(replaced(rust_dump, "\n", "\r")), NULL, &trace),
                 TRA_ERROR_FORMAT, "carriage return");
    tra_input *empty = input_of_text("Number of clock ticks: 3\n");
    load(empty, NULL);
    ck_assert_int_eq(diagnostic_count(empty, TRA_DIAGNOSTIC_EMPTY), 1);
}
END_TEST

static bool is_within_some_span(const tra_trace *part, const tra_span *span, const tra_trace *whole)
{
    for (size_t i = 0; i < whole->spans.count; i++) {
        const tra_span *other = &whole->spans.items[i];
        if (other->start == span->start && other->end >= span->end &&
            tra_text_equals(tra_trace_name(whole, other->name), tra_trace_name(part, span->name)))
            return true;
    }
    return false;
}

START_TEST(a_cut_at_any_byte_invents_nothing)
{
    const char *dump = _i ? python_dump : rust_dump;
    const tra_trace *whole = load(input_of_text(dump), NULL);
    const char *first_stack = strstr(dump, "[main,") + strlen("[main,");
    for (size_t size = 1; size < strlen(dump); size++) {
        tra_input *input = input_of_bytes(dump, size);
        tra_trace *trace;
        tra_error *error = keep_error(tra_input_load(input, NULL, &trace));
        if (error) {
            ck_assert_msg(dump + size < first_stack, "%zu: %s", size, tra_error_message(error));
            continue;
        }
        keep_trace(trace);
        bool is_sound = true;
        for (size_t i = 0; i < trace->spans.count; i++)
            is_sound &= is_within_some_span(trace, &trace->spans.items[i], whole);
        ck_assert_msg(is_sound, "%zu: %s", size, spans_of(trace));
        const char *line = memrchr(dump, '\n', size);
        if (line && line[1] == '\t' && line + 1 < dump + size && dump[size] != '\n')
            ck_assert_msg(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED) == 1, "%zu", size);
    }
}
END_TEST

START_TEST(a_broken_gzip_is_a_cut)
{
    size_t size;
    char *gzip = read_file(write_gzip("dump.gz", rust_dump, strlen(rust_dump)), &size);
    tra_input *input = input_of_bytes(gzip, size - 4);
    ASSERT_CONTAINS(spans_of(load(input, NULL)), "main|cell|main|0-3+");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED), 1);
}
END_TEST

static tra_error *load_python_dump(void *input)
{
    tra_trace *trace;
    tra_error *error = tra_input_load(input, NULL, &trace);
    allow_allocations();
    if (!error)
        ck_assert(trace->spans.count == 8 && trace->samples.count == 3 && trace->stacks.count == 3);
    tra_trace_free(trace);
    return error;
}

START_TEST(survives_each_failed_allocation)
{
    fail_each_allocation(load_python_dump, input_of_text(python_dump));
}
END_TEST

START_TEST(a_number_before_a_line_of_the_log_is_no_cycle)
{
    static const char *const logs[] = {"Start reading VCD: 1", "CONT\ta",
                                       "Number of clock ticks: 9"};
    for (int i = 0; i < COUNT_OF(logs); i++) {
        tra_input *input = input_of_text(printed(
            "Number of clock ticks: 9\n0\n\t[main]\n5\n%s\n\t[main]\n1\n\t[main]\n", logs[i]));
        ck_assert_str_eq(cells(table_from(tra_input_list_events, input, NULL), "start_ns,end_ns"),
                         "0,2");
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 1);
    }
}
END_TEST

START_TEST(zeros_in_place_of_cycles_are_reported)
{
    for (size_t size = strlen("Number of clock ticks: 9\n"); size < sizeof rust_dump; size++) {
        char zeroed[sizeof rust_dump + 1] = {0};
        memcpy(zeroed, rust_dump, size);
        tra_input *input = input_of_bytes(zeroed, sizeof zeroed);
        const char *spans = spans_of(load(input, NULL));
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED), 1);
        if (size == strlen(rust_dump))
            ASSERT_CONTAINS(spans, "main|cell|main|0-3+\n");
        zeroed[sizeof rust_dump] = '\n';
        input = input_of_bytes(zeroed, sizeof zeroed);
        load(input, NULL);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_DAMAGED), 1);
    }
}
END_TEST

static const char parallel_stacks[] =
    "0\n\t[main, a, x (primitive)]\n\t[main, b]\n\t[main, c]\n"
    "1\n\t[main, b]\n2\n\t[main, a]\n\t[main, b]\n5\n\t[main, a]\n";

START_TEST(a_call_tree_has_the_real_stacks)
{
    tra_input *input = input_of_text(parallel_stacks);
    const tra_options *options = OPTIONS("by=stack");
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input, options), "name,depth,total_ns,self_ns"),
        "main,0,7,0 a,1,3,2 x,2,1,1 b,1,3,3 c,1,1,1");
    fail_each_allocation_of_table(tra_input_summarize, input, options);
}
END_TEST

START_TEST(scaled_stacks_share_each_cycle)
{
    const char *path = scratch_path("out.folded");
    ASSERT_OK(tra_input_write_timeline(input_of_text(parallel_stacks), OPTIONS("scaled=1"), path));
    ck_assert_str_eq(read_file(path, NULL), "main;a;x (primitive) 333.333\nmain;b 1833.333\n"
                                            "main;c 333.333\nmain;a 1500.000\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_call_tree_has_the_real_stacks);
    tcase_add_test(tests, scaled_stacks_share_each_cycle);
    tcase_add_test(tests, a_number_before_a_line_of_the_log_is_no_cycle);
    tcase_add_test(tests, reads_the_rust_spelling);
    tcase_add_test(tests, reads_the_python_spelling);
    tcase_add_test(tests, everyday_damage_to_white_space_is_harmless);
    tcase_add_test(tests, other_text_is_not_claimed);
    tcase_add_test(tests, a_time_window_limits_the_stacks);
    tcase_add_test(tests, the_default_length_is_suspect);
    tcase_add_loop_test(tests, faults_are_reported_and_the_rest_is_kept, 0, COUNT_OF(faults));
    tcase_add_test(tests, what_cannot_be_read_is_explained);
    tcase_add_loop_test(tests, a_cut_at_any_byte_invents_nothing, 0, 2);
    tcase_add_test(tests, a_broken_gzip_is_a_cut);
    tcase_add_test(tests, survives_each_failed_allocation);
    tcase_add_test(tests, zeros_in_place_of_cycles_are_reported);
}
