/* The overlaps table: work that starts before earlier work on its own queue has ended. */
#include "analyze/gpu/transfer.h"

static const tra_column_spec columns[] = {
    TRA_GPU_QUEUE_COLUMNS,
    {"spans", TRA_AS_COUNT},
    {"overlaps", TRA_AS_COUNT},
    {"overlap_ns", TRA_AS_DURATION},
    {"largest_ns", TRA_AS_DURATION},
    {"largest_start_ns", TRA_AS_NUMBER, TRA_SPARE},
    {"previous", TRA_AS_TEXT, TRA_SPARE},
    {"next", TRA_AS_TEXT, TRA_SPARE},
};

typedef struct tra_gpu_overlap_row {
    tra_sweep sweep;
    tra_int128 overlap_ns;
    int64_t spans, overlaps, largest_ns, largest_start;
    uint32_t queue;
    uint32_t previous, next; /* the names at the largest overlap */
} queue_total;

static void add_work(const tra_gpu_activity *activity, queue_total *totals, uint32_t index)
{
    const tra_gpu_work *work = &activity->work.items[index];
    if (work->is_dropped)
        return;
    queue_total *total = &totals[work->queue];
    tra_sweep_step step = tra_sweep_add(&total->sweep, work->start, work->end, index);
    int64_t length = (int64_t)tra_gpu_share(tra_gpu_window(activity, work->queue),
                                            step.overlap.start, step.overlap.end);
    total->spans += work->is_inside;
    total->overlaps += length > 0;
    total->overlap_ns += length;
    if (length > total->largest_ns) {
        total->largest_ns = length;
        total->largest_start = work->start;
        total->previous = activity->work.items[step.previous].name;
        total->next = work->name;
    }
}

bool tra_gpu_add_overlaps(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    queue_total *totals = calloc(activity->trace.tracks.count + 1, sizeof *totals);
    bool is_ok = totals != NULL;
    for (size_t i = 0; is_ok && i < activity->trace.tracks.count; i++)
        totals[i].sweep = TRA_NEW_SWEEP;
    for (size_t i = 0; is_ok && i < activity->work.count; i++)
        add_work(activity, totals, activity->timeline[i]);
    for (size_t i = 0; is_ok && i < activity->trace.tracks.count; i++) {
        queue_total row = totals[i];
        row.queue = activity->kept_tracks[i];
        row.previous = tra_gpu_keep_name(findings, activity, row.previous);
        row.next = tra_gpu_keep_name(findings, activity, row.next);
        is_ok = !row.overlaps || TRA_PUSH(&findings->overlap_rows, row);
        findings->overlaps += row.overlaps;
        findings->largest_overlap_ns = tra_max(findings->largest_overlap_ns, row.largest_ns);
    }
    free(totals);
    return is_ok;
}

tra_table *tra_gpu_overlaps_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    tra_table *table = tra_gpu_device_table_new(findings, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < findings->overlap_rows.count; i++) {
        const queue_total *row = &findings->overlap_rows.items[i];
        tra_gpu_put_queue(table, findings, row->queue);
        tra_table_put_int(table, row->spans);
        tra_table_put_int(table, row->overlaps);
        tra_table_put_sum(table, row->overlap_ns);
        tra_table_put_int(table, row->largest_ns);
        tra_table_put_int(table, row->largest_start);
        tra_table_put_pooled(table, &findings->trace.names, row->previous);
        tra_table_put_pooled(table, &findings->trace.names, row->next);
    }
    return table;
}

void tra_gpu_transfer_overlaps(tra_gpu_transfer *self)
{
    queue_total *row;
    TRA_SERIAL_EACH(self->values, &self->findings->overlap_rows, row)
    {
        TRA_SERIAL(self->values, row->overlap_ns);
        TRA_SERIAL(self->values, row->spans);
        TRA_SERIAL(self->values, row->overlaps);
        TRA_SERIAL(self->values, row->largest_ns);
        TRA_SERIAL(self->values, row->largest_start);
        tra_gpu_transfer_queue(self, &row->queue);
        tra_gpu_transfer_name(self, &row->previous);
        tra_gpu_transfer_name(self, &row->next);
    }
}
