/* The steps table: each occurrence of a marker that is a step, and the work launched during it. */
#include "analyze/gpu/transfer.h"
#include "analyze/group/quantiles.h"
#include "base/glob.h"

typedef struct tra_gpu_step_row {
    tra_text file, step; /* among the findings' names */
    const char *note;
    int64_t rank, start_ns, host_ns, kernels, copies;
    tra_int128 gpu_ns, span_ns, busy_ns, idle_ns, exposed_communication_ns;

    uint32_t file_index, process; /* the second counts within an activity */
    /* The longer of its times on the host and on the GPU; 0 if it has no work, or the window cuts
     * it. */
    int64_t length;
} step_row;

static const tra_column_spec columns[] = {
    TRA_COLUMN(step_row, file, TRA_AS_TEXT, .visibility = TRA_HIDDEN),
    TRA_COLUMN(step_row, rank, TRA_AS_NUMBER),
    TRA_COLUMN(step_row, step, TRA_AS_TEXT),
    TRA_COLUMN(step_row, start_ns, TRA_AS_NUMBER, .visibility = TRA_HIDDEN),
    TRA_COLUMN(step_row, host_ns, TRA_AS_DURATION),
    TRA_COLUMN(step_row, kernels, TRA_AS_COUNT),
    TRA_COLUMN(step_row, copies, TRA_AS_COUNT, .visibility = TRA_SPARE),
    TRA_COLUMN(step_row, gpu_ns, TRA_AS_DURATION),
    TRA_COLUMN(step_row, span_ns, TRA_AS_DURATION, .visibility = TRA_HIDDEN),
    TRA_COLUMN(step_row, busy_ns, TRA_AS_DURATION),
    TRA_COLUMN(step_row, idle_ns, TRA_AS_DURATION),
    TRA_COLUMN(step_row, exposed_communication_ns, TRA_AS_DURATION),
    TRA_COLUMN(step_row, note, TRA_AS_TEXT),
};

enum {
    FEWEST_TO_JUDGE = 3,
    /* A slow step exceeds the median by a fifth, and by this many median deviations from it. */
    DEVIATIONS = 5,
};

typedef struct stepping {
    const tra_gpu_activity *activity;
    tra_host_spans steps;
    tra_points owned; /* the starts of work, with its step as the line */
} stepping;

bool tra_gpu_is_step(const tra_options *options, tra_text name)
{
    return tra_pool_count(&options->steps) ? tra_glob_any(&options->steps, name)
                                           : tra_glob_matches(TRA_TEXT(TRA_GPU_DEFAULT_STEP), name);
}

static bool find_steps(stepping *self)
{
    const tra_gpu_activity *activity = self->activity;
    uint8_t *verdicts = calloc((size_t)tra_pool_count(&activity->trace.names) + 1, 1); /* plus 1 */
    bool is_ok = verdicts != NULL;
    for (size_t i = 0; is_ok && i < activity->markers.count; i++) {
        const tra_host_span *marker = &activity->markers.items[i];
        if (!verdicts[marker->name])
            verdicts[marker->name] =
                1 + tra_gpu_is_step(&activity->job->options,
                                    tra_trace_name(&activity->trace, marker->name));
        is_ok =
            verdicts[marker->name] == 1 || marker->is_inherited || TRA_PUSH(&self->steps, *marker);
    }
    free(verdicts);
    return is_ok;
}

static tra_placed_range range_in_process(const void *context, uint32_t index)
{
    const stepping *self = context;
    const tra_host_span *step = &self->steps.items[index];
    return (tra_placed_range){step->start, step->end,
                              self->activity->trace.tracks.items[step->thread].process};
}

static bool give_work(stepping *self, uint32_t work, uint32_t step)
{
    const tra_gpu_work *given = &self->activity->work.items[work];
    return step == TRA_NONE || given->is_dropped ||
           TRA_PUSH(&self->owned, (tra_point){given->start, step, work});
}

