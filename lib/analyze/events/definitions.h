/* The table of what files define apart from their events. */
#ifndef TRA_ANALYZE_EVENTS_DEFINITIONS_H
#define TRA_ANALYZE_EVENTS_DEFINITIONS_H

#include "read/job.h"

/* NULL when out of memory. */
tra_table *tra_definition_table_new(void);

/* Adds the definitions of the job's files, in their own order. Of the options only "top" applies.
 */
TRA_CHECKED tra_error *tra_definition_table_fill(tra_job *job, tra_table *table);

#endif
