#include "link/devices.h"

#include "base/sort.h"

#include <inttypes.h>

/* One GPU as one file has it. */
typedef struct view {
    tra_device device;
    uint32_t file;
    uint32_t gpu; /* in the trace's devices; TRA_NONE while unknown, or if no track is left on it */
    bool has_work, has_tracks;
} view;

typedef struct identifying {
    tra_trace *trace;
    bool ranks_share;
    tra_diagnostics *diagnostics;
    tra_pool keys;
    TRA_VECTOR(view) views; /* per key */
} identifying;

/* Finds the only value that was offered under a key. */
typedef struct sole_values {
    tra_pool keys;
    tra_indexes values; /* per key; TRA_NONE if they differ */
} sole_values;

static bool offer(sole_values *set, tra_text key, uint32_t value)
{
    uint32_t id = tra_pool_add(&set->keys, key);
    if (id > set->values.count)
        return TRA_PUSH(&set->values, value);
    if (id && set->values.items[id - 1] != value)
        set->values.items[id - 1] = TRA_NONE;
    return id != 0;
}

static uint32_t sole_value(const sole_values *set, tra_text key)
{
    uint32_t id = tra_pool_find(&set->keys, key);
    return id && id <= set->values.count ? set->values.items[id - 1] : TRA_NONE;
}

static void release_values(sole_values *set)
{
    tra_pool_free(&set->keys);
    free(set->values.items);
}

/* For now, each track's `gpu` is its view. */
static bool find_views(identifying *self)
{
    for (size_t i = 0; i < self->trace->tracks.count; i++) {
        tra_track *track = &self->trace->tracks.items[i];
        const tra_process *process = tra_track_process(self->trace, track);
        track->gpu = TRA_NONE;
        if (track->device == TRA_NULL_INT && !track->has_gpu_work)
            continue;
        view added = {{process->host, track->process, track->device,
                       self->ranks_share ? TRA_NULL_INT : process->rank},
                      .file = track->file};
        int64_t key[] = {track->file, process->host, track->device, added.device.rank,
                         track->device == TRA_NULL_INT ? process->pid : 0};
        uint32_t id = tra_pool_add(&self->keys, TRA_KEY(key));
        if (!id || (id > self->views.count && !TRA_PUSH(&self->views, added)))
            return false;
        track->gpu = id - 1;
        self->views.items[id - 1].has_work |= track->has_gpu_work;
    }
    return true;
}

static void note_unnumbered(const identifying *self, const tra_track *track, uint32_t owner)
{
    tra_place place = tra_in_file(tra_trace_path(self->trace, track->file).data);
    const char *name = track->name ? tra_trace_name(self->trace, track->name).data : "";
    if (owner == TRA_NONE)
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "'%s' names no GPU, so its work is listed apart, by process", name);
    else
        tra_warn(self->diagnostics, TRA_DIAGNOSTIC_ASSUMED, place,
                 "'%s' names no GPU; its work is counted on GPU %" PRId64 ", the only one in use",
                 name, self->views.items[owner].device.number);
}

/* A copy to the host often names no GPU. Where the file uses only one, that is the one. */
static bool adopt_unnumbered_work(identifying *self)
{
    view *views = self->views.items;
    sole_values in_use = {0};
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < self->views.count; i++) {
        int64_t key[] = {views[i].file, views[i].device.host, views[i].device.rank};
        if (views[i].has_work && views[i].device.number != TRA_NULL_INT)
            is_ok = offer(&in_use, TRA_KEY(key), i);
    }
    for (size_t i = 0; is_ok && i < self->trace->tracks.count; i++) {
        tra_track *track = &self->trace->tracks.items[i];
        if (track->gpu == TRA_NONE)
            continue;
        const view *own = &views[track->gpu];
        if (own->device.number == TRA_NULL_INT) {
            int64_t key[] = {own->file, own->device.host, own->device.rank};
            uint32_t owner = sole_value(&in_use, TRA_KEY(key));
            if (self->diagnostics)
                note_unnumbered(self, track, owner);
            track->gpu = owner == TRA_NONE ? track->gpu : owner;
        }
        views[track->gpu].has_tracks = true;
    }
    release_values(&in_use);
    return is_ok;
}

/* By host, then by number, with unnumbered ones last. */
static int compare_places(const tra_trace *trace, const tra_device *a, const tra_device *b)
{
    int order = tra_text_compare(tra_trace_name(trace, a->host), tra_trace_name(trace, b->host));
    if (!order)
        order = (a->number == TRA_NULL_INT) - (b->number == TRA_NULL_INT);
    return order ? order : tra_compare_int(a->number, b->number);
}

static int compare_views(const tra_trace *trace, const view *a, const view *b)
{
    int order = compare_places(trace, &a->device, &b->device);
    if (!order)
        order = tra_compare_int(a->device.rank, b->device.rank);
    return order ? order
                 : tra_compare_int(trace->files.items[a->file].clock,
                                   trace->files.items[b->file].clock);
}

static inline bool view_before(const void *context, uint32_t a, uint32_t b)
{
    const identifying *self = context;
    return compare_views(self->trace, &self->views.items[a], &self->views.items[b]) < 0;
}

