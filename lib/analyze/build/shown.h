/* The commands that a build's page shows: all but the short ones and, unless asked for, links. */
#ifndef TRA_ANALYZE_BUILD_SHOWN_H
#define TRA_ANALYZE_BUILD_SHOWN_H

#include "analyze/summary/loaded.h"

typedef struct tra_shown_commands {
    tra_trace trace;
    tra_totals totals;
    tra_range extent; /* of the hidden commands too, which count towards the build's time */
} tra_shown_commands;

/* Begins a job that reads commands alone. End the job even if this fails. */
TRA_CHECKED tra_error *tra_shown_commands_begin_job(tra_job *job, tra_input *input,
                                                    const tra_options *options);

/* Fills a zeroed structure, to be released in any case, and tells of what is hidden. */
TRA_CHECKED tra_error *tra_shown_commands_load(tra_shown_commands *shown, tra_job *job,
                                               int64_t shortest_ns);

void tra_shown_commands_release(tra_shown_commands *shown);

#endif
