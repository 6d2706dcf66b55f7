#include "base/map.h"

#include "base/vector.h"

enum {
    FIRST_SLOTS = 16
};

static bool grow(tra_map *map)
{
    tra_map grown = {.slot_count = map->slots ? map->slot_count * 2 : FIRST_SLOTS,
                     .count = map->count};
    grown.slots = calloc(grown.slot_count, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    tra_favor_huge_pages(grown.slots, grown.slot_count * sizeof *grown.slots);
    for (size_t i = 0; map->slots && i < map->slot_count; i++)
        if (map->slots[i].used)
            *tra_map_slot_of(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

bool tra_map_put(tra_map *map, uint64_t key, uint32_t value)
{
    bool is_full = map->count * 3 >= map->slot_count * 2 ||
                   tra_small_table_is_full(map->count, map->slot_count, sizeof *map->slots);
    if (is_full && !grow(map))
        return false;
    tra_map_slot *slot = tra_map_slot_of(map, key);
    map->count += !slot->used;
    *slot = (tra_map_slot){key, value, true};
    return true;
}

void tra_map_free(tra_map *map)
{
    free(map->slots);
    *map = (tra_map){0};
}
