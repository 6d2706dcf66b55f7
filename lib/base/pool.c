#include "base/pool.h"

#include "base/map.h"
#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_SLOTS = 64,
    FIRST_BLOCK_BYTES = 256,
    LARGEST_BLOCK_BYTES = 1 << 20,
    /* Past this many slots per string, a new table is cheaper than wiping the old one. */
    SPARSE_SLOTS = 64,
    /* The hash of an entry that is in no slot. */
    UNLISTED = 0,
    /* After this many new strings in a row, only one in LOOK_UP_EVERY is looked up. */
    LONG_STREAK = 4096,
    LOOK_UP_EVERY = 61,
};

typedef struct tra_pool_block {
    struct tra_pool_block *older;
    size_t capacity;
    char bytes[];
} block;

static uint32_t hash_of(tra_text text)
{
    uint32_t hash = (uint32_t)XXH3_64bits(text.data, text.size);
    return hash + (hash == UNLISTED);
}

/* The slot that holds `text`, or the empty one where it belongs. */
static inline uint32_t *slot_of(const tra_pool *pool, tra_text text, uint32_t hash)
{
    size_t mask = pool->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &pool->slots[at];
        if (*slot == 0)
            return slot;
        const tra_pool_entry *entry = &pool->entries.items[*slot - 1];
        if (entry->hash == hash &&
            tra_text_equals_inline(text, (tra_text){entry->data, entry->size}))
            return slot;
    }
}

static bool grow_slots(tra_pool *pool)
{
    size_t count = pool->slot_count ? pool->slot_count * 2 : FIRST_SLOTS;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    tra_favor_huge_pages(slots, count * sizeof *slots);
    for (size_t i = 0; i < pool->entries.count; i++) {
        if (pool->entries.items[i].hash == UNLISTED)
            continue;
        size_t at = pool->entries.items[i].hash & (count - 1);
        while (slots[at])
            at = (at + 1) & (count - 1);
        slots[at] = (uint32_t)i + 1;
    }
    free(pool->slots);
    pool->slots = slots;
    pool->slot_count = count;
    return true;
}

static const char *store(tra_pool *pool, tra_text text)
{
    if (!pool->blocks || pool->blocks->capacity - pool->block_used <= text.size) {
        size_t capacity = pool->blocks ? pool->blocks->capacity * 2 : FIRST_BLOCK_BYTES;
        if (capacity > LARGEST_BLOCK_BYTES)
            capacity = LARGEST_BLOCK_BYTES;
        if (capacity <= text.size)
            capacity = text.size + 1;
        block *fresh = malloc(sizeof *fresh + capacity);
        if (!fresh)
            return NULL;
        fresh->older = pool->blocks;
        fresh->capacity = capacity;
        pool->blocks = fresh;
        pool->block_used = 0;
    }
    char *copy = pool->blocks->bytes + pool->block_used;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    pool->block_used += text.size + 1;
    return copy;
}

static uint32_t fail(tra_pool *pool)
{
    pool->failed = true;
    return 0;
}

static uint32_t append(tra_pool *pool, tra_text text, uint32_t hash)
{
    if (text.size >= UINT32_MAX || pool->entries.count >= INT32_MAX)
        return fail(pool);
    const char *copy = store(pool, text);
    if (!copy || !TRA_PUSH(&pool->entries, (tra_pool_entry){copy, (uint32_t)text.size, hash}))
        return fail(pool);
    pool->bytes += text.size;
    pool->unlisted += hash == UNLISTED;
    return tra_pool_count(pool);
}

static __attribute__((noinline)) uint32_t add_new(tra_pool *pool, tra_text text, uint32_t hash)
{
    size_t listed = pool->entries.count - pool->unlisted;
    bool is_full = !pool->slots || listed * 2 >= pool->slot_count ||
                   tra_small_table_is_full(listed, pool->slot_count, sizeof *pool->slots);
    if (is_full && !grow_slots(pool))
        return fail(pool);
    uint32_t *slot = slot_of(pool, text, hash);
    return *slot = append(pool, text, hash);
}

static inline uint32_t add_hashed(tra_pool *pool, tra_text text, uint32_t hash)
{
    uint32_t id = pool->slots ? *slot_of(pool, text, hash) : 0;
    return id ? id : add_new(pool, text, hash);
}

uint32_t tra_pool_add(tra_pool *pool, tra_text text)
{
    return text.data ? add_hashed(pool, text, hash_of(text)) : 0;
}

uint32_t tra_pool_add_loosely(tra_pool *pool, tra_text text)
{
    if (++pool->streak > LONG_STREAK && pool->streak % LOOK_UP_EVERY)
        return append(pool, text, UNLISTED);
    uint32_t known = tra_pool_count(pool), id = tra_pool_add(pool, text);
    if (id <= known)
        pool->streak = 0;
    return id;
}

uint32_t tra_pool_import(tra_pool *pool, const tra_pool *from, uint32_t id)
{
    if (id == 0)
        return 0;
    const tra_pool_entry *entry = &from->entries.items[id - 1];
    tra_text text = {entry->data, entry->size};
    return entry->hash == UNLISTED ? append(pool, text, UNLISTED)
                                   : add_hashed(pool, text, entry->hash);
}

bool tra_pool_import_all(tra_pool *pool, const tra_pool *from)
{
    for (uint32_t id = 1; id <= tra_pool_count(from); id++)
        tra_pool_import(pool, from, id);
    return !pool->failed;
}

uint32_t tra_pool_find(const tra_pool *pool, tra_text text)
{
    return text.data && pool->slots ? *slot_of(pool, text, hash_of(text)) : 0;
}

static void free_blocks(block *newest)
{
    while (newest) {
        block *older = newest->older;
        free(newest);
        newest = older;
    }
}

void tra_pool_clear(tra_pool *pool)
{
    pool->as_patterns.count = 0;
    if (pool->slot_count > (pool->entries.count + FIRST_SLOTS) * SPARSE_SLOTS ||
        (pool->blocks && pool->blocks->capacity > LARGEST_BLOCK_BYTES)) {
        tra_pool_free(pool);
        return;
    }
    if (pool->entries.count > pool->unlisted)
        memset(pool->slots, 0, pool->slot_count * sizeof *pool->slots);
    if (pool->blocks) {
        free_blocks(pool->blocks->older);
        pool->blocks->older = NULL;
    }
    pool->block_used = 0;
    pool->entries.count = pool->unlisted = pool->streak = pool->bytes = 0;
    pool->failed = false;
}

void tra_pool_free(tra_pool *pool)
{
    free(pool->as_patterns.items);
    free_blocks(pool->blocks);
    free(pool->slots);
    free(pool->entries.items);
    *pool = (tra_pool){0};
}
