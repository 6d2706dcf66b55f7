/* The gaps table: the times when a GPU ran nothing, and what it was waiting for. */
#include "analyze/gpu/transfer.h"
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

typedef struct tra_gpu_gap_row {
    tra_int128 start, end; /* on the clock of the next work's file */
    uint64_t idle_ns, late_ns, launching_ns, queued_ns;
    uint32_t queue;
    uint32_t host_marker, host_call, previous, next, launch; /* names */
    bool has_stages;
} gap_row;

/* A gap's idle time before, during and after the call that launched the next work. */
static inline gap_row stages_of(const tra_gpu_activity *activity, const tra_gpu_gap *idle)
{
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_window *watched = tra_gpu_watched(activity, next);
    gap_row row = {.idle_ns = idle->idle_ns};
    row.has_stages = tra_gpu_call_of(activity, next) != NULL;
    if (row.has_stages) {
        tra_range call = tra_gpu_call_in(activity, idle);
        row.late_ns = tra_gpu_share(watched, idle->start, call.start);
        row.queued_ns = tra_gpu_share(watched, call.end, idle->end);
        row.launching_ns = idle->idle_ns - row.late_ns - row.queued_ns;
    }
    return row;
}

static bool add_row(const tra_gpu_activity *activity, tra_gpu_findings *findings,
                    const tra_gpu_gap *idle)
{
    const tra_gpu_work *next = &activity->work.items[idle->next];
    tra_int128 shift = tra_gpu_file_of(activity, next)->shift_ns;
    gap_row row = stages_of(activity, idle);
    row.start = idle->start - shift;
    row.end = idle->end - shift;
    row.queue = activity->kept_tracks[next->queue];
    row.previous = tra_gpu_keep_name(findings, activity, activity->work.items[idle->previous].name);
    row.next = tra_gpu_keep_name(findings, activity, next->name);
    row.launch =
        tra_gpu_keep_name(findings, activity, tra_host_span_name(&activity->calls, next->launch));
    return TRA_PUSH(&findings->gap_rows, row);
}

/* Markers that have a link are among the calls too. */
static tra_placed_range call_range(const void *calls, uint32_t index)
{
    const tra_host_span *call = (const tra_host_span *)calls + index;
    return (tra_placed_range){call->start, call->end, call->is_marker ? TRA_NONE : call->thread};
}

/* Looks at the thread that launched the next work, in the middle of each of these gaps. */
static bool add_rows(const tra_gpu_activity *activity, tra_gpu_findings *findings,
                     const uint32_t *gaps, size_t count)
{
    tra_points points = {0};
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < count; i++) {
        const tra_gpu_gap *idle = &activity->gaps.items[gaps[i]];
        const tra_host_span *launch =
            tra_gpu_launch_of(activity, &activity->work.items[idle->next]);
        if (!add_row(activity, findings, idle)) {
            is_ok = false;
            break;
        }
        const gap_row *row = &TRA_LAST(&findings->gap_rows);
        tra_int128 middle = row->start + (row->end - row->start) / 2;
        if (launch && tra_fits_int(middle))
            is_ok = TRA_PUSH(&points, (tra_point){(int64_t)middle, launch->thread,
                                                  (uint32_t)findings->gap_rows.count - 1});
    }
    is_ok = is_ok && tra_points_sort(&points);
    uint32_t *markers = is_ok ? tra_host_spans_at(&activity->markers, &points) : NULL;
    uint32_t *calls =
        markers
            ? tra_points_find_innermost(&points, (tra_range_list){activity->calls.count, call_range,
                                                                  activity->calls.items})
            : NULL;
    is_ok = calls != NULL;
    for (size_t i = 0; is_ok && i < points.count; i++) {
        gap_row *row = &findings->gap_rows.items[points.items[i].owner];
        row->host_marker = tra_gpu_keep_name(findings, activity,
                                             tra_host_span_name(&activity->markers, markers[i]));
        row->host_call =
            tra_gpu_keep_name(findings, activity, tra_host_span_name(&activity->calls, calls[i]));
    }
    free(points.items);
    free(markers);
    free(calls);
    return is_ok;
}

