/* The MPI report as text: a verdict, then the evidence. All of it is about the window, which sets
 * start-up aside. */
#include "analyze/group/causes.h"
#include "analyze/mpi/run.h"
#include "table/prose.h"

#include <inttypes.h>

/* An efficiency from which on there is little to gain. */
#define GOOD 0.95

typedef struct digest {
    tra_report *report;
    tra_mpi_run *run;
    int64_t rows;
    tra_prose prose;
    tra_groups calls; /* the waits by state and name */
    uint32_t worst;   /* of those, the longest in MPI; or TRA_NONE */
    tra_mpi_sum waited;
    tra_int128 mpi_ns;
} digest;

static tra_int128 time_of_call(const digest *self, uint32_t group)
{
    return tra_groups_sums(&self->calls, group)->total;
}

static void sum_up(digest *self)
{
    const tra_mpi_run *run = self->run;
    for (size_t i = 0; i < run->ranks.count; i++) {
        self->waited.whole += run->ranks.items[i].waited.whole;
        self->waited.inside += run->ranks.items[i].waited.inside;
        self->mpi_ns += run->ranks.items[i].mpi_ns;
    }
    for (uint32_t group = 0; group < run->wait_groups.count; group++) {
        const tra_sum *inside = &tra_groups_sums(&run->wait_groups, group)[TRA_MPI_INSIDE];
        tra_sum *sum =
            inside->count
                ? tra_groups_sums_of(&self->calls, tra_groups_tuple(&run->wait_groups, group))
                : NULL;
        if (sum)
            tra_sum_merge(sum, inside);
    }
    self->report->failed |= tra_groups_failed(&self->calls);
    for (uint32_t group = 0; group < self->calls.count; group++)
        if (tra_groups_tuple(&self->calls, group)[0] != TRA_WAIT_AT_THREAD_BARRIER &&
            (self->worst == TRA_NONE ||
             time_of_call(self, group) > time_of_call(self, self->worst)))
            self->worst = group;
}

static void tell_efficiency(digest *self)
{
    const tra_mpi_run *run = self->run;
    double balance = run->load_balance, communication = run->communication_efficiency;
    tra_say_count(&self->prose, "The run on ", run->recorded_ranks, "rank", "ranks");
    tra_say_ratio(&self->prose, " was ", run->parallel_efficiency);
    tra_say_time(&self->prose, " efficient over ", run->window_ns);
    tra_say(&self->prose, run->has_user_window ? " of the chosen window. "
                          : run->has_init && run->has_finalize && !run->cut_ranks
                              ? ", from MPI_Init to MPI_Finalize. "
                          : run->has_init ? " after MPI_Init. "
                                          : ". ");
    if (communication == 0) {
        tra_end_paragraph(&self->prose, "No rank did anything but call MPI.");
        return;
    }
    tra_say_ratio(&self->prose,
                  run->parallel_efficiency >= GOOD ? "Little was lost: load balance is "
                  : balance < communication
                      ? "More was lost to uneven work than to communication: load balance is "
                      : "More was lost to communication than to uneven work: load balance is ",
                  balance);
    tra_say_ratio(&self->prose, " and communication efficiency ", communication);
    tra_end_paragraph(&self->prose, ".");
}

static void tell_cause(digest *self)
{
    const tra_mpi_run *run = self->run;
    uint32_t worst = 0;
    tra_causes caused = {0};
    for (uint32_t i = 0; i < run->ranks.count; i++)
        if (tra_causes_add(&caused, run->ranks.items[i].caused.inside))
            worst = i;
    bool stands_out = tra_cause_stands_out(caused, self->waited.inside, run->recorded_ranks);
    tra_say_format(&self->prose, "%s %" PRId64,
                   stands_out ? " Rank" : " No rank stands out as the cause: the first, rank",
                   tra_mpi_rank_number(run, worst));
    tra_say_time(&self->prose, stands_out ? " caused " : ", caused ", caused.most);
    tra_say_ratio(&self->prose, " of the waiting (",
                  (double)caused.most / (double)self->waited.inside);
    tra_say(&self->prose, ").");
}

