/* Our own timelines in a folder. One that lies among traces was most likely made from them, and
 * would count everything twice. */
#ifndef TRA_READ_EXPORTS_H
#define TRA_READ_EXPORTS_H

#include "read/job.h"

/* In each folder that holds another trace too, takes away the timelines' `format`, with a note. */
TRA_CHECKED tra_error *tra_job_skip_exports(tra_job *job);

#endif
