/* Who waited for whom, from the matched messages and collectives; and how many there were. */
#include "analyze/mpi/run.h"

const char *tra_wait_state_name(uint32_t state)
{
    static const char *const names[] = {"late_sender", "late_receiver",         "wait_at_barrier",
                                        "wait_at_nxn", "late_broadcast",        "early_reduce",
                                        "early_scan",  "wait_at_thread_barrier"};
    return names[state];
}

static bool may_wait(const tra_party *party)
{
    return party->completing != TRA_NONE && party->completing / 2 >= TRA_MPI_FIRST_CALL;
}

static bool is_in_call(uint32_t number)
{
    return number != TRA_NONE && number / 2 != TRA_MPI_OTHER_SPAN;
}

static bool is_kept(const tra_mpi_run *run, const tra_party *party)
{
    return party && (tra_mpi_is_kept(party->posting) || tra_mpi_is_kept(party->completing) ||
                     (party->posting == TRA_NONE && !tra_options_have_filters(&run->job->options)));
}

bool tra_mpi_keeps_message(const tra_mpi_run *run, const tra_party *send, const tra_party *receive)
{
    return is_kept(run, send) || is_kept(run, receive);
}

bool tra_mpi_keeps_collective(const tra_mpi_run *run, const tra_collective *collective)
{
    for (size_t i = 0; i < collective->count; i++)
        if (is_kept(run, &collective->members[i]))
            return true;
    return false;
}

/* A call that completes several requests waits once, for the longest. A late sender comes before a
 * late receiver. */
static bool offer_wait(tra_mpi_run *run, const tra_party *waiter, int64_t end, uint32_t cause,
                       tra_wait_state state)
{
    if (end <= waiter->call.start)
        return true;
    tra_mpi_wait offered = {
        waiter->call.start, end, waiter->name, cause, state, tra_mpi_is_kept(waiter->completing)};
    uint32_t *slot = &run->calls.items[waiter->completing / 2];
    if (!*slot) {
        *slot = (uint32_t)run->waits.count + 1;
        return TRA_PUSH(&run->waits, offered);
    }
    tra_mpi_wait *known = &run->waits.items[*slot - 1];
    bool is_minor = state == TRA_LATE_RECEIVER, was_minor = known->state == TRA_LATE_RECEIVER;
    if (is_minor != was_minor ? was_minor
        : end != known->end
            ? end > known->end
            : tra_mpi_rank_number(run, cause) < tra_mpi_rank_number(run, known->cause))
        *known = offered;
    return true;
}

static bool count_message(tra_mpi_run *run, const tra_party *send)
{
    run->messages++;
    tra_sum *pair = tra_groups_sums_of(&run->pairs, (uint32_t[]){send->rank, send->peer});
    if (!pair)
        return false;
    pair[TRA_MPI_MESSAGES].count++;
    if (send->bytes == TRA_NULL_INT)
        return true;
    run->sized_messages++;
    run->bytes += send->bytes;
    tra_sum_add(&pair[TRA_MPI_BYTES], send->bytes);
    uint32_t digits = send->bytes ? 64 - (uint32_t)__builtin_clzll((uint64_t)send->bytes) : 0;
    tra_sum *size = tra_groups_sums_of(&run->sizes, (uint32_t[]){digits, 0});
    if (size)
        tra_sum_add(size, send->bytes);
    return size != NULL;
}

/* Of an edge we know only the call that completed the receive, which may not have posted it. */
static bool knows_posting(const tra_mpi_run *run, const tra_party *receive)
{
    if (!is_in_call(receive->posting))
        return false;
    tra_mpi_role role = run->roles.items[receive->name];
    return !tra_party_is_from_edge(receive) || (role != TRA_MPI_COMPLETES && role != TRA_MPI_POLLS);
}

static bool take_message(void *context, const tra_party *send, const tra_party *receive)
{
    tra_mpi_run *run = context;
    tra_clock_check_message(&run->clocks, send, receive);
    if (tra_mpi_keeps_message(run, send, receive)) {
        run->unmatched_sends += !receive;
        run->unmatched_receives += !send;
        run->outside_calls +=
            (send && !is_in_call(send->posting)) + (receive && !is_in_call(receive->completing));
        if (send && !count_message(run, send))
            return false;
    }
    if (!send || !receive)
        return true;
    /* An edge from a span that is no call does not tell when in that span the message left. */
    bool knows_send = !tra_party_is_from_edge(send) || is_in_call(send->posting);
    if (may_wait(receive) && knows_send &&
        !offer_wait(run, receive, tra_min(send->posted_ns, receive->call.end), send->rank,
                    TRA_LATE_SENDER))
        return false;
    return !may_wait(send) || receive->posted_ns >= send->call.end ||
           !knows_posting(run, receive) ||
           offer_wait(run, send, receive->posted_ns, receive->rank, TRA_LATE_RECEIVER);
}

