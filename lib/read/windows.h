/* The window of each of a job's files, from the options "from", "to" and "within".
 *
 * Some windows depend on a file's events. Those are shown to tra_job_search_windows(), part by part
 * or as one loaded trace. A scan does all this itself: see read/scan.h.
 */
#ifndef TRA_READ_WINDOWS_H
#define TRA_READ_WINDOWS_H

#include "read/job.h"

/* Takes in unfiltered events. Each of the trace's files has its `source` set. */
TRA_CHECKED tra_error *tra_job_search_windows(tra_job *job, const tra_trace *trace);

/* After the last search, if any was needed. Warns of each file whose window is empty. */
TRA_CHECKED tra_error *tra_job_settle_windows(tra_job *job);

#endif
