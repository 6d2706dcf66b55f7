/* Gathering GPU work and host spans from the parts of an input. Linking joins work to its launch.
 */
#include "analyze/gpu/activity.h"

#include "base/workers.h"
#include "formats/pytorch_words.h"
#include "link/linker.h"
#include "model/arguments.h"

/* A call's number is its place in `calls`, and work's is its place in `work` plus this. */
#define FIRST_WORK (UINT32_C(1) << 31)

enum {
    /* The linker is shown spans while they are still in the cache. */
    STRETCH = 1 << 12,
    /* Less work does not repay starting a thread. */
    LEAST_SHARED_WORK = 1 << 14,
};

/* An activity that is being filled. */
typedef struct batch {
    tra_gpu_activity activity;
    tra_linker linker;
} batch;

typedef struct collector {
    uint32_t needs;
    tra_gpu_reducer reduce;
    void *context;
    batch alone;  /* the latest file, if it shares no GPU */
    batch shared; /* the others */
    tra_buffer scratch;
    bool failed;

    /* Of the current part. */
    batch *batch;
    size_t file;
    tra_visit *visit;
    const tra_window *window;
    tra_indexes numbers;
} collector;

static const tra_gpu_facts no_facts = {TRA_NULL_INT, TRA_NULL_INT};

static uint32_t intern(collector *self, tra_text text)
{
    return tra_trace_intern(&self->batch->activity.trace, text);
}

static uint32_t text_in(collector *self, tra_text arguments, tra_text name)
{
    tra_argument found;
    self->scratch.size = 0;
    return tra_arguments_find(arguments, name, &found)
               ? intern(self, tra_argument_as_text(&found, &self->scratch))
               : 0;
}

static int64_t size_in(tra_text arguments, tra_text name)
{
    int64_t size = tra_arguments_find_int(arguments, name, -1);
    return size < 0 ? TRA_NULL_INT : size;
}

static void describe_collective(collector *self, tra_text arguments, tra_gpu_facts *facts)
{
    tra_collective_facts read;
    self->scratch.size = 0;
    if (!tra_read_collective(arguments, &self->scratch, &read))
        return;
    facts->bytes = read.bytes;
    facts->group_size = read.group_size;
    facts->collective = intern(self, read.name);
    facts->group = intern(self, read.group);
}

static uint32_t keep_facts(collector *self, tra_gpu_facts facts)
{
    tra_gpu_activity *activity = &self->batch->activity;
    if (facts.bytes == TRA_NULL_INT && !facts.direction && !facts.shapes && !facts.dtypes &&
        !facts.collective)
        return 0;
    self->failed |= !TRA_PUSH(&activity->facts, facts);
    return (uint32_t)activity->facts.count - 1;
}

static uint32_t facts_of_work(collector *self, const tra_span *span, tra_gpu_use use)
{
    tra_text arguments = tra_trace_text(self->visit->trace, span->arguments);
    tra_gpu_facts facts = no_facts;
    if (span->kind == TRA_KIND_COPY) {
        facts.bytes = size_in(arguments, TRA_TEXT("bytes"));
        facts.direction = text_in(self, arguments, TRA_TEXT("direction"));
    } else if (use == TRA_USE_COMMUNICATION) {
        describe_collective(self, arguments, &facts);
    }
    return keep_facts(self, facts);
}

static uint32_t facts_of_call(collector *self, const tra_span *span, bool is_linked)
{
    tra_text arguments = tra_trace_text(self->visit->trace, span->arguments);
    tra_gpu_facts facts = no_facts;
    if (is_linked)
        facts.bytes = size_in(arguments, TRA_TEXT("size"));
    if (span->role == TRA_SPAN_COLLECTIVE)
        describe_collective(self, arguments, &facts);
    if ((self->needs & TRA_GPU_SHAPES) &&
        (tra_is_operator(span->role) || span->kind == TRA_KIND_MARKER)) {
        facts.shapes = text_in(self, arguments, TRA_TEXT(TRA_ARGUMENT_SHAPES));
        facts.dtypes = text_in(self, arguments, TRA_TEXT(TRA_ARGUMENT_DTYPES));
    }
    return keep_facts(self, facts);
}

