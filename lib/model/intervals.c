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

typedef struct tra_swept_range {
    int64_t start, end;
    uint32_t line, index;
} candidate;

static inline bool candidate_before(const void *context, uint32_t left, uint32_t right)
{
    const candidate *a = (const candidate *)context + left, *b = (const candidate *)context + right;
    if (a->line == b->line && a->start == b->start)
        return a->end > b->end;
    return is_earlier(a->line, a->start, b->line, b->start);
}

static bool is_open_at(const candidate *range, uint32_t line, int64_t time)
{
    return range->line == line && range->start <= time && time < range->end;
}

/* Often few ranges are open at any of the points that will be asked about, so giving those as
 * `open_at` spares sorting the rest. */
static bool sort_ranges(tra_nest_sweep *sweep, tra_range_list ranges, const tra_points *open_at)
{
    *sweep = (tra_nest_sweep){0};
    size_t at = 0;
    for (uint32_t i = 0; (!open_at || open_at->count) && i < ranges.count; i++) {
        tra_placed_range range = ranges.get(ranges.context, i);
        if (range.line == TRA_NONE)
            continue;
        candidate each = {range.start, range.end, range.line, i};
        at = open_at ? seek(open_at, at, range.line, range.start) : 0;
        if (open_at && (at == open_at->count ||
                        !is_open_at(&each, open_at->items[at].line, open_at->items[at].time)))
            continue;
        if (!TRA_PUSH(&sweep->ranges, each))
            return false;
    }
    sweep->order = tra_indexes_up_to(sweep->ranges.count);
    return sweep->order && tra_sort_indexes(sweep->order, sweep->ranges.count, candidate_before,
                                            sweep->ranges.items);
}

bool tra_nest_sweep_init(tra_nest_sweep *sweep, tra_range_list ranges)
{
    return sort_ranges(sweep, ranges, NULL);
}

/* A range that ends beneath one that crosses it stays on the stack until it comes to the top. */
static inline const candidate *innermost_at(tra_nest_sweep *sweep, uint32_t line, int64_t time)
{
    const candidate *all = sweep->ranges.items;
    uint32_t *order = sweep->order;
    while (sweep->begun < sweep->ranges.count &&
           !is_earlier(line, time, all[order[sweep->begun]].line, all[order[sweep->begun]].start))
        order[sweep->depth++] = order[sweep->begun++];
    while (sweep->depth && !is_open_at(&all[order[sweep->depth - 1]], line, time))
        sweep->depth--;
    return sweep->depth ? &all[order[sweep->depth - 1]] : NULL;
}

uint32_t tra_nest_sweep_at(tra_nest_sweep *sweep, uint32_t line, int64_t time, int64_t *until)
{
    const candidate *open = innermost_at(sweep, line, time);
    const candidate *next = sweep->begun < sweep->ranges.count
                                ? &sweep->ranges.items[sweep->order[sweep->begun]]
                                : NULL;
    if (next && next->line == line)
        *until = tra_min(*until, next->start);
    if (open)
        *until = tra_min(*until, open->end);
    return open ? open->index : TRA_NONE;
}

void tra_nest_sweep_release(tra_nest_sweep *sweep)
{
    free(sweep->ranges.items);
    free(sweep->order);
}

uint32_t *tra_points_find_innermost(const tra_points *points, tra_range_list ranges)
{
    tra_nest_sweep sweep;
    uint32_t *results =
        sort_ranges(&sweep, ranges, points) ? calloc(points->count + 1, sizeof *results) : NULL;
    for (size_t i = 0; results && i < points->count; i++) {
        const candidate *open = innermost_at(&sweep, points->items[i].line, points->items[i].time);
        results[i] = open ? open->index : TRA_NONE;
    }
    tra_nest_sweep_release(&sweep);
    return results;
}

uint32_t *tra_points_find_next(const tra_points *points, tra_range_list ranges)
{
    tra_nest_sweep sorted;
    uint32_t *results = sort_ranges(&sorted, ranges, points->count ? NULL : points)
                            ? calloc(points->count + 1, sizeof *results)
                            : NULL;
    const candidate *all = sorted.ranges.items;
    const uint32_t *order = sorted.order;
    for (size_t i = 0, next = 0; results && i < points->count; i++) {
        const tra_point *point = &points->items[i];
        while (next < sorted.ranges.count &&
               is_earlier(all[order[next]].line, all[order[next]].start, point->line, point->time))
            next++;
        results[i] = next < sorted.ranges.count && all[order[next]].line == point->line
                         ? all[order[next]].index
                         : TRA_NONE;
    }
    tra_nest_sweep_release(&sorted);
    return results;
}
