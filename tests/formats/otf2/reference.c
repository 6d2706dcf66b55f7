#include "reference.h"

#include <traceanalysis/event.h>

#define NOBODY (-1)

/* Indexed by step. */
typedef struct verdict {
    int partner;
    int innermost; /* the Enter that was, when this step came */
    int ended_by;  /* for an Enter with no partner: the step that gives its end */
    uint32_t open_count, flags;
} verdict;

typedef struct reference {
    const step *steps;
    int count;
    bool is_queue, is_irregular;
    verdict of[MOST_STEPS];
} reference;

void pair_steps(tra_pairing *pairing, const step *steps, size_t count, uint64_t last_time)
{
    for (size_t i = 0; i < count; i++) {
        tra_pairing_event event = {steps[i].time, i + 1, steps[i].region};
        (steps[i].is_enter ? tra_pairing_enter : tra_pairing_leave)(pairing, &event);
    }
    tra_pairing_finish(pairing, last_time);
}

/* The earlier step that `now` pairs with. */
static int find_partner(const reference *self, int now)
{
    const step *steps = self->steps;
    int found = NOBODY;
    for (int i = 0; i < now; i++) {
        if (self->of[i].partner != NOBODY || steps[i].region != steps[now].region ||
            steps[i].is_enter == steps[now].is_enter)
            continue;
        if (steps[now].is_enter ? steps[i].time == steps[now].time && found == NOBODY
                                : !self->is_queue || found == NOBODY)
            found = i;
    }
    return found;
}

/* The rival is the launch that would have had this Leave if `enter` had not. */
static void flag_rival(reference *self, int enter, int leave)
{
    int rival = find_partner(self, leave);
    if (rival != NOBODY && self->steps[rival].time < self->steps[leave].time)
        self->of[rival].flags = self->of[enter].flags = TRA_FLAG_AMBIGUOUS;
}

static void match(reference *self, int now)
{
    verdict *own = &self->of[now];
    *own = (verdict){find_partner(self, now), NOBODY, NOBODY, 0, 0};
    for (int i = 0; i < now; i++) {
        if (self->steps[i].is_enter && self->of[i].partner == NOBODY) {
            own->innermost = i;
            own->open_count++;
        }
    }
    if (!self->steps[now].is_enter)
        self->is_irregular |= own->partner == NOBODY || own->partner != own->innermost;
    if (own->partner == NOBODY)
        return;
    self->of[own->partner].partner = now;
    if (self->is_queue && !self->steps[now].is_enter)
        flag_rival(self, own->partner, now);
}

static uint64_t end_of(const reference *self, int enter, uint64_t last_time)
{
    const verdict *own = &self->of[enter];
    int end = own->partner != NOBODY ? own->partner : own->ended_by;
    return end == NOBODY ? last_time : self->steps[end].time;
}

static void end_unclosed(reference *self, int enter, uint64_t last_time)
{
    verdict *own = &self->of[enter];
    for (int i = enter + 1; !self->is_queue && i < self->count; i++) {
        if (!self->steps[i].is_enter && self->of[i].partner == NOBODY &&
            self->of[i].innermost == enter) {
            own->ended_by = i;
            own->flags |= TRA_FLAG_MISMATCHED;
            return;
        }
    }
    own->flags |= TRA_FLAG_UNCLOSED;
    if (self->is_queue || own->innermost == NOBODY)
        return;
    const verdict *parent = &self->of[own->innermost];
    if (parent->partner != NOBODY ||
        end_of(self, own->innermost, last_time) > self->steps[enter].time) {
        own->ended_by = parent->partner != NOBODY ? parent->partner : parent->ended_by;
        return;
    }
    for (int i = self->count - 1; i > enter; i--)
        if (!self->steps[i].is_enter && self->of[i].partner != NOBODY &&
            self->of[i].partner < enter)
            own->ended_by = i;
}

static const char *compare_interval(const reference *self, const tra_pairing_interval *interval,
                                    uint64_t last_time)
{
    int enter = (int)interval->enter_tag - 1;
    const verdict *own = &self->of[enter];
    if (!self->steps[enter].is_enter || interval->region != self->steps[enter].region ||
        interval->start != self->steps[enter].time)
        return "an Enter";
    if ((int)interval->leave_tag - 1 != own->partner)
        return "a Leave";
    if (interval->end != end_of(self, enter, last_time) || interval->end < interval->start)
        return "an end";
    if (interval->flags != own->flags)
        return "flags";
    if (self->is_queue ? interval->depth != 0
                       : !self->is_irregular && interval->depth != own->open_count)
        return "a depth";
    return NULL;
}

static const char *compare(const reference *self, const tra_pairing *pairing, uint64_t last_time)
{
    int uses[MOST_STEPS + 1] = {0};
    for (size_t i = 0; i < pairing->intervals.count; i++) {
        const tra_pairing_interval *interval = &pairing->intervals.items[i];
        const char *fault = compare_interval(self, interval, last_time);
        if (fault)
            return fault;
        uses[interval->enter_tag]++;
        uses[interval->leave_tag]++;
    }
    for (size_t i = 0; i < pairing->orphans.count; i++)
        uses[pairing->orphans.items[i].tag]++;
    for (int i = 1; i <= self->count; i++)
        if (uses[i] != 1)
            return "a tag that did not come back once";
    return pairing->failed || pairing->is_irregular != self->is_irregular ? "its state" : NULL;
}

const char *find_disagreement(const step *steps, size_t count, bool is_queue)
{
    reference self = {.steps = steps, .count = (int)count, .is_queue = is_queue};
    uint64_t last_time = count ? steps[count - 1].time + count % 2 : 0;
    for (int i = 0; i < self.count; i++)
        match(&self, i);
    for (int i = 0; i < self.count; i++)
        if (steps[i].is_enter && self.of[i].partner == NOBODY)
            end_unclosed(&self, i, last_time);
    tra_pairing pairing = {.is_queue = is_queue};
    pair_steps(&pairing, steps, count, last_time);
    const char *fault = compare(&self, &pairing, last_time);
    tra_pairing_release(&pairing);
    return fault;
}
