/* Invalid JSON costs no more than the event that holds it, and adds none. */
#include "fixtures.h"
#include "support/random.h"

#define PICK(seed, choices) ((choices)[random_below(seed, COUNT_OF(choices))])
#define GOOD(name) "{'ph':'X','name':'" name "','ts':1,'dur':2}"
#define FAKE GOOD("fake")

static const char *const scanners[] = SCANNERS;

/* As input_of_json(), with ~ for a zero byte. */
static tra_input *input_with_zeros(const char *text)
{
    char *bytes = json(text);
    size_t size = strlen(bytes);
    for (char *zero = bytes; (zero = strchr(zero, '~'));)
        *zero++ = 0;
    return input_of_bytes(bytes, size);
}

static const char *read_cells(tra_input *input, const char *option, const char *columns)
{
    return cells(table_from(tra_input_list_events, input, OPTIONS(option)), columns);
}

static void assert_faults(const tra_input *input, int64_t mended, int64_t skipped, int64_t cut)
{
    ck_assert_msg(diagnostic_count(input, TRA_DIAGNOSTIC_MENDED) == mended &&
                      diagnostic_count(input, TRA_DIAGNOSTIC_DAMAGED) == skipped &&
                      diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED) == cut,
                  "%s", diagnostic_messages(input));
}

START_TEST(names_are_mended)
{
    static const char *const names[][2] = {
        {"pkg\\model\\layers.py(9): f", NULL},
        {"C:\\new\\table\\x.py", NULL},
        {"C:\\users\\u12", NULL},
        {"\\\\server\\share", NULL},
        {"C:\\dir\\", NULL},
        {"C:\\new\\", NULL},
        {"x = 1\n\t\x01y", NULL},
        {"a\\x \\'b\\'", "a\\x \"b\""},
        {"\\u0041\\t\n", "A\t\n"},
    };
    static const char *const events[] = {"{'ph':'X','name':'%s', 'ts':1,'dur':2}",
                                         "{'ph':'X','ts':1,'dur':2,'name':'%s'}"};
    for (int i = 0; i < COUNT_OF(names) * 2; i++) {
        const char *const *name = names[i / 2], *shape = events[i % 2], *gap = strstr(shape, "%s");
        tra_input *input = input_of_json(
            printed("[%.*s%s%s," GOOD("z") "]", (int)(gap - shape), shape, name[0], gap + 2));
        ck_assert_str_eq(read_cells(input, scanners[_i], "name"),
                         printed("%s z", name[1] ? name[1] : name[0]));
        assert_faults(input, 1, 0, 0);
    }
    tra_input *valid = input_of_json("[" GOOD("C:\\new\\table") "]");
    ck_assert_str_eq(read_cells(valid, "strict=1", "name"), "C:\new\table");
    ck_assert_str_eq(spans_in(input_of_json("[{'ph':'i','ts':1,'name':'C:\\dir\\'}]"), "name"),
                     "C:\\dir\\");
}
END_TEST

START_TEST(bare_words_become_strings)
{
    tra_input *input = input_of_json(
        "[{'ph':'i','ts':1,'args':{'a':inf,'b': -inf ,'c':[NaN,1.5e3,true],'d':N/A,'e':,'f':1,}}]");
    ck_assert_str_eq(
        read_cells(input, scanners[_i], "arguments"),
        json("{'a':'inf','b':'-inf','c':['NaN',1.5e3,true],'d':'N/A','e':null,'f':1}"));
    ck_assert_str_eq(diagnostic_messages(input),
                     "memory: byte 1: mended invalid JSON (a word without quotes)\n");
}
END_TEST

START_TEST(a_time_that_is_a_word_is_not_believed)
{
    tra_input *input =
        input_of_json("[{'ph':'X','ts':NaN,'dur':1},{'ph':'X','ts':1,'dur':inf}," GOOD("z") "]");
    ck_assert_str_eq(spans_in(input, "name"), "z");
    ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_BAD_EVENT), 2);
}
END_TEST

