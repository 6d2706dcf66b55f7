#include "write/table/cell.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/output.h"
#include "base/text.h"

static bool has_column(const tra_table *table, tra_text name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (tra_text_equals(tra_text_of(table->columns[i].spec.name), name))
            return true;
    return false;
}

void tra_print_heading(tra_buffer *out, const tra_table *table, const tra_column *column)
{
    /* A duration is shown with its own unit. */
    tra_text name = tra_text_of(column->spec.name);
    bool drops_unit =
        tra_column_is_duration(column) && tra_text_take_suffix(&name, TRA_TEXT("_ns"));
    tra_escape_terminal(out, name);
    if (drops_unit && has_column(table, name))
        tra_buffer_add_string(out, "_time");
}

static void print_count(tra_buffer *out, int64_t count)
{
    if (count > -1000 && count < 1000) {
        tra_print_int(out, count);
    } else {
        print_count(out, count / 1000);
        tra_buffer_format(out, ",%03d", abs((int)(count % 1000)));
    }
}

static void print_real(tra_buffer *out, double value)
{
    double size = fabs(value);
    if (size >= 1e15 || (size > 0 && size < 1e-6))
        tra_print_real(out, value);
    else if (size >= 9999.5 || value == round(value))
        print_count(out, llround(value));
    else
        tra_print_fixed(out, value, size >= 100 ? 1 : size >= 1 ? 2 : 2 - (int)floor(log10(size)));
}

void tra_print_cell(tra_buffer *out, const tra_column *column, size_t row)
{
    tra_style style = column->spec.style;
    if (tra_column_is_null(column, row)) {
        tra_buffer_add_string(out, style == TRA_AS_TEXT ? "" : "-");
        return;
    }
    switch (style) {
    case TRA_AS_TEXT:
        tra_escape_terminal(out, tra_column_text(column, row));
        break;
    case TRA_AS_NUMBER:
        tra_print_int(out, column->integers[row]);
        break;
    case TRA_AS_COUNT:
        print_count(out, column->integers[row]);
        break;
    case TRA_AS_DURATION:
        tra_print_duration(out, (double)column->integers[row]);
        break;
    case TRA_AS_BYTES:
        tra_print_bytes(out, (double)column->integers[row]);
        break;
    case TRA_AS_REAL:
        print_real(out, column->reals[row]);
        break;
    case TRA_AS_REAL_DURATION:
        tra_print_duration(out, column->reals[row]);
        break;
    case TRA_AS_SHARE:
        tra_print_fixed(out, column->reals[row] * 100, 1);
        tra_buffer_add_byte(out, '%');
        break;
    case TRA_AS_BANDWIDTH:
        tra_print_bytes(out, column->reals[row]);
        tra_buffer_add_string(out, "/s");
        break;
    }
}

/* The width that the byte at `at` adds. wcwidth() follows the locale, so this knows only the main
 * blocks: combining marks take no room, and East Asian scripts and emoji take two columns. */
static size_t width_at(const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    if (tra_continues_character(*at) || bytes[0] == 0xCC || (bytes[0] == 0xCD && bytes[1] < 0xB0))
        return 0;
    if (bytes[0] < 0xE0)
        return 1;
    uint32_t point = (bytes[0] & 0x0FU) << 12 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
    return bytes[0] >= 0xF0 || (point >= 0x2E80 && point <= 0xD7A3) ||
                   (point >= 0xFF01 && point <= 0xFF60)
               ? 2
               : 1;
}

size_t tra_display_width(tra_text text)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= (unsigned char)text.data[i];
    if (bits < 0x80)
        return text.size;
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++)
        width += width_at(text.data + i);
    return width;
}

tra_text tra_fitting_head(tra_text text, size_t width)
{
    size_t size = 0;
    for (size_t used = 0; size < text.size && used + width_at(text.data + size) <= width; size++)
        used += width_at(text.data + size);
    return (tra_text){text.data, size};
}

size_t tra_print_fitted(tra_buffer *out, tra_text text, size_t width)
{
    const tra_text gap = TRA_TEXT("...");
    size_t whole = tra_display_width(text);
    if (whole <= width || width <= gap.size) {
        tra_buffer_add_text(out, text);
        return whole;
    }
    size_t room = width - gap.size, head = tra_fitting_head(text, room - room / 2).size;
    size_t used = tra_display_width((tra_text){text.data, head}), tail = text.size;
    while (used + width_at(text.data + tail - 1) <= room)
        used += width_at(text.data + --tail);
    while (tail < text.size && tra_continues_character(text.data[tail]))
        tail++;
    tra_buffer_add(out, text.data, head);
    tra_buffer_add_text(out, gap);
    tra_buffer_add(out, text.data + tail, text.size - tail);
    return used + gap.size;
}

tra_error *tra_table_format_cell(const tra_table *table, int64_t row, const char *column,
                                 char **text)
{
    TRA_REQUIRE_OUTPUT(text);
    const tra_column *found;
    TRA_TRY(tra_table_find_cell(table, row, column, &found));
    tra_output output = {0};
    tra_print_cell(&output.buffer, found, (size_t)row);
    return tra_output_finish_text(&output, NULL, text);
}
