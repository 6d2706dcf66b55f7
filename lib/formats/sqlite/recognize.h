/* Knowing the files of a database, which takes no libsqlite3. */
#ifndef TRA_FORMATS_SQLITE_RECOGNIZE_H
#define TRA_FORMATS_SQLITE_RECOGNIZE_H

#include "base/text.h"

bool tra_sqlite_recognize(tra_text head);

/* NAME-wal, NAME-shm and NAME-journal belong to NAME. */
bool tra_sqlite_is_companion(const char *path, bool is_folder);

#endif
