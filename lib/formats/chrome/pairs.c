/* Spans written as two events: B and E on a thread, b and e under a category and an id. */
#include "base/sort.h"
#include "formats/chrome/interpreter.h"
#include "model/arguments.h"

enum {
    /* How far down an end looks for a begin of its own name. */
    NAME_SEARCH_DEPTH = 64,
    /* Ids are forgotten, when none is open, once there are this many. */
    ASYNC_KEYS_KEPT = 1024,
};

static bool is_clang_source(const tra_json_interpreter *self)
{
    return tra_text_equals(tra_raw_event_text(self->event, TRA_FIELD_CAT), TRA_TEXT("Source"));
}

/* Where the newest open span with the event's id is noted; NULL when out of memory. */
static uint32_t *async_innermost(tra_json_interpreter *self)
{
    const tra_raw_event *event = self->event;
    if (self->open_async_count == 0 && self->async_innermost.count > ASYNC_KEYS_KEPT) {
        tra_pool_clear(&self->async_keys);
        self->async_innermost.count = 0;
    }
    tra_text scoped_id = tra_raw_event_text(event, TRA_FIELD_ID2);
    tra_json_key_start(self, tra_raw_event_text(event, TRA_FIELD_CAT));
    tra_json_key_add(self, scoped_id.data ? scoped_id : tra_raw_event_text(event, TRA_FIELD_ID));
    if (!tra_text_starts_with(scoped_id, TRA_TEXT("{\"global\"")))
        tra_json_key_add(self, tra_raw_event_text(event, TRA_FIELD_PID));
    uint32_t id = self->trace->failed ? 0 : tra_json_key_find(self, &self->async_keys);
    if (id > self->async_innermost.count && !TRA_PUSH(&self->async_innermost, TRA_NONE))
        self->trace->failed = true;
    return self->trace->failed ? NULL : &self->async_innermost.items[id - 1];
}

/* The track whose stack of open spans the event works on. Clang gives all its Source spans one id,
 * and they nest among themselves, so they get a stack beside their thread's. */
static tra_json_track *stack_of(tra_json_interpreter *self, bool is_source)
{
    uint32_t track = tra_json_find_thread(self, tra_raw_event_text(self->event, TRA_FIELD_TID));
    if (is_source && track != TRA_NONE)
        track =
            tra_json_find_overlay(self, track, tra_trace_intern(self->trace, TRA_TEXT("Source")));
    return track == TRA_NONE ? NULL : &self->tracks.items[track];
}

/* Holds the event, with its arguments, at the head of a list. */
static void push_open(tra_json_interpreter *self, const tra_json_span *read,
                      const tra_json_track *stack, bool is_end, uint32_t *innermost)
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
    tra_json_open_span *open = &self->open_spans.items[index];
    open->span = read->span;
    open->link = read->link;
    open->offset = self->offset;
    open->stack = stack ? (uint32_t)(stack - self->tracks.items) : TRA_NONE;
    open->is_open = true;
    open->is_end = is_end;
    open->next = *innermost;
    open->detail.size = open->arguments.size = 0;
    tra_buffer_add_text(&open->detail, read->detail);
    tra_buffer_add_text(&open->arguments, tra_buffer_text(&self->arguments));
    self->trace->failed |= open->detail.failed || open->arguments.failed || self->arguments.failed;
    *innermost = index;
}

/* Pairing follows the file, which keeps memory flat, until that would make time run backwards. */
static void check_order(tra_json_interpreter *self, tra_json_track *stack, int64_t time)
{
    if (stack->is_tangled || (time >= stack->latest_orphan &&
                              (stack->innermost == TRA_NONE ||
                               time >= self->open_spans.items[stack->innermost].span.start)))
        return;
    stack->is_tangled = true;
    TRA_JSON_WARN(self, TRA_DIAGNOSTIC_ASSUMED,
                  "a thread's begins and ends are out of order; from here on they are paired by "
                  "time, and those before in the order of the file");
}

void tra_json_begin_span(tra_json_interpreter *self, int64_t time, bool is_async)
{
    tra_json_span read;
    if (!tra_json_read_span(self, time, &read))
        return;
    if (is_async && !is_clang_source(self)) {
        read.span.track = tra_json_find_overlay(self, TRA_NONE, read.span.category);
        uint32_t *innermost = async_innermost(self);
        if (innermost)
            push_open(self, &read, NULL, false, innermost);
        self->open_async_count++;
        return;
    }
    tra_json_track *stack = stack_of(self, is_async);
    if (!stack)
        return;
    if (is_async) {
        read.span.track = stack->lane_of;
        read.span.depth = (uint32_t)tra_min(stack->open_count, TRA_DEEPEST);
    }
    check_order(self, stack, time);
    push_open(self, &read, stack, false, &stack->innermost);
    stack->open_count++;
}

