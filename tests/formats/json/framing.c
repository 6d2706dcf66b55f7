/* Spellings of one trace, damage, look-alikes and limits. */
#include "fixtures.h"

#define COLUMNS "track,name,detail,start_ns,end_ns,depth,arguments"

static const char *const scanners[] = SCANNERS;

static const char *pretty(const char *compact)
{
    const char *text = "";
    for (bool in_string = false; *compact; compact++) {
        in_string ^= *compact == '"';
        text = printed(!in_string && strchr("[]{},:", *compact) ? "%s \t%c\r\n" : "%s%c", text,
                       *compact);
    }
    return text;
}

START_TEST(ordinary_variants_read_the_same)
{
    const char *clean = json(CLANG_TRACE), *events = json(CLANG_EVENTS);
    int unclosed = (int)strlen(events) - 1;
    const char *want = spans_in(input_of_text(clean), COLUMNS);
    tra_input *variants[] = {
        input_of_text(printed("\xEF\xBB\xBF%s\n", clean)),
        input_of_path(write_gzip("trace of \xC3\xA9.TXT", clean, strlen(clean))),
        input_of_text(pretty(clean)),
        input_of_text(events),
        input_of_text(printed("%.*s,]", unclosed, events)),
        input_of_text(printed("%.*s,\n", unclosed, events)),
        input_of_text(printed("%.*s", unclosed, events)),
        input_of_text(
            printed("{\"a\":{\"traceEvents\":[1]},\"b\":-1.5,\"traceEvents\":%.*s,],\"c\":null}",
                    unclosed, events)),
        input_of_text(repeated("", " ", 300000, CLANG_TRACE)),
    };
    for (int i = 0; i < COUNT_OF(variants); i++) {
        tra_table *spans =
            table_from(tra_input_list_events, variants[i], OPTIONS(scanners[_i], "strict=1"));
        ck_assert_str_eq(cells(spans, COLUMNS), want);
        ck_assert_str_eq(diagnostic_messages(variants[i]), "");
    }
    ck_assert_str_eq(spans_in(input_of_json("[{'name':'a','dur':'2.5','\\u0074s':'1e1','ph':'X'}]"),
                              "start_ns,end_ns"),
                     "10000,12500");
}
END_TEST

START_TEST(ids_may_have_a_decimal_point)
{
    const char *shape = "[{'ph':'X','cat':'cuda_runtime','name':'launch','pid':9#,'tid':9#,'ts':1,'"
                        "dur':1,'args':{'correlation':11#}},"
                        "{'ph':'X','cat':'kernel','name':'k','pid':3#,'tid':7#,'ts':2,'dur':1,'"
                        "args':{'correlation':11#}}]";
    const char *texts[] = {"", ""};
    for (; *shape; shape++) {
        texts[0] = *shape == '#' ? texts[0] : printed("%s%c", texts[0], *shape);
        texts[1] = *shape == '#' ? printed("%s.0", texts[1]) : printed("%s%c", texts[1], *shape);
    }
    const char *columns = "kind,device,link";
    ck_assert_str_eq(spans_in(input_of_json(texts[1]), columns),
                     spans_in(input_of_json(texts[0]), columns));
    ck_assert_ptr_null(strchr(spans_in(input_of_json(texts[1]), "link"), '-'));
}
END_TEST

#define EVENT "{'ph':'X','name':'ab','ts':10,'dur':123},"
enum {
    HEAD_BYTES = 16,
    EVENT_BYTES = sizeof EVENT - 1,
};

START_TEST(a_cut_at_any_byte_keeps_the_whole_events)
{
    const char *whole = repeated("{'traceEvents':[", EVENT, 4, "],'beginningOfTime':17}");
    const tra_options *lenient = OPTIONS(scanners[_i]), *strict = OPTIONS(scanners[_i], "strict=1");
    for (size_t size = 0; size < strlen(whole); size++) {
        tra_input *input = input_of_bytes(whole, size);
        tra_table *spans;
        if (size < HEAD_BYTES) {
            ASSERT_FAILS(tra_input_list_events(input, lenient, &spans), TRA_ERROR_FORMAT,
                         "memory: ");
            continue;
        }
        size_t events = (size - HEAD_BYTES + 1) / EVENT_BYTES;
        spans = table_from(tra_input_list_events, input, lenient);
        ck_assert_int_eq(tra_table_row_count(spans), events < 4 ? (int64_t)events : 4);
        ck_assert(!events ||
                  cell_int(spans, tra_table_row_count(spans) - 1, "duration_ns") == 123000);
        ck_assert_int_eq(diagnostic_count(input, TRA_DIAGNOSTIC_TRUNCATED), 1);
        ASSERT_FAILS(tra_input_list_events(input, strict, &spans), TRA_ERROR_DAMAGED, "cut short");
    }
}
END_TEST

