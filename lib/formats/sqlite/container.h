/* SQLite as a container of formats. The names that it lists are those of the stored tables, and a
 * file's `contents` is its tra_db. */
#ifndef TRA_FORMATS_SQLITE_CONTAINER_H
#define TRA_FORMATS_SQLITE_CONTAINER_H

#include "formats/format.h"

extern const tra_container tra_sqlite_container;

/* A look-alike. */
extern const tra_format tra_nsight_format;

#endif
