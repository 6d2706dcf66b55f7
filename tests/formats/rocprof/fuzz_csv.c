/* Any bytes, cut at form feeds into the files of one run, give usable spans or a refusal. */
#include "base/text.h"
#include "formats/rocprof/fuzz_load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"kernel_trace.csv", "agent_info.csv", "hip_api_trace.csv",
                                        "counter_collection.csv", "memory_copy_trace.csv"};
    tra_input *input;
    FUZZ_ASSERT(!tra_input_new(&input));
    tra_text rest = {size ? (const char *)data : "", size};
    for (size_t i = 0; rest.data && i < TRA_COUNT(names); i++) {
        tra_text file = tra_text_take_until(&rest, '\f');
        FUZZ_ASSERT(!tra_input_add_memory(input, names[i], file.data, file.size));
    }
    tra_trace_free(load_and_check(input, NULL));
    tra_input_free(input);
    return 0;
}
