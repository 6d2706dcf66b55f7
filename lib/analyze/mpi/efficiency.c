/* The ranks and their window; the critical path; and how each thread spent the window. */
#include "analyze/mpi/run.h"
#include "base/map.h"
#include "base/number.h"

#include <inttypes.h>

static int claim_to_be_first(const tra_mpi_thread *thread)
{
    return 2 * (thread->init_end != TRA_NULL_INT) + thread->has_mpi;
}

/* Only the files that have calls of MPI have its ranks. */
static tra_error *choose_first_threads(tra_mpi_run *run)
{
    const tra_mpi_thread *threads = run->threads.items;
    bool *has_mpi = calloc(run->linked.files.count + 1, sizeof *has_mpi);
    if (!has_mpi)
        return tra_error_memory();
    for (size_t i = 0; i < run->threads.count; i++)
        has_mpi[tra_mpi_identity(run, threads[i].rank)->file] |= threads[i].has_mpi;
    for (size_t i = 0; i < run->linker.exchanges.ranks.count; i++)
        run->ranks.items[i].thread = TRA_NONE;
    for (uint32_t i = 0; i < run->threads.count; i++) {
        const tra_rank *identity = tra_mpi_identity(run, threads[i].rank);
        uint32_t *first = &run->ranks.items[threads[i].rank].thread;
        run->workers += threads[i].is_worker;
        if (identity->number == TRA_NULL_INT)
            run->has_unranked_calls |= threads[i].has_mpi;
        else if (has_mpi[identity->file] && !threads[i].is_worker &&
                 (*first == TRA_NONE ||
                  claim_to_be_first(&threads[i]) > claim_to_be_first(&threads[*first])))
            *first = i;
    }
    free(has_mpi);
    return NULL;
}

static tra_error *count_ranks(tra_mpi_run *run)
{
    tra_map files = {0}; /* by the rank's number */
    tra_error *error = NULL;
    for (uint32_t i = 0; !error && i < run->ranks.count; i++) {
        const tra_rank *identity = tra_mpi_identity(run, i);
        if (run->ranks.items[i].thread == TRA_NONE)
            continue;
        uint32_t other = tra_map_get(&files, (uint64_t)identity->number);
        if (other != TRA_NONE)
            error = tra_error_new(
                TRA_ERROR_ARGUMENT, tra_in_file(tra_trace_path(&run->linked, identity->file).data),
                "%s has a rank %" PRId64 " too, so these are two runs; give one at a time",
                tra_trace_path(&run->linked, other).data, identity->number);
        else if (!tra_map_put(&files, (uint64_t)identity->number, identity->file))
            error = tra_error_memory();
        run->recorded_ranks++;
    }
    tra_map_free(&files);
    int64_t declared;
    tra_text text = tra_trace_find_metadata(&run->linked, TRA_METADATA_RANKS);
    if (run->recorded_ranks && text.data && tra_parse_int(text, &declared))
        run->missing_ranks = tra_max(declared, run->recorded_ranks) - run->recorded_ranks;
    return error;
}

static int64_t shift_of(const tra_mpi_run *run, const tra_mpi_thread *thread)
{
    return tra_mpi_identity(run, thread->rank)->shift_ns;
}

static tra_range extent_of(const tra_mpi_run *run, const tra_mpi_thread *thread)
{
    return (tra_range){thread->extent.start + shift_of(run, thread),
                       thread->extent.end + shift_of(run, thread)};
}

/* Without MPI, the threads that are no workers stand in for the ranks. */
static bool sets_window(const tra_mpi_run *run, uint32_t thread)
{
    const tra_mpi_thread *each = &run->threads.items[thread];
    return run->recorded_ranks ? run->ranks.items[each->rank].thread == thread : !each->is_worker;
}

