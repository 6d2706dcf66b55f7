#include "analyze/correlate/ranges.h"

#include "base/sort.h"
#include "model/intervals.h"

enum {
    BLOCK = 16,
    /* Ranges up to this long are added up directly. */
    SHORT_RANGE = 2 * BLOCK,
};

static bool starts_earlier(const void *context, uint32_t a, uint32_t b)
{
    const tra_timed *items = context;
    return items[a].start < items[b].start;
}

/* Follows each cycle of the permutation, which needs no second copy of the items. */
static void permute(tra_timed *items, uint32_t *order, size_t count)
{
    for (uint32_t first = 0; first < count; first++) {
        tra_timed held = items[first];
        uint32_t at = first;
        while (order[at] != first) {
            uint32_t from = order[at];
            items[at] = items[from];
            order[at] = at;
            at = from;
        }
        items[at] = held;
        order[at] = at;
    }
}

bool tra_timeds_sort(tra_timeds *list)
{
    size_t sorted = 1;
    while (sorted < list->count && list->items[sorted - 1].start <= list->items[sorted].start)
        sorted++;
    if (sorted >= list->count)
        return true;
    uint32_t *order = list->count < TRA_NONE ? tra_indexes_up_to(list->count) : NULL;
    bool is_sorted = order && tra_sort_indexes(order, list->count, starts_earlier, list->items);
    if (is_sorted)
        permute(list->items, order, list->count);
    free(order);
    return is_sorted;
}

static void update_node(tra_weighted_sum *tree, size_t node)
{
    tree[node] = tree[2 * node];
    tra_weighted_add(&tree[node], tree[2 * node + 1]);
}

static void set_leaf(tra_weighted_sum *tree, size_t leaf, tra_weighted_sum total)
{
    tree[leaf] = total;
    while (leaf /= 2)
        update_node(tree, leaf);
}

/* Cuts time wherever a sample starts or ends. The root of `open` describes those that hold. */
static bool cut_into_stretches(tra_ranges *self, tra_weighted_sum *open, tra_running *running)
{
    const tra_timed *samples = self->items;
    size_t count = self->count;
    for (size_t next = 0; next < count;) {
        int64_t start = samples[next].start;
        uint32_t begun = 0;
        for (; next < count && samples[next].start == start; next++, begun++) {
            set_leaf(open, count + next, tra_weighted_of(samples[next].value, 1));
            if (!tra_running_add(running, start, samples[next].end, (uint32_t)next))
                return false;
        }
        int64_t limit = next < count ? samples[next].start : INT64_MAX;
        for (tra_range time; tra_running_next(running, limit, &time); begun = 0) {
            tra_layers layers = {(uint32_t)open[1].count, begun, open[1].min, open[1].max};
            if (!TRA_PUSH(&self->stretches, (tra_timed){time.start, time.end, {open[1].sum}}) ||
                !TRA_PUSH(&self->layers, layers))
                return false;
            for (uint32_t ended; (ended = tra_running_take_ended(running)) != TRA_NONE;)
                set_leaf(open, count + ended, (tra_weighted_sum){0});
        }
    }
    return true;
}

/* Points at one time do not count: they are 1 ns long, so no interval can cut them. */
static bool overlaps(const tra_timeds *samples)
{
    for (size_t i = 1; i < samples->count; i++) {
        const tra_timed *last = &samples->items[i - 1], *next = last + 1;
        if (next->start < last->end && (last->end - last->start > 1 || next->end != last->end))
            return true;
    }
    return false;
}

tra_ranges tra_ranges_of(const tra_timeds *samples)
{
    tra_ranges self = {.items = samples->items, .count = samples->count};
    if (!overlaps(samples))
        return self;
    tra_weighted_sum *open = calloc(2 * samples->count, sizeof *open);
    tra_running running = {0};
    self.failed = !open || !cut_into_stretches(&self, open, &running);
    self.items = self.stretches.items;
    self.count = self.failed ? 0 : self.stretches.count;
    free(running.by_end.items);
    free(open);
    return self;
}

/* An item's part of an interval. A sample that spans several stretches is counted in the first. */
static TRA_ALWAYS_INLINE tra_weighted_sum share_of(const tra_ranges *self, size_t index,
                                                   int64_t start, int64_t end)
{
    const tra_timed *item = &self->items[index];
    tra_weighted_sum total =
        tra_weighted_of(item->value, tra_min(item->end, end) - tra_max(item->start, start));
    if (TRA_UNLIKELY(self->layers.items)) {
        const tra_layers *layers = &self->layers.items[index];
        total.weight *= layers->count;
        total.count = item->start <= start ? layers->count : layers->begun;
        total.min = layers->min;
        total.max = layers->max;
    }
    return total;
}

static TRA_ALWAYS_INLINE void add_items(const tra_ranges *self, size_t first, size_t end,
                                        tra_weighted_sum *into)
{
    for (size_t i = first; i < end; i++)
        tra_weighted_add(into, share_of(self, i, INT64_MIN, INT64_MAX));
}

static bool build_tree(tra_ranges *self)
{
    self->block_count = self->count / BLOCK;
    self->tree = calloc(2 * self->block_count, sizeof *self->tree);
    if (!self->tree)
        return false;
    for (size_t i = 0; i < self->block_count; i++)
        add_items(self, i * BLOCK, (i + 1) * BLOCK, &self->tree[self->block_count + i]);
    for (size_t node = self->block_count - 1; node; node--)
        update_node(self->tree, node);
    return true;
}

/* Adds items that lie wholly in the interval, and make at least one block. */
static void add_many(tra_ranges *self, size_t first, size_t end, tra_weighted_sum *into)
{
    if (!self->tree && !build_tree(self)) {
        self->failed = true;
        self->count = 0;
        return;
    }
    size_t low = (first + BLOCK - 1) / BLOCK, high = end / BLOCK;
    add_items(self, first, low * BLOCK, into);
    add_items(self, high * BLOCK, end, into);
    for (low += self->block_count, high += self->block_count; low < high; low /= 2, high /= 2) {
        if (low % 2)
            tra_weighted_add(into, self->tree[low++]);
        if (high % 2)
            tra_weighted_add(into, self->tree[--high]);
    }
}

void tra_ranges_gather(tra_ranges *self, int64_t start, int64_t end, tra_weighted_sum *into)
{
    const tra_timed *items = self->items;
    while (self->next < self->count && items[self->next].end <= start)
        self->next++;
    size_t at = self->next, far = at + SHORT_RANGE;
    if (TRA_UNLIKELY(far < self->count && items[far].start < end)) {
        size_t last;
        TRA_SEARCH(last, far, self->count - 1, items[last + 1].start < end);
        tra_weighted_add(into, share_of(self, at, start, end));
        add_many(self, at + 1, last, into);
        at = last;
    }
    for (; at < self->count && items[at].start < end; at++)
        tra_weighted_add(into, share_of(self, at, start, end));
}

void tra_ranges_free(tra_ranges *self)
{
    free(self->stretches.items);
    free(self->layers.items);
    free(self->tree);
}
