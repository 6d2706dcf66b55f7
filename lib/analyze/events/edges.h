/* The table of edges. */
#ifndef TRA_ANALYZE_EVENTS_EDGES_H
#define TRA_ANALYZE_EVENTS_EDGES_H

#include "read/job.h"

/* NULL when out of memory. */
tra_table *tra_edge_table_new(void);

/* Reads the job's input, and adds the edges of which either end passes the filters. */
TRA_CHECKED tra_error *tra_edge_table_fill(tra_job *job, tra_table *table);

#endif
