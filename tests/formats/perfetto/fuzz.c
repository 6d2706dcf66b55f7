/* Any packets give usable spans, streamed or held, and what we write of them reads back alike. */
#include "fuzz/fuzz.h"
#include "model/trace.h"

#include <traceanalysis/traceanalysis.h>

#include <sys/mman.h>
#include <unistd.h>

static void stream(tra_input *input, const tra_options *options)
{
    tra_reader *reader;
    const tra_event *event = NULL;
    FUZZ_ASSERT(!tra_reader_open(input, options, &reader));
    do
        FUZZ_ASSERT(!tra_reader_next_event(reader, &event));
    while (event);
    tra_reader_free(reader);
}

static uint64_t checksum(const tra_trace *trace)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        FUZZ_ASSERT(tra_times_are_usable(span->start, span->end) && span->name &&
                    span->track < trace->tracks.count);
        sum += ((uint64_t)span->start * 31 + (uint64_t)span->end) * (span->kind + 1U) + 1;
    }
    return sum;
}

static void check_copy(tra_input *input, const tra_options *options, const tra_trace *trace)
{
    char path[32];
    int file = memfd_create("timeline", 0);
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    tra_error *error = tra_input_write_timeline(input, options, path);
    if (!error) {
        tra_input *written;
        tra_trace *copy;
        FUZZ_ASSERT(!tra_input_new(&written) && !tra_input_add_path(written, path));
        FUZZ_ASSERT(!tra_input_load(written, NULL, &copy));
        FUZZ_ASSERT(checksum(copy) == checksum(trace) &&
                    copy->samples.count == trace->samples.count);
        tra_trace_free(copy);
        tra_input_free(written);
    }
    tra_error_free(error);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tra_input *input;
    tra_options *options;
    FUZZ_ASSERT(!tra_input_new(&input) && !tra_options_new(&options));
    FUZZ_ASSERT(!tra_options_set_int(options, TRA_OPTION_THREADS, 1) &&
                !tra_options_set_int(options, TRA_OPTION_MAX_STRING, 1 << 20));
    FUZZ_ASSERT(!tra_input_add_memory(input, "trace", data, size));
    tra_trace *trace = NULL;
    tra_error *error = tra_input_load(input, options, &trace);
    FUZZ_ASSERT(tra_error_code(error) != TRA_ERROR_MEMORY);
    if (!error && strcmp(trace->files.items[0].format, "perfetto") == 0) {
        stream(input, options);
        FUZZ_ASSERT(!tra_options_set(options, TRA_OPTION_TIMELINE, "perfetto"));
        check_copy(input, options, trace);
    }
    tra_error_free(error);
    tra_trace_free(trace);
    tra_options_free(options);
    tra_input_free(input);
    return 0;
}
