/* The file system that SQLite is given: three views, and nothing else.
 *
 * SQLite never opens an input itself. It would drop the locks of a host that has another copy of
 * SQLite, and create or delete files beside the database.
 */
#ifndef TRA_FORMATS_SQLITE_VFS_H
#define TRA_FORMATS_SQLITE_VFS_H

#include "base/view.h"

#include <sqlite3.h>

enum tra_db_file {
    TRA_DB_MAIN,
    TRA_DB_JOURNAL,
    TRA_DB_LOG,
    TRA_DB_FILE_COUNT,
};

/* What each file adds to the database's name. */
extern const char *const tra_db_suffixes[TRA_DB_FILE_COUNT];

/* It must stay in place from tra_db_vfs_init() to tra_db_vfs_release(). */
typedef struct tra_db_vfs {
    sqlite3_vfs methods;
    char name[48];
    tra_view *views[TRA_DB_FILE_COUNT]; /* NULL if there is no such file */
    int64_t size;                       /* of the main file as SQLite sees it; negative for all */
} tra_db_vfs;

/* Returns a status of SQLite's, like the next. */
TRA_CHECKED int tra_db_vfs_init(tra_db_vfs *vfs, tra_view *main, int64_t size);

/* Close the handle even if this fails. Writing needs views that are descriptors of copies. */
TRA_CHECKED int tra_db_vfs_connect(tra_db_vfs *vfs, bool may_write, sqlite3 **handle);

/* Accepts a zeroed one. */
void tra_db_vfs_release(tra_db_vfs *vfs);

#endif
