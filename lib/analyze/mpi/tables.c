/* The rows of the MPI report's tables. */
#include "analyze/mpi/run.h"

static double ratio(tra_int128 part, tra_int128 whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static tra_int128 total_or_null(const tra_sum *sum)
{
    return sum->count ? sum->total : TRA_NULL_INT;
}

tra_table *tra_mpi_overview_table(const tra_table_request *request)
{
    typedef struct row {
        int64_t ranks, messages;
        tra_int128 bytes;
        int64_t collectives, unmatched, clock_violations, window_ns;
        double load_balance, communication_efficiency, parallel_efficiency;
        int64_t missing_ranks, incomplete_collectives, window_start_ns, window_end_ns;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, ranks, TRA_AS_COUNT),
        TRA_COLUMN(row, messages, TRA_AS_COUNT),
        TRA_COLUMN(row, bytes, TRA_AS_BYTES),
        TRA_COLUMN(row, collectives, TRA_AS_COUNT),
        TRA_COLUMN(row, unmatched, TRA_AS_COUNT),
        TRA_COLUMN(row, clock_violations, TRA_AS_COUNT),
        TRA_COLUMN(row, window_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, load_balance, TRA_AS_SHARE),
        TRA_COLUMN(row, communication_efficiency, TRA_AS_SHARE),
        TRA_COLUMN(row, parallel_efficiency, TRA_AS_SHARE),
        TRA_COLUMN(row, missing_ranks, TRA_AS_COUNT, .visibility = TRA_HIDDEN),
        TRA_COLUMN(row, incomplete_collectives, TRA_AS_COUNT, .visibility = TRA_HIDDEN),
        TRA_COLUMN(row, window_start_ns, TRA_AS_NUMBER, .visibility = TRA_HIDDEN),
        TRA_COLUMN(row, window_end_ns, TRA_AS_NUMBER, .visibility = TRA_HIDDEN)};
    const tra_mpi_run *run = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    if (!run->recorded_ranks && !run->messages && !run->collectives)
        return table;
    bool has_bounds = !run->has_user_window && run->window_ns && run->recorded_ranks;
    tra_table_put_row(
        table, &(row){.ranks = run->recorded_ranks,
                      .messages = run->messages,
                      .bytes = run->messages && !run->sized_messages ? TRA_NULL_INT : run->bytes,
                      .collectives = run->collectives,
                      .unmatched = run->unmatched_sends + run->unmatched_receives +
                                   run->linker.exchanges.unaddressed,
                      .clock_violations = run->clocks.violations,
                      .window_ns = run->window_ns,
                      .load_balance = run->load_balance,
                      .communication_efficiency = run->communication_efficiency,
                      .parallel_efficiency = run->parallel_efficiency,
                      .missing_ranks = run->missing_ranks,
                      .incomplete_collectives = run->incomplete_collectives,
                      .window_start_ns = has_bounds ? run->window.start : TRA_NULL_INT,
                      .window_end_ns = has_bounds ? run->window.end : TRA_NULL_INT});
    return table;
}

tra_table *tra_mpi_pairs_table(const tra_table_request *request)
{
    typedef struct row {
        int64_t sender, receiver, messages;
        tra_int128 bytes;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, sender, TRA_AS_NUMBER), TRA_COLUMN(row, receiver, TRA_AS_NUMBER),
        TRA_COLUMN(row, messages, TRA_AS_COUNT), TRA_COLUMN(row, bytes, TRA_AS_BYTES)};
    const tra_mpi_run *run = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t group = 0; group < run->pairs.count; group++) {
        const uint32_t *ranks = tra_groups_tuple(&run->pairs, group);
        const tra_sum *sums = tra_groups_sums(&run->pairs, group);
        tra_table_put_row(table, &(row){tra_mpi_rank_number(run, ranks[0]),
                                        tra_mpi_rank_number(run, ranks[1]),
                                        (int64_t)sums[TRA_MPI_MESSAGES].count,
                                        total_or_null(&sums[TRA_MPI_BYTES])});
    }
    TRA_SET_CHART(table, TRA_CHART_MATRIX, {run->sized_messages ? "bytes" : "messages"},
                  {"sender", "receiver"});
    return table;
}

