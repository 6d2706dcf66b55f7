/* From an input's entries to files, through folders and indexes. */
#ifndef TRA_READ_WALK_H
#define TRA_READ_WALK_H

#include "read/job.h"

/* Fills the job's `files` and `folders`. What is in the files is not yet known. */
TRA_CHECKED tra_error *tra_job_walk_input(tra_job *job);

#endif
