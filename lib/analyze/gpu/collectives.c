/* The collectives and ranks tables: who arrived last, and how long the others waited.
 *
 * The n-th collective of a group on each rank is one instance. Where a trace does not describe its
 * communication kernels, each short name stands for a group.
 */
#include "analyze/gpu/transfer.h"
#include "base/sort.h"
#include "formats/gpu_words.h"

typedef struct tra_gpu_collective_row {
    tra_text name, group; /* among the findings' names */
    int64_t index, ranks, group_size, bytes, straggler, start_ns;
    tra_int128 skew_ns, wait_ns, end_skew_ns;
    int64_t shortest_ns;
    double bus_bytes_per_second;
} collective_row;

static const tra_column_spec columns[] = {
    TRA_COLUMN(collective_row, name, TRA_AS_TEXT),
    TRA_COLUMN(collective_row, group, TRA_AS_TEXT),
    TRA_COLUMN(collective_row, index, TRA_AS_NUMBER),
    TRA_COLUMN(collective_row, ranks, TRA_AS_COUNT),
    TRA_COLUMN(collective_row, group_size, TRA_AS_COUNT, .visibility = TRA_HIDDEN),
    TRA_COLUMN(collective_row, bytes, TRA_AS_BYTES),
    TRA_COLUMN(collective_row, straggler, TRA_AS_NUMBER),
    TRA_COLUMN(collective_row, start_ns, TRA_AS_NUMBER, .visibility = TRA_HIDDEN),
    TRA_COLUMN(collective_row, skew_ns, TRA_AS_DURATION),
    TRA_COLUMN(collective_row, wait_ns, TRA_AS_DURATION),
    TRA_COLUMN(collective_row, shortest_ns, TRA_AS_DURATION),
    TRA_COLUMN(collective_row, bus_bytes_per_second, TRA_AS_BANDWIDTH),
    TRA_COLUMN(collective_row, end_skew_ns, TRA_AS_DURATION, .visibility = TRA_SPARE),
};

enum {
    /* Ranks leave an all-reduce within this, or within a tenth of its length. */
    MOST_END_SKEW_NS = 100 * 1000
};

/* Of a rank. Only their totals count. */
enum {
    COLLECTIVES,
    TIMES_LAST,
    WAITED,
    CAUSED,
    CAUSED_ALONE, /* no column */
    SUM_COUNT
};

typedef struct tra_gpu_arrival {
    int64_t start, end; /* on its file's clock, until all are known */
    int64_t rank, bytes;
    uint32_t name, group, file;
    uint32_t group_size; /* or 0 */
    uint32_t index;
    bool is_described, is_inside;
} arrival;

static tra_placed_range description_range(const void *context, uint32_t index)
{
    const tra_gpu_activity *activity = context;
    const tra_host_span *call = &activity->calls.items[index];
    return (tra_placed_range){call->start, call->end,
                              activity->facts.items[call->facts].collective ? call->thread
                                                                            : TRA_NONE};
}

/* These involve two ranks, so counting them would put the group's ranks out of step. */
static bool is_between_two(tra_text name)
{
    return tra_gpu_mentions(name, "send") || tra_gpu_mentions(name, "recv");
}

static bool add_arrival(const tra_gpu_activity *activity, tra_gpu_findings *findings,
                        const tra_gpu_work *work, uint32_t description, tra_buffer *scratch)
{
    const tra_gpu_facts *facts = &activity->facts.items[description];
    tra_text name = facts->collective
                        ? tra_trace_name(&activity->trace, facts->collective)
                        : tra_short_name(scratch, tra_trace_name(&activity->trace, work->name));
    if (facts->collective && is_between_two(name))
        return true;
    arrival added = {.start = work->start,
                     .end = work->end,
                     .rank = tra_gpu_process_of(activity, work->queue)->rank,
                     .bytes = facts->bytes,
                     .name = tra_trace_intern(&findings->trace, name),
                     .group = tra_gpu_keep_name(findings, activity, facts->group),
                     .file = activity->first_file + tra_gpu_queue_of(activity, work)->file,
                     .group_size = (uint32_t)tra_gpu_clamp(facts->group_size, 0, UINT32_MAX),
                     .is_described = facts->collective != 0,
                     .is_inside = work->is_inside};
    return !scratch->failed && TRA_PUSH(&findings->arrivals, added);
}

