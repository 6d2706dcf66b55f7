#include "model/trace.h"

const char *const *tra_kind_names(void)
{
    static const char *const names[] = {"region",  "marker",  "kernel", "copy",
                                        "command", "summary", NULL};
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
                           .first_sample = trace->samples.count};
    return file.path && TRA_PUSH(&trace->files, file) ? (uint32_t)trace->files.count - 1
                                                      : fail(trace);
}

uint32_t tra_trace_push_track(tra_trace *trace, tra_track track)
{
    return trace->tracks.count < INT32_MAX && TRA_PUSH(&trace->tracks, track)
               ? (uint32_t)trace->tracks.count - 1
               : fail(trace);
}

uint32_t tra_trace_find_series(tra_trace *trace, tra_series series)
{
    int64_t key[] = {series.name, series.file, series.track, series.device};
    if (!TRA_RESERVE(&trace->series, trace->series.count + 1))
        return fail(trace);
    uint32_t id = tra_pool_add(&trace->series_keys, TRA_KEY(key));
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

tra_error *tra_trace_status(const tra_trace *trace)
{
    return trace->failed || trace->names.failed || trace->texts.failed ? tra_error_memory() : NULL;
}

void tra_trace_clear_events(tra_trace *trace)
{
    trace->failed |= trace->texts.failed;
    tra_pool_clear(&trace->texts);
    trace->spans.count = trace->links.count = trace->samples.count = trace->order.count = 0;
}

void tra_trace_keep_spans(tra_trace *trace, const uint32_t *spans, size_t count)
{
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
    trace->order.count = 0;
}

void tra_trace_clear(tra_trace *trace)
{
    tra_trace_clear_events(trace);
    tra_pool_clear(&trace->names);
    tra_pool_clear(&trace->series_keys);
    tra_pool_clear(&trace->process_keys);
    trace->files.count = trace->tracks.count = trace->series.count = 0;
    trace->metadata.count = trace->stacks.count = 0;
    trace->own_file = 0;
    trace->failed = false;
}

void tra_trace_release(tra_trace *trace)
{
    tra_pool_free(&trace->names);
    tra_pool_free(&trace->texts);
    tra_pool_free(&trace->series_keys);
    tra_pool_free(&trace->process_keys);
    free(trace->files.items);
    free(trace->tracks.items);
    free(trace->series.items);
    free(trace->spans.items);
    free(trace->links.items);
    free(trace->samples.items);
    free(trace->metadata.items);
    free(trace->stacks.items);
    free(trace->order.items);
    *trace = (tra_trace){0};
}

void tra_trace_free(tra_trace *trace)
{
    if (trace)
        tra_trace_release(trace);
    free(trace);
}
