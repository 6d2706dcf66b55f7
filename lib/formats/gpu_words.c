#include "formats/gpu_words.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

const char *tra_gpu_argument_name(tra_text field)
{
    /* Ours, then the other spellings. */
    static const char *const names[][4] = {
        {"grid_x", "grid_size_x"},
        {"grid_y", "grid_size_y"},
        {"grid_z", "grid_size_z"},
        {"grid_size"},
        {"workgroup_x", "workgroup_size_x"},
        {"workgroup_y", "workgroup_size_y"},
        {"workgroup_z", "workgroup_size_z"},
        {"workgroup_size"},
        {"group_segment_size", "lds_block_size"},
        {"private_segment_size", "scratch_size"},
        {"stream", "stream_id"},
        {"sgpr_count"},
        {"arch_vgpr_count", "vgpr_count"},
        {"accum_vgpr_count"},
        {"bytes", "size", "copy_bytes", "allocation_size"},
        {"address"},
    };
    for (size_t i = 0; i < TRA_COUNT(names); i++)
        for (size_t j = 0; j < TRA_COUNT(names[i]) && names[i][j]; j++)
            if (tra_text_equals_any_case(field, tra_text_of(names[i][j])))
                return names[i][0];
    return NULL;
}

tra_text tra_gpu_kernel_name(tra_text symbol)
{
    const tra_text endings[] = {TRA_TEXT(" [clone .kd]"), TRA_TEXT(" (.kd)"), TRA_TEXT(".kd")};
    for (size_t i = 0; i < TRA_COUNT(endings); i++)
        if (symbol.size > endings[i].size && tra_text_take_suffix(&symbol, endings[i]))
            break;
    return symbol;
}

bool tra_gpu_mentions(tra_text text, const char *word)
{
    for (size_t start = 0; start < text.size; start++) {
        const char *rest = word;
        for (size_t at = start; *rest && at < text.size; at++) {
            if ((text.data[at] | 0x20) == *rest)
                rest++;
            else if (text.data[at] != '_' || rest == word)
                break;
        }
        if (!*rest)
            return true;
    }
    return false;
}

tra_text tra_gpu_copy_direction(tra_text name)
{
    /* Ours, then the words for it. */
    static const char *const directions[][6] = {
        {"HostToDevice", "hosttodevice", "htod", "h2d"},
        {"DeviceToHost", "devicetohost", "dtoh", "d2h"},
        {"DeviceToDevice", "devicetodevice", "dtod", "d2d", "ptop", "p2p"},
        {"HostToHost", "hosttohost", "htoh", "h2h"},
        {"Fill", "fill", "memset"},
    };
    for (size_t i = 0; i < TRA_COUNT(directions); i++)
        for (size_t j = 1; j < TRA_COUNT(directions[i]) && directions[i][j]; j++)
            if (tra_gpu_mentions(name, directions[i][j]))
                return tra_text_of(directions[i][0]);
    return TRA_NO_TEXT;
}

enum tra_kind tra_gpu_kind(tra_text category, tra_text name)
{
    tra_text_take_prefix(&category, TRA_TEXT("rocm_"));
    if (tra_text_equals_any_case(category, TRA_TEXT(TRA_GPU_KERNEL_CATEGORY)))
        return TRA_KIND_KERNEL;
    if (tra_text_equals_any_case(category, TRA_TEXT(TRA_GPU_COPY_CATEGORY)))
        return TRA_KIND_COPY;
    /* These pause the profiler or name a thread: they are calls, and mark nothing. */
    if (tra_text_starts_with_any_case(category, TRA_TEXT("marker_control")) ||
        tra_text_starts_with_any_case(category, TRA_TEXT("marker_name")))
        return TRA_KIND_REGION;
    return tra_text_starts_with_any_case(category, TRA_TEXT("marker_")) ||
                   tra_text_starts_with(name, TRA_TEXT("roctx"))
               ? TRA_KIND_MARKER
               : TRA_KIND_REGION;
}

/* Each of the tracer's back ends has its own words. What is left, such as a barrier, is no work. */
enum tra_kind tra_gpu_op_kind(tra_text type)
{
    if (tra_gpu_mentions(type, "copy") || tra_gpu_mentions(type, "memcpy") ||
        tra_gpu_mentions(type, "fill") || tra_gpu_mentions(type, "memset"))
        return TRA_KIND_COPY;
    if (tra_gpu_mentions(type, "kernel") || tra_text_equals(type, TRA_TEXT("Task")))
        return TRA_KIND_KERNEL;
    return TRA_KIND_REGION;
}