tra_table *tra_mpi_sizes_table(const tra_table_request *request)
{
    typedef struct row {
        int64_t min_bytes, max_bytes, messages;
        tra_int128 bytes;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, min_bytes, TRA_AS_BYTES), TRA_COLUMN(row, max_bytes, TRA_AS_BYTES),
        TRA_COLUMN(row, messages, TRA_AS_COUNT), TRA_COLUMN(row, bytes, TRA_AS_BYTES)};
    const tra_mpi_run *run = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t group = 0; group < run->sizes.count; group++) {
        const tra_sum *sum = tra_groups_sums(&run->sizes, group);
        tra_table_put_row(table, &(row){sum->min, sum->max, (int64_t)sum->count, sum->total});
    }
    return table;
}

typedef struct listing {
    const tra_mpi_run *run;
    tra_table *table;
} listing;

static tra_text communicator_of(const tra_mpi_run *run, const tra_party *party)
{
    return tra_party_is_from_edge(party)
               ? TRA_NO_TEXT
               : tra_trace_name(
                     &run->linked,
                     run->linker.exchanges.communicators.items[party->communicator].name);
}

static tra_table *list(const tra_mpi_run *run, tra_table *table, tra_exchange_visitor visitor)
{
    listing self = {run, table};
    visitor.context = &self;
    tra_error *error = table ? tra_exchanges_match(&run->linker.exchanges, visitor) : NULL;
    if (error)
        table->failed = true;
    tra_error_free(error);
    return table;
}

typedef struct message_row {
    int64_t sender, receiver;
    tra_text communicator;
    int64_t tag, bytes, sent_ns, received_ns;
    tra_int128 duration_ns;
    tra_text received_in;
} message_row;

static bool put_message(void *context, const tra_party *send, const tra_party *receive)
{
    const listing *self = context;
    const tra_mpi_run *run = self->run;
    const tra_party *either = send ? send : receive;
    if (!either || !tra_mpi_keeps_message(run, send, receive))
        return true;
    tra_table_put_row(
        self->table,
        &(message_row){.sender = tra_mpi_rank_number(run, send ? either->rank : either->peer),
                       .receiver = tra_mpi_rank_number(run, send ? either->peer : either->rank),
                       .communicator = communicator_of(run, either),
                       .tag = tra_party_is_from_edge(either) ? TRA_NULL_INT : (int64_t)either->tag,
                       .bytes = either->bytes,
                       .sent_ns = send ? send->posted_ns : TRA_NULL_INT,
                       .received_ns = receive ? receive->done_ns : TRA_NULL_INT,
                       .duration_ns = send && receive
                                          ? (tra_int128)receive->done_ns - send->posted_ns
                                          : TRA_NULL_INT,
                       .received_in = tra_trace_name(&run->linked, receive ? receive->name : 0)});
    return true;
}

tra_table *tra_mpi_messages_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        TRA_COLUMN(message_row, sender, TRA_AS_NUMBER),
        TRA_COLUMN(message_row, receiver, TRA_AS_NUMBER),
        TRA_COLUMN(message_row, communicator, TRA_AS_TEXT, .visibility = TRA_SPARE),
        TRA_COLUMN(message_row, tag, TRA_AS_NUMBER),
        TRA_COLUMN(message_row, bytes, TRA_AS_BYTES),
        TRA_COLUMN(message_row, sent_ns, TRA_AS_NUMBER),
        TRA_COLUMN(message_row, received_ns, TRA_AS_NUMBER, .visibility = TRA_SPARE),
        TRA_COLUMN(message_row, duration_ns, TRA_AS_DURATION),
        TRA_COLUMN(message_row, received_in, TRA_AS_TEXT)};
    return list(request->analysis, TRA_TABLE_OF(columns), (tra_exchange_visitor){put_message});
}

typedef struct collective_row {
    tra_text name, communicator;
    int64_t index, ranks, root;
    tra_int128 bytes;
    int64_t start_ns, straggler;
    tra_int128 skew_ns, wait_ns;
} collective_row;

