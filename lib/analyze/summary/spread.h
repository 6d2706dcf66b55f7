/* How each group's time is spread over processes or tracks, its owners. A zeroed spread is empty.
 */
#ifndef TRA_ANALYZE_SUMMARY_SPREAD_H
#define TRA_ANALYZE_SUMMARY_SPREAD_H

#include "base/map.h"
#include "model/options.h"
#include "model/trace.h"
#include "table/table.h"

typedef struct tra_share {
    uint32_t group, owner;
    tra_int128 total;
} tra_share;

typedef struct tra_spread {
    tra_pool owners; /* an identity, a short label and a full one */
    tra_map share_indexes;
    TRA_VECTOR(tra_share) shares;
    TRA_VECTOR(struct tra_imbalance) imbalances; /* per group, once settled */
    TRA_VECTOR(tra_text) labels;                 /* per owner, once settled */
    bool names_files;                            /* in full labels, as there are several */
    bool failed;
} tra_spread;

/* The owner of a track of the input's `part`, which belongs to its `file`. */
uint32_t tra_spread_owner(tra_spread *spread, enum tra_across across, const tra_trace *trace,
                          uint32_t track, size_t file, size_t part);

void tra_spread_add(tra_spread *spread, uint32_t group, uint32_t owner, tra_int128 time);

/* `groups` maps the groups of `from` to those of `into`. */
void tra_spread_merge(tra_spread *into, const tra_spread *from, const uint32_t *groups);

void tra_spread_settle(tra_spread *spread, size_t group_count);

/* Puts participants, mean_total_ns, max_total_ns, imbalance and slowest. */
void tra_spread_put(const tra_spread *spread, uint32_t group, tra_table *table);

void tra_spread_release(tra_spread *spread);

#endif
