/* Rows reach their visitor through a function in the WHERE clause, which is true only at the end of
 * a batch. That spares SQLite the return from sqlite3_step() and the column calls for every row.
 */
#include "formats/sqlite/rows.h"

#include "base/number.h"
#include "base/text.h"
#include "model/arguments.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void take_row(sqlite3_context *call, int count, sqlite3_value **cells)
{
    (void)count;
    tra_db_rows *rows = ((tra_db_connection *)sqlite3_user_data(call))->rows;
    int64_t id = sqlite3_value_int64(cells[0]);
    /* Rowids only rise. Checking that also ends a walk over pages that point at each other. */
    rows->is_damaged = (id <= rows->last_id && rows->count) || id > rows->range.end;
    rows->is_done = rows->is_damaged || (id == rows->range.end && id != INT64_MAX);
    if (TRA_LIKELY(!rows->is_done)) {
        rows->last_id = id;
        rows->count++;
        rows->visit(rows->context, cells + 1);
    }
    if (TRA_UNLIKELY(rows->is_done || rows->count % TRA_BATCH_EVENTS == 0))
        sqlite3_result_int(call, true);
}

const char *tra_db_find_table(const tra_pool *tables, const char *table, const char *suffix)
{
    char name[256];
    int size = snprintf(name, sizeof name, "%s%s", table, suffix);
    if (size < 0 || (size_t)size >= sizeof name)
        return NULL;
    return tra_pool_text(tables, tra_pool_find(tables, (tra_text){name, (size_t)size})).data;
}

/* Generated columns, which could compute anything, are not listed. */
static int list_columns(tra_db_connection *connection, const char *table, tra_pool *columns)
{
    char *sql = sqlite3_mprintf("PRAGMA table_info(\"%w\")", table);
    sqlite3_stmt *statement = NULL;
    int status =
        sql ? sqlite3_prepare_v2(connection->handle, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW)
        tra_pool_add(columns, tra_text_of((const char *)sqlite3_column_text(statement, 1)));
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return columns->failed ? SQLITE_NOMEM : status == SQLITE_DONE ? SQLITE_OK : status;
}

static bool is_listed(const tra_pool *columns, const char *name)
{
    for (uint32_t id = 1; name && id <= tra_pool_count(columns); id++)
        if (sqlite3_stricmp(tra_pool_text(columns, id).data, name) == 0)
            return true;
    return false;
}

bool tra_db_has_column(tra_db_connection *connection, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(connection->handle, "main", table, column, NULL, NULL,
                                         NULL, NULL, NULL) == SQLITE_OK;
}

/* False if the table lacks the column. */
static bool add_column(sqlite3_str *sql, const tra_pool *columns, const tra_db_column *column)
{
    const char *name = is_listed(columns, column->name)         ? column->name
                       : is_listed(columns, column->other_name) ? column->other_name
                                                                : NULL;
    if (!name)
        sqlite3_str_appendall(sql, ", NULL");
    else if (column->type == TRA_DB_MESSAGE)
        sqlite3_str_appendf(sql,
                            ", CASE WHEN \"%w\" <> '{}' AND json_valid(\"%w\")"
                            " THEN json_extract(\"%w\", '$.message') END",
                            name, name, name);
    else
        sqlite3_str_appendf(sql, ", \"%w\"", name);
    return name != NULL;
}

static void write_query(tra_db_rows *rows, const char *table, const tra_pool *columns,
                        sqlite3_str *sql)
{
    const tra_db_query *query = rows->query;
    sqlite3_str_appendf(sql,
                        "SELECT 1 FROM \"%w\" NOT INDEXED WHERE _rowid_ >= %lld"
                        " AND tra_take_row(_rowid_",
                        table, (long long)rows->range.first);
    for (const tra_db_column *column = query->columns; column->name && !rows->is_done; column++) {
        rows->is_done = !add_column(sql, columns, column) && column->need == TRA_DB_REQUIRED;
        if (rows->is_done)
            tra_warn(rows->diagnostics, TRA_DIAGNOSTIC_DAMAGED,
                     tra_in_file(rows->connection->database->name),
                     "table %s has no column '%s', so it is left out", table, column->name);
    }
    for (const tra_db_argument *argument = query->arguments;
         rows->has_arguments && argument && argument->name; argument++)
        add_column(sql, columns, &(tra_db_column){.name = argument->column});
    sqlite3_str_appendall(sql, ")");
}