tra_range tra_mpi_collective_wait(const tra_collective *collective, const tra_party *member)
{
    bool is_of_threads = member->kind == TRA_EXCHANGE_THREAD_BARRIER;
    int64_t end = member->call.start;
    if (member->awaited != TRA_NONE && (is_of_threads || may_wait(member)))
        end = tra_min(collective->members[member->awaited].posted_ns,
                      tra_min(member->done_ns, member->call.end));
    return (tra_range){member->call.start, tra_max(end, member->call.start)};
}

/* Gives what of the wait is counted. */
static tra_mpi_sum count_wait(tra_mpi_run *run, uint32_t rank, const tra_mpi_wait *wait)
{
    tra_mpi_sum length = {tra_mpi_whole(run, rank, wait->start, wait->end),
                          tra_mpi_inside(run, rank, wait->start, wait->end)};
    if (!wait->is_kept || !length.whole)
        return (tra_mpi_sum){0};
    tra_sum *sums = tra_groups_sums_of(&run->wait_groups,
                                       (uint32_t[]){wait->state, wait->name, rank, wait->cause});
    if (sums) {
        tra_sum_add(&sums[TRA_MPI_WHOLE], (int64_t)length.whole);
        if (length.inside)
            tra_sum_add(&sums[TRA_MPI_INSIDE], (int64_t)length.inside);
    }
    return length;
}

static tra_mpi_thread *thread_of(tra_mpi_run *run, const tra_party *party)
{
    uint32_t found =
        party->track < run->thread_of_track.count ? run->thread_of_track.items[party->track] : 0;
    return found ? &run->threads.items[found - 1] : NULL;
}

static void take_thread_barrier(tra_mpi_run *run, const tra_collective *barrier)
{
    for (size_t i = 0; i < barrier->count; i++) {
        const tra_party *member = &barrier->members[i];
        if (member->awaited == TRA_NONE)
            continue;
        const tra_party *last = &barrier->members[member->awaited];
        tra_mpi_thread *waiter = thread_of(run, member), *cause = thread_of(run, last);
        if (!waiter || !cause)
            continue;
        tra_range wait = tra_mpi_collective_wait(barrier, member);
        tra_mpi_sum length = count_wait(run, member->rank,
                                        &(tra_mpi_wait){wait.start, wait.end, member->name,
                                                        last->rank, TRA_WAIT_AT_THREAD_BARRIER,
                                                        tra_mpi_is_kept(member->completing)});
        waiter->is_in_team = run->has_thread_barriers = true;
        waiter->waited_ns += length.inside;
        cause->caused_ns += length.inside;
    }
}

static tra_wait_state state_in(tra_exchange_kind kind)
{
    return kind == TRA_EXCHANGE_BARRIER      ? TRA_WAIT_AT_BARRIER
           : kind == TRA_EXCHANGE_ALL_TO_ALL ? TRA_WAIT_AT_NXN
           : kind == TRA_EXCHANGE_ONE_TO_ALL ? TRA_LATE_BROADCAST
           : kind == TRA_EXCHANGE_ALL_TO_ONE ? TRA_EARLY_REDUCE
                                             : TRA_EARLY_SCAN;
}

static bool take_collective(void *context, const tra_collective *collective)
{
    tra_mpi_run *run = context;
    const tra_party *members = collective->members;
    bool is_counted = tra_mpi_keeps_collective(run, collective);
    run->incomplete_collectives += is_counted && collective->is_incomplete;
    run->mixed_collectives += is_counted && collective->is_mixed;
    if (members[0].kind == TRA_EXCHANGE_THREAD_BARRIER) {
        take_thread_barrier(run, collective);
        return true;
    }
    run->collectives += is_counted;
    tra_clock_check_collective(&run->clocks, collective);
    for (size_t i = 0; i < collective->count; i++) {
        const tra_party *member = &members[i];
        run->outside_calls += is_counted && !is_in_call(member->completing);
        tra_range wait = tra_mpi_collective_wait(collective, member);
        if (wait.start < wait.end &&
            !offer_wait(run, member, wait.end, members[member->awaited].rank,
                        state_in(member->kind)))
            return false;
    }
    return true;
}

static void add_to(tra_mpi_sum *sum, tra_mpi_sum more)
{
    sum->whole += more.whole;
    sum->inside += more.inside;
}

tra_error *tra_mpi_find_waits(tra_mpi_run *run)
{
    TRA_TRY(tra_exchanges_match(&run->linker.exchanges,
                                (tra_exchange_visitor){take_message, take_collective, run}));
    for (size_t i = 0; i < run->threads.count; i++) {
        const tra_mpi_thread *thread = &run->threads.items[i];
        for (uint32_t call = thread->first_call; call < thread->end_call; call++) {
            if (!run->calls.items[call])
                continue;
            const tra_mpi_wait *wait = &run->waits.items[run->calls.items[call] - 1];
            tra_mpi_sum length = count_wait(run, thread->rank, wait);
            add_to(&run->ranks.items[thread->rank].waited, length);
            add_to(&run->ranks.items[wait->cause].caused, length);
        }
    }
    return tra_groups_failed(&run->wait_groups) ? tra_error_memory() : NULL;
}
