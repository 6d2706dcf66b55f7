#include "support/random.h"
#include "support/support.h"

#include "base/escape.h"
#include "table/table.h"

#include <errno.h>

#define REPLACEMENT "\xEF\xBF\xBD"

enum {
    NUMBER,
    REAL,
    TEXT
};

static const tra_column_spec columns[] = {{"number", TRA_AS_NUMBER, TRA_SHOWN},
                                          {"real", TRA_AS_REAL, TRA_SHOWN},
                                          {"text", TRA_AS_TEXT, TRA_HIDDEN}};

static void put_row(tra_table *table, int64_t number, double real, const char *text)
{
    tra_table_put_int(table, number);
    tra_table_put_real(table, real);
    tra_table_put_string(table, text);
}

static tra_table *small_table(void)
{
    tra_table *table = TRA_TABLE_OF(columns);
    tra_pool_add(&table->columns[TEXT].texts, TRA_TEXT("unused"));
    put_row(table, INT64_MAX, 0.5, "a\xFF");
    put_row(table, TRA_NULL_INT, -1, "");
    put_row(table, -7, NAN, NULL);
    put_row(table, 0, 2, "a\xFE");
    put_row(table, 1, 3, "b\xFF");
    put_row(table, 2, 4, "b" REPLACEMENT);
    return table;
}

static bool is_valid(const struct ArrowArray *array, int64_t row)
{
    const uint8_t *bits = array->buffers[0];
    return !bits || (bits[row / 8] >> row % 8 & 1);
}

static tra_text value_at(const struct ArrowArray *values, int64_t index)
{
    const int64_t *offsets = values->buffers[1];
    return (tra_text){(const char *)values->buffers[2] + offsets[index],
                      (size_t)(offsets[index + 1] - offsets[index])};
}

static tra_text text_at(const struct ArrowArray *array, int64_t row)
{
    const int32_t *indexes = array->buffers[1];
    return is_valid(array, row) ? value_at(array->dictionary, indexes[row]) : TRA_NO_TEXT;
}

/* Each cell followed by a bar; a null is "-". */
static const char *texts_of(const struct ArrowArray *array)
{
    const char *all = "";
    for (int64_t row = 0; row < array->length; row++) {
        tra_text text = is_valid(array, row) ? text_at(array, row) : TRA_TEXT("-");
        all = printed("%s%.*s|", all, (int)text.size, text.data);
    }
    return all;
}

static void check_small_texts(const struct ArrowArray *texts)
{
    ck_assert_str_eq(texts_of(texts),
                     "a" REPLACEMENT "||-|a" REPLACEMENT "|b" REPLACEMENT "|b" REPLACEMENT "|");
    ck_assert_int_eq(texts->null_count, 1);
    ck_assert_int_eq(texts->dictionary->length, 3);
}

static struct ArrowArray next_batch(struct ArrowArrayStream *stream)
{
    struct ArrowArray batch;
    int status = stream->get_next(stream, &batch);
    ck_assert_msg(status == 0, "%s", stream->get_last_error(stream));
    return batch;
}

START_TEST(the_schema_names_and_types_each_column)
{
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    ASSERT_OK(tra_table_export_arrow(keep_table(small_table()), &stream));
    ck_assert_int_eq(stream.get_schema(&stream, &schema), 0);
    stream.release(&stream);
    ck_assert(!stream.release);
    ck_assert_str_eq(schema.format, "+s");
    ck_assert_int_eq(schema.n_children, 3);
    for (int i = 0; i < 3; i++) {
        ck_assert_str_eq(schema.children[i]->name, columns[i].name);
        ck_assert_str_eq(schema.children[i]->format, ((const char *[]){"l", "g", "i"})[i]);
        ck_assert_int_eq(schema.children[i]->flags, ARROW_FLAG_NULLABLE);
    }
    struct ArrowSchema moved = *schema.children[TEXT];
    schema.children[TEXT]->release = NULL;
    schema.release(&schema);
    ck_assert(!schema.release);
    ck_assert_str_eq(moved.dictionary->format, "U");
    moved.release(&moved);
}
END_TEST

