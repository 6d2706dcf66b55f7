/* Building reports. As with tables, every call accepts NULL, and failure waits for the end. */
#ifndef TRA_TABLE_REPORT_H
#define TRA_TABLE_REPORT_H

#include "base/buffer.h"
#include "table/table.h"

#include <traceanalysis/report.h>

typedef struct tra_report_entry {
    const char *name; /* static */
    tra_table *table;
} tra_report_entry;

/* A piece of the digest that people read: a heading or a paragraph, then maybe a table. */
typedef struct tra_section {
    char *heading;
    tra_table *table;
} tra_section;

struct tra_report {
    TRA_VECTOR(tra_report_entry) tables; /* the first is the main one */
    TRA_VECTOR(tra_section) sections;    /* with none, text shows each table under its name */
    bool failed;
};

tra_report *tra_report_new(void);

/* Takes over the table. */
void tra_report_add_table(tra_report *report, const char *name, tra_table *table);

/* Takes over the table, such as one from tra_table_select() or tra_table_share(). */
void tra_report_add_section(tra_report *report, const char *heading, tra_table *table);

/* A section with no table. Lines are wrapped to the terminal. It empties `text` for the next. */
void tra_report_add_paragraph(tra_report *report, tra_buffer *text);

/* The table, still the report's; NULL if there is none. */
const tra_table *tra_report_find_table(const tra_report *report, const char *name);

/* Like tra_table_deliver(). */
TRA_CHECKED tra_error *tra_report_deliver(tra_report *report, tra_error *error,
                                          tra_report **result);

#endif
