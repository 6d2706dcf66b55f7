/* Splitting a track into sibling lanes, on each of which spans nest strictly.
 *
 * A span stays on its parent's lane, one level down, if it fits there. Otherwise it is the root of
 * a tree of its own: so is a span of a queue, one that crosses a sibling or outlasts its parent,
 * and one past the depth cap. Each root takes the first lane that is free, which packs the trees
 * onto the fewest lanes. No span is changed, and none is drawn under any span but its parent.
 */
#ifndef TRA_WRITE_TIMELINE_LANES_H
#define TRA_WRITE_TIMELINE_LANES_H

#include "model/trace.h"

typedef struct tra_lane_place {
    uint32_t lane;
    uint32_t depth; /* on that lane */
} tra_lane_place;

/* Zero it to start, and reuse it from track to track. */
typedef struct tra_lanes {
    /* Per span of the track. Taken in this order, a lane's spans are in nesting order, and lanes
     * first appear in the order of their numbers. */
    TRA_VECTOR(tra_lane_place) places;
    uint32_t count;  /* of lanes; 0 for an empty track */
    size_t too_deep; /* how many spans the depth cap made into roots */

    /* Working memory. */
    TRA_VECTOR(struct tra_lane_ancestor) ancestors;
    tra_indexes roots; /* per lane: its latest */
    tra_lane_picker picker;
} tra_lanes;

/* Splits a track of a loaded trace (see link/load.h), in O(n log n). A lane holds at most
 * `most_levels` levels; give TRA_NONE for no cap. False when out of memory. */
TRA_CHECKED bool tra_lanes_split(tra_lanes *lanes, const tra_trace *trace, const tra_track *track,
                                 uint32_t most_levels);

void tra_lanes_release(tra_lanes *lanes);

#endif
