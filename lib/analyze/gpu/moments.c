#include "analyze/gpu/moments.h"

#include "base/sort.h"

static inline bool is_earlier(uint32_t thread, int64_t time, uint32_t other_thread,
                              int64_t other_time)
{
    return thread != other_thread ? thread < other_thread : time < other_time;
}

static inline bool moment_before(const void *context, uint32_t a, uint32_t b)
{
    const tra_moment *items = context;
    return is_earlier(items[a].thread, items[a].time, items[b].thread, items[b].time);
}

bool tra_moments_sort(tra_moments *moments)
{
    uint32_t *order = tra_indexes_up_to(moments->count);
    tra_moments sorted = {0};
    bool is_ok = order && tra_sort_indexes(order, moments->count, moment_before, moments->items) &&
                 TRA_RESERVE(&sorted, moments->count);
    if (is_ok) {
        for (; sorted.count < moments->count; sorted.count++)
            sorted.items[sorted.count] = moments->items[order[sorted.count]];
        free(moments->items);
        *moments = sorted;
    }
    free(order);
    return is_ok;
}

size_t tra_moments_seek(const tra_moments *moments, uint32_t thread, int64_t time)
{
    size_t low = 0, high = moments->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (is_earlier(moments->items[middle].thread, moments->items[middle].time, thread, time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool span_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_host_span *spans = context, *a = &spans[left], *b = &spans[right];
    if (a->thread == b->thread && a->start == b->start)
        return a->end > b->end;
    return is_earlier(a->thread, a->start, b->thread, b->start);
}

static bool is_open_at(const tra_host_span *span, const tra_moment *moment)
{
    return span->thread == moment->thread && span->start <= moment->time &&
           moment->time < span->end;
}

/* The spans that are open at some moment, outer ones first. Often they are few. */
static bool order_open_spans(const tra_moments *moments, const tra_host_spans *spans,
                             tra_indexes *order)
{
    for (uint32_t i = 0; i < spans->count; i++) {
        const tra_host_span *span = &spans->items[i];
        size_t at = tra_moments_seek(moments, span->thread, span->start);
        if (at < moments->count && is_open_at(span, &moments->items[at]) && !TRA_PUSH(order, i))
            return false;
    }
    return tra_sort_indexes(order->items, order->count, span_before, spans->items);
}

uint32_t *tra_moments_innermost(const tra_moments *moments, const tra_host_spans *spans)
{
    tra_indexes order = {0};
    uint32_t *names =
        order_open_spans(moments, spans, &order) ? calloc(moments->count + 1, sizeof *names) : NULL;
    /* The spans that have begun form a stack, kept in the part of `order` that has been read. One
     * that ends beneath a span that crosses it stays there until it comes to the top. */
    size_t begun = 0, depth = 0;
    for (size_t i = 0; names && i < moments->count; i++) {
        const tra_moment *moment = &moments->items[i];
        for (; begun < order.count; begun++) {
            const tra_host_span *span = &spans->items[order.items[begun]];
            if (is_earlier(moment->thread, moment->time, span->thread, span->start))
                break;
            order.items[depth++] = order.items[begun];
        }
        while (depth && !is_open_at(&spans->items[order.items[depth - 1]], moment))
            depth--;
        names[i] = depth ? spans->items[order.items[depth - 1]].name : 0;
    }
    free(order.items);
    return names;
}
