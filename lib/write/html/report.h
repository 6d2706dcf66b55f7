/* A table or a report as a web page. */
#ifndef TRA_WRITE_HTML_REPORT_H
#define TRA_WRITE_HTML_REPORT_H

#include "write/table/document.h"

void tra_write_report_page(tra_output *output, const tra_document *document);

#endif
