/* The public getters of an event. Each tolerates NULL, and a span's asked of a sample. */
#include "analyze/events/reader.h"
#include "model/arguments.h"

static const tra_span *span_of(const tra_event *event)
{
    return event && !event->sample ? &event->trace->spans.items[event->row.span] : NULL;
}

static const tra_series *series_of(const tra_event *event)
{
    return &event->trace->series.items[event->sample->series];
}

static uint32_t track_index(const tra_event *event)
{
    return !event ? TRA_NONE : event->sample ? series_of(event)->track : span_of(event)->track;
}

static const tra_track *track_of(const tra_event *event)
{
    uint32_t index = track_index(event);
    return index == TRA_NONE ? NULL : &event->trace->tracks.items[index];
}

static const char *name_of(const tra_event *event, uint32_t id)
{
    return tra_trace_name(event->trace, id).data;
}

int32_t tra_event_kind(const tra_event *event)
{
    return !event ? 0 : event->sample ? TRA_KIND_SAMPLE : (int32_t)span_of(event)->kind;
}

int32_t tra_event_flags(const tra_event *event)
{
    return span_of(event) ? (int32_t)span_of(event)->flags : 0;
}

const char *tra_event_name(const tra_event *event)
{
    return event ? name_of(event, event->sample ? series_of(event)->name : span_of(event)->name)
                 : NULL;
}

const char *tra_event_category(const tra_event *event)
{
    return span_of(event) ? name_of(event, span_of(event)->category) : NULL;
}

const char *tra_event_detail(const tra_event *event)
{
    return span_of(event) ? tra_trace_text(event->trace, span_of(event)->detail).data : NULL;
}

int64_t tra_event_start_ns(const tra_event *event)
{
    return !event ? TRA_NULL_INT : event->sample ? event->sample->start : span_of(event)->start;
}

int64_t tra_event_end_ns(const tra_event *event)
{
    return !event ? TRA_NULL_INT : event->sample ? event->sample->end : span_of(event)->end;
}

double tra_event_value(const tra_event *event)
{
    return event && event->sample ? event->sample->value : NAN;
}

int64_t tra_event_id(const tra_event *event)
{
    return span_of(event) ? event->row.id : TRA_NULL_INT;
}

int64_t tra_event_parent_id(const tra_event *event)
{
    return span_of(event) ? event->row.parent_id : TRA_NULL_INT;
}

int64_t tra_event_depth(const tra_event *event)
{
    return span_of(event) ? event->row.depth : TRA_NULL_INT;
}

int64_t tra_event_link(const tra_event *event)
{
    int64_t link = span_of(event) ? tra_trace_link(event->trace, event->row.span) : 0;
    return link ? link : TRA_NULL_INT;
}

int64_t tra_event_track_id(const tra_event *event)
{
    return track_of(event) ? event->first_track + track_index(event) : TRA_NULL_INT;
}

const char *tra_event_track(const tra_event *event)
{
    return track_of(event) ? name_of(event, track_of(event)->name) : NULL;
}

static const tra_process *process_of(const tra_event *event)
{
    return track_of(event) ? tra_track_process(event->trace, track_of(event)) : NULL;
}

const char *tra_event_process(const tra_event *event)
{
    return process_of(event) ? name_of(event, process_of(event)->name) : NULL;
}

const char *tra_event_host(const tra_event *event)
{
    return process_of(event) ? name_of(event, process_of(event)->host) : NULL;
}

int64_t tra_event_rank(const tra_event *event)
{
    return process_of(event) ? process_of(event)->rank : TRA_NULL_INT;
}

int64_t tra_event_device(const tra_event *event)
{
    if (event && event->sample)
        return series_of(event)->device;
    return track_of(event) ? track_of(event)->device : TRA_NULL_INT;
}

const char *tra_event_file(const tra_event *event)
{
    return event ? tra_trace_path(event->trace, 0).data : NULL;
}

static tra_text arguments_of(const tra_event *event)
{
    return span_of(event) ? tra_trace_text(event->trace, span_of(event)->arguments) : TRA_NO_TEXT;
}

static tra_argument argument_of(const tra_event *event, const char *name)
{
    tra_argument argument;
    return name && tra_arguments_find(arguments_of(event), tra_text_of(name), &argument)
               ? argument
               : (tra_argument){.type = TRA_TYPE_NULL};
}

const char *tra_event_argument_name(const tra_event *event, int32_t index)
{
    tra_text list = arguments_of(event);
    for (tra_argument argument; index >= 0 && tra_arguments_next(&list, &argument); index--)
        if (index == 0)
            return argument.name.data;
    return NULL;
}

int32_t tra_event_argument_type(const tra_event *event, const char *name)
{
    return (int32_t)argument_of(event, name).type;
}

int64_t tra_event_argument_int(const tra_event *event, const char *name)
{
    tra_argument argument = argument_of(event, name);
    return argument.type == TRA_TYPE_INT || argument.type == TRA_TYPE_BOOL ? argument.integer
                                                                           : TRA_NULL_INT;
}

double tra_event_argument_real(const tra_event *event, const char *name)
{
    tra_argument argument = argument_of(event, name);
    return argument.type == TRA_TYPE_REAL  ? argument.real
           : argument.type == TRA_TYPE_INT ? (double)argument.integer
                                           : NAN;
}

const char *tra_event_argument_text(const tra_event *event, const char *name)
{
    return argument_of(event, name).text.data;
}
