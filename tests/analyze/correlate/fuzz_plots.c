/* Any bytes as a plots file give a metric's name, or an error that names the file. */
#include "analyze/correlate/plots.h"
#include "fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("plots", MFD_CLOEXEC);
    FUZZ_ASSERT(descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    tra_diagnostics diagnostics = {0};
    tra_buffer names[TRA_ROLE_COUNT] = {0};
    tra_error *error = tra_plots_read(path, &diagnostics, names);
    size_t named = 0;
    for (size_t role = 0; role < TRA_ROLE_COUNT; role++) {
        named += names[role].size;
        tra_buffer_free(&names[role]);
    }
    FUZZ_ASSERT(error ? strstr(tra_error_message(error), path) != NULL : named > 0);
    tra_error_free(error);
    tra_diagnostics_free(&diagnostics);
    close(descriptor);
    return 0;
}
