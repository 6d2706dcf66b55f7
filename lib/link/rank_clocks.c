#include "link/rank_clocks.h"

#include "base/map.h"
#include "base/number.h"
#include "base/sort.h"
#include "link/clocks.h"

#include <inttypes.h>

enum {
    /* Who was last to enter a collective depends on the shifts, so they are found in rounds. A few
     * suffice in practice. */
    MOST_ROUNDS = 24
};

/* How long before `cause` began `effect` was complete. More than 0 cannot be. */
static tra_int128 lead_of(const tra_party *cause, const tra_party *effect)
{
    return (tra_int128)cause->posted_ns - effect->done_ns;
}

/* The member without which this one cannot have finished, if that is of another rank. */
static const tra_party *needed_by(const tra_collective *collective, const tra_party *member)
{
    if (member->awaited == TRA_NONE || member->may_leave)
        return NULL;
    const tra_party *needed = &collective->members[member->awaited];
    return needed->rank == member->rank ? NULL : needed;
}

void tra_clock_check_message(tra_clock_check *check, const tra_party *send,
                             const tra_party *receive)
{
    if (!send || !receive || send->rank == receive->rank || lead_of(send, receive) <= 0)
        return;
    check->violations++;
    if (lead_of(send, receive) > check->largest_ns)
        *check =
            (tra_clock_check){check->violations, lead_of(send, receive), receive->rank, send->rank};
}

void tra_clock_check_collective(tra_clock_check *check, const tra_collective *collective)
{
    for (size_t i = 0; i < collective->count; i++)
        tra_clock_check_message(check, needed_by(collective, &collective->members[i]),
                                &collective->members[i]);
}

static tra_place place_of(const tra_trace *linked, const tra_rank *rank)
{
    return tra_in_file(tra_trace_path(linked, rank->file).data);
}

void tra_clock_check_warn(const tra_clock_check *check, const tra_exchanges *exchanges,
                          tra_job *job, const tra_trace *linked)
{
    if (!check->violations)
        return;
    const tra_rank *early = &exchanges->ranks.items[check->early];
    tra_buffer lead = {0};
    tra_print_duration(&lead, (double)check->largest_ns);
    tra_warn_times(&job->diagnostics, check->violations, TRA_DIAGNOSTIC_CLOCK_VIOLATION,
                   place_of(linked, early),
                   "a message or collective ends before its other side began: rank %" PRId64
                   "'s clock is %s or more behind rank %" PRId64 "'s, so waits and arrows are "
                   "wrong by as much; %s",
                   early->number, tra_buffer_string(&lead),
                   exchanges->ranks.items[check->late].number,
                   job->options.align ? "no constant shift mends that"
                                      : "the option 'align' shifts the ranks to agree");
    job->diagnostics.failed |= lead.failed;
    tra_buffer_free(&lead);
}

/* The shift of `to` must exceed that of `from` by `least`. */
typedef struct bound {
    tra_int128 least;
    uint32_t from, to;
} bound;

typedef struct node {
    tra_int128 shift;
    uint32_t raised_by; /* a bound, or TRA_NONE */
    uint32_t seen_from; /* in the search for a cycle: where that began, plus 1 */
    bool is_queued;
} node;

typedef struct aligning {
    tra_exchanges *exchanges;
    TRA_VECTOR(bound) bounds; /* the tightest of each pair */
    tra_map pairs;
    tra_int128 tolerance; /* the violation that cannot be avoided */
    bool is_broken;       /* the current shifts miss a bound by more than that */
    size_t count;         /* of ranks */
    node *nodes;
    uint32_t *queue, *starts; /* per rank; `starts` has one more */
    tra_indexes by_source;    /* the bounds */
} aligning;

static bool add_bound(void *context, const tra_party *cause, const tra_party *effect)
{
    aligning *self = context;
    if (!cause || !effect || cause->rank == effect->rank)
        return true;
    const tra_rank *ranks = self->exchanges->ranks.items;
    self->is_broken |= lead_of(cause, effect) > self->tolerance;
    bound made = {lead_of(cause, effect) - ranks[cause->rank].shift_ns +
                      ranks[effect->rank].shift_ns,
                  cause->rank, effect->rank};
    uint64_t pair = tra_map_pair(made.from, made.to);
    uint32_t known = tra_map_get(&self->pairs, pair);
    if (known == TRA_NONE)
        return TRA_PUSH(&self->bounds, made) &&
               tra_map_put(&self->pairs, pair, (uint32_t)self->bounds.count - 1);
    if (made.least > self->bounds.items[known].least)
        self->bounds.items[known] = made;
    return true;
}