static tra_gpu_class class_of(collector *self, uint32_t name, bool is_copy)
{
    tra_gpu_activity *into = &self->batch->activity;
    size_t slot = (size_t)name * 2 + is_copy;
    if (!TRA_EXTEND_AHEAD(&into->classes, slot + 1)) {
        self->failed = true;
        return (tra_gpu_class){0};
    }
    if (!into->classes.items[slot].name) {
        tra_work_class class = tra_class_of(&into->job->options, tra_trace_name(&into->trace, name),
                                            is_copy, &self->scratch);
        into->classes.items[slot] = (tra_gpu_class){intern(self, class.name), class.use};
    }
    return into->classes.items[slot];
}

static uint32_t take_work(collector *self, const tra_span *span)
{
    tra_gpu_activity *activity = &self->batch->activity;
    const tra_window *window = self->window;
    tra_gpu_work work = {.start = span->start,
                         .end = span->end,
                         .name = tra_transfer_name(&self->batch->linker.transfer, span->name),
                         .queue = tra_linker_track(&self->batch->linker, span->track),
                         .launch = TRA_NONE,
                         .is_copy = span->kind == TRA_KIND_COPY,
                         .is_dropped = (window && !window->count) ||
                                       !tra_filter_span(self->visit->filter, span)};
    tra_gpu_class class = class_of(self, work.name, work.is_copy);
    work.use = class.use;
    work.is_inside =
        !work.is_dropped && (!window || tra_window_meets(window, span->start, span->end));
    work.is_cut = work.is_inside &&
                  tra_length_within(window, span->start, span->end) != tra_span_length(span);
    if (span->arguments && (self->needs & TRA_GPU_FACTS))
        work.facts = facts_of_work(self, span, class.use);
    self->failed |= activity->work.count == FIRST_WORK - 1 || !TRA_PUSH(&activity->work, work);
    return FIRST_WORK + (uint32_t)activity->work.count - 1;
}

/* Other filters choose work, whoever launched it. But a rank has its own markers and memory. */
static bool is_of_chosen_rank(const collector *self, const tra_span *span)
{
    const tra_trace *part = self->visit->trace;
    return tra_is_chosen_rank(self->visit->filter->options,
                              tra_track_process(part, &part->tracks.items[span->track])->rank);
}

/* TRA_NONE if the span is on none, or when out of memory. */
static inline uint32_t thread_of(collector *self, const tra_span *span)
{
    uint32_t track = tra_span_may_launch(self->visit->trace, span)
                         ? tra_linker_track(&self->batch->linker, span->track)
                         : TRA_NONE;
    return track == TRA_NONE ? TRA_NONE : self->batch->activity.trace.tracks.items[track].thread;
}

static void take_allocation(collector *self, const tra_span *span)
{
    tra_allocator_state state;
    if (!tra_read_allocator_state(tra_trace_text(self->visit->trace, span->arguments), &state) ||
        state.device == TRA_NULL_INT || !is_of_chosen_rank(self, span) ||
        (self->window && !tra_window_meets(self->window, span->start, span->start)))
        return;
    tra_gpu_allocation kept = {span->start, state.device, state.allocated, state.reserved,
                               thread_of(self, span)};
    self->failed |= kept.thread != TRA_NONE && !TRA_PUSH(&self->batch->activity.allocations, kept);
}

static uint32_t take_host_span(collector *self, const tra_span *span, bool is_linked)
{
    tra_gpu_activity *activity = &self->batch->activity;
    bool is_marker = span->kind == TRA_KIND_MARKER, has_length = span->start < span->end;
    bool as_operator = (self->needs & TRA_GPU_MARKERS) && tra_is_operator(span->role);
    bool as_marker =
        is_marker && has_length && (self->needs & TRA_GPU_MARKERS) && is_of_chosen_rank(self, span);
    bool as_call =
        is_linked || as_operator || (!is_marker && has_length && (self->needs & TRA_GPU_CALLS));
    TRA_LAST(&activity->has_operators) |= as_operator;
    if (span->role == TRA_SPAN_ALLOCATION && (self->needs & TRA_GPU_MEMORY))
        take_allocation(self, span);
    uint32_t thread = as_marker || as_call ? thread_of(self, span) : TRA_NONE;
    if (thread == TRA_NONE)
        return TRA_NONE;
    tra_host_span kept = {.start = span->start,
                          .end = span->end,
                          .name = tra_transfer_name(&self->batch->linker.transfer, span->name),
                          .thread = thread,
                          .role = span->role,
                          .is_marker = is_marker};
    if (span->arguments && (self->needs & TRA_GPU_FACTS))
        kept.facts = facts_of_call(self, span, is_linked);
    self->failed |= activity->markers.count + activity->calls.count >= FIRST_WORK - 2 ||
                    (as_marker && !TRA_PUSH(&activity->markers, kept)) ||
                    (as_call && !TRA_PUSH(&activity->calls, kept));
    return is_linked || as_operator ? (uint32_t)activity->calls.count - 1 : TRA_NONE;
}

