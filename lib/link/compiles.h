/* Which command of a build log ran a compile: the `contains` edges.
 *
 * It keeps a few numbers for each command and nothing of a compile, so an analysis can fold each
 * trace as it comes and ask afterwards. A compile goes with the latest command that made its object
 * (see join.h), in the nearest log above it. It must also fit that command's times.
 */
#ifndef TRA_LINK_COMPILES_H
#define TRA_LINK_COMPILES_H

#include "link/join.h"
#include "read/job.h"

/* What matching needs to know of a compiler's trace. */
typedef struct tra_compile {
    tra_range extent; /* on its own clock */
    int64_t origin;   /* of that clock, or TRA_NULL_INT */
    uint32_t root;    /* its span of the role TRA_SPAN_COMPILE; TRA_NONE in any other file */
} tra_compile;

typedef struct tra_compile_match {
    uint32_t log;     /* in the job's files; TRA_NONE if no command made its object */
    uint32_t command; /* a span of the trace that the log was added from */
    bool is_stale;    /* it does not fit that command's times, so an earlier compile wrote it */
    bool is_timed;    /* by origins, rather than put at the start of the command */
    int64_t start;    /* of the compile, on the log's clock */
} tra_compile_match;

typedef struct tra_logged_command {
    tra_range times;
    int64_t origin; /* of the clock that those are on, or TRA_NULL_INT */
    uint32_t span;
} tra_logged_command;

typedef struct tra_indexed_log {
    uint32_t source; /* in the job's files */
    TRA_VECTOR(tra_logged_command) commands;
    tra_join join; /* gives indexes of those */
} tra_indexed_log;

/* Zero it to start. One thread at a time may use it. */
typedef struct tra_compiles {
    TRA_VECTOR(tra_indexed_log) logs;
    tra_buffer path;
} tra_compiles;

/* Whether the job's files, once found, are a build log with other files or with a graph. */
bool tra_job_is_build(const tra_job *job);

/* Describes one file of a part or of a loaded trace. */
tra_compile tra_compile_of(const tra_trace *trace, uint32_t file);

/* Takes in the commands of one file, read with their arguments, which is `source` of the job's.
 * Logs may come in any order. */
TRA_CHECKED tra_error *tra_compiles_add_log(tra_compiles *compiles, const tra_job *job,
                                            const tra_trace *trace, uint32_t file, size_t source);

/* Finds the command for a compile, given the path of its trace or of its object. */
TRA_CHECKED tra_error *tra_compiles_match(tra_compiles *compiles, const char *trace_path,
                                          tra_compile compile, tra_compile_match *match);

/* Whether the compile began while some log's commands were running. */
bool tra_compiles_span(const tra_compiles *compiles, tra_compile compile);

void tra_compiles_release(tra_compiles *compiles);

#endif
