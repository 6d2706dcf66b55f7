/* How evenly each group's time is spread over its owners: processes, tracks or ranks. */
#ifndef TRA_ANALYZE_SUMMARY_SPREAD_H
#define TRA_ANALYZE_SUMMARY_SPREAD_H

#include "analyze/group/grouping.h"

typedef struct tra_spread {
    TRA_VECTOR(struct tra_imbalance) imbalances; /* per group */
    size_t next;                                 /* in `order` */
    tra_pool labels;
    tra_indexes label_of; /* per owner */
    uint32_t *order;    /* to be merged: the shares by group and rank, and last those of no group */
    int64_t rank_count; /* across ranks; otherwise 0 */
} tra_spread;

/* The key that tells owners apart. With `names_files`, the full label of one has its file. */
tra_key tra_spread_owner(enum tra_across across, bool names_files);

/* Works out the spread from the grouping's shares. False when out of memory; release it anyway. */
TRA_CHECKED bool tra_spread_init(tra_spread *spread, const tra_grouping *grouping);

/* Puts participants, mean_total_ns, max_total_ns, imbalance and slowest. */
void tra_spread_put(const tra_spread *spread, uint32_t group, tra_table *table);

/* Whether the summary carries what merging a spread needs. Only ranks are the same in every input.
 */
static inline bool tra_spread_is_mergeable(const tra_options *options)
{
    return options->mergeable && options->across == TRA_ACROSS_RANK;
}

/* Puts rank_times, such as "0=12 1=9 none=3". Call it for the groups in order. The first row of a
 * table also lists every rank, spans or none, as a bare number. */
void tra_spread_put_rank_times(tra_spread *spread, const tra_grouping *grouping, uint32_t group,
                               tra_table *table);

/* Adds such text to a group. False if it is not valid. */
TRA_CHECKED bool tra_spread_add_rank_times(tra_grouping *grouping, uint32_t group, tra_text text);

/* Refuses a spread across ranks of spans that all have none. */
TRA_CHECKED tra_error *tra_spread_check_ranks(const tra_grouping *grouping, tra_place place);

void tra_spread_release(tra_spread *spread);

/* How many spans have no owner, as when their process has no rank. */
int64_t tra_spread_count_unowned(const tra_grouping *grouping);

#endif
