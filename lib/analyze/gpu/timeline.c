/* Putting each GPU's work in order on one clock, and finding the times that its files cover. */
#include "analyze/gpu/activity.h"

#include "base/sort.h"

static inline uint32_t gpu_of_work(const void *context, uint32_t work)
{
    const tra_gpu_activity *activity = context;
    return tra_gpu_queue_of(activity, &activity->work.items[work])->gpu;
}

static inline bool work_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_gpu_activity *activity = context;
    const tra_gpu_work *a = &activity->work.items[left], *b = &activity->work.items[right];
    int64_t a_start = a->start + tra_gpu_file_of(activity, a)->shift_ns;
    int64_t b_start = b->start + tra_gpu_file_of(activity, b)->shift_ns;
    return a_start != b_start ? a_start < b_start : a->end - a->start > b->end - b->start;
}

static bool watch(const tra_gpu_activity *activity, const tra_trace_file *file, tra_range used,
                  tra_window *watched)
{
    const tra_window *window = tra_job_window(activity->job, file->source);
    int64_t shift = file->shift_ns;
    if (!window)
        return tra_window_add(watched, used.start + shift, used.end + shift);
    for (size_t i = tra_window_seek(window, used.start);
         i < window->count && window->items[i].start < used.end; i++)
        if (!tra_window_add(watched, tra_max(window->items[i].start, used.start) + shift,
                            tra_min(window->items[i].end, used.end) + shift))
            return false;
    return true;
}

/* A file covers a GPU from its first work there to its last: between two runs nothing is known. The
 * device's work must still be in the order of the files. */
static bool watch_files(const tra_gpu_activity *activity, tra_gpu_device *device)
{
    const uint32_t *order = activity->timeline + device->first;
    for (size_t i = 0; i < device->count;) {
        const tra_gpu_work *work = &activity->work.items[order[i]];
        uint32_t file = tra_gpu_queue_of(activity, work)->file;
        tra_range used = TRA_EMPTY_EXTENT;
        for (; i < device->count; i++) {
            work = &activity->work.items[order[i]];
            if (tra_gpu_queue_of(activity, work)->file != file)
                break;
            tra_range_widen(&used, work->start, work->end);
        }
        device->file = device->files++ ? device->file : file;
        if (!watch(activity, &activity->trace.files.items[file], used, &device->watched))
            return false;
    }
    tra_window_settle(&device->watched);
    return true;
}

tra_error *tra_gpu_order_work(tra_gpu_activity *activity)
{
    size_t count = activity->trace.devices.count;
    activity->timeline = calloc(activity->work.count + 1, sizeof *activity->timeline);
    uint32_t *starts = calloc(count + 1, sizeof *starts);
    bool is_ok = activity->timeline && starts && TRA_EXTEND(&activity->devices, count);
    if (is_ok)
        tra_sort_into_buckets(activity->timeline, activity->work.count, starts, count, gpu_of_work,
                              activity);
    for (size_t i = 0; is_ok && i < count; i++) {
        tra_gpu_device *device = &activity->devices.items[i];
        device->first = starts[i];
        device->count = starts[i + 1] - starts[i];
        is_ok =
            watch_files(activity, device) && tra_sort_indexes(activity->timeline + device->first,
                                                              device->count, work_before, activity);
    }
    free(starts);
    return is_ok ? NULL : tra_error_memory();
}
