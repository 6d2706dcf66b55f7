/* The bytes of a database in one committed state, which is the same for every part, thread and pass
 * of a call.
 *
 * A database at rest is read where it lies, and checked for changes as it is read. One in use is
 * copied once (snapshot.h). A gzipped one is unpacked to a file that has no name. Only the copy of
 * one in use is held while the image is not loaded, since a folder may have thousands.
 */
#ifndef TRA_FORMATS_SQLITE_IMAGE_H
#define TRA_FORMATS_SQLITE_IMAGE_H

#include "formats/format.h"
#include "formats/sqlite/vfs.h"

#include <sys/stat.h>

typedef struct tra_db_image {
    tra_source *source;
    bool is_gzip, is_snapshot;
    bool is_held;       /* it stays loaded */
    struct stat status; /* of the source, unless it is memory or a snapshot was taken */
    tra_view view;
    tra_db_vfs vfs; /* while it is loaded */
    /* Known from the first loading. */
    int64_t size;
    bool is_cut; /* shorter than its header says */
} tra_db_image;

/* Close the image even if this fails. */
TRA_CHECKED tra_error *tra_db_image_open(tra_db_image *image, const tra_file *file);

/* Makes `vfs` usable, if it is not yet. */
TRA_CHECKED tra_error *tra_db_image_load(tra_db_image *image);
void tra_db_image_unload(tra_db_image *image);

/* Fails if what was read so far may be of another state. Any thread may call it. */
TRA_CHECKED tra_error *tra_db_image_check(const tra_db_image *image);

void tra_db_image_close(tra_db_image *image);

#endif
