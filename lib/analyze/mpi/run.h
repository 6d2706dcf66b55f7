/* What the MPI report knows of a run. docs/mpi-report.md defines the figures.
 *
 * collect.c reads the threads and numbers their calls; efficiency.c settles the window; waits.c
 * goes through the matched messages and collectives; efficiency.c then follows the critical path
 * and measures each thread. Times are aligned, except within a thread, which keeps its own.
 */
#ifndef TRA_ANALYZE_MPI_RUN_H
#define TRA_ANALYZE_MPI_RUN_H

#include "analyze/group/groups.h"
#include "analyze/mpi/profile.h"
#include "link/linker.h"
#include "link/rank_clocks.h"

/* What a span's name says that it is. */
typedef enum tra_mpi_role {
    TRA_MPI_NO_CALL,
    TRA_MPI_CALL,
    TRA_MPI_INIT,
    TRA_MPI_FINALIZE,
    TRA_MPI_STARTS,    /* a send, a receive or a collective that another call completes */
    TRA_MPI_COMPLETES, /* what others started */
    TRA_MPI_POLLS,     /* the same, but without waiting */
} tra_mpi_role;

/* The linker's number for a span is twice its index in `calls`, plus 1 if the filters keep it.
 * Spans that cannot wait share the first two indexes. */
enum {
    TRA_MPI_OTHER_SPAN,
    TRA_MPI_CALL_WITHOUT_WAIT,
    TRA_MPI_FIRST_CALL
};

static inline bool tra_mpi_is_kept(uint32_t number)
{
    return number != TRA_NONE && (number & 1);
}

typedef enum tra_wait_state {
    TRA_LATE_SENDER,
    TRA_LATE_RECEIVER,
    TRA_WAIT_AT_BARRIER,
    TRA_WAIT_AT_NXN,
    TRA_LATE_BROADCAST,
    TRA_EARLY_REDUCE,
    TRA_EARLY_SCAN,
    TRA_WAIT_AT_THREAD_BARRIER,
} tra_wait_state;

const char *tra_wait_state_name(uint32_t state);

typedef struct tra_mpi_wait {
    int64_t start, end;
    uint32_t name;       /* of the call */
    uint32_t cause : 27; /* in the ranks */
    uint32_t state : 4;
    uint32_t is_kept : 1;
} tra_mpi_wait;

#define TRA_MPI_MOST_RANKS ((1 << 27) - 1)

typedef struct tra_mpi_thread {
    uint32_t track; /* in the linked trace */
    uint32_t rank;  /* in the ranks */
    uint32_t first_call, end_call;
    tra_range extent;
    int64_t init_end, finalize_start; /* or TRA_NULL_INT */
    tra_profile profile;
    bool has_mpi, is_kept;
    bool is_worker;  /* some other thread forked it */
    bool is_in_team; /* as a worker or not */
    /* Of those in a team, within the window. */
    int64_t busy_ns, idle_ns;
    tra_int128 waited_ns, caused_ns;
} tra_mpi_thread;

/* Over the whole trace, and within the window. */
typedef struct tra_mpi_sum {
    tra_int128 whole, inside;
} tra_mpi_sum;

/* Beside each of the linker's ranks. */
typedef struct tra_mpi_rank {
    uint32_t thread;            /* its first; TRA_NONE if it is missing, or is no rank of MPI */
    uint32_t path_call;         /* the critical path has passed all its calls from here on */
    TRA_VECTOR(tra_range) path; /* its parts of the critical path, the latest first */
    int64_t useful_ns, mpi_ns;  /* within the window */
    tra_mpi_sum waited, caused, on_path;
} tra_mpi_rank;

enum {
    TRA_MPI_WHOLE, /* the sums of groups of waits, and of the critical path */
    TRA_MPI_INSIDE,
    TRA_MPI_SUM_COUNT
};

enum {
    TRA_MPI_MESSAGES, /* the sums of groups of messages */
    TRA_MPI_BYTES,
};

