#include "formats/sqlite/database.h"

#include <inttypes.h>

tra_error *tra_db_error(const tra_db *database, int status)
{
    tra_error *change = tra_db_image_check(&database->image);
    if (change)
        return change;
    tra_place place = tra_in_file(database->name);
    switch (status & 0xFF) {
    case SQLITE_NOMEM:
        return tra_error_memory();
    case SQLITE_TOOBIG:
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "a string is longer than %" PRId64 " bytes; raise max-string",
                             database->max_string);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return tra_error_new(TRA_ERROR_IO, place, "cannot read: %s", sqlite3_errstr(status));
    default:
        if (database->image.is_cut)
            return tra_error_new(TRA_ERROR_DAMAGED,
                                 tra_at_offset(database->name, database->image.size),
                                 "the database is cut short, and its list of tables is lost");
        return tra_error_new(TRA_ERROR_DAMAGED, place, "the database is damaged: %s",
                             sqlite3_errstr(status));
    }
}

static int open_handle(tra_db_vfs *vfs, bool is_cut, sqlite3 **handle)
{
    int status = tra_db_vfs_connect(vfs, false, handle);
    if (status != SQLITE_OK)
        return status;
    sqlite3_extended_result_codes(*handle, true);
    sqlite3_db_config(*handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    /* Despite its name, this is what lets SQLite read a file that lacks its last pages. */
    sqlite3_db_config(*handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, is_cut, NULL);
    /* Each page is read once, so a cache that fits the processor's is the fastest. */
    return sqlite3_exec(*handle,
                        "PRAGMA cache_size = 32; PRAGMA cell_size_check = ON;"
                        "SELECT 1 FROM sqlite_master LIMIT 1",
                        NULL, NULL, NULL);
}

tra_error *tra_db_connect(tra_db *database, tra_db_connection **connection)
{
    pthread_mutex_lock(&database->lock);
    *connection = database->idle;
    if (*connection)
        database->idle = (*connection)->next_idle;
    tra_error *error = tra_db_image_load(&database->image);
    pthread_mutex_unlock(&database->lock);
    if (*connection || error)
        return error;
    sqlite3 *handle = NULL;
    int status = open_handle(&database->image.vfs, database->image.is_cut, &handle);
    *connection = status == SQLITE_OK ? malloc(sizeof **connection) : NULL;
    if (!*connection) {
        sqlite3_close(handle);
        return status == SQLITE_OK ? tra_error_memory() : tra_db_error(database, status);
    }
    **connection = (tra_db_connection){.database = database, .handle = handle};
    return NULL;
}

void tra_db_disconnect(tra_db_connection *connection)
{
    if (!connection)
        return;
    tra_db *database = connection->database;
    pthread_mutex_lock(&database->lock);
    connection->next_idle = database->idle;
    database->idle = connection;
    pthread_mutex_unlock(&database->lock);
}

void tra_db_unload(tra_db *database)
{
    while (database->idle) {
        tra_db_connection *connection = database->idle;
        database->idle = connection->next_idle;
        sqlite3_close(connection->handle);
        free(connection);
    }
    tra_db_image_unload(&database->image);
}

static int list_tables(tra_db *database, sqlite3 *handle)
{
    sqlite3_stmt *statement;
    int status = sqlite3_prepare_v2(
        handle, "SELECT name, rootpage FROM sqlite_master WHERE type IN ('table', 'view')", -1,
        &statement, NULL);
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW)
        tra_pool_add(sqlite3_column_int64(statement, 1) ? &database->tables : &database->views,
                     tra_text_of((const char *)sqlite3_column_text(statement, 0)));
    sqlite3_finalize(statement);
    if (database->tables.failed || database->views.failed)
        return SQLITE_NOMEM;
    /* Views come last, so a cut often takes them and leaves the tables. */
    if (database->image.is_cut && (status & 0xFF) == SQLITE_CORRUPT &&
        tra_pool_count(&database->tables))
        return SQLITE_DONE;
    return database->image.is_cut && tra_pool_count(&database->tables) == 0 ? SQLITE_CORRUPT
                                                                            : status;
}

/* The schema usually lies at the start, so the whole file need not be unpacked just to be
 * recognised. Any failure is met again, and reported, when the whole is tried. */
static bool list_tables_from_start(tra_db *database)
{
    enum {
        START_BYTES = 512 * 1024
    };
    tra_view view = {TRA_VIEW_MEMORY, .bytes = malloc(START_BYTES)};
    size_t size = 0;
    bool is_gzip;
    tra_error *error = view.bytes ? tra_source_peek(database->image.source, (char *)view.bytes,
                                                    START_BYTES, &size, &is_gzip)
                                  : NULL;
    view.size = (int64_t)size;
    tra_db_vfs vfs = {0};
    sqlite3 *handle = NULL;
    /* SQLite takes the file's true size from its header, as long as it is no more than this. */
    bool is_listed = !error && size == START_BYTES &&
                     tra_db_vfs_init(&vfs, &view, INT64_C(1) << 39) == SQLITE_OK &&
                     open_handle(&vfs, false, &handle) == SQLITE_OK &&
                     list_tables(database, handle) == SQLITE_DONE;
    sqlite3_close(handle);
    tra_db_vfs_release(&vfs);
    tra_error_free(error);
    free((char *)view.bytes);
    return is_listed;
}

tra_error *tra_db_open(tra_db *database, const tra_file *file)
{
    *database = (tra_db){.name = file->name, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRA_TRY(tra_db_image_open(&database->image, file));
    if (file->is_gzip && !database->image.is_held && list_tables_from_start(database))
        return NULL;
    tra_db_connection *connection;
    tra_error *error = tra_db_connect(database, &connection);
    if (connection) {
        int status = list_tables(database, connection->handle);
        error = status == SQLITE_DONE ? tra_db_image_check(&database->image)
                                      : tra_db_error(database, status);
    }
    tra_db_disconnect(connection);
    tra_db_unload(database);
    return error;
}

tra_error *tra_db_begin(tra_listing *listing)
{
    tra_db *database = listing->file->contents;
    database->max_string = listing->options->max_string;
    TRA_TRY(tra_db_image_load(&database->image));
    if (database->image.is_cut)
        tra_warn(listing->diagnostics, TRA_DIAGNOSTIC_TRUNCATED,
                 tra_at_offset(database->name, database->image.size),
                 "the database is cut short; the rows before the cut are kept");
    return NULL;
}

void tra_db_close(tra_db *database)
{
    tra_db_unload(database);
    tra_db_image_close(&database->image);
    tra_pool_free(&database->tables);
    tra_pool_free(&database->views);
    pthread_mutex_destroy(&database->lock);
}
