/* The data that report/main.mjs shows. Cells come both as people read them and as they sort. */
#include "write/html/report.h"

#include "base/demangle.h"
#include "base/json.h"
#include "base/text.h"
#include "table/order.h"
#include "table/top.h"
#include "write/html/report_document.h"
#include "write/table/cell.h"

enum {
    WIDEST_LABEL = 72,
    LONGEST_NAME = 4000,
    PICTURE_CELLS = 120000, /* the most of a table that a picture is drawn from */
};

typedef struct writer {
    const tra_document *document;
    tra_buffer *out;
    tra_buffer text, scratch;
} writer;

static void open_member(writer *self, const char *key, char bracket)
{
    if (key)
        tra_json_add_key(self->out, key);
    else
        tra_json_separate(self->out);
    tra_buffer_add_byte(self->out, bracket);
}

static void add_string(writer *self, tra_text text)
{
    tra_json_separate(self->out);
    tra_escape_script_json(self->out, &self->scratch, text);
}

static void add_string_member(writer *self, const char *key, tra_text text)
{
    tra_json_add_key(self->out, key);
    add_string(self, text);
}

/* Adds what `text` holds, and empties it. */
static void add_gathered(writer *self)
{
    add_string(self, tra_buffer_text(&self->text));
    self->text.size = 0;
}

static void gather_name(writer *self, tra_text name)
{
    tra_escape_name(&self->text, name, LONGEST_NAME);
}

/* Plain text and names by turns. */
static void add_runs(writer *self, const tra_section *section)
{
    open_member(self, "runs", '[');
    for (tra_run run = {0}; tra_section_next_run(section, &run);) {
        if (run.is_name)
            gather_name(self, run.text);
        else
            tra_buffer_add_text(&self->text, run.text);
        add_gathered(self);
    }
    tra_buffer_add_byte(self->out, ']');
}

/* The whole name, with its symbol on a second line; or 0 if the label says it all. */
static void add_whole_name(writer *self, tra_text name, tra_text label)
{
    tra_text readable = tra_is_mangled(name) ? tra_demangle(&self->scratch, name) : name;
    if (!tra_text_equals(readable, name)) {
        gather_name(self, readable);
        tra_buffer_add_byte(&self->text, '\n');
    }
    gather_name(self, name);
    if (self->text.size == 0 || tra_text_equals(tra_buffer_text(&self->text), label)) {
        tra_json_add_exact_int(self->out, 0);
        self->text.size = 0;
    } else {
        add_gathered(self);
    }
}

static void add_names(writer *self, const tra_column *column, size_t rows)
{
    tra_labels labels = {0};
    if (tra_labels_make(&labels, column, rows, WIDEST_LABEL)) {
        open_member(self, "texts", '[');
        for (size_t row = 0; row < rows; row++)
            add_string(self, tra_label_at(&labels, row));
        tra_buffer_add_byte(self->out, ']');
        open_member(self, "wholes", '[');
        for (size_t row = 0; row < rows; row++)
            add_whole_name(self, tra_column_text(column, row), tra_label_at(&labels, row));
        tra_buffer_add_byte(self->out, ']');
    } else {
        self->out->failed = true;
    }
    tra_labels_release(&labels);
}

static void add_figures(writer *self, const tra_column *column, size_t rows)
{
    open_member(self, "texts", '[');
    for (size_t row = 0; row < rows; row++) {
        tra_print_cell(&self->text, column, row);
        add_gathered(self);
    }
    tra_buffer_add_byte(self->out, ']');
    open_member(self, "values", '[');
    for (size_t row = 0; row < rows; row++) {
        tra_json_separate(self->out);
        if (tra_column_is_null(column, row))
            tra_buffer_add_string(self->out, "null");
        else if (tra_column_type(column) == TRA_TYPE_INT)
            tra_json_add_exact_int(self->out, column->integers[row]);
        else
            tra_print_real(self->out, column->reals[row]);
    }
    tra_buffer_add_byte(self->out, ']');
}

static bool is_charted(const tra_table *table, size_t index)
{
    for (size_t i = 0; i < TRA_CHART_WIDTH; i++)
        if (table->chart.values[i] == index + 1 || table->chart.keys[i] == index + 1)
            return true;
    return (int)index == table->depth_column;
}

static void add_column(writer *self, const tra_table *table, size_t index, size_t rows)
{
    const tra_column *column = &table->columns[index];
    bool is_shown = tra_column_is_shown(column, rows);
    open_member(self, NULL, '{');
    if (is_shown || is_charted(table, index)) {
        tra_json_add_key(self->out, "title");
        tra_print_heading(&self->text, table, column);
        add_gathered(self);
        tra_json_add_flag(self->out, "isShown", is_shown);
        tra_json_add_flag(self->out, "isSpare", column->spec.visibility == TRA_SPARE);
        tra_json_add_flag(self->out, "isId", column->spec.style == TRA_AS_NUMBER);
        tra_json_add_flag(self->out, "isTime", tra_column_is_duration(column));
        tra_json_add_flag(self->out, "isIndented", tra_table_indents(table, column));
        (column->spec.style == TRA_AS_TEXT ? add_names : add_figures)(self, column, rows);
    }
    tra_buffer_add_byte(self->out, '}');
}