/* Adds the span, with the arguments in `self->arguments` laid over its own, and frees its slot. */
static void close_open(tra_json_interpreter *self, uint32_t index, int64_t time,
                       tra_text end_detail)
{
    tra_json_open_span *open = &self->open_spans.items[index];
    tra_json_span read = {
        open->span, open->detail.size ? tra_buffer_text(&open->detail) : end_detail, open->link};
    read.span.end = time;
    self->key.size = 0;
    tra_buffer_add_text(&self->key, tra_buffer_text(&self->arguments));
    self->arguments.size = 0;
    tra_arguments_merge(&self->arguments, tra_buffer_text(&open->arguments),
                        tra_buffer_text(&self->key), true);
    self->trace->failed |= self->key.failed;
    if (tra_times_are_usable(read.span.start, time))
        tra_json_add_span(self, &read);
    else
        TRA_JSON_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                      "skipped a span that ends before it begins, or lasts too long to measure");
    open->is_open = false;
    open->next = self->first_free;
    self->first_free = index;
}

/* An end that has a name closes the begin of that name; otherwise, or failing that, the innermost.
 */
static uint32_t take_begin(tra_json_interpreter *self, uint32_t *innermost, tra_text name)
{
    uint32_t *place = innermost;
    for (int depth = 0; name.size; depth++) {
        tra_json_open_span *open = &self->open_spans.items[*place];
        if (tra_text_equals(name, tra_trace_name(self->trace, open->span.name)))
            break;
        place = &open->next;
        if (*place == TRA_NONE || depth == NAME_SEARCH_DEPTH) {
            place = innermost;
            self->open_spans.items[*place].span.flags |= TRA_FLAG_MISMATCHED;
            TRA_JSON_WARN(self, TRA_DIAGNOSTIC_MISMATCHED,
                          "an end names no open span; it ends the innermost, which is flagged");
            break;
        }
    }
    uint32_t index = *place;
    *place = self->open_spans.items[index].next;
    return index;
}

static void warn_of_orphan(tra_json_interpreter *self)
{
    TRA_JSON_WARN(self, TRA_DIAGNOSTIC_ORPHAN_END, "an end has no begin before it");
}

void tra_json_end_span(tra_json_interpreter *self, int64_t time, bool is_async)
{
    tra_text name = tra_raw_event_text(self->event, TRA_FIELD_NAME);
    tra_json_span end = {.span.start = time};
    tra_json_read_arguments(self, &end);
    if (is_async && !is_clang_source(self)) {
        uint32_t *innermost = async_innermost(self);
        if (innermost && *innermost == TRA_NONE) {
            warn_of_orphan(self);
        } else if (innermost) {
            self->open_async_count--;
            close_open(self, take_begin(self, innermost, name), time, end.detail);
        }
        return;
    }
    tra_json_track *stack = stack_of(self, is_async);
    if (!stack)
        return;
    check_order(self, stack, time);
    if (stack->is_tangled || stack->innermost == TRA_NONE) {
        stack->latest_orphan = time;
        end.span.name = tra_trace_intern(self->trace, name);
        push_open(self, &end, stack, true, &(uint32_t){TRA_NONE});
    } else {
        stack->open_count--;
        close_open(self, take_begin(self, &stack->innermost, name), time, end.detail);
    }
}

static inline bool waits_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_json_open_span *all = context, *a = &all[left], *b = &all[right];
    return a->stack != b->stack             ? a->stack < b->stack
           : a->span.start != b->span.start ? a->span.start < b->span.start
                                            : a->offset < b->offset;
}

/* Replays what is left on each thread in order of time. */
static void pair_by_time(tra_json_interpreter *self, const uint32_t *order)
{
    uint32_t stack = TRA_NONE, innermost = TRA_NONE;
    for (size_t i = 0; i < self->open_spans.count; i++) {
        tra_json_open_span *edge = &self->open_spans.items[order[i]];
        if (!edge->is_open || edge->stack == TRA_NONE)
            continue;
        if (edge->stack != stack)
            innermost = TRA_NONE;
        stack = edge->stack;
        self->offset = edge->offset;
        if (!edge->is_end) {
            edge->next = innermost;
            innermost = order[i];
        } else if (innermost == TRA_NONE) {
            warn_of_orphan(self);
        } else {
            self->arguments.size = 0;
            tra_buffer_add_text(&self->arguments, tra_buffer_text(&edge->arguments));
            close_open(self,
                       take_begin(self, &innermost, tra_trace_name(self->trace, edge->span.name)),
                       edge->span.start, tra_buffer_text(&edge->detail));
        }
    }
}

void tra_json_end_open_spans(tra_json_interpreter *self)
{
    uint32_t *order = tra_indexes_up_to(self->open_spans.count);
    if (order &&
        tra_sort_indexes(order, self->open_spans.count, waits_before, self->open_spans.items))
        pair_by_time(self, order);
    else
        self->trace->failed = true;
    free(order);
    for (uint32_t i = 0; i < self->open_spans.count; i++) {
        tra_json_open_span *open = &self->open_spans.items[i];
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
