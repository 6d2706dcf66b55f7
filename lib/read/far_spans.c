#include "read/far_spans.h"

#include "base/glob.h"
#include "base/varint.h"

enum {
    FEWEST_PACKED = 16384,
    PACKED_FIELDS = 7,
};

static tra_far_extremes *extremes_of(tra_far_spans *self, const tra_span *span)
{
    uint64_t key = tra_map_pair(span->track, span->kind);
    uint32_t index = tra_map_get(&self->extremes_by_kind, key);
    if (TRA_LIKELY(index != TRA_NONE))
        return &self->extremes.items[index];
    return TRA_PUSH(&self->extremes, (tra_far_extremes){INT64_MAX, INT64_MIN, INT64_MIN}) &&
                   tra_map_put(&self->extremes_by_kind, key, (uint32_t)self->extremes.count - 1)
               ? &TRA_LAST(&self->extremes)
               : NULL;
}

static bool pack(tra_far_spans *self, tra_buffer *out, const tra_span *span, int64_t link)
{
    tra_far_extremes *extremes = extremes_of(self, span);
    if (!extremes || !tra_buffer_reserve(out, (size_t)PACKED_FIELDS * TRA_LONGEST_VARINT))
        return false;
    if (span->start)
        extremes->first_start = tra_min(extremes->first_start, span->start);
    extremes->last_start = tra_max(extremes->last_start, span->start);
    extremes->last_end = tra_max(extremes->last_end, span->end);

    char *at = out->data + out->size;
    at = tra_varint_put(at, tra_zigzag((uint64_t)span->start - (uint64_t)self->latest_start));
    at = tra_varint_put(at, (uint64_t)tra_span_length(span));
    at = tra_varint_put(at, span->name);
    at = tra_varint_put(at, span->category);
    at = tra_varint_put(at, (uint64_t)span->track << 1 | (link != 0));
    at = tra_varint_put(at, ((uint64_t)span->depth << 8 | span->flags) << 8 |
                                (uint64_t)span->role << 4 | span->kind);
    if (link)
        at = tra_varint_put(at, tra_zigzag((uint64_t)link - (uint64_t)self->latest_link));
    out->size = (size_t)(at - out->data);
    self->latest_start = span->start;
    self->latest_link = link ? link : self->latest_link;
    return true;
}

static tra_span unpack(tra_far_spans *self, const char **at, int64_t *link)
{
    tra_span span = {0};
    span.start = (int64_t)((uint64_t)self->latest_start + tra_unzigzag(tra_varint_take(at)));
    span.end = span.start + (int64_t)tra_varint_take(at);
    span.name = (uint32_t)tra_varint_take(at);
    span.category = (uint32_t)tra_varint_take(at);
    uint64_t track = tra_varint_take(at), bits = tra_varint_take(at);
    span.track = (uint32_t)(track >> 1);
    span.depth = (uint32_t)(bits >> 16);
    span.flags = bits >> 8 & 0xFF;
    span.role = bits >> 4 & 0xF;
    span.kind = bits & 0xF;
    if (track & 1)
        self->latest_link =
            (int64_t)((uint64_t)self->latest_link + tra_unzigzag(tra_varint_take(at)));
    *link = track & 1 ? self->latest_link : 0;
    self->latest_start = span.start;
    return span;
}

/* Marks the spans that must stay: the decoder may also come back to its last, and to those that
 * its endpoints are bound to. */
static bool *mark_near_spans(const tra_far_spans *self, const tra_trace *trace)
{
    size_t count = trace->spans.count, names = (size_t)tra_pool_count(&trace->names) + 1;
    bool *is_near = calloc(count + names, sizeof *is_near), *is_named = is_near + count;
    if (!is_near)
        return NULL;
    for (uint32_t id = 1; self->kept_names && id < names; id++)
        is_named[id] = tra_glob_any(self->kept_names, tra_trace_name(trace, id));
    for (size_t i = 0; i < count; i++) {
        const tra_span *span = &trace->spans.items[i];
        is_near[i] = i < self->near_count || i == count - 1 || is_named[span->name] ||
                     tra_window_meets(self->window, span->start, span->end);
    }
    for (size_t i = 0; i < trace->endpoints.count; i++)
        if (trace->endpoints.items[i].span != TRA_NONE)
            is_near[trace->endpoints.items[i].span] = true;
    return is_near;
}

