/* The devices table: busy and idle time, as unions of intervals. */
#include "analyze/gpu/transfer.h"
#include "base/sort.h"

static const tra_column_spec columns[] = {
    TRA_GPU_DEVICE_COLUMNS,
    {"process", TRA_AS_TEXT},
    {"files", TRA_AS_COUNT, TRA_HIDDEN},
    {"kernels", TRA_AS_COUNT},
    {"copies", TRA_AS_COUNT},
    {"span_ns", TRA_AS_DURATION},
    {"busy_ns", TRA_AS_DURATION},
    {"idle_ns", TRA_AS_DURATION},
    {"busy_share", TRA_AS_SHARE},
    {"kernel_busy_ns", TRA_AS_DURATION},
    {"copy_busy_ns", TRA_AS_DURATION},
    {"compute_busy_ns", TRA_AS_DURATION, TRA_SPARE},
    {"communication_busy_ns", TRA_AS_DURATION, TRA_SPARE},
    {"hidden_communication_ns", TRA_AS_DURATION, TRA_SPARE},
    {"hidden_copy_ns", TRA_AS_DURATION, TRA_SPARE},
    {"exposed_communication_ns", TRA_AS_DURATION, TRA_SPARE},
};

/* Beside the bits of tra_gpu_use. */
enum {
    KERNEL = 8,
    COPY = 16
};

/* The work that each union takes. */
static const unsigned members[TRA_GPU_UNIONS] = {
    [TRA_BUSY] = KERNEL | COPY,
    [TRA_BUSY_KERNEL] = KERNEL,
    [TRA_BUSY_COPY] = COPY,
    [TRA_BUSY_COMPUTE] = TRA_USE_COMPUTE,
    [TRA_BUSY_COMMUNICATION] = TRA_USE_COMMUNICATION,
    [TRA_BUSY_COMPUTE_OR_COMMUNICATION] = TRA_USE_COMPUTE | TRA_USE_COMMUNICATION,
    [TRA_BUSY_COMPUTE_OR_COPY] = TRA_USE_COMPUTE | COPY,
};

tra_gpu_usage tra_gpu_measure(const tra_gpu_activity *activity, const uint32_t *order, size_t count,
                              const tra_window *window, bool shifts)
{
    tra_gpu_usage use = {.extent = TRA_EMPTY_EXTENT};
    tra_sweep sweeps[TRA_GPU_UNIONS];
    for (size_t set = 0; set < TRA_GPU_UNIONS; set++)
        sweeps[set] = TRA_NEW_SWEEP;
    for (size_t i = 0; i < count; i++) {
        const tra_gpu_work *work = &activity->work.items[order[i]];
        int64_t shift = shifts ? tra_gpu_file_of(activity, work)->shift_ns : 0;
        int64_t start = work->start + shift, end = work->end + shift;
        tra_range_widen(&use.extent, start, end);
        use.kernels += work->is_inside && !work->is_copy;
        use.copies += work->is_inside && work->is_copy;
        use.work_ns += tra_gpu_inside_ns(activity, work);
        unsigned bits = work->use | (work->is_copy ? COPY : KERNEL);
        uint64_t whole = tra_gpu_share(window, start, end);
#pragma GCC unroll 8
        for (size_t set = 0; set < TRA_GPU_UNIONS; set++) {
            if (!(members[set] & bits))
                continue;
            tra_range added = tra_sweep_add(&sweeps[set], start, end, 0).added;
            use.busy_ns[set] +=
                added.start == start ? whole : tra_gpu_share(window, added.start, added.end);
        }
    }
    use.span_ns = tra_gpu_share(window, use.extent.start, use.extent.end);
    return use;
}

bool tra_gpu_add_devices(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    for (size_t i = 0; i < activity->devices.count; i++) {
        const tra_gpu_device *device = &activity->devices.items[i];
        if (!device->count)
            continue;
        const uint32_t *order = activity->timeline + device->first;
        tra_gpu_device_row row = {
            .use = tra_gpu_measure(activity, order, device->count, &device->watched, true),
            .queue = activity->kept_tracks[device->queue],
            .files = device->files,
            .shift_ns =
                activity->trace.files.items[activity->trace.tracks.items[device->queue].file]
                    .shift_ns};
        if ((row.use.span_ns || row.use.kernels || row.use.copies) &&
            !TRA_PUSH(&findings->device_rows, row))
            return false;
    }
    return true;
}

/* On the clock of all the findings, rather than of the row's activity. */
static tra_int128 final_time(const tra_gpu_findings *findings, const tra_gpu_device_row *row,
                             int64_t time)
{
    const tra_trace *trace = &findings->trace;
    return (tra_int128)time - row->shift_ns +
           trace->files.items[trace->tracks.items[row->queue].file].shift_ns;
}

static uint32_t gpu_of(const tra_gpu_findings *findings, const tra_gpu_device_row *row)
{
    return findings->trace.tracks.items[row->queue].gpu;
}