static bool add_bounds_of_collective(void *context, const tra_collective *collective)
{
    for (size_t i = 0; i < collective->count; i++)
        if (!add_bound(context, needed_by(collective, &collective->members[i]),
                       &collective->members[i]))
            return false;
    return true;
}

/* Ranks that raised each other in a circle would do so for ever. If there are such, the tolerance
 * grows to what that circle needs. */
static bool tolerate_cycle(aligning *self)
{
    node *nodes = self->nodes;
    const bound *bounds = self->bounds.items;
    for (size_t i = 0; i < self->count; i++)
        nodes[i].seen_from = 0;
    for (uint32_t first = 0; first < self->count; first++) {
        uint32_t at = first;
        for (; !nodes[at].seen_from && nodes[at].raised_by != TRA_NONE;
             at = bounds[nodes[at].raised_by].from)
            nodes[at].seen_from = first + 1;
        if (nodes[at].seen_from != first + 1)
            continue;
        tra_int128 sum = 0, length = 0;
        for (uint32_t start = at; !length || at != start; length++) {
            sum += bounds[nodes[at].raised_by].least;
            at = bounds[nodes[at].raised_by].from;
        }
        self->tolerance = (sum + length - 1) / length;
        return true;
    }
    return false;
}

/* Finds the least shifts, none below 0, that meet the bounds. False if the tolerance had to grow.
 */
static bool raise_shifts(aligning *self)
{
    size_t count = self->count, head = 0, queued = count, steps = 0;
    for (uint32_t i = 0; i < count; i++) {
        self->nodes[i] = (node){.raised_by = TRA_NONE, .is_queued = true};
        self->queue[i] = i;
    }
    for (; queued; queued--, head = (head + 1) % count) {
        uint32_t from = self->queue[head];
        self->nodes[from].is_queued = false;
        for (size_t i = self->starts[from]; i < self->starts[from + 1]; i++) {
            const bound *next = &self->bounds.items[self->by_source.items[i]];
            node *to = &self->nodes[next->to];
            tra_int128 least = self->nodes[from].shift + next->least - self->tolerance;
            if (least <= to->shift)
                continue;
            to->shift = least;
            to->raised_by = self->by_source.items[i];
            if (!to->is_queued)
                self->queue[(head + queued++) % count] = next->to;
            to->is_queued = true;
            if (++steps % count == 0 && tolerate_cycle(self))
                return false;
        }
    }
    return true;
}

static inline uint32_t source_of(const void *context, uint32_t index)
{
    return ((const bound *)context)[index].from;
}

static inline bool is_shifted_less(const void *context, uint32_t a, uint32_t b)
{
    const aligning *self = context;
    const tra_rank *ranks = self->exchanges->ranks.items;
    return ranks[a].file != ranks[b].file ? ranks[a].file < ranks[b].file
                                          : self->nodes[a].shift < self->nodes[b].shift;
}

/* Gives the ranks of one file, which are in order of shift, their shifts from the median. Times
 * stay clear of 0, below which viewers drop them. False if they would not fit. */
static bool apply_shifts(aligning *self, const uint32_t *order, size_t count, tra_range extent)
{
    tra_int128 median = self->nodes[order[(count - 1) / 2]].shift;
    if (extent.start >= 0 && median > extent.start)
        median = extent.start;
    tra_int128 most = self->nodes[order[count - 1]].shift - median;
    if (!tra_fits_int(extent.start - median) || !tra_fits_int(extent.end + most) ||
        !tra_fits_int(median + most))
        return false;
    for (size_t i = 0; i < count; i++)
        self->exchanges->ranks.items[order[i]].shift_ns =
            (int64_t)(self->nodes[order[i]].shift - median);
    return true;
}

static tra_error *solve(aligning *self, const tra_trace *linked, bool *fits)
{
    if (!TRA_RESERVE(&self->by_source, self->bounds.count))
        return tra_error_memory();
    tra_sort_into_buckets(self->by_source.items, self->bounds.count, self->starts, self->count,
                          source_of, self->bounds.items);
    while (!raise_shifts(self))
        continue;
    uint32_t *order = self->queue;
    for (uint32_t i = 0; i < self->count; i++)
        order[i] = i;
    if (!tra_sort_indexes(order, self->count, is_shifted_less, self))
        return tra_error_memory();
    const tra_rank *ranks = self->exchanges->ranks.items;
    for (size_t first = 0, end = 0; first < self->count; first = end) {
        uint32_t file = ranks[order[first]].file;
        while (end < self->count && ranks[order[end]].file == file)
            end++;
        if (self->nodes[order[end - 1]].shift)
            *fits &=
                apply_shifts(self, order + first, end - first, linked->files.items[file].extent);
    }
    return NULL;
}

