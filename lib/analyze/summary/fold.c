/* One walk over a nested part, adding its spans to their groups. */
#include "analyze/summary/groups.h"
#include "model/nesting.h"

/* A span whose descendants are being walked. */
typedef struct frame {
    int64_t end;
    int64_t covered_until; /* by its children so far, which may overlap each other */
    int64_t self;
    uint32_t group; /* or TRA_NONE */
    bool is_kept;
} frame;

typedef struct folding {
    tra_grouping *groups;
    const tra_trace *trace;
    tra_filter *filter;
    const tra_track *track;
    uint32_t owner;
    tra_indexes names, texts; /* memos of ids in the groups' strings */
    uint32_t kinds[TRA_KIND_SAMPLE];
    TRA_VECTOR(frame) stack;
    size_t kept_frames;
} folding;

static inline uint32_t name_id(folding *self, uint32_t name)
{
    return tra_pool_import_memo(&self->groups->strings, &self->trace->names, name, &self->names);
}

static inline uint32_t key_of(folding *self, tra_key key, const tra_span *span)
{
    tra_pool *strings = &self->groups->strings;
    if (key == TRA_BY_NAME)
        return name_id(self, span->name);
    if (key == TRA_BY_DETAIL)
        return tra_pool_import_memo(strings, &self->trace->texts, span->detail, &self->texts);
    if (key == TRA_BY_KIND) {
        if (!self->kinds[span->kind])
            self->kinds[span->kind] =
                tra_pool_add(strings, tra_text_of(tra_kind_names()[span->kind]));
        return self->kinds[span->kind];
    }
    return name_id(self, key == TRA_BY_CATEGORY  ? span->category
                         : key == TRA_BY_TRACK   ? self->track->name
                         : key == TRA_BY_PROCESS ? tra_track_process(self->trace, self->track)->name
                                                 : self->trace->files.items[0].path);
}

static inline uint32_t group_of(folding *self, const tra_span *span)
{
    const tra_keys *by = &self->groups->by;
    tra_group_key key;
    key[0] = key_of(self, by->items[0], span);
    for (size_t i = 1; i < by->count; i++)
        key[i] = key_of(self, by->items[i], span);
    key[by->count] = self->stack.count ? TRA_LAST(&self->stack).group : TRA_NONE;
    return tra_grouping_find(self->groups, key);
}

static inline void leave_to(folding *self, size_t depth)
{
    while (self->stack.count > depth) {
        const frame *left = &self->stack.items[--self->stack.count];
        if (!left->is_kept)
            continue;
        tra_statistics *group = &self->groups->statistics.items[left->group];
        group->open_spans--;
        self->kept_frames--;
        tra_add_time(&group->self, (uint64_t)left->self);
        if (!self->track->is_overlay)
            tra_add_time(&group->work, (uint64_t)left->self);
    }
}

static inline void cover_parent(folding *self, const tra_span *child)
{
    frame *parent = &TRA_LAST(&self->stack);
    int64_t start = tra_max(child->start, parent->covered_until),
            end = tra_min(child->end, parent->end);
    if (parent->is_kept && start < end) {
        parent->self -= tra_filter_length(self->filter, start, end);
        parent->covered_until = end;
    }
}

static inline void count_span(folding *self, uint32_t index, int64_t length)
{
    tra_grouping *groups = self->groups;
    tra_statistics *group = &groups->statistics.items[index];
    group->min = group->count++ ? tra_min(group->min, length) : length;
    group->max = tra_max(group->max, length);
    tra_add_time(&group->total, (uint64_t)length);
    tra_add_time(&group->outer, group->open_spans++ ? 0 : (uint64_t)length);
    if (self->kept_frames++ == 0 && !self->track->is_overlay)
        tra_add_time(&group->covered, (uint64_t)length);
    group->squares += (tra_uint128)(uint64_t)length * (uint64_t)length;
    if (groups->options->percentiles)
        groups->failed |= !tra_quantiles_add(&groups->quantiles.items[index], length);
    if (groups->options->across)
        tra_spread_add(&groups->spread, index, self->owner, length);
}

static bool fold_track(folding *self)
{
    for (size_t i = 0; i < self->track->count; i++) {
        const tra_span *span = tra_nested_span(self->trace, self->track->first + i);
        leave_to(self, span->depth);
        if (self->stack.count)
            cover_parent(self, span);
        frame entered = {span->end, span->start, 0, TRA_NONE, tra_filter_span(self->filter, span)};
        /* In a tree, a span that is left out still leads to those beneath it. */
        if ((entered.is_kept || self->groups->is_tree) &&
            (entered.group = group_of(self, span)) == TRA_NONE)
            return false;
        if (entered.is_kept) {
            entered.self = tra_filter_length(self->filter, span->start, span->end);
            count_span(self, entered.group, entered.self);
        }
        if (!TRA_PUSH(&self->stack, entered))
            return false;
    }
    leave_to(self, 0);
    return true;
}

tra_error *tra_grouping_fold(tra_grouping *groups, const tra_visit *visit)
{
    folding self = {.groups = groups, .trace = visit->trace, .filter = visit->filter};
    for (uint32_t i = 0; !groups->failed && i < self.trace->tracks.count; i++) {
        self.track = &self.trace->tracks.items[i];
        if (groups->options->across && self.track->count)
            self.owner = tra_spread_owner(&groups->spread, (enum tra_across)groups->options->across,
                                          self.trace, i, visit->file, visit->part);
        groups->failed |= !fold_track(&self);
    }
    free(self.names.items);
    free(self.texts.items);
    free(self.stack.items);
    return tra_grouping_status(groups);
}