static inline bool row_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_gpu_findings *findings = context;
    const tra_gpu_device_row *a = &findings->device_rows.items[left],
                             *b = &findings->device_rows.items[right];
    if (gpu_of(findings, a) != gpu_of(findings, b))
        return gpu_of(findings, a) < gpu_of(findings, b);
    return final_time(findings, a, a->use.extent.start) <
           final_time(findings, b, b->use.extent.start);
}

static void add_usage(tra_gpu_usage *into, const tra_gpu_usage *from)
{
    into->kernels += from->kernels;
    into->copies += from->copies;
    into->work_ns += from->work_ns;
    into->span_ns += from->span_ns;
    for (size_t set = 0; set < TRA_GPU_UNIONS; set++)
        into->busy_ns[set] += from->busy_ns[set];
}

/* The files of a rank were reduced apart, so their times add up only if they follow one another. */
bool tra_gpu_join_devices(tra_gpu_findings *findings)
{
    size_t count = findings->device_rows.count, kept = 0;
    const tra_gpu_device_row *rows = findings->device_rows.items, *previous = NULL;
    uint32_t *order = tra_indexes_up_to(count);
    tra_gpu_device_row *joined = calloc(count + 1, sizeof *joined);
    bool is_ok = order && joined && tra_sort_indexes(order, count, row_before, findings);
    for (size_t i = 0; is_ok && i < count; previous = &rows[order[i++]]) {
        const tra_gpu_device_row *row = &rows[order[i]];
        bool is_same = previous && gpu_of(findings, previous) == gpu_of(findings, row);
        add_usage(&findings->use, &row->use);
        if (is_same && final_time(findings, previous, previous->use.extent.end) <=
                           final_time(findings, row, row->use.extent.start)) {
            add_usage(&joined[kept - 1].use, &row->use);
            joined[kept - 1].files += row->files;
        } else {
            findings->split_devices += is_same;
            joined[kept++] = *row;
        }
        findings->has_shared_devices |= joined[kept - 1].files > 1;
    }
    free(order);
    free(findings->device_rows.items);
    findings->device_rows.items = joined;
    findings->device_rows.count = findings->device_rows.capacity = kept;
    return is_ok;
}

static void put_row(tra_table *table, const tra_gpu_findings *findings,
                    const tra_gpu_device_row *row)
{
    const tra_trace *trace = &findings->trace;
    const tra_device *identity = &trace->devices.items[gpu_of(findings, row)];
    const tra_gpu_usage *use = &row->use;
    tra_gpu_put_device(table, findings, row->queue);
    tra_table_put_pooled(
        table, &trace->names,
        identity->number == TRA_NULL_INT ? trace->processes.items[identity->process].name : 0);
    tra_table_put_int(table, row->files);
    tra_table_put_int(table, use->kernels);
    tra_table_put_int(table, use->copies);
    tra_table_put_sum(table, use->span_ns);
    tra_table_put_sum(table, use->busy_ns[TRA_BUSY]);
    tra_table_put_sum(table, tra_gpu_idle_ns(use));
    tra_table_put_real(table,
                       use->span_ns ? (double)use->busy_ns[TRA_BUSY] / (double)use->span_ns : NAN);
    for (size_t set = TRA_BUSY_KERNEL; set <= TRA_BUSY_COMMUNICATION; set++)
        tra_table_put_sum(table, use->busy_ns[set]);
    tra_table_put_sum(table, use->busy_ns[TRA_BUSY_COMMUNICATION] - tra_gpu_exposed_ns(use));
    tra_table_put_sum(table, tra_gpu_hidden_copy_ns(use));
    tra_table_put_sum(table, tra_gpu_exposed_ns(use));
}

tra_table *tra_gpu_devices_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    tra_table *table = tra_gpu_device_table_new(findings, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < findings->device_rows.count; i++)
        put_row(table, findings, &findings->device_rows.items[i]);
    return table;
}

void tra_gpu_transfer_devices(tra_gpu_transfer *self)
{
    tra_gpu_device_row *row;
    TRA_SERIAL_EACH(self->values, &self->findings->device_rows, row)
    {
        TRA_SERIAL(self->values, row->use.kernels);
        TRA_SERIAL(self->values, row->use.copies);
        TRA_SERIAL(self->values, row->use.extent.start);
        TRA_SERIAL(self->values, row->use.extent.end);
        TRA_SERIAL(self->values, row->use.work_ns);
        TRA_SERIAL(self->values, row->use.span_ns);
        TRA_SERIAL(self->values, row->shift_ns);
        TRA_SERIAL(self->values, row->files);
        tra_gpu_transfer_queue(self, &row->queue);
        for (size_t set = 0; set < TRA_GPU_UNIONS; set++)
            TRA_SERIAL(self->values, row->use.busy_ns[set]);
    }
}
