/* The idle table: all the idle time, by its cause and by what the host was doing.
 *
 * Until the next work is launched, a gap is cut at every start and end of a span on the launching
 * thread. Each piece goes to the innermost marker and call that were open.
 */
#include "analyze/gpu/findings.h"
#include "base/sort.h"

static const tra_column_spec columns[] = {
    {"cause", TRA_AS_TEXT},       {"host_marker", TRA_AS_TEXT}, {"host_call", TRA_AS_TEXT},
    {"idle_ns", TRA_AS_DURATION}, {"share", TRA_AS_SHARE},
};

enum {
    UNKNOWN,
    LATE,
    LAUNCHING,
    QUEUED,
    CAUSES
};

/* The part of a gap in which the GPU waited for the host, on the clock of the host's file. */
typedef struct host_wait {
    const tra_window *watched;
    tra_int128 shift; /* from that clock to the GPU's */
    int64_t called, end;
} host_wait;

typedef struct attribution {
    const tra_gpu_activity *activity;
    tra_points starts;          /* of the waits, on the launching threads; the owners are gaps */
    TRA_VECTOR(host_wait) open; /* at most one for each GPU */
    tra_nest_sweep markers, calls;
    tra_groups *groups;
    uint32_t causes[CAUSES]; /* among the groups' values */
    tra_map known[CAUSES];   /* the groups, by the activity's names of marker and call */
    tra_buffer scratch;
} attribution;

static uint32_t short_name_of(attribution *self, uint32_t name)
{
    return name ? tra_groups_text(
                      self->groups,
                      tra_short_name(&self->scratch, tra_trace_name(&self->activity->trace, name)))
                : 0;
}

static inline void add_time(attribution *self, int cause, uint32_t marker, uint32_t call,
                            uint64_t time)
{
    if (!time)
        return;
    uint32_t group = tra_map_get(&self->known[cause], tra_map_pair(marker, call));
    if (group == TRA_NONE) {
        uint32_t tuple[] = {self->causes[cause], short_name_of(self, marker),
                            short_name_of(self, call)};
        group = tra_groups_find(self->groups, tuple);
        self->groups->failed |=
            self->scratch.failed ||
            !tra_map_put(&self->known[cause], tra_map_pair(marker, call), group);
    }
    if (group != TRA_NONE)
        tra_groups_sums(self->groups, group)->total += time;
}

static inline int64_t on_host(int64_t time, tra_int128 shift)
{
    return tra_gpu_clamp(time - shift, INT64_MIN, INT64_MAX);
}

/* Adds the time that needs no look at the host, and lists the waits, also as a window. */
static bool add_gap(attribution *self, uint32_t index, tra_window *waits)
{
    const tra_gpu_activity *activity = self->activity;
    const tra_gpu_gap *idle = &activity->gaps.items[index];
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_host_span *launch = tra_gpu_call_of(activity, next);
    if (!launch) {
        add_time(self, UNKNOWN, 0, 0, idle->idle_ns);
        return true;
    }
    int64_t returned = tra_gpu_call_in(activity, idle).end;
    add_time(self, QUEUED, 0, 0,
             tra_gpu_share(tra_gpu_watched(activity, next), returned, idle->end));
    tra_int128 shift = tra_gpu_file_of(activity, next)->shift_ns;
    int64_t start = on_host(idle->start, shift), end = on_host(returned, shift);
    /* Another file's work may have ended before this file's clock can tell. */
    add_time(self, LATE, 0, 0,
             tra_gpu_share(tra_gpu_watched(activity, next), idle->start,
                           tra_gpu_clamp(start + shift, idle->start, returned)));
    return start == end || (tra_window_add(waits, start, end) &&
                            TRA_PUSH(&self->starts, (tra_point){start, launch->thread, index}));
}

typedef struct span_choice {
    const tra_host_span *spans;
    const tra_window *waits;
    size_t *near; /* where to start looking in `waits` */
    bool of_markers;
} span_choice;

/* A GPU that is kept busy leaves few spans to sort. */
static tra_placed_range range_if_awaited(const void *context, uint32_t index)
{
    const span_choice *choice = context;
    const tra_host_span *span = &choice->spans[index];
    const tra_interval *waits = choice->waits->items;
    size_t at = *choice->near;
    TRA_SEARCH_NEAR(at, choice->waits->count, waits[at].end <= span->start);
    *choice->near = at;
    bool counts = span->is_marker == choice->of_markers && at < choice->waits->count &&
                  waits[at].start < span->end;
    return (tra_placed_range){span->start, span->end, counts ? span->thread : TRA_NONE};
}

