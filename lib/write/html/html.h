/* The timeline as one web page that needs no network. */
#ifndef TRA_WRITE_HTML_HTML_H
#define TRA_WRITE_HTML_HTML_H

#include "analyze/summary/loaded.h"
#include "base/output.h"
#include "read/job.h"

/* `trace` is laid out as tra_job_load() leaves it, with its files already on one clock. */
TRA_CHECKED tra_error *tra_html_write(tra_job *job, const tra_trace *trace,
                                      const tra_totals *totals, tra_output *output);

#endif
