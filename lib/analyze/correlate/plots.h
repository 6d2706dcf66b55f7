/* The plots file: a JSON object that names the "counter", "stretch" and "freq" metrics. */
#ifndef TRA_ANALYZE_CORRELATE_PLOTS_H
#define TRA_ANALYZE_CORRELATE_PLOTS_H

#include "analyze/correlate/correlation.h"

/* Fills a zeroed buffer per role, leaving empty those that the file lacks, with a warning. Free
 * them even after a failure. */
TRA_CHECKED tra_error *tra_plots_read(const char *path, tra_diagnostics *diagnostics,
                                      tra_buffer names[TRA_ROLE_COUNT]);

#endif