static bool take_edge(void *context, const tra_edge *edge)
{
    tra_gpu_activity *activity = context;
    if (edge->from >= FIRST_WORK)
        return true;
    tra_host_span *from = &activity->calls.items[edge->from];
    if (edge->to < FIRST_WORK) {
        const tra_host_span *to = &activity->calls.items[edge->to];
        from->is_forward |=
            tra_is_operator(from->role) && tra_is_operator(to->role) && from->thread != to->thread;
    } else if (edge->kind == TRA_EDGE_LAUNCH) {
        tra_gpu_work *work = &activity->work.items[edge->to - FIRST_WORK];
        from->launched++;
        work->launch = edge->from;
    }
    return true;
}

static bool list_launches(tra_gpu_activity *activity)
{
    for (uint32_t i = 0; i < activity->work.count; i++) {
        const tra_host_span *launch = tra_gpu_launch_of(activity, &activity->work.items[i]);
        if (launch && !TRA_PUSH(&activity->launches, (tra_point){launch->start, launch->thread, i}))
            return false;
    }
    return tra_points_sort(&activity->launches);
}

/* Leaves the batch ready for more files. */
static void empty(batch *self)
{
    tra_gpu_activity *activity = &self->activity;
    for (size_t i = 0; i < activity->devices.count; i++)
        free(activity->devices.items[i].watched.items);
    free(activity->work.items);
    free(activity->calls.items);
    free(activity->markers.items);
    free(activity->facts.items);
    free(activity->classes.items);
    free(activity->allocations.items);
    free(activity->has_operators.items);
    free(activity->devices.items);
    free(activity->timeline);
    free(activity->launches.items);
    free(activity->depths);
    free(activity->gaps.items);
    free(activity->kept_tracks);
    tra_linker_restart(&self->linker);
    *activity = (tra_gpu_activity){.job = activity->job};
}

void tra_gpu_run_both(const tra_gpu_activity *activity, void (*task)(void *context, size_t number),
                      void *context)
{
    bool shares = activity->job->threads > 1 && activity->work.count >= LEAST_SHARED_WORK;
    tra_workers_share(shares ? 2 : 1, 2, task, context);
}

typedef struct preparation {
    tra_gpu_activity *activity;
    uint32_t needs;
    bool failed[2];
} preparation;

/* Neither half reads what the other fills. */
static void prepare_half(void *context, size_t half)
{
    preparation *self = context;
    tra_gpu_activity *activity = self->activity;
    uint32_t needs = self->needs;
    if (half == 0)
        self->failed[0] = ((needs & TRA_GPU_TIMELINE) && !tra_gpu_order_work(activity)) ||
                          ((needs & TRA_GPU_GAPS) && !tra_gpu_find_gaps(activity));
    else
        self->failed[1] = ((needs & TRA_GPU_DEPTHS) && !tra_gpu_find_depths(activity)) ||
                          ((needs & TRA_GPU_MARKERS) &&
                           !(tra_gpu_inherit_markers(activity) && list_launches(activity)));
}

static tra_error *reduce_batch(collector *self, batch *filled)
{
    tra_gpu_activity *activity = &filled->activity;
    if (!activity->trace.files.count)
        return NULL;
    TRA_TRY(tra_linker_settle(&filled->linker, NULL));
    activity->may_share_gpus = filled == &self->shared;
    preparation prepared = {activity, self->needs};
    tra_gpu_run_both(activity, prepare_half, &prepared);
    if (prepared.failed[0] || prepared.failed[1])
        return tra_error_memory();
    TRA_TRY(self->reduce(self->context, activity));
    empty(filled);
    return NULL;
}

/* Judged by a file's first part, as link/devices.h would: a rank has GPUs of its own, and so has a
 * file that names no host. */
static bool may_share_gpus(const tra_options *options, const tra_trace *part)
{
    bool may_share = options->shared_gpus || !part->tracks.count;
    for (size_t i = 0; i < part->tracks.count; i++) {
        const tra_process *process = tra_track_process(part, &part->tracks.items[i]);
        may_share |= process->host && process->rank == TRA_NULL_INT;
    }
    return may_share;
}

