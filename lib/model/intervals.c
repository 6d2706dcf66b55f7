#include "model/intervals.h"

#include "base/sort.h"

uint32_t tra_lane_picker_take(tra_lane_picker *picker, int64_t start, int64_t end)
{
    if (!tra_lane_picker_advance(picker, start))
        return TRA_NONE;
    uint32_t lane = (uint32_t)picker->ends.count;
    /* Out of order, a start may go back to before an idle lane's last end. */
    if (picker->idle.count && picker->ends.items[picker->idle.items[0].value] <= start)
        lane = tra_heap_pop(&picker->idle).value;
    else if (!TRA_PUSH(&picker->ends, end))
        return TRA_NONE;
    picker->ends.items[lane] = end;
    return tra_heap_push(&picker->busy, end, lane) ? lane : TRA_NONE;
}

void tra_lane_picker_clear(tra_lane_picker *picker)
{
    picker->ends.count = picker->busy.count = picker->idle.count = 0;
}

void tra_lane_picker_release(tra_lane_picker *picker)
{
    TRA_VECTOR_FREE(&picker->ends);
    TRA_VECTOR_FREE(&picker->busy);
    TRA_VECTOR_FREE(&picker->idle);
}

static inline bool is_earlier(uint32_t line, int64_t time, uint32_t other_line, int64_t other_time)
{
    return line != other_line ? line < other_line : time < other_time;
}

static inline bool point_before(const void *context, uint32_t a, uint32_t b)
{
    const tra_point *items = context;
    return is_earlier(items[a].line, items[a].time, items[b].line, items[b].time);
}

bool tra_points_sort(tra_points *points)
{
    uint32_t in_order = 1;
    while (in_order < points->count && !point_before(points->items, in_order, in_order - 1))
        in_order++;
    if (in_order >= points->count)
        return true;
    tra_points sorted = {0};
    uint32_t *order = tra_indexes_up_to(points->count);
    bool is_ok = order && tra_sort_indexes(order, points->count, point_before, points->items) &&
                 TRA_RESERVE(&sorted, points->count);
    if (is_ok) {
        for (; sorted.count < points->count; sorted.count++)
            sorted.items[sorted.count] = points->items[order[sorted.count]];
        free(points->items);
        *points = sorted;
    }
    free(order);
    return is_ok;
}

static inline size_t seek(const tra_points *points, size_t at, uint32_t line, int64_t time)
{
    TRA_SEARCH_NEAR(at, points->count,
                    is_earlier(points->items[at].line, points->items[at].time, line, time));
    return at;
}

size_t tra_points_seek(const tra_points *points, size_t near, uint32_t line, int64_t time)
{
    return seek(points, near, line, time);
}

typedef struct candidate {
    int64_t start, end;
    uint32_t line, index;
} candidate;

typedef struct candidates {
    TRA_VECTOR(candidate) list;
    uint32_t *order; /* by line and start, outer ones first */
} candidates;

static inline bool candidate_before(const void *context, uint32_t left, uint32_t right)
{
    const candidate *a = (const candidate *)context + left, *b = (const candidate *)context + right;
    if (a->line == b->line && a->start == b->start)
        return a->end > b->end;
    return is_earlier(a->line, a->start, b->line, b->start);
}

static bool is_open_at(const candidate *range, const tra_point *point)
{
    return range->line == point->line && range->start <= point->time && point->time < range->end;
}

/* Sorts the ranges, and gives room for a result per point. Often few ranges are open at any point,
 * so `only_open` spares sorting the rest. */
static uint32_t *prepare(candidates *found, const tra_points *points, tra_range_list ranges,
                         bool only_open)
{
    size_t at = 0;
    for (uint32_t i = 0; points->count && i < ranges.count; i++) {
        tra_placed_range range = ranges.get(ranges.context, i);
        if (range.line == TRA_NONE)
            continue;
        candidate each = {range.start, range.end, range.line, i};
        at = only_open ? seek(points, at, range.line, range.start) : 0;
        if (only_open && (at == points->count || !is_open_at(&each, &points->items[at])))
            continue;
        if (!TRA_PUSH(&found->list, each))
            return NULL;
    }
    found->order = tra_indexes_up_to(found->list.count);
    return found->order && tra_sort_indexes(found->order, found->list.count, candidate_before,
                                            found->list.items)
               ? calloc(points->count + 1, sizeof(uint32_t))
               : NULL;
}

uint32_t *tra_points_find_innermost(const tra_points *points, tra_range_list ranges)
{
    candidates found = {0};
    uint32_t *results = prepare(&found, points, ranges, true), *order = found.order;
    const candidate *all = found.list.items;
    /* The ranges that have begun form a stack, kept in the part of `order` that has been read. One
     * that ends beneath a range that crosses it stays there until it comes to the top. */
    size_t begun = 0, depth = 0;
    for (size_t i = 0; results && i < points->count; i++) {
        const tra_point *point = &points->items[i];
        while (
            begun < found.list.count &&
            !is_earlier(point->line, point->time, all[order[begun]].line, all[order[begun]].start))
            order[depth++] = order[begun++];
        while (depth && !is_open_at(&all[order[depth - 1]], point))
            depth--;
        results[i] = depth ? all[order[depth - 1]].index : TRA_NONE;
    }
    free(found.list.items);
    free(order);
    return results;
}

uint32_t *tra_points_find_next(const tra_points *points, tra_range_list ranges)
{
    candidates found = {0};
    uint32_t *results = prepare(&found, points, ranges, false), *order = found.order;
    const candidate *all = found.list.items;
    for (size_t i = 0, next = 0; results && i < points->count; i++) {
        const tra_point *point = &points->items[i];
        while (next < found.list.count &&
               is_earlier(all[order[next]].line, all[order[next]].start, point->line, point->time))
            next++;
        results[i] = next < found.list.count && all[order[next]].line == point->line
                         ? all[order[next]].index
                         : TRA_NONE;
    }
    free(found.list.items);
    free(order);
    return results;
}
