/* Reading a span's kind, track, detail and arguments from its event. */
#include "formats/chrome/chrome.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/reserved.h"
#include "formats/gpu_words.h"
#include "formats/pytorch_words.h"
#include "model/arguments.h"

tra_argument tra_chrome_typed(const tra_json_member *member)
{
    tra_text text = member->value.text;
    tra_argument argument = {.name = member->name, .type = TRA_TYPE_JSON, .text = text};
    if (member->value.type == TRA_JSON_STRING) {
        argument.type = TRA_TYPE_TEXT;
    } else if (member->value.type == TRA_JSON_BOOL) {
        argument.type = TRA_TYPE_BOOL;
        argument.integer = text.data[0] == 't';
    } else if (member->value.type == TRA_JSON_NUMBER) {
        /* An integer too large for 64 bits, such as an address, stays text rather than be rounded.
         */
        if (tra_parse_int(text, &argument.integer))
            argument.type = TRA_TYPE_INT;
        else if (strspn(text.data, "-0123456789") < text.size &&
                 tra_parse_real(text, &argument.real))
            argument.type = TRA_TYPE_REAL;
    }
    return argument;
}

/* False if the argument is not one of formats/chrome/reserved.h. */
static bool read_reserved(const tra_json_member *member, tra_chrome_span *read)
{
    int64_t number = 0;
    bool is_number = tra_parse_int(member->value.text, &number) && number >= 0;
    if (is_number && tra_text_equals(member->name, TRA_TEXT(TRA_CHROME_FLAGS))) {
        read->span.flags = (uint32_t)number & TRA_ALL_FLAGS;
        return true;
    }
    if (is_number && tra_text_equals(member->name, TRA_TEXT(TRA_CHROME_LINK))) {
        read->link = number;
        return true;
    }
    for (uint32_t kind = 0;
         tra_text_equals(member->name, TRA_TEXT(TRA_CHROME_KIND)) && kind < TRA_KIND_SAMPLE;
         kind++) {
        if (tra_text_equals(member->value.text, tra_text_of(tra_kind_names()[kind]))) {
            read->span.kind = kind;
            return true;
        }
    }
    return false;
}

/* See TRA_WANT_FEW_ARGUMENTS. */
static bool wants_all_arguments(const tra_chrome_interpreter *self,
                                const tra_chrome_bare_span *span)
{
    if (!(self->wants & TRA_WANT_FEW_ARGUMENTS) || self->has_declarations)
        return self->wants & TRA_WANT_ARGUMENTS;
    if (span->kind == TRA_KIND_KERNEL)
        return tra_raw_event_argument(self->event, TRA_TEXT(TRA_ARGUMENT_COLLECTIVE));
    return span->kind == TRA_KIND_COPY || span->role == TRA_SPAN_COLLECTIVE ||
           span->role == TRA_SPAN_ALLOCATION;
}

/* The few that are wanted of any span. */
static bool is_wanted_argument(uint32_t wants, tra_text name)
{
    return (wants & TRA_WANT_ARGUMENTS) &&
           (tra_text_equals(name, TRA_TEXT("size")) || tra_text_equals(name, TRA_TEXT("bytes")) ||
            tra_text_equals(name, TRA_TEXT("direction")) ||
            ((wants & TRA_WANT_SHAPES) && (tra_text_equals(name, TRA_TEXT(TRA_ARGUMENT_SHAPES)) ||
                                           tra_text_equals(name, TRA_TEXT(TRA_ARGUMENT_DTYPES)))));
}