bool tra_gpu_add_collectives(const tra_gpu_activity *activity, tra_gpu_findings *findings)
{
    tra_points undescribed = {0}; /* their launches: the operator around one may describe it */
    tra_buffer scratch = {0};
    bool is_ok = true;
    for (uint32_t i = 0; is_ok && i < activity->work.count; i++) {
        const tra_gpu_work *work = &activity->work.items[i];
        const tra_host_span *launch = tra_gpu_launch_of(activity, work);
        if (work->use == TRA_USE_COMMUNICATION && !work->is_copy)
            is_ok = launch && !work->facts
                        ? TRA_PUSH(&undescribed, (tra_point){launch->start, launch->thread, i})
                        : add_arrival(activity, findings, work, work->facts, &scratch);
    }
    uint32_t *calls =
        is_ok && tra_points_sort(&undescribed)
            ? tra_points_find_innermost(&undescribed, (tra_range_list){activity->calls.count,
                                                                       description_range, activity})
            : NULL;
    is_ok = calls != NULL;
    for (size_t i = 0; is_ok && i < undescribed.count; i++)
        is_ok =
            add_arrival(activity, findings, &activity->work.items[undescribed.items[i].owner],
                        calls[i] == TRA_NONE ? 0 : activity->calls.items[calls[i]].facts, &scratch);
    free(calls);
    free(undescribed.items);
    tra_buffer_free(&scratch);
    return is_ok;
}

/* Orders the series within which collectives are counted. One without a rank is its file's alone.
 */
static int compare_series(const arrival *a, const arrival *b)
{
    int order = a->is_described - b->is_described;
    if (!order)
        order = a->is_described ? tra_compare_int(a->group, b->group)
                                : tra_compare_int(a->name, b->name);
    return order ? order
                 : tra_compare_int(a->rank == TRA_NULL_INT ? (int64_t)a->file : -1,
                                   b->rank == TRA_NULL_INT ? (int64_t)b->file : -1);
}

static inline bool before_on_rank(const void *context, uint32_t left, uint32_t right)
{
    const arrival *all = context, *a = &all[left], *b = &all[right];
    int order = compare_series(a, b);
    return order ? order < 0 : a->rank != b->rank ? a->rank < b->rank : a->start < b->start;
}

static inline bool before_in_series(const void *context, uint32_t left, uint32_t right)
{
    const arrival *all = context, *a = &all[left], *b = &all[right];
    int order = compare_series(a, b);
    return order ? order < 0 : a->index < b->index;
}

/* One collective: an arrival for each rank, in order of rank. */
typedef struct instance {
    tra_gpu_findings *findings;
    const uint32_t *members;
    size_t count;
    const arrival *last; /* to start */
    int64_t first_start, first_end, last_end;
    bool is_inside, agrees;
} instance;

static const arrival *member(const instance *self, size_t index)
{
    return &self->findings->arrivals.items[self->members[index]];
}

static bool is_all_reduce(tra_text name)
{
    return tra_gpu_mentions(name, "allreduce");
}

/* What each link carries for a byte of the message. */
static double bus_factor(tra_text name, int64_t ranks)
{
    double others = (double)(ranks - 1) / (double)ranks;
    if (is_all_reduce(name))
        return 2 * others;
    return tra_gpu_mentions(name, "gather") || tra_gpu_mentions(name, "scatter") ||
                   tra_gpu_mentions(name, "alltoall")
               ? others
               : 1;
}

