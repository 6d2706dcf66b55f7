/* A set of byte strings, numbered from 1 in order of arrival; 0 is absent text. It interns names,
 * and maps any fixed key to a dense index. A zeroed pool is empty. */
#ifndef TRA_BASE_POOL_H
#define TRA_BASE_POOL_H

#include "base/vector.h"

typedef struct tra_pool_entry {
    const char *data;
    uint32_t size, hash;
} tra_pool_entry;

typedef struct tra_pool {
    TRA_VECTOR(tra_pool_entry) entries; /* entry id - 1 */
    uint32_t *slots;
    size_t slot_count;
    struct tra_pool_block *blocks;
    size_t block_used;
    size_t bytes;            /* of all its strings */
    size_t unlisted, streak; /* see tra_pool_add_loosely() */
    tra_indexes as_patterns; /* see tra_glob_prepare() */
    bool failed;             /* out of memory at some point; such a call gave 0 */
} tra_pool;

/* Copies `text` in unless it is there, and returns its id. Absent text gives 0. */
uint32_t tra_pool_add(tra_pool *pool, tra_text text);

/* For present text that needs no single id. While what is added so keeps proving new, most of it is
 * stored without a look-up, which spares a cache miss; such a copy cannot be found again. */
uint32_t tra_pool_add_loosely(tra_pool *pool, tra_text text);

/* tra_pool_add() for a string of another pool, without hashing it again. */
uint32_t tra_pool_import(tra_pool *pool, const tra_pool *from, uint32_t id);

/* The same for all its strings, in order. False if `pool` has run out of memory. */
bool tra_pool_import_all(tra_pool *pool, const tra_pool *from);

/* The id of `text`, or 0. */
uint32_t tra_pool_find(const tra_pool *pool, tra_text text);

/* NUL-terminated but not aligned, and in place until the pool is cleared. */
static inline tra_text tra_pool_text(const tra_pool *pool, uint32_t id)
{
    if (id == 0)
        return TRA_NO_TEXT;
    const tra_pool_entry *entry = &pool->entries.items[id - 1];
    return (tra_text){entry->data, entry->size};
}

/* The highest id. */
static inline uint32_t tra_pool_count(const tra_pool *pool)
{
    return (uint32_t)pool->entries.count;
}

/* The bytes of an object, as a key. It must have no padding. */
#define TRA_KEY(object) ((tra_text){(const char *)&(object), sizeof(object)})

/* Empties the pool, keeping a modest amount of memory for reuse. */
void tra_pool_clear(tra_pool *pool);

void tra_pool_free(tra_pool *pool);

/* tra_pool_import() with a memo, for ids that recur. Empty `memo` when `from` changes. */
static inline uint32_t tra_pool_import_memo(tra_pool *pool, const tra_pool *from, uint32_t id,
                                            tra_indexes *memo)
{
    if (id == 0)
        return 0;
    if (!TRA_EXTEND(memo, (size_t)id + 1)) {
        pool->failed = true;
        return 0;
    }
    if (!memo->items[id])
        memo->items[id] = tra_pool_import(pool, from, id);
    return memo->items[id];
}

#endif
