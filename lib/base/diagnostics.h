/* Warnings, counted per cause. A zeroed list is empty. */
#ifndef TRA_BASE_DIAGNOSTICS_H
#define TRA_BASE_DIAGNOSTICS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

typedef struct tra_diagnostic {
    int32_t code;
    const char *format; /* identifies the cause */
    int64_t count;
    char *path, *cause; /* of the first occurrence */
    int64_t offset, line;
    size_t file, part; /* ordinals that fix the order, whichever thread reported first */
} tra_diagnostic;

typedef struct tra_diagnostics {
    TRA_VECTOR(tra_diagnostic) entries;
    bool failed; /* out of memory */
} tra_diagnostics;

/* Counts `count` occurrences. Repeats with the same literal `format` and path only add to the
 * count, so word it for one occurrence. It must not print reals. */
void tra_warn_times(tra_diagnostics *list, int64_t count, int32_t code, tra_place place,
                    const char *format, ...) TRA_PRINTF(5, 6);

#define tra_warn(list, ...) tra_warn_times(list, 1, __VA_ARGS__)

/* Counts records that are valid but not used. Settling makes one note of all of a file's kinds.
 * `kind` is static, and follows "12 of". */
void tra_note_unused(tra_diagnostics *list, int64_t count, const char *path, const char *kind);

/* Moves every entry of `from` into `into`, marking it as coming from that file and part. */
void tra_diagnostics_absorb(tra_diagnostics *into, tra_diagnostics *from, size_t file, size_t part);

/* Appends a copy of each entry of `from`. */
void tra_diagnostics_copy(tra_diagnostics *into, const tra_diagnostics *from);

/* Orders the entries by file, and unites those with one cause in one file. */
void tra_diagnostics_settle(tra_diagnostics *list);

/* The first entry that tells of lost data, as the error that strict reading makes of it; or NULL.
 */
TRA_CHECKED tra_error *tra_diagnostics_strict_error(const tra_diagnostics *list);

const char *tra_diagnostic_name(int32_t code);

/* Whether the code tells of something ordinary, rather than of a fault. */
bool tra_diagnostic_is_note(int32_t code);

/* The place, the cause and the count, as one line. */
void tra_diagnostic_print(tra_buffer *out, const tra_diagnostic *entry);

void tra_diagnostics_free(tra_diagnostics *list);

#endif
