#include "model/trace.h"

const char *const *tra_kind_names(void)
{
    static const char *const names[] = {"region",  "marker",  "kernel", "copy",
                                        "command", "summary", NULL};
    return names;
}

const char *const *tra_edge_kind_names(void)
{
    static const char *const names[] = {"launch",  "flow",     "message", "fork",
                                        "depends", "contains", NULL};
    return names;
}

void tra_flags_print(tra_buffer *out, uint32_t flags)
{
    static const char *const names[] = {"instant", "overlaps", "unclosed", "mismatched",
                                        "ambiguous"};
    for (size_t bit = 0; bit < TRA_COUNT(names); bit++) {
        if (!(flags & 1U << bit))
            continue;
        if (flags & ((1U << bit) - 1))
            tra_buffer_add_byte(out, ',');
        tra_buffer_add_string(out, names[bit]);
    }
}

void tra_trace_set_link(tra_trace *trace, size_t span, int64_t link)
{
    if (span == trace->links.count ? TRA_PUSH(&trace->links, link)
                                   : TRA_EXTEND(&trace->links, span + 1))
        trace->links.items[span] = link;
    else
        trace->failed = true;
}

static uint32_t fail(tra_trace *trace)
{
    trace->failed = true;
    return TRA_NONE;
}

uint32_t tra_trace_push_file(tra_trace *trace, tra_text path, const char *format)
{
    tra_trace_file file = {.path = tra_trace_intern(trace, path),
                           .format = format,
                           .origin_ns = TRA_NULL_INT,
                           .first_span = trace->spans.count,
                           .first_sample = trace->samples.count,
                           .extent = TRA_EMPTY_EXTENT};
    return file.path && TRA_PUSH(&trace->files, file) ? (uint32_t)trace->files.count - 1
                                                      : fail(trace);
}

uint32_t tra_trace_find_process(tra_trace *trace, tra_process process)
{
    int64_t key[] = {process.name, process.host, process.file, process.pid, process.rank};
    if (!TRA_RESERVE(&trace->processes, trace->processes.count + 1))
        return fail(trace);
    uint32_t id = tra_pool_add(&trace->process_keys, TRA_KEY(key));
    if (id > trace->processes.count)
        trace->processes.items[trace->processes.count++] = process;
    return id ? id - 1 : fail(trace);
}

uint32_t tra_trace_push_track(tra_trace *trace, tra_track track)
{
    if (track.process == TRA_NONE) {
        tra_process unknown = tra_process_blank();
        unknown.file = track.file;
        track.process = tra_trace_find_process(trace, unknown);
    }
    return track.process != TRA_NONE && trace->tracks.count < TRA_MOST_TRACKS &&
                   TRA_PUSH(&trace->tracks, track)
               ? (uint32_t)trace->tracks.count - 1
               : fail(trace);
}

uint32_t tra_trace_push_keyed_track(tra_trace *trace, tra_track track, tra_text key)
{
    if (!TRA_RESERVE(&trace->keyed_tracks, trace->keyed_tracks.count + 1))
        return fail(trace);
    track.key = tra_pool_add(&trace->track_keys, key);
    if (!track.key)
        return fail(trace);
    trace->keyed_tracks.count = tra_pool_count(&trace->track_keys);
    return trace->keyed_tracks.items[track.key - 1] = tra_trace_push_track(trace, track);
}

uint32_t tra_trace_find_series(tra_trace *trace, tra_series series)
{
    int64_t key[] = {series.name, series.file, series.track, series.device};
    if (!TRA_RESERVE(&trace->series, trace->series.count + 1))
        return fail(trace);
    uint32_t id = tra_pool_add(&trace->series_keys, TRA_KEY(key));
    series.gpu = TRA_NONE;
    if (id > trace->series.count)
        trace->series.items[trace->series.count++] = series;
    return id ? id - 1 : fail(trace);
}

void tra_trace_push_metadata(tra_trace *trace, tra_text key, tra_text value)
{
    tra_metadata entry = {0, tra_trace_intern(trace, key), tra_trace_intern(trace, value)};
    trace->failed |= !TRA_PUSH(&trace->metadata, entry);
}

tra_text tra_trace_find_metadata(const tra_trace *trace, const char *key)
{
    uint32_t id = tra_pool_find(&trace->names, tra_text_of(key));
    for (size_t i = 0; id && i < trace->metadata.count; i++)
        if (trace->metadata.items[i].key == id)
            return tra_trace_name(trace, trace->metadata.items[i].value);
    return TRA_NO_TEXT;
}

tra_range tra_trace_extent(const tra_trace *trace, tra_trace_file *files)
{
    tra_range whole = TRA_EMPTY_EXTENT;
    for (size_t i = 0; files && i < trace->files.count; i++)
        files[i].extent = TRA_EMPTY_EXTENT;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        tra_range_widen(&whole, span->start, span->end);
        if (files)
            tra_range_widen(&files[tra_span_file(trace, i)].extent, span->start, span->end);
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const tra_sample *sample = &trace->samples.items[i];
        tra_range_widen(&whole, sample->start, sample->end);
        if (files)
            tra_range_widen(&files[trace->series.items[sample->series].file].extent, sample->start,
                            sample->end);
    }
    return whole;
}

