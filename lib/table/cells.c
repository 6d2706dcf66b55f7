/* The public calls that read a table's shape and cells. */
#include "table/table.h"

#include <inttypes.h>

int64_t tra_table_row_count(const tra_table *table)
{
    return table ? (int64_t)table->row_count : 0;
}

int32_t tra_table_column_count(const tra_table *table)
{
    return table ? (int32_t)table->column_count : 0;
}

static const tra_column *column_at(const tra_table *table, int32_t column)
{
    return column >= 0 && column < tra_table_column_count(table) ? &table->columns[column] : NULL;
}

const char *tra_table_column_name(const tra_table *table, int32_t column)
{
    const tra_column *found = column_at(table, column);
    return found ? found->spec.name : NULL;
}

int32_t tra_table_column_type(const tra_table *table, int32_t column)
{
    const tra_column *found = column_at(table, column);
    return found ? (int32_t)tra_column_type(found) : TRA_TYPE_NULL;
}

int32_t tra_table_column_index(const tra_table *table, const char *name)
{
    return name ? tra_table_find_column(table, name) : -1;
}

tra_error *tra_table_find_cell(const tra_table *table, int64_t row, const char *column,
                               const tra_column **found)
{
    if (!table || !column)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "the table or the column is NULL");
    TRA_TRY(tra_table_check_column(table, column));
    if (row < 0 || row >= tra_table_row_count(table))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "there is no row %" PRId64 " in a table of %zu", row,
                             table->row_count);
    *found = &table->columns[tra_table_find_column(table, column)];
    return NULL;
}

static tra_error *check_type(const tra_column *column, enum tra_type type)
{
    static const char *const holds[] = {
        [TRA_TYPE_INT] = "integers", [TRA_TYPE_REAL] = "reals", [TRA_TYPE_TEXT] = "text"};
    enum tra_type actual = tra_column_type(column);
    if (actual != type && !(type == TRA_TYPE_REAL && actual == TRA_TYPE_INT))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "the column '%s' holds %s, not %s",
                             column->spec.name, holds[actual], holds[type]);
    return NULL;
}

static tra_error *find_cell(const tra_table *table, int64_t row, const char *column,
                            enum tra_type type, const tra_column **found)
{
    tra_error *error = tra_table_find_cell(table, row, column, found);
    return error || !*found ? error : check_type(*found, type);
}

static double real_at(const tra_column *column, size_t row)
{
    return tra_column_is_null(column, row)           ? NAN
           : tra_column_type(column) == TRA_TYPE_INT ? (double)column->integers[row]
                                                     : column->reals[row];
}

tra_error *tra_table_get_int(const tra_table *table, int64_t row, const char *column,
                             int64_t *value)
{
    TRA_REQUIRE_OUTPUT(value);
    const tra_column *found = NULL;
    tra_error *error = find_cell(table, row, column, TRA_TYPE_INT, &found);
    if (error || !found)
        return error;
    *value = found->integers[row];
    return NULL;
}

tra_error *tra_table_get_real(const tra_table *table, int64_t row, const char *column,
                              double *value)
{
    TRA_REQUIRE_OUTPUT(value);
    const tra_column *found = NULL;
    tra_error *error = find_cell(table, row, column, TRA_TYPE_REAL, &found);
    if (error || !found)
        return error;
    *value = real_at(found, (size_t)row);
    return NULL;
}

tra_error *tra_table_get_text(const tra_table *table, int64_t row, const char *column,
                              const char **text, size_t *size)
{
    if (size)
        *size = 0;
    TRA_REQUIRE_OUTPUT(text);
    const tra_column *found = NULL;
    tra_error *error = find_cell(table, row, column, TRA_TYPE_TEXT, &found);
    if (error || !found)
        return error;
    tra_text cell = tra_column_text(found, (size_t)row);
    *text = cell.data;
    if (size)
        *size = cell.size;
    return NULL;
}

static tra_error *check_cells(const tra_table *table, int32_t column, int64_t first, int64_t count,
                              enum tra_type type)
{
    int64_t rows = tra_table_row_count(table);
    if (!column_at(table, column))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "there is no column %" PRId32 " in a table of %zu", column,
                             table->column_count);
    if (first < 0 || count < 0 || count > rows - first)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "cannot read %" PRId64 " rows from row %" PRId64
                             " in a table of %" PRId64,
                             count, first, rows);
    return check_type(&table->columns[column], type);
}

tra_error *tra_table_read_ints(const tra_table *table, int32_t column, int64_t first_row,
                               int64_t row_count, int64_t *values)
{
    TRA_REQUIRE(table);
    if (row_count)
        TRA_REQUIRE(values);
    TRA_TRY(check_cells(table, column, first_row, row_count, TRA_TYPE_INT));
    for (int64_t i = 0; i < row_count; i++)
        values[i] = table->columns[column].integers[first_row + i];
    return NULL;
}

tra_error *tra_table_read_reals(const tra_table *table, int32_t column, int64_t first_row,
                                int64_t row_count, double *values)
{
    TRA_REQUIRE(table);
    if (row_count)
        TRA_REQUIRE(values);
    TRA_TRY(check_cells(table, column, first_row, row_count, TRA_TYPE_REAL));
    for (int64_t i = 0; i < row_count; i++)
        values[i] = real_at(&table->columns[column], (size_t)(first_row + i));
    return NULL;
}

tra_error *tra_table_read_texts(const tra_table *table, int32_t column, int64_t first_row,
                                int64_t row_count, const char **texts, size_t *sizes)
{
    TRA_REQUIRE(table);
    if (row_count)
        TRA_REQUIRE(texts);
    TRA_TRY(check_cells(table, column, first_row, row_count, TRA_TYPE_TEXT));
    for (int64_t i = 0; i < row_count; i++) {
        tra_text cell = tra_column_text(&table->columns[column], (size_t)(first_row + i));
        texts[i] = cell.data;
        if (sizes)
            sizes[i] = cell.size;
    }
    return NULL;
}
