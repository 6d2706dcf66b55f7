/* Buffered output to memory, to a stdio stream, or to a file that appears whole or not at all.
 *
 * Writers add to `buffer`, call tra_output_flush() between records, and learn of any failure from
 * tra_output_finish(). A zeroed output collects everything in `buffer`.
 */
#ifndef TRA_BASE_OUTPUT_H
#define TRA_BASE_OUTPUT_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

typedef struct tra_output {
    tra_buffer buffer;
    tra_error *error; /* the first failure; later bytes are dropped */
    FILE *stream;
    struct tra_output_file *file;
} tra_output;

static inline tra_output tra_output_to_stream(FILE *stream)
{
    return (tra_output){.stream = stream};
}

/* Starts a file with no name that tra_output_finish() puts at `path`. A pipe, a device or a path
 * that stands for a descriptor is written in place. On failure there is nothing to finish. */
TRA_CHECKED tra_error *tra_output_create(tra_output *output, const char *path, bool gzip);

void tra_output_drain(tra_output *output);

/* Passes the buffer on once it is large. False after a failure, when the writer may as well stop.
 */
static inline bool tra_output_flush(tra_output *output)
{
    if (TRA_UNLIKELY(output->buffer.size >= (size_t)256 * 1024))
        tra_output_drain(output);
    return !output->error;
}

/* Completes the output and frees it. If `error` is not NULL or anything failed, a file is abandoned
 * and the first error returned. */
TRA_CHECKED tra_error *tra_output_finish(tra_output *output, tra_error *error);

/* The same for output to memory, handing over the NUL-terminated text. A NUL within it, which
 * would hide the rest, becomes U+FFFD. */
TRA_CHECKED tra_error *tra_output_finish_text(tra_output *output, tra_error *error, char **text);

#endif
