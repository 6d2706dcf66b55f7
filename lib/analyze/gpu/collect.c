/* Gathering GPU work and host spans from the parts of an input, and joining work to its launch. */
#include "analyze/gpu/activity.h"
#include "base/map.h"
#include "base/number.h"
#include "model/arguments.h"
#include "read/scan.h"

/* Work that waits for the end of its file, since its launch may be in a later part. */
typedef struct pending_link {
    int64_t link;
    uint32_t work; /* TRA_NONE if the filters dropped it */
    bool is_copy;
} pending_link;

/* What one track of the current part stands for: indexes plus 1, or 0 if not yet known. */
typedef struct track_role {
    uint32_t queue, thread;
} track_role;

typedef struct collector {
    tra_gpu_activity *activity;
    uint32_t needs;
    tra_pool queue_keys, source_keys, thread_keys;
    bool failed;

    /* Of the current file. */
    uint32_t file;
    const tra_window *window;
    tra_map launches; /* by link */
    TRA_VECTOR(pending_link) pending;

    /* Of the current part. */
    tra_visit *visit;
    tra_indexes names; /* a memo */
    TRA_VECTOR(track_role) roles;
} collector;

static uint32_t import_name(collector *self, uint32_t id)
{
    return tra_pool_import_memo(&self->activity->names, &self->visit->trace->names, id,
                                &self->names);
}

static uint32_t find_source(collector *self, const tra_track *track)
{
    tra_gpu_activity *activity = self->activity;
    bool is_numbered = track->device != TRA_NULL_INT;
    tra_gpu_source source = {
        .file = self->file,
        .host = import_name(self, tra_track_process(self->visit->trace, track)->host),
        .process =
            is_numbered ? 0 : import_name(self, tra_track_process(self->visit->trace, track)->name),
        .device = TRA_NONE,
        .number = track->device,
        .first = INT64_MAX,
        .last = INT64_MIN};
    int64_t key[] = {source.file, source.host, source.number,
                     is_numbered ? 0 : tra_track_process(self->visit->trace, track)->pid};
    uint32_t id = tra_pool_add(&self->source_keys, TRA_KEY(key));
    if (!id || (id > activity->sources.count && !TRA_PUSH(&activity->sources, source)))
        self->failed = true;
    return id - 1;
}

/* Slices of one queue are known by what they say of it. Any other track is a queue of its own. */
static uint32_t find_queue(collector *self, uint32_t index)
{
    tra_gpu_activity *activity = self->activity;
    const tra_track *track = &self->visit->trace->tracks.items[index];
    tra_gpu_queue queue = {
        .name = import_name(self, track->name),
        .process = import_name(self, tra_track_process(self->visit->trace, track)->name),
        .source = find_source(self, track)};
    int64_t slice_key[] = {queue.source, queue.name, queue.process,
                           tra_track_process(self->visit->trace, track)->pid, track->tid};
    int64_t track_key[] = {(int64_t)self->visit->part, index};
    uint32_t id = tra_pool_add(&self->queue_keys,
                               self->visit->is_slice ? TRA_KEY(slice_key) : TRA_KEY(track_key));
    if (!id || (id > activity->queues.count && !TRA_PUSH(&activity->queues, queue)))
        self->failed = true;
    return id - 1;
}

/* A thread's markers may lie on another track than its calls: one with its ids, or beneath it. */
static uint32_t find_thread(collector *self, uint32_t index)
{
    const tra_track *tracks = self->visit->trace->tracks.items;
    if (tracks[index].is_overlay && tracks[index].parent != TRA_NONE)
        index = tracks[index].parent;
    const tra_track *track = &tracks[index];
    int64_t id_key[] = {self->file,
                        import_name(self, tra_track_process(self->visit->trace, track)->host),
                        tra_track_process(self->visit->trace, track)->pid, track->tid};
    int64_t track_key[] = {(int64_t)self->visit->part, index};
    bool has_ids = tra_track_process(self->visit->trace, track)->pid != TRA_NULL_INT &&
                   track->tid != TRA_NULL_INT;
    uint32_t id = tra_pool_add(&self->thread_keys, has_ids ? TRA_KEY(id_key) : TRA_KEY(track_key));
    tra_indexes *files = &self->activity->thread_files;
    if (!id || (id > files->count && !TRA_PUSH(files, self->file)))
        self->failed = true;
    return id - 1;
}

