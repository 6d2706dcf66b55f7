/* Fails the library's allocations one by one, through the linker's --wrap. Leaks on those paths are
 * caught when the suite runs under AddressSanitizer.
 */
#include "support.h"

#include <errno.h>
#include <stdlib.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
char *__real_strdup(const char *text);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
char *__wrap_strdup(const char *text);

static _Thread_local long allocations_left = -1;
static _Thread_local bool has_failed;

static bool fails_now(void)
{
    if (allocations_left < 0 || allocations_left-- > 0)
        return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

void *__wrap_malloc(size_t size)
{
    return fails_now() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return fails_now() ? NULL : __real_realloc(memory, size);
}

char *__wrap_strdup(const char *text)
{
    return fails_now() ? NULL : __real_strdup(text);
}

void allow_allocations(void)
{
    allocations_left = -1;
}

void fail_each_allocation(tra_error *(*attempt)(void *context), void *context)
{
    long allowed = 0;
    do {
        has_failed = false;
        allocations_left = allowed++;
        tra_error *error = attempt(context);
        allow_allocations();
        ck_assert_msg(!error || (has_failed && tra_error_code(error) == TRA_ERROR_MEMORY),
                      "allocation %ld: %s", allowed, tra_error_message(error));
        tra_error_free(error);
    } while (has_failed);
    ck_assert_msg(allowed > 1, "the attempt allocates nothing");
}

typedef struct analysis {
    table_call *make_table;
    report_call *make_report;
    tra_input *input;
    const tra_options *options, *as_json;
    char *usual;
} analysis;

static tra_error *analyze(void *context)
{
    analysis *self = context;
    tra_table *table = NULL;
    tra_report *report = NULL;
    tra_error *error = self->make_table ? self->make_table(self->input, self->options, &table)
                                        : self->make_report(self->input, self->options, &report);
    allow_allocations();
    if (error) {
        ck_assert(!table && !report);
        return error;
    }
    char *json;
    ASSERT_OK(table ? tra_table_render(table, self->as_json, &json)
                    : tra_report_render(report, self->as_json, &json));
    char *result = printed("%s%s", diagnostic_messages(self->input), json);
    if (!self->usual)
        self->usual = result;
    ck_assert_msg(strcmp(result, self->usual) == 0,
                  "a failed allocation changed the result: %.900s", result);
    tra_text_free(json);
    tra_table_free(table);
    tra_report_free(report);
    return NULL;
}

static void fail_analysis(analysis self)
{
    self.as_json = OPTIONS("format=json");
    ASSERT_OK(analyze(&self));
    fail_each_allocation(analyze, &self);
}

void fail_each_allocation_of_table(table_call *call, tra_input *input, const tra_options *options)
{
    fail_analysis((analysis){.make_table = call, .input = input, .options = options});
}

void fail_each_allocation_of_report(report_call *call, tra_input *input, const tra_options *options)
{
    fail_analysis((analysis){.make_report = call, .input = input, .options = options});
}
