/* Reading a table's rows in batches, whichever of the known columns it has. */
#ifndef TRA_FORMATS_SQLITE_ROWS_H
#define TRA_FORMATS_SQLITE_ROWS_H

#include "formats/sqlite/database.h"

enum tra_db_cell_type {
    TRA_DB_INT,
    TRA_DB_REAL,
    TRA_DB_TEXT,
    TRA_DB_MESSAGE, /* text: the "message" of the JSON object in the column */
};

enum tra_db_need {
    TRA_DB_OPTIONAL, /* reads as null if the table lacks it */
    TRA_DB_REQUIRED,
};

typedef struct tra_db_column {
    const char *name;
    enum tra_db_cell_type type;
    enum tra_db_need need;
    const char *other_name; /* in some writers' files */
} tra_db_column;

/* A list of columns that ends as a query's must. */
#define TRA_DB_COLUMNS(...) ((const tra_db_column[]){__VA_ARGS__, {0}})
#define TRA_DB_NEEDS(name)                                                                         \
    {                                                                                              \
        name, TRA_DB_INT, TRA_DB_REQUIRED                                                          \
    }

/* A column that becomes a span's argument. */
typedef struct tra_db_argument {
    const char *column, *name;
} tra_db_argument;

/* What to read from a table. Both lists end with a zeroed entry. */
typedef struct tra_db_query {
    const char *table; /* without its suffix */
    const tra_db_column *columns;
    const tra_db_argument *arguments; /* their cells follow the columns'; or NULL */
} tra_db_query;

/* The rows from one rowid up to, and without, another that exists. */
typedef struct tra_db_range {
    int64_t first, end;
} tra_db_range;

#define TRA_DB_ALL_ROWS ((tra_db_range){INT64_MIN, INT64_MAX})

typedef void (*tra_db_visitor)(void *context, sqlite3_value **cells);

typedef struct tra_db_rows {
    /* Set by the caller. */
    tra_db_connection *connection;
    tra_diagnostics *diagnostics;
    const tra_db_query *query;
    const char *suffix;
    bool has_arguments;
    tra_db_range range;
    tra_db_visitor visit;
    void *context;

    sqlite3_stmt *statement;
    int64_t count, last_id;
    bool is_done, is_damaged;
} tra_db_rows;

/* Finds the stored table's whole name, which lives with the database; NULL if there is none. */
const char *tra_db_find_table(const tra_pool *tables, const char *table, const char *suffix);

/* A table that is absent has no rows; so has one that lacks a required column, with a warning.
 * Close the rows even if this fails. */
TRA_CHECKED tra_error *tra_db_rows_open(tra_db_rows *rows);

/* Visits a batch of rows. Damage ends the rows with a warning. A visitor may read other rows. */
TRA_CHECKED tra_error *tra_db_rows_step(tra_db_rows *rows);

void tra_db_rows_close(tra_db_rows *rows);

/* Opens, reads and closes. */
TRA_CHECKED tra_error *tra_db_rows_read(tra_db_rows *rows);

bool tra_db_has_column(tra_db_connection *connection, const char *table, const char *column);

int64_t tra_db_convert_int(sqlite3_value *cell);

/* A whole number, however it is stored; or TRA_NULL_INT. */
static inline int64_t tra_db_int(sqlite3_value *cell)
{
    return TRA_LIKELY(sqlite3_value_type(cell) == SQLITE_INTEGER) ? sqlite3_value_int64(cell)
                                                                  : tra_db_convert_int(cell);
}

/* A finite number, however it is stored; or NaN. */
double tra_db_real(sqlite3_value *cell);

/* It lives until the next row; absent for a null. */
static inline tra_text tra_db_text(sqlite3_value *cell)
{
    const char *data = (const char *)sqlite3_value_text(cell);
    return (tra_text){data, data ? (size_t)sqlite3_value_bytes(cell) : 0};
}

/* Packs the cells of a query's arguments, leaving out nulls and empty text. */
void tra_db_pack_arguments(tra_buffer *list, const tra_db_argument *arguments,
                           sqlite3_value **cells);

#endif
