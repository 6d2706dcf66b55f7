/* Pairing GPUs with sampled devices, for files that number the two apart. */
#include "analyze/correlate/correlation.h"

#include "base/sort.h"

#include <inttypes.h>
#include <math.h>

/* How many times the idlest device's clock or utilisation marks a device as active. */
static const double ACTIVE_RATIO = 1.5;

/* Sorted and distinct, once settled. */
typedef TRA_VECTOR(int64_t) numbers;

typedef struct pairing {
    tra_correlation *correlation;
    const tra_clock_group *group;
    numbers gpus, devices, active;
    tra_window busy; /* when any kernel ran */
    tra_buffer message;
} pairing;

static int compare_numbers(const void *a, const void *b)
{
    return tra_compare_int(*(const int64_t *)a, *(const int64_t *)b);
}

static void settle(numbers *list)
{
    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* Its index, or the list's count. */
static size_t find_number(const numbers *list, int64_t number)
{
    size_t at;
    TRA_SEARCH(at, 0, list->count, list->items[at] < number);
    return at < list->count && list->items[at] == number ? at : list->count;
}

static void print_numbers(tra_buffer *out, const char *label, const numbers *list)
{
    tra_buffer_add_string(out, label);
    for (size_t i = 0; i < list->count; i++)
        tra_buffer_format_item(out, i, "%" PRId64, list->items[i]);
    if (list->count == 0)
        tra_buffer_add_string(out, "none");
}

static tra_launch_list *list_at(const pairing *self, size_t i)
{
    return &self->correlation->lists.items[self->group->lists.items[i]];
}

static int64_t gpu_at(const pairing *self, size_t i)
{
    return tra_list_gpu(self->correlation, self->group->lists.items[i])->number;
}

static const tra_metric_series *series_at(const pairing *self, size_t i)
{
    return &self->correlation->series.items[self->group->series.items[i]];
}

static const tra_metric *metric_of(const pairing *self, const tra_metric_series *series)
{
    return &self->correlation->metrics.items[series->metric];
}

/* NaN if no sample tells. */
static double mean_while_busy(const pairing *self, const tra_metric_series *series)
{
    tra_weighted_sum runs = {0}, points = {0};
    for (size_t i = 0; i < series->samples.count; i++) {
        tra_timed sample = series->samples.items[i];
        if (sample.end > sample.start)
            tra_weighted_add(
                &runs, tra_weighted_of(sample.value,
                                       tra_window_share(&self->busy, sample.start, sample.end)));
        else if (tra_window_meets(&self->busy, sample.start, sample.end))
            tra_weighted_add(&points, tra_weighted_of(sample.value, 1));
    }
    const tra_weighted_sum *total = runs.weight ? &runs : &points;
    return total->weight ? total->sum / (double)total->weight : NAN;
}

static bool find_busy_times(pairing *self)
{
    for (size_t i = 0; i < self->group->lists.count; i++) {
        const tra_timeds *launches = &list_at(self, i)->launches;
        for (size_t at = 0; at < launches->count; at++)
            if (!tra_window_add(&self->busy, launches->items[at].start, launches->items[at].end))
                return false;
    }
    tra_window_settle(&self->busy);
    return true;
}

/* `means` has room for one per series of the group, then for the lowest of each metric. */
static bool find_active_devices(pairing *self, double *means)
{
    size_t count = self->group->series.count;
    double *lowest = means + count;
    for (size_t i = 0; i < count; i++)
        lowest[series_at(self, i)->metric] = NAN;
    for (size_t i = 0; i < count; i++) {
        const tra_metric_series *series = series_at(self, i);
        bool tells = series->is_unmapped && metric_of(self, series)->tells_activity;
        means[i] = tells ? mean_while_busy(self, series) : NAN;
        lowest[series->metric] = fmin(lowest[series->metric], means[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const tra_metric_series *series = series_at(self, i);
        if (means[i] > 0 && means[i] >= ACTIVE_RATIO * lowest[series->metric] &&
            !TRA_PUSH(&self->active, series->device))
            return false;
    }
    settle(&self->active);
    return true;
}

static tra_error *refuse(pairing *self)
{
    tra_buffer *message = &self->message;
    print_numbers(message, "GPUs that ran kernels: ", &self->gpus);
    print_numbers(message, "; sampled devices: ", &self->devices);
    print_numbers(message, "; active ones: ", &self->active);
    const char *text = tra_buffer_string(message);
    if (message->failed)
        return tra_error_memory();
    return tra_error_new(TRA_ERROR_NO_DATA, tra_in_file(self->group->path),
                         "cannot tell which sampled device is which GPU (%s); say so with "
                         "--device-map GPU=DEVICE",
                         text);
}

static tra_error *pair_in_order(pairing *self, const numbers *devices, const char *reason)
{
    for (size_t i = 0; i < self->group->lists.count; i++) {
        size_t at = find_number(&self->gpus, gpu_at(self, i));
        if (at < self->gpus.count)
            list_at(self, i)->unmapped_device = devices->items[at];
    }
    bool is_identity = true;
    for (size_t i = 0; i < self->gpus.count; i++) {
        is_identity &= self->gpus.items[i] == devices->items[i];
        tra_buffer_format(&self->message, "%s%" PRId64 "=%" PRId64, i ? "," : "",
                          self->gpus.items[i], devices->items[i]);
    }
    if (!is_identity)
        tra_warn(&self->correlation->job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP,
                 tra_in_file(self->group->path),
                 "the file does not say which sampled device is which GPU; assuming --device-map "
                 "%s, from %s",
                 tra_buffer_string(&self->message), reason);
    return self->message.failed ? tra_error_memory() : NULL;
}

static tra_error *infer(pairing *self)
{
    if (self->devices.count == self->gpus.count)
        return pair_in_order(self, &self->devices, "the order of their ids");
    double *means =
        calloc(self->group->series.count + self->correlation->metrics.count, sizeof *means);
    bool is_found = means && find_busy_times(self) && find_active_devices(self, means);
    free(means);
    if (!is_found)
        return tra_error_memory();
    if (self->active.count != self->gpus.count)
        return refuse(self);
    return pair_in_order(self, &self->active, "which devices were active");
}

static void follow_map(pairing *self, bool needs_map)
{
    tra_job *job = self->correlation->job;
    tra_place place = tra_in_file(self->group->path);
    for (size_t i = 0; i < self->group->lists.count; i++) {
        tra_launch_list *list = list_at(self, i);
        int64_t gpu = gpu_at(self, i);
        for (size_t at = 0; at < job->options.device_map.count; at++)
            if (job->options.device_map.items[at].gpu == gpu)
                list->mapped_device = list->unmapped_device =
                    job->options.device_map.items[at].device;
        if (needs_map && gpu != TRA_NULL_INT && list->unmapped_device == TRA_NULL_INT)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP, place,
                     "the device map leaves out GPU %" PRId64 ", so its kernels get no samples",
                     gpu);
        else if (list->unmapped_device != TRA_NULL_INT &&
                 find_number(&self->devices, list->unmapped_device) == self->devices.count)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP, place,
                     "the device map names device %" PRId64 ", which has no samples",
                     list->unmapped_device);
    }
}

static tra_error *map_devices(pairing *self)
{
    bool has_map = self->correlation->job->options.device_map.count > 0, needs_map = false;
    for (size_t i = 0; i < self->group->lists.count; i++) {
        tra_launch_list *list = list_at(self, i);
        int64_t gpu = gpu_at(self, i);
        list->mapped_device = gpu;
        list->unmapped_device = TRA_NULL_INT;
        if (gpu != TRA_NULL_INT && !TRA_PUSH(&self->gpus, gpu))
            return tra_error_memory();
    }
    for (size_t i = 0; i < self->group->series.count; i++) {
        const tra_metric_series *series = series_at(self, i);
        needs_map |= series->is_unmapped && metric_of(self, series)->is_chosen;
        if ((series->is_unmapped || has_map) && !TRA_PUSH(&self->devices, series->device))
            return tra_error_memory();
    }
    settle(&self->gpus);
    settle(&self->devices);
    if (has_map)
        follow_map(self, needs_map);
    return !has_map && needs_map && self->gpus.count ? infer(self) : NULL;
}

tra_error *tra_correlation_map_devices(tra_correlation *correlation, const tra_clock_group *group)
{
    pairing self = {.correlation = correlation, .group = group};
    tra_error *error = map_devices(&self);
    free(self.gpus.items);
    free(self.devices.items);
    free(self.active.items);
    free(self.busy.items);
    tra_buffer_free(&self.message);
    return error;
}
