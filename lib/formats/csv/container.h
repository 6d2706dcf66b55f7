/* CSV with a header, as a profiler writes it or a spreadsheet saves it again. Its dialects are told
 * apart by the names of their columns, which are listed in lower case and with underscores. */
#ifndef TRA_FORMATS_CSV_CONTAINER_H
#define TRA_FORMATS_CSV_CONTAINER_H

#include "formats/format.h"

/* A file's `contents`. */
typedef struct tra_csv_header {
    int64_t line; /* from 1; what stands above it is a title */
    char delimiter;
    bool has_bare_returns; /* in place of newlines, which is not read */
    size_t columns;
    tra_pool names;
    tra_indexes places; /* per name: its first column */
} tra_csv_header;

extern const tra_container tra_csv_container;

/* Finds the header of a file that did not come through detection. Release the file even if this
 * fails. */
TRA_CHECKED tra_error *tra_csv_find_header(tra_file *file);

/* The column of this name, or TRA_NONE. */
uint32_t tra_csv_column(const tra_csv_header *header, const char *name);

#endif
