/* Tables as Arrow schemas and arrays. Each call returns false when out of memory, and then leaves
 * its output released. Every child owns what it needs, since a consumer may keep one alone. */
#ifndef TRA_WRITE_ARROW_EXPORT_H
#define TRA_WRITE_ARROW_EXPORT_H

#include "table/table.h"

#include <traceanalysis/arrow.h>

/* A struct with a field for each column. */
TRA_CHECKED bool tra_arrow_describe_table(const tra_table *table, struct ArrowSchema *schema);

/* The table must have rows. */
TRA_CHECKED bool tra_arrow_export_table(const tra_table *table, struct ArrowArray *array);

#endif
