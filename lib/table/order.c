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

/* The columns of `table` that `names` has, or with no `names` all of them, and no rows. `sources`
 * gets their indexes, and the caller frees it. */
static tra_table *new_like(const tra_table *table, const char *const *names, size_t count,
                           size_t **sources)
{
    tra_column_spec *specs = calloc(count + 1, sizeof *specs);
    *sources = calloc(count + 1, sizeof **sources);
    for (size_t i = 0; specs && *sources && i < count; i++) {
        (*sources)[i] = names ? (size_t)tra_table_find_column(table, names[i]) : i;
        specs[i] = table->columns[(*sources)[i]].spec;
        specs[i].visibility = names ? TRA_SHOWN : specs[i].visibility;
    }
    tra_table *made = specs && *sources ? tra_table_new(specs, count) : NULL;
    if (made && table->depth_column >= 0)
        made->depth_column =
            tra_table_find_column(made, table->columns[table->depth_column].spec.name);
    free(specs);
    return made;
}

static void copy_row(tra_table *made, const tra_table *table, size_t row, const size_t *sources)
{
    for (size_t i = 0; i < made->column_count; i++)
        tra_table_put_cell(made, table, row, sources[i]);
}

tra_table *tra_table_select(const tra_table *table, const char *const *columns, int64_t top)
{
    if (!table || table->failed)
        return NULL;
    size_t count = 0, *sources, rows = tra_top_count(table->row_count, top);
    while (columns[count])
        count++;
    tra_table *made = new_like(table, columns, count, &sources);
    for (size_t row = 0; made && row < rows; row++)
        copy_row(made, table, row, sources);
    if (made)
        made->omitted_rows = table->omitted_rows + table->row_count - rows;
    tra_table_inherit_chart(made, table, false);
    free(sources);
    return made;
}

tra_table *tra_table_largest(const tra_table *table, size_t column, size_t count)
{
    ordering by = {table, &table->columns[column], TRA_DESCENDING};
    uint32_t *best = tra_top_indexes(table->row_count, (int64_t)count, row_before, &by);
    bool *is_kept = calloc(table->row_count + 1, sizeof *is_kept);
    size_t *sources = NULL;
    tra_table *made = best && is_kept ? new_like(table, NULL, table->column_count, &sources) : NULL;
    for (size_t i = 0; made && i < tra_top_count(table->row_count, (int64_t)count); i++)
        is_kept[best[i]] = true;
    int64_t deepest = INT64_MAX; /* that has its parent */
    for (size_t row = 0; made && row < table->row_count; row++) {
        int64_t depth =
            table->depth_column < 0 ? 0 : table->columns[table->depth_column].integers[row];
        if (depth > deepest)
            continue;
        deepest = is_kept[row] ? INT64_MAX : depth;
        if (is_kept[row])
            copy_row(made, table, row, sources);
    }
    tra_table_inherit_chart(made, table, true);
    free(sources);
    free(is_kept);
    free(best);
    return made;
}

static tra_error *check_choice(const tra_table *table, const char *const *columns, size_t count,
                               int64_t first, int64_t step, int64_t rows)
{
    if (columns && count == 0)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "a table needs a column");
    for (size_t i = 0; columns && i < count; i++) {
        TRA_REQUIRE(columns[i]);
        TRA_TRY(tra_table_check_column(table, columns[i]));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(columns[earlier], columns[i]) == 0)
                return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                                     "the column '%s' is named twice", columns[i]);
    }
    tra_int128 last = first + (tra_int128)step * ((tra_int128)rows - 1), all = table->row_count;
    if (rows < 0 || step == 0 || (rows && (first < 0 || first >= all || last < 0 || last >= all)))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "those are not rows of a table of %zu", table->row_count);
    return NULL;
}

tra_error *tra_table_slice(const tra_table *table, const char *const *columns, size_t column_count,
                           int64_t first_row, int64_t step, int64_t row_count, tra_table **slice)
{
    TRA_REQUIRE_OUTPUT(slice);
    TRA_REQUIRE(table);
    TRA_TRY(check_choice(table, columns, column_count, first_row, step, row_count));
    size_t *sources;
    tra_table *made =
        new_like(table, columns, columns ? column_count : table->column_count, &sources);
    for (int64_t i = 0; made && i < row_count; i++)
        copy_row(made, table, (size_t)(first_row + step * i), sources);
    bool has_every_row = step == 1 && (size_t)row_count == table->row_count;
    tra_table_inherit_chart(made, table, has_every_row);
    if (made) {
        made->omitted_rows = has_every_row ? table->omitted_rows : 0;
        made->failed |= !tra_origin_copy(&made->origin, &table->origin);
    }
    free(sources);
    return tra_table_deliver(made, NULL, slice);
}
