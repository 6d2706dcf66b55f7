/* The markers table: the GPU work launched inside each marker.
 *
 * The ranges of one name on one thread are united, so that recursion counts once. With the launches
 * in order of thread and time, the work inside a range is the difference of two running totals. */
#include "analyze/gpu/findings.h"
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
    work_total *before; /* per launch: the total of those before it */
    size_t near;        /* in the launches */
    tra_gpu_groups *groups;
} attribution;

static bool sum_launches(attribution *self)
{
    const tra_points *launches = &self->activity->launches;
    self->before = calloc(launches->count + 1, sizeof *self->before);
    for (size_t i = 0; self->before && i < launches->count; i++) {
        const tra_gpu_work *work = &self->activity->work.items[launches->items[i].owner];
        work_total total = self->before[i];
        *(work->is_copy ? &total.copy_ns : &total.kernel_ns) +=
            tra_gpu_inside_ns(self->activity, work);
        *(work->is_copy ? &total.copies : &total.kernels) += work->is_inside;
        self->before[i + 1] = total;
    }
    return self->before != NULL;
}

static bool credit_innermost(attribution *self, tra_gpu_findings *findings)
{
    const tra_gpu_activity *activity = self->activity;
    uint32_t *innermost = tra_host_spans_at(&activity->markers, &activity->launches);
    if (!innermost)
        return false;
    for (size_t i = 0; i < activity->launches.count; i++) {
        int64_t length =
            tra_gpu_inside_ns(activity, &activity->work.items[activity->launches.items[i].owner]);
        uint32_t name = tra_host_span_name(&activity->markers, innermost[i]);
        tra_sum *sums = name && length ? tra_gpu_sums_of(self->groups, activity, name) : NULL;
        if (sums) {
            sums[SELF].total += length;
            findings->marked_ns += length;
        }
    }
    free(innermost);
    return true;
}

/* The unions of the ranges so far of one name on one thread. */
typedef struct unions {
    tra_sweep all, own;
} unions;

static void credit_range(attribution *self, const tra_host_span *range, unions *so_far)
{
    const tra_gpu_activity *activity = self->activity;
    const tra_window *window = tra_gpu_window(activity, range->thread);
    int64_t start =
        tra_min(tra_sweep_add(&so_far->all, range->start, range->end, 0).added.start, range->end);
    self->near = tra_points_seek(&activity->launches, self->near, range->thread, start);
    const work_total *from = &self->before[self->near];
    const work_total *to =
        &self->before[tra_points_seek(&activity->launches, self->near, range->thread, range->end)];
    bool counts =
        !range->is_inherited && (!window || tra_window_meets(window, range->start, range->end));
    if (!counts && to->kernels == from->kernels && to->copies == from->copies)
        return;
    tra_sum *sums = tra_gpu_sums_of(self->groups, activity, range->name);
    if (!sums)
        return;
    if (counts) {
        tra_range added = tra_sweep_add(&so_far->own, range->start, range->end, 0).added;
        sums[RANGES].total++;
        sums[HOST].total += tra_gpu_share(window, added.start, added.end);
    }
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
    unions so_far;
    for (size_t i = 0; is_ok && i < markers->count; i++) {
        const tra_host_span *range = &markers->items[order[i]];
        if (!last || last->name != range->name || last->thread != range->thread)
            so_far = (unions){TRA_NEW_SWEEP, TRA_NEW_SWEEP};
        credit_range(self, range, &so_far);
        last = range;
    }
    free(order);
    return is_ok;
}

bool tra_gpu_add_markers(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    attribution self = {activity,
                        .groups = tra_gpu_groups_for(findings, TRA_GPU_BY_MARKER, 1, SUM_COUNT)};
    bool is_ok = !activity->markers.count ||
                 (sum_launches(&self) && credit_innermost(&self, findings) && credit_ranges(&self));
    free(self.before);
    return is_ok;
}

static void put_sums(tra_table *table, const tra_gpu_findings *findings, const tra_sum *sums)
{
    for (size_t i = RANGES; i <= COPIES; i++)
        tra_table_put_sum(table, sums[i].total);
    tra_gpu_put_time_and_share(table, sums[KERNEL_TIME].total + sums[COPY_TIME].total,
                               findings->work_ns);
    tra_table_put_sum(table, sums[SELF].total);
    tra_table_put_sum(table, sums[KERNEL_TIME].total);
    tra_table_put_sum(table, sums[COPY_TIME].total);
}

tra_table *tra_gpu_markers_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    /* Without launches every marker would seem to have used no GPU time. */
    return findings->launched ? tra_gpu_list_groups(table, findings, TRA_GPU_BY_MARKER, put_sums)
                              : table;
}
