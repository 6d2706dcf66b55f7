/* Telling which files saw the same GPU, and putting each GPU's work in order on one clock. */
#include "analyze/gpu/activity.h"
#include "base/map.h"
#include "base/sort.h"

#include <inttypes.h>

static bool has_work(const tra_gpu_source *source)
{
    return source->first <= source->last;
}

/* Per file and host: its one numbered source, or `several`. */
static bool find_only_gpus(const tra_gpu_activity *activity, uint32_t several, tra_map *only)
{
    for (uint32_t i = 0; i < activity->sources.count; i++) {
        const tra_gpu_source *source = &activity->sources.items[i];
        uint64_t key = tra_map_pair(source->file, source->host);
        if (source->number != TRA_NULL_INT &&
            !tra_map_put(only, key, tra_map_get(only, key) == TRA_NONE ? i : several))
            return false;
    }
    return true;
}

/* A copy to the host often names no GPU. Where the file uses only one, that is the one. */
static bool adopt_unnumbered_work(tra_gpu_activity *activity)
{
    tra_gpu_source *sources = activity->sources.items;
    uint32_t several = (uint32_t)activity->sources.count;
    tra_map only = {0};
    bool is_ok = find_only_gpus(activity, several, &only);
    for (size_t i = 0; is_ok && i < activity->queues.count; i++) {
        tra_gpu_queue *queue = &activity->queues.items[i];
        const tra_gpu_source *source = &sources[queue->source];
        if (source->number != TRA_NULL_INT || !has_work(source))
            continue;
        uint32_t owner = tra_map_get(&only, tra_map_pair(source->file, source->host));
        tra_place place = tra_in_file(tra_gpu_path(activity, source->file));
        const char *name = queue->name ? tra_pool_text(&activity->names, queue->name).data : "";
        if (owner >= several) {
            tra_warn(&activity->job->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                     "'%s' names no GPU, so its work is listed apart, by process", name);
            continue;
        }
        tra_warn(&activity->job->diagnostics, TRA_DIAGNOSTIC_ASSUMED, place,
                 "'%s' names no GPU; its work is counted on GPU %" PRId64 ", the only one in use",
                 name, sources[owner].number);
        sources[owner].first = tra_min(sources[owner].first, source->first);
        sources[owner].last = tra_max(sources[owner].last, source->last);
        queue->source = owner;
    }
    tra_map_free(&only);
    return is_ok;
}

static int64_t origin_of(const tra_gpu_activity *activity, const tra_gpu_source *source)
{
    return activity->files.items[source->file].origin_ns;
}

/* Clocks with an origin can be aligned. Those without agree only among files of one format. */
static tra_text clock_of(const tra_gpu_activity *activity, const tra_gpu_source *source)
{
    return origin_of(activity, source) == TRA_NULL_INT
               ? tra_text_of(activity->files.items[source->file].format)
               : TRA_NO_TEXT;
}

static int compare_gpus(const tra_gpu_activity *activity, const tra_gpu_source *a,
                        const tra_gpu_source *b)
{
    int order = tra_text_compare(tra_pool_text(&activity->names, a->host),
                                 tra_pool_text(&activity->names, b->host));
    if (!order)
        order = (a->number == TRA_NULL_INT) - (b->number == TRA_NULL_INT);
    if (!order)
        order = tra_compare_int(a->number, b->number);
    return order ? order : tra_text_compare(clock_of(activity, a), clock_of(activity, b));
}

static inline bool source_before(const void *context, uint32_t a, uint32_t b)
{
    const tra_gpu_activity *activity = context;
    return compare_gpus(activity, &activity->sources.items[a], &activity->sources.items[b]) < 0;
}

/* Whether `source` saw the same GPU as `first`; if so, sets its shift. */
static bool align_with(const tra_gpu_activity *activity, const tra_gpu_source *first,
                       tra_gpu_source *source)
{
    if (!source->host || source->number == TRA_NULL_INT ||
        compare_gpus(activity, first, source) != 0)
        return false;
    tra_int128 shift = (tra_int128)origin_of(activity, source) - origin_of(activity, first);
    if (!tra_fits_int(shift) || !tra_fits_int(source->first + shift) ||
        !tra_fits_int(source->last + shift))
        return false;
    source->shift = (int64_t)shift;
    return true;
}