static bool put_collective(void *context, const tra_collective *collective)
{
    const listing *self = context;
    const tra_mpi_run *run = self->run;
    const tra_party *first = collective->members, *last = first;
    if (first->kind == TRA_EXCHANGE_THREAD_BARRIER || !tra_mpi_keeps_collective(run, collective))
        return true;
    collective_row row = {.name = tra_trace_name(&run->linked, first->name),
                          .communicator = communicator_of(run, first),
                          .index = collective->index,
                          .ranks = (int64_t)collective->count,
                          .root = TRA_NULL_INT};
    for (size_t i = 0; i < collective->count; i++) {
        const tra_party *member = &collective->members[i];
        first = member->posted_ns < first->posted_ns ? member : first;
        last = member->posted_ns > last->posted_ns ? member : last;
        if (member->peer != TRA_NONE)
            row.root = tra_mpi_rank_number(run, member->peer);
        if (member->bytes != TRA_NULL_INT)
            row.bytes += member->bytes;
        tra_range wait = tra_mpi_collective_wait(collective, member);
        if (tra_mpi_is_kept(member->completing))
            row.wait_ns += tra_mpi_whole(run, member->rank, wait.start, wait.end);
    }
    row.start_ns = first->posted_ns;
    row.straggler = collective->is_mixed ? TRA_NULL_INT : tra_mpi_rank_number(run, last->rank);
    row.skew_ns =
        collective->is_mixed ? TRA_NULL_INT : (tra_int128)last->posted_ns - first->posted_ns;
    row.wait_ns = collective->is_mixed ? TRA_NULL_INT : row.wait_ns;
    tra_table_put_row(self->table, &row);
    return true;
}

tra_table *tra_mpi_collectives_table(const tra_table_request *request)
{
    static const tra_column_spec columns[] = {
        TRA_COLUMN(collective_row, name, TRA_AS_TEXT),
        TRA_COLUMN(collective_row, communicator, TRA_AS_TEXT),
        TRA_COLUMN(collective_row, index, TRA_AS_NUMBER),
        TRA_COLUMN(collective_row, ranks, TRA_AS_COUNT),
        TRA_COLUMN(collective_row, root, TRA_AS_NUMBER),
        TRA_COLUMN(collective_row, bytes, TRA_AS_BYTES),
        TRA_COLUMN(collective_row, start_ns, TRA_AS_NUMBER, .visibility = TRA_SPARE),
        TRA_COLUMN(collective_row, straggler, TRA_AS_NUMBER),
        TRA_COLUMN(collective_row, skew_ns, TRA_AS_DURATION),
        TRA_COLUMN(collective_row, wait_ns, TRA_AS_DURATION)};
    return list(request->analysis, TRA_TABLE_OF(columns),
                (tra_exchange_visitor){NULL, put_collective});
}

tra_table *tra_mpi_waits_table(const tra_table_request *request)
{
    typedef struct row {
        const char *state;
        tra_text name;
        int64_t rank, cause_rank, count;
        tra_int128 wait_ns;
        int64_t max_ns;
        tra_int128 in_window_ns;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, state, TRA_AS_TEXT),
        TRA_COLUMN(row, name, TRA_AS_TEXT),
        TRA_COLUMN(row, rank, TRA_AS_NUMBER),
        TRA_COLUMN(row, cause_rank, TRA_AS_NUMBER),
        TRA_COLUMN(row, count, TRA_AS_COUNT),
        TRA_COLUMN(row, wait_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, max_ns, TRA_AS_DURATION, .visibility = TRA_SPARE),
        TRA_COLUMN(row, in_window_ns, TRA_AS_DURATION, .visibility = TRA_SPARE)};
    const tra_mpi_run *run = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t group = 0; group < run->wait_groups.count; group++) {
        const uint32_t *keys = tra_groups_tuple(&run->wait_groups, group);
        const tra_sum *sums = tra_groups_sums(&run->wait_groups, group);
        tra_table_put_row(table, &(row){.state = tra_wait_state_name(keys[0]),
                                        .name = tra_trace_name(&run->linked, keys[1]),
                                        .rank = tra_mpi_rank_number(run, keys[2]),
                                        .cause_rank = tra_mpi_rank_number(run, keys[3]),
                                        .count = (int64_t)sums[TRA_MPI_WHOLE].count,
                                        .wait_ns = sums[TRA_MPI_WHOLE].total,
                                        .max_ns = sums[TRA_MPI_WHOLE].max,
                                        .in_window_ns = sums[TRA_MPI_INSIDE].total});
    }
    return table;
}

/* The variant is TRA_MPI_INSIDE for the digest's, which sets start-up aside. */
static tra_int128 chosen_part(const tra_table_request *request, tra_mpi_sum sum)
{
    return request->spec->variant == TRA_MPI_INSIDE ? sum.inside : sum.whole;
}

