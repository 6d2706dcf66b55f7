/* Walking a track, and adding its spans to their groups. */
#include "analyze/group/grouping.h"
#include "base/number.h"
#include "link/operators.h"
#include "model/arguments.h"

typedef struct frame {
    tra_walk_frame walk;
    uint32_t group; /* or TRA_NONE */
    uint32_t share; /* if self time is split by owner */
    bool is_kept;   /* so it is counted, and open in its group */
    bool gets_time;
    bool is_covered; /* by itself or an ancestor that is kept */
} frame;

typedef struct folding {
    tra_grouping *grouping;
    const tra_grouping_plan *plan;
    const tra_window *window;
    tra_span_choice choice;
    uint32_t kinds; /* that may be kept */
    uint32_t depth_limit;
    uint32_t owner; /* in the shares; TRA_NONE until a span is kept */
    bool is_work;   /* the track is no overlay */
    bool has_lone_key;
    bool is_self_only, splits_self;
    bool hangs;       /* some spans beneath the tail of an edge */
    bool counts_more; /* than lengths and times */
    void (*on_self_time)(void *context, uint32_t group, tra_self_time time);
} folding;

static uint32_t ask(tra_grouping *grouping, const tra_key *key, const tra_span *span,
                    tra_groups *groups)
{
    grouping->scratch.size = 0;
    tra_key_query *query = &grouping->query;
    query->key = key;
    query->span = span;
    query->groups = groups;
    query->scratch = &grouping->scratch;
    return key->value(query);
}

static uint32_t find_owner(tra_grouping *grouping)
{
    return ask(grouping, &grouping->plan->owner, NULL, &grouping->shares);
}

/* Such a key's value tells the group, which its memo then holds in the value's place. */
static bool has_lone_key(const tra_grouping_plan *plan)
{
    return plan->keys.count == 1 && !plan->keys.is_tree;
}

static uint32_t work_out_id(tra_grouping *grouping, size_t index, const tra_span *span,
                            uint32_t slot)
{
    uint32_t value = ask(grouping, &grouping->plan->keys.items[index], span, &grouping->groups);
    if (has_lone_key(grouping->plan))
        value = tra_grouping_find(grouping, &value);
    /* Without memory for the memo, the value is merely worked out again. */
    if (slot != TRA_NONE && TRA_EXTEND_AHEAD(&grouping->memos[index], (size_t)slot + 1))
        grouping->memos[index].items[slot] = value + 1;
    return value;
}

/* Of the key's value; for a lone key, of the group. */
static TRA_ALWAYS_INLINE uint32_t id_of(const folding *self, size_t index, const tra_span *span)
{
    tra_key_basis basis = self->plan->keys.items[index].basis;
    uint32_t slot = basis == TRA_OF_NAME        ? span->name
                    : basis == TRA_OF_DETAIL    ? span->detail
                    : basis == TRA_OF_TRACK     ? (uint32_t)span->track
                    : basis == TRA_OF_CATEGORY  ? span->category
                    : basis == TRA_OF_KIND      ? (uint32_t)span->kind
                    : basis == TRA_OF_ARGUMENTS ? span->arguments
                    : basis == TRA_OF_WORK      ? span->name * 3 + (span->kind == TRA_KIND_COPY) +
                                                 tra_span_is_gpu_work(span)
                                           : TRA_NONE;
    const tra_indexes *memo = &self->grouping->memos[index];
    return TRA_LIKELY(slot < memo->count && memo->items[slot])
               ? memo->items[slot] - 1
               : work_out_id(self->grouping, index, span, slot);
}

static TRA_ALWAYS_INLINE uint32_t group_of(const folding *self, const tra_span *span,
                                           uint32_t parent)
{
    uint32_t first = id_of(self, 0, span);
    if (self->has_lone_key)
        return first;
    size_t count = self->plan->keys.count;
    tra_tuple tuple;
    tuple[0] = first;
    for (size_t i = 1; i < count; i++)
        tuple[i] = id_of(self, i, span);
    tuple[count] = parent;
    return tra_grouping_find(self->grouping, tuple);
}

/* The group of a span of any track, walked or not; TRA_NONE when out of memory. */
static uint32_t group_of_caller(const folding *self, uint32_t span)
{
    tra_grouping *grouping = self->grouping;
    const tra_trace *trace = grouping->query.trace;
    const tra_track *walked = grouping->query.track;
    tra_indexes *path = &grouping->path;
    path->count = 0;
    for (; span != TRA_NONE && !grouping->caller_groups[span]; span = grouping->callers[span].span)
        if (!TRA_PUSH(path, span))
            return TRA_NONE;
    uint32_t group = span == TRA_NONE ? TRA_NONE : grouping->caller_groups[span] - 1;
    while (path->count) {
        span = path->items[--path->count];
        grouping->query.track = &trace->tracks.items[trace->spans.items[span].track];
        group = group_of(self, &trace->spans.items[span], group);
        if (group == TRA_NONE)
            break;
        grouping->caller_groups[span] = group + 1;
    }
    grouping->query.track = walked;
    return group;
}

