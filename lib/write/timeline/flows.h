/* The arrows from each launch to the work that shares its link.
 *
 * A link's launch is its earliest span that is not GPU work. An arrow is known by the span that it
 * points at, so a launch of several kernels has one arrow to each.
 */
#ifndef TRA_WRITE_TIMELINE_FLOWS_H
#define TRA_WRITE_TIMELINE_FLOWS_H

#include "model/trace.h"

typedef struct tra_flow_node {
    uint32_t next; /* of a launch, its first target; of a target, the next; or TRA_NONE */
    bool is_target;
} tra_flow_node;

typedef TRA_VECTOR(tra_flow_node) tra_flows;

/* Fills a zeroed vector, to be freed in any case. No two files of the trace may use one link. False
 * when out of memory. */
TRA_CHECKED bool tra_flows_find(tra_flows *flows, const tra_trace *trace);

static inline bool tra_flows_is_target(const tra_flows *flows, size_t span)
{
    return span < flows->count && flows->items[span].is_target;
}

/* The first span that this one launched, or TRA_NONE. */
static inline uint32_t tra_flows_first(const tra_flows *flows, size_t launch)
{
    return launch < flows->count && !flows->items[launch].is_target ? flows->items[launch].next
                                                                    : TRA_NONE;
}

static inline uint32_t tra_flows_next(const tra_flows *flows, uint32_t target)
{
    return flows->items[target].next;
}

#endif
