/* Groups of anything, told apart by a tuple of key values, each with a few exact sums.
 *
 *     enum { LENGTH, BYTES, SUM_COUNT };
 *     tra_groups groups;
 *     tra_groups_init(&groups, 1, SUM_COUNT);
 *     for (each copy) {
 *         uint32_t key = tra_groups_text(&groups, direction);
 *         tra_sum *sums = tra_groups_sums_of(&groups, &key);
 *         if (sums)
 *             tra_sum_add(&sums[LENGTH], length);
 *     }
 *     for (uint32_t group = 0; group < groups.count; group++) {
 *         tra_groups_put_keys(&groups, group, table);
 *         tra_table_put_sum(table, tra_groups_sums(&groups, group)[LENGTH].total);
 *     }
 *
 * Groups are numbered in order of arrival. Sums are integers, so sets of groups that were filled
 * apart merge exactly in any order. Running out of memory is remembered: see tra_groups_failed().
 */
#ifndef TRA_ANALYZE_GROUP_GROUPS_H
#define TRA_ANALYZE_GROUP_GROUPS_H

#include "base/map.h"
#include "table/table.h"

enum {
    TRA_MOST_KEYS = 32
};

/* Of some integers. A zeroed sum has none, and then no meaningful `min` or `max`. */
typedef struct tra_sum {
    tra_int128 total;
    uint64_t count;
    int64_t min, max;
} tra_sum;

static inline void tra_sum_add(tra_sum *sum, int64_t value)
{
    if (TRA_UNLIKELY(sum->count++ == 0))
        sum->min = sum->max = value;
    sum->min = tra_min(sum->min, value);
    sum->max = tra_max(sum->max, value);
    sum->total += value;
}

void tra_sum_merge(tra_sum *into, const tra_sum *from);

/* The ids of a group's values; then, if groups have parents, its parent's number or TRA_NONE. */
typedef uint32_t tra_tuple[TRA_MOST_KEYS + 1];

typedef struct tra_groups {
    uint32_t count;
    size_t key_count, sum_count;
    size_t width;    /* of a tuple */
    tra_pool values; /* text as it is, and integers as their bytes; id 0 is null */
    tra_indexes tuples;
    TRA_VECTOR(tra_sum) sums;
    /* The width decides which of these finds a tuple's group. */
    tra_indexes by_value; /* the number plus 1 */
    tra_map by_pair;
    tra_pool by_tuple;
    bool failed;
} tra_groups;

/* There may be up to TRA_MOST_KEYS keys. */
void tra_groups_init(tra_groups *groups, size_t key_count, size_t sum_count);

/* The same for groups that each divide a parent: an earlier group, as in a tree, or one of another
 * set. */
void tra_groups_init_with_parents(tra_groups *groups, size_t key_count, size_t sum_count);

/* These three give the id of a key's value. Absent text and TRA_NULL_INT are null. */

static inline uint32_t tra_groups_text(tra_groups *groups, tra_text text)
{
    return tra_pool_add(&groups->values, text);
}

static inline uint32_t tra_groups_pooled(tra_groups *groups, const tra_pool *pool, uint32_t id)
{
    return tra_pool_import(&groups->values, pool, id);
}

static inline uint32_t tra_groups_int(tra_groups *groups, int64_t value)
{
    return value == TRA_NULL_INT ? 0 : tra_pool_add(&groups->values, TRA_KEY(value));
}

/* The value of an id that tra_groups_int() gave. */
int64_t tra_groups_int_of(const tra_groups *groups, uint32_t id);

/* The slow path of tra_groups_find(), and only for that. */
uint32_t tra_groups_find_or_add(tra_groups *groups, const uint32_t *tuple);

/* The number of the tuple's group, which is added if need be; TRA_NONE when out of memory. */
static TRA_ALWAYS_INLINE uint32_t tra_groups_find(tra_groups *groups, const uint32_t *tuple)
{
    /* The size shows GCC that a caller's single id is not read as a pair. */
    bool is_pair = groups->width == 2 && __builtin_object_size(tuple, 0) > sizeof *tuple;
    uint32_t known = tuple[0] < groups->by_value.count ? groups->by_value.items[tuple[0]] - 1
                     : is_pair ? tra_map_get(&groups->by_pair, tra_map_pair(tuple[0], tuple[1]))
                               : TRA_NONE;
    return TRA_LIKELY(known != TRA_NONE) ? known : tra_groups_find_or_add(groups, tuple);
}

/* These two pointers last until a group is added. */

static inline const uint32_t *tra_groups_tuple(const tra_groups *groups, uint32_t group)
{
    return &groups->tuples.items[group * groups->width];
}

static inline tra_sum *tra_groups_sums(const tra_groups *groups, uint32_t group)
{
    return &groups->sums.items[group * groups->sum_count];
}

/* The sums of the tuple's group, which is added if need be; NULL when out of memory. */
static inline tra_sum *tra_groups_sums_of(tra_groups *groups, const uint32_t *tuple)
{
    uint32_t group = tra_groups_find(groups, tuple);
    return group == TRA_NONE ? NULL : tra_groups_sums(groups, group);
}

static inline uint32_t tra_groups_parent(const tra_groups *groups, uint32_t group)
{
    return groups->width > groups->key_count ? tra_groups_tuple(groups, group)[groups->key_count]
                                             : TRA_NONE;
}

/* Puts the group's keys in the table's next cells, each as text or an integer as its column is. */
void tra_groups_put_keys(const tra_groups *groups, uint32_t group, tra_table *table);

/* Adds the groups of `from`, and gives the number in `into` of each, to be freed; or NULL when out
 * of memory. `parents` is the same for the set that the parents are in; NULL if that is `from`. */
TRA_CHECKED uint32_t *tra_groups_merge(tra_groups *into, const tra_groups *from,
                                       const uint32_t *parents);

static inline bool tra_groups_failed(const tra_groups *groups)
{
    return groups->failed || groups->values.failed;
}

/* Accepts zeroed groups too. */
void tra_groups_release(tra_groups *groups);

#endif
