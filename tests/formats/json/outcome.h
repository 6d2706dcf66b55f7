/* All that a reading of JSON gives, as text to compare: for the tests of the split and the fuzzer.
 */
#ifndef TRA_TESTS_FORMATS_JSON_OUTCOME_H
#define TRA_TESTS_FORMATS_JSON_OUTCOME_H

#include "base/buffer.h"

#include <traceanalysis/traceanalysis.h>

typedef tra_error *outcome_call(tra_input *input, const tra_options *options, tra_table **table);

/* The table or the error, then the warnings. Without `has_places` it leaves out all that tells of
 * offsets. It sets the option "format". */
tra_buffer outcome_of(outcome_call *call, tra_text file, tra_options *options, bool has_places);

#endif