static void add_indexes(writer *self, const char *key, const uint32_t *numbers)
{
    open_member(self, key, '[');
    for (size_t i = 0; i < TRA_CHART_WIDTH; i++)
        tra_json_add_exact_int(self->out, (int64_t)numbers[i] - 1);
    tra_buffer_add_byte(self->out, ']');
}

static void add_chart(writer *self, const tra_chart *chart)
{
    static const char *const kinds[TRA_CHART_KINDS] = {"",     "bars",   "change",  "columns",
                                                       "line", "matrix", "profile", "flame"};
    open_member(self, "chart", '{');
    add_string_member(self, "kind", tra_text_of(kinds[chart->kind]));
    add_indexes(self, "values", chart->values);
    add_indexes(self, "keys", chart->keys);
    tra_json_add_int(self->out, "inner", (int64_t)chart->inner - 1);
    tra_buffer_add_byte(self->out, '}');
}

static size_t most_rows(const tra_table *table, size_t rows)
{
    size_t columns = 1;
    for (size_t i = 0; i < table->column_count; i++)
        columns += tra_column_is_shown(&table->columns[i], rows);
    return tra_chart_is_picture(&table->chart) ? PICTURE_CELLS / columns + 1 : TRA_DOCUMENT_ROWS;
}

static void add_table(writer *self, const tra_table *table)
{
    size_t given = tra_top_count(table->row_count, self->document->top);
    size_t all = table->row_count + table->omitted_rows;
    size_t rows = tra_top_count(given, (int64_t)most_rows(table, given));
    /* The first rows of these would be one corner of the picture. */
    tra_table *largest = NULL;
    if (rows < given && table->chart.kind >= TRA_CHART_MATRIX) {
        table = largest = tra_table_largest(table, table->chart.values[0] - 1, rows);
        self->out->failed |= !largest || tra_table_status(largest);
        rows = largest ? largest->row_count : 0;
    }
    if (!self->out->failed && table) {
        open_member(self, "table", '{');
        tra_json_add_int(self->out, "rowCount", (int64_t)rows);
        tra_json_add_int(self->out, "omitted", (int64_t)(all - rows));
        tra_json_add_int(self->out, "depth", table->depth_column);
        open_member(self, "columns", '[');
        for (size_t i = 0; i < table->column_count; i++)
            add_column(self, table, i, rows);
        tra_buffer_add_byte(self->out, ']');
        add_chart(self, &table->chart);
        tra_buffer_add_byte(self->out, '}');
    }
    tra_table_free(largest);
}

static void add_origin(writer *self, const tra_origin *origin)
{
    add_string_member(self, "source", tra_buffer_text(&origin->source));
    open_member(self, "warnings", '[');
    for (tra_text rest = tra_buffer_text(&origin->warnings); rest.size;)
        add_string(self, tra_text_take_until(&rest, '\n'));
    tra_buffer_add_byte(self->out, ']');
    tra_json_add_int(self->out, "furtherWarnings", (int64_t)origin->further_warnings);
}

void tra_write_report_page(tra_output *output, const tra_document *document)
{
    writer self = {document, &output->buffer};
    tra_buffer_add(self.out, document_head, sizeof document_head);
    tra_buffer_add_byte(self.out, '{');
    add_string_member(&self, "title", tra_text_of(document->title ? document->title : ""));
    add_origin(&self, document->origin);
    open_member(&self, "sections", '[');
    for (size_t i = 0; i < document->section_count; i++) {
        open_member(&self, NULL, '{');
        add_runs(&self, &document->sections[i]);
        if (document->sections[i].table)
            add_table(&self, document->sections[i].table);
        tra_buffer_add_byte(self.out, '}');
    }
    tra_buffer_add_byte(self.out, ']');
    open_member(&self, "tables", '[');
    for (size_t i = 0; i < document->table_count; i++) {
        const tra_report_entry *entry = &document->tables[i];
        open_member(&self, NULL, '{');
        add_string_member(&self, "name", tra_text_of(entry->name));
        add_string_member(&self, "caption", tra_text_of(entry->caption ? entry->caption : ""));
        add_table(&self, entry->table);
        tra_buffer_add_byte(self.out, '}');
    }
    tra_buffer_add_string(self.out, "]}");
    tra_buffer_add(self.out, document_tail, sizeof document_tail);
    self.out->failed |= self.text.failed || self.scratch.failed;
    tra_buffer_free(&self.text);
    tra_buffer_free(&self.scratch);
}
