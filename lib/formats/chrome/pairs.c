/* Spans written as two events: B and E on a thread, b and e under a category and an id,
 * which holds across processes unless it is local. */
#include "base/sort.h"
#include "formats/chrome/interpreter.h"
#include "model/arguments.h"

enum {
    /* How far down an end looks for a begin of its own name and process. */
    NAME_SEARCH_DEPTH = 64,
    /* Ids are forgotten, when none is open, once there are this many. */
    ASYNC_KEYS_KEPT = 1024,
};

static bool is_clang_source(const tra_chrome_interpreter *self)
{
    return tra_text_equals(tra_raw_event_text(self->event, TRA_FIELD_CAT), TRA_TEXT("Source"));
}

/* The stack that an event pairs on. */
typedef struct pairing {
    tra_chrome_stack *stack; /* NULL when out of memory */
    uint32_t index, process;
    bool is_async;
} pairing;

static pairing async_pairing(tra_chrome_interpreter *self)
{
    const tra_raw_event *event = self->event;
    if (self->open_async_count == 0 && self->async_stacks.count > ASYNC_KEYS_KEPT) {
        tra_pool_clear(&self->async_keys);
        self->async_stacks.count = 0;
    }
    uint32_t process = tra_chrome_find_process(self);
    tra_text scoped_id = tra_raw_event_text(event, TRA_FIELD_ID2);
    tra_chrome_key_start(self, tra_raw_event_text(event, TRA_FIELD_CAT));
    tra_chrome_key_add(self, scoped_id.data ? scoped_id : tra_raw_event_text(event, TRA_FIELD_ID));
    if (tra_chrome_has_local_id(event))
        tra_chrome_key_add(self, TRA_KEY(process));
    uint32_t id = self->trace->failed ? 0 : tra_chrome_key_find(self, &self->async_keys);
    if (id > self->async_stacks.count && !TRA_PUSH(&self->async_stacks, TRA_CHROME_EMPTY_STACK))
        self->trace->failed = true;
    return self->trace->failed
               ? (pairing){0}
               : (pairing){&self->async_stacks.items[id - 1], id - 1, process, true};
}

/* Clang gives all its Source spans one id, and they nest among themselves, so they pair on a track
 * beside their thread's. */
static pairing pairing_of(tra_chrome_interpreter *self, bool is_async)
{
    if (is_async && !is_clang_source(self))
        return async_pairing(self);
    uint32_t track = tra_chrome_find_thread(self, tra_raw_event_text(self->event, TRA_FIELD_TID));
    if (is_async && track != TRA_NONE)
        track =
            tra_chrome_find_overlay(self, track, tra_trace_intern(self->trace, TRA_TEXT("Source")));
    return (pairing){track == TRA_NONE ? NULL : &self->tracks.items[track].stack, track, 0, false};
}

/* Holds the event, with its arguments. A begin becomes the innermost of its stack. */
static void push_open(tra_chrome_interpreter *self, const tra_chrome_span *read, pairing on,
                      bool is_end)
{
    uint32_t index = self->first_free;
    if (index != TRA_NONE) {
        self->first_free = self->open_spans.items[index].next;
    } else if (TRA_EXTEND(&self->open_spans, self->open_spans.count + 1)) {
        index = (uint32_t)self->open_spans.count - 1;
    } else {
        self->trace->failed = true;
        return;
    }
    tra_chrome_open_span *open = &self->open_spans.items[index];
    open->span = read->span;
    open->link = read->link;
    open->offset = self->offset;
    open->endpoint = 0;
    open->stack = on.index;
    open->process = on.process;
    open->is_async = on.is_async;
    open->is_open = true;
    open->is_end = is_end;
    open->detail.size = open->arguments.size = 0;
    tra_buffer_add_text(&open->detail, read->detail);
    tra_buffer_add_text(&open->arguments, tra_buffer_text(&self->arguments));
    self->trace->failed |= open->detail.failed || open->arguments.failed || self->arguments.failed;
    self->open_async_count += on.is_async;
    if (!is_end) {
        open->next = on.stack->innermost;
        on.stack->innermost = index;
        on.stack->open_count++;
    }
}