START_TEST(commas_between_events_lose_nothing)
{
    tra_input *input = input_of_json("[" GOOD("a") GOOD("b") "\n" GOOD("c") ",," GOOD("d") "]");
    ck_assert_str_eq(read_cells(input, scanners[_i], "name"), "a b c d");
    assert_faults(input, 3, 0, 0);
}
END_TEST

/* Each is skipped whole, as one fault. */
static const char *const broken_events[] = {
    GOOD("a'b"),
    GOOD("say 'hi'"),
    GOOD("{'dev': 'cpu'}(3): run"),
    GOOD("x}," FAKE),
    GOOD("x}," FAKE "," FAKE ",{"),
    GOOD("x},\n" FAKE ",\n" FAKE "\n"),
    GOOD("'n':1}," FAKE " y"),
    GOOD("[" FAKE "," FAKE "]"),
    GOOD("{'traceEvents':[" FAKE "," FAKE "]}"),
    "{'ph':'X','name':'a'b','ts':1,'args':{'s':'},{\\'ph\\':\\'i\\',\\'ts\\':1},{'}}",
    "{'ph':'X','name':'a'b','ts':1,'args':{'list':[" FAKE "," FAKE "],'one':" FAKE ",'n':1}}",
    "{'ph':'X' 'name':'a','ts':1,'dur':2}",
    "{'ph':'X','name' 'a','ts':1,'dur':2}",
    "{'ph':'X','name':'a','ts':1,'dur':2,'args':{'k':[1]}",
    "{'ph':'X','name':'a','ts':1,'dur':2,'args':{'k':[1}}",
    "'ph':'X','name':'a','ts':1,'dur':2,'args':{'k':1}}",
    "{'ph':'X','name':'a,'ts':1,'dur':2}",
    "{'ph':'X','name':'a~~~~~~~~b','ts':1,'dur':2}",
    "~~~~~~~~",
    "\x7F\xFF garbage",
    "]",
};

START_TEST(a_broken_event_is_skipped_wherever_it_stands)
{
    static const char *const layouts[][3] = {
        {"[ ", ",", "]"}, {"{'a':1,'traceEvents':[\n  ", ",\n  ", "\n],'b':{'c':[1]}}\n"}};
    for (int i = 0; i < COUNT_OF(broken_events) * 6; i++) {
        const char *const *layout = layouts[i % 2], *broken = broken_events[i / 6];
        int place = i % 3;
        if (*broken == ']' && place == 2)
            continue; /* that only ends the array early */
        const char *order[] = {GOOD("a"), GOOD("b"), GOOD("b")};
        order[1] = order[place == 0 ? 0 : 1];
        order[place] = broken;
        const char *text = printed("%s%s%s%s%s%s%s", layout[0], order[0], layout[1], order[1],
                                   layout[1], order[2], layout[2]);
        tra_input *input = input_with_zeros(text);
        const char *names = read_cells(input, scanners[_i], "name");
        ck_assert_msg(strcmp(names, "a b") == 0, "%s gives %s", text, names);
        ck_assert_msg(diagnostic_count(input, TRA_DIAGNOSTIC_DAMAGED) == 1, "%s: %s", text,
                      diagnostic_messages(input));
        assert_faults(input, 0, 1, 0);

        tra_error *error =
            keep_error(tra_input_list_events(input, OPTIONS("strict=1"), &(tra_table *){0}));
        int64_t first = strstr(text + 1, broken) - text;
        ck_assert_int_eq(tra_error_code(error), TRA_ERROR_DAMAGED);
        ck_assert_str_eq(tra_error_path(error), "memory");
        ck_assert_int_ge(tra_error_offset(error), first);
        ck_assert_int_le(tra_error_offset(error),
                         first + (int64_t)(strlen(broken) + strlen(layout[2]) + 4));
    }
}
END_TEST