static bool lacks_communication(const tra_mpi_run *run)
{
    return run->missing_ranks || run->cut_ranks || run->unmatched_sends ||
           run->unmatched_receives || run->incomplete_collectives || run->mixed_collectives ||
           run->linker.exchanges.unaddressed || run->linker.exchanges.edges || run->outside_calls;
}

static void tell_waits(digest *self)
{
    static const char *const reasons[] = {[TRA_LATE_SENDER] = "for a late sender",
                                          [TRA_LATE_RECEIVER] = "for a late receiver",
                                          [TRA_WAIT_AT_BARRIER] = "for the last rank to arrive",
                                          [TRA_WAIT_AT_NXN] = "for the last rank to arrive",
                                          [TRA_LATE_BROADCAST] = "for a late root",
                                          [TRA_EARLY_REDUCE] = "at the root, for the last rank",
                                          [TRA_EARLY_SCAN] = "for a late lower rank"};
    const tra_mpi_run *run = self->run;
    tra_say_time(&self->prose, "Together the ranks spent ", self->mpi_ns);
    if (self->worst == TRA_NONE) {
        tra_end_paragraph(&self->prose,
                          run->messages || run->collectives
                              ? " in MPI. No waiting for another rank was found."
                              : " in MPI. With no messages or collectives, it is unknown how "
                                "much of that was waiting.");
        return;
    }
    const uint32_t *keys = tra_groups_tuple(&self->calls, self->worst);
    tra_say_time(&self->prose, " in MPI, and waited for each other for ", self->waited.inside);
    tra_say_name(&self->prose,
                 run->has_dropped_calls ? " in the calls that pass the filters. " : ". ",
                 tra_trace_name(&run->linked, keys[1]));
    tra_say_time(&self->prose, " waited longest: ", time_of_call(self, self->worst));
    tra_say_format(&self->prose, " %s.", reasons[keys[0]]);
    tell_cause(self);
    if (2 * self->waited.inside < self->mpi_ns && !lacks_communication(run) &&
        !run->has_dropped_calls)
        tra_say(&self->prose, " Most of the time in MPI went elsewhere, though: to moving data, or "
                              "to calls whose waits are not seen, such as probes.");
    tra_end_paragraph(&self->prose, "");
}

static void tell_threads(digest *self)
{
    const tra_mpi_run *run = self->run;
    tra_int128 workers_ns = 0, idle = 0, teams_ns = 0, waited = 0;
    for (size_t i = 0; i < run->threads.count; i++) {
        const tra_mpi_thread *thread = &run->threads.items[i];
        if (!thread->is_in_team || !thread->is_kept)
            continue;
        tra_int128 time = (tra_int128)thread->busy_ns + thread->idle_ns;
        workers_ns += thread->is_worker ? time : 0;
        teams_ns += time;
        idle += thread->idle_ns;
        waited += thread->waited_ns;
    }
    if (!workers_ns)
        return;
    tra_say_time(&self->prose, "OpenMP's workers were idle, outside parallel regions, for ", idle);
    tra_say_share(&self->prose, " (", idle, workers_ns);
    if (run->has_thread_barriers) {
        tra_say_time(&self->prose, " of their time). Threads waited at barriers for ", waited);
        tra_say_share(&self->prose, " (", waited, teams_ns);
    }
    tra_end_paragraph(&self->prose, " of their time).");
}

/* What makes the figures less than the truth comes before them. */
static void tell_doubts(digest *self)
{
    const tra_mpi_run *run = self->run;
    if (run->clocks.violations) {
        tra_say_time(&self->prose, "The ranks' clocks disagree by ", run->clocks.largest_ns);
        tra_end_paragraph(&self->prose,
                          run->job->options.align
                              ? " or more even when aligned, so a wait may be off by as much."
                              : " or more, so each wait below, and its cause, may be off by as "
                                "much. Try --align.");
    }
    if (lacks_communication(run))
        tra_end_paragraph(&self->prose,
                          "The trace lacks part of the communication, so the ranks may have "
                          "waited longer than is shown. The warnings say what is missing.");
}