static int prepare(tra_db_rows *rows, const char *table)
{
    tra_db_connection *connection = rows->connection;
    tra_pool columns = {0};
    int status = list_columns(connection, table, &columns);
    if (status == SQLITE_OK && !connection->has_row_function) {
        status = sqlite3_create_function(connection->handle, "tra_take_row", -1,
                                         SQLITE_UTF8 | SQLITE_DIRECTONLY, connection, take_row,
                                         NULL, NULL);
        connection->has_row_function = status == SQLITE_OK;
    }
    if (status == SQLITE_OK) {
        sqlite3_str *builder = sqlite3_str_new(NULL);
        write_query(rows, table, &columns, builder);
        char *sql = sqlite3_str_finish(builder);
        if (!rows->is_done)
            status = sql ? sqlite3_prepare_v2(connection->handle, sql, -1, &rows->statement, NULL)
                         : SQLITE_NOMEM;
        sqlite3_free(sql);
    }
    tra_pool_free(&columns);
    return status;
}

tra_error *tra_db_rows_open(tra_db_rows *rows)
{
    const tra_db *database = rows->connection->database;
    const char *table = tra_db_find_table(&database->tables, rows->query->table, rows->suffix);
    rows->is_done = !table;
    int status = table ? prepare(rows, table) : SQLITE_OK;
    if (status == SQLITE_ERROR)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(database->name),
                             "cannot read table %s: %s", table,
                             sqlite3_errmsg(rows->connection->handle));
    return status == SQLITE_OK ? NULL : tra_db_error(database, status);
}

static void warn_of_damage(const tra_db_rows *rows)
{
    tra_place place = tra_in_file(rows->connection->database->name);
    if (rows->count)
        tra_warn(rows->diagnostics, TRA_DIAGNOSTIC_DAMAGED, place,
                 "table %s is damaged after row %" PRId64 "; rows are lost", rows->query->table,
                 rows->last_id);
    else
        tra_warn(rows->diagnostics, TRA_DIAGNOSTIC_DAMAGED, place,
                 "table %s is damaged; rows are lost", rows->query->table);
}

tra_error *tra_db_rows_step(tra_db_rows *rows)
{
    if (rows->is_done)
        return NULL;
    tra_db_connection *connection = rows->connection;
    tra_db_rows *outer = connection->rows;
    connection->rows = rows;
    /* Only while rows are read, since it would also limit the schema and SQLite's messages. */
    int limit = sqlite3_limit(connection->handle, SQLITE_LIMIT_LENGTH,
                              (int)tra_min(connection->database->max_string, INT32_MAX));
    int status = sqlite3_step(rows->statement);
    sqlite3_limit(connection->handle, SQLITE_LIMIT_LENGTH, limit);
    connection->rows = outer;
    rows->is_done |= status != SQLITE_ROW;
    TRA_TRY(tra_db_image_check(&connection->database->image));
    if (rows->is_damaged || (status & 0xFF) == SQLITE_CORRUPT)
        warn_of_damage(rows);
    else if (status != SQLITE_ROW && status != SQLITE_DONE)
        return tra_db_error(connection->database, status);
    return NULL;
}

void tra_db_rows_close(tra_db_rows *rows)
{
    sqlite3_finalize(rows->statement);
    rows->statement = NULL;
}

tra_error *tra_db_rows_read(tra_db_rows *rows)
{
    tra_error *error = tra_db_rows_open(rows);
    while (!error && !rows->is_done)
        error = tra_db_rows_step(rows);
    tra_db_rows_close(rows);
    return error;
}

int64_t tra_db_convert_int(sqlite3_value *cell)
{
    int type = sqlite3_value_type(cell);
    int64_t value;
    if (type == SQLITE_TEXT)
        return tra_parse_scaled(tra_db_text(cell), 0, &value) ? value : TRA_NULL_INT;
    double real = type == SQLITE_FLOAT ? sqlite3_value_double(cell) : NAN;
    return fabs(real) < 0x1p63 ? llround(real) : TRA_NULL_INT;
}

double tra_db_real(sqlite3_value *cell)
{
    int type = sqlite3_value_type(cell);
    double value = NAN;
    if (type == SQLITE_TEXT)
        return tra_parse_real(tra_text_trim(tra_db_text(cell)), &value) ? value : NAN;
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        value = sqlite3_value_double(cell);
    return isfinite(value) ? value : NAN;
}

void tra_db_pack_arguments(tra_buffer *list, const tra_db_argument *arguments,
                           sqlite3_value **cells)
{
    for (; arguments->name; arguments++, cells++) {
        int type = sqlite3_value_type(*cells);
        if (type == SQLITE_INTEGER)
            tra_arguments_add_int(list, arguments->name, sqlite3_value_int64(*cells));
        else if (type == SQLITE_FLOAT)
            tra_arguments_add_real(list, arguments->name, sqlite3_value_double(*cells));
        else if (type == SQLITE_TEXT && sqlite3_value_bytes(*cells))
            tra_arguments_add_text(list, arguments->name, tra_db_text(*cells));
    }
}
