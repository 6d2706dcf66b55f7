/* Laying a table out for a terminal. */
#include "base/demangle.h"
#include "base/escape.h"
#include "write/table/cell.h"
#include "write/table/document.h"
#include "write/table/table_writer.h"

enum {
    GAP = 2,
    INDENT = 2,
    DEEPEST_INDENT = 24,
    /* Text is never squeezed below this; spare columns go before it is squeezed below the next. */
    NARROWEST_TEXT = 12,
    COMFORTABLE_TEXT = 40,
    /* One outsize name does not push every other row's columns this far out. */
    WIDEST_PADDING = 100,
    /* Bars take up to a quarter of the width. */
    LONGEST_BAR = 30,
};

typedef struct layout {
    const tra_table *table;
    size_t rows;
    size_t *widths; /* per column; 0 if it is left out */
    size_t tree_column;
    tra_buffer cell, demangled;
    bool shortens;
    tra_labels *labels; /* per column, if text is shortened; without rows where none is needed */
    size_t bar_width;
    int64_t longest_bar; /* its value */
} layout;

static bool is_text(const layout *self, size_t column)
{
    return self->table->columns[column].spec.style == TRA_AS_TEXT;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t indent_of(const layout *self, size_t column, size_t row)
{
    if (column != self->tree_column || row == SIZE_MAX)
        return 0;
    int64_t depth = self->table->columns[self->table->depth_column].integers[row];
    return INDENT * (size_t)tra_min(tra_max(depth, 0), DEEPEST_INDENT);
}

/* Row SIZE_MAX is the heading. */
static tra_text cell_at(layout *self, size_t column, size_t row)
{
    self->cell.size = 0;
    if (row == SIZE_MAX)
        tra_print_heading(&self->cell, self->table, &self->table->columns[column]);
    else
        tra_print_cell(&self->cell, &self->table->columns[column], row);
    return self->cell.failed ? TRA_TEXT("") : tra_buffer_text(&self->cell);
}

static size_t natural_width(layout *self, size_t index)
{
    const tra_column *column = &self->table->columns[index];
    size_t width = tra_display_width(cell_at(self, index, SIZE_MAX));
    if (!tra_column_is_shown(column, self->rows))
        return 0;
    for (size_t row = 0; row < self->rows; row++) {
        tra_text text = cell_at(self, index, row);
        size_t cell = tra_display_width(text);
        if (self->shortens && tra_is_mangled(text))
            cell = larger(cell, tra_display_width(tra_demangle(&self->demangled, text)));
        cell += indent_of(self, index, row);
        width = larger(width, cell);
    }
    return width;
}

static size_t line_width(const layout *self, size_t text_cap)
{
    size_t width = 0;
    for (size_t i = 0; i < self->table->column_count; i++)
        if (self->widths[i])
            width += (width ? GAP : 0) +
                     (is_text(self, i) ? smaller(self->widths[i], text_cap) : self->widths[i]);
    return width;
}

static void fit(layout *self, size_t width)
{
    size_t count = self->table->column_count;
    for (size_t i = count; i-- > 0 && line_width(self, COMFORTABLE_TEXT) > width;)
        if (self->table->columns[i].spec.visibility == TRA_SPARE)
            self->widths[i] = 0;
    size_t low = NARROWEST_TEXT, high = width;
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        if (line_width(self, middle) <= width)
            low = middle;
        else
            high = middle - 1;
    }
    for (size_t i = 0; i < count; i++)
        if (is_text(self, i))
            self->widths[i] = smaller(self->widths[i], low);
}

/* The text of a time profile is also drawn. */
static bool has_bars(const tra_table *table)
{
    return table->chart.kind == TRA_CHART_PROFILE &&
           tra_column_type(&table->columns[table->chart.values[0] - 1]) == TRA_TYPE_INT;
}

static int64_t bar_value(const layout *self, size_t row)
{
    return self->table->columns[self->table->chart.values[0] - 1].integers[row];
}

/* Gives the width that the bars leave for the columns. */
static size_t plan_bars(layout *self, size_t width)
{
    self->bar_width = width ? smaller(width / 4, LONGEST_BAR) : LONGEST_BAR;
    for (size_t row = 0; row < self->rows; row++)
        self->longest_bar = tra_max(self->longest_bar, bar_value(self, row));
    return width && self->bar_width ? width - self->bar_width - GAP : width;
}

static void write_bar(const layout *self, tra_buffer *out, size_t row)
{
    if (row == SIZE_MAX || self->longest_bar <= 0 || bar_value(self, row) <= 0)
        return;
    size_t size = (size_t)lround((double)bar_value(self, row) / (double)self->longest_bar *
                                 (double)self->bar_width);
    tra_buffer_repeat(out, ' ', size ? GAP : 0);
    tra_buffer_repeat(out, '#', size);
}

/* A deep row of a tree gives up some of its indent rather than all of its name. */
static size_t fitted_indent(const layout *self, size_t column, size_t row, tra_text cell)
{
    size_t width = self->widths[column];
    return smaller(indent_of(self, column, row),
                   width - smaller(width, smaller(tra_display_width(cell), NARROWEST_TEXT)));
}

