/* Runs that a profiler spreads over several files. Links, threads and GPUs are settled for each of
 * a job's files, so such a run becomes one of them, with the real files as its members. */
#ifndef TRA_READ_RUNS_H
#define TRA_READ_RUNS_H

#include "read/job.h"

/* Where a folder holds one run in several formats, leaves all but the best with no format. */
TRA_CHECKED tra_error *tra_job_skip_other_formats(tra_job *job);

/* Joins the files that one folder holds, or that were each named. Those that went into an earlier
 * one are left with no format. */
TRA_CHECKED tra_error *tra_job_join_runs(tra_job *job);

#endif
