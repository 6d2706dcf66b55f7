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

/* JSON has a quote every few bytes, too often to search for each. */
static void double_quotes(tra_buffer *out, size_t first)
{
    size_t quotes = 0;
    for (size_t at = first; at < out->size; at++)
        quotes += out->data[at] == '"';
    if (quotes == 0 || !tra_buffer_reserve(out, quotes))
        return;
    char *from = out->data + out->size, *to = from + quotes;
    out->size += quotes;
    while (from < to) {
        char byte = *--from;
        *--to = byte;
        if (byte == '"')
            *--to = byte;
    }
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
    size_t first = out->size;
    tra_escape_utf8(out, text);
    if (is_quoted) {
        double_quotes(out, first);
        tra_buffer_add_byte(out, '"');
    }
}

void tra_write_csv_header(tra_output *output, const tra_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        add_csv_text(&output->buffer, tra_text_of(table->columns[i].spec.name));
        tra_buffer_add_byte(&output->buffer, i + 1 < table->column_count ? ',' : '\n');
    }
}

/* A column's latest text, as it was written. */
typedef struct written_cell {
    uint32_t id;
    tra_buffer text;
} written_cell;

/* Most columns repeat the row before, which spares escaping them again. */
static void add_csv_cell(tra_buffer *out, const tra_column *column, size_t row,
                         written_cell *latest)
{
    if (latest->id != column->ids[row]) {
        latest->id = column->ids[row];
        latest->text.size = 0;
        add_csv_text(&latest->text, tra_column_text(column, row));
        out->failed |= latest->text.failed;
    }
    tra_buffer_add_text(out, tra_buffer_text(&latest->text));
}

void tra_write_csv_rows(tra_output *output, const tra_table *table, size_t rows)
{
    tra_buffer *out = &output->buffer;
    written_cell *latest = calloc(table->column_count + 1, sizeof *latest);
    out->failed |= !latest;
    for (size_t row = 0; latest && row < rows && tra_output_flush(output); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const tra_column *column = &table->columns[i];
            bool is_null = tra_column_is_null(column, row);
            if (!is_null && tra_column_type(column) == TRA_TYPE_TEXT)
                add_csv_cell(out, column, row, &latest[i]);
            else if (!is_null)
                add_number(out, column, row);
            tra_buffer_add_byte(out, i + 1 < table->column_count ? ',' : '\n');
        }
    }
    for (size_t i = 0; latest && i < table->column_count; i++)
        tra_buffer_free(&latest[i].text);
    free(latest);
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
