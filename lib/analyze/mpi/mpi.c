/* The MPI report: runs the steps, builds the tables, and says what the trace cannot tell. */
#include "analyze/mpi/run.h"
#include "analyze/reports.h"

#include <traceanalysis/analysis.h>

#include <inttypes.h>

enum {
    NEEDS_EXCHANGES = 1 /* to list them one by one */
};

static const tra_table_spec tables[] = {
    {"overview", 0, tra_mpi_overview_table, .traits = TRA_TABLE_SORTS_ALONE},
    {"pairs", 0, tra_mpi_pairs_table, "bytes", TRA_DESCENDING, .caption = "Messages between ranks"},
    {"sizes", 0, tra_mpi_sizes_table, "min_bytes", TRA_ASCENDING, TRA_TABLE_SORTS_ALONE,
     .chart = {TRA_CHART_BARS, {"messages"}}},
    {"messages", NEEDS_EXCHANGES, tra_mpi_messages_table, "sent_ns", TRA_ASCENDING,
     TRA_TABLE_NOT_IN_DIGEST},
    {"collectives", NEEDS_EXCHANGES, tra_mpi_collectives_table, "wait_ns", TRA_DESCENDING,
     TRA_TABLE_NOT_IN_DIGEST},
    {"waits", 0, tra_mpi_waits_table, "wait_ns", TRA_DESCENDING, TRA_TABLE_NOT_IN_DIGEST},
    {"ranks", 0, tra_mpi_ranks_table, "caused_ns", TRA_DESCENDING,
     .chart = {TRA_CHART_COLUMNS, {"useful_ns", "mpi_ns"}, {"rank"}},
     .caption = "Time of each rank"},
    {"critical_path", 0, tra_mpi_path_table, "path_ns", TRA_DESCENDING},
    {"threads", 0, tra_mpi_threads_table, "idle_ns", TRA_DESCENDING},
};

const tra_report_spec tra_mpi_report = {tables, TRA_COUNT(tables), .digest_rows = 10,
                                        .title = "MPI report"};

static void warn_of_ranks(const tra_mpi_run *run, tra_diagnostics *list, tra_place place)
{
    if (run->has_unranked_calls)
        tra_warn(list, TRA_DIAGNOSTIC_NO_RANK, place,
                 "some threads call MPI, but the trace does not say which ranks they are, so they "
                 "are left out");
    else if (!run->recorded_ranks && !run->messages && !run->collectives && !run->workers)
        tra_warn(list, TRA_DIAGNOSTIC_NO_MPI, place,
                 "the trace has no calls of MPI and no teams of OpenMP threads");
    if (run->missing_ranks)
        tra_warn(list, TRA_DIAGNOSTIC_MISSING_RANK, place,
                 "%" PRId64 " of %" PRId64 " ranks have no events; the efficiencies are those of "
                 "the others, and waits for the missing ranks are not seen",
                 run->missing_ranks, run->missing_ranks + run->recorded_ranks);
    if (run->cut_ranks)
        tra_warn(list, TRA_DIAGNOSTIC_MISSING_RANK, place,
                 "%" PRId64 " of %" PRId64 " ranks end before MPI_Finalize; %s", run->cut_ranks,
                 run->recorded_ranks,
                 run->has_user_window ? "a window past their ends makes them seem idle"
                                      : "the window ends with the first of them");
}

