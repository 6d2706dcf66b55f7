/* Any bytes, read as a ninja log, give commands that never overlap on a lane, and weights that add
 * up to the time that anything ran. */
#include "fuzz/fuzz.h"
#include "model/trace.h"
#include "table/report.h"

#include <traceanalysis/traceanalysis.h>

static int64_t sum_of(const tra_report *report, const char *name, const char *column)
{
    const tra_table *table = tra_report_find_table(report, name);
    int64_t sum = 0, value;
    for (int64_t row = 0; row < tra_table_row_count(table); row++) {
        FUZZ_ASSERT(!tra_table_get_int(table, row, column, &value) && value >= 0);
        sum += value;
    }
    return sum;
}

static void check(tra_input *input, const tra_options *options, const tra_trace *trace)
{
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        FUZZ_ASSERT(span->start >= 0 && span->start <= span->end && !span->flags);
    }
    tra_report *report;
    FUZZ_ASSERT(!tra_input_analyze_build(input, options, &report));
    FUZZ_ASSERT(sum_of(report, "runs", "commands") == (int64_t)trace->spans.count);
    FUZZ_ASSERT(sum_of(report, "commands", "weighted_ns") == sum_of(report, "runs", "busy_ns"));
    FUZZ_ASSERT(sum_of(report, "serial", "duration_ns") == sum_of(report, "runs", "serial_ns"));
    tra_report_free(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_buffer log = {0};
    tra_buffer_add_string(&log, "# ninja log v");
    tra_buffer_add(&log, data, size);
    tra_input *input;
    tra_options *options;
    FUZZ_ASSERT(!tra_input_new(&input) && !tra_options_new(&options));
    FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_RUN, "all"));
    FUZZ_ASSERT(!tra_input_add_memory(input, "log", log.data, log.size));
    tra_trace *trace;
    tra_error *error = tra_input_load(input, options, &trace);
    if (error)
        FUZZ_ASSERT(tra_error_code(error) == TRA_ERROR_DAMAGED ||
                    tra_error_code(error) == TRA_ERROR_UNSUPPORTED);
    else
        check(input, options, trace);
    tra_error_free(error);
    tra_trace_free(trace);
    tra_options_free(options);
    tra_input_free(input);
    tra_buffer_free(&log);
    return 0;
}
