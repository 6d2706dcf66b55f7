/* Gathering GPU work and host spans from the parts of an input. Linking joins work to its launch.
 */
#include "analyze/gpu/activity.h"

#include "link/linker.h"
#include "model/arguments.h"

/* Work is numbered by its place in `work`, and a call by its place in `calls`. Work that the
 * filters drop still shares the cost of its launch, and has one of these numbers. */
#define DROPPED_KERNEL (TRA_NONE - 1)
#define DROPPED_COPY (TRA_NONE - 2)

typedef struct collector {
    tra_gpu_activity *activity;
    uint32_t needs;
    tra_linker linker;
    bool failed;

    /* Of the current part. */
    tra_visit *visit;
    const tra_window *window;
    tra_indexes numbers;
} collector;

static uint32_t import_name(collector *self, uint32_t id)
{
    return tra_transfer_name(&self->linker.transfer, id);
}

static int64_t size_in(tra_text arguments, tra_text name)
{
    int64_t size = tra_arguments_find_int(arguments, name, -1);
    return size < 0 ? TRA_NULL_INT : size;
}

static void describe_copy(collector *self, const tra_span *span, tra_gpu_work *work)
{
    tra_text arguments = tra_trace_text(self->visit->trace, span->arguments);
    tra_argument direction;
    work->bytes = size_in(arguments, TRA_TEXT("bytes"));
    if (tra_arguments_find(arguments, TRA_TEXT("direction"), &direction) &&
        direction.type == TRA_TYPE_TEXT)
        work->direction = tra_trace_intern(&self->activity->trace, direction.text);
}

static uint32_t take_work(collector *self, const tra_span *span)
{
    tra_gpu_activity *activity = self->activity;
    const tra_window *window = self->window;
    /* Which GPUs are in use does not depend on the filters. */
    uint32_t queue = tra_linker_track(&self->linker, span->track);
    bool is_copy = span->kind == TRA_KIND_COPY;
    activity->has_work = true;
    if ((window && !window->count) || !tra_filter_span(self->visit->filter, span))
        return is_copy ? DROPPED_COPY : DROPPED_KERNEL;
    tra_gpu_work work = {.start = span->start,
                         .end = span->end,
                         .inside_ns = (int64_t)tra_gpu_share(window, span->start, span->end),
                         .bytes = TRA_NULL_INT,
                         .name = import_name(self, span->name),
                         .queue = queue,
                         .launch = TRA_NONE,
                         .is_inside = !window || tra_window_meets(window, span->start, span->end),
                         .is_copy = is_copy};
    if (is_copy && (self->needs & TRA_GPU_SIZES))
        describe_copy(self, span, &work);
    self->failed |= activity->work.count == DROPPED_COPY || !TRA_PUSH(&activity->work, work);
    return (uint32_t)activity->work.count - 1;
}

static uint32_t take_host_span(collector *self, const tra_span *span, bool is_linked)
{
    tra_gpu_activity *activity = self->activity;
    const tra_trace *part = self->visit->trace;
    bool is_marker = span->kind == TRA_KIND_MARKER, has_length = span->start < span->end;
    bool as_marker = is_marker && has_length && (self->needs & TRA_GPU_MARKERS);
    bool as_call = is_linked || (!is_marker && has_length && (self->needs & TRA_GPU_CALLS));
    if ((!as_marker && !as_call) || !tra_span_may_launch(part, span))
        return TRA_NONE;
    uint32_t track = tra_linker_track(&self->linker, span->track);
    if (track == TRA_NONE)
        return TRA_NONE;
    tra_host_span kept = {.start = span->start,
                          .end = span->end,
                          .is_marker = is_marker,
                          .bytes = TRA_NULL_INT,
                          .name = import_name(self, span->name),
                          .thread = activity->trace.tracks.items[track].thread};
    if (is_linked && (self->needs & TRA_GPU_SIZES))
        kept.bytes = size_in(tra_trace_text(part, span->arguments), TRA_TEXT("size"));
    if (as_marker)
        self->failed |= activity->markers.count == TRA_NONE || !TRA_PUSH(&activity->markers, kept);
    if (as_call)
        self->failed |= activity->calls.count == TRA_NONE || !TRA_PUSH(&activity->calls, kept);
    return is_linked ? (uint32_t)activity->calls.count - 1 : TRA_NONE;
}

