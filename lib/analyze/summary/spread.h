/* How evenly each group's time is spread over its owners: processes, tracks or ranks. */
#ifndef TRA_ANALYZE_SUMMARY_SPREAD_H
#define TRA_ANALYZE_SUMMARY_SPREAD_H

#include "analyze/group/grouping.h"

typedef struct tra_spread {
    TRA_VECTOR(struct tra_imbalance) imbalances; /* per group */
    tra_pool labels;
    tra_indexes label_of; /* per owner */
    int64_t rank_count;   /* across ranks; otherwise 0 */
} tra_spread;

/* The key that tells owners apart. With `names_files`, the full label of one has its file. */
tra_key tra_spread_owner(enum tra_across across, bool names_files);

/* Works out the spread from the grouping's shares. False when out of memory; release it anyway. */
TRA_CHECKED bool tra_spread_init(tra_spread *spread, const tra_grouping *grouping);

/* Puts participants, mean_total_ns, max_total_ns, imbalance and slowest. */
void tra_spread_put(const tra_spread *spread, uint32_t group, tra_table *table);

void tra_spread_release(tra_spread *spread);

/* How many spans have no owner, as when their process has no rank. */
int64_t tra_spread_count_unowned(const tra_grouping *grouping);

#endif
