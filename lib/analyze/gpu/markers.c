/* The markers table: the GPU work launched inside each marker.
 *
 * The ranges of one name on one thread are united, so that recursion counts once. With the launches
 * in order of thread and time, the work inside a range is the difference of two running totals. */
#include "analyze/gpu/tables.h"
#include "base/sort.h"

static const tra_column_spec columns[] = {
    {"marker", TRA_AS_TEXT},
    {"ranges", TRA_AS_COUNT},
    {"host_ns", TRA_AS_DURATION},
    {"kernels", TRA_AS_COUNT},
    {"copies", TRA_AS_COUNT},
    {"gpu_ns", TRA_AS_DURATION},
    {"share", TRA_AS_SHARE},
    {"self_gpu_ns", TRA_AS_DURATION},
    {"kernel_ns", TRA_AS_DURATION, TRA_SPARE},
    {"copy_ns", TRA_AS_DURATION, TRA_SPARE},
};

typedef struct work_total {
    tra_int128 kernel_ns, copy_ns;
    int64_t kernels, copies;
} work_total;

/* Only their totals count. */
enum {
    RANGES,
    HOST,
    KERNELS,
    COPIES,
    KERNEL_TIME,
    COPY_TIME,
    SELF,
    SUM_COUNT
};

typedef struct attribution {
    const tra_gpu_activity *activity;
    tra_points launches; /* one per kernel or copy, which is its owner */
    work_total *before;  /* per launch: the total of those before it */
    tra_groups groups;   /* by name */
} attribution;

static bool list_launches(attribution *self)
{
    const tra_gpu_activity *activity = self->activity;
    for (uint32_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        const tra_host_span *launch = tra_gpu_launch_of(activity, work);
        if (launch && work->is_inside &&
            !TRA_PUSH(&self->launches, (tra_point){launch->start, launch->thread, i}))
            return false;
    }
    return tra_points_sort(&self->launches);
}

static bool sum_launches(attribution *self)
{
    self->before = calloc(self->launches.count + 1, sizeof *self->before);
    for (size_t i = 0; self->before && i < self->launches.count; i++) {
        const tra_gpu_work *work = &self->activity->work.items[self->launches.items[i].owner];
        work_total total = self->before[i];
        *(work->is_copy ? &total.copy_ns : &total.kernel_ns) += work->inside_ns;
        *(work->is_copy ? &total.copies : &total.kernels) += 1;
        self->before[i + 1] = total;
    }
    return self->before != NULL;
}

static bool credit_innermost(attribution *self, tra_gpu_findings *findings)
{
    uint32_t *innermost = tra_host_spans_at(&self->activity->markers, &self->launches);
    if (!innermost)
        return false;
    for (size_t i = 0; i < self->launches.count; i++) {
        int64_t length = self->activity->work.items[self->launches.items[i].owner].inside_ns;
        uint32_t name = tra_host_span_name(&self->activity->markers, innermost[i]);
        tra_sum *sums = name ? tra_gpu_sums_of(&self->groups, self->activity, name) : NULL;
        if (sums) {
            sums[SELF].total += length;
            findings->marked_ns += length;
        }
    }
    free(innermost);
    return true;
}

/* Credits the part of a range from `start` on. */
static void credit_range(attribution *self, const tra_host_span *range, int64_t start)
{
    const tra_gpu_activity *activity = self->activity;
    const tra_window *window = tra_gpu_window(activity, range->thread);
    tra_sum *sums = tra_gpu_sums_of(&self->groups, activity, range->name);
    if (!sums)
        return;
    sums[RANGES].total += !window || tra_window_meets(window, range->start, range->end);
    if (start >= range->end)
        return;
    const work_total *from = &self->before[tra_points_seek(&self->launches, range->thread, start)];
    const work_total *to =
        &self->before[tra_points_seek(&self->launches, range->thread, range->end)];
    sums[HOST].total += tra_gpu_share(window, start, range->end);
    sums[KERNEL_TIME].total += to->kernel_ns - from->kernel_ns;
    sums[COPY_TIME].total += to->copy_ns - from->copy_ns;
    sums[KERNELS].total += to->kernels - from->kernels;
    sums[COPIES].total += to->copies - from->copies;
}

static inline bool range_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_host_span *ranges = context, *a = &ranges[left], *b = &ranges[right];
    if (a->name != b->name)
        return a->name < b->name;
    return a->thread != b->thread ? a->thread < b->thread : a->start < b->start;
}

static bool credit_ranges(attribution *self)
{
    const tra_host_spans *markers = &self->activity->markers;
    uint32_t *order = tra_indexes_up_to(markers->count);
    bool is_ok = order && tra_sort_indexes(order, markers->count, range_before, markers->items);
    const tra_host_span *last = NULL;
    tra_sweep sweep = TRA_NEW_SWEEP;
    for (size_t i = 0; is_ok && i < markers->count; i++) {
        const tra_host_span *range = &markers->items[order[i]];
        if (last && (last->name != range->name || last->thread != range->thread))
            sweep = TRA_NEW_SWEEP;
        credit_range(self, range, tra_sweep_add(&sweep, range->start, range->end, 0).added.start);
        last = range;
    }
    free(order);
    return is_ok;
}

static tra_table *list_totals(const attribution *self, const tra_gpu_findings *findings)
{
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t group = 0; group < self->groups.count; group++) {
        const tra_sum *sums = tra_groups_sums(&self->groups, group);
        tra_int128 gpu_ns = sums[KERNEL_TIME].total + sums[COPY_TIME].total;
        if (!sums[RANGES].total && !sums[KERNELS].total && !sums[COPIES].total)
            continue;
        tra_groups_put_keys(&self->groups, group, table);
        for (size_t i = RANGES; i <= COPIES; i++)
            tra_table_put_sum(table, sums[i].total);
        tra_table_put_sum(table, gpu_ns);
        tra_table_put_real(table,
                           findings->work_ns ? (double)gpu_ns / (double)findings->work_ns : NAN);
        tra_table_put_sum(table, sums[SELF].total);
        tra_table_put_sum(table, sums[KERNEL_TIME].total);
        tra_table_put_sum(table, sums[COPY_TIME].total);
    }
    return table;
}

tra_table *tra_gpu_markers_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    /* Without launches every marker would seem to have used no GPU time. */
    if (!findings->launched || !activity->markers.count)
        return TRA_TABLE_OF(columns);
    attribution self = {.activity = activity};
    tra_groups_init(&self.groups, 1, SUM_COUNT);
    bool is_ok = list_launches(&self) && sum_launches(&self) && credit_innermost(&self, findings) &&
                 credit_ranges(&self) && !tra_groups_failed(&self.groups);
    tra_table *table = is_ok ? list_totals(&self, findings) : NULL;
    free(self.launches.items);
    free(self.before);
    tra_groups_release(&self.groups);
    return table;
}
