/* Any bytes, read as a cycle dump, give spans of whole cycles, and stacks that fit on a line. */
#include "formats/cycles/syntax.h"
#include "fuzz/fuzz.h"

#include <traceanalysis/traceanalysis.h>

enum {
    PERIOD_NS = 3
};

static void check_trace(const tra_trace *trace)
{
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        FUZZ_ASSERT(span->start >= 0 && span->start < span->end);
        FUZZ_ASSERT(span->start % PERIOD_NS == 0 && span->end % PERIOD_NS == 0);
        FUZZ_ASSERT(span->name && span->category);
    }
    FUZZ_ASSERT((trace->spans.count == 0) == (trace->stacks.count == 0));
    for (size_t i = 0; i < trace->stacks.count; i++) {
        tra_text frames = tra_trace_name(trace, trace->stacks.items[i].frames);
        FUZZ_ASSERT(trace->stacks.items[i].weight > 0);
        FUZZ_ASSERT(frames.data && !memchr(frames.data, '\n', frames.size));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_calyx_recognize((tra_text){(const char *)data, size});
    /* The heading makes sure that this reader is the one chosen. */
    tra_buffer dump = {0};
    tra_buffer_add_string(&dump, "Number of clock ticks: 200\n");
    tra_buffer_add(&dump, data, size);
    tra_input *input;
    tra_options *options;
    FUZZ_ASSERT(!tra_input_new(&input) && !tra_options_new(&options));
    FUZZ_ASSERT(!tra_options_set_int(options, TRA_OPTION_CLOCK_PERIOD, PERIOD_NS));
    FUZZ_ASSERT(!tra_input_add_memory(input, "dump", dump.data, dump.size));
    tra_trace *trace;
    tra_error *error = tra_input_load(input, options, &trace);
    if (error)
        FUZZ_ASSERT(tra_error_code(error) == TRA_ERROR_FORMAT ||
                    tra_error_code(error) == TRA_ERROR_LIMIT);
    else
        check_trace(trace);
    tra_error_free(error);
    tra_trace_free(trace);
    tra_options_free(options);
    tra_input_free(input);
    tra_buffer_free(&dump);
    return 0;
}
