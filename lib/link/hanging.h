/* Call stacks that continue along edges: the span at the head of an edge hangs, with all that it
 * holds, beneath the stack at its tail. So a kernel comes beneath its launch, and a worker's region
 * beneath its fork. */
#ifndef TRA_LINK_HANGING_H
#define TRA_LINK_HANGING_H

#include "model/options.h"
#include "model/trace.h"

#define TRA_EDGE_BIT(kind) (1U << (kind))

/* The kinds of edge along which the options have stacks continue, a bit each. */
static inline uint32_t tra_hanging_kinds(const tra_options *options)
{
    return options->gpu_stacks ? TRA_EDGE_BIT(TRA_EDGE_LAUNCH) : 0;
}

typedef struct tra_caller {
    uint32_t span; /* the one above it in its stack, or TRA_NONE */
    bool is_tail;  /* of an edge, rather than its parent on its own track */
} tra_caller;

/* The caller of each span of a loaded trace. Of several edges to one span the first counts. An edge
 * is passed over if it would close a circle, or if its tail lies `most_depth` or more deep. Free
 * the result; NULL when out of memory. */
tra_caller *tra_find_callers(const tra_trace *trace, uint32_t kinds, uint32_t most_depth);

#endif
