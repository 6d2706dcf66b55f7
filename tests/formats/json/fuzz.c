/* Any disagreement between the scanner and yajl is a failure: on one object, or on a whole file. */
#include "fuzz/fuzz.h"
#include "agreement.h"
#include "base/buffer.h"

#include <traceanalysis/traceanalysis.h>

static void add_table(tra_buffer *out, tra_table *table, const tra_options *options)
{
    char *text;
    FUZZ_ASSERT(!tra_table_render(table, options, &text));
    tra_buffer_add_string(out, text);
    tra_text_free(text);
    tra_table_free(table);
}

static tra_buffer outcome(tra_input *input, const char *scanner, const char *content)
{
    tra_options *options;
    FUZZ_ASSERT(!tra_options_new(&options) &&
                !tra_options_set(options, TRA_OPTION_SCANNER, scanner) &&
                !tra_options_set(options, TRA_OPTION_FORMAT, "json") &&
                !tra_options_set(options, TRA_OPTION_TABLE, content) &&
                !tra_options_set(options, TRA_OPTION_MAX_DEPTH, "20") &&
                !tra_options_set(options, TRA_OPTION_MAX_STRING, "900"));
    tra_buffer out = {0};
    tra_table *table;
    tra_error *error = tra_input_list_events(input, options, &table);
    if (error)
        tra_buffer_add_string(&out, tra_error_message(error));
    else
        add_table(&out, table, options);
    FUZZ_ASSERT(!tra_input_list_diagnostics(input, &table));
    add_table(&out, table, options);
    tra_error_free(error);
    tra_options_free(options);
    return out;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *brace = size > 1 ? memchr(data + 1, '{', size - 1) : NULL;
    if (!brace)
        return 0;
    FUZZ_ASSERT(compare_scanners_with_yajl(
                    (tra_text){brace, size - (size_t)(brace - (const char *)data)}) != DISAGREED);
    tra_input *input;
    FUZZ_ASSERT(!tra_input_new(&input) && !tra_input_add_memory(input, "fuzz", data, size));
    const char *content = size % 4 ? "spans" : size % 8 ? "samples" : "metadata";
    tra_buffer scanned = outcome(input, "auto", content), parsed = outcome(input, "off", content);
    FUZZ_ASSERT(tra_text_equals(tra_buffer_text(&scanned), tra_buffer_text(&parsed)));
    tra_buffer_free(&scanned);
    tra_buffer_free(&parsed);
    tra_input_free(input);
    return 0;
}
