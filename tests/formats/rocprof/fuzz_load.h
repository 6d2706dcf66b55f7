/* What both fuzzers ask of any bytes. */
#ifndef TRA_TESTS_FORMATS_ROCPROF_FUZZ_LOAD_H
#define TRA_TESTS_FORMATS_ROCPROF_FUZZ_LOAD_H

#include "fuzz/fuzz.h"
#include "model/arguments.h"

#include <traceanalysis/traceanalysis.h>

/* NULL if the input is refused. */
static inline tra_trace *load_and_check(tra_input *input, const tra_options *options)
{
    tra_trace *trace;
    tra_error *error = tra_input_load(input, options, &trace);
    int32_t code = tra_error_code(error);
    FUZZ_ASSERT(!error || code == TRA_ERROR_FORMAT || code == TRA_ERROR_LIMIT ||
                code == TRA_ERROR_DAMAGED || code == TRA_ERROR_UNSUPPORTED);
    tra_error_free(error);
    tra_buffer arguments = {0};
    for (size_t i = 0; trace && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        FUZZ_ASSERT(span->name && tra_times_are_usable(span->start, span->end));
        FUZZ_ASSERT(span->track < trace->tracks.count && tra_trace_link(trace, i) >= 0);
        tra_arguments_print_json(&arguments, tra_trace_text(trace, span->arguments));
    }
    tra_buffer_free(&arguments);
    return trace;
}

#endif
