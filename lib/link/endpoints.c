#include "link/endpoints.h"

#include "base/map.h"
#include "base/sort.h"

static bool push_edge(void *context, const tra_edge *edge)
{
    tra_edges *edges = context;
    return TRA_PUSH(edges, *edge);
}

tra_edge_sink tra_edge_sink_into(tra_edges *edges)
{
    return (tra_edge_sink){push_edge, edges};
}

/* An endpoint may lie at the very end of its span. An instant encloses nothing. */
static tra_placed_range range_of_span(const void *context, uint32_t index)
{
    const tra_span *span = (const tra_span *)context + index;
    return (tra_placed_range){span->start, span->end + (span->end < INT64_MAX),
                              span->flags & TRA_FLAG_INSTANT ? TRA_NONE : span->track};
}

/* With `to_next`, binds those that ask for the next span, unless one starts just then. */
static bool bind(tra_trace *trace, bool to_next)
{
    tra_endpoint *endpoints = trace->endpoints.items;
    tra_points points = {0};
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < trace->endpoints.count; i++)
        if (endpoints[i].span == TRA_NONE && (!to_next || endpoints[i].binds_to_next))
            is_ok = TRA_PUSH(&points, (tra_point){endpoints[i].time, endpoints[i].track, i});
    tra_range_list spans = {trace->spans.count, range_of_span, trace->spans.items};
    uint32_t *found = !is_ok || !tra_points_sort(&points) ? NULL
                      : to_next                           ? tra_points_find_next(&points, spans)
                                : tra_points_find_innermost(&points, spans);
    for (size_t i = 0; found && i < points.count; i++) {
        tra_endpoint *endpoint = &endpoints[points.items[i].owner];
        if (found[i] != TRA_NONE && (to_next || !endpoint->binds_to_next ||
                                     trace->spans.items[found[i]].start == endpoint->time))
            endpoint->span = found[i];
    }
    is_ok = found != NULL;
    free(found);
    free(points.items);
    return is_ok;
}

static inline int compare_keys(const tra_trace *trace, const tra_endpoint *a, const tra_endpoint *b)
{
    if (a->id != b->id)
        return tra_compare_int(a->id, b->id);
    int order = tra_compare_int((int64_t)a->key << 16 | a->kind << 8 | a->scope,
                                (int64_t)b->key << 16 | b->kind << 8 | b->scope);
    if (order || a->scope == TRA_SCOPE_TRACE)
        return order;
    const tra_process *left = tra_track_process(trace, &trace->tracks.items[a->track]);
    const tra_process *right = tra_track_process(trace, &trace->tracks.items[b->track]);
    order = tra_compare_int(left->file, right->file);
    return order || a->scope == TRA_SCOPE_FILE ? order : tra_compare_int(left->rank, right->rank);
}

static inline bool endpoint_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_trace *trace = context;
    const tra_endpoint *a = &trace->endpoints.items[left], *b = &trace->endpoints.items[right];
    int order = compare_keys(trace, a, b);
    return order ? order < 0 : a->time != b->time ? a->time < b->time : a->side < b->side;
}

/* `group` is endpoints with one key, in order of time. Marks those that get an edge. */
static tra_error *match_group(const tra_endpoint *all, const uint32_t *group, size_t count,
                              tra_edge_sink sink, bool *is_matched)
{
    size_t sender = 0;
    while (sender < count && all[group[sender]].side != TRA_SIDE_FROM)
        sender++;
    /* Without a start, as when recording began midway, the steps still form a chain. */
    bool has_start = sender < count;
    size_t waiting = count; /* the start before `sender`, if nothing has ended it */
    for (size_t i = 0; i < count; i++) {
        const tra_endpoint *to = &all[group[i]];
        if (to->side != TRA_SIDE_FROM && sender < count) {
            /* A span may end one flow, and at that instant start the next with the same id. */
            size_t start = waiting < count && all[group[sender]].span == to->span &&
                                   all[group[sender]].time == to->time
                               ? waiting
                               : sender;
            const tra_endpoint *from = &all[group[start]];
            is_matched[group[start]] = is_matched[group[i]] = true;
            if (from->span != to->span)
                TRA_TRY(tra_edge_sink_add(
                    sink, (tra_edge){from->time, to->time, from->span, to->span,
                                     from->name ? from->name : to->name, to->kind}));
        }
        if (to->side != TRA_SIDE_TO && (!has_start || i > sender)) {
            waiting = sender < count && !is_matched[group[sender]] ? sender : count;
            sender = i;
        }
    }
    return NULL;
}

/* The same for a key that stands for one edge after another. Where ends are missing, the order
 * tells nothing unless all the others lie on one track, which was then cut short. */
