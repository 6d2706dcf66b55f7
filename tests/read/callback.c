/* Input from a caller's callback. */
#include "support/support.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SPANS = 5000 /* several times the bytes that are peeked at */
};

typedef struct feed {
    const char *bytes;
    size_t left, step;
    int32_t at_end; /* what it returns when nothing is left */
    pthread_t caller;
    bool has_ended;
} feed;

static int32_t give(void *context, void *buffer, size_t capacity, size_t *size)
{
    feed *self = context;
    if (self->has_ended || !pthread_equal(self->caller, pthread_self()))
        abort();
    *size = self->left < self->step ? self->left : self->step;
    *size = *size < capacity ? *size : capacity;
    memcpy(buffer, self->bytes, *size);
    self->bytes += *size;
    self->left -= *size;
    self->has_ended = *size == 0;
    return self->has_ended ? self->at_end : 0;
}

static feed feed_of(bool is_gzip, size_t step)
{
    char *text = keep(malloc((size_t)SPANS * 64), free), *end = text;
    for (int i = 0; i < SPANS; i++)
        end += sprintf(end, "%c{\"ph\":\"X\",\"name\":\"f\",\"ts\":%d,\"dur\":1}", i ? ',' : '[',
                       2 * i);
    size_t size = (size_t)(stpcpy(end, "]") - text);
    if (is_gzip)
        text = read_file(write_gzip("t.gz", text, size), &size);
    return (feed){text, size, step, .caller = pthread_self()};
}

static tra_input *input_of_feed(feed *from)
{
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_callback(input, "fed", give, from));
    return input;
}

START_TEST(bytes_may_come_in_any_portions_once)
{
    feed from = feed_of(_i & 1, _i & 2 ? 1 : SIZE_MAX);
    tra_input *input = input_of_feed(&from);
    tra_table *table = table_from(tra_input_summarize, input, OPTIONS("by=file"));
    ck_assert_str_eq(cells(table, "file,count"), "fed,5000");
    ASSERT_FAILS(tra_input_summarize(input, NULL, &table), TRA_ERROR_IO, "only once");
}
END_TEST

START_TEST(a_window_that_needs_two_passes_works)
{
    feed from = feed_of(false, 1000);
    ck_assert_str_eq(
        cells(table_from(tra_input_summarize, input_of_feed(&from), OPTIONS("to=start+20us")),
              "count"),
        "10");
}
END_TEST

START_TEST(only_the_calling_thread_calls_back)
{
    feed feeds[40];
    tra_input *input = new_input();
    for (int i = 0; i < COUNT_OF(feeds); i++) {
        feeds[i] = i ? feeds[0] : feed_of(false, 4096);
        ASSERT_OK(tra_input_add_callback(input, "fed", give, &feeds[i]));
    }
    ck_assert_str_eq(cells(table_from(tra_input_summarize, input, OPTIONS("threads=4")), "count"),
                     "200000");
}
END_TEST

START_TEST(a_failure_ends_the_call)
{
    feed from = feed_of(false, 4096);
    from.left = _i ? from.left - 100 : 100;
    from.at_end = ECONNRESET;
    tra_input *input = input_of_feed(&from);
    tra_table *table;
    tra_error *error = keep_error(tra_input_summarize(input, NULL, &table));
    ck_assert_int_eq(tra_error_errno(error), ECONNRESET);
    ASSERT_CONTAINS(tra_error_message(error), "fed: cannot read");
    ASSERT_FAILS(tra_input_summarize(input, NULL, &table), TRA_ERROR_IO, "fed");
}
END_TEST

static int32_t claim_too_much(void *context, void *buffer, size_t capacity, size_t *size)
{
    (void)context, (void)buffer;
    *size = capacity + 1;
    return 0;
}

START_TEST(a_wrong_callback_is_refused)
{
    tra_input *input = new_input();
    tra_table *table;
    ASSERT_FAILS(tra_input_add_callback(input, "fed", NULL, NULL), TRA_ERROR_ARGUMENT, "callback");
    ASSERT_OK(tra_input_add_callback(input, "fed", claim_too_much, NULL));
    ASSERT_FAILS(tra_input_summarize(input, NULL, &table), TRA_ERROR_IO, "fed: cannot read");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bytes_may_come_in_any_portions_once, 0, 4);
    tcase_add_test(tests, a_window_that_needs_two_passes_works);
    tcase_add_test(tests, only_the_calling_thread_calls_back);
    tcase_add_loop_test(tests, a_failure_ends_the_call, 0, 2);
    tcase_add_test(tests, a_wrong_callback_is_refused);
}