static void tell_start_up(digest *self)
{
    const tra_mpi_run *run = self->run;
    int64_t before = run->window.start - run->extent.start,
            after = run->extent.end - run->window.end;
    if (run->has_user_window || (!before && !after))
        return;
    if (before) {
        tra_say_time(&self->prose, "Set aside: ", before);
        tra_say(&self->prose, " of start-up");
    }
    if (after) {
        tra_say_time(&self->prose, before ? " and " : "Set aside: ", after);
        tra_say(&self->prose, " at the end");
    }
    if (self->waited.whole > self->waited.inside)
        tra_say_time(&self->prose, ", in which the ranks waited for ",
                     self->waited.whole - self->waited.inside);
    tra_end_paragraph(&self->prose,
                      ". The tables waits, ranks and critical_path include that time.");
}

static tra_table *calls_table(const tra_table_request *request)
{
    typedef struct row {
        tra_text name;
        const char *state;
        int64_t count;
        tra_int128 wait_ns;
        int64_t max_ns;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, name, TRA_AS_TEXT), TRA_COLUMN(row, state, TRA_AS_TEXT),
        TRA_COLUMN(row, count, TRA_AS_COUNT), TRA_COLUMN(row, wait_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, max_ns, TRA_AS_DURATION)};
    const digest *self = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t group = 0; group < self->calls.count; group++) {
        const uint32_t *keys = tra_groups_tuple(&self->calls, group);
        const tra_sum *sum = tra_groups_sums(&self->calls, group);
        tra_table_put_row(table, &(row){tra_trace_name(&self->run->linked, keys[1]),
                                        tra_wait_state_name(keys[0]), (int64_t)sum->count,
                                        sum->total, sum->max});
    }
    return table;
}

/* Takes over the table. `columns` end with NULL; without them, all are shown. */
static void show(digest *self, const char *heading, tra_table *table, const char *const *columns)
{
    if (!table || table->failed || table->row_count)
        tra_report_add_section(self->report, heading,
                               columns ? tra_table_select(table, columns, self->rows)
                                       : tra_table_share(table));
    tra_table_free(table);
}

static tra_table *build(digest *self, tra_table *(*builder)(const tra_table_request *),
                        const char *order)
{
    tra_table_spec spec = {"", 0, builder, order, TRA_DESCENDING, .variant = TRA_MPI_INSIDE};
    void *analysis = builder == calls_table ? (void *)self : self->run;
    return tra_request_build(
        &(tra_table_request){analysis, &spec, self->run->job->options.sort, self->rows});
}

static void show_tables(digest *self)
{
    show(self, "Calls that waited", build(self, calls_table, "wait_ns"), NULL);
    show(self, "Ranks, by the waiting that they caused",
         build(self, tra_mpi_ranks_table, "caused_ns"), NULL);
    show(self, "Critical path", build(self, tra_mpi_path_table, "path_ns"),
         (const char *[]){"name", "path_ns", "share", NULL});
    show(self, "Threads in teams", build(self, tra_mpi_threads_table, "idle_ns"), NULL);
    show(self, self->run->has_user_window ? "Busiest pairs" : "Busiest pairs, in the whole trace",
         build(self, tra_mpi_pairs_table, self->run->sized_messages ? "bytes" : "messages"), NULL);
}

void tra_mpi_write_digest(tra_report *report, tra_mpi_run *run, int64_t rows)
{
    if (!report)
        return;
    digest self = {report, run, rows, .prose = {report}, .worst = TRA_NONE};
    if (run->recorded_ranks && !run->window_ns) {
        tra_end_paragraph(
            &self.prose,
            "The window holds no time in which the ranks ran, so there is no verdict.");
        tra_prose_release(&self.prose);
        return;
    }
    tra_groups_init(&self.calls, 2, 1);
    sum_up(&self);
    if (run->recorded_ranks) {
        tell_efficiency(&self);
        tell_doubts(&self);
        tell_waits(&self);
    } else {
        tra_end_paragraph(&self.prose, run->has_unranked_calls
                                           ? "The trace has calls of MPI, but no ranks to compare."
                                           : "The trace has no MPI.");
    }
    tell_threads(&self);
    if (run->recorded_ranks)
        tell_start_up(&self);
    show_tables(&self);
    tra_groups_release(&self.calls);
    tra_prose_release(&self.prose);
}
