/* Timeline writers. A file appears whole or not at all, and may not be one of the inputs.
 * A pipe, a device or a descriptor (/dev/stdout, /dev/fd/N) is written in place.
 * Filters apply, and warnings are left on the input.
 */
#ifndef TRACEANALYSIS_TIMELINE_H
#define TRACEANALYSIS_TIMELINE_H

#include <traceanalysis/input.h>

TRA_BEGIN_DECLS

/** Writes the input to `path` as a Perfetto trace (.pftrace), Chrome JSON (.json), a web page
 *  (.html) or folded stacks (.folded), by the extension or the "timeline" option. A further .gz
 *  compresses it. */
TRA_API tra_error *tra_input_write_timeline(tra_input *input, const tra_options *options,
                                            const char *path);

/** Writes the same to `stream`, uncompressed, and flushes it. The "timeline" option must name the
 *  format. The stream stays the caller's, and after a failure may hold part of the output.
 *  Since 1.1. */
TRA_API tra_error *tra_input_stream_timeline(tra_input *input, const tra_options *options,
                                             FILE *stream);

/** Writes a web page with one row per command of a ninja log. Options: min-duration,
 *  include-linking, run. */
TRA_API tra_error *tra_input_write_compile_timeline(tra_input *input, const tra_options *options,
                                                    const char *path);

TRA_END_DECLS

#endif
