/* The ends of a linked trace's edges, by span, for writers that put an arrow's ends beside their
 * spans. */
#ifndef TRA_WRITE_TIMELINE_ARROWS_H
#define TRA_WRITE_TIMELINE_ARROWS_H

#include "model/trace.h"

/* The ends are numbered heads first, then tails, each in the order of the edges. */
typedef struct tra_arrows {
    uint32_t *ends, *starts; /* NULL without edges */
} tra_arrows;

/* Fills a zeroed structure, to be released in any case. False when out of memory. */
TRA_CHECKED bool tra_arrows_init(tra_arrows *arrows, const tra_trace *trace);

typedef struct tra_arrow_end {
    const tra_edge *edge;
    int64_t id; /* the edge's, from 1 */
    bool is_tail;
} tra_arrow_end;

static inline size_t tra_arrows_count(const tra_arrows *arrows, size_t span)
{
    return arrows->starts ? arrows->starts[span + 1] - arrows->starts[span] : 0;
}

static inline tra_arrow_end tra_arrows_get(const tra_arrows *arrows, const tra_trace *trace,
                                           size_t span, size_t number)
{
    size_t end = arrows->ends[arrows->starts[span] + number], count = trace->edges.count;
    size_t edge = end < count ? end : end - count;
    return (tra_arrow_end){&trace->edges.items[edge], (int64_t)edge + 1, end >= count};
}

void tra_arrows_release(tra_arrows *arrows);

#endif