static void warn_of_exchanges(const tra_mpi_run *run, tra_diagnostics *list, tra_place place)
{
    const tra_exchanges *exchanges = &run->linker.exchanges;
    if (run->unmatched_sends || run->unmatched_receives)
        tra_warn(list, TRA_DIAGNOSTIC_UNMATCHED_MESSAGE, place,
                 "%" PRId64 " of %" PRId64 " sends have no receive, and %" PRId64
                 " receives have no send, so the waits for those are not seen%s",
                 run->unmatched_sends, run->messages, run->unmatched_receives,
                 exchanges->open_receives
                     ? "; some receives were posted, but their completion is not recorded"
                     : "");
    tra_warn_times(list, exchanges->unaddressed, TRA_DIAGNOSTIC_UNMATCHED_MESSAGE, place,
                   "a send, receive or collective is left out: its rank or its peer's is unknown");
    tra_warn_times(list, run->incomplete_collectives, TRA_DIAGNOSTIC_INCOMPLETE_COLLECTIVE, place,
                   "a collective or barrier lacks some of its members, so the waits at it may be "
                   "longer than shown, and have another cause");
    tra_warn_times(list, run->mixed_collectives, TRA_DIAGNOSTIC_INCOMPLETE_COLLECTIVE, place,
                   "the members of a collective disagree on its operation or root, as when records "
                   "are lost, so it has no waits");
    tra_warn_times(list, run->outside_calls, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                   "a send, receive or collective lies in no span named MPI_*, so it has no wait");
    if (exchanges->edges)
        tra_warn(
            list, TRA_DIAGNOSTIC_UNAVAILABLE, place,
            "the trace has messages only as arrows between calls, so the waits at collectives, "
            "and for the receivers of non-blocking messages, are not seen%s",
            run->sized_messages < run->messages ? "; nor are sizes, without an argument 'bytes'"
                                                : "");
    else if (run->recorded_ranks && !exchanges->communicators.count)
        tra_warn(list, TRA_DIAGNOSTIC_UNAVAILABLE, place,
                 "the trace has calls of MPI but no messages or collectives, so it cannot tell who "
                 "waited for whom");
}

static tra_error *build_report(tra_mpi_run *run, tra_report *report)
{
    tra_job *job = run->job;
    tra_plan plan;
    TRA_TRY(tra_plan_init(&plan, &tra_mpi_report, &job->options));
    TRA_TRY(tra_mpi_collect(run));
    TRA_TRY(tra_mpi_find_window(run));
    TRA_TRY(tra_mpi_find_waits(run));
    if (!(plan.needs & NEEDS_EXCHANGES))
        tra_exchanges_drop(&run->linker.exchanges);
    TRA_TRY(tra_job_poll(job));
    TRA_TRY(tra_mpi_measure(run));
    TRA_TRY(tra_job_build_tables(job, &plan, run, report));
    tra_place place = tra_in_file(tra_job_name(job));
    warn_of_ranks(run, &job->diagnostics, place);
    warn_of_exchanges(run, &job->diagnostics, place);
    tra_clock_check_warn(&run->clocks, &run->linker.exchanges, job, &run->linked);
    if (!plan.chosen)
        tra_mpi_write_digest(report, run, plan.digest_rows);
    return NULL;
}

static void release(tra_mpi_run *run)
{
    tra_linker_release(&run->linker);
    tra_trace_release(&run->linked);
    tra_profiles_release(&run->profiles);
    for (size_t i = 0; i < run->ranks.count; i++)
        free(run->ranks.items[i].path.items);
    free(run->ranks.items);
    free(run->roles.items);
    free(run->threads.items);
    free(run->thread_of_track.items);
    free(run->calls.items);
    free(run->waits.items);
    tra_groups_release(&run->pairs);
    tra_groups_release(&run->sizes);
    tra_groups_release(&run->wait_groups);
    tra_groups_release(&run->path);
}

tra_error *tra_input_analyze_mpi(tra_input *input, const tra_options *options, tra_report **report)
{
    TRA_REQUIRE_OUTPUT(report);
    tra_job job;
    tra_mpi_run run = {.job = &job};
    tra_groups_init(&run.pairs, 2, 2);
    tra_groups_init(&run.sizes, 1, 1);
    tra_groups_init(&run.wait_groups, 4, TRA_MPI_SUM_COUNT);
    tra_groups_init(&run.path, 1, TRA_MPI_SUM_COUNT);
    tra_error *error = tra_job_begin(&job, input, options);
    tra_report *made = tra_report_new();
    if (!error)
        error = build_report(&run, made);
    release(&run);
    return tra_job_end_report(&job, error, made, report);
}
