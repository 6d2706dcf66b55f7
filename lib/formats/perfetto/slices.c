/* Pairing begins with ends.
 *
 * They are paired in the order of the file, on each sequence apart. That needs no sorting, and is
 * right even where a writer puts whole slices in any order or lets them cross, as AMD's do. Where
 * that order leaves an end with nothing to close, the track is paired again by time at the end of
 * the file, which is how Perfetto pairs every track.
 */
#include "base/sort.h"
#include "formats/perfetto/decoder.h"

enum {
    /* How far down a stack an end looks for the name that it gives. */
    SEARCHED_SLICES = 64
};

/* NULL when out of memory. */
static perfetto_stack *find_stack(perfetto_decoder *self, const perfetto_event *event)
{
    uint32_t *latest = &self->descriptors.items[event->descriptor].latest_stack;
    if (TRA_LIKELY(*latest && self->stacks.items[*latest - 1].sequence == event->sequence->index))
        return &self->stacks.items[*latest - 1];
    uint64_t pair = tra_map_pair(event->descriptor, event->sequence->index);
    *latest = tra_map_get(&self->stack_of_pair, pair) + 1;
    if (*latest)
        return &self->stacks.items[*latest - 1];
    if (!TRA_PUSH(&self->stacks, (perfetto_stack){event->descriptor, event->sequence->index}) ||
        !tra_map_put(&self->stack_of_pair, pair, (uint32_t)self->stacks.count - 1)) {
        self->trace->failed = true;
        return NULL;
    }
    *latest = (uint32_t)self->stacks.count;
    return &TRA_LAST(&self->stacks);
}

static void bind_endpoints(tra_trace *trace, size_t first, size_t end)
{
    for (size_t i = first; i < end && i < trace->endpoints.count; i++)
        trace->endpoints.items[i].span = (uint32_t)trace->spans.count - 1;
}

/* The slice's arguments are the decoder's. */
static void push_span(perfetto_decoder *self, perfetto_slice *slice, uint32_t descriptor)
{
    tra_trace *trace = self->trace;
    if (self->arguments.size)
        slice->span.arguments = tra_arguments_store(trace, &self->arguments);
    if (slice->detail && tra_wants(self->decoding, TRA_WANT_DETAILS))
        slice->span.detail = tra_pool_import(&trace->texts, &self->strings, slice->detail);
    tra_trace_push_span(trace, slice->span, slice->link);
    trace->failed |= !TRA_EXTEND_AHEAD(&self->descriptor_of_span, trace->spans.count);
    if (trace->failed)
        return;
    self->descriptor_of_span.items[trace->spans.count - 1] = descriptor;
    bind_endpoints(trace, slice->first_endpoint, slice->end_endpoint);
}

void tra_perfetto_begin_slice(perfetto_decoder *self, const perfetto_event *event,
                              perfetto_slice *slice)
{
    perfetto_stack *stack = find_stack(self, event);
    if (!stack)
        return;
    slice->span.depth = (uint32_t)tra_min((int64_t)stack->open.count, TRA_DEEPEST);
    if (event->type == TYPE_INSTANT) {
        push_span(self, slice, event->descriptor);
        return;
    }
    slice->arguments = stack->arguments.size;
    slice->argument_bytes = self->arguments.size;
    tra_buffer_add(&stack->arguments, self->arguments.data, self->arguments.size);
    self->trace->failed |= stack->arguments.failed || !TRA_PUSH(&stack->open, *slice);
}

/* Takes a slice off the stack, and joins its arguments to those of its end. */
static void close_slice(perfetto_decoder *self, perfetto_stack *stack, size_t at, int64_t time)
{
    perfetto_slice *slice = &stack->open.items[at];
    if (slice->argument_bytes) {
        tra_text own = {stack->arguments.data + slice->arguments, slice->argument_bytes};
        self->text.size = 0;
        tra_buffer_add(&self->text, self->arguments.data, self->arguments.size);
        self->arguments.size = 0;
        if (self->text.size)
            tra_arguments_merge(&self->arguments, own, tra_buffer_text(&self->text), true);
        else
            tra_buffer_add_text(&self->arguments, own);
    }
    slice->span.end = time;
    if (slice->span.start != time)
        slice->span.flags &= ~(uint32_t)TRA_FLAG_INSTANT;
    push_span(self, slice, stack->descriptor);
    if (at + 1 < stack->open.count) {
        memmove(slice, slice + 1, (stack->open.count - at - 1) * sizeof *slice);
    } else {
        stack->arguments.size = at ? slice[-1].arguments + slice[-1].argument_bytes : 0;
        if (at && time > slice[-1].last_child.end)
            slice[-1].last_child = (tra_range){slice->span.start, time};
    }
    stack->open.count--;
}

/* The latest slice, unless the end names another. */
static size_t find_slice(const perfetto_stack *stack, uint32_t name)
{
    size_t count = stack->open.count;
    for (size_t i = 1; name && i <= count && i <= SEARCHED_SLICES; i++)
        if (stack->open.items[count - i].span.name == name)
            return count - i;
    return count - 1;
}

