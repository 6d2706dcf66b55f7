/* Pairing GPUs with sampled devices, for files that number the two apart. */
#include "analyze/correlate/correlation.h"

#include <inttypes.h>
#include <math.h>

/* How many times the idlest device's clock or utilisation marks a device as active. */
static const double ACTIVE_RATIO = 1.5;

/* Sorted and distinct, once settled. */
typedef TRA_VECTOR(int64_t) numbers;

typedef struct pairing {
    tra_correlation *correlation;
    const tra_scene *scene;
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

static const int64_t *find_number(const numbers *list, int64_t number)
{
    return list->count ? bsearch(&number, list->items, list->count, sizeof number, compare_numbers)
                       : NULL;
}

static void print_numbers(tra_buffer *out, const char *label, const numbers *list)
{
    tra_buffer_add_string(out, label);
    for (size_t i = 0; i < list->count; i++)
        tra_buffer_format(out, "%s%" PRId64, i ? ", " : "", list->items[i]);
    if (list->count == 0)
        tra_buffer_add_string(out, "none");
}

static tra_gpu *gpu_at(const pairing *self, size_t i)
{
    return &self->correlation->gpus.items[self->scene->gpus.items[i]];
}

static const tra_feed *feed_at(const pairing *self, size_t i)
{
    return &self->correlation->feeds.items[self->scene->feeds.items[i]];
}

static const tra_metric *metric_of(const pairing *self, const tra_feed *feed)
{
    return &self->correlation->metrics.items[feed->metric];
}

/* NaN if no sample tells. */
static double mean_while_busy(const pairing *self, const tra_feed *feed)
{
    tra_tally runs = {0}, points = {0};
    for (size_t i = 0; i < feed->samples.count; i++) {
        tra_timed sample = feed->samples.items[i];
        if (sample.end > sample.start)
            tra_tally_add(&runs,
                          tra_tally_of(sample.value,
                                       tra_window_share(&self->busy, sample.start, sample.end)));
        else if (tra_window_meets(&self->busy, sample.start, sample.end))
            tra_tally_add(&points, tra_tally_of(sample.value, 1));
    }
    const tra_tally *tally = runs.weight ? &runs : &points;
    return tally->weight ? tally->sum / (double)tally->weight : NAN;
}

static bool find_busy_times(pairing *self)
{
    for (size_t i = 0; i < self->scene->gpus.count; i++) {
        const tra_timeds *launches = &gpu_at(self, i)->launches;
        for (size_t at = 0; at < launches->count; at++)
            if (!tra_window_add(&self->busy, launches->items[at].start, launches->items[at].end))
                return false;
    }
    tra_window_settle(&self->busy);
    return true;
}

/* `means` has room for one per feed of the scene, then for the lowest of each metric. */
static bool find_active_devices(pairing *self, double *means)
{
    size_t count = self->scene->feeds.count;
    double *lowest = means + count;
    for (size_t i = 0; i < count; i++)
        lowest[feed_at(self, i)->metric] = NAN;
    for (size_t i = 0; i < count; i++) {
        const tra_feed *feed = feed_at(self, i);
        bool tells = feed->is_unmapped && metric_of(self, feed)->tells_activity;
        means[i] = tells ? mean_while_busy(self, feed) : NAN;
        lowest[feed->metric] = fmin(lowest[feed->metric], means[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const tra_feed *feed = feed_at(self, i);
        if (means[i] > 0 && means[i] >= ACTIVE_RATIO * lowest[feed->metric] &&
            !TRA_PUSH(&self->active, feed->device))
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
    return tra_error_new(TRA_ERROR_NO_DATA, tra_in_file(self->scene->path),
                         "cannot tell which sampled device is which GPU (%s); say so with "
                         "--device-map GPU=DEVICE",
                         text);
}

static tra_error *pair_in_order(pairing *self, const numbers *devices, const char *reason)
{
    for (size_t i = 0; i < self->scene->gpus.count; i++) {
        const int64_t *found = find_number(&self->gpus, gpu_at(self, i)->id);
        if (found)
            gpu_at(self, i)->unmapped_device = devices->items[found - self->gpus.items];
    }
    bool is_identity = true;
    for (size_t i = 0; i < self->gpus.count; i++) {
        is_identity &= self->gpus.items[i] == devices->items[i];
        tra_buffer_format(&self->message, "%s%" PRId64 "=%" PRId64, i ? "," : "",
                          self->gpus.items[i], devices->items[i]);
    }
    if (!is_identity)
        tra_warn(&self->correlation->job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP,
                 tra_in_file(self->scene->path),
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
        calloc(self->scene->feeds.count + self->correlation->metrics.count, sizeof *means);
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
    tra_place place = tra_in_file(self->scene->path);
    for (size_t i = 0; i < self->scene->gpus.count; i++) {
        tra_gpu *gpu = gpu_at(self, i);
        for (size_t at = 0; at < job->options.device_map.count; at++)
            if (job->options.device_map.items[at].gpu == gpu->id)
                gpu->mapped_device = gpu->unmapped_device =
                    job->options.device_map.items[at].device;
        if (needs_map && gpu->id != TRA_NULL_INT && gpu->unmapped_device == TRA_NULL_INT)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP, place,
                     "the device map leaves out GPU %" PRId64 ", so its kernels get no samples",
                     gpu->id);
        else if (gpu->unmapped_device != TRA_NULL_INT &&
                 !find_number(&self->devices, gpu->unmapped_device))
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP, place,
                     "the device map names device %" PRId64 ", which has no samples",
                     gpu->unmapped_device);
    }
}

static tra_error *map_devices(pairing *self)
{
    bool has_map = self->correlation->job->options.device_map.count > 0, needs_map = false;
    for (size_t i = 0; i < self->scene->gpus.count; i++) {
        tra_gpu *gpu = gpu_at(self, i);
        gpu->mapped_device = gpu->id;
        gpu->unmapped_device = TRA_NULL_INT;
        if (gpu->id != TRA_NULL_INT && !TRA_PUSH(&self->gpus, gpu->id))
            return tra_error_memory();
    }
    for (size_t i = 0; i < self->scene->feeds.count; i++) {
        const tra_feed *feed = feed_at(self, i);
        needs_map |= feed->is_unmapped && metric_of(self, feed)->is_chosen;
        if ((feed->is_unmapped || has_map) && !TRA_PUSH(&self->devices, feed->device))
            return tra_error_memory();
    }
    settle(&self->gpus);
    settle(&self->devices);
    if (has_map)
        follow_map(self, needs_map);
    return !has_map && needs_map && self->gpus.count ? infer(self) : NULL;
}

tra_error *tra_correlation_map_devices(tra_correlation *correlation, const tra_scene *scene)
{
    pairing self = {.correlation = correlation, .scene = scene};
    tra_error *error = map_devices(&self);
    free(self.gpus.items);
    free(self.devices.items);
    free(self.active.items);
    free(self.busy.items);
    tra_buffer_free(&self.message);
    return error;
}