static void find_bounds(tra_mpi_run *run)
{
    int64_t last_start = INT64_MIN, last_init = INT64_MIN, last_finalize = INT64_MIN;
    int64_t first_cut = INT64_MAX, unfinished = 0;
    run->extent = TRA_EMPTY_EXTENT;
    for (uint32_t i = 0; i < run->threads.count; i++) {
        const tra_mpi_thread *thread = &run->threads.items[i];
        if (!sets_window(run, i))
            continue;
        tra_range extent = extent_of(run, thread);
        tra_range_widen(&run->extent, extent.start, extent.end);
        last_start = tra_max(last_start, extent.start);
        if (thread->init_end != TRA_NULL_INT)
            last_init = tra_max(last_init, thread->init_end + shift_of(run, thread));
        if (thread->finalize_start != TRA_NULL_INT) {
            last_finalize = tra_max(last_finalize, thread->finalize_start + shift_of(run, thread));
        } else {
            first_cut = tra_min(first_cut, extent.end);
            unfinished++;
        }
    }
    run->has_init = last_init != INT64_MIN;
    run->has_finalize = last_finalize != INT64_MIN;
    run->window.start = run->has_init         ? last_init
                        : run->recorded_ranks ? last_start
                                              : run->extent.start;
    /* A rank that was cut short would seem to have had no work after that. */
    run->cut_ranks = run->has_finalize ? unfinished : 0;
    run->window.end = run->has_finalize ? tra_min(last_finalize, first_cut) : run->extent.end;
}

tra_error *tra_mpi_find_window(tra_mpi_run *run)
{
    tra_exchanges *exchanges = &run->linker.exchanges;
    tra_place place = tra_in_file(tra_job_name(run->job));
    if (exchanges->ranks.count > TRA_MPI_MOST_RANKS)
        return tra_error_new(TRA_ERROR_LIMIT, place, "the trace has over %d ranks",
                             TRA_MPI_MOST_RANKS);
    if (!TRA_EXTEND(&run->ranks, exchanges->ranks.count))
        return tra_error_memory();
    TRA_TRY(choose_first_threads(run));
    TRA_TRY(count_ranks(run));
    if (run->job->options.align)
        TRA_TRY(tra_align_ranks(exchanges, run->job, &run->linked));
    /* Files of one rank each have no messages between them, but may have origins. */
    for (size_t i = 0; i < exchanges->ranks.count; i++)
        if (!exchanges->ranks.items[i].shift_ns)
            exchanges->ranks.items[i].shift_ns =
                run->linked.files.items[exchanges->ranks.items[i].file].shift_ns;
    find_bounds(run);
    if (!tra_extent_is_known(run->extent))
        return NULL;
    if (!tra_times_are_usable(run->extent.start, run->extent.end))
        return tra_error_new(TRA_ERROR_LIMIT, place,
                             "the run's length does not fit in 64 bits of nanoseconds");
    uint32_t first = 0;
    while (!sets_window(run, first))
        first++;
    run->has_user_window = tra_job_window(run->job, 0) != NULL;
    run->window_ns =
        tra_mpi_inside(run, run->threads.items[first].rank, run->extent.start, run->extent.end);
    return NULL;
}

/* Each step passes a call for good, so that it ends even where wrong clocks make a circle. */
static bool follow_critical_path(tra_mpi_run *run)
{
    tra_mpi_rank *ranks = run->ranks.items, *on = NULL;
    for (size_t i = 0; i < run->ranks.count; i++) {
        if (ranks[i].thread == TRA_NONE)
            continue;
        const tra_mpi_thread *thread = &run->threads.items[ranks[i].thread];
        ranks[i].path_call = thread->end_call;
        if (!on && extent_of(run, thread).end == run->extent.end)
            on = &ranks[i];
    }
    for (int64_t now = run->extent.end; on;) {
        const tra_mpi_thread *thread = &run->threads.items[on->thread];
        const tra_mpi_wait *found = NULL;
        while (!found && on->path_call > thread->first_call) {
            uint32_t wait = run->calls.items[--on->path_call];
            found = wait ? &run->waits.items[wait - 1] : NULL;
            if (found && (found->end > now || ranks[found->cause].thread == TRA_NONE))
                found = NULL;
        }
        int64_t since = found ? found->end : extent_of(run, thread).start;
        if (since < now && !TRA_PUSH(&on->path, (tra_range){since, now}))
            return false;
        now = since;
        on = found ? &ranks[found->cause] : NULL;
    }
    return true;
}

