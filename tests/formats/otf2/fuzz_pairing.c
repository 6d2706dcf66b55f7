/* Each byte is an event: Enter or Leave, one of eight regions, and how far time moves on. */
#include "fuzz/fuzz.h"
#include "reference.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    step steps[MOST_STEPS];
    size_t count = size < MOST_STEPS ? size : MOST_STEPS;
    uint64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        time += data[i] >> 3 & 3;
        steps[i] = (step){time, data[i] & 7, !(data[i] & 0x20)};
    }
    FUZZ_ASSERT(!find_disagreement(steps, count, false));
    FUZZ_ASSERT(!find_disagreement(steps, count, true));
    return 0;
}