static bool make_labels(layout *self, size_t index)
{
    const tra_column *column = &self->table->columns[index];
    size_t width = self->widths[index];
    bool is_needed = false, is_ok = true;
    for (size_t row = 0; !is_needed && row < self->rows; row++) {
        tra_text cell = cell_at(self, index, row);
        is_needed =
            indent_of(self, index, row) + tra_display_width(cell) > width || tra_is_mangled(cell);
    }
    for (size_t row = 0; is_needed && is_ok && row < self->rows; row++)
        is_ok = tra_labels_add(&self->labels[index], column,
                               width - fitted_indent(self, index, row, cell_at(self, index, row)));
    return !is_needed || (is_ok && tra_labels_tell_apart(&self->labels[index], column));
}

static void write_line(layout *self, tra_buffer *out, size_t row)
{
    size_t owed = 0; /* spaces, held back so that no line ends in them */
    for (size_t i = 0; i < self->table->column_count; i++) {
        size_t width = self->widths[i];
        if (width == 0)
            continue;
        tra_text cell = cell_at(self, i, row);
        size_t used = is_text(self, i) ? indent_of(self, i, row) : width - tra_display_width(cell);
        if (is_text(self, i) && self->shortens)
            used = fitted_indent(self, i, row, cell);
        if (self->shortens && row < self->labels[i].rows.count)
            cell = tra_label_at(&self->labels[i], row);
        owed += used;
        if (cell.size) {
            tra_buffer_repeat(out, ' ', owed);
            used += tra_print_fitted(out, cell, self->shortens ? width - used : SIZE_MAX);
            owed = 0;
        }
        owed += GAP + width - smaller(width, used);
    }
    write_bar(self, out, row);
    tra_buffer_add_byte(out, '\n');
}

void tra_write_text_table(tra_output *output, const tra_table *table, size_t rows, size_t width)
{
    tra_buffer *out = &output->buffer;
    layout self = {table, rows, calloc(table->column_count + 1, sizeof *self.widths), SIZE_MAX,
                   .shortens = width != 0};
    self.labels = calloc(table->column_count + 1, sizeof *self.labels);
    if (!self.widths || !self.labels) {
        free(self.widths);
        free(self.labels);
        out->failed = true;
        return;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (tra_table_indents(table, &table->columns[i]))
            self.tree_column = i;
        self.widths[i] = natural_width(&self, i);
        if (!width)
            self.widths[i] = smaller(self.widths[i], WIDEST_PADDING);
    }
    size_t room = has_bars(table) ? plan_bars(&self, width) : width;
    if (width)
        fit(&self, room);
    for (size_t i = 0; width && !out->failed && i < table->column_count; i++)
        out->failed = self.widths[i] && is_text(&self, i) && !make_labels(&self, i);
    write_line(&self, out, SIZE_MAX);
    for (size_t row = 0; row < rows && !out->failed && tra_output_flush(output); row++)
        write_line(&self, out, row);
    if (!tra_say_rest(out, table, rows, "", "\n") && rows == 0)
        tra_buffer_add_string(out, "(no rows)\n");
    out->failed |= self.cell.failed || self.demangled.failed;
    tra_buffer_free(&self.demangled);
    tra_buffer_free(&self.cell);
    for (size_t i = 0; i < table->column_count; i++)
        tra_labels_release(&self.labels[i]);
    free(self.labels);
    free(self.widths);
}

/* The length of the longest run of whole words that fits, or of the first word if none does. */
static size_t fitting_words(tra_text line, size_t width)
{
    size_t size = 0;
    for (size_t at = 0, used = 0; at < line.size; size = at) {
        size_t start = at;
        at += strspn(line.data + at, " ");
        at += strcspn(line.data + at, " \n");
        used += tra_display_width((tra_text){line.data + start, at - start});
        if (width && used > width && size)
            break;
    }
    return size;
}

void tra_write_paragraph(tra_output *output, const char *text, size_t width)
{
    tra_buffer safe = {0}, *out = &output->buffer;
    while (*text) {
        size_t size = strcspn(text, "\n"), indent = strspn(text, " ");
        safe.size = 0;
        tra_escape_terminal(&safe, (tra_text){text, size});
        text += size + (text[size] == '\n');
        tra_text rest = tra_text_of(tra_buffer_string(&safe));
        for (size_t lead = 0;; lead = indent) {
            size_t fits = fitting_words(rest, width > lead ? width - lead : width);
            tra_buffer_repeat(out, ' ', lead);
            tra_buffer_add(out, rest.data, fits);
            tra_buffer_add_byte(out, '\n');
            fits += strspn(rest.data + fits, " ");
            rest = (tra_text){rest.data + fits, rest.size - fits};
            if (rest.size == 0)
                break;
        }
    }
    out->failed |= safe.failed;
    tra_buffer_free(&safe);
}
