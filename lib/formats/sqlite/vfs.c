#include "formats/sqlite/vfs.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define MAIN_NAME "input"

const char *const tra_db_suffixes[TRA_DB_FILE_COUNT] = {"", "-journal", "-wal"};

enum {
    AHEAD_BYTES = 32 * 1024,
    LEAST_RUN_BYTES = 8 * 1024,
};

typedef struct open_file {
    sqlite3_file base;
    tra_view *view;
    tra_view absent; /* stands for a file that SQLite creates: it stays empty */
    int64_t size, position;
    int64_t run_start, run_end; /* what the latest reads covered, one after another */
    tra_byte_range held;        /* in `ahead` */
    char ahead[AHEAD_BYTES];
} open_file;

/* A read from a mapping has a high fixed cost, so pages that follow each other are read together.
 * Nothing is ever written through a mapping. */
static bool read_ahead(open_file *file, void *into, int size, int64_t offset)
{
    file->run_start = offset == file->run_end ? file->run_start : offset;
    file->run_end = offset + size;
    tra_byte_range *held = &file->held;
    if (offset < held->start || offset + size > held->start + held->size) {
        if (offset - file->run_start < LEAST_RUN_BYTES || size >= AHEAD_BYTES)
            return false;
        *held = (tra_byte_range){
            offset, tra_view_read(file->view, &file->position, offset, file->ahead, AHEAD_BYTES)};
        if (held->size < size)
            return false;
    }
    memcpy(into, file->ahead + (offset - held->start), (size_t)size);
    return true;
}

static int read_file(sqlite3_file *base, void *into, int size, sqlite3_int64 offset)
{
    open_file *file = (open_file *)base;
    if (file->view->type == TRA_VIEW_MAPPING && read_ahead(file, into, size, offset))
        return SQLITE_OK;
    int64_t got = tra_view_read(file->view, &file->position, offset, into, (size_t)size);
    if (got == size)
        return SQLITE_OK;
    if (got < 0 || offset + got < tra_max(file->view->size, file->size))
        return SQLITE_IOERR_READ;
    memset((char *)into + got, 0, (size_t)(size - got));
    return SQLITE_IOERR_SHORT_READ;
}

static int write_file(sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset)
{
    tra_view *view = ((open_file *)base)->view;
    if (view->type != TRA_VIEW_DESCRIPTOR)
        return SQLITE_READONLY;
    ssize_t written = pwrite(view->descriptor, bytes, (size_t)size, offset);
    if (written != size)
        return written >= 0 || errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    view->size = tra_max(view->size, offset + size);
    return SQLITE_OK;
}

static int truncate_file(sqlite3_file *base, sqlite3_int64 size)
{
    tra_view *view = ((open_file *)base)->view;
    if (view->type != TRA_VIEW_DESCRIPTOR)
        return SQLITE_READONLY;
    if (ftruncate(view->descriptor, size))
        return SQLITE_IOERR_TRUNCATE;
    view->size = size;
    return SQLITE_OK;
}

static int measure_file(sqlite3_file *base, sqlite3_int64 *size)
{
    const open_file *file = (const open_file *)base;
    *size = file->size < 0 ? file->view->size : file->size;
    return SQLITE_OK;
}

/* No one else sees these files, so there is nothing to lock, sync or close, and no trait to tell.
 */
