#include "link/launches.h"

typedef struct tra_launch_call {
    int64_t start, end;
    uint32_t number, track;
    uint32_t pid;      /* enough of it to tell processes apart */
    bool is_ambiguous; /* another process has a call with the same link */
} call;

typedef struct tra_launch_target {
    int64_t link, start;
    uint32_t number;
    uint32_t track; /* TRA_NONE for GPU work */
} target;

/* The call that loses becomes a target. */
static bool offer_call(tra_launches *self, int64_t link, call offered)
{
    uint32_t known = tra_map_get(&self->by_link, (uint64_t)link);
    if (known == TRA_NONE)
        return TRA_PUSH(&self->calls, offered) &&
               tra_map_put(&self->by_link, (uint64_t)link, (uint32_t)self->calls.count - 1);
    call *launch = &self->calls.items[known], loser = offered;
    if (offered.start < launch->start ||
        (offered.start == launch->start && offered.end > launch->end)) {
        loser = *launch;
        *launch = offered;
    }
    launch->is_ambiguous |= loser.is_ambiguous || loser.pid != launch->pid;
    return TRA_PUSH(&self->targets, (target){link, loser.start, loser.number, loser.track});
}

tra_error *tra_launches_add(tra_launches *launches, const tra_trace *part, const uint32_t *numbers)
{
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < part->links.count; i++) {
        int64_t link = part->links.items[i];
        const tra_span *span = &part->spans.items[i];
        if (!link || span->kind == TRA_KIND_SUMMARY)
            continue;
        uint32_t track = launches->first_track + span->track;
        if (tra_span_may_launch(part, span)) {
            int64_t pid = tra_track_process(part, &part->tracks.items[span->track])->pid;
            is_ok = offer_call(launches, link,
                               (call){span->start, span->end, numbers[i], track, (uint32_t)pid});
        } else if (numbers[i] != TRA_NONE) {
            is_ok = TRA_PUSH(&launches->targets,
                             (target){link, span->start, numbers[i],
                                      tra_span_is_gpu_work(span) ? TRA_NONE : track});
        }
    }
    launches->first_track += (uint32_t)part->tracks.count;
    return is_ok ? NULL : tra_error_memory();
}

tra_error *tra_launches_match(tra_launches *launches, tra_edge_sink sink, int64_t *unmatched,
                              int64_t *ambiguous)
{
    const target *targets = launches->targets.items;
    /* Launches first: a link that two processes share is a fault only if GPU work has it too. */
    for (size_t i = 0; i < launches->targets.count; i++) {
        uint32_t found = tra_map_get(&launches->by_link, (uint64_t)targets[i].link);
        bool is_work = targets[i].track == TRA_NONE;
        *unmatched += is_work && found == TRA_NONE;
        if (found == TRA_NONE)
            continue;
        call *launch = &launches->calls.items[found];
        if (launch->is_ambiguous && is_work) {
            ++*ambiguous;
            launch->number = TRA_NONE;
        } else if (is_work) {
            TRA_TRY(
                tra_edge_sink_add(sink, (tra_edge){launch->start, targets[i].start, launch->number,
                                                   targets[i].number, 0, TRA_EDGE_LAUNCH}));
        }
    }
    for (size_t i = 0; i < launches->targets.count; i++) {
        uint32_t found = targets[i].track == TRA_NONE
                             ? TRA_NONE
                             : tra_map_get(&launches->by_link, (uint64_t)targets[i].link);
        const call *launch = found == TRA_NONE ? NULL : &launches->calls.items[found];
        /* A call nested in the launch may carry its link too. */
        if (launch && launch->track != targets[i].track)
            TRA_TRY(
                tra_edge_sink_add(sink, (tra_edge){launch->start, targets[i].start, launch->number,
                                                   targets[i].number, 0, TRA_EDGE_FLOW}));
    }
    tra_launches_release(launches);
    return NULL;
}

void tra_launches_release(tra_launches *launches)
{
    tra_map_free(&launches->by_link);
    free(launches->calls.items);
    free(launches->targets.items);
    *launches = (tra_launches){0};
}
