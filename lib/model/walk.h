/* The walk over one track's spans in nesting order, from which depth, self and outer time follow.
 *
 * On a stack, each instant is the self time of the open span that began last; of two that began
 * together, the later in nesting order. So self times add up to the time that the track was busy,
 * even where spans cross or a child outlasts its parent. On a queue, a span's self time is its
 * length.
 *
 * The walk knows no filter: a span that its caller leaves out still takes its time from the others.
 * It is inlined so that the callbacks are too.
 */
#ifndef TRA_MODEL_WALK_H
#define TRA_MODEL_WALK_H

#include "model/trace.h"
#include "model/window.h"

/* The first member of the caller's frame, which holds whatever it needs to know about a span. */
typedef struct tra_walk_frame {
    const tra_span *span; /* NULL in the root, the parent of the spans at depth 0 */
    int64_t end;
    uint32_t parent;      /* an offset, like the next: see tra_walk_frame_at() */
    uint32_t interrupted; /* the frame that was running when this one began */
} tra_walk_frame;

/* The frames. Zero it to start; it can be reused. */
typedef struct tra_walk {
    char *frames;
    size_t capacity; /* in bytes */
} tra_walk;

/* A stretch of self time. Only `length` is cut to the window, and it is never 0. */
typedef struct tra_self_time {
    int64_t from, to, length;
} tra_self_time;

/* Frames move when the walk goes on, so keep their offsets rather than their addresses. */
typedef struct tra_walker {
    size_t frame_size;
    /* Fills the rest of `frame`. False ends the walk. */
    bool (*enter)(void *context, void *frame, const void *parent);
    /* Called after the span's last descendant. */
    void (*leave)(void *context, void *frame);
    /* A stack's stretches come in order of time. A span that crosses another may get some after it
     * was left. */
    void (*spend)(void *context, void *frame, tra_self_time time);
} tra_walker;

/* A frame, and those of its ancestors, stay at their offsets until its last callback. The root's is
 * 0. */
static inline void *tra_walk_frame_at(const tra_walk *walk, size_t offset)
{
    return walk->frames + offset;
}

static TRA_ALWAYS_INLINE void tra_walk_spend(tra_walker walker, void *context,
                                             const tra_window *window, void *frame, int64_t from,
                                             int64_t to)
{
    int64_t length = tra_length_within(window, from, to);
    if (length)
        walker.spend(context, frame, (tra_self_time){from, to, length});
}

static inline bool tra_walk_reserve(tra_walk *walk, size_t bytes)
{
    return TRA_LIKELY(bytes <= walk->capacity) ||
           (bytes <= UINT32_MAX && tra_vector_grow(&walk->frames, &walk->capacity, bytes, 1));
}

/* Walks a track of a nested part, or of a trace that has no `order` as its spans lie in that order.
 * `root` is copied into the root's frame. False when out of memory, or if enter() was. */
TRA_CHECKED static TRA_ALWAYS_INLINE bool tra_walk_track(tra_walk *walk, const tra_trace *trace,
                                                         const tra_track *track,
                                                         const tra_window *window, const void *root,
                                                         tra_walker walker, void *context)
{
    size_t size = walker.frame_size;
    if (!tra_walk_reserve(walk, size))
        return false;
    memcpy(walk->frames, root, size);
    const tra_span *spans = trace->spans.items;
    const uint32_t *order = trace->order.count ? trace->order.items : NULL;
    bool is_queue = track->type == TRA_TRACK_QUEUE;
    /* Two chains run down the frames: the ancestors, and the spans that may still be open. They
     * differ only where spans do not nest by time. */
    size_t parent = 0, running = 0, depth = 0;
    int64_t now = INT64_MIN;
    static const tra_span past_last = {.start = INT64_MAX};
    for (size_t at = track->first, end = at + track->count;; at++) {
        const tra_span *span = at < end ? &spans[order ? order[at] : at] : &past_last;
        if (order && at + TRA_SPANS_AHEAD < end)
            tra_prefetch_span(&spans[order[at + TRA_SPANS_AHEAD]]);
        int64_t next = span->start;
        while (running) {
            tra_walk_frame *frame = tra_walk_frame_at(walk, running);
            int64_t until = tra_min(frame->end, next);
            if (now < until) {
                tra_walk_spend(walker, context, window, frame, now, until);
                now = until;
            }
            if (frame->end > next)
                break;
            running = frame->interrupted;
        }
        now = tra_max(now, next);
        for (size_t wanted = span->depth; depth > wanted; depth--) {
            tra_walk_frame *frame = tra_walk_frame_at(walk, parent);
            walker.leave(context, frame);
            parent = frame->parent;
        }
        if (at == end)
            return true;

        size_t offset = (parent > running ? parent : running) + size;
        if (!tra_walk_reserve(walk, offset + size))
            return false;
        tra_walk_frame *frame = tra_walk_frame_at(walk, offset);
        *frame = (tra_walk_frame){span, span->end, (uint32_t)parent, (uint32_t)running};
        if (!walker.enter(context, frame, tra_walk_frame_at(walk, parent)))
            return false;
        parent = offset;
        depth++;
        if (is_queue)
            tra_walk_spend(walker, context, window, frame, span->start, span->end);
        else
            running = offset;
    }
}

static inline void tra_walk_release(tra_walk *walk)
{
    free(walk->frames);
    *walk = (tra_walk){0};
}

#endif
