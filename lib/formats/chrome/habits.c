/* Producers whose categories do not say what an event is. The first rocprof and TensorFlow say it
 * in the names of their processes, and PyTorch on MTIA in those of its events. */
#include "base/text.h"
#include "formats/chrome/interpreter.h"
#include "formats/gpu_words.h"

#include <inttypes.h>
#include <stdio.h>

/* As in "/device:GPU:0/stream:12 Compute". "stream:all" and "memcpy" repeat the streams' work, and
 * a process with no stream holds the host's scheduling of it. */
static tra_chrome_habit tensorflow_habit(tra_text name, int64_t *device)
{
    if (!tra_text_starts_with(name, TRA_TEXT("/")) ||
        !tra_text_take_suffix(&name, TRA_TEXT(" Compute")))
        return TRA_HABIT_NONE;
    while (name.size && !tra_text_take_prefix(&name, TRA_TEXT("/gpu:")) &&
           !tra_text_take_prefix(&name, TRA_TEXT(":GPU:")))
        name = tra_text_after(name, 1);
    int64_t number = tra_chrome_number(tra_text_take_digits(&name));
    if (tra_text_take_prefix(&name, TRA_TEXT("/context#")))
        tra_text_take_digits(&name);
    bool is_repeat = tra_text_equals(name, TRA_TEXT("/stream:all")) ||
                     tra_text_equals(name, TRA_TEXT("/memcpy"));
    bool is_stream = (tra_text_take_prefix(&name, TRA_TEXT("/stream:")) ||
                      tra_text_take_prefix(&name, TRA_TEXT("/stream#"))) &&
                     tra_text_take_digits(&name).size;
    if (number == TRA_NULL_INT || (!is_repeat && !is_stream))
        return TRA_HABIT_NONE;
    *device = number;
    return is_repeat                           ? TRA_HABIT_TENSORFLOW_REPEATS
           : tra_gpu_copy_direction(name).data ? TRA_HABIT_TENSORFLOW_COPIES
                                               : TRA_HABIT_TENSORFLOW_STREAM;
}

void tra_chrome_learn_habit(tra_chrome_interpreter *self, tra_chrome_process *process,
                            tra_text name)
{
    tra_chrome_habit habit = tra_text_equals(name, TRA_TEXT("COPY")) ? TRA_HABIT_ROCPROF_COPIES
                             : tra_text_equals(name, TRA_TEXT("Markers and Ranges"))
                                 ? TRA_HABIT_ROCPROF_MARKERS
                             : tra_text_equals(name, TRA_TEXT("CPU HIP API")) ||
                                     tra_text_equals(name, TRA_TEXT("CPU HSA API"))
                                 ? TRA_HABIT_ROCPROF_CALLS
                                 : tensorflow_habit(name, &process->device);
    if (habit == TRA_HABIT_NONE || self->has_declarations)
        return;
    self->has_late_gpu |= process->habit != habit && process->has_spans;
    process->habit = habit;
    self->has_habits = true;
}

void tra_chrome_take_exact_times(tra_chrome_interpreter *self, int64_t *start, int64_t *end)
{
    int64_t begin_ns = tra_chrome_int_argument(self->event, "BeginNs");
    int64_t end_ns = tra_chrome_int_argument(self->event, "EndNs"), origin;
    if (self->has_declarations || !tra_times_are_usable(begin_ns, end_ns) ||
        __builtin_sub_overflow(begin_ns, *start, &origin))
        return;
    /* "ts" is rounded down, so the least difference is the nearest to the truth. */
    self->rocprof_origin = self->has_exact_times ? tra_min(self->rocprof_origin, origin) : origin;
    self->has_exact_times = true;
    *start = begin_ns;
    *end = end_ns;
}

/* All that a flow says of the copy that it leads to. */
static uint64_t key_of_copy(const tra_raw_event *event)
{
    return (uint64_t)tra_chrome_number(tra_raw_event_text(event, TRA_FIELD_TS)) ^
           (uint64_t)tra_chrome_number(tra_raw_event_text(event, TRA_FIELD_TID)) << 52;
}

/* The file has the copies of every GPU on one thread. */
static uint32_t find_rocprof_copies(tra_chrome_interpreter *self)
{
    int64_t gpu = tra_chrome_int_argument(self->event, "dev-id");
    char tid[sizeof "GPU -9223372036854775808 copies"] = "copies";
    if (gpu >= 0)
        snprintf(tid, sizeof tid, "GPU %" PRId64 " copies", gpu);
    uint32_t track = tra_chrome_find_thread(self, tra_text_of(tid));
    if (track == TRA_NONE)
        return TRA_NONE;
    self->trace->tracks.items[track].type = TRA_TRACK_QUEUE;
    self->trace->tracks.items[track].is_parallel = true;
    self->tracks.items[track].device = gpu >= 0 ? gpu : TRA_NULL_INT;
    if (self->decoding->is_held && (self->wants & TRA_WANT_LINKS))
        self->trace->failed |= !tra_map_put(&self->rocprof_copies, key_of_copy(self->event), track);
    return track;
}