START_TEST(cut_or_corrupt_gzip_is_reported)
{
    const char *text = repeated("[", EVENT, 50, "]");
    size_t whole;
    char *packed = read_file(write_gzip("t.gz", text, strlen(text)), &whole);
    for (size_t size = 2; size <= whole; size++) {
        if (size == whole)
            packed[whole - 6] ^= 1; /* the checksum */
        tra_input *input = input_of_bytes(packed, size);
        tra_table *spans;
        tra_error *error = keep_error(tra_input_list_events(input, NULL, &spans));
        keep_table(spans);
        ASSERT_CONTAINS(error ? tra_error_message(error) : diagnostic_messages(input),
                        "the gzip data is");
    }
}
END_TEST

START_TEST(gzip_members_are_read_in_turn)
{
    const char *first = json("[" EVENT), *second = json(EVENT "]");
    size_t sizes[2];
    const char *parts[] = {read_file(write_gzip("a", first, strlen(first)), &sizes[0]),
                           read_file(write_gzip("b", second, strlen(second)), &sizes[1])};
    char both[256] = {0};
    memcpy(both, parts[0], sizes[0]);
    memcpy(both + sizes[0], parts[1], sizes[1]);
    tra_input *input = input_of_bytes(both, sizeof both);
    ck_assert_str_eq(spans_in(input, "name"), "ab ab");
    ck_assert_str_eq(diagnostic_messages(input), "");
}
END_TEST

START_TEST(an_empty_trace_is_a_warning)
{
    static const char *const traces[] = {"[]", "[", "{'traceEvents':[]}", "[{}]",
                                         "[{'ph':'M','name':'x'}]"};
    for (int i = 0; i < COUNT_OF(traces); i++) {
        tra_input *input = input_of_json(traces[i]);
        ck_assert_str_eq(spans_in(input, "name"), "");
        ck_assert_str_eq(diagnostic_messages(input), "memory: the trace holds no events\n");
    }
}
END_TEST

START_TEST(other_json_is_refused_with_advice)
{
    const char *const cases[][2] = {
        {"[{'directory':'/','command':'cc'}]", "holds no trace events"},
        {repeated("[", "{'file':'a'},", 1000, "{"), "holds no trace events"},
        {"{'name':'package'}", "no \"traceEvents\""},
        {"{'a':no pe,'b':[]}", "before its first event"},
        {"{'a' 1}", "expected a colon"},
        {"{'a':1,2}", "expected a key"}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        ASSERT_FAILS(tra_input_list_events(input_of_json(cases[i][0]), NULL, &(tra_table *){0}),
                     TRA_ERROR_FORMAT, cases[i][1]);
}
END_TEST

START_TEST(limits_are_named_and_can_be_raised)
{
    tra_table *spans;
    tra_input *deep = input_of_text(
        repeated(repeated("[{'ph':'i','ts':0,'args':{'a':", "[", 1022, ""), "]", 1022, "}}]"));
    ASSERT_FAILS(tra_input_list_events(deep, OPTIONS(scanners[_i]), &spans), TRA_ERROR_LIMIT,
                 "over 1024 deep; raise max-depth");
    ck_assert_int_eq(
        tra_table_row_count(table_from(tra_input_list_events, deep, OPTIONS("max-depth=1025"))), 1);

    /* Long enough to outgrow the buffer, and then the scanner. */
    for (size_t size = 1000; size < 6000000; size *= 70) {
        tra_input *input =
            input_of_text(repeated("[{'ph':'i','ts':0,'name':'", "x", size, "'}," EVENT));
        ASSERT_FAILS(tra_input_list_events(
                         input, OPTIONS(scanners[_i], printed("max-string=%zu", size - 1)), &spans),
                     TRA_ERROR_LIMIT, "raise max-string");
        spans = table_from(tra_input_list_events, input,
                           OPTIONS(scanners[_i], printed("max-string=%zu", size)));
        ck_assert(tra_table_row_count(spans) == 2 && strlen(cell_text(spans, 0, "name")) == size);
    }
}
END_TEST

START_TEST(an_event_has_a_limited_size)
{
    tra_table *spans;
    const char *start = "[{'ph':'C','name':'n','ts':0,'args':{";
    tra_input *most = input_of_text(repeated(start, "'a':1,", 999996, "'a':1}}]"));
    ASSERT_OK(tra_input_summarize(most, OPTIONS(scanners[_i]), &spans));
    keep_table(spans);
    ASSERT_FAILS(tra_input_summarize(input_of_text(repeated(start, "'a':1,", 999997, "'a':1}}]")),
                                     OPTIONS(scanners[_i]), &spans),
                 TRA_ERROR_LIMIT, "over 1000000 fields and arguments");
}
END_TEST

START_TEST(the_limit_on_an_event_follows_that_on_a_string)
{
    const char *piece = repeated("'", "x", 1021, "',");
    tra_input *input = input_of_text(repeated("[{'ph':'i','ts':0,'x':[", piece, 65540, "0]}]"));
    ASSERT_FAILS(tra_input_summarize(input, OPTIONS("max-string=1024"), &(tra_table *){0}),
                 TRA_ERROR_LIMIT, "an event is over 67109888 bytes long; raise max-string");
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("max-string=9000")), "start_ns"),
        "0");
}
END_TEST