START_TEST(numbers_are_shared_and_outlive_everything)
{
    tra_table *table = small_table();
    const void *cells = table->columns[NUMBER].cells;
    struct ArrowArrayStream stream;
    ASSERT_OK(tra_table_export_arrow(table, &stream));
    tra_table_free(table);
    struct ArrowArray batch = next_batch(&stream);
    ck_assert(!next_batch(&stream).release);
    ck_assert(!next_batch(&stream).release);
    ck_assert_ptr_null(stream.get_last_error(&stream));
    stream.release(&stream);

    ck_assert_int_eq(batch.length, 6);
    check_small_texts(batch.children[TEXT]);
    const struct ArrowArray *reals = batch.children[REAL];
    ck_assert(reals->null_count == 1 && !is_valid(reals, 2) && is_valid(reals, 3));
    ck_assert_double_eq(((const double *)reals->buffers[1])[0], 0.5);

    struct ArrowArray numbers = *batch.children[NUMBER];
    batch.children[NUMBER]->release = NULL;
    batch.release(&batch);
    ck_assert_ptr_eq(numbers.buffers[1], cells);
    ck_assert_int_eq(((const int64_t *)numbers.buffers[1])[0], INT64_MAX);
    ck_assert(numbers.null_count == 1 && !is_valid(&numbers, 1) && is_valid(&numbers, 2));
    numbers.release(&numbers);
}
END_TEST

START_TEST(an_empty_table_has_no_batch)
{
    tra_table *table = keep_table(TRA_TABLE_OF(columns));
    struct ArrowArrayStream stream;
    ASSERT_OK(tra_table_export_arrow(table, &stream));
    ck_assert(!next_batch(&stream).release);
    stream.release(&stream);
}
END_TEST

static size_t count_wrong_texts(const tra_column *column, const struct ArrowArray *array)
{
    size_t wrong = 0;
    int64_t nulls = 0;
    tra_pool distinct = {0};
    tra_buffer expected = {0};
    for (int64_t row = 0; row < array->length; row++) {
        tra_text cell = tra_column_text(column, (size_t)row), exported = text_at(array, row);
        expected.size = 0;
        tra_escape_utf8(&expected, cell);
        nulls += !cell.data;
        wrong += tra_text_compare(exported, cell.data ? tra_buffer_text(&expected) : cell) != 0;
        tra_pool_add(&distinct, exported);
    }
    wrong += nulls != array->null_count;
    wrong += tra_pool_count(&distinct) != array->dictionary->length;
    tra_pool_free(&distinct);
    tra_buffer_free(&expected);
    return wrong;
}