static tra_error *match_in_order(const tra_endpoint *all, const uint32_t *group, size_t count,
                                 tra_edge_sink sink, bool *is_matched)
{
    size_t ends = 0;
    uint32_t track = TRA_NONE;
    bool is_one_track = true;
    for (size_t i = 0; i < count; i++) {
        if (all[group[i]].side != TRA_SIDE_TO)
            continue;
        is_one_track &= ends++ == 0 || all[group[i]].track == track;
        track = all[group[i]].track;
    }
    if (2 * ends > count || (2 * ends < count && !is_one_track))
        return NULL;
    for (size_t start = 0, end = 0; ends; ends--, start++, end++) {
        while (all[group[start]].side == TRA_SIDE_TO)
            start++;
        while (all[group[end]].side != TRA_SIDE_TO)
            end++;
        const tra_endpoint *from = &all[group[start]], *to = &all[group[end]];
        is_matched[group[start]] = is_matched[group[end]] = true;
        TRA_TRY(tra_edge_sink_add(
            sink, (tra_edge){from->time, to->time, from->span, to->span, from->name, to->kind}));
    }
    return NULL;
}

tra_error *tra_match_endpoints(tra_trace *trace, tra_edge_sink sink)
{
    tra_endpoint *all = trace->endpoints.items;
    size_t count = trace->endpoints.count, kept = 0;
    uint32_t *order = tra_indexes_up_to(count);
    bool *is_matched = calloc(count + 1, sizeof *is_matched);
    bool is_sorted = order && is_matched && tra_sort_indexes(order, count, endpoint_before, trace);
    tra_error *error = is_sorted ? NULL : tra_error_memory();
    for (size_t first = 0, end = 0; is_sorted && !error && first < count; first = end) {
        while (end < count && compare_keys(trace, &all[order[first]], &all[order[end]]) == 0)
            end++;
        error = (all[order[first]].is_in_order ? match_in_order : match_group)(
            all, order + first, end - first, sink, is_matched);
    }
    for (size_t i = 0; is_sorted && i < count; i++)
        if (!is_matched[i])
            all[kept++] = all[i];
    trace->endpoints.count = kept;
    free(order);
    free(is_matched);
    return error;
}

typedef struct resolving {
    tra_trace *part;
    int64_t next_link;
    tra_map launched; /* the links that some span of the host has; filled on first use */
    bool knows_launched;
} resolving;

static bool has_launch(resolving *self, int64_t link)
{
    tra_trace *part = self->part;
    for (size_t i = 0; !self->knows_launched && i < part->links.count; i++)
        if (part->links.items[i] && !tra_span_is_gpu_work(&part->spans.items[i]))
            part->failed |= !tra_map_put(&self->launched, (uint64_t)part->links.items[i], 0);
    self->knows_launched = true;
    return tra_map_get(&self->launched, (uint64_t)link) != TRA_NONE;
}

/* Whether the links say what the edge does, already or from now on. */
static bool state_as_link(resolving *self, const tra_edge *edge)
{
    tra_trace *part = self->part;
    const tra_span *from = &part->spans.items[edge->from], *to = &part->spans.items[edge->to];
    int64_t link = tra_trace_link(part, edge->from), taken = tra_trace_link(part, edge->to);
    if (edge->kind > TRA_EDGE_FLOW || !tra_span_may_launch(part, from))
        return false;
    if (taken && taken == link)
        return true;
    if (!tra_span_is_gpu_work(to) || (taken && has_launch(self, taken)))
        return false;
    link = link ? link : taken ? taken : self->next_link++;
    tra_trace_set_link(part, edge->from, link);
    tra_trace_set_link(part, edge->to, link);
    part->failed |= self->knows_launched && !tra_map_put(&self->launched, (uint64_t)link, 0);
    return true;
}

static bool add_to_part(void *context, const tra_edge *edge)
{
    resolving *self = context;
    return state_as_link(self, edge) || push_edge(&self->part->edges, edge);
}

tra_error *tra_resolve_endpoints(tra_trace *part, int64_t *unmatched)
{
    if (part->endpoints.count == 0)
        return NULL;
    if (!bind(part, false) || !bind(part, true))
        return tra_error_memory();
    resolving self = {.part = part, .next_link = TRA_FIRST_MADE_UP_LINK};
    for (size_t i = 0; i < part->links.count; i++)
        if (part->links.items[i] >= self.next_link && part->links.items[i] < INT64_MAX / 2)
            self.next_link = part->links.items[i] + 1;
    for (size_t i = 0; i < part->endpoints.count; i++)
        *unmatched += part->endpoints.items[i].span == TRA_NONE;
    tra_error *error = tra_match_endpoints(part, (tra_edge_sink){add_to_part, &self});
    tra_map_free(&self.launched);
    size_t kept = 0;
    for (size_t i = 0; i < part->endpoints.count; i++)
        if (part->endpoints.items[i].span != TRA_NONE)
            part->endpoints.items[kept++] = part->endpoints.items[i];
    part->endpoints.count = kept;
    return error ? error : tra_trace_status(part);
}
