#include "analyze/build/cost_store.h"

enum {
    /* A large store is mostly out of cache, so its memory is asked for this many names at once. */
    FETCHED_TOGETHER = 32,
    CACHE_LINE = 64,
    MOST_FETCHED_BYTES = 1024, /* of one name */
    FETCHED_AHEAD = 8,
};

typedef struct batch {
    void *items;
    size_t count;
    const tra_pool *pool;
} batch;

typedef size_t shard_fn(const batch *work, size_t item);
typedef bool apply_fn(const batch *work, tra_shard *shard, const uint32_t *items, size_t count);

void tra_cost_store_init(tra_cost_store *store)
{
    for (size_t i = 0; i < TRA_SHARDS; i++)
        store->shards[i] = (tra_shard){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void tra_cost_store_release(tra_cost_store *store)
{
    for (size_t i = 0; i < TRA_SHARDS; i++) {
        tra_shard *shard = &store->shards[i];
        pthread_mutex_destroy(&shard->lock);
        tra_pool_free(&shard->keys);
        TRA_VECTOR_FREE(&shard->entries);
        TRA_VECTOR_FREE(&shard->edges);
        tra_map_free(&shard->edge_index);
    }
}

/* Sorts the items by shard, and applies each shard's under its lock. */
static TRA_ALWAYS_INLINE bool apply_by_shard(tra_cost_store *store, const batch *work,
                                             tra_indexes *order, shard_fn shard_of, apply_fn apply)
{
    if (work->count == 0)
        return true;
    if (!TRA_RESERVE(order, work->count))
        return false;
    size_t counts[TRA_SHARDS] = {0}, starts[TRA_SHARDS];
    for (size_t i = 0; i < work->count; i++)
        counts[shard_of(work, i)]++;
    for (size_t i = 0, end = 0; i < TRA_SHARDS; i++)
        starts[i] = end += counts[i];
    for (size_t i = work->count; i-- > 0;)
        order->items[--starts[shard_of(work, i)]] = (uint32_t)i;

    bool ok = true;
    /* The first round passes over shards that another thread holds. */
    for (size_t turn = 0; ok && turn < (size_t)2 * TRA_SHARDS; turn++) {
        size_t i = turn % TRA_SHARDS;
        tra_shard *shard = &store->shards[i];
        if (counts[i] == 0 || (turn < TRA_SHARDS ? pthread_mutex_trylock(&shard->lock)
                                                 : pthread_mutex_lock(&shard->lock)))
            continue;
        ok = apply(work, shard, order->items + starts[i], counts[i]);
        pthread_mutex_unlock(&shard->lock);
        counts[i] = 0;
    }
    return ok;
}

static inline uint32_t hash_of(const batch *work, size_t item)
{
    const tra_query *queries = work->items;
    return work->pool->entries.items[queries[item].text - 1].hash;
}

/* The pool finds its slots by the hash's low bits. */
static inline size_t shard_of_text(const batch *work, size_t item)
{
    return hash_of(work, item) >> (32 - TRA_SHARD_BITS);
}

/* Each round needs the memory that the one before it asked for. Unless this is inlined, GCC sees no
 * effect in it and drops the call. */
static TRA_ALWAYS_INLINE void prefetch_names(const batch *work, const tra_shard *shard,
                                             const uint32_t *items, size_t count)
{
    const tra_pool *keys = &shard->keys;
    size_t mask = keys->slot_count - 1;
    uint32_t ids[FETCHED_TOGETHER];
    count = keys->slots ? (size_t)tra_min((int64_t)count, FETCHED_TOGETHER) : 0;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&keys->slots[hash_of(work, items[i]) & mask]);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        ids[found] = keys->slots[hash_of(work, items[i]) & mask];
        found += ids[found] != 0;
    }
    for (size_t i = 0; i < found; i++) {
        __builtin_prefetch(&keys->entries.items[ids[i] - 1]);
        __builtin_prefetch(&shard->entries.items[ids[i]].cost);
        __builtin_prefetch(&shard->entries.items[ids[i]].related);
    }
    for (size_t i = 0; i < found; i++) {
        const tra_pool_entry *entry = &keys->entries.items[ids[i] - 1];
        size_t size = (size_t)tra_min(entry->size, MOST_FETCHED_BYTES);
        for (size_t at = 0; at < size; at += CACHE_LINE)
            __builtin_prefetch(entry->data + at);
        __builtin_prefetch(entry->data + size);
    }
}

