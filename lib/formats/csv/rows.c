#include "formats/csv/rows.h"

#include "base/number.h"
#include "base/text.h"

enum {
    MOST_LINES_OF_A_ROW = 64,
    LONGEST_NUMBER = 64,
    GROUP_DIGITS = 3,
};

tra_error *tra_csv_rows_open(tra_csv_rows *rows, const tra_file *file, uint32_t text_column,
                             const tra_options *options, tra_diagnostics *diagnostics)
{
    const tra_csv_header *header = file->contents;
    *rows = (tra_csv_rows){.header = header,
                           .diagnostics = diagnostics,
                           .text_column = text_column,
                           .room = calloc(header->columns + 1, sizeof *rows->room)};
    if (!rows->room)
        return tra_error_memory();
    if (header->has_bare_returns)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(file->name),
                             "its lines end in carriage returns alone; convert it first: "
                             "tr '\\r' '\\n'");
    TRA_TRY(tra_lines_open(&rows->lines, file->source, (size_t)options->max_string));
    tra_text line;
    for (int64_t i = 0; i < header->line; i++)
        TRA_TRY(tra_lines_next(&rows->lines, &line));
    return NULL;
}

/* The rest of a quoted cell whose first inner quote is doubled. There is room in `unescaped`. */
static const char *unescape(tra_csv_rows *self, const char *at, const char *end, tra_text *cell)
{
    char *first = self->unescaped.data + self->unescaped.size, *out = first;
    for (; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"')) {
            *cell = (tra_text){first, (size_t)(out - first)};
            self->unescaped.size += cell->size;
            return at;
        }
        *out++ = *at;
    }
    return NULL;
}

/* Reads a cell of standard CSV. Returns where it ends, or NULL if it is not one. */
static TRA_ALWAYS_INLINE const char *take_cell(tra_csv_rows *self, const char *at, const char *end,
                                               char delimiter, bool is_long, tra_text *cell)
{
    while (TRA_UNLIKELY(at < end && *at == ' '))
        at++;
    const char *first = at;
    if (at == end || *at != '"') {
        while (at < end && *at != delimiter)
            at++;
        *cell = (tra_text){first, (size_t)(at - first)};
        while (TRA_UNLIKELY(cell->size && first[cell->size - 1] == ' '))
            cell->size--;
        return at;
    }
    at = ++first;
    if (is_long)
        at = memchr(at, '"', (size_t)(end - at));
    while (!is_long && at < end && *at != '"')
        at++;
    if (!at || at == end)
        return NULL;
    *cell = (tra_text){first, (size_t)(at++ - first)};
    if (TRA_LIKELY(at == end || *at == delimiter))
        return at;
    if (*at == '"')
        at = unescape(self, first, end, cell);
    while (at && at < end && *at == ' ')
        at++;
    return at && (at == end || *at == delimiter) ? at : NULL;
}

/* A spreadsheet may add empty cells at the end of a row, or leave off those with no name. */
static bool split_standard(tra_csv_rows *self, tra_text line)
{
    const char *at = line.data, *end = at + line.size;
    size_t count = 0, columns = self->header->columns;
    size_t text_column = self->text_column;
    char delimiter = self->header->delimiter;
    tra_text *cells = self->room;
    for (;; at++) {
        /* Most cells are numbers, which need no trimming. */
        const char *first = at;
        while (at < end && tra_is_digit(*at))
            at++;
        if (TRA_LIKELY(at < end && *at == delimiter && count < columns)) {
            cells[count++] = (tra_text){first, (size_t)(at - first)};
            continue;
        }
        at = take_cell(self, first, end, delimiter, count == text_column, &cells[count]);
        if (!at || (count == columns && cells[count].size))
            return false;
        count += count < columns;
        if (at == end)
            break;
    }
    return count > TRA_LAST(&self->header->places);
}

static tra_text without_quotes(tra_text cell)
{
    cell = tra_text_trim(cell);
    return cell.size >= 2 && cell.data[0] == '"' && cell.data[cell.size - 1] == '"'
               ? (tra_text){cell.data + 1, cell.size - 2}
               : cell;
}

/* Takes off what follows the last delimiter. Absent text if there is none. */
static tra_text take_last_cell(tra_text *line, char delimiter)
{
    const char *found = line->size ? memrchr(line->data, delimiter, line->size) : NULL;
    if (!found)
        return TRA_NO_TEXT;
    tra_text cell = tra_text_after(*line, (size_t)(found + 1 - line->data));
    line->size -= cell.size + 1;
    return without_quotes(cell);
}

