/* Deciding which launches each series is credited to. Series that agree in that share one set. */
#include "analyze/correlate/correlation.h"

#include "link/devices.h"

#include <inttypes.h>

enum {
    /* About how many launches can be passed in the time of one look-up for one kernel. */
    LOOKUP_COST = 8,
    /* The same for making an index: how often all of them can be passed. */
    INDEX_COST = 16,
};

typedef struct set_finder {
    tra_correlation *correlation;
    tra_pool owners; /* what decides a series' set */
    tra_indexes set_of_owner;
    tra_pool members;         /* per set: the bytes of its lists */
    tra_indexes lists;        /* of the set being found */
    tra_indexes latest_total; /* per id of a kernel's name: a group of `set_totals`, plus 1 */
} set_finder;

static bool merge_launches(const tra_correlation *self, tra_gpu_set *set)
{
    for (size_t i = 0; set->lists.count > 1 && i < set->lists.count; i++) {
        const tra_timeds *launches = &self->lists.items[set->lists.items[i]].launches;
        for (size_t at = 0; at < launches->count; at++)
            if (!TRA_PUSH(&set->merged, launches->items[at]))
                return false;
    }
    return tra_timeds_sort(&set->merged);
}

static bool total_launches(set_finder *finder, uint32_t index)
{
    tra_correlation *self = finder->correlation;
    tra_gpu_set *set = &self->gpu_sets.items[index];
    const tra_timeds *launches = tra_set_launches(self, set);
    set->first_total = self->set_totals.count;
    for (size_t i = 0; i < launches->count; i++) {
        const tra_timed *launch = &launches->items[i];
        uint32_t *total = &finder->latest_total.items[launch->kernel];
        if (*total <= set->first_total)
            *total = tra_groups_find(&self->set_totals, (uint32_t[]){index, launch->kernel}) + 1;
        if (!*total)
            return false;
        tra_sum_add(tra_groups_sums(&self->set_totals, *total - 1), launch->end - launch->start);
    }
    set->end_total = self->set_totals.count;
    return true;
}

/* The set of the finder's lists; TRA_NONE when out of memory. */
static uint32_t find_set(set_finder *finder)
{
    tra_correlation *self = finder->correlation;
    tra_indexes *lists = &finder->lists;
    tra_text key = {(const char *)lists->items, lists->count * sizeof *lists->items};
    uint32_t id = tra_pool_add(&finder->members, lists->count ? key : TRA_TEXT(""));
    if (id <= self->gpu_sets.count)
        return id - 1;
    if (!TRA_PUSH(&self->gpu_sets, (tra_gpu_set){.lists = *lists}))
        return TRA_NONE;
    *lists = (tra_indexes){0};
    return merge_launches(self, &TRA_LAST(&self->gpu_sets)) && total_launches(finder, id - 1)
               ? id - 1
               : TRA_NONE;
}

/* `owner` has the number that the series gives its device; without one it concerns every GPU. */
static bool find_lists(set_finder *finder, const tra_metric_series *series, tra_device owner)
{
    tra_correlation *self = finder->correlation;
    const tra_clock_group *group = &self->groups.items[series->group];
    const tra_device *previous = NULL;
    bool is_ambiguous = false;
    finder->lists.count = 0;
    for (size_t i = 0; i < group->lists.count; i++) {
        uint32_t index = group->lists.items[i];
        const tra_launch_list *list = &self->lists.items[index];
        const tra_device *gpu = tra_list_gpu(self, index);
        tra_device sampled = *gpu;
        sampled.number = series->is_unmapped ? list->unmapped_device : list->mapped_device;
        if (!tra_device_fits(&owner, &sampled))
            continue;
        if (!TRA_PUSH(&finder->lists, index))
            return false;
        is_ambiguous |= previous && previous->number == gpu->number &&
                        (previous->host != gpu->host || previous->rank != gpu->rank);
        previous = gpu;
    }
    if (is_ambiguous && owner.number != TRA_NULL_INT)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_ASSUMED,
                 tra_in_file(tra_trace_path(&self->trace, series->file).data),
                 "the samples of device %" PRId64 " do not say which host or rank they are of, so "
                 "the kernels of several GPUs with that number see them",
                 owner.number);
    return true;
}

static bool place_series(set_finder *finder, uint32_t index, bool are_gpus_numbered)
{
    tra_correlation *self = finder->correlation;
    tra_metric_series *series = &self->series.items[index];
    const tra_clock_group *group = &self->groups.items[series->group];
    tra_device owner = tra_series_owner(&self->trace, &self->trace.series.items[index]);
    if (!are_gpus_numbered && group->lists.count && series->device != TRA_NULL_INT)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_ASSUMED, tra_in_file(group->path),
                 "the kernels do not say which GPU ran them, so all see the samples of device "
                 "%" PRId64,
                 series->device);
    if (!are_gpus_numbered)
        owner.number = TRA_NULL_INT;
    int64_t key[] = {series->group, owner.host, owner.number, owner.rank, series->is_unmapped};
    uint32_t id = tra_pool_add(&finder->owners, TRA_KEY(key));
    if (!id ||
        (id > finder->set_of_owner.count &&
         !(find_lists(finder, series, owner) && TRA_PUSH(&finder->set_of_owner, find_set(finder)))))
        return false;
    series->gpu_set = finder->set_of_owner.items[id - 1];
    if (series->gpu_set == TRA_NONE)
        return false;
    self->gpu_sets.items[series->gpu_set].sparse_series += tra_series_is_sparse(self, series);
    return true;
}

static tra_error *place_group(set_finder *finder, const tra_clock_group *group)
{
    tra_correlation *self = finder->correlation;
    bool are_gpus_numbered = false;
    for (size_t i = 0; i < group->lists.count; i++)
        are_gpus_numbered |= tra_list_gpu(self, group->lists.items[i])->number != TRA_NULL_INT;
    for (size_t i = 0; i < group->series.count; i++) {
        uint32_t series = group->series.items[i];
        TRA_TRY(tra_job_poll(self->job));
        if (self->metrics.items[self->series.items[series].metric].is_chosen &&
            !place_series(finder, series, are_gpus_numbered))
            return tra_error_memory();
    }
    return NULL;
}

bool tra_series_is_sparse(const tra_correlation *self, const tra_metric_series *series)
{
    const tra_gpu_set *set = &self->gpu_sets.items[series->gpu_set];
    return (tra_uint128)series->samples.count * (set->end_total - set->first_total) * LOOKUP_COST <
           tra_set_launches(self, set)->count;
}

tra_error *tra_correlation_find_gpu_sets(tra_correlation *self)
{
    set_finder finder = {.correlation = self};
    tra_groups_init(&self->set_totals, 2, 1);
    tra_error *error =
        TRA_EXTEND(&finder.latest_total, self->kernels.count) ? NULL : tra_error_memory();
    for (size_t i = 0; !error && i < self->groups.count; i++)
        error = place_group(&finder, &self->groups.items[i]);
    for (size_t i = 0; !error && i < self->gpu_sets.count; i++) {
        tra_gpu_set *set = &self->gpu_sets.items[i];
        if (set->sparse_series > INDEX_COST)
            error = tra_launch_index_init(&set->index, tra_set_launches(self, set))
                        ? tra_job_poll(self->job)
                        : tra_error_memory();
    }
    tra_pool_free(&finder.owners);
    tra_pool_free(&finder.members);
    free(finder.set_of_owner.items);
    free(finder.lists.items);
    free(finder.latest_total.items);
    return error;
}
