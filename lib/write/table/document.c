#include "write/table/document.h"

bool tra_section_next_run(const tra_section *section, tra_run *run)
{
    const tra_indexes *bounds = &section->names;
    size_t at = run->next++;
    if (at > bounds->count)
        return false;
    size_t start = at ? bounds->items[at - 1] : 0;
    size_t end = at < bounds->count ? bounds->items[at] : strlen(section->heading);
    run->text = (tra_text){section->heading + start, end - start};
    run->is_name = at % 2;
    return true;
}

bool tra_column_is_shown(const tra_column *column, size_t rows)
{
    for (size_t row = 0; column->spec.visibility != TRA_HIDDEN && row < rows; row++)
        if (!tra_column_is_null(column, row))
            return true;
    return rows == 0 && column->spec.visibility == TRA_SHOWN;
}

bool tra_say_rest(tra_buffer *out, const tra_table *table, size_t rows, const char *before,
                  const char *after)
{
    size_t omitted = table->omitted_rows + table->row_count - rows;
    if (table->has_unread_rest)
        tra_buffer_format(out, "%s... the rest was not read%s", before, after);
    else if (omitted)
        tra_buffer_format(out, "%s... and %zu more%s", before, omitted, after);
    return table->has_unread_rest || omitted;
}

bool tra_labels_make(tra_labels *labels, const tra_column *column, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++)
        if (!tra_labels_add(labels, column, width))
            return false;
    return tra_labels_tell_apart(labels, column);
}