void tra_chrome_read_arguments(tra_chrome_interpreter *self, tra_chrome_span *read)
{
    uint32_t wants = self->wants;
    bool wants_all = wants_all_arguments(self, &read->span);
    read->correlation = read->rank = TRA_NULL_INT;
    self->arguments.size = 0;
    const tra_json_member *members = self->event->arguments.items;
    for (size_t i = 0, count = self->event->arguments.count; i < count; i++) {
        const tra_json_member *member = &members[i];
        if (tra_text_equals(member->name, TRA_TEXT("detail")) &&
            member->value.type == TRA_JSON_STRING) {
            if (wants & TRA_WANT_DETAILS)
                read->detail = member->value.text;
            continue;
        }
        if (tra_text_starts_with(member->name, TRA_TEXT(TRA_CHROME_PREFIX)) &&
            read_reserved(member, read))
            continue;
        if (tra_text_equals(member->name, TRA_TEXT("correlation")))
            read->correlation = tra_chrome_value_number(&member->value);
        else if (tra_text_equals(member->name, TRA_TEXT("rank")))
            read->rank = tra_chrome_value_number(&member->value);
        if (wants_all || is_wanted_argument(wants, member->name)) {
            tra_argument argument = tra_chrome_typed(member);
            tra_arguments_add(&self->arguments, &argument);
        }
    }
    if (!(wants & TRA_WANT_LINKS))
        read->link = 0;
}

static bool is_clang_total(const tra_raw_event *event, tra_text name, int64_t start)
{
    return start == 0 && tra_text_starts_with(name, TRA_TEXT("Total ")) &&
           tra_raw_event_argument(event, TRA_TEXT("avg ms"));
}

static uint32_t kind_of(tra_chrome_role category)
{
    switch (category) {
    case TRA_ROLE_KERNEL:
        return TRA_KIND_KERNEL;
    case TRA_ROLE_COPY:
        return TRA_KIND_COPY;
    case TRA_ROLE_MARKER:
    case TRA_ROLE_GPU_MARKER:
        return TRA_KIND_MARKER;
    case TRA_ROLE_SUMMARY:
        return TRA_KIND_SUMMARY;
    default:
        return TRA_KIND_REGION;
    }
}

enum tra_kind tra_chrome_category_kind(tra_text category)
{
    return (enum tra_kind)kind_of(tra_chrome_role_named(category));
}

/* rpd2tracing gives the type of an operation as "desc". */
static uint32_t kind_on_rpd_gpu(const tra_raw_event *event)
{
    tra_text type = tra_chrome_text_argument(event, "desc");
    if (!type.data)
        return TRA_KIND_REGION;
    return tra_gpu_copy_direction(type).data || tra_text_starts_with(type, TRA_TEXT("Copy")) ||
                   tra_text_starts_with(type, TRA_TEXT("Memcpy"))
               ? TRA_KIND_COPY
               : TRA_KIND_KERNEL;
}

static void place_gpu_work(tra_chrome_interpreter *self, const tra_chrome_bare_span *span)
{
    tra_track *track = &self->trace->tracks.items[span->track];
    if (track->type != TRA_TRACK_QUEUE) {
        track->type = TRA_TRACK_QUEUE;
        self->tracks.items[span->track].device = tra_chrome_int_argument(self->event, "device");
    }
    if (span->kind == TRA_KIND_COPY && (self->wants & TRA_WANT_ARGUMENTS) &&
        !tra_arguments_find(tra_buffer_text(&self->arguments), TRA_TEXT("direction"),
                            &(tra_argument){0}))
        tra_arguments_add_text(&self->arguments, "direction",
                               tra_gpu_copy_direction(tra_trace_name(self->trace, span->name)));
}

static tra_chrome_place place_of(const tra_chrome_bare_span *span, tra_chrome_role category)
{
    if (tra_kind_is_gpu_work(span->kind) || category == TRA_ROLE_GPU_MARKER ||
        category == TRA_ROLE_GPU_WAIT)
        return TRA_PLACE_GPU;
    return category == TRA_ROLE_HOST || category == TRA_ROLE_OPERATOR ? TRA_PLACE_HOST
                                                                      : TRA_PLACE_UNKNOWN;
}

