#include "analyze/build/unit_costs.h"

enum {
    /* Past this many slots per charge, a new map is cheaper than wiping the old one. */
    SPARSE_SLOTS = 64
};

uint32_t tra_unit_costs_add(tra_unit_costs *costs, uint32_t id)
{
    return TRA_PUSH(&costs->charges, (tra_charge){.id = id}) ? (uint32_t)costs->charges.count - 1
                                                             : TRA_NONE;
}

uint32_t tra_unit_costs_find(tra_unit_costs *costs, uint32_t id)
{
    uint32_t index = tra_map_get(&costs->by_id, id);
    if (index != TRA_NONE)
        return index;
    index = tra_unit_costs_add(costs, id);
    return index != TRA_NONE && tra_map_put(&costs->by_id, id, index) ? index : TRA_NONE;
}

uint32_t tra_unit_costs_find_key(tra_unit_costs *costs, tra_text key)
{
    uint32_t text = tra_pool_add(&costs->keys, key);
    return text && TRA_EXTEND(&costs->charges, text) ? text - 1 : TRA_NONE;
}

bool tra_unit_costs_resolve(tra_unit_costs *costs, tra_cost_store *store, tra_indexes *scratch)
{
    uint32_t count = tra_pool_count(&costs->keys);
    if (!TRA_RESERVE(&costs->queries, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        costs->queries.items[i] = (tra_query){.text = i + 1};
    if (!tra_cost_store_resolve(store, &costs->keys, costs->queries.items, count, scratch))
        return false;
    for (uint32_t i = 0; i < count; i++)
        costs->charges.items[i].id = costs->queries.items[i].id;
    return true;
}

void tra_unit_costs_clear(tra_unit_costs *costs)
{
    tra_map *map = &costs->by_id;
    if (map->slot_count > (map->count + 1) * SPARSE_SLOTS)
        tra_map_free(map);
    else if (map->count)
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    map->count = costs->charges.count = costs->edges.count = 0;
    tra_pool_clear(&costs->keys);
}

void tra_unit_costs_release(tra_unit_costs *costs)
{
    free(costs->charges.items);
    free(costs->edges.items);
    free(costs->queries.items);
    tra_map_free(&costs->by_id);
    tra_pool_free(&costs->keys);
    *costs = (tra_unit_costs){0};
}
