/* Matching endpoints into edges.
 *
 * Endpoints that share a kind, scope, key and id are taken in order of time. Each that receives
 * gets an edge from the latest before it that sends, so a chain stays a chain and one start may
 * have many ends. Those before any start go to the first, as two clocks can disagree. Those marked
 * `is_in_order` pair off instead, the n-th start with the n-th end.
 */
#ifndef TRA_LINK_ENDPOINTS_H
#define TRA_LINK_ENDPOINTS_H

#include "model/trace.h"

/* Where edges go. `add` is false when out of memory. */
typedef struct tra_edge_sink {
    bool (*add)(void *context, const tra_edge *edge);
    void *context;
} tra_edge_sink;

tra_edge_sink tra_edge_sink_into(tra_edges *edges);

/* An edge with an end that was not kept is dropped. */
TRA_CHECKED static inline tra_error *tra_edge_sink_add(tra_edge_sink sink, tra_edge edge)
{
    return edge.from == TRA_NONE || edge.to == TRA_NONE || sink.add(sink.context, &edge)
               ? NULL
               : tra_error_memory();
}

/* Leaves in the trace the endpoints that found no other. */
TRA_CHECKED tra_error *tra_match_endpoints(tra_trace *trace, tra_edge_sink sink);

/* For a whole part: finds the span at each endpoint, and matches what it can into the part's edges.
 * A flow from the host to GPU work is a launch, and becomes a link instead. Endpoints at which
 * there is no span are dropped, and added to `unmatched`. */
TRA_CHECKED tra_error *tra_resolve_endpoints(tra_trace *part, int64_t *unmatched);

#endif
