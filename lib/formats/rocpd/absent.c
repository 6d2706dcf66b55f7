/* Takes the place of the decoder in a build without SQLite and libyaml. */
#include "formats/rocpd/package.h"
#include "formats/rocpd/rocpd.h"
#include "formats/sqlite/recognize.h"

#define NOT_READ                                                                                   \
    "which this build of libtraceanalysis does not read; install SQLite and libyaml with their "   \
    "headers, and build again with -Dsqlite=enabled"

/* It claims every database, since only SQLite can tell which tables one has. */
const tra_format tra_rocpd_format = {.name = "rocpd",
                                     .title = TRA_ROCPD_TITLE,
                                     .recognize = tra_sqlite_recognize,
                                     .is_companion = tra_sqlite_is_companion,
                                     .absence = "this is a SQLite database, " NOT_READ};

tra_error *tra_rocpd_read_index(const char *path, tra_pool *paths)
{
    (void)paths;
    return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(path),
                         "this may be the index of a rocpd package, " NOT_READ);
}
