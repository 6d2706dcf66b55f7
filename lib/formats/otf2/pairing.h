/* Pairs one location's Enters with its Leaves, by the rule in docs/formats/otf2.md. Each event
 * takes constant time, amortised, however many regions are open.
 *
 * Running out of memory sets `failed`, after which the results are incomplete.
 */
#ifndef TRA_FORMATS_OTF2_PAIRING_H
#define TRA_FORMATS_OTF2_PAIRING_H

#include "base/vector.h"

/* An Enter or a Leave. Times never decrease from one to the next. */
typedef struct tra_pairing_event {
    uint64_t time;
    uint64_t tag;    /* the caller's; it comes back exactly once */
    uint32_t region; /* numbered densely from 0 */
} tra_pairing_event;

typedef struct tra_pairing_interval {
    uint64_t start, end;
    uint64_t enter_tag, leave_tag; /* the second is 0 if it had no Leave of its own */
    uint32_t region;
    /* Exact unless the pairing `is_irregular`. Even then, of two intervals that were open together
     * the one entered first has the lower depth. */
    uint32_t depth;
    uint32_t flags; /* TRA_FLAG_UNCLOSED, _MISMATCHED and _AMBIGUOUS */
    uint32_t mark;  /* see tra_pairing_mark(); or 0 */
} tra_pairing_interval;

/* Set `is_queue` in a zeroed one to begin. */
typedef struct tra_pairing {
    bool is_queue;

    /* The results so far, which the caller may empty at any time. */
    TRA_VECTOR(tra_pairing_interval) intervals;
    TRA_VECTOR(tra_pairing_event) orphans;
    /* Some Leave did not match the innermost Enter. Otherwise a stack's intervals come in
     * postorder. */
    bool is_irregular;
    bool failed;

    TRA_VECTOR(struct tra_pairing_entry) entries; /* the first is a sentinel, so 0 means none */
    TRA_VECTOR(struct tra_pairing_region) regions;
    TRA_VECTOR(struct tra_pairing_leave) held; /* Leaves of the current tick that closed nothing */
    uint32_t unused, unbounded;                /* the heads of two chains of entries */
    uint64_t serial;
    uint32_t marks;
} tra_pairing;

void tra_pairing_enter(tra_pairing *self, const tra_pairing_event *enter);
void tra_pairing_leave(tra_pairing *self, const tra_pairing_event *leave);

/* An interval that is still open. */
typedef struct tra_pairing_open {
    uint64_t start;
    uint32_t region;
    uint32_t mark; /* counted from 1; 0 if nothing is open */
} tra_pairing_open;

/* The latest Enter that is still open, whose interval will have the same mark. */
tra_pairing_open tra_pairing_mark(tra_pairing *self);

/* The depth that an Enter would have now. */
uint32_t tra_pairing_depth(const tra_pairing *self);

/* Ends what is still open. `last_time` is that of the location's last event of any kind. */
void tra_pairing_finish(tra_pairing *self, uint64_t last_time);

void tra_pairing_release(tra_pairing *self);

#endif
