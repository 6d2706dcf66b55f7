/* The best few of many items, in time that is linear when they are few. It is inlined, so that the
 * functions passed in are too. A `top` of 0 means all. */
#ifndef TRA_TABLE_TOP_H
#define TRA_TABLE_TOP_H

#include "base/heap.h"
#include "base/sort.h"

static inline size_t tra_top_count(size_t count, int64_t top)
{
    return top > 0 && (size_t)top < count ? (size_t)top : count;
}

/* The first tra_top_count() of the indexes below `count`, in order; ties go to the lower index.
 * Free the result; NULL when out of memory. */
static TRA_ALWAYS_INLINE uint32_t *tra_top_indexes(size_t count, int64_t top, tra_before_fn before,
                                                   const void *context)
{
    /* Gathers items that beat the worst of the best so far, and sorts them when it has no room. */
    size_t kept = tra_top_count(count, top), room = 2 * kept < count ? 2 * kept : count, held = 0;
    uint32_t *best = calloc(room + 1, sizeof *best), worst = TRA_NONE;
    for (uint32_t item = 0; best && item < count; item++) {
        if (worst == TRA_NONE || before(context, item, worst))
            best[held++] = item;
        if (held < room && item + 1 < count)
            continue;
        if (!tra_sort_indexes(best, held, before, context)) {
            free(best);
            return NULL;
        }
        held = kept;
        worst = best[kept - 1];
    }
    return best;
}

typedef int64_t (*tra_score_fn)(const void *context, uint32_t item);

/* The lowest score among the `top` highest, or INT64_MIN if that is all of them: for a caller that
 * settles ties itself, or keeps the items in their order. False when out of memory. */
TRA_CHECKED static TRA_ALWAYS_INLINE bool
tra_top_cutoff(size_t count, int64_t top, tra_score_fn score, const void *context, int64_t *cutoff)
{
    *cutoff = INT64_MIN;
    if (tra_top_count(count, top) == count)
        return true;
    tra_heap highest = {0};
    bool is_ok = true;
    for (uint32_t item = 0; is_ok && item < count; item++) {
        int64_t value = score(context, item);
        if (highest.count == (size_t)top && value > highest.items[0].key)
            tra_heap_pop(&highest);
        is_ok = highest.count == (size_t)top || tra_heap_push(&highest, value, 0);
    }
    if (is_ok && highest.count)
        *cutoff = highest.items[0].key;
    free(highest.items);
    return is_ok;
}

#endif