/* Work belongs to the innermost step of its own thread or, without one, of its process. */
static bool share_out_work(stepping *self)
{
    const tra_gpu_activity *activity = self->activity;
    tra_points rest = {0};
    uint32_t *own = tra_host_spans_at(&self->steps, &activity->launches);
    bool is_ok = own != NULL;
    for (size_t i = 0; is_ok && i < activity->launches.count; i++) {
        tra_point launch = activity->launches.items[i];
        launch.line = activity->trace.tracks.items[launch.line].process;
        is_ok =
            own[i] == TRA_NONE ? TRA_PUSH(&rest, launch) : give_work(self, launch.owner, own[i]);
    }
    uint32_t *others = is_ok && tra_points_sort(&rest)
                           ? tra_points_find_innermost(
                                 &rest, (tra_range_list){self->steps.count, range_in_process, self})
                           : NULL;
    is_ok = others != NULL;
    for (size_t i = 0; is_ok && i < rest.count; i++)
        is_ok = give_work(self, rest.items[i].owner, others[i]);
    free(own);
    free(others);
    free(rest.items);
    return is_ok && tra_points_sort(&self->owned);
}

static bool add_row(const tra_gpu_activity *activity, tra_gpu_findings *findings,
                    const tra_host_span *step, const uint32_t *work, size_t count)
{
    const tra_track *thread = &activity->trace.tracks.items[step->thread];
    const tra_window *window = tra_gpu_window(activity, step->thread);
    tra_gpu_usage use = tra_gpu_measure(activity, work, count, window, false);
    step_row row = {.file = tra_trace_path(&findings->trace, activity->first_file + thread->file),
                    .rank = tra_gpu_process_of(activity, step->thread)->rank,
                    .start_ns = step->start,
                    .host_ns = tra_length_within(window, step->start, step->end),
                    .kernels = use.kernels,
                    .copies = use.copies,
                    .gpu_ns = use.work_ns,
                    .span_ns = use.span_ns,
                    .busy_ns = use.busy_ns[TRA_BUSY],
                    .idle_ns = tra_gpu_idle_ns(&use),
                    .exposed_communication_ns = tra_gpu_exposed_ns(&use),
                    .file_index = activity->first_file + thread->file,
                    .process = thread->process};
    if (!row.host_ns && !row.kernels && !row.copies)
        return true;
    row.step = tra_trace_name(&findings->trace, tra_gpu_keep_name(findings, activity, step->name));
    /* A window of steps has a small hole after each, which the work of a GPU that lags runs over.
     */
    tra_int128 whole_ns = tra_gpu_share(NULL, use.extent.start, use.extent.end);
    if (row.host_ns != step->end - step->start || (whole_ns - use.span_ns) * 100 > whole_ns)
        row.note = "cut";
    else if (count)
        row.length = tra_gpu_clamp(whole_ns, row.host_ns, INT64_MAX);
    return TRA_PUSH(&findings->step_rows, row);
}

static bool add_rows(const stepping *self, tra_gpu_findings *findings)
{
    uint32_t *order = calloc(self->owned.count + 1, sizeof *order);
    bool is_ok = order != NULL;
    for (size_t step = 0, at = 0; is_ok && step < self->steps.count; step++) {
        size_t count = 0;
        for (; at < self->owned.count && self->owned.items[at].line == step; at++)
            order[count++] = self->owned.items[at].owner;
        is_ok = add_row(self->activity, findings, &self->steps.items[step], order, count);
    }
    free(order);
    return is_ok;
}

bool tra_gpu_add_steps(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    stepping self = {activity};
    bool is_ok = find_steps(&self) &&
                 (!self.steps.count || (share_out_work(&self) && add_rows(&self, findings)));
    free(self.steps.items);
    free(self.owned.items);
    return is_ok;
}

static bool is_same_process(const step_row *a, const step_row *b)
{
    return a->file_index == b->file_index && a->process == b->process;
}