static void add_to_path(tra_mpi_run *run, uint32_t rank, uint32_t name, int64_t start, int64_t end)
{
    int64_t whole = tra_mpi_whole(run, rank, start, end);
    int64_t inside = tra_mpi_inside(run, rank, start, end);
    tra_sum *sums = whole ? tra_groups_sums_of(&run->path, (uint32_t[]){name, 0}) : NULL;
    if (!sums)
        return;
    sums[TRA_MPI_WHOLE].total += whole;
    sums[TRA_MPI_INSIDE].total += inside;
    run->ranks.items[rank].on_path.whole += whole;
    run->ranks.items[rank].on_path.inside += inside;
}

static void measure_rank(tra_mpi_run *run, uint32_t index)
{
    tra_mpi_rank *rank = &run->ranks.items[index];
    const tra_mpi_thread *thread = &run->threads.items[rank->thread];
    tra_profile rest = thread->profile;
    rest.start += shift_of(run, thread);
    size_t left = rank->path.count;
    for (tra_stretch stretch; tra_profile_next(&run->profiles, &rest, &stretch);) {
        if (stretch.is_in_mpi)
            rank->mpi_ns += tra_mpi_inside(run, index, stretch.start, stretch.end);
        for (; left && rank->path.items[left - 1].start < stretch.end; left--) {
            tra_range part = rank->path.items[left - 1];
            if (part.end > stretch.start)
                add_to_path(run, index, stretch.name, tra_max(part.start, stretch.start),
                            tra_min(part.end, stretch.end));
            if (part.end > stretch.end)
                break;
        }
    }
    tra_range extent = extent_of(run, thread);
    rank->useful_ns = tra_mpi_inside(run, index, extent.start, extent.end) - rank->mpi_ns;
}

static int64_t busy_time(const tra_mpi_run *run, const tra_mpi_thread *worker)
{
    tra_profile rest = worker->profile;
    rest.start += shift_of(run, worker);
    int64_t busy = 0;
    for (tra_stretch stretch; tra_profile_next(&run->profiles, &rest, &stretch);)
        if (stretch.name)
            busy += tra_mpi_inside(run, worker->rank, stretch.start, stretch.end);
    return busy;
}

/* A worker is idle while its process runs and it has no work. */
static bool measure_teams(tra_mpi_run *run)
{
    size_t count = run->linked.processes.count;
    tra_range *extents = calloc(count + 1, sizeof *extents);
    if (!extents)
        return false;
    for (size_t i = 0; i < count; i++)
        extents[i] = TRA_EMPTY_EXTENT;
    const tra_track *tracks = run->linked.tracks.items;
    for (size_t i = 0; i < run->threads.count; i++) {
        tra_range extent = extent_of(run, &run->threads.items[i]);
        tra_range_widen(&extents[tracks[run->threads.items[i].track].process], extent.start,
                        extent.end);
    }
    for (size_t i = 0; i < run->threads.count; i++) {
        tra_mpi_thread *thread = &run->threads.items[i];
        tra_range alive =
            thread->is_worker ? extents[tracks[thread->track].process] : extent_of(run, thread);
        int64_t alive_ns = tra_mpi_inside(run, thread->rank, alive.start, alive.end);
        thread->busy_ns = thread->is_worker ? busy_time(run, thread) : alive_ns;
        thread->idle_ns = alive_ns - thread->busy_ns;
    }
    free(extents);
    return true;
}

tra_error *tra_mpi_measure(tra_mpi_run *run)
{
    if (!follow_critical_path(run) || !measure_teams(run))
        return tra_error_memory();
    tra_sum useful = {0};
    for (uint32_t i = 0; i < run->ranks.count; i++) {
        if (run->ranks.items[i].thread == TRA_NONE)
            continue;
        measure_rank(run, i);
        tra_sum_add(&useful, run->ranks.items[i].useful_ns);
    }
    run->load_balance =
        useful.max ? (double)useful.total / (double)useful.count / (double)useful.max : NAN;
    run->communication_efficiency =
        useful.count && run->window_ns ? (double)useful.max / (double)run->window_ns : NAN;
    /* With no useful time the balance is unknown, but the product is not. */
    run->parallel_efficiency =
        run->communication_efficiency == 0 ? 0 : run->load_balance * run->communication_efficiency;
    return tra_groups_failed(&run->path) ? tra_error_memory() : NULL;
}
