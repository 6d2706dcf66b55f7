/* Putting each GPU's work in order on one clock, and finding the times that its files cover and
 * the gaps in them. */
#include "analyze/gpu/activity.h"

#include "base/sort.h"

static inline uint32_t gpu_of_work(const void *context, uint32_t work)
{
    const tra_gpu_activity *activity = context;
    const tra_gpu_work *item = &activity->work.items[work];
    return item->is_dropped ? (uint32_t)activity->devices.count
                            : tra_gpu_queue_of(activity, item)->gpu;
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
        device->queue = device->files++ ? device->queue : work->queue;
        tra_range used = TRA_EMPTY_EXTENT;
        for (; i < device->count; i++) {
            work = &activity->work.items[order[i]];
            if (tra_gpu_queue_of(activity, work)->file != file)
                break;
            tra_range_widen(&used, work->start, work->end);
        }
        if (!watch(activity, &activity->trace.files.items[file], used, &device->watched))
            return false;
    }
    tra_window_settle(&device->watched);
    return true;
}

bool tra_gpu_order_work(tra_gpu_activity *activity)
{
    size_t count = activity->trace.devices.count;
    activity->timeline = calloc(activity->work.count + 1, sizeof *activity->timeline);
    uint32_t *starts = calloc(count + 2, sizeof *starts);
    bool is_ok = activity->timeline && starts && TRA_EXTEND(&activity->devices, count);
    if (is_ok)
        tra_sort_into_buckets(activity->timeline, activity->work.count, starts, count + 1,
                              gpu_of_work, activity);
    for (size_t i = 0; is_ok && i < count; i++) {
        tra_gpu_device *device = &activity->devices.items[i];
        device->first = starts[i];
        device->count = starts[i + 1] - starts[i];
        is_ok =
            watch_files(activity, device) && tra_sort_indexes(activity->timeline + device->first,
                                                              device->count, work_before, activity);
    }
    free(starts);
    return is_ok;
}

/* The gap must share some time with the window. */
static void trim(tra_gpu_gap *idle, const tra_window *watched)
{
    size_t first = tra_window_seek(watched, idle->start);
    size_t last = tra_window_seek(watched, idle->end - 1);
    if (last == watched->count || watched->items[last].start >= idle->end)
        last--;
    idle->start = tra_max(idle->start, watched->items[first].start);
    idle->end = tra_min(idle->end, watched->items[last].end);
}

static bool add_gap(tra_gpu_activity *activity, const tra_window *watched, tra_gpu_gap idle)
{
    idle.idle_ns = tra_gpu_share(watched, idle.start, idle.end);
    if (!idle.idle_ns)
        return true;
    if (idle.idle_ns != tra_gpu_share(NULL, idle.start, idle.end))
        trim(&idle, watched);
    return TRA_PUSH(&activity->gaps, idle);
}

bool tra_gpu_find_gaps(tra_gpu_activity *activity)
{
    for (size_t gpu = 0; gpu < activity->devices.count; gpu++) {
        const tra_gpu_device *device = &activity->devices.items[gpu];
        tra_sweep sweep = TRA_NEW_SWEEP;
        for (size_t i = device->first; i < device->first + device->count; i++) {
            uint32_t next = activity->timeline[i];
            const tra_gpu_work *work = &activity->work.items[next];
            int64_t shift = tra_gpu_file_of(activity, work)->shift_ns;
            tra_sweep_step step =
                tra_sweep_add(&sweep, work->start + shift, work->end + shift, next);
            if (!add_gap(activity, &device->watched,
                         (tra_gpu_gap){step.gap.start, step.gap.end, .previous = step.previous,
                                       .next = next}))
                return false;
        }
    }
    return true;
}
