/* What people read of a table or a report, and what its writers share. */
#ifndef TRA_WRITE_TABLE_DOCUMENT_H
#define TRA_WRITE_TABLE_DOCUMENT_H

#include "base/output.h"
#include "table/report.h"
#include "write/table/labels.h"

enum {
    TRA_DOCUMENT_ROWS = 1000 /* the most of one table, unless a picture needs more */
};

/* It borrows everything. */
typedef struct tra_document {
    const char *title; /* what kind of report it is; or NULL */
    const tra_origin *origin;
    const tra_section *sections;
    size_t section_count;
    /* With sections, a page adds these after them, and the other formats leave them out. */
    const tra_report_entry *tables;
    size_t table_count;
    int64_t top;
} tra_document;

/* A stretch of a section's text that is all plain, or all one name. */
typedef struct tra_run {
    tra_text text;
    bool is_name;
    size_t next; /* of the section's bounds */
} tra_run;

/* Start with a zeroed run. False at the end. Runs may be empty. */
bool tra_section_next_run(const tra_section *section, tra_run *run);

/* Whether people are shown the column: it is not hidden, and one of these rows has a value. */
bool tra_column_is_shown(const tra_column *column, size_t rows);

/* If the table has more than these rows, adds words that say so, between `before` and `after`. */
bool tra_say_rest(tra_buffer *out, const tra_table *table, size_t rows, const char *before,
                  const char *after);

/* Labels no wider than `width` for the first rows of a text column. False when out of memory. */
TRA_CHECKED bool tra_labels_make(tra_labels *labels, const tra_column *column, size_t rows,
                                 size_t width);

void tra_write_markdown(tra_output *output, const tra_document *document);

#endif