/* A size given as a number or as text; otherwise TRA_NULL_INT. */
static int64_t size_in(tra_text arguments, tra_text name)
{
    tra_argument found;
    int64_t size = -1;
    if (!tra_arguments_find(arguments, name, &found))
        return TRA_NULL_INT;
    if (found.type == TRA_TYPE_INT)
        size = found.integer;
    else if (found.type == TRA_TYPE_REAL && found.real >= 0 && found.real < 0x1p63)
        size = (int64_t)found.real;
    else if (found.type == TRA_TYPE_TEXT && !tra_parse_int(found.text, &size))
        return TRA_NULL_INT;
    return size < 0 ? TRA_NULL_INT : size;
}

static void describe_copy(collector *self, const tra_span *span, tra_gpu_work *work)
{
    tra_text arguments = tra_trace_text(self->visit->trace, span->arguments);
    tra_argument direction;
    work->bytes = size_in(arguments, TRA_TEXT("bytes"));
    if (tra_arguments_find(arguments, TRA_TEXT("direction"), &direction) &&
        direction.type == TRA_TYPE_TEXT)
        work->direction = tra_pool_add(&self->activity->names, direction.text);
}

static void keep_work(collector *self, const tra_span *span, uint32_t queue)
{
    tra_gpu_activity *activity = self->activity;
    const tra_window *window = self->window;
    tra_gpu_work work = {.start = span->start,
                         .end = span->end,
                         .inside_ns = (int64_t)tra_gpu_share(window, span->start, span->end),
                         .bytes = TRA_NULL_INT,
                         .name = import_name(self, span->name),
                         .queue = queue,
                         .launch = TRA_NONE,
                         .is_inside = !window || tra_window_meets(window, span->start, span->end),
                         .is_copy = span->kind == TRA_KIND_COPY};
    if (work.is_copy && (self->needs & TRA_GPU_SIZES))
        describe_copy(self, span, &work);
    self->failed |= activity->work.count == TRA_NONE || !TRA_PUSH(&activity->work, work);
    tra_gpu_source *source = &activity->sources.items[activity->queues.items[queue].source];
    source->first = tra_min(source->first, span->start);
    source->last = tra_max(source->last, span->end);
}

static void take_work(collector *self, const tra_span *span, int64_t link)
{
    track_role *role = &self->roles.items[span->track];
    if (!role->queue)
        role->queue = find_queue(self, span->track) + 1;
    if (self->failed)
        return;
    self->activity->has_work = true;
    pending_link pending = {link, TRA_NONE, span->kind == TRA_KIND_COPY};
    bool is_file_kept = !self->window || self->window->count;
    if (is_file_kept && tra_filter_span(self->visit->filter, span)) {
        pending.work = (uint32_t)self->activity->work.count;
        keep_work(self, span, role->queue - 1);
    }
    if (link)
        self->failed |= !TRA_PUSH(&self->pending, pending);
}

/* Of several host spans with one link, the launch is the first to start, and then the longest. */
static void offer_launch(collector *self, int64_t link, const tra_host_span *call)
{
    const tra_host_spans *calls = &self->activity->calls;
    uint32_t known = tra_map_get(&self->launches, (uint64_t)link);
    const tra_host_span *rival = known == TRA_NONE ? NULL : &calls->items[known];
    if (!rival || call->start < rival->start ||
        (call->start == rival->start && call->end > rival->end))
        self->failed |= !tra_map_put(&self->launches, (uint64_t)link, (uint32_t)calls->count - 1);
}

/* PyTorch repeats its annotations above the kernels that they cover. */
static bool is_on_gpu(const tra_trace *trace, const tra_track *track)
{
    if (track->device != TRA_NULL_INT)
        return true;
    return track->is_overlay && (track->parent == TRA_NONE ||
                                 trace->tracks.items[track->parent].type == TRA_TRACK_QUEUE);
}

