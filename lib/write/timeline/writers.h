/* The timeline writers. Each takes a trace laid out as tra_job_load() leaves it, on one clock.
 */
#ifndef TRA_WRITE_TIMELINE_WRITERS_H
#define TRA_WRITE_TIMELINE_WRITERS_H

#include "base/output.h"
#include "read/job.h"

enum {
    /* Perfetto's importer leaves deeper slices without an end, whichever format they come in. */
    TRA_PERFETTO_LEVELS = 512
};

TRA_CHECKED tra_error *tra_perfetto_write(tra_job *job, const tra_trace *trace, tra_output *output);
TRA_CHECKED tra_error *tra_chrome_write(tra_job *job, const tra_trace *trace, tra_output *output);
/* `marks` says of each span whether its time counts; NULL for all. For `hanging_kinds`, see
 * link/hanging.h. */
TRA_CHECKED tra_error *tra_folded_write(tra_job *job, const tra_trace *trace, const uint8_t *marks,
                                        uint32_t hanging_kinds, tra_output *output);

/* Call it after each record. It passes the output on, and fails if that does or on a cancel. */
TRA_CHECKED static inline tra_error *tra_timeline_advance(tra_job *job, tra_output *output)
{
    size_t held = output->buffer.size;
    if (TRA_UNLIKELY(!tra_output_flush(output))) {
        tra_error *error = output->error;
        output->error = NULL;
        return error;
    }
    if (TRA_UNLIKELY(output->buffer.failed))
        return tra_error_memory();
    return TRA_UNLIKELY(output->buffer.size < held) ? tra_job_poll(job) : NULL;
}

/* Reports the spans of a track that TRA_PERFETTO_LEVELS moved to another lane. */
static inline void tra_timeline_note_depth(tra_job *job, size_t moved)
{
    tra_warn_times(&job->diagnostics, (int64_t)moved, TRA_DIAGNOSTIC_OUTPUT_ADJUSTED,
                   tra_in_file(tra_job_name(job)),
                   "nesting passes Perfetto's limit of %d levels, and goes on in another lane",
                   TRA_PERFETTO_LEVELS);
}

#endif