/* Its pids only number the sections of the timeline. The real one makes a thread's markers and
 * calls, which lie in different sections, one thread. */
static tra_chrome_role rocprof_role(tra_chrome_interpreter *self, tra_chrome_process *process,
                                    tra_chrome_reading *reading)
{
    if (process->is_rpd_gpu) {
        reading->name = tra_gpu_kernel_name(reading->name);
        return tra_text_starts_with(reading->name, TRA_TEXT("<barrier")) ? TRA_ROLE_GPU_WAIT
                                                                         : TRA_ROLE_KERNEL;
    }
    if (process->habit == TRA_HABIT_ROCPROF_COPIES) {
        process->has_numeric_pid = false;
        reading->track = find_rocprof_copies(self);
        return TRA_ROLE_COPY;
    }
    int64_t pid = tra_chrome_int_argument(self->event, "pid");
    if (process->habit != TRA_HABIT_NONE && pid != TRA_NULL_INT) {
        self->rocprof_pid = self->rocprof_pid ? self->rocprof_pid : pid;
        process->pid = self->rocprof_pid;
    }
    return process->habit == TRA_HABIT_ROCPROF_MARKERS ? TRA_ROLE_MARKER : reading->role;
}

static tra_chrome_role mtia_role(tra_text name)
{
    if (tra_text_equals(name, TRA_TEXT("dma_request")))
        return TRA_ROLE_COPY;
    return tra_text_equals(name, TRA_TEXT("event_wait")) ||
                   tra_text_equals(name, TRA_TEXT("event_record"))
               ? TRA_ROLE_GPU_WAIT
               : TRA_ROLE_KERNEL;
}

void tra_chrome_apply_habits(tra_chrome_interpreter *self, tra_chrome_reading *reading)
{
    uint32_t index = self->has_declarations ? TRA_NONE : tra_chrome_find_process(self);
    if (index == TRA_NONE)
        return;
    tra_chrome_process *process = &self->processes.items[index];
    if (reading->role == TRA_ROLE_MTIA) {
        reading->role = mtia_role(reading->name);
        reading->direction =
            tra_gpu_copy_direction(tra_chrome_text_argument(self->event, "direction"));
    } else if (process->habit == TRA_HABIT_TENSORFLOW_REPEATS) {
        reading->role = TRA_ROLE_SUMMARY;
    } else if (process->habit == TRA_HABIT_TENSORFLOW_COPIES) {
        reading->role = TRA_ROLE_COPY;
        reading->direction = tra_gpu_copy_direction(tra_trace_name(self->trace, process->name));
    } else if (process->habit == TRA_HABIT_TENSORFLOW_STREAM) {
        reading->role = tra_gpu_mentions(tra_text_head(reading->name, strlen("memcpy")), "memcpy")
                            ? TRA_ROLE_COPY
                            : TRA_ROLE_KERNEL;
    } else if (tra_raw_event_argument(self->event, TRA_TEXT("BeginNs"))) {
        reading->role = rocprof_role(self, process, reading);
    }
}

void tra_chrome_state_direction(tra_chrome_interpreter *self, tra_text direction)
{
    tra_buffer stated = {0};
    tra_arguments_add_text(&stated, "direction", direction);
    int64_t bytes = tra_chrome_int_argument(self->event, "size");
    if (bytes >= 0)
        tra_arguments_add_int(&stated, "bytes", bytes);
    self->key.size = 0;
    tra_arguments_merge(&self->key, tra_buffer_text(&self->arguments), tra_buffer_text(&stated),
                        true);
    self->arguments.size = 0;
    tra_buffer_add_text(&self->arguments, tra_buffer_text(&self->key));
    self->trace->failed |= stated.failed || self->key.failed;
    tra_buffer_free(&stated);
}

void tra_chrome_adjust_flow(tra_chrome_interpreter *self, tra_endpoint *endpoint)
{
    if (!tra_text_equals(tra_raw_event_text(self->event, TRA_FIELD_CAT), TRA_TEXT("DataFlow")) ||
        __builtin_add_overflow(endpoint->time, self->rocprof_origin, &endpoint->time) ||
        endpoint->side == TRA_SIDE_FROM)
        return;
    /* It ends in a step, at the start of the work rounded down. */
    endpoint->side = TRA_SIDE_TO;
    endpoint->binds_to_next = true;
    uint32_t process = self->tracks.items[endpoint->track].process;
    uint32_t copies = tra_map_get(&self->rocprof_copies, key_of_copy(self->event));
    if (self->processes.items[process].habit == TRA_HABIT_ROCPROF_COPIES && copies != TRA_NONE)
        endpoint->track = copies;
}
