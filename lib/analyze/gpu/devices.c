/* The devices table: busy and idle time, as unions of intervals. */
#include "analyze/gpu/tables.h"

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
};

/* The classes of work, a bit each. Every combination of them has a union of its own. */
enum {
    COMPUTE = 1,
    COMMUNICATION = 2,
    COPY = 4,
    ANY = 7
};

typedef struct usage {
    int64_t kernels, copies;
    tra_int128 span_ns;
    tra_int128 busy_ns[ANY + 1];
} usage;

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/* The library's name must begin a word, as it does in mangled names too: "funccluster" is compute.
 */
static bool is_communication(tra_text name)
{
    static const char *const libraries[] = {"nccl", "rccl", "msccl", "NCCL", "RCCL"};
    for (size_t at = 0; at < name.size; at++) {
        if (at && is_letter(name.data[at - 1]))
            continue;
        tra_text rest = {name.data + at, name.size - at};
        for (size_t i = 0; i < TRA_COUNT(libraries); i++)
            if (tra_text_starts_with(rest, tra_text_of(libraries[i])))
                return true;
    }
    return false;
}

/* `classes` is a memo, per name. */
static unsigned class_of(const tra_gpu_activity *activity, const tra_gpu_work *work,
                         uint8_t *classes)
{
    if (work->is_copy)
        return COPY;
    if (!classes[work->name])
        classes[work->name] = is_communication(tra_pool_text(&activity->trace.names, work->name))
                                  ? COMMUNICATION
                                  : COMPUTE;
    return classes[work->name];
}

static usage measure(const tra_gpu_activity *activity, const tra_gpu_device *device,
                     uint8_t *classes)
{
    usage use = {.span_ns = tra_gpu_share(&device->watched, INT64_MIN, INT64_MAX)};
    tra_sweep sweeps[ANY + 1];
    for (unsigned set = 1; set <= ANY; set++)
        sweeps[set] = TRA_NEW_SWEEP;
    for (size_t i = device->first; i < device->first + device->count; i++) {
        const tra_gpu_work *work = &activity->work.items[activity->timeline[i]];
        int64_t shift = tra_gpu_file_of(activity, work)->shift_ns;
        int64_t start = work->start + shift, end = work->end + shift;
        use.kernels += work->is_inside && !work->is_copy;
        use.copies += work->is_inside && work->is_copy;
        unsigned class = class_of(activity, work, classes);
        uint64_t whole = tra_gpu_share(&device->watched, start, end);
        for (unsigned set = 1; set <= ANY; set++) {
            if (!(set & class))
                continue;
            tra_range added = tra_sweep_add(&sweeps[set], start, end, 0).added;
            use.busy_ns[set] += added.start == start
                                    ? whole
                                    : tra_gpu_share(&device->watched, added.start, added.end);
        }
    }
    return use;
}

/* The time during which both this class and compute were running. */
static tra_int128 hidden_ns(const usage *use, unsigned class)
{
    return use->busy_ns[class] + use->busy_ns[COMPUTE] - use->busy_ns[class | COMPUTE];
}

static void put_row(tra_table *table, const tra_gpu_activity *activity, uint32_t gpu,
                    const usage *use)
{
    const tra_trace *trace = &activity->trace;
    const tra_device *identity = &trace->devices.items[gpu];
    const tra_gpu_device *device = &activity->devices.items[gpu];
    tra_gpu_put_device(table, activity, gpu, device->file);
    tra_table_put_pooled(
        table, &trace->names,
        identity->number == TRA_NULL_INT ? trace->processes.items[identity->process].name : 0);
    tra_table_put_int(table, device->files);
    tra_table_put_int(table, use->kernels);
    tra_table_put_int(table, use->copies);
    tra_table_put_sum(table, use->span_ns);
    tra_table_put_sum(table, use->busy_ns[ANY]);
    tra_table_put_sum(table, use->span_ns - use->busy_ns[ANY]);
    tra_table_put_real(table,
                       use->span_ns ? (double)use->busy_ns[ANY] / (double)use->span_ns : NAN);
    tra_table_put_sum(table, use->busy_ns[COMPUTE | COMMUNICATION]);
    tra_table_put_sum(table, use->busy_ns[COPY]);
    tra_table_put_sum(table, use->busy_ns[COMPUTE]);
    tra_table_put_sum(table, use->busy_ns[COMMUNICATION]);
    tra_table_put_sum(table, hidden_ns(use, COMMUNICATION));
    tra_table_put_sum(table, hidden_ns(use, COPY));
}

static void add_findings(tra_gpu_findings *findings, const usage *use)
{
    findings->devices++;
    findings->span_ns += use->span_ns;
    findings->idle_ns += use->span_ns - use->busy_ns[ANY];
    findings->copy_ns += use->busy_ns[COPY];
    findings->hidden_copy_ns += hidden_ns(use, COPY);
    findings->communication_ns += use->busy_ns[COMMUNICATION];
    findings->hidden_communication_ns += hidden_ns(use, COMMUNICATION);
}

tra_table *tra_gpu_devices_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    uint8_t *classes = calloc((size_t)tra_pool_count(&activity->trace.names) + 1, sizeof *classes);
    if (!classes)
        return NULL;
    tra_table *table = tra_gpu_device_table_new(activity, columns, TRA_COUNT(columns));
    for (size_t i = 0; i < activity->devices.count; i++) {
        usage use = measure(activity, &activity->devices.items[i], classes);
        if (use.span_ns || use.kernels || use.copies) {
            put_row(table, activity, (uint32_t)i, &use);
            add_findings(findings, &use);
            findings->shared_devices += activity->devices.items[i].files > 1;
        }
    }
    free(classes);
    return table;
}

tra_table *tra_gpu_device_table_new(const tra_gpu_activity *activity, const tra_column_spec *specs,
                                    size_t count)
{
    bool needs_host = false, needs_file = false;
    size_t previous = SIZE_MAX;
    for (size_t i = 0; i < activity->devices.count; i++) {
        if (activity->devices.items[i].count == 0)
            continue;
        if (previous != SIZE_MAX) {
            const tra_device *a = &activity->trace.devices.items[previous];
            const tra_device *b = &activity->trace.devices.items[i];
            needs_host |= a->host != b->host;
            needs_file |=
                activity->devices.items[previous].file != activity->devices.items[i].file &&
                a->rank == b->rank && (!a->host || (a->host == b->host && a->number == b->number));
        }
        previous = i;
    }
    tra_table *table = tra_table_new(specs, count);
    if (table) {
        table->columns[0].spec.visibility = needs_host ? TRA_SHOWN : TRA_HIDDEN;
        table->columns[1].spec.visibility = needs_file ? TRA_SHOWN : TRA_HIDDEN;
    }
    return table;
}

void tra_gpu_put_device(tra_table *table, const tra_gpu_activity *activity, uint32_t gpu,
                        uint32_t file)
{
    const tra_trace *trace = &activity->trace;
    const tra_device *device = &trace->devices.items[gpu];
    tra_table_put_pooled(table, &trace->names, device->host);
    tra_table_put_text(table, tra_trace_path(trace, file));
    tra_table_put_int(table, device->rank);
    tra_table_put_int(table, device->number);
}