static bool take_edge(void *context, const tra_edge *edge)
{
    tra_gpu_activity *activity = context;
    if (edge->kind != TRA_EDGE_LAUNCH)
        return true;
    tra_gpu_work *work = edge->to < DROPPED_COPY ? &activity->work.items[edge->to] : NULL;
    bool is_copy = work ? work->is_copy : edge->to == DROPPED_COPY;
    activity->calls.items[edge->from].copies += is_copy;
    activity->calls.items[edge->from].kernels += !is_copy;
    if (work)
        work->launch = edge->from;
    return true;
}

static tra_error *collect_part(void *context, tra_visit *visit)
{
    collector *self = context;
    const tra_trace *part = visit->trace;
    TRA_TRY(tra_linker_begin_part(&self->linker, visit));
    self->visit = visit;
    self->window = visit->filter->window;
    visit->filter->window = NULL; /* work outside it is wanted too */
    if (!TRA_EXTEND(&self->numbers, part->spans.count + 1))
        return tra_error_memory();
    for (size_t i = 0; i < part->spans.count && !self->failed; i++) {
        const tra_span *span = &part->spans.items[i];
        bool is_linked = (self->needs & TRA_GPU_LAUNCHES) && tra_trace_link(part, i);
        self->numbers.items[i] = tra_span_is_gpu_work(span) ? take_work(self, span)
                                                            : take_host_span(self, span, is_linked);
    }
    return self->failed ? tra_error_memory()
                        : tra_linker_end_part(&self->linker, self->numbers.items);
}

static tra_needs needs_of_pass(uint32_t needs)
{
    tra_needs pass = {
        .wants = TRA_WANT_SPANS, .kinds = TRA_KIND_BIT(TRA_KIND_COPY), .may_slice = true};
    if (needs & TRA_GPU_KERNELS)
        pass.kinds |= TRA_KIND_BIT(TRA_KIND_KERNEL);
    if (needs & TRA_GPU_LAUNCHES) {
        pass.wants |= TRA_WANT_LINKS;
        pass.kinds |= TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_MARKER);
    }
    if (needs & TRA_GPU_SIZES)
        pass.wants |= TRA_WANT_ARGUMENTS;
    return pass;
}

tra_error *tra_gpu_collect(tra_job *job, uint32_t needs, tra_gpu_activity *activity)
{
    activity->job = job;
    collector self = {.activity = activity, .needs = needs};
    tra_linker_init(&self.linker, job, &activity->trace,
                    (tra_edge_sink){needs & TRA_GPU_LAUNCHES ? take_edge : NULL, activity});
    tra_scan scan = {.needs = needs_of_pass(needs),
                     .on_part = collect_part,
                     .is_ordered = true,
                     .context = &self};
    tra_error *error = tra_job_scan(job, &scan);
    free(self.numbers.items);
    bool wants_timeline = needs & TRA_GPU_TIMELINE;
    if (!error)
        error = tra_linker_finish(&self.linker, wants_timeline ? &job->diagnostics : NULL);
    tra_linker_release(&self.linker);
    return error || !wants_timeline ? error : tra_gpu_order_work(activity);
}

void tra_gpu_activity_release(tra_gpu_activity *activity)
{
    for (size_t i = 0; i < activity->devices.count; i++)
        free(activity->devices.items[i].watched.items);
    tra_trace_release(&activity->trace);
    free(activity->work.items);
    free(activity->devices.items);
    free(activity->timeline);
    free(activity->calls.items);
    free(activity->markers.items);
}
