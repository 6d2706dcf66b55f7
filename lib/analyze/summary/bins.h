/* A time profile: each group's self time in each of some equal stretches of time.
 *
 * The bins' edges depend on the input's extent, which is known only once it has all been read. So
 * each thread logs its stretches of self time, in a few bytes each, and they are put in bins at the
 * end. Where the window fixes the edges in advance, that is done after each part instead.
 */
#ifndef TRA_ANALYZE_SUMMARY_BINS_H
#define TRA_ANALYZE_SUMMARY_BINS_H

#include "analyze/group/grouping.h"
#include "read/scan.h"

/* One thread's share of the profile. */
typedef struct tra_bins {
    const tra_options *options;
    const tra_window *window;     /* of the part at hand, or NULL */
    tra_range extent;             /* of the profile, so far */
    bool seeks_first, seeks_last; /* the window leaves that end to the spans */
    tra_range origins;            /* the extent of the origins of the files' clocks */
    tra_buffer log;
    int64_t logged_until; /* the end of the log's last stretch */
    tra_groups cells;     /* by bin, with parents in the grouping. The one sum is of self time */
} tra_bins;

/* Has the grouping report its self time to the bins, which must then stay in place. The job's
 * windows must be known. */
void tra_bins_init(tra_bins *bins, const tra_job *job, tra_grouping *grouping);

/* Call these before and after the part's tracks are added to the grouping. */
void tra_bins_begin_part(tra_bins *bins, const tra_visit *visit);
TRA_CHECKED tra_error *tra_bins_end_part(tra_bins *bins);

/* After the last part, and before any merging: widens one extent to hold the other. */
void tra_bins_widen(tra_bins *into, const tra_bins *from);

/* `targets` is what tra_grouping_merge() gave for their groupings. */
void tra_bins_merge(tra_bins *into, tra_bins *from, const uint32_t *targets);

/* Free `table` even after a failure. */
TRA_CHECKED tra_error *tra_bins_table(tra_bins *bins, const tra_grouping *grouping,
                                      tra_table **table);

/* Accepts zeroed bins too. */
void tra_bins_release(tra_bins *bins);

#endif
