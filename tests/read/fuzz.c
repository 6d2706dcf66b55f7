/* Format detection, and then whatever the bytes turn out to be, through every analysis and writer.
 */
#include "fuzz/fuzz.h"

#include <traceanalysis/traceanalysis.h>

static tra_error *write_as(tra_input *input, tra_options *options, const char *timeline)
{
    FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_TIMELINE, timeline));
    return tra_input_write_timeline(input, options, "/dev/null");
}

static tra_error *use(tra_input *input, tra_options *options, size_t choice, tra_table **table,
                      tra_report **report)
{
    static const char *const timelines[] = {"perfetto", "chrome", "html", "folded"};
    switch (choice % 10) {
    case 0:
        FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_BY, "stack") &&
                    !tra_options_set(options, TRA_OPTION_PERCENTILES, "1") &&
                    !tra_options_set(options, TRA_OPTION_ACROSS, "track"));
        return tra_input_summarize(input, options, table);
    case 1:
        FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_WITHIN, "*e*"));
        return tra_input_rank_events(input, options, table);
    case 2:
        return tra_input_analyze_build(input, options, report);
    case 3:
        if (choice % 20 < 10)
            return tra_input_analyze_gpu(input, options, report);
        FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_ALIGN, "1"));
        return tra_input_analyze_mpi(input, options, report);
    case 4:
        return tra_input_correlate(input, options, report);
    case 5:
        return tra_input_compare(input, input, options, report);
    default:
        return write_as(input, options, timelines[choice % 10 - 6]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_input *input;
    tra_options *options;
    FUZZ_ASSERT(!tra_input_new(&input) && !tra_input_add_memory(input, "fuzz", data, size));
    FUZZ_ASSERT(!tra_options_new(&options) && !tra_options_set(options, TRA_OPTION_WIDTH, "60"));
    tra_table *table = NULL;
    tra_report *report = NULL;
    char *text = NULL;
    tra_error *error = use(input, options, size, &table, &report);
    FUZZ_ASSERT(tra_error_code(error) != TRA_ERROR_MEMORY &&
                tra_error_code(error) != TRA_ERROR_ARGUMENT);
    FUZZ_ASSERT(!table || !tra_table_render(table, options, &text));
    FUZZ_ASSERT(!report || !tra_report_render(report, options, &text));
    tra_text_free(text);
    tra_table_free(table);
    tra_report_free(report);
    tra_error_free(error);
    tra_options_free(options);
    tra_input_free(input);
    return 0;
}
