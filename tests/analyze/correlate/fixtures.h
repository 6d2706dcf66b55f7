/* Traces of kernels and samples, written as text. */
#ifndef TRA_TESTS_ANALYZE_CORRELATE_FIXTURES_H
#define TRA_TESTS_ANALYZE_CORRELATE_FIXTURES_H

#include "support/support.h"

/* `kernels` is a list of "NAME GPU START END" and `samples` one of "METRIC DEVICE START END VALUE",
 * each item ending in a semicolon. A GPU or device of -1 is unknown. Every metric is a gauge, and
 * every span a kernel, except "copy" and the marker "step". */
tra_trace *sampled_run(const char *kernels, const char *samples);

/* The same, with devices numbered apart from the GPUs, as in an RPD file. */
tra_trace *unmapped_run(const char *kernels, const char *samples);

/* These columns of one of the correlation's tables. */
const char *correlated(tra_input *input, const tra_options *options, const char *table,
                       const char *columns);

const char *digest_of(tra_input *input, const tra_options *options);

#endif
