/* The links of launches that can be matched only once all of a file's parts are read, as Score-P's.
 * A list of events gives a part at a time, so it finds these in a pass of their own. */
#ifndef TRA_ANALYZE_EVENTS_LATE_LINKS_H
#define TRA_ANALYZE_EVENTS_LATE_LINKS_H

#include "base/map.h"
#include "read/job.h"

/* Zero it to start. The spans of such files are numbered through their parts, as stored. */
typedef struct tra_late_links {
    bool *is_in_file;      /* per file of the job: whether it may have such launches */
    tra_indexes part_ends; /* per part of the job: the number after its last span's */
    tra_map links;         /* by a span's number */
} tra_late_links;

/* Says whether any file may have such launches. It reads no events. */
TRA_CHECKED tra_error *tra_late_links_check(tra_late_links *late, tra_job *job, bool *has_any);

/* After a check that said so. */
TRA_CHECKED tra_error *tra_late_links_find(tra_late_links *late, tra_job *job);

/* Sets the links in a whole part of a later pass. */
TRA_CHECKED tra_error *tra_late_links_apply(const tra_late_links *late, size_t part,
                                            tra_trace *trace);

void tra_late_links_release(tra_late_links *late);

#endif
