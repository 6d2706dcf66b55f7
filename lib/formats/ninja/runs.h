/* Telling apart the runs of ninja that one log holds. docs/formats/ninja.md states the rules. */
#ifndef TRA_FORMATS_NINJA_RUNS_H
#define TRA_FORMATS_NINJA_RUNS_H

#include "formats/ninja/log.h"

typedef struct tra_ninja_run {
    int64_t first_start, last_end; /* on its own clock */
    int64_t origin;                /* the Unix time at which it began, or TRA_NULL_INT */
    /* What the mtimes say, in Unix time: bounds on when it began, and a time when it still ran. */
    int64_t earliest, latest, busy_until;
    bool is_dated;
} tra_ninja_run;

typedef struct tra_ninja_runs {
    TRA_VECTOR(tra_ninja_run) list; /* oldest first */
    bool is_rewritten;              /* the rows were reordered, so mtimes decided */
    bool used_mtimes;               /* at least once, against the order of the rows */
} tra_ninja_runs;

/* Fills zeroed runs, and sets each command's `run`. False when out of memory. */
TRA_CHECKED bool tra_ninja_find_runs(tra_ninja_log *log, tra_ninja_runs *runs);

#endif
