/* A hash map from 64-bit keys to 32-bit values, for sparse ids. A zeroed map is empty. */
#ifndef TRA_BASE_MAP_H
#define TRA_BASE_MAP_H

#include "base/common.h"

typedef struct tra_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
} tra_map_slot;

typedef struct tra_map {
    tra_map_slot *slots;
    size_t slot_count, count;
} tra_map;

/* Whether a small hash table is to grow. It is kept mostly empty, since there a collision costs
 * more than memory does. */
static inline bool tra_small_table_is_full(size_t count, size_t slot_count, size_t slot_bytes)
{
    return slot_count * slot_bytes <= 8192 && count * 8 >= slot_count;
}

/* The slot that holds `key`, or the empty one where it belongs. The map must have slots. */
static inline tra_map_slot *tra_map_slot_of(const tra_map *map, uint64_t key)
{
    size_t mask = map->slot_count - 1;
    tra_uint128 mixed = (tra_uint128)key * UINT64_C(0x9E3779B97F4A7C15);
    size_t at = (size_t)(((uint64_t)mixed >> 32) ^ (uint64_t)(mixed >> 64)) & mask;
    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

/* The value of `key`, or TRA_NONE. */
static inline uint32_t tra_map_get(const tra_map *map, uint64_t key)
{
    if (!map->slots)
        return TRA_NONE;
    const tra_map_slot *slot = tra_map_slot_of(map, key);
    return slot->used ? slot->value : TRA_NONE;
}

/* Adds or replaces. False when out of memory. */
TRA_CHECKED bool tra_map_put(tra_map *map, uint64_t key, uint32_t value);

static inline uint64_t tra_map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Leaves the map empty and usable. */
void tra_map_free(tra_map *map);

#endif
