#include "formats/otf2/pairing.h"

#include "model/trace.h"

/* An Enter that is still open. Entries form a ring through the sentinel, in Enter order. */
typedef struct tra_pairing_entry {
    uint64_t start, tag;
    uint64_t serial;      /* its place among all Enters; 0 once closed */
    uint64_t bound;       /* where it ends if its Leave never comes */
    uint64_t orphan_time; /* of the first orphan that came while it was innermost */
    uint32_t region, depth, mark;
    uint32_t outer, inner;   /* its neighbours in the ring */
    uint32_t next;           /* the region's next entry to close, or the next unused one */
    uint32_t next_unbounded; /* the latest earlier entry that has no bound either */
    bool has_bound, has_lost_parent, has_orphan, is_ambiguous;
} entry;

typedef struct tra_pairing_region {
    uint32_t first_open, last_open; /* entries, in the order in which they will close */
    uint32_t first_held, last_held; /* positions in `held`, plus 1 */
} region;

typedef struct tra_pairing_leave {
    tra_pairing_event event;
    uint64_t innermost_serial; /* tells whether `innermost` is still the same entry */
    uint32_t innermost;
    uint32_t next; /* the region's next held Leave */
    bool is_used;
} held_leave;

static void emit(tra_pairing *self, tra_pairing_interval interval)
{
    self->failed |= !TRA_PUSH(&self->intervals, interval);
}

static void orphan_held_leaves(tra_pairing *self)
{
    for (size_t i = 0; i < self->held.count; i++) {
        const held_leave *leave = &self->held.items[i];
        if (leave->is_used)
            continue;
        self->regions.items[leave->event.region].first_held = 0;
        self->failed |= !TRA_PUSH(&self->orphans, leave->event);
        entry *innermost = &self->entries.items[leave->innermost];
        if (innermost->serial == leave->innermost_serial && !innermost->has_orphan) {
            innermost->has_orphan = true;
            innermost->orphan_time = leave->event.time;
        }
    }
    self->held.count = 0;
}

/* Moves on to the event's time, and gives its region; NULL when out of memory. */
static inline region *advance_to(tra_pairing *self, const tra_pairing_event *event)
{
    if (TRA_UNLIKELY(self->held.count) && self->held.items[0].event.time != event->time)
        orphan_held_leaves(self);
    if (TRA_EXTEND(&self->regions, (size_t)event->region + 1) && TRA_EXTEND(&self->entries, 1))
        return &self->regions.items[event->region];
    self->failed = true;
    return NULL;
}

static inline uint32_t next_depth(const tra_pairing *self)
{
    const entry *entries = self->entries.items;
    if (self->is_queue || !entries[0].outer)
        return 0;
    uint32_t depth = entries[entries[0].outer].depth;
    return depth + (depth < UINT32_MAX);
}

static void hold(tra_pairing *self, region *of, const tra_pairing_event *event)
{
    uint32_t innermost = self->entries.items[0].outer;
    held_leave leave = {.event = *event,
                        .innermost = innermost,
                        .innermost_serial = self->entries.items[innermost].serial};
    self->is_irregular = true;
    if (self->held.count == UINT32_MAX || !TRA_PUSH(&self->held, leave)) {
        self->failed = true;
        return;
    }
    uint32_t position = (uint32_t)self->held.count;
    if (of->first_held)
        self->held.items[of->last_held - 1].next = position;
    else
        of->first_held = position;
    of->last_held = position;
}

static void pair_with_held(tra_pairing *self, region *of, const tra_pairing_event *enter)
{
    held_leave *leave = &self->held.items[of->first_held - 1];
    leave->is_used = true;
    of->first_held = leave->next;
    emit(self, (tra_pairing_interval){enter->time, enter->time, enter->tag, leave->event.tag,
                                      enter->region, next_depth(self), 0});
}

/* 0 when out of memory. */
static inline uint32_t take_entry(tra_pairing *self)
{
    uint32_t index = self->unused;
    if (index) {
        self->unused = self->entries.items[index].next;
        return index;
    }
    if (self->entries.count < UINT32_MAX && TRA_EXTEND(&self->entries, self->entries.count + 1))
        return (uint32_t)self->entries.count - 1;
    self->failed = true;
    return 0;
}

