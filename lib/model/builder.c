/* The public calls that build a trace from the caller's own events. */
#include "model/builder.h"

#include "model/arguments.h"

#include <math.h>

#define OWN_FORMAT "memory"

static tra_error *refuse(const char *function, const char *cause)
{
    return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: %s", function, cause);
}

#define REQUIRE_THAT(condition, cause) TRA_TRY((condition) ? NULL : refuse(__func__, cause))
#define BAD_TIMES "the end is before the start, or the times are out of range"

tra_error *tra_trace_new(const char *name, tra_trace **trace)
{
    TRA_REQUIRE_OUTPUT(trace);
    TRA_REQUIRE(name);
    tra_trace *made = calloc(1, sizeof *made);
    if (!made || tra_trace_push_file(made, tra_text_of(name), OWN_FORMAT) == TRA_NONE) {
        tra_trace_free(made);
        return tra_error_memory();
    }
    made->own_file = 1;
    *trace = made;
    return NULL;
}

uint32_t tra_trace_own_file(tra_trace *trace)
{
    if (!trace->own_file)
        trace->own_file = tra_trace_push_file(trace, TRA_TEXT("(added)"), OWN_FORMAT) + 1;
    return trace->own_file - 1;
}

uint32_t tra_trace_own_process(tra_trace *trace, uint32_t name, uint32_t host, int64_t rank)
{
    uint32_t index = tra_trace_find_process(
        trace, (tra_process){name, host, tra_trace_own_file(trace), TRA_NULL_INT, rank});
    /* Viewers need a pid. It is set afterwards, so that it is no part of what is looked up. */
    if (index != TRA_NONE)
        trace->processes.items[index].pid = (int64_t)index + 1;
    return index;
}

static bool is_own_track(const tra_trace *trace, int64_t track)
{
    return track >= 0 && (size_t)track < trace->tracks.count &&
           trace->tracks.items[track].file + 1 == trace->own_file;
}

tra_error *tra_trace_add_track(tra_trace *trace, int32_t type, const char *name,
                               const char *process, const char *host, int64_t device,
                               int32_t *track)
{
    TRA_REQUIRE_OUTPUT(track);
    TRA_REQUIRE(trace);
    TRA_REQUIRE(name);
    REQUIRE_THAT(type == TRA_TRACK_STACK || type == TRA_TRACK_QUEUE, "no such type of track");
    tra_track added = tra_track_blank();
    added.type = (enum tra_track_type)type;
    added.name = tra_trace_intern(trace, tra_text_of(name));
    uint32_t process_name = tra_trace_intern(trace, tra_text_of(process));
    added.process = tra_trace_own_process(trace, process_name,
                                          tra_trace_intern(trace, tra_text_of(host)), TRA_NULL_INT);
    added.device = device;
    added.file = tra_trace_own_file(trace);
    TRA_TRY(tra_trace_status(trace));
    uint32_t index = tra_trace_push_track(trace, added);
    *track = index == TRA_NONE ? 0 : (int32_t)index;
    return tra_trace_status(trace);
}

tra_error *tra_trace_set_rank(tra_trace *trace, int32_t track, int64_t rank)
{
    TRA_REQUIRE(trace);
    REQUIRE_THAT(is_own_track(trace, track), "no such track was added");
    REQUIRE_THAT(rank >= 0, "a rank cannot be negative");
    const tra_process *old = tra_track_process(trace, &trace->tracks.items[track]);
    uint32_t process = tra_trace_own_process(trace, old->name, old->host, rank);
    TRA_TRY(tra_trace_status(trace));
    trace->tracks.items[track].process = process;
    return NULL;
}

tra_error *tra_trace_add_span(tra_trace *trace, int32_t track, int32_t kind, const char *name,
                              const char *category, const char *detail, int64_t start_ns,
                              int64_t end_ns, int32_t flags, int64_t link)
{
    TRA_REQUIRE(trace);
    TRA_REQUIRE(name);
    REQUIRE_THAT(is_own_track(trace, track), "no such track was added");
    REQUIRE_THAT(kind >= 0 && kind < TRA_KIND_SAMPLE, "no such kind of span");
    REQUIRE_THAT((flags & ~TRA_ALL_FLAGS) == 0, "no such flag");
    REQUIRE_THAT(tra_times_are_usable(start_ns, end_ns), BAD_TIMES);
    REQUIRE_THAT(!(flags & TRA_FLAG_INSTANT) || start_ns == end_ns, "an instant has no length");
    REQUIRE_THAT(link >= 0 || link == TRA_NULL_INT, "a link must be positive");
    tra_span span = {.start = start_ns,
                     .end = end_ns,
                     .name = tra_trace_intern(trace, tra_text_of(name)),
                     .category = tra_trace_intern(trace, tra_text_of(category)),
                     .detail = tra_pool_add(&trace->texts, tra_text_of(detail)),
                     .track = (uint32_t)track,
                     .kind = (uint32_t)kind,
                     .flags = (uint32_t)flags};
    TRA_TRY(tra_trace_status(trace));
    tra_trace_push_span(trace, span, tra_max(link, 0));
    trace->files.items[trace->own_file - 1].end_span = trace->spans.count;
    return tra_trace_status(trace);
}

