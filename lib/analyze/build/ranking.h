/* Choosing the rows of a short table before any name is copied into it. */
#ifndef TRA_ANALYZE_BUILD_RANKING_H
#define TRA_ANALYZE_BUILD_RANKING_H

#include "base/heap.h"
#include "table/table.h"

/* Set `top`, 0 for all rows, and zero the rest. Offer every row's key; put those rows that are then
 * admitted; and finish. */
typedef struct tra_ranking {
    int64_t top;
    tra_heap best;
    size_t offered;
    bool failed;
} tra_ranking;

void tra_ranking_offer(tra_ranking *ranking, uint64_t key);

/* True also for a tie with the last place, which the table's own order settles. */
bool tra_ranking_admits(const tra_ranking *ranking, uint64_t key);

/* Sorts the table by `column`, descending, cuts it, and frees the ranking. */
tra_table *tra_ranking_finish(tra_ranking *ranking, tra_table *table, const char *column);

#endif