/* Pairing follows the file, which keeps memory flat, until that would make time run backwards. */
static void check_order(tra_chrome_interpreter *self, pairing on, int64_t time)
{
    tra_chrome_stack *stack = on.stack;
    if (stack->is_out_of_order || (time >= stack->latest_orphan &&
                                   (stack->innermost == TRA_NONE ||
                                    time >= self->open_spans.items[stack->innermost].span.start)))
        return;
    stack->is_out_of_order = true;
    /* The ends of an async span are often written by different threads, in any order. */
    if (!on.is_async)
        TRA_CHROME_WARN(
            self, TRA_DIAGNOSTIC_ASSUMED,
            "a thread's begins and ends are out of order; from here on they are paired by "
            "time, and those before in the order of the file");
}

void tra_chrome_begin_span(tra_chrome_interpreter *self, int64_t time, bool is_async)
{
    tra_chrome_span read;
    if (!tra_chrome_read_span(self, time, &read))
        return;
    pairing on = pairing_of(self, is_async);
    if (!on.stack)
        return;
    if (on.is_async) {
        read.span.track = tra_chrome_find_overlay(self, TRA_NONE, read.span.category);
    } else if (is_async) {
        read.span.track = self->tracks.items[on.index].lane_of;
        read.span.depth = (uint32_t)tra_min(on.stack->open_count, TRA_DEEPEST);
    }
    check_order(self, on, time);
    push_open(self, &read, on, false);
    if (TRA_LIKELY(!(self->event->present & 1U << TRA_FIELD_BIND_ID)) || self->trace->failed)
        return;
    size_t endpoints = self->trace->endpoints.count;
    tra_chrome_bind_flow(self, time, read.span.track, TRA_NONE);
    if (self->trace->endpoints.count > endpoints)
        self->open_spans.items[on.stack->innermost].endpoint = (uint32_t)endpoints + 1;
}

/* Adds the span, with the arguments in `self->arguments` laid over its own, and frees its slot. */
static void close_open(tra_chrome_interpreter *self, uint32_t index, int64_t time,
                       tra_text end_detail)
{
    tra_chrome_open_span *open = &self->open_spans.items[index];
    tra_chrome_span read = {open->span,
                            open->detail.size ? tra_buffer_text(&open->detail) : end_detail,
                            open->link, TRA_NULL_INT, TRA_NULL_INT};
    read.span.end = time;
    self->key.size = 0;
    tra_buffer_add_text(&self->key, tra_buffer_text(&self->arguments));
    self->arguments.size = 0;
    tra_arguments_merge(&self->arguments, tra_buffer_text(&open->arguments),
                        tra_buffer_text(&self->key), true);
    self->trace->failed |= self->key.failed;
    if (tra_times_are_usable(read.span.start, time)) {
        tra_chrome_add_span(self, &read);
        if (TRA_UNLIKELY(open->endpoint) && !self->trace->failed)
            self->trace->endpoints.items[open->endpoint - 1].span =
                (uint32_t)self->trace->spans.count - 1;
    } else {
        TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                        "skipped a span that ends before it begins, or lasts too long to measure");
    }
    open->is_open = false;
    open->next = self->first_free;
    self->first_free = index;
}

/* An end closes the innermost begin of its name, if it has one, and of several processes' its own.
 * Failing that it closes the innermost of all. */
static uint32_t take_begin(tra_chrome_interpreter *self, uint32_t *innermost, tra_text name,
                           uint32_t process)
{
    uint32_t *found = NULL, *place = innermost;
    for (int depth = 0; *place != TRA_NONE && depth <= NAME_SEARCH_DEPTH; depth++) {
        tra_chrome_open_span *open = &self->open_spans.items[*place];
        bool has_name =
            !name.size || tra_text_equals(name, tra_trace_name(self->trace, open->span.name));
        if (has_name && (!found || open->process == process))
            found = place;
        if (has_name && open->process == process)
            break;
        place = &open->next;
    }
    if (!found) {
        found = innermost;
        self->open_spans.items[*found].span.flags |= TRA_FLAG_MISMATCHED;
        TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_MISMATCHED,
                        "an end names no open span; it ends the innermost, which is flagged");
    }
    uint32_t index = *found;
    *found = self->open_spans.items[index].next;
    return index;
}