static inline bool resolve(const batch *work, tra_shard *shard, const uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i % FETCHED_TOGETHER == 0)
            prefetch_names(work, shard, items + i, count - i);
        tra_query *query = (tra_query *)work->items + items[i];
        uint32_t index = tra_pool_import(&shard->keys, work->pool, query->text);
        if (!index || index >= TRA_NONE / TRA_SHARDS ||
            !TRA_EXTEND(&shard->entries, (size_t)index + 1))
            return false;
        query->id = index * TRA_SHARDS + (uint32_t)shard_of_text(work, items[i]);
        memcpy(query->related, shard->entries.items[index].related, sizeof query->related);
    }
    return true;
}

bool tra_cost_store_resolve(tra_cost_store *store, const tra_pool *pool, tra_query *queries,
                            size_t count, tra_indexes *scratch)
{
    return apply_by_shard(store, &(batch){queries, count, pool}, scratch, shard_of_text, resolve);
}

static inline size_t shard_of_query(const batch *work, size_t item)
{
    return ((const tra_query *)work->items)[item].id % TRA_SHARDS;
}

static inline bool store_related(const batch *work, tra_shard *shard, const uint32_t *items,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tra_query *query = (const tra_query *)work->items + items[i];
        memcpy(shard->entries.items[query->id / TRA_SHARDS].related, query->related,
               sizeof query->related);
    }
    return true;
}

bool tra_cost_store_relate(tra_cost_store *store, tra_query *queries, size_t count,
                           tra_indexes *scratch)
{
    return apply_by_shard(store, &(batch){queries, count}, scratch, shard_of_query, store_related);
}

static inline size_t shard_of_charge(const batch *work, size_t item)
{
    return ((const tra_charge *)work->items)[item].id % TRA_SHARDS;
}

static TRA_ALWAYS_INLINE void prefetch_cost(const tra_shard *shard, uint32_t id)
{
    const tra_cost *cost = &shard->entries.items[id / TRA_SHARDS].cost;
    __builtin_prefetch(cost, 1);
    __builtin_prefetch(&cost->parent, 1);
}

static inline bool add_charges(const batch *work, tra_shard *shard, const uint32_t *items,
                               size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tra_charge *charge = (const tra_charge *)work->items + items[i];
        if (i + FETCHED_AHEAD < count)
            prefetch_cost(shard, ((const tra_charge *)work->items)[items[i + FETCHED_AHEAD]].id);
        tra_cost *sum = &shard->entries.items[charge->id / TRA_SHARDS].cost;
        sum->count += charge->cost.count;
        if (charge->cost.units && (!sum->units || charge->cost.first_unit < sum->first_unit))
            sum->first_unit = charge->cost.first_unit;
        sum->units += charge->cost.units;
        sum->unit_set += charge->cost.unit_set;
        tra_add_time(&sum->total, charge->cost.total);
        tra_add_time(&sum->self, charge->cost.self);
        tra_add_time(&sum->outer, charge->cost.outer);
        tra_add_time(&sum->part, charge->cost.part);
    }
    return true;
}

bool tra_cost_store_charge(tra_cost_store *store, tra_charge *charges, size_t count,
                           tra_indexes *scratch)
{
    return apply_by_shard(store, &(batch){charges, count}, scratch, shard_of_charge, add_charges);
}

static inline size_t shard_of_edge(const batch *work, size_t item)
{
    return ((const tra_inclusion *)work->items)[item].child % TRA_SHARDS;
}

/* Most names only ever have one parent, which their entry holds. */
static inline bool add_edges(const batch *work, tra_shard *shard, const uint32_t *items,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tra_inclusion *edge = (const tra_inclusion *)work->items + items[i];
        tra_cost *cost = &shard->entries.items[edge->child / TRA_SHARDS].cost;
        if (!cost->parent || cost->parent == edge->parent) {
            cost->parent = edge->parent;
            tra_add_time(&cost->part, edge->time);
            continue;
        }
        uint64_t key = tra_map_pair(edge->child, edge->parent);
        uint32_t index = tra_map_get(&shard->edge_index, key);
        if (index != TRA_NONE)
            tra_add_time(&shard->edges.items[index].time, edge->time);
        else if (!TRA_PUSH(&shard->edges, *edge) ||
                 !tra_map_put(&shard->edge_index, key, (uint32_t)shard->edges.count - 1))
            return false;
    }
    return true;
}

bool tra_cost_store_add_edges(tra_cost_store *store, tra_inclusion *edges, size_t count,
                              tra_indexes *scratch)
{
    return apply_by_shard(store, &(batch){edges, count}, scratch, shard_of_edge, add_edges);
}

uint32_t tra_cost_store_id_limit(const tra_cost_store *store)
{
    int64_t most = 1;
    for (size_t i = 0; i < TRA_SHARDS; i++)
        most = tra_max(most, (int64_t)store->shards[i].entries.count);
    return (uint32_t)most * TRA_SHARDS;
}
