/* Processes and threads, which events name by pid and tid, as numbers or as text. */
#include "base/number.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/reserved.h"

enum {
    CLANG_ROUNDING_NS = 1000,
    /* Stands for a pid that is not a number. */
    FIRST_MADE_UP_PID = 1 << 30,
};

static int64_t number_in(tra_text text)
{
    int64_t number;
    return tra_json_parse_id(text, &number) ? number : TRA_NULL_INT;
}

static uint32_t intern_key(tra_json_interpreter *self)
{
    self->trace->failed |= self->key.failed;
    return tra_trace_intern(self->trace, tra_buffer_text(&self->key));
}

/* "Thread 7" for a number, the text itself otherwise. */
static uint32_t default_name(tra_json_interpreter *self, const char *noun, tra_text id)
{
    self->key.size = 0;
    if (id.size == 0 || number_in(id) != TRA_NULL_INT)
        tra_buffer_add_string(&self->key, noun);
    if (id.size && self->key.size)
        tra_buffer_add_byte(&self->key, ' ');
    tra_buffer_add_text(&self->key, id);
    return intern_key(self);
}

uint32_t tra_json_find_process(tra_json_interpreter *self)
{
    tra_text pid = tra_raw_event_text(self->event, TRA_FIELD_PID);
    tra_json_key_start(self, pid);
    uint32_t id = self->trace->failed ? 0 : tra_json_key_find(self, &self->process_keys);
    if (id <= self->processes.count)
        return id - 1;
    tra_json_process process = {
        .name = default_name(self, "Process", pid), .pid = number_in(pid), .device = TRA_NULL_INT};
    if (process.pid == TRA_NULL_INT)
        process.pid = FIRST_MADE_UP_PID + (int64_t)id;
    self->trace->failed |= !TRA_PUSH(&self->processes, process);
    return self->trace->failed ? TRA_NONE : id - 1;
}

/* The tracks are numbered as their keys are. */
static uint32_t add_track(tra_json_interpreter *self, tra_track track, uint32_t thread,
                          uint32_t category)
{
    tra_json_track known = {.process = tra_json_find_process(self),
                            .thread = thread,
                            .category = category,
                            .lane_of = (uint32_t)self->tracks.count,
                            .innermost = TRA_NONE,
                            .latest_orphan = INT64_MIN};
    if (known.process == TRA_NONE || !TRA_PUSH(&self->tracks, known)) {
        self->trace->failed = true;
        return TRA_NONE;
    }
    const tra_json_process *process = &self->processes.items[known.process];
    track.process = tra_trace_find_process(
        self->trace, (tra_process){process->name, 0, 0, process->pid, TRA_NULL_INT});
    track.device = process->device;
    return tra_trace_push_track(self->trace, track);
}

static inline bool is_same_id(tra_text a, tra_text b)
{
    if (a.size != b.size)
        return false;
    /* Ids are a few bytes long, for which a call to memcmp costs more than it saves. */
    if (a.size >= sizeof(uint32_t) && a.size <= 2 * sizeof(uint32_t))
        return memcmp(a.data, b.data, sizeof(uint32_t)) == 0 &&
               memcmp(a.data + a.size - sizeof(uint32_t), b.data + a.size - sizeof(uint32_t),
                      sizeof(uint32_t)) == 0;
    for (size_t i = 0; i < a.size; i++)
        if (a.data[i] != b.data[i])
            return false;
    return true;
}

uint32_t tra_json_find_thread(tra_json_interpreter *self, tra_text tid)
{
    tra_text pid = tra_raw_event_text(self->event, TRA_FIELD_PID);
    if (self->last_track != TRA_NONE && is_same_id(tid, self->last_tid) &&
        is_same_id(pid, self->last_pid))
        return self->last_track;
    tra_json_key_start(self, pid);
    size_t tid_at = self->key.size;
    tra_json_key_add(self, tid);
    uint32_t id = self->trace->failed ? 0 : tra_json_key_find(self, &self->track_keys);
    if (id == 0)
        return TRA_NONE;
    const char *key = tra_pool_text(&self->track_keys, id).data;
    self->last_pid = (tra_text){key, pid.size};
    self->last_tid = (tra_text){key + tid_at, tid.size};
    self->last_track = id - 1;
    if (id > self->tracks.count) {
        tra_track track = tra_track_blank();
        track.name = default_name(self, "Thread", tid);
        track.tid = number_in(tid);
        self->last_track = add_track(self, track, TRA_NONE, 0);
    }
    return self->last_track;
}

static uint32_t overlay_name(tra_json_interpreter *self, uint32_t thread, uint32_t category)
{
    self->key.size = 0;
    if (thread != TRA_NONE) {
        tra_buffer_add_text(&self->key,
                            tra_trace_name(self->trace, self->trace->tracks.items[thread].name));
        while (self->key.size && self->key.data[self->key.size - 1] == ' ')
            self->key.size--;
    }
    tra_buffer_add_string(&self->key, thread == TRA_NONE ? "Async (" : " (");
    tra_buffer_add_text(&self->key, tra_trace_name(self->trace, category));
    tra_buffer_add_byte(&self->key, ')');
    return intern_key(self);
}