/* A step that went on to the event past the limit would fail before giving any. */
START_TEST(a_step_is_bounded_in_bytes)
{
    const char *event =
        repeated("{'ph':'X','ts':0,'dur':1,'args':{'detail':'", "x", 100000, "'}},");
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input_of_text(repeated("[", event, 100, "[[[[[]]]]]]")),
                              OPTIONS("max-depth=4", "threads=1"), &reader));
    const tra_event *next;
    tra_error *error;
    int given = 0;
    while (!(error = tra_reader_next_event(reader, &next)) && next)
        given++;
    tra_reader_free(reader);
    ASSERT_FAILS(error, TRA_ERROR_LIMIT, "max-depth");
    ck_assert_int_gt(given, 50);
}
END_TEST

START_TEST(events_may_straddle_the_buffer_anywhere)
{
    for (size_t shift = 0; shift < 70; shift++) {
        tra_input *input = input_of_text(
            repeated(repeated("[", " ", 128000 + shift, ""),
                     "{'ph':'X','name':'a\\\\\\'b','ts':1e1,'dur':12,'z':[false]},", 200, "]"));
        ck_assert_str_eq(
            cells(table_from(tra_input_summarize, input, OPTIONS(scanners[_i], "strict=1")),
                  "name,count,total_ns"),
            "a\\\"b,200,2400000");
    }
}
END_TEST

START_TEST(outsize_metadata_is_not_kept)
{
    tra_input *input = input_of_text(repeated("{'frames':[", "{'a':[12345678]},", 100000,
                                              "1],'ok':{'k':[1]},'traceEvents':[]}"));
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("table=metadata")), "key,value"),
        "frames,(over 1 MiB, not kept) ok,{\"k\":[1]}");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ordinary_variants_read_the_same, 0, COUNT_OF(scanners));
    tcase_add_loop_test(tests, a_cut_at_any_byte_keeps_the_whole_events, 0, COUNT_OF(scanners));
    tcase_add_test(tests, ids_may_have_a_decimal_point);
    tcase_add_test(tests, cut_or_corrupt_gzip_is_reported);
    tcase_add_test(tests, gzip_members_are_read_in_turn);
    tcase_add_test(tests, an_empty_trace_is_a_warning);
    tcase_add_test(tests, other_json_is_refused_with_advice);
    tcase_add_loop_test(tests, limits_are_named_and_can_be_raised, 0, COUNT_OF(scanners));
    tcase_add_loop_test(tests, an_event_has_a_limited_size, 0, COUNT_OF(scanners));
    tcase_add_test(tests, the_limit_on_an_event_follows_that_on_a_string);

    tcase_add_test(tests, a_step_is_bounded_in_bytes);
    tcase_add_loop_test(tests, events_may_straddle_the_buffer_anywhere, 0, COUNT_OF(scanners));
    tcase_add_test(tests, outsize_metadata_is_not_kept);
}
