#include "write/timeline/refilter.h"

#include "model/filter.h"
#include "read/windows.h"

typedef struct refiltering {
    tra_job *job;
    tra_trace *trace;
    const tra_indexes *sources;
    tra_filter filter;
    tra_indexes kept_above; /* per depth: how many of the spans down to it were kept */
    tra_indexes places;     /* per span */
    size_t kept;
} refiltering;

static bool filter_spans(refiltering *self, tra_track *track)
{
    tra_trace *trace = self->trace;
    size_t first = track->first, end = first + track->count;
    track->first = self->kept;
    self->filter.window = tra_job_window(self->job, self->sources->items[track->file]);
    for (size_t i = first; i < end; i++) {
        tra_span span = trace->spans.items[i];
        if (!TRA_EXTEND(&self->kept_above, (size_t)span.depth + 2))
            return false;
        uint32_t depth = self->kept_above.items[span.depth];
        bool is_kept = tra_filter_span(&self->filter, &span);
        self->kept_above.items[span.depth + 1] = depth + is_kept;
        self->places.items[i] = is_kept ? (uint32_t)self->kept : TRA_NONE;
        if (!is_kept)
            continue;
        span.depth = depth;
        if (self->kept < trace->links.count)
            trace->links.items[self->kept] = tra_trace_link(trace, i);
        trace->spans.items[self->kept++] = span;
    }
    track->count = self->kept - track->first;
    return true;
}

static void filter_samples(refiltering *self)
{
    tra_trace *trace = self->trace;
    size_t kept = 0;
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_sample *sample = &trace->samples.items[i];
        uint32_t file = trace->series.items[sample->series].file;
        self->filter.window = tra_job_window(self->job, self->sources->items[file]);
        if (tra_filter_sample(&self->filter, sample))
            trace->samples.items[kept++] = *sample;
    }
    trace->samples.count = kept;
}

static bool drop_empty_series(tra_trace *trace)
{
    uint32_t *moved_to = calloc(trace->series.count + 1, sizeof *moved_to), kept = 0;
    if (!moved_to)
        return false;
    for (size_t i = 0; i < trace->samples.count; i++)
        moved_to[trace->samples.items[i].series] = true;
    for (size_t i = 0; i < trace->series.count; i++) {
        if (moved_to[i]) {
            trace->series.items[kept] = trace->series.items[i];
            moved_to[i] = kept++;
        }
    }
    trace->series.count = kept;
    for (size_t i = 0; i < trace->samples.count; i++)
        trace->samples.items[i].series = moved_to[trace->samples.items[i].series];
    free(moved_to);
    return true;
}

static void mark_used_tracks(const tra_trace *trace, uint32_t *is_used)
{
    for (size_t i = 0; i < trace->series.count; i++)
        if (trace->series.items[i].track != TRA_NONE)
            is_used[trace->series.items[i].track] = true;
    for (size_t i = trace->tracks.count; i-- > 0;) {
        const tra_track *track = &trace->tracks.items[i];
        is_used[i] |= track->count > 0;
        if (is_used[i] && track->parent != TRA_NONE)
            is_used[track->parent] = true;
    }
}

static bool drop_empty_tracks(tra_trace *trace)
{
    uint32_t *moved_to = calloc(trace->tracks.count + 1, sizeof *moved_to), kept = 0;
    if (!moved_to)
        return false;
    mark_used_tracks(trace, moved_to);
    for (size_t i = 0; i < trace->tracks.count; i++) {
        tra_track track = trace->tracks.items[i];
        if (!moved_to[i])
            continue;
        if (track.parent != TRA_NONE)
            track.parent = moved_to[track.parent];
        trace->tracks.items[kept] = track;
        moved_to[i] = kept++;
    }
    trace->tracks.count = kept;
    for (size_t i = 0; i < trace->spans.count; i++)
        trace->spans.items[i].track = moved_to[trace->spans.items[i].track];
    for (size_t i = 0; i < trace->series.count; i++)
        if (trace->series.items[i].track != TRA_NONE)
            trace->series.items[i].track = moved_to[trace->series.items[i].track];
    free(moved_to);
    return true;
}

static void find_bounds(tra_trace *trace)
{
    for (size_t i = 0; i < trace->files.count; i++) {
        tra_trace_file *file = &trace->files.items[i];
        file->first_span = file->end_span = file->first_sample = file->end_sample = 0;
    }
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const tra_track *track = &trace->tracks.items[i];
        tra_trace_file *file = &trace->files.items[track->file];
        if (file->end_span == 0)
            file->first_span = track->first;
        file->end_span = track->first + track->count;
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_series *series = &trace->series.items[trace->samples.items[i].series];
        tra_trace_file *file = &trace->files.items[series->file];
        if (file->end_sample == 0)
            file->first_sample = i;
        file->end_sample = i + 1;
    }
}

tra_error *tra_refilter(tra_job *job, tra_trace *trace, const tra_indexes *sources)
{
    refiltering self = {.job = job, .trace = trace, .sources = sources};
    for (size_t i = 0; i < trace->files.count; i++)
        trace->files.items[i].source = sources->items[i];
    TRA_TRY(tra_job_search_windows(job, trace));
    TRA_TRY(tra_job_settle_windows(job));
    bool ok = TRA_EXTEND(&self.places, trace->spans.count);
    /* Either every file has a window or none has, so the filter can be moved between them. */
    tra_filter_reset(&self.filter, &job->options, trace, tra_job_window(job, 0));
    tra_filter_tally_arguments(&self.filter, 0);
    tra_filter_tally_ranks(&self.filter);
    for (size_t i = 0; ok && i < trace->tracks.count; i++)
        ok = filter_spans(&self, &trace->tracks.items[i]);
    if (ok) {
        trace->spans.count = self.kept;
        trace->links.count = (size_t)tra_min((int64_t)trace->links.count, (int64_t)self.kept);
        tra_trace_move_edges(trace, self.places.items);
        filter_samples(&self);
        ok = drop_empty_series(trace) && drop_empty_tracks(trace);
    }
    if (ok)
        find_bounds(trace);
    tra_filter_tally_warn(&self.filter.tally, &job->options, &job->diagnostics,
                          tra_in_file(tra_job_name(job)));
    tra_filter_release(&self.filter);
    free(self.kept_above.items);
    free(self.places.items);
    return ok ? NULL : tra_error_memory();
}
