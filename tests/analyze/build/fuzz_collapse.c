/* Any name collapses and demangles in bounded time, and collapsing touches only argument lists. */
#include "analyze/build/collapse.h"
#include "base/demangle.h"
#include "base/paths.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_text name = {size ? (const char *)data : "", size};
    tra_buffer once = {0}, twice = {0};
    tra_text set = tra_collapse_name(&once, name);
    const char *bracket = memchr(name.data, '<', size);
    tra_text lead = {name.data, bracket ? (size_t)(bracket - name.data) : size};
    FUZZ_ASSERT(tra_text_starts_with(set, lead) && set.size <= 2 * size);
    FUZZ_ASSERT(tra_text_equals(set, name) || memmem(set.data, set.size, "<$>", 3));

    tra_text path = tra_path_normalize(&once, name);
    FUZZ_ASSERT(path.size <= size && tra_text_equals(tra_path_normalize(&twice, path), path));

    tra_text demangled = tra_demangle(&once, name);
    FUZZ_ASSERT(memmem(name.data, size, "_Z", 2) || tra_text_equals(demangled, name));
    tra_buffer_free(&once);
    tra_buffer_free(&twice);
    return 0;
}