static void note_shifts(const tra_exchanges *exchanges, tra_job *job, const tra_trace *linked)
{
    const tra_rank *ahead = exchanges->ranks.items, *behind = ahead;
    for (size_t i = 0; i < exchanges->ranks.count; i++) {
        const tra_rank *rank = &exchanges->ranks.items[i];
        ahead = rank->shift_ns < ahead->shift_ns ? rank : ahead;
        behind = rank->shift_ns > behind->shift_ns ? rank : behind;
    }
    if (ahead == behind)
        return;
    tra_buffer shift = {0};
    tra_print_duration(&shift, (double)behind->shift_ns - (double)ahead->shift_ns);
    tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_RANKS_SHIFTED, place_of(linked, behind),
             "the ranks' clocks were shifted to agree, by up to %s: rank %" PRId64
             "'s was that far behind rank %" PRId64 "'s",
             tra_buffer_string(&shift), behind->number, ahead->number);
    job->diagnostics.failed |= shift.failed;
    tra_buffer_free(&shift);
}

tra_error *tra_align_ranks(tra_exchanges *exchanges, tra_job *job, const tra_trace *linked)
{
    size_t count = exchanges->ranks.count;
    if (count < 2)
        return NULL;
    aligning self = {.exchanges = exchanges,
                     .count = count,
                     .nodes = calloc(count, sizeof *self.nodes),
                     .queue = calloc(2 * count + 1, sizeof *self.queue)};
    bool has_memory = self.nodes && self.queue, fits = true;
    tra_error *error = has_memory ? NULL : tra_error_memory();
    tra_exchange_visitor visitor = {add_bound, add_bounds_of_collective, &self};
    for (int round = 0; has_memory && !error && fits && round < MOST_ROUNDS; round++) {
        self.starts = self.queue + count;
        self.is_broken = false;
        error = tra_exchanges_match(exchanges, visitor);
        if (error || !self.is_broken)
            break;
        /* The bounds that messages set are all known now. */
        visitor.on_message = NULL;
        error = solve(&self, linked, &fits);
        if (!error)
            error = tra_job_poll(job);
    }
    if (!fits)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_OVERFLOW, tra_in_file(tra_job_name(job)),
                 "the ranks' times would not fit in 64 bits once aligned");
    note_shifts(exchanges, job, linked);
    free(self.nodes);
    free(self.queue);
    free(self.bounds.items);
    free(self.by_source.items);
    tra_map_free(&self.pairs);
    return error;
}

static tra_error *move_events(tra_exchanges *exchanges, tra_trace *trace)
{
    int64_t *shifts = calloc(trace->tracks.count + 1, sizeof *shifts);
    for (size_t i = 0; shifts && i < trace->tracks.count; i++) {
        const tra_process *process = tra_track_process(trace, &trace->tracks.items[i]);
        uint32_t rank = tra_exchanges_find_rank(exchanges, process->file, process->rank);
        trace->failed |= rank == TRA_NONE;
        shifts[i] = rank == TRA_NONE ? 0 : exchanges->ranks.items[rank].shift_ns;
    }
    if (!shifts)
        return tra_error_memory();
    tra_shift_events(trace, shifts);
    free(shifts);
    return tra_trace_status(trace);
}

static bool check_message(void *check, const tra_party *send, const tra_party *receive)
{
    tra_clock_check_message(check, send, receive);
    return true;
}

static bool check_collective(void *check, const tra_collective *collective)
{
    tra_clock_check_collective(check, collective);
    return true;
}

tra_error *tra_align_loaded_ranks(tra_exchanges *exchanges, tra_job *job, tra_trace *loaded)
{
    if (job->options.align && exchanges->ranks.count < 2)
        tra_warn(&job->diagnostics, TRA_DIAGNOSTIC_NO_MPI, tra_in_file(tra_job_name(job)),
                 "the trace has no messages or collectives to align ranks by");
    if (job->options.align) {
        TRA_TRY(tra_align_ranks(exchanges, job, loaded));
        TRA_TRY(move_events(exchanges, loaded));
    }
    tra_clock_check check = {0};
    TRA_TRY(tra_exchanges_match(exchanges,
                                (tra_exchange_visitor){check_message, check_collective, &check}));
    tra_clock_check_warn(&check, exchanges, job, loaded);
    return NULL;
}
