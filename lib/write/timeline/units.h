/* Finding the build command that each compiler trace belongs in. */
#ifndef TRA_WRITE_TIMELINE_UNITS_H
#define TRA_WRITE_TIMELINE_UNITS_H

#include "read/job.h"

enum tra_unit_fate {
    TRA_UNIT_APART,    /* the file stays as it is: so do all but compiler traces */
    TRA_UNIT_INSIDE,   /* drawn under its command */
    TRA_UNIT_BESIDE,   /* ran at once with another of its command, so it keeps its own tracks */
    TRA_UNIT_LEFT_OUT, /* no part of the build that is shown */
};

typedef struct tra_unit {
    enum tra_unit_fate fate;
    uint32_t main_track, overlay_track; /* or TRA_NONE */
    int64_t first, last;                /* its times, on its own clock */
    /* Once it is inside or beside a command: */
    uint32_t command; /* a span */
    int64_t start;    /* where `first` lies on the log's clock */
    bool is_timed;    /* by origins, rather than put at the start of the command */
} tra_unit;

/* Zero it to start. */
typedef struct tra_units {
    TRA_VECTOR(tra_unit) of_file;
    tra_indexes placed; /* the files that are inside or beside a command, by command and time */
} tra_units;

bool tra_is_build_log(const char *format);

/* Warns of the compiler traces that it cannot place. `sources` is from tra_find_sources(). */
TRA_CHECKED tra_error *tra_units_find(tra_units *units, tra_job *job, const tra_trace *trace,
                                      const tra_indexes *sources);

void tra_units_release(tra_units *units);

#endif