/* Whether the text has taken in the cell after it, or the whole of a row that lost its newline. */
static bool holds_other_cells(tra_text text, char delimiter)
{
    if (tra_csv_int(take_last_cell(&text, delimiter)) != TRA_NULL_INT)
        return true;
    const char after_text[] = {'"', delimiter};
    for (const char *found; (found = memmem(text.data, text.size, after_text, 2));) {
        tra_text rest = text = tra_text_after(text, (size_t)(found + 2 - text.data));
        tra_text first = without_quotes(tra_text_take_until(&rest, delimiter));
        tra_text second = without_quotes(tra_text_take_until(&rest, delimiter));
        if (tra_csv_int(first) != TRA_NULL_INT && tra_csv_int(second) != TRA_NULL_INT)
            return true;
    }
    return false;
}

static bool split_from_both_ends(tra_csv_rows *self, tra_text line)
{
    char delimiter = self->header->delimiter;
    if (self->text_column == TRA_NONE)
        return false;
    for (size_t i = 0; i < self->text_column; i++)
        self->room[i] = without_quotes(tra_text_take_until(&line, delimiter));
    for (size_t i = self->header->columns - 1; i > self->text_column; i--) {
        self->room[i] = take_last_cell(&line, delimiter);
        if (!self->room[i].data || tra_text_contains(self->room[i], TRA_TEXT("\"")))
            return false;
    }
    tra_text text = self->room[self->text_column] = without_quotes(line);
    bool is_left_open = text.size && text.data[0] == '"' && text.data == tra_text_trim(line).data;
    return line.data && !is_left_open && !holds_other_cells(line, delimiter);
}

static bool split(tra_csv_rows *self, tra_text line)
{
    self->unescaped.size = 0;
    return tra_buffer_reserve(&self->unescaped, line.size) &&
           (split_standard(self, line) || split_from_both_ends(self, line));
}

static bool is_empty(const tra_csv_rows *self, tra_text line)
{
    /* That is a row cut after its first byte. */
    if (TRA_UNLIKELY(line.size == 1) && line.data[0] == '"')
        return false;
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] != self->header->delimiter && line.data[i] != '"' &&
            !tra_is_blank(line.data[i]))
            return false;
    return true;
}

/* As where files were joined end to end. */
static bool repeats_header(const tra_csv_rows *self)
{
    const tra_csv_header *header = self->header;
    return tra_text_equals_any_case(self->room[TRA_LAST(&header->places)],
                                    tra_pool_text(&header->names, tra_pool_count(&header->names)));
}

static void warn_of_row(tra_csv_rows *self, int64_t line, bool is_cut, const char *has)
{
    tra_place place = tra_at_line(self->lines.path, line);
    if (is_cut)
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_TRUNCATED, place,
                 "the file is cut short in this row, which is skipped");
    else
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_BAD_EVENT, place, "skipped a row that has %s",
                 has);
}

void tra_csv_skip_row(tra_csv_rows *rows, const char *has)
{
    warn_of_row(rows, rows->line, rows->lines.is_partial, has);
}

static void drop_begun_row(tra_csv_rows *self, bool is_cut)
{
    for (int64_t i = 0; i < self->begun_lines; i++)
        warn_of_row(self, self->begun_at + i, is_cut && i == self->begun_lines - 1,
                    "more or fewer cells than the header");
    self->begun_lines = 0;
}

/* For a line that is no row by itself: whether it completes one. */
static bool continue_row(tra_csv_rows *self, tra_text line)
{
    size_t quotes = 0;
    for (size_t i = 0; self->begun_lines == 1 && i < self->begun.size; i++)
        quotes += self->begun.data[i] == '"';
    if (self->begun_lines == MOST_LINES_OF_A_ROW || (self->begun_lines == 1 && quotes % 2 == 0))
        drop_begun_row(self, false);
    if (self->begun_lines++) {
        tra_buffer_add_byte(&self->begun, '\n');
    } else {
        self->begun.size = 0;
        self->begun_at = self->line;
    }
    tra_buffer_add_text(&self->begun, line);
    if (self->begun_lines == 1 || !split(self, tra_buffer_text(&self->begun)))
        return false;
    self->line = self->begun_at;
    self->begun_lines = 0;
    return true;
}

static void finish(tra_csv_rows *self)
{
    drop_begun_row(self, self->lines.is_partial);
    const char *damage = tra_stream_damage(self->lines.stream);
    if (damage)
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_DAMAGED,
                 tra_at_line(self->lines.path, self->lines.number), "%s", damage);
}

tra_error *tra_csv_rows_next(tra_csv_rows *rows)
{
    for (rows->cells = NULL; !rows->cells;) {
        tra_text line;
        TRA_TRY(tra_lines_next(&rows->lines, &line));
        if (!line.data) {
            finish(rows);
            break;
        }
        rows->line = rows->lines.number;
        if (is_empty(rows, line)) {
            if (rows->begun_lines)
                tra_buffer_add_byte(&rows->begun, '\n');
        } else if (TRA_LIKELY(split(rows, line))) {
            drop_begun_row(rows, false);
            rows->cells = repeats_header(rows) ? NULL : rows->room;
        } else if (continue_row(rows, line)) {
            rows->cells = rows->room;
        }
        if (rows->unescaped.failed || rows->begun.failed)
            return tra_error_memory();
    }
    return NULL;
}

