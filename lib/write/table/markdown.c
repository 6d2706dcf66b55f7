/* GitHub's Markdown, in a size that a comment on a pull request can hold. */
#include "base/escape.h"
#include "base/text.h"
#include "table/top.h"
#include "write/table/cell.h"
#include "write/table/document.h"

enum {
    /* A comment holds 65,536 characters, and whoever posts one adds a few. */
    MOST_BYTES = 60000,
    ROOM_FOR_NOTICE = 200,
    WIDEST_LABEL = 80,
    LONGEST_NAME = 2000, /* in a sentence */
    MOST_COLUMNS = 8,    /* past these, spare ones are left out */
    DEEPEST_INDENT = 24,
};

typedef struct writer {
    const tra_document *document;
    tra_buffer out, scratch;
    size_t most_rows; /* of a table, or of a list in a paragraph */
} writer;

typedef struct shown_column {
    const tra_column *column;
    tra_labels labels;
    bool is_indented;
} shown_column;

static void add_name(writer *self, tra_text name, bool is_in_table)
{
    self->scratch.size = 0;
    tra_escape_name(&self->scratch, name, LONGEST_NAME);
    tra_escape_markdown_code(&self->out, tra_buffer_text(&self->scratch), is_in_table);
}

/* A line after the first that is indented is an item of a list. Counts in `lines`, and writes none
 * past the most. */
static void add_words(writer *self, tra_text words, size_t *lines)
{
    for (;;) {
        tra_text line = tra_text_take_until(&words, '\n');
        if (*lines <= self->most_rows)
            tra_escape_markdown(&self->out, line);
        if (!words.data)
            return;
        bool is_item = tra_text_take_prefix(&words, TRA_TEXT("  "));
        if (++*lines <= self->most_rows)
            tra_buffer_add_string(&self->out, is_item ? "\n- " : "\n");
    }
}

static void add_text(writer *self, const tra_section *section)
{
    size_t lines = 0;
    for (tra_run run = {0}; tra_section_next_run(section, &run);) {
        if (!run.is_name)
            add_words(self, run.text, &lines);
        else if (lines <= self->most_rows)
            add_name(self, run.text, false);
    }
    if (lines > self->most_rows)
        tra_buffer_format(&self->out, "\n- and %zu more", lines - self->most_rows);
    tra_buffer_add_string(&self->out, "\n\n");
}

static size_t choose_columns(shown_column *shown, const tra_table *table, size_t rows)
{
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < table->column_count; i++)
        count += tra_column_is_shown(&table->columns[i], rows);
    for (size_t i = 0; i < table->column_count; i++) {
        const tra_column *column = &table->columns[i];
        if (tra_column_is_shown(column, rows) &&
            (count <= MOST_COLUMNS || column->spec.visibility != TRA_SPARE))
            shown[kept++] = (shown_column){column, .is_indented = tra_table_indents(table, column)};
    }
    return kept;
}

static void add_headings(writer *self, const tra_table *table, const shown_column *shown,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tra_buffer heading = {0};
        tra_print_heading(&heading, table, shown[i].column);
        tra_buffer_add_string(&self->out, "| ");
        tra_escape_markdown(&self->out, tra_buffer_text(&heading));
        tra_buffer_add_byte(&self->out, ' ');
        self->out.failed |= heading.failed;
        tra_buffer_free(&heading);
    }
    tra_buffer_add_string(&self->out, "|\n");
    for (size_t i = 0; i < count; i++)
        tra_buffer_add_string(&self->out,
                              shown[i].column->spec.style == TRA_AS_TEXT ? "|:--" : "|--:");
    tra_buffer_add_string(&self->out, "|\n");
}

