/* The gaps table: the times when a GPU ran nothing, and what it was waiting for. */
#include "analyze/gpu/tables.h"
#include "table/top.h"

static const tra_column_spec columns[] = {
    TRA_GPU_DEVICE_COLUMNS,
    {"start_ns", TRA_AS_NUMBER},
    {"end_ns", TRA_AS_NUMBER, TRA_HIDDEN},
    {"idle_ns", TRA_AS_DURATION},
    {"cause", TRA_AS_TEXT},
    {"late_ns", TRA_AS_DURATION, TRA_SPARE},
    {"launching_ns", TRA_AS_DURATION, TRA_HIDDEN},
    {"queued_ns", TRA_AS_DURATION, TRA_HIDDEN},
    {"host_marker", TRA_AS_TEXT},
    {"host_call", TRA_AS_TEXT},
    {"previous", TRA_AS_TEXT},
    {"next", TRA_AS_TEXT},
    {"launch", TRA_AS_TEXT, TRA_HIDDEN},
};

typedef struct gap {
    int64_t start, end; /* on the device's clock, trimmed to the times watched */
    uint64_t idle_ns;
    uint32_t previous, next; /* the work on either side */
    uint32_t host_marker, host_call;
} gap;

typedef TRA_VECTOR(gap) gap_list;

/* A gap's idle time before, during and after the call that launched the next work. */
typedef struct stages {
    uint64_t late_ns, launching_ns, queued_ns;
    const char *cause; /* the longest stage; NULL if the launch is unknown */
} stages;

static stages stages_of(const tra_gpu_activity *activity, const gap *idle)
{
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_host_span *launch = tra_gpu_launch_of(activity, next);
    if (!launch || launch->is_marker)
        return (stages){0};
    int64_t shift = tra_gpu_file_of(activity, next)->shift_ns;
    const tra_window *watched =
        &activity->devices.items[tra_gpu_queue_of(activity, next)->gpu].watched;
    int64_t called = tra_gpu_clamp((tra_int128)launch->start + shift, idle->start, idle->end);
    int64_t returned = tra_gpu_clamp((tra_int128)launch->end + shift, idle->start, idle->end);
    stages parts = {.late_ns = tra_gpu_share(watched, idle->start, called),
                    .launching_ns = tra_gpu_share(watched, called, returned),
                    .queued_ns = tra_gpu_share(watched, returned, idle->end)};
    if (parts.late_ns >= parts.launching_ns && parts.late_ns >= parts.queued_ns)
        parts.cause = "late";
    else
        parts.cause = parts.launching_ns >= parts.queued_ns ? "launching" : "queued";
    return parts;
}

/* The gap must share some time with the window. */
static void trim(gap *idle, const tra_window *watched)
{
    size_t first = tra_window_seek(watched, idle->start);
    size_t last = tra_window_seek(watched, idle->end - 1);
    if (last == watched->count || watched->items[last].start >= idle->end)
        last--;
    idle->start = tra_max(idle->start, watched->items[first].start);
    idle->end = tra_min(idle->end, watched->items[last].end);
}

static bool find_gaps(const tra_gpu_activity *activity, const tra_gpu_device *device,
                      gap_list *gaps)
{
    tra_sweep sweep = TRA_NEW_SWEEP;
    for (size_t i = device->first; i < device->first + device->count; i++) {
        uint32_t next = activity->timeline[i];
        const tra_gpu_work *work = &activity->work.items[next];
        int64_t shift = tra_gpu_file_of(activity, work)->shift_ns;
        tra_sweep_step step = tra_sweep_add(&sweep, work->start + shift, work->end + shift, next);
        gap idle = {step.gap.start, step.gap.end, .previous = step.previous, .next = next};
        idle.idle_ns = tra_gpu_share(&device->watched, idle.start, idle.end);
        if (idle.idle_ns) {
            trim(&idle, &device->watched);
            if (!TRA_PUSH(gaps, idle))
                return false;
        }
    }
    return true;
}

static void add_findings(const tra_gpu_activity *activity, const gap_list *gaps,
                         tra_gpu_findings *findings)
{
    findings->gaps = (int64_t)gaps->count;
    for (size_t i = 0; i < gaps->count; i++) {
        stages parts = stages_of(activity, &gaps->items[i]);
        findings->late_ns += parts.late_ns;
        findings->launching_ns += parts.launching_ns;
        findings->queued_ns += parts.queued_ns;
        findings->unexplained_ns += parts.cause ? 0 : gaps->items[i].idle_ns;
    }
}

