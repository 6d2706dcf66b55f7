/* Reading a run: each thread's profile, and numbers for the calls that send, receive or wait. */
#include "analyze/mpi/run.h"
#include "base/text.h"
#include "model/walk.h"

enum use {
    UNUSED,
    POSTS,
    COMPLETES
};

typedef struct collecting {
    tra_mpi_run *run;
    tra_visit *visit;
    tra_walk walk;
    tra_indexes numbers;         /* per span of the part */
    TRA_VECTOR(uint8_t) uses;    /* the same */
    TRA_VECTOR(uint8_t) roles;   /* per name of the part, plus 1 */
    TRA_VECTOR(uint8_t) workers; /* per track of the part: whether it was forked */
    uint32_t mpi_category;       /* in the part's names, or 0 */
    tra_mpi_thread thread;
} collecting;

typedef struct frame {
    tra_walk_frame walk;
    uint32_t name; /* in the linked trace */
    bool is_in_mpi;
} frame;

/* Fortran's bindings change the case, which is believed only of a span in MPI's category. */
static tra_mpi_role role_of_name(tra_text name, bool has_category)
{
    static const struct {
        const char *name;
        tra_mpi_role role;
        bool is_prefix;
    } known[] = {
        {"Init", TRA_MPI_INIT},
        {"Init_thread", TRA_MPI_INIT},
        {"Finalize", TRA_MPI_FINALIZE},
        {"Test", TRA_MPI_POLLS, true},
        {"Request_get_status", TRA_MPI_POLLS, true},
        {"Wait", TRA_MPI_COMPLETES, true},
        {"Start", TRA_MPI_STARTS, true},
        {"Intercomm", TRA_MPI_CALL, true},
        {"I", TRA_MPI_STARTS, true},
    };
    if (has_category ? !tra_text_starts_with_any_case(name, TRA_TEXT("MPI_"))
                     : !tra_text_starts_with(name, TRA_TEXT("MPI_")))
        return TRA_MPI_NO_CALL;
    name = tra_text_after(name, strlen("MPI_"));
    name = tra_text_take_until(&name, '(');
    for (size_t i = 0; i < TRA_COUNT(known); i++)
        if (tra_text_starts_with_any_case(name, tra_text_of(known[i].name)) &&
            (known[i].is_prefix || name.size == strlen(known[i].name)))
            return known[i].role;
    return TRA_MPI_CALL;
}

static bool learn_role(collecting *self, const tra_span *span, uint32_t linked_name)
{
    tra_mpi_role role = role_of_name(tra_trace_name(self->visit->trace, span->name),
                                     span->category && span->category == self->mpi_category);
    if (!TRA_EXTEND(&self->run->roles, (size_t)linked_name + 1))
        return false;
    self->roles.items[span->name] = (uint8_t)(role + 1);
    if (role)
        self->run->roles.items[linked_name] = (uint8_t)role;
    return true;
}

static inline bool number_span(collecting *self, const tra_span *span, size_t at, tra_mpi_role role)
{
    tra_indexes *calls = &self->run->calls;
    uint32_t index = role ? TRA_MPI_CALL_WITHOUT_WAIT : TRA_MPI_OTHER_SPAN;
    if (role && self->uses.items[at] == COMPLETES && role != TRA_MPI_POLLS &&
        role != TRA_MPI_STARTS) {
        index = (uint32_t)calls->count;
        if (index == TRA_NONE / 2 || !TRA_PUSH(calls, 0))
            return false;
    }
    bool is_kept = tra_filter_span(self->visit->filter, span);
    self->numbers.items[at] = 2 * index + is_kept;
    self->thread.is_kept |= is_kept;
    const tra_window *window = self->visit->filter->window;
    if (!is_kept && (!window || tra_window_meets(window, span->start, span->end)))
        self->run->has_dropped_calls = true;
    return true;
}

static TRA_ALWAYS_INLINE bool enter(void *context, void *new_frame, const void *parent_frame)
{
    collecting *self = context;
    frame *entered = new_frame;
    const tra_span *span = entered->walk.span;
    tra_mpi_thread *thread = &self->thread;
    entered->name = tra_transfer_name(&self->run->linker.transfer, span->name);
    if (TRA_UNLIKELY(!self->roles.items[span->name]) && !learn_role(self, span, entered->name))
        return false;
    tra_mpi_role role = self->roles.items[span->name] - 1;
    entered->is_in_mpi = role || ((const frame *)parent_frame)->is_in_mpi;
    thread->has_mpi |= entered->is_in_mpi;
    thread->extent.end = tra_max(thread->extent.end, span->end);
    if (role == TRA_MPI_INIT)
        thread->init_end = span->end;
    else if (role == TRA_MPI_FINALIZE)
        thread->finalize_start = span->start;
    if (TRA_UNLIKELY(!thread->is_kept))
        thread->is_kept = tra_filter_span(self->visit->filter, span);
    size_t at = (size_t)(span - self->visit->trace->spans.items);
    return !self->uses.items[at] || number_span(self, span, at, role);
}

static TRA_ALWAYS_INLINE void leave(void *context, void *left_frame)
{
    (void)context, (void)left_frame;
}

static TRA_ALWAYS_INLINE void spend(void *context, void *running_frame, tra_self_time time)
{
    collecting *self = context;
    const frame *running = running_frame;
    /* Of a worker, it matters only whether it was busy. Any name will do for that. */
    bool is_worker = self->thread.is_worker;
    tra_profiles_add(&self->run->profiles, time.from, time.to, is_worker ? 1 : running->name,
                     !is_worker && running->is_in_mpi);
}

