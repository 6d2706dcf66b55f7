/* Processes and threads, which events name by pid and tid, as numbers or as text. */
#include "base/text.h"
#include "formats/chrome/interpreter.h"
#include "formats/chrome/reserved.h"

enum {
    /* Stands for a pid that is not a number. */
    FIRST_MADE_UP_PID = 1 << 30,
};

/* The purposes of a track that no pid and tid name. */
#define OVERLAY TRA_NONE
#define NAMESAKE (TRA_NONE - 1)

/* "Thread 7" for a number, the text itself otherwise. */
static uint32_t default_name(tra_chrome_interpreter *self, const char *noun, tra_text id)
{
    tra_buffer name = {0};
    if (id.size == 0 || tra_chrome_number(id) != TRA_NULL_INT)
        tra_buffer_add_string(&name, noun);
    if (id.size && name.size)
        tra_buffer_add_byte(&name, ' ');
    tra_buffer_add_text(&name, id);
    uint32_t interned = tra_trace_intern(self->trace, tra_buffer_text(&name));
    self->trace->failed |= name.failed;
    tra_buffer_free(&name);
    return interned;
}

static int64_t gpu_named(tra_text text, tra_text prefix)
{
    return tra_text_take_prefix(&text, prefix) ? tra_chrome_number(text) : TRA_NULL_INT;
}

/* Takes "[TP01] " off a pid, and gives "TP01". Absent text if it has no such prefix. */
static tra_text take_rank_prefix(tra_text *pid)
{
    tra_text rest = *pid;
    if (!rest.data || !tra_text_take_prefix(&rest, TRA_TEXT("[")))
        return TRA_NO_TEXT;
    tra_text prefix = tra_text_take_until(&rest, ']');
    if (prefix.size == 0 || tra_is_digit(prefix.data[0]) ||
        !tra_is_digit(prefix.data[prefix.size - 1]) || !tra_text_take_prefix(&rest, TRA_TEXT(" ")))
        return TRA_NO_TEXT;
    *pid = rest;
    return prefix;
}

uint32_t tra_chrome_find_process(tra_chrome_interpreter *self)
{
    tra_text pid = tra_raw_event_text(self->event, TRA_FIELD_PID);
    uint32_t id =
        self->trace->failed ? 0 : tra_pool_add(&self->process_keys, pid.data ? pid : TRA_TEXT(""));
    self->trace->failed |= id == 0;
    if (id <= self->processes.count)
        return id - 1;
    tra_chrome_process process = {.name = default_name(self, "Process", pid),
                                  .device = TRA_NULL_INT,
                                  .stated_rank = TRA_NULL_INT};
    process.prefix = tra_pool_add(&self->rank_keys, take_rank_prefix(&pid));
    process.pid = tra_chrome_number(pid);
    process.has_numeric_pid = process.pid != TRA_NULL_INT;
    if (!process.has_numeric_pid)
        process.pid = FIRST_MADE_UP_PID + (int64_t)id;
    if (tra_text_take_suffix(&pid, TRA_TEXT(" Counters")))
        process.device = gpu_named(pid, TRA_TEXT("GPU "));
    self->trace->failed |= self->rank_keys.failed || !TRA_PUSH(&self->processes, process);
    return self->trace->failed ? TRA_NONE : id - 1;
}

static tra_chrome_track blank_track(void)
{
    return (tra_chrome_track){.thread = TRA_NONE,
                              .namesake = TRA_NONE,
                              .rank = TRA_NULL_INT,
                              .device = TRA_NULL_INT,
                              .stack = TRA_CHROME_EMPTY_STACK};
}

static uint32_t add_track(tra_chrome_interpreter *self, tra_text key, tra_track track,
                          tra_chrome_track known)
{
    known.process = tra_chrome_find_process(self);
    known.lane_of = (uint32_t)self->tracks.count;
    if (known.process == TRA_NONE || !TRA_PUSH(&self->tracks, known)) {
        self->trace->failed = true;
        return TRA_NONE;
    }
    return tra_trace_push_keyed_track(self->trace, track, key);
}

uint32_t tra_chrome_look_up_thread(tra_chrome_interpreter *self, tra_text pid, tra_text tid,
                                   tra_chrome_recent_thread *recent)
{
    tra_trace *trace = self->trace;
    tra_chrome_key_start(self, pid);
    size_t tid_at = self->key.size;
    tra_chrome_key_add(self, tid);
    trace->failed |= self->key.failed;
    if (trace->failed)
        return TRA_NONE;
    uint32_t found = tra_trace_find_track(trace, tra_buffer_text(&self->key));
    if (found == TRA_NONE) {
        tra_track track = tra_track_blank();
        track.tid = tra_chrome_number(tid);
        tra_chrome_track known = blank_track();
        known.name = default_name(self, "Thread", tid);
        found = add_track(self, tra_buffer_text(&self->key), track, known);
    }
    if (found != TRA_NONE) {
        const char *key = tra_pool_text(&trace->track_keys, trace->tracks.items[found].key).data;
        *recent = (tra_chrome_recent_thread){{key, pid.size}, {key + tid_at, tid.size}, found};
    }
    return found;
}

/* A track that is made beside the event's thread, or with TRA_NONE beside its process. Its key ends
 * with `purpose` where a thread's ends with a size, which is never so large. */
