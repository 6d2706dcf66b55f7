#include "model/nesting.h"

#include "base/heap.h"
#include "base/sort.h"
#include "base/workers.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct nesting {
    tra_span *spans;
    const tra_track *track;
    uint32_t *order; /* the track's stretch */
    size_t count;
    tra_indexes stack;
    tra_heap crossed_ends; /* of spans that left the stack while still running */
    tra_overlap_count overlaps;
    bool is_sorted; /* `order`, after lift_parents() */
} nesting;

/* A counting sort by track, in which each thread takes one share of the spans. */
typedef struct track_sort {
    tra_trace *trace;
    size_t shares;
    uint32_t *places; /* a row per share, with a count and then a place for each track */
    size_t row_size;
} track_sort;

void tra_trace_prepare_nesting(tra_trace *trace)
{
    tra_indexes *noted = &trace->span_tracks;
    size_t count = trace->spans.count;
    if (!TRA_RESERVE(noted, count))
        return;
    const tra_span *spans = trace->spans.items;
    tra_track *tracks = trace->tracks.items;
    for (size_t i = noted->count; i < count; i++) {
        tra_track *track = &tracks[noted->items[i] = spans[i].track];
        track->may_be_unsorted |= spans[i].start <= track->latest_start;
        track->latest_start = spans[i].start;
    }
    noted->count = count;
}

static inline uint32_t track_of(const void *span_tracks, uint32_t span)
{
    return ((const uint32_t *)span_tracks)[span];
}

static size_t share_start(const track_sort *self, size_t share)
{
    return self->trace->spans.count * share / self->shares;
}

static void count_share(void *context, size_t share)
{
    const track_sort *self = context;
    tra_count_buckets(self->places + share * self->row_size, share_start(self, share),
                      share_start(self, share + 1), track_of, self->trace->span_tracks.items);
}

static void place_share(void *context, size_t share)
{
    const track_sort *self = context;
    tra_fill_buckets(self->trace->order.items, self->places + share * self->row_size,
                     share_start(self, share), share_start(self, share + 1), track_of,
                     self->trace->span_tracks.items);
}

static bool group_by_track(tra_trace *trace, size_t threads)
{
    size_t count = trace->spans.count, tracks = trace->tracks.count;
    track_sort self = {.trace = trace,
                       .shares = tracks * threads <= count ? threads : 1,
                       .row_size = tracks + TRA_APART_BYTES / sizeof(uint32_t)};
    tra_trace_prepare_nesting(trace);
    if (trace->span_tracks.count < count ||
        !TRA_RESERVE(&trace->order, count + self.shares * self.row_size))
        return false;
    trace->order.count = count;
    self.places =
        memset(trace->order.items + count, 0, self.shares * self.row_size * sizeof *self.places);
    tra_workers_share(self.shares, self.shares, count_share, &self);
    uint32_t next = 0;
    for (size_t i = 0; i < tracks; i++) {
        tra_track *track = &trace->tracks.items[i];
        track->first = next;
        for (size_t share = 0; share < self.shares; share++) {
            uint32_t *place = &self.places[share * self.row_size + i], size = *place;
            *place = next;
            next += size;
        }
        track->count = next - track->first;
    }
    tra_workers_share(self.shares, self.shares, place_share, &self);
    TRA_VECTOR_FREE(&trace->span_tracks);
    return true;
}

static inline bool before_in_time(const void *context, uint32_t left, uint32_t right)
{
    const nesting *self = context;
    const tra_span *a = &self->spans[left], *b = &self->spans[right];
    if (TRA_LIKELY(a->start != b->start))
        return a->start < b->start;
    int64_t longer_by = tra_span_length(a) - tra_span_length(b);
    if (longer_by > self->track->slack_ns || longer_by < -self->track->slack_ns)
        return longer_by > 0;
    if (a->depth != b->depth)
        return a->depth < b->depth;
    return self->track->order == TRA_CHILDREN_FIRST ? left > right : left < right;
}

static inline bool is_shallower(const void *context, uint32_t left, uint32_t right)
{
    const nesting *self = context;
    return self->spans[left].depth < self->spans[right].depth;
}

/* Checks the order as it goes, while both spans are in the cache. */
static TRA_ALWAYS_INLINE void place_latest(nesting *self, size_t *placed, tra_before_fn before)
{
    uint32_t span = self->stack.items[--self->stack.count];
    if (TRA_UNLIKELY(*placed < self->count && before(self, self->order[*placed], span)))
        self->is_sorted = false;
    self->order[--*placed] = span;
}

/* One backward pass through a stack. It turns spans stored as they completed into nesting order,
 * and leaves alone those already in it, so that a sort after it has little or nothing to do. */
static TRA_ALWAYS_INLINE bool lift_parents(nesting *self, tra_before_fn before)
{
    tra_indexes *stack = &self->stack;
    size_t placed = self->count;
    stack->count = 0;
    self->is_sorted = true;
    for (size_t i = self->count; i-- > 0;) {
        uint32_t span = self->order[i];
        if (i >= TRA_SPANS_AHEAD)
            tra_prefetch_span(&self->spans[self->order[i - TRA_SPANS_AHEAD]]);
        while (stack->count && !before(self, TRA_LAST(stack), span))
            place_latest(self, &placed, before);
        if (!TRA_PUSH(stack, span))
            return false;
    }
    while (stack->count)
        place_latest(self, &placed, before);
    return true;
}

/* For a pass in order. */
static TRA_ALWAYS_INLINE tra_span *span_at(const nesting *self, size_t position)
{
    if (position + TRA_SPANS_AHEAD < self->count)
        tra_prefetch_span(&self->spans[self->order[position + TRA_SPANS_AHEAD]]);
    return &self->spans[self->order[position]];
}