static bool add_thread(collecting *self, uint32_t index)
{
    tra_mpi_run *run = self->run;
    const tra_trace *part = self->visit->trace;
    const tra_track *track = &part->tracks.items[index];
    int64_t start = part->spans.items[part->order.items[track->first]].start;
    bool is_worker = self->workers.items[index];
    tra_mpi_thread *thread = &self->thread;
    *thread = (tra_mpi_thread){
        .track = tra_linker_track(&run->linker, index),
        .rank = tra_exchanges_find_rank(&run->linker.exchanges, run->linker.transfer.into_file,
                                        tra_track_process(part, track)->rank),
        .first_call = (uint32_t)run->calls.count,
        .extent = {start, start},
        .init_end = TRA_NULL_INT,
        .finalize_start = TRA_NULL_INT,
        .profile =
            tra_profiles_begin(&run->profiles, start, self->visit->filter->window, is_worker),
        .is_worker = is_worker,
        .is_in_team = is_worker};
    const frame root = {0};
    if (thread->track == TRA_NONE || thread->rank == TRA_NONE ||
        !tra_walk_track(&self->walk, part, track, NULL, &root,
                        (tra_walker){sizeof root, enter, leave, spend}, self))
        return false;
    tra_profiles_end(&run->profiles, &thread->profile);
    thread->end_call = (uint32_t)run->calls.count;
    if (run->profiles.packed.failed || !TRA_PUSH(&run->threads, *thread) ||
        !TRA_EXTEND(&run->thread_of_track, (size_t)thread->track + 1))
        return false;
    run->thread_of_track.items[thread->track] = (uint32_t)run->threads.count;
    return true;
}

static void note_use(collecting *self, uint32_t span, enum use use)
{
    if (span != TRA_NONE && self->uses.items[span] < use)
        self->uses.items[span] = (uint8_t)use;
}

static void note_uses(collecting *self, const tra_trace *part)
{
    for (size_t i = 0; i < part->exchanges.count; i++) {
        note_use(self, part->exchanges.items[i].posting, POSTS);
        note_use(self, part->exchanges.items[i].completing, COMPLETES);
    }
    for (size_t i = 0; i < part->edges.count; i++) {
        const tra_edge *edge = &part->edges.items[i];
        if (edge->kind == TRA_EDGE_MESSAGE) {
            note_use(self, edge->from, COMPLETES);
            note_use(self, edge->to, COMPLETES);
        } else if (edge->kind == TRA_EDGE_FORK) {
            self->workers.items[part->spans.items[edge->to].track] = true;
        }
    }
    for (size_t i = 0; i < part->endpoints.count; i++) {
        const tra_endpoint *endpoint = &part->endpoints.items[i];
        if (endpoint->kind == TRA_EDGE_FORK && endpoint->side == TRA_SIDE_TO)
            self->workers.items[endpoint->track] = true;
    }
}

static tra_error *take_part(void *context, tra_visit *visit)
{
    collecting *self = context;
    const tra_trace *part = visit->trace;
    self->visit = visit;
    TRA_TRY(tra_linker_begin_part(&self->run->linker, visit));
    self->uses.count = self->roles.count = self->workers.count = 0;
    if (!TRA_RESERVE(&self->numbers, part->spans.count + 1) ||
        !TRA_EXTEND(&self->uses, part->spans.count + 1) ||
        !TRA_EXTEND(&self->roles, (size_t)tra_pool_count(&part->names) + 1) ||
        !TRA_EXTEND(&self->workers, part->tracks.count + 1))
        return tra_error_memory();
    memset(self->numbers.items, 0xFF, part->spans.count * sizeof *self->numbers.items);
    self->mpi_category = tra_pool_find(&part->names, TRA_TEXT("mpi"));
    note_uses(self, part);
    for (uint32_t i = 0; i < part->tracks.count; i++) {
        const tra_track *track = &part->tracks.items[i];
        if (track->count && track->type == TRA_TRACK_STACK && !track->is_overlay &&
            tra_track_is_on_thread(part, track) && !add_thread(self, i))
            return tra_error_memory();
    }
    return tra_linker_end_part(&self->run->linker, self->numbers.items);
}

static bool pass_over_edge(void *context, const tra_edge *edge)
{
    (void)context, (void)edge;
    return true;
}

/* In a caller's trace, or a timeline written from one, a message's size is an argument. */
static uint32_t wants_of(const tra_job *job)
{
    uint32_t wants = TRA_WANT_SPANS | TRA_WANT_LINKS | TRA_WANT_EXCHANGES;
    for (size_t i = 0; i < job->files.count; i++)
        if (job->files.items[i].file.trace || job->files.items[i].file.container)
            wants |= TRA_WANT_ARGUMENTS;
    return wants;
}

tra_error *tra_mpi_collect(tra_mpi_run *run)
{
    TRA_TRY(tra_job_find_windows(run->job));
    collecting self = {.run = run};
    tra_linker_init(&run->linker, run->job, &run->linked, (tra_edge_sink){pass_over_edge});
    run->linker.matches_exchanges = true;
    tra_scan scan = {
        .needs = {.wants = wants_of(run->job),
                  .kinds = TRA_KIND_BIT(TRA_KIND_REGION) | TRA_KIND_BIT(TRA_KIND_MARKER),
                  .nests = true,
                  .ignores_queues = true,
                  .warns_if_all_dropped = true},
        .on_part = take_part,
        .is_ordered = true,
        .context = &self};
    tra_error *error = TRA_EXTEND(&run->calls, TRA_MPI_FIRST_CALL) ? tra_job_scan(run->job, &scan)
                                                                   : tra_error_memory();
    tra_walk_release(&self.walk);
    free(self.numbers.items);
    free(self.uses.items);
    free(self.roles.items);
    free(self.workers.items);
    return error ? error : tra_linker_finish(&run->linker, NULL);
}
