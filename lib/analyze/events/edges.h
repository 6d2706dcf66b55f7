/* The table of edges. */
#ifndef TRA_ANALYZE_EVENTS_EDGES_H
#define TRA_ANALYZE_EVENTS_EDGES_H

#include "read/job.h"

/* NULL when out of memory. */
tra_table *tra_edge_table_new(void);

/* Finds the job's files, with what a build folder holds beside its traces. Filling does it too. */
TRA_CHECKED tra_error *tra_edge_table_find_files(tra_job *job);

/* Reads the job's input, and adds the edges of which either end passes the filters. */
TRA_CHECKED tra_error *tra_edge_table_fill(tra_job *job, tra_table *table);

#endif
