/* The tables of each analysis that gives a report. The help lists them from here. */
#ifndef TRA_ANALYZE_REPORTS_H
#define TRA_ANALYZE_REPORTS_H

#include "table/plan.h"

extern const tra_report_spec tra_build_report, tra_comparison_report, tra_correlation_report,
    tra_gpu_report;

#endif