tra_table *tra_mpi_ranks_table(const tra_table_request *request)
{
    typedef struct row {
        int64_t rank;
        tra_text host;
        int64_t useful_ns, mpi_ns;
        tra_int128 waited_ns, caused_ns, path_ns;
        int64_t shift_ns;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, rank, TRA_AS_NUMBER),
        TRA_COLUMN(row, host, TRA_AS_TEXT, .visibility = TRA_SPARE),
        TRA_COLUMN(row, useful_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, mpi_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, waited_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, caused_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, path_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, shift_ns, TRA_AS_DURATION)};
    const tra_mpi_run *run = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    for (uint32_t i = 0; i < run->ranks.count; i++) {
        const tra_mpi_rank *rank = &run->ranks.items[i];
        if (rank->thread == TRA_NONE)
            continue;
        const tra_mpi_thread *thread = &run->threads.items[rank->thread];
        const tra_track *track = &run->linked.tracks.items[thread->track];
        tra_table_put_row(
            table, &(row){.rank = tra_mpi_rank_number(run, i),
                          .host = tra_trace_name(&run->linked,
                                                 tra_track_process(&run->linked, track)->host),
                          .useful_ns = rank->useful_ns,
                          .mpi_ns = rank->mpi_ns,
                          .waited_ns = thread->is_kept || rank->waited.whole
                                           ? chosen_part(request, rank->waited)
                                           : TRA_NULL_INT,
                          .caused_ns = chosen_part(request, rank->caused),
                          .path_ns = chosen_part(request, rank->on_path),
                          .shift_ns = run->job->options.align ? tra_mpi_identity(run, i)->shift_ns
                                                              : TRA_NULL_INT});
    }
    return table;
}

tra_table *tra_mpi_path_table(const tra_table_request *request)
{
    typedef struct row {
        tra_text name;
        tra_int128 path_ns;
        double share;
        tra_int128 in_window_ns;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, name, TRA_AS_TEXT), TRA_COLUMN(row, path_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, share, TRA_AS_SHARE),
        TRA_COLUMN(row, in_window_ns, TRA_AS_DURATION, .visibility = TRA_SPARE)};
    const tra_mpi_run *run = request->analysis;
    tra_table *table = TRA_TABLE_OF(columns);
    tra_int128 length = 0;
    for (size_t i = 0; i < run->ranks.count; i++)
        length += chosen_part(request, run->ranks.items[i].on_path);
    for (uint32_t group = 0; group < run->path.count; group++) {
        const tra_sum *sums = tra_groups_sums(&run->path, group);
        uint32_t name = tra_groups_tuple(&run->path, group)[0];
        tra_int128 time = sums[request->spec->variant].total;
        if (time)
            tra_table_put_row(
                table, &(row){name ? tra_trace_name(&run->linked, name) : TRA_TEXT("(no region)"),
                              time, ratio(time, length), sums[TRA_MPI_INSIDE].total});
    }
    return table;
}

tra_table *tra_mpi_threads_table(const tra_table_request *request)
{
    typedef struct row {
        int64_t rank;
        tra_text process, thread;
        int64_t busy_ns, idle_ns;
        tra_int128 barrier_wait_ns, caused_ns;
    } row;
    static const tra_column_spec columns[] = {
        TRA_COLUMN(row, rank, TRA_AS_NUMBER),
        TRA_COLUMN(row, process, TRA_AS_TEXT, .visibility = TRA_SPARE),
        TRA_COLUMN(row, thread, TRA_AS_TEXT),
        TRA_COLUMN(row, busy_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, idle_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, barrier_wait_ns, TRA_AS_DURATION),
        TRA_COLUMN(row, caused_ns, TRA_AS_DURATION)};
    const tra_mpi_run *run = request->analysis;
    const tra_trace *linked = &run->linked;
    tra_table *table = TRA_TABLE_OF(columns);
    for (size_t i = 0; i < run->threads.count; i++) {
        const tra_mpi_thread *thread = &run->threads.items[i];
        const tra_track *track = &linked->tracks.items[thread->track];
        if (thread->is_in_team && thread->is_kept)
            tra_table_put_row(
                table,
                &(row){.rank = tra_mpi_rank_number(run, thread->rank),
                       .process = tra_trace_name(linked, tra_track_process(linked, track)->name),
                       .thread = tra_trace_name(linked, track->name),
                       .busy_ns = thread->busy_ns,
                       .idle_ns = thread->idle_ns,
                       .barrier_wait_ns =
                           run->has_thread_barriers ? thread->waited_ns : TRA_NULL_INT,
                       .caused_ns = run->has_thread_barriers ? thread->caused_ns : TRA_NULL_INT});
    }
    return table;
}