bool tra_gpu_is_sampled_frame(tra_text category)
{
    return tra_text_equals(category, TRA_TEXT("timer_sampling")) ||
           tra_text_equals(category, TRA_TEXT("overflow_sampling"));
}

bool tra_gpu_is_absent_reading(tra_text metric, double value)
{
    return value == UINT16_MAX && (tra_text_equals(metric, TRA_TEXT("device_power")) ||
                                   tra_text_equals(metric, TRA_TEXT("device_temp")) ||
                                   tra_text_starts_with(metric, TRA_TEXT("device_busy_")));
}

int64_t tra_gpu_number_after(tra_text name, const char *label)
{
    const char *found = name.size ? memmem(name.data, name.size, label, strlen(label)) : NULL;
    if (!found)
        return TRA_NULL_INT;
    tra_text digits = {found + strlen(label), 0};
    while (digits.data + digits.size < name.data + name.size &&
           tra_is_digit(digits.data[digits.size]))
        digits.size++;
    int64_t number;
    return tra_parse_int(digits, &number) ? number : TRA_NULL_INT;
}

tra_track tra_gpu_track(int64_t gpu)
{
    tra_track track = tra_track_blank();
    track.type = TRA_TRACK_QUEUE;
    /* A kernel often starts a little before the last one on its queue is recorded to end. */
    track.is_parallel = true;
    track.device = gpu;
    return track;
}

tra_track tra_gpu_named_track(tra_trace *trace, enum tra_kind kind, int64_t gpu, int64_t number)
{
    const char *what = kind == TRA_KIND_COPY     ? "copies of stream"
                       : kind == TRA_KIND_REGION ? "events of queue"
                                                 : "queue";
    number = number == TRA_NULL_INT ? 0 : number;
    char name[sizeof "GPU -9223372036854775808 copies of stream -9223372036854775808"];
    if (gpu == TRA_NULL_INT)
        snprintf(name, sizeof name, "host %s %" PRId64, what, number);
    else
        snprintf(name, sizeof name, "GPU %" PRId64 " %s %" PRId64, gpu, what, number);
    tra_track track = tra_gpu_track(gpu);
    track.name = tra_trace_intern(trace, tra_text_of(name));
    return track;
}

tra_thread_track tra_gpu_thread_track_of(tra_text category, enum tra_kind kind)
{
    if (tra_gpu_is_sampled_frame(category))
        return category.data[0] == 't' ? TRA_THREAD_TIMER_SAMPLES : TRA_THREAD_OVERFLOW_SAMPLES;
    return kind == TRA_KIND_SUMMARY            ? TRA_THREAD_REPEATED_WORK
           : tra_gpu_is_driver_event(category) ? TRA_THREAD_DRIVER_EVENTS
                                               : TRA_THREAD_CALLS;
}

tra_track tra_gpu_thread_track(tra_trace *trace, tra_thread_track which, int64_t tid, tra_text name)
{
    static const char *const endings[] = {[TRA_THREAD_CALLS] = "",
                                          [TRA_THREAD_REPEATED_WORK] = ", GPU work",
                                          [TRA_THREAD_DRIVER_EVENTS] = ", driver events",
                                          [TRA_THREAD_ALLOCATIONS] = ", allocations",
                                          [TRA_THREAD_TIMER_SAMPLES] = ", samples",
                                          [TRA_THREAD_OVERFLOW_SAMPLES] = ", overflow samples"};
    tra_buffer text = {0};
    tra_buffer_add_text(&text, name.size ? name : TRA_TEXT("thread"));
    if (!name.size && tid != TRA_NULL_INT)
        tra_buffer_format(&text, " %" PRId64, tid);
    tra_buffer_add_string(&text, endings[which]);
    tra_track track = tra_track_blank();
    track.name = tra_trace_intern(trace, tra_buffer_text(&text));
    trace->failed |= text.failed;
    tra_buffer_free(&text);
    /* A sample's frames share their times, and come outermost first. With the thread's id they
     * would be taken for calls that were timed. */
    bool is_sampled = which >= TRA_THREAD_TIMER_SAMPLES;
    track.order = is_sampled ? TRA_PARENTS_FIRST : TRA_CHILDREN_FIRST;
    track.tid = is_sampled ? TRA_NULL_INT : tid;
    if (which != TRA_THREAD_CALLS && !is_sampled) {
        track.type = TRA_TRACK_QUEUE;
        track.is_overlay = track.is_parallel = true;
    }
    return track;
}
