#include "formats/json/fixtures.h"

#include "base/buffer.h"

#include <math.h>

static void free_reader(void *reader)
{
    tra_reader_free(reader);
}

static tra_reader *reader_of(tra_input *input, const tra_options *options)
{
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input, options, &reader));
    return keep(reader, free_reader);
}

static const tra_event *next_of(tra_reader *reader)
{
    const tra_event *event;
    ASSERT_OK(tra_reader_next_event(reader, &event));
    return event;
}

START_TEST(an_event_tells_all_its_fields)
{
    tra_reader *reader = reader_of(
        input_of_json("[{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'main'}},"
                      "{'ph':'X','name':'k','cat':'kernel','pid':1,'tid':2,'ts':1,'dur':2,"
                      "'args':{'detail':'d','correlation':8,'r':0.5,'s':'text','t':true,'j':[1]}},"
                      "{'ph':'C','name':'m','pid':1,'ts':4,'args':{'value':6}}]"),
        NULL);
    const tra_event *event = next_of(reader);
    ck_assert_str_eq(printed("%s %s %s %s %s %s", tra_event_name(event), tra_event_category(event),
                             tra_event_detail(event), tra_event_track(event),
                             tra_event_process(event), tra_event_file(event)),
                     "k kernel d main Process 1 memory");
    ck_assert(tra_event_kind(event) == TRA_KIND_KERNEL && tra_event_flags(event) == 0 &&
              !tra_event_host(event));
    ck_assert(tra_event_start_ns(event) == 1000 && tra_event_end_ns(event) == 3000 &&
              isnan(tra_event_value(event)));
    ck_assert(tra_event_id(event) == 0 && tra_event_track_id(event) == 0 &&
              tra_event_link(event) == 8 && tra_event_device(event) == 1);
    ck_assert(tra_event_depth(event) == TRA_NULL_INT && tra_event_parent_id(event) == TRA_NULL_INT);
    ck_assert_str_eq(tra_event_argument_name(event, 4), "j");
    ck_assert(!tra_event_argument_name(event, 5) && !tra_event_argument_name(event, -1));
    ck_assert(tra_event_argument_type(event, "t") == TRA_TYPE_BOOL &&
              tra_event_argument_type(event, "x") == TRA_TYPE_NULL);
    ck_assert(tra_event_argument_int(event, "t") == 1 &&
              tra_event_argument_int(event, "r") == TRA_NULL_INT);
    ck_assert(tra_event_argument_real(event, "r") == 0.5 &&
              tra_event_argument_real(event, "correlation") == 8);
    ck_assert_str_eq(tra_event_argument_text(event, "j"), "[1]");
    ck_assert(!tra_event_argument_text(event, "r") && isnan(tra_event_argument_real(event, "s")));

    event = next_of(reader);
    ck_assert(tra_event_kind(event) == TRA_KIND_SAMPLE && tra_event_value(event) == 6 &&
              tra_event_end_ns(event) == 4000);
    ck_assert_str_eq(tra_event_name(event), "m");
    ck_assert(!tra_event_detail(event) && tra_event_id(event) == TRA_NULL_INT &&
              tra_event_device(event) == TRA_NULL_INT);
    ck_assert(!next_of(reader) && !next_of(reader));
}
END_TEST

START_TEST(nesting_or_a_track_filter_holds_the_part)
{
    tra_reader *reader = reader_of(input_of_json(CLANG_TRACE),
                                   OPTIONS(_i ? "nesting=1" : "track=cc1", "name=Inst*"));
    const tra_event *event = next_of(reader);
    ck_assert(tra_event_depth(event) == 1 && tra_event_id(event) == 1 &&
              tra_event_parent_id(event) == 0);
    ck_assert_str_eq(tra_event_track(event), "cc1");
    ck_assert_int_eq(tra_event_parent_id(next_of(reader)), 1);
    ck_assert(!next_of(reader));
}
END_TEST

