#include "link/clocks.h"

enum {
    CLOCK_OF_ORIGINS = 0, /* any other clock is the first file that has it, plus 1 */
    MOST_FORMATS = 32,
};

static bool has_events(const tra_trace_file *file)
{
    return tra_extent_is_known(file->extent);
}

void tra_link_clocks(tra_trace *trace)
{
    tra_trace_file *files = trace->files.items;
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < trace->files.count; i++)
        if (has_events(&files[i]) && files[i].origin_ns != TRA_NULL_INT)
            earliest = tra_min(earliest, files[i].origin_ns);
    uint32_t first_of_format[MOST_FORMATS];
    size_t formats = 0;
    for (uint32_t i = 0; i < trace->files.count; i++) {
        tra_trace_file *file = &files[i];
        file->clock = i + 1;
        file->shift_ns = 0;
        tra_int128 shift = (tra_int128)file->origin_ns - earliest;
        if (file->origin_ns == TRA_NULL_INT) {
            size_t at = 0;
            while (at < formats && strcmp(files[first_of_format[at]].format, file->format) != 0)
                at++;
            if (at < formats)
                file->clock = first_of_format[at] + 1;
            else if (formats < MOST_FORMATS)
                first_of_format[formats++] = i;
        } else if (has_events(file) && tra_fits_int(shift) &&
                   tra_fits_int(shift + file->extent.end)) {
            file->clock = CLOCK_OF_ORIGINS;
            file->shift_ns = (int64_t)shift;
        }
    }
}

static void warn_of_clocks(const tra_trace *trace, int64_t shown, tra_diagnostics *diagnostics)
{
    int64_t missing = 0;
    const char *example = NULL;
    for (uint32_t i = 0; i < trace->files.count; i++) {
        const tra_trace_file *file = &trace->files.items[i];
        if (!has_events(file) || file->clock == CLOCK_OF_ORIGINS)
            continue;
        if (file->origin_ns != TRA_NULL_INT)
            tra_warn(diagnostics, TRA_DIAGNOSTIC_OVERFLOW,
                     tra_in_file(tra_trace_path(trace, i).data),
                     "its times would not fit in 64 bits once aligned, so it keeps its own");
        else if (!missing++)
            example = tra_trace_path(trace, i).data;
    }
    if (missing == shown)
        tra_warn(diagnostics, TRA_DIAGNOSTIC_APPROXIMATE, TRA_NOWHERE,
                 "no file has an origin to align by, so they line up only if they share a clock");
    else
        tra_warn_times(diagnostics, missing, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(example),
                       "it has no origin to align by, so it keeps its own times and may not line "
                       "up with the other files");
}

static int64_t shift_of_track(const tra_trace *trace, const int64_t *shifts, uint32_t track)
{
    return shifts ? shifts[track] : trace->files.items[trace->tracks.items[track].file].shift_ns;
}

void tra_shift_events(tra_trace *trace, const int64_t *shifts)
{
    const tra_trace_file *files = trace->files.items;
    tra_span *spans = trace->spans.items;
    for (size_t i = 0; i < trace->spans.count; i++) {
        int64_t shift = shift_of_track(trace, shifts, spans[i].track);
        spans[i].start += shift;
        spans[i].end += shift;
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        tra_sample *sample = &trace->samples.items[i];
        const tra_series *series = &trace->series.items[sample->series];
        int64_t shift = !shifts                     ? files[series->file].shift_ns
                        : series->track == TRA_NONE ? 0
                                                    : shifts[series->track];
        sample->start += shift;
        sample->end += shift;
    }
    for (size_t i = 0; i < trace->edges.count; i++) {
        tra_edge *edge = &trace->edges.items[i];
        edge->from_ns += shift_of_track(trace, shifts, spans[edge->from].track);
        edge->to_ns += shift_of_track(trace, shifts, spans[edge->to].track);
    }
}

static tra_error *renumber_links(tra_trace *trace)
{
    tra_pool numbers = {0};
    for (size_t i = 0; i < trace->links.count; i++) {
        int64_t key[] = {tra_span_file(trace, i), trace->links.items[i]};
        if (trace->links.items[i])
            trace->links.items[i] = tra_pool_add(&numbers, TRA_KEY(key));
    }
    bool failed = numbers.failed;
    tra_pool_free(&numbers);
    return failed ? tra_error_memory() : NULL;
}

tra_error *tra_align_files(tra_trace *trace, tra_diagnostics *diagnostics)
{
    if (trace->files.count < 2)
        return NULL;
    /* Only what is shown counts. */
    tra_trace_extent(trace, trace->files.items);
    tra_link_clocks(trace);
    int64_t shown = 0;
    for (size_t i = 0; i < trace->files.count; i++)
        shown += has_events(&trace->files.items[i]);
    if (shown < 2)
        return NULL;
    warn_of_clocks(trace, shown, diagnostics);
    tra_shift_events(trace, NULL);
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].clock == CLOCK_OF_ORIGINS)
            trace->files.items[i].origin_ns -= trace->files.items[i].shift_ns;
    return renumber_links(trace);
}