/* Works out from a producer's habits what our own files state outright. Gives the span's track. */
static uint32_t infer_track(tra_chrome_interpreter *self, tra_chrome_span *read, uint32_t track,
                            tra_chrome_role category)
{
    tra_chrome_bare_span *span = &read->span;
    uint32_t owner = self->tracks.items[track].process;
    tra_chrome_process *process = &self->processes.items[owner];
    process->has_spans = true;
    if (process->is_rpd_gpu && span->kind == TRA_KIND_REGION)
        span->kind = kind_on_rpd_gpu(self->event);
    if (read->correlation > 0 && !self->has_declarations) {
        /* Even where no link is wanted, since this is how a merged file shows its ranks. */
        int64_t link = tra_chrome_link_of(self, owner, read->correlation, read->rank);
        read->link = self->wants & TRA_WANT_LINKS ? link : 0;
        self->has_correlations = true;
    }
    tra_chrome_place place = place_of(span, category);
    if (place == TRA_PLACE_UNKNOWN)
        return track;
    /* A merger puts the rank on every event. On only some, the argument means something else. */
    bool agrees = process->stated_rank == TRA_NULL_INT || process->stated_rank == read->rank;
    process->has_unranked_span |= read->rank < 0;
    process->stated_rank = agrees && read->rank >= 0 ? read->rank : -1;
    if (self->tracks.items[track].place != place)
        track = tra_chrome_place_event(self, track, place);
    if (track == TRA_NONE || place == TRA_PLACE_HOST)
        return track;
    if (!tra_kind_is_gpu_work(span->kind))
        return tra_chrome_find_overlay(self, track, span->category);
    span->track = track;
    place_gpu_work(self, span);
    return track;
}

/* A file has few, which mostly differ in size or in their first letter. */
static inline uint32_t intern_category(tra_chrome_interpreter *self, tra_text category)
{
    size_t mixed = category.size * 5 + (uint8_t)category.data[0];
    uint32_t *recent = &self->recent_categories[mixed % TRA_COUNT(self->recent_categories)];
    if (!tra_text_equals_inline(category, tra_trace_name(self->trace, *recent)))
        *recent = tra_trace_intern(self->trace, category);
    return *recent;
}

bool tra_chrome_read_span(tra_chrome_interpreter *self, int64_t start, tra_chrome_span *read)
{
    const tra_raw_event *event = self->event;
    tra_text name = tra_raw_event_text(event, TRA_FIELD_NAME);
    tra_text category = tra_raw_event_text(event, TRA_FIELD_CAT);
    *read = (tra_chrome_span){.span = {.start = start, .end = start}};
    tra_chrome_bare_span *span = &read->span;
    tra_chrome_role role = TRA_ROLE_NONE;
    if (category.size) {
        span->category = intern_category(self, category);
        role = tra_chrome_role_of(self, span->category);
    }
    tra_chrome_reading habits = {role, name, TRA_NONE, TRA_NO_TEXT};
    if (TRA_UNLIKELY(self->has_habits || role == TRA_ROLE_MTIA)) {
        tra_chrome_apply_habits(self, &habits);
        role = habits.role;
        name = habits.name;
    }
    span->kind = is_clang_total(event, name, start) ? TRA_KIND_SUMMARY : kind_of(role);
    if (role == TRA_ROLE_OPERATOR || role == TRA_ROLE_GPU_MARKER ||
        tra_text_equals(name, TRA_TEXT(TRA_PYTORCH_ALLOCATION)))
        span->role = tra_pytorch_role(category, name);
    tra_chrome_read_arguments(self, read);
    if (TRA_UNLIKELY(habits.direction.data) && (self->wants & TRA_WANT_ARGUMENTS))
        tra_chrome_state_direction(self, habits.direction);
    /* Clang gives each of its many summary rows a thread, so they are dropped before one is made.
     */
    if (span->kind == TRA_KIND_SUMMARY &&
        !(self->decoding->kinds & TRA_KIND_BIT(TRA_KIND_SUMMARY)) &&
        tra_text_equals(tra_raw_event_text(event, TRA_FIELD_PH), TRA_TEXT("X")))
        return false;

    span->name = tra_trace_intern(self->trace, name.data ? name : TRA_TEXT(""));
    tra_chrome_role name_role = tra_chrome_role_of(self, span->name);
    if (name_role == TRA_ROLE_CLANG || name_role == TRA_ROLE_COMPILE) {
        self->is_clang = true;
        span->role = name_role == TRA_ROLE_COMPILE ? TRA_SPAN_COMPILE : span->role;
    }
    uint32_t track = TRA_UNLIKELY(habits.track != TRA_NONE)
                         ? habits.track
                         : tra_chrome_find_thread(self, tra_raw_event_text(event, TRA_FIELD_TID));
    if (track == TRA_NONE)
        return false;
    const tra_chrome_track *known = &self->tracks.items[track];
    span->depth = (uint32_t)tra_min(known->stack.open_count, TRA_DEEPEST);
    track = known->is_declared ? known->lane_of : infer_track(self, read, track, role);
    span->track = track;
    return track != TRA_NONE;
}

