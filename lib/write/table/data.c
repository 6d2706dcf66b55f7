/* CSV and JSON: exact, for other programs. */
#include "base/json.h"
#include "base/text.h"
#include "write/table/table_writer.h"

static void add_number(tra_buffer *out, const tra_column *column, size_t row)
{
    if (tra_column_type(column) == TRA_TYPE_INT)
        tra_print_int(out, column->integers[row]);
    else
        tra_print_real(out, column->reals[row]);
}

static void add_csv_text(tra_buffer *out, tra_text text)
{
    /* Quotes keep empty text apart from null. */
    bool is_quoted = text.size == 0 || strcspn(text.data, ",\"\r\n") < text.size;
    if (is_quoted)
        tra_buffer_add_byte(out, '"');
    /* A spreadsheet would run such a cell as a formula, even after blanks. */
    tra_text content = tra_text_trim(text);
    if (content.size && content.data[0] && strchr("=+-@", content.data[0]))
        tra_buffer_add_byte(out, '\'');
    for (const char *quote; is_quoted && (quote = memchr(text.data, '"', text.size));) {
        size_t size = (size_t)(quote - text.data) + 1;
        tra_escape_utf8(out, (tra_text){text.data, size});
        tra_buffer_add_byte(out, '"');
        text = (tra_text){text.data + size, text.size - size};
    }
    tra_escape_utf8(out, text);
    if (is_quoted)
        tra_buffer_add_byte(out, '"');
}

void tra_write_csv_header(tra_output *output, const tra_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        add_csv_text(&output->buffer, tra_text_of(table->columns[i].spec.name));
        tra_buffer_add_byte(&output->buffer, i + 1 < table->column_count ? ',' : '\n');
    }
}

void tra_write_csv_rows(tra_output *output, const tra_table *table, size_t rows)
{
    tra_buffer *out = &output->buffer;
    for (size_t row = 0; row < rows && tra_output_flush(output); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const tra_column *column = &table->columns[i];
            bool is_null = tra_column_is_null(column, row);
            if (!is_null && tra_column_type(column) == TRA_TYPE_TEXT)
                add_csv_text(out, tra_column_text(column, row));
            else if (!is_null)
                add_number(out, column, row);
            tra_buffer_add_byte(out, i + 1 < table->column_count ? ',' : '\n');
        }
    }
}

void tra_write_json_rows(tra_output *output, const tra_table *table, size_t rows, bool follows)
{
    tra_buffer *out = &output->buffer;
    tra_buffer keys = {0}; /* escaped once for all rows, each with a NUL after it */
    for (size_t i = 0; i < table->column_count; i++) {
        tra_json_add_key_text(&keys, tra_text_of(table->columns[i].spec.name));
        tra_buffer_add_byte(&keys, '\0');
    }
    out->failed |= keys.failed;
    for (size_t row = 0; row < rows && !keys.failed && tra_output_flush(output); row++) {
        tra_text rest = tra_buffer_text(&keys);
        tra_buffer_add_text(out, row || follows ? TRA_TEXT(",\n") : TRA_TEXT("\n"));
        tra_buffer_add_byte(out, '{');
        for (size_t i = 0; i < table->column_count; i++) {
            const tra_column *column = &table->columns[i];
            tra_buffer_add_text(out, tra_text_take_until(&rest, '\0'));
            if (tra_column_is_null(column, row))
                tra_buffer_add_text(out, TRA_TEXT("null"));
            else if (tra_column_type(column) == TRA_TYPE_TEXT)
                tra_escape_json(out, tra_column_text(column, row));
            else
                add_number(out, column, row);
        }
        tra_buffer_add_byte(out, '}');
    }
    tra_buffer_free(&keys);
}