static inline bool is_longer(const void *context, uint32_t a, uint32_t b)
{
    const tra_gpu_gap *gaps = context;
    return gaps[a].idle_ns > gaps[b].idle_ns;
}

bool tra_gpu_add_gaps(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    size_t count = activity->gaps.count;
    findings->gaps += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        gap_row row = stages_of(activity, &activity->gaps.items[i]);
        findings->late_ns += row.late_ns;
        findings->launching_ns += row.launching_ns;
        findings->queued_ns += row.queued_ns;
        findings->unexplained_ns += row.idle_ns - row.late_ns - row.launching_ns - row.queued_ns;
        if (row.idle_ns > findings->longest_gap_ns)
            findings->longest_gap_ns = row.idle_ns;
    }
    uint32_t *longest =
        tra_top_indexes(count, findings->most_gaps, is_longer, activity->gaps.items);
    bool is_ok =
        longest && add_rows(activity, findings, longest, tra_top_count(count, findings->most_gaps));
    free(longest);
    return is_ok;
}

static const char *cause_of(const gap_row *row)
{
    if (!row->has_stages)
        return NULL;
    if (row->late_ns >= row->launching_ns && row->late_ns >= row->queued_ns)
        return "late";
    return row->launching_ns >= row->queued_ns ? "launching" : "queued";
}

static void put_row(tra_table *table, const tra_gpu_findings *findings, const gap_row *row)
{
    const uint64_t stages[] = {row->late_ns, row->launching_ns, row->queued_ns};
    const uint32_t names[] = {row->host_marker, row->host_call, row->previous, row->next,
                              row->launch};
    tra_gpu_put_device(table, findings, row->queue);
    tra_table_put_sum(table, row->start);
    tra_table_put_sum(table, row->end);
    tra_table_put_sum(table, row->idle_ns);
    tra_table_put_string(table, cause_of(row));
    for (size_t i = 0; i < TRA_COUNT(stages); i++)
        tra_gpu_put_if(table, row->has_stages, stages[i]);
    for (size_t i = 0; i < TRA_COUNT(names); i++)
        tra_table_put_pooled(table, &findings->trace.names, names[i]);
}

static inline bool row_before(const void *context, uint32_t left, uint32_t right)
{
    const tra_gpu_findings *findings = context;
    const gap_row *a = &findings->gap_rows.items[left], *b = &findings->gap_rows.items[right];
    const tra_track *queues = findings->trace.tracks.items;
    return a->idle_ns != b->idle_ns ? a->idle_ns > b->idle_ns
                                    : queues[a->queue].gpu < queues[b->queue].gpu;
}

tra_table *tra_gpu_gaps_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    size_t count = tra_top_count(findings->gap_rows.count, findings->most_gaps);
    uint32_t *rows =
        tra_top_indexes(findings->gap_rows.count, findings->most_gaps, row_before, findings);
    tra_table *table =
        rows ? tra_gpu_device_table_new(findings, columns, TRA_COUNT(columns)) : NULL;
    for (size_t i = 0; table && i < count; i++)
        put_row(table, findings, &findings->gap_rows.items[rows[i]]);
    if (table)
        table->omitted_rows = (size_t)findings->gaps - count;
    free(rows);
    return table;
}

void tra_gpu_transfer_gaps(tra_gpu_transfer *self)
{
    gap_row *row;
    TRA_SERIAL_EACH(self->values, &self->findings->gap_rows, row)
    {
        TRA_SERIAL(self->values, row->start);
        TRA_SERIAL(self->values, row->end);
        TRA_SERIAL(self->values, row->idle_ns);
        TRA_SERIAL(self->values, row->late_ns);
        TRA_SERIAL(self->values, row->launching_ns);
        TRA_SERIAL(self->values, row->queued_ns);
        TRA_SERIAL(self->values, row->has_stages);
        tra_gpu_transfer_queue(self, &row->queue);
        tra_gpu_transfer_name(self, &row->host_marker);
        tra_gpu_transfer_name(self, &row->host_call);
        tra_gpu_transfer_name(self, &row->previous);
        tra_gpu_transfer_name(self, &row->next);
        tra_gpu_transfer_name(self, &row->launch);
    }
}
