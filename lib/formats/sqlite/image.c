#include "formats/sqlite/image.h"

#include "formats/sqlite/snapshot.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Offsets in SQLite's file header. */
enum {
    PAGE_SIZE_AT = 16,
    CHANGE_COUNT_AT = 24,
    PAGE_COUNT_AT = 28,
    PAGE_COUNT_VALID_FOR_AT = 92,
    HEADER_BYTES = 100,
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

static int64_t whole_pages(const unsigned char *header, int64_t size)
{
    return size - size % page_size(header);
}

static bool is_cut(const unsigned char *header, int64_t size)
{
    if (memcmp(header + CHANGE_COUNT_AT, header + PAGE_COUNT_VALID_FOR_AT, 4) != 0)
        return size != whole_pages(header, size);
    return size < big_endian(header + PAGE_COUNT_AT, 4) * page_size(header);
}

/* Finds the path beside which a journal would lie. A descriptor's file may have none. */
static bool find_path(const tra_db_image *image, char path[PATH_MAX])
{
    const tra_source *source = image->source;
    if (source->type == TRA_SOURCE_PATH)
        return realpath(source->name, path);
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", source->descriptor);
    struct stat status;
    return source->start == 0 && realpath(link, path) && access(path, R_OK) == 0 &&
           stat(path, &status) == 0 && status.st_dev == image->status.st_dev &&
           status.st_ino == image->status.st_ino;
}

tra_error *tra_db_image_open(tra_db_image *image, const tra_file *file)
{
    tra_source *source = file->source;
    *image = (tra_db_image){.source = source,
                            .is_gzip = file->is_gzip,
                            .is_held = file->is_gzip && file->is_one_of_few};
    TRA_TRY(tra_source_keep(source));
    if (source->type == TRA_SOURCE_MEMORY)
        return NULL;
    if (!tra_source_status(source, &image->status))
        return tra_error_system(source->name, "open", errno);
    char path[PATH_MAX];
    if (!image->is_gzip && find_path(image, path))
        TRA_TRY(tra_db_take_snapshot(source->name, path, &image->view, &image->status));
    image->is_snapshot = image->view.type != TRA_VIEW_CLOSED;
    image->is_held |= image->is_snapshot;
    return NULL;
}

tra_error *tra_db_image_check(const tra_db_image *image)
{
    struct stat now;
    /* A file that was merely deleted is as it was. */
    if (image->is_snapshot || !tra_source_status(image->source, &now) ||
        tra_db_is_unchanged(&image->status, &now))
        return NULL;
    return tra_db_error_being_written(image->source->name);
}

tra_error *tra_db_image_load(tra_db_image *image)
{
    if (image->vfs.methods.zName)
        return NULL;
    const char *name = image->source->name;
    if (image->view.type == TRA_VIEW_CLOSED)
        TRA_TRY(tra_source_open_view(image->source, image->is_gzip, &image->view));
    unsigned char header[HEADER_BYTES];
    int64_t got = tra_view_read(&image->view, &(int64_t){0}, 0, header, sizeof header);
    if (got < 0)
        return tra_error_system(name, "read", errno);
    TRA_TRY(tra_db_image_check(image));
    if (got < HEADER_BYTES)
        return tra_error_new(TRA_ERROR_DAMAGED, tra_in_file(name),
                             "the database is cut short inside its header");
    image->size = image->view.size;
    image->is_cut = is_cut(header, image->size);
    /* SQLite would pad half a page with zeros, and so invent values. */
    return tra_db_vfs_init(&image->vfs, &image->view, whole_pages(header, image->size)) == SQLITE_OK
               ? NULL
               : tra_error_memory();
}

void tra_db_image_unload(tra_db_image *image)
{
    tra_db_vfs_release(&image->vfs);
    if (!image->is_held)
        tra_view_close(&image->view);
}

void tra_db_image_close(tra_db_image *image)
{
    image->is_held = false;
    tra_db_image_unload(image);
}