static collective_row describe(instance *self)
{
    const tra_trace *trace = &self->findings->trace;
    const arrival *first = self->last = member(self, 0);
    collective_row row = {tra_trace_name(trace, first->name),
                          tra_trace_name(trace, first->group),
                          first->index,
                          (int64_t)self->count,
                          .group_size = first->group_size ? first->group_size : TRA_NULL_INT,
                          .bytes = TRA_NULL_INT,
                          .straggler = TRA_NULL_INT,
                          .skew_ns = TRA_NULL_INT,
                          .wait_ns = TRA_NULL_INT,
                          .end_skew_ns = TRA_NULL_INT,
                          .shortest_ns = INT64_MAX};
    self->first_start = self->first_end = INT64_MAX;
    self->last_end = INT64_MIN;
    self->agrees = !first->group_size || self->count <= first->group_size;
    for (size_t i = 0; i < self->count; i++) {
        const arrival *each = member(self, i);
        self->last = each->start > self->last->start ? each : self->last;
        self->first_start = tra_min(self->first_start, each->start);
        self->first_end = tra_min(self->first_end, each->end);
        self->last_end = tra_max(self->last_end, each->end);
        self->is_inside |= each->is_inside;
        self->agrees &= each->name == first->name && trace->files.items[each->file].clock ==
                                                         trace->files.items[first->file].clock;
        row.bytes = tra_max(row.bytes, each->bytes);
        row.shortest_ns = tra_min(row.shortest_ns, each->end - each->start);
    }
    row.start_ns = self->last->start - trace->files.items[self->last->file].shift_ns;
    int64_t ranks = tra_max(row.group_size, row.ranks);
    row.bus_bytes_per_second =
        row.bytes != TRA_NULL_INT && row.shortest_ns && ranks > 1 && self->agrees
            ? (double)row.bytes * 1e9 / (double)row.shortest_ns * bus_factor(row.name, ranks)
            : NAN;
    return row;
}

/* Whether the times are those of one collective on one clock. */
static bool is_plausible(const instance *self, const collective_row *row)
{
    int64_t slack = tra_max(MOST_END_SKEW_NS, row->shortest_ns / 10);
    if (!self->last->is_described || is_all_reduce(row->name))
        return row->end_skew_ns <= slack;
    /* No rank can finish these before the last has begun; the root of a broadcast can. */
    bool needs_all = tra_gpu_mentions(row->name, "allgather") ||
                     tra_gpu_mentions(row->name, "reducescatter") ||
                     tra_gpu_mentions(row->name, "barrier");
    return !needs_all || (tra_int128)self->last->start - self->first_end <= slack;
}

static bool add_waits(const instance *self, collective_row *row)
{
    tra_groups *ranks = &tra_gpu_groups_for(self->findings, TRA_GPU_BY_RANK, 1, SUM_COUNT)->all;
    row->skew_ns = (tra_int128)self->last->start - self->first_start;
    row->straggler = row->skew_ns ? self->last->rank : TRA_NULL_INT;
    row->wait_ns = 0;
    int64_t last_but_one = self->first_start;
    for (size_t i = 0; i < self->count; i++)
        if (member(self, i) != self->last)
            last_but_one = tra_max(last_but_one, member(self, i)->start);
    tra_int128 alone_ns = 0;
    uint32_t last = 0;
    for (size_t i = 0; i < self->count; i++) {
        const arrival *each = member(self, i);
        int64_t wait = tra_min(self->last->start, each->end) - each->start;
        uint32_t key = tra_groups_int(ranks, each->rank), group = tra_groups_find(ranks, &key);
        if (group == TRA_NONE)
            return false;
        tra_groups_sums(ranks, group)[COLLECTIVES].total++;
        tra_groups_sums(ranks, group)[WAITED].total += wait;
        row->wait_ns += wait;
        alone_ns += tra_gpu_share(NULL, tra_max(last_but_one, each->start), each->start + wait);
        last = each == self->last ? group : last;
    }
    tra_groups_sums(ranks, last)[TIMES_LAST].total += row->skew_ns > 0;
    tra_groups_sums(ranks, last)[CAUSED].total += row->wait_ns;
    tra_groups_sums(ranks, last)[CAUSED_ALONE].total += alone_ns;
    return true;
}

static bool add_instance(instance self)
{
    tra_gpu_waits *waits = &self.findings->waits;
    collective_row row = describe(&self);
    if (!self.is_inside)
        return true;
    waits->incomplete += row.ranks > 1 && row.ranks < row.group_size;
    if (self.count > 1) {
        row.end_skew_ns = self.agrees ? (tra_int128)self.last_end - self.first_end : TRA_NULL_INT;
        bool is_sure = self.agrees && is_plausible(&self, &row);
        waits->matched++;
        waits->doubtful += !is_sure;
        /* A match by name alone is a guess, which only the times can bear out. */
        if (is_sure || (self.agrees && self.last->is_described)) {
            if (!add_waits(&self, &row))
                return false;
            waits->wait_ns += row.wait_ns;
            waits->doubtful_ns += is_sure ? 0 : row.wait_ns;
        }
    }
    return TRA_PUSH(&self.findings->collective_rows, row);
}

