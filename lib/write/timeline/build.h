/* A build as one tree: each compiler trace inside the command that wrote it. */
#ifndef TRA_WRITE_TIMELINE_BUILD_H
#define TRA_WRITE_TIMELINE_BUILD_H

#include "read/job.h"

/* Whether the job's files, once found, are a build log and something else. */
bool tra_job_is_build(const tra_job *job);

/* As tra_job_load(), but a compiler trace becomes part of the log's file. Its thread joins the lane
 * of its command, which turns into a stack, and its overlay joins one overlay beneath that lane.
 * The filters apply to the result, so their times are on the log's clock. */
TRA_CHECKED tra_error *tra_job_load_build(tra_job *job, uint32_t wants, tra_trace *trace);

#endif
