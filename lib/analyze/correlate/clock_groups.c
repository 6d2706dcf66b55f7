/* Deciding which files' launches and samples go together, and putting them on one clock. */
#include "analyze/correlate/correlation.h"

#include <inttypes.h>

enum {
    HAS_LAUNCHES = 1,
    HAS_SAMPLES = 2,
    HAS_BOTH = 3,
    /* The group of the files that lack one of the two. */
    POOLED = 0,
};

typedef struct placement {
    uint32_t contents, group;
    int64_t shift_ns; /* not negative */
} placement;

int64_t tra_clock_group_time(const tra_clock_group *group, int64_t time)
{
    if (group->window.count == 0)
        return 0;
    uint64_t kept_before = (uint64_t)tra_window_share(&group->window, INT64_MIN, time);
    return (int64_t)((uint64_t)group->window.items[0].start + kept_before);
}

static bool is_pooled(const placement *place)
{
    return place->contents && place->contents != HAS_BOTH;
}

/* Moves the pooled files that have an origin to the clock of the earliest of them. Says whether
 * that is all of them. */
static bool align_pooled(const tra_trace *trace, placement *places)
{
    const tra_trace_file *files = trace->files.items, *earliest = NULL;
    for (size_t i = 0; i < trace->files.count; i++)
        if (is_pooled(&places[i]) && files[i].origin_ns != TRA_NULL_INT &&
            (!earliest || files[i].origin_ns < earliest->origin_ns))
            earliest = &files[i];
    bool is_aligned = true;
    for (size_t i = 0; i < trace->files.count; i++) {
        if (is_pooled(&places[i]) && earliest && files[i].clock == earliest->clock)
            places[i].shift_ns = files[i].shift_ns - earliest->shift_ns;
        else if (is_pooled(&places[i]))
            is_aligned = false;
    }
    return is_aligned;
}

static int64_t shift_bound(int64_t time, int64_t shift)
{
    return time > INT64_MAX - shift ? INT64_MAX : time + shift;
}

static bool add_file(tra_correlation *self, uint32_t source, placement *place)
{
    if (place->contents == HAS_BOTH) {
        place->group = (uint32_t)self->groups.count;
        if (!TRA_PUSH(&self->groups, (tra_clock_group){0}))
            return false;
    }
    tra_clock_group *group = &self->groups.items[place->group];
    if (!group->path)
        group->path = self->job->files.items[source].file.name;
    const tra_window *window = tra_job_window(self->job, source);
    group->has_window = window != NULL;
    for (size_t i = 0; window && i < window->count; i++)
        if (!tra_window_add(&group->window, shift_bound(window->items[i].start, place->shift_ns),
                            shift_bound(window->items[i].end, place->shift_ns)))
            return false;
    return true;
}

static void shift_times(tra_correlation *self, tra_timeds *list, uint32_t file, int64_t shift)
{
    if (!shift)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (tra_timed_shift(&list->items[i], shift))
            list->items[kept++] = list->items[i];
    tra_warn_times(&self->job->diagnostics, (int64_t)(list->count - kept), TRA_DIAGNOSTIC_OVERFLOW,
                   tra_in_file(tra_trace_path(&self->trace, file).data),
                   "once aligned, an event's time does not fit in 64 bits, so it is left out");
    list->count = kept;
}

static bool fill_groups(tra_correlation *self, placement *places)
{
    bool is_ok = TRA_PUSH(&self->groups, (tra_clock_group){0});
    for (size_t i = 0; is_ok && i < self->trace.files.count; i++)
        is_ok =
            !places[i].contents || add_file(self, self->trace.files.items[i].source, &places[i]);
    for (uint32_t i = 0; is_ok && i < self->lists.count; i++) {
        uint32_t file = tra_list_queue(self, i)->file;
        shift_times(self, &self->lists.items[i].launches, file, places[file].shift_ns);
        is_ok = TRA_PUSH(&self->groups.items[places[file].group].lists, i);
    }
    for (uint32_t i = 0; is_ok && i < self->series.count; i++) {
        tra_metric_series *series = &self->series.items[i];
        shift_times(self, &series->samples, series->file, places[series->file].shift_ns);
        series->group = places[series->file].group;
        is_ok = TRA_PUSH(&self->groups.items[series->group].series, i);
    }
    return is_ok;
}

/* Cuts the launches to the window, adds them to their kernels' totals, and sorts them. */
static bool settle_launches(tra_correlation *self, const tra_clock_group *group,
                            tra_timeds *launches)
{
    for (size_t i = 0; i < launches->count; i++) {
        tra_timed *launch = &launches->items[i];
        if (group->has_window) {
            launch->start = tra_clock_group_time(group, launch->start);
            launch->end = tra_clock_group_time(group, launch->end);
        }
        tra_sum_add(&self->kernels.items[launch->kernel], launch->end - launch->start);
    }
    return tra_timeds_sort(launches);
}

static tra_error *settle_group(tra_correlation *self, tra_clock_group *group)
{
    TRA_TRY(tra_job_poll(self->job));
    /* Before the window applies, since all of the run is evidence. */
    if (group->series.count)
        TRA_TRY(tra_correlation_map_devices(self, group));
    tra_window_settle(&group->window);
    for (size_t i = 0; i < group->lists.count; i++)
        if (!settle_launches(self, group, &self->lists.items[group->lists.items[i]].launches))
            return tra_error_memory();
    return NULL;
}

static void warn_of_gaps(tra_correlation *self, bool is_aligned)
{
    tra_job *job = self->job;
    const tra_clock_group *pooled = &self->groups.items[POOLED];
    tra_place place = tra_in_file(tra_job_name(job));
    if (pooled->lists.count && !pooled->series.count)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_MISSING_METRIC, tra_in_file(pooled->path),
                 "the file has kernels but no samples");
    else if (pooled->lists.count && !is_aligned)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(pooled->path),
                 "kernels and samples are in different files, which are taken to share one clock");
    if (tra_pool_count(&self->kernel_names) == 0)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MATCH, place, "%s",
                 self->lists.count ? "no kernel passes the filters" : "there are no kernels");
    for (size_t i = 0; i < job->options.device_map.count; i++) {
        int64_t number = job->options.device_map.items[i].gpu;
        uint32_t at = 0;
        while (at < self->lists.count && tra_list_gpu(self, at)->number != number)
            at++;
        if (at == self->lists.count)
            tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_DEVICE_MAP, place,
                     "the device map names GPU %" PRId64 ", which ran no kernels", number);
    }
}

tra_error *tra_correlation_group_by_clock(tra_correlation *self)
{
    placement *places = calloc(self->trace.files.count, sizeof *places);
    if (!places)
        return tra_error_memory();
    for (uint32_t i = 0; i < self->lists.count; i++)
        places[tra_list_queue(self, i)->file].contents |= HAS_LAUNCHES;
    for (size_t i = 0; i < self->series.count; i++)
        places[self->series.items[i].file].contents |= HAS_SAMPLES;
    bool is_aligned = align_pooled(&self->trace, places);
    bool is_ok = fill_groups(self, places) &&
                 TRA_EXTEND(&self->kernels, (size_t)tra_pool_count(&self->kernel_names) + 1);
    free(places);
    if (!is_ok)
        return tra_error_memory();
    warn_of_gaps(self, is_aligned);
    for (size_t i = 0; i < self->groups.count; i++)
        TRA_TRY(settle_group(self, &self->groups.items[i]));
    return NULL;
}
