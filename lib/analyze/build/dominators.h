/* Which nodes of a directed graph can be reached only through which. Zero it to start; it is
 * reused.
 *
 * The ways in are node 0, and then each node that none of the ways before it reaches.
 */
#ifndef TRA_ANALYZE_BUILD_DOMINATORS_H
#define TRA_ANALYZE_BUILD_DOMINATORS_H

#include "base/vector.h"

typedef struct tra_dominated {
    uint64_t weight;    /* the caller's; afterwards, with that of every node that it dominates */
    uint32_t dominator; /* the nearest node on every way to it, or TRA_NONE */
    uint32_t first_out, first_in; /* edges plus 1, or 0 */
    uint32_t rank;                /* in postorder, from 1 */
    bool is_way_in;
} tra_dominated;

typedef struct tra_dominator_edge {
    uint32_t from, to, next_out, next_in;
} tra_dominator_edge;

typedef struct tra_dominators {
    TRA_VECTOR(tra_dominated) nodes;
    TRA_VECTOR(tra_dominator_edge) edges;
    tra_indexes postorder, stack;
    bool failed;
} tra_dominators;

/* TRA_NONE when out of memory. */
uint32_t tra_dominators_add_node(tra_dominators *graph);
void tra_dominators_add_edge(tra_dominators *graph, uint32_t from, uint32_t to);

/* False if memory ran out at any point. */
TRA_CHECKED bool tra_dominators_find(tra_dominators *graph);

void tra_dominators_clear(tra_dominators *graph);
void tra_dominators_release(tra_dominators *graph);

#endif
