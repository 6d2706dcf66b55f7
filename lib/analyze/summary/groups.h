/* Statistics per group of spans. All are integers, so merging is exact in any order. */
#ifndef TRA_ANALYZE_SUMMARY_GROUPS_H
#define TRA_ANALYZE_SUMMARY_GROUPS_H

#include "analyze/summary/quantiles.h"
#include "analyze/summary/spread.h"
#include "read/scan.h"

/* Sums of lengths stick at UINT64_MAX rather than wrap. */
typedef struct tra_statistics {
    tra_uint128 squares; /* may wrap, but only once `total` has overflowed too */
    uint64_t count, total, self, outer;
    uint64_t work; /* self time off overlay tracks: its part of the whole */
    uint64_t
        covered; /* the length of those off overlay tracks with no kept ancestor in any group */
    int64_t min, max;
    uint32_t open_spans; /* during a walk */
} tra_statistics;

void tra_statistics_merge(tra_statistics *into, const tra_statistics *from);

/* A group's keys as ids in `strings`; in a tree, then its parent group or TRA_NONE. */
typedef uint32_t tra_group_key[TRA_KEY_COUNT + 1];

typedef struct tra_grouping {
    const tra_options *options;
    tra_keys by; /* never holds TRA_BY_STACK, which becomes `is_tree` and a name */
    bool is_tree;
    bool is_plain; /* one key and no tree: a group's index is its string's id, so some are empty */
    tra_pool strings, keys;
    TRA_VECTOR(tra_statistics) statistics; /* a parent comes before its children */
    TRA_VECTOR(tra_quantiles) quantiles;   /* per group, if percentiles are asked for */
    tra_spread spread;
    bool failed;
} tra_grouping;

/* Refuses keys that only a build report has. Release the groups even then. */
TRA_CHECKED tra_error *tra_grouping_init(tra_grouping *groups, const tra_options *options);

uint32_t tra_grouping_add(tra_grouping *groups, const tra_group_key key);

/* The index of the group, added if need be; TRA_NONE when out of memory. */
static inline uint32_t tra_grouping_find(tra_grouping *groups, const tra_group_key key)
{
    return groups->is_plain && key[0] < groups->statistics.count ? key[0]
                                                                 : tra_grouping_add(groups, key);
}

void tra_grouping_key(const tra_grouping *groups, uint32_t group, tra_group_key key);

void tra_grouping_merge(tra_grouping *into, const tra_grouping *from);

TRA_CHECKED tra_error *tra_grouping_status(const tra_grouping *groups);

void tra_grouping_release(tra_grouping *groups);

/* fold.c: adds the spans of a nested part that pass its filter. */
TRA_CHECKED tra_error *tra_grouping_fold(tra_grouping *groups, const tra_visit *visit);

/* rows.c: the summary, sorted and cut as the options say. Free `table` even after a failure. */
TRA_CHECKED tra_error *tra_grouping_to_table(tra_grouping *groups, tra_table **table);

/* tree.c: puts the rows of a call tree in tree order, and keeps the `top` best with their
 * ancestors. On entry "id" is the row's number, and each parent comes before its children. */
void tra_arrange_tree(tra_table *table, const char *sort, bool ascending, int64_t top);

#endif
