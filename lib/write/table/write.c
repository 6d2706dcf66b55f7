/* The public calls that write tables, reports and a reader's rows. */
#include "analyze/events/reader.h"
#include "base/text.h"
#include "read/files.h"
#include "table/report.h"
#include "table/top.h"
#include "write/html/report.h"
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

static bool is_for_people(const tra_options *options)
{
    return options->format != TRA_FORMAT_CSV && options->format != TRA_FORMAT_JSON;
}

static void write_text(tra_output *output, const tra_document *document, size_t width)
{
    for (size_t i = 0; i < document->section_count; i++) {
        const tra_section *section = &document->sections[i];
        if (i)
            tra_buffer_add_byte(&output->buffer, '\n');
        tra_write_paragraph(output, section->heading, width);
        if (section->table)
            tra_write_text_table(output, section->table,
                                 tra_top_count(section->table->row_count, document->top), width);
    }
}

static void write_document(tra_output *output, tra_document document, const tra_options *options)
{
    document.top = options->top;
    if (options->format == TRA_FORMAT_HTML)
        tra_write_report_page(output, &document);
    else if (options->format == TRA_FORMAT_MARKDOWN)
        tra_write_markdown(output, &document);
    else
        write_text(output, &document, (size_t)options->width);
}

/* `document` says where the table came from. */
static void write_alone(tra_output *output, const tra_report_entry *entry, tra_document document,
                        const tra_options *options)
{
    tra_table *table = entry->table;
    if (options->format == TRA_FORMAT_CSV) {
        tra_write_csv_header(output, table);
        tra_write_csv_rows(output, table, rows_to_write(table, options));
    } else if (options->format == TRA_FORMAT_JSON) {
        write_json_array(output, table, options);
        tra_buffer_add_byte(&output->buffer, '\n');
    } else {
        char no_heading[] = "";
        tra_section section = {no_heading, table};
        document.sections = &section;
        document.section_count = options->format != TRA_FORMAT_HTML;
        document.tables = entry;
        document.table_count = 1;
        write_document(output, document, options);
    }
}

static tra_error *write_table(tra_output *output, const tra_table *table,
                              const tra_options *options)
{
    TRA_REQUIRE(table);
    write_alone(output, &(tra_report_entry){"", (tra_table *)table},
                (tra_document){.origin = &table->origin}, options);
    return NULL;
}

/* A report without a digest shows each table under its name. */
static tra_error *write_digest(tra_output *output, const tra_report *report,
                               const tra_options *options)
{
    tra_document document = {report->title,          &report->origin,      report->sections.items,
                             report->sections.count, report->tables.items, report->tables.count};
    tra_section *named = NULL;
    if (!document.section_count && options->format != TRA_FORMAT_HTML) {
        document.sections = named = calloc(document.table_count + 1, sizeof *named);
        if (!named)
            return tra_error_memory();
        for (size_t i = 0; i < document.table_count; i++)
            named[document.section_count++] =
                (tra_section){(char *)document.tables[i].name, document.tables[i].table};
    }
    write_document(output, document, options);
    free(named);
    return NULL;
}

