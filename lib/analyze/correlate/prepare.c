/* Deciding which launches each feed is credited to. */
#include "analyze/correlate/correlation.h"

#include <inttypes.h>

enum {
    HAS_LAUNCHES = 1,
    HAS_SAMPLES = 2,
    HAS_BOTH = 3,
    /* The scene of the files that lack one of the two. */
    POOLED = 0,
};

typedef struct placement {
    uint32_t contents, scene;
} placement;

int64_t tra_scene_time(const tra_scene *scene, int64_t time)
{
    if (scene->window.count == 0)
        return 0;
    uint64_t kept_before = (uint64_t)tra_window_share(&scene->window, INT64_MIN, time);
    return (int64_t)((uint64_t)scene->window.items[0].start + kept_before);
}

static bool add_file(tra_correlation *self, size_t file, placement *place)
{
    if (place->contents == HAS_BOTH) {
        place->scene = (uint32_t)self->scenes.count;
        if (!TRA_PUSH(&self->scenes, (tra_scene){0}))
            return false;
    }
    tra_scene *scene = &self->scenes.items[place->scene];
    if (!scene->path)
        scene->path = self->job->files.items[file].file.name;
    const tra_window *window = tra_job_window(self->job, file);
    scene->has_window = window != NULL;
    /* A share of a file of samples alone is not the same stretch of time as that of the kernels. */
    if (!(place->contents & HAS_LAUNCHES) && tra_options_have_relative_window(&self->job->options))
        return true;
    for (size_t i = 0; window && i < window->count; i++)
        if (!tra_window_add(&scene->window, window->items[i].start, window->items[i].end))
            return false;
    return true;
}

static bool make_scenes(tra_correlation *self, placement *files)
{
    for (size_t i = 0; i < self->gpus.count; i++)
        files[self->gpus.items[i].file].contents |= HAS_LAUNCHES;
    for (size_t i = 0; i < self->feeds.count; i++)
        files[self->feeds.items[i].file].contents |= HAS_SAMPLES;
    bool is_made = TRA_PUSH(&self->scenes, (tra_scene){0});
    for (size_t i = 0; is_made && i < self->job->files.count; i++)
        is_made = !files[i].contents || add_file(self, i, &files[i]);
    for (uint32_t i = 0; is_made && i < self->gpus.count; i++)
        is_made = TRA_PUSH(&self->scenes.items[files[self->gpus.items[i].file].scene].gpus, i);
    for (uint32_t i = 0; is_made && i < self->feeds.count; i++) {
        tra_feed *feed = &self->feeds.items[i];
        feed->scene = files[feed->file].scene;
        is_made = TRA_PUSH(&self->scenes.items[feed->scene].feeds, i);
    }
    return is_made;
}

/* Cuts the launches to the window, adds them to their kernels' totals, and sorts them. */
static bool settle_launches(tra_correlation *self, const tra_scene *scene, tra_timeds *launches)
{
    for (size_t i = 0; i < launches->count; i++) {
        tra_timed *launch = &launches->items[i];
        if (scene->has_window) {
            launch->start = tra_scene_time(scene, launch->start);
            launch->end = tra_scene_time(scene, launch->end);
        }
        self->kernels.items[launch->kernel].launches++;
        self->kernels.items[launch->kernel].time += launch->end - launch->start;
    }
    return tra_timeds_sort(launches);
}

static bool has_numbered_gpu(const tra_correlation *self, const tra_scene *scene)
{
    for (size_t i = 0; i < scene->gpus.count; i++)
        if (self->gpus.items[scene->gpus.items[i]].id != TRA_NULL_INT)
            return true;
    return false;
}

