/* The build report's tables; docs/slow-builds.md lists their columns. Each function gives the first
 * `top` rows, or all for 0, and NULL when out of memory. */
#ifndef TRA_ANALYZE_BUILD_TABLES_H
#define TRA_ANALYZE_BUILD_TABLES_H

#include "analyze/build/survey.h"

/* The figures of the whole build. Those from `runs` on are of the chosen runs. */
typedef struct tra_overview {
    int64_t units, traces;
    tra_unit_times times;
    tra_int128 device_time;
    int64_t logged_runs, runs, commands, untraced_commands;
    tra_int128 wall, command_time, serial, unexplained, untraced;
} tra_overview;

/* unit_tables.c */
tra_overview tra_survey_overview(const tra_survey *survey);
tra_table *tra_overview_table(const tra_survey *survey, int64_t top);
tra_table *tra_units_table(const tra_survey *survey, int64_t top);

/* cost_tables.c. `column` is the one to order by. */
tra_table *tra_costs_table(const tra_survey *survey, tra_subject subject, const char *column,
                           int64_t top);
tra_table *tra_chains_table(const tra_survey *survey, int64_t top);
tra_table *tra_indirect_chains_table(const tra_survey *survey, int64_t top);
tra_table *tra_explain_table(const tra_survey *survey, int64_t top);

/* advice.c */
tra_table *tra_advice_table(const tra_survey *survey, int64_t top);

/* command_tables.c. The runs are never cut. */
tra_table *tra_runs_table(const tra_survey *survey, int64_t top);
tra_table *tra_commands_table(const tra_survey *survey, int64_t top);
tra_table *tra_output_types_table(const tra_survey *survey, int64_t top);
tra_table *tra_serial_table(const tra_survey *survey, int64_t top);

/* digest.c: adds the sections that people read to a report that has every table. */
void tra_add_digest(tra_report *report, const tra_survey *survey);

#endif
