/* Reading back a build report that was written as JSON, by this release or an earlier one. */
#ifndef TRA_ANALYZE_BUILD_SAVED_H
#define TRA_ANALYZE_BUILD_SAVED_H

#include "read/input.h"
#include "table/table.h"

/* Gives the source if the input is one such report and nothing else; otherwise NULL. */
TRA_CHECKED tra_error *tra_saved_report_open(tra_input *input, tra_source **source);

/* The first column of one of its tables, and those of its times and counts that a comparison uses.
 */
TRA_CHECKED tra_error *tra_saved_report_read(tra_source *source, const char *name,
                                             tra_diagnostics *diagnostics, tra_table **table);

#endif
