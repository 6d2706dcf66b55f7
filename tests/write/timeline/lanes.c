#include "write/timeline/lanes.h"
#include "fixtures.h"

static void free_lanes(void *lanes)
{
    tra_lanes_release(lanes);
    free(lanes);
}

static tra_lanes *split(const tra_trace *loaded, size_t track, uint32_t most_levels)
{
    tra_lanes *lanes = keep(calloc(1, sizeof *lanes), free_lanes);
    ck_assert(tra_lanes_split(lanes, loaded, &loaded->tracks.items[track], most_levels));
    return lanes;
}

/* "name:lane.depth " for each span of the first track. */
static const char *places(const tra_trace *trace, uint32_t most_levels)
{
    const tra_trace *loaded = load(input_of_trace(trace), NULL);
    const tra_lanes *lanes = split(loaded, 0, most_levels);
    const char *text = "";
    for (size_t i = 0; i < lanes->places.count; i++)
        text = printed("%s%s:%u.%u ", text, name_of(loaded, loaded->spans.items[i].name),
                       lanes->places.items[i].lane, lanes->places.items[i].depth);
    return text;
}

START_TEST(a_crossing_span_takes_its_children_along)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    add_span(trace, track, "root", 0, 100);
    add_span(trace, track, "a", 1, 10);
    add_span(trace, track, "b", 5, 15);
    add_span(trace, track, "c", 6, 8);
    add_span(trace, track, "d", 12, 20);
    add_span(trace, track, "next", 100, 110);
    ck_assert_str_eq(places(trace, TRA_NONE), "root:0.0 a:0.1 b:1.0 c:1.1 d:0.1 next:0.0 ");
}
END_TEST

START_TEST(a_queue_never_nests_and_reuses_the_first_free_lane)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_QUEUE, "stream");
    add_span(trace, track, "a", 0, 10);
    add_span(trace, track, "b", 1, 9);
    add_span(trace, track, "c", 2, 4);
    add_span(trace, track, "d", 9, 12);
    add_span(trace, track, "e", 10, 11);
    ck_assert_str_eq(places(trace, TRA_NONE), "a:0.0 b:1.0 c:2.0 d:1.0 e:0.0 ");
}
END_TEST

START_TEST(a_child_that_ends_late_moves_aside)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    trace->tracks.items[track].slack_ns = 1000;
    add_span(trace, track, "parent", 0, 9000);
    add_span(trace, track, "early", 0, 2000);
    add_span(trace, track, "late", 2000, 10000);
    ck_assert_str_eq(places(trace, TRA_NONE), "parent:0.0 early:0.1 late:1.0 ");
}
END_TEST

START_TEST(the_cap_continues_on_another_lane)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    for (int i = 0; i < 5; i++)
        add_span(trace, track, printed("%d", i), i, 20 - i);
    ck_assert_str_eq(places(trace, 2), "0:0.0 1:0.1 2:1.0 3:1.1 4:2.0 ");
    ck_assert_uint_eq(split(load(input_of_trace(trace), NULL), 0, 2)->too_deep, 2);
}
END_TEST

START_TEST(stated_depths_need_not_agree_with_the_times)
{
    tra_trace *trace = new_trace("t");
    int32_t track = add_track(trace, TRA_TRACK_STACK, "main");
    trace->tracks.items[track].order = TRA_PREORDER;
    add_span(trace, track, "a", 0, 10);
    add_span(trace, track, "after", 10, 20)->depth = 1;
    add_span(trace, track, "inside", 2, 3)->depth = 1;
    add_span(trace, track, "back", 1, 5);
    ck_assert_str_eq(places(trace, TRA_NONE), "a:0.0 after:0.0 inside:1.0 back:2.0 ");
}
END_TEST

static bool is_inside(const tra_span *inner, const tra_span *outer)
{
    return inner->start >= outer->start && inner->end <= outer->end;
}

/* Walks back along the lane: each span there is an ancestor, or is over. */
static bool is_well_placed(const tra_span *spans, const tra_lane_place *placed, size_t index)
{
    uint32_t above = placed[index].depth;
    for (size_t i = index; i-- > 0;) {
        if (placed[i].lane != placed[index].lane)
            continue;
        bool is_ancestor = placed[i].depth + 1 == above;
        if (is_ancestor ? !is_inside(&spans[index], &spans[i]) : spans[i].end > spans[index].start)
            return false;
        above -= is_ancestor;
        if (is_ancestor && spans[index].depth + above != spans[i].depth + placed[index].depth)
            return false;
    }
    return above == 0;
}

START_TEST(random_tracks_nest_strictly_on_the_fewest_lanes)
{
    const tra_trace *loaded = load(input_of_trace(random_trace((uint64_t)_i)), NULL);
    uint32_t cap = _i % 2 ? 3 : TRA_NONE;
    for (size_t track = 0; track < loaded->tracks.count; track++) {
        const tra_span *spans = loaded->spans.items + loaded->tracks.items[track].first;
        const tra_lanes *lanes = split(loaded, track, cap);
        const tra_lane_place *placed = lanes->places.items;
        bool ok = true;
        int64_t most_roots = 0;
        for (size_t i = 0; i < lanes->places.count; i++) {
            ok &= placed[i].depth < cap && is_well_placed(spans, placed, i);
            int64_t running = 1;
            for (size_t j = 0; !placed[i].depth && j < i; j++)
                running += !placed[j].depth && spans[j].end > spans[i].start;
            most_roots = tra_max(most_roots, running);
        }
        ck_assert(ok);
        ck_assert_int_eq(lanes->count, most_roots);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_crossing_span_takes_its_children_along);
    tcase_add_test(tests, a_queue_never_nests_and_reuses_the_first_free_lane);
    tcase_add_test(tests, a_child_that_ends_late_moves_aside);
    tcase_add_test(tests, the_cap_continues_on_another_lane);
    tcase_add_test(tests, stated_depths_need_not_agree_with_the_times);
    tcase_add_loop_test(tests, random_tracks_nest_strictly_on_the_fewest_lanes, 0, 60);
}
