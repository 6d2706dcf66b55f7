/* The copy is made under the two locks that a reader of SQLite's would hold. One keeps a writer
 * with a rollback journal from changing the database; the other keeps a write-ahead log from being
 * folded into it. The log may still grow, which is harmless, or start again, which changes its
 * header. SQLite then applies the copied journal or log to the copied database. */
#include "formats/sqlite/snapshot.h"

#include "base/descriptor.h"
#include "base/file_status.h"
#include "formats/sqlite/vfs.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LOCK_WAIT_MS = 1000,
    MOST_SPOILED_COPIES = 8,
    CHUNK_BYTES = 256 * 1024,
    JOURNAL_HEADER_BYTES = 32,
    /* A database written this lately is likely to be written again, so it is copied if that is
     * cheap. Any is copied while a further write might get the same time of change. */
    LATELY_MS = 2000,
    CHEAP_COPY_BYTES = 64 * 1024 * 1024,
    CLOCK_TICK_MS = 20,
};

/* From SQLite's file formats: the database's SHARED lock, and read lock 0 of its "-shm" file. */
static const tra_byte_range DATABASE_LOCK = {0x40000002, 510}, CHECKPOINT_LOCK = {123, 1};

typedef struct snapshot {
    const char *name, *path;
    tra_view originals[TRA_DB_FILE_COUNT], log_index;
    tra_view copies[TRA_DB_FILE_COUNT];
    bool is_spoiled; /* by a writer, so it must be tried again */
} snapshot;

