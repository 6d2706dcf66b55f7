#include "table/order.h"

#include "table/top.h"

typedef struct ordering {
    const tra_table *table;
    const tra_column *column;
    tra_direction direction;
} ordering;

static int compare_cells(const tra_column *column, uint32_t a, uint32_t b, bool absolute)
{
    if (tra_column_type(column) == TRA_TYPE_TEXT)
        return column->ids[a] == column->ids[b]
                   ? 0
                   : tra_text_compare(tra_column_text(column, a), tra_column_text(column, b));
    if (tra_column_type(column) == TRA_TYPE_INT)
        return absolute ? tra_compare_int(llabs(column->integers[a]), llabs(column->integers[b]))
                        : tra_compare_int(column->integers[a], column->integers[b]);
    double left = absolute ? fabs(column->reals[a]) : column->reals[a];
    double right = absolute ? fabs(column->reals[b]) : column->reals[b];
    return (left > right) - (left < right);
}

static int break_tie(const tra_table *table, uint32_t a, uint32_t b, bool by_text)
{
    int order = 0;
    for (size_t i = 0; !order && i < table->column_count; i++)
        if ((tra_column_type(&table->columns[i]) == TRA_TYPE_TEXT) == by_text)
            order = compare_cells(&table->columns[i], a, b, false);
    return order;
}

static inline bool row_before(const void *context, uint32_t a, uint32_t b)
{
    const ordering *by = context;
    bool a_is_null = tra_column_is_null(by->column, a);
    if (a_is_null != tra_column_is_null(by->column, b))
        return !a_is_null;
    int order =
        a_is_null ? 0 : compare_cells(by->column, a, b, by->direction == TRA_LARGEST_CHANGE);
    if (order)
        return (order < 0) == (by->direction == TRA_ASCENDING);
    order = break_tie(by->table, a, b, true);
    return (order ? order : break_tie(by->table, a, b, false)) < 0;
}

int tra_table_find_sort_column(const tra_table *table, const char *name)
{
    int index = tra_table_find_column(table, name);
    size_t size = strlen(name);
    for (size_t i = 0; table && index < 0 && i < table->column_count; i++) {
        const char *column = table->columns[i].spec.name;
        if (strncmp(column, name, size) == 0 && strcmp(column + size, "_ns") == 0)
            index = (int)i;
    }
    return index;
}

static uint32_t *top_rows(tra_table *table, const char *column, tra_direction direction,
                          int64_t top)
{
    if (!table || table->failed)
        return NULL;
    ordering by = {table, &table->columns[tra_table_find_column(table, column)], direction};
    uint32_t *rows = tra_top_indexes(table->row_count, top, row_before, &by);
    table->failed = !rows;
    return rows;
}

uint32_t *tra_table_sorted_rows(tra_table *table, const char *column, tra_direction direction)
{
    return top_rows(table, column, direction, 0);
}

void tra_table_keep_rows(tra_table *table, const uint32_t *rows, size_t count)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count && !table->failed; i++) {
        tra_column *column = &table->columns[i];
        size_t size = tra_column_cell_size(column);
        char *cells = calloc(count + 1, size);
        table->failed = !cells;
        if (!cells)
            return;
        for (size_t row = 0; row < count; row++) {
            if (size == sizeof *column->ids)
                memcpy(cells + row * size, &column->ids[rows[row]], sizeof *column->ids);
            else
                memcpy(cells + row * size, &column->integers[rows[row]], sizeof *column->integers);
        }
        free(column->cells);
        column->cells = cells;
    }
    table->row_count = table->row_capacity = count;
}

void tra_table_sort(tra_table *table, const char *column, tra_direction direction)
{
    tra_table_sort_top(table, column, direction, 0);
}

void tra_table_sort_top(tra_table *table, const char *column, tra_direction direction, int64_t top)
{
    uint32_t *rows = top_rows(table, column, direction, top);
    if (!rows)
        return;
    size_t kept = tra_top_count(table->row_count, top);
    table->omitted_rows += table->row_count - kept;
    tra_table_keep_rows(table, rows, kept);
    free(rows);
}

void tra_table_cut(tra_table *table, int64_t top)
{
    if (table && top > 0 && (size_t)top < table->row_count) {
        table->omitted_rows += table->row_count - (size_t)top;
        table->row_count = (size_t)top;
    }
}

tra_table *tra_table_select(const tra_table *table, const char *const *columns, int64_t top)
{
    enum {
        MOST_COLUMNS = 32
    };
    if (!table || table->failed)
        return NULL;
    tra_column_spec specs[MOST_COLUMNS];
    size_t sources[MOST_COLUMNS], count = 0;
    for (; count < MOST_COLUMNS && columns[count]; count++) {
        sources[count] = (size_t)tra_table_find_column(table, columns[count]);
        specs[count] = table->columns[sources[count]].spec;
        specs[count].visibility = TRA_SHOWN;
    }
    tra_table *selected = tra_table_new(specs, count);
    size_t rows = tra_top_count(table->row_count, top);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++)
            tra_table_put_cell(selected, table, row, sources[i]);
    if (selected)
        selected->omitted_rows = table->omitted_rows + table->row_count - rows;
    return selected;
}
