/* Spans gathered into groups by their keys, with their total, self and outer time.
 *
 * Each thread fills a grouping of its own from the same plan. Everything in one is exact, so they
 * merge to the same result in any order.
 */
#ifndef TRA_ANALYZE_GROUP_GROUPING_H
#define TRA_ANALYZE_GROUP_GROUPING_H

#include "analyze/group/exact_sum.h"
#include "analyze/group/keys.h"
#include "analyze/group/quantiles.h"
#include "base/diagnostics.h"
#include "link/hanging.h"
#include "model/filter.h"
#include "model/walk.h"

/* What to gather. Only the keys are needed; the rest may be zero. */
typedef struct tra_grouping_plan {
    tra_keys keys;
    const tra_options *options; /* for the keys */
    /* In a tree: the kinds of edge along which stacks continue. See link/hanging.h. */
    uint32_t hanging_kinds;
    bool has_quantiles;
    const tra_pool *summed; /* the names of the arguments to add up */
    /* A key of the track. If it has a `value`, each group's `measure` is also split by it. */
    tra_key owner;
    enum tra_measure measure;
    /* Spans at this depth or more are not counted, and their time stays with their ancestor. */
    uint32_t depth_limit;
    /* Only `self_times` is filled, in an eighth of the memory. Such groupings do not merge. */
    bool is_self_only;
} tra_grouping_plan;

/* What a group has beside the sum of its spans' lengths. */
typedef struct tra_group_times {
    tra_uint128 self, outer;
    tra_uint128 squares; /* of the lengths; wraps only once their total is past 64 bits */
    tra_uint128 overlay; /* the part of `self` that is on overlay tracks, and so not of the whole */
    uint64_t covered;    /* the length of those off overlay tracks that have no kept ancestor */
    uint32_t kinds;      /* a bit for each among its spans */
    uint32_t open_spans; /* during a walk */
} tra_group_times;

typedef struct tra_grouping {
    const tra_grouping_plan *plan;
    /* The one sum is of the lengths. In a tree, a parent comes before its children, and has no
     * lengths if the filters dropped all of its spans. */
    tra_groups groups;
    TRA_VECTOR(tra_group_times) times;   /* per group */
    TRA_VECTOR(tra_uint128) self_times;  /* per group, in place of the lengths and `times` */
    size_t room;                         /* for how many groups these vectors have */
    TRA_VECTOR(tra_quantiles) quantiles; /* per group, if the plan has them */
    TRA_VECTOR(tra_exact_sum) arguments; /* per group: see tra_grouping_summed() */
    size_t argument_count;
    tra_pool self_names;
    tra_groups shares; /* by owner, with parents in `groups`. The one sum is of the measure */
    TRA_VECTOR(int64_t) unfit_values; /* per summed argument: how many were no numbers */
    /* Those of the kept spans. They are noted only until they include all that the plan names. */
    tra_pool argument_names;
    bool notes_arguments;
    int64_t too_deep; /* spans */
    bool failed;

    /* Optional, and the caller's to set. It is told each stretch of a kept span's self time. */
    void (*on_self_time)(void *context, uint32_t group, tra_self_time time);
    void *context;

    /* About the trace at hand. */
    tra_key_query query;
    tra_indexes memos[TRA_MOST_KEYS]; /* per key, by its basis: what it came to, plus 1 */
    uint32_t *operators;
    tra_caller *callers;
    uint32_t *caller_groups; /* per span: its group plus 1, once something hangs beneath it */
    tra_indexes path;
    tra_walk walk;
    tra_buffer scratch;
} tra_grouping;

/* The plan must outlast the grouping. */
void tra_grouping_init(tra_grouping *grouping, const tra_grouping_plan *plan);

/* The tra_want bits that the plan needs. With TRA_WANT_LINKS, it takes only loaded traces. */
uint32_t tra_grouping_wants(const tra_grouping_plan *plan);

/* The name of one of the arguments that the plan sums or has as keys; NULL past the last. */
const char *tra_grouping_argument(const tra_grouping_plan *plan, size_t index);

/* The name of what a group's sum of this index adds up. First come the arguments that the plan
 * sums, and then the self part of each: see TRA_SELF_PREFIX. */
tra_text tra_grouping_summed(const tra_grouping *grouping, size_t index);

/* Chooses the spans that count: those that pass `filter`, or else `marks` or `keeps`; with none,
 * all. The others still take their self time from those around them. */
typedef struct tra_span_choice {
    tra_filter *filter;
    bool (*keeps)(const void *context, const tra_span *span);
    const void *context;
    const uint8_t *marks; /* per span of the trace */
} tra_span_choice;

/* Call it before adding a trace's tracks. `file` and `part` are for the keys. */
void tra_grouping_set_trace(tra_grouping *grouping, const tra_trace *trace, size_t file,
                            size_t part);

/* Adds a track whose spans are in nesting order. `window` may be NULL. */
void tra_grouping_add_track(tra_grouping *grouping, const tra_track *track,
                            const tra_window *window, tra_span_choice choice);

/* Records that the track's owner exists, spans or none, as a share that has no parent. */
void tra_grouping_add_owner(tra_grouping *grouping, const tra_track *track);

/* Makes room for what the groups so far have beside their lengths. */
TRA_CHECKED bool tra_grouping_extend(tra_grouping *grouping);

/* The number of the tuple's group, which is added if need be; TRA_NONE when out of memory. */
static TRA_ALWAYS_INLINE uint32_t tra_grouping_find(tra_grouping *grouping, const uint32_t *tuple)
{
    uint32_t group = tra_groups_find(&grouping->groups, tuple);
    return TRA_LIKELY(group < grouping->room) || tra_grouping_extend(grouping) ? group : TRA_NONE;
}

static inline tra_sum *tra_grouping_lengths(const tra_grouping *grouping, uint32_t group)
{
    return &grouping->groups.sums.items[group];
}

static inline tra_exact_sum *tra_grouping_arguments(const tra_grouping *grouping, uint32_t group)
{
    return &grouping->arguments.items[group * grouping->argument_count];
}

void tra_group_times_merge(tra_group_times *into, const tra_group_times *from);

/* As tra_groups_merge(). */
TRA_CHECKED uint32_t *tra_grouping_merge(tra_grouping *into, const tra_grouping *from);

TRA_CHECKED tra_error *tra_grouping_status(const tra_grouping *grouping);

/* Warns of arguments that no span has or that are no numbers, and of groups that mix work with
 * overlays. */
void tra_grouping_warn(const tra_grouping *grouping, tra_diagnostics *diagnostics, tra_place place);

/* Accepts a zeroed grouping too. */
void tra_grouping_release(tra_grouping *grouping);

#endif
