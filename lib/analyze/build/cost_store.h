/* What each name has cost across a build.
 *
 * All threads share one store, so that each name is stored once however many there are. It is cut
 * into shards, and a thread brings a whole unit's names at a time, taking each lock once.
 */
#ifndef TRA_ANALYZE_BUILD_COST_STORE_H
#define TRA_ANALYZE_BUILD_COST_STORE_H

#include "base/map.h"
#include "base/pool.h"

#include <pthread.h>

enum {
    TRA_SHARD_BITS = 4,
    TRA_SHARDS = 1 << TRA_SHARD_BITS,
};

/* The parent of what nothing encloses. No name has this id. */
#define TRA_TOP_LEVEL 1U

/* The times stick at UINT64_MAX, which tables report as an overflow. */
typedef struct tra_cost {
    uint64_t count, total, self, outer;
    uint64_t part; /* of a function, code generation; otherwise the time under `parent` */
    uint32_t units;
    uint32_t unit_set;   /* a sum of their hashes: equal for names that the same units pay for */
    uint32_t first_unit; /* the lowest of them */
    uint32_t parent;     /* the first that it was seen under, or 0; the rest are edges */
} tra_cost;

typedef struct tra_cost_entry {
    tra_cost cost;
    uint32_t related[2]; /* ids of what the name stands for in other stores; 0 until known */
} tra_cost_entry;

/* The time that `child` took directly under `parent`. */
typedef struct tra_inclusion {
    uint32_t child, parent;
    uint64_t time;
} tra_inclusion;

typedef struct tra_shard {
    pthread_mutex_t lock;
    tra_pool keys;
    TRA_VECTOR(tra_cost_entry) entries; /* by id in `keys` */
    TRA_VECTOR(tra_inclusion) edges;
    tra_map edge_index;
} tra_shard;

typedef struct tra_cost_store {
    tra_shard shards[TRA_SHARDS];
} tra_cost_store;

/* A name of one unit, on its way to being known by its id. */
typedef struct tra_query {
    uint32_t text; /* in the unit's pool */
    uint32_t id, related[2];
} tra_query;

/* What one name cost in one unit. */
typedef struct tra_charge {
    uint32_t id;
    uint32_t open; /* how many of its spans enclose the walk's position */
    tra_cost cost;
} tra_charge;

void tra_cost_store_init(tra_cost_store *store);
void tra_cost_store_release(tra_cost_store *store);

/* These four may be called from many threads. `scratch` is the caller's, for reuse. False when out
 * of memory. */

/* Sets each query's id and related, adding the names that are new. */
TRA_CHECKED bool tra_cost_store_resolve(tra_cost_store *store, const tra_pool *pool,
                                        tra_query *queries, size_t count, tra_indexes *scratch);
/* Stores each query's related. */
TRA_CHECKED bool tra_cost_store_relate(tra_cost_store *store, tra_query *queries, size_t count,
                                       tra_indexes *scratch);
TRA_CHECKED bool tra_cost_store_charge(tra_cost_store *store, tra_charge *charges, size_t count,
                                       tra_indexes *scratch);
TRA_CHECKED bool tra_cost_store_add_edges(tra_cost_store *store, tra_inclusion *edges, size_t count,
                                          tra_indexes *scratch);

/* The rest is for when the threads are done. Ids depend on the threads' timing, so no result may.
 */

/* A bound on the ids, not all of which are in use. */
uint32_t tra_cost_store_id_limit(const tra_cost_store *store);

/* NULL for an id that is not in use. */
static inline const tra_cost *tra_cost_store_cost(const tra_cost_store *store, uint32_t id)
{
    const tra_shard *shard = &store->shards[id % TRA_SHARDS];
    size_t index = id / TRA_SHARDS;
    return index && index < shard->entries.count ? &shard->entries.items[index].cost : NULL;
}

/* The id must be in use. */
static inline tra_text tra_cost_store_key(const tra_cost_store *store, uint32_t id)
{
    const tra_pool_entry *entry =
        &store->shards[id % TRA_SHARDS].keys.entries.items[id / TRA_SHARDS - 1];
    return (tra_text){entry->data, entry->size};
}

#endif
