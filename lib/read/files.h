/* Finding the files of an input. */
#ifndef TRA_READ_FILES_H
#define TRA_READ_FILES_H

#include "read/job.h"

/* Fills the job's `files` with those that have a known format. A second call does nothing. */
TRA_CHECKED tra_error *tra_job_find_files(tra_job *job);

/* Makes pipes among the files readable more than once, for a job that takes several passes. */
TRA_CHECKED tra_error *tra_job_keep_pipes(tra_job *job);

/* Refuses an output path that is one of the job's files. */
TRA_CHECKED tra_error *tra_job_check_output(tra_job *job, const char *path);

#endif
