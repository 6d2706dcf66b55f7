#include "analyze/correlate/launch_index.h"

#include "base/sort.h"

static inline bool starts_first(const void *context, uint32_t a, uint32_t b)
{
    const tra_timed *first = (const tra_timed *)context + a,
                    *second = (const tra_timed *)context + b;
    return first->kernel != second->kernel ? first->kernel < second->kernel
                                           : first->start < second->start;
}

static inline bool ends_first(const void *context, uint32_t a, uint32_t b)
{
    const tra_timed *first = (const tra_timed *)context + a,
                    *second = (const tra_timed *)context + b;
    return first->kernel != second->kernel ? first->kernel < second->kernel
                                           : first->end < second->end;
}

static bool list_times(tra_launch_times *list, const tra_timed *launches, tra_indexes *order,
                       bool of_ends)
{
    list->times = calloc(order->count + 1, sizeof *list->times);
    list->sums = calloc(order->count + 1, sizeof *list->sums);
    if (!list->times || !list->sums ||
        !tra_sort_indexes(order->items, order->count, of_ends ? ends_first : starts_first,
                          launches))
        return false;
    for (size_t i = 0; i < order->count; i++) {
        const tra_timed *launch = &launches[order->items[i]];
        list->times[i] = of_ends ? launch->end : launch->start;
        list->sums[i + 1] = list->sums[i] + list->times[i];
    }
    return true;
}

bool tra_launch_index_init(tra_launch_index *index, const tra_timeds *launches)
{
    *index = (tra_launch_index){0};
    tra_indexes order = {0};
    bool is_ok = launches->count < TRA_NONE;
    for (uint32_t i = 0; is_ok && i < launches->count; i++)
        is_ok = launches->items[i].start == launches->items[i].end || TRA_PUSH(&order, i);
    is_ok = is_ok && list_times(&index->starts, launches->items, &order, false) &&
            list_times(&index->ends, launches->items, &order, true);
    for (uint32_t first = 0, end = 0; is_ok && first < order.count; first = end) {
        uint32_t name = launches->items[order.items[first]].kernel;
        while (end < order.count && launches->items[order.items[end]].kernel == name)
            end++;
        is_ok = TRA_PUSH(&index->kernels, (tra_indexed_kernel){name, first, end});
    }
    free(order.items);
    return is_ok;
}

/* A kernel's times that are before some time. */
typedef struct earlier_times {
    int64_t count;
    tra_int128 age; /* how long before, in all */
} earlier_times;

static earlier_times find_earlier(const tra_launch_times *list, const tra_indexed_kernel *kernel,
                                  int64_t time)
{
    size_t at;
    TRA_SEARCH(at, kernel->first, kernel->end, list->times[at] < time);
    int64_t count = (int64_t)(at - kernel->first);
    return (earlier_times){count,
                           (tra_int128)count * time - (list->sums[at] - list->sums[kernel->first])};
}

tra_weighted_sum tra_launch_index_weigh(const tra_launch_index *index, size_t kernel,
                                        const tra_timed *sample)
{
    const tra_indexed_kernel *own = &index->kernels.items[kernel];
    earlier_times begun = find_earlier(&index->starts, own, sample->end);
    earlier_times over = find_earlier(&index->ends, own, sample->start + 1);
    if (begun.count == over.count)
        return (tra_weighted_sum){0};
    /* The time run up to any instant is the age of the starts less the age of the ends. */
    tra_int128 by_end = begun.age - find_earlier(&index->ends, own, sample->end).age;
    tra_int128 by_start =
        find_earlier(&index->starts, own, sample->start).age - (over.age - over.count);
    return (tra_weighted_sum){by_end - by_start, begun.count - over.count,
                              sample->value * (double)(by_end - by_start), sample->value,
                              sample->value};
}

void tra_launch_index_release(tra_launch_index *index)
{
    free(index->kernels.items);
    free(index->starts.times);
    free(index->starts.sums);
    free(index->ends.times);
    free(index->ends.sums);
}
