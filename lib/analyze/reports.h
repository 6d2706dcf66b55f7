/* The tables of each analysis that gives a report. The help lists them from here. */
#ifndef TRA_ANALYZE_REPORTS_H
#define TRA_ANALYZE_REPORTS_H

#include "table/plan.h"

extern const tra_report_spec tra_build_report, tra_comparison_report, tra_correlation_report,
    tra_gpu_report, tra_mpi_report;

/* What a build report can be grouped by, then NULL. */
extern const char *const tra_build_group_keys[];

/* Adds to a list the keys that only a comparison takes. Each is a table of a build. */
void tra_compare_list_build_keys(tra_buffer *list);

/* The table to compare if "by" is one of those keys alone; otherwise NULL. */
const char *tra_compare_build_table(const tra_options *options);

#endif
