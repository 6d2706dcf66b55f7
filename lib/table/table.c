#include "table/table.h"

#include "base/buffer.h"

tra_table *tra_table_new(const tra_column_spec *specs, size_t count)
{
    size_t size = sizeof(tra_table) + count * sizeof(tra_column);
    for (size_t i = 0; i < count; i++)
        size += strlen(specs[i].name) + 1;
    tra_table *table = calloc(1, size);
    if (!table)
        return NULL;
    atomic_init(&table->references, 1);
    table->depth_column = -1;
    table->column_count = count;
    char *name = (char *)(table->columns + count);
    for (size_t i = 0; i < count; i++) {
        table->columns[i].spec = specs[i];
        table->columns[i].spec.name = name;
        name = stpcpy(name, specs[i].name) + 1;
    }
    return table;
}

tra_table *tra_table_share(const tra_table *table)
{
    tra_table *shared = (tra_table *)table;
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

void tra_table_free(tra_table *table)
{
    if (!table || atomic_fetch_sub(&table->references, 1) != 1)
        return;
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].cells);
        tra_pool_free(&table->columns[i].texts);
    }
    tra_origin_release(&table->origin);
    free(table);
}

static bool reserve_rows(tra_table *table, size_t rows)
{
    if (!table || table->failed)
        return false;
    if (TRA_LIKELY(rows <= table->row_capacity))
        return true;
    size_t capacity = table->row_capacity;
    for (size_t i = 0; i < table->column_count && !table->failed; i++) {
        tra_column *column = &table->columns[i];
        if (column->is_unwanted)
            continue;
        capacity = table->row_capacity;
        table->failed = rows >= TRA_NONE || !tra_vector_grow(&column->cells, &capacity, rows,
                                                             tra_column_cell_size(column));
    }
    if (!table->failed)
        table->row_capacity = capacity;
    return !table->failed;
}

bool tra_table_add_rows(tra_table *table, size_t count)
{
    if (!table || !reserve_rows(table, table->row_count + count))
        return false;
    table->row_count += count;
    return true;
}

/* The column of the next cell, whose row is stored in `row`; NULL if there is nowhere to put it. */
static tra_column *next_cell(tra_table *table, size_t *row)
{
    if (!table || !reserve_rows(table, table->row_count + 1))
        return NULL;
    tra_column *column = &table->columns[table->next_column++];
    *row = table->row_count;
    if (table->next_column == table->column_count) {
        table->next_column = 0;
        table->row_count++;
    }
    return column->is_unwanted ? NULL : column;
}

tra_error *tra_table_want_columns(tra_table *table, const tra_pool *names)
{
    for (uint32_t id = 1; id <= tra_pool_count(names); id++)
        TRA_TRY(tra_table_check_column(table, tra_pool_text(names, id).data));
    for (size_t i = 0; table && tra_pool_count(names) && i < table->column_count; i++) {
        tra_column *column = &table->columns[i];
        column->is_unwanted = !tra_pool_find(names, tra_text_of(column->spec.name));
        column->spec.visibility = TRA_SHOWN;
    }
    return NULL;
}

void tra_table_drop_unwanted(tra_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->columns[i].is_unwanted)
            table->columns[kept++] = table->columns[i];
    table->column_count = kept;
}

void tra_table_put_int(tra_table *table, int64_t value)
{
    size_t row;
    tra_column *column = next_cell(table, &row);
    if (column)
        column->integers[row] = value;
}

void tra_table_put_sum(tra_table *table, tra_int128 value)
{
    if (table && !tra_fits_int(value))
        table->overflows++;
    tra_table_put_int(table, tra_fits_int(value) ? (int64_t)value : TRA_NULL_INT);
}

void tra_table_put_real(tra_table *table, double value)
{
    size_t row;
    tra_column *column = next_cell(table, &row);
    if (column)
        column->reals[row] = isfinite(value) ? value : NAN;
}

