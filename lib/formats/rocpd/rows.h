/* Reading a table's rows in batches, whichever of the known columns it has. */
#ifndef TRA_FORMATS_ROCPD_ROWS_H
#define TRA_FORMATS_ROCPD_ROWS_H

#include "formats/rocpd/database.h"

enum rocpd_cell_type {
    ROCPD_INT,
    ROCPD_REAL,
    ROCPD_TEXT,
    ROCPD_MESSAGE, /* text: the "message" of the JSON object in the column */
};

enum rocpd_need {
    ROCPD_OPTIONAL, /* reads as null if the table lacks it */
    ROCPD_REQUIRED,
};

typedef struct rocpd_column {
    const char *name;
    enum rocpd_cell_type type;
    enum rocpd_need need;
    const char *other_name; /* in some writers' files */
} rocpd_column;

/* A list of columns that ends as a query's must. */
#define ROCPD_COLUMNS(...) ((const rocpd_column[]){__VA_ARGS__, {0}})
#define ROCPD_NEEDS(name)                                                                          \
    {                                                                                              \
        name, ROCPD_INT, ROCPD_REQUIRED                                                            \
    }

/* A column that becomes a span's argument. */
typedef struct rocpd_argument {
    const char *column, *name;
} rocpd_argument;

/* What to read from a table. Both lists end with a zeroed entry. */
typedef struct rocpd_query {
    const char *table; /* without its suffix */
    const rocpd_column *columns;
    const rocpd_argument *arguments; /* their cells follow the columns'; or NULL */
} rocpd_query;

/* The rows from one rowid up to, and without, another that exists. */
typedef struct rocpd_range {
    int64_t first, end;
} rocpd_range;

#define ROCPD_ALL_ROWS ((rocpd_range){INT64_MIN, INT64_MAX})

typedef void (*rocpd_visitor)(void *context, sqlite3_value **cells);

typedef struct rocpd_rows {
    /* Set by the caller. */
    rocpd_connection *connection;
    tra_diagnostics *diagnostics;
    const rocpd_query *query;
    const char *suffix;
    bool has_arguments;
    rocpd_range range;
    rocpd_visitor visit;
    void *context;

    sqlite3_stmt *statement;
    int64_t count, last_id;
    bool is_done, is_damaged;
} rocpd_rows;

/* Finds the stored table's whole name, which lives with the database; NULL if there is none. */
const char *tra_rocpd_find_table(const tra_pool *tables, const char *table, const char *suffix);

/* A table that is absent has no rows; so has one that lacks a required column, with a warning.
 * Close the rows even if this fails. */
TRA_CHECKED tra_error *tra_rocpd_rows_open(rocpd_rows *rows);

/* Visits a batch of rows. Damage ends the rows with a warning. A visitor may read other rows. */
TRA_CHECKED tra_error *tra_rocpd_rows_step(rocpd_rows *rows);

void tra_rocpd_rows_close(rocpd_rows *rows);

/* Opens, reads and closes. */
TRA_CHECKED tra_error *tra_rocpd_rows_read(rocpd_rows *rows);

bool tra_rocpd_has_column(rocpd_connection *connection, const char *table, const char *column);

int64_t tra_rocpd_convert_int(sqlite3_value *cell);

/* A whole number, however it is stored; or TRA_NULL_INT. */
static inline int64_t tra_rocpd_int(sqlite3_value *cell)
{
    return TRA_LIKELY(sqlite3_value_type(cell) == SQLITE_INTEGER) ? sqlite3_value_int64(cell)
                                                                  : tra_rocpd_convert_int(cell);
}

/* A finite number, however it is stored; or NaN. */
double tra_rocpd_real(sqlite3_value *cell);

/* It lives until the next row; absent for a null. */
static inline tra_text tra_rocpd_text(sqlite3_value *cell)
{
    const char *data = (const char *)sqlite3_value_text(cell);
    return (tra_text){data, data ? (size_t)sqlite3_value_bytes(cell) : 0};
}

/* Packs the cells of a query's arguments, leaving out nulls and empty text. */
void tra_rocpd_pack_arguments(tra_buffer *list, const rocpd_argument *arguments,
                              sqlite3_value **cells);

#endif
