#include "model/walk.h"
#include "model/nesting.h"
#include "support/random.h"
#include "support/support.h"

enum {
    SPANS = 40,
    TIMES = 160
};

typedef struct frame {
    tra_walk_frame walk;
    int index;
} frame;

typedef struct record {
    const tra_trace *trace;
    const tra_window *window;
    int parents[SPANS], open[SPANS], depth;
    int64_t self[SPANS], latest;
    bool owned[SPANS][TIMES];
} record;

static bool enter(void *context, void *entered, const void *parent)
{
    record *self = context;
    frame *new = entered;
    new->index = (int)(new->walk.span - self->trace->spans.items);
    self->parents[new->index] = ((const frame *)parent)->index;
    ck_assert_int_eq(new->walk.span->depth, self->depth);
    ck_assert_int_eq(self->parents[new->index], self->depth ? self->open[self->depth - 1] : -1);
    self->open[self->depth++] = new->index;
    return true;
}

static void leave(void *context, void *left)
{
    record *self = context;
    ck_assert_int_eq(((frame *)left)->index, self->open[--self->depth]);
}

static void spend(void *context, void *running, tra_self_time time)
{
    record *self = context;
    int index = ((frame *)running)->index;
    ck_assert(time.length > 0);
    ck_assert(self->trace->tracks.items[0].type == TRA_TRACK_QUEUE || time.from >= self->latest);
    self->latest = time.to;
    self->self[index] += time.length;
    for (int64_t at = time.from; at < time.to; at++)
        self->owned[index][at] = true;
}

static bool walk(record *self)
{
    tra_walk frames = {0};
    bool ok = tra_walk_track(&frames, self->trace, self->trace->tracks.items, self->window,
                             &(frame){.index = -1},
                             (tra_walker){sizeof(frame), enter, leave, spend}, self);
    tra_walk_release(&frames);
    return ok;
}

/* Spans that cross, tie and have no length, nested by time, with slack, or by arbitrary depths. */
static void fill_randomly(tra_trace *trace, uint64_t *seed, int shape)
{
    tra_track track = tra_track_blank();
    track.type = shape == 0 ? TRA_TRACK_QUEUE : TRA_TRACK_STACK;
    track.slack_ns = shape == 1 ? 3 : 0;
    track.order = shape == 2 ? TRA_PREORDER : TRA_PARENTS_FIRST;
    tra_trace_push_track(trace, track);
    int64_t start = 0, longest = 1 + random_below(seed, 40);
    for (int i = 0; i < SPANS; i++) {
        start = shape == 2 ? start + random_below(seed, 3) : random_below(seed, 100);
        tra_span span = {.start = start, .end = start + random_below(seed, longest), .name = 1};
        span.depth = shape == 2 ? (uint32_t)random_below(seed, 5) & 7 : 0;
        tra_trace_push_span(trace, span, 0);
    }
    ASSERT_OK(tra_trace_nest(trace, false, 1, &(tra_overlap_count){0}));
}

static bool owns(const tra_trace *trace, size_t position, int64_t time)
{
    const tra_span *span = tra_nested_span(trace, position);
    for (size_t i = 0; trace->tracks.items[0].type == TRA_TRACK_STACK && i < SPANS; i++) {
        const tra_span *other = tra_nested_span(trace, i);
        if (other->start <= time && time < other->end &&
            (other->start > span->start || (other->start == span->start && i > position)))
            return false;
    }
    return span->start <= time && time < span->end;
}

START_TEST(each_instant_belongs_to_the_open_span_that_began_last)
{
    uint64_t seed = (uint64_t)_i;
    tra_trace trace = {0};
    fill_randomly(&trace, &seed, _i % 4);
    tra_window window = {0};
    for (int i = 0; i < 4; i++) {
        int64_t start = random_below(&seed, 100);
        ck_assert(tra_window_add(&window, start, start + random_below(&seed, 25)));
    }
    tra_window_settle(&window);
    record got = {.trace = &trace, .window = _i / 4 % 2 ? &window : NULL};
    ck_assert(walk(&got));
    ck_assert_int_eq(got.depth, 0);
    for (size_t position = 0; position < SPANS; position++) {
        uint32_t span = trace.order.items[position];
        int64_t self = 0;
        bool has_its_instants = true;
        for (int64_t time = 0; time < TIMES; time++) {
            if (got.window && !tra_window_meets(&window, time, time))
                continue;
            self += owns(&trace, position, time);
            has_its_instants &= got.owned[span][time] == owns(&trace, position, time);
        }
        ck_assert(has_its_instants);
        ck_assert_int_eq(got.self[span], self);
    }
    free(window.items);
    tra_trace_release(&trace);
}
END_TEST

START_TEST(spans_that_lie_in_nesting_order_need_no_order)
{
    uint64_t seed = 1;
    tra_trace trace = {0};
    fill_randomly(&trace, &seed, 2);
    record ordered = {.trace = &trace}, laid = ordered;
    ck_assert(walk(&ordered));
    TRA_VECTOR_FREE(&trace.order);
    ck_assert(walk(&laid));
    ck_assert_mem_eq(laid.self, ordered.self, sizeof laid.self);
    tra_trace_release(&trace);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_instant_belongs_to_the_open_span_that_began_last, 0, 64);
    tcase_add_test(tests, spans_that_lie_in_nesting_order_need_no_order);
}