static void note_arguments(tra_grouping *grouping, tra_text arguments)
{
    tra_pool *names = &grouping->argument_names;
    uint32_t known = tra_pool_count(names);
    for (tra_argument argument; tra_arguments_next(&arguments, &argument);)
        tra_pool_add(names, argument.name);
    if (tra_pool_count(names) == known)
        return;
    size_t found = 0;
    const char *name;
    while ((name = tra_grouping_argument(grouping->plan, found)) &&
           tra_pool_find(names, tra_text_of(name)))
        found++;
    grouping->notes_arguments = name != NULL;
}

static bool sum_arguments(tra_grouping *grouping, uint32_t group, tra_text arguments)
{
    for (uint32_t i = 0; i < grouping->argument_count; i++) {
        tra_exact_sum *sum = &tra_grouping_arguments(grouping, group)[i];
        tra_argument argument;
        double real;
        if (!tra_arguments_find(arguments, tra_grouping_summed(grouping, i), &argument))
            continue;
        if (argument.type == TRA_TYPE_INT ||
            (argument.type == TRA_TYPE_TEXT && tra_parse_int(argument.text, &argument.integer)))
            tra_exact_sum_add_int(sum, argument.integer);
        else if (!tra_argument_as_real(&argument, &real))
            grouping->unfit_values.items[i]++;
        else if (!tra_exact_sum_add_real(sum, real))
            return false;
    }
    return true;
}

static TRA_ALWAYS_INLINE bool count_more(folding *self, frame *entered, int64_t length,
                                         bool is_outer)
{
    tra_grouping *grouping = self->grouping;
    const tra_grouping_plan *plan = self->plan;
    if (plan->owner.value) {
        if (self->owner == TRA_NONE)
            self->owner = find_owner(grouping);
        entered->share =
            tra_groups_find(&grouping->shares, (uint32_t[]){self->owner, entered->group});
        if (entered->share == TRA_NONE)
            return false;
        bool counts =
            plan->measure == TRA_MEASURE_TOTAL || (plan->measure == TRA_MEASURE_OUTER && is_outer);
        tra_sum_add(tra_groups_sums(&grouping->shares, entered->share), counts ? length : 0);
    }
    if (plan->has_quantiles &&
        !tra_quantiles_add(&grouping->quantiles.items[entered->group], length))
        return false;
    if (!grouping->notes_arguments && !grouping->argument_count)
        return true;
    tra_text arguments = tra_trace_text(grouping->query.trace, entered->walk.span->arguments);
    if (grouping->notes_arguments)
        note_arguments(grouping, arguments);
    return sum_arguments(grouping, entered->group, arguments);
}

static TRA_ALWAYS_INLINE bool keeps(const folding *self, const tra_span *span)
{
    if (self->choice.filter)
        return tra_filter_span(self->choice.filter, span);
    if (self->choice.marks)
        return self->choice.marks[span - self->grouping->query.trace->spans.items];
    return (self->kinds & TRA_KIND_BIT(span->kind)) &&
           (!self->choice.keeps || self->choice.keeps(self->choice.context, span));
}

static TRA_ALWAYS_INLINE bool enter(void *context, void *new_frame, const void *parent_frame)
{
    folding *self = context;
    frame *entered = new_frame;
    const frame *parent = parent_frame;
    const tra_span *span = entered->walk.span;
    if (TRA_UNLIKELY(span->depth >= self->depth_limit)) {
        *entered =
            (frame){entered->walk, parent->group, parent->share, .gets_time = parent->gets_time};
        self->grouping->too_deep++;
        return true;
    }
    bool is_kept = entered->is_kept = entered->gets_time = keeps(self, span);
    entered->is_covered = is_kept | parent->is_covered;
    /* In a tree, a span that is left out still leads to those beneath it. */
    if (!is_kept && !self->plan->keys.is_tree) {
        entered->group = TRA_NONE;
        return true;
    }
    uint32_t above = parent->group;
    if (self->hangs) {
        tra_caller caller =
            self->grouping->callers[span - self->grouping->query.trace->spans.items];
        if (caller.is_tail && (above = group_of_caller(self, caller.span)) == TRA_NONE)
            return false;
    }
    uint32_t group = entered->group = group_of(self, span, above);
    if (!is_kept || self->is_self_only || group == TRA_NONE)
        return group != TRA_NONE;

    int64_t length = tra_length_within(self->window, span->start, span->end);
    tra_group_times *times = &self->grouping->times.items[group];
    tra_sum_add(tra_grouping_lengths(self->grouping, group), length);
    bool is_outer = times->open_spans++ == 0;
    if (is_outer)
        times->outer += (uint64_t)length;
    if (!parent->is_covered && self->is_work)
        tra_add_time(&times->covered, (uint64_t)length);
    times->squares += (tra_uint128)(uint64_t)length * (uint64_t)length;
    times->kinds |= TRA_KIND_BIT(span->kind);
    return !self->counts_more || count_more(self, entered, length, is_outer);
}