static void take_host_span(collector *self, const tra_span *span, int64_t link)
{
    tra_gpu_activity *activity = self->activity;
    const tra_trace *trace = self->visit->trace;
    bool is_marker = span->kind == TRA_KIND_MARKER, has_length = span->start < span->end;
    bool as_marker = is_marker && has_length && (self->needs & TRA_GPU_MARKERS);
    bool as_call = link || (!is_marker && has_length && (self->needs & TRA_GPU_CALLS));
    if ((!as_marker && !as_call) || is_on_gpu(trace, &trace->tracks.items[span->track]))
        return;
    track_role *role = &self->roles.items[span->track];
    if (!role->thread)
        role->thread = find_thread(self, span->track) + 1;
    tra_host_span kept = {.start = span->start,
                          .end = span->end,
                          .bytes = TRA_NULL_INT,
                          .name = import_name(self, span->name),
                          .thread = role->thread - 1};
    if (link && (self->needs & TRA_GPU_SIZES))
        kept.bytes = size_in(tra_trace_text(trace, span->arguments), TRA_TEXT("size"));
    if (as_marker)
        self->failed |= activity->markers.count == TRA_NONE || !TRA_PUSH(&activity->markers, kept);
    if (as_call)
        self->failed |= activity->calls.count == TRA_NONE || !TRA_PUSH(&activity->calls, kept);
    if (link && !self->failed)
        offer_launch(self, link, &kept);
}

static void join_launches(collector *self)
{
    tra_gpu_activity *activity = self->activity;
    for (size_t i = 0; i < self->pending.count; i++) {
        const pending_link *pending = &self->pending.items[i];
        uint32_t launch = tra_map_get(&self->launches, (uint64_t)pending->link);
        if (launch == TRA_NONE)
            continue;
        activity->calls.items[launch].copies += pending->is_copy;
        activity->calls.items[launch].kernels += !pending->is_copy;
        if (pending->work != TRA_NONE)
            activity->work.items[pending->work].launch = launch;
    }
    self->pending.count = 0;
    tra_map_free(&self->launches);
}

static bool begin_part(collector *self, tra_visit *visit)
{
    tra_gpu_activity *activity = self->activity;
    if (visit->file != self->file)
        join_launches(self);
    self->file = (uint32_t)visit->file;
    self->visit = visit;
    self->window = visit->filter->window;
    visit->filter->window = NULL; /* work outside it is wanted too */
    self->names.count = self->roles.count = 0;
    if (!TRA_EXTEND(&self->roles, visit->trace->tracks.count))
        return false;
    while (activity->files.count <= visit->file)
        if (!TRA_PUSH(&activity->files, (tra_gpu_file){"", TRA_NULL_INT}))
            return false;
    const tra_trace_file *file = &visit->trace->files.items[0];
    activity->files.items[visit->file].format = file->format;
    if (file->origin_ns != TRA_NULL_INT)
        activity->files.items[visit->file].origin_ns = file->origin_ns;
    return true;
}

static tra_error *collect_part(void *context, tra_visit *visit)
{
    collector *self = context;
    const tra_trace *trace = visit->trace;
    if (!begin_part(self, visit))
        return tra_error_memory();
    for (size_t i = 0; i < trace->spans.count && !self->failed; i++) {
        const tra_span *span = &trace->spans.items[i];
        int64_t link = self->needs & TRA_GPU_LAUNCHES ? tra_trace_link(trace, i) : 0;
        if (TRA_KIND_BIT(span->kind) & TRA_GPU_KINDS)
            take_work(self, span, link);
        else if (span->kind != TRA_KIND_SUMMARY)
            take_host_span(self, span, link);
    }
    return self->failed || self->activity->names.failed ? tra_error_memory() : NULL;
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
    tra_scan scan = {.needs = needs_of_pass(needs),
                     .on_part = collect_part,
                     .is_ordered = true,
                     .context = &self};
    tra_error *error = tra_job_scan(job, &scan);
    if (!error)
        join_launches(&self);
    tra_pool_free(&self.queue_keys);
    tra_pool_free(&self.source_keys);
    tra_pool_free(&self.thread_keys);
    tra_map_free(&self.launches);
    free(self.pending.items);
    free(self.names.items);
    free(self.roles.items);
    return error || !(needs & TRA_GPU_TIMELINE) ? error : tra_gpu_identify_devices(activity);
}

void tra_gpu_activity_release(tra_gpu_activity *activity)
{
    for (size_t i = 0; i < activity->devices.count; i++)
        free(activity->devices.items[i].watched.items);
    tra_pool_free(&activity->names);
    free(activity->files.items);
    free(activity->work.items);
    free(activity->queues.items);
    free(activity->sources.items);
    free(activity->devices.items);
    free(activity->timeline);
    free(activity->calls.items);
    free(activity->markers.items);
    free(activity->thread_files.items);
}