START_TEST(events_in_doubt_are_skipped)
{
    static const char *const names[] = {"x}," FAKE ",{'ph':'X','na",
                                        "[" FAKE "," FAKE ",{'ph':'X','na", FAKE FAKE " x",
                                        "x}," FAKE "],'k':'v"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        tra_input *input = input_of_json(
            printed("{'traceEvents':[" GOOD("a") "," GOOD("%s") "," GOOD("b") "]}", names[i]));
        ck_assert_str_eq(spans_in(input, "name"), "a b");
    }
    ck_assert_str_eq(spans_in(input_of_text(repeated("[{'name':'x}", "," FAKE, 1000,
                                                     "','ph':'i'}," GOOD("b") "]")),
                              "name"),
                     "b");
}
END_TEST

START_TEST(an_event_may_break_off_or_resume_in_an_array)
{
    static const char *const faults[] = {"{'ph':'X','args':{'k':[1",
                                         "{'ph':'X','args':{'k':[[1,2],[", "2]],'s':1}}"};
    for (int i = 0; i < COUNT_OF(faults) * 4; i++) {
        size_t events = i & 2 ? 10000 : 2;
        const char *start =
            printed("%s[" GOOD("a") ",%s", i & 1 ? "{'traceEvents':" : "", faults[i / 4]);
        tra_input *input =
            input_of_text(repeated(start, "," GOOD("a"), events, i & 1 ? "],'b':1}" : "]"));
        ck_assert_str_eq(
            cells(table_from(tra_input_summarize, input, OPTIONS(scanners[_i])), "count"),
            printed("%zu", events + 1));
        ck_assert_int_ge(diagnostic_count(input, TRA_DIAGNOSTIC_DAMAGED), 1);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED), 0);
    }
    tra_input *cut =
        input_of_json("{'traceEvents':[" GOOD("a") ",{'ph':'X','args':{'k':[" FAKE "," FAKE ",{'p");
    ck_assert_str_eq(spans_in(cut, "name"), "a");
    assert_faults(cut, 0, 0, 1);
}
END_TEST

START_TEST(events_between_two_faults_are_kept)
{
    static const char *const faults[] = {"{'ph':'X','args':{'k':[1}}", "{'ph':'X','na\x02[\x9F'{",
                                         "\x03\xF0 1,'dur':2}", "{'ph':'X','name':'a~~~~"};
    for (int i = 0; i < COUNT_OF(faults) * COUNT_OF(faults); i++) {
        const char *first = printed("[" GOOD("a") ",%s", faults[i / COUNT_OF(faults)]);
        const char *second = printed(",%s," GOOD("a") "]", faults[i % COUNT_OF(faults)]);
        tra_input *input = input_with_zeros(repeated(first, "," GOOD("a"), 20, second));
        ck_assert_str_eq(cells(table_from(tra_input_summarize, input, NULL), "name,count"), "a,22");
        assert_faults(input, 0, 2, 0);
    }
}
END_TEST

START_TEST(members_of_the_root_are_mended_or_skipped)
{
    static const struct {
        const char *member, *metadata;
        int64_t mended;
    } cases[] = {
        {"'traceName':'C:\\tmp\\x.json'", "traceName,C:\\tmp\\x.json rank,3", 1},
        {"'traceName':'C:\\dir\\'", "traceName,C:\\dir\\ rank,3", 1},
        {"'info':{'x':NaN}", "info,{\"x\":\"NaN\"} rank,3", 1},
        {"'traceName':'a'b'", "rank,3", 0},
        {"'traceName':'say 'hi' now'", "rank,3", 0},
        {"'info':{'x':'a'b','y':1,'z':{'w':2}}", "rank,3", 0},
        {"'cmd':'{'traceEvents':[" FAKE "]} x'", "rank,3", 0},
        {"'a' 1", "rank,3", 0},
        {"'a':'b~~~~c'", "rank,3", 0},
    };
    for (int i = 0; i < COUNT_OF(cases) * 2; i++) {
        const char *events = "'traceEvents':[" GOOD("a") "]", *member = cases[i / 2].member;
        tra_input *input = input_with_zeros(i % 2 ? printed("{%s,%s,'rank':3}", events, member)
                                                  : printed("{%s,'rank':3,%s}", member, events));
        ck_assert_str_eq(read_cells(input, "table=metadata", "key,value"), cases[i / 2].metadata);
        ck_assert_str_eq(read_cells(input, scanners[_i], "name"), "a");
        assert_faults(input, cases[i / 2].mended, 1 - cases[i / 2].mended, 0);
    }
    tra_input *last = input_of_json("{'traceEvents':[" GOOD("a") "],'traceName':'a'b'}");
    ck_assert_str_eq(spans_in(last, "name"), "a");
    assert_faults(last, 0, 1, 0);
    tra_input *large = input_of_text(repeated("{'frames':[", "'0123456789abcdef',", 300000,
                                              "'a'b'],'traceEvents':[" GOOD("a") "]}"));
    ck_assert_str_eq(spans_in(large, "name"), "a");
    assert_faults(large, 0, 1, 0);
}
END_TEST

