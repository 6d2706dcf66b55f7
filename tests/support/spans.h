/* Small traces from short descriptions. */
#ifndef TRA_TESTS_SUPPORT_SPANS_H
#define TRA_TESTS_SUPPORT_SPANS_H

#include "support.h"

/* trace_of_spans("f[0,30] g[10,20] | q:k[0,5]"): a bar starts another track, and "q:" makes it a
 * queue of kernels. Tracks are called t0, t1 and so on, in processes p0, p1 and so on. */
tra_trace *trace_of_spans(const char *description);

#endif
