/* Any bytes under rocprofv3's key give usable spans. If they are valid JSON, the scanner and yajl
 * give the same ones. */
#include "formats/rocprof/fuzz_load.h"
#include "read/input.h"

static bool found_damage(const tra_input *input)
{
    for (size_t i = 0; i < input->diagnostics.entries.count; i++) {
        int32_t code = input->diagnostics.entries.items[i].code;
        if (code == TRA_DIAGNOSTIC_DAMAGED || code == TRA_DIAGNOSTIC_MENDED)
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_buffer text = {0};
    tra_buffer_add_string(&text, "{\"rocprofiler-sdk-tool\":");
    tra_buffer_add(&text, data, size);
    tra_input *input;
    tra_options *options;
    FUZZ_ASSERT(!tra_input_new(&input) && !tra_options_new(&options));
    FUZZ_ASSERT(!tra_input_add_memory(input, "results.json", text.data, text.size));
    tra_trace *scanned = load_and_check(input, options);
    FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_SCANNER, "off"));
    tra_trace *parsed = load_and_check(input, options);
    if (parsed && !found_damage(input)) {
        FUZZ_ASSERT(scanned && scanned->spans.count == parsed->spans.count);
        for (size_t i = 0; i < parsed->spans.count; i++) {
            const tra_span *a = &scanned->spans.items[i], *b = &parsed->spans.items[i];
            FUZZ_ASSERT(a->start == b->start && a->end == b->end && a->kind == b->kind);
            FUZZ_ASSERT(
                tra_text_equals(tra_trace_name(scanned, a->name), tra_trace_name(parsed, b->name)));
        }
    }
    tra_trace_free(scanned);
    tra_trace_free(parsed);
    tra_options_free(options);
    tra_input_free(input);
    tra_buffer_free(&text);
    return 0;
}