START_TEST(a_damaged_file_that_is_cut_says_both)
{
    const char *head = "{'traceEvents':[" GOOD("a'b") "," GOOD("a") ",";
    const char *whole = json(printed("%s" GOOD("q\\'},{\\'ph\\':\\'i\\',\\'ts\\':1}]}"), head));
    for (size_t size = strlen(head); size < strlen(whole); size++) {
        tra_input *input = input_of_bytes(whole, size);
        ck_assert_str_eq(read_cells(input, scanners[_i], "name"), "a");
        assert_faults(input, 0, 1, 1);
    }
}
END_TEST

/* The buffer holds 128 KiB. */
START_TEST(damage_may_straddle_the_buffer_anywhere)
{
    const char *events = GOOD("C:\\dir\\") ",\n " GOOD("c'}") ",\n " GOOD("a") ",\n " GOOD(
        "a'b") ",\n " GOOD("b") "]}";
    for (size_t back = 0; back < strlen(events); back++) {
        const char *start = "{'traceEvents':[";
        tra_input *input =
            input_of_text(repeated(start, "\n", 131072 - strlen(start) - back, events));
        const char *names = read_cells(input, scanners[_i], "name");
        ck_assert_str_eq(names, "C:\\dir\\ a b");
        assert_faults(input, 1, 2, 0);
    }
}
END_TEST

/* Whether the events that are read are exactly those that were not broken. */
static void check_random_file(uint64_t *seed, int events, int one_in)
{
    static const char *const separators[] = {",", ", ", ",\n", ",\r\n\t"};
    static const char *const shapes[] = {"{'ph':'X','name':'%s','ts':%d,'dur':1}",
                                         "{\n    'name': '%s', 'ph': 'X',\n    'ts': %d, 'dur': 1, "
                                         "'args': {\n      'dims': [[1], []]\n    }\n  }"};
    static const char *const names[] = {"f",       "g[0)", "}",
                                        "C:\\x\\", "a\nb", "},{\\'ph\\':\\'i\\',\\'ts\\':1},{"};
    const char *separator = PICK(seed, separators);
    bool is_bare = random_below(seed, 2), is_indented = random_below(seed, 2);
    int only = (int)random_below(seed, events);
    tra_buffer text = {0}, wanted = {0};
    tra_buffer_add_string(&text, is_bare ? "[ " : "{'traceEvents': [");
    for (int i = 0; i < events; i++) {
        tra_buffer_add_string(&text, i ? separator : separator + 1);
        if (one_in ? i && random_below(seed, one_in) == 0 : i == only) {
            /* Among many faults, only those that PyTorch writes: the rest can leave doubt. */
            tra_buffer_add_string(
                &text, broken_events[random_below(seed, one_in ? 3 : COUNT_OF(broken_events) - 1)]);
            continue;
        }
        const char *shape = shapes[is_indented], *name = strstr(shape, "%s"),
                   *time = strstr(shape, "%d");
        tra_buffer_format(&text, "%.*s%s%.*s%d%s", (int)(name - shape), shape, PICK(seed, names),
                          (int)(time - name - 2), name + 2, 10 + i, time + 2);
        tra_buffer_format(&wanted, " %d000", 10 + i);
    }
    tra_buffer_add_string(&text, is_bare ? "\n]" : "\n], 'traceName': 'C:\\x.json'}");
    const char *got =
        read_cells(input_with_zeros(tra_buffer_string(&text)), PICK(seed, scanners), "start_ns");
    ck_assert_msg(strcmp(got, tra_buffer_string(&wanted) + 1) == 0, "%.2000s gives %.500s",
                  text.data, got);
    tra_buffer_free(&text);
    tra_buffer_free(&wanted);
}

