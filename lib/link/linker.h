/* Joining the parts of an input: tracks by key, who is who, one clock, and endpoints into edges.
 *
 * The linker fills a linked trace with files, processes, tracks and series. It stores no event, so
 * that an analysis can keep just what it needs, in its own form. The analysis gives each span that
 * it keeps a number, and is told of the edges between those numbers. In an ordered scan:
 *
 *     tra_linker_begin_part(&linker, visit);
 *     ... tra_linker_track(&linker, span->track) ...
 *     tra_linker_end_part(&linker, numbers);
 *
 * and after the scan, tra_linker_finish(). link/load.h does this to keep whole spans.
 */
#ifndef TRA_LINK_LINKER_H
#define TRA_LINK_LINKER_H

#include "link/exchanges.h"
#include "link/launches.h"
#include "model/transfer.h"
#include "read/scan.h"

typedef struct tra_linker {
    tra_job *job;
    tra_trace *trace;      /* the linked one */
    tra_edge_sink sink;    /* zeroed if no edges are wanted */
    tra_transfer transfer; /* from the current part */
    int64_t unmatched;     /* once finished: the ends of edges that found no other */
    /* Filled if edges are wanted. Finishing makes edges of their messages, unless the analysis has
     * set `matches_exchanges` in order to do that itself. */
    tra_exchanges exchanges;
    bool matches_exchanges;

    const tra_visit *visit;
    tra_diagnostics diagnostics; /* the job's own are in use during the scan */
    tra_launches launches;       /* of the current file */
    int64_t made_links;
    size_t settled_tracks;
    size_t taken_spans, discarded_spans; /* of the current part */
    bool keeps_spans;                    /* its messages are read from them at its end */
    tra_pool thread_keys;
    tra_indexes threads; /* per key */
} tra_linker;

/* `trace` is zeroed, and stays the caller's to release. */
void tra_linker_init(tra_linker *linker, tra_job *job, tra_trace *trace, tra_edge_sink sink);

/* Afterwards the part's links are final, and the last file of the linked trace is the part's. */
TRA_CHECKED tra_error *tra_linker_begin_part(tra_linker *linker, const tra_visit *visit);

uint32_t tra_linker_new_track(tra_linker *linker, uint32_t track);

/* The linked track for one of the part's, with its `thread` set; TRA_NONE when out of memory. Only
 * tracks that are asked for are linked. Series and names come by `transfer`. */
static inline uint32_t tra_linker_track(tra_linker *linker, uint32_t track)
{
    uint32_t linked = tra_transfer_track(&linker->transfer, track);
    return TRA_LIKELY(linked < linker->settled_tracks) ? linked
                                                       : tra_linker_new_track(linker, track);
}

/* `numbers` has one for each span of the part, TRA_NONE if it was not kept. It may be NULL if no
 * edges are wanted. */
TRA_CHECKED tra_error *tra_linker_end_part(tra_linker *linker, const uint32_t *numbers);

/* Optional, between those two: the analysis has done with the part's spans before `end`, and has
 * numbered them. Their memory is given back, so that a large part is not held beside what is made
 * of it. */
TRA_CHECKED tra_error *tra_linker_drop_spans(tra_linker *linker, const uint32_t *numbers,
                                             size_t end);

/* Gives the last edges, and settles clocks (link/clocks.h) and GPUs (link/devices.h). What had to
 * be assumed about GPUs is told to `diagnostics`, unless that is NULL. */
TRA_CHECKED tra_error *tra_linker_finish(tra_linker *linker, tra_diagnostics *diagnostics);

/* For an analysis that reduces each file as it ends. The first is tra_linker_finish(), but may be
 * called during the scan. The second then empties the linked trace for the next file. The linker is
 * still to be finished after the scan. */
TRA_CHECKED tra_error *tra_linker_settle(tra_linker *linker, tra_diagnostics *diagnostics);
void tra_linker_restart(tra_linker *linker);

void tra_linker_release(tra_linker *linker);

#endif
