/* GPU work whose time was lost. Profilers write such a record with a start of 0, which among times
 * counted from 1970 or from boot would read as a GPU that idled ever since. */
#ifndef TRA_READ_LOST_TIMES_H
#define TRA_READ_LOST_TIMES_H

#include "formats/format.h"

/* What a part's spans have shown so far. Zero it for each part. */
typedef struct tra_lost_times {
    bool has_early_span; /* so the clock does start near 0 */
    bool has_late_span;
    bool has_span_at_zero; /* not yet judged, since its track may still prove to be a GPU's */
} tra_lost_times;

/* After each step, for the spans from `first` on, while they are in the cache. */
void tra_note_start_times(tra_lost_times *seen, const tra_trace *trace, size_t first);

/* Removes, with a warning, the GPU work that starts at 0 if all else starts far later. Call it
 * before nesting: at the end of a part that is held, and otherwise after each step. */
TRA_CHECKED tra_error *tra_skip_lost_times(tra_lost_times *seen, tra_decoding *decoding);

#endif