/* All cases are told of `file`, the first that has one, so that many ranks make one note. */
static void note_ranks_apart(const identifying *self, const view *earlier, const view *later,
                             uint32_t *file)
{
    if (!self->diagnostics || earlier->device.rank == TRA_NULL_INT ||
        earlier->device.rank == later->device.rank || later->device.number == TRA_NULL_INT ||
        compare_places(self->trace, &earlier->device, &later->device) != 0)
        return;
    *file = *file == TRA_NONE ? later->file : *file;
    tra_warn(self->diagnostics, TRA_DIAGNOSTIC_GPUS_BY_RANK,
             tra_in_file(tra_trace_path(self->trace, *file).data),
             "ranks %" PRId64 " and %" PRId64 " both have a GPU %" PRId64
             ", and these are taken for different GPUs; if they are one, set 'shared-gpus'",
             earlier->device.rank, later->device.rank, later->device.number);
}

static bool unite_views(identifying *self)
{
    tra_trace *trace = self->trace;
    uint32_t *order = tra_indexes_up_to(self->views.count);
    bool is_ok = order && tra_sort_indexes(order, self->views.count, view_before, self);
    const view *previous = NULL, *previous_used = NULL;
    uint32_t noted_file = TRA_NONE;
    trace->devices.count = 0;
    for (size_t i = 0; is_ok && i < self->views.count; i++) {
        view *each = &self->views.items[order[i]];
        if (!each->has_tracks)
            continue;
        bool is_same = previous && (each->device.host || self->ranks_share) &&
                       each->device.number != TRA_NULL_INT &&
                       compare_views(trace, previous, each) == 0;
        is_ok = is_same || TRA_PUSH(&trace->devices, each->device);
        each->gpu = (uint32_t)trace->devices.count - 1;
        if (each->has_work && previous_used)
            note_ranks_apart(self, previous_used, each, &noted_file);
        previous = each;
        previous_used = each->has_work ? each : previous_used;
    }
    for (size_t i = 0; is_ok && i < trace->tracks.count; i++)
        if (trace->tracks.items[i].gpu != TRA_NONE)
            trace->tracks.items[i].gpu = self->views.items[trace->tracks.items[i].gpu].gpu;
    free(order);
    return is_ok;
}

static tra_device stated_owner(const tra_trace *trace, const tra_series *series)
{
    tra_device owner = {0, TRA_NONE, tra_series_device(trace, series), TRA_NULL_INT};
    if (series->track != TRA_NONE) {
        owner.process = trace->tracks.items[series->track].process;
        owner.host = trace->processes.items[owner.process].host;
        owner.rank = trace->processes.items[owner.process].rank;
    }
    return owner;
}

/* A series is of its track's GPU, or else of the only one in its file that has its number. */
static bool place_series(tra_trace *trace)
{
    sole_values by_number = {0};
    bool is_ok = true;
    for (size_t i = 0; is_ok && trace->series.count && i < trace->tracks.count; i++) {
        const tra_track *track = &trace->tracks.items[i];
        int64_t key[] = {track->file, track->device};
        is_ok = track->device == TRA_NULL_INT || offer(&by_number, TRA_KEY(key), track->gpu);
    }
    for (size_t i = 0; is_ok && i < trace->series.count; i++) {
        tra_series *series = &trace->series.items[i];
        const tra_track *tracks = trace->tracks.items;
        int64_t key[] = {series->file, series->device};
        if (series->track != TRA_NONE &&
            (series->device == TRA_NULL_INT || series->device == tracks[series->track].device))
            series->gpu = tracks[series->track].gpu;
        else
            series->gpu = sole_value(&by_number, TRA_KEY(key));
        /* The only one with that number may still be another host's, or another rank's. */
        tra_device owner = stated_owner(trace, series);
        if (series->gpu != TRA_NONE && !tra_device_fits(&owner, &trace->devices.items[series->gpu]))
            series->gpu = TRA_NONE;
        if (series->is_unmapped)
            series->gpu = TRA_NONE;
    }
    release_values(&by_number);
    return is_ok;
}

int64_t tra_series_device(const tra_trace *trace, const tra_series *series)
{
    return series->device == TRA_NULL_INT && series->track != TRA_NONE
               ? trace->tracks.items[series->track].device
               : series->device;
}

tra_device tra_series_owner(const tra_trace *trace, const tra_series *series)
{
    return series->gpu == TRA_NONE ? stated_owner(trace, series)
                                   : trace->devices.items[series->gpu];
}

bool tra_device_fits(const tra_device *owner, const tra_device *gpu)
{
    if (owner->host && gpu->host && owner->host != gpu->host)
        return false;
    return owner->number == TRA_NULL_INT ||
           (owner->number == gpu->number &&
            (owner->rank == TRA_NULL_INT || gpu->rank == TRA_NULL_INT || owner->rank == gpu->rank));
}

tra_error *tra_link_devices(tra_trace *trace, bool ranks_share, tra_diagnostics *diagnostics)
{
    identifying self = {.trace = trace, .ranks_share = ranks_share, .diagnostics = diagnostics};
    bool is_ok = find_views(&self) && adopt_unnumbered_work(&self) && unite_views(&self) &&
                 place_series(trace);
    tra_pool_free(&self.keys);
    free(self.views.items);
    return is_ok ? NULL : tra_error_memory();
}
