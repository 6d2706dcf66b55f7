#include "formats/sqlite/image.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Offsets in SQLite's file header. */
enum {
    PAGE_SIZE_AT = 16,
    WRITE_VERSION_AT = 18,
    READ_VERSION_AT = 19,
    CHANGE_COUNT_AT = 24,
    PAGE_COUNT_AT = 28,
    PAGE_COUNT_VALID_FOR_AT = 92,
};

static int64_t big_endian(const unsigned char *bytes, size_t size)
{
    int64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static int64_t page_size(const unsigned char *header)
{
    int64_t size = big_endian(header + PAGE_SIZE_AT, 2);
    return size <= 1 ? 65536 : size;
}

bool tra_db_header_has_log(const unsigned char *header)
{
    return header[READ_VERSION_AT] == 2;
}

int64_t tra_db_whole_pages(const unsigned char *header, int64_t size)
{
    return size - size % page_size(header);
}

bool tra_db_is_cut(const unsigned char *header, int64_t size)
{
    if (memcmp(header + CHANGE_COUNT_AT, header + PAGE_COUNT_VALID_FOR_AT, 4) != 0)
        return size != tra_db_whole_pages(header, size);
    return size < big_endian(header + PAGE_COUNT_AT, 4) * page_size(header);
}

/* SQLite applies a journal on first reading, and folds a log in on leaving WAL mode. */
static tra_error *recover(const char *name, const char *copy, const char *journal)
{
    sqlite3 *handle;
    int status = sqlite3_open_v2(copy, &handle, SQLITE_OPEN_READWRITE, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_exec(handle,
                              "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;"
                              "PRAGMA journal_mode = DELETE",
                              NULL, NULL, NULL);
    sqlite3_close(handle);
    if (status == SQLITE_OK)
        return NULL;
    return status == SQLITE_NOMEM
               ? tra_error_memory()
               : tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(name), "cannot apply %s: %s", journal,
                               sqlite3_errstr(status));
}

static tra_error *apply_journal(const char *name, const char *copy, const char *journal)
{
    tra_source *source = tra_source_from_file(journal, 0);
    if (!source)
        return tra_error_memory();
    char *journal_copy;
    tra_error *error = tra_source_copy_out(source, &journal_copy);
    tra_source_release(source);
    if (error)
        return error;
    char beside[PATH_MAX + sizeof "-journal"];
    snprintf(beside, sizeof beside, "%s%s", copy, strrchr(journal, '-'));
    if (rename(journal_copy, beside) == 0) {
        error = recover(name, copy, journal);
        unlink(beside);
    } else {
        error = tra_error_system(beside, "create", errno);
        unlink(journal_copy);
    }
    free(journal_copy);
    return error;
}

static tra_error *map(tra_db_image *image, const char *name, const char *copy)
{
    int descriptor = open(copy, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tra_error_system(copy, "open", errno);
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *bytes = size < TRA_DB_HEADER_BYTES ? MAP_FAILED
                                             : mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
                                                    MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    int number = errno;
    close(descriptor);
    if (size < TRA_DB_HEADER_BYTES)
        return tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(name),
                             "the database is cut short inside its header");
    if (bytes == MAP_FAILED)
        return tra_error_system(copy, "map", number);
    *image = (tra_db_image){bytes, (size_t)size};
    /* SQLite refuses a database in memory that asks for a log. */
    if (tra_db_header_has_log(image->bytes))
        image->bytes[WRITE_VERSION_AT] = image->bytes[READ_VERSION_AT] = 1;
    return NULL;
}

static bool has_changed(const char *path, const struct stat *before)
{
    struct stat now;
    return stat(path, &now) != 0 || now.st_size != before->st_size ||
           now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != before->st_mtim.tv_nsec;
}

tra_error *tra_db_image_make(tra_db_image *image, tra_source *source, const char *journal)
{
    struct stat before = {0};
    if (journal && stat(source->name, &before) != 0)
        return tra_error_system(source->name, "open", errno);
    char *copy;
    TRA_TRY(tra_source_copy_out(source, &copy));
    tra_error *error = journal ? apply_journal(source->name, copy, journal) : NULL;
    /* A log that merely grew meanwhile is still good, but not one whose database moved on. */
    if (!error && journal && has_changed(source->name, &before))
        error = tra_error_new(TRA_ERROR_IO, tra_in_file(source->name),
                              "the database is being written; try again when tracing has ended");
    if (!error)
        error = map(image, source->name, copy);
    unlink(copy);
    free(copy);
    return error;
}

void tra_db_image_release(tra_db_image *image)
{
    if (image->bytes)
        munmap(image->bytes, image->size);
    *image = (tra_db_image){0};
}
