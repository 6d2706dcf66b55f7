/* Translation units: which traces make up each, and how long it took. */
#ifndef TRA_ANALYZE_BUILD_UNITS_H
#define TRA_ANALYZE_BUILD_UNITS_H

#include "analyze/build/commands.h"
#include "base/map.h"
#include "link/build_folder.h"
#include "link/compiles.h"

#include <pthread.h>

typedef struct tra_unit_times {
    tra_int128 frontend, backend, total;
    tra_int128 headers; /* the self time of them all */
} tra_unit_times;

/* One of the job's files. HIP and CUDA write several traces for one unit. */
typedef struct tra_unit_file {
    uint32_t unit;       /* the index of the unit's first file, which has the whole unit's fields */
    uint32_t next;       /* the unit's next file, or TRA_NONE */
    bool is_probe;       /* from a build system's test of the compiler */
    bool is_left_over;   /* from an object that the build no longer has */
    bool is_compile;     /* it proved to be a compiler's trace */
    bool is_log;         /* or to hold commands */
    bool has_old_source; /* its header times are approximate */
    tra_unit_times times;
    bool has_relative_headers; /* and no folder to take them from */
    tra_compile compile;
    uint32_t step;       /* of the graph, or TRA_NONE */
    bool is_moved;       /* by -ftime-trace=DIR, so its path does not lead to that step */
    bool is_overwritten; /* by each compile whose object has its name */
    char *source;        /* as the trace has it, or NULL */
    int64_t count;       /* of the parsed classes and the instantiations; TRA_NULL_INT if unknown */
    tra_int128 link_time, lto_time; /* in a linker's trace */

    /* About the whole unit. */
    uint32_t files_left; /* to scan */
    tra_map seen; /* subjects and ids that its files have counted it for, while any are left */
    const tra_build_log *log;
    const tra_command *command; /* that made it, or NULL */
} tra_unit_file;

typedef struct tra_units {
    TRA_VECTOR(tra_unit_file) files;
    pthread_mutex_t lock; /* guards `files_left` and `seen` */
} tra_units;

typedef struct tra_unit_sum {
    tra_unit_times times;
    tra_int128 device_time;
    tra_int128 count; /* or TRA_NULL_INT */
    int64_t traces;   /* 0 if the file starts no unit */
} tra_unit_sum;

/* Whether a trace or a source is where build systems test the compiler. */
bool tra_is_in_probe_folder(tra_text path);

/* Groups the job's files by their paths, and finds their steps in the folder's graph. */
TRA_CHECKED tra_error *tra_units_plan(tra_units *units, const tra_job *job,
                                      tra_build_folder *folder);

/* After the scan: finds each unit's command, and tells the command how much of it was traced. */
TRA_CHECKED tra_error *tra_units_join(tra_units *units, const tra_job *job,
                                      tra_build_folder *folder, tra_compiles *compiles,
                                      tra_build_log *logs, size_t log_count);

tra_unit_sum tra_units_sum(const tra_units *units, const tra_job *job, size_t file);

/* The unit's trace without its extension. With one input it is relative to that, so that two builds
 * name their units alike. */
tra_text tra_unit_name(const tra_job *job, size_t file);

void tra_units_release(tra_units *units);

#endif
