/* The memory table: the most that each process's allocator held for each GPU. */
#include "analyze/gpu/transfer.h"

typedef struct tra_gpu_memory_row {
    tra_text host, file, operator; /* among the findings' names */
    int64_t rank, device, peak_allocated_bytes, peak_reserved_bytes, peak_at_ns;
} memory_row;

static const tra_column_spec columns[] = {
    TRA_COLUMN(memory_row, host, TRA_AS_TEXT),
    TRA_COLUMN(memory_row, file, TRA_AS_TEXT),
    TRA_COLUMN(memory_row, rank, TRA_AS_NUMBER),
    TRA_COLUMN(memory_row, device, TRA_AS_NUMBER),
    TRA_COLUMN(memory_row, peak_allocated_bytes, TRA_AS_BYTES),
    TRA_COLUMN(memory_row, peak_reserved_bytes, TRA_AS_BYTES),
    TRA_COLUMN(memory_row, peak_at_ns, TRA_AS_NUMBER),
    TRA_COLUMN(memory_row, operator, TRA_AS_TEXT),
};

static tra_text kept_text(tra_gpu_findings *findings, const tra_gpu_activity *activity,
                          uint32_t name)
{
    return tra_trace_name(&findings->trace, tra_gpu_keep_name(findings, activity, name));
}

/* Adds a row for each allocator, and to `peaks` the first time at which it held the most. */
static bool find_peaks(const tra_gpu_activity *activity, tra_gpu_findings *findings,
                       tra_points *peaks)
{
    tra_pool allocators = {0};
    bool is_ok = true;
    for (size_t i = 0; i < activity->allocations.count; i++) {
        const tra_gpu_allocation *event = &activity->allocations.items[i];
        const tra_process *process = tra_gpu_process_of(activity, event->thread);
        int64_t key[] = {process - activity->trace.processes.items, event->device};
        uint32_t id = tra_pool_add(&allocators, TRA_KEY(key));
        if (id > peaks->count)
            is_ok = TRA_PUSH(peaks, (tra_point){.owner = (uint32_t)findings->memory_rows.count}) &&
                    TRA_PUSH(&findings->memory_rows,
                             (memory_row){kept_text(findings, activity, process->host),
                                          tra_trace_path(&findings->trace,
                                                         activity->first_file + process->file),
                                          TRA_NO_TEXT, process->rank, event->device, TRA_NULL_INT,
                                          TRA_NULL_INT});
        if (!id || !is_ok)
            break;
        tra_point *peak = &peaks->items[id - 1];
        memory_row *row = &findings->memory_rows.items[peak->owner];
        row->peak_reserved_bytes = tra_max(row->peak_reserved_bytes, event->reserved);
        findings->peak_bytes = tra_max(findings->peak_bytes, event->allocated);
        if (event->allocated > row->peak_allocated_bytes ||
            (event->allocated == row->peak_allocated_bytes && event->time < peak->time)) {
            row->peak_allocated_bytes = event->allocated;
            row->peak_at_ns = peak->time = event->time;
            peak->line = event->thread;
        }
    }
    is_ok &= !allocators.failed;
    tra_pool_free(&allocators);
    return is_ok;
}

bool tra_gpu_add_memory(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    tra_points peaks = {0};
    uint32_t *operators = find_peaks(activity, findings, &peaks) && tra_points_sort(&peaks)
                              ? tra_gpu_operators_at(activity, &peaks)
                              : NULL;
    bool is_ok = operators != NULL;
    for (size_t i = 0; is_ok && i < peaks.count; i++)
        if (operators[i] != TRA_NONE)
            findings->memory_rows.items[peaks.items[i].owner].operator=
                kept_text(findings, activity, tra_gpu_host_span(activity, operators[i])->name);
    free(operators);
    free(peaks.items);
    return is_ok;
}

tra_table *tra_gpu_memory_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    tra_table *table = tra_gpu_device_table_new(findings, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < findings->memory_rows.count; i++)
        tra_table_put_row(table, &findings->memory_rows.items[i]);
    return table;
}

void tra_gpu_transfer_memory(tra_gpu_transfer *self)
{
    memory_row *row;
    TRA_SERIAL_EACH(self->values, &self->findings->memory_rows, row)
    {
        TRA_SERIAL(self->values, row->rank);
        TRA_SERIAL(self->values, row->device);
        TRA_SERIAL(self->values, row->peak_allocated_bytes);
        TRA_SERIAL(self->values, row->peak_reserved_bytes);
        TRA_SERIAL(self->values, row->peak_at_ns);
        tra_gpu_transfer_text(self, &row->host);
        tra_gpu_transfer_text(self, &row->file);
        tra_gpu_transfer_text(self, &row->operator);
    }
}
