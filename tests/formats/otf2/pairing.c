/* The pairing rule alone. events.c takes its table of cases through real archives. */
#include "reference.h"

#include "base/error.h"
#include "support/random.h"
#include "support/support.h"

enum {
    ROUNDS = 2000,
    MOST_INTERVALS = MOST_STEPS / 2,
};

typedef struct known {
    tra_pairing_interval intervals[MOST_INTERVALS];
    step steps[MOST_STEPS];
    size_t interval_count, step_count;
} known;

static int compare_intervals(const void *left, const void *right)
{
    const tra_pairing_interval *a = left, *b = right;
    uint64_t keys[][2] = {
        {a->start, b->start}, {a->end, b->end}, {a->region, b->region}, {a->depth, b->depth}};
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool is_recovered(known *truth, bool is_queue, bool has_exact_depth)
{
    tra_pairing pairing = {.is_queue = is_queue};
    pair_steps(&pairing, truth->steps, truth->step_count, UINT64_MAX);
    size_t count = truth->interval_count;
    tra_pairing_interval *found = pairing.intervals.items;
    bool is_same = pairing.intervals.count == count && pairing.orphans.count == 0;
    for (size_t i = 0; is_same && !has_exact_depth && i < count; i++)
        found[i].depth = truth->intervals[i].depth = 0;
    if (is_same) {
        qsort(found, count, sizeof *found, compare_intervals);
        qsort(truth->intervals, count, sizeof *found, compare_intervals);
    }
    for (size_t i = 0; is_same && i < count; i++)
        is_same = compare_intervals(&found[i], &truth->intervals[i]) == 0 &&
                  !(found[i].flags & ~(uint32_t)TRA_FLAG_AMBIGUOUS);
    tra_pairing_release(&pairing);
    return is_same;
}

/* By time, keeping the order of ties; or as rocprofv3 does, with Leaves first and no other order.
 */
static void sort_steps(known *truth, bool is_leaves_first, uint64_t *random)
{
    step *steps = truth->steps;
    for (size_t i = 1; i < truth->step_count; i++) {
        size_t at = is_leaves_first ? (size_t)random_below(random, (int64_t)i + 1) : i;
        step moved = steps[i];
        steps[i] = steps[at];
        steps[at] = moved;
    }
    for (size_t i = 1; i < truth->step_count; i++) {
        step moved = steps[i];
        size_t at = i;
        for (; at && 2 * steps[at - 1].time + (is_leaves_first && steps[at - 1].is_enter) >
                         2 * moved.time + (is_leaves_first && moved.is_enter);
             at--)
            steps[at] = steps[at - 1];
        steps[at] = moved;
    }
}

static void add_kernel(known *truth, uint64_t start, uint64_t end, uint32_t region)
{
    truth->intervals[truth->interval_count++] =
        (tra_pairing_interval){.start = start, .end = end, .region = region};
    truth->steps[truth->step_count++] = (step){start, region, true};
    truth->steps[truth->step_count++] = (step){end, region, false};
}

/* They overlap, touch and have no length, but none lies inside another. */
static void make_kernels(known *truth, uint64_t *random)
{
    for (uint64_t end = 10, start = 0; truth->interval_count < MOST_INTERVALS;) {
        uint32_t region = (uint32_t)random_below(random, 3);
        if (random_below(random, 8) == 0) {
            start = end += 1;
            add_kernel(truth, start, end++, region);
            continue;
        }
        start = (uint64_t)tra_max((int64_t)start + 1, (int64_t)end + random_below(random, 9) - 5);
        end = (start > end ? start : end) + 1 + (uint64_t)random_below(random, 6);
        add_kernel(truth, start, end, region);
    }
}

/* Calls in the order they were made, with many ties. */
static void make_calls(known *truth, uint64_t *random, bool is_recursive)
{
    size_t stack[MOST_INTERVALS], depth = 0;
    for (uint64_t time = 0; truth->step_count < MOST_STEPS;
         time += (uint64_t)random_below(random, 2)) {
        if (truth->interval_count < MOST_INTERVALS && (depth == 0 || random_below(random, 2))) {
            size_t index = truth->interval_count++;
            uint32_t region = is_recursive ? (uint32_t)random_below(random, 3) : (uint32_t)index;
            truth->intervals[index] =
                (tra_pairing_interval){.start = time, .region = region, .depth = (uint32_t)depth};
            truth->steps[truth->step_count++] = (step){time, region, true};
            stack[depth++] = index;
        } else {
            tra_pairing_interval *call = &truth->intervals[stack[--depth]];
            call->end = time;
            truth->steps[truth->step_count++] = (step){time, call->region, false};
        }
    }
}

START_TEST(overlapping_kernels_are_recovered_in_either_writers_order)
{
    for (uint64_t seed = 0; seed < ROUNDS / 4; seed++) {
        known truth = {0};
        uint64_t random = seed;
        make_kernels(&truth, &random);
        sort_steps(&truth, seed % 2, &random);
        if (!is_recovered(&truth, true, true))
            ck_abort_msg("seed %d", (int)seed);
    }
}
END_TEST

START_TEST(recursive_calls_are_recovered_with_their_depth)
{
    for (uint64_t seed = 0; seed < ROUNDS / 4; seed++) {
        known truth = {0};
        uint64_t random = seed;
        make_calls(&truth, &random, true);
        if (!is_recovered(&truth, false, true))
            ck_abort_msg("seed %d", (int)seed);
    }
}
END_TEST

START_TEST(distinct_calls_are_recovered_when_ties_are_shuffled)
{
    for (uint64_t seed = 0; seed < ROUNDS / 4; seed++) {
        known truth = {0};
        uint64_t random = seed;
        make_calls(&truth, &random, false);
        sort_steps(&truth, true, &random);
        if (!is_recovered(&truth, false, false))
            ck_abort_msg("seed %d", (int)seed);
    }
}
END_TEST

static size_t make_noise(step *steps, uint64_t *random)
{
    size_t count = (size_t)random_below(random, 60);
    int64_t regions = 1 + random_below(random, 8), enters = 3 + random_below(random, 5);
    uint64_t time = 0;
    for (size_t i = 0; i < count; i++) {
        time += (uint64_t)random_below(random, 3);
        uint32_t region = (uint32_t)random_below(random, regions);
        steps[i] = (step){time, region, random_below(random, 10) < enters};
    }
    return count;
}

START_TEST(any_events_pair_as_the_plain_rule_says)
{
    for (uint64_t seed = 0; seed < UINT64_C(10) * ROUNDS; seed++) {
        step steps[MOST_STEPS];
        uint64_t random = seed;
        const char *fault = find_disagreement(steps, make_noise(steps, &random), seed % 3 == 0);
        if (fault)
            ck_abort_msg("seed %d: wrong about %s", (int)seed, fault);
    }
}
END_TEST

/* A search through what is open would take 10^11 steps on these. */
START_TEST(half_a_million_open_regions_close_in_any_order)
{
    const uint32_t count = 500000;
    bool is_queue = _i & 1, is_oldest_first = _i & 2, is_one_tick = _i & 4;
    step *steps = keep(malloc(2 * sizeof *steps * count), free);
    for (uint32_t i = 0; i < count; i++) {
        steps[i] = (step){is_one_tick ? 7 : i, i, !is_one_tick};
        steps[count + i] =
            (step){is_one_tick ? 7 : count + i, is_oldest_first ? i : count - 1 - i, is_one_tick};
    }
    tra_pairing pairing = {.is_queue = is_queue};
    pair_steps(&pairing, steps, 2 * (size_t)count, UINT64_MAX);
    uint64_t total = 0;
    for (size_t i = 0; i < pairing.intervals.count; i++)
        total += pairing.intervals.items[i].end - pairing.intervals.items[i].start;
    ck_assert_uint_eq(pairing.intervals.count, count);
    ck_assert_uint_eq(total, is_one_tick ? 0 : (uint64_t)count * count);
    ck_assert_int_eq(pairing.is_irregular, is_oldest_first || is_one_tick);
    tra_pairing_release(&pairing);
}
END_TEST

START_TEST(memory_follows_what_is_open_and_not_what_has_passed)
{
    tra_pairing pairing = {.is_queue = true};
    tra_pairing_enter(&pairing, &(tra_pairing_event){0});
    for (uint64_t time = 1; time < 100000; time += 2) {
        tra_pairing_enter(&pairing, &(tra_pairing_event){.time = time});
        tra_pairing_leave(&pairing, &(tra_pairing_event){.time = time + 1});
    }
    ck_assert_uint_eq(pairing.entries.count, 3);
    tra_pairing_release(&pairing);
}
END_TEST

static tra_error *pair_noise(void *context)
{
    step steps[MOST_STEPS];
    uint64_t random = *(const uint64_t *)context;
    for (size_t i = 0; i < MOST_STEPS; i++)
        steps[i] = (step){i / 20, (uint32_t)random_below(&random, 40), random_below(&random, 2)};
    tra_pairing pairing = {0};
    pair_steps(&pairing, steps, MOST_STEPS, MOST_STEPS);
    size_t ends = pairing.orphans.count;
    for (size_t i = 0; i < pairing.intervals.count; i++)
        ends += pairing.intervals.items[i].leave_tag ? 2 : 1;
    bool failed = pairing.failed;
    tra_pairing_release(&pairing);
    allow_allocations();
    ck_assert(failed || ends == MOST_STEPS);
    return failed ? tra_error_memory() : NULL;
}

START_TEST(lack_of_memory_is_noted)
{
    uint64_t seed = 1;
    fail_each_allocation(pair_noise, &seed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, overlapping_kernels_are_recovered_in_either_writers_order);
    tcase_add_test(tests, recursive_calls_are_recovered_with_their_depth);
    tcase_add_test(tests, distinct_calls_are_recovered_when_ties_are_shuffled);
    tcase_add_test(tests, any_events_pair_as_the_plain_rule_says);
    tcase_add_loop_test(tests, half_a_million_open_regions_close_in_any_order, 0, 5);
    tcase_add_test(tests, memory_follows_what_is_open_and_not_what_has_passed);
    tcase_add_test(tests, lack_of_memory_is_noted);
}
