/* Which of a report's tables a call makes, in what order their rows come, and how many they keep.
 *
 * An analysis declares its tables in a tra_report_spec, and then:
 *
 *     tra_plan plan;
 *     TRA_TRY(tra_plan_init(&plan, &spec, options));
 *     ...reads what plan.needs says into `analysis`...
 *     TRA_TRY(tra_job_build_tables(job, &plan, analysis, report));       (read/job.h)
 *     ...adds its digest, of plan.digest_rows a table...
 *
 * A builder only makes rows. Sorting and cutting them is done here.
 */
#ifndef TRA_TABLE_PLAN_H
#define TRA_TABLE_PLAN_H

#include "base/diagnostics.h"
#include "model/options.h"
#include "table/order.h"
#include "table/report.h"

typedef struct tra_table_spec tra_table_spec;

/* What a builder is given. */
typedef struct tra_table_request {
    void *analysis;
    const tra_table_spec *spec;
    const char *sort; /* as the user spelled it, or NULL: see tra_request_order() */
    int64_t top;
} tra_table_request;

enum tra_table_trait {
    TRA_TABLE_UNCUT = 1,       /* in its own order, "top" is left to the builder */
    TRA_TABLE_SORTS_ALONE = 2, /* "sort" applies only when it is the table chosen */
    TRA_TABLE_NOT_IN_DIGEST = 4,
    TRA_TABLE_ALWAYS_MADE = 8, /* whichever is chosen */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables are declared by position */
struct tra_table_spec {
    const char *name;
    uint32_t needs; /* the analysis's own bits for what it must read */
    /* Gives NULL, or a failed table, when out of memory. */
    tra_table *(*build)(const tra_table_request *request);
    const char *order; /* the column that orders it by default; NULL keeps the builder's order */
    tra_direction direction;
    uint32_t traits;
    int variant;          /* for a builder of several tables */
    const char *option;   /* the table is made only if this option is given; or NULL */
    tra_chart_spec chart; /* by default, bars of the column that orders it */
    const char *caption;  /* of its picture */
};

typedef struct tra_report_spec {
    const tra_table_spec *tables; /* at most 64. The first is the main one, which CSV gives */
    size_t count;
    int64_t digest_rows; /* unless "top" is given; 0 for all */
    /* Warn of a "sort" that fits no table, rather than fail: release 1.0 passed over it, so its
     * callers may share their options with another call. */
    bool tolerates_any_sort;
    const char *title; /* of its page */
} tra_report_spec;

typedef struct tra_plan {
    const tra_report_spec *spec;
    const tra_options *options;
    const tra_table_spec *chosen; /* NULL for the whole report, or for its digest */
    bool is_digest_only;          /* the table "digest": only what the text shows */
    uint64_t wanted;              /* a bit per table */
    uint32_t needs;               /* of them all */
    int64_t digest_rows;          /* 0 for all */
    bool is_sorted;               /* so far, some table had the column that "sort" names */
} tra_plan;

/* Refuses a table that the report does not have. The plan holds nothing to release. */
TRA_CHECKED tra_error *tra_plan_init(tra_plan *plan, const tra_report_spec *spec,
                                     const tra_options *options);

bool tra_plan_wants(const tra_plan *plan, const char *name);

/* Adds the spec's table of this index to the report, if it is wanted. */
void tra_plan_build_table(tra_plan *plan, size_t index, void *analysis, tra_report *report);

/* After the last table: deals with a "sort" that none of them took. */
TRA_CHECKED tra_error *tra_plan_check_sort(const tra_plan *plan, const tra_report *report,
                                           tra_diagnostics *diagnostics);

/* One table, sorted and cut. A digest calls it for rows that no table of its report has. */
tra_table *tra_request_build(const tra_table_request *request);

typedef struct tra_row_order {
    const char *column; /* NULL for the builder's order */
    tra_direction direction;
    int64_t top;
} tra_row_order;

/* How a table with these columns will be sorted and cut. A builder that knows that order may leave
 * out the rows that would be cut, and count them in `omitted_rows`. */
tra_row_order tra_request_order(const tra_table_request *request, const tra_table *table);

/* Adds the names of the report's tables, each by tra_buffer_add_item(). */
void tra_report_spec_list(tra_buffer *out, const tra_report_spec *spec);

#endif