uint32_t tra_json_find_overlay(tra_json_interpreter *self, uint32_t thread, uint32_t category)
{
    uint32_t owner[] = {thread, thread == TRA_NONE ? tra_json_find_process(self) : 0, category,
                        TRA_NONE}; /* the last is no size, so no thread's key ends so */
    uint32_t id = self->trace->failed ? 0 : tra_pool_add(&self->track_keys, TRA_KEY(owner));
    self->trace->failed |= id == 0;
    if (id <= self->tracks.count)
        return id - 1;
    tra_track track = tra_track_blank();
    track.name = overlay_name(self, thread, category);
    track.parent = thread;
    track.is_overlay = true;
    if (thread == TRA_NONE) {
        track.type = TRA_TRACK_QUEUE;
        track.is_parallel = true;
    }
    return add_track(self, track, thread, category);
}

static int64_t gpu_named(tra_text text, tra_text prefix)
{
    return tra_text_starts_with(text, prefix)
               ? number_in((tra_text){text.data + prefix.size, text.size - prefix.size})
               : TRA_NULL_INT;
}

static void describe_process(tra_json_interpreter *self, bool is_label)
{
    tra_text text = tra_json_text_argument(self->event, is_label ? "labels" : "name");
    uint32_t index = tra_json_find_process(self);
    if (index == TRA_NONE || text.size == 0)
        return;
    tra_json_process *process = &self->processes.items[index];
    process->is_named |= !is_label;
    int64_t device = gpu_named(text, is_label ? TRA_TEXT("GPU ") : TRA_TEXT("GPU"));
    /* PyTorch names each GPU after the host's process, and tells them apart only by label. */
    if (device != TRA_NULL_INT || (!is_label && process->device == TRA_NULL_INT))
        process->name = tra_trace_intern(self->trace, text);
    if (device != TRA_NULL_INT) {
        process->device = device;
        process->is_rpd_gpu = !is_label;
    }
}

static uint32_t earlier_thread(tra_json_interpreter *self, const char *argument, uint32_t track)
{
    tra_text tid = tra_json_text_argument(self->event, argument);
    uint32_t other = tid.data ? tra_json_find_thread(self, tid) : TRA_NONE;
    return other < track ? self->tracks.items[other].lane_of : TRA_NONE;
}

static void declare_track(tra_json_interpreter *self, uint32_t index)
{
    const tra_raw_event *event = self->event;
    uint32_t parent = earlier_thread(self, "parent", index);
    uint32_t lane_of = earlier_thread(self, "lane_of", index);
    tra_json_track *known = &self->tracks.items[index];
    known->is_declared = self->has_declarations = true;
    known->lane_of = lane_of == TRA_NONE ? index : lane_of;
    tra_track *track = &self->trace->tracks.items[index];
    track->parent = parent;
    track->type = tra_json_flag_argument(event, "queue") ? TRA_TRACK_QUEUE : TRA_TRACK_STACK;
    track->is_overlay = tra_json_flag_argument(event, "overlay");
    track->is_parallel = tra_json_flag_argument(event, "parallel");
    track->device = tra_json_int_argument(event, "device");
    track->slack_ns =
        (int32_t)tra_min(tra_max(tra_json_int_argument(event, "slack_ns"), 0), INT32_MAX);
    known->host = tra_trace_intern(self->trace, tra_json_text_argument(event, "host"));
}

void tra_json_describe_track(tra_json_interpreter *self, tra_text what)
{
    bool is_label = tra_text_equals(what, TRA_TEXT("process_labels"));
    bool is_name = tra_text_equals(what, TRA_TEXT("thread_name"));
    if (is_label || tra_text_equals(what, TRA_TEXT("process_name")))
        describe_process(self, is_label);
    if (!is_name && !tra_text_equals(what, TRA_TEXT(TRA_JSON_TRACK)))
        return;
    uint32_t track = tra_json_find_thread(self, tra_raw_event_text(self->event, TRA_FIELD_TID));
    if (track == TRA_NONE)
        return;
    tra_text name = tra_json_text_argument(self->event, "name");
    if (!is_name)
        declare_track(self, track);
    else if (name.size)
        self->trace->tracks.items[track].name = tra_trace_intern(self->trace, name);
}

void tra_json_finish_tracks(tra_json_interpreter *self)
{
    tra_trace *trace = self->trace;
    uint32_t host = tra_trace_intern(trace, tra_trace_find_metadata(trace, "host_name"));
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const tra_json_track *known = &self->tracks.items[i];
        const tra_json_process *process = &self->processes.items[known->process];
        tra_track *track = &trace->tracks.items[i];
        track->process = tra_trace_find_process(
            trace,
            (tra_process){known->is_declared && !process->is_named ? 0 : process->name,
                          known->is_declared ? known->host : host, 0, process->pid, TRA_NULL_INT});
        if (trace->failed)
            return;
        if (known->is_declared)
            continue;
        if (known->thread != TRA_NONE) {
            track->name = overlay_name(self, known->thread, known->category);
            track->device = trace->tracks.items[known->thread].device;
        }
        if (track->device == TRA_NULL_INT)
            track->device = process->device;
        if (self->is_clang) {
            track->order = TRA_CHILDREN_FIRST;
            track->slack_ns = CLANG_ROUNDING_NS;
        }
    }
}
