/* The interval tools, against plain counting on random intervals. */
#include "model/intervals.h"
#include "support/random.h"
#include "support/support.h"

enum {
    RANGES = 30,
    TIMES = 120,
    LINES = 2
};

/* In order of start. */
static void make_ranges(uint64_t seed, tra_placed_range *ranges)
{
    for (int64_t i = 0, start = 0; i < RANGES; i++, start += (int64_t)random_below(&seed, 4))
        ranges[i] = (tra_placed_range){start, start + (int64_t)random_below(&seed, 9),
                                       (uint32_t)random_below(&seed, LINES)};
}

static int open_at(const tra_placed_range *ranges, int64_t time)
{
    int open = 0;
    for (int i = 0; i < RANGES; i++)
        open += ranges[i].start <= time && time < ranges[i].end;
    return open;
}

static int64_t length_of(tra_range range)
{
    return tra_max(range.end - range.start, 0);
}

START_TEST(a_sweep_splits_time_into_covered_and_not)
{
    tra_placed_range ranges[RANGES];
    make_ranges((uint64_t)_i, ranges);
    tra_sweep sweep = TRA_NEW_SWEEP;
    int64_t added = 0, gaps = 0, overlaps = 0, busy = 0, total = 0;
    for (uint32_t i = 0; i < RANGES; i++) {
        tra_sweep_step step = tra_sweep_add(&sweep, ranges[i].start, ranges[i].end, i);
        added += length_of(step.added);
        gaps += length_of(step.gap);
        overlaps += length_of(step.overlap);
    }
    for (int64_t time = 0; time < TIMES; time++) {
        busy += open_at(ranges, time) > 0;
        total += open_at(ranges, time);
    }
    ck_assert_int_eq(added, busy);
    ck_assert_int_eq(overlaps, total - busy);
    ck_assert_int_eq(gaps, sweep.covered_until - busy);
}
END_TEST

START_TEST(lanes_are_as_many_as_run_at_once)
{
    tra_placed_range ranges[RANGES];
    make_ranges((uint64_t)_i, ranges);
    tra_lane_picker picker = {0};
    int64_t ends[RANGES] = {0}, most = 0;
    for (int i = 0; i < RANGES; i++) {
        uint32_t lane = tra_lane_picker_take(&picker, ranges[i].start, ++ranges[i].end);
        ck_assert_int_le(ends[lane], ranges[i].start);
        ends[lane] = ranges[i].end;
    }
    for (int64_t time = 0; time < TIMES; time++)
        most = tra_max(most, open_at(ranges, time));
    ck_assert_int_eq((int64_t)picker.ends.count, most);
    tra_lane_picker_release(&picker);
}
END_TEST

static tra_placed_range get_range(const void *ranges, uint32_t index)
{
    return ((const tra_placed_range *)ranges)[index];
}

START_TEST(points_find_the_innermost_and_the_next)
{
    tra_placed_range ranges[RANGES];
    make_ranges((uint64_t)_i, ranges);
    tra_points points = {0};
    for (uint32_t i = TIMES * LINES; i-- > 0;)
        ck_assert(TRA_PUSH(&points, (tra_point){i / LINES, i % LINES, 0}));
    ck_assert(tra_points_sort(&points));
    tra_range_list list = {RANGES, get_range, ranges};
    const uint32_t *innermost = keep(tra_points_find_innermost(&points, list), free);
    const uint32_t *next = keep(tra_points_find_next(&points, list), free);
    keep(points.items, free);
    tra_nest_sweep sweep;
    ck_assert(tra_nest_sweep_init(&sweep, list));
    for (size_t at = 0; at < points.count;) {
        int64_t until = TIMES;
        uint32_t found =
            tra_nest_sweep_at(&sweep, points.items[at].line, points.items[at].time, &until);
        ck_assert_int_gt(until, points.items[at].time);
        for (int64_t time = points.items[at].time; time < until; time++)
            ck_assert_uint_eq(innermost[at++], found);
    }
    tra_nest_sweep_release(&sweep);
    for (size_t at = 0; at < points.count; at++) {
        tra_point point = points.items[at];
        uint32_t inner = TRA_NONE, later = TRA_NONE;
        for (uint32_t i = 0; i < RANGES; i++) {
            tra_placed_range each = ranges[i];
            if (each.line != point.line)
                continue;
            if (each.start <= point.time && point.time < each.end &&
                (inner == TRA_NONE || each.start > ranges[inner].start ||
                 each.end <= ranges[inner].end))
                inner = i;
            if (each.start >= point.time &&
                (later == TRA_NONE ||
                 (each.start == ranges[later].start && each.end > ranges[later].end)))
                later = i;
        }
        ck_assert_uint_eq(innermost[at], inner);
        ck_assert_uint_eq(next[at], later);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sweep_splits_time_into_covered_and_not, 1, 21);
    tcase_add_loop_test(tests, lanes_are_as_many_as_run_at_once, 1, 21);
    tcase_add_loop_test(tests, points_find_the_innermost_and_the_next, 1, 21);
}