START_TEST(one_broken_event_among_many_loses_no_other)
{
    uint64_t seed = 5;
    for (int round = 0; round < 1500; round++)
        check_random_file(&seed, round % 300 ? 2 + (int)random_below(&seed, 20) : 8000, 0);
}
END_TEST

START_TEST(many_unescaped_quotes_lose_no_other_event)
{
    uint64_t seed = 6;
    for (int round = 0; round < 500; round++)
        check_random_file(&seed, round % 250 ? 20 : 8000, 2 + round % 5);
}
END_TEST

/* Work that grew with the buffer or the file for each fault would not end in the time allowed. */
START_TEST(every_event_may_be_invalid)
{
    static const struct {
        const char *event;
        int64_t mended, skipped;
    } cases[] = {
        {GOOD("a'b") ",", 0, 50000}, {GOOD("C:\\x\\") ",", 50000, 0}, {GOOD("a") "\n", 50000, 0}};
    tra_input *input = input_of_text(repeated("[", cases[_i].event, 50000, GOOD("z") "]"));
    ck_assert_int_eq(tra_table_row_count(table_from(tra_input_list_events, input, NULL)),
                     cases[_i].mended + 1);
    assert_faults(input, cases[_i].mended, cases[_i].skipped, 0);
}
END_TEST

START_TEST(limits_hold_for_mended_events)
{
    tra_table *spans;
    ASSERT_FAILS(tra_input_list_events(input_of_text(repeated("[{'a':inf,'b':'", "x", 5000, "'}]")),
                                       OPTIONS("max-string=4999"), &spans),
                 TRA_ERROR_LIMIT, "raise max-string");
    ASSERT_FAILS(tra_input_list_events(input_of_json("[{'a':inf,'b':[[[[]]]]}]"),
                                       OPTIONS("max-depth=5"), &spans),
                 TRA_ERROR_LIMIT, "raise max-depth");
}
END_TEST

START_TEST(recovery_survives_a_lack_of_memory)
{
    fail_each_allocation_of_table(
        tra_input_list_events,
        input_of_json("{'n':'\\x','traceEvents':[" GOOD("a\\x") "," GOOD("a'b") "," GOOD("c") "]}"),
        OPTIONS("threads=1"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, names_are_mended, 0, COUNT_OF(scanners));
    tcase_add_loop_test(tests, bare_words_become_strings, 0, COUNT_OF(scanners));
    tcase_add_test(tests, a_time_that_is_a_word_is_not_believed);
    tcase_add_loop_test(tests, commas_between_events_lose_nothing, 0, COUNT_OF(scanners));
    tcase_add_loop_test(tests, a_broken_event_is_skipped_wherever_it_stands, 0, COUNT_OF(scanners));
    tcase_add_test(tests, events_in_doubt_are_skipped);
    tcase_add_loop_test(tests, an_event_may_break_off_or_resume_in_an_array, 0, COUNT_OF(scanners));
    tcase_add_test(tests, events_between_two_faults_are_kept);
    tcase_add_loop_test(tests, members_of_the_root_are_mended_or_skipped, 0, COUNT_OF(scanners));
    tcase_add_loop_test(tests, a_damaged_file_that_is_cut_says_both, 0, COUNT_OF(scanners));
    tcase_add_loop_test(tests, damage_may_straddle_the_buffer_anywhere, 0, COUNT_OF(scanners));
    tcase_add_test(tests, one_broken_event_among_many_loses_no_other);
    tcase_add_test(tests, many_unescaped_quotes_lose_no_other_event);
    tcase_add_loop_test(tests, every_event_may_be_invalid, 0, 3);
    tcase_add_test(tests, limits_hold_for_mended_events);
    tcase_add_test(tests, recovery_survives_a_lack_of_memory);
}