/* Clang's passes over one function come together, and each repeats its long name. */
static inline uint32_t add_detail(tra_trace *trace, tra_text detail)
{
    uint32_t last = trace->spans.count ? TRA_LAST(&trace->spans).detail : 0;
    return last && tra_text_equals(detail, tra_trace_text(trace, last))
               ? last
               : tra_pool_add(&trace->texts, detail);
}

void tra_chrome_add_span(tra_chrome_interpreter *self, const tra_chrome_span *read)
{
    tra_trace *trace = self->trace;
    const tra_chrome_bare_span *span = &read->span;
    uint32_t detail = read->detail.size ? add_detail(trace, read->detail) : 0;
    uint32_t arguments = self->arguments.size || self->arguments.failed
                             ? tra_arguments_store(trace, &self->arguments)
                             : 0;
    tra_span *added = tra_trace_append_span(trace, span->track, read->link);
    if (!added)
        return;
    /* Bit fields are set last, or GCC would first read what the memory held. */
    *added = (tra_span){span->start, span->end, span->name, span->category, detail, arguments};
    added->track = span->track;
    added->flags = span->flags & ~(span->start == span->end ? 0U : TRA_FLAG_INSTANT);
    added->depth = span->depth;
    added->kind = span->kind;
    added->role = span->role;
}

static TRA_ALWAYS_INLINE void add_whole_span(tra_chrome_interpreter *self, int64_t start,
                                             int64_t end, uint32_t flags)
{
    tra_chrome_span read;
    if (!tra_chrome_read_span(self, start, &read))
        return;
    read.span.end = end;
    read.span.flags |= flags;
    tra_chrome_add_span(self, &read);
    self->latest = (tra_chrome_placing){read.correlation, read.rank, read.span.category,
                                        read.span.track, read.span.kind};
    tra_trace *trace = self->trace;
    if (TRA_UNLIKELY(self->event->present & 1U << TRA_FIELD_BIND_ID) && !trace->failed)
        tra_chrome_bind_flow(self, start, read.span.track, (uint32_t)trace->spans.count - 1);
}

/* Most events take this path. With all of it inlined, the span is made in registers. */
__attribute__((flatten)) void tra_chrome_add_complete(tra_chrome_interpreter *self)
{
    int64_t start, length, end;
    if (!tra_chrome_take_time(self, &start) || !(self->wants & TRA_WANT_SPANS))
        return;
    if (!tra_chrome_time(self->event, TRA_FIELD_DUR, &length) || length < 0 ||
        __builtin_add_overflow(start, length, &end)) {
        TRA_CHROME_WARN(self, TRA_DIAGNOSTIC_BAD_EVENT,
                        "skipped an event whose \"dur\" is missing, negative or out of range");
        return;
    }
    if (TRA_UNLIKELY(self->has_habits))
        tra_chrome_take_exact_times(self, &start, &end);
    self->latest_time = tra_max(self->latest_time, end);
    add_whole_span(self, start, end, 0);
}

void tra_chrome_add_instant(tra_chrome_interpreter *self, int64_t time)
{
    add_whole_span(self, time, time, TRA_FLAG_INSTANT);
}
