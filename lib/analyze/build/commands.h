/* The commands of one build log, run by run, and how they shared the time. */
#ifndef TRA_ANALYZE_BUILD_COMMANDS_H
#define TRA_ANALYZE_BUILD_COMMANDS_H

#include "read/scan.h"

typedef struct tra_command {
    int64_t start, end;      /* on its run's clock */
    int64_t weighted;        /* its share of the time, split evenly among the commands running */
    uint32_t name, category; /* in the log's `names` */
    uint32_t step;           /* of the graph, or TRA_NONE */
    bool is_kept;            /* by the filters */
    bool was_repeated;       /* in a later run, which overwrote its trace */
    bool has_trace, has_stale_trace;
    tra_int128 traced;
} tra_command;

/* A time when one command ran alone. */
typedef struct tra_stretch {
    int64_t start, end;
    uint32_t command;
} tra_stretch;

typedef struct tra_run {
    int64_t number;
    int64_t offset; /* of its clock, when runs are laid end to end */
    int64_t origin; /* or TRA_NULL_INT */
    size_t first_command, end_command, first_stretch, end_stretch;
    int64_t kept, most_at_once;
    tra_int128 wall, busy, total, serial;
    bool is_chosen;
} tra_run;

/* A zeroed log is empty. */
typedef struct tra_build_log {
    size_t file; /* in the job's files */
    tra_pool names;
    uint32_t path, rule; /* in `names` */
    TRA_VECTOR(tra_command) commands;
    TRA_VECTOR(tra_stretch) stretches;
    TRA_VECTOR(tra_run) runs;
    int64_t version;       /* of its format, or 0 */
    bool sees_every_trace; /* so a command for which none was read has none */
    bool is_filtered;      /* the traces are not whole, so what they leave unexplained is unknown */
    tra_indexes by_span;   /* the command that each span of its trace became */
} tra_build_log;

/* Takes the commands of the visited trace, if it has any. */
TRA_CHECKED tra_error *tra_build_log_read(tra_build_log *log, tra_visit *visit);

/* Marks the runs that the "run" option chooses. */
TRA_CHECKED tra_error *tra_build_log_choose(tra_build_log *log, int64_t run);

/* The time of a compile that its traces, if any, do not cover. TRA_NULL_INT for other commands, and
 * where the trace is stale or gone. */
int64_t tra_command_unexplained(const tra_build_log *log, const tra_command *command);

void tra_build_log_release(tra_build_log *log);

#endif
