/* The summary: a grouping of spans (analyze/group/), planned from the options and made a table. */
#ifndef TRA_ANALYZE_SUMMARY_SUMMARY_H
#define TRA_ANALYZE_SUMMARY_SUMMARY_H

#include "analyze/group/grouping.h"
#include "table/order.h"

/* What the columns of a summed argument are called, before its name. */
#define TRA_SUM_PREFIX "sum:"
#define TRA_EXACT_SUM_PREFIX "exact_sum:"

/* The plan borrows from the options. */
TRA_CHECKED tra_error *tra_summary_plan(tra_grouping_plan *plan, const tra_options *options);

/* rows.c: the summary, sorted and cut as the options say. Free `table` even after a failure. */
TRA_CHECKED tra_error *tra_summary_table(tra_grouping *grouping, const tra_options *options,
                                         tra_table **table);

/* tree.c: puts the rows of a call tree in tree order, and keeps the `top` best with their
 * ancestors. On entry "id" is the row's number, and each parent comes before its children. */
void tra_arrange_tree(tra_table *table, const char *sort, tra_direction direction, int64_t top);

#endif
