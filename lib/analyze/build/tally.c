#include "analyze/build/tally.h"

enum {
    /* Past this many slots per charge, a new map is cheaper than wiping the old one. */
    SPARSE_SLOTS = 64
};

uint32_t tra_tally_add(tra_tally *tally, uint32_t id)
{
    return TRA_PUSH(&tally->charges, (tra_charge){.id = id}) ? (uint32_t)tally->charges.count - 1
                                                             : TRA_NONE;
}

uint32_t tra_tally_find(tra_tally *tally, uint32_t id)
{
    uint32_t index = tra_map_get(&tally->by_id, id);
    if (index != TRA_NONE)
        return index;
    index = tra_tally_add(tally, id);
    return index != TRA_NONE && tra_map_put(&tally->by_id, id, index) ? index : TRA_NONE;
}

uint32_t tra_tally_find_key(tra_tally *tally, tra_text key)
{
    uint32_t text = tra_pool_add(&tally->keys, key);
    return text && TRA_EXTEND(&tally->charges, text) ? text - 1 : TRA_NONE;
}

bool tra_tally_resolve(tra_tally *tally, tra_ledger *ledger, tra_indexes *scratch)
{
    uint32_t count = tra_pool_count(&tally->keys);
    if (!TRA_RESERVE(&tally->queries, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        tally->queries.items[i] = (tra_query){.text = i + 1};
    if (!tra_ledger_resolve(ledger, &tally->keys, tally->queries.items, count, scratch))
        return false;
    for (uint32_t i = 0; i < count; i++)
        tally->charges.items[i].id = tally->queries.items[i].id;
    return true;
}

void tra_tally_clear(tra_tally *tally)
{
    tra_map *map = &tally->by_id;
    if (map->slot_count > (map->count + 1) * SPARSE_SLOTS)
        tra_map_free(map);
    else if (map->count)
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    map->count = tally->charges.count = tally->edges.count = 0;
    tra_pool_clear(&tally->keys);
}

void tra_tally_free(tra_tally *tally)
{
    free(tally->charges.items);
    free(tally->edges.items);
    free(tally->queries.items);
    tra_map_free(&tally->by_id);
    tra_pool_free(&tally->keys);
    *tally = (tra_tally){0};
}