static tra_error *begin_file(collector *self, const tra_visit *visit)
{
    TRA_TRY(reduce_batch(self, &self->alone));
    self->file = visit->file;
    self->batch =
        may_share_gpus(visit->filter->options, visit->trace) ? &self->shared : &self->alone;
    tra_gpu_activity *activity = &self->batch->activity;
    return TRA_PUSH(&activity->has_operators, false) &&
                   (activity->facts.count || TRA_PUSH(&activity->facts, no_facts))
               ? NULL
               : tra_error_memory();
}

static tra_error *collect_part(void *context, tra_visit *visit)
{
    collector *self = context;
    const tra_trace *part = visit->trace;
    if (!self->batch || self->file != visit->file)
        TRA_TRY(begin_file(self, visit));
    TRA_TRY(tra_linker_begin_part(&self->batch->linker, visit));
    self->visit = visit;
    self->window = visit->filter->window;
    visit->filter->window = NULL; /* work outside it is wanted too */
    if (!TRA_EXTEND(&self->numbers, part->spans.count + 1))
        return tra_error_memory();
    self->batch->activity.has_python_frames |=
        tra_pool_find(&part->names, TRA_TEXT(TRA_PYTORCH_FRAME)) != 0;
    for (size_t i = 0; i < part->spans.count && !self->failed; i++) {
        if (i && i % STRETCH == 0)
            TRA_TRY(tra_linker_drop_spans(&self->batch->linker, self->numbers.items, i));
        const tra_span *span = &part->spans.items[i];
        bool is_linked = (self->needs & TRA_GPU_LAUNCHES) && tra_trace_link(part, i);
        self->numbers.items[i] = tra_span_is_gpu_work(span) ? take_work(self, span)
                                                            : take_host_span(self, span, is_linked);
    }
    return self->failed || self->scratch.failed
               ? tra_error_memory()
               : tra_linker_end_part(&self->batch->linker, self->numbers.items);
}

static tra_needs needs_of_pass(const tra_options *options, uint32_t needs)
{
    tra_needs pass = {
        .wants = TRA_WANT_SPANS, .kinds = TRA_KIND_BIT(TRA_KIND_COPY), .may_slice = true};
    if (needs & TRA_GPU_KERNELS)
        pass.kinds |= TRA_KIND_BIT(TRA_KIND_KERNEL);
    if (needs & (TRA_GPU_LAUNCHES | TRA_GPU_MARKERS))
        pass.kinds |= TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_MARKER);
    if (needs & TRA_GPU_LAUNCHES)
        pass.wants |= TRA_WANT_LINKS;
    if (needs & (TRA_GPU_FACTS | TRA_GPU_MEMORY))
        pass.wants |=
            TRA_WANT_ARGUMENTS | (options->where.globs.count ? 0 : TRA_WANT_FEW_ARGUMENTS);
    if (needs & TRA_GPU_SHAPES)
        pass.wants |= TRA_WANT_SHAPES;
    return pass;
}

tra_error *tra_gpu_collect(tra_job *job, uint32_t needs, tra_gpu_reducer reduce, void *context)
{
    collector self = {.needs = needs, .reduce = reduce, .context = context};
    batch *batches[] = {&self.alone, &self.shared};
    for (size_t i = 0; i < TRA_COUNT(batches); i++) {
        tra_gpu_activity *activity = &batches[i]->activity;
        activity->job = job;
        tra_linker_init(&batches[i]->linker, job, &activity->trace,
                        (tra_edge_sink){needs & TRA_GPU_LAUNCHES ? take_edge : NULL, activity});
    }
    tra_scan scan = {.needs = needs_of_pass(&job->options, needs),
                     .on_part = collect_part,
                     .is_ordered = true,
                     .context = &self};
    tra_error *error = tra_job_scan(job, &scan);
    free(self.numbers.items);
    tra_buffer_free(&self.scratch);
    for (size_t i = 0; i < TRA_COUNT(batches); i++) {
        error = error ? error : reduce_batch(&self, batches[i]);
        error = error ? error : tra_linker_finish(&batches[i]->linker, NULL);
        empty(batches[i]);
        tra_linker_release(&batches[i]->linker);
    }
    return error;
}
