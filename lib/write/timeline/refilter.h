/* Filtering a trace after it was loaded. */
#ifndef TRA_WRITE_TIMELINE_REFILTER_H
#define TRA_WRITE_TIMELINE_REFILTER_H

#include "read/job.h"

/* Leaves the trace, and the job's windows, as loading with the job's filters would have. The spans
 * must be in the order of their tracks. `sources` is from tra_find_sources(). */
TRA_CHECKED tra_error *tra_refilter(tra_job *job, tra_trace *trace, const tra_indexes *sources);

#endif
