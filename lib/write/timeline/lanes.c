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
    uint32_t lane = tra_lane_picker_take(&lanes->picker, spans[root].start, spans[root].end);
    if (lane == TRA_NONE || !TRA_EXTEND(&lanes->roots, (size_t)lane + 1))
        return TRA_NONE;
    lanes->count = (uint32_t)lanes->roots.count;
    lanes->roots.items[lane] = root;
    return lane;
}

bool tra_lanes_split(tra_lanes *lanes, const tra_trace *trace, const tra_track *track,
                     uint32_t most_levels)
{
    lanes->places.count = lanes->roots.count = 0;
    tra_lane_picker_clear(&lanes->picker);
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
    tra_lane_picker_release(&lanes->picker);
    *lanes = (tra_lanes){0};
}