void tra_table_put_text(tra_table *table, tra_text text)
{
    size_t row;
    tra_column *column = next_cell(table, &row);
    if (column)
        column->ids[row] = tra_pool_add(&column->texts, text);
}

void tra_table_put_string(tra_table *table, const char *string)
{
    tra_table_put_text(table, tra_text_of(string));
}

void tra_table_put_pooled(tra_table *table, const tra_pool *pool, uint32_t id)
{
    size_t row;
    tra_column *column = next_cell(table, &row);
    if (column)
        column->ids[row] = tra_pool_import(&column->texts, pool, id);
}

void tra_table_put_null(tra_table *table)
{
    if (!table)
        return;
    enum tra_type type = tra_column_type(&table->columns[table->next_column]);
    if (type == TRA_TYPE_TEXT)
        tra_table_put_text(table, TRA_NO_TEXT);
    else if (type == TRA_TYPE_INT)
        tra_table_put_int(table, TRA_NULL_INT);
    else
        tra_table_put_real(table, NAN);
}

static void put_member(tra_table *table, tra_member member, const void *value)
{
    if (member == TRA_MEMBER_TEXT)
        tra_table_put_text(table, *(const tra_text *)value);
    else if (member == TRA_MEMBER_STRING)
        tra_table_put_string(table, *(const char *const *)value);
    else if (member == TRA_MEMBER_INT)
        tra_table_put_int(table, *(const int64_t *)value);
    else if (member == TRA_MEMBER_REAL)
        tra_table_put_real(table, *(const double *)value);
    else if (*(const tra_int128 *)value == TRA_NULL_INT)
        tra_table_put_null(table);
    else
        tra_table_put_sum(table, *(const tra_int128 *)value);
}

void tra_table_put_row(tra_table *table, const void *row)
{
    for (size_t i = table ? table->next_column : 0; table && i < table->column_count; i++) {
        const tra_column_spec *spec = &table->columns[i].spec;
        if (spec->member == TRA_MEMBER_NONE)
            return;
        put_member(table, spec->member, (const char *)row + spec->offset);
    }
}

void tra_table_put_cell(tra_table *table, const tra_table *from, size_t row, size_t column)
{
    const tra_column *source = &from->columns[column];
    enum tra_type type = tra_column_type(source);
    if (type == TRA_TYPE_TEXT)
        tra_table_put_pooled(table, &source->texts, source->ids[row]);
    else if (type == TRA_TYPE_INT)
        tra_table_put_int(table, source->integers[row]);
    else
        tra_table_put_real(table, source->reals[row]);
}

void tra_table_append(tra_table *table, const tra_table *from)
{
    for (size_t row = 0; row < from->row_count; row++)
        for (size_t column = 0; column < from->column_count; column++)
            tra_table_put_cell(table, from, row, column);
}

tra_error *tra_table_status(const tra_table *table)
{
    bool failed = !table || table->failed;
    for (size_t i = 0; !failed && i < table->column_count; i++)
        failed = table->columns[i].texts.failed;
    return failed ? tra_error_memory() : NULL;
}

tra_error *tra_table_deliver(tra_table *table, tra_error *error, tra_table **result)
{
    if (!error)
        error = tra_table_status(table);
    *result = error ? NULL : table;
    if (error)
        tra_table_free(table);
    return error;
}

int tra_table_find_column(const tra_table *table, const char *name)
{
    for (size_t i = 0; table && i < table->column_count; i++)
        if (strcmp(table->columns[i].spec.name, name) == 0)
            return (int)i;
    return -1;
}

tra_error *tra_table_check_column(const tra_table *table, const char *name)
{
    if (!table)
        return tra_error_memory();
    if (tra_table_find_column(table, name) >= 0)
        return NULL;
    tra_buffer names = {0};
    for (size_t i = 0; i < table->column_count; i++)
        tra_buffer_add_item(&names, table->columns[i].spec.name);
    return tra_error_with_choices(tra_text_of(name), &names, "there is no column '%s'; there are",
                                  name);
}
