/* A private copy of a database, for when SQLite cannot read the input as it lies, or would write
 * beside it. The copy is mapped from a file that has no name, so nothing can be left behind. */
#ifndef TRA_FORMATS_SQLITE_IMAGE_H
#define TRA_FORMATS_SQLITE_IMAGE_H

#include "base/source.h"

enum {
    TRA_DB_HEADER_BYTES = 100
};

typedef struct tra_db_image {
    unsigned char *bytes;
    size_t size;
} tra_db_image;

/* Whether the header asks for a write-ahead log. */
bool tra_db_header_has_log(const unsigned char *header);

/* Whether a file of `size` bytes is shorter than its header says. */
bool tra_db_is_cut(const unsigned char *header, int64_t size);

/* How many of `size` bytes make whole pages. */
int64_t tra_db_whole_pages(const unsigned char *header, int64_t size);

/* Copies the source. Unless `journal` is NULL, it is the path of the database's "-wal" or
 * "-journal" file, which is applied to the copy. */
TRA_CHECKED tra_error *tra_db_image_make(tra_db_image *image, tra_source *source,
                                         const char *journal);

void tra_db_image_release(tra_db_image *image);

#endif