tra_error *tra_trace_status(const tra_trace *trace)
{
    if (trace->failed && trace->tracks.count == TRA_MOST_TRACKS)
        return tra_error_new(TRA_ERROR_LIMIT, tra_in_file(tra_trace_path(trace, 0).data),
                             "the trace has over %d tracks", TRA_MOST_TRACKS);
    return trace->failed || trace->names.failed || trace->texts.failed ? tra_error_memory() : NULL;
}

void tra_trace_clear_events(tra_trace *trace)
{
    trace->failed |= trace->texts.failed;
    tra_pool_clear(&trace->texts);
    trace->spans.count = trace->links.count = trace->samples.count = trace->order.count = 0;
    trace->endpoints.count = trace->exchanges.count = trace->edges.count =
        trace->span_tracks.count = 0;
}

void tra_trace_move_edges(tra_trace *trace, const uint32_t *places)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->endpoints.count; i++) {
        tra_endpoint endpoint = trace->endpoints.items[i];
        if (endpoint.span == TRA_NONE || (endpoint.span = places[endpoint.span]) != TRA_NONE)
            trace->endpoints.items[kept++] = endpoint;
    }
    trace->endpoints.count = kept;
    for (size_t i = 0; i < trace->exchanges.count; i++)
        tra_exchange_renumber(&trace->exchanges.items[i], places);
    kept = 0;
    for (size_t i = 0; i < trace->edges.count; i++) {
        tra_edge edge = trace->edges.items[i];
        edge.from = places[edge.from];
        edge.to = places[edge.to];
        if (edge.from != TRA_NONE && edge.to != TRA_NONE)
            trace->edges.items[kept++] = edge;
    }
    trace->edges.count = kept;
}

static void keep_edges(tra_trace *trace, const uint32_t *spans, size_t count)
{
    if (trace->endpoints.count == 0 && trace->exchanges.count == 0 && trace->edges.count == 0)
        return;
    uint32_t *places = malloc((trace->spans.count + 1) * sizeof *places);
    if (!places) {
        trace->failed = true;
        return;
    }
    memset(places, 0xFF, trace->spans.count * sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        places[spans[i]] = i;
    tra_trace_move_edges(trace, places);
    free(places);
}

void tra_trace_keep_spans(tra_trace *trace, const uint32_t *spans, size_t count)
{
    keep_edges(trace, spans, count);
    tra_pool texts = {.failed = trace->texts.failed};
    size_t linked = 0;
    for (size_t i = 0; i < count; i++) {
        tra_span span = trace->spans.items[spans[i]];
        span.detail = tra_pool_import(&texts, &trace->texts, span.detail);
        span.arguments = tra_pool_import(&texts, &trace->texts, span.arguments);
        trace->spans.items[i] = span;
        if (spans[i] < trace->links.count)
            trace->links.items[linked++] = trace->links.items[spans[i]];
    }
    tra_pool_free(&trace->texts);
    trace->texts = texts;
    trace->spans.count = count;
    trace->links.count = linked;
    trace->order.count = trace->span_tracks.count = 0;
}

void tra_trace_clear(tra_trace *trace)
{
    tra_trace_clear_events(trace);
    tra_pool_clear(&trace->names);
    tra_pool_clear(&trace->series_keys);
    tra_pool_clear(&trace->process_keys);
    tra_pool_clear(&trace->track_keys);
    trace->processes.count = trace->devices.count = trace->keyed_tracks.count = 0;
    trace->files.count = trace->tracks.count = trace->series.count = 0;
    trace->metadata.count = trace->stacks.count = 0;
    trace->own_file = trace->latest_key = 0;
    trace->failed = false;
}

void tra_trace_release(tra_trace *trace)
{
    tra_pool_free(&trace->names);
    tra_pool_free(&trace->texts);
    tra_pool_free(&trace->series_keys);
    tra_pool_free(&trace->process_keys);
    tra_pool_free(&trace->track_keys);
    free(trace->keyed_tracks.items);
    free(trace->files.items);
    free(trace->processes.items);
    free(trace->devices.items);
    free(trace->endpoints.items);
    free(trace->exchanges.items);
    free(trace->edges.items);
    free(trace->tracks.items);
    free(trace->series.items);
    free(trace->spans.items);
    free(trace->links.items);
    free(trace->samples.items);
    free(trace->metadata.items);
    free(trace->stacks.items);
    free(trace->order.items);
    free(trace->span_tracks.items);
    *trace = (tra_trace){0};
}

void tra_trace_free(tra_trace *trace)
{
    if (trace)
        tra_trace_release(trace);
    free(trace);
}