static void add_cell(writer *self, const tra_table *table, const shown_column *shown, size_t row)
{
    tra_buffer_add_string(&self->out, "| ");
    int64_t depth = shown->is_indented ? table->columns[table->depth_column].integers[row] : 0;
    for (int64_t i = 0; i < tra_min(depth, DEEPEST_INDENT); i++)
        tra_buffer_add_string(&self->out, "&emsp;");
    if (shown->column->spec.style == TRA_AS_TEXT) {
        tra_escape_markdown_code(&self->out, tra_label_at(&shown->labels, row), true);
    } else {
        /* A figure must not be parted from its unit. */
        self->scratch.size = 0;
        tra_print_cell(&self->scratch, shown->column, row);
        tra_text unit = tra_buffer_text(&self->scratch);
        tra_buffer_add_text(&self->out, tra_text_take_until(&unit, ' '));
        tra_buffer_add_string(&self->out, unit.data ? "\xC2\xA0" : "");
        tra_buffer_add_text(&self->out, unit);
    }
    tra_buffer_add_byte(&self->out, ' ');
}

static void add_table(writer *self, const tra_table *table)
{
    size_t rows = tra_top_count(tra_top_count(table->row_count, self->document->top),
                                (int64_t)self->most_rows);
    shown_column *shown = calloc(table->column_count + 1, sizeof *shown);
    size_t count = shown ? choose_columns(shown, table, rows) : 0;
    self->out.failed |= !shown;
    for (size_t i = 0; i < count; i++)
        if (shown[i].column->spec.style == TRA_AS_TEXT)
            self->out.failed |=
                !tra_labels_make(&shown[i].labels, shown[i].column, rows, WIDEST_LABEL);
    if (count)
        add_headings(self, table, shown, count);
    for (size_t row = 0; count && row < rows && !self->out.failed; row++) {
        for (size_t i = 0; i < count; i++)
            add_cell(self, table, &shown[i], row);
        tra_buffer_add_string(&self->out, "|\n");
    }
    if (!tra_say_rest(&self->out, table, rows, "\n*", "*\n") && rows == 0)
        tra_buffer_add_string(&self->out, "\n*No rows.*\n");
    tra_buffer_add_byte(&self->out, '\n');
    for (size_t i = 0; i < count; i++)
        tra_labels_release(&shown[i].labels);
    free(shown);
}

/* As code, since they quote names and paths. */
static void add_warnings(writer *self)
{
    const tra_origin *origin = self->document->origin;
    for (tra_text rest = tra_buffer_text(&origin->warnings); rest.size;) {
        tra_buffer_add_string(&self->out, "> **Warning:** ");
        add_name(self, tra_text_take_until(&rest, '\n'), false);
        tra_buffer_add_string(&self->out, rest.size || origin->further_warnings ? "\n>\n" : "\n\n");
    }
    if (origin->further_warnings)
        tra_buffer_format(&self->out, "> And %zu more.\n\n", origin->further_warnings);
}

static void add_section(writer *self, const tra_section *section)
{
    if (*section->heading) {
        tra_buffer_add_string(&self->out, section->table ? "### " : "");
        add_text(self, section);
    }
    if (section->table)
        add_table(self, section->table);
}

/* The warnings follow the verdict, which is the paragraphs before the first table. False if the
 * sections did not all fit. */
static bool add_document(writer *self)
{
    const tra_document *document = self->document;
    bool has_warned = false;
    for (size_t i = 0; i < document->section_count; i++) {
        size_t before = self->out.size;
        if (!has_warned && document->sections[i].table) {
            add_warnings(self);
            has_warned = true;
        }
        add_section(self, &document->sections[i]);
        if (!has_warned && i + 1 == document->section_count)
            add_warnings(self);
        if (self->out.size > MOST_BYTES - ROOM_FOR_NOTICE) {
            self->out.size = before;
            tra_buffer_add_string(&self->out, "*The rest is left out, to fit a comment.*\n\n");
            return false;
        }
    }
    return true;
}

void tra_write_markdown(tra_output *output, const tra_document *document)
{
    writer self = {document, .most_rows = TRA_DOCUMENT_ROWS};
    while (!add_document(&self) && self.most_rows > 1 && !self.out.failed) {
        self.most_rows = self.most_rows * 3 / 4;
        self.out.size = 0;
    }
    /* Each block ends with an empty line, which the last has no need of. */
    tra_buffer_add(&output->buffer, self.out.data, self.out.size ? self.out.size - 1 : 0);
    output->buffer.failed |= self.out.failed || self.scratch.failed;
    tra_buffer_free(&self.out);
    tra_buffer_free(&self.scratch);
}
