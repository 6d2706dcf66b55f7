/* The data of a timeline page: one JSON object, which page/model.mjs reads. */
#ifndef TRA_WRITE_HTML_PAGE_H
#define TRA_WRITE_HTML_PAGE_H

#include "analyze/summary/loaded.h"
#include "base/output.h"
#include "read/job.h"

enum {
    /* What a browser draws with ease. */
    TRA_PAGE_MOST_SPANS = 100000,
    TRA_PAGE_MOST_SAMPLES = 200000,
    TRA_PAGE_MOST_TOTALS = 1000,
    TRA_PAGE_LONGEST_TEXT = 2000,
};

typedef struct tra_page {
    tra_job *job;
    const tra_trace *trace;
    const tra_totals *totals;
    tra_output *output;
    tra_range extent;
    bool opens_on_files; /* on the view with a row per command */

    int64_t origin;   /* what the page counts time from */
    tra_pool strings; /* the page names text by its id here */
    tra_buffer scratch;
} tra_page;

/* Writes the whole document. The caller sets the fields before `origin`, and zeroes the rest. */
TRA_CHECKED tra_error *tra_page_write(tra_page *page);

/* Each of these adds members to the object, with a comma after each. */
TRA_CHECKED tra_error *tra_page_write_times(tra_page *page); /* sets `origin`, so it comes first */
TRA_CHECKED tra_error *tra_page_write_spans(tra_page *page);
TRA_CHECKED tra_error *tra_page_write_counters(tra_page *page);
TRA_CHECKED tra_error *tra_page_write_totals(tra_page *page);

#endif
