/* The public calls that write tables, reports and a reader's rows. */
#include "analyze/events/reader.h"
#include "table/report.h"
#include "table/top.h"
#include "write/table/table_writer.h"

static size_t rows_to_write(const tra_table *table, const tra_options *options)
{
    return tra_top_count(table->row_count, options->top);
}

static void write_json_array(tra_output *output, const tra_table *table, const tra_options *options)
{
    tra_buffer_add_byte(&output->buffer, '[');
    tra_write_json_rows(output, table, rows_to_write(table, options), false);
    tra_buffer_add_string(&output->buffer, table->row_count ? "\n]" : "]");
}

static tra_error *write_table(tra_output *output, const tra_table *table,
                              const tra_options *options)
{
    TRA_REQUIRE(table);
    size_t rows = rows_to_write(table, options);
    if (options->format == TRA_FORMAT_TEXT) {
        tra_write_text_table(output, table, rows, (size_t)options->width);
    } else if (options->format == TRA_FORMAT_CSV) {
        tra_write_csv_header(output, table);
        tra_write_csv_rows(output, table, rows);
    } else {
        write_json_array(output, table, options);
        tra_buffer_add_byte(&output->buffer, '\n');
    }
    return NULL;
}

static void write_section(tra_output *output, const char *heading, const tra_table *table,
                          const tra_options *options, bool follows)
{
    if (follows)
        tra_buffer_add_byte(&output->buffer, '\n');
    tra_write_paragraph(output, heading, (size_t)options->width);
    if (table)
        tra_write_text_table(output, table, rows_to_write(table, options), (size_t)options->width);
}

static void write_digest(tra_output *output, const tra_report *report, const tra_options *options)
{
    for (size_t i = 0; i < report->sections.count; i++)
        write_section(output, report->sections.items[i].heading, report->sections.items[i].table,
                      options, i > 0);
    for (size_t i = 0; report->sections.count == 0 && i < report->tables.count; i++)
        write_section(output, report->tables.items[i].name, report->tables.items[i].table, options,
                      i > 0);
}

static tra_error *write_report(tra_output *output, const tra_report *report,
                               const tra_options *options)
{
    TRA_REQUIRE(report);
    bool is_digest = options->format == TRA_FORMAT_TEXT && tra_options_want_digest(options);
    if (!is_digest && (options->table || options->format == TRA_FORMAT_CSV)) {
        tra_table *table;
        TRA_TRY(tra_report_get_table(
            report, options->table ? options->table : tra_report_table_name(report, 0), &table));
        tra_error *error = write_table(output, table, options);
        tra_table_free(table);
        return error;
    }
    if (options->format == TRA_FORMAT_TEXT) {
        write_digest(output, report, options);
        return NULL;
    }
    tra_buffer_add_byte(&output->buffer, '{');
    for (size_t i = 0; i < report->tables.count; i++) {
        tra_buffer_format(&output->buffer, "%s\n\"%s\":", i ? "," : "",
                          report->tables.items[i].name);
        write_json_array(output, report->tables.items[i].table, options);
    }
    tra_buffer_add_string(&output->buffer, "\n}\n");
    return NULL;
}

tra_error *tra_table_write(const tra_table *table, const tra_options *options, FILE *stream)
{
    TRA_REQUIRE(stream);
    tra_output output = tra_output_to_stream(stream);
    return tra_output_finish(&output,
                             write_table(&output, table, tra_options_or_defaults(options)));
}

tra_error *tra_table_render(const tra_table *table, const tra_options *options, char **text)
{
    TRA_REQUIRE_OUTPUT(text);
    tra_output output = {0};
    return tra_output_finish_text(
        &output, write_table(&output, table, tra_options_or_defaults(options)), text);
}

tra_error *tra_report_write(const tra_report *report, const tra_options *options, FILE *stream)
{
    TRA_REQUIRE(stream);
    tra_output output = tra_output_to_stream(stream);
    return tra_output_finish(&output,
                             write_report(&output, report, tra_options_or_defaults(options)));
}

tra_error *tra_report_render(const tra_report *report, const tra_options *options, char **text)
{
    TRA_REQUIRE_OUTPUT(text);
    tra_output output = {0};
    return tra_output_finish_text(
        &output, write_report(&output, report, tra_options_or_defaults(options)), text);
}

static tra_error *stream_rows(tra_output *output, tra_reader *reader, const tra_table *empty)
{
    bool is_json = reader->job.options.format == TRA_FORMAT_JSON, follows = false;
    if (is_json)
        tra_buffer_add_byte(&output->buffer, '[');
    else
        tra_write_csv_header(output, empty);
    for (; !output->error; follows = true) {
        tra_table *batch;
        TRA_TRY(tra_reader_next_table(reader, &batch));
        if (!batch)
            break;
        if (is_json)
            tra_write_json_rows(output, batch, batch->row_count, follows);
        else
            tra_write_csv_rows(output, batch, batch->row_count);
        tra_table_free(batch);
    }
    if (is_json)
        tra_buffer_add_string(&output->buffer, follows ? "\n]\n" : "]\n");
    return NULL;
}

/* Text needs every row before it can size its columns. Those past "top" are only counted. */
static tra_error *gather_rows(tra_output *output, tra_reader *reader, tra_table *all)
{
    for (;;) {
        tra_table *batch;
        TRA_TRY(tra_reader_next_table(reader, &batch));
        if (!batch)
            break;
        tra_table_append(all, batch);
        tra_table_free(batch);
    }
    TRA_TRY(tra_reader_count_rest(reader, &all->omitted_rows));
    TRA_TRY(tra_table_status(all));
    return write_table(output, all, &reader->job.options);
}

tra_error *tra_reader_write(tra_reader *reader, FILE *stream)
{
    TRA_REQUIRE(reader);
    TRA_REQUIRE(stream);
    tra_table *table = tra_reader_empty_table(reader);
    if (!table)
        return tra_error_memory();
    tra_output output = tra_output_to_stream(stream);
    tra_error *error = reader->job.options.format == TRA_FORMAT_TEXT
                           ? gather_rows(&output, reader, table)
                           : stream_rows(&output, reader, table);
    tra_table_free(table);
    return tra_output_finish(&output, error);
}
