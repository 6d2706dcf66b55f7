/* Copying one file's events from one trace into another. */
#ifndef TRA_MODEL_TRANSFER_H
#define TRA_MODEL_TRANSFER_H

#include "model/trace.h"

typedef struct tra_transfer {
    tra_trace *into;
    const tra_trace *from;
    uint32_t into_file, from_file;
    bool shares_texts;          /* the texts were moved over whole, so their ids stand */
    tra_indexes names;          /* a memo */
    tra_indexes tracks, series; /* the new index plus 1, or 0 if not copied yet */
    tra_buffer key;
} tra_transfer;

/* Copies the file's origin, metadata and sampled stacks. Tracks and series follow on first use. */
void tra_transfer_begin(tra_transfer *transfer, tra_trace *into, uint32_t into_file,
                        const tra_trace *from, uint32_t from_file);

static inline uint32_t tra_transfer_name(tra_transfer *transfer, uint32_t id)
{
    return tra_pool_import_memo(&transfer->into->names, &transfer->from->names, id,
                                &transfer->names);
}

uint32_t tra_transfer_new_track(tra_transfer *transfer, uint32_t index);

/* The track's index in `into`, where an earlier piece with its key may have made it already.
 * TRA_NONE when out of memory, as for the next. */
static inline uint32_t tra_transfer_track(tra_transfer *transfer, uint32_t track)
{
    return TRA_LIKELY(track < transfer->tracks.count && transfer->tracks.items[track])
               ? transfer->tracks.items[track] - 1
               : tra_transfer_new_track(transfer, track);
}

uint32_t tra_transfer_series(tra_transfer *transfer, uint32_t index);

/* Returns the copy, which lives until the next; NULL when out of memory. */
tra_span *tra_transfer_span(tra_transfer *transfer, size_t span);

void tra_transfer_sample(tra_transfer *transfer, size_t sample);

void tra_transfer_end(tra_transfer *transfer);

#endif
