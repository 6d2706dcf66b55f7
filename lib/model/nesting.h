/* Working out which span lies inside which.
 *
 * Afterwards `order` lists each track's spans by start, every parent before its descendants. So a
 * span's parent is the latest one before it that is one level shallower, and a walk needs only a
 * stack indexed by depth.
 */
#ifndef TRA_MODEL_NESTING_H
#define TRA_MODEL_NESTING_H

#include "model/trace.h"

typedef struct tra_overlap_count {
    int64_t spans;
    uint32_t first; /* the first such span of the first such track */
} tra_overlap_count;

/* Optional, while spans are being added: notes the tracks of the new ones, and whether each starts
 * after the one before on its track. Their tracks and starts must not change afterwards. Nesting
 * then need not fetch every span from memory for that. */
void tra_trace_prepare_nesting(tra_trace *trace);

/* Fills `order`, each track's `first` and `count`, and each span's depth and overlaps flag. With
 * `skip_queues`, a queue's spans stay as stored and unflagged. Call it once per trace. */
TRA_CHECKED tra_error *tra_trace_nest(tra_trace *trace, bool skip_queues, size_t threads,
                                      tra_overlap_count *overlaps);

/* The span at `position` in nesting order. */
static inline const tra_span *tra_nested_span(const tra_trace *trace, size_t position)
{
    return &trace->spans.items[trace->order.items[position]];
}

/* For a track's spans in nesting order, of which some are dropped: how many of this one's ancestors
 * were kept. `kept_above` remembers that per depth. TRA_NONE when out of memory. */
static inline uint32_t tra_depth_among_kept(tra_indexes *kept_above, const tra_span *span,
                                            bool is_kept)
{
    if (!TRA_EXTEND(kept_above, (size_t)span->depth + 2))
        return TRA_NONE;
    kept_above->items[span->depth + 1] = kept_above->items[span->depth] + is_kept;
    return kept_above->items[span->depth];
}

#endif