static tra_error *add_argument(const char *function, tra_trace *trace, tra_argument argument)
{
    if (!trace || !argument.name.data || (argument.type == TRA_TYPE_TEXT && !argument.text.data))
        return refuse(function, "a pointer is NULL");
    if (!trace->own_file || trace->files.items[trace->own_file - 1].end_span == 0)
        return refuse(function, "no span has been added yet");
    tra_span *span = &TRA_LAST(&trace->spans);
    tra_buffer list = {0};
    tra_arguments_add(&list, &argument);
    tra_buffer merged = {0};
    tra_arguments_merge(&merged, tra_trace_text(trace, span->arguments), tra_buffer_text(&list),
                        true);
    span->arguments = tra_arguments_store(trace, &merged);
    trace->failed |= list.failed;
    tra_buffer_free(&list);
    tra_buffer_free(&merged);
    return tra_trace_status(trace);
}

tra_error *tra_trace_add_argument_int(tra_trace *trace, const char *name, int64_t value)
{
    return add_argument(__func__, trace, tra_int_argument(tra_text_of(name), value));
}

tra_error *tra_trace_add_argument_real(tra_trace *trace, const char *name, double value)
{
    return add_argument(__func__, trace, tra_real_argument(tra_text_of(name), value));
}

tra_error *tra_trace_add_argument_text(tra_trace *trace, const char *name, const char *value)
{
    return add_argument(__func__, trace, tra_text_argument(tra_text_of(name), tra_text_of(value)));
}

static bool is_own_span(const tra_trace *trace, int64_t span)
{
    return span >= 0 && (size_t)span < trace->spans.count &&
           is_own_track(trace, trace->spans.items[span].track);
}

tra_error *tra_trace_add_edge(tra_trace *trace, int32_t kind, const char *name, int64_t from_span,
                              int64_t to_span)
{
    TRA_REQUIRE(trace);
    REQUIRE_THAT(kind >= TRA_EDGE_LAUNCH && kind <= TRA_EDGE_CONTAINS, "no such kind of edge");
    REQUIRE_THAT(is_own_span(trace, from_span) && is_own_span(trace, to_span),
                 "no such span was added");
    REQUIRE_THAT(from_span != to_span, "an edge needs two spans");
    uint32_t from = (uint32_t)from_span, to = (uint32_t)to_span;
    const tra_span *spans = trace->spans.items;
    if (kind != TRA_EDGE_LAUNCH) {
        tra_edge edge = {spans[from].start,
                         spans[to].start,
                         from,
                         to,
                         tra_trace_intern(trace, tra_text_of(name)),
                         (enum tra_edge_kind)kind};
        trace->failed |= !TRA_PUSH(&trace->edges, edge);
        return tra_trace_status(trace);
    }
    REQUIRE_THAT(tra_span_may_launch(trace, &spans[from]) && tra_span_is_gpu_work(&spans[to]),
                 "a launch goes from a span on a track with no device to a kernel or a copy");
    int64_t link = tra_trace_link(trace, from), taken = tra_trace_link(trace, to);
    REQUIRE_THAT(!taken || taken == link, "that work has another launch or link already");
    link = link ? link : TRA_FIRST_MADE_UP_LINK + from;
    tra_trace_set_link(trace, from, link);
    tra_trace_set_link(trace, to, link);
    return tra_trace_status(trace);
}

tra_error *tra_trace_add_metric(tra_trace *trace, int32_t mode, const char *name, const char *unit,
                                int64_t device, int32_t *metric)
{
    TRA_REQUIRE_OUTPUT(metric);
    TRA_REQUIRE(trace);
    TRA_REQUIRE(name);
    REQUIRE_THAT(mode >= TRA_METRIC_GAUGE && mode <= TRA_METRIC_CUMULATIVE, "no such mode");
    tra_series series = {.name = tra_trace_intern(trace, tra_text_of(name)),
                         .unit = tra_trace_intern(trace, tra_text_of(unit)),
                         .file = tra_trace_own_file(trace),
                         .track = TRA_NONE,
                         .device = device,
                         .mode = (enum tra_metric_mode)mode,
                         .is_mode_certain = true};
    TRA_TRY(tra_trace_status(trace));
    uint32_t index = tra_trace_find_series(trace, series);
    TRA_TRY(tra_trace_status(trace));
    const tra_series *found = &trace->series.items[index];
    REQUIRE_THAT(found->mode == series.mode && found->unit == series.unit,
                 "this device has that metric already, with another mode or unit");
    *metric = (int32_t)index;
    return NULL;
}

tra_error *tra_trace_add_sample(tra_trace *trace, int32_t metric, int64_t start_ns, int64_t end_ns,
                                double value)
{
    TRA_REQUIRE(trace);
    REQUIRE_THAT(metric >= 0 && (size_t)metric < trace->series.count &&
                     trace->series.items[metric].file + 1 == trace->own_file,
                 "no such metric was added");
    REQUIRE_THAT(tra_times_are_usable(start_ns, end_ns), BAD_TIMES);
    REQUIRE_THAT(isfinite(value), "the value is not finite");
    tra_trace_push_sample(trace, (tra_sample){start_ns, end_ns, value, (uint32_t)metric});
    trace->files.items[trace->own_file - 1].end_sample = trace->samples.count;
    return tra_trace_status(trace);
}

int64_t tra_trace_span_count(const tra_trace *trace)
{
    return trace ? (int64_t)trace->spans.count : 0;
}

int64_t tra_trace_sample_count(const tra_trace *trace)
{
    return trace ? (int64_t)trace->samples.count : 0;
}
