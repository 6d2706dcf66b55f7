#include "link/operators.h"

typedef struct search {
    const tra_trace *trace;
    bool has_operators;
} search;

static tra_placed_range range_of(const void *context, uint32_t index)
{
    const search *self = context;
    const tra_span *span = &self->trace->spans.items[index];
    bool serves =
        tra_serves_as_operator(self->has_operators, span->role, span->kind == TRA_KIND_MARKER);
    return (tra_placed_range){span->start, span->end,
                              serves ? self->trace->tracks.items[span->track].thread : TRA_NONE};
}

uint32_t *tra_find_operators(const tra_trace *trace)
{
    search self = {trace};
    for (size_t i = 0; i < trace->spans.count; i++)
        self.has_operators |= tra_is_operator(trace->spans.items[i].role);
    tra_points launches = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->edges.count; i++) {
        const tra_edge *edge = &trace->edges.items[i];
        const tra_span *call = &trace->spans.items[edge->from];
        if (edge->kind == TRA_EDGE_LAUNCH)
            ok =
                TRA_PUSH(&launches, (tra_point){call->start,
                                                trace->tracks.items[call->track].thread, edge->to});
    }
    uint32_t *found = ok && tra_points_sort(&launches)
                          ? tra_points_find_innermost(
                                &launches, (tra_range_list){trace->spans.count, range_of, &self})
                          : NULL;
    uint32_t *names = found ? calloc(trace->spans.count + 1, sizeof *names) : NULL;
    for (size_t i = 0; names && i < launches.count; i++)
        if (found[i] != TRA_NONE)
            names[launches.items[i].owner] = trace->spans.items[found[i]].name;
    free(found);
    free(launches.items);
    return names;
}
