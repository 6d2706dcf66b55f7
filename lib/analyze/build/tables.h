/* The build report's tables; docs/slow-builds.md lists their columns. Each builder is given the
 * build as its analysis. */
#ifndef TRA_ANALYZE_BUILD_TABLES_H
#define TRA_ANALYZE_BUILD_TABLES_H

#include "analyze/build/build.h"
#include "base/paths.h"
#include "table/plan.h"

/* The figures of the whole build. Those from `runs` on are of the chosen runs. */
typedef struct tra_overview {
    int64_t units, traces;
    tra_unit_times times;
    tra_int128 device_time, link_time, lto_time;
    int64_t links;
    int64_t logged_runs, runs, commands, untraced_commands;
    tra_int128 wall, command_time, serial, unexplained, untraced;
    int64_t run_units;   /* those whose traces the chosen runs wrote */
    tra_int128 run_time; /* of those */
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

/* Whether the critical path is known. */
static inline bool tra_has_schedule(const tra_build *build)
{
    return build->folder.has_manifest && build->dependencies.length;
}

/* names.c. A text lasts until its buffer, or else the build's, is used again. */
TRA_CHECKED tra_error *tra_find_project(tra_build *build);
tra_text tra_absolute_path(tra_build *build, tra_text path);
/* True of every path unless the option "project" is set. */
bool tra_is_in_project(tra_build *build, tra_text path);
/* One of the graph's paths, as "path-map" rewrites it. */
tra_text tra_mapped_path(const tra_build *build, uint32_t path, tra_buffer *scratch);
/* Absent if neither the trace nor the graph tells. */
tra_text tra_unit_source(const tra_build *build, size_t file, tra_buffer *scratch);
tra_text tra_name_in_store(const tra_build *build, tra_subject subject, uint32_t id,
                           tra_buffer *scratch);

/* unit_tables.c */
tra_overview tra_build_overview(const tra_build *build);
tra_table *tra_overview_table(const tra_table_request *request);
tra_table *tra_units_table(const tra_table_request *request);
tra_table *tra_links_table(const tra_table_request *request);

/* cost_tables.c. The variant of a table of costs is its tra_subject. */
tra_table *tra_costs_table(const tra_table_request *request);
tra_table *tra_chains_table(const tra_table_request *request);
tra_table *tra_explain_table(const tra_table_request *request);

/* advice.c */
tra_table *tra_advice_table(const tra_table_request *request);
/* Its variant is the fewest units in which a line must save time. */
tra_table *tra_includes_table(const tra_table_request *request);

/* graph_tables.c */
tra_text tra_node_output(const tra_build *build, uint32_t node, tra_buffer *scratch);
tra_table *tra_critical_path_table(const tra_table_request *request);
tra_table *tra_jobs_table(const tra_table_request *request);
/* On 1, 2, 4... jobs until more do not help, whatever the options say. After `enough_jobs`, it
 * skips to one job for each command. */
tra_table *tra_doubling_jobs_table(const tra_build *build, int64_t enough_jobs);

/* touch.c. For the digest alone, it leaves out the system's headers. */
tra_table *tra_touch_table(const tra_table_request *request);

/* group_table.c */
TRA_CHECKED tra_error *tra_find_group_key(const tra_options *options, int *key);
tra_table *tra_groups_table(const tra_table_request *request);

/* command_tables.c. */
tra_table *tra_runs_table(const tra_table_request *request);
tra_table *tra_commands_table(const tra_table_request *request);
tra_table *tra_output_types_table(const tra_table_request *request);
tra_table *tra_serial_table(const tra_table_request *request);

/* digest.c: adds the sections that people read to a report that has every table. */
void tra_add_digest(tra_report *report, tra_build *build, int64_t rows);

#endif