static bool keep_packed(tra_far_spans *self, tra_text bytes)
{
    char *copy = TRA_RESERVE(&self->packed, self->packed.count + 1) ? malloc(bytes.size) : NULL;
    if (copy)
        self->packed.items[self->packed.count++] =
            (tra_text){memcpy(copy, bytes.data, bytes.size), bytes.size};
    return copy != NULL;
}

void tra_far_spans_pack(tra_far_spans *far, tra_trace *trace)
{
    /* Each time, it goes through all of these again. */
    size_t count = trace->spans.count;
    if (count < FEWEST_PACKED + 2 * far->near_count + trace->endpoints.count +
                    tra_pool_count(&trace->names))
        return;
    bool *is_near = mark_near_spans(far, trace);
    tra_indexes near = {0};
    tra_buffer batch = {0};
    bool is_ok = is_near && TRA_RESERVE(&near, count);
    for (uint32_t i = 0; is_ok && i < count; i++) {
        if (is_near[i])
            near.items[near.count++] = i;
        else
            is_ok = pack(far, &batch, &trace->spans.items[i], tra_trace_link(trace, i));
    }
    if (is_ok && batch.size && (is_ok = keep_packed(far, tra_buffer_text(&batch))))
        tra_trace_keep_spans(trace, near.items, near.count);
    tra_buffer_free(&batch);
    trace->failed |= !is_ok;
    far->near_count = near.count;
    free(near.items);
    free(is_near);
}

/* What makes a packed span matter. */
typedef struct claims {
    tra_points times; /* that it may hold, on its track */
    tra_map links;
    bool wants_all; /* an endpoint is bound to whichever span comes next */
} claims;

static bool gather_claims(claims *self, const tra_trace *trace, const tra_window *window)
{
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        int64_t link = tra_trace_link(trace, i);
        if (!tra_window_meets(window, span->start, span->end))
            continue;
        if (!tra_window_meets(window, span->start, span->start))
            is_ok = TRA_PUSH(&self->times, (tra_point){span->start, span->track});
        is_ok = is_ok && (!link || tra_map_put(&self->links, (uint64_t)link, 0));
    }
    for (size_t i = 0; is_ok && i < trace->endpoints.count; i++) {
        const tra_endpoint *endpoint = &trace->endpoints.items[i];
        self->wants_all |= endpoint->span == TRA_NONE && endpoint->binds_to_next;
        is_ok = endpoint->span != TRA_NONE ||
                TRA_PUSH(&self->times, (tra_point){endpoint->time, endpoint->track});
    }
    return is_ok && tra_points_sort(&self->times);
}

static bool is_extreme(tra_far_spans *self, const tra_span *span)
{
    const tra_far_extremes *extremes = extremes_of(self, span);
    return !extremes || span->start == 0 || span->start == extremes->first_start ||
           span->start == extremes->last_start || span->end == extremes->last_end;
}

static void restore_claimed(tra_far_spans *self, tra_text packed, const claims *made,
                            tra_trace *trace)
{
    const tra_points *times = &made->times;
    size_t next = 0;
    for (const char *at = packed.data; at < packed.data + packed.size && !trace->failed;) {
        int64_t link;
        tra_span span = unpack(self, &at, &link);
        next = tra_points_seek(times, next, span.track, span.start);
        bool holds_time = next < times->count && times->items[next].line == span.track &&
                          times->items[next].time <= span.end;
        if (made->wants_all || holds_time || is_extreme(self, &span) ||
            (link && tra_map_get(&made->links, (uint64_t)link) != TRA_NONE))
            tra_trace_push_span(trace, span, link);
    }
}

void tra_far_spans_restore(tra_far_spans *far, tra_trace *trace)
{
    claims made = {0};
    trace->failed |= far->packed.count && !gather_claims(&made, trace, far->window);
    far->latest_start = far->latest_link = 0;
    for (size_t i = 0; i < far->packed.count; i++)
        restore_claimed(far, far->packed.items[i], &made, trace);
    free(made.times.items);
    tra_map_free(&made.links);
    tra_far_spans_free(far);
}

void tra_far_spans_free(tra_far_spans *far)
{
    for (size_t i = 0; i < far->packed.count; i++)
        free((char *)far->packed.items[i].data);
    free(far->packed.items);
    tra_map_free(&far->extremes_by_kind);
    free(far->extremes.items);
    *far = (tra_far_spans){far->window, far->kept_names};
}
