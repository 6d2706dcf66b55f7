/* A build as one tree: each compiler trace inside the command that wrote it. */
#ifndef TRA_LINK_BUILD_TREE_H
#define TRA_LINK_BUILD_TREE_H

#include "link/compiles.h"

/* As tra_job_load(), but a compiler trace becomes part of the log's file. Its thread joins the lane
 * of its command, which turns into a stack, and its overlay joins one overlay beneath that lane.
 * The filters apply to the result, so their times are on the log's clock. The critical path
 * is marked, if there is a graph. It warns of the compiler
 * traces that it cannot place. */
TRA_CHECKED tra_error *tra_job_load_build(tra_job *job, uint32_t wants, tra_trace *trace);

#endif