/* By rank; then a file's and a process's steps stay together, in order of start. */
static int compare_rows(const void *left, const void *right)
{
    const step_row *a = left, *b = right;
    const int64_t keys[][2] = {{a->rank, b->rank},
                               {a->file_index, b->file_index},
                               {a->process, b->process},
                               {a->start_ns, b->start_ns},
                               {b->host_ns, a->host_ns}};
    for (size_t i = 0; i < TRA_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return tra_compare_int(keys[i][0], keys[i][1]);
    return tra_text_compare(a->step, b->step);
}

/* The median distance from `centre` of the lengths that are known. Gives how many those are, or -1
 * when out of memory. */
static int64_t find_median(const step_row *rows, size_t count, int64_t centre, int64_t *median)
{
    tra_quantiles distances = {0};
    int64_t known = 0;
    for (size_t i = 0; known >= 0 && i < count; i++)
        if (rows[i].length)
            known = tra_quantiles_add(&distances, llabs(rows[i].length - centre)) ? known + 1 : -1;
    *median = known > 0 ? tra_quantiles_get(&distances, known, 50) : 0;
    tra_quantiles_release(&distances);
    return known;
}

static bool judge_process(tra_gpu_findings *findings, step_row *rows, size_t count)
{
    int64_t median, deviation, known = find_median(rows, count, 0, &median);
    if (known < 0 || find_median(rows, count, median, &deviation) < 0)
        return false;
    bool is_warming = true;
    for (step_row *row = rows; known >= FEWEST_TO_JUDGE && row < rows + count; row++) {
        int64_t excess = row->length - median;
        if (excess <= median / 5 || excess <= (tra_int128)DEVIATIONS * deviation) {
            is_warming &= !row->length && !row->note;
            continue;
        }
        row->note = is_warming ? "warm-up" : "outlier";
        tra_gpu_slow_steps *slow = is_warming ? &findings->warm_up : &findings->outliers;
        if (row->length > slow->longest_ns)
            *slow = (tra_gpu_slow_steps){slow->count, row->length, row->rank, row->step};
        slow->count++;
    }
    return true;
}

bool tra_gpu_judge_steps(tra_gpu_findings *findings)
{
    step_row *rows = findings->step_rows.items;
    size_t count = findings->step_rows.count;
    if (!count)
        return true;
    qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && is_same_process(&rows[first], &rows[end]))
            end++;
        if (!judge_process(findings, rows + first, end - first))
            return false;
    }
    findings->whole_steps = find_median(rows, count, 0, &findings->median_step_ns);
    return findings->whole_steps >= 0;
}

tra_table *tra_gpu_steps_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    const step_row *rows = findings->step_rows.items;
    tra_table *table = TRA_TABLE_OF(columns);
    /* Without launches every step would seem to have used no GPU time. */
    for (size_t i = 0; table && findings->launched && i < findings->step_rows.count; i++) {
        tra_table_put_row(table, &rows[i]);
        if (i && rows[i].rank == rows[i - 1].rank && rows[i].file_index != rows[i - 1].file_index)
            table->columns[0].spec.visibility = TRA_SHOWN;
    }
    return table;
}

void tra_gpu_transfer_steps(tra_gpu_transfer *self)
{
    step_row *row;
    TRA_SERIAL_EACH(self->values, &self->findings->step_rows, row)
    {
        TRA_SERIAL(self->values, row->rank);
        TRA_SERIAL(self->values, row->start_ns);
        TRA_SERIAL(self->values, row->host_ns);
        TRA_SERIAL(self->values, row->kernels);
        TRA_SERIAL(self->values, row->copies);
        TRA_SERIAL(self->values, row->gpu_ns);
        TRA_SERIAL(self->values, row->span_ns);
        TRA_SERIAL(self->values, row->busy_ns);
        TRA_SERIAL(self->values, row->idle_ns);
        TRA_SERIAL(self->values, row->exposed_communication_ns);
        TRA_SERIAL(self->values, row->process);
        TRA_SERIAL(self->values, row->length);
        tra_gpu_transfer_text(self, &row->file);
        tra_gpu_transfer_text(self, &row->step);
        tra_gpu_transfer_file(self, &row->file_index);
        /* The other notes come from judging, which is later. */
        row->note = tra_serial_number(self->values, row->note != NULL) ? "cut" : NULL;
    }
}