static TRA_ALWAYS_INLINE void leave(void *context, void *left_frame)
{
    const folding *self = context;
    const frame *left = left_frame;
    if (left->is_kept && !self->is_self_only)
        self->grouping->times.items[left->group].open_spans--;
}

static TRA_ALWAYS_INLINE void spend(void *context, void *running_frame, tra_self_time time)
{
    const folding *self = context;
    const frame *running = running_frame;
    tra_grouping *grouping = self->grouping;
    if (!running->gets_time)
        return;
    if (self->is_self_only) {
        grouping->self_times.items[running->group] += (uint64_t)time.length;
        return;
    }
    tra_group_times *times = &grouping->times.items[running->group];
    times->self += (uint64_t)time.length;
    if (!self->is_work)
        times->overlay += (uint64_t)time.length;
    if (self->splits_self)
        tra_groups_sums(&grouping->shares, running->share)->total += time.length;
    if (self->on_self_time)
        self->on_self_time(grouping->context, running->group, time);
}

static TRA_ALWAYS_INLINE void fold_track(folding self, const tra_track *track)
{
    const frame root = {.group = TRA_NONE};
    if (!tra_walk_track(&self.grouping->walk, self.grouping->query.trace, track, self.window, &root,
                        (tra_walker){sizeof root, enter, leave, spend}, &self))
        self.grouping->failed = true;
}

void tra_grouping_set_trace(tra_grouping *grouping, const tra_trace *trace, size_t file,
                            size_t part)
{
    const tra_grouping_plan *plan = grouping->plan;
    if (tra_keys_have(&plan->keys, "operator")) {
        free(grouping->operators);
        grouping->operators = tra_find_operators(trace);
        grouping->failed |= !grouping->operators;
    }
    if (plan->hanging_kinds) {
        free(grouping->callers);
        free(grouping->caller_groups);
        grouping->callers = tra_find_callers(
            trace, plan->hanging_kinds, plan->depth_limit ? plan->depth_limit - 1 : UINT32_MAX);
        grouping->caller_groups = calloc(trace->spans.count + 1, sizeof *grouping->caller_groups);
        grouping->failed |= !grouping->callers || !grouping->caller_groups;
    }
    grouping->query = (tra_key_query){.trace = trace,
                                      .file = file,
                                      .part = part,
                                      .options = plan->options,
                                      .operators = grouping->operators};
    for (size_t i = 0; i < grouping->plan->keys.count; i++)
        grouping->memos[i].count = 0;
}

void tra_grouping_add_owner(tra_grouping *grouping, const tra_track *track)
{
    grouping->query.track = track;
    tra_groups_find(&grouping->shares, (uint32_t[]){find_owner(grouping), TRA_NONE});
}

void tra_grouping_add_track(tra_grouping *grouping, const tra_track *track,
                            const tra_window *window, tra_span_choice choice)
{
    const tra_grouping_plan *plan = grouping->plan;
    if (track->count == 0 || grouping->failed)
        return;
    grouping->query.track = track;
    folding self = {.grouping = grouping,
                    .plan = plan,
                    .window = window,
                    .choice = choice,
                    .kinds = UINT32_MAX,
                    .on_self_time = grouping->on_self_time,
                    .depth_limit = plan->depth_limit ? plan->depth_limit : UINT32_MAX,
                    .owner = TRA_NONE,
                    .is_work = !track->is_overlay,
                    .has_lone_key = has_lone_key(plan),
                    .is_self_only = plan->is_self_only,
                    .hangs = plan->hanging_kinds != 0,
                    .splits_self = plan->owner.value && plan->measure == TRA_MEASURE_SELF,
                    .counts_more = plan->owner.value || plan->has_quantiles ||
                                   grouping->argument_count || grouping->notes_arguments};
    tra_filter *filter = choice.filter;
    if (window || !self.is_work || self.is_self_only || self.counts_more || self.on_self_time ||
        self.hangs || choice.marks || choice.keeps || (filter && !filter->is_by_kind_only)) {
        fold_track(self, track);
        return;
    }
    /* The usual case gets its own copy of the loop, without the tests for what it lacks. */
    fold_track((folding){.grouping = grouping,
                         .plan = plan,
                         .kinds = filter ? filter->kinds : self.kinds,
                         .depth_limit = self.depth_limit,
                         .has_lone_key = self.has_lone_key,
                         .is_work = true},
               track);
}