START_TEST(random_text_comes_out_repaired_and_distinct)
{
    static const tra_text pieces[] = {{"a", 1},    {"\0", 1},   {"\xFF", 1},
                                      {"\xC3", 1}, {"\xA9", 1}, {REPLACEMENT, 3}};
    uint64_t seed = (uint64_t)_i;
    tra_table *table = keep_table(tra_table_new(&columns[TEXT], 1));
    tra_buffer text = {0};
    for (int64_t rows = random_below(&seed, 200); rows > 0; rows--) {
        text.size = 0;
        for (int64_t size = random_below(&seed, 4); size > 0; size--)
            tra_buffer_add_text(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        int64_t use = random_below(&seed, 5);
        if (use == 0)
            tra_pool_add(&table->columns[0].texts, tra_buffer_text(&text));
        else
            tra_table_put_text(table, use == 1 ? TRA_NO_TEXT : tra_buffer_text(&text));
    }
    tra_buffer_free(&text);
    tra_table_put_text(table, TRA_NO_TEXT);
    struct ArrowArrayStream stream;
    ASSERT_OK(tra_table_export_arrow(table, &stream));
    struct ArrowArray batch = next_batch(&stream);
    ck_assert_uint_eq(count_wrong_texts(&table->columns[0], batch.children[0]), 0);
    batch.release(&batch);
    stream.release(&stream);
}
END_TEST

static tra_input *input_of_spans(int64_t count)
{
    tra_trace *trace;
    int32_t track;
    ASSERT_OK(tra_trace_new("spans", &trace));
    keep_trace(trace);
    ASSERT_OK(tra_trace_add_track(trace, TRA_TRACK_STACK, "main", NULL, NULL, 0, &track));
    tra_error *error = NULL;
    for (int64_t i = 0; !error && i < count; i++)
        error = tra_trace_add_span(trace, track, TRA_KIND_REGION, "f", NULL, NULL, i, i + 1, 0, 0);
    ASSERT_OK(error);
    return input_of_trace(trace);
}

static tra_reader *open_reader(tra_input *input, const tra_options *options)
{
    tra_reader *reader;
    ASSERT_OK(tra_reader_open(input, options, &reader));
    return reader;
}

typedef struct calls {
    int batches, ends;
    int32_t answer;
} calls;

static int32_t count_call(void *context, int32_t at_end)
{
    calls *seen = context;
    ++*(at_end ? &seen->ends : &seen->batches);
    return seen->answer;
}

static int64_t field_of(struct ArrowArrayStream *stream, const char *name)
{
    struct ArrowSchema schema;
    ck_assert_int_eq(stream->get_schema(stream, &schema), 0);
    int64_t found = schema.n_children - 1;
    while (found >= 0 && strcmp(schema.children[found]->name, name) != 0)
        found--;
    schema.release(&schema);
    return found;
}

START_TEST(a_stream_gives_every_row_of_a_freed_reader)
{
    const int64_t count = 200000;
    tra_reader *reader = open_reader(input_of_spans(count), NULL);
    struct ArrowArrayStream stream;
    calls seen = {0};
    ASSERT_OK(tra_reader_export_arrow(reader, count_call, &seen, &stream));
    tra_reader_free(reader);
    int64_t start = field_of(&stream, "start_ns"), sum = 0;
    int batches = 0;
    for (struct ArrowArray batch; (batch = next_batch(&stream)).release; batches++) {
        for (int64_t row = 0; row < batch.length; row++)
            sum += ((const int64_t *)batch.children[start]->buffers[1])[row];
        batch.release(&batch);
    }
    ck_assert(!next_batch(&stream).release);
    stream.release(&stream);
    ck_assert_int_eq(sum, count * (count - 1) / 2);
    ck_assert_int_gt(batches, 1);
    ck_assert(seen.batches == batches && seen.ends == 1);
}
END_TEST

START_TEST(a_reader_has_one_stream_at_a_time)
{
    tra_reader *reader = open_reader(input_of_spans(1), OPTIONS("table=samples"));
    struct ArrowArrayStream stream, second;
    ck_assert_int_eq(tra_reader_is_exported(reader), 0);
    ASSERT_OK(tra_reader_export_arrow(reader, NULL, NULL, &stream));
    ck_assert_int_eq(tra_reader_is_exported(reader), 1);
    ASSERT_FAILS(tra_reader_export_arrow(reader, NULL, NULL, &second), TRA_ERROR_ARGUMENT,
                 "exported already");
    ck_assert(!second.release);
    ck_assert_int_ge(field_of(&stream, "metric"), 0);
    stream.release(&stream);
    ck_assert_int_eq(tra_reader_is_exported(reader), 0);
    tra_reader_free(reader);
}
END_TEST

START_TEST(a_cancelled_stream_leaves_the_reader_alone)
{
    tra_reader *reader = open_reader(input_of_spans(3), NULL);
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    tra_table *rest;
    calls seen = {0};
    ASSERT_OK(tra_reader_export_arrow(reader, count_call, &seen, &stream));
    tra_reader_cancel_export(reader);
    ck_assert_int_eq(stream.get_next(&stream, &batch), ECANCELED);
    ck_assert_int_eq(seen.batches + seen.ends, 0);
    ASSERT_OK(tra_reader_next_table(reader, &rest));
    ck_assert_int_eq(tra_table_row_count(keep_table(rest)), 3);
    tra_reader_free(reader);
    stream.release(&stream);
}
END_TEST

static void check_failure(tra_reader *reader, calls *seen, int number, const char *fragment)
{
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    ASSERT_OK(tra_reader_export_arrow(reader, count_call, seen, &stream));
    tra_reader_free(reader);
    for (int attempt = 0; attempt < 2; attempt++) {
        ck_assert_int_eq(stream.get_next(&stream, &batch), number);
        ck_assert(!batch.release);
        ASSERT_CONTAINS(stream.get_last_error(&stream), fragment);
    }
    ck_assert_int_eq(seen->batches + seen->ends, 1);
    stream.release(&stream);
}

START_TEST(failures_reach_the_consumer_and_last)
{
    check_failure(open_reader(input_of_spans(1), NULL), &(calls){.answer = 1}, ECANCELED,
                  "cancelled");
    const char *path = write_text("cut.json", "{\"traceEvents\":[{\"ph\":\"X\",\"ts\":1,\"du");
    check_failure(open_reader(input_of_path(path), OPTIONS("strict=1")), &(calls){0}, EINVAL,
                  "cut.json");
    tra_reader *reader = open_reader(input_of_path(path), NULL);
    ck_assert_int_eq(remove(path), 0);
    check_failure(reader, &(calls){0}, ENOENT, "cut.json");
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    tra_table *table = keep_table(small_table());
    struct ArrowArrayStream stream;
    void *capsule;
    ASSERT_FAILS(tra_table_export_arrow(NULL, &stream), TRA_ERROR_ARGUMENT, "table");
    ASSERT_FAILS(tra_table_export_arrow(table, NULL), TRA_ERROR_ARGUMENT, "stream");
    ASSERT_FAILS(tra_reader_export_arrow(NULL, NULL, NULL, &stream), TRA_ERROR_ARGUMENT, "reader");
    ck_assert(!stream.release);
    tra_reader_cancel_export(NULL);
    ck_assert_int_eq(tra_reader_is_exported(NULL), 0);

    ASSERT_FAILS(tra_arrow_make_capsule(NULL, &capsule), TRA_ERROR_ARGUMENT, "stream");
    ASSERT_OK(tra_table_export_arrow(table, &stream));
    ASSERT_FAILS(tra_arrow_make_capsule(&stream, &capsule), TRA_ERROR_UNSUPPORTED, "Python");
    ck_assert(!stream.release && !capsule);
    ck_assert_uint_eq(table->references, 1);
}
END_TEST

static tra_error *drain(struct ArrowArrayStream *stream, int64_t rows)
{
    struct ArrowSchema schema;
    struct ArrowArray batch;
    int status = stream->get_schema(stream, &schema);
    if (status == 0)
        schema.release(&schema);
    while (status == 0 && (status = stream->get_next(stream, &batch)) == 0 && batch.release) {
        rows -= batch.length;
        if (batch.n_children == COUNT_OF(columns))
            rows += batch.children[TEXT]->dictionary->length != 3;
        batch.release(&batch);
    }
    allow_allocations();
    ck_assert(status == 0 ? rows == 0 : status == ENOMEM && stream->get_last_error(stream));
    stream->release(stream);
    return status ? tra_error_memory() : NULL;
}

static tra_error *export_a_table(void *table)
{
    struct ArrowArrayStream stream;
    TRA_TRY(tra_table_export_arrow(table, &stream));
    return drain(&stream, 6);
}

static tra_error *export_a_reader(void *input)
{
    tra_reader *reader;
    struct ArrowArrayStream stream;
    TRA_TRY(tra_reader_open(input, NULL, &reader));
    tra_error *error = tra_reader_export_arrow(reader, NULL, NULL, &stream);
    tra_reader_free(reader);
    return error ? error : drain(&stream, 3);
}

START_TEST(any_allocation_may_fail)
{
    tra_table *table = keep_table(small_table());
    fail_each_allocation(export_a_table, table);
    fail_each_allocation(export_a_reader, input_of_spans(3));
    ck_assert_uint_eq(table->references, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_schema_names_and_types_each_column);
    tcase_add_test(tests, numbers_are_shared_and_outlive_everything);
    tcase_add_test(tests, an_empty_table_has_no_batch);
    tcase_add_loop_test(tests, random_text_comes_out_repaired_and_distinct, 0, 40);
    tcase_add_test(tests, a_stream_gives_every_row_of_a_freed_reader);
    tcase_add_test(tests, a_reader_has_one_stream_at_a_time);
    tcase_add_test(tests, a_cancelled_stream_leaves_the_reader_alone);
    tcase_add_test(tests, failures_reach_the_consumer_and_last);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, any_allocation_may_fail);
}
