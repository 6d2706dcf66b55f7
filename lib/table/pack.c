/* A table as bytes and back, to pass it between processes.
 *
 * After the signature, all is varints and texts. A text is its size, and then its bytes.
 * A column's cells follow one another, and a text cell is an id among the texts
 * that came before it, or 0 for null, or the next id followed by the new text.
 */
#include "base/text.h"
#include "base/varint.h"
#include "table/table.h"

#define SIGNATURE TRA_TEXT("tra table 1\n")

static void put_number(tra_buffer *out, uint64_t value)
{
    if (tra_buffer_reserve(out, TRA_LONGEST_VARINT))
        out->size = (size_t)(tra_varint_put(out->data + out->size, value) - out->data);
}

static void put_text(tra_buffer *out, tra_text text)
{
    put_number(out, text.size);
    tra_buffer_add_text(out, text);
}

/* A column's pool may hold texts that no row has, which must not travel. */
static void put_texts(tra_buffer *out, const tra_column *column, size_t rows)
{
    uint32_t *ids = calloc((size_t)tra_pool_count(&column->texts) + 1, sizeof *ids), count = 0;
    out->failed |= !ids;
    for (size_t row = 0; ids && row < rows; row++) {
        uint32_t id = column->ids[row];
        bool is_new = id && !ids[id];
        ids[id] = is_new ? ++count : ids[id];
        put_number(out, ids[id]);
        if (is_new)
            put_text(out, tra_column_text(column, row));
    }
    free(ids);
}

static void put_cells(tra_buffer *out, const tra_column *column, size_t rows)
{
    if (tra_column_type(column) == TRA_TYPE_TEXT) {
        put_texts(out, column, rows);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        uint64_t bits;
        memcpy(&bits, &column->integers[row], sizeof bits);
        put_number(out, tra_zigzag(bits));
    }
}

tra_error *tra_table_pack(const tra_table *table, char **bytes, size_t *size)
{
    TRA_REQUIRE_OUTPUT(bytes);
    TRA_REQUIRE_OUTPUT(size);
    TRA_REQUIRE(table);
    tra_buffer out = {0};
    tra_buffer_add_text(&out, SIGNATURE);
    put_number(&out, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        put_text(&out, tra_text_of(table->columns[i].spec.name));
        put_number(&out, table->columns[i].spec.style);
        put_number(&out, table->columns[i].spec.visibility);
    }
    put_number(&out, table->row_count);
    put_number(&out, table->omitted_rows);
    put_number(&out, (uint32_t)(table->depth_column + 1));
    put_number(&out, table->chart.kind);
    put_number(&out, table->chart.inner);
    for (size_t i = 0; i < TRA_CHART_WIDTH; i++) {
        put_number(&out, table->chart.values[i]);
        put_number(&out, table->chart.keys[i]);
    }
    put_text(&out, tra_buffer_text(&table->origin.source));
    put_text(&out, tra_buffer_text(&table->origin.warnings));
    put_number(&out, table->origin.further_warnings);
    for (size_t i = 0; i < table->column_count; i++)
        put_cells(&out, &table->columns[i], table->row_count);
    if (out.failed) {
        tra_buffer_free(&out);
        return tra_error_memory();
    }
    *bytes = out.data;
    *size = out.size;
    return NULL;
}

typedef struct reading {
    tra_text rest;
    bool is_invalid; /* from then on, numbers are 0 and texts empty */
} reading;

static uint64_t take_number(reading *in, uint64_t most)
{
    uint64_t value = 0;
    const char *end = in->is_invalid
                          ? NULL
                          : tra_varint_read(in->rest.data, in->rest.data + in->rest.size, &value);
    in->is_invalid = !end || value > most;
    if (in->is_invalid)
        return 0;
    in->rest = tra_text_after(in->rest, (size_t)(end - in->rest.data));
    return value;
}

/* Each of the things counted takes a byte or more, which bounds what is allocated for them. */
static size_t take_count(reading *in)
{
    size_t count = take_number(in, SIZE_MAX);
    in->is_invalid |= count > in->rest.size;
    return in->is_invalid ? 0 : count;
}

