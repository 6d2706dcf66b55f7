/* Tools for intervals of time, each of which holds its start but not its end. The union of
 * intervals that come in any order is model/window.h. */
#ifndef TRA_MODEL_INTERVALS_H
#define TRA_MODEL_INTERVALS_H

#include "base/heap.h"

/* Empty if start >= end. */
typedef struct tra_range {
    int64_t start, end;
} tra_range;

/* The extent of nothing: what any interval widens. */
#define TRA_EMPTY_EXTENT ((tra_range){INT64_MAX, INT64_MIN})

/* Whether anything has widened the extent, even an instant. */
static inline bool tra_extent_is_known(tra_range extent)
{
    return extent.start <= extent.end;
}

static inline void tra_range_widen(tra_range *extent, int64_t start, int64_t end)
{
    extent->start = tra_min(extent->start, start);
    extent->end = tra_max(extent->end, end);
}

/* Union and gaps, for intervals in order of start. */
typedef struct tra_sweep {
    int64_t covered_until;
    uint32_t latest; /* the last item to end then, or TRA_NONE before any */
} tra_sweep;

#define TRA_NEW_SWEEP ((tra_sweep){INT64_MIN, TRA_NONE})

/* What one interval makes of those before it. */
typedef struct tra_sweep_step {
    tra_range gap;     /* before it, when nothing ran; empty for the first */
    tra_range overlap; /* its part that was covered already */
    tra_range added;   /* the rest of it */
    uint32_t previous; /* the item before the gap, or under the overlap */
} tra_sweep_step;

static inline tra_sweep_step tra_sweep_add(tra_sweep *sweep, int64_t start, int64_t end,
                                           uint32_t item)
{
    int64_t until = sweep->covered_until;
    tra_sweep_step step = {{sweep->latest == TRA_NONE ? start : until, start},
                           {start, tra_min(end, until)},
                           {tra_max(start, until), end},
                           sweep->latest};
    if (end >= until)
        *sweep = (tra_sweep){end, item};
    return step;
}

/* Stretches in which the same intervals run, for intervals in order of start. Zero it to start.
 *
 *     for (each interval, and then for a start of INT64_MAX) {
 *         for (tra_range stretch; tra_running_next(&running, start, &stretch);) {
 *             ...running.by_end holds what ran...
 *             for (uint32_t item; (item = tra_running_take_ended(&running)) != TRA_NONE;)
 *         }
 *         tra_running_add(&running, start, end, item);
 *     }
 */
typedef struct tra_running {
    tra_heap by_end;
    int64_t now;
} tra_running;

/* Moves on to the next end, but not past `limit`. False if nothing runs before that. */
static inline bool tra_running_next(tra_running *running, int64_t limit, tra_range *stretch)
{
    if (!running->by_end.count || running->now >= limit)
        return false;
    *stretch = (tra_range){running->now, tra_min(running->by_end.items[0].key, limit)};
    running->now = stretch->end;
    return true;
}

/* An item that has ended by now, or TRA_NONE. */
static inline uint32_t tra_running_take_ended(tra_running *running)
{
    return running->by_end.count && running->by_end.items[0].key <= running->now
               ? tra_heap_pop(&running->by_end).value
               : TRA_NONE;
}

/* False when out of memory. */
TRA_CHECKED static inline bool tra_running_add(tra_running *running, int64_t start, int64_t end,
                                               uint32_t item)
{
    running->now = start;
    return tra_heap_push(&running->by_end, end, item);
}

/* Lanes and concurrency. Each interval takes the lowest lane that is free, which for intervals in
 * order of start makes the fewest lanes. Zero it to start. */
typedef struct tra_lane_picker {
    TRA_VECTOR(int64_t) ends; /* per lane */
    tra_heap busy;            /* lanes by their ends: its count is how many are running */
    tra_heap idle;
} tra_lane_picker;

/* Frees the lanes that have ended by this time. False when out of memory. */
TRA_CHECKED static inline bool tra_lane_picker_advance(tra_lane_picker *picker, int64_t time)
{
    while (picker->busy.count && picker->busy.items[0].key <= time)
        if (!tra_heap_push(&picker->idle, 0, tra_heap_pop(&picker->busy).value))
            return false;
    return true;
}

/* Gives the lane, which is new if it is the highest so far; TRA_NONE when out of memory. */
uint32_t tra_lane_picker_take(tra_lane_picker *picker, int64_t start, int64_t end);

void tra_lane_picker_clear(tra_lane_picker *picker);
void tra_lane_picker_release(tra_lane_picker *picker);

/* What was running at each of many times. A line is whatever keeps intervals apart, such as a track
 * or a thread. */
typedef struct tra_point {
    int64_t time;
    uint32_t line;
    uint32_t owner; /* the caller's own */
} tra_point;

typedef TRA_VECTOR(tra_point) tra_points;

/* Orders by line, then by time. False when out of memory. */
TRA_CHECKED bool tra_points_sort(tra_points *points);

/* The first of the sorted points that is not before this one; `count` if there is none. It is
 * quick if `near` is the answer to a like question, and right for any up to `count`. */
size_t tra_points_seek(const tra_points *points, size_t near, uint32_t line, int64_t time);

/* An interval on a line; one on the line TRA_NONE is passed over. */
typedef struct tra_placed_range {
    int64_t start, end;
    uint32_t line;
} tra_placed_range;

typedef struct tra_range_list {
    size_t count;
    tra_placed_range (*get)(const void *context, uint32_t index);
    const void *context;
} tra_range_list;

/* For each of the sorted points, the innermost range open on its line, or TRA_NONE. Ranges may
 * cross: the innermost is the last to start, then the first to end, then the last given. Free the
 * result; NULL when out of memory. */
uint32_t *tra_points_find_innermost(const tra_points *points, tra_range_list ranges);

/* The same for the first range to start at or after each point; of several, the longest. */
uint32_t *tra_points_find_next(const tra_points *points, tra_range_list ranges);

/* The search for the innermost, at times that are not known beforehand. */
typedef struct tra_nest_sweep {
    TRA_VECTOR(struct tra_swept_range) ranges;
    /* By line and start, outer ones first. Those that have begun form a stack, kept in the part
     * that has been read. */
    uint32_t *order;
    size_t begun, depth;
} tra_nest_sweep;

/* False when out of memory; release the sweep either way. */
TRA_CHECKED bool tra_nest_sweep_init(tra_nest_sweep *sweep, tra_range_list ranges);

/* The innermost range open then, or TRA_NONE. Ask in order of line and time. It lowers `until`, if
 * need be, to a later time before which the answer stays the same. */
uint32_t tra_nest_sweep_at(tra_nest_sweep *sweep, uint32_t line, int64_t time, int64_t *until);

void tra_nest_sweep_release(tra_nest_sweep *sweep);

#endif
