/* Each node's dominator is narrowed to what its predecessors' have in common, until none changes.
 */
#include "analyze/build/dominators.h"

/* As a rank, while the node's successors are being visited; as a dominator, until one is known. */
#define PENDING (TRA_NONE - 1)

uint32_t tra_dominators_add_node(tra_dominators *graph)
{
    graph->failed |= !TRA_PUSH(&graph->nodes, (tra_dominated){.dominator = PENDING});
    return graph->failed ? TRA_NONE : (uint32_t)graph->nodes.count - 1;
}

void tra_dominators_add_edge(tra_dominators *graph, uint32_t from, uint32_t to)
{
    tra_dominated *nodes = graph->nodes.items;
    graph->failed = graph->failed ||
                    !TRA_PUSH(&graph->edges, (tra_dominator_edge){from, to, nodes[from].first_out,
                                                                  nodes[to].first_in});
    if (!graph->failed)
        nodes[from].first_out = nodes[to].first_in = (uint32_t)graph->edges.count;
}

/* It uses up the nodes' lists of outgoing edges. */
static void visit_from(tra_dominators *graph, uint32_t way_in)
{
    tra_dominated *nodes = graph->nodes.items;
    uint32_t *stack = graph->stack.items;
    size_t depth = 0;
    nodes[way_in].is_way_in = true;
    nodes[way_in].dominator = TRA_NONE;
    nodes[way_in].rank = PENDING;
    for (stack[depth++] = way_in; depth;) {
        tra_dominated *node = &nodes[stack[depth - 1]];
        if (!node->first_out) {
            graph->postorder.items[graph->postorder.count++] = stack[--depth];
            node->rank = (uint32_t)graph->postorder.count;
            continue;
        }
        const tra_dominator_edge *edge = &graph->edges.items[node->first_out - 1];
        node->first_out = edge->next_out;
        if (!nodes[edge->to].rank) {
            nodes[edge->to].rank = PENDING;
            stack[depth++] = edge->to;
        }
    }
}

static uint32_t common_dominator(const tra_dominated *nodes, uint32_t a, uint32_t b)
{
    while (a != b && a != TRA_NONE && b != TRA_NONE) {
        if (nodes[a].rank < nodes[b].rank)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a == b ? a : TRA_NONE;
}

static bool narrow(tra_dominators *graph)
{
    tra_dominated *nodes = graph->nodes.items;
    bool has_changed = false;
    for (size_t i = graph->postorder.count; i-- > 0;) {
        tra_dominated *node = &nodes[graph->postorder.items[i]];
        if (node->is_way_in)
            continue;
        uint32_t common = PENDING;
        for (uint32_t at = node->first_in; at; at = graph->edges.items[at - 1].next_in) {
            uint32_t from = graph->edges.items[at - 1].from;
            if (nodes[from].dominator != PENDING)
                common = common == PENDING ? from : common_dominator(nodes, common, from);
        }
        has_changed |= common != node->dominator;
        node->dominator = common;
    }
    return has_changed;
}

bool tra_dominators_find(tra_dominators *graph)
{
    size_t count = graph->nodes.count;
    if (graph->failed || !TRA_RESERVE(&graph->postorder, count) ||
        !TRA_RESERVE(&graph->stack, count))
        return false;
    tra_dominated *nodes = graph->nodes.items;
    for (uint32_t i = 0; i < count; i++)
        if (!nodes[i].rank)
            visit_from(graph, i);
    while (narrow(graph))
        continue;
    for (size_t i = 0; i < count; i++) {
        const tra_dominated *node = &nodes[graph->postorder.items[i]];
        if (node->dominator != TRA_NONE)
            tra_add_time(&nodes[node->dominator].weight, node->weight);
    }
    return true;
}

void tra_dominators_clear(tra_dominators *graph)
{
    graph->nodes.count = graph->edges.count = graph->postorder.count = 0;
}

void tra_dominators_release(tra_dominators *graph)
{
    free(graph->nodes.items);
    free(graph->edges.items);
    free(graph->postorder.items);
    free(graph->stack.items);
}