/* A file tells of a GPU from its first work there to its last: between two runs nothing is known.
 */
static bool watch(const tra_gpu_activity *activity, const tra_gpu_source *source,
                  tra_window *watched)
{
    const tra_window *window = tra_job_window(activity->job, source->file);
    if (!window)
        return tra_window_add(watched, source->first + source->shift, source->last + source->shift);
    for (size_t i = tra_window_seek(window, source->first);
         i < window->count && window->items[i].start < source->last; i++)
        if (!tra_window_add(watched, tra_max(window->items[i].start, source->first) + source->shift,
                            tra_min(window->items[i].end, source->last) + source->shift))
            return false;
    return true;
}

static bool add_to_device(tra_gpu_activity *activity, uint32_t index)
{
    tra_gpu_source *sources = activity->sources.items, *source = &sources[index];
    bool is_shared = activity->devices.count &&
                     align_with(activity, &sources[TRA_LAST(&activity->devices).source], source);
    if (!is_shared && !TRA_PUSH(&activity->devices, (tra_gpu_device){.source = index}))
        return false;
    source->device = (uint32_t)activity->devices.count - 1;
    TRA_LAST(&activity->devices).files++;
    return watch(activity, source, &TRA_LAST(&activity->devices).watched);
}

static bool group_sources(tra_gpu_activity *activity)
{
    size_t count = 0;
    uint32_t *order = tra_indexes_up_to(activity->sources.count);
    bool *is_used = calloc(activity->sources.count + 1, sizeof *is_used);
    bool is_ok = order && is_used;
    for (size_t i = 0; is_ok && i < activity->queues.count; i++)
        is_used[activity->queues.items[i].source] = true;
    for (uint32_t i = 0; is_ok && i < activity->sources.count; i++)
        if (is_used[i] && has_work(&activity->sources.items[i]))
            order[count++] = i;
    is_ok = is_ok && tra_sort_indexes(order, count, source_before, activity);
    for (size_t i = 0; is_ok && i < count; i++)
        is_ok = add_to_device(activity, order[i]);
    free(order);
    free(is_used);
    return is_ok;
}

static inline bool work_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_gpu_activity *activity = context;
    const tra_gpu_work *a = &activity->work.items[left], *b = &activity->work.items[right];
    int64_t a_start = a->start + tra_gpu_source_of(activity, a)->shift;
    int64_t b_start = b->start + tra_gpu_source_of(activity, b)->shift;
    return a_start != b_start ? a_start < b_start : a->end - a->start > b->end - b->start;
}

static bool order_work(tra_gpu_activity *activity)
{
    tra_gpu_device *devices = activity->devices.items;
    const tra_gpu_work *work = activity->work.items;
    activity->timeline = calloc(activity->work.count + 1, sizeof *activity->timeline);
    if (!activity->timeline)
        return false;
    for (size_t i = 0; i < activity->work.count; i++)
        devices[tra_gpu_source_of(activity, &work[i])->device].count++;
    for (size_t i = 0, first = 0; i < activity->devices.count; i++) {
        devices[i].first = first;
        first += devices[i].count;
        devices[i].count = 0;
    }
    for (uint32_t i = 0; i < activity->work.count; i++) {
        tra_gpu_device *device = &devices[tra_gpu_source_of(activity, &work[i])->device];
        activity->timeline[device->first + device->count++] = i;
    }
    for (size_t i = 0; i < activity->devices.count; i++)
        if (!tra_sort_indexes(activity->timeline + devices[i].first, devices[i].count, work_before,
                              activity))
            return false;
    return true;
}

tra_error *tra_gpu_identify_devices(tra_gpu_activity *activity)
{
    if (!adopt_unnumbered_work(activity) || !group_sources(activity) || !order_work(activity))
        return tra_error_memory();
    for (size_t i = 0; i < activity->devices.count; i++)
        tra_window_settle(&activity->devices.items[i].watched);
    return NULL;
}
