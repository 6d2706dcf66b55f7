/* Sparing the memory of spans that lie outside the window, in a part that is held whole.
 *
 * Which of them matter is known only at the part's end. So they lose their texts, and wait packed
 * in about a third of their size. Those are then put back that
 *  - hold the start of a span in the window, which they may overlap;
 *  - an endpoint may be bound to;
 *  - share a link with a span in the window;
 *  - are the first or the last of their kind on their track, which keeps every extent.
 */
#ifndef TRA_READ_FAR_SPANS_H
#define TRA_READ_FAR_SPANS_H

#include "base/map.h"
#include "model/trace.h"
#include "model/window.h"

/* The times of the packed spans of one kind on one track. */
typedef struct tra_far_extremes {
    int64_t first_start; /* other than 0, which may be a lost time */
    int64_t last_start, last_end;
} tra_far_extremes;

/* Zero it, and set the first two. */
typedef struct tra_far_spans {
    const tra_window *window;
    const tra_pool *kept_names; /* globs for spans that count as in the window; or NULL */

    /* One for each packing. A single buffer would leave its outgrown copies in the heap. */
    TRA_VECTOR(tra_text) packed;
    int64_t latest_start, latest_link; /* each is packed as a difference from the one before */
    tra_map extremes_by_kind;
    TRA_VECTOR(tra_far_extremes) extremes;
    size_t near_count; /* the trace's spans after the latest packing */
} tra_far_spans;

/* After each step but the last. Running out of memory sets the trace's `failed`, as in the next. */
void tra_far_spans_pack(tra_far_spans *far, tra_trace *trace);

/* After the last. */
void tra_far_spans_restore(tra_far_spans *far, tra_trace *trace);

/* Forgets the spans, but not the window and the names. */
void tra_far_spans_free(tra_far_spans *far);

#endif