bool tra_db_is_unchanged(const struct stat *before, const struct stat *after)
{
    return after->st_dev == before->st_dev && after->st_ino == before->st_ino &&
           after->st_size == before->st_size && after->st_mtim.tv_sec == before->st_mtim.tv_sec &&
           after->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

tra_error *tra_db_error_being_written(const char *name)
{
    return tra_error_new(TRA_ERROR_IO, tra_in_file(name),
                         "the database is being written; try again when tracing has ended");
}

static int64_t milliseconds_since(clockid_t clock, struct timespec then)
{
    struct timespec now;
    clock_gettime(clock, &now);
    double since = ((double)now.tv_sec - (double)then.tv_sec) * 1e3 +
                   (double)(now.tv_nsec - then.tv_nsec) / 1e6;
    return since > INT32_MAX ? INT32_MAX : since < -INT32_MAX ? -INT32_MAX : (int64_t)since;
}

static bool was_written_lately(const struct stat *status)
{
    bool counts_seconds = status->st_mtim.tv_nsec == 0;
    return llabs(milliseconds_since(CLOCK_REALTIME, status->st_mtim)) <
           (status->st_size <= CHEAP_COPY_BYTES || counts_seconds ? LATELY_MS : CLOCK_TICK_MS);
}

/* Leaves the view closed if there is no such file. */
static tra_error *open_beside(const snapshot *self, const char *suffix, tra_byte_range lock,
                              tra_view *view)
{
    char path[PATH_MAX + sizeof "-journal"];
    snprintf(path, sizeof path, "%s%s", self->path, suffix);
    if (!tra_path_status(path).is_regular)
        return NULL;
    int failure = tra_view_open(view, path, lock);
    /* Without a lock, a writer is still noticed by the time of change. */
    if (!failure || failure == ENOENT || (lock.size && failure == EACCES))
        return NULL;
    return tra_error_system(path, "open", failure);
}

static bool is_contended(const snapshot *self)
{
    return self->originals[TRA_DB_MAIN].is_contended || self->log_index.is_contended;
}

static void close_originals(snapshot *self)
{
    tra_view_close(&self->log_index);
    for (size_t i = 0; i < TRA_DB_FILE_COUNT; i++)
        tra_view_close(&self->originals[i]);
}

static void close_copies(snapshot *self)
{
    for (size_t i = 0; i < TRA_DB_FILE_COUNT; i++)
        tra_view_close(&self->copies[i]);
}

/* Waits a while for the locks, and then goes on without them. */
static tra_error *open_originals(snapshot *self)
{
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (;;) {
        int failure = tra_view_open(&self->originals[TRA_DB_MAIN], self->path, DATABASE_LOCK);
        if (failure)
            return tra_error_system(self->name, "open", failure);
        TRA_TRY(open_beside(self, "-shm", CHECKPOINT_LOCK, &self->log_index));
        if (!is_contended(self) || milliseconds_since(CLOCK_MONOTONIC, start) >= LOCK_WAIT_MS)
            break;
        close_originals(self);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    for (size_t i = TRA_DB_JOURNAL; i < TRA_DB_FILE_COUNT; i++) {
        tra_view *view = &self->originals[i];
        TRA_TRY(open_beside(self, tra_db_suffixes[i], (tra_byte_range){0}, view));
        /* Between transactions, a journal that is kept is empty or starts with zeros. */
        char first = 0;
        if (tra_view_read(view, &(int64_t){0}, 0, &first, 1) >= 0 && first == 0)
            tra_view_close(view);
    }
    return NULL;
}

static bool have_one_header(const tra_view *a, const tra_view *b)
{
    char headers[2][JOURNAL_HEADER_BYTES] = {{0}};
    return tra_view_read(a, &(int64_t){0}, 0, headers[0], sizeof headers[0]) ==
               tra_view_read(b, &(int64_t){0}, 0, headers[1], sizeof headers[1]) &&
           memcmp(headers[0], headers[1], sizeof headers[0]) == 0;
}

static tra_error *copy_file(snapshot *self, const tra_view *original, tra_view *copy)
{
    const char *folder;
    TRA_TRY(tra_create_temporary(&folder, &copy->descriptor));
    copy->type = TRA_VIEW_DESCRIPTOR;
    char *chunk = malloc(CHUNK_BYTES);
    tra_error *error = chunk ? NULL : tra_error_memory();
    for (int64_t position = 0; !error && !self->is_spoiled && copy->size < original->size;) {
        int64_t got = tra_view_read(original, &position, copy->size, chunk, CHUNK_BYTES);
        error = got < 0 ? tra_error_system(self->name, "read", errno)
                        : tra_descriptor_write(folder, copy->descriptor,
                                               (tra_text){chunk, (size_t)got});
        copy->size += got;
        self->is_spoiled = got == 0;
    }
    free(chunk);
    self->is_spoiled |= !error && !have_one_header(original, copy);
    return error;
}

static bool has_journal(const tra_view views[TRA_DB_FILE_COUNT])
{
    return views[TRA_DB_JOURNAL].size || views[TRA_DB_LOG].size;
}

static tra_error *copy_if_in_use(snapshot *self, struct stat *status)
{
    if (stat(self->path, status))
        return tra_error_system(self->name, "open", errno);
    TRA_TRY(open_originals(self));
    /* A writer that never unlocks leaves the database alone as long as it writes to a log. Then the
     * file must have stayed as it was during the wait, too. */
    if (is_contended(self) && !self->originals[TRA_DB_LOG].size)
        return tra_error_new(
            TRA_ERROR_IO, tra_in_file(self->name),
            "the database is locked by a writer; try again when tracing has ended");
    if (!is_contended(self) && stat(self->path, status))
        return tra_error_system(self->name, "open", errno);
    self->is_spoiled = status->st_size != self->originals[TRA_DB_MAIN].size;
    if (!has_journal(self->originals) && !was_written_lately(status))
        return NULL;
    tra_error *error = NULL;
    for (size_t i = TRA_DB_FILE_COUNT; i-- > 0 && !error && !self->is_spoiled;)
        if (self->originals[i].size)
            error = copy_file(self, &self->originals[i], &self->copies[i]);
    /* With no room for a copy that was only a precaution, the file itself will do. */
    if (error && tra_error_code(error) != TRA_ERROR_MEMORY && !has_journal(self->originals)) {
        tra_error_free(error);
        close_copies(self);
        return NULL;
    }
    struct stat after;
    self->is_spoiled |= stat(self->path, &after) || !tra_db_is_unchanged(status, &after);
    return error;
}

/* SQLite undoes a journal on first reading. In exclusive mode a log needs no "-shm" file. */
static tra_error *apply_journal(snapshot *self)
{
    tra_db_vfs vfs = {0};
    sqlite3 *handle = NULL;
    int status = tra_db_vfs_init(&vfs, &self->copies[TRA_DB_MAIN], -1);
    for (size_t i = TRA_DB_JOURNAL; i < TRA_DB_FILE_COUNT; i++)
        vfs.views[i] = self->copies[i].size ? &self->copies[i] : NULL;
    const char *suffix = tra_db_suffixes[vfs.views[TRA_DB_LOG] ? TRA_DB_LOG : TRA_DB_JOURNAL];
    if (status == SQLITE_OK)
        status = tra_db_vfs_connect(&vfs, true, &handle);
    if (status == SQLITE_OK)
        status = sqlite3_exec(handle, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version",
                              NULL, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_wal_checkpoint(handle, NULL);
    sqlite3_close(handle);
    tra_db_vfs_release(&vfs);
    if (status == SQLITE_OK)
        return NULL;
    if (status == SQLITE_NOMEM)
        return tra_error_memory();
    return tra_error_new(status == SQLITE_FULL || status == SQLITE_IOERR ? TRA_ERROR_IO
                                                                         : TRA_ERROR_DAMAGED,
                         tra_in_file(self->name), "cannot apply %s%s to a temporary copy: %s",
                         self->path, suffix, sqlite3_errstr(status));
}

tra_error *tra_db_take_snapshot(const char *name, const char *path, tra_view *copy,
                                struct stat *status)
{
    snapshot self = {.name = name, .path = path, .is_spoiled = true};
    tra_error *error = NULL;
    for (int i = 0; !error && self.is_spoiled; i++) {
        close_copies(&self);
        error = i < MOST_SPOILED_COPIES ? copy_if_in_use(&self, status)
                                        : tra_db_error_being_written(name);
        close_originals(&self);
    }
    if (!error && has_journal(self.copies))
        error = apply_journal(&self);
    *copy = (tra_view){0};
    if (!error && self.copies[TRA_DB_MAIN].type != TRA_VIEW_CLOSED) {
        *copy = tra_view_of_temporary(self.copies[TRA_DB_MAIN].descriptor);
        self.copies[TRA_DB_MAIN] = (tra_view){0};
    }
    close_copies(&self);
    return error;
}