void tra_perfetto_end_slice(perfetto_decoder *self, const perfetto_event *event)
{
    perfetto_stack *stack = find_stack(self, event);
    if (!stack)
        return;
    perfetto_descriptor *descriptor = &self->descriptors.items[event->descriptor];
    size_t at = find_slice(stack, event->name);
    const perfetto_slice *slice = stack->open.count ? &stack->open.items[at] : NULL;
    if (TRA_UNLIKELY(!slice || !tra_times_are_usable(slice->span.start, event->time))) {
        descriptor->is_disordered = true;
        self->trace->failed |=
            !TRA_PUSH(&self->loose_ends, (tra_point){event->time, event->descriptor});
        return;
    }
    /* An end that falls within a child which has ended already is that child's. */
    if (TRA_UNLIKELY(slice->last_child.start < event->time &&
                     event->time < slice->last_child.end)) {
        descriptor->is_disordered = true;
        if (!self->decoding->is_held)
            PERFETTO_WARN(self, TRA_DIAGNOSTIC_MISMATCHED,
                          "a track's ends are out of order, and a stream pairs them as they come");
    }
    size_t first = self->trace->endpoints.count;
    tra_perfetto_add_endpoints(self, event, slice->span.track);
    close_slice(self, stack, at, event->time);
    bind_endpoints(self->trace, first, self->trace->endpoints.count);
}

static inline bool begins_before(const void *context, uint32_t left, uint32_t right)
{
    const perfetto_decoder *self = context;
    const tra_span *a = &self->trace->spans.items[left], *b = &self->trace->spans.items[right];
    const uint32_t *descriptors = self->descriptor_of_span.items;
    if (descriptors[left] != descriptors[right])
        return descriptors[left] < descriptors[right];
    return a->start != b->start ? a->start < b->start : a->depth < b->depth;
}

/* Takes the ends off the spans of disordered tracks, from `first` on, and lists those spans. */
static bool unpair(perfetto_decoder *self, size_t first, size_t first_open, tra_indexes *begins)
{
    for (size_t i = first; i < self->trace->spans.count; i++) {
        tra_span *span = &self->trace->spans.items[i];
        uint32_t descriptor = self->descriptor_of_span.items[i];
        bool has_end = i < first_open;
        if (!self->descriptors.items[descriptor].is_disordered ||
            (has_end && span->start == span->end))
            continue;
        if ((has_end && !TRA_PUSH(&self->loose_ends, (tra_point){span->end, descriptor})) ||
            !TRA_PUSH(begins, (uint32_t)i))
            return false;
        span->end = self->latest_time;
        span->flags |= TRA_FLAG_UNCLOSED;
    }
    return tra_points_sort(&self->loose_ends) &&
           tra_sort_indexes(begins->items, begins->count, begins_before, self);
}

/* At one time ends come first, unless nothing is open. The stack grows in `begins`, behind `next`.
 */
static void pair_by_time(perfetto_decoder *self, tra_indexes *begins)
{
    tra_span *spans = self->trace->spans.items;
    size_t next = 0, open = 0;
    for (size_t i = 0; i < self->loose_ends.count; i++) {
        const tra_point *end = &self->loose_ends.items[i];
        open = i && end[-1].line == end->line ? open : 0;
        for (; next < begins->count; next++) {
            uint32_t span = begins->items[next], line = self->descriptor_of_span.items[span];
            if (line > end->line || (line == end->line && (open ? spans[span].start >= end->time
                                                                : spans[span].start > end->time)))
                break;
            if (line == end->line)
                begins->items[open++] = span;
        }
        tra_span *span = open ? &spans[begins->items[--open]] : NULL;
        if (span) {
            span->end = end->time;
            span->flags &= ~(uint32_t)TRA_FLAG_UNCLOSED;
        } else {
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_ORPHAN_END,
                     tra_in_file(self->decoding->file->name),
                     "an end has no begin, and is ignored");
        }
    }
}

void tra_perfetto_end_all_slices(perfetto_decoder *self)
{
    tra_trace *trace = self->trace;
    size_t first_open = trace->spans.count, first = self->decoding->is_held ? 0 : first_open;
    for (size_t i = 0; i < self->stacks.count; i++) {
        perfetto_stack *stack = &self->stacks.items[i];
        while (stack->open.count && !trace->failed) {
            self->arguments.size = 0;
            TRA_LAST(&stack->open).span.flags |= TRA_FLAG_UNCLOSED;
            close_slice(self, stack, stack->open.count - 1, self->latest_time);
        }
    }
    bool is_disordered = false;
    for (size_t i = 0; i < self->descriptors.count; i++)
        is_disordered |= self->descriptors.items[i].is_disordered;
    tra_indexes begins = {0};
    trace->failed = trace->failed || (is_disordered && !unpair(self, first, first_open, &begins));
    if (is_disordered && !trace->failed)
        pair_by_time(self, &begins);
    free(begins.items);
    for (size_t i = is_disordered ? first : first_open; i < trace->spans.count; i++) {
        tra_span *span = &trace->spans.items[i];
        /* Times that a shift took far below 0 can lie too far apart. */
        if (!tra_times_are_usable(span->start, span->end))
            span->end = span->start;
        if (span->flags & TRA_FLAG_UNCLOSED)
            tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNCLOSED,
                     tra_in_file(self->decoding->file->name),
                     "'%.100s' never ends; it is flagged, and ended at the file's last time",
                     span->name ? tra_trace_name(trace, span->name).data : "");
    }
}