static const char *write_many(const char *name, int count)
{
    tra_buffer text = {0};
    tra_buffer_add_string(&text, "[{'ph':'B','name':'all','ts':0,'args':{'detail':'kept'}},");
    for (int i = 1; i < count; i++)
        tra_buffer_format(&text, "{'ph':'X','name':'s','ts':%d,'dur':1,'args':{'detail':'%d'}},", i,
                          i);
    tra_buffer_format(&text, "{'ph':'E','ts':%d}]", count);
    const char *path = write_text(name, json(tra_buffer_string(&text)));
    tra_buffer_free(&text);
    return path;
}

START_TEST(batches_cover_every_span_once_and_outlive_the_reader)
{
    enum {
        SPANS = 40000
    };
    write_many("a.json", SPANS);
    write_many("b.json", SPANS);
    tra_input *input;
    tra_reader *reader;
    ASSERT_OK(tra_input_new(&input));
    ASSERT_OK(tra_input_add_path(input, scratch_path("")));
    ASSERT_OK(tra_reader_open(input, NULL, &reader));
    tra_input_free(input);
    tra_table *batches[3];
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(tra_reader_next_table(reader, &batches[i]));
        keep_table(batches[i]);
    }
    tra_reader_free(reader);
    ck_assert(!batches[2] &&
              tra_table_row_count(batches[0]) + tra_table_row_count(batches[1]) == 2L * SPANS);
    int64_t last = tra_table_row_count(batches[1]) - 1;
    ck_assert_str_eq(cell_text(batches[0], SPANS - 2, "detail"), "39999");
    ck_assert_str_eq(cell_text(batches[1], last, "detail"), "kept");
    ck_assert(cell_int(batches[1], last, "id") == 2L * SPANS - 1 &&
              cell_int(batches[1], last, "track_id") == 1);
}
END_TEST

START_TEST(a_failed_reader_stays_failed)
{
    tra_input *input = input_of_json("[{'ph':'i','ts':0},{'ph");
    tra_reader *reader = reader_of(input, OPTIONS("strict=1"));
    const tra_event *event;
    ASSERT_FAILS(tra_reader_next_event(reader, &event), TRA_ERROR_DAMAGED, "cut short");
    ASSERT_FAILS(tra_reader_next_event(reader, &event), TRA_ERROR_ARGUMENT, "failed already");
    reader = reader_of(input, NULL);
    ck_assert(next_of(reader) && !next_of(reader));
    tra_table *diagnostics;
    ASSERT_OK(tra_reader_list_diagnostics(reader, &diagnostics));
    ck_assert_str_eq(cells(keep_table(diagnostics), "code,name,severity,path,offset"),
                     "1,truncated,warning,memory,19");
    ASSERT_FAILS(tra_reader_open(input, OPTIONS("table=rows"), &reader), TRA_ERROR_ARGUMENT,
                 "spans, samples, metadata");
}
END_TEST

static tra_error *first_batch(tra_input *input, const tra_options *options, tra_table **table)
{
    tra_reader *reader;
    *table = NULL;
    tra_error *error = tra_reader_open(input, options, &reader);
    if (!error)
        error = tra_reader_next_table(reader, table);
    tra_reader_free(reader);
    return error;
}

START_TEST(metadata_comes_only_from_traces)
{
    write_text("a.json", json("{'name':'package'}"));
    write_text("b.json", json(CLANG_TRACE));
    tra_input *input = input_of_path(scratch_path(""));
    ck_assert_str_eq(cells(table_from(first_batch, input, OPTIONS("table=metadata")), "key"),
                     "beginningOfTime");
    ck_assert_str_eq(cells(table_from(first_batch, input, OPTIONS("top=2")), "detail"),
                     "b.h C:\\a.h");
    fail_each_allocation_of_table(first_batch, input, OPTIONS("nesting=1", "within=Backend"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_event_tells_all_its_fields);
    tcase_add_loop_test(tests, nesting_or_a_track_filter_holds_the_part, 0, 2);
    tcase_add_test(tests, batches_cover_every_span_once_and_outlive_the_reader);
    tcase_add_test(tests, a_failed_reader_stays_failed);
    tcase_add_test(tests, metadata_comes_only_from_traces);
}
