/* Reading a span's kind, track, detail and arguments from its event. */
#include "base/number.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/reserved.h"
#include "model/arguments.h"

static tra_argument typed(const tra_json_member *member)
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
static bool read_reserved(const tra_json_member *member, tra_json_span *read)
{
    int64_t number = 0;
    bool is_number = tra_parse_int(member->value.text, &number) && number >= 0;
    if (is_number && tra_text_equals(member->name, TRA_TEXT(TRA_JSON_FLAGS))) {
        read->span.flags = (uint32_t)number & TRA_ALL_FLAGS;
        return true;
    }
    if (is_number && tra_text_equals(member->name, TRA_TEXT(TRA_JSON_LINK))) {
        read->link = number;
        return true;
    }
    for (uint32_t kind = 0;
         tra_text_equals(member->name, TRA_TEXT(TRA_JSON_KIND)) && kind < TRA_KIND_SAMPLE; kind++) {
        if (tra_text_equals(member->value.text, tra_text_of(tra_kind_names()[kind]))) {
            read->span.kind = kind;
            return true;
        }
    }
    return false;
}

void tra_json_read_arguments(tra_json_interpreter *self, tra_json_span *read)
{
    uint32_t wants = self->decoding->wants;
    self->arguments.size = 0;
    for (size_t i = 0; i < self->event->arguments.count; i++) {
        const tra_json_member *member = &self->event->arguments.items[i];
        int64_t correlation;
        if (tra_text_equals(member->name, TRA_TEXT("detail")) &&
            member->value.type == TRA_JSON_STRING) {
            if (wants & TRA_WANT_DETAILS)
                read->detail = member->value.text;
            continue;
        }
        if (tra_text_starts_with(member->name, TRA_TEXT("tra.")) && read_reserved(member, read))
            continue;
        if ((wants & TRA_WANT_LINKS) && !self->has_declarations &&
            tra_text_equals(member->name, TRA_TEXT("correlation")) &&
            tra_json_parse_id(member->value.text, &correlation) && correlation > 0) {
            read->link = correlation;
            self->has_correlations = true;
        }
        if (wants & TRA_WANT_ARGUMENTS) {
            tra_argument argument = typed(member);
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

static uint32_t kind_of(tra_json_role category)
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

/* rpd2tracing gives the type of an operation as "desc". */
static uint32_t kind_on_rpd_gpu(const tra_raw_event *event)
{
    tra_text type = tra_json_text_argument(event, "desc");
    if (!type.data)
        return TRA_KIND_REGION;
    return tra_json_copy_direction(type).data || tra_text_starts_with(type, TRA_TEXT("Copy")) ||
                   tra_text_starts_with(type, TRA_TEXT("Memcpy"))
               ? TRA_KIND_COPY
               : TRA_KIND_KERNEL;
}

static void place_gpu_work(tra_json_interpreter *self, const tra_span *span)
{
    tra_track *track = &self->trace->tracks.items[span->track];
    if (track->type != TRA_TRACK_QUEUE) {
        track->type = TRA_TRACK_QUEUE;
        int64_t device = tra_json_int_argument(self->event, "device");
        if (device == TRA_NULL_INT && track->device == TRA_NULL_INT &&
            !tra_json_parse_id(tra_raw_event_text(self->event, TRA_FIELD_PID), &device))
            device = TRA_NULL_INT;
        if (device != TRA_NULL_INT)
            track->device = device;
    }
    if (span->kind == TRA_KIND_COPY && tra_wants(self->decoding, TRA_WANT_ARGUMENTS) &&
        !tra_raw_event_argument(self->event, TRA_TEXT("direction")))
        tra_arguments_add_text(&self->arguments, "direction",
                               tra_json_copy_direction(tra_trace_name(self->trace, span->name)));
}

/* Works out from a producer's habits what our own files state outright. */
static void infer_track(tra_json_interpreter *self, tra_span *span, tra_json_role category)
{
    const tra_json_track *known = &self->tracks.items[span->track];
    if (self->processes.items[known->process].is_rpd_gpu && span->kind == TRA_KIND_REGION)
        span->kind = kind_on_rpd_gpu(self->event);
    if (TRA_KIND_BIT(span->kind) & TRA_GPU_KINDS)
        place_gpu_work(self, span);
    else if (category == TRA_ROLE_GPU_MARKER || category == TRA_ROLE_GPU_WAIT)
        span->track = tra_json_find_overlay(self, span->track, span->category);
}

bool tra_json_read_span(tra_json_interpreter *self, int64_t start, tra_json_span *read)
{
    const tra_raw_event *event = self->event;
    tra_text name = tra_raw_event_text(event, TRA_FIELD_NAME);
    tra_text category = tra_raw_event_text(event, TRA_FIELD_CAT);
    *read = (tra_json_span){.span = {.start = start, .end = start}};
    tra_span *span = &read->span;
    tra_json_role role = TRA_ROLE_NONE;
    if (category.size) {
        span->category = tra_trace_intern(self->trace, category);
        role = tra_json_role_of(self, span->category);
    }
    span->kind = is_clang_total(event, name, start) ? TRA_KIND_SUMMARY : kind_of(role);
    tra_json_read_arguments(self, read);
    /* Clang gives each of its many summary rows a thread, so they are dropped before one is made.
     */
    if (span->kind == TRA_KIND_SUMMARY &&
        !(self->decoding->kinds & TRA_KIND_BIT(TRA_KIND_SUMMARY)) &&
        tra_text_equals(tra_raw_event_text(event, TRA_FIELD_PH), TRA_TEXT("X")))
        return false;

    span->name = tra_trace_intern(self->trace, name.data ? name : TRA_TEXT(""));
    self->is_clang = self->is_clang || tra_json_role_of(self, span->name) == TRA_ROLE_CLANG;
    span->track = tra_json_find_thread(self, tra_raw_event_text(event, TRA_FIELD_TID));
    if (self->trace->failed)
        return false;
    const tra_json_track *known = &self->tracks.items[span->track];
    span->depth = (uint32_t)tra_min(known->open_count, TRA_DEEPEST);
    if (known->is_declared)
        span->track = known->lane_of;
    else
        infer_track(self, span, role);
    return !self->trace->failed;
}

void tra_json_add_span(tra_json_interpreter *self, tra_json_span *read)
{
    if (read->span.start != read->span.end)
        read->span.flags &= ~(uint32_t)TRA_FLAG_INSTANT;
    if (read->detail.size)
        read->span.detail = tra_pool_add(&self->trace->texts, read->detail);
    if (self->arguments.size || self->arguments.failed)
        read->span.arguments = tra_arguments_store(self->trace, &self->arguments);
    tra_trace_push_span(self->trace, read->span, read->link);
}