static void find_straggler(tra_gpu_findings *findings)
{
    const tra_groups *ranks = &findings->groups[TRA_GPU_BY_RANK].all;
    tra_gpu_waits *waits = &findings->waits;
    waits->ranks = ranks->count;
    for (uint32_t group = 0; group < ranks->count; group++) {
        const tra_sum *sums = tra_groups_sums(ranks, group);
        if (!tra_causes_add(&waits->caused, sums[CAUSED].total))
            continue;
        waits->straggler = tra_groups_int_of(ranks, *tra_groups_tuple(ranks, group));
        waits->times_last = (int64_t)sums[TIMES_LAST].total;
        waits->times_present = (int64_t)sums[COLLECTIVES].total;
        waits->alone_ns = sums[CAUSED_ALONE].total;
    }
}

bool tra_gpu_match_collectives(tra_gpu_findings *findings)
{
    arrival *all = findings->arrivals.items;
    size_t count = findings->arrivals.count;
    for (size_t i = 0; i < count; i++) {
        all[i].start += findings->trace.files.items[all[i].file].shift_ns;
        all[i].end += findings->trace.files.items[all[i].file].shift_ns;
    }
    uint32_t *order = tra_indexes_up_to(count);
    bool is_ok = order && tra_sort_indexes(order, count, before_on_rank, all);
    for (size_t i = 1; is_ok && i < count; i++) {
        arrival *previous = &all[order[i - 1]], *each = &all[order[i]];
        each->index = !compare_series(previous, each) && previous->rank == each->rank
                          ? previous->index + 1
                          : 0;
    }
    is_ok = is_ok && tra_sort_indexes(order, count, before_in_series, all);
    for (size_t first = 0, end = 0, ranks = 0; is_ok && first < count; first = end) {
        while (end < count && !before_in_series(all, order[first], order[end]))
            end++;
        ranks = all[order[first]].index ? ranks : end - first;
        findings->waits.uneven += end - first < ranks;
        is_ok = add_instance((instance){findings, order + first, end - first});
    }
    free(order);
    TRA_VECTOR_FREE(&findings->arrivals);
    find_straggler(findings);
    return is_ok;
}

tra_table *tra_gpu_collectives_table(const tra_table_request *request)
{
    const tra_gpu_findings *findings = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (size_t i = 0; i < findings->collective_rows.count; i++)
        tra_table_put_row(table, &findings->collective_rows.items[i]);
    return table;
}

static void put_sums(tra_table *table, const tra_gpu_findings *findings, const tra_sum *sums)
{
    (void)findings;
    for (size_t i = 0; i <= CAUSED; i++)
        tra_table_put_sum(table, sums[i].total);
}

tra_table *tra_gpu_ranks_table(const tra_table_request *request)
{
    static const tra_column_spec of_ranks[] = {{"rank", TRA_AS_NUMBER},
                                               {"collectives", TRA_AS_COUNT},
                                               {"times_last", TRA_AS_COUNT},
                                               {"waited_ns", TRA_AS_DURATION},
                                               {"caused_ns", TRA_AS_DURATION}};
    return tra_gpu_list_groups(TRA_TABLE_OF(of_ranks), request->analysis, TRA_GPU_BY_RANK,
                               put_sums);
}

void tra_gpu_transfer_arrivals(tra_gpu_transfer *self)
{
    arrival *row;
    TRA_SERIAL_EACH(self->values, &self->findings->arrivals, row)
    {
        TRA_SERIAL(self->values, row->start);
        TRA_SERIAL(self->values, row->end);
        TRA_SERIAL(self->values, row->rank);
        TRA_SERIAL(self->values, row->bytes);
        TRA_SERIAL(self->values, row->group_size);
        TRA_SERIAL(self->values, row->is_described);
        TRA_SERIAL(self->values, row->is_inside);
        tra_gpu_transfer_name(self, &row->name);
        tra_gpu_transfer_name(self, &row->group);
        tra_gpu_transfer_file(self, &row->file);
    }
}
