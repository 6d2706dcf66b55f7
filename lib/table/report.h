/* Building reports. As with tables, every call accepts NULL, and failure waits for the end. */
#ifndef TRA_TABLE_REPORT_H
#define TRA_TABLE_REPORT_H

#include "base/buffer.h"
#include "table/table.h"

#include <traceanalysis/report.h>

typedef struct tra_report_entry {
    const char *name; /* static, like the caption */
    tra_table *table;
    const char *caption; /* of the table's picture; or NULL */
} tra_report_entry;

/* A piece of the digest that people read: a heading or a paragraph, then maybe a table. */
typedef struct tra_section {
    char *heading;
    tra_table *table;
    tra_indexes names; /* where each name from a trace starts and ends in the text */
} tra_section;

struct tra_report {
    TRA_VECTOR(tra_report_entry) tables; /* the first is the main one */
    TRA_VECTOR(tra_section) sections;    /* with none, text shows each table under its name */
    const char *title;                   /* static; or NULL */
    tra_origin origin;
    bool failed;
};

tra_report *tra_report_new(void);

/* Takes over the table. */
void tra_report_add_table(tra_report *report, const char *name, tra_table *table);

/* Takes over the table, such as one from tra_table_select() or tra_table_share(). */
void tra_report_add_section(tra_report *report, const char *heading, tra_table *table);

/* For table/prose.h: a heading, or without a table a paragraph, whose lines are wrapped to the
 * terminal. It takes over the table and `names`, and empties `text` for the next. */
void tra_report_add_text(tra_report *report, tra_buffer *text, tra_indexes *names,
                         tra_table *table);

/* The table, still the report's; NULL if there is none. */
const tra_table *tra_report_find_table(const tra_report *report, const char *name);

/* The same, refusing a name that is no table's. */
TRA_CHECKED tra_error *tra_report_find_entry(const tra_report *report, const char *name,
                                             const tra_report_entry **entry);

/* Like tra_table_deliver(). */
TRA_CHECKED tra_error *tra_report_deliver(tra_report *report, tra_error *error,
                                          tra_report **result);

#endif
