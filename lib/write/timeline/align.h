/* Making the files of a loaded trace into one timeline. */
#ifndef TRA_WRITE_TIMELINE_ALIGN_H
#define TRA_WRITE_TIMELINE_ALIGN_H

#include "read/job.h"

/* Moves each file that has an origin onto the clock of the earliest, warns of those that have none,
 * and renumbers links so that no two files share one. A file on its own is left as it is. */
TRA_CHECKED tra_error *tra_align_files(tra_job *job, tra_trace *trace);

#endif
