/* The build report's tables; docs/slow-builds.md lists their columns. Each builder is given the
 * build as its analysis. */
#ifndef TRA_ANALYZE_BUILD_TABLES_H
#define TRA_ANALYZE_BUILD_TABLES_H

#include "analyze/build/build.h"
#include "table/plan.h"

/* The figures of the whole build. Those from `runs` on are of the chosen runs. */
typedef struct tra_overview {
    int64_t units, traces;
    tra_unit_times times;
    tra_int128 device_time;
    int64_t logged_runs, runs, commands, untraced_commands;
    tra_int128 wall, command_time, serial, unexplained, untraced;
} tra_overview;

/* What ranks a row by this sum, before any name is copied into a table. A sum too large for its
 * cell is null there, and so comes last. */
static inline int64_t tra_score_of_sum(uint64_t sum)
{
    return sum > INT64_MAX ? -1 : (int64_t)sum;
}

/* Whether such a row must be made. A tie with the last place is for the table's own order to
 * settle, and an overflow is made so that it is warned of. */
static inline bool tra_score_makes_row(int64_t score, int64_t cutoff)
{
    return score == -1 || score >= cutoff;
}

/* unit_tables.c */
tra_overview tra_build_overview(const tra_build *build);
tra_table *tra_overview_table(const tra_table_request *request);
tra_table *tra_units_table(const tra_table_request *request);

/* cost_tables.c. The variant of a table of costs is its tra_subject. */
tra_table *tra_costs_table(const tra_table_request *request);
tra_table *tra_chains_table(const tra_table_request *request);
tra_table *tra_indirect_chains_table(const tra_table_request *request);
tra_table *tra_explain_table(const tra_table_request *request);

/* advice.c */
tra_table *tra_advice_table(const tra_table_request *request);

/* command_tables.c. */
tra_table *tra_runs_table(const tra_table_request *request);
tra_table *tra_commands_table(const tra_table_request *request);
tra_table *tra_output_types_table(const tra_table_request *request);
tra_table *tra_serial_table(const tra_table_request *request);

/* digest.c: adds the sections that people read to a report that has every table. */
void tra_add_digest(tra_report *report, tra_build *build, int64_t rows);

#endif