static int do_nothing(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int ignore_request(sqlite3_file *file, int request)
{
    (void)request;
    return do_nothing(file);
}

static int find_no_writer(sqlite3_file *file, int *has_writer)
{
    *has_writer = false;
    return do_nothing(file);
}

static int refuse_control(sqlite3_file *file, int request, void *argument)
{
    (void)file, (void)request, (void)argument;
    return SQLITE_NOTFOUND;
}

/* The least that a writer uses. SQLite ignores a journal that is shorter than a sector. */
static int measure_sector(sqlite3_file *file)
{
    (void)file;
    return 512;
}

static const sqlite3_io_methods file_methods = {.iVersion = 1,
                                                .xClose = do_nothing,
                                                .xRead = read_file,
                                                .xWrite = write_file,
                                                .xTruncate = truncate_file,
                                                .xSync = ignore_request,
                                                .xFileSize = measure_file,
                                                .xLock = ignore_request,
                                                .xUnlock = ignore_request,
                                                .xCheckReservedLock = find_no_writer,
                                                .xFileControl = refuse_control,
                                                .xSectorSize = measure_sector,
                                                .xDeviceCharacteristics = do_nothing};

/* NULL for any other name. */
static tra_view **find_view(sqlite3_vfs *methods, const char *name)
{
    bool is_ours = tra_text_starts_with(tra_text_of(name), TRA_TEXT(MAIN_NAME));
    for (size_t i = 0; is_ours && i < TRA_DB_FILE_COUNT; i++)
        if (strcmp(name + strlen(MAIN_NAME), tra_db_suffixes[i]) == 0)
            return &((tra_db_vfs *)methods)->views[i];
    return NULL;
}

static int open_view(sqlite3_vfs *methods, const char *name, sqlite3_file *base, int flags,
                     int *granted)
{
    tra_view **view = find_view(methods, name);
    open_file *file = (open_file *)base;
    *file = (open_file){.size = flags & SQLITE_OPEN_MAIN_DB ? ((tra_db_vfs *)methods)->size : -1};
    /* Any other file is the super-journal of a transaction, opened only to clean up after it. */
    file->view = view && *view ? *view : &file->absent;
    file->base.pMethods = &file_methods;
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

static int forget_view(sqlite3_vfs *methods, const char *name, int syncs)
{
    (void)syncs;
    tra_view **view = find_view(methods, name);
    if (view)
        *view = NULL;
    return SQLITE_OK;
}

/* A transaction over several databases was committed if its super-journal is gone. */
static int test_existence(sqlite3_vfs *methods, const char *name, int flags, int *exists)
{
    (void)flags;
    tra_view **view = find_view(methods, name);
    *exists = view ? *view != NULL : access(name, F_OK) == 0;
    return SQLITE_OK;
}

static int copy_name(sqlite3_vfs *methods, const char *name, int capacity, char *copy)
{
    (void)methods;
    snprintf(copy, (size_t)capacity, "%s", name);
    return SQLITE_OK;
}

int tra_db_vfs_init(tra_db_vfs *vfs, tra_view *main, int64_t size)
{
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual)
        return SQLITE_NOMEM;
    *vfs = (tra_db_vfs){.methods = {.iVersion = 1,
                                    .szOsFile = sizeof(open_file),
                                    .mxPathname = usual->mxPathname,
                                    .zName = vfs->name,
                                    .pAppData = usual->pAppData,
                                    .xOpen = open_view,
                                    .xDelete = forget_view,
                                    .xAccess = test_existence,
                                    .xFullPathname = copy_name,
                                    .xRandomness = usual->xRandomness,
                                    .xSleep = usual->xSleep,
                                    .xCurrentTime = usual->xCurrentTime},
                        .views = {main},
                        .size = size};
    snprintf(vfs->name, sizeof vfs->name, "traceanalysis-%p", (void *)vfs);
    return sqlite3_vfs_register(&vfs->methods, false);
}

int tra_db_vfs_connect(tra_db_vfs *vfs, bool may_write, sqlite3 **handle)
{
    return sqlite3_open_v2(may_write ? MAIN_NAME : "file:" MAIN_NAME "?immutable=1", handle,
                           (may_write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) |
                               SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE,
                           vfs->name);
}

void tra_db_vfs_release(tra_db_vfs *vfs)
{
    if (vfs->methods.zName)
        sqlite3_vfs_unregister(&vfs->methods);
    vfs->methods.zName = NULL;
}
