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

typedef struct attribution {
    const tra_gpu_activity *activity;
    tra_points cuts;           /* on threads and their files' clocks */
    uint32_t *markers, *calls; /* per cut */
    size_t near;               /* in the cuts */
    tra_groups *groups;
    uint32_t causes[CAUSES]; /* among the groups' values */
    tra_map known[CAUSES];   /* the groups, by the activity's names of marker and call */
    tra_buffer scratch;
} attribution;

/* The part of a gap in which the GPU waited for the host, and the launching thread. */
static inline tra_placed_range wait_of(const tra_gpu_activity *activity, const tra_gpu_gap *idle)
{
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_host_span *launch = tra_gpu_call_of(activity, next);
    if (!launch || idle->start == idle->returned)
        return (tra_placed_range){.line = TRA_NONE};
    tra_int128 shift = tra_gpu_file_of(activity, next)->shift_ns;
    return (tra_placed_range){tra_gpu_clamp(idle->start - shift, INT64_MIN, INT64_MAX),
                              tra_gpu_clamp(idle->returned - shift, INT64_MIN, INT64_MAX),
                              launch->thread};
}

/* `near` is where to start looking in `waits`. */
static inline bool cut_at(attribution *self, const tra_window *waits, size_t *near, int64_t time,
                          uint32_t thread)
{
    size_t at = *near;
    TRA_SEARCH_NEAR(at, waits->count, waits->items[at].end <= time);
    *near = at;
    return at == waits->count || time < waits->items[at].start ||
           TRA_PUSH(&self->cuts, (tra_point){time, thread});
}

static bool cut_at_spans(attribution *self, const tra_host_spans *spans, const tra_window *waits)
{
    for (size_t i = 0, near_start = 0, near_end = 0; i < spans->count; i++) {
        const tra_host_span *span = &spans->items[i];
        if (!cut_at(self, waits, &near_start, span->start, span->thread) ||
            !cut_at(self, waits, &near_end, span->end, span->thread))
            return false;
    }
    return true;
}

static bool find_cuts(attribution *self)
{
    const tra_gpu_activity *activity = self->activity;
    tra_window waits = {0};
    bool is_ok = true;
    for (size_t i = 0; is_ok && i < activity->gaps.count; i++) {
        tra_placed_range wait = wait_of(activity, &activity->gaps.items[i]);
        is_ok =
            wait.line == TRA_NONE || (tra_window_add(&waits, wait.start, wait.end) &&
                                      TRA_PUSH(&self->cuts, (tra_point){wait.start, wait.line}));
    }
    tra_window_settle(&waits);
    is_ok = is_ok &&
            (!waits.count || (cut_at_spans(self, &activity->markers, &waits) &&
                              cut_at_spans(self, &activity->calls, &waits))) &&
            tra_points_sort(&self->cuts);
    free(waits.items);
    self->markers = is_ok ? tra_host_spans_at(&activity->markers, &self->cuts) : NULL;
    self->calls = self->markers ? tra_gpu_calls_at(activity, &self->cuts) : NULL;
    return self->calls != NULL;
}

static uint32_t short_name_of(attribution *self, uint32_t name)
{
    return name ? tra_groups_text(
                      self->groups,
                      tra_short_name(&self->scratch, tra_trace_name(&self->activity->trace, name)))
                : 0;
}

static void add_time(attribution *self, int cause, uint32_t marker, uint32_t call, uint64_t time)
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

static void add_gap(attribution *self, const tra_gpu_gap *idle)
{
    const tra_gpu_activity *activity = self->activity;
    const tra_gpu_work *next = &activity->work.items[idle->next];
    const tra_window *watched = tra_gpu_watched(activity, next);
    if (!tra_gpu_call_of(activity, next)) {
        add_time(self, UNKNOWN, 0, 0, idle->idle_ns);
        return;
    }
    add_time(self, QUEUED, 0, 0, tra_gpu_share(watched, idle->returned, idle->end));
    tra_placed_range wait = wait_of(activity, idle);
    if (wait.line == TRA_NONE)
        return;
    tra_int128 shift = tra_gpu_file_of(activity, next)->shift_ns;
    size_t at = self->near = tra_points_seek(&self->cuts, self->near, wait.line, wait.start);
    for (int64_t from = idle->start, to; from < idle->returned; from = to, at++) {
        const tra_point *cut = &self->cuts.items[at + 1];
        to = at + 1 < self->cuts.count && cut->line == wait.line
                 ? tra_gpu_clamp(cut->time + shift, from, idle->returned)
                 : idle->returned;
        add_time(self, from < idle->called ? LATE : LAUNCHING,
                 tra_host_span_name(&activity->markers, self->markers[at]),
                 tra_host_span_name(&activity->calls, self->calls[at]),
                 tra_gpu_share(watched, from, to));
    }
}

bool tra_gpu_add_idle(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    static const char *const causes[CAUSES] = {NULL, "late", "launching", "queued"};
    attribution self = {
        activity, .groups = &tra_gpu_groups_for(findings, TRA_GPU_BY_HOST_ACTIVITY, 3, 1)->all};
    for (int cause = 0; cause < CAUSES; cause++)
        self.causes[cause] = tra_groups_text(self.groups, tra_text_of(causes[cause]));
    bool is_ok = find_cuts(&self);
    for (size_t i = 0; is_ok && i < activity->gaps.count; i++) {
        add_gap(&self, &activity->gaps.items[i]);
        findings->attributed_idle_ns += activity->gaps.items[i].idle_ns;
    }
    free(self.cuts.items);
    free(self.markers);
    free(self.calls);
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
