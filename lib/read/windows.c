#include "read/windows.h"

#include "base/glob.h"
#include "model/filter.h"

#include <inttypes.h>

static tra_job_file *source_of(tra_job *job, const tra_trace *trace, uint32_t file)
{
    return &job->files.items[trace->files.items[file].source];
}

/* `starts` are those of the spans that "within" names, on their tracks. */
static bool add_occurrences(tra_job *job, const tra_trace *trace, tra_points *starts)
{
    tra_option_ordinals wanted = job->options.occurrences;
    bool ok = !wanted.first || tra_points_sort(starts);
    int64_t ordinal = 0;
    for (size_t i = 0; ok && i < starts->count; i++) {
        const tra_point *start = &starts->items[i];
        tra_job_file *file = source_of(job, trace, trace->tracks.items[start->line].file);
        ordinal = i && start[-1].line == start->line ? ordinal + 1 : 1;
        file->most_occurrences = tra_max(file->most_occurrences, ordinal);
        if (!wanted.first || (ordinal >= wanted.first && ordinal <= wanted.last))
            ok = tra_window_add(&file->window, start->time, trace->spans.items[start->owner].end);
    }
    return ok;
}

tra_error *tra_job_search_windows(tra_job *job, const tra_trace *trace)
{
    if (!tra_options_search_for_windows(&job->options))
        return NULL;
    uint32_t names = tra_pool_count(&trace->names);
    bool *is_named = calloc((size_t)names + 1, sizeof *is_named), ok = is_named != NULL;
    for (uint32_t id = 1; ok && id <= names; id++)
        is_named[id] = tra_glob_any(&job->options.within, tra_trace_name(trace, id));
    tra_points starts = {0};
    for (uint32_t i = 0; ok && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (span->kind == TRA_KIND_SUMMARY)
            continue;
        tra_job_file *file = source_of(job, trace, trace->tracks.items[span->track].file);
        tra_range_widen(&file->spans, span->start, span->end);
        if (is_named[span->name] && span->start < span->end &&
            !tra_is_unasked_repeat(&job->options, trace, span))
            ok = TRA_PUSH(&starts, (tra_point){span->start, span->track, i});
    }
    ok = ok && add_occurrences(job, trace, &starts);
    free(starts.items);
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_sample *sample = &trace->samples.items[i];
        tra_job_file *file = source_of(job, trace, trace->series.items[sample->series].file);
        tra_range_widen(&file->samples, sample->start, sample->end);
    }
    free(is_named);
    return ok ? NULL : tra_error_memory();
}

static int64_t resolve(tra_option_bound bound, tra_range extent)
{
    tra_int128 time = bound.value;
    if (bound.anchor == TRA_FROM_START)
        time += extent.start;
    else if (bound.anchor == TRA_FROM_END)
        time += extent.end;
    else if (bound.anchor == TRA_SHARE_OF_EXTENT)
        time = extent.start + ((tra_int128)extent.end - extent.start) * time / TRA_WHOLE_SHARE;
    return time < INT64_MIN ? INT64_MIN : time > INT64_MAX ? INT64_MAX : (int64_t)time;
}

static void clip(tra_window *window, int64_t from, int64_t to)
{
    size_t kept = 0;
    for (size_t i = 0; i < window->count; i++) {
        tra_interval part = {.start = tra_max(window->items[i].start, from),
                             .end = tra_min(window->items[i].end, to)};
        if (part.start < part.end)
            window->items[kept++] = part;
    }
    window->count = kept;
}

/* Such as a compiler's trace whose spans were moved into its command. */
static bool was_emptied(const tra_file *file)
{
    const tra_trace_file *bounds = file->trace ? &file->trace->files.items[file->trace_file] : NULL;
    return bounds && file->trace->files.count > 1 && bounds->end_span <= bounds->first_span &&
           bounds->end_sample <= bounds->first_sample;
}

static tra_error *settle_file(tra_job *job, tra_job_file *file)
{
    const tra_options *options = &job->options;
    bool has_within = tra_pool_count(&options->within);
    tra_range extent = tra_extent_is_known(file->spans) ? file->spans : file->samples;
    bool is_known = tra_extent_is_known(extent);
    extent = is_known ? extent : (tra_range){0, 0};
    file->from_ns = resolve(options->from, extent);
    file->to_ns = resolve(options->to, extent);
    if (!tra_options_search_for_windows(options))
        return NULL;
    if (!has_within && is_known && !tra_window_add(&file->window, file->from_ns, file->to_ns))
        return tra_error_memory();
    clip(&file->window, file->from_ns, file->to_ns);
    tra_window_settle(&file->window);
    tra_place place = tra_in_file(file->file.name);
    bool misses =
        file->from_ns >= file->to_ns || file->from_ns > extent.end || file->to_ns <= extent.start;
    if (is_known && misses && tra_options_have_relative_window(options))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place,
                 "'from' and 'to' leave nothing of this file, whose events lie between %" PRId64
                 " and %" PRId64 " ns",
                 extent.start, extent.end);
    else if (file->most_occurrences && file->most_occurrences < options->occurrences.first)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place,
                 "'occurrences' starts at %" PRId64 ", but no track has more than %" PRId64
                 " that 'within' matches, so nothing of this file is kept",
                 options->occurrences.first, file->most_occurrences);
    else if (has_within && file->was_read && file->window.count == 0 && !was_emptied(&file->file))
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place,
                 "no span with a length matches within '%s', so nothing of this file is kept",
                 tra_pool_text(&options->within, 1).data);
    return NULL;
}

tra_error *tra_job_settle_windows(tra_job *job)
{
    const tra_options *options = &job->options;
    if (options->occurrences.first && !tra_pool_count(&options->within))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE,
                             "occurrences: give 'within' too, to say which spans to count");
    job->has_windows = true;
    job->from_to.count = 0;
    if (!tra_options_have_relative_window(options) &&
        (options->from.value != INT64_MIN || options->to.value != INT64_MAX) &&
        !tra_window_add(&job->from_to, options->from.value, options->to.value))
        return tra_error_memory();
    for (size_t i = 0; i < job->files.count; i++)
        TRA_TRY(settle_file(job, &job->files.items[i]));
    return NULL;
}
