/* Choosing the spans that a page shows, and the row of its track on which each is drawn. */
#ifndef TRA_WRITE_HTML_ROWS_H
#define TRA_WRITE_HTML_ROWS_H

#include "model/trace.h"

/* Zero it to start. */
typedef struct tra_rows {
    /* The trace's spans by track, then row, then time. Those of one row do not overlap. */
    tra_indexes spans;
    tra_indexes row_sizes;  /* how many spans each row holds; never 0 */
    tra_indexes row_counts; /* per track */
    int64_t cutoff_ns;      /* if spans were left out: the length of the shortest that was kept */
} tra_rows;

/* Where overlap is ordinary each category gets rows of its own, so that like stays with like. A GPU
 * queue reads best as one sequence. */
static inline bool tra_rows_are_by_category(const tra_track *track)
{
    return track->is_parallel && track->type == TRA_TRACK_QUEUE && track->device == TRA_NULL_INT;
}

/* Places the `most` longest spans of a loaded trace. False when out of memory. */
TRA_CHECKED bool tra_rows_arrange(tra_rows *rows, const tra_trace *trace, size_t most);

void tra_rows_release(tra_rows *rows);

#endif
