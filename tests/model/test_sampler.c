#include "model/trace.h"
#include "support/random.h"
#include "support/support.h"

#include <inttypes.h>

#define NAMES(...) ((const char *[]){__VA_ARGS__})
#define ROLES(...) ((const int32_t[]){__VA_ARGS__})

static void release_sampler(void *sampler)
{
    tra_sampler_free(sampler);
}

static tra_sampler *new_sampler(int64_t period_ns, tra_trace **trace)
{
    ASSERT_OK(tra_trace_new("design", trace));
    keep_trace(*trace);
    tra_sampler *sampler;
    ASSERT_OK(tra_sampler_new(*trace, period_ns, &sampler));
    return keep(sampler, release_sampler);
}

static const char *name_in(const tra_trace *trace, uint32_t id)
{
    return id ? tra_trace_name(trace, id).data : "-";
}

static const char *track_of(const tra_trace *trace, const tra_span *span)
{
    return name_in(trace, trace->tracks.items[span->track].name);
}

/* Reads the trace back as any analysis would. */
static const char *spans_of(const tra_trace *built)
{
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input_of_trace(built), NULL, &trace));
    keep_trace(trace);
    const char *all = "";
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        all = printed("%s%s|%s|%" PRId64 "-%" PRId64 " ", all, track_of(trace, span),
                      name_in(trace, span->name), span->start, span->end);
    }
    return all;
}

START_TEST(runs_of_ticks_become_spans)
{
    tra_trace *trace;
    tra_sampler *sampler = new_sampler(10, &trace);
    ASSERT_OK(tra_sampler_add_stack(sampler, 0, NAMES("main", "read", "val"), NULL, NULL, 3));
    ASSERT_OK(tra_sampler_add_stack(sampler, 0, NAMES("main", "incr"), NULL, NULL, 2));
    ASSERT_OK(tra_sampler_add_stack(sampler, 1, NAMES("main", "upd", "val"), NULL, NULL, 3));
    ASSERT_OK(tra_sampler_add_stack(sampler, 3, NAMES("main", "upd"), NULL, NULL, 2));
    ck_assert_int_eq(tra_trace_span_count(trace), 5);
    ASSERT_OK(tra_sampler_finish(sampler));
    ck_assert_str_eq(spans_of(trace),
                     "main|main|0-20 main|val|0-20 main|read|0-10 main|incr|0-10 main|upd|10-20 "
                     "main|main|30-40 main|upd|30-40 ");
}
END_TEST

START_TEST(roles_choose_tracks)
{
    tra_trace *trace;
    tra_sampler *sampler = new_sampler(1, &trace);
    ASSERT_OK(tra_sampler_add_stack(
        sampler, 0, NAMES("main", "seq", "go", "mac", "go"), NULL,
        ROLES(TRA_FRAME_SEPARATE, TRA_FRAME_SEPARATE, 0, TRA_FRAME_OWNER, 0), 5));
    ASSERT_OK(tra_sampler_finish(sampler));
    ck_assert_str_eq(spans_of(trace), "main|main|0-1 main|go|0-1 main: seq|seq|0-1 "
                                      "main.mac|mac|0-1 main.mac|go|0-1 ");
    ck_assert_uint_eq(trace->tracks.items[1].parent, 0);
    ck_assert_uint_eq(trace->tracks.items[2].parent, TRA_NONE);
}
END_TEST

START_TEST(owners_with_equal_paths_stay_apart)
{
    tra_trace *trace;
    tra_sampler *sampler = new_sampler(1, &trace);
    const int32_t *owners = ROLES(TRA_FRAME_OWNER, TRA_FRAME_OWNER);
    ASSERT_OK(tra_sampler_add_stack(sampler, 0, NAMES("a", "b.c"), NULL, owners, 2));
    ASSERT_OK(tra_sampler_add_stack(sampler, 0, NAMES("a.b", "c"), NULL, owners, 2));
    ASSERT_OK(tra_sampler_finish(sampler));
    ck_assert_uint_eq(trace->tracks.count, 4);
}
END_TEST

START_TEST(stacks_are_counted_and_cannot_break_a_folded_line)
{
    tra_trace *trace;
    tra_sampler *sampler = new_sampler(5, &trace);
    for (int tick = 0; tick < 3; tick++)
        ASSERT_OK(tra_sampler_add_stack(sampler, tick, NAMES("main", "a;b\nc"), NULL, NULL, 2));
    ck_assert_uint_eq(trace->stacks.count, 1);
    ck_assert_str_eq(name_in(trace, trace->stacks.items[0].frames), "main;a:b c");
    ck_assert_int_eq(trace->stacks.items[0].weight, 3);
}
END_TEST

enum {
    TICKS = 60,
    OWNERS = 3,
    MEMBERS = 4,
    CATEGORIES = 2
};

typedef bool activity[OWNERS][CATEGORIES][MEMBERS][TICKS + 1];

static void sample_at_random(tra_sampler *sampler, uint64_t *seed, activity active)
{
    static const char *const digits[] = {"0", "1", "2", "3"};
    for (int tick = 0; tick < TICKS; tick++) {
        for (int64_t stacks = random_below(seed, 6); stacks; stacks--) {
            int64_t owner = random_below(seed, OWNERS);
            const char *names[4] = {digits[owner]}, *categories[4] = {NULL};
            for (int i = 1; i < 4; i++) {
                int64_t category = random_below(seed, CATEGORIES);
                int64_t member = random_below(seed, MEMBERS);
                names[i] = digits[member];
                categories[i] = digits[category];
                active[owner][category][member][tick] = true;
            }
            ASSERT_OK(tra_sampler_add_stack(sampler, tick, names, categories, NULL, 4));
        }
    }
    ASSERT_OK(tra_sampler_finish(sampler));
}

