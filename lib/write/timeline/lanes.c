#include "write/timeline/lanes.h"

typedef struct tra_lane_ancestor {
    int64_t free_from, end; /* the room that is left for its children */
    uint32_t root;          /* of its tree */
    tra_lane_place place;
} ancestor;

static bool has_room(const tra_lanes *lanes, const ancestor *parent, const tra_span *span)
{
    return span->start >= parent->free_from && span->end <= parent->end &&
           lanes->roots.items[parent->place.lane] == parent->root;
}

/* Gives the lane, or TRA_NONE when out of memory. */
static uint32_t take_lane(tra_lanes *lanes, const tra_span *spans, uint32_t root)
{
    int64_t start = spans[root].start;
    while (lanes->busy.count && lanes->busy.items[0].key <= start) {
        uint32_t freed = tra_heap_pop(&lanes->busy).value;
        if (!tra_heap_push(&lanes->idle, freed, freed))
            return TRA_NONE;
    }
    uint32_t lane;
    /* Where the format fixes the nesting, a start may go back to before an idle lane's last end. */
    if (lanes->idle.count && spans[lanes->roots.items[lanes->idle.items[0].value]].end <= start)
        lane = tra_heap_pop(&lanes->idle).value;
    else if (TRA_PUSH(&lanes->roots, root))
        lane = lanes->count++;
    else
        return TRA_NONE;
    lanes->roots.items[lane] = root;
    return tra_heap_push(&lanes->busy, spans[root].end, lane) ? lane : TRA_NONE;
}

bool tra_lanes_split(tra_lanes *lanes, const tra_trace *trace, const tra_track *track,
                     uint32_t most_levels)
{
    lanes->places.count = lanes->roots.count = lanes->busy.count = lanes->idle.count = 0;
    lanes->too_deep = lanes->count = 0;
    if (!TRA_RESERVE(&lanes->places, track->count))
        return false;
    for (uint32_t i = 0; i < track->count; i++) {
        const tra_span *spans = trace->spans.items + track->first, *span = &spans[i];
        if (!TRA_EXTEND(&lanes->ancestors, (size_t)span->depth + 1))
            return false;
        ancestor *parent = span->depth ? &lanes->ancestors.items[span->depth - 1] : NULL;
        ancestor placed = {.free_from = span->start, .end = span->end, .root = i};
        bool fits = parent && has_room(lanes, parent, span);
        if (fits && parent->place.depth + 1 < most_levels) {
            parent->free_from = span->end;
            placed.root = parent->root;
            placed.place = (tra_lane_place){parent->place.lane, parent->place.depth + 1};
        } else {
            lanes->too_deep += fits;
            placed.place.lane = take_lane(lanes, spans, i);
            if (placed.place.lane == TRA_NONE)
                return false;
        }
        lanes->ancestors.items[span->depth] = placed;
        lanes->places.items[lanes->places.count++] = placed.place;
    }
    return true;
}

void tra_lanes_release(tra_lanes *lanes)
{
    free(lanes->places.items);
    free(lanes->ancestors.items);
    free(lanes->roots.items);
    free(lanes->busy.items);
    free(lanes->idle.items);
    *lanes = (tra_lanes){0};
}
