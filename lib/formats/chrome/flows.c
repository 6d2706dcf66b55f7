/* Flow events, which join the spans around them. Those spans can come anywhere in the file, so
 * flows become links only when the part is held whole.
 */
#include "base/sort.h"
#include "formats/chrome/interpreter.h"

/* Clear of the correlation ids that producers count up from 1, and still exact as a double. */
#define FIRST_FLOW_LINK (INT64_C(1) << 52)

void tra_json_add_flow_point(tra_json_interpreter *self, int64_t time, char phase)
{
    const tra_raw_event *event = self->event;
    tra_text category = tra_raw_event_text(event, TRA_FIELD_CAT);
    /* These flows only repeat the links that the spans state themselves. */
    if (!self->decoding->is_held || !tra_wants(self->decoding, TRA_WANT_LINKS) ||
        self->has_declarations ||
        (self->has_correlations && tra_text_equals(category, TRA_TEXT("ac2g"))))
        return;
    tra_json_flow_point point = {
        .time = time,
        .track = tra_json_find_thread(self, tra_raw_event_text(event, TRA_FIELD_TID)),
        .span = TRA_NONE,
        .phase = phase,
        .binds_to_next = phase == 'f' &&
                         !tra_text_equals(tra_raw_event_text(event, TRA_FIELD_BP), TRA_TEXT("e"))};
    tra_json_key_start(self, category);
    tra_json_key_add(self, tra_raw_event_text(event, TRA_FIELD_ID));
    tra_json_key_add(self, tra_raw_event_text(event, TRA_FIELD_ID2));
    point.flow = tra_json_key_find(self, &self->flow_keys);
    self->trace->failed |= !TRA_PUSH(&self->flow_points, point);
}

static inline bool span_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_span *a = (const tra_span *)context + left, *b = (const tra_span *)context + right;
    return a->track != b->track   ? a->track < b->track
           : a->start != b->start ? a->start < b->start
                                  : a->end > b->end;
}

static inline bool point_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_json_flow_point *points = context, *a = &points[left], *b = &points[right];
    return a->track != b->track ? a->track < b->track : a->time < b->time;
}

static inline bool earlier_in_flow(const void *context, uint32_t left, uint32_t right)
{
    const tra_json_flow_point *points = context, *a = &points[left], *b = &points[right];
    return a->flow != b->flow   ? a->flow < b->flow
           : a->time != b->time ? a->time < b->time
                                : a->phase == 's' && b->phase != 's';
}

/* One sweep over spans and points, both by track and time. The part of `spans` that the sweep has
 * passed doubles as the stack of spans that may still be open. */
static void bind_points(tra_json_interpreter *self, uint32_t *spans, size_t span_count,
                        const uint32_t *points)
{
    const tra_span *all = self->trace->spans.items;
    size_t next = 0, open = 0;
    for (size_t i = 0; i < self->flow_points.count; i++) {
        tra_json_flow_point *point = &self->flow_points.items[points[i]];
        while (next < span_count &&
               (all[spans[next]].track < point->track ||
                (all[spans[next]].track == point->track && all[spans[next]].start <= point->time)))
            spans[open++] = spans[next++];
        while (open && (all[spans[open - 1]].track != point->track ||
                        all[spans[open - 1]].end < point->time))
            open--;
        if (open && (!point->binds_to_next || all[spans[open - 1]].start == point->time))
            point->span = spans[open - 1];
        else if (point->binds_to_next && next < span_count &&
                 all[spans[next]].track == point->track)
            point->span = spans[next];
    }
}

static void join(tra_trace *trace, uint32_t from, uint32_t to, int64_t *next_link)
{
    int64_t link = tra_trace_link(trace, from);
    if (!link)
        link = tra_trace_link(trace, to);
    if (!link)
        link = (*next_link)++;
    tra_trace_set_link(trace, from, link);
    if (!tra_trace_link(trace, to))
        tra_trace_set_link(trace, to, link);
}

/* Joins each point to the start before it. Those before any start go to the first, as two clocks
 * can disagree. */
static void join_flows(tra_json_interpreter *self, const uint32_t *order)
{
    const tra_json_flow_point *points = self->flow_points.items;
    int64_t next_link = FIRST_FLOW_LINK;
    for (size_t first = 0, end = 0; first < self->flow_points.count; first = end) {
        const tra_json_flow_point *start = NULL;
        for (;
             end < self->flow_points.count && points[order[end]].flow == points[order[first]].flow;
             end++)
            if (!start && points[order[end]].phase == 's')
                start = &points[order[end]];
        for (size_t i = first; start && i < end; i++) {
            const tra_json_flow_point *point = &points[order[i]];
            if (point->phase == 's')
                start = point;
            else if (start->span != TRA_NONE && point->span != TRA_NONE &&
                     start->span != point->span)
                join(self->trace, start->span, point->span, &next_link);
        }
    }
}

void tra_json_link_flows(tra_json_interpreter *self)
{
    tra_trace *trace = self->trace;
    size_t point_count = self->flow_points.count, span_count = 0;
    if (point_count == 0 || trace->failed)
        return;
    uint32_t *spans = tra_indexes_up_to(trace->spans.count),
             *points = tra_indexes_up_to(point_count);
    for (uint32_t i = 0; spans && i < trace->spans.count; i++)
        if (!(trace->spans.items[i].flags & TRA_FLAG_INSTANT))
            spans[span_count++] = i;
    bool ok = spans && points &&
              tra_sort_indexes(spans, span_count, span_before, trace->spans.items) &&
              tra_sort_indexes(points, point_count, point_before, self->flow_points.items);
    if (ok)
        bind_points(self, spans, span_count, points);
    ok = ok && tra_sort_indexes(points, point_count, earlier_in_flow, self->flow_points.items);
    if (ok)
        join_flows(self, points);
    trace->failed |= !ok;
    free(spans);
    free(points);
}
