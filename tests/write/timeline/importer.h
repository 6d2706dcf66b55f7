/* Reads a Perfetto trace by the importer's rules, and fails the test on anything that it would
 * drop or misread. It shares no code or field names with the writer. */
#ifndef TRA_TESTS_WRITE_TIMELINE_IMPORTER_H
#define TRA_TESTS_WRITE_TIMELINE_IMPORTER_H

#include "base/vector.h"

typedef struct imported_track {
    const char *name, *unit, *merge_key, *label;
    uint64_t parent, pid, tid;
    bool is_described, is_counter;
    tra_indexes open;
} imported_track;

typedef struct imported_slice {
    const char *name, *category, *annotations;
    uint64_t track;
    int64_t start, end;
    size_t depth;
} imported_slice;

typedef struct imported {
    TRA_VECTOR(imported_track) tracks; /* by uuid */
    TRA_VECTOR(imported_slice) slices; /* by start */
    const char *counters;              /* "process/track@time=value " each */
    const char *flows;                 /* "from>to " each */
} imported;

const imported *import(const char *path);

/* The names from the process down, joined by slashes. */
const char *track_path(const imported *trace, uint64_t uuid);

/* The first with this name. */
const imported_slice *slice_named(const imported *trace, const char *name);

/* "process/track name start-end depth", a line each, in order of start. */
const char *slice_rows(const imported *trace);

#endif
