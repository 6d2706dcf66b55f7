/* What the Check suites share. Everything these functions return is freed, and every scratch file
 * removed, when the test ends. */
#ifndef TRA_TESTS_SUPPORT_SUPPORT_H
#define TRA_TESTS_SUPPORT_SUPPORT_H

#include <traceanalysis/traceanalysis.h>

#include <check.h>
#include <stdbool.h>
#include <string.h>

/* Each suite defines this, to add its tests. */
void add_tests(TCase *tests);

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        tra_error *error_ = (call);                                                                \
        ck_assert_msg(!error_, "%s: %s", #call, tra_error_message(error_));                        \
    } while (0)

#define ASSERT_CONTAINS(text, fragment)                                                            \
    do {                                                                                           \
        const char *text_ = (text), *fragment_ = (fragment);                                       \
        ck_assert_msg(text_ &&strstr(text_, fragment_), "'%.900s' lacks '%s'",                     \
                      text_ ? text_ : "(null)", fragment_);                                        \
    } while (0)

/* The call fails with this code, and a message that holds `fragment`. */
#define ASSERT_FAILS(call, code, fragment)                                                         \
    do {                                                                                           \
        tra_error *error_ = keep_error(call);                                                      \
        ck_assert_msg(tra_error_code(error_) == (code), "%s: code %d: %s", #call,                  \
                      tra_error_code(error_), error_ ? tra_error_message(error_) : "no error");    \
        ASSERT_CONTAINS(tra_error_message(error_), fragment);                                      \
    } while (0)

/* Lifetimes */

void *keep(void *object, void (*release)(void *));
tra_error *keep_error(tra_error *error);
tra_table *keep_table(tra_table *table);
tra_report *keep_report(tra_report *report);
tra_trace *keep_trace(tra_trace *trace);
char *printed(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Files. Names are relative to the test's own folder; folders in them are made. */

const char *scratch_path(const char *name);
const char *write_bytes(const char *name, const void *data, size_t size);
const char *write_text(const char *name, const char *text);
const char *write_gzip(const char *name, const void *data, size_t size);
/* NUL-terminated; `size` may be NULL. */
char *read_file(const char *path, size_t *size);
/* The names in a folder, hidden ones too, in order and with spaces between. */
const char *entries_of(const char *directory);
/* How many descriptors the process has open. */
int descriptor_count(void);
/* The summed size of the open files of a folder that have no name. */
int64_t unnamed_bytes(const char *directory);
/* Dates a file an hour back, so that it seems to have no writer. Returns `path`. */
const char *backdate(const char *path);
/* Whether another process finds a POSIX lock on the file. */
bool is_locked(const char *path);

/* Handles */

/* OPTIONS("by=name,kind", "strict=1") */
#define OPTIONS(...) options_of((const char *[]){__VA_ARGS__, NULL})
tra_options *options_of(const char *const *settings);

tra_input *new_input(void);
tra_input *input_of_path(const char *path);
/* Writes a timeline under this name in the scratch folder, and gives its path. */
const char *converted(tra_input *input, const tra_options *options, const char *name);
/* The bytes are copied, and called "memory" in messages. */
tra_input *input_of_bytes(const void *data, size_t size);
tra_input *input_of_text(const char *text);
tra_input *input_of_trace(const tra_trace *trace);

/* These assert that the call succeeds: table_from(tra_input_list_events, input, NULL). */
typedef tra_error *table_call(tra_input *input, const tra_options *options, tra_table **table);
typedef tra_error *report_call(tra_input *input, const tra_options *options, tra_report **report);
tra_table *table_from(table_call *call, tra_input *input, const tra_options *options);
tra_report *report_from(report_call *call, tra_input *input, const tra_options *options);
tra_table *table_in(const tra_report *report, const char *name);

/* Cells */

int64_t cell_int(const tra_table *table, int64_t row, const char *column);
double cell_real(const tra_table *table, int64_t row, const char *column);
const char *cell_text(const tra_table *table, int64_t row, const char *column);
/* The one row whose `column` holds `text`. */
int64_t row_of(const tra_table *table, const char *column, const char *text);
/* cells(table, "name,count") gives "f,2 g,1"; a null is "-". */
const char *cells(const tra_table *table, const char *columns);

/* Diagnostics of the latest call on an input */

/* The summed count of one code. */
int64_t diagnostic_count(const tra_input *input, int32_t code);
/* Every message, a line each. */
const char *diagnostic_messages(const tra_input *input);

/* Faults */

/* Runs `attempt` again and again, failing its first allocation, then its second, and so on until
 * none is left. Each run must end in TRA_ERROR_MEMORY, or succeed, in which case `attempt` should
 * check its result. It must use one thread and free what it makes; a leak fails the test. */
void fail_each_allocation(tra_error *(*attempt)(void *context), void *context);

/* The same for one analysis, whose result must be the usual one whenever it succeeds. */
void fail_each_allocation_of_table(table_call *call, tra_input *input, const tra_options *options);
void fail_each_allocation_of_report(report_call *call, tra_input *input,
                                    const tra_options *options);

/* Makes a system call fail for the rest of the test's process, as a sandbox would. */
void forbid_system_call(int number);

/* Stops failing allocations for the rest of this attempt, so that it can check its result. */
void allow_allocations(void);

#endif