START_TEST(spans_are_the_maximal_runs)
{
    uint64_t seed = (uint64_t)_i + 1;
    tra_trace *trace;
    activity expected = {0}, covered = {0};
    sample_at_random(new_sampler(1, &trace), &seed, expected);
    int faults = 0;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i];
        if (!span->category)
            continue;
        int owner = track_of(trace, span)[0] - '0';
        int category = name_in(trace, span->category)[0] - '0';
        int member = name_in(trace, span->name)[0] - '0';
        const bool *row = expected[owner][category][member];
        faults += row[span->end] || (span->start && row[span->start - 1]);
        for (int64_t tick = span->start; tick < span->end; tick++) {
            faults += covered[owner][category][member][tick];
            covered[owner][category][member][tick] = true;
        }
    }
    ck_assert_int_eq(faults, 0);
    ck_assert(memcmp(expected, covered, sizeof expected) == 0);
}
END_TEST

START_TEST(deep_owners_take_linear_space)
{
    enum {
        DEPTH = 20000
    };
    const char **names = keep(calloc(DEPTH, sizeof *names), free);
    int32_t *roles = keep(calloc(DEPTH, sizeof *roles), free);
    for (int i = 0; i < DEPTH; i++) {
        names[i] = "é";
        roles[i] = TRA_FRAME_OWNER;
    }
    tra_trace *trace;
    tra_sampler *sampler = new_sampler(1, &trace);
    ASSERT_OK(tra_sampler_add_stack(sampler, 0, names, NULL, roles, DEPTH));
    ASSERT_OK(tra_sampler_finish(sampler));
    ck_assert_uint_eq(trace->tracks.count, DEPTH);
    ck_assert_uint_lt(tra_trace_name(trace, TRA_LAST(&trace->tracks).name).size, 1100);
}
END_TEST

START_TEST(misuse_is_refused_and_changes_nothing)
{
    tra_trace *trace;
    tra_sampler *sampler = new_sampler(2, &trace), *none;
    const char **stack = NAMES("main");
    ASSERT_FAILS(tra_sampler_new(NULL, 1, &none), TRA_ERROR_ARGUMENT, "trace is NULL");
    ASSERT_FAILS(tra_sampler_new(trace, 0, &none), TRA_ERROR_ARGUMENT, "must be positive");
    ASSERT_FAILS(tra_sampler_finish(NULL), TRA_ERROR_ARGUMENT, "sampler is NULL");
    ASSERT_OK(tra_sampler_add_stack(sampler, 4, stack, NULL, NULL, 1));
    const struct {
        int64_t tick;
        const char **names;
        const int32_t *roles;
        int32_t depth;
        const char *cause;
    } cases[] = {
        {3, stack, NULL, 1, "already over"},
        {-1, stack, NULL, 1, "out of range"},
        {INT64_MAX / 2, stack, NULL, 1, "out of range"},
        {9, stack, NULL, 0, "at least one frame"},
        {9, NULL, NULL, 1, "names is NULL"},
        {9, NAMES("main", NULL), NULL, 2, "frame 1 is NULL"},
        {9, stack, ROLES(3), 1, "no such role"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ASSERT_FAILS(tra_sampler_add_stack(sampler, cases[i].tick, cases[i].names, NULL,
                                           cases[i].roles, cases[i].depth),
                     TRA_ERROR_ARGUMENT, cases[i].cause);
    ASSERT_OK(tra_sampler_finish(sampler));
    ASSERT_FAILS(tra_sampler_add_stack(sampler, 4, stack, NULL, NULL, 1), TRA_ERROR_ARGUMENT,
                 "already over");
    ASSERT_OK(tra_sampler_add_stack(sampler, 5, stack, NULL, NULL, 1));
    ASSERT_OK(tra_sampler_finish(sampler));
    ck_assert_str_eq(spans_of(trace), "main|main|8-10 main|main|10-12 ");
    tra_sampler_free(NULL);
}
END_TEST

static tra_error *sample_a_design(void *context)
{
    (void)context;
    tra_trace *trace;
    tra_sampler *sampler = NULL;
    tra_error *error = tra_trace_new("design", &trace);
    if (!error)
        error = tra_sampler_new(trace, 1, &sampler);
    for (int tick = 0; !error && tick < 4; tick += 3)
        error = tra_sampler_add_stack(sampler, tick, NAMES("main", "seq", "mac", "add"),
                                      NAMES("cell", NULL, "cell", "group"),
                                      ROLES(0, TRA_FRAME_SEPARATE, TRA_FRAME_OWNER, 0), 4);
    if (!error)
        error = tra_sampler_finish(sampler);
    allow_allocations();
    if (!error)
        ck_assert_int_eq(tra_trace_span_count(trace), 8);
    tra_trace_free(trace);
    tra_sampler_free(sampler);
    return error;
}

START_TEST(survives_each_failed_allocation)
{
    fail_each_allocation(sample_a_design, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_of_ticks_become_spans);
    tcase_add_test(tests, roles_choose_tracks);
    tcase_add_test(tests, owners_with_equal_paths_stay_apart);
    tcase_add_test(tests, stacks_are_counted_and_cannot_break_a_folded_line);
    tcase_add_loop_test(tests, spans_are_the_maximal_runs, 0, 10);
    tcase_add_test(tests, deep_owners_take_linear_space);
    tcase_add_test(tests, misuse_is_refused_and_changes_nothing);
    tcase_add_test(tests, survives_each_failed_allocation);
}
