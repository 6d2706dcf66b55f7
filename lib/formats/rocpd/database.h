/* Opening a database without changing it or its folder, and lending out connections to it. */
#ifndef TRA_FORMATS_ROCPD_DATABASE_H
#define TRA_FORMATS_ROCPD_DATABASE_H

#include "formats/format.h"
#include "formats/rocpd/image.h"

#include <pthread.h>
#include <sqlite3.h>

typedef struct rocpd_database rocpd_database;

/* For one thread at a time. */
typedef struct rocpd_connection {
    rocpd_database *database;
    sqlite3 *handle;
    struct rocpd_rows *rows; /* those being read */
    bool has_row_function;
    struct rocpd_connection *next_idle;
} rocpd_connection;

struct rocpd_database {
    const char *name;
    int64_t size, max_string;
    tra_buffer uri; /* unless there is an image */
    rocpd_image image;
    bool is_cut;
    /* Only stored tables are ever read: a view or a virtual table could compute for ever. */
    tra_pool tables, views;
    pthread_mutex_t lock; /* guards `idle` */
    rocpd_connection *idle;
};

/* Close the database even if this fails. */
TRA_CHECKED tra_error *tra_rocpd_database_open(rocpd_database *database, tra_listing *listing);

TRA_CHECKED tra_error *tra_rocpd_connect(rocpd_database *database, rocpd_connection **connection);

/* Keeps the connection for the next part, since each has to parse the schema. Accepts NULL. */
void tra_rocpd_disconnect(rocpd_connection *connection);

/* Closes the connections that are not in use. */
void tra_rocpd_close_idle(rocpd_database *database);

/* The error for a status of SQLite's. */
TRA_NEVER_NULL tra_error *tra_rocpd_error(const rocpd_database *database, int status);

void tra_rocpd_database_close(rocpd_database *database);

#endif