void tra_csv_rows_close(tra_csv_rows *rows)
{
    tra_lines_close(&rows->lines);
    tra_buffer_free(&rows->unescaped);
    tra_buffer_free(&rows->begun);
    free(rows->room);
    *rows = (tra_csv_rows){0};
}

/* The cell with a point for any comma, in `room`; absent text if it is too long for a number. */
static tra_text with_point(tra_text cell, char *room)
{
    cell = tra_text_trim(cell);
    if (cell.size > LONGEST_NUMBER)
        return TRA_NO_TEXT;
    for (size_t i = 0; i < cell.size; i++)
        room[i] = (char)(cell.data[i] == ',' ? '.' : cell.data[i]);
    return (tra_text){room, cell.size};
}

bool tra_csv_is_rounded(tra_text cell)
{
    char room[LONGEST_NUMBER];
    tra_text number = with_point(cell, room);
    size_t end = 0, decimals = 0;
    for (bool has_point = false; end < number.size && (number.data[end] | 0x20) != 'e'; end++) {
        decimals += has_point;
        has_point |= number.data[end] == '.';
    }
    int64_t exponent;
    double value;
    return end < number.size && tra_parse_real(number, &value) &&
           tra_parse_int(tra_text_after(number, end + 1), &exponent) &&
           exponent > (int64_t)decimals;
}

/* A number such as "1,234,567.5" without the marks between its thousands, in `room`. Absent text if
 * it has none. It `is_doubtful` if its only mark could as well be a decimal point. */
static tra_text ungroup(tra_text cell, char room[LONGEST_NUMBER], bool *is_doubtful)
{
    static const char *const marks[] = {",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"};
    cell = tra_text_trim(cell);
    tra_text rest = cell;
    size_t size = tra_text_take_digits(&rest).size, groups = 0, mark = 0;
    while (mark < TRA_COUNT(marks) && !tra_text_starts_with(rest, tra_text_of(marks[mark])))
        mark++;
    if (size == 0 || size > GROUP_DIGITS || cell.data[0] == '0' || mark == TRA_COUNT(marks) ||
        cell.size > LONGEST_NUMBER)
        return TRA_NO_TEXT;
    memcpy(room, cell.data, size);
    for (; tra_text_take_prefix(&rest, tra_text_of(marks[mark])); groups++) {
        tra_text group = tra_text_take_digits(&rest);
        if (group.size != GROUP_DIGITS)
            return TRA_NO_TEXT;
        memcpy(room + size, group.data, GROUP_DIGITS);
        size += GROUP_DIGITS;
    }
    if (rest.size && rest.data[0] != '.' && rest.data[0] != ',')
        return TRA_NO_TEXT;
    *is_doubtful = groups == 1 && rest.size == 0 && mark < 2;
    return (tra_text){room, size + with_point(rest, room + size).size};
}

int64_t tra_csv_int(tra_text cell)
{
    int64_t value;
    if (TRA_LIKELY(tra_parse_int(cell, &value)))
        return value;
    char room[LONGEST_NUMBER];
    bool is_doubtful = false;
    tra_text number = ungroup(cell, room, &is_doubtful);
    /* As a whole number "1.024" is 1024, but "1.000" may be 1. */
    if ((is_doubtful && tra_text_ends_with(number, TRA_TEXT("000"))) || tra_csv_is_rounded(cell))
        return TRA_NULL_INT;
    number = number.data ? number : with_point(cell, room);
    double real;
    return tra_parse_scaled(number, 0, &value) && tra_parse_real(number, &real) &&
                   real == (double)value
               ? value
               : TRA_NULL_INT;
}

bool tra_csv_real(tra_csv_rows *rows, tra_text cell, double *value)
{
    /* Semicolons are what a spreadsheet writes where the comma is the decimal mark. */
    bool has_semicolons = rows->header->delimiter == ';';
    if (TRA_LIKELY(!has_semicolons && tra_parse_real(cell, value)))
        return true;
    char room[LONGEST_NUMBER];
    bool is_doubtful = false;
    tra_text number = ungroup(cell, room, &is_doubtful);
    if (!number.data || (is_doubtful && has_semicolons))
        number = with_point(cell, room);
    if (is_doubtful && !(has_semicolons && tra_text_contains(cell, TRA_TEXT(","))))
        tra_warn(rows->diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_csv_place(rows),
                 "the mark in '%.*s' may be a decimal point or group thousands, and it is read as "
                 "%.*s; if that is wrong, save the file without grouping digits",
                 (int)cell.size, cell.data, (int)number.size, number.data);
    return tra_parse_real(number, value);
}