typedef struct tra_mpi_run {
    tra_job *job;
    tra_trace linked;
    tra_linker linker;
    TRA_VECTOR(uint8_t) roles; /* per name of the linked trace */
    TRA_VECTOR(tra_mpi_thread) threads;
    tra_indexes thread_of_track; /* plus 1 */
    tra_profiles profiles;
    tra_indexes calls; /* those that may wait, by thread and time: the wait plus 1, or 0 */
    TRA_VECTOR(tra_mpi_wait) waits;
    TRA_VECTOR(tra_mpi_rank) ranks;

    int64_t recorded_ranks, missing_ranks, cut_ranks, workers;
    bool has_unranked_calls, has_thread_barriers;
    bool has_dropped_calls; /* by filters other than the window */
    bool has_init, has_finalize, has_user_window;
    tra_range extent, window; /* the second is unused if the user gave one */
    int64_t window_ns;

    int64_t messages, collectives, sized_messages;
    tra_int128 bytes;
    int64_t unmatched_sends, unmatched_receives, incomplete_collectives, mixed_collectives;
    int64_t outside_calls; /* ends of messages and collectives that lie in no call of MPI */
    tra_clock_check clocks;

    /* The keys are indexes and names, rather than the groups' own values. */
    tra_groups pairs;       /* by sender and receiver */
    tra_groups sizes;       /* by the number of binary digits */
    tra_groups wait_groups; /* by state, name, rank and cause */
    tra_groups path;        /* by name */

    double load_balance, communication_efficiency, parallel_efficiency; /* or NAN */
} tra_mpi_run;

static inline const tra_rank *tra_mpi_identity(const tra_mpi_run *run, uint32_t rank)
{
    return &run->linker.exchanges.ranks.items[rank];
}

/* TRA_NULL_INT for TRA_NONE. */
static inline int64_t tra_mpi_rank_number(const tra_mpi_run *run, uint32_t rank)
{
    return rank == TRA_NONE ? TRA_NULL_INT : tra_mpi_identity(run, rank)->number;
}

/* How much of an interval, in a rank's aligned time, lies in the window. */
static inline int64_t tra_mpi_inside(const tra_mpi_run *run, uint32_t rank, int64_t start,
                                     int64_t end)
{
    if (!run->has_user_window) {
        start = tra_max(start, run->window.start);
        end = tra_min(end, run->window.end);
        return start < end ? end - start : 0;
    }
    const tra_rank *identity = tra_mpi_identity(run, rank);
    const tra_window *window =
        tra_job_window(run->job, run->linked.files.items[identity->file].source);
    return tra_length_within(window, start - identity->shift_ns, end - identity->shift_ns);
}

/* The same, but with no window other than the user's. */
static inline int64_t tra_mpi_whole(const tra_mpi_run *run, uint32_t rank, int64_t start,
                                    int64_t end)
{
    return run->has_user_window ? tra_mpi_inside(run, rank, start, end) : end - start;
}

/* The steps, in order. */
TRA_CHECKED tra_error *tra_mpi_collect(tra_mpi_run *run);
TRA_CHECKED tra_error *tra_mpi_find_window(tra_mpi_run *run);
TRA_CHECKED tra_error *tra_mpi_find_waits(tra_mpi_run *run);
TRA_CHECKED tra_error *tra_mpi_measure(tra_mpi_run *run);

/* Whether the filters keep a call at either end. One end may be NULL. */
bool tra_mpi_keeps_message(const tra_mpi_run *run, const tra_party *send, const tra_party *receive);
bool tra_mpi_keeps_collective(const tra_mpi_run *run, const tra_collective *collective);

/* From the start of a member's call to the end of its wait; empty if it had none. */
tra_range tra_mpi_collective_wait(const tra_collective *collective, const tra_party *member);

/* tables.c and digest.c. A request's analysis is the run. */
tra_table *tra_mpi_overview_table(const tra_table_request *request);
tra_table *tra_mpi_pairs_table(const tra_table_request *request);
tra_table *tra_mpi_sizes_table(const tra_table_request *request);
tra_table *tra_mpi_messages_table(const tra_table_request *request);
tra_table *tra_mpi_collectives_table(const tra_table_request *request);
tra_table *tra_mpi_waits_table(const tra_table_request *request);
tra_table *tra_mpi_ranks_table(const tra_table_request *request);
tra_table *tra_mpi_path_table(const tra_table_request *request);
tra_table *tra_mpi_threads_table(const tra_table_request *request);
void tra_mpi_write_digest(tra_report *report, tra_mpi_run *run, int64_t rows);

#endif
