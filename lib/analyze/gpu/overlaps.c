/* The overlaps table: work that starts before earlier work on its own queue has ended. */
#include "analyze/gpu/tables.h"

static const tra_column_spec columns[] = {
    TRA_GPU_DEVICE_COLUMNS,
    {"process", TRA_AS_TEXT, TRA_SPARE},
    {"queue", TRA_AS_TEXT},
    {"spans", TRA_AS_COUNT},
    {"overlaps", TRA_AS_COUNT},
    {"overlap_ns", TRA_AS_DURATION},
    {"largest_ns", TRA_AS_DURATION},
    {"largest_start_ns", TRA_AS_NUMBER, TRA_SPARE},
    {"previous", TRA_AS_TEXT, TRA_SPARE},
    {"next", TRA_AS_TEXT, TRA_SPARE},
};

typedef struct queue_total {
    tra_sweep sweep;
    int64_t spans, overlaps, largest_ns;
    tra_int128 overlap_ns;
    const tra_gpu_work *previous, *next; /* of the largest overlap */
} queue_total;

static void add_work(const tra_gpu_activity *activity, queue_total *totals, uint32_t index)
{
    const tra_gpu_work *work = &activity->work.items[index];
    queue_total *total = &totals[work->queue];
    tra_sweep_step step = tra_sweep_add(&total->sweep, work->start, work->end, index);
    int64_t length = (int64_t)tra_gpu_share(tra_gpu_window(activity, work->queue),
                                            step.overlap.start, step.overlap.end);
    total->spans += work->is_inside;
    total->overlaps += length > 0;
    total->overlap_ns += length;
    if (length > total->largest_ns) {
        total->largest_ns = length;
        total->previous = &activity->work.items[step.previous];
        total->next = work;
    }
}

static void put_row(tra_table *table, const tra_gpu_activity *activity, const tra_track *queue,
                    const queue_total *total)
{
    const tra_trace *trace = &activity->trace;
    tra_gpu_put_device(table, activity, queue->gpu, queue->file);
    tra_table_put_pooled(table, &trace->names, tra_track_process(trace, queue)->name);
    tra_table_put_pooled(table, &trace->names, queue->name);
    tra_table_put_int(table, total->spans);
    tra_table_put_int(table, total->overlaps);
    tra_table_put_sum(table, total->overlap_ns);
    tra_table_put_int(table, total->largest_ns);
    tra_table_put_int(table, total->next->start);
    tra_table_put_pooled(table, &activity->trace.names, total->previous->name);
    tra_table_put_pooled(table, &activity->trace.names, total->next->name);
}

tra_table *tra_gpu_overlaps_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    queue_total *totals = calloc(activity->trace.tracks.count + 1, sizeof *totals);
    if (!totals)
        return NULL;
    for (size_t i = 0; i < activity->trace.tracks.count; i++)
        totals[i].sweep = TRA_NEW_SWEEP;
    for (size_t i = 0; i < activity->work.count; i++)
        add_work(activity, totals, activity->timeline[i]);
    tra_table *table = tra_gpu_device_table_new(activity, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < activity->trace.tracks.count; i++) {
        if (totals[i].next)
            put_row(table, activity, &activity->trace.tracks.items[i], &totals[i]);
        findings->overlaps += totals[i].overlaps;
        findings->largest_overlap_ns = tra_max(findings->largest_overlap_ns, totals[i].largest_ns);
    }
    free(totals);
    return table;
}