static tra_text take_text(reading *in)
{
    size_t size = take_count(in);
    tra_text text = {in->rest.data, size};
    in->rest = tra_text_after(in->rest, size);
    return text;
}

static tra_table *take_columns(reading *in)
{
    size_t count = take_count(in);
    in->is_invalid |= count == 0;
    tra_pool names = {0};
    tra_column_spec *specs = calloc(count + 1, sizeof *specs);
    for (size_t i = 0; specs && i < count; i++) {
        specs[i].name = tra_pool_text(&names, tra_pool_add(&names, take_text(in))).data;
        specs[i].style = (tra_style)take_number(in, TRA_AS_BANDWIDTH);
        specs[i].visibility = (tra_visibility)take_number(in, TRA_SPARE);
    }
    tra_table *table = specs && !names.failed ? tra_table_new(specs, count) : NULL;
    free(specs);
    tra_pool_free(&names);
    return table;
}

/* A column's index plus 1, or 0. */
static uint32_t take_column(reading *in, const tra_table *table, bool is_numeric)
{
    uint32_t number = (uint32_t)take_number(in, table->column_count);
    in->is_invalid |= is_numeric && number && table->columns[number - 1].spec.style == TRA_AS_TEXT;
    return number;
}

static void take_looks(reading *in, tra_table *table)
{
    table->omitted_rows = take_number(in, INT64_MAX);
    int depth = table->depth_column = (int)take_column(in, table, true) - 1;
    in->is_invalid |= depth >= 0 && tra_column_type(&table->columns[depth]) != TRA_TYPE_INT;
    tra_chart *chart = &table->chart;
    chart->kind = (tra_chart_kind)take_number(in, TRA_CHART_KINDS - 1);
    chart->inner = take_column(in, table, true);
    for (size_t i = 0; i < TRA_CHART_WIDTH; i++) {
        chart->values[i] = take_column(in, table, true);
        chart->keys[i] = take_column(in, table, false);
    }
    in->is_invalid |= chart->kind && !chart->values[0];
    tra_buffer_add_text(&table->origin.source, take_text(in));
    tra_buffer_add_text(&table->origin.warnings, take_text(in));
    table->origin.further_warnings = take_number(in, INT64_MAX);
    table->failed |= table->origin.source.failed || table->origin.warnings.failed;
}

static void take_cells(reading *in, tra_column *column, size_t rows)
{
    for (size_t row = 0; row < rows && !in->is_invalid && !column->texts.failed; row++) {
        if (tra_column_type(column) == TRA_TYPE_TEXT) {
            uint32_t known = tra_pool_count(&column->texts);
            uint32_t id = (uint32_t)take_number(in, (uint64_t)known + 1);
            column->ids[row] = id > known ? tra_pool_add(&column->texts, take_text(in)) : id;
        } else {
            uint64_t bits = tra_unzigzag(take_number(in, UINT64_MAX));
            memcpy(&column->integers[row], &bits, sizeof bits);
            in->is_invalid |= tra_column_type(column) == TRA_TYPE_REAL && isinf(column->reals[row]);
        }
    }
}

tra_error *tra_table_unpack(const char *bytes, size_t size, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    TRA_REQUIRE(bytes);
    reading in = {{bytes, size}};
    in.is_invalid = !tra_text_take_prefix(&in.rest, SIGNATURE);
    tra_table *made = take_columns(&in);
    if (!made)
        return tra_error_memory();
    size_t rows = take_count(&in);
    take_looks(&in, made);
    in.is_invalid = in.is_invalid || rows > in.rest.size / made->column_count;
    bool has_room = !in.is_invalid && tra_table_add_rows(made, rows);
    for (size_t i = 0; has_room && i < made->column_count && !tra_table_status(made); i++)
        take_cells(&in, &made->columns[i], rows);
    tra_error *error = tra_table_status(made);
    if (!error && (in.is_invalid || in.rest.size))
        error = tra_error_new(TRA_ERROR_FORMAT, TRA_NOWHERE, "the bytes are not a packed table");
    return tra_table_deliver(made, error, table);
}
