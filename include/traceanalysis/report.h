/* Reports: several named tables from one analysis. Immutable. */
#ifndef TRACEANALYSIS_REPORT_H
#define TRACEANALYSIS_REPORT_H

#include <traceanalysis/table.h>

TRA_BEGIN_DECLS

typedef struct tra_report tra_report;

TRA_API int32_t tra_report_table_count(const tra_report *report);

/** The name of a table, which lives with the report; NULL if `index` is out of range. */
TRA_API const char *tra_report_table_name(const tra_report *report, int32_t index);

/** Gets a table without copying it. The caller frees it, before or after the report. */
TRA_API tra_error *tra_report_get_table(const tra_report *report, const char *name,
                                        tra_table **table);

/** Writes the report to `stream` and flushes it: as text, a digest for people; as JSON, an object
 *  of tables; as CSV, its main table. Since 1.1, Markdown is the digest too, and HTML that and
 *  every table. Options: table (write only that), format, width, top. */
TRA_API tra_error *tra_report_write(const tra_report *report, const tra_options *options,
                                    FILE *stream);

/** As tra_report_write(), into UTF-8 text that the caller frees with tra_text_free(). */
TRA_API tra_error *tra_report_render(const tra_report *report, const tra_options *options,
                                     char **text);

/** As tra_report_write(), to a file: see tra_table_save(). Since 1.1. */
TRA_API tra_error *tra_report_save(const tra_report *report, const tra_options *options,
                                   const char *path);

TRA_API void tra_report_free(tra_report *report);

TRA_END_DECLS

#endif
