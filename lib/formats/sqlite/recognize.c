#include "formats/sqlite/recognize.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

bool tra_sqlite_recognize(tra_text head)
{
    return tra_text_starts_with(head, TRA_TEXT("SQLite format 3\0"));
}

bool tra_sqlite_is_companion(const char *path, bool is_folder)
{
    tra_text stem = tra_text_of(path);
    if (is_folder || !(tra_text_take_suffix(&stem, TRA_TEXT("-wal")) ||
                       tra_text_take_suffix(&stem, TRA_TEXT("-shm")) ||
                       tra_text_take_suffix(&stem, TRA_TEXT("-journal"))))
        return false;
    char database[PATH_MAX];
    snprintf(database, sizeof database, "%.*s", (int)stem.size, path);
    return access(database, F_OK) == 0;
}
