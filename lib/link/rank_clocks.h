/* Whether the ranks of one run agree on the time, and making them agree.
 *
 * A violation is a message received before it was sent, or a collective left before a member that
 * it needs has entered. Aligning gives each rank a constant shift. It moves no rank further than it
 * must, and the median rank not at all. Where no shifts will do, as when clocks drift, it makes the
 * largest violation as small as can be.
 */
#ifndef TRA_LINK_RANK_CLOCKS_H
#define TRA_LINK_RANK_CLOCKS_H

#include "link/exchanges.h"
#include "read/job.h"

/* Zero it to start. */
typedef struct tra_clock_check {
    int64_t violations;
    tra_int128 largest_ns;
    uint32_t early, late; /* of the largest: the rank whose clock is behind, and the other */
} tra_clock_check;

/* For a visitor of exchanges to call. */
void tra_clock_check_message(tra_clock_check *check, const tra_party *send,
                             const tra_party *receive);
void tra_clock_check_collective(tra_clock_check *check, const tra_collective *collective);

void tra_clock_check_warn(const tra_clock_check *check, const tra_exchanges *exchanges,
                          tra_job *job, const tra_trace *linked);

/* Sets the `shift_ns` of the ranks, and notes what it did. */
TRA_CHECKED tra_error *tra_align_ranks(tra_exchanges *exchanges, tra_job *job,
                                       const tra_trace *linked);

/* Under the option "align", aligns the ranks and moves their events. Then warns of violations. */
TRA_CHECKED tra_error *tra_align_loaded_ranks(tra_exchanges *exchanges, tra_job *job,
                                              tra_trace *loaded);

#endif