void tra_pairing_enter(tra_pairing *self, const tra_pairing_event *enter)
{
    region *of = advance_to(self, enter);
    if (!of)
        return;
    if (TRA_UNLIKELY(of->first_held)) {
        pair_with_held(self, of, enter);
        return;
    }
    uint32_t index = take_entry(self);
    if (!index)
        return;
    entry *entries = self->entries.items, *opened = &entries[index];
    opened->start = enter->time;
    opened->tag = enter->tag;
    opened->serial = ++self->serial;
    opened->region = enter->region;
    opened->depth = next_depth(self);
    opened->mark = 0;
    opened->has_bound = opened->has_lost_parent = opened->has_orphan = opened->is_ambiguous = false;

    opened->outer = entries[0].outer;
    opened->inner = 0;
    entries[opened->outer].inner = index;
    entries[0].outer = index;

    opened->next_unbounded = self->unbounded;
    self->unbounded = index;

    if (self->is_queue && of->first_open) {
        opened->next = 0;
        entries[of->last_open].next = index;
    } else {
        opened->next = of->first_open;
        of->first_open = index;
    }
    of->last_open = index;
}

/* Those entered after `closed` can now be given an end, in case their Leaves never come. The end of
 * an entry's own parent overrules that of any other. */
static inline void bound_later_entries(tra_pairing *self, const entry *closed, uint64_t time)
{
    entry *entries = self->entries.items;
    while (entries[self->unbounded].serial >= closed->serial) {
        entry *later = &entries[self->unbounded];
        later->has_bound = true;
        later->bound = time;
        self->unbounded = later->next_unbounded;
    }
    if (TRA_LIKELY(!closed->inner))
        return;
    self->is_irregular = true;
    entry *child = &entries[closed->inner];
    if (!child->has_lost_parent)
        child->bound = time;
    child->has_lost_parent = true;
}

void tra_pairing_leave(tra_pairing *self, const tra_pairing_event *leave)
{
    region *of = advance_to(self, leave);
    if (!of)
        return;
    uint32_t index = of->first_open;
    if (TRA_UNLIKELY(!index)) {
        hold(self, of, leave);
        return;
    }
    entry *entries = self->entries.items, *closed = &entries[index];
    /* Had this Leave gone to the next launch instead, both would have other lengths. */
    if (self->is_queue && closed->next && entries[closed->next].start < leave->time)
        closed->is_ambiguous = entries[closed->next].is_ambiguous = true;
    emit(self, (tra_pairing_interval){closed->start, leave->time, closed->tag, leave->tag,
                                      closed->region, closed->depth,
                                      closed->is_ambiguous ? TRA_FLAG_AMBIGUOUS : 0, closed->mark});
    bound_later_entries(self, closed, leave->time);

    entries[closed->outer].inner = closed->inner;
    entries[closed->inner].outer = closed->outer;
    of->first_open = closed->next;
    closed->serial = 0;
    closed->next = self->unused;
    self->unused = index;
}

tra_pairing_open tra_pairing_mark(tra_pairing *self)
{
    if (self->entries.count == 0 || !self->entries.items[0].outer)
        return (tra_pairing_open){0};
    entry *open = &self->entries.items[self->entries.items[0].outer];
    if (!open->mark)
        open->mark = ++self->marks;
    return (tra_pairing_open){open->start, open->region, open->mark};
}

uint32_t tra_pairing_depth(const tra_pairing *self)
{
    return self->entries.count ? next_depth(self) : 0;
}

/* The `bound` of every entry outside this one is its final end. */
static uint64_t end_on_stack(const tra_pairing *self, const entry *open, uint64_t last_time)
{
    if (open->has_orphan)
        return open->orphan_time;
    const entry *parent = &self->entries.items[open->outer];
    /* A parent that was never closed may turn out to have ended before this entry began. */
    if (!open->has_lost_parent && open->outer && parent->bound > open->start)
        return parent->bound;
    return open->has_bound ? open->bound : last_time;
}

void tra_pairing_finish(tra_pairing *self, uint64_t last_time)
{
    if (self->entries.count == 0)
        return;
    orphan_held_leaves(self);
    entry *entries = self->entries.items;
    for (uint32_t i = entries[0].inner; i; i = entries[i].inner)
        entries[i].bound = self->is_queue ? last_time : end_on_stack(self, &entries[i], last_time);
    for (uint32_t i = entries[0].outer; i; i = entries[i].outer) {
        const entry *open = &entries[i];
        uint32_t flags =
            open->has_orphan && !self->is_queue ? TRA_FLAG_MISMATCHED : TRA_FLAG_UNCLOSED;
        emit(self, (tra_pairing_interval){
                       open->start, open->bound, open->tag, 0, open->region, open->depth,
                       flags | (open->is_ambiguous ? TRA_FLAG_AMBIGUOUS : 0), open->mark});
    }
}

void tra_pairing_release(tra_pairing *self)
{
    TRA_VECTOR_FREE(&self->intervals);
    TRA_VECTOR_FREE(&self->orphans);
    TRA_VECTOR_FREE(&self->entries);
    TRA_VECTOR_FREE(&self->regions);
    TRA_VECTOR_FREE(&self->held);
}
