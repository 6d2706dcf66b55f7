/* Sorting and searching by index. All is inlined, so that the functions passed in are too. */
#ifndef TRA_BASE_SORT_H
#define TRA_BASE_SORT_H

#include "base/common.h"

#include <stdlib.h>

/* Whether item `a` belongs strictly before item `b`. */
typedef bool (*tra_before_fn)(const void *context, uint32_t a, uint32_t b);

/* Merges the sorted runs [0, middle) and [middle, count); `spare` holds the second one. */
static TRA_ALWAYS_INLINE void tra_sort_merge(uint32_t *items, size_t middle, size_t count,
                                             uint32_t *spare, tra_before_fn before,
                                             const void *context)
{
    /* Only the items that come before the end of the first run have to move. */
    size_t right = 1;
    while (middle + right < count && before(context, items[middle + right], items[middle - 1]))
        right++;
    memcpy(spare, items + middle, right * sizeof *items);
    for (size_t left = middle; right;) {
        if (left && before(context, spare[right - 1], items[left - 1])) {
            items[left + right - 1] = items[left - 1];
            left--;
        } else {
            items[left + right - 1] = spare[right - 1];
            right--;
        }
    }
}

/* A stable sort that takes linear time on input that is nearly in order. False when out of memory;
 * the items are then in some other order. */
TRA_CHECKED static TRA_ALWAYS_INLINE bool
tra_sort_indexes(uint32_t *items, size_t count, tra_before_fn before, const void *context)
{
    enum {
        RUN = 8
    };
    for (size_t i = 1; i < count; i++) {
        uint32_t item = items[i];
        size_t at = i;
        for (; at % RUN && before(context, item, items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
    uint32_t *spare = NULL;
    for (size_t width = RUN; width < count; width *= 2) {
        for (size_t first = 0; first + width < count; first += 2 * width) {
            if (!before(context, items[first + width], items[first + width - 1]))
                continue;
            if (!spare)
                spare = malloc((count / 2 + 1) * sizeof *spare);
            if (!spare)
                return false;
            size_t size = count - first < 2 * width ? count - first : 2 * width;
            tra_sort_merge(items + first, width, size, spare, before, context);
        }
    }
    free(spare);
    return true;
}

/* The indexes 0 to count - 1, to be freed; NULL when out of memory. */
static inline uint32_t *tra_indexes_up_to(size_t count)
{
    uint32_t *items = calloc(count + 1, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = (uint32_t)i;
    return items;
}

/* The bucket of an item. */
typedef uint32_t (*tra_bucket_fn)(const void *context, uint32_t item);

/* The two passes of a counting sort, over the items from `first` up to `end`. Between them, each
 * bucket's count is to be replaced by its first place in `order`. */
static TRA_ALWAYS_INLINE void tra_count_buckets(uint32_t *counts, size_t first, size_t end,
                                                tra_bucket_fn bucket_of, const void *context)
{
    for (size_t i = first; i < end; i++)
        counts[bucket_of(context, (uint32_t)i)]++;
}

static TRA_ALWAYS_INLINE void tra_fill_buckets(uint32_t *order, uint32_t *places, size_t first,
                                               size_t end, tra_bucket_fn bucket_of,
                                               const void *context)
{
    for (size_t i = first; i < end; i++)
        order[places[bucket_of(context, (uint32_t)i)]++] = (uint32_t)i;
}

/* A stable counting sort: fills `order` with the indexes 0 to count - 1, by bucket. `starts` has
 * room for buckets + 1 values; bucket b is then order[starts[b]] up to order[starts[b + 1]]. */
static TRA_ALWAYS_INLINE void tra_sort_into_buckets(uint32_t *order, size_t count, uint32_t *starts,
                                                    size_t buckets, tra_bucket_fn bucket_of,
                                                    const void *context)
{
    memset(starts, 0, (buckets + 1) * sizeof *starts);
    uint32_t *next = starts + 1; /* filling a bucket moves this on to where the next one starts */
    tra_count_buckets(next, 0, count, bucket_of, context);
    for (uint32_t bucket = 0, first = 0; bucket < buckets; bucket++) {
        uint32_t size = next[bucket];
        next[bucket] = first;
        first += size;
    }
    tra_fill_buckets(order, next, 0, count, bucket_of, context);
}

/* Binary search: sets the size_t variable `at` to the first index in [low, high) for which the
 * expression `is_before`, which uses `at`, is false; or to `high`. Those for which it is true must
 * come first. */
#define TRA_SEARCH(at, low, high, is_before)                                                       \
    do {                                                                                           \
        size_t low_ = (low), high_ = (high);                                                       \
        while (low_ < high_) {                                                                     \
            (at) = low_ + (high_ - low_) / 2;                                                      \
            if (is_before)                                                                         \
                low_ = (at) + 1;                                                                   \
            else                                                                                   \
                high_ = (at);                                                                      \
        }                                                                                          \
        (at) = low_;                                                                               \
    } while (0)

/* The same over [0, count), in few steps if the answer is at or just after the value that `at` has
 * on entry: for questions that mostly come in order. */
#define TRA_SEARCH_NEAR(at, count, is_before)                                                      \
    do {                                                                                           \
        size_t from_ = (at), to_ = (count), near_ = from_ + 4 < to_ ? from_ + 4 : to_;             \
        if (from_ && ((at) = from_ - 1, !(is_before))) {                                           \
            to_ = from_ - 1;                                                                       \
            from_ = to_ > 4 && ((at) = to_ - 4, (is_before)) ? to_ - 3 : 0;                        \
        } else {                                                                                   \
            for ((at) = from_; (at) < near_ && (is_before);)                                       \
                (at)++;                                                                            \
            if ((at) < near_)                                                                      \
                break;                                                                             \
            from_ = near_;                                                                         \
        }                                                                                          \
        TRA_SEARCH(at, from_, to_, is_before);                                                     \
    } while (0)

#endif
