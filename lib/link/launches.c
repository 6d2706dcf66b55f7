/* Producers number their links as they go, so both lists are nearly in order already. Sorting and
 * merging them is then faster than a hash table. */
#include "link/launches.h"

#include "base/sort.h"

typedef struct tra_launch_call {
    int64_t link, start, end;
    uint32_t number, track;
} call;

typedef struct tra_launch_target {
    int64_t link, start;
    uint32_t number;
    uint32_t track; /* TRA_NONE for GPU work */
} target;

tra_error *tra_launches_add(tra_launches *launches, const tra_trace *part, const uint32_t *numbers,
                            size_t first, size_t end)
{
    if (!part->links.count)
        return NULL;
    bool is_ok = true;
    for (size_t i = 0; is_ok && !first && i < part->tracks.count; i++)
        is_ok = TRA_PUSH(&launches->pids, tra_track_process(part, &part->tracks.items[i])->pid);
    uint32_t first_track = (uint32_t)(launches->pids.count - part->tracks.count);
    for (size_t i = first; is_ok && i < end && i < part->links.count; i++) {
        int64_t link = part->links.items[i];
        const tra_span *span = &part->spans.items[i];
        if (!link || span->kind == TRA_KIND_SUMMARY)
            continue;
        uint32_t track = first_track + span->track;
        if (tra_span_may_launch(part, span))
            is_ok =
                TRA_PUSH(&launches->calls, (call){link, span->start, span->end, numbers[i], track});
        else if (numbers[i] != TRA_NONE)
            is_ok = TRA_PUSH(&launches->targets,
                             (target){link, span->start, numbers[i],
                                      tra_span_is_gpu_work(span) ? TRA_NONE : track});
    }
    return is_ok ? NULL : tra_error_memory();
}

/* Of the calls with one link, the launch comes first. */
static inline bool call_before(const void *context, uint32_t left, uint32_t right)
{
    const call *a = (const call *)context + left, *b = (const call *)context + right;
    return a->link != b->link     ? a->link < b->link
           : a->start != b->start ? a->start < b->start
                                  : a->end > b->end;
}

static inline bool target_before(const void *context, uint32_t left, uint32_t right)
{
    const target *targets = context;
    return targets[left].link < targets[right].link;
}

typedef struct matching {
    const call *calls;
    const target *targets;
    const int64_t *pids;
    tra_edge_sink sink;
    int64_t unmatched, ambiguous;
} matching;

/* A call nested in the launch may carry its link too, and gets no edge. */
static tra_error *add_edge(const matching *self, const call *launch, target to)
{
    tra_edge edge = {
        launch->start, to.start, launch->number,
        to.number,     0,        to.track == TRA_NONE ? TRA_EDGE_LAUNCH : TRA_EDGE_FLOW};
    return to.track == launch->track ? NULL : tra_edge_sink_add(self->sink, edge);
}

/* The calls and targets of one link. */
static tra_error *match_link(matching *self, const uint32_t *calls, size_t call_count,
                             const uint32_t *targets, size_t target_count)
{
    int64_t work = 0;
    for (size_t i = 0; i < target_count; i++)
        work += self->targets[targets[i]].track == TRA_NONE;
    if (call_count == 0) {
        self->unmatched += work;
        return NULL;
    }
    const call *launch = &self->calls[calls[0]];
    for (size_t i = 1; work && i < call_count; i++) {
        if (self->pids[self->calls[calls[i]].track] != self->pids[launch->track]) {
            self->ambiguous += work;
            return NULL;
        }
    }
    for (size_t i = 0; i < target_count; i++)
        TRA_TRY(add_edge(self, launch, self->targets[targets[i]]));
    for (size_t i = 1; i < call_count; i++) {
        const call *other = &self->calls[calls[i]];
        TRA_TRY(add_edge(self, launch,
                         (target){other->link, other->start, other->number, other->track}));
    }
    return NULL;
}

static tra_error *match_sorted(matching *self, const uint32_t *calls, size_t call_count,
                               const uint32_t *targets, size_t target_count)
{
    for (size_t c = 0, t = 0; c < call_count || t < target_count;) {
        int64_t link = tra_min(c < call_count ? self->calls[calls[c]].link : INT64_MAX,
                               t < target_count ? self->targets[targets[t]].link : INT64_MAX);
        size_t first_call = c, first_target = t;
        while (c < call_count && self->calls[calls[c]].link == link)
            c++;
        while (t < target_count && self->targets[targets[t]].link == link)
            t++;
        TRA_TRY(match_link(self, calls + first_call, c - first_call, targets + first_target,
                           t - first_target));
    }
    return NULL;
}

tra_error *tra_launches_match(tra_launches *launches, tra_edge_sink sink, int64_t *unmatched,
                              int64_t *ambiguous)
{
    size_t call_count = launches->calls.count, target_count = launches->targets.count;
    if (call_count == 0 && target_count == 0) {
        launches->pids.count = 0;
        return NULL;
    }
    matching self = {launches->calls.items, launches->targets.items, launches->pids.items, sink};
    uint32_t *calls = tra_indexes_up_to(call_count), *targets = tra_indexes_up_to(target_count);
    tra_error *error = calls && targets &&
                               tra_sort_indexes(calls, call_count, call_before, self.calls) &&
                               tra_sort_indexes(targets, target_count, target_before, self.targets)
                           ? match_sorted(&self, calls, call_count, targets, target_count)
                           : tra_error_memory();
    *unmatched += self.unmatched;
    *ambiguous += self.ambiguous;
    free(calls);
    free(targets);
    tra_launches_release(launches);
    return error;
}

void tra_launches_release(tra_launches *launches)
{
    free(launches->calls.items);
    free(launches->targets.items);
    free(launches->pids.items);
    *launches = (tra_launches){0};
}