static bool begin_sweep(tra_nest_sweep *sweep, const tra_host_spans *spans, bool of_markers,
                        const tra_window *waits)
{
    span_choice choice = {spans->items, waits, &(size_t){0}, of_markers};
    return tra_nest_sweep_init(sweep, (tra_range_list){spans->count, range_if_awaited, &choice});
}

static host_wait wait_of(const tra_gpu_activity *activity, const tra_gpu_gap *idle)
{
    const tra_gpu_work *next = &activity->work.items[idle->next];
    tra_int128 shift = tra_gpu_file_of(activity, next)->shift_ns;
    tra_range call = tra_gpu_call_in(activity, idle);
    return (host_wait){tra_gpu_watched(activity, next), shift, on_host(call.start, shift),
                       on_host(call.end, shift)};
}

/* Gives each open wait the piece of time from `from` until the thread does something else or
 * `until`, and returns the end of that piece. */
static int64_t add_piece(attribution *self, uint32_t thread, int64_t from, int64_t until)
{
    const tra_gpu_activity *activity = self->activity;
    uint32_t marker = tra_host_span_name(&activity->markers,
                                         tra_nest_sweep_at(&self->markers, thread, from, &until));
    uint32_t call =
        tra_host_span_name(&activity->calls, tra_nest_sweep_at(&self->calls, thread, from, &until));
    for (size_t i = self->open.count; i-- > 0;) {
        host_wait *each = &self->open.items[i];
        int64_t to = tra_min(until, each->end), called = tra_gpu_clamp(each->called, from, to);
        add_time(self, LATE, marker, call,
                 tra_gpu_share(each->watched, (int64_t)(from + each->shift),
                               (int64_t)(called + each->shift)));
        add_time(self, LAUNCHING, marker, call,
                 tra_gpu_share(each->watched, (int64_t)(called + each->shift),
                               (int64_t)(to + each->shift)));
        if (to == each->end)
            *each = self->open.items[--self->open.count];
    }
    return until;
}

static bool add_waits(attribution *self)
{
    const tra_point *starts = self->starts.items;
    for (size_t i = 0; i < self->starts.count; i++) {
        if (!TRA_PUSH(&self->open,
                      wait_of(self->activity, &self->activity->gaps.items[starts[i].owner])))
            return false;
        int64_t until = i + 1 < self->starts.count && starts[i + 1].line == starts[i].line
                            ? starts[i + 1].time
                            : INT64_MAX;
        for (int64_t time = starts[i].time; self->open.count && time < until;)
            time = add_piece(self, starts[i].line, time, until);
    }
    return true;
}

bool tra_gpu_add_idle(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    static const char *const causes[CAUSES] = {NULL, "late", "launching", "queued"};
    attribution self = {
        activity, .groups = &tra_gpu_groups_for(findings, TRA_GPU_BY_HOST_ACTIVITY, 3, 1)->all};
    for (int cause = 0; cause < CAUSES; cause++)
        self.causes[cause] = tra_groups_text(self.groups, tra_text_of(causes[cause]));
    tra_window waits = {0};
    tra_int128 idle_ns = 0;
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < activity->gaps.count; i++) {
        is_ok = add_gap(&self, i, &waits);
        idle_ns += activity->gaps.items[i].idle_ns;
    }
    findings->attributed_idle_ns += idle_ns;
    tra_window_settle(&waits);
    is_ok = is_ok && tra_points_sort(&self.starts) &&
            begin_sweep(&self.markers, &activity->markers, true, &waits) &&
            begin_sweep(&self.calls, &activity->calls, false, &waits);
    free(waits.items);
    is_ok = is_ok && add_waits(&self);
    free(self.starts.items);
    free(self.open.items);
    tra_nest_sweep_release(&self.markers);
    tra_nest_sweep_release(&self.calls);
    for (int cause = 0; cause < CAUSES; cause++)
        tra_map_free(&self.known[cause]);
    tra_buffer_free(&self.scratch);
    return is_ok;
}

static void put_sums(tra_table *table, const tra_gpu_findings *findings, const tra_sum *sums)
{
    tra_gpu_put_time_and_share(table, sums->total, findings->attributed_idle_ns);
}

tra_table *tra_gpu_idle_table(const tra_table_request *request)
{
    return tra_gpu_list_groups(TRA_TABLE_OF(columns), request->analysis, TRA_GPU_BY_HOST_ACTIVITY,
                               put_sums);
}
