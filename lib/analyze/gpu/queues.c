/* The queues table: how far the host ran ahead. A queue's depth is the work whose launch has begun
 * and that has not started. */
#include "analyze/gpu/transfer.h"
#include "base/sort.h"

static const tra_column_spec columns[] = {
    TRA_GPU_QUEUE_COLUMNS,          {"launches", TRA_AS_COUNT}, {"max_depth", TRA_AS_COUNT},
    {"median_depth", TRA_AS_COUNT}, {"blocked", TRA_AS_COUNT},  {"blocked_ns", TRA_AS_DURATION},
};

enum {
    /* The runtimes hold 1,024 commands, of which a few are not recorded as work. */
    FULL_DEPTH = 1000
};

typedef struct tra_gpu_queue_row {
    tra_int128 blocked_ns;
    int64_t launches, max_depth, median_depth, blocked;
    uint32_t queue;
} queue_row;

static bool is_by(const tra_points *points, size_t index, const tra_point *point)
{
    const tra_point *other = index < points->count ? &points->items[index] : NULL;
    return other &&
           (other->line != point->line ? other->line < point->line : other->time <= point->time);
}

bool tra_gpu_find_depths(tra_gpu_activity *activity)
{
    tra_points launches = {0}, starts = {0};
    activity->depths = calloc(activity->work.count + 1, sizeof *activity->depths);
    bool is_ok = activity->depths != NULL;
    for (uint32_t i = 0; is_ok && i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        const tra_host_span *call = tra_gpu_call_of(activity, work);
        is_ok = !call ||
                (TRA_PUSH(&launches, (tra_point){call->start, work->queue, i}) &&
                 TRA_PUSH(&starts, (tra_point){tra_max(work->start, call->start), work->queue}));
    }
    is_ok = is_ok && tra_points_sort(&launches) && tra_points_sort(&starts);
    for (size_t i = 0, launched = 0, started = 0; is_ok && i < launches.count; i++) {
        while (is_by(&launches, launched, &launches.items[i]))
            launched++;
        while (is_by(&starts, started, &launches.items[i]))
            started++;
        activity->depths[launches.items[i].owner] = (uint32_t)(launched - started);
    }
    free(launches.items);
    free(starts.items);
    return is_ok;
}

bool tra_gpu_is_blocked(const tra_gpu_activity *activity, uint32_t work)
{
    /* A graph takes one place, however much work it holds. */
    return activity->depths[work] >= FULL_DEPTH &&
           tra_gpu_call_of(activity, &activity->work.items[work])->launched == 1;
}

static inline uint32_t depth_of(const void *context, uint32_t work)
{
    return ((const tra_gpu_activity *)context)->depths[work];
}

static bool counts(const tra_gpu_activity *activity, const tra_gpu_work *work)
{
    return work->is_inside && tra_gpu_call_of(activity, work);
}

/* `order` has the work by depth. */
static void measure(const tra_gpu_activity *activity, const uint32_t *order, queue_row *rows,
                    uint32_t *seen)
{
    const tra_gpu_work *all = activity->work.items;
    for (size_t i = 0; i < activity->work.count; i++)
        rows[all[i].queue].launches += counts(activity, &all[i]);
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &all[order[i]];
        queue_row *row = &rows[work->queue];
        if (!counts(activity, work))
            continue;
        row->max_depth = activity->depths[order[i]];
        if (++seen[work->queue] == (row->launches + 1) / 2)
            row->median_depth = row->max_depth;
        if (tra_gpu_is_blocked(activity, order[i])) {
            const tra_host_span *call = tra_gpu_call_of(activity, work);
            row->blocked++;
            row->blocked_ns += call->end - call->start;
        }
    }
}

bool tra_gpu_add_queues(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    size_t count = activity->work.count, tracks = activity->trace.tracks.count;
    uint32_t *order = calloc(2 * (count + 1) + tracks + 1, sizeof *order);
    queue_row *rows = calloc(tracks + 1, sizeof *rows);
    bool is_ok = order && rows;
    if (is_ok) {
        tra_sort_into_buckets(order, count, order + count, count + 1, depth_of, activity);
        measure(activity, order, rows, order + 2 * (count + 1));
    }
    for (size_t i = 0; is_ok && i < tracks; i++) {
        rows[i].queue = activity->kept_tracks[i];
        is_ok = !rows[i].launches || TRA_PUSH(&findings->queue_rows, rows[i]);
    }
    free(order);
    free(rows);
    return is_ok;
}

tra_table *tra_gpu_queues_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    tra_table *table = tra_gpu_device_table_new(findings, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < findings->queue_rows.count; i++) {
        const queue_row *row = &findings->queue_rows.items[i];
        tra_gpu_put_queue(table, findings, row->queue);
        tra_table_put_int(table, row->launches);
        tra_table_put_int(table, row->max_depth);
        tra_table_put_int(table, row->median_depth);
        tra_table_put_int(table, row->blocked);
        tra_table_put_sum(table, row->blocked_ns);
    }
    return table;
}

void tra_gpu_transfer_queues(tra_gpu_transfer *self)
{
    queue_row *row;
    TRA_SERIAL_EACH(self->values, &self->findings->queue_rows, row)
    {
        TRA_SERIAL(self->values, row->blocked_ns);
        TRA_SERIAL(self->values, row->launches);
        TRA_SERIAL(self->values, row->max_depth);
        TRA_SERIAL(self->values, row->median_depth);
        TRA_SERIAL(self->values, row->blocked);
        tra_gpu_transfer_queue(self, &row->queue);
    }
}
