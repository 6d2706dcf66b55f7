/* Settling on one committed state of a database that may have a writer, living or dead. */
#ifndef TRA_FORMATS_SQLITE_SNAPSHOT_H
#define TRA_FORMATS_SQLITE_SNAPSHOT_H

#include "base/view.h"

#include <sys/stat.h>

/* If the database at `path`, which has no links, is in use, opens `copy` on a private copy of what
 * was last committed. If it is at rest, leaves `copy` closed: the file itself is that state for as
 * long as it has the `status` given back. `name` is for messages. */
TRA_CHECKED tra_error *tra_db_take_snapshot(const char *name, const char *path, tra_view *copy,
                                            struct stat *status);

/* Whether two statuses are of one file, which was not written between them. */
bool tra_db_is_unchanged(const struct stat *before, const struct stat *after);

TRA_NEVER_NULL tra_error *tra_db_error_being_written(const char *name);

#endif
