#include "model/window.h"

#include "base/sort.h"

bool tra_window_add(tra_window *window, int64_t start, int64_t end)
{
    return start >= end || TRA_PUSH(window, (tra_interval){start, end, 0});
}

static int compare_starts(const void *a, const void *b)
{
    return tra_compare_int(((const tra_interval *)a)->start, ((const tra_interval *)b)->start);
}

static uint64_t distance(int64_t from, int64_t to)
{
    return (uint64_t)to - (uint64_t)from;
}

void tra_window_settle(tra_window *window)
{
    for (size_t i = 1; i < window->count; i++) {
        if (window->items[i].start < window->items[i - 1].start) {
            qsort(window->items, window->count, sizeof *window->items, compare_starts);
            break;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < window->count; i++) {
        tra_interval next = window->items[i], *last = kept ? &window->items[kept - 1] : NULL;
        if (last && next.start <= last->end) {
            last->end = tra_max(last->end, next.end);
        } else {
            next.covered_before =
                last ? last->covered_before + distance(last->start, last->end) : 0;
            window->items[kept++] = next;
        }
    }
    window->count = kept;
}

size_t tra_window_seek(const tra_window *window, int64_t time)
{
    size_t at;
    TRA_SEARCH(at, 0, window->count, window->items[at].end <= time);
    return at;
}

bool tra_window_meets(const tra_window *window, int64_t start, int64_t end)
{
    size_t at = tra_window_seek(window, start);
    return at < window->count &&
           (window->items[at].start < end || window->items[at].start <= start);
}

static uint64_t covered_before(const tra_window *window, int64_t time)
{
    size_t at = tra_window_seek(window, time);
    const tra_interval *interval = &window->items[at < window->count ? at : at - 1];
    return interval->covered_before +
           distance(interval->start, tra_min(tra_max(time, interval->start), interval->end));
}

int64_t tra_window_share(const tra_window *window, int64_t start, int64_t end)
{
    return window->count ? (int64_t)(covered_before(window, end) - covered_before(window, start))
                         : 0;
}
