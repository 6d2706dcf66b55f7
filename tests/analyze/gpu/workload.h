/* Short ways to build a GPU trace and read its tables. */
#ifndef TRA_TESTS_ANALYZE_GPU_WORKLOAD_H
#define TRA_TESTS_ANALYZE_GPU_WORKLOAD_H

#include "support/support.h"

#define NO_LINK TRA_NULL_INT
#define NO_DEVICE TRA_NULL_INT

typedef struct lane {
    tra_trace *trace;
    int32_t track;
} lane;

tra_trace *new_trace(const char *name);

/* `host` may be NULL. */
lane add_queue(tra_trace *trace, const char *name, const char *host, int64_t device);
lane add_thread(tra_trace *trace, const char *name);

void add_span(lane on, int32_t kind, const char *name, int64_t start, int64_t end, int64_t link);
void add_kernel(lane on, const char *name, int64_t start, int64_t end, int64_t link);
void add_call(lane on, const char *name, int64_t start, int64_t end, int64_t link);
void add_marker(lane on, const char *name, int64_t start, int64_t end);
void add_in_category(lane on, const char *category, const char *name, int64_t start, int64_t end);
/* `direction` may be NULL, and `bytes` TRA_NULL_INT. */
void add_copy(lane on, const char *direction, int64_t bytes, int64_t start, int64_t end,
              int64_t link);

/* One table of the report, which must be the same whether or not it is asked for alone. It sets
 * the "table" option, and leaves on the input the diagnostics of that table alone. */
tra_table *gpu_table(tra_input *input, const char *name, tra_options *options);

/* The whole report as text, with no line wrapped. */
const char *gpu_text(tra_input *input, const tra_options *options);

#endif
