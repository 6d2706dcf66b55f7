#include "write/timeline/align.h"

typedef struct file_clock {
    bool is_shown;
    int64_t last; /* its latest time, or 0 */
    int64_t shift;
} file_clock;

static uint32_t file_of_span(const tra_trace *trace, size_t span)
{
    return trace->tracks.items[trace->spans.items[span].track].file;
}

static uint32_t file_of_sample(const tra_trace *trace, size_t sample)
{
    return trace->series.items[trace->samples.items[sample].series].file;
}

static void note_time(file_clock *clock, int64_t time)
{
    clock->is_shown = true;
    clock->last = tra_max(clock->last, time);
}

/* Gives how many files have something to show. */
static int64_t survey(const tra_trace *trace, file_clock *clocks)
{
    for (size_t i = 0; i < trace->spans.count; i++)
        note_time(&clocks[file_of_span(trace, i)], trace->spans.items[i].end);
    for (size_t i = 0; i < trace->samples.count; i++)
        note_time(&clocks[file_of_sample(trace, i)], trace->samples.items[i].end);
    int64_t shown = 0;
    for (size_t i = 0; i < trace->files.count; i++)
        shown += clocks[i].is_shown;
    return shown;
}

static void warn_of_missing_origins(tra_job *job, const tra_trace *trace, const file_clock *clocks,
                                    int64_t shown)
{
    int64_t missing = 0;
    const char *example = NULL;
    for (uint32_t i = 0; i < trace->files.count; i++)
        if (clocks[i].is_shown && trace->files.items[i].origin_ns == TRA_NULL_INT && !missing++)
            example = tra_trace_path(trace, i).data;
    if (missing == shown)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, TRA_NOWHERE,
                 "no file has an origin to align by, so they line up only if they share a clock");
    else
        tra_warn_times(&job->diagnostics, missing, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(example),
                       "it has no origin to align by, so it keeps its own times and may not line "
                       "up with the other files");
}

static void choose_shifts(tra_job *job, tra_trace *trace, file_clock *clocks)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < trace->files.count; i++)
        if (clocks[i].is_shown && trace->files.items[i].origin_ns != TRA_NULL_INT)
            earliest = tra_min(earliest, trace->files.items[i].origin_ns);
    for (uint32_t i = 0; i < trace->files.count; i++) {
        tra_trace_file *file = &trace->files.items[i];
        if (!clocks[i].is_shown || file->origin_ns == TRA_NULL_INT)
            continue;
        tra_int128 shift = (tra_int128)file->origin_ns - earliest;
        if (tra_fits_int(shift + clocks[i].last)) {
            clocks[i].shift = (int64_t)shift;
            file->origin_ns = earliest;
        } else {
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_OVERFLOW,
                     tra_in_file(tra_trace_path(trace, i).data),
                     "its times would not fit in 64 bits once aligned, so it keeps its own");
        }
    }
}

static void shift_events(tra_trace *trace, const file_clock *clocks)
{
    for (size_t i = 0; i < trace->spans.count; i++) {
        int64_t shift = clocks[file_of_span(trace, i)].shift;
        trace->spans.items[i].start += shift;
        trace->spans.items[i].end += shift;
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        int64_t shift = clocks[file_of_sample(trace, i)].shift;
        trace->samples.items[i].start += shift;
        trace->samples.items[i].end += shift;
    }
}

static tra_error *renumber_links(tra_trace *trace)
{
    tra_pool numbers = {0};
    for (size_t i = 0; i < trace->links.count; i++) {
        int64_t key[] = {file_of_span(trace, i), trace->links.items[i]};
        if (trace->links.items[i])
            trace->links.items[i] = tra_pool_add(&numbers, TRA_KEY(key));
    }
    bool failed = numbers.failed;
    tra_pool_free(&numbers);
    return failed ? tra_error_memory() : NULL;
}

tra_error *tra_align_files(tra_job *job, tra_trace *trace)
{
    if (trace->files.count < 2)
        return NULL;
    file_clock *clocks = calloc(trace->files.count, sizeof *clocks);
    if (!clocks)
        return tra_error_memory();
    int64_t shown = survey(trace, clocks);
    if (shown > 1) {
        warn_of_missing_origins(job, trace, clocks, shown);
        choose_shifts(job, trace, clocks);
        shift_events(trace, clocks);
    }
    free(clocks);
    return shown > 1 ? renumber_links(trace) : NULL;
}
