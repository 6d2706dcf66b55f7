/* The rows of a ninja log, gathered into commands. A zeroed log is empty. */
#ifndef TRA_FORMATS_NINJA_LOG_H
#define TRA_FORMATS_NINJA_LOG_H

#include "base/diagnostics.h"
#include "base/lines.h"
#include "base/pool.h"
#include "formats/ninja/outputs.h"

#define TRA_NINJA_SIGNATURE "# ninja log v"

typedef struct tra_ninja_row {
    uint32_t output; /* in `paths` */
    uint32_t next;   /* the same command's next row, or TRA_NONE */
} tra_ninja_row;

typedef struct tra_ninja_command {
    int64_t start, end; /* nanoseconds since its run began */
    int64_t mtime;      /* Unix nanoseconds: the latest of its rows, or 0 if none is usable */
    uint32_t hash;      /* in `hashes` */
    uint32_t first_row, last_row;
    uint32_t previous; /* the latest earlier command with one of its outputs, or TRA_NONE */
    uint32_t run;      /* from 0; see runs.h */
    tra_output_type type;
} tra_ninja_command;

typedef struct tra_ninja_log {
    int64_t version; /* 0 until the header is read */
    tra_pool paths, hashes;
    TRA_VECTOR(tra_ninja_row) rows;
    TRA_VECTOR(tra_ninja_command) commands; /* in order of their first rows */
    tra_pool identities;                    /* start, end and hash */
    tra_indexes by_identity, by_path;       /* the latest command plus 1, or 0 */
} tra_ninja_log;

/* Takes in the line that `lines` has just given. An unusable row is a warning. */
TRA_CHECKED tra_error *tra_ninja_log_add_line(tra_ninja_log *log, const tra_lines *lines,
                                              tra_text line, tra_diagnostics *diagnostics);

/* After the last line: removes the commands whose times were never written, and gives their number.
 * -1 when out of memory. */
TRA_CHECKED int64_t tra_ninja_log_drop_untimed(tra_ninja_log *log);

void tra_ninja_log_free(tra_ninja_log *log);

#endif