static tra_error *write_report(tra_output *output, const tra_report *report,
                               const tra_options *options)
{
    TRA_REQUIRE(report);
    if (is_for_people(options) && (!options->table || tra_options_want_digest(options)))
        return write_digest(output, report, options);
    if (options->table || options->format == TRA_FORMAT_CSV) {
        const tra_report_entry *entry;
        TRA_TRY(tra_report_find_entry(
            report, options->table ? options->table : tra_report_table_name(report, 0), &entry));
        write_alone(output, entry, (tra_document){report->title, &report->origin}, options);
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

static const struct {
    const char *extension, *name;
    enum tra_table_format format;
} extensions[] = {
    {".txt", "text", TRA_FORMAT_TEXT},
    {".csv", "csv", TRA_FORMAT_CSV},
    {".json", "json", TRA_FORMAT_JSON},
    {".md", "markdown", TRA_FORMAT_MARKDOWN},
    {".markdown", "markdown", TRA_FORMAT_MARKDOWN},
    {".html", "html", TRA_FORMAT_HTML},
    {".htm", "html", TRA_FORMAT_HTML},
};

static bool take_gzip_suffix(tra_text *name)
{
    return tra_text_take_suffix_any_case(name, TRA_TEXT(".gz"));
}

static tra_error *find_extension(const char *path, size_t *index)
{
    tra_text name = tra_text_of(path);
    take_gzip_suffix(&name);
    for (*index = 0; *index < TRA_COUNT(extensions); ++*index)
        if (tra_text_take_suffix_any_case(&name, tra_text_of(extensions[*index].extension)))
            return NULL;
    return tra_error_new(TRA_ERROR_ARGUMENT, tra_in_file(path),
                         "the extension names no format; end the name in .txt, .csv, .json, .md "
                         "or .html, or set 'format'");
}

tra_error *tra_table_format_of_path(const char *path, const char **format)
{
    TRA_REQUIRE_OUTPUT(format);
    TRA_REQUIRE(path);
    size_t index;
    TRA_TRY(find_extension(path, &index));
    *format = extensions[index].name;
    return NULL;
}

/* `chosen` borrows from `options`, and has the file's format. */
static tra_error *create_file(tra_output *output, const char *path, const tra_options *options,
                              tra_options *chosen)
{
    *chosen = *tra_options_or_defaults(options);
    if (!tra_options_given(chosen, TRA_OPTION_FORMAT)) {
        size_t index;
        TRA_TRY(find_extension(path, &index));
        chosen->format = (int)extensions[index].format;
    }
    tra_text name = tra_text_of(path);
    return tra_output_create(output, path, take_gzip_suffix(&name));
}

tra_error *tra_table_save(const tra_table *table, const tra_options *options, const char *path)
{
    TRA_REQUIRE(table);
    TRA_REQUIRE(path);
    TRA_TRY(tra_origin_check_output(&table->origin, path));
    tra_output output;
    tra_options chosen;
    TRA_TRY(create_file(&output, path, options, &chosen));
    return tra_output_finish(&output, write_table(&output, table, &chosen));
}

tra_error *tra_report_save(const tra_report *report, const tra_options *options, const char *path)
{
    TRA_REQUIRE(report);
    TRA_REQUIRE(path);
    TRA_TRY(tra_origin_check_output(&report->origin, path));
    tra_output output;
    tra_options chosen;
    TRA_TRY(create_file(&output, path, options, &chosen));
    return tra_output_finish(&output, write_report(&output, report, &chosen));
}

static tra_error *stream_rows(tra_output *output, tra_reader *reader, const tra_table *empty,
                              const tra_options *options)
{
    bool is_json = options->format == TRA_FORMAT_JSON, follows = false;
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

/* Text needs every row before it can size its columns. Those past "top", or past what a document
 * holds, are at most counted. */
static tra_error *gather_rows(tra_output *output, tra_reader *reader, tra_table *all,
                              const tra_options *options)
{
    bool is_page = options->format == TRA_FORMAT_HTML;
    if (!is_page)
        tra_reader_spare_hidden_columns(reader);
    while (options->format == TRA_FORMAT_TEXT || all->row_count < TRA_DOCUMENT_ROWS) {
        tra_table *batch;
        TRA_TRY(tra_reader_next_table(reader, &batch));
        if (!batch)
            break;
        tra_table_append(all, batch);
        tra_table_free(batch);
    }
    bool may_stop = options->top && !options->count_rest && !options->strict && !is_page;
    all->has_unread_rest = may_stop && tra_reader_has_unread_input(reader);
    if (!all->has_unread_rest)
        TRA_TRY(tra_reader_count_rest(reader, &all->omitted_rows));
    all->failed |= !tra_reader_tell_origin(reader, &all->origin);
    TRA_TRY(tra_table_status(all));
    return write_table(output, all, options);
}

static tra_error *write_rows(tra_output *output, tra_reader *reader, const tra_options *options)
{
    tra_table *table = tra_reader_empty_table(reader);
    if (!table)
        return tra_error_memory();
    tra_error *error = is_for_people(options) ? gather_rows(output, reader, table, options)
                                              : stream_rows(output, reader, table, options);
    tra_table_free(table);
    return error;
}

tra_error *tra_reader_write(tra_reader *reader, FILE *stream)
{
    TRA_REQUIRE(reader);
    TRA_REQUIRE(stream);
    tra_output output = tra_output_to_stream(stream);
    return tra_output_finish(&output, write_rows(&output, reader, &reader->job.options));
}

tra_error *tra_reader_save(tra_reader *reader, const char *path)
{
    TRA_REQUIRE(reader);
    TRA_REQUIRE(path);
    TRA_TRY(tra_job_check_output(&reader->job, path));
    tra_output output;
    tra_options chosen;
    TRA_TRY(create_file(&output, path, &reader->job.options, &chosen));
    return tra_output_finish(&output, write_rows(&output, reader, &chosen));
}
