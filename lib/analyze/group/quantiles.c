#include "analyze/group/quantiles.h"

enum {
    /* Each doubling of the value is split into 2^FINE_BITS buckets. */
    FINE_BITS = 7,
    BUCKETS = (64 - FINE_BITS) << FINE_BITS,
};

static size_t bucket_of(int64_t value)
{
    int bits = 64 - __builtin_clzll((uint64_t)value | 1);
    size_t shift = bits > FINE_BITS + 1 ? (size_t)(bits - FINE_BITS - 1) : 0;
    return (shift << FINE_BITS) + (size_t)(value >> shift);
}

static int64_t middle_of(size_t bucket)
{
    size_t shift = bucket >> FINE_BITS > 1 ? (bucket >> FINE_BITS) - 1 : 0;
    uint64_t least = (uint64_t)(bucket - (shift << FINE_BITS)) << shift;
    return (int64_t)(least + (UINT64_C(1) << shift) / 2);
}

static bool make_histogram(tra_quantiles *quantiles)
{
    if (!quantiles->histogram)
        quantiles->histogram = calloc(BUCKETS, sizeof *quantiles->histogram);
    if (!quantiles->histogram)
        return false;
    for (size_t i = 0; i < quantiles->values.count; i++)
        quantiles->histogram[bucket_of(quantiles->values.items[i])]++;
    TRA_VECTOR_FREE(&quantiles->values);
    return true;
}

bool tra_quantiles_add(tra_quantiles *quantiles, int64_t value)
{
    if (!quantiles->histogram && quantiles->values.count < TRA_EXACT_VALUES)
        return TRA_PUSH(&quantiles->values, value);
    if (!quantiles->histogram && !make_histogram(quantiles))
        return false;
    quantiles->histogram[bucket_of(value)]++;
    return true;
}

bool tra_quantiles_merge(tra_quantiles *into, const tra_quantiles *from)
{
    for (size_t i = 0; i < from->values.count; i++)
        if (!tra_quantiles_add(into, from->values.items[i]))
            return false;
    if (from->histogram && !make_histogram(into))
        return false;
    for (size_t i = 0; from->histogram && i < BUCKETS; i++)
        into->histogram[i] += from->histogram[i];
    return true;
}

static int compare_values(const void *a, const void *b)
{
    return tra_compare_int(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t tra_quantiles_get(tra_quantiles *quantiles, int64_t count, int percent)
{
    int64_t rank = (int64_t)(((tra_int128)count * percent + 99) / 100);
    if (quantiles->histogram) {
        size_t bucket = 0;
        while ((rank -= quantiles->histogram[bucket]) > 0)
            bucket++;
        return middle_of(bucket);
    }
    if (!quantiles->is_sorted)
        qsort(quantiles->values.items, quantiles->values.count, sizeof(int64_t), compare_values);
    quantiles->is_sorted = true;
    return quantiles->values.items[rank - 1];
}

void tra_quantiles_release(tra_quantiles *quantiles)
{
    free(quantiles->values.items);
    free(quantiles->histogram);
}