static inline bool is_longer(const void *context, uint32_t a, uint32_t b)
{
    const gap *gaps = context;
    return gaps[a].idle_ns > gaps[b].idle_ns;
}

/* Looks at the thread that launched the next work, in the middle of each of these gaps. */
static bool find_host_activity(const tra_gpu_activity *activity, gap *gaps, const uint32_t *rows,
                               size_t count)
{
    tra_points points = {0};
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < count; i++) {
        const gap *idle = &gaps[rows[i]];
        const tra_gpu_work *next = &activity->work.items[idle->next];
        const tra_host_span *launch = tra_gpu_launch_of(activity, next);
        tra_int128 middle = idle->start + ((tra_int128)idle->end - idle->start) / 2 -
                            tra_gpu_file_of(activity, next)->shift_ns;
        if (launch && tra_fits_int(middle))
            is_ok = TRA_PUSH(&points, (tra_point){(int64_t)middle, launch->thread, rows[i]});
    }
    is_ok = is_ok && tra_points_sort(&points);
    uint32_t *markers = is_ok ? tra_host_spans_at(&activity->markers, &points) : NULL;
    uint32_t *calls = markers ? tra_host_spans_at(&activity->calls, &points) : NULL;
    is_ok = calls != NULL;
    for (size_t i = 0; is_ok && i < points.count; i++) {
        gaps[points.items[i].owner].host_marker =
            tra_host_span_name(&activity->markers, markers[i]);
        gaps[points.items[i].owner].host_call = tra_host_span_name(&activity->calls, calls[i]);
    }
    free(points.items);
    free(markers);
    free(calls);
    return is_ok;
}

static void put_stage(tra_table *table, const stages *parts, uint64_t length)
{
    if (parts->cause)
        tra_table_put_sum(table, length);
    else
        tra_table_put_null(table);
}

static void put_row(tra_table *table, const tra_gpu_activity *activity, const gap *idle)
{
    const tra_pool *names = &activity->trace.names;
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_track *queue = tra_gpu_queue_of(activity, next);
    int64_t shift = tra_gpu_file_of(activity, next)->shift_ns;
    const tra_host_span *launch = tra_gpu_launch_of(activity, next);
    stages parts = stages_of(activity, idle);
    tra_gpu_put_device(table, activity, queue->gpu, queue->file);
    tra_table_put_sum(table, (tra_int128)idle->start - shift);
    tra_table_put_sum(table, (tra_int128)idle->end - shift);
    tra_table_put_sum(table, idle->idle_ns);
    tra_table_put_string(table, parts.cause);
    put_stage(table, &parts, parts.late_ns);
    put_stage(table, &parts, parts.launching_ns);
    put_stage(table, &parts, parts.queued_ns);
    tra_table_put_pooled(table, names, idle->host_marker);
    tra_table_put_pooled(table, names, idle->host_call);
    tra_table_put_pooled(table, names, activity->work.items[idle->previous].name);
    tra_table_put_pooled(table, names, next->name);
    tra_table_put_pooled(table, names, launch ? launch->name : 0);
}

static tra_table *list_longest(const tra_gpu_activity *activity, gap_list *gaps, int64_t top)
{
    size_t total = gaps->count, count = tra_top_count(total, top);
    tra_table *table = NULL;
    uint32_t *rows = tra_top_indexes(total, top, is_longer, gaps->items);
    if (rows && (!count || find_host_activity(activity, gaps->items, rows, count)))
        table = tra_gpu_device_table_new(activity, columns, TRA_COUNT(columns));
    for (size_t i = 0; table && i < count; i++)
        put_row(table, activity, &gaps->items[rows[i]]);
    if (table)
        table->omitted_rows = total - count;
    free(rows);
    return table;
}

tra_table *tra_gpu_gaps_table(const tra_table_request *request)
{
    tra_gpu_findings *findings = request->analysis;
    const tra_gpu_activity *activity = findings->activity;
    gap_list gaps = {0};
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < activity->devices.count; i++)
        is_ok = find_gaps(activity, &activity->devices.items[i], &gaps);
    add_findings(activity, &gaps, findings);
    int64_t top = request->sort ? 0 : request->top;
    tra_table *table = is_ok ? list_longest(activity, &gaps, top) : NULL;
    free(gaps.items);
    return table;
}