static bool fill_audience(tra_correlation *self, const tra_scene *scene, const tra_feed *feed,
                          int64_t device, tra_audience *audience)
{
    for (size_t i = 0; i < scene->gpus.count; i++) {
        const tra_gpu *gpu = &self->gpus.items[scene->gpus.items[i]];
        int64_t its_device = feed->is_unmapped ? gpu->unmapped_device : gpu->mapped_device;
        if ((!feed->host || !gpu->host || feed->host == gpu->host) &&
            (device == TRA_NULL_INT || device == its_device) &&
            !TRA_PUSH(&audience->gpus, scene->gpus.items[i]))
            return false;
    }
    for (size_t i = 0; audience->gpus.count > 1 && i < audience->gpus.count; i++) {
        const tra_timeds *launches = &self->gpus.items[audience->gpus.items[i]].launches;
        for (size_t at = 0; at < launches->count; at++)
            if (!TRA_PUSH(&audience->merged, launches->items[at]))
                return false;
    }
    return tra_timeds_sort(&audience->merged);
}

/* A feed of no device, such as the host's memory use, concerns every GPU. */
static bool find_audiences(tra_correlation *self, const tra_scene *scene, tra_pool *keys)
{
    bool is_numbered = has_numbered_gpu(self, scene);
    for (size_t i = 0; i < scene->feeds.count; i++) {
        tra_feed *feed = &self->feeds.items[scene->feeds.items[i]];
        if (!self->metrics.items[feed->metric].is_chosen)
            continue;
        if (!is_numbered && scene->gpus.count && feed->device != TRA_NULL_INT)
            tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(scene->path),
                     "the kernels do not say which GPU ran them, so all see the samples of device "
                     "%" PRId64,
                     feed->device);
        int64_t device = is_numbered ? feed->device : TRA_NULL_INT;
        int64_t key[] = {feed->scene, feed->host, device, feed->is_unmapped};
        uint32_t id = tra_pool_add(keys, TRA_KEY(key));
        feed->audience = id - 1;
        if (!id || (id > self->audiences.count &&
                    (!TRA_PUSH(&self->audiences, (tra_audience){0}) ||
                     !fill_audience(self, scene, feed, device, &TRA_LAST(&self->audiences)))))
            return false;
    }
    return true;
}

static tra_error *prepare_scene(tra_correlation *self, tra_scene *scene, tra_pool *keys)
{
    TRA_TRY(tra_job_poll(self->job));
    /* Before the window applies, since all of the run is evidence. */
    if (scene->feeds.count)
        TRA_TRY(tra_correlation_map_devices(self, scene));
    tra_window_settle(&scene->window);
    for (size_t i = 0; i < scene->gpus.count; i++)
        if (!settle_launches(self, scene, &self->gpus.items[scene->gpus.items[i]].launches))
            return tra_error_memory();
    return find_audiences(self, scene, keys) ? NULL : tra_error_memory();
}

static void warn_of_gaps(tra_correlation *self)
{
    tra_job *job = self->job;
    const tra_scene *pooled = &self->scenes.items[POOLED];
    tra_place place = tra_in_file(tra_job_name(job));
    if (pooled->gpus.count && pooled->feeds.count)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(pooled->path),
                 "kernels and samples are in different files, which are taken to share one clock");
    else if (pooled->gpus.count)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_MISSING_METRIC, tra_in_file(pooled->path),
                 "the file has kernels but no samples");
    if (tra_pool_count(&self->kernel_names) == 0)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place, "%s",
                 self->gpus.count ? "no kernel passes the filters" : "there are no kernels");
    for (size_t i = 0; i < job->options.device_map.count; i++) {
        int64_t id = job->options.device_map.items[i].gpu;
        size_t at = 0;
        while (at < self->gpus.count && self->gpus.items[at].id != id)
            at++;
        if (at == self->gpus.count)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP, place,
                     "the device map names GPU %" PRId64 ", which ran no kernels", id);
    }
}

tra_error *tra_correlation_prepare(tra_correlation *self)
{
    placement *files = calloc(self->job->files.count, sizeof *files);
    bool is_made = files && make_scenes(self, files) &&
                   TRA_EXTEND(&self->kernels, (size_t)tra_pool_count(&self->kernel_names) + 1);
    free(files);
    if (!is_made)
        return tra_error_memory();
    warn_of_gaps(self);
    tra_pool keys = {0};
    tra_error *error = NULL;
    for (size_t i = 0; !error && i < self->scenes.count; i++)
        error = prepare_scene(self, &self->scenes.items[i], &keys);
    tra_pool_free(&keys);
    return error;
}