static uint32_t find_companion(tra_chrome_interpreter *self, uint32_t thread, uint32_t category,
                               uint32_t purpose)
{
    uint32_t key[] = {thread, thread == TRA_NONE ? tra_chrome_find_process(self) : 0, category,
                      purpose};
    uint32_t found =
        self->trace->failed ? TRA_NONE : tra_trace_find_track(self->trace, TRA_KEY(key));
    if (found != TRA_NONE || self->trace->failed)
        return found;
    tra_track track = tra_track_blank();
    tra_chrome_track known = blank_track();
    if (purpose == OVERLAY) {
        track.parent = known.thread = thread;
        track.is_overlay = true;
        track.is_parallel = thread == TRA_NONE;
        track.type = thread == TRA_NONE ? TRA_TRACK_QUEUE : TRA_TRACK_STACK;
        known.category = category;
    } else {
        track.tid = self->trace->tracks.items[thread].tid;
        known.namesake = thread;
        known.name = default_name(self, "Thread", tra_raw_event_text(self->event, TRA_FIELD_TID));
    }
    found = add_track(self, TRA_KEY(key), track, known);
    if (purpose == NAMESAKE)
        self->tracks.items[thread].namesake = found;
    return found;
}

uint32_t tra_chrome_find_overlay(tra_chrome_interpreter *self, uint32_t thread, uint32_t category)
{
    return find_companion(self, thread, category, OVERLAY);
}

/* In a container, thread 7 of pid 1 and stream 7 of GPU 1 have the same ids. */
uint32_t tra_chrome_place_event(tra_chrome_interpreter *self, uint32_t thread,
                                tra_chrome_place place)
{
    if (self->tracks.items[thread].place != TRA_PLACE_UNKNOWN)
        thread = self->tracks.items[thread].place == place
                     ? thread
                     : find_companion(self, thread, 0, NAMESAKE);
    if (thread != TRA_NONE) {
        tra_chrome_track *known = &self->tracks.items[thread];
        known->place = place;
        self->processes.items[known->process].has_host_spans |= place == TRA_PLACE_HOST;
    }
    return thread;
}

static void describe_process(tra_chrome_interpreter *self, bool is_label)
{
    tra_text text = tra_chrome_text_argument(self->event, is_label ? "labels" : "name");
    uint32_t index = tra_chrome_find_process(self);
    if (index == TRA_NONE || text.size == 0)
        return;
    tra_chrome_process *process = &self->processes.items[index];
    int64_t device = gpu_named(text, is_label ? TRA_TEXT("GPU ") : TRA_TEXT("GPU"));
    if (!is_label) {
        process->name = tra_trace_intern(self->trace, text);
        process->is_named = true;
        tra_chrome_learn_habit(self, process, text);
    } else if (device == TRA_NULL_INT) {
        device = gpu_named(text, TRA_TEXT("MTIA "));
    }
    if (device == TRA_NULL_INT)
        return;
    /* PyTorch names each GPU after the host's process, and tells them apart only by label. */
    process->gpu_name = tra_trace_intern(self->trace, text);
    process->device = device;
    self->has_late_gpu |= !is_label && !process->is_rpd_gpu && process->has_spans;
    process->is_rpd_gpu |= !is_label;
    self->has_rpd_gpu |= !is_label;
}

static uint32_t earlier_thread(tra_chrome_interpreter *self, const char *argument, uint32_t track)
{
    tra_text tid = tra_chrome_text_argument(self->event, argument);
    uint32_t other = tid.data ? tra_chrome_find_thread(self, tid) : TRA_NONE;
    return other < track ? self->tracks.items[other].lane_of : TRA_NONE;
}

static void declare_track(tra_chrome_interpreter *self, uint32_t index)
{
    const tra_raw_event *event = self->event;
    uint32_t parent = earlier_thread(self, "parent", index);
    uint32_t lane_of = earlier_thread(self, "lane_of", index);
    tra_chrome_track *known = &self->tracks.items[index];
    known->is_declared = self->has_declarations = true;
    known->lane_of = lane_of == TRA_NONE ? index : lane_of;
    tra_track *track = &self->trace->tracks.items[index];
    track->parent = parent;
    track->type = tra_chrome_flag_argument(event, "queue") ? TRA_TRACK_QUEUE : TRA_TRACK_STACK;
    track->is_overlay = tra_chrome_flag_argument(event, "overlay");
    track->is_parallel = tra_chrome_flag_argument(event, "parallel");
    known->device = tra_chrome_int_argument(event, "device");
    known->rank = tra_chrome_int_argument(event, "rank");
    int64_t real_pid = tra_chrome_int_argument(event, "section_of");
    if (real_pid != TRA_NULL_INT)
        self->processes.items[known->process].pid = real_pid;
    track->slack_ns =
        (int32_t)tra_min(tra_max(tra_chrome_int_argument(event, "slack_ns"), 0), INT32_MAX);
    known->host = tra_trace_intern(self->trace, tra_chrome_text_argument(event, "host"));
}

void tra_chrome_describe_track(tra_chrome_interpreter *self, tra_text what)
{
    bool is_label = tra_text_equals(what, TRA_TEXT("process_labels"));
    bool is_name = tra_text_equals(what, TRA_TEXT("thread_name"));
    if (is_label || tra_text_equals(what, TRA_TEXT("process_name")))
        describe_process(self, is_label);
    if (!is_name && !tra_text_equals(what, TRA_TEXT(TRA_CHROME_TRACK)))
        return;
    uint32_t track = tra_chrome_find_thread(self, tra_raw_event_text(self->event, TRA_FIELD_TID));
    if (track == TRA_NONE)
        return;
    tra_text name = tra_chrome_text_argument(self->event, "name");
    if (!is_name) {
        declare_track(self, track);
    } else if (name.size) {
        tra_chrome_track *known = &self->tracks.items[track];
        bool is_stream = tra_text_starts_with(name, TRA_TEXT("stream "));
        known->name = tra_trace_intern(self->trace, name);
        known->place_names[is_stream ? TRA_PLACE_GPU : TRA_PLACE_HOST] = known->name;
    }
}