static void flag_overlap(nesting *self, uint32_t span)
{
    self->spans[span].flags |= TRA_FLAG_OVERLAPS;
    if (!self->track->is_parallel && self->overlaps.spans++ == 0)
        self->overlaps.first = span;
}

/* It mostly is 0, and a write would slow the thread that has the span beside it. */
static inline void clear_depth(tra_span *span)
{
    if (span->depth)
        span->depth = 0;
}

static void sweep_queue(nesting *self)
{
    tra_sweep sweep = TRA_NEW_SWEEP;
    for (size_t i = 0; i < self->count; i++) {
        tra_span *span = span_at(self, i);
        tra_range overlap = tra_sweep_add(&sweep, span->start, span->end, 0).overlap;
        clear_depth(span);
        if (overlap.start < overlap.end)
            flag_overlap(self, self->order[i]);
    }
}

static bool ends_by(const tra_span *span, int64_t end, int32_t slack)
{
    return span->end <= end || (uint64_t)span->end - (uint64_t)end <= (uint64_t)slack;
}

static tra_error *sweep_stack(nesting *self)
{
    tra_indexes *stack = &self->stack;
    tra_heap *crossed = &self->crossed_ends;
    int32_t slack = self->track->slack_ns;
    stack->count = crossed->count = 0;
    for (size_t i = 0; i < self->count; i++) {
        tra_span *span = span_at(self, i);
        for (; stack->count; stack->count--) {
            int64_t end = self->spans[TRA_LAST(stack)].end;
            if (span->start >= end)
                continue;
            if (ends_by(span, end, slack))
                break;
            if (!tra_heap_push(crossed, end, 0))
                return tra_error_memory();
        }
        while (crossed->count && crossed->items[0].key <= span->start)
            tra_heap_pop(crossed);
        /* Crossing by no more than the rounding is not overlap. */
        if (crossed->count && !ends_by(span, crossed->items[0].key, slack) &&
            crossed->items[0].key - span->start > slack)
            flag_overlap(self, self->order[i]);
        if (stack->count > TRA_DEEPEST)
            return tra_error_new(TRA_ERROR_LIMIT, TRA_NOWHERE, "spans nest over %d deep",
                                 TRA_DEEPEST);
        span->depth = (uint32_t)stack->count;
        if (!TRA_PUSH(stack, self->order[i]))
            return tra_error_memory();
    }
    return NULL;
}

/* Keeps a walk by depth safe even if an ancestor was dropped as unusable. */
static void close_depth_gaps(nesting *self)
{
    uint32_t deepest = 0;
    for (size_t i = 0; i < self->count; i++) {
        tra_span *span = span_at(self, i);
        if (span->depth > deepest)
            span->depth = deepest;
        deepest = span->depth + 1;
    }
}

static tra_error *nest_track(nesting *self, bool skip_queues)
{
    bool is_queue = self->track->type == TRA_TRACK_QUEUE;
    if (is_queue && skip_queues) {
        for (size_t i = 0; i < self->count; i++)
            clear_depth(span_at(self, i));
        return NULL;
    }
    if (!is_queue && (self->track->order == TRA_POSTORDER || self->track->order == TRA_PREORDER)) {
        if (self->track->order == TRA_POSTORDER && !lift_parents(self, is_shallower))
            return tra_error_memory();
        close_depth_gaps(self);
        return NULL;
    }
    if (self->track->may_be_unsorted &&
        (!lift_parents(self, before_in_time) ||
         (!self->is_sorted && !tra_sort_indexes(self->order, self->count, before_in_time, self))))
        return tra_error_memory();
    if (!is_queue)
        return sweep_stack(self);
    sweep_queue(self);
    return NULL;
}

typedef struct shared_nesting {
    tra_trace *trace;
    bool skip_queues;
    atomic_size_t next_track;
    pthread_mutex_t lock; /* guards the rest */
    tra_overlap_count *overlaps;
    tra_error *error;
} shared_nesting;

static void nest_tracks(void *context, size_t worker)
{
    (void)worker;
    shared_nesting *all = context;
    tra_trace *trace = all->trace;
    nesting self = {.spans = trace->spans.items};
    tra_error *error = NULL;
    for (size_t i; !error && (i = atomic_fetch_add(&all->next_track, 1)) < trace->tracks.count;) {
        self.track = &trace->tracks.items[i];
        self.order = trace->order.items + self.track->first;
        self.count = self.track->count;
        error = nest_track(&self, all->skip_queues);
    }
    free(self.stack.items);
    free(self.crossed_ends.items);

    pthread_mutex_lock(&all->lock);
    all->error = tra_error_first(all->error, error);
    if (self.overlaps.spans &&
        (!all->overlaps->spans ||
         self.spans[self.overlaps.first].track < self.spans[all->overlaps->first].track))
        all->overlaps->first = self.overlaps.first;
    all->overlaps->spans += self.overlaps.spans;
    pthread_mutex_unlock(&all->lock);
}

tra_error *tra_trace_nest(tra_trace *trace, bool skip_queues, size_t threads,
                          tra_overlap_count *overlaps)
{
    *overlaps = (tra_overlap_count){0};
    if (!group_by_track(trace, threads))
        return tra_error_memory();
    shared_nesting all = {trace, skip_queues, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .overlaps = overlaps};
    tra_workers_run(tra_threads_worth(threads, trace->tracks.count, 1), nest_tracks, &all);
    pthread_mutex_destroy(&all.lock);
    return all.error;
}
