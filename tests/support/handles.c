/* Short ways to make the library's handles and to read its tables. */
#include "support.h"

#include "base/number.h"
#include "table/table.h"

#define DEFINE_KEEP(type)                                                                          \
    static void release_##type(void *object)                                                       \
    {                                                                                              \
        tra_##type##_free(object);                                                                 \
    }                                                                                              \
    tra_##type *keep_##type(tra_##type *type) /* NOLINT(bugprone-macro-parentheses): a name */     \
    {                                                                                              \
        return keep(type, release_##type);                                                         \
    }

static tra_options *keep_options(tra_options *options);
static tra_input *keep_input(tra_input *input);

DEFINE_KEEP(error)
DEFINE_KEEP(input)
DEFINE_KEEP(options)
DEFINE_KEEP(report)
DEFINE_KEEP(table)
DEFINE_KEEP(trace)

tra_options *options_of(const char *const *settings)
{
    tra_options *options;
    ASSERT_OK(tra_options_new(&options));
    keep_options(options);
    for (; *settings; settings++) {
        const char *equals = strchr(*settings, '=');
        ck_assert_ptr_nonnull(equals);
        ASSERT_OK(tra_options_set(options, printed("%.*s", (int)(equals - *settings), *settings),
                                  equals + 1));
    }
    return options;
}

tra_input *new_input(void)
{
    tra_input *input;
    ASSERT_OK(tra_input_new(&input));
    return keep_input(input);
}

tra_input *input_of_path(const char *path)
{
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_path(input, path));
    return input;
}

const char *converted(tra_input *input, const tra_options *options, const char *name)
{
    ASSERT_OK(tra_input_write_timeline(input, options, scratch_path(name)));
    return scratch_path(name);
}

tra_input *input_of_bytes(const void *data, size_t size)
{
    void *copy = keep(malloc(size ? size : 1), free);
    ck_assert_ptr_nonnull(copy);
    memcpy(copy, data, size);
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_memory(input, "memory", copy, size));
    return input;
}

tra_input *input_of_text(const char *text)
{
    return input_of_bytes(text, strlen(text));
}

tra_input *input_of_trace(const tra_trace *trace)
{
    tra_input *input = new_input();
    ASSERT_OK(tra_input_add_trace(input, trace));
    return input;
}

tra_table *table_from(table_call *call, tra_input *input, const tra_options *options)
{
    tra_table *table;
    ASSERT_OK(call(input, options, &table));
    return keep_table(table);
}

tra_report *report_from(report_call *call, tra_input *input, const tra_options *options)
{
    tra_report *report;
    ASSERT_OK(call(input, options, &report));
    return keep_report(report);
}

tra_table *table_in(const tra_report *report, const char *name)
{
    tra_table *table;
    ASSERT_OK(tra_report_get_table(report, name, &table));
    return keep_table(table);
}

/* Check writes to a file on every assertion, so the getters assert only once they have failed. */
static void require(tra_error *error)
{
    if (error)
        ck_abort_msg("%s", tra_error_message(error));
}

int64_t cell_int(const tra_table *table, int64_t row, const char *column)
{
    int64_t value;
    require(tra_table_get_int(table, row, column, &value));
    return value;
}

double cell_real(const tra_table *table, int64_t row, const char *column)
{
    double value;
    require(tra_table_get_real(table, row, column, &value));
    return value;
}

const char *cell_text(const tra_table *table, int64_t row, const char *column)
{
    const char *text;
    require(tra_table_get_text(table, row, column, &text, NULL));
    return text;
}

int64_t row_of(const tra_table *table, const char *column, const char *text)
{
    int64_t found = -1, matches = 0;
    for (int64_t row = 0; row < tra_table_row_count(table); row++) {
        const char *cell = cell_text(table, row, column);
        if (cell && strcmp(cell, text) == 0) {
            found = row;
            matches++;
        }
    }
    ck_assert_msg(matches == 1, "%d rows have %s '%s'", (int)matches, column, text);
    return found;
}

static void print_cell(tra_buffer *out, const tra_column *column, size_t row)
{
    if (tra_column_is_null(column, row))
        tra_buffer_add_byte(out, '-');
    else if (tra_column_type(column) == TRA_TYPE_TEXT)
        tra_buffer_add_text(out, tra_column_text(column, row));
    else if (tra_column_type(column) == TRA_TYPE_INT)
        tra_print_int(out, column->integers[row]);
    else
        tra_print_real(out, column->reals[row]);
}

static const char *keep_buffer(tra_buffer *buffer)
{
    const char *text = tra_buffer_string(buffer);
    keep(buffer->data, free);
    return text;
}

const char *cells(const tra_table *table, const char *columns)
{
    TRA_VECTOR(const tra_column *) chosen = {0};
    for (char *rest = printed("%s", columns), *name; (name = strsep(&rest, ","));) {
        require(tra_table_check_column(table, name));
        ck_assert(TRA_PUSH(&chosen, &table->columns[tra_table_find_column(table, name)]));
    }
    tra_buffer out = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < chosen.count; i++) {
            if (i || row)
                tra_buffer_add_byte(&out, i ? ',' : ' ');
            print_cell(&out, chosen.items[i], row);
        }
    }
    free(chosen.items);
    return keep_buffer(&out);
}

static tra_table *diagnostics_of(const tra_input *input)
{
    tra_table *table;
    require(tra_input_list_diagnostics(input, &table));
    return keep_table(table);
}

int64_t diagnostic_count(const tra_input *input, int32_t code)
{
    tra_table *table = diagnostics_of(input);
    int64_t count = 0;
    for (int64_t row = 0; row < tra_table_row_count(table); row++)
        if (cell_int(table, row, "code") == code)
            count += cell_int(table, row, "count");
    return count;
}

const char *diagnostic_messages(const tra_input *input)
{
    tra_table *table = diagnostics_of(input);
    tra_buffer out = {0};
    for (int64_t row = 0; row < tra_table_row_count(table); row++)
        tra_buffer_format(&out, "%s\n", cell_text(table, row, "message"));
    return keep_buffer(&out);
}
