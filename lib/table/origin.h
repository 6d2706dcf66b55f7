/* Where a result came from. Whoever is sent it as a document has seen neither the command nor its
 * warnings, and saving it must not replace what it was made from. */
#ifndef TRA_TABLE_ORIGIN_H
#define TRA_TABLE_ORIGIN_H

#include "base/diagnostics.h"
#include "base/source.h"

/* Zero it to start. The texts are safe for a terminal. */
typedef struct tra_origin {
    tra_buffer source;   /* the inputs' short names */
    tra_buffer warnings; /* the first few, each ended by a newline */
    size_t warning_count, further_warnings;
    TRA_VECTOR(tra_file_identity) files;
} tra_origin;

/* Adds an input, whose path may be NULL, after `words` unless it is the first. False when out of
 * memory. */
TRA_CHECKED bool tra_origin_add(tra_origin *origin, const char *words, const char *path,
                                const tra_diagnostics *diagnostics);

/* These note files that were read. False when out of memory. */
TRA_CHECKED bool tra_origin_add_file(tra_origin *origin, const tra_source *source);
TRA_CHECKED bool tra_origin_add_files(tra_origin *origin, const tra_origin *from);

/* Refuses an output path that is one of those files. */
TRA_CHECKED tra_error *tra_origin_check_output(const tra_origin *origin, const char *path);

/* Into a zeroed one. False when out of memory. */
TRA_CHECKED bool tra_origin_copy(tra_origin *copy, const tra_origin *from);

void tra_origin_release(tra_origin *origin);

#endif
