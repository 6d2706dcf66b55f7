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
    const tra_gpu_work *latest; /* the work so far that ends last */
    int64_t spans, overlaps, largest_ns;
    tra_int128 overlap_ns;
    const tra_gpu_work *previous, *next; /* of the largest overlap */
} queue_total;

static void add_work(queue_total *total, const tra_gpu_work *work, const tra_window *window)
{
    const tra_gpu_work *latest = total->latest;
    int64_t length =
        latest ? (int64_t)tra_gpu_share(window, work->start, tra_min(work->end, latest->end)) : 0;
    total->spans += work->is_inside;
    total->overlaps += length > 0;
    total->overlap_ns += length;
    if (length > total->largest_ns) {
        total->largest_ns = length;
        total->previous = latest;
        total->next = work;
    }
    if (!latest || work->end > latest->end)
        total->latest = work;
}

static void put_row(tra_table *table, const tra_gpu_activity *activity, const tra_gpu_queue *queue,
                    const queue_total *total)
{
    tra_gpu_put_device(table, activity, &activity->sources.items[queue->source]);
    tra_table_put_pooled(table, &activity->names, queue->process);
    tra_table_put_pooled(table, &activity->names, queue->name);
    tra_table_put_int(table, total->spans);
    tra_table_put_int(table, total->overlaps);
    tra_table_put_sum(table, total->overlap_ns);
    tra_table_put_int(table, total->largest_ns);
    tra_table_put_int(table, total->next->start);
    tra_table_put_pooled(table, &activity->names, total->previous->name);
    tra_table_put_pooled(table, &activity->names, total->next->name);
}

tra_table *tra_gpu_overlaps_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    queue_total *totals = calloc(activity->queues.count + 1, sizeof *totals);
    if (!totals)
        return NULL;
    for (size_t i = 0; i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[activity->timeline[i]];
        add_work(&totals[work->queue], work,
                 tra_job_window(activity->job, tra_gpu_source_of(activity, work)->file));
    }
    tra_table *table = tra_gpu_device_table_new(activity, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < activity->queues.count; i++) {
        if (totals[i].next)
            put_row(table, activity, &activity->queues.items[i], &totals[i]);
        findings->overlaps += totals[i].overlaps;
        findings->largest_overlap_ns = tra_max(findings->largest_overlap_ns, totals[i].largest_ns);
    }
    free(totals);
    return table;
}