static void warn_of_orphan(tra_chrome_interpreter *self)
{
    TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_ORPHAN_END, "an end has no begin before it");
}

void tra_chrome_end_span(tra_chrome_interpreter *self, int64_t time, bool is_async)
{
    tra_text name = tra_raw_event_text(self->event, TRA_FIELD_NAME);
    tra_chrome_span end = {.span.start = time};
    tra_chrome_read_arguments(self, &end);
    pairing on = pairing_of(self, is_async);
    if (!on.stack)
        return;
    check_order(self, on, time);
    if (on.stack->is_out_of_order || on.stack->innermost == TRA_NONE) {
        on.stack->latest_orphan = time;
        end.span.name = tra_trace_intern(self->trace, name);
        push_open(self, &end, on, true);
    } else {
        on.stack->open_count--;
        self->open_async_count -= on.is_async;
        close_open(self, take_begin(self, &on.stack->innermost, name, on.process), time,
                   end.detail);
    }
}

static uint64_t stack_of(const tra_chrome_open_span *open)
{
    return (uint64_t)open->is_async << 32 | open->stack;
}

static inline bool waits_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_chrome_open_span *all = context, *a = &all[left], *b = &all[right];
    return stack_of(a) != stack_of(b)       ? stack_of(a) < stack_of(b)
           : a->span.start != b->span.start ? a->span.start < b->span.start
                                            : a->offset < b->offset;
}

/* Replays what is left on each stack in order of time. */
static void pair_by_time(tra_chrome_interpreter *self, const uint32_t *order)
{
    uint64_t stack = 0;
    uint32_t innermost = TRA_NONE;
    for (size_t i = 0; i < self->open_spans.count; i++) {
        tra_chrome_open_span *held = &self->open_spans.items[order[i]];
        if (!held->is_open)
            continue;
        if (stack_of(held) != stack)
            innermost = TRA_NONE;
        stack = stack_of(held);
        self->offset = held->offset;
        if (!held->is_end) {
            held->next = innermost;
            innermost = order[i];
        } else if (innermost == TRA_NONE) {
            warn_of_orphan(self);
        } else {
            self->arguments.size = 0;
            tra_buffer_add_text(&self->arguments, tra_buffer_text(&held->arguments));
            close_open(self,
                       take_begin(self, &innermost, tra_trace_name(self->trace, held->span.name),
                                  held->process),
                       held->span.start, tra_buffer_text(&held->detail));
        }
    }
}

void tra_chrome_end_open_spans(tra_chrome_interpreter *self)
{
    uint32_t *order = tra_indexes_up_to(self->open_spans.count);
    if (order &&
        tra_sort_indexes(order, self->open_spans.count, waits_before, self->open_spans.items))
        pair_by_time(self, order);
    else
        self->trace->failed = true;
    free(order);
    for (uint32_t i = 0; i < self->open_spans.count; i++) {
        tra_chrome_open_span *open = &self->open_spans.items[i];
        if (!open->is_open || open->is_end)
            continue;
        tra_text name = tra_trace_name(self->trace, open->span.name);
        tra_warn(self->decoding->diagnostics, TRA_DIAGNOSTIC_UNCLOSED,
                 tra_in_file(self->decoding->file->name),
                 "'%.100s' never ends; it is flagged, and ended at the file's last time",
                 name.data ? name.data : "");
        open->span.flags |= TRA_FLAG_UNCLOSED;
        self->arguments.size = 0;
        close_open(self, i, self->latest_time, TRA_NO_TEXT);
    }
}
