/* Totals of the samples that fall in an interval, in logarithmic time however many they are. */
#ifndef TRA_ANALYZE_CORRELATE_RANGES_H
#define TRA_ANALYZE_CORRELATE_RANGES_H

#include "base/vector.h"

/* A launch of a kernel, or a sample. */
typedef struct tra_timed {
    int64_t start, end;
    union {
        double value;
        uint32_t kernel; /* its name; 0 if the filters hide it */
    };
} tra_timed;

typedef TRA_VECTOR(tra_timed) tra_timeds;

/* False if its times would not fit, leaving room to make a point 1 ns long. */
static inline bool tra_timed_shift(tra_timed *item, int64_t shift)
{
    return !__builtin_add_overflow(item->start, shift, &item->start) &&
           !__builtin_add_overflow(item->end, shift, &item->end) && item->start != INT64_MIN &&
           item->start != INT64_MAX;
}

/* Values weighted by time. A zeroed sum is empty. */
typedef struct tra_weighted_sum {
    tra_int128 weight;
    int64_t count;
    double sum; /* of value times weight */
    double min, max;
} tra_weighted_sum;

static inline void tra_weighted_add(tra_weighted_sum *into, tra_weighted_sum from)
{
    if (!into->weight) {
        *into = from;
    } else if (from.weight) {
        into->weight += from.weight;
        into->count += from.count;
        into->sum += from.sum;
        into->min = from.min < into->min ? from.min : into->min;
        into->max = from.max > into->max ? from.max : into->max;
    }
}

static inline tra_weighted_sum tra_weighted_of(double value, int64_t weight)
{
    return (tra_weighted_sum){weight, 1, value * (double)weight, value, value};
}

/* The samples that hold throughout one stretch of time, where samples overlap. */
typedef struct tra_layers {
    uint32_t count, begun; /* `begun` of them start with the stretch */
    double min, max;
} tra_layers;

typedef struct tra_ranges {
    const tra_timed *items; /* rising in both start and end */
    size_t count;
    size_t next;          /* the first that can still matter */
    tra_timeds stretches; /* what `items` are if samples overlap; a value is then their sum */
    TRA_VECTOR(tra_layers) layers;
    /* A tree of sums over blocks of items. Prefix sums would be simpler, but one huge value would
     * cost every later range its digits. */
    tra_weighted_sum *tree;
    size_t block_count;
    bool failed; /* out of memory */
} tra_ranges;

/* Orders by start, keeping the order of equals. False when out of memory. */
TRA_CHECKED bool tra_timeds_sort(tra_timeds *list);

/* Borrows samples that are sorted by start and have a length. */
tra_ranges tra_ranges_of(const tra_timeds *samples);

/* Adds what the samples share with an interval. Intervals must come in order of start. */
void tra_ranges_gather(tra_ranges *self, int64_t start, int64_t end, tra_weighted_sum *into);

void tra_ranges_free(tra_ranges *self);

#endif
