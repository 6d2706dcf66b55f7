/* Opening a database without changing it or its folder, and lending out connections to it. */
#ifndef TRA_FORMATS_SQLITE_DATABASE_H
#define TRA_FORMATS_SQLITE_DATABASE_H

#include "formats/format.h"
#include "formats/sqlite/image.h"

#include <pthread.h>
#include <sqlite3.h>

typedef struct tra_db tra_db;

/* For one thread at a time. */
typedef struct tra_db_connection {
    tra_db *database;
    sqlite3 *handle;
    struct tra_db_rows *rows; /* those being read */
    bool has_row_function;
    struct tra_db_connection *next_idle;
} tra_db_connection;

struct tra_db {
    const char *name;
    int64_t max_string;
    tra_db_image image;
    /* Only stored tables are ever read: a view or a virtual table could compute for ever. */
    tra_pool tables, views;
    pthread_mutex_t lock; /* guards `idle`, and loading the image */
    tra_db_connection *idle;
};

/* Close the database even if this fails. */
TRA_CHECKED tra_error *tra_db_open(tra_db *database, const tra_file *file);

/* Begins a pass over the database of the file being listed, and warns if it is cut short. Unload
 * the database after listing, even if this fails, and again after its last part. */
TRA_CHECKED tra_error *tra_db_begin(tra_listing *listing);

TRA_CHECKED tra_error *tra_db_connect(tra_db *database, tra_db_connection **connection);

/* Keeps the connection for the next part, since each has to parse the schema. Accepts NULL. */
void tra_db_disconnect(tra_db_connection *connection);

/* Closes the connections, none of which may be in use, and unloads the image. */
void tra_db_unload(tra_db *database);

/* The error for a status of SQLite's. */
TRA_NEVER_NULL tra_error *tra_db_error(const tra_db *database, int status);

void tra_db_close(tra_db *database);

#endif
