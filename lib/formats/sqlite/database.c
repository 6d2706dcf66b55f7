#include "formats/sqlite/database.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    LOCK_WAIT_MS = 1000
};

tra_error *tra_db_error(const tra_db *database, int status)
{
    tra_place place = tra_in_file(database->name);
    switch (status & 0xFF) {
    case SQLITE_NOMEM:
        return tra_error_memory();
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return tra_error_new(
            TRA_ERROR_IO, place,
            "the database is locked by a writer; try again when tracing has ended");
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
        if (database->is_cut)
            return tra_error_new(TRA_ERROR_DAMAGED, tra_at_offset(database->name, database->size),
                                 "the database is cut short, and its list of tables is lost");
        return tra_error_new(TRA_ERROR_DAMAGED, place, "the database is damaged: %s",
                             sqlite3_errstr(status));
    }
}

static int open_handle(const tra_db *database, sqlite3 **handle)
{
    const tra_db_image *image = &database->image;
    int status = sqlite3_open_v2(image->bytes ? ":memory:" : database->uri.data, handle,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
                                     SQLITE_OPEN_PRIVATECACHE,
                                 NULL);
    if (status != SQLITE_OK)
        return status;
    sqlite3_extended_result_codes(*handle, true);
    sqlite3_busy_timeout(*handle, LOCK_WAIT_MS);
    sqlite3_db_config(*handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    /* Despite its name, this is what lets SQLite read a file that lacks its last pages. */
    sqlite3_db_config(*handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, database->is_cut, NULL);
    if (image->bytes) {
        /* SQLite would pad half a page with zeros, and so invent values. */
        int64_t size = tra_db_whole_pages(image->bytes, (int64_t)image->size);
        status = sqlite3_deserialize(*handle, "main", image->bytes, size, size,
                                     SQLITE_DESERIALIZE_READONLY);
    }
    /* Each page is read once, so a cache that fits the processor's is the fastest. */
    if (status == SQLITE_OK)
        status = sqlite3_exec(*handle,
                              "PRAGMA cache_size = 32; PRAGMA cell_size_check = ON;"
                              "SELECT 1 FROM sqlite_master LIMIT 1",
                              NULL, NULL, NULL);
    return status;
}

tra_error *tra_db_connect(tra_db *database, tra_db_connection **connection)
{
    pthread_mutex_lock(&database->lock);
    *connection = database->idle;
    if (*connection)
        database->idle = (*connection)->next_idle;
    pthread_mutex_unlock(&database->lock);
    if (*connection)
        return NULL;
    sqlite3 *handle = NULL;
    int status = open_handle(database, &handle);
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

void tra_db_close_idle(tra_db *database)
{
    while (database->idle) {
        tra_db_connection *connection = database->idle;
        database->idle = connection->next_idle;
        sqlite3_close(connection->handle);
        free(connection);
    }
}

static tra_error *use_image(tra_db *database, tra_source *source, const char *journal)
{
    TRA_TRY(tra_db_image_make(&database->image, source, journal));
    database->size = (int64_t)database->image.size;
    database->is_cut = tra_db_is_cut(database->image.bytes, database->size);
    return NULL;
}

static tra_error *use_path(tra_db *database, const char *path, bool is_immutable)
{
    tra_buffer *uri = &database->uri;
    tra_buffer_add_string(uri, "file:");
    for (; *path; path++) {
        if (strchr("%?#", *path))
            tra_buffer_format(uri, "%%%02X", *path);
        else
            tra_buffer_add_byte(uri, *path);
    }
    tra_buffer_add_string(uri, is_immutable ? "?immutable=1" : "?mode=ro");
    tra_buffer_string(uri);
    return uri->failed ? tra_error_memory() : NULL;
}

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

/* Whether a writer died in mid-transaction, which takes the right to write to undo. */
static bool needs_rollback(const tra_db *database)
{
    sqlite3 *handle = NULL;
    int status = open_handle(database, &handle);
    sqlite3_close(handle);
    return (status & 0xFF) == SQLITE_READONLY || (status & 0xFF) == SQLITE_CANTOPEN;
}

static tra_error *locate(tra_db *database, const tra_file *file)
{
    tra_source *source = file->source;
    if (source->type != TRA_SOURCE_PATH || file->is_gzip)
        return use_image(database, source, NULL);
    char path[PATH_MAX], journal[PATH_MAX + sizeof "-journal"];
    if (!realpath(source->name, path))
        return tra_error_system(source->name, "open", errno);
    snprintf(journal, sizeof journal, "%s-wal", path);
    if (size_of(journal))
        return use_image(database, source, journal);

    unsigned char header[TRA_DB_HEADER_BYTES] = {0};
    size_t size;
    bool is_gzip;
    TRA_TRY(tra_source_peek(source, (char *)header, sizeof header, &size, &is_gzip));
    /* Merely reading a database in WAL mode makes two files, unless it is called immutable. */
    TRA_TRY(use_path(database, path, tra_db_header_has_log(header)));
    database->size = size_of(path);
    snprintf(journal, sizeof journal, "%s-journal", path);
    if (size_of(journal))
        return needs_rollback(database) ? use_image(database, source, journal) : NULL;
    return size < sizeof header || tra_db_is_cut(header, database->size)
               ? use_image(database, source, NULL)
               : NULL;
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
    if (database->is_cut && (status & 0xFF) == SQLITE_CORRUPT && tra_pool_count(&database->tables))
        return SQLITE_DONE;
    return database->is_cut && tra_pool_count(&database->tables) == 0 ? SQLITE_CORRUPT : status;
}

tra_error *tra_db_open(tra_db *database, const tra_file *file)
{
    *database = (tra_db){.name = file->name, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRA_TRY(tra_source_keep(file->source));
    TRA_TRY(locate(database, file));
    tra_db_connection *connection;
    tra_error *error = tra_db_connect(database, &connection);
    if (!connection)
        return error;
    int status = list_tables(database, connection->handle);
    tra_db_disconnect(connection);
    tra_db_close_idle(database);
    return status == SQLITE_DONE ? NULL : tra_db_error(database, status);
}

tra_db *tra_db_begin(tra_listing *listing)
{
    tra_db *database = listing->file->contents;
    database->max_string = listing->options->max_string;
    if (database->is_cut)
        tra_warn(listing->diagnostics, TRA_DIAGNOSTIC_TRUNCATED,
                 tra_at_offset(database->name, database->size),
                 "the database is cut short; the rows before the cut are kept");
    return database;
}

void tra_db_close(tra_db *database)
{
    tra_db_close_idle(database);
    tra_db_image_release(&database->image);
    tra_buffer_free(&database->uri);
    tra_pool_free(&database->tables);
    tra_pool_free(&database->views);
    pthread_mutex_destroy(&database->lock);
}
